// A matrix product with 64 sums in each work-item's registers.
//
// @launch grid 1,1 block 16,16
// @arg size i32 128
// @arg depth i32 40
// @arg left f32[5120] random -1 1
// @arg right f32[5120] random -1 1
// @arg product f32[16384] zero within 1e-5 (fusing)
#include "gpu.h"
#define PATCH 8
#define REAL f32
#include "matmul_registers.h"

KERNEL(256) matmul_8x8(i32 size, i32 depth, IN(f32) left, IN(f32) right, OUT(f32) product) {
  multiply_in_patches(size, depth, left, right, product);
}
