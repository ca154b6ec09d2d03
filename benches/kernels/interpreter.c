// Runs a different program of a tiny accumulator machine in each work-item.
//
// @launch grid 2 block 64
// @arg length i32 24
// @arg opcodes u8[3072] random 0 9
// @arg operands i16[3072] random -3000 3000
// @arg results u32[128] zero
#include "gpu.h"

enum opcode { ADD, MULTIPLY, XOR, ROTATE, DIVIDE, SWAP, COUNT_BITS, SKIP_IF_ODD, HALT_IF_EQUAL };

KERNEL(64) interpreter(i32 length, IN(u8) opcodes, IN(i16) operands, OUT(u32) results) {
  i32 start = global_id(X) * length;
  u32 accumulator = global_id(X), saved = 1;
  for (i32 next = start; next < start + length; next++) {
    u32 operand = operands[next], previous = accumulator;
    switch (opcodes[next]) {
    case ADD: accumulator += operand; break;
    case MULTIPLY: accumulator *= operand; break;
    case XOR: accumulator ^= saved; break;
    case ROTATE: accumulator = __builtin_rotateleft32(accumulator, operand); break;
    case DIVIDE: accumulator /= operand & 15 | 1; break;
    case SWAP: accumulator = saved, saved = previous; break;
    case COUNT_BITS: saved += __builtin_popcount(accumulator); break;
    case SKIP_IF_ODD: next += accumulator & 1; break;
    case HALT_IF_EQUAL: if ((accumulator ^ operand) % 8 == 0) goto halted;
    }
  }
halted:
  results[global_id(X)] = accumulator + saved;
}
