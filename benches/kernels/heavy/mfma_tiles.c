// 288 sums in each work-item: more than the VGPRs hold, so they need accumulation registers.
//
// @needs mfma
// @launch grid 1 block 64
// @arg steps i32 16
// @arg factors f16[8192] random -1 1
// @arg output f32[18432] zero within 5e-5 (the order of sums)
#include "gpu.h"

typedef f16 f16x4 __attribute__((ext_vector_type(4)));

// Each factor is 64 vectors, one for each lane.
INLINE f32x4 multiply(IN(f16x4) left, IN(f16x4) right, i32 lane, f32x4 sums) {
#ifdef __AMDGCN__
  return __builtin_amdgcn_mfma_f32_16x16x16f16(left[lane], right[lane], sums, 0, 0, 0);
#else
  for (i32 sum = 0; sum < 4; sum++)
    for (i32 step = 0; step < 16; step++)
      sums[sum] += (f32)left[step / 4 * 16 + lane / 16 * 4 + sum][step % 4] * right[step / 4 * 16 + lane % 16][step % 4];
  return sums;
#endif
}

KERNEL(64) mfma_tiles(i32 steps, IN(f16x4) factors, OUT(f32x4) output) {
  i32 lane = local_id(X);
  f32x4 sums[8][9] = {0};
  NO_UNROLL for (i32 step = 0; step < steps; step++)
    UNROLL for (i32 row = 0; row < 8; row++)
      UNROLL for (i32 column = 0; column < 9; column++)
        sums[row][column] = multiply(factors + row * 64 + step, factors + 1024 + column * 64 + step, lane, sums[row][column]);
  UNROLL for (i32 tile = 0; tile < 72; tile++) output[tile * 64 + lane] = sums[tile / 9][tile % 9];
}
