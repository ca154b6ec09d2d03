// Sums each row of 128 numbers, with one workgroup. It has a bug: see docs/sanitizer.md.
kernel void sum_rows(global const int *rows, global int *sums, int count) {
    local int tile[128];
    int item = get_local_id(0);
    for (int row = 0; row < count; row++) {
        tile[item] = rows[row * 128 + item];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item == 127) {
            int sum = 0;
            for (int at = 0; at < 128; at++) sum += tile[at];
            sums[row] = sum;
        }
    }
}
