// The gravitational pull on each body, from tiles of the others in LDS. A body's w is its mass.
//
// @launch grid 2 block 64
// @arg count i32 128
// @arg softening f32 0.05
// @arg bodies f32[512] random 0 1
// @arg pulls f32[512] zero within 1e-4 (fusing)
#include "gpu.h"

enum { SIZE = 64 };

KERNEL(SIZE) n_body(i32 count, f32 softening, IN(f32x4) bodies, OUT(f32x4) pulls) {
  SHARED f32x4 tile[SIZE];
  f32x4 self = bodies[global_id(X)], pull = 0;
  for (i32 start = 0; start < count; start += SIZE) {
    tile[local_id(X)] = bodies[start + local_id(X)];
    barrier();
#pragma unroll 4
    for (i32 other = 0; other < SIZE; other++) {
      f32x4 gap = tile[other] - self;
      f32 squared = gap.x * gap.x + gap.y * gap.y + gap.z * gap.z + softening;
      pull.xyz += gap.xyz * (tile[other].w / (squared * sqrt(squared)));
    }
    barrier();
  }
  pulls[global_id(X)] = pull;
}
