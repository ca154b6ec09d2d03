"""Turns machine code back into the MIR that LLVM's late passes work on."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from code_object import Kernel, symbols
from llvm_tools import Decoded, Target, UncheckedError, decode, llc, opcodes

FAMILY_SUFFIX = r"(_(vi|si|ci|gfx\d+a?|gfx9plus|gfx11plus|gfx12plus))+$"
REGISTER_SUFFIX = r"_(vi|ci|gfx9plus|gfx11plus|gfxpre11)(?=_|$)"
# Stands in for a literal that LLVM would encode as an inline constant.
LARGE_LITERAL = "4096"


def scalar_load_name(match: re.Match[str]) -> str:
    dwords = int(match[3]) // 32
    return f"{match[1]}_DWORD" + (f"X{dwords}" if dwords > 1 else "")


# From an encoded opcode's name to the code generator's, tried in order and cumulatively.
RENAMES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"^$", ""),
    (r"_gfx9(0a|40)_vcd$", "_vgprcd_e64"),
    (r"_gfx9(0a|40)_acd$", "_e64"),
    (r"_w(32|64)$", ""),
    (r"_NC_", "_"),
    (r"^V_ADD_CO_CI_", "V_ADDC_"),
    (r"^V_SUB_CO_CI_", "V_SUBB_"),
    (r"^V_SUBREV_CO_CI_", "V_SUBBREV_"),
    (r"^V_(ADDC|SUBB|SUBBREV)_CO_", r"V_\1_"),
    (r"^V_MAD_CO_", "V_MAD_"),
    (r"^V_CTZ_I32_B32", "V_FFBL_B32"),
    (r"^V_CLZ_I32_U32", "V_FFBH_U32"),
    (r"^V_CLS_I32", "V_FFBH_I32"),
    (r"^(BUFFER_ATOMIC)_F(MIN|MAX)_X2", r"\1_\2_F64"),
    (r"_NUM_", "_"),
    (r"_VE$", ""),
    (r"^(V_\w+?)\1", r"\1"),
    (r"^(S_(BUFFER_)?LOAD)_B(\d+)", scalar_load_name),
    (r"^(V_CVT_F32_[FB][PF]8)_e64", r"\1_OP_SEL_e64"),
    (r"_dpp16", "_dpp"),
    (r"_V_\w+?(?=_(t16|fake16))", ""),
]


@dataclass(frozen=True)
class Lifted:
    """Lines of MIR, and the instructions that those which aren't labels came from."""

    lines: list[str]
    instructions: list[Decoded]


def pseudo_opcode(encoded: str, target: Target) -> str:
    table = opcodes()
    if encoded.startswith("V_DUAL_"):
        return encoded
    # A WMMA's result need not be its addend.
    name = re.sub(FAMILY_SUFFIX, "", encoded).replace("_twoaddr", "_threeaddr")
    if encoded.endswith("_gfx9_gfx9"):
        name += "_gfx9"
    if name.startswith("V_CMPX_") and target.is_rdna:
        name = re.sub(r"_(e32|e64)", r"_nosdst_\1", name)
    # RDNA's DPP16 ends in a fetch-inactive operand that the pseudo lacks.
    operands = table[encoded].operands - bool(re.search(r"_dpp(_w\d+)?_gfx1\d", encoded))
    for pattern, replacement in RENAMES:
        name = re.sub(pattern, replacement, name)
        short_capable = re.sub(r"_(e32|e64)$", r"_pseudo_\1", name)
        candidates = [
            name + "_gfx9" if name.startswith("DS_") else "",
            # RDNA4 gave some operations a short form, and with it a second set of pseudos.
            short_capable if encoded.endswith("_gfx12") else "",
            name,
            name + "_e64",
            name + "_e32",
            name.removesuffix("_e64"),
            short_capable,
            name + "_gfx9_e64",
        ]
        for candidate in candidates:
            row = table.get(candidate)
            if row and row.is_pseudo and row.operands == operands:
                return candidate
    raise UncheckedError(f"no pseudo opcode known for {encoded}")


def signed16(operand: str) -> int:
    return (int(operand) + 0x8000 & 0xFFFF) - 0x8000


def branch_target(instruction: Decoded) -> int | None:
    if not instruction.opcode.startswith(("S_BRANCH", "S_CBRANCH")):
        return None
    return instruction.offset + 4 + 4 * signed16(instruction.operands[0])


def number_blocks(instructions: list[Decoded]) -> dict[int, int]:
    """The number of the block that starts at each offset."""
    starts = {0}
    for instruction, before in zip(instructions, [None, *instructions], strict=False):
        is_computed = before is not None and before.opcode.startswith(("S_ADDC", "S_ADD_CO_CI"))
        if instruction.opcode.startswith("S_SETPC") and is_computed:
            raise UncheckedError("computed jumps are not supported")
        destination = branch_target(instruction)
        if destination is not None:
            starts.add(destination)
        if destination is not None or instruction.opcode.startswith(("S_ENDPGM", "S_SETPC")):
            starts.add(instruction.offset + instruction.size)
    return {offset: number for number, offset in enumerate(sorted(starts))}


def has_small_literal(instruction: Decoded) -> bool:
    """Whether it adds half of a distance that happens to fit an inline constant."""
    return bool(re.match(r"s_add\w+ .*, lit\(\w+\)$", instruction.text))


def explicit_operands(instruction: Decoded, opcode: str, target: Target) -> list[str]:
    """The operands as LLVM's MIR verifier wants them."""
    row = opcodes()[opcode]
    operands = [re.sub(REGISTER_SUFFIX, "", operand.lower()) for operand in instruction.operands]
    padding = ["0"] * row.operands
    if "_D16" in opcode and row.definitions and len(operands) < row.operands:
        tied_input = operands[0]
        operands = [*(operands + padding)[: row.operands - 1], tied_input]
    if re.match(r"V_DUAL_\w+_X_(FMAC|DOT2C)", opcode):
        # The disassembler ties both halves to the first result.
        operands[-1] = operands[1]
    if has_small_literal(instruction):
        operands[-1] = LARGE_LITERAL
    if opcode.startswith("S_GETREG"):
        operands[-1] = str(int(operands[-1]) & 0xFFFF)
    if re.match(r"S_SETREG|S_(ADDK|MULK|MOVK|CMOVK|CMPK_\w+)_I32", opcode):
        operands[-1] = str(signed16(operands[-1]))
    if "wavefrontsize64" in target.features and opcode.startswith("V_"):
        for index in range(row.definitions):
            operands[index] = operands[index].replace("$sgpr_null", "$sgpr_null64")
    return (operands + padding)[: row.operands]


def indexed_vector(opcode: str, operands: list[str]) -> list[str]:
    """The vector that a relative move reaches into. Only its start is encoded, so: a pair."""
    if not opcode.startswith("V_MOVREL"):
        return []
    writes = opcode.startswith("V_MOVRELD_")
    first = int(operands[0 if writes else 1].removeprefix("$vgpr"))
    pair = f"$vgpr{first}_vgpr{first + 1}"
    if writes:
        return [f"implicit-def {pair}", f"implicit {pair}(tied-def 4)"]
    return [f"implicit {pair}"]


def mir_line(instruction: Decoded, target: Target, blocks: dict[int, int]) -> str:
    opcode = pseudo_opcode(instruction.opcode, target)
    row = opcodes()[opcode]
    destination = branch_target(instruction)
    if destination is None:
        operands = explicit_operands(instruction, opcode, target)
    else:
        operands = [f"%bb.{blocks[destination]}"]
    if opcode == "S_SETPC_B64":
        return f"  S_SETPC_B64_return {operands[0]}"
    results = ", ".join(operands[: row.definitions]) + " = " if row.definitions else ""
    inputs = operands[row.definitions :]
    inputs += [f"implicit-def ${register}" for register in row.implicit_definitions]
    inputs += [f"implicit ${register}" for register in row.implicit_uses]
    inputs += indexed_vector(opcode, operands)
    return f"  {results}{opcode} {', '.join(inputs)}"


def is_same_load(instruction: Decoded, code: bytes, kernel: Kernel) -> bool:
    """GFX9 encodes an offset in an SGPR in two ways, and `llc` doesn't pick the assembler's."""
    if not re.fullmatch(r"S_LOAD_\w+_SGPR_vi", instruction.opcode):
        return False
    return [other.text for other in decode(kernel.target, code)] == [instruction.text]


def with_calls_as_readers(lines: list[str]) -> list[str]:
    """LLVM's callees wait on entry and ours don't, so a call must read all that is ever loaded."""
    loads = (re.match(r"  (\$\w+) = \w*(LOAD|ATOMIC|DS_)", line) for line in lines)
    uses = ", ".join(sorted({f"implicit {load[1]}" for load in loads if load}))
    return [re.sub(r"S_SWAPPC_B64 .*", f"S_GETPC_B64 {uses}", line) for line in lines]


def lift(kernel: Kernel) -> Lifted:
    """One function's MIR, which LLVM has encoded back to the same instructions."""
    instructions = decode(kernel.target, kernel.code)
    blocks = number_blocks(instructions)
    lines = []
    for instruction in instructions:
        if instruction.offset in blocks:
            lines.append(f"bb.{blocks[instruction.offset]}:")
        lines.append(mir_line(instruction, kernel.target, blocks))

    encoded = llc(kernel.target, lines, "-start-after=branch-relaxation", "-filetype=obj")
    code = symbols(encoded)["kernel"]
    for instruction in instructions:
        size = 4 if has_small_literal(instruction) else instruction.size
        span = slice(instruction.offset, instruction.offset + size)
        if code[span] != kernel.code[span] and not is_same_load(instruction, code[span], kernel):
            raise UncheckedError(
                f"round trip differs at {instruction.offset:#x}: {instruction.text}"
            )
    if len(code) != len(kernel.code):
        raise UncheckedError("round trip adds code at the end")
    return Lifted(with_calls_as_readers(lines), instructions)
