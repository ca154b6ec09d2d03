#define DEVICE extern "C" __attribute__((device))
DEVICE int printf(const char *, ...);

extern "C" __attribute__((global)) void entry(int *out) {
  int id = __builtin_amdgcn_workitem_id_x();
  const char *word = out[0] ? "other" : "words";
  if (id == 1)
    printf("%d|%5.2f|%s|%c|%#lx|%d,%*d: 100%% é\n", -id, 1.5f, word, 'x', 255ul, 7, 1, 8);
}
