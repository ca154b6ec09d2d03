// A square matrix product through 16 x 16 tiles in LDS.
//
// @launch grid 3,3 block 16,16
// @arg size i32 48
// @arg left f32[2304] random -1 1
// @arg right f32[2304] random -1 1
// @arg product f32[2304] zero within 1e-5 (fusing)
#include "gpu.h"

enum { TILE = 16 };

KERNEL(256) matmul_tiled(i32 size, IN(f32) left, IN(f32) right, OUT(f32) product) {
  SHARED f32 left_tile[TILE][TILE], right_tile[TILE][TILE];
  i32 x = local_id(X), y = local_id(Y);
  i32 column = group_id(X) * TILE + x, row = group_id(Y) * TILE + y;
  f32 sum = 0;
  for (i32 start = 0; start < size; start += TILE) {
    left_tile[y][x] = left[row * size + start + x];
    right_tile[y][x] = right[(start + y) * size + column];
    barrier();
    for (i32 step = 0; step < TILE; step++) sum += left_tile[y][step] * right_tile[step][x];
    barrier();
  }
  product[row * size + column] = sum;
}
