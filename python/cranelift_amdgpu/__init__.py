"""Compiles CLIF and LLVM IR for AMD GPUs, and launches kernels on a GPU or an emulator.

`cranelift_amdgpu.triton` and `cranelift_amdgpu.tinygrad` plug it into those frameworks.
"""

from . import _native
from ._errors import (
    BadInputError,
    DriverError,
    Error,
    FaultError,
    InternalError,
    OutOfMemoryError,
    OverLimitError,
    TimedOutError,
    TrapError,
    UnavailableError,
    UnsupportedError,
)
from ._native import Buffer, CodeObject, Compiler, Device, Resources, Stats, check, disassemble
from ._program import Lds, Program

__version__ = _native.VERSION

__all__ = [
    "BadInputError",
    "Buffer",
    "CodeObject",
    "Compiler",
    "Device",
    "DriverError",
    "Error",
    "FaultError",
    "InternalError",
    "Lds",
    "OutOfMemoryError",
    "OverLimitError",
    "Program",
    "Resources",
    "Stats",
    "TimedOutError",
    "TrapError",
    "UnavailableError",
    "UnsupportedError",
    "check",
    "disassemble",
]
