// Times what `opt -O2` and then `llc -O2` do, in one warm process, as a JIT would call them.
//
// Reads LLVM IR text. Each compilation parses it, optimises it and makes an unlinked object in
// memory: nothing is printed or parsed between the two halves, and the target machine is reused.
// Writes the mean nanoseconds of the fastest batch as 8 bytes, then the object.
//
// The command line defines GPU.

#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BATCHES = 3, BATCH_NANOSECONDS = 100000000 };

static const char triple[] = "amdgcn-amd-amdhsa";
static char *message;

static void check(LLVMBool failed) {
  if (!failed) return;
  fprintf(stderr, "%s\n", message);
  exit(EXIT_FAILURE);
}

static long long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static LLVMMemoryBufferRef compile(LLVMMemoryBufferRef text, LLVMTargetMachineRef machine) {
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module;
  check(LLVMParseIRInContext2(context, text, &module, &message));

  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef error = LLVMRunPasses(module, "default<O2>", machine, options);
  if (error) message = LLVMGetErrorMessage(error);
  check(error != NULL);

  LLVMMemoryBufferRef object;
  check(LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, &object));
  LLVMDisposePassBuilderOptions(options);
  LLVMContextDispose(context);
  return object;
}

int main(void) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMTargetRef target;
  check(LLVMGetTargetFromTriple(triple, &target, &message));
  LLVMTargetMachineRef machine = LLVMCreateTargetMachine(
      target, triple, GPU, "", LLVMCodeGenLevelDefault, LLVMRelocPIC, LLVMCodeModelDefault);
  LLVMMemoryBufferRef text;
  check(LLVMCreateMemoryBufferWithSTDIN(&text, &message));

  // The first compilation also builds LLVM's tables, so it isn't timed.
  LLVMMemoryBufferRef object = compile(text, machine);
  long long fastest = 0;
  for (int batch = 0; batch < BATCHES; batch++) {
    long long start = now(), runs = 0;
    for (; now() - start < BATCH_NANOSECONDS; runs++) LLVMDisposeMemoryBuffer(compile(text, machine));
    long long mean = (now() - start) / runs;
    if (batch == 0 || mean < fastest) fastest = mean;
  }
  fwrite(&fastest, sizeof fastest, 1, stdout);
  fwrite(LLVMGetBufferStart(object), LLVMGetBufferSize(object), 1, stdout);
}
