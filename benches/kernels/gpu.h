// The few GPU operations that the kernels use, for amdgcn and for the host (see ../host/runner.c).
//
// Each kernel opens with its launch and its arguments, in the form that ../src/suite/spec.rs reads.

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;
typedef f32 f32x4 __attribute__((ext_vector_type(4)));
typedef f16 f16x2 __attribute__((ext_vector_type(2)));

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("nounroll")

// Shuffles work within teams of 32 lanes, so that they mean the same at both wave sizes.
#define TEAM 32

enum axis { X, Y, Z };

#ifdef __AMDGCN__

#define KERNEL(size) __attribute__((device_kernel, amdgpu_flat_work_group_size(1, size))) void
#define GLOBAL __attribute__((address_space(1)))
#define SHARED static __attribute__((address_space(3), loader_uninitialized))

#define BY_AXIS(axis, name) (axis == X ? name##_x() : axis == Y ? name##_y() : name##_z())
INLINE i32 local_id(enum axis axis) { return BY_AXIS(axis, __builtin_amdgcn_workitem_id); }
INLINE i32 group_id(enum axis axis) { return BY_AXIS(axis, __builtin_amdgcn_workgroup_id); }
INLINE i32 local_size(enum axis axis) { return BY_AXIS(axis, __builtin_amdgcn_workgroup_size); }

INLINE void barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// The value that `member` of this lane's team passes.
INLINE i32 shuffle(i32 value, i32 member) {
  i32 lane = __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0));
  return __builtin_amdgcn_ds_bpermute((lane & -TEAM | member & (TEAM - 1)) * 4, value);
}

#else

#define KERNEL(size) void
#define GLOBAL
#define SHARED static

i32 local_id(enum axis axis);
i32 group_id(enum axis axis);
i32 local_size(enum axis axis);
void barrier(void);
i32 shuffle(i32 value, i32 member);

#endif

#define IN(type) const GLOBAL type *restrict
#define OUT(type) GLOBAL type *restrict

#define RELAXED __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE
#define atomic_add(address, value) __scoped_atomic_fetch_add(address, value, RELAXED)
#define atomic_min(address, value) __scoped_atomic_fetch_min(address, value, RELAXED)
#define atomic_max(address, value) __scoped_atomic_fetch_max(address, value, RELAXED)
#define atomic_or(address, value) __scoped_atomic_fetch_or(address, value, RELAXED)
#define atomic_cas(address, expected, value) \
  __scoped_atomic_compare_exchange_n(address, expected, value, 0, __ATOMIC_RELAXED, RELAXED)

#define abs __builtin_elementwise_abs
#define min __builtin_elementwise_min
#define max __builtin_elementwise_max
#define fmin __builtin_elementwise_minnum
#define fmax __builtin_elementwise_maxnum
#define fma __builtin_elementwise_fma
#define floor __builtin_elementwise_floor
#define sqrt __builtin_elementwise_sqrt
#define exp __builtin_elementwise_exp
#define exp2 __builtin_elementwise_exp2
#define log __builtin_elementwise_log
#define INFINITY __builtin_inff()

INLINE i32 global_id(enum axis axis) { return group_id(axis) * local_size(axis) + local_id(axis); }

INLINE f32 shuffle_xor(f32 value, i32 mask) {
  return __builtin_bit_cast(f32, shuffle(__builtin_bit_cast(i32, value), local_id(X) ^ mask));
}

INLINE f32 team_sum(f32 value) {
  for (i32 mask = TEAM / 2; mask > 0; mask /= 2) value += shuffle_xor(value, mask);
  return value;
}

INLINE f32 team_max(f32 value) {
  for (i32 mask = TEAM / 2; mask > 0; mask /= 2) value = fmax(value, shuffle_xor(value, mask));
  return value;
}
