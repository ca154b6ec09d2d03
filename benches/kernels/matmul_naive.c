// A matrix product with one work-item for each result.
//
// @launch grid 2,2 block 16,16
// @arg rows i32 30
// @arg columns i32 31
// @arg depth i32 40
// @arg left f32[1200] random -1 1
// @arg right f32[1240] random -1 1
// @arg product f32[930] zero within 1e-5 (fusing)
#include "gpu.h"

KERNEL(256) matmul_naive(i32 rows, i32 columns, i32 depth, IN(f32) left, IN(f32) right, OUT(f32) product) {
  i32 column = global_id(X), row = global_id(Y);
  if (row >= rows || column >= columns) return;
  f32 sum = 0;
  for (i32 step = 0; step < depth; step++) sum += left[row * depth + step] * right[step * columns + column];
  product[row * columns + column] = sum;
}
