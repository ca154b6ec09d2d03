#!/usr/bin/env python3
"""Shows that mircheck can fail: LLVM's code is clean, and is not once its waits are deleted."""

import argparse
import sys
import tempfile
from pathlib import Path

from code_object import kernels
from lift import lift
from llvm_tools import run
from waits import findings, guarantees

SAMPLE = Path(__file__).resolve().parent / "sample.cl"


def compile_sample(cpu: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "sample.hsaco"
        target = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-nogpulib"]
        run(["clang-22", *target, "-cl-std=CL2.0", "-O2", "-w", str(SAMPLE), "-o", str(output)])
        return output.read_bytes()


def passes(cpu: str) -> bool:
    all_right = True
    for kernel in kernels(cpu, compile_sample(cpu)):
        lines = lift(kernel).lines
        stripped = [
            line for line in lines if guarantees(kernel.target, line.split()[0], line) is None
        ]
        before = len(list(findings(kernel.target, lines)))
        after = len(list(findings(kernel.target, stripped)))
        print(f"{cpu} {kernel.name}: {before} findings, {after} without its waits and no-ops")
        all_right &= before == 0 and after > 0
    return all_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cpus", nargs="+", metavar="GPU")
    results = [passes(cpu) for cpu in parser.parse_args().cpus]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
