// The product of two integers of 512 bits, by the schoolbook method, with all digits in registers.
//
// @launch grid 1 block 128
// @arg factors u32[4096] random 0 4294967295
// @arg products u32[4096] zero
#include "gpu.h"

enum { DIGITS = 16 };

KERNEL(128) long_multiply(IN(u32) factors, OUT(u32) products) {
  u32 digits[2 * DIGITS], product[2 * DIGITS] = {0};
  UNROLL for (i32 place = 0; place < 2 * DIGITS; place++) digits[place] = factors[place * 128 + local_id(X)];
  UNROLL for (i32 left = 0; left < DIGITS; left++) {
    u64 carry = 0;
    UNROLL for (i32 right = 0; right < DIGITS; right++) {
      carry += (u64)digits[left] * digits[DIGITS + right] + product[left + right];
      product[left + right] = carry;
      carry >>= 32;
    }
    product[left + DIGITS] = carry;
  }
  UNROLL for (i32 place = 0; place < 2 * DIGITS; place++) products[place * 128 + local_id(X)] = product[place];
}
