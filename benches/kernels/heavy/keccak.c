// Keccak's permutation of 25 words of 64 bits, two rounds to an iteration.
//
// @launch grid 1 block 64
// @arg rounds i32 24
// @arg constants u64[24] random 0 9223372036854775807
// @arg states u64[1600] random 0 9223372036854775807
#include "gpu.h"

#define rotate __builtin_rotateleft64

KERNEL(256) keccak(i32 rounds, IN(u64) constants, OUT(u64) states) {
  u64 state[25];
  UNROLL for (i32 word = 0; word < 25; word++) state[word] = states[word * 64 + local_id(X)];
  NO_UNROLL for (i32 pair = 0; pair < rounds; pair += 2)
    UNROLL for (i32 round = 0; round < 2; round++) {
      u64 parity[5] = {0}, moved[25];
      UNROLL for (i32 word = 0; word < 25; word++) parity[word % 5] ^= state[word];
      UNROLL for (i32 word = 0; word < 25; word++) state[word] ^= parity[(word + 4) % 5] ^ rotate(parity[(word + 1) % 5], 1);
      moved[0] = state[0];
      i32 x = 1, y = 0;
      UNROLL for (i32 step = 1; step < 25; step++) {
        i32 next = (2 * x + 3 * y) % 5;
        moved[next * 5 + y] = rotate(state[y * 5 + x], step * (step + 1) / 2 % 64);
        x = y, y = next;
      }
      UNROLL for (i32 word = 0; word < 25; word++)
        state[word] = moved[word] ^ ~moved[word / 5 * 5 + (word + 1) % 5] & moved[word / 5 * 5 + (word + 2) % 5];
      state[0] ^= constants[pair + round];
    }
  UNROLL for (i32 word = 0; word < 25; word++) states[word * 64 + local_id(X)] = state[word];
}
