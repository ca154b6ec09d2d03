// Sorts each 512 keys in LDS with a bitonic network.
//
// @launch grid 2 block 256
// @arg keys i32[1024] random -100000 100000
#include "gpu.h"

enum { SIZE = 512 };

KERNEL(256) sort_bitonic(OUT(i32) keys) {
  SHARED i32 sorted[SIZE];
  i32 self = local_id(X), base = group_id(X) * SIZE;
  sorted[self] = keys[base + self];
  sorted[self + SIZE / 2] = keys[base + self + SIZE / 2];
  for (i32 run = 2; run <= SIZE; run *= 2)
    for (i32 distance = run / 2; distance > 0; distance /= 2) {
      barrier();
      i32 low = 2 * self - (self & (distance - 1));
      i32 first = sorted[low], second = sorted[low + distance];
      if ((first > second) == ((low & run) == 0)) {
        sorted[low] = second;
        sorted[low + distance] = first;
      }
    }
  barrier();
  keys[base + self] = sorted[self];
  keys[base + self + SIZE / 2] = sorted[self + SIZE / 2];
}
