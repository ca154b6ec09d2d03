//! The range of an instruction's result, from those of its operands. Constants give a constant.

use cranelift_codegen::ir::{Function, Inst, InstructionData, Opcode, Value};

use super::Range;
use crate::ir::division::Division;
use crate::ir::promises::NoWrap;
use crate::ir::symbols::{Symbol, Symbols};
use crate::{Axis, GpuOp};

/// The least alignment of a stack slot.
const SLOT_ALIGN_SHIFT: u8 = 3;

/// `inst` has one result, an integer of that many `bits`.
pub(crate) fn transfer(
    func: &Function,
    symbols: &Symbols,
    inst: Inst,
    bits: u32,
    of: impl Fn(Value) -> Range,
) -> Range {
    use InstructionData as Data;
    let width = |value| func.dfg.value_type(value).bits();
    let is_narrow = |value| super::width_of(func.dfg.value_type(value)).is_some();
    let range = match func.dfg.insts[inst] {
        Data::UnaryImm { imm, .. } => Range::exactly(imm.sign_extend_from_width(bits).bits()),
        Data::Binary { opcode, args: [left, right] } => {
            let promise = symbols.promises.no_wrap[inst];
            match Division::of(func, symbols, inst) {
                Some(division) => divide(division, bits, of(left), of(right)),
                None => binary(opcode, bits, promise, of(left), of(right)),
            }
        }
        Data::Unary { opcode, arg } if is_narrow(arg) => unary(opcode, width(arg), of(arg)),
        Data::IntCompare { cond, args: [left, right], .. } if is_narrow(left) => {
            let outcome = of(left).compare(cond, of(right));
            outcome.map_or(Range::TRUTH, |holds| Range::exactly(holds.into()))
        }
        Data::IntCompare { .. } | Data::FloatCompare { .. } => Range::TRUTH,
        Data::Ternary { opcode: Opcode::Select, args: [condition, then, otherwise] } => {
            match of(condition).truth() {
                Some(holds) => of(if holds { then } else { otherwise }),
                None => of(then).join(of(otherwise)),
            }
        }
        Data::Ternary { opcode: Opcode::Bitselect, args: [mask, set, clear] } => {
            of(mask).and(of(set)).or(of(mask).not().and(of(clear)))
        }
        Data::Load { opcode, .. } => match opcode {
            Opcode::Uload8 => Range::between(0, u8::MAX.into()),
            Opcode::Uload16 => Range::between(0, u16::MAX.into()),
            Opcode::Uload32 => Range::between(0, u32::MAX.into()),
            Opcode::Sload8 => Range::of_width(8),
            Opcode::Sload16 => Range::of_width(16),
            Opcode::Sload32 => Range::of_width(32),
            _ => Range::of_width(bits),
        },
        Data::StackAddr { stack_slot, offset, .. } => {
            let shift = func.sized_stack_slots[stack_slot].align_shift.clamp(SLOT_ALIGN_SHIFT, 4);
            Range::multiple_of(1 << shift).add(Range::exactly(offset.into()))
        }
        Data::UnaryGlobalValue { global_value, .. } => match symbols.symbol(global_value) {
            Symbol::Input(op) => input(symbols, op),
            Symbol::Variable(_) => Range::of_width(bits),
        },
        Data::Call { .. } => operation(func, symbols, inst, bits, of),
        _ => Range::of_width(bits),
    };
    range.wrap(bits)
}

fn binary(opcode: Opcode, bits: u32, promise: NoWrap, left: Range, right: Range) -> Range {
    let amount = || right.and(Range::exactly(i64::from(bits) - 1));
    let exact = |left: Range, right: Range| match opcode {
        Opcode::Iadd => left.add(right),
        Opcode::Isub => left.subtract(right),
        Opcode::Imul => left.multiply(right),
        _ => left.shift_left(amount()),
    };
    let rotated = |by: fn(u32, u32) -> u32| match (left.unsigned(bits).constant(), right.constant())
    {
        (Some(number), Some(amount)) => {
            let (number, amount) = (number as u64, by(amount as u32, bits) % bits);
            Range::exactly((number << amount | number >> ((bits - amount) % bits)) as i64)
        }
        _ => Range::ANY,
    };
    match opcode {
        Opcode::Iadd | Opcode::Isub | Opcode::Imul | Opcode::Ishl => {
            let (result, all) = (exact(left, right), Range::of_width(bits));
            if promise.contains(NoWrap::SIGNED) {
                result.promised_within(all.min, all.max)
            } else if promise.contains(NoWrap::UNSIGNED)
                && opcode == Opcode::Isub
                && (bits < 64 || left.min >= 0)
            {
                exact(left.unsigned(bits), right.unsigned(bits)).promised_within(0, i64::MAX)
            } else {
                result
            }
        }
        Opcode::Band => left.and(right),
        Opcode::Bor => left.or(right),
        Opcode::Bxor => left.xor(right),
        Opcode::Ushr => left.unsigned(bits).shift_right_unsigned(amount()),
        Opcode::Sshr => left.shift_right_signed(amount()),
        Opcode::Rotl => rotated(|amount, _| amount),
        Opcode::Rotr => rotated(|amount, bits| bits - amount % bits),
        Opcode::Smin => left.min_signed(right),
        Opcode::Smax => left.max_signed(right),
        Opcode::Umin => left.min_unsigned(right),
        Opcode::Umax => left.max_unsigned(right),
        Opcode::Umulhi => left.high_product(right, bits),
        Opcode::Smulhi if bits < 64 => {
            left.multiply(right).shift_right_signed(Range::exactly(bits.into()))
        }
        _ => Range::ANY,
    }
}

fn divide(division: Division, bits: u32, dividend: Range, divisor: Range) -> Range {
    let (top, bottom) = (dividend.unsigned(bits), divisor.unsigned(bits));
    match (division.is_signed, division.is_remainder) {
        (true, false) => dividend.divide_signed(divisor),
        (true, true) => dividend.remainder_signed(divisor),
        (false, false) => top.divide_unsigned(bottom),
        (false, true) => top.remainder_unsigned(bottom),
    }
}

/// The operand has that many `bits`.
fn unary(opcode: Opcode, bits: u32, operand: Range) -> Range {
    let (negated, unused) = (|| Range::exactly(0).subtract(operand), 64 - bits);
    let count = |count: fn(u64, u32) -> u32| match operand.unsigned(bits).constant() {
        Some(number) => Range::exactly(count(number as u64, unused).into()),
        None => Range::between(0, bits.into()),
    };
    let reorder = |reorder: fn(u64) -> u64| {
        Range::with_bits(reorder(operand.zeros) >> unused, reorder(operand.ones) >> unused)
    };
    match opcode {
        Opcode::Sextend | Opcode::Ireduce => operand,
        Opcode::Uextend => operand.unsigned(bits),
        Opcode::Bnot => operand.not(),
        Opcode::Ineg => negated(),
        // The least integer is its own magnitude.
        Opcode::Iabs if operand.min > Range::of_width(bits).min => {
            operand.max_signed(negated()).promised_within(0, i64::MAX)
        }
        Opcode::Bmask => match operand.truth() {
            Some(holds) => Range::exactly(-i64::from(holds)),
            None => Range::between(-1, 0),
        },
        Opcode::Clz => count(|number, unused| number.leading_zeros() - unused),
        Opcode::Ctz => count(|number, unused| number.trailing_zeros().min(64 - unused)),
        Opcode::Popcnt => count(|number, _| number.count_ones()),
        Opcode::Bswap => reorder(u64::swap_bytes),
        Opcode::Bitrev => reorder(u64::reverse_bits),
        _ => Range::ANY,
    }
}

fn input(symbols: &Symbols, op: GpuOp) -> Range {
    let extent = |axis: Axis| i64::from(symbols.promises.workgroup_extents[axis as usize]);
    match op {
        GpuOp::WorkitemId(axis) => Range::between(0, extent(axis) - 1),
        GpuOp::WorkgroupSize(axis) => Range::between(1, extent(axis)),
        GpuOp::WaveId => Range::between(0, 31),
        GpuOp::LaneId => Range::between(0, i64::from(symbols.promises.wave_size) - 1),
        _ => Range::ANY,
    }
}

fn operation(
    func: &Function,
    symbols: &Symbols,
    inst: Inst,
    bits: u32,
    of: impl Fn(Value) -> Range,
) -> Range {
    let operand = |index: usize| of(func.dfg.inst_args(inst)[index]);
    if let Some(division) = Division::of(func, symbols, inst) {
        return divide(division, bits, operand(0), operand(1));
    }
    let low_24 = |index| operand(index).wrap(24);
    match symbols.op_of(func, inst) {
        Some(GpuOp::AtMost) if operand(1).min >= 0 => operand(0).promised_within(0, operand(1).max),
        Some(GpuOp::AtMost | GpuOp::Flat | GpuOp::Global) => operand(0),
        Some(GpuOp::Freeze) if bits == 8 && operand(0).is_within(0, 1) => operand(0),
        Some(GpuOp::Freeze) => operand(0).constant().map_or(Range::ANY, Range::exactly),
        Some(GpuOp::Any | GpuOp::All | GpuOp::Fclass | GpuOp::IsLds | GpuOp::IsScratch) => {
            Range::TRUTH
        }
        Some(GpuOp::Mbcnt) => Range::between(0, i64::from(symbols.promises.wave_size) - 1),
        Some(GpuOp::MulI24) => low_24(0).multiply(low_24(1)),
        Some(GpuOp::MulU24) => low_24(0).unsigned(24).multiply(low_24(1).unsigned(24)),
        _ => Range::ANY,
    }
}
