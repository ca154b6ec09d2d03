// A dot product in double precision that carries its rounding errors along.
//
// @launch grid 2 block 128
// @arg count i64 4000
// @arg left f64[4000] random -1000 1000
// @arg right f64[4000] random -1 1
// @arg sums f64[256] zero
#include "gpu.h"
#pragma clang fp contract(off)

KERNEL(128) dot_compensated(i64 count, IN(f64) left, IN(f64) right, OUT(f64) sums) {
  f64 sum = 0, error = 0;
  for (i64 index = global_id(X); index < count; index += 256) {
    f64 product = left[index] * right[index];
    f64 next = sum + product, added = next - sum;
    error += fma(left[index], right[index], -product) + ((sum - (next - added)) + (product - added));
    sum = next;
  }
  sums[global_id(X)] = sum + error;
}
