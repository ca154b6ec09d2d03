"""tinygrad on the emulator, compared with numpy. `-k gfx942` picks one GPU."""

import sys

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from tinygrad import Context, Tensor, TinyJit, Variable, dtypes, nn
from tinygrad.device import CompileError

from cranelift_amdgpu.tinygrad import ClifCompiler

# About two units in the last place of the 16-bit types. `float` allows for approximate functions.
TOLERANCE = {"float": 1e-5, "half": 2e-3, "bfloat16": 1.6e-2}


class Gpu:
    """Makes seeded tensors on one device, and keeps the kernels that are compiled for it."""

    def __init__(self, device):
        self.device, self.generator, self.sources = device, np.random.default_rng(1), []

    def tensor(self, array):
        return Tensor(array, device=self.device)

    def random(self, *shape, dtype="float"):
        """A tensor, and the same values as doubles."""
        values = self.generator.uniform(-2, 2, shape).astype(np.float32)
        if dtype == "bfloat16":
            bits = (values.view(np.uint32) >> 16).astype(np.uint16)
            values = (bits.astype(np.uint32) << 16).view(np.float32)
            return self.tensor(bits).bitcast(dtypes.bfloat16), values.astype(np.float64)
        values = values.astype({"float": np.float32, "half": np.float16}[dtype])
        return self.tensor(values), values.astype(np.float64)

    def used_matrix_instructions(self):
        return any("amdgcn.wmma" in text or "amdgcn.mfma" in text for text in self.sources)


@pytest.fixture(params=["gfx1100", "gfx1201", "gfx942"])
def gpu(request, monkeypatch):
    gpu = Gpu(f"CLIF:{request.param}")
    compile_source = ClifCompiler.compile

    def record(compiler, source):
        gpu.sources.append(source)
        return compile_source(compiler, source)

    monkeypatch.setattr(ClifCompiler, "compile", record)
    # Sources that tinygrad's worker processes compile would not be recorded.
    with Context(DEV=f"CLIF::{request.param}", PARALLEL=0):
        yield gpu


def check(tensor, expected, tolerance=TOLERANCE["float"]):
    """The tolerance is relative above 1 and absolute below."""
    if tensor.dtype == dtypes.bfloat16:
        bits = tensor.contiguous().bitcast(dtypes.uint16).numpy()
        actual = (bits.astype(np.uint32) << 16).view(np.float32)
    else:
        actual = tensor.numpy()
    assert actual.shape == np.shape(expected)
    assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)


def softmax(values):
    powers = np.exp(values - values.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


@pytest.mark.parametrize("dtype", TOLERANCE)
def test_elementwise(gpu, dtype):
    (left, x), (right, y) = gpu.random(5, 28, dtype=dtype), gpu.random(5, 28, dtype=dtype)
    tolerance = 2 * TOLERANCE[dtype]
    check(left * right + left, x * y + x, tolerance)
    check(left / (right.abs() + 1), x / (np.abs(y) + 1), tolerance)
    check((left < right).where(left.relu(), -right), np.where(x < y, np.maximum(x, 0), -y), 0)
    check(left.exp() + (right.abs() + 1).log(), np.exp(x) + np.log(np.abs(y) + 1), tolerance)
    check(left.abs().sqrt() * right.sigmoid(), np.sqrt(np.abs(x)) / (1 + np.exp(-y)), tolerance)
    check(left.floor().maximum(right.trunc()), np.maximum(np.floor(x), np.trunc(y)), 0)


def test_sine_of_small_and_large_angles(gpu):
    angles = np.geomspace(1e-3, 1e6, 67).astype(np.float32)
    check(gpu.tensor(angles).sin(), np.sin(angles.astype(np.float64)))


def test_doubles(gpu):
    x = gpu.generator.uniform(0.1, 4, 33)
    check((gpu.tensor(x).sqrt() / (gpu.tensor(x) + 1)).exp2(), 2 ** (np.sqrt(x) / (x + 1)), 1e-12)


@pytest.mark.parametrize("dtype", [np.int8, np.uint16, np.int32, np.int64])
def test_integers(gpu, dtype):
    x = gpu.generator.integers(np.iinfo(dtype).min // 4, np.iinfo(dtype).max // 4, 70, dtype)
    y = gpu.generator.integers(1, 30, 70, dtype)
    left, right = gpu.tensor(x), gpu.tensor(y)
    assert_array_equal((left // right + (left % 7 ^ left >> 2)).numpy(), x // y + (x % 7 ^ x >> 2))


def test_casts(gpu):
    tensor, x = gpu.random(64)
    check(tensor.half(), x.astype(np.float16), 0)
    check(tensor.cast(dtypes.bfloat16), x, 2**-8)
    assert_array_equal((tensor * 32).cast(dtypes.int8).numpy(), (x * 32).astype(np.int8))
    assert_array_equal((tensor > 0).numpy(), x > 0)


@pytest.mark.parametrize("dtype", TOLERANCE)
def test_sums(gpu, dtype):
    tensor, x = gpu.random(24, 80, dtype=dtype)
    check(tensor.sum(), x.sum(), 4 * TOLERANCE[dtype])
    check(tensor.sum(0), x.sum(0), TOLERANCE[dtype])
    check(tensor.max(1), x.max(1), 0)


def test_other_reductions(gpu):
    tensor, x = gpu.random(13, 37)
    check(tensor.var(1), x.var(1, ddof=1))
    check(tensor.cumsum(1), x.cumsum(1))
    assert_array_equal(tensor.argmax(1).numpy(), x.argmax(1))
    assert_array_equal((tensor > 1.9).any(1).numpy(), (x > 1.9).any(1))


def test_padding_and_gathering(gpu):
    tensor, x = gpu.random(9, 11)
    check(tensor.pad(((1, 2), (3, 0))).T.flip(0) + 1, np.pad(x, ((1, 2), (3, 0))).T[::-1] + 1)
    rows = np.array([8, 0, 3, 3], np.int32)
    check(tensor[gpu.tensor(rows)], x[rows], 0)


@pytest.mark.parametrize("dtype", TOLERANCE)
def test_matrix_product_without_matrix_instructions(gpu, dtype):
    (left, x), (right, y) = gpu.random(24, 20, dtype=dtype), gpu.random(20, 36, dtype=dtype)
    with Context(TC=0):
        # Each product is rounded to `dtype` before the sum.
        check(left @ right, x @ y, 4 * TOLERANCE[dtype])
    assert gpu.sources and not gpu.used_matrix_instructions()


@pytest.mark.parametrize("dtype", ["half", "bfloat16"])
@pytest.mark.parametrize("size", [16, 64])
def test_matrix_product_with_matrix_instructions(gpu, dtype, size):
    (left, x), (right, y) = gpu.random(size, 48, dtype=dtype), gpu.random(48, size, dtype=dtype)
    check(left.matmul(right, dtype=dtypes.float), x @ y, 1e-4)
    assert gpu.used_matrix_instructions()


@pytest.mark.parametrize("dtype", ["half", "bfloat16"])
def test_matrix_product_with_a_narrow_sum(gpu, dtype):
    (left, x), (right, y) = gpu.random(32, 32, dtype=dtype), gpu.random(32, 32, dtype=dtype)
    check(left.matmul(right, dtype=left.dtype), x @ y, 16 * TOLERANCE[dtype])


def test_matrix_product_of_bytes(gpu):
    x, y = gpu.generator.integers(-128, 128, (2, 32, 32), np.int8)
    wide = gpu.tensor(x).int() @ gpu.tensor(y).int()
    assert_array_equal(wide.numpy(), x.astype(np.int32) @ y)
    # Here tinygrad keeps only 8 bits of each product, unless the GPU has an instruction for them.
    narrow = gpu.tensor(x // 16).matmul(gpu.tensor(y // 16), dtype=dtypes.int32)
    assert_array_equal(narrow.numpy(), (x // 16).astype(np.int32) @ (y // 16))


@pytest.mark.parametrize(("dtype", "stride"), [("float", 1), ("half", 2)])
def test_convolution(gpu, dtype, stride):
    image, x = gpu.random(2, 3, 10, 10, dtype=dtype)
    weights, w = gpu.random(4, 3, 3, 3, dtype=dtype)
    windows = sliding_window_view(np.pad(x, ((0, 0), (0, 0), (1, 1), (1, 1))), (3, 3), (2, 3))
    expected = np.einsum("nchwij,ocij->nohw", windows[:, :, ::stride, ::stride], w)
    check(image.conv2d(weights, stride=stride, padding=1), expected, 4 * TOLERANCE[dtype])


def test_pooling(gpu):
    image, x = gpu.random(2, 3, 8, 8)
    check(image.max_pool2d(), x.reshape(2, 3, 4, 2, 4, 2).max((3, 5)), 0)


@pytest.mark.parametrize("dtype", ["float", "half"])
def test_softmax(gpu, dtype):
    tensor, x = gpu.random(6, 96, dtype=dtype)
    # Scaled so that a typical result is 1, where the tolerance means something.
    check(tensor.softmax() * 96, softmax(x) * 96, 4 * TOLERANCE[dtype])


def test_layer_norm(gpu):
    tensor, x = gpu.random(10, 64)
    expected = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
    check(tensor.layernorm(), expected)


@pytest.mark.parametrize("dtype", ["float", "half"])
def test_causal_attention(gpu, dtype):
    (query, q), (key, k), (value, v) = (gpu.random(1, 2, 16, 16, dtype=dtype) for _ in range(3))
    scores = np.where(np.tri(16, dtype=bool), q @ k.swapaxes(2, 3) / 4, -np.inf)
    attention = query.scaled_dot_product_attention(key, value, is_causal=True)
    check(attention, softmax(scores) @ v, 4 * TOLERANCE[dtype])


def threefry(key, low, high):
    """Threefry-2x32 with 20 rounds (Salmon and others, SC 2011)."""
    keys = [key[0], key[1], key[0] ^ key[1] ^ np.uint32(0x1BD11BDA)]
    low, high = low + keys[0], high + keys[1]
    for group in range(5):
        for rotation in [(13, 15, 26, 6), (17, 29, 16, 24)][group % 2]:
            low = low + high
            high = low ^ (high << rotation | high >> (32 - rotation))
        low, high = low + keys[(group + 1) % 3], high + keys[(group + 2) % 3] + (group + 1)
    return low, high


def test_random_bits(gpu):
    counters = gpu.generator.integers(0, 2**64, 100, np.uint64)
    key = gpu.generator.integers(0, 2**64, 1, np.uint64)
    bits = gpu.tensor(counters).threefry(gpu.tensor(key).expand(100)).numpy()
    expected = threefry(key.view(np.uint32), *counters.view(np.uint32).reshape(100, 2).T)
    assert_array_equal(bits.view(np.uint32), np.stack(expected, 1).ravel())


def test_random_numbers(gpu):
    Tensor.manual_seed(1)
    uniform = np.sort(Tensor.rand(1024, device=gpu.device).numpy())
    # The Kolmogorov-Smirnov bound for 1,024 samples at a level of 0.1%.
    assert_allclose(uniform, np.linspace(0, 1, 1024), atol=0.061)
    assert uniform[0] >= 0 and uniform[-1] < 1


def test_scalar_arguments(gpu):
    tensor, x = gpu.random(40)
    for length in [3, 31]:
        check(tensor[: Variable("length", 1, 40).bind(length)].sum(), x[:length].sum())


def test_training(gpu):
    (inputs, x), (first, w1), (second, w2) = gpu.random(16, 8), gpu.random(8, 12), gpu.random(12, 4)
    classes = gpu.generator.integers(0, 4, 16, np.int32)
    labels, one_hot, rate = gpu.tensor(classes), np.eye(4)[classes], 0.05
    optimiser = nn.optim.SGD([first, second], lr=rate)

    @TinyJit
    def step():
        optimiser.zero_grad()
        loss = ((inputs @ first).relu() @ second).sparse_categorical_crossentropy(labels)
        return loss.backward().realize(*optimiser.schedule_step())

    for _ in range(4):
        hidden = np.maximum(x @ w1, 0)
        predicted = softmax(hidden @ w2)
        with Context(TRAINING=1):
            check(step(), -np.log(predicted[np.arange(16), classes]).mean())
        slope = (predicted - one_hot) / 16
        w1, w2 = w1 - rate * x.T @ (slope @ w2.T * (hidden > 0)), w2 - rate * hidden.T @ slope
    check(first, w1)
    check(second, w2)


def test_worker_processes_compile(gpu):
    tensor, x = gpu.random(7, 9)
    with Context(PARALLEL=2):
        check((tensor * 3).contiguous().sum(1), 3 * x.sum(1))


def test_llvm_is_not_loaded(gpu):
    check(gpu.tensor(np.ones(3, np.float32)) + 1, np.full(3, 2))
    assert "tinygrad.runtime.autogen.llvm" not in sys.modules


def test_a_compile_error_names_its_place():
    with pytest.raises(CompileError, match=":2:"):
        ClifCompiler("gfx1100").compile("define amdgpu_kernel void @k() {\n  leap\n}")
