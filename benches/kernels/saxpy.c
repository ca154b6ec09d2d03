// y = a * x + y.
//
// @launch grid 8 block 256
// @arg count i32 2000
// @arg a f32 1.5
// @arg x f32[2000] random -1 1
// @arg y f32[2000] random -1 1 within 1e-6 (fusing)
#include "gpu.h"

KERNEL(256) saxpy(i32 count, f32 a, IN(f32) x, OUT(f32) y) {
  i32 index = global_id(X);
  if (index < count) y[index] = a * x[index] + y[index];
}
