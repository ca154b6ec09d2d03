// An exclusive prefix sum of each 512 values: up a tree in LDS, then down again.
//
// @launch grid 3 block 256
// @arg input i32[1536] random -100 100
// @arg output i32[1536] zero
// @arg totals i32[3] zero
#include "gpu.h"

enum { SIZE = 512 };

// Spreads the tree's power-of-two strides over the LDS banks.
INLINE i32 padded(i32 index) { return index + (index >> 5); }

KERNEL(256) scan_tree(IN(i32) input, OUT(i32) output, OUT(i32) totals) {
  SHARED i32 tree[SIZE + SIZE / 32];
  i32 self = local_id(X), base = group_id(X) * SIZE;
  tree[padded(self)] = input[base + self];
  tree[padded(self + SIZE / 2)] = input[base + self + SIZE / 2];
  for (i32 span = 1; span < SIZE; span *= 2) {
    barrier();
    i32 right = span * (2 * self + 2) - 1;
    if (right < SIZE) tree[padded(right)] += tree[padded(right - span)];
  }
  if (self == 0) {
    totals[group_id(X)] = tree[padded(SIZE - 1)];
    tree[padded(SIZE - 1)] = 0;
  }
  for (i32 span = SIZE / 2; span > 0; span /= 2) {
    barrier();
    i32 right = span * (2 * self + 2) - 1;
    if (right < SIZE) {
      i32 left_sum = tree[padded(right - span)];
      tree[padded(right - span)] = tree[padded(right)];
      tree[padded(right)] += left_sum;
    }
  }
  barrier();
  output[base + self] = tree[padded(self)];
  output[base + self + SIZE / 2] = tree[padded(self + SIZE / 2)];
}
