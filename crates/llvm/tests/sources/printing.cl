kernel void entry(global int *out) {
  if (get_local_id(0) == 1)
    printf("%d|%5.2f|%s|%c|%#lx|%v2hld: 100%% é\n", -(int)get_local_id(0), 1.5f, "words", 'x', 255ul, (int2)(7, 8));
}
