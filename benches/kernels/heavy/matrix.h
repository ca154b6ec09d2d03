// Products of 16 x 16 tiles of f16 by a whole wave, on MFMA, on WMMA and on the host.
//
// A factor is read from LDS, where its rows (for the right factor, its columns) lie `stride` apart.
// A lane holds SUMS elements of a result, all from column `lane() % 16`.

#if defined(__GFX9__)
enum { WAVE = 64, FACTORS = 4 };
#define multiply(left, right, sums) __builtin_amdgcn_mfma_f32_16x16x16f16(left, right, sums, 0, 0, 0)
#elif defined(__GFX11__)
enum { WAVE = 32, FACTORS = 16 };
#define multiply __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
#else
enum { WAVE = 32, FACTORS = 8 };
#define multiply __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12
#endif

enum { SUMS = 16 * 16 / WAVE };
typedef f32 sums_t __attribute__((ext_vector_type(SUMS)));
typedef f16 f16x8 __attribute__((ext_vector_type(8)));
#define ALIGNED __attribute__((aligned(16)))

INLINE u32 lane(void) { return (u32)local_id(X) % WAVE; }
INLINE u32 wave(void) { return (u32)local_id(X) / WAVE; }
INLINE u32 row_of(u32 sum) { return FACTORS == 16 ? sum * 2 + lane() / 16 : lane() / 16 * SUMS + sum; }

#ifdef __AMDGCN__

#define LOCAL __attribute__((address_space(3)))
typedef f16 factor_t __attribute__((ext_vector_type(FACTORS), aligned(FACTORS == 4 ? 8 : 16)));

INLINE factor_t factor(const LOCAL f16 *tile, u32 stride) {
  return *(const LOCAL factor_t *)(tile + lane() % 16 * stride + lane() / 16 * FACTORS % 16);
}

// The value that another lane with the same column passes.
INLINE f32 across(f32 value, i32 mask) {
  return __builtin_bit_cast(f32, __builtin_amdgcn_ds_bpermute((lane() ^ mask) * 4, __builtin_bit_cast(i32, value)));
}

#else

// Every work-item keeps a whole factor, so none needs another's.
#define LOCAL
#define across shuffle_xor
typedef struct { f16 at[16][16]; } factor_t;

static factor_t factor(const f16 *tile, u32 stride) {
  factor_t whole;
  for (u32 cell = 0; cell < 256; cell++) whole.at[cell / 16][cell % 16] = tile[cell / 16 * stride + cell % 16];
  return whole;
}

#undef multiply
static sums_t multiply(factor_t left, factor_t right, sums_t sums) {
  for (u32 sum = 0; sum < SUMS; sum++)
    for (u32 step = 0; step < 16; step++) sums[sum] += (f32)left.at[row_of(sum)][step] * right.at[lane() % 16][step];
  return sums;
}

#endif
