"""Launches, with numpy's arrays and numbers as arguments."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import BadInputError
from ._host_memory import HostMemory, Span
from ._native import Buffer, CodeObject, Device, Stats


@dataclass(frozen=True)
class Lds:
    """This many bytes of LDS for each workgroup, for an argument that points to LDS."""

    size: int


Argument: TypeAlias = NDArray[Any] | np.generic | bytes | Buffer | Lds
Dimensions: TypeAlias = SupportsIndex | Sequence[SupportsIndex]


class Program:
    """A code object from any compiler, loaded on a device."""

    def __init__(self, device: Device, code: CodeObject | bytes) -> None:
        self._device, self._program = device, _native.Program(device, bytes(code))

    def variable(self, name: str) -> Buffer:
        """The memory of a device global or a constant table."""
        return self._program.variable(name)

    def launch(
        self,
        kernel: str,
        grid: Dimensions,
        block: Dimensions,
        arguments: Sequence[Argument],
        *,
        lds_bytes: int = 0,
        timeout: float | None = None,
        instruction_limit: int | None = None,
        throughput_model: bool = False,
        sanitize: bool = False,
    ) -> Stats | None:
        """Runs `grid` workgroups of `block` work-items each. The emulator returns its counts.

        An array is copied to the device, passed as the address of its first element, and updated
        after the kernel. With no array among the arguments, a launch on a GPU does not wait.
        """
        arrays = [each for each in arguments if isinstance(each, np.ndarray)]
        memory = HostMemory(self._device, map(Span.of, arrays))
        values = [native_argument(index, each, memory) for index, each in enumerate(arguments)]
        options = {
            "lds_bytes": lds_bytes,
            "timeout": timeout,
            "instruction_limit": instruction_limit,
            "throughput_model": throughput_model,
            "sanitize": sanitize,
        }
        stats = self._program.launch(kernel, three(grid), three(block), values, options)
        memory.write_back()
        return stats


def native_argument(index: int, argument: Argument, memory: HostMemory) -> bytes | Buffer | int:
    match argument:
        case np.ndarray():
            return memory.translate(argument.ctypes.data, Span.of(argument)).to_bytes(8, "little")
        case np.generic():
            return np.asarray(argument).tobytes()
        case bytes() | Buffer():
            return argument
        case Lds():
            return argument.size
    raise BadInputError(
        f"argument {index} has the type `{type(argument).__name__}`: pass an array, a Buffer, "
        "bytes, or a number that has a size, such as numpy.int32(7)"
    )


def three(dimensions: Dimensions) -> list[int]:
    given = dimensions if isinstance(dimensions, Sequence) else [dimensions]
    sizes = [operator.index(size) for size in given]
    if not 1 <= len(sizes) <= 3 or not all(0 < size < 2**32 for size in sizes):
        raise BadInputError(f"{dimensions} is not one to three sizes from 1 to {2**32 - 1}")
    return sizes + [1] * (3 - len(sizes))
