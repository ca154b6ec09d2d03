// A square matrix product in which each of 16 x 16 work-items keeps PATCH x PATCH sums of type REAL in registers.

enum { SIDE = 16 * PATCH, DEPTH = 8 };

INLINE void multiply_in_patches(i32 size, i32 depth, IN(REAL) left, IN(REAL) right, OUT(REAL) product) {
  SHARED REAL left_tile[DEPTH][SIDE], right_tile[DEPTH][SIDE];
  u32 x = local_id(X), y = local_id(Y), self = y * 16 + x;
  i32 top = group_id(Y) * SIDE, first_column = group_id(X) * SIDE;
  REAL sums[PATCH][PATCH] = {0};
  for (i32 start = 0; start < depth; start += DEPTH) {
    UNROLL for (u32 part = 0; part < DEPTH * SIDE; part += 256) {
      i32 row = (part + self) / DEPTH, step = (part + self) % DEPTH;
      left_tile[step][row] = left[(top + row) * depth + start + step];
      i32 column = (part + self) % SIDE, line = (part + self) / SIDE;
      right_tile[line][column] = right[(start + line) * size + first_column + column];
    }
    barrier();
    UNROLL for (i32 step = 0; step < DEPTH; step++)
      UNROLL for (i32 row = 0; row < PATCH; row++)
        UNROLL for (i32 column = 0; column < PATCH; column++)
          sums[row][column] += left_tile[step][y * PATCH + row] * right_tile[step][x * PATCH + column];
    barrier();
  }
  UNROLL for (i32 row = 0; row < PATCH; row++) {
    GLOBAL REAL *line = product + (top + y * PATCH + row) * size + first_column + x * PATCH;
    UNROLL for (i32 column = 0; column < PATCH; column++) line[column] = sums[row][column];
  }
}
