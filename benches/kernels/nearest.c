// The eight points nearest to each query, kept sorted by insertion.
//
// @launch grid 2 block 64
// @arg count i32 60
// @arg points i16[180] random -1000 1000
// @arg queries i16[384] random -1000 1000
// @arg neighbours i32[1024] zero
#include "gpu.h"

enum { KEPT = 8 };

KERNEL(64) nearest(i32 count, IN(i16) points, IN(i16) queries, OUT(i32) neighbours) {
  i32 query = global_id(X), distances[KEPT], indices[KEPT];
  for (i32 rank = 0; rank < KEPT; rank++) distances[rank] = 0x7fffffff, indices[rank] = -1;
  for (i32 point = 0; point < count; point++) {
    i32 distance = 0;
    for (i32 axis = 0; axis < 3; axis++) {
      i32 gap = points[point * 3 + axis] - queries[query * 3 + axis];
      distance += gap * gap;
    }
    if (distance >= distances[KEPT - 1]) continue;
    i32 rank = KEPT - 1;
    for (; rank > 0 && distances[rank - 1] > distance; rank--)
      distances[rank] = distances[rank - 1], indices[rank] = indices[rank - 1];
    distances[rank] = distance, indices[rank] = point;
  }
  for (i32 rank = 0; rank < KEPT; rank++) neighbours[query * KEPT + rank] = indices[rank];
}
