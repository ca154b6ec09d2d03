// One round of Bellman-Ford: each node that has been reached offers its neighbours a path.
//
// @launch grid 4 block 128
// @arg nodes i32 500
// @arg unreached i32 700
// @arg edge_starts i32[501] ascending 0 10
// @arg targets i32[5010] random 0 499
// @arg lengths u8[5010] random 1 255
// @arg before i32[500] random 0 1000
// @arg after i32[500] random 500 1000
#include "gpu.h"

KERNEL(128)
shortest_paths(i32 nodes, i32 unreached, IN(i32) edge_starts, IN(i32) targets, IN(u8) lengths, IN(i32) before,
               OUT(i32) after) {
  i32 node = global_id(X);
  if (node >= nodes || before[node] >= unreached) return;
  for (i32 edge = edge_starts[node]; edge < edge_starts[node + 1]; edge++) {
    i32 distance = before[node] + lengths[edge];
    if (distance < before[targets[edge]]) atomic_min(&after[targets[edge]], distance);
  }
}
