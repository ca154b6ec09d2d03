// One sum for each workgroup, by a tree in LDS.
//
// @launch grid 4 block 256
// @arg count i32 7000
// @arg stride i32 1024
// @arg input f32[7000] random -1 1
// @arg sums f32[4] zero
#include "gpu.h"

enum { SIZE = 256 };

KERNEL(SIZE) reduce_tree(i32 count, i32 stride, IN(f32) input, OUT(f32) sums) {
  SHARED f32 partial[SIZE];
  i32 self = local_id(X);
  f32 sum = 0;
  for (i32 index = group_id(X) * SIZE + self; index < count; index += stride) sum += input[index];
  partial[self] = sum;
  for (i32 half = SIZE / 2; half > 0; half /= 2) {
    barrier();
    if (self < half) partial[self] += partial[self + half];
  }
  if (self == 0) sums[group_id(X)] = partial[0];
}
