// One level of a breadth-first search: queues the unvisited neighbours of the frontier.
//
// @launch grid 2 block 128
// @arg frontier_size i32 200
// @arg frontier i32[200] random 0 999
// @arg edge_starts i32[1001] ascending 0 12
// @arg targets u32[12012] random 0 999
// @arg visited u32[32] random 0 4294967295
// @arg queue u32[1000] zero unordered
// @arg queue_size i32[1] zero
#include "gpu.h"

KERNEL(128)
breadth_first(i32 frontier_size, IN(i32) frontier, IN(i32) edge_starts, IN(u32) targets, OUT(u32) visited,
              OUT(u32) queue, OUT(i32) queue_size) {
  if (global_id(X) >= frontier_size) return;
  i32 node = frontier[global_id(X)];
  for (i32 edge = edge_starts[node]; edge < edge_starts[node + 1]; edge++) {
    u32 target = targets[edge], bit = 1u << target % 32;
    if (!(atomic_or(&visited[target / 32], bit) & bit)) queue[atomic_add(queue_size, 1)] = target;
  }
}
