// Counts bytes in LDS, then adds the counts to the global histogram.
//
// @launch grid 4 block 256
// @arg words u32 5000
// @arg input u32[5000] random 0 4294967295
// @arg bins u32[256] zero
#include "gpu.h"

KERNEL(256) histogram(u32 words, IN(u32) input, OUT(u32) bins) {
  SHARED u32 counts[256];
  i32 self = local_id(X);
  counts[self] = 0;
  barrier();
  for (u32 index = global_id(X); index < words; index += 1024)
    for (i32 shift = 0; shift < 32; shift += 8) atomic_add(&counts[input[index] >> shift & 255], 1);
  barrier();
  if (counts[self] != 0) atomic_add(&bins[self], counts[self]);
}
