// A matrix product with 144 sums in each work-item's registers.
//
// @launch grid 1,1 block 16,16
// @arg size i32 192
// @arg depth i32 24
// @arg left f32[4608] random -1 1
// @arg right f32[4608] random -1 1
// @arg product f32[36864] zero within 1e-5 (fusing)
#include "gpu.h"
#define PATCH 12
#define REAL f32
#include "matmul_registers.h"

KERNEL(256) matmul_12x12(i32 size, i32 depth, IN(f32) left, IN(f32) right, OUT(f32) product) {
  multiply_in_patches(size, depth, left, right, product);
}
