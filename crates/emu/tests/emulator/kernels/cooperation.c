// Kernels whose lanes and waves work together. Each takes an input and an output buffer, and runs
// as workgroups of 128.

typedef unsigned u32;
typedef unsigned long u64;
typedef _Float16 f16;
#define VECTOR(type, count) type __attribute__((ext_vector_type(count)))

#define KERNEL(name) __attribute__((amdgpu_kernel, visibility("protected"))) void name(const u32 *in, u32 *out)
#define LDS static __attribute__((address_space(3), loader_uninitialized))
#define ITEM __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define WAVE __builtin_amdgcn_wavefrontsize()
#define LANE __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0))

static inline void barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL(identify) {
  u32 width = __builtin_amdgcn_workgroup_size_x(), height = __builtin_amdgcn_workgroup_size_y();
  u32 column = GROUP * width + ITEM;
  u32 row = __builtin_amdgcn_workgroup_id_y() * height + __builtin_amdgcn_workitem_id_y();
  u32 layer = __builtin_amdgcn_workgroup_id_z() * __builtin_amdgcn_workgroup_size_z() + __builtin_amdgcn_workitem_id_z();
  out[(layer * __builtin_amdgcn_grid_size_y() + row) * __builtin_amdgcn_grid_size_x() + column] =
      layer << 16 | row << 8 | column;
}

KERNEL(reduce) {
  LDS u32 sums[128];
  sums[ITEM] = in[GROUP * 128 + ITEM];
  for (u32 stride = 64; stride; stride /= 2) {
    barrier();
    if (ITEM < stride) sums[ITEM] += sums[ITEM + stride];
  }
  if (ITEM == 0) out[GROUP] = sums[0];
}

KERNEL(reverse_bytes) {
  LDS unsigned char bytes[128];
  bytes[ITEM] = in[ITEM];
  barrier();
  out[ITEM] = (signed char)bytes[127 - ITEM];
}

KERNEL(reverse_without_barrier) {
  LDS u32 words[128];
  words[ITEM] = in[ITEM];
  out[ITEM] = words[127 - ITEM];
}

// Each operation on a word of its own: global ones first, then the same in LDS.
#define ATOMICS(words, wide, value)                                      \
  __atomic_fetch_add(&words[0], value, __ATOMIC_RELAXED);                \
  __atomic_fetch_sub(&words[1], value, __ATOMIC_SEQ_CST);                \
  __atomic_fetch_xor(&words[2], value, __ATOMIC_RELAXED);                \
  __atomic_fetch_max(&words[3], value, __ATOMIC_RELAXED);                \
  __atomic_fetch_or(&words[4], 1 << value % 19, __ATOMIC_ACQUIRE);       \
  for (u32 old = 0; !__atomic_compare_exchange_n(&words[5], &old, old + value, 0, 0, 0);) {} \
  __atomic_fetch_add(&wide[0], (u64)value << 8, __ATOMIC_RELAXED);       \
  __atomic_fetch_min(&wide[1], (long)(int)value, __ATOMIC_RELAXED);

KERNEL(atomics) {
  LDS u32 words[6];
  LDS long wide[2];
  if (ITEM < 6) words[ITEM] = wide[ITEM % 2] = 0;
  barrier();
  u32 value = in[ITEM];
  ATOMICS(out, ((long *)&out[6]), value)
  ATOMICS(words, wide, value)
  __atomic_fetch_add((float *)&out[20], value % 100, __ATOMIC_RELAXED);
  __atomic_fetch_add((unsigned char *)&out[21] + ITEM % 4, 1, __ATOMIC_RELAXED);
  __builtin_amdgcn_atomic_inc32(&out[22], 9, __ATOMIC_RELAXED, "agent");
  __builtin_amdgcn_atomic_dec32(&out[23], 9, __ATOMIC_RELAXED, "agent");
  barrier();
  if (ITEM < 6) out[10 + ITEM] = words[ITEM];
  if (ITEM < 2) ((long *)&out[16])[ITEM] = wide[ITEM];
}

// The first wave waits for the last.
KERNEL(hand_over) {
  LDS u32 message, ready;
  if (ITEM == 0) ready = 0;
  barrier();
  if (ITEM == 127) {
    message = in[0];
    __atomic_fetch_add(&ready, 1, __ATOMIC_RELEASE);
  } else if (ITEM == 0) {
    while (!__atomic_fetch_add(&ready, 0, __ATOMIC_ACQUIRE)) {}
    out[0] = message;
  }
}

static const u32 primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};

__attribute__((noinline)) static u32 exchange(u32 *anywhere, u32 value) {
  u32 old = *anywhere;
  *anywhere = value;
  return old;
}

// One flat access reaches scratch, LDS and global memory, in a function that is called.
KERNEL(flat) {
  LDS u32 shared[128];
  u32 stack[100];
  for (u32 index = 0; index < 100; index++) stack[index] = index * primes[ITEM % 8];
  shared[ITEM] = ITEM;
  u32 value = in[ITEM];
  u32 *target = value % 3 == 0 ? &stack[value % 100] : value % 3 == 1 ? (u32 *)&shared[ITEM] : &out[ITEM];
  u32 old = exchange(target, value);
  out[ITEM] = old + *(volatile u32 *)target;
}

KERNEL(index_registers) {
  VECTOR(u32, 16) table = *(VECTOR(u32, 16) *)&in[ITEM % 4 * 16];
  table[in[64] % 16] = 7;
  out[ITEM] = table[in[65] % 16] + table[in[64 + ITEM % 2] % 16];
}

KERNEL(shuffles) {
  u32 value = in[ITEM], *results = &out[ITEM * 9];
  results[0] = __builtin_amdgcn_ds_bpermute((LANE + 5) % WAVE * 4, value);
  results[1] = __builtin_amdgcn_ds_permute((LANE + 5) % WAVE * 4, value);
  results[2] = __builtin_amdgcn_ds_swizzle(value, 0x1f | 9 << 10);
  results[3] = __builtin_amdgcn_readlane(value, 17);
  results[4] = __builtin_popcountl(__builtin_amdgcn_ballot_w64(value & 1));
  results[5] = __builtin_amdgcn_update_dpp(99, value, 0x113, 0xf, 0xf, 0);
  results[6] = value + __builtin_amdgcn_update_dpp(0, value, 0x102, 0xf, 0xf, 1);
  results[7] = __builtin_amdgcn_update_dpp(99, value, 0x1b, 0x5, 0x3, 0);
  if (ITEM % 8 > 2) results[8] = __builtin_amdgcn_readfirstlane(value);
}

// D = A × B + 1 for one wave, with small integers, which are exact in any order. A's rows come
// first in the input and then B's columns, 16 terms each. The lane layouts are AMD's.
KERNEL(matrix) {
  u32 line = LANE % 16, group = LANE / 16;
#define TERM(first, term) (in[first + line * 16 + (term)] % 16)
#if defined(__GFX11__)
  VECTOR(f16, 16) rows, columns;
  for (u32 at = 0; at < 16; at++) rows[at] = TERM(0, at), columns[at] = TERM(256, at);
  VECTOR(float, 8) sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(rows, columns, (VECTOR(float, 8))1);
  for (u32 at = 0; at < 8; at++) out[(2 * at + group) * 16 + line] = sums[at];
#elif defined(__GFX12__)
  VECTOR(f16, 8) rows, columns;
  for (u32 at = 0; at < 8; at++) {
    u32 term = at / 4 * 8 + group * 4 + at % 4;
    rows[at] = TERM(0, term), columns[at] = TERM(256, term);
  }
  VECTOR(float, 8) sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(rows, columns, (VECTOR(float, 8))1);
  for (u32 at = 0; at < 8; at++) out[(8 * group + at) * 16 + line] = sums[at];
#elif defined(__GFX9__)
  VECTOR(f16, 4) rows, columns;
  for (u32 at = 0; at < 4; at++) rows[at] = TERM(0, 4 * group + at), columns[at] = TERM(256, 4 * group + at);
  VECTOR(float, 4) sums = __builtin_amdgcn_mfma_f32_16x16x16f16(rows, columns, (VECTOR(float, 4))1, 0, 0, 0);
  for (u32 at = 0; at < 4; at++) out[(4 * group + at) * 16 + line] = sums[at];
#else
  for (u32 row = group; row < 16; row += 2) {
    float sum = 1;
    for (u32 at = 0; at < 16; at += 2) {
      VECTOR(f16, 2) left = {in[row * 16 + at] % 16, in[row * 16 + at + 1] % 16};
      VECTOR(f16, 2) right = {TERM(256, at), TERM(256, at + 1)};
      sum = __builtin_amdgcn_fdot2(left, right, sum, 0);
    }
    out[row * 16 + line] = sum;
  }
#endif
}

// The same product in other shapes and types. MFMA's 32×32 form has the same rows and columns twice.
KERNEL(other_matrix) {
  u32 line = LANE % 16, group = LANE / 16;
#if defined(__GFX11__)
  VECTOR(f16, 16) rows, columns;
  for (u32 at = 0; at < 16; at++) rows[at] = TERM(0, at), columns[at] = TERM(256, at);
  VECTOR(f16, 16) sums = __builtin_amdgcn_wmma_f16_16x16x16_f16_w32(rows, columns, (VECTOR(f16, 16))1, 1);
  for (u32 at = 0; at < 8; at++) out[(2 * at + group) * 16 + line] = sums[2 * at + 1];
#elif defined(__GFX12__)
  VECTOR(char, 8) rows, columns;
  for (u32 at = 0; at < 8; at++) rows[at] = -TERM(0, 8 * group + at), columns[at] = TERM(256, 8 * group + at);
  VECTOR(int, 8) sums = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(
      1, __builtin_bit_cast(VECTOR(int, 2), rows), 0, __builtin_bit_cast(VECTOR(int, 2), columns), (VECTOR(int, 8))-1, 0);
  for (u32 at = 0; at < 8; at++) out[(8 * group + at) * 16 + line] = -sums[at];
#elif defined(__GFX9__)
  VECTOR(float, 16) sums = 1;
  for (u32 at = 0; at < 16; at += 2)
    sums = __builtin_amdgcn_mfma_f32_32x32x2f32(TERM(0, at + LANE / 32), TERM(256, at + LANE / 32), sums, 0, 0, 0);
  for (u32 at = 0; at < 16; at++) out[(at / 4 * 8 + LANE / 32 * 4 + at % 4) % 16 * 16 + line] = sums[at];
#else
  for (u32 row = group; row < 16; row += 2) {
    int sum = -1;
    for (u32 first = 0; first < 16; first += 4) {
      VECTOR(char, 4) left, right;
      for (u32 at = 0; at < 4; at++) left[at] = -(in[row * 16 + first + at] % 16), right[at] = TERM(256, first + at);
      sum = __builtin_amdgcn_sdot4(__builtin_bit_cast(int, left), __builtin_bit_cast(int, right), sum, 0);
    }
    out[row * 16 + line] = -sum;
  }
#endif
}

KERNEL(trap_if_odd) {
  if (in[ITEM] & 1) __builtin_trap();
}
