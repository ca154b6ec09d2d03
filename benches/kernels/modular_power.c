// Raises each base to a power modulo its own modulus, with 64-bit remainders.
//
// @launch grid 2 block 64
// @arg bases u32[128] random 2 4294967295
// @arg exponents u32[128] random 0 65535
// @arg moduli u32[128] random 3 4294967295
// @arg powers u32[128] zero
#include "gpu.h"

KERNEL(64) modular_power(IN(u32) bases, IN(u32) exponents, IN(u32) moduli, OUT(u32) powers) {
  i32 index = global_id(X);
  u64 modulus = moduli[index], square = bases[index] % moduli[index], power = 1;
  for (u32 exponent = exponents[index]; exponent != 0; exponent /= 2) {
    if (exponent % 2) power = power * square % modulus;
    square = square * square % modulus;
  }
  powers[index] = power;
}
