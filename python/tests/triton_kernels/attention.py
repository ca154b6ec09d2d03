"""Flash attention: one pass over the keys, with a running softmax."""

import numpy as np
import triton
import triton.language as tl
from ml_dtypes import bfloat16

from .case import Case, case, doubles, out
from .reductions import softmax_of


@triton.jit
def attention_kernel(
    queries,
    keys,
    values,
    y,
    length,
    scale,
    depth: tl.constexpr,
    tile_m: tl.constexpr,
    tile_n: tl.constexpr,
    causal: tl.constexpr,
):
    rows = tl.program_id(0) * tile_m + tl.arange(0, tile_m)
    features = tl.program_id(1) * length * depth + tl.arange(0, depth)
    query = tl.load(queries + rows[:, None] * depth + features[None, :])
    highest = tl.full([tile_m], -float("inf"), tl.float32)
    total, result = tl.zeros([tile_m], tl.float32), tl.zeros([tile_m, depth], tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * tile_m if causal else length, tile_n):
        columns = start + tl.arange(0, tile_n)
        key = tl.load(keys + columns[None, :] * depth + features[:, None])
        scores = tl.dot(query, key) * (scale * 1.4426950408889634)
        if causal:
            scores = tl.where(rows[:, None] >= columns[None, :], scores, -float("inf"))
        higher = tl.maximum(highest, tl.max(scores, 1))
        powers, decay = tl.exp2(scores - higher[:, None]), tl.exp2(highest - higher)
        value = tl.load(values + columns[:, None] * depth + features[None, :])
        result = tl.dot(powers.to(value.dtype), value, result * decay[:, None])
        total, highest = total * decay + tl.sum(powers, 1), higher
    tl.store(y + rows[:, None] * depth + features[None, :], result / total[:, None])


def attention(random, dtype, tolerance, depth, tile, causal, **options):
    length, scale = 256, depth**-0.5
    queries, keys, values = random.floats(3, length, depth, dtype=dtype)
    scores = doubles(queries) @ doubles(keys).T * scale
    if causal:
        scores[np.triu_indices(length, 1)] = -np.inf
    y = out(dtype, softmax_of(scores) @ doubles(values), tolerance)
    arguments = queries, keys, values, y, length, scale, depth, *tile, causal
    return Case(attention_kernel, (length // tile[0], 1), *arguments, **options)


@case
def attention_f16(random, gpu):
    return attention(random, np.float16, 2e-3, 64, (64, 32), causal=False)


@case
def attention_causal_bf16(random, gpu):
    return attention(random, bfloat16, 1.6e-2, 128, (128, 64), causal=True, num_stages=1)
