// Each extension against a plain loop over the active lanes. A work-item writes the line of a check that fails.
#define EXPECT(found, wanted) if ((found) != (wanted)) out[get_local_id(0)] = __LINE__
#define IS_ACTIVE(lane) ((lane) % 3 != 0)
#define VALUE(lane) ((int)(lane) * 7 % 11 - 3)
#define FOLD(first, end, start, step) \
  ({ long a = start; for (uint i = first; i < (end); i++) if (IS_ACTIVE(i)) { long b = VALUE(i); a = step; } a; })

kernel void entry(global int *out) {
  uint lane = get_sub_group_local_id(), size = get_sub_group_size(), cluster = lane & ~3u;
  int v = VALUE(lane);
  EXPECT(sub_group_rotate(v, 5), VALUE((lane + 5) % size));
  EXPECT(sub_group_clustered_rotate(v, 1, 4), VALUE(cluster + (lane + 1) % 4));
  EXPECT(sub_group_shuffle_xor((char)v, 3u), VALUE(lane ^ 3));
  EXPECT(sub_group_shuffle((double)v, size - 1 - lane), VALUE(size - 1 - lane));
  EXPECT(sub_group_broadcast((short2)(1, v), 2u).y, VALUE(2));
  EXPECT(sub_group_reduce_min((char)v), -3);
  EXPECT(sub_group_reduce_max((uchar)v), 255);
  if (!IS_ACTIVE(lane)) return;

  EXPECT(sub_group_elect() != 0, lane == 1);
  EXPECT(sub_group_broadcast_first(v), VALUE(1));
  EXPECT(sub_group_non_uniform_broadcast(v, 4u), VALUE(4));
  EXPECT(sub_group_non_uniform_all(IS_ACTIVE(lane)) != 0, 1);
  EXPECT(sub_group_non_uniform_any(lane == 3), 0);
  EXPECT(sub_group_non_uniform_all_equal(v), 0);
  EXPECT(sub_group_non_uniform_all_equal((float)IS_ACTIVE(lane)) != 0, 1);

  EXPECT(sub_group_non_uniform_reduce_add((long)v), FOLD(0, size, 0, a + b));
  EXPECT(sub_group_non_uniform_reduce_add((float)v), FOLD(0, size, 0, a + b));
  EXPECT(sub_group_non_uniform_reduce_mul((uint)v | 1), (uint)FOLD(0, size, 1, (uint)a * (uint)(b | 1)));
  EXPECT(sub_group_non_uniform_reduce_xor((short)v), FOLD(0, size, 0, a ^ b));
  EXPECT(sub_group_non_uniform_reduce_logical_xor(v) != 0, FOLD(0, size, 0, a != !!b));
  EXPECT(sub_group_non_uniform_scan_inclusive_min(v), FOLD(0, lane + 1, INT_MAX, min(a, b)));
  EXPECT(sub_group_non_uniform_scan_exclusive_max((char)v), FOLD(0, lane, CHAR_MIN, max(a, b)));
  EXPECT(sub_group_non_uniform_scan_exclusive_and((ushort)v), FOLD(0, lane, 0xffff, a & b));
  EXPECT(sub_group_non_uniform_scan_exclusive_logical_and(v) != 0, FOLD(0, lane, 1, a && b));
  EXPECT(sub_group_clustered_reduce_add(v, 4), FOLD(cluster, cluster + 4, 0, a + b));
  EXPECT(sub_group_clustered_reduce_logical_or(v > 5, 4) != 0, FOLD(cluster, cluster + 4, 0, a || b > 5));

  uint4 positive = sub_group_ballot(v > 0);
  EXPECT(as_ulong(positive.xy), FOLD(0, size, 0, a | (long)(b > 0) << i));
  EXPECT(sub_group_inverse_ballot(positive) != 0, v > 0);
  EXPECT(sub_group_ballot_bit_extract(positive, 4u) != 0, VALUE(4) > 0);
  EXPECT(sub_group_ballot_bit_count(positive), FOLD(0, size, 0, a + (b > 0)));
  EXPECT(sub_group_ballot_inclusive_scan(positive), FOLD(0, lane + 1, 0, a + (b > 0)));
  EXPECT(sub_group_ballot_exclusive_scan(positive), FOLD(0, lane, 0, a + (b > 0)));
  EXPECT(sub_group_ballot_find_lsb(positive), 1);
  EXPECT(sub_group_ballot_find_msb(positive), FOLD(0, size, 0, b > 0 ? i : a));
  EXPECT(as_ulong(get_sub_group_eq_mask().xy), 1ul << lane);
  EXPECT(as_ulong(get_sub_group_lt_mask().xy), (1ul << lane) - 1);
  EXPECT(as_ulong(get_sub_group_ge_mask().xy), ~0ul >> (64 - size) >> lane << lane);
}
