// The gated activation of a transformer's feed-forward layer, on pairs of halves.
//
// @launch grid 6 block 256
// @arg pairs i32 1500
// @arg gates f16[3000] random -6 6
// @arg values f16[3000] random -1 1
// @arg output f16[3000] zero within 2e-3 (approximate exp, rounded to f16)
#include "gpu.h"

INLINE f16 silu(f32 gate) { return gate / (1 + exp(-gate)); }

KERNEL(256) swiglu_f16(i32 pairs, IN(f16x2) gates, IN(f16x2) values, OUT(f16x2) output) {
  i32 index = global_id(X);
  if (index < pairs) output[index] = (f16x2){silu(gates[index].x), silu(gates[index].y)} * values[index];
}
