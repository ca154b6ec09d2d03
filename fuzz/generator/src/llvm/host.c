// Runs kernels on the host with LLVM's JIT, unoptimised, as the judge of what they compute.
//
// It answers one request after another, since starting LLVM takes longer than running a kernel.
// Each is served by a child process, so a crash or a hang is only that request's failure.
//
// Kernels turn LDS and stack pointers into 32-bit integers and back, so all memory that they can
// point at lies below 2 GiB: this program is not position-independent, and it places the JIT's data.

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/ExecutionEngine.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

typedef uint64_t u64;
enum { POINTERS = 8, NUMBERS = 4, MAX_ITEMS = 256, STACK_BYTES = 1 << 18, MAX_BYTES = 1 << 24, SECONDS = 60 };

// The kernel's text and the memory follow it. A pointer is an offset in that memory.
static struct {
  u64 text_bytes, memory_bytes, workgroups, items, pointers[POINTERS], numbers[NUMBERS];
} request;

// The memory afterwards, or a message.
static struct {
  u64 has_run, length;
  char bytes[MAX_BYTES];
} *reply;

static char text[MAX_BYTES];
static _Alignas(256) char memory[MAX_BYTES], dynamic_lds[1 << 16], stacks[MAX_ITEMS][STACK_BYTES];
static void (*kernel)(char *, char *, char *, char *, char *, char *, char *, char *, u64, u64, u64, u64);
static ucontext_t scheduler, contexts[MAX_ITEMS];
static int workgroup, item, running;

static int workitem_id(void) { return item; }
static int workgroup_id(void) { return workgroup; }
// Work-items take turns, and all pass the same barriers.
static void barrier(void) { swapcontext(&contexts[item], &scheduler); }

static void work_item(void) {
  char *pointers[POINTERS];
  for (int index = 0; index < POINTERS; index++) pointers[index] = memory + request.pointers[index];
  kernel(pointers[0], pointers[1], pointers[2], pointers[3], pointers[4], pointers[5], pointers[6], pointers[7],
         request.numbers[0], request.numbers[1], request.numbers[2], request.numbers[3]);
  running--;
}

static void run_workgroup(void) {
  for (item = 0; item < request.items; item++) {
    getcontext(&contexts[item]);
    contexts[item].uc_stack = (stack_t){.ss_sp = stacks[item], .ss_size = STACK_BYTES};
    contexts[item].uc_link = &scheduler;
    makecontext(&contexts[item], work_item, 0);
  }
  for (running = request.items; running > 0;)
    for (item = 0; item < request.items; item++) swapcontext(&scheduler, &contexts[item]);
}

static uint8_t *place_code(void *state, uintptr_t bytes, unsigned align, unsigned id, const char *name) {
  return mmap(NULL, bytes + 1, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
}
static uint8_t *place_data(void *state, uintptr_t bytes, unsigned align, unsigned id, const char *name,
                           LLVMBool is_read_only) {
  return place_code(state, bytes, align, id, name);
}
static LLVMBool finalize(void *state, char **message) { return 0; }
static void destroy(void *state) {}

static void fail(const char *message) {
  reply->length = stpcpy(reply->bytes, message) - reply->bytes;
  _exit(EXIT_FAILURE);
}

static void compile(void) {
  char *message;
  LLVMModuleRef module;
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text, request.text_bytes, "kernel");
  if (LLVMParseIRInContext2(LLVMContextCreate(), buffer, &module, &message)) fail(message);
  if (LLVMVerifyModule(module, LLVMReturnStatusAction, &message)) fail(message);

  struct LLVMMCJITCompilerOptions options;
  LLVMInitializeMCJITCompilerOptions(&options, sizeof options);
  options.MCJMM = LLVMCreateSimpleMCJITMemoryManager(NULL, place_code, place_data, finalize, destroy);
  LLVMExecutionEngineRef engine;
  if (LLVMCreateMCJITCompilerForModule(&engine, module, &options, sizeof options, &message)) fail(message);
  kernel = (typeof(kernel))LLVMGetFunctionAddress(engine, "kernel");
  if (!kernel) fail("there is no @kernel");
}

static void serve(void) {
  alarm(SECONDS);
  compile();
  for (workgroup = 0; workgroup < request.workgroups; workgroup++) run_workgroup();
  memcpy(reply->bytes, memory, reply->length = request.memory_bytes);
  reply->has_run = 1;
  _exit(EXIT_SUCCESS);
}

// LLVM's code calls these for `bfloat`. They come from compiler-rt, which doesn't export them.
void __truncsfbf2(void), __truncdfbf2(void), __trunctfbf2(void);

int main(void) {
  LLVMLinkInMCJIT();
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMInstallFatalErrorHandler(fail);
  LLVMAddSymbol("host.workitem.id.x", workitem_id);
  LLVMAddSymbol("host.workgroup.id.x", workgroup_id);
  LLVMAddSymbol("host.s.barrier", barrier);
  LLVMAddSymbol("dynamic", dynamic_lds);
  LLVMAddSymbol("__truncsfbf2", __truncsfbf2);
  LLVMAddSymbol("__truncdfbf2", __truncdfbf2);
  LLVMAddSymbol("__trunctfbf2", __trunctfbf2);
  reply = mmap(NULL, sizeof *reply, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

  // What LLVM sets up on first use is then inherited by every child.
  request.text_bytes = stpcpy(text, "define void @kernel() { ret void }") - text;
  compile();

  while (fread(&request, sizeof request, 1, stdin) == 1) {
    if (request.text_bytes > MAX_BYTES || request.memory_bytes > MAX_BYTES || request.items > MAX_ITEMS) break;
    if (!fread(text, request.text_bytes, 1, stdin) || !fread(memory, request.memory_bytes, 1, stdin)) break;
    reply->has_run = 0;
    reply->length = stpcpy(reply->bytes, "LLVM or its code crashed, or did not end") - reply->bytes;
    if (fork() == 0) serve();
    wait(NULL);
    fwrite(reply, reply->bytes + reply->length - (char *)reply, 1, stdout);
    fflush(stdout);
  }
}
