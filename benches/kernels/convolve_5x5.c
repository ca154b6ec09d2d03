// A 5 x 5 filter over an image, from a tile with its border in LDS.
//
// @launch grid 3,2 block 16,16
// @arg width i32 45
// @arg height i32 32
// @arg image f32[1440] random 0 1
// @arg filter f32[25] random -1 1
// @arg output f32[1440] zero within 1e-5 (fusing)
#include "gpu.h"

enum { TILE = 16, RADIUS = 2, TAPS = 2 * RADIUS + 1, PADDED = TILE + 2 * RADIUS };

KERNEL(256) convolve_5x5(i32 width, i32 height, IN(f32) image, IN(f32) filter, OUT(f32) output) {
  SHARED f32 tile[PADDED][PADDED];
  i32 x = local_id(X), y = local_id(Y), left = group_id(X) * TILE, top = group_id(Y) * TILE;
  for (i32 cell = y * TILE + x; cell < PADDED * PADDED; cell += TILE * TILE) {
    i32 column = left + cell % PADDED - RADIUS, row = top + cell / PADDED - RADIUS;
    i32 inside = column >= 0 && column < width && row >= 0 && row < height;
    tile[cell / PADDED][cell % PADDED] = inside ? image[row * width + column] : 0;
  }
  barrier();
  f32 sum = 0;
  for (i32 row = 0; row < TAPS; row++)
    for (i32 column = 0; column < TAPS; column++) sum += filter[row * TAPS + column] * tile[y + row][x + column];
  if (left + x < width && top + y < height) output[(top + y) * width + left + x] = sum;
}
