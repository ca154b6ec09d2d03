import math

import numpy as np
import triton
import triton.language as tl
from ml_dtypes import bfloat16, float8_e4m3fn, float8_e4m3fnuz
from triton.language.extra import libdevice

from .case import Case, case, doubles, out


def float8(gpu):
    """The 8-bit type with 4 bits of exponent that the GPU has instructions for, if it has any."""
    return float8_e4m3fnuz if gpu == "gfx942" else float8_e4m3fn


@triton.jit
def add_kernel(x, y, z, count, block: tl.constexpr):
    at = tl.program_id(0) * block + tl.arange(0, block)
    inside = at < count
    tl.store(z + at, tl.load(x + at, inside) + tl.load(y + at, inside), inside)


@case
def add(random, gpu):
    x, y = random.floats(8000), random.floats(8000)
    return Case(add_kernel, (8,), x, y, out(np.float32, x + y), 8000, block=1024)


@case
def add_ragged_f16(random, gpu):
    x, y = random.floats(3001, dtype=np.float16), random.floats(3001, dtype=np.float16)
    return Case(add_kernel, (6,), x, y, out(np.float16, x + y), 3001, block=512)


@triton.jit
def gelu_kernel(x, y, count, block: tl.constexpr):
    at = tl.program_id(0) * block + tl.arange(0, block)
    value = tl.load(x + at, at < count)
    tl.store(y + at, 0.5 * value * (1 + tl.erf(value * 0.7071067811865476)), at < count)


@case
def gelu(random, gpu):
    x = random.floats(4000) * 2
    expected = 0.5 * doubles(x) * (1 + np.vectorize(math.erf)(doubles(x) / math.sqrt(2)))
    return Case(gelu_kernel, (4,), x, out(np.float32, expected, 1e-5), 4000, block=1024)


@triton.jit
def swiglu_kernel(gates, values, y, count, block: tl.constexpr):
    at = tl.program_id(0) * block + tl.arange(0, block)
    gate = tl.load(gates + at, at < count).to(tl.float32)
    value = tl.load(values + at, at < count).to(tl.float32)
    tl.store(y + at, gate * tl.sigmoid(gate) * value, at < count)


@case
def swiglu_bf16(random, gpu):
    gates, values = random.floats(8000, dtype=bfloat16), random.floats(8000, dtype=bfloat16)
    y = out(bfloat16, doubles(gates) / (1 + np.exp(-doubles(gates))) * doubles(values), 8e-3)
    return Case(swiglu_kernel, (4,), gates, values, y, 8000, block=2048)


@triton.jit
def functions_kernel(x, y, block: tl.constexpr):
    at = tl.program_id(0) * block + tl.arange(0, block)
    value = tl.load(x + at)
    positive = tl.abs(value) + 1
    tl.store(y + at, tl.sin(value) + libdevice.tanh(value) * tl.log(positive) / tl.sqrt(positive))


def functions(random, dtype, tolerance):
    x = random.floats(2048, dtype=dtype) * 4
    value, positive = doubles(x), np.abs(doubles(x)) + 1
    expected = np.sin(value) + np.tanh(value) * np.log(positive) / np.sqrt(positive)
    return Case(functions_kernel, (4,), x, out(dtype, expected, tolerance), block=512)


@case
def functions_f32(random, gpu):
    return functions(random, np.float32, 1e-5)


@case
def functions_f64(random, gpu):
    return functions(random, np.float64, 1e-13)


@triton.jit
def dropout_kernel(x, y, count, probability, seed, block: tl.constexpr):
    at = tl.program_id(0) * block + tl.arange(0, block)
    keep = tl.rand(seed, at) > probability
    value = tl.load(x + at, at < count)
    tl.store(y + at, tl.where(keep, value / (1 - probability), 0.0), at < count)


def philox(seed, counters):
    """The first word of Philox4x32-10."""
    words = [counters.astype(np.uint64), *np.zeros((3, len(counters)), np.uint64)]
    keys, low = [seed, 0], 2**32 - 1
    for _ in range(10):
        first, second = words[0] * 0xD2511F53, words[2] * 0xCD9E8D57
        words = [
            (second >> 32) ^ words[1] ^ keys[0],
            second & low,
            (first >> 32) ^ words[3] ^ keys[1],
            first & low,
        ]
        keys = [(keys[0] + 0x9E3779B9) & low, (keys[1] + 0xBB67AE85) & low]
    return words[0].astype(np.uint32)


@case
def dropout(random, gpu):
    x, bits = random.floats(4000), philox(123, np.arange(4000)).view(np.int32)
    keep = np.where(bits < 0, ~bits, bits) / 2**31 > 0.25
    y = out(np.float32, np.where(keep, x / 0.75, 0), 1e-6)
    return Case(dropout_kernel, (4,), x, y, 4000, 0.25, 123, block=1024)


@triton.jit
def quantise_kernel(x, y, scale, count, block: tl.constexpr):
    at = tl.program_id(0) * block + tl.arange(0, block)
    value = tl.load(x + at, at < count).to(tl.float32) * scale
    tl.store(y + at, tl.clamp(value, -224.0, 224.0).to(y.dtype.element_ty), at < count)


@case
def quantise_fp8(random, gpu):
    x = random.floats(8000, dtype=np.float16)
    expected = np.clip(x.astype(np.float32) * 128, -224, 224)
    return Case(quantise_kernel, (4,), x, out(float8(gpu), expected), 128.0, 8000, block=2048)


@triton.jit
def rotary_kernel(x, cosines, sines, y, heads: tl.constexpr, half: tl.constexpr):
    position, pair = tl.program_id(0), tl.arange(0, half)[None, :]
    at = (position * heads + tl.arange(0, heads)[:, None]) * 2 * half + pair
    cos, sin = tl.load(cosines + position * half + pair), tl.load(sines + position * half + pair)
    first, second = tl.load(x + at), tl.load(x + at + half)
    tl.store(y + at, first * cos - second * sin)
    tl.store(y + at + half, second * cos + first * sin)


@case
def rotary(random, gpu):
    x, angles = random.floats(8, 16, 128, dtype=np.float16), random.floats(8, 1, 64)
    cos, sin, (first, second) = np.cos(angles), np.sin(angles), np.split(doubles(x), 2, axis=2)
    expected = np.concatenate([first * cos - second * sin, second * cos + first * sin], axis=2)
    y = out(np.float16, expected, 1e-3)
    return Case(rotary_kernel, (8,), x, cos, sin, y, heads=16, half=64)


@triton.jit
def transpose_kernel(x, y, height, width, tile: tl.constexpr):
    rows = tl.program_id(0) * tile + tl.arange(0, tile)
    columns = tl.program_id(1) * tile + tl.arange(0, tile)
    inside = (rows[:, None] < height) & (columns[None, :] < width)
    values = tl.load(x + rows[:, None] * width + columns[None, :], inside)
    tl.store(y + columns[:, None] * height + rows[None, :], values.T, inside.T)


@case
def transpose(random, gpu):
    x = random.floats(112, 176)
    return Case(transpose_kernel, (2, 3), x, out(np.float32, x.T), 112, 176, tile=64)
