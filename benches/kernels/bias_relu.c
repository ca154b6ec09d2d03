// Adds a bias to each row and clamps at zero, four floats at a time.
//
// @launch grid 4 block 256
// @arg quads u32 1000
// @arg quads_per_row u32 25
// @arg input f32[4000] random -1 1
// @arg bias f32[100] random -1 1
// @arg output f32[4000] zero
#include "gpu.h"

KERNEL(256) bias_relu(u32 quads, u32 quads_per_row, IN(f32x4) input, IN(f32x4) bias, OUT(f32x4) output) {
  u32 index = global_id(X);
  if (index >= quads) return;
  output[index] = fmax(input[index] + bias[index % quads_per_row], (f32x4)0);
}
