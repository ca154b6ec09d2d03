// Each work-item keeps two 8 x 8 matrices of doubles and their product, so both compilers spill.
//
// @launch grid 1 block 64
// @arg matrices f64[8192] random -0.5 0.5 within 1e-12 (fusing)
// @arg count i32 4
#include "gpu.h"

KERNEL(1024) spill_f64(GLOBAL f64 *matrices, i32 count) {
  f64 power[64], factor[64], next[64];
  matrices += local_id(X) * 128;
  UNROLL for (i32 cell = 0; cell < 64; cell++) power[cell] = matrices[cell], factor[cell] = matrices[64 + cell];
  NO_UNROLL while (count--) {
    UNROLL for (i32 cell = 0; cell < 64; cell++) {
      next[cell] = 0;
      UNROLL for (i32 step = 0; step < 8; step++) next[cell] += power[cell / 8 * 8 + step] * factor[step * 8 + cell % 8];
    }
    UNROLL for (i32 cell = 0; cell < 64; cell++) power[cell] = next[cell];
  }
  UNROLL for (i32 cell = 0; cell < 64; cell++) matrices[cell] = power[cell];
}
