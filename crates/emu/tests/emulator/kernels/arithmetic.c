// Arithmetic that the host and every GPU must agree on, bit for bit.
//
// A group takes three 64-bit inputs and gives a list of results. For a GPU it becomes two kernels:
// one with inputs for each lane, and one with inputs for each workgroup, which uses the scalar unit.

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long i64;
typedef unsigned long u64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;
typedef i16 i16x2 __attribute__((ext_vector_type(2)));
typedef u16 u16x2 __attribute__((ext_vector_type(2)));
typedef u8 u8x4 __attribute__((ext_vector_type(4)));
typedef f16 f16x2 __attribute__((ext_vector_type(2)));
typedef f32 f32x2 __attribute__((ext_vector_type(2)));

#define MAX_RESULTS 128
#define AS(type, value) __builtin_bit_cast(type, value)
#define INLINE static inline __attribute__((always_inline))

#ifdef __AMDGPU__
#define RESULT(value) *out++ = (value)
#define KERNEL(name, group, index)                                                          \
  __attribute__((amdgpu_kernel, visibility("protected"))) void name(                        \
      const u64 *restrict in, u64 *restrict out) {                                          \
    u32 item = index;                                                                       \
    group(in[3 * item], in[3 * item + 1], in[3 * item + 2], out + item * MAX_RESULTS);      \
  }
#define GROUP(name)                                                                         \
  INLINE void name(u64, u64, u64, u64 *);                                                   \
  KERNEL(name##_divergent, name,                                                            \
         __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x())         \
  KERNEL(name##_uniform, name, __builtin_amdgcn_workgroup_id_x())                           \
  INLINE void name(u64 x, u64 y, u64 z, u64 *out)
#else
#include <stdio.h>
// The host prints each input's results as lines of a value and its expression.
#define RESULT(value) printf("%lx %s\n", (u64)(value), #value)
#define GROUP(name)                                                                         \
  static void name(u64, u64, u64, u64 *);                                                   \
  __attribute__((constructor)) static void run_##name(void) {                               \
    FILE *inputs = fopen(INPUTS, "rb");                                                     \
    printf("group " #name "\n");                                                            \
    for (u64 in[3]; fread(in, 8, 3, inputs) == 3; printf("next\n")) name(in[0], in[1], in[2], 0); \
  }                                                                                         \
  static void name(u64 x, u64 y, u64 z, u64 *out)
int main(void) {}
#endif

// Which NaN an operation gives is left open.
INLINE u64 bits16(f16 value) { return value != value ? 1ul << 40 : AS(u16, value); }
INLINE u64 bits32(f32 value) { return value != value ? 1ul << 40 : AS(u32, value); }
INLINE u64 bits64(f64 value) { return value != value ? ~0ul : AS(u64, value); }

#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define ADD_SAT __builtin_elementwise_add_sat
#define SUB_SAT __builtin_elementwise_sub_sat

#define INTEGERS(U, S, BITS)                                                                \
  GROUP(integers_##BITS) {                                                                  \
    U a = x, b = y, c = z, sum;                                                             \
    S p = x, q = y, r = z, signed_sum;                                                      \
    U by = c % BITS, divisor = b ? b : 1;                                                   \
    S signed_divisor = q == 0 || q == -1 ? 1 : q;                                           \
    RESULT((U)(a + b)); RESULT((U)(a - b)); RESULT((U)(1u * a * b)); RESULT((U)(1u * a * c + b)); \
    RESULT((U)(a + b + c)); RESULT((U)(100 - a)); RESULT((U)(a + 0x1234)); RESULT((U)(a * 1000u)); \
    RESULT((U)(a / divisor)); RESULT((U)(a % divisor)); RESULT((U)(a / 7)); RESULT((U)(p % 10)); \
    RESULT((U)(p / signed_divisor)); RESULT((U)(p % signed_divisor));                       \
    RESULT((U)(a << by)); RESULT((U)(a >> by)); RESULT((U)(p >> by)); RESULT((U)((a << 2) + b)); \
    RESULT((U)((a + c) << 3)); RESULT((U)(a << 5 | b)); RESULT((U)((a ^ b) + c));           \
    RESULT((U)(a & ~b)); RESULT((U)(a | ~c)); RESULT((U)~(a ^ c)); RESULT((U)~(b & c));     \
    RESULT((U)~(b | c)); RESULT((U)((a & b) | (~a & c))); RESULT((U)(a ^ b ^ c));           \
    RESULT((U)((a & c) | b)); RESULT((U)(a | b | c)); RESULT((U)((a >> 3) & 0x1f));         \
    RESULT((U)((S)(a << 2) >> 4)); RESULT((U)((((U)1 << by) - 1) & a)); RESULT((U)(a | (U)1 << 7)); \
    RESULT(__builtin_rotateleft##BITS(a, c)); RESULT(__builtin_bitreverse##BITS(a));        \
    RESULT(__builtin_popcountg(a)); RESULT(__builtin_clzg(a, BITS)); RESULT(__builtin_ctzg(a, BITS)); \
    RESULT((U)MIN(a, b)); RESULT((U)MAX(a, c)); RESULT((U)MIN(p, r)); RESULT((U)MAX(q, r)); \
    RESULT((U)MIN(MIN(p, q), (S)(r + 1u))); RESULT((U)MAX(MIN(b, c), a));                   \
    RESULT((U)MIN(MAX(p, (S)-5), (S)17)); RESULT((U)(p < 0 ? -(U)p : p));                   \
    RESULT((U)ADD_SAT(a, b)); RESULT((U)SUB_SAT(a, b)); RESULT((U)ADD_SAT(p, q)); RESULT((U)SUB_SAT(p, q)); \
    RESULT(a < b); RESULT(a <= c); RESULT(a == b); RESULT(a != c); RESULT(p < q); RESULT(p >= r); \
    RESULT(p > -100); RESULT(a > 100); RESULT(a < b ? c : a); RESULT((i64)p); RESULT((a >> by) & 1 ? b : c); \
    RESULT(__builtin_add_overflow(a, b, &sum)); RESULT(__builtin_sub_overflow(p, q, &signed_sum)); \
    RESULT(__builtin_mul_overflow(a, b, &sum)); RESULT(__builtin_mul_overflow(p, q, &signed_sum)); \
  }
INTEGERS(u8, i8, 8)
INTEGERS(u16, i16, 16)
INTEGERS(u32, i32, 32)
INTEGERS(u64, i64, 64)

GROUP(mixed_widths) {
  u32 a = x, b = y, c = z;
  RESULT((u64)a * b + z); RESULT((i64)(i32)a * (i32)b + z); RESULT((u64)a * c >> 32);
  RESULT((u64)((unsigned __int128)x * y >> 64)); RESULT((u64)((__int128)(i64)x * (i64)z >> 64));
  RESULT((a & 0xffffff) * (b & 0xffffff) + c); RESULT((u64)(a & 0xffffff) * (c & 0xffffff));
  RESULT((i64)((i32)(a << 8) >> 8) * ((i32)(b << 8) >> 8)); RESULT((u32)((i16)a * (i16)b) + c);
  RESULT((u32)((i8)(a >> 8) * (i16)(b >> 16))); RESULT((a >> 24) + (b >> 16)); RESULT((u8)(a >> 16) ^ c);
  RESULT(__builtin_bswap32(a)); RESULT(__builtin_bswap64(x)); RESULT(__builtin_bswap16(a));
  RESULT((u32)(x >> (c & 31))); RESULT((a & 0xffff) | b << 16); RESULT(a >> 16 | (b & 0xffff0000));
  RESULT(x + 0xffffff9c); RESULT(x & -100l); RESULT((i64)x < -100); RESULT(x < 0xffffff9c);
  RESULT(a > b ? a - b + c : b - a + c); RESULT(__builtin_clrsb(a));
  u8x4 bytes = AS(u8x4, a), others = AS(u8x4, b);
  RESULT(AS(u32, bytes + others)); RESULT(AS(u32, __builtin_shufflevector(bytes, others, 6, 0, 3, 5)));
  RESULT(c + bytes.x * others.x + bytes.y * others.y + bytes.z * others.z + bytes.w * others.w);
  u16x2 u = AS(u16x2, a), v = AS(u16x2, b), w = AS(u16x2, c);
  i16x2 p = AS(i16x2, a), q = AS(i16x2, b);
  RESULT(AS(u32, u + v)); RESULT(AS(u32, u - v.yx)); RESULT(AS(u32, u * v + w)); RESULT(AS(u32, u.yy * w));
  RESULT(AS(u32, u + (u16x2)(5))); RESULT(AS(u32, u + ((u16x2){1, 0xfff0}))); RESULT(AS(u32, u * (u16x2)(0x3c00)));
  RESULT(AS(u32, u << (w & (u16)15))); RESULT(AS(u32, p >> (q & (i16)15))); RESULT(AS(u32, v >> (u16)3));
  RESULT(AS(u32, MIN(u, v))); RESULT(AS(u32, MAX(p, q))); RESULT(AS(u32, ADD_SAT(p, q))); RESULT(AS(u32, SUB_SAT(u, v)));
}

// Adding 0 hides the sign of a zero, which a minimum leaves open. It also quiets a NaN.
#define FLOATS(F, U, BITS)                                                                  \
  GROUP(floats_##BITS) {                                                                    \
    F a = AS(F, (U)x), b = AS(F, (U)y), c = AS(F, (U)z);                                    \
    RESULT(bits##BITS(a + b)); RESULT(bits##BITS(a - c)); RESULT(bits##BITS(a * b));        \
    RESULT(bits##BITS(a / b)); RESULT(bits##BITS(1 / c)); RESULT(bits##BITS(c / a));        \
    RESULT(bits##BITS(__builtin_elementwise_sqrt(a))); RESULT(bits##BITS(FMA##BITS(a, b, c))); \
    RESULT(bits##BITS(FMA##BITS(a, (F)3.25, -c))); RESULT(bits##BITS(FMA##BITS(b, c, (F)7.5))); \
    RESULT(bits##BITS(-__builtin_elementwise_abs(a) * c)); RESULT(bits##BITS(4 - b));       \
    RESULT(bits##BITS(a * (F)0.15915494309189532)); RESULT(bits##BITS(a + (F)100));         \
    RESULT(bits##BITS(__builtin_elementwise_floor(a))); RESULT(bits##BITS(__builtin_elementwise_ceil(a))); \
    RESULT(bits##BITS(__builtin_elementwise_trunc(a))); RESULT(bits##BITS(__builtin_elementwise_rint(a))); \
    RESULT(bits##BITS(__builtin_elementwise_round(a))); RESULT(bits##BITS(__builtin_elementwise_copysign(a, b))); \
    RESULT(bits##BITS(__builtin_elementwise_minimum(a, b))); RESULT(bits##BITS(__builtin_elementwise_maximum(a, c))); \
    F p = a + 0, q = b + 0, r = c + 0;                                                      \
    RESULT(bits##BITS(__builtin_elementwise_minnum(p, q) + 0));                             \
    RESULT(bits##BITS(__builtin_elementwise_maxnum(__builtin_elementwise_maxnum(p, r), q) + 0)); \
    RESULT(bits##BITS(__builtin_elementwise_minnum(__builtin_elementwise_maxnum(q, r), p) + 0)); \
    RESULT(bits##BITS(__builtin_elementwise_minnum(__builtin_elementwise_maxnum(p * q, (F)0), (F)1) + 0)); \
    RESULT(a < b); RESULT(a <= c); RESULT(a == b); RESULT(a != c); RESULT(!(a > b)); RESULT(!(a >= c)); \
    RESULT(__builtin_isunordered(a, b)); RESULT(__builtin_islessgreater(b, c)); RESULT(bits##BITS(a < c ? -b : a)); \
    RESULT(__builtin_isfpclass(a, 0x155)); RESULT(__builtin_isfpclass(a, 0x0f0)); RESULT(__builtin_isfpclass(a, 0x30c)); \
    RESULT(bits16((f16)a)); RESULT(bits32((f32)a)); RESULT(bits64((f64)a));                 \
    RESULT(bits##BITS((F)(i32)x)); RESULT(bits##BITS((F)(u32)x)); RESULT(bits##BITS((F)(i16)x)); \
    RESULT(bits##BITS((F)(u8)(x >> 8))); RESULT(bits##BITS((F)(i64)x)); RESULT(bits##BITS((F)x)); \
    f64 wide = a;                                                                           \
    RESULT(wide > -32769 && wide < 32768 ? (i16)a : 0); RESULT(wide > -1 && wide < 0x1p32 ? (u32)a : 0); \
    RESULT(wide >= -0x1p31 && wide < 0x1p31 ? (i32)a : 0); RESULT(wide > -1 && wide < 0x1p64 ? (u64)a : 0); \
    RESULT(wide >= -0x1p63 && wide < 0x1p63 ? (i64)a : 0);                                  \
  }
#ifdef __AMDGPU__
#define FMA16 __builtin_elementwise_fma
#else
// Exact in 113 bits, so it is rounded only once.
#define FMA16(a, b, c) (f16)((__float128)(f64)(a) * (f64)(b) + (f64)(c))
#endif
#define FMA32 __builtin_elementwise_fma
#define FMA64 __builtin_elementwise_fma
FLOATS(f16, u16, 16)
FLOATS(f32, u32, 32)
FLOATS(f64, u64, 64)

INLINE u64 halves(f16x2 pair) { return bits16(pair.x) ^ bits16(pair.y) << 16; }
INLINE u64 singles(f32x2 pair) { return bits32(pair.x) ^ bits32(pair.y) * 0x10001000; }

GROUP(mixed_floats) {
  f16x2 a = AS(f16x2, (u32)x), b = AS(f16x2, (u32)y);
  f32x2 p = AS(f32x2, x), q = AS(f32x2, y), r = AS(f32x2, z);
  RESULT(halves(a + b)); RESULT(halves(a.yx * -b)); RESULT(halves(a - b.xx)); RESULT(halves(a * (f16)2));
  RESULT(halves(a + ((f16x2){1, 0}))); RESULT(halves(b * ((f16x2){0, -4}))); RESULT(halves(a + (f16)3));
  RESULT(halves(a / b)); RESULT(bits16(a.y * b.x)); RESULT(halves(__builtin_convertvector(p, f16x2)));
  RESULT(singles(p + q)); RESULT(singles(p.yx * -q)); RESULT(singles(FMA32(p, q.xx, r)));
  RESULT(singles(p * 2.0f)); RESULT(singles(p + 3.0f)); RESULT(singles(p - r.yy));
  RESULT(bits32(FMA32((f32)a.y, -(f32)b.x, r.x))); RESULT(bits32(FMA32((f32)a.x, q.y, (f32)b.y)));
  RESULT(bits16((f16)FMA32((f32)a.x, (f32)b.y, r.y)));
  i32 exponent;
  RESULT(bits32(__builtin_ldexpf(p.x, (i8)z))); RESULT(bits64(__builtin_ldexp(AS(f64, x), (i16)z >> 4)));
  RESULT(bits32(__builtin_frexpf(p.x, &exponent))); RESULT(__builtin_isfinite(p.x) ? exponent : 0);
  RESULT(bits64(__builtin_frexp(AS(f64, x), &exponent))); RESULT(__builtin_isfinite(AS(f64, x)) ? exponent : 0);
}
