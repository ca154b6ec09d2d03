"""The LLVM programs that mircheck runs: llc, and a small decoder built on libLLVM."""

import functools
import os
import re
import subprocess
import zlib
from dataclasses import dataclass
from pathlib import Path

DECODER_SOURCE = Path(__file__).resolve().parent / "mcdump.cpp"

MIR_HEADER = """\
--- |
  define amdgpu_kernel void @kernel() { ret void }
...
---
name: kernel
machineFunctionInfo:
  isEntryFunction: true
body: |
"""


class UncheckedError(Exception):
    """The code could not be checked, which is no pass."""


@dataclass(frozen=True)
class Target:
    """A GPU, and the LLVM features that a kernel was compiled with."""

    cpu: str
    features: str

    @property
    def is_rdna(self) -> bool:
        return re.fullmatch(r"gfx1\d\d\w", self.cpu) is not None


@dataclass(frozen=True)
class Opcode:
    """A row of LLVM's instruction table."""

    is_pseudo: bool
    definitions: int
    operands: int
    implicit_uses: list[str]
    implicit_definitions: list[str]


@dataclass(frozen=True)
class Decoded:
    """A machine instruction as LLVM's disassembler sees it."""

    offset: int
    size: int
    opcode: str
    operands: list[str]
    text: str


def run(command: list[str], stdin: bytes = b"") -> bytes:
    """Returns a program's output, or raises the gist of its complaint."""
    process = subprocess.run(command, input=stdin, capture_output=True, check=False)
    if process.returncode != 0:
        complaint = process.stderr.decode()
        verifier_lines = re.findall(r"\*\*\* Bad.*|- instruction.*", complaint)
        raise UncheckedError(" ".join(verifier_lines[:2]) or complaint[:300])
    return process.stdout


@functools.cache
def decoder() -> str:
    """The decoder's path. It is built on first use, into the user's cache folder."""
    checksum = zlib.crc32(DECODER_SOURCE.read_bytes())
    path = Path.home() / ".cache" / "mircheck" / f"mcdump-{checksum:08x}"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        flags = run(["llvm-config-22", "--cxxflags", "--ldflags", "--libs"]).decode().split()
        # Checks may run in parallel, and none must see half a program.
        unfinished = path.with_suffix(f".{os.getpid()}")
        run(["g++", str(DECODER_SOURCE), "-o", str(unfinished), *flags])
        unfinished.replace(path)
    return str(path)


@functools.cache
def opcodes() -> dict[str, Opcode]:
    table = {}
    for line in run([decoder()]).decode().splitlines():
        name, pseudo, definitions, operands, uses, defined = line.split("|")
        table[name] = Opcode(
            pseudo == "1",
            int(definitions),
            int(operands),
            uses.lower().split(),
            defined.lower().split(),
        )
    return table


def decode(target: Target, code: bytes) -> list[Decoded]:
    instructions = []
    for line in run([decoder(), target.cpu, target.features], code).decode().splitlines():
        offset, size, opcode, operands, text = line.split("|", 4)
        instructions.append(Decoded(int(offset), int(size), opcode, operands.split(), text.strip()))
    return instructions


def llc(target: Target, body: list[str], *flags: str) -> bytes:
    """Runs llc on a function called `kernel` with the given lines of MIR."""
    mir = MIR_HEADER + "".join(f"  {line}\n" for line in body) + "...\n"
    machine = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={target.cpu}", f"-mattr={target.features}"]
    return run(["llc-22", *machine, "-x", "mir", "-o", "-", *flags], mir.encode())
