// A matrix product with 64 sums of doubles in each work-item's registers.
//
// @launch grid 1,1 block 16,16
// @arg size i32 128
// @arg depth i32 24
// @arg left f64[3072] random -1 1
// @arg right f64[3072] random -1 1
// @arg product f64[16384] zero within 1e-13 (fusing)
#include "gpu.h"
#define PATCH 8
#define REAL f64
#include "matmul_registers.h"

KERNEL(256) matmul_f64(i32 size, i32 depth, IN(f64) left, IN(f64) right, OUT(f64) product) {
  multiply_in_patches(size, depth, left, right, product);
}
