// The edge strength of each pixel of an 8-bit image.
//
// @launch grid 2,4 block 32,8
// @arg width i32 62
// @arg height i32 30
// @arg image u8[1860] random 0 90
// @arg edges u8[1860] zero
#include "gpu.h"

KERNEL(256) sobel(i32 width, i32 height, IN(u8) image, OUT(u8) edges) {
  i32 x = global_id(X), y = global_id(Y);
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  const GLOBAL u8 *here = image + y * width + x, *above = here - width, *below = here + width;
  i32 across = above[1] - above[-1] + 2 * (here[1] - here[-1]) + below[1] - below[-1];
  i32 down = below[-1] - above[-1] + 2 * (below[0] - above[0]) + below[1] - above[1];
  edges[y * width + x] = min(abs(across) + abs(down), 255);
}
