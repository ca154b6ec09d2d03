// 128 leaky integrators in each work-item, with their rates: just more than the registers hold.
//
// @launch grid 1 block 64
// @arg length i32 16
// @arg signal f32[1024] random -1 1
// @arg rates f32[8192] random 0 0.9
// @arg levels f32[8192] random -1 1 within 1e-5 (fusing)
#include "gpu.h"

enum { FILTERS = 128 };

KERNEL(512) filter_bank(i32 length, IN(f32) signal, IN(f32x4) rates, OUT(f32x4) levels) {
  f32x4 rate[FILTERS / 4], level[FILTERS / 4];
  i32 self = local_id(X);
  UNROLL for (i32 four = 0; four < FILTERS / 4; four++) rate[four] = rates[four * 64 + self], level[four] = levels[four * 64 + self];
  NO_UNROLL for (i32 time = 0; time < length; time++) {
    f32 sample = signal[time * 64 + self];
    UNROLL for (i32 four = 0; four < FILTERS / 4; four++) level[four] = level[four] * rate[four] + sample;
  }
  UNROLL for (i32 four = 0; four < FILTERS / 4; four++) levels[four * 64 + self] = level[four];
}
