"""What the driver takes for a pointer: a numpy array in a `Tensor`, or a CPU tensor of torch."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
from triton.runtime.jit import TensorWrapper

from .._errors import BadInputError
from .._host_memory import Span


@dataclass(frozen=True)
class ElementType:
    """Not numpy's own: Triton caches by hash, and ml_dtypes' 8-bit floats have equal hashes."""

    name: str
    itemsize: int

    def __str__(self) -> str:
        return self.name


class Tensor:
    """A numpy array, with the methods that Triton calls on a torch tensor. They share memory.

    An `uninitialised` one is like `torch.empty`: its next launch doesn't get the array's contents,
    and the sanitizer reports a result that depends on them.
    """

    device = "cpu"

    def __init__(self, array: NDArray[Any], *, uninitialised: bool = False) -> None:
        self.data, self.shape, self.uninitialised = array, array.shape, uninitialised
        self.dtype = ElementType(array.dtype.name, array.itemsize)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.data, dtype, copy=copy)

    def data_ptr(self) -> int:
        return self.data.ctypes.data

    def ptr_range(self) -> int:
        span = storage(self)
        return span.end - span.start

    def element_size(self) -> int:
        return self.data.itemsize

    def stride(self, axis: int | None = None) -> int | tuple[int, ...]:
        strides = tuple(stride // self.data.itemsize for stride in self.data.strides)
        return strides if axis is None else strides[axis]

    def zero_(self) -> None:
        self.data.fill(0)
        self.uninitialised = False

    def clone(self) -> "Tensor":
        return Tensor(self.data.copy(), uninitialised=self.uninitialised)

    def copy_(self, other: "Tensor") -> None:
        self.data[...] = other.data
        self.uninitialised = other.uninitialised


def storage(tensor: Any) -> Span:
    """All of the allocation that a tensor is a view of, since a kernel may reach any of it."""
    if isinstance(tensor, TensorWrapper):
        return storage(tensor.base)
    if isinstance(tensor, Tensor):
        view, owner = Span.of(tensor.data), tensor.data.base
        whole = Span.of(owner) if isinstance(owner, np.ndarray) else view
        start, end = min(view.start, whole.start), max(view.end, whole.end)
        # The rest of a larger allocation has contents that must reach the device.
        is_whole = (start, end) == (view.start, view.end)
        return Span(start, end, view.writable, tensor.uninitialised and is_whole)
    if not hasattr(tensor, "untyped_storage") or tensor.device.type != "cpu":
        raise BadInputError(
            "for a pointer, the emulator takes a CPU tensor of torch or a "
            f"cranelift_amdgpu.triton.Tensor, and this `{type(tensor).__name__}` is neither"
        )
    memory = tensor.untyped_storage()
    return Span(memory.data_ptr(), memory.data_ptr() + memory.nbytes())
