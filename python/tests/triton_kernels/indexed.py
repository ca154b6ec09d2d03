"""Gathers, scatters and atomics."""

import numpy as np
import triton
import triton.language as tl

from .case import Case, Out, case, doubles, out


@triton.jit
def embedding_kernel(table, tokens, y, count, rows: tl.constexpr, width: tl.constexpr):
    row, column = tl.program_id(0) * rows + tl.arange(0, rows), tl.arange(0, width)[None, :]
    token, inside = tl.load(tokens + row, row < count, 0), row[:, None] < count
    values = tl.load(table + token[:, None] * width + column, inside)
    tl.store(y + row[:, None] * width + column, values, inside)


@case
def embedding(random, gpu):
    table = random.floats(500, 128, dtype=np.float16)
    tokens = random.integers(0, 500, 100, dtype=np.int64)
    y = out(np.float16, table[tokens])
    return Case(embedding_kernel, (4,), table, tokens, y, 100, rows=32, width=128)


@triton.jit
def gather_kernel(x, places, y, width: tl.constexpr):
    at = tl.program_id(0) * width + tl.arange(0, width)
    tl.store(y + at, tl.gather(tl.load(x + at), tl.load(places + at), 0))


@case
def gather(random, gpu):
    x, places = random.floats(4, 1024), random.integers(0, 1024, 4, 1024)
    y = out(np.float32, np.take_along_axis(x, places, 1))
    return Case(gather_kernel, (4,), x, places, y, width=1024)


@triton.jit
def histogram_kernel(x, counts, count, block: tl.constexpr):
    at = tl.program_id(0) * block + tl.arange(0, block)
    tl.atomic_add(counts + tl.load(x + at, at < count, 0), 1, at < count)


@case
def histogram(random, gpu):
    x = random.integers(0, 64, 4000)
    counts = Out(np.zeros(64, np.int32), np.bincount(x, minlength=64))
    return Case(histogram_kernel, (4,), x, counts, 4000, block=1024)


@triton.jit
def scatter_add_kernel(x, targets, sums, rows: tl.constexpr, width: tl.constexpr):
    row, column = tl.program_id(0) * rows + tl.arange(0, rows), tl.arange(0, width)[None, :]
    values = tl.load(x + row[:, None] * width + column)
    tl.atomic_add(sums + tl.load(targets + row)[:, None] * width + column, values, sem="relaxed")


def scatter_add(random, dtype):
    # Small whole numbers add up exactly, in any order.
    x, targets = random.integers(-8, 8, 64, 64, dtype=dtype), random.integers(0, 20, 64)
    expected = np.zeros((20, 64))
    np.add.at(expected, targets, doubles(x))
    sums = Out(np.zeros((20, 64), dtype), expected)
    return Case(scatter_add_kernel, (4,), x, targets, sums, rows=16, width=64)


@case
def scatter_add_f32(random, gpu):
    return scatter_add(random, np.float32)


@case
def scatter_add_f16(random, gpu):
    return scatter_add(random, np.float16)


@triton.jit
def absolute_max_kernel(x, result, count, block: tl.constexpr):
    at = tl.program_id(0) * block + tl.arange(0, block)
    tl.atomic_max(result, tl.max(tl.abs(tl.load(x + at, at < count, 0.0))))


@case
def absolute_max(random, gpu):
    x = random.floats(8000)
    result = Out(np.zeros(1, np.float32), np.abs(x).max(keepdims=True))
    return Case(absolute_max_kernel, (8,), x, result, 8000, block=1024)


@triton.jit
def locked_sum_kernel(x, lock, sums, width: tl.constexpr):
    at = tl.arange(0, width)
    values = tl.load(x + tl.program_id(0) * width + at)
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.store(sums + at, tl.load(sums + at) + values)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


@case
def locked_sum(random, gpu):
    x = random.integers(-1000, 1000, 8, 512)
    sums = Out(np.zeros(512, np.int32), x.sum(0))
    return Case(locked_sum_kernel, (8,), x, np.zeros(1, np.int32), sums, width=512)
