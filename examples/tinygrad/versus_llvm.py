"""Compiles tinygrad's kernels with cranelift-amdgpu and with tinygrad's own LLVM pipeline.

It prints the compile times, and what each code object issues on the emulator.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import timeit
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, cast
from unittest.mock import patch

from tinygrad import Context, Tensor, dtypes, nn
from tinygrad.device import Compiler
from tinygrad.runtime.support.compiler_llvm import AMDLLVMCompiler

from clif_device import ClifCompiler, ClifProgram, View


@dataclass
class Kernel:
    name: str
    source: str
    grid: tuple[int, ...]
    block: tuple[int, ...]
    buffers: list[bytes]


class Figures(NamedTuple):
    microseconds: float
    issued: int
    cycles: int


def workloads() -> Iterator[Tensor]:
    def rand(*shape: int) -> Tensor:
        return Tensor.rand(*shape).realize()

    square, wide, image = rand(128, 128), rand(64, 512), rand(2, 8, 24, 24)
    halves = square.half().realize()
    yield (wide * wide + 1).gelu()
    yield (halves.exp() + halves.sigmoid()).cast(dtypes.bfloat16)
    yield from (wide.sin(), wide.sum(), wide.max(0), wide.argmax(1), square.cumsum(1))
    yield from (square @ square, halves @ halves, square @ square[0])
    yield cast(Tensor, image.conv2d(rand(16, 8, 3, 3), padding=1).relu().max_pool2d())
    yield from (wide.softmax(), wide.layernorm())
    heads = rand(1, 4, 64, 32)
    yield heads.scaled_dot_product_attention(heads, heads, is_causal=True)

    first, second = rand(512, 32), rand(32, 10)
    optimiser = nn.optim.Adam([first, second])
    labels = Tensor.randint(64, high=10).realize()
    with Context(TRAINING=1):
        ((wide @ first).relu() @ second).sparse_categorical_crossentropy(labels).backward()
        yield from optimiser.schedule_step()


def record_kernels(target: str) -> list[Kernel]:
    """Each distinct kernel of the workloads, with the memory that its first launch saw."""
    sources: dict[bytes, str] = {}
    kernels: dict[str, Kernel] = {}
    compile_source, launch = ClifCompiler.compile, ClifProgram.__call__

    def on_compile(compiler: ClifCompiler, source: str) -> bytes:
        code = compile_source(compiler, source)
        sources[code] = source
        return code

    def on_launch(program: ClifProgram, *views: View, **options: Any) -> float | None:
        program.gpu.wait()
        source = sources[program.code]
        memory = [buffer.read(offset, buffer.size - offset) for buffer, offset in views]
        shape = options["global_size"], options["local_size"]
        kernels.setdefault(source, Kernel(program.name, source, *shape, memory))
        return launch(program, *views, **options)

    with (
        patch.object(ClifCompiler, "compile", on_compile),
        patch.object(ClifProgram, "__call__", on_launch),
        Context(DEV=f"CLIF::{target}", PARALLEL=0),
    ):
        Tensor.manual_seed(1)
        for result in workloads():
            result.realize()
    return list(kernels.values())


def measure(kernel: Kernel, compiler: Compiler, folder: Path) -> Figures:
    seconds = min(timeit.repeat(lambda: compiler.compile(kernel.source), number=1, repeat=5))
    code, stats = folder / f"{type(compiler).__name__}.hsaco", folder / "stats.json"
    code.write_bytes(compiler.compile(kernel.source))
    if isinstance(compiler, AMDLLVMCompiler):
        # tinygrad's loader links LLVM's objects itself.
        subprocess.run(["ld.lld-22", "-shared", code, "-o", code], check=True)
    command = ["clif-amdgpu", "run", str(code), "--stats", str(stats)]
    for option, sizes in [("--grid", kernel.grid), ("--block", kernel.block)]:
        command += [option, ",".join(map(str, sizes))]
    for index, contents in enumerate(kernel.buffers):
        (folder / f"{index}.bin").write_bytes(contents)
        command += ["--arg", f"in:{folder}/{index}.bin"]
    subprocess.run(command, check=True)
    counts = json.loads(stats.read_text())
    return Figures(seconds * 1e6, counts["instructions"], counts["cycles"])


def compare(target: str, keep: Path) -> None:
    compilers = ClifCompiler(target), AMDLLVMCompiler(target)
    print(f"## {target}: ours / LLVM's\n\n| Kernel | Compile µs | Issued | Cycles |")
    print("|---|--:|--:|--:|")
    rows = []
    for number, kernel in enumerate(record_kernels(target)):
        folder = keep / target / f"{number}_{kernel.name}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "kernel.ll").write_text(kernel.source)
        ours, llvm = (measure(kernel, compiler, folder) for compiler in compilers)
        rows.append(list(zip(ours, llvm, strict=True)))
        print(f"| {folder.name} |", *(f"{left:.0f} / {right:.0f} |" for left, right in rows[-1]))

    times, issued, cycles = zip(*rows, strict=True)
    medians = [statistics.median(column) for column in zip(*times, strict=True)]
    print(f"\n{len(rows)} kernels. Median compile µs: {medians[0]:.0f} / {medians[1]:.0f}\n")
    print("| Measure | Geometric mean | Worst |\n|---|--:|--:|")
    for title, ratios, worst in [
        ("Compiles faster by", [llvm / ours for ours, llvm in times], min),
        ("Issued", [ours / llvm for ours, llvm in issued], max),
        ("Cycles", [ours / llvm for ours, llvm in cycles], max),
    ]:
        print(f"| {title} | {statistics.geometric_mean(ratios):.2f}x | {worst(ratios):.2f}x |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", metavar="GPU")
    parser.add_argument("--keep", type=Path, help="a folder for each kernel's IR, inputs and code")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare(arguments.target, arguments.keep or Path(scratch))


if __name__ == "__main__":
    main()
