import numpy as np
import triton
import triton.language as tl
from ml_dtypes import bfloat16

from .case import Case, case, doubles, out


@triton.jit
def row_sum_kernel(x, sums, width, block: tl.constexpr):
    row, total = tl.program_id(0), tl.zeros([block], tl.float32)
    for start in range(0, width, block):
        at = start + tl.arange(0, block)
        total += tl.load(x + row * width + at, at < width, 0.0)
    tl.store(sums + row, tl.sum(total))


@case
def row_sum(random, gpu):
    x = random.floats(4, 8000)
    sums = out(np.float32, doubles(x).sum(1), 1e-4)
    return Case(row_sum_kernel, (4,), x, sums, 8000, block=1024)


@triton.jit
def column_max_kernel(x, maxima, width, height: tl.constexpr, block: tl.constexpr):
    columns = tl.program_id(0) * block + tl.arange(0, block)
    values = tl.load(x + tl.arange(0, height)[:, None] * width + columns[None, :])
    tl.store(maxima + columns, tl.max(values, 0))


@case
def column_max(random, gpu):
    x = random.floats(64, 256)
    return Case(column_max_kernel, (4,), x, out(np.float32, x.max(0)), 256, height=64, block=64)


@triton.jit
def argmax_kernel(x, places, width, block: tl.constexpr):
    row, at = tl.program_id(0), tl.arange(0, block)
    values = tl.load(x + row * width + at, at < width, -float("inf"))
    tl.store(places + row, tl.argmax(values, 0))


@case
def argmax(random, gpu):
    x = random.floats(8, 1000)
    return Case(argmax_kernel, (8,), x, out(np.int32, x.argmax(1)), 1000, block=1024)


@triton.jit
def cumsum_kernel(x, y, width: tl.constexpr):
    at = tl.program_id(0) * width + tl.arange(0, width)
    tl.store(y + at, tl.cumsum(tl.load(x + at), 0))


@case
def cumsum(random, gpu):
    x = random.integers(-1000, 1000, 4, 2048)
    return Case(cumsum_kernel, (4,), x, out(np.int32, x.cumsum(1)), width=2048)


@triton.jit
def compose(first_gain, first_input, gain, step_input):
    return first_gain * gain, first_input * gain + step_input


@triton.jit
def recurrence_kernel(gains, inputs, states, rows: tl.constexpr, steps: tl.constexpr):
    row = tl.program_id(0) * rows + tl.arange(0, rows)
    at = row[:, None] * steps + tl.arange(0, steps)[None, :]
    _, state = tl.associative_scan((tl.load(gains + at), tl.load(inputs + at)), 1, compose)
    tl.store(states + at, state)


@case
def recurrence(random, gpu):
    gains, inputs = random.floats(32, 256) / 2, random.floats(32, 256)
    expected = doubles(inputs)
    for step in range(1, 256):
        expected[:, step] += gains[:, step] * expected[:, step - 1]
    states = out(np.float32, expected, 1e-5)
    return Case(recurrence_kernel, (4,), gains, inputs, states, rows=8, steps=256)


@triton.jit
def sort_kernel(x, y, width: tl.constexpr):
    at = tl.program_id(0) * width + tl.arange(0, width)
    tl.store(y + at, tl.sort(tl.load(x + at)))


@case
def sort(random, gpu):
    x = random.floats(4, 256)
    return Case(sort_kernel, (4,), x, out(np.float32, np.sort(x)), width=256)


@triton.jit
def softmax_kernel(x, y, width, block: tl.constexpr):
    at, inside = tl.program_id(0) * width + tl.arange(0, block), tl.arange(0, block) < width
    values = tl.load(x + at, inside, -float("inf"))
    powers = tl.exp(values - tl.max(values))
    tl.store(y + at, powers / tl.sum(powers), inside)


def softmax_of(x):
    powers = np.exp(doubles(x) - doubles(x).max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


@case
def softmax(random, gpu):
    x = random.floats(8, 781) * 4
    return Case(softmax_kernel, (8,), x, out(np.float32, softmax_of(x), 1e-7), 781, block=1024)


@triton.jit
def cross_entropy_kernel(logits, labels, losses, classes, block: tl.constexpr):
    row = tl.program_id(0)
    logits += row.to(tl.int64) * classes
    highest, total = -float("inf"), 0.0
    for start in range(0, classes, block):
        at = start + tl.arange(0, block)
        values = tl.load(logits + at, at < classes, -float("inf")).to(tl.float32)
        higher = tl.maximum(highest, tl.max(values))
        total = total * tl.exp(highest - higher) + tl.sum(tl.exp(values - higher))
        highest = higher
    right = tl.load(logits + tl.load(labels + row)).to(tl.float32)
    tl.store(losses + row, highest + tl.log(total) - right)


@case
def cross_entropy(random, gpu):
    logits = random.floats(4, 8000, dtype=np.float16)
    labels = random.integers(0, 8000, 4, dtype=np.int64)
    losses = out(np.float32, -np.log(softmax_of(logits)[np.arange(4), labels]), 1e-5)
    return Case(cross_entropy_kernel, (4,), logits, labels, losses, 8000, block=2048)


@triton.jit
def layer_norm_kernel(x, weights, biases, y, width, epsilon, block: tl.constexpr):
    start, at = tl.program_id(0) * width, tl.arange(0, block)
    values = tl.load(x + start + at, at < width, 0.0).to(tl.float32)
    centred = tl.where(at < width, values - tl.sum(values) / width, 0.0)
    normal = centred / tl.sqrt(tl.sum(centred * centred) / width + epsilon)
    weight, bias = tl.load(weights + at, at < width), tl.load(biases + at, at < width)
    tl.store(y + start + at, normal * weight + bias, at < width)


@case
def layer_norm(random, gpu):
    x = random.floats(8, 1536, dtype=np.float16)
    weights, biases = random.floats(2, 1536, dtype=np.float16)
    centred = doubles(x) - doubles(x).mean(1, keepdims=True)
    expected = centred / np.sqrt(centred.var(1, keepdims=True) + 1e-5) * weights + biases
    y = out(np.float16, expected, 1e-3)
    return Case(layer_norm_kernel, (8,), x, weights, biases, y, 1536, 1e-5, block=2048)


@triton.jit
def rms_norm_kernel(x, weights, y, epsilon, width: tl.constexpr):
    start, at = tl.program_id(0) * width, tl.arange(0, width)
    values = tl.load(x + start + at).to(tl.float32)
    scale = tl.rsqrt(tl.sum(values * values) / width + epsilon)
    tl.store(y + start + at, values * scale * tl.load(weights + at))


@case
def rms_norm_bf16(random, gpu):
    x, weights = random.floats(4, 4096, dtype=bfloat16), random.floats(4096, dtype=bfloat16)
    scales = 1 / np.sqrt((doubles(x) ** 2).mean(1, keepdims=True) + 1e-6)
    y = out(bfloat16, doubles(x) * scales * doubles(weights), 8e-3)
    return Case(rms_norm_kernel, (4,), x, weights, y, 1e-6, width=4096, num_warps=8)
