"""Splits a kernel's code into the kernel proper and the functions that it calls."""

import re
from dataclasses import replace

from code_object import Kernel
from llvm_tools import Decoded, UncheckedError, decode


def is_call(instruction: Decoded) -> bool:
    return instruction.opcode.startswith("S_SWAPPC")


def call_target(before: list[Decoded]) -> int:
    """Where a call goes, given the instructions before it: a distance is added to `s_getpc`."""
    distance = None
    for instruction in reversed(before):
        added = re.match(r"s_add(?:_co)?_u32 .*, (?:lit\()?(-?\w+)", instruction.text)
        if added:
            distance = int(added[1], 0)
        if instruction.opcode.startswith("S_GETPC") and distance is not None:
            return (instruction.offset + instruction.size + distance) % (1 << 32)
    raise UncheckedError("a call's target is not known")


def functions(kernel: Kernel) -> list[Kernel]:
    """The kernel, and then each callee under the name of its place."""
    instructions = decode(kernel.target, kernel.code)
    calls = [index for index, instruction in enumerate(instructions) if is_call(instruction)]
    starts = sorted({0, *(call_target(instructions[:index]) for index in calls)})
    if starts[-1] >= len(kernel.code):
        raise UncheckedError("a call leaves the kernel's symbol")
    return [
        replace(
            kernel, name=kernel.name + f"+{start:#x}" * bool(start), code=kernel.code[start:end]
        )
        for start, end in zip(starts, [*starts[1:], len(kernel.code)], strict=True)
    ]
