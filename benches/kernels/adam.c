// One step of the Adam optimiser with weight decay.
//
// @launch grid 6 block 256
// @arg count i32 1500
// @arg rate f32 0.01
// @arg decay f32 0.1
// @arg gradients f32[1500] random -1 1
// @arg means f32[1500] random -1 1 within 1e-6 (fusing)
// @arg variances f32[1500] random 0.01 1 within 1e-6 (fusing)
// @arg weights f32[1500] random -1 1 within 1e-6 (fusing)
#include "gpu.h"

KERNEL(256)
adam(i32 count, f32 rate, f32 decay, IN(f32) gradients, OUT(f32) means, OUT(f32) variances, OUT(f32) weights) {
  i32 index = global_id(X);
  if (index >= count) return;
  f32 gradient = gradients[index];
  f32 mean = means[index] = 0.9f * means[index] + 0.1f * gradient;
  f32 variance = variances[index] = 0.999f * variances[index] + 0.001f * gradient * gradient;
  weights[index] -= rate * (mean / (sqrt(variance) + 1e-8f) + decay * weights[index]);
}
