// One step of heat diffusion on a plate whose edges are insulated.
//
// @launch grid 2,5 block 32,8
// @arg width i32 60
// @arg height i32 37
// @arg rate f32 0.2
// @arg before f32[2220] random 0 1
// @arg after f32[2220] zero within 1e-6 (fusing)
#include "gpu.h"

KERNEL(256) stencil_2d(i32 width, i32 height, f32 rate, IN(f32) before, OUT(f32) after) {
  i32 x = global_id(X), y = global_id(Y);
  if (x >= width || y >= height) return;
  f32 centre = before[y * width + x];
  f32 across = before[y * width + max(x - 1, 0)] + before[y * width + min(x + 1, width - 1)];
  f32 along = before[max(y - 1, 0) * width + x] + before[min(y + 1, height - 1) * width + x];
  after[y * width + x] = centre + rate * (across + along - 4 * centre);
}
