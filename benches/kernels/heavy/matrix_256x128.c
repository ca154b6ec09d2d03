// A product on the matrix unit, with 128 sums in each work-item's registers.
//
// @needs mfma or wmma
// @launch grid 1 block 256
// @arg depth u32 128
// @arg left f16[32768] random -1 1
// @arg right f16[16384] random -1 1
// @arg product f32[32768] zero within 2e-5 (the order of sums)
#include "gpu.h"
enum { ROWS = 256, COLUMNS = 128 };
#include "matrix_product.h"

KERNEL(256) matrix_256x128(u32 depth, IN(f16x8) left, IN(f16x8) right, OUT(f32) product) {
  multiply_in_tiles(depth, left, right, product);
}
