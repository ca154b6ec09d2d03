// Calls every function that version 0.1.0 had, and uses every constant and field.

#include <assert.h>
#include <clif_amdgpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Stores its argument, the size of its dynamic LDS, and its count of workgroups in Y.
static const char CLIF[] =
    ";! lds %fixed size=32\n"
    ";! arg 2 lds_pointer\n"
    "function %describe(i64, i32, i32) {\n"
    "    gv0 = symbol %fixed\n"
    "    fn0 = %dynamic_lds_size() -> i32\n"
    "    fn1 = %workgroup_count_y() -> i32\n"
    "    fn2 = %volatile_store(i32, i32)\n"
    "block0(v0: i64, v1: i32, v2: i32):\n"
    "    v3 = call fn0()\n"
    "    v4 = call fn1()\n"
    "    v5 = symbol_value.i32 gv0\n"
    "    call fn2(v5, v1)\n"
    "    call fn2(v2, v1)\n"
    "    store v1, v0\n"
    "    store v3, v0+4\n"
    "    store v4, v0+8\n"
    "    return\n"
    "}\n";

static const char LLVM[] =
    "@total = addrspace(1) global i32 100\n"
    "define amdgpu_kernel void @count() {\n"
    "  atomicrmw add ptr addrspace(1) @total, i32 1 monotonic\n"
    "  ret void\n"
    "}\n";

static void check(ClifAmdgpuError *error) {
  if (error) {
    fprintf(stderr, "error: %s\n", clif_amdgpu_error_message(error));
    exit(EXIT_FAILURE);
  }
}

static void expect_error(ClifAmdgpuError *error, const char *start) {
  assert(error && strncmp(clif_amdgpu_error_message(error), start, strlen(start)) == 0);
  clif_amdgpu_error_free(error);
}

static ClifAmdgpuProgram *load(const ClifAmdgpuDevice *device, ClifAmdgpuCodeObject *object) {
  ClifAmdgpuProgram *program;
  const uint8_t *bytes = clif_amdgpu_code_object_bytes(object);
  check(clif_amdgpu_program_load(device, bytes, clif_amdgpu_code_object_size(object), &program));
  clif_amdgpu_code_object_free(object);
  return program;
}

static void run_clif(const ClifAmdgpuDevice *device, ClifAmdgpuCompiler *compiler) {
  ClifAmdgpuCodeObject *object;
  check(clif_amdgpu_compile_clif(compiler, CLIF, strlen(CLIF), &object));
  const ClifAmdgpuKernelInfo *kernel = clif_amdgpu_code_object_kernel(object, 0);
  assert(strcmp(kernel->name, "describe") == 0 && !clif_amdgpu_code_object_kernel(object, 1));
  assert(kernel->lds_bytes == 32 && kernel->scratch_bytes == 0);
  assert(kernel->sgprs > 0 && kernel->sgprs <= 108 && kernel->vgprs > 0 && kernel->vgprs < 32);
  assert(kernel->code_bytes > 32 && kernel->occupancy > 0 && kernel->occupancy <= 16);
  ClifAmdgpuProgram *program = load(device, object);

  ClifAmdgpuBuffer *buffer;
  uint32_t value = 7, words[4];
  check(clif_amdgpu_buffer_new(device, sizeof words, &buffer));
  assert(clif_amdgpu_buffer_size(buffer) == sizeof words);
  check(clif_amdgpu_buffer_write(buffer, 12, &value, sizeof value));
  uint64_t address = clif_amdgpu_buffer_address(buffer);
  ClifAmdgpuArgument arguments[] = {{&address, sizeof address}, {.value = &value, .size = 4}, {NULL, 16}};
  ClifAmdgpuLaunch launch = {{1, 3, 1}, {1, 1, 1}, 48, 1000};
  check(clif_amdgpu_program_launch(program, "describe", &launch, arguments, 3));
  check(clif_amdgpu_buffer_read(buffer, 0, words, sizeof words));
  assert(words[0] == 7 && words[1] == 48 + 16 && words[2] == 3 && words[3] == 7);
  expect_error(clif_amdgpu_program_launch(program, "describe", &launch, arguments, 2), "");
  clif_amdgpu_program_free(program);
  clif_amdgpu_buffer_free(buffer);
}

static void run_llvm(const ClifAmdgpuDevice *device, ClifAmdgpuCompiler *compiler) {
  ClifAmdgpuCodeObject *object;
  expect_error(clif_amdgpu_compile_llvm(compiler, "\n  nonsense", 11, &object), "<input>:2:3:");
  check(clif_amdgpu_compile_llvm(compiler, LLVM, strlen(LLVM), &object));
  ClifAmdgpuProgram *program = load(device, object);
  ClifAmdgpuLaunch launch = {
      .grid = {2, 1, 1}, .block = {3, 5, 1}, .dynamic_lds_bytes = 0, .timeout_milliseconds = 0};
  check(clif_amdgpu_program_launch(program, "count", &launch, NULL, 0));
  check(clif_amdgpu_device_wait(device));

  ClifAmdgpuBuffer *global;
  uint32_t total;
  check(clif_amdgpu_program_global(program, "total", &global));
  clif_amdgpu_program_free(program);
  check(clif_amdgpu_buffer_read(global, 0, &total, sizeof total));
  assert(total == 130);
  clif_amdgpu_buffer_free(global);
}

int main(void) {
  assert(strlen(clif_amdgpu_version()) > 0);
  ClifAmdgpuDevice *device;
  expect_error(clif_amdgpu_device_gpu(SIZE_MAX, &device), "");
  check(clif_amdgpu_device_emulator("gfx942", &device));
  const uint32_t flags[] = {0, CLIF_AMDGPU_NO_OPTIMISATION | CLIF_AMDGPU_PCIE_ATOMICS};
  for (int index = 0; index < 2; index++) {
    ClifAmdgpuCompiler *compiler;
    check(clif_amdgpu_compiler_new(clif_amdgpu_device_target(device), flags[index], &compiler));
    run_clif(device, compiler);
    run_llvm(device, compiler);
    clif_amdgpu_compiler_free(compiler);
  }
  clif_amdgpu_device_free(device);
  return EXIT_SUCCESS;
}
