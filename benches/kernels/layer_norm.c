// Normalises each row to zero mean and unit variance, one workgroup for each row.
//
// @launch grid 8 block 128
// @arg width i32 500
// @arg input f32[4000] random -2 3
// @arg gain f32[500] random 0.5 1.5
// @arg bias f32[500] random -1 1
// @arg output f32[4000] zero within 1e-5 (fusing)
#include "gpu.h"

enum { SIZE = 128 };

INLINE f32 group_sum(f32 value) {
  SHARED f32 by_team[SIZE / TEAM];
  value = team_sum(value);
  barrier();
  if (local_id(X) % TEAM == 0) by_team[local_id(X) / TEAM] = value;
  barrier();
  return (by_team[0] + by_team[1]) + (by_team[2] + by_team[3]);
}

KERNEL(SIZE) layer_norm(i32 width, IN(f32) input, IN(f32) gain, IN(f32) bias, OUT(f32) output) {
  i32 start = group_id(X) * width;
  f32 sum = 0, squares = 0;
  for (i32 column = local_id(X); column < width; column += SIZE) sum += input[start + column];
  f32 mean = group_sum(sum) / width;
  for (i32 column = local_id(X); column < width; column += SIZE)
    squares += (input[start + column] - mean) * (input[start + column] - mean);
  f32 scale = 1 / sqrt(group_sum(squares) / width + 1e-5f);
  for (i32 column = local_id(X); column < width; column += SIZE)
    output[start + column] = (input[start + column] - mean) * scale * gain[column] + bias[column];
}
