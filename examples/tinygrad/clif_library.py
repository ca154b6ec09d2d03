"""The C library, through ctypes. `crates/capi/include/clif_amdgpu.h` documents each function.

`CLIF_AMDGPU_LIBRARY` gives the library's path. Without it, the system's loader finds it.
"""

import ctypes
import os
import weakref
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p


class Error(RuntimeError):
    """A failure that the library reported."""


class Launch(ctypes.Structure):
    _fields_ = (
        ("grid", c_uint32 * 3),
        ("block", c_uint32 * 3),
        ("dynamic_lds_bytes", c_uint32),
        ("timeout_milliseconds", c_uint32),
    )


class Argument(ctypes.Structure):
    _fields_ = (("value", c_char_p), ("size", c_size_t))


ERROR, HANDLE, OUT = c_void_p, c_void_p, POINTER(c_void_p)

# Each function's result, and then its parameters.
SIGNATURES: dict[str, tuple[type | None, ...]] = {
    "error_message": (c_char_p, ERROR),
    "error_free": (None, ERROR),
    "compiler_new": (ERROR, c_char_p, c_uint32, OUT),
    "compiler_free": (None, HANDLE),
    "compile_llvm": (ERROR, HANDLE, c_char_p, c_size_t, OUT),
    "code_object_bytes": (c_void_p, HANDLE),
    "code_object_size": (c_size_t, HANDLE),
    "code_object_free": (None, HANDLE),
    "device_emulator": (ERROR, c_char_p, OUT),
    "device_gpu": (ERROR, c_size_t, OUT),
    "device_target": (c_char_p, HANDLE),
    "device_wait": (ERROR, HANDLE),
    "device_free": (None, HANDLE),
    "buffer_new": (ERROR, HANDLE, c_uint64, OUT),
    "buffer_address": (c_uint64, HANDLE),
    "buffer_write": (ERROR, HANDLE, c_uint64, c_void_p, c_size_t),
    "buffer_read": (ERROR, HANDLE, c_uint64, c_void_p, c_size_t),
    "buffer_free": (None, HANDLE),
    "program_load": (ERROR, HANDLE, c_char_p, c_size_t, OUT),
    "program_launch": (ERROR, HANDLE, c_char_p, POINTER(Launch), POINTER(Argument), c_size_t),
    "program_free": (None, HANDLE),
}

library = ctypes.CDLL(os.environ.get("CLIF_AMDGPU_LIBRARY", "libclif_amdgpu.so"))
functions = {name: getattr(library, f"clif_amdgpu_{name}") for name in SIGNATURES}
for name, (result, *parameters) in SIGNATURES.items():
    functions[name].restype, functions[name].argtypes = result, parameters


def call(name: str, *arguments: object) -> None:
    """Calls a function that can fail, and raises its error."""
    if error := functions[name](*arguments):
        message = functions["error_message"](error).decode()
        functions["error_free"](error)
        raise Error(message)


def create(name: str, *arguments: object) -> c_void_p:
    """Calls a function whose last parameter receives a handle."""
    handle = c_void_p()
    call(name, *arguments, handle)
    return handle


class Compiler:
    def __init__(self, target: str) -> None:
        self.handle = create("compiler_new", target.encode(), 0)
        weakref.finalize(self, functions["compiler_free"], self.handle)

    def compile_llvm(self, text: str) -> bytes:
        encoded = text.encode()
        code = create("compile_llvm", self.handle, encoded, len(encoded))
        start, size = functions["code_object_bytes"](code), functions["code_object_size"](code)
        contents = ctypes.string_at(start, size)
        functions["code_object_free"](code)
        return contents


class Device:
    def __init__(self, which: str | int) -> None:
        """Opens an emulator of the named target, or the real GPU with the given index."""
        if isinstance(which, str):
            self.handle = create("device_emulator", which.encode())
        else:
            self.handle = create("device_gpu", which)
        weakref.finalize(self, functions["device_free"], self.handle)
        self.target: str = functions["device_target"](self.handle).decode()

    def wait(self) -> None:
        call("device_wait", self.handle)


class Buffer:
    def __init__(self, device: Device, size: int) -> None:
        self.handle = create("buffer_new", device.handle, size)
        weakref.finalize(self, functions["buffer_free"], self.handle)
        self.size = size
        self.address: int = functions["buffer_address"](self.handle)

    def write(self, offset: int, contents: bytes) -> None:
        call("buffer_write", self.handle, offset, contents, len(contents))

    def read(self, offset: int, size: int) -> bytes:
        contents = ctypes.create_string_buffer(size)
        call("buffer_read", self.handle, offset, contents, size)
        return contents.raw


class Program:
    def __init__(self, device: Device, code: bytes) -> None:
        self.handle = create("program_load", device.handle, code, len(code))
        weakref.finalize(self, functions["program_free"], self.handle)

    def launch(
        self, kernel: str, grid: Sequence[int], block: Sequence[int], values: Sequence[bytes]
    ) -> None:
        launch = Launch(grid=tuple(grid), block=tuple(block))
        arguments = (Argument * len(values))(*(Argument(value, len(value)) for value in values))
        call("program_launch", self.handle, kernel.encode(), launch, arguments, len(values))
