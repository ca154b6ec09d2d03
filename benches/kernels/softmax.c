// The softmax of each row, one team for each row.
//
// @launch grid 6 block 128
// @arg width i32 150
// @arg scores f32[3600] random -8 8
// @arg shares f32[3600] zero within 1e-6 (approximate exp)
#include "gpu.h"

KERNEL(128) softmax(i32 width, IN(f32) scores, OUT(f32) shares) {
  i32 start = global_id(X) / TEAM * width, member = local_id(X) % TEAM;
  f32 largest = -INFINITY, sum = 0;
  for (i32 column = member; column < width; column += TEAM) largest = fmax(largest, scores[start + column]);
  largest = team_max(largest);
  for (i32 column = member; column < width; column += TEAM) sum += exp(scores[start + column] - largest);
  f32 scale = 1 / team_sum(sum);
  for (i32 column = member; column < width; column += TEAM)
    shares[start + column] = exp(scores[start + column] - largest) * scale;
}
