// Prints what HIP would learn about a code object's first kernel through ROCm's comgr.

#include <amd_comgr/amd_comgr.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                                                                \
  if ((call) != AMD_COMGR_STATUS_SUCCESS) {                                                        \
    fprintf(stderr, "%s failed\n", #call);                                                         \
    exit(EXIT_FAILURE);                                                                            \
  }

typedef amd_comgr_metadata_node_t Node;

static Node lookup(Node map, const char *key) {
  Node value;
  CHECK(amd_comgr_metadata_lookup(map, key, &value));
  return value;
}

// The text is valid until the next call.
static const char *field(Node map, const char *key) {
  static char text[256];
  size_t size;
  CHECK(amd_comgr_get_metadata_string(lookup(map, key), &size, NULL));
  if (size > sizeof text) abort();
  CHECK(amd_comgr_get_metadata_string(lookup(map, key), &size, text));
  return text;
}

int main(void) {
  static char file[1 << 20];
  size_t size = fread(file, 1, sizeof file, stdin);
  amd_comgr_data_t object;
  CHECK(amd_comgr_create_data(AMD_COMGR_DATA_KIND_EXECUTABLE, &object));
  CHECK(amd_comgr_set_data(object, size, file));

  char target[256] = {0};
  CHECK(amd_comgr_get_data_isa_name(object, &size, NULL));
  if (size >= sizeof target) abort();
  CHECK(amd_comgr_get_data_isa_name(object, &size, target));

  Node root, kernel, argument;
  amd_comgr_symbol_t descriptor;
  uint64_t descriptor_size;
  CHECK(amd_comgr_get_data_metadata(object, &root));
  CHECK(amd_comgr_index_list_metadata(lookup(root, "amdhsa.kernels"), 0, &kernel));
  CHECK(amd_comgr_symbol_lookup(object, field(kernel, ".symbol"), &descriptor));
  CHECK(amd_comgr_symbol_get_info(descriptor, AMD_COMGR_SYMBOL_INFO_SIZE, &descriptor_size));
  printf("%s %s %" PRIu64 "\n", target, field(kernel, ".name"), descriptor_size);

  CHECK(amd_comgr_get_metadata_list_size(lookup(kernel, ".args"), &size));
  for (size_t index = 0; index < size; index++) {
    CHECK(amd_comgr_index_list_metadata(lookup(kernel, ".args"), index, &argument));
    printf("%s ", field(argument, ".offset"));
    printf("%s ", field(argument, ".size"));
    printf("%s\n", field(argument, ".value_kind"));
  }
  return EXIT_SUCCESS;
}
