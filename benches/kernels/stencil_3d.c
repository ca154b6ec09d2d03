// A seven-point stencil in double precision. Each work-item climbs a column, keeping three planes.
//
// @launch grid 1,2,2 block 32,4,2
// @arg width i32 30
// @arg height i32 10
// @arg planes i32 6
// @arg before f64[7800] random 0 1
// @arg after f64[7800] zero within 1e-14 (fusing)
#include "gpu.h"

KERNEL(256) stencil_3d(i32 width, i32 height, i32 planes, IN(f64) before, OUT(f64) after) {
  i32 x = global_id(X) + 1, y = global_id(Y) + 1, z = global_id(Z) * planes + 1;
  if (x >= width - 1 || y >= height - 1) return;
  i32 area = width * height, index = z * area + y * width + x;
  f64 below = before[index - area], centre = before[index];
  for (i32 plane = 0; plane < planes; plane++, index += area) {
    f64 above = before[index + area];
    f64 around = before[index - 1] + before[index + 1] + before[index - width] + before[index + width];
    after[index] = 0.4 * centre + 0.1 * (around + below + above);
    below = centre;
    centre = above;
  }
}
