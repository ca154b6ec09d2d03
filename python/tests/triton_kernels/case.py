"""What a test case is, and how it is run."""

from dataclasses import dataclass

import numpy as np


@dataclass
class Out:
    """An argument that the kernel writes. The tolerance is relative above 1 and absolute below."""

    initial: np.ndarray
    expected: np.ndarray
    tolerance: float = 0

    def check(self, actual):
        if self.tolerance:
            actual, expected = actual.astype(np.float64), self.expected.astype(np.float64)
            np.testing.assert_allclose(actual, expected, self.tolerance, self.tolerance)
        else:
            np.testing.assert_array_equal(actual, self.expected.astype(actual.dtype))


def out(dtype, expected, tolerance=0):
    """An output that starts as a value that no kernel should leave."""
    return Out(np.full(expected.shape, 77, dtype), expected, tolerance)


class Case:
    def __init__(self, kernel, grid, *arguments, **options):
        self.kernel, self.grid, self.arguments, self.options = kernel, grid, arguments, options

    def inputs(self, wrap):
        """Fresh arguments, with `wrap` around each array."""
        values = [each.initial if isinstance(each, Out) else each for each in self.arguments]
        return [wrap(each.copy()) if isinstance(each, np.ndarray) else each for each in values]

    def run(self, wrap):
        """Launches it, compares with numpy, and returns the compiled kernel."""
        inputs = self.inputs(wrap)
        compiled = self.kernel[self.grid](*inputs, **self.options)
        for argument, actual in zip(self.arguments, inputs, strict=True):
            if isinstance(argument, Out):
                argument.check(np.asarray(actual))
        return compiled


class Random:
    def __init__(self):
        self.generator = np.random.default_rng(1)

    def floats(self, *shape, dtype=np.float32):
        return self.generator.uniform(-2, 2, shape).astype(dtype)

    def integers(self, low, high, *shape, dtype=np.int32):
        return self.generator.integers(low, high, shape).astype(dtype)


def doubles(array):
    return array.astype(np.float64)


CASES = {}


def case(function):
    """Registers a function of a `Random` and a GPU's name that returns a `Case`."""
    CASES[function.__name__] = function
    return function


def make(name, gpu):
    return CASES[name](Random(), gpu)
