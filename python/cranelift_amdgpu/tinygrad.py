"""A tinygrad device that compiles with cranelift-amdgpu and runs on its runtime.

Importing this module adds the device `CLIF`. `DEV=CLIF` makes this machine's GPU the default,
and `DEV=CLIF::gfx1100` an emulator of that target. As a tensor's device, `CLIF:1` is the second GPU
and `CLIF:gfx942` an emulator. Kernels reach the compiler as tinygrad prints them.
"""

import sys
import time
from types import SimpleNamespace
from typing import TYPE_CHECKING, NamedTuple
from unittest.mock import patch

from tinygrad.device import (
    Allocator,
    BufferSpec,
    Compiled,
    CompileError,
    Compiler,
    Program,
    TinyELF,
)
from tinygrad.helpers import DEV, Target
from tinygrad.renderer.llvmir import AMDLLVMRenderer

# examples/tinygrad/clif_device.py is a link to this file, for use with only the C library.
if TYPE_CHECKING or __package__:
    import cranelift_amdgpu as library
else:
    import clif_library as library

Dimensions = tuple[int, int, int]


class ClifCompiler(Compiler):
    def __init__(self, arch: str) -> None:
        # Without a cache key, tinygrad's cache on disk is not used.
        super().__init__(cachekey=None)
        self.compiler = library.Compiler(arch)

    def compile(self, src: str) -> bytes:
        try:
            return bytes(self.compiler.compile_llvm(src))
        except library.Error as error:
            raise CompileError(error) from error


class ClifRenderer(AMDLLVMRenderer):
    def __init__(self, target: Target) -> None:
        # The base class imports its compiler as it starts, and that import would load LLVM.
        without_llvm = SimpleNamespace(AMDLLVMCompiler=ClifCompiler)
        with patch.dict(sys.modules, {"tinygrad.runtime.support.compiler_llvm": without_llvm}):
            super().__init__(target)


class View(NamedTuple):
    """A place in a buffer, which lives as long as any view of it."""

    buffer: library.Buffer
    offset: int


class ClifAllocator(Allocator["ClifDevice"]):
    def _alloc(self, size: int, options: BufferSpec) -> View:
        return View(library.Buffer(self.dev.gpu, size), 0)

    def _offset(self, buf: View, size: int, offset: int) -> View:
        return View(buf.buffer, buf.offset + offset)

    def _copyin(self, dest: View, src: memoryview) -> None:
        dest.buffer.write(dest.offset, src.tobytes())

    def _copyout(self, dest: memoryview, src: View) -> None:
        dest.cast("B")[:] = src.buffer.read(src.offset, dest.nbytes)


class ClifProgram(Program["ClifDevice"]):
    def __init__(self, dev: "ClifDevice", obj: TinyELF) -> None:
        self.gpu, self.name, self.code = dev.gpu, obj.name, obj.lib
        self.program = library.Program(dev.gpu, obj.lib)
        self.sizes = [dtype.itemsize for _, _, dtype, _ in obj.signature]

    def __call__(
        self,
        *bufs: View,
        global_size: Dimensions = (1, 1, 1),
        local_size: Dimensions = (1, 1, 1),
        vals: tuple[int, ...] = (),
        wait: bool = False,
        **_options: object,
    ) -> float | None:
        values = [(view.buffer.address + view.offset).to_bytes(8, "little") for view in bufs]
        for value, size in zip(vals, self.sizes[len(bufs) :], strict=True):
            values.append(value.to_bytes(size, "little", signed=value < 0))
        start = time.perf_counter()
        self.program.launch(self.name, global_size, local_size, values)
        if not wait:
            return None
        self.gpu.wait()
        return time.perf_counter() - start


class ClifDevice(Compiled):
    def __init__(self, device: str) -> None:
        which = device.partition(":")[2] or DEV.target("CLIF").arch or "0"
        self.gpu = library.Device(int(which) if which.isdigit() else which)
        # tinygrad picks its matrix instructions by the bare name, without `:xnack-` and the like.
        arch = self.gpu.target.partition(":")[0]
        super().__init__(device, ClifAllocator(self), [ClifRenderer], ClifProgram, arch=arch)

    def synchronize(self) -> None:
        self.gpu.wait()


# tinygrad finds a device's class by importing a module of this name.
sys.modules["tinygrad.runtime.ops_clif"] = sys.modules[__name__]
