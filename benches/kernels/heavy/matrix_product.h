// A product of f16 matrices, the right one transposed, in which 256 work-items keep ROWS x COLUMNS sums.
// Each slice of the factors is fetched into registers while the one before it is multiplied.
#include "matrix.h"

enum { ITEMS = 256, SLICE = 32, STRIDE = SLICE + 8, PIECES = SLICE / 8, AT_ONCE = ITEMS / PIECES };
// The waves form two columns.
enum { DOWN = ROWS / (ITEMS / WAVE / 2) / 16, ACROSS = COLUMNS / 2 / 16 };

INLINE void multiply_in_tiles(u32 depth, IN(f16x8) left, IN(f16x8) right, OUT(f32) product) {
  SHARED f16 left_slice[ROWS * STRIDE] ALIGNED, right_slice[COLUMNS * STRIDE] ALIGNED;
  u32 line = (u32)local_id(X) / PIECES, piece = (u32)local_id(X) % PIECES;
  u32 top = wave() / 2 * DOWN * 16, first_column = wave() % 2 * ACROSS * 16;
  f16x8 next_left[ROWS / AT_ONCE], next_right[COLUMNS / AT_ONCE];
  sums_t sums[DOWN][ACROSS] = {0};
#define FETCH(next, matrix, lines, start) \
  UNROLL for (u32 part = 0; part < lines / AT_ONCE; part++) \
    next[part] = matrix[((part * AT_ONCE + line) * depth + (start)) / 8 + piece]
#define SHARE(slice, next, lines) \
  UNROLL for (u32 part = 0; part < lines / AT_ONCE; part++) \
    *(LOCAL f16x8 *)&slice[(part * AT_ONCE + line) * STRIDE + piece * 8] = next[part]
  FETCH(next_left, left, ROWS, 0);
  FETCH(next_right, right, COLUMNS, 0);
  NO_UNROLL for (u32 start = 0; start < depth; start += SLICE) {
    SHARE(left_slice, next_left, ROWS);
    SHARE(right_slice, next_right, COLUMNS);
    barrier();
    if (start + SLICE < depth) {
      FETCH(next_left, left, ROWS, start + SLICE);
      FETCH(next_right, right, COLUMNS, start + SLICE);
    }
    UNROLL for (u32 step = 0; step < SLICE; step += 16) {
      factor_t lefts[DOWN];
      UNROLL for (u32 row = 0; row < DOWN; row++) lefts[row] = factor(&left_slice[(top + row * 16) * STRIDE + step], STRIDE);
      UNROLL for (u32 column = 0; column < ACROSS; column++) {
        factor_t other = factor(&right_slice[(first_column + column * 16) * STRIDE + step], STRIDE);
        UNROLL for (u32 row = 0; row < DOWN; row++) sums[row][column] = multiply(lefts[row], other, sums[row][column]);
      }
    }
    barrier();
  }
  GLOBAL f32 *corner = product + top * COLUMNS + first_column + lane() % 16;
  UNROLL for (u32 row = 0; row < DOWN; row++)
    UNROLL for (u32 sum = 0; sum < SUMS; sum++)
      UNROLL for (u32 column = 0; column < ACROSS; column++)
        corner[(row * 16 + row_of(sum)) * COLUMNS + column * 16] = sums[row][column][sum];
}
