// The position of each key in a sorted table, or -1.
//
// @launch grid 4 block 256
// @arg length i32 3000
// @arg table i64[3000] ascending 1 3
// @arg keys i64[1024] random -10 6100
// @arg positions i32[1024] zero
#include "gpu.h"

INLINE i32 find(IN(i64) table, i32 length, i64 key) {
  for (i32 low = 0, high = length; low < high;) {
    i32 middle = (low + high) / 2;
    if (table[middle] == key) return middle;
    if (table[middle] < key) low = middle + 1;
    else high = middle;
  }
  return -1;
}

KERNEL(256) binary_search(i32 length, IN(i64) table, IN(i64) keys, OUT(i32) positions) {
  positions[global_id(X)] = find(table, length, keys[global_id(X)]);
}
