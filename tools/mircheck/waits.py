"""Runs LLVM's wait and hazard passes on finished code, and reports whatever they strengthen."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from llvm_tools import Target, llc

PASSES = "si-insert-waitcnts,post-RA-hazard-rec,amdgpu-wait-sgpr-hazards"
LABEL = "label"
NO_BOUND = 1 << 16
RELEASE_VGPRS_MESSAGE = "3"
# The shift and mask of each field of s_waitcnt_depctr.
DEPCTR_FIELDS = {
    "sa_sdst": (0, 1),
    "va_vcc": (1, 1),
    "vm_vsrc": (2, 7),
    "va_ssrc": (8, 1),
    "va_sdst": (9, 7),
    "va_vdst": (12, 15),
}

# An upper bound for each counter, so lower is stronger. No-ops count as negative wait states.
Bounds = dict[str, int]


@dataclass(frozen=True)
class Guarded:
    """An ordinary instruction or a label, with the combined waits in front of it."""

    opcode: str
    bounds: Bounds
    index: int


def waitcnt_fields(target: Target, bits: int) -> dict[str, tuple[int, int]]:
    """The value and the maximum of each counter in an s_waitcnt."""
    if target.cpu.startswith("gfx11"):
        return {"vm": (bits >> 10, 63), "lgkm": (bits >> 4 & 63, 63)}
    lgkm_max = 63 if target.is_rdna else 15
    return {"vm": (bits & 15 | bits >> 14 << 4, 63), "lgkm": (bits >> 8 & lgkm_max, lgkm_max)}


def guarantees(target: Target, opcode: str, operands: str) -> Bounds | None:
    """What a wait or no-op guarantees. None for any other instruction."""
    if not opcode.startswith(("S_WAIT", "S_NOP", "V_NOP")):
        return None
    immediate = re.search(r"(?<![\w$])-?\d+", operands)
    bits = int(immediate[0]) & 0xFFFF if immediate else 0
    if "NOP" in opcode:
        return {opcode[:5].lower(): -(bits + 1)}
    if opcode == "S_WAITCNT":
        fields = waitcnt_fields(target, bits)
    elif opcode == "S_WAITCNT_DEPCTR":
        fields = {
            name: (bits >> shift & mask, mask) for name, (shift, mask) in DEPCTR_FIELDS.items()
        }
    elif opcode.endswith("CNT_DSCNT"):
        counter = opcode.removeprefix("S_WAIT_").removesuffix("_DSCNT").lower()
        fields = {counter: (bits >> 8 & 63, 63), "dscnt": (bits & 63, 63)}
    else:
        return {opcode.split("_")[-1].lower(): bits}
    return {name: value for name, (value, maximum) in fields.items() if value != maximum}


def guarded_instructions(target: Target, lines: list[str]) -> Iterator[Guarded]:
    bounds: Bounds = {}
    index = -1
    for line in lines:
        # A wait before a label does not protect jumps to it.
        if re.match(r"\s*bb\.\d+", line):
            yield Guarded(LABEL, bounds, index + 1)
            bounds = {}
        match = re.match(r"\s+(?:.* = )?([A-Z][A-Z0-9]*_\w+)(.*)", line)
        if not match:
            continue
        index += 1
        opcode, operands = match[1], match[2]
        waited = guarantees(target, opcode, operands)
        if waited is not None:
            for name, bound in waited.items():
                is_nop = "nop" in name
                bounds[name] = (
                    bounds.get(name, 0) + bound if is_nop else min(bound, bounds.get(name, bound))
                )
        elif opcode == "S_SENDMSG":
            # LLVM adds the optional release of VGPRs, and a no-op that only it needs.
            if operands.split(",")[0].strip() != RELEASE_VGPRS_MESSAGE:
                yield Guarded(opcode, bounds, index)
            bounds = {name: bound for name, bound in bounds.items() if name != "s_nop"}
        else:
            yield Guarded(opcode, bounds, index)
            bounds = {}


def findings(target: Target, lines: list[str]) -> Iterator[tuple[int, str]]:
    """The index of each instruction that lacks something in front of it, and what that is."""
    fixed = llc(target, lines, f"-run-pass={PASSES}").decode().split("\nbody:")[1].splitlines()
    pairs = zip(
        guarded_instructions(target, lines), guarded_instructions(target, fixed), strict=False
    )
    for ours, theirs in pairs:
        if ours.opcode != theirs.opcode:
            yield ours.index, f"LLVM inserts {theirs.opcode}"
            return
        missing = {
            name: abs(bound)
            for name, bound in theirs.bounds.items()
            if bound < ours.bounds.get(name, NO_BOUND)
        }
        if missing:
            remark = " (at block end; may be only an optimisation)" if ours.opcode == LABEL else ""
            yield ours.index, f"needs {missing}{remark}"
