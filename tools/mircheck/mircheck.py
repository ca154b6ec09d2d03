#!/usr/bin/env python3
"""Lifts each kernel of linked AMDGPU code objects to MIR, and asks LLVM 22 what it would add.

Exit status: 0 nothing to add, 1 findings, 2 could not check.
"""

import argparse
import sys
from pathlib import Path

from code_object import Kernel, kernels
from functions import functions
from lift import lift
from llvm_tools import UncheckedError
from waits import findings

CLEAN, FINDINGS, UNCHECKED = 0, 1, 2


def check_function(kernel: Kernel, *, show_mir: bool) -> int:
    try:
        lifted = lift(kernel)
        if show_mir:
            print("\n".join(lifted.lines))
        found = list(findings(kernel.target, lifted.lines))
    except UncheckedError as error:
        print(f"{kernel.name}: NOT CHECKED: {error}")
        return UNCHECKED
    for index, lack in found:
        instruction = lifted.instructions[index]
        print(f"{kernel.name}+{instruction.offset:#x}: {lack} before `{instruction.text}`")
    print(f"{kernel.name}: {len(lifted.instructions)} instructions, {len(found)} findings")
    return FINDINGS if found else CLEAN


def check_file(cpu: str, path: Path, *, show_mir: bool) -> int:
    try:
        found = [part for kernel in kernels(cpu, path.read_bytes()) for part in functions(kernel)]
        if not found:
            raise UncheckedError("no kernels found")
    except (UncheckedError, OSError) as error:
        print(f"{path}: NOT CHECKED: {error}")
        return UNCHECKED
    return max(check_function(kernel, show_mir=show_mir) for kernel in found)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mir", action="store_true", help="print each kernel's MIR")
    parser.add_argument("cpu", help="the GPU, such as gfx942")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE.hsaco")
    options = parser.parse_args()
    return max(check_file(options.cpu, path, show_mir=options.mir) for path in options.files)


if __name__ == "__main__":
    sys.exit(main())
