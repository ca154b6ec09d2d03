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
    """A numpy array, with the methods that Triton calls on a torch tensor. They share memory."""

    device = "cpu"

    def __init__(self, array: NDArray[Any]) -> None:
        self.data, self.shape = array, array.shape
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

    def clone(self) -> "Tensor":
        return Tensor(self.data.copy())

    def copy_(self, other: "Tensor") -> None:
        self.data[...] = other.data


def storage(tensor: Any) -> Span:
    """All of the allocation that a tensor is a view of, since a kernel may reach any of it."""
    if isinstance(tensor, TensorWrapper):
        return storage(tensor.base)
    if isinstance(tensor, Tensor):
        view, owner = Span.of(tensor.data), tensor.data.base
        whole = Span.of(owner) if isinstance(owner, np.ndarray) else view
        return Span(min(view.start, whole.start), max(view.end, whole.end), view.writable)
    if not hasattr(tensor, "untyped_storage") or tensor.device.type != "cpu":
        raise BadInputError(
            "for a pointer, the emulator takes a CPU tensor of torch or a "
            f"cranelift_amdgpu.triton.Tensor, and this `{type(tensor).__name__}` is neither"
        )
    memory = tensor.untyped_storage()
    return Span(memory.data_ptr(), memory.data_ptr() + memory.nbytes())
