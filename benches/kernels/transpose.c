// Transposes a matrix through a padded tile, so that both sides are accessed by rows.
//
// @launch grid 3,2 block 32,8
// @arg width i32 90
// @arg height i32 60
// @arg input f32[5400] random -1 1
// @arg output f32[5400] zero
#include "gpu.h"

enum { TILE = 32, ROWS_AT_ONCE = 8 };

KERNEL(256) transpose(i32 width, i32 height, IN(f32) input, OUT(f32) output) {
  SHARED f32 tile[TILE][TILE + 1];
  i32 left = group_id(X) * TILE, top = group_id(Y) * TILE, column = local_id(X);
  for (i32 step = 0; step < TILE; step += ROWS_AT_ONCE) {
    i32 row = local_id(Y) + step;
    if (left + column < width && top + row < height)
      tile[row][column] = input[(top + row) * width + left + column];
  }
  barrier();
  for (i32 step = 0; step < TILE; step += ROWS_AT_ONCE) {
    i32 row = local_id(Y) + step;
    if (top + column < height && left + row < width)
      output[(left + row) * height + top + column] = tile[column][row];
  }
}
