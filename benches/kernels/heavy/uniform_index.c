// A vector in registers, indexed by a value that all work-items share.
//
// @launch grid 1 block 64
// @arg vectors f32[1024] random -2 2
// @arg count u32 16
#include "gpu.h"

typedef f32 f32x16 __attribute__((ext_vector_type(16), aligned(16)));

KERNEL(1024) uniform_index(GLOBAL f32x16 *vectors, u32 count) {
  f32x16 vector = vectors[local_id(X)];
  u32 index = 0;
  NO_UNROLL do vector[index] *= vector[index];
  while (++index < count);
  vectors[local_id(X)] = vector;
}
