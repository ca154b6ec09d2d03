// A half-precision matrix times a vector, one team for each row, summed in single precision.
//
// @launch grid 8 block 128
// @arg pairs i32 200
// @arg matrix f16[12800] random -1 1
// @arg vector f16[400] random -1 1
// @arg product f32[32] zero
#include "gpu.h"

KERNEL(128) matvec_f16(i32 pairs, IN(f16x2) matrix, IN(f16x2) vector, OUT(f32) product) {
  i32 row = global_id(X) / TEAM, member = local_id(X) % TEAM;
  f32 sum = 0;
  for (i32 pair = member; pair < pairs; pair += TEAM) {
    f16x2 products = matrix[row * pairs + pair] * vector[pair];
    sum += (f32)products.x + (f32)products.y;
  }
  sum = team_sum(sum);
  if (member == 0) product[row] = sum;
}
