// A sparse matrix in coordinate form times a vector, summed by float atomics.
//
// @launch grid 8 block 256
// @arg count i32 2000
// @arg rows u16[2000] random 0 399
// @arg columns u16[2000] random 0 299
// @arg entries f32[2000] random -1 1
// @arg vector f32[300] random -1 1
// @arg product f32[400] zero within 1e-5 (order of atomics)
#include "gpu.h"

KERNEL(256) sparse_scatter(i32 count, IN(u16) rows, IN(u16) columns, IN(f32) entries, IN(f32) vector, OUT(f32) product) {
  i32 entry = global_id(X);
  if (entry < count) atomic_add(&product[rows[entry]], entries[entry] * vector[columns[entry]]);
}
