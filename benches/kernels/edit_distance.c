// The edit distance from each word to a pattern. The table's row is too long for registers.
//
// @launch grid 2 block 64
// @arg pattern_length i32 14
// @arg pattern u8[14] random 97 101
// @arg word_starts i32[129] ascending 3 12
// @arg letters u8[1548] random 97 101
// @arg distances i32[128] zero
#include "gpu.h"

enum { LONGEST_PATTERN = 255 };

KERNEL(64) edit_distance(i32 pattern_length, IN(u8) pattern, IN(i32) word_starts, IN(u8) letters, OUT(i32) distances) {
  i32 word = global_id(X), costs[LONGEST_PATTERN + 1];
  for (i32 column = 0; column <= pattern_length; column++) costs[column] = column;
  for (i32 letter = word_starts[word]; letter < word_starts[word + 1]; letter++) {
    i32 diagonal = costs[0]++;
    for (i32 column = 1; column <= pattern_length; column++) {
      i32 replace = diagonal + (letters[letter] != pattern[column - 1]);
      diagonal = costs[column];
      costs[column] = min(replace, min(diagonal, costs[column - 1]) + 1);
    }
  }
  distances[word] = costs[pattern_length];
}
