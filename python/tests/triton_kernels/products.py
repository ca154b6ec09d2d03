"""Matrix products."""

import numpy as np
import triton
import triton.language as tl
from ml_dtypes import bfloat16, float8_e5m2, float8_e5m2fnuz

from .case import Case, case, doubles, out
from .elementwise import float8


@triton.jit
def matmul_kernel(
    a, b, c, m, n, k, tile_m: tl.constexpr, tile_n: tl.constexpr, tile_k: tl.constexpr
):
    rows = tl.program_id(0) * tile_m + tl.arange(0, tile_m)[:, None]
    columns = tl.program_id(1) * tile_n + tl.arange(0, tile_n)[None, :]
    inner = tl.arange(0, tile_k)
    a += rows * k + inner[None, :]
    b += inner[:, None] * n + columns
    total = tl.zeros([tile_m, tile_n], tl.int32 if a.dtype.element_ty.is_int() else tl.float32)
    for start in range(0, k, tile_k):
        left = tl.load(a, (rows < m) & (inner[None, :] < k - start), 0.0)
        right = tl.load(b, (inner[:, None] < k - start) & (columns < n), 0.0)
        total = tl.dot(left, right, total, "ieee", out_dtype=total.dtype)
        a += tile_k
        b += tile_k * n
    tl.store(c + rows * n + columns, total, (rows < m) & (columns < n))


def matmul(random, dtype, result, tolerance, tile, **options):
    """Two tiles of the result, both cut short, and nearly eight steps of the loop."""
    tile_m, tile_n, tile_k = tile
    m, n, k = tile_m - 3, 2 * tile_n - 16, 8 * tile_k - 16
    if dtype == np.int8:
        a, b = (random.integers(-128, 128, *shape, dtype=dtype) for shape in [(m, k), (k, n)])
    else:
        a, b = random.floats(m, k, dtype=dtype), random.floats(k, n, dtype=dtype)
    c = out(result, doubles(a) @ doubles(b), tolerance)
    return Case(matmul_kernel, (1, 2), a, b, c, m, n, k, *tile, **options)


@case
def matmul_f16_small(random, gpu):
    return matmul(random, np.float16, np.float16, 1e-3, (32, 32, 32))


@case
def matmul_f16_large(random, gpu):
    return matmul(random, np.float16, np.float16, 1e-3, (128, 128, 64))


@case
def matmul_f16_huge(random, gpu):
    return matmul(random, np.float16, np.float16, 1e-3, (256, 256, 32), num_warps=8)


@case
def matmul_bf16_small(random, gpu):
    return matmul(random, bfloat16, bfloat16, 8e-3, (64, 32, 32))


@case
def matmul_bf16_large(random, gpu):
    return matmul(random, bfloat16, bfloat16, 8e-3, (256, 128, 64), num_warps=8)


@case
def matmul_fp8_small(random, gpu):
    return matmul(random, float8(gpu), np.float32, 1e-4, (32, 32, 64))


@case
def matmul_fp8_large(random, gpu):
    return matmul(random, float8(gpu), np.float16, 1e-3, (128, 128, 128), num_warps=8)


@case
def matmul_bf8(random, gpu):
    dtype = float8_e5m2fnuz if gpu == "gfx942" else float8_e5m2
    return matmul(random, dtype, np.float32, 1e-4, (64, 64, 32))


@case
def matmul_i8_small(random, gpu):
    return matmul(random, np.int8, np.int32, 0, (32, 32, 32))


@case
def matmul_i8_large(random, gpu):
    return matmul(random, np.int8, np.int32, 0, (128, 128, 64))


@case
def matmul_f32(random, gpu):
    return matmul(random, np.float32, np.float32, 1e-4, (64, 64, 16))


@triton.jit
def matvec_int4_kernel(packed, scales, x, y, width, rows: tl.constexpr, block: tl.constexpr):
    row = tl.program_id(0) * rows + tl.arange(0, rows)
    total = tl.zeros([rows, block], tl.float32)
    for start in range(0, width, block):
        at = start + tl.arange(0, block)[None, :]
        pair = tl.load(packed + row[:, None] * width + at).to(tl.int32)
        total += ((pair & 15) - 8) * tl.load(x + at).to(tl.float32)
        total += ((pair >> 4) - 8) * tl.load(x + width + at).to(tl.float32)
    tl.store(y + row, tl.sum(total, 1) * tl.load(scales + row))


@case
def matvec_int4(random, gpu):
    packed, scales = random.integers(0, 256, 32, 1024, dtype=np.uint8), random.floats(32) / 64
    x, weights = random.floats(2048, dtype=np.float16), np.hstack([packed & 15, packed >> 4])
    y = out(np.float32, (doubles(weights) - 8) @ doubles(x) * scales, 1e-4)
    return Case(matvec_int4_kernel, (2,), packed, scales, x, y, 1024, rows=16, block=256)
