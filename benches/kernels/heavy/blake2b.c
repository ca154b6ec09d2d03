// Six unrolled rounds in the manner of BLAKE2b, over a state and a message of 16 words of 64 bits each.
//
// @launch grid 1 block 128
// @arg messages u64[2048] random 0 9223372036854775807
// @arg states u64[2048] random 0 9223372036854775807
#include "gpu.h"

#define rotate __builtin_rotateright64

INLINE void mix(u64 *a, u64 *b, u64 *c, u64 *d, u64 first, u64 second) {
  *a += *b + first, *d = rotate(*d ^ *a, 32), *c += *d, *b = rotate(*b ^ *c, 24);
  *a += *b + second, *d = rotate(*d ^ *a, 16), *c += *d, *b = rotate(*b ^ *c, 63);
}

KERNEL(128) blake2b(IN(u64) messages, OUT(u64) states) {
  u64 message[16], state[16];
  UNROLL for (i32 word = 0; word < 16; word++) {
    message[word] = messages[word * 128 + local_id(X)];
    state[word] = states[word * 128 + local_id(X)];
  }
  UNROLL for (i32 round = 0; round < 6; round++)
    UNROLL for (i32 step = 0; step < 8; step++) {
      i32 slant = step / 4, stride = 2 * round + 1;
      mix(&state[step % 4], &state[4 + (step + slant) % 4], &state[8 + (step + 2 * slant) % 4], &state[12 + (step + 3 * slant) % 4],
          message[(2 * step * stride + round) % 16], message[((2 * step + 1) * stride + round) % 16]);
    }
  UNROLL for (i32 word = 0; word < 8; word++) states[word * 128 + local_id(X)] ^= state[word] ^ state[word + 8];
}
