"""Compares cranelift-amdgpu with Triton's own code generator, on the kernels of triton_kernels.

Each result is first checked against numpy. Times are the least of several runs, with no cache.
"""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple
from unittest.mock import patch

from triton import knobs
from triton.backends.amd.compiler import HIPBackend

from cranelift_amdgpu.triton import Tensor, emulate, install, measure, uninstall
from triton_kernels import CASES, GPUS, make


class Figures(NamedTuple):
    instructions: float
    cycles: float
    throughput_cycles: float
    replaced_stages: float
    end_to_end: float


def figures(name: str, gpu: str, repeats: int) -> Figures:
    """With the code generator that Triton has now."""
    case, add_stages = make(name, gpu), HIPBackend.add_stages
    replaced: list[float] = []
    whole: list[float] = []

    def timed(stage: Callable[..., object], *arguments: object) -> object:
        start = time.perf_counter()
        result = stage(*arguments)
        replaced[-1] += time.perf_counter() - start
        return result

    def add_timed_stages(backend: object, stages: dict[str, Any], *others: object) -> None:
        add_stages(backend, stages, *others)
        stages.update({stage: partial(timed, stages[stage]) for stage in ("amdgcn", "hsaco")})

    with knobs.compilation.scope(), patch.object(HIPBackend, "add_stages", add_timed_stages):
        knobs.compilation.always_compile = True
        knobs.compilation.listener = lambda times, **_others: whole.append(times.total)
        for _ in range(repeats):
            replaced.append(0)
            case.kernel.device_caches.clear()
            case.kernel.run(*case.inputs(Tensor), grid=case.grid, warmup=True, **case.options)
    (stats,) = measure(lambda: case.run(Tensor))
    assert stats.throughput_cycles is not None
    return Figures(
        stats.instructions, stats.cycles, stats.throughput_cycles, min(replaced), min(whole)
    )


def ratios(name: str, gpu: str, repeats: int) -> dict[str, float]:
    uninstall()
    tritons = figures(name, gpu, repeats)
    install(strict=True)
    ours = figures(name, gpu, repeats)
    install(strict=True, skip_o3=True)
    raw = figures(name, gpu, repeats)
    return {
        "Instructions": ours.instructions / tritons.instructions,
        "Cycles": ours.cycles / tritons.cycles,
        "Throughput cycles": ours.throughput_cycles / tritons.throughput_cycles,
        "Replaced stages, times faster": tritons.replaced_stages / ours.replaced_stages,
        "End to end, times faster": tritons.end_to_end / ours.end_to_end,
        "Without O3: end to end, times faster": tritons.end_to_end / raw.end_to_end,
        "Without O3: instructions": raw.instructions / tritons.instructions,
        "Without O3: cycles": raw.cycles / tritons.cycles,
        "Without O3: throughput cycles": raw.throughput_cycles / tritons.throughput_cycles,
    }


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---|" + "--:|" * (len(cells) - 1))


def compare(gpu: str, names: list[str], repeats: int) -> dict[str, str]:
    """Prints a row for each kernel, and returns each column's summary."""
    emulate(gpu)
    rows: list[dict[str, float]] = []
    for name in names:
        rows.append(ratios(name, gpu, repeats))
        if len(rows) == 1:
            print_heading(gpu, *rows[0])
        print_row(name, *(f"{ratio:.2f}" for ratio in rows[-1].values()))
    summary = {}
    for title in rows[0]:
        column = [row[title] for row in rows]
        worst = min(column) if "faster" in title else max(column)
        summary[title] = f"{statistics.geometric_mean(column):.2f} ({worst:.2f})"
    return summary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpus", nargs="+", default=GPUS, metavar="GPU")
    parser.add_argument("--kernels", nargs="+", default=list(CASES), choices=CASES, metavar="NAME")
    parser.add_argument("--repeats", type=int, default=3, choices=range(1, 100), metavar="N")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(TRITON_CACHE_DIR=cache, TRITON_DEFAULT_FP_FUSION="1")
        summaries = [compare(gpu, arguments.kernels, arguments.repeats) for gpu in arguments.gpus]
    print_heading("Geometric mean (worst)", *arguments.gpus)
    for title in summaries[0]:
        print_row(title, *(summary[title] for summary in summaries))


if __name__ == "__main__":
    main()
