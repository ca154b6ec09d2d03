// A sparse matrix in compressed rows times a vector.
//
// @launch grid 4 block 128
// @arg rows i32 500
// @arg row_starts i32[501] ascending 0 16
// @arg columns i32[8016] random 0 299
// @arg entries f32[8016] random -1 1
// @arg vector f32[300] random -1 1
// @arg product f32[500] zero within 1e-5 (fusing)
#include "gpu.h"

KERNEL(128)
sparse_rows(i32 rows, IN(i32) row_starts, IN(i32) columns, IN(f32) entries, IN(f32) vector, OUT(f32) product) {
  i32 row = global_id(X);
  if (row >= rows) return;
  f32 sum = 0;
  for (i32 entry = row_starts[row]; entry < row_starts[row + 1]; entry++)
    sum += entries[entry] * vector[columns[entry]];
  product[row] = sum;
}
