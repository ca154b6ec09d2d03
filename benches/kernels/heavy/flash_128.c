// Flash attention on the matrix unit, with heads of 128 elements.
//
// @needs mfma or wmma
// @launch grid 1 block 64
// @arg length u32 128
// @arg queries f16[8192] random -1 1
// @arg keys f16[16384] random -1 1
// @arg values f16[16384] random -1 1
// @arg output f32[8192] zero within 1e-4 (weights are rounded to f16 after an approximate exp2)
#include "gpu.h"
enum { HEAD = 128 };
#define SCALE 0.12751743f // log2(e) / sqrt(HEAD)
#include "flash.h"

KERNEL(64) flash_128(u32 length, IN(f16x8) queries, IN(f16x8) keys, IN(f16x8) values, OUT(f32) output) {
  attend(length, queries, keys, values, output);
}
