// Causal attention in one pass over the keys, with a running softmax. One query for each work-item.
//
// @launch grid 2 block 64
// @arg queries f16[4096] random -1 1
// @arg keys f16[4096] random -1 1
// @arg values f16[4096] random -1 1
// @arg output f32[4096] zero within 1e-5 (fusing, approximate exp2)
#include "gpu.h"

enum { SIZE = 64, HEAD = 32, TILE = 16 };

KERNEL(SIZE) attention(IN(f16) queries, IN(f16) keys, IN(f16) values, OUT(f32) output) {
  SHARED f32 key_tile[TILE * HEAD], value_tile[TILE * HEAD];
  const f32 log2_e_over_root_head = 0.25503486f;
  i32 self = local_id(X), position = group_id(X) * SIZE + self;
  f32 query[HEAD], mix[HEAD] = {0}, largest = -INFINITY, total = 0;
  UNROLL for (i32 part = 0; part < HEAD; part++)
    query[part] = queries[position * HEAD + part] * log2_e_over_root_head;
  for (i32 start = 0; start < (group_id(X) + 1) * SIZE; start += TILE) {
    barrier();
    for (i32 cell = self; cell < TILE * HEAD; cell += SIZE) {
      key_tile[cell] = keys[start * HEAD + cell];
      value_tile[cell] = values[start * HEAD + cell];
    }
    barrier();
    for (i32 key = 0; key < TILE && start + key <= position; key++) {
      f32 score = 0;
      UNROLL for (i32 part = 0; part < HEAD; part++) score += query[part] * key_tile[key * HEAD + part];
      f32 next_largest = fmax(largest, score);
      f32 fade = exp2(largest - next_largest), weight = exp2(score - next_largest);
      UNROLL for (i32 part = 0; part < HEAD; part++)
        mix[part] = mix[part] * fade + weight * value_tile[key * HEAD + part];
      total = total * fade + weight;
      largest = next_largest;
    }
  }
  f32 scale = 1 / total;
  UNROLL for (i32 part = 0; part < HEAD; part++) output[position * HEAD + part] = mix[part] * scale;
}
