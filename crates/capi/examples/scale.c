// Compiles a kernel from LLVM IR text, runs it on the emulator, and checks the result.
//
//     cargo build --release -p cranelift-amdgpu-capi
//     cc crates/capi/examples/scale.c -I crates/capi/include target/release/libclif_amdgpu.a -lm -o scale

#include <clif_amdgpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char SOURCE[] =
    "@factor = addrspace(1) externally_initialized global float 0.0\n"
    "declare i32 @llvm.amdgcn.workitem.id.x()\n"
    "define amdgpu_kernel void @scale(ptr addrspace(1) %values) {\n"
    "  %index = call i32 @llvm.amdgcn.workitem.id.x()\n"
    "  %address = getelementptr float, ptr addrspace(1) %values, i32 %index\n"
    "  %value = load float, ptr addrspace(1) %address\n"
    "  %by = load float, ptr addrspace(1) @factor\n"
    "  %scaled = fmul float %value, %by\n"
    "  store float %scaled, ptr addrspace(1) %address\n"
    "  ret void\n"
    "}\n";

static void check(ClifAmdgpuError *error) {
  if (error) {
    fprintf(stderr, "error: %s\n", clif_amdgpu_error_message(error));
    clif_amdgpu_error_free(error);
    exit(EXIT_FAILURE);
  }
}

static ClifAmdgpuProgram *compile_and_load(const ClifAmdgpuDevice *device) {
  ClifAmdgpuCompiler *compiler;
  ClifAmdgpuCodeObject *object;
  ClifAmdgpuProgram *program;
  check(clif_amdgpu_compiler_new(clif_amdgpu_device_target(device), 0, &compiler));
  check(clif_amdgpu_compile_llvm(compiler, SOURCE, strlen(SOURCE), &object));

  const ClifAmdgpuKernelInfo *kernel = clif_amdgpu_code_object_kernel(object, 0);
  printf("%s: %u VGPRs, %u bytes of code\n", kernel->name, kernel->vgprs, kernel->code_bytes);

  const uint8_t *bytes = clif_amdgpu_code_object_bytes(object);
  check(clif_amdgpu_program_load(device, bytes, clif_amdgpu_code_object_size(object), &program));
  clif_amdgpu_code_object_free(object);
  clif_amdgpu_compiler_free(compiler);
  return program;
}

int main(void) {
  printf("cranelift-amdgpu %s\n", clif_amdgpu_version());
  ClifAmdgpuDevice *device;
  check(clif_amdgpu_device_emulator("gfx1100", &device)); // Or clif_amdgpu_device_gpu(0, &device).
  ClifAmdgpuProgram *program = compile_and_load(device);

  float values[] = {1, 2, 3, 4}, factor = 2.5f;
  ClifAmdgpuBuffer *buffer, *global;
  check(clif_amdgpu_buffer_new(device, sizeof values, &buffer));
  check(clif_amdgpu_buffer_write(buffer, 0, values, sizeof values));
  check(clif_amdgpu_program_global(program, "factor", &global));
  check(clif_amdgpu_buffer_write(global, 0, &factor, sizeof factor));

  uint64_t address = clif_amdgpu_buffer_address(buffer);
  ClifAmdgpuArgument arguments[] = {{&address, sizeof address}};
  ClifAmdgpuLaunch launch = {.grid = {1, 1, 1}, .block = {4, 1, 1}};
  check(clif_amdgpu_program_launch(program, "scale", &launch, arguments, 1));
  check(clif_amdgpu_buffer_read(buffer, 0, values, sizeof values));
  printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);

  clif_amdgpu_buffer_free(global);
  clif_amdgpu_buffer_free(buffer);
  clif_amdgpu_program_free(program);
  clif_amdgpu_device_free(device);
  const float expected[] = {2.5f, 5, 7.5f, 10};
  return memcmp(values, expected, sizeof values) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
