// Inserts keys into an open-addressed set, and counts the distinct ones.
//
// @launch grid 4 block 256
// @arg slot_mask u32 1023
// @arg keys u64[1024] random 1 900
// @arg slots u64[1024] zero unordered
// @arg distinct u32[1] zero
#include "gpu.h"

INLINE u64 scramble(u64 key) {
  key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9;
  key = (key ^ key >> 27) * 0x94d049bb133111eb;
  return key ^ key >> 31;
}

KERNEL(256) hash_insert(u32 slot_mask, IN(u64) keys, OUT(u64) slots, OUT(u32) distinct) {
  u64 key = keys[global_id(X)];
  for (u32 slot = scramble(key);; slot++) {
    u64 found = 0;
    if (atomic_cas(&slots[slot & slot_mask], &found, key)) break;
    if (found == key) return;
  }
  atomic_add(distinct, 1);
}
