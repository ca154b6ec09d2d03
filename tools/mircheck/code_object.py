"""Finds the kernels in a code object, sharing nothing with the project's own reader."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from llvm_tools import Target, UncheckedError

SYMBOL_TABLE_KINDS = (2, 11)
SYMBOL_BYTES = 24
SECTION_HEADER_BYTES = 64
XNACK_FEATURES = {2: ",-xnack", 3: ",+xnack"}
WAVE32_BYTE, WAVE32_BIT = 57, 4


class Section(NamedTuple):
    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int


@dataclass(frozen=True)
class Kernel:
    name: str
    code: bytes
    target: Target


def symbols(elf: bytes) -> dict[str, bytes]:
    """The contents of each defined symbol."""
    (headers,) = struct.unpack_from("<Q", elf, 40)
    (count,) = struct.unpack_from("<H", elf, 60)
    sections = [
        Section(*struct.unpack_from("<IIQQQQI", elf, headers + SECTION_HEADER_BYTES * index))
        for index in range(count)
    ]
    contents = {}
    for table in (section for section in sections if section.kind in SYMBOL_TABLE_KINDS):
        for entry in range(table.offset, table.offset + table.size, SYMBOL_BYTES):
            name_offset, _, _, index, address, size = struct.unpack_from("<IBBHQQ", elf, entry)
            if 0 < index < len(sections):
                name_start = sections[table.link].offset + name_offset
                name = elf[name_start : elf.index(0, name_start)].decode()
                start = sections[index].offset + address - sections[index].address
                contents[name] = elf[start : start + size]
    return contents


def kernels(cpu: str, elf: bytes) -> Iterator[Kernel]:
    contents = symbols(elf)
    (flags,) = struct.unpack_from("<I", elf, 48)
    xnack = XNACK_FEATURES.get(flags >> 8 & 3, "")
    for symbol, descriptor in contents.items():
        if symbol.endswith(".kd"):
            name = symbol.removesuffix(".kd")
            if not contents.get(name):
                raise UncheckedError(f"no sized function symbol for {name}")
            lanes = 32 if descriptor[WAVE32_BYTE] & WAVE32_BIT else 64
            yield Kernel(name, contents[name], Target(cpu, f"+wavefrontsize{lanes}{xnack}"))
