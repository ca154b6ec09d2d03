// Kernels for which LLVM needs many kinds of waits and no-ops. They are only checked, never run.
// None has a fence or a barrier, whose waits protect no register.

#define KERNEL __attribute__((amdgpu_kernel)) void
#define GLOBAL __attribute__((address_space(1)))
#define LANE __builtin_amdgcn_workitem_id_x()

typedef float float4 __attribute__((ext_vector_type(4)));
typedef float float16 __attribute__((ext_vector_type(16)));
typedef _Float16 half4 __attribute__((ext_vector_type(4)));

KERNEL counted(GLOBAL int *out, GLOBAL int *first, GLOBAL int *second, GLOBAL int *third) {
  out[LANE] = (first[LANE] * 77 ^ second[LANE]) * 55 ^ third[LANE];
}

KERNEL chase(GLOBAL long *out, GLOBAL int *links, long step) {
  long sum = 0;
  for (int at = links[LANE]; at > 0; at = links[at])
    sum = sum * step + (at < 9 ? step : at);
  out[LANE] = sum;
}

KERNEL divide(GLOBAL float *singles, GLOBAL double *doubles) {
  singles[LANE] = __builtin_sqrtf(singles[LANE]) / singles[LANE + 64];
  doubles[LANE] = 3 / doubles[LANE];
}

KERNEL lanes(GLOBAL int *data) {
  int value = data[LANE] * 3;
  value += __builtin_amdgcn_update_dpp(0, value, 0x111, 15, 15, 0);
  value = __builtin_amdgcn_ds_bpermute(value, value) * 5;
  int lane = __builtin_amdgcn_readfirstlane(value);
  data[LANE] = __builtin_amdgcn_readlane(value, lane);
}

KERNEL generic(int *GLOBAL *pointers) {
  int *pointer = pointers[LANE];
  *pointer = *pointer * 3;
}

#if defined(__GFX9__)
KERNEL matrices(GLOBAL half4 *in, GLOBAL float4 *small, GLOBAL float16 *large) {
  half4 rows = in[LANE];
  float4 sums = __builtin_amdgcn_mfma_f32_16x16x16f16(rows, rows * rows, small[LANE], 0, 0, 0);
  sums = __builtin_amdgcn_mfma_f32_16x16x4f32(sums.x, sums.y, sums, 0, 0, 0);
  rows.x = sums.z;
  large[LANE] = __builtin_amdgcn_mfma_f32_32x32x8f16(rows, rows, (float16)0, 0, 0, 0);
}

KERNEL dots(GLOBAL int *data) {
  int value = data[LANE];
  data[LANE] = __builtin_amdgcn_udot4(value, value, value, 0) * 3;
}
#endif
