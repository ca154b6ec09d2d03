// Runs one kernel on the host, as the judge of what it should compute.
//
// Each work-item of a workgroup is a coroutine, which yields while it waits at a barrier. The
// arguments' bytes come from standard input, and go to standard output afterwards.
//
// The command line defines SOURCE, LAUNCH_GRID, LAUNCH_BLOCK, SIZES (of the arguments) and CALL.

#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#include SOURCE

#define VALUE(index, type) (*(type *)arguments[index])
#define BUFFER(index) arguments[index]

enum { MAX_ITEMS = 1024, STACK_BYTES = 1 << 16 };

static const i32 grid[3] = {LAUNCH_GRID}, block[3] = {LAUNCH_BLOCK};
static const size_t sizes[] = {SIZES};
enum { ARGUMENTS = sizeof sizes / sizeof *sizes };

static void *arguments[ARGUMENTS];
static ucontext_t scheduler, contexts[MAX_ITEMS];
static char stacks[MAX_ITEMS][STACK_BYTES], finished[MAX_ITEMS];
static i32 current_group, current_item, items, running;

static i32 coordinate(i32 index, const i32 shape[3], enum axis axis) {
  for (i32 lower = X; lower < axis; lower++) index /= shape[lower];
  return index % shape[axis];
}

i32 local_id(enum axis axis) { return coordinate(current_item, block, axis); }
i32 group_id(enum axis axis) { return coordinate(current_group, grid, axis); }
i32 local_size(enum axis axis) { return block[axis]; }

// Returns when `members` work-items have arrived.
static void meet(u64 *arrivals, i32 members) {
  u64 complete = (*arrivals / members + 1) * members;
  for (++*arrivals; *arrivals < complete;) swapcontext(&contexts[current_item], &scheduler);
}

void barrier(void) {
  static u64 arrivals;
  meet(&arrivals, items);
}

i32 shuffle(i32 value, i32 member) {
  static u64 arrivals[MAX_ITEMS / TEAM];
  static i32 offered[MAX_ITEMS / TEAM][TEAM];
  i32 team = current_item / TEAM;
  offered[team][current_item % TEAM] = value;
  meet(&arrivals[team], TEAM);
  value = offered[team][member & (TEAM - 1)];
  meet(&arrivals[team], TEAM);
  return value;
}

static void work_item(void) {
  CALL;
  finished[current_item] = 1;
  running--;
}

static void run_workgroup(void) {
  for (i32 item = 0; item < items; item++) {
    getcontext(&contexts[item]);
    contexts[item].uc_stack = (stack_t){.ss_sp = stacks[item], .ss_size = STACK_BYTES};
    contexts[item].uc_link = &scheduler;
    makecontext(&contexts[item], work_item, 0);
    finished[item] = 0;
  }
  for (running = items; running > 0;)
    for (current_item = 0; current_item < items; current_item++)
      if (!finished[current_item]) swapcontext(&scheduler, &contexts[current_item]);
}

int main(void) {
  for (i32 index = 0; index < ARGUMENTS; index++) {
    arguments[index] = malloc(sizes[index]);
    if (fread(arguments[index], sizes[index], 1, stdin) != 1) return EXIT_FAILURE;
  }
  items = block[X] * block[Y] * block[Z];
  for (current_group = 0; current_group < grid[X] * grid[Y] * grid[Z]; current_group++) run_workgroup();
  for (i32 index = 0; index < ARGUMENTS; index++) fwrite(arguments[index], sizes[index], 1, stdout);
}
