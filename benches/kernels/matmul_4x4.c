// A matrix product with 16 sums in each work-item's registers.
//
// @launch grid 2,2 block 16,16
// @arg size i32 128
// @arg depth i32 24
// @arg left f32[3072] random -1 1
// @arg right f32[3072] random -1 1
// @arg product f32[16384] zero within 1e-5 (fusing)
#include "gpu.h"
#define PATCH 4
#define REAL f32
#include "matmul_registers.h"

KERNEL(256) matmul_4x4(i32 size, i32 depth, IN(f32) left, IN(f32) right, OUT(f32) product) {
  multiply_in_patches(size, depth, left, right, product);
}
