// A product on the matrix unit, with 256 sums in each work-item's registers.
//
// @needs mfma
// @launch grid 1 block 256
// @arg depth u32 128
// @arg left f16[32768] random -1 1
// @arg right f16[32768] random -1 1
// @arg product f32[65536] zero within 2e-5 (the order of sums)
#include "gpu.h"
enum { ROWS = 256, COLUMNS = 256 };
#include "matrix_product.h"

KERNEL(256) matrix_256x256(u32 depth, IN(f16x8) left, IN(f16x8) right, OUT(f32) product) {
  multiply_in_tiles(depth, left, right, product);
}
