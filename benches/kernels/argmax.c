// The largest value and its index, by shuffles and then one 64-bit atomic for each team.
//
// @launch grid 4 block 128
// @arg count u32 5000
// @arg input u32[5000] random 0 4000000000
// @arg best u64[1] zero
#include "gpu.h"

KERNEL(128) argmax(u32 count, IN(u32) input, OUT(u64) best) {
  u64 key = 0;
  for (u32 index = global_id(X); index < count; index += 512)
    key = max(key, (u64)input[index] << 32 | index);
  for (i32 mask = TEAM / 2; mask > 0; mask /= 2) {
    u32 high = shuffle(key >> 32, local_id(X) ^ mask);
    u32 low = shuffle(key, local_id(X) ^ mask);
    key = max(key, (u64)high << 32 | low);
  }
  if (local_id(X) % TEAM == 0) atomic_max(best, key);
}
