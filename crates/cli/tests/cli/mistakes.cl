// Each kernel has one mistake, unless MENDED is 1. A comment names the kernel on each line that
// its report must give. All run as two workgroups of 128, with one buffer of 256 numbers,
// which every argument points to.

#define ITEM __builtin_amdgcn_workitem_id_x()
#define GROUP __builtin_amdgcn_workgroup_id_x()
#define SCOPE(name) __OPENCL_MEMORY_SCOPE_##name
#define ATOMIC(pointer) ((global atomic_int *)(pointer))
#define BARRIER() \
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), \
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")

kernel void workgroups(global int *out) {
    out[(MENDED ? GROUP * 128 : 0) + ITEM] = GROUP + 1000; // workgroups
}

kernel void waves(global int *out) {
    global int *own = out + GROUP * 128;
    int other = own[127 - ITEM]; // waves
    if (MENDED) BARRIER();
    own[ITEM] = other + 1000; // waves
}

kernel void narrow_atomic(global int *out) {
    __opencl_atomic_fetch_add(ATOMIC(out), 1, __ATOMIC_RELAXED, MENDED ? SCOPE(DEVICE) : SCOPE(WORK_GROUP)); // narrow_atomic
}

kernel void narrow_fence(global int *out) {
    if (ITEM != 0) return;
    if (GROUP == 0) {
        out[1] = 1000; // narrow_fence
        if (MENDED) __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
        else __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
        __opencl_atomic_store(ATOMIC(out), 1, __ATOMIC_RELAXED, SCOPE(DEVICE));
    } else if (__opencl_atomic_load(ATOMIC(out), __ATOMIC_ACQUIRE, SCOPE(DEVICE))) {
        out[2] = out[1]; // narrow_fence
    }
}

kernel void shared(global int *out) {
    local int tile[128];
    tile[ITEM] = ITEM; // shared
    if (MENDED) BARRIER();
    out[GROUP * 128 + ITEM] = tile[127 - ITEM]; // shared
}

kernel void lanes(global int *out) {
    local int tile[64];
    tile[ITEM / 2] = MENDED ? ITEM / 2 : ITEM; // lanes
    BARRIER();
    out[GROUP * 128 + ITEM] = tile[ITEM % 64];
}

kernel void unwritten_lds(global int *out) {
    local int tile[128];
    if (ITEM < 100) tile[ITEM] = 1;
    BARRIER();
    int value = tile[127 - ITEM]; // unwritten_lds
    out[GROUP * 128 + ITEM] = MENDED && ITEM < 28 ? 0 : value; // unwritten_lds
}

kernel void unwritten_stack(global int *out) {
    int values[128];
    for (int at = 0; at < 128 - (MENDED ? 0 : GROUP); at++) values[at] = out[GROUP * 128 + ITEM] * at;
    int value = values[ITEM]; // unwritten_stack
    out[GROUP * 128 + ITEM] = value; // unwritten_stack
}

kernel void unwritten_buffer(global int *out) {
    int sum = MENDED ? 0 : out[GROUP * 128 + ITEM]; // unwritten_buffer
    out[GROUP * 128 + ITEM] = sum + ITEM; // unwritten_buffer
}

#if MENDED
#define restrict
#define constant global
#endif

kernel void restricted(global int *restrict out, global int *in) {
    int value = in[GROUP * 128 + ITEM]; // restricted
    out[GROUP * 128 + ITEM] = value + 1000; // restricted
}

kernel void changed_constant(global int *out, constant int *in) {
    int value = in[GROUP * 128 + ITEM]; // changed_constant
    out[GROUP * 128 + ITEM] = value + 1000; // changed_constant
}

kernel void past_lds(global int *out) {
    local int first[128], second[128];
    first[ITEM] = second[ITEM] = ITEM * GROUP;
    BARRIER();
    int value = first[MENDED ? (ITEM + 1) % 128 : ITEM + 1]; // past_lds
    out[GROUP * 128 + ITEM] = value + second[127 - ITEM];
}

kernel void past_stack(global int *out) {
    volatile int first[4] = {1, 2, 3, GROUP}, second[4] = {4, 5, 6, GROUP};
    int low = first[ITEM % (MENDED ? 4 : 5)], high = second[ITEM % (MENDED ? 4 : 5)]; // past_stack
    out[GROUP * 128 + ITEM] = low + high;
}

kernel void divergent(global int *out) {
    if (ITEM >= 100) return;
    if (MENDED || ITEM < 64) BARRIER(); // divergent
    out[GROUP * 128 + ITEM] = 1000; // divergent
}
