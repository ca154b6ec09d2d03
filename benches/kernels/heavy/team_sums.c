// Sums each of 64 columns over a team, with a shuffle of every column in flight at once.
//
// @launch grid 1 block 128
// @arg table f32[8192] random -1 1
#include "gpu.h"

enum { COLUMNS = 64 };

KERNEL(128) team_sums(OUT(f32) table) {
  f32 sums[COLUMNS], others[COLUMNS];
  UNROLL for (i32 column = 0; column < COLUMNS; column++) sums[column] = table[column * 128 + local_id(X)];
  UNROLL for (i32 mask = TEAM / 2; mask > 0; mask /= 2) {
    UNROLL for (i32 column = 0; column < COLUMNS; column++) others[column] = shuffle_xor(sums[column], mask);
    UNROLL for (i32 column = 0; column < COLUMNS; column++) sums[column] += others[column];
  }
  UNROLL for (i32 column = 0; column < COLUMNS; column++) table[column * 128 + local_id(X)] = sums[column];
}
