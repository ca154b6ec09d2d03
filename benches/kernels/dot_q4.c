// A matrix of 4-bit weights times a vector, one team for each row, one scale for each 32 weights.
//
// @launch grid 4 block 128
// @arg blocks i32 70
// @arg weights u32[4480] random 0 4294967295
// @arg scales f16[1120] random 0 0.1
// @arg vector f32[2240] random -1 1
// @arg output f32[16] zero within 1e-5 (fusing)
#include "gpu.h"

KERNEL(128) dot_q4(i32 blocks, IN(u32) weights, IN(f16) scales, IN(f32) vector, OUT(f32) output) {
  i32 row = global_id(X) / TEAM, member = local_id(X) % TEAM;
  f32 sum = 0;
  for (i32 block = member; block < blocks; block += TEAM) {
    f32 dot = 0;
    UNROLL for (i32 part = 0; part < 32; part++) {
      i32 weight = weights[(row * blocks + block) * 4 + part / 8] >> part % 8 * 4 & 15;
      dot += (weight - 8) * vector[block * 32 + part];
    }
    sum += dot * scales[row * blocks + block];
  }
  sum = team_sum(sum);
  if (member == 0) output[row] = sum;
}
