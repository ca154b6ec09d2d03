from collections.abc import Mapping, Sequence
from typing import final

__all__ = [
    "VERSION",
    "Buffer",
    "CodeObject",
    "Compiler",
    "Device",
    "Program",
    "Resources",
    "Stats",
    "check",
    "disassemble",
    "kernel_needs",
    "target_limits",
]

VERSION: str

@final
class Compiler:
    """Compiles for one GPU. Threads may share it, and then compile at the same time."""

    def __new__(
        cls,
        target: str,
        *,
        optimise: bool = True,
        pcie_atomics: bool = False,
        device_memory_atomics: bool = False,
        source_lines: bool = False,
        sanitize: bool = False,
        threads: int = 1,
    ) -> Compiler: ...
    def compile_clif(self, text: str) -> CodeObject: ...
    def compile_llvm(self, text: str) -> CodeObject: ...

@final
class CodeObject:
    """A linked code object. `bytes(code)` is the ELF file."""

    def __bytes__(self) -> bytes: ...
    @property
    def kernels(self) -> list[Resources]: ...

@final
class Resources:
    """What a compiled kernel needs of the GPU."""

    @property
    def name(self) -> str: ...
    @property
    def sgprs(self) -> int: ...
    @property
    def vgprs(self) -> int:
        """Vector registers, accumulation registers included."""
    @property
    def lds_bytes(self) -> int:
        """Static LDS per workgroup."""
    @property
    def scratch_bytes(self) -> int:
        """Scratch memory per work-item."""
    @property
    def code_bytes(self) -> int: ...
    @property
    def occupancy(self) -> int:
        """The waves that a SIMD holds at once, with the largest workgroup and no dynamic LDS."""

@final
class Device:
    """An emulator of the named target, or the GPU with the given index."""

    def __new__(cls, which: str | int) -> Device: ...
    @property
    def target(self) -> str:
        """The name to compile for, such as `gfx942:sramecc+:xnack-`."""
    def wait(self) -> None:
        """Waits for every launch."""

@final
class Buffer:
    """Device memory, which starts as zeros unless it is `uninitialised`."""

    def __new__(cls, device: Device, size: int, *, uninitialised: bool = False) -> Buffer: ...
    @property
    def address(self) -> int: ...
    @property
    def size(self) -> int: ...
    def write(self, offset: int, contents: bytes) -> None: ...
    def read(self, offset: int, size: int) -> bytes: ...

@final
class Stats:
    """What the emulator counted during a launch. Cycles are modelled, not measured."""

    @property
    def instructions(self) -> int: ...
    @property
    def cycles(self) -> int: ...
    @property
    def throughput_cycles(self) -> int | None: ...

@final
class Program:
    def __new__(cls, device: Device, code: bytes) -> Program: ...
    def variable(self, name: str) -> Buffer: ...
    def launch(
        self,
        name: str,
        grid: Sequence[int],
        block: Sequence[int],
        arguments: Sequence[bytes | Buffer | int],
        options: Mapping[str, object],
    ) -> Stats | None:
        """An `int` among the arguments is a size of LDS."""

def disassemble(code: bytes) -> str:
    """A code object as assembly."""

def check(code: bytes) -> list[str]:
    """The missing waits, hazards and bad descriptors of a code object."""

def kernel_needs(code: bytes, name: str) -> tuple[int, int, int]:
    """A kernel's VGPRs, its bytes of scratch and its largest workgroup."""

def target_limits(target: str) -> tuple[int, int]:
    """A GPU's wave size, and its bytes of LDS for one workgroup."""
