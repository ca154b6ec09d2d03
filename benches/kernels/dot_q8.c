// A matrix of 8-bit weights times 8-bit activations, with one scale for each block of 32.
//
// @launch grid 2 block 64
// @arg blocks i32 8
// @arg weights i8[32768] random -128 127
// @arg scales f16[1024] random 0 0.01
// @arg activations i8[256] random -128 127
// @arg output f32[128] zero within 1e-4 (fusing)
#include "gpu.h"

enum { BLOCK = 32 };
typedef struct __attribute__((aligned(16))) { i8 values[BLOCK]; } Block;

KERNEL(64) dot_q8(i32 blocks, IN(Block) weights, IN(f16) scales, IN(Block) activations, OUT(f32) output) {
  i32 row = global_id(X);
  f32 sum = 0;
  for (i32 block = 0; block < blocks; block++) {
    i32 dot = 0;
    for (i32 part = 0; part < BLOCK; part++)
      dot += weights[row * blocks + block].values[part] * activations[block].values[part];
    sum += (f32)scales[row * blocks + block] * dot;
  }
  output[row] = sum;
}
