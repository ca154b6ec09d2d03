// SHA-256's compression function on one block for each work-item, fully unrolled.
//
// @launch grid 2 block 128
// @arg blocks u32[4096] random 0 4294967295
// @arg states u32[2048] random 0 4294967295
#include "gpu.h"

#define rotate __builtin_rotateright32

static const u32 ROUND_CONSTANTS[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

KERNEL(128) sha256(IN(u32) blocks, OUT(u32) states) {
  enum { A, B, C, D, E, F, G, H };
  u32 words[16], state[8];
  UNROLL for (i32 word = 0; word < 16; word++) words[word] = __builtin_bswap32(blocks[global_id(X) * 16 + word]);
  UNROLL for (i32 word = 0; word < 8; word++) state[word] = states[global_id(X) * 8 + word];
  UNROLL for (i32 round = 0; round < 64; round++) {
    if (round >= 16) {
      u32 old = words[(round - 15) % 16], recent = words[(round - 2) % 16];
      words[round % 16] += words[(round - 7) % 16] + (rotate(old, 7) ^ rotate(old, 18) ^ old >> 3) +
                           (rotate(recent, 17) ^ rotate(recent, 19) ^ recent >> 10);
    }
    u32 choice = state[E] & state[F] ^ ~state[E] & state[G];
    u32 majority = state[A] & state[B] ^ state[A] & state[C] ^ state[B] & state[C];
    u32 mixed = state[H] + (rotate(state[E], 6) ^ rotate(state[E], 11) ^ rotate(state[E], 25)) + choice +
                ROUND_CONSTANTS[round] + words[round % 16];
    UNROLL for (i32 word = H; word > A; word--) state[word] = state[word - 1];
    state[E] += mixed;
    state[A] = mixed + (rotate(state[B], 2) ^ rotate(state[B], 13) ^ rotate(state[B], 22)) + majority;
  }
  UNROLL for (i32 word = 0; word < 8; word++) states[global_id(X) * 8 + word] += state[word];
}
