"""A Triton driver whose GPU is the emulator. A launch copies its tensors there and back."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np
import triton
from triton.backends.amd.driver import ty_to_cpp
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase, decompose_descriptor, expand_signature

from .._errors import BadInputError
from .._host_memory import HostMemory
from .._native import Buffer, Device, Stats, kernel_needs, target_limits
from .._program import Program
from ._tensors import Tensor, storage

# The throughput model is of one compute unit. Persistent kernels size their grids by this.
COMPUTE_UNITS = 1

measured: ContextVar[list[Stats] | None] = ContextVar("measured", default=None)


def emulate(target: str, *, sanitize: bool = False) -> None:
    """Has Triton compile for `target`, such as `gfx942`, and launch on an emulator of it.

    With `sanitize`, a launch in which the sanitizer finds a mistake raises a `FaultError`.
    """
    triton.runtime.driver.set_active(Driver(target, sanitize))


def measure(function: Callable[[], object]) -> list[Stats]:
    """Calls `function`, and returns the emulator's counts for each kernel that it launches."""
    launches: list[Stats] = []
    token = measured.set(launches)
    try:
        function()
    finally:
        measured.reset(token)
    return launches


def benchmark(
    function: Callable[[], object], *, quantiles: Sequence[float] | None = None, **_options: object
) -> float | list[float]:
    """For autotuning: the throughput model's cycles, as milliseconds at 1 GHz."""
    milliseconds = sum(stats.throughput_cycles or 0 for stats in measure(function)) / 1e6
    return [milliseconds] * len(quantiles) if quantiles else milliseconds


class Function(NamedTuple):
    device: Device
    program: Program
    name: str


class Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self.types, self.metadata = tuple(source.signature.values()), metadata

    def __call__(
        self,
        x: int,
        y: int,
        z: int,
        _stream: object,
        function: Function,
        _packed_metadata: object,
        launch_metadata: object,
        on_enter: Callable[[object], None] | None,
        on_exit: Callable[[object], None] | None,
        *arguments: object,
    ) -> None:
        if on_enter is not None:
            on_enter(launch_metadata)
        if x * y * z:
            self.launch(function, (x, y, z), list(flatten(self.types, arguments)))
        if on_exit is not None:
            on_exit(launch_metadata)

    def launch(
        self, function: Function, grid: tuple[int, int, int], arguments: list[tuple[str, Any]]
    ) -> None:
        spans = {
            index: storage(value)
            for index, (type_, value) in enumerate(arguments)
            if type_.startswith("*") and value is not None
        }
        memory = HostMemory(function.device, spans.values())
        values: list[bytes | Buffer] = []
        for index, (type_, value) in enumerate(arguments):
            if type_.startswith("*"):
                # An empty tensor of torch has the address 0, whatever its storage.
                address = value.data_ptr() if index in spans else 0
                address = address and memory.translate(address, spans[index])
                values.append(address.to_bytes(8, "little"))
            else:
                values.append(pack_number(type_, value))
        for size in self.metadata.global_scratch_size, self.metadata.profile_scratch_size:
            total = size * grid[0] * grid[1] * grid[2]
            values.append(Buffer(function.device, total) if total else bytes(8))

        launches = measured.get()
        stats = function.program.launch(
            function.name,
            grid,
            self.metadata.num_warps * self.metadata.warp_size,
            values,
            lds_bytes=self.metadata.shared,
            throughput_model=launches is not None,
            sanitize=triton.runtime.driver.active.sanitize,
        )
        memory.write_back()
        for _, value in arguments:
            if isinstance(value, Tensor):
                value.uninitialised = False
        if launches is not None and stats is not None:
            launches.append(stats)


def flatten(types: Iterable[Any], values: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    """The type and the value of each argument of the compiled kernel."""
    for type_, value in zip(types, values, strict=True):
        if isinstance(type_, tuple):
            yield from flatten(type_, value)
        elif type_.startswith("tensordesc"):
            yield from flatten(expand_signature([type_], None, None), decompose_descriptor(value))
        elif type_ != "constexpr":
            yield type_, value


def pack_number(type_: str, value: Any) -> bytes:
    """Rounds and wraps as Triton's own launcher does."""
    if type_ == "bf16":
        return pack_number("fp32", value)[2:]
    if type_ in ("fp16", "fp32", "f32", "fp64"):
        with np.errstate(over="ignore"):
            return np.array(value, f"float{type_[-2:]}").tobytes()
    if type_[0] in "iu":
        bits = max(int(type_[1:]), 8)
        return (int(value) % (1 << bits)).to_bytes(bits // 8, "little")
    raise BadInputError(f"Triton passes no number of the type `{type_}`")


class Driver(DriverBase):  # type: ignore[misc]
    launcher_cls = Launcher

    def __init__(self, target: str, sanitize: bool) -> None:
        self.device, self.utils, self.sanitize = Device(target), self, sanitize
        self.arch = self.device.target.partition(":")[0]
        self.wave_size, self.lds_bytes = target_limits(target)

    @classmethod
    def is_active(cls) -> bool:
        return isinstance(triton.runtime.driver.active, cls)

    def get_current_target(self) -> Any:
        return GPUTarget("hip", self.arch, self.wave_size)

    def get_current_device(self) -> str:
        # Triton keys its caches by this, so it differs for each target and from any real GPU's.
        return self.arch

    def get_current_stream(self, _device: object = None) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device("cpu")

    def get_benchmarker(self) -> Callable[..., float | list[float]]:
        return benchmark

    def map_python_to_cpp_type(self, type_: str) -> Any:
        return ty_to_cpp(type_)

    def get_device_properties(self, _device: object) -> dict[str, object]:
        return {
            "arch": self.arch,
            "warpSize": self.wave_size,
            "max_shared_mem": self.lds_bytes,
            "multiprocessor_count": COMPUTE_UNITS,
        }

    def load_binary(
        self, name: str, code: bytes, _lds_bytes: int, _device: object
    ) -> tuple[Program, Function, int, int, int]:
        program = Program(self.device, code)
        vgprs, scratch_bytes, work_items = kernel_needs(code, name)
        return program, Function(self.device, program, name), vgprs, scratch_bytes // 4, work_items

    def unload_module(self, _program: object) -> None:
        """A program is unloaded when its last reference goes."""
