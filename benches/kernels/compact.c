// Packs each workgroup's values above a threshold, in order, by a scan over shuffles.
//
// @launch grid 6 block 256
// @arg threshold f32 0.25
// @arg input f32[1536] random -1 1
// @arg output f32[1536] zero
// @arg counts i32[6] zero
#include "gpu.h"

enum { SIZE = 256 };

KERNEL(SIZE) compact(f32 threshold, IN(f32) input, OUT(f32) output, OUT(i32) counts) {
  SHARED i32 kept_by_team[SIZE / TEAM];
  u32 self = local_id(X), member = self % TEAM, team = self / TEAM, base = group_id(X) * SIZE;
  f32 value = input[base + self];
  i32 keep = value > threshold, kept = keep;
  for (u32 distance = 1; distance < TEAM; distance *= 2) {
    i32 before = shuffle(kept, member - distance);
    if (member >= distance) kept += before;
  }
  if (member == TEAM - 1) kept_by_team[team] = kept;
  barrier();
  for (u32 earlier = 0; earlier < team; earlier++) kept += kept_by_team[earlier];
  if (keep) output[base + kept - 1] = value;
  if (self == SIZE - 1) counts[group_id(X)] = kept;
}
