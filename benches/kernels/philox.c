// Four uniform random floats for each work-item, from the counter-based generator Philox 4x32-10.
//
// @launch grid 4 block 256
// @arg seed u64 81985529216486895
// @arg output f32[4096] zero
#include "gpu.h"

KERNEL(256) philox(u64 seed, OUT(f32x4) output) {
  u32 counter[4] = {global_id(X), 0, 0, 0}, key[2] = {seed, seed >> 32};
  UNROLL for (i32 round = 0; round < 10; round++) {
    u64 first = (u64)counter[0] * 0xd2511f53, second = (u64)counter[2] * 0xcd9e8d57;
    counter[0] = second >> 32 ^ counter[1] ^ key[0];
    counter[1] = second;
    counter[2] = first >> 32 ^ counter[3] ^ key[1];
    counter[3] = first;
    key[0] += 0x9e3779b9;
    key[1] += 0xbb67ae85;
  }
  output[global_id(X)] = (f32x4){counter[0] >> 8, counter[1] >> 8, counter[2] >> 8, counter[3] >> 8} * 0x1p-24f;
}
