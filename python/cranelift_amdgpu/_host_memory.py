"""Copies of host memory on a device, for the time of one launch."""

import bisect
import ctypes
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

from ._errors import BadInputError, FaultError
from ._native import Buffer, Device

# The widest access. A copy keeps its address modulo this, since kernels are compiled for that.
ALIGNMENT = 16


class Span(NamedTuple):
    """A range of host addresses. Whoever makes one keeps its memory alive."""

    start: int
    end: int
    writable: bool = True
    uninitialised: bool = False

    @classmethod
    def of(cls, array: NDArray[Any]) -> "Span":
        if array.dtype.hasobject or not array.dtype.isnative:
            raise BadInputError(f"a kernel cannot read an array of the type `{array.dtype}`")
        start, end = byte_bounds(array) if array.size else (array.ctypes.data,) * 2
        return cls(start, end, array.flags.writeable)

    def memory(self) -> NDArray[np.uint8]:
        bytes_ = (ctypes.c_uint8 * (self.end - self.start)).from_address(self.start)
        return np.frombuffer(memoryview(bytes_), np.uint8)


@dataclass
class Group:
    """Spans that overlap, and so must share one buffer."""

    start: int
    end: int
    spans: list[Span]


def overlapping(spans: Iterable[Span]) -> list[Group]:
    groups: list[Group] = []
    for span in sorted(set(spans)):
        if groups and span.start < groups[-1].end:
            groups[-1].end = max(groups[-1].end, span.end)
            groups[-1].spans.append(span)
        else:
            groups.append(Group(span.start, span.end, [span]))
    return groups


class Copy:
    def __init__(self, device: Device, group: Group) -> None:
        self.group, self.padding = group, group.start % ALIGNMENT
        self.original = Span(group.start, group.end).memory().tobytes()
        size = self.padding + len(self.original)
        # An atomic on 8 or 16 bits accesses the whole dword that holds them.
        uninitialised = all(span.uninitialised for span in group.spans)
        self.buffer = Buffer(device, size + -size % 4, uninitialised=uninitialised)
        if not uninitialised:
            self.buffer.write(self.padding, self.original)

    def write_back(self) -> None:
        """Writes only what changed: other threads may own the gaps in a strided array."""
        contents = self.buffer.read(self.padding, len(self.original))
        if contents == self.original:
            return
        result = np.frombuffer(contents, np.uint8)
        changed = result != np.frombuffer(self.original, np.uint8)
        for span in self.group.spans:
            if span.writable:
                part = slice(span.start - self.group.start, span.end - self.group.start)
                np.copyto(span.memory(), result[part], where=changed[part])
                changed[part] = False
        if changed.any():
            raise FaultError("the kernel wrote to a read-only array")


class HostMemory:
    """Copies the spans to the device. Those that overlap on the host overlap there too."""

    def __init__(self, device: Device, spans: Iterable[Span]) -> None:
        self.copies = [Copy(device, group) for group in overlapping(spans)]

    def translate(self, address: int, span: Span) -> int:
        """The device's address for a host address that belongs to one of the spans."""
        index = bisect.bisect(self.copies, span.start, key=lambda copy: copy.group.start)
        copy = self.copies[index - 1]
        return copy.buffer.address + copy.padding + address - copy.group.start

    def write_back(self) -> None:
        for copy in self.copies:
            copy.write_back()
