// Flash attention for 64 queries of HEAD elements, with both products on the matrix unit.
// Scores and results are transposed, so that all of a lane's sums in a tile belong to one query.
#include "matrix.h"

enum { QUERIES = 64, KEYS = 32, WIDE = HEAD + 8, NARROW = KEYS + 8, MINE = WAVE / 16 };

INLINE void attend(u32 length, IN(f16x8) queries, IN(f16x8) keys, IN(f16x8) transposed_values, OUT(f32) output) {
  SHARED f16 tiles[KEYS * WIDE + (HEAD + QUERIES) * NARROW] ALIGNED;
  LOCAL f16 *key_tile = tiles, *value_tile = key_tile + KEYS * WIDE, *weight_tile = value_tile + HEAD * NARROW;
  u32 self = local_id(X), first = wave() * WAVE;
  // The queries pass through LDS half a head at a time.
  factor_t query[MINE][HEAD / 16];
  UNROLL for (u32 half = 0; half < 2; half++) {
    UNROLL for (u32 piece = 0; piece < HEAD / 16; piece++)
      *(LOCAL f16x8 *)&tiles[self * (HEAD / 2 + 8) + piece * 8] = queries[(self * 2 + half) * (HEAD / 16) + piece];
    barrier();
    UNROLL for (u32 tile = 0; tile < MINE; tile++)
      UNROLL for (u32 part = 0; part < HEAD / 32; part++)
        query[tile][half * HEAD / 32 + part] = factor(&tiles[(first + tile * 16) * (HEAD / 2 + 8) + part * 16], HEAD / 2 + 8);
    barrier();
  }
  sums_t mix[MINE][HEAD / 16] = {0};
  f32 largest[MINE], total[MINE] = {0};
  UNROLL for (u32 tile = 0; tile < MINE; tile++) largest[tile] = -INFINITY;
  // With a way round the loop, LLVM 22 sinks the last reads of the queries below their barrier.
  __builtin_assume(length > 0);
  NO_UNROLL for (u32 start = 0; start < length; start += KEYS) {
    UNROLL for (u32 part = 0; part < KEYS * HEAD / 8; part += QUERIES) {
      u32 piece = part + self;
      *(LOCAL f16x8 *)&key_tile[piece / (HEAD / 8) * WIDE + piece % (HEAD / 8) * 8] = keys[start * HEAD / 8 + piece];
      *(LOCAL f16x8 *)&value_tile[piece / 4 * NARROW + piece % 4 * 8] = transposed_values[(piece / 4 * length + start) / 8 + piece % 4];
    }
    barrier();
    sums_t scores[MINE][KEYS / 16] = {0};
    UNROLL for (u32 block = 0; block < KEYS / 16; block++)
      UNROLL for (u32 part = 0; part < HEAD / 16; part++) {
        factor_t key = factor(&key_tile[block * 16 * WIDE + part * 16], WIDE);
        UNROLL for (u32 tile = 0; tile < MINE; tile++) scores[tile][block] = multiply(key, query[tile][part], scores[tile][block]);
      }
    UNROLL for (u32 tile = 0; tile < MINE; tile++) {
      f32 next = largest[tile];
      UNROLL for (u32 key = 0; key < KEYS / 16 * SUMS; key++) next = fmax(next, scores[tile][key / SUMS][key % SUMS]);
      UNROLL for (u32 mask = 16; mask < WAVE; mask *= 2) next = fmax(next, across(next, mask));
      f32 fade = exp2((largest[tile] - next) * SCALE);
      largest[tile] = next;
      total[tile] *= fade;
      UNROLL for (u32 part = 0; part < HEAD / 16; part++) mix[tile][part] *= fade;
      UNROLL for (u32 key = 0; key < KEYS / 16 * SUMS; key++) {
        f32 weight = exp2((scores[tile][key / SUMS][key % SUMS] - next) * SCALE);
        total[tile] += weight;
        weight_tile[(first + tile * 16 + lane() % 16) * NARROW + key / SUMS * 16 + row_of(key % SUMS)] = weight;
      }
    }
    barrier();
    UNROLL for (u32 block = 0; block < KEYS / 16; block++) {
      factor_t weights[MINE];
      UNROLL for (u32 tile = 0; tile < MINE; tile++) weights[tile] = factor(&weight_tile[(first + tile * 16) * NARROW + block * 16], NARROW);
      UNROLL for (u32 part = 0; part < HEAD / 16; part++) {
        factor_t value = factor(&value_tile[part * 16 * NARROW + block * 16], NARROW);
        UNROLL for (u32 tile = 0; tile < MINE; tile++) mix[tile][part] = multiply(value, weights[tile], mix[tile][part]);
      }
    }
    barrier();
  }
  UNROLL for (u32 tile = 0; tile < MINE; tile++) {
    UNROLL for (u32 mask = 16; mask < WAVE; mask *= 2) total[tile] += across(total[tile], mask);
    f32 scale = 1 / total[tile];
    GLOBAL f32 *line = output + (first + tile * 16 + lane() % 16) * HEAD;
    UNROLL for (u32 part = 0; part < HEAD / 16; part++)
      UNROLL for (u32 sum = 0; sum < SUMS; sum++) line[part * 16 + row_of(sum)] = mix[tile][part][sum] * scale;
  }
}
