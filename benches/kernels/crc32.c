// The CRC-32 of each record, four bits at a time from a constant table.
//
// @launch grid 2 block 128
// @arg record_starts u32[257] ascending 0 40
// @arg bytes u8[10280] random 0 255
// @arg checksums u32[256] zero
#include "gpu.h"

static const u32 REMAINDERS[16] = {
    0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4, 0x4db26158, 0x5005713c,
    0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c, 0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c,
};

KERNEL(128) crc32(IN(u32) record_starts, IN(u8) bytes, OUT(u32) checksums) {
  u32 record = global_id(X), remainder = ~0u;
  for (u32 byte = record_starts[record]; byte < record_starts[record + 1]; byte++) {
    remainder ^= bytes[byte];
    remainder = remainder >> 4 ^ REMAINDERS[remainder & 15];
    remainder = remainder >> 4 ^ REMAINDERS[remainder & 15];
  }
  checksums[record] = ~remainder;
}
