//! Rewrites vector operations as operations on their lanes.
//!
//! A work-item's registers hold 32 bits, so a vector is only a bundle of them. What is left moves
//! bundles whole (loads, stores, `bitcast`, `select`, `splat`, constants, lane access, matrix and
//! dot operands), or is one packed instruction on a pair of 16-bit lanes or, where the GPU has
//! those, of `f32` lanes.
//!
//! A rewritten value is remembered as its `parts`, so a chain of operations has no packing in between.

mod lanes;
pub(super) mod native;
mod parts;

use crate::gpu::Effect;
use crate::ir::edit::resolve_aliases;
use crate::ir::edit::{
    Emit, Values, branch_arguments, cursor_at, edit_branch_arguments, instructions,
};
use crate::ir::edit::{is_big_endian, little_endian_flags, operands, replace_inst};
use crate::ir::symbols::Symbols;
use crate::{Error, GpuOp, Target};
use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::types::{F16, I32};
use cranelift_codegen::ir::{
    Block, Function, Inst, InstBuilder, InstructionData, Opcode, Type, Value,
};
use parts::Split;

/// `order` has every block, each after its dominators.
pub(crate) fn split(
    func: &mut Function,
    symbols: &mut Symbols,
    order: &[Block],
    target: Target,
) -> Result<(), Error> {
    let (mut split, matrix_types) = (Split::default(), matrix_types(func, symbols));
    // A matrix instruction needs its registers side by side, so its accumulator stays one value.
    let part_type =
        |ty: Type| natural_part(ty).filter(|&part| part != ty && !matrix_types.contains(&ty));
    for &block in &order[1..] {
        split_params(func, block, &mut split, part_type);
    }
    for &block in order {
        let mut next = func.layout.first_inst(block);
        while let Some(inst) = next {
            next = func.layout.next_inst(inst);
            let mut values = func.dfg.inst_args(inst).iter().chain(func.dfg.inst_results(inst));
            if values.any(|&value| func.dfg.value_type(value).is_vector()) {
                let cursor = cursor_at(func, inst);
                let done = Rewriter { cursor, split: &mut split, symbols, inst, target }.rewrite();
                done.map_err(|error| error.at(func, inst))?;
            } else if branch_arguments(func, inst)
                .any(|(arg, _)| func.dfg.value_type(arg).is_vector())
            {
                edit_branch_arguments(func, inst, |func, _, args| {
                    let mut cursor = cursor_at(func, inst);
                    for arg in std::mem::take(args) {
                        let ty = cursor.type_of(arg);
                        args.extend(split.parts(&mut cursor, arg, part_type(ty).unwrap_or(ty)));
                    }
                });
            }
        }
    }
    resolve_aliases(func);
    Ok(())
}

fn matrix_types(func: &Function, symbols: &Symbols) -> Vec<Type> {
    let mut types = Vec::new();
    for inst in instructions(func) {
        if let Some(GpuOp::Matrix(_)) = symbols.op_of(func, inst) {
            for ty in func.dfg.inst_args(inst).iter().map(|&arg| func.dfg.value_type(arg)) {
                types.extend(Some(ty).filter(|ty| !types.contains(ty)));
            }
        }
    }
    types
}

/// The type of the registers that a vector fills.
fn natural_part(ty: Type) -> Option<Type> {
    match ty.lane_bits() {
        _ if !ty.is_vector() => None,
        8 | 16 if ty.bits() <= 32 => Some(ty),
        8 => Some(I32),
        16 => ty.lane_type().by(2),
        _ => Some(ty.lane_type()),
    }
}

fn split_params(
    func: &mut Function,
    block: Block,
    split: &mut Split,
    part_type: impl Fn(Type) -> Option<Type>,
) {
    if func.dfg.block_param_types(block).all(|ty| part_type(ty).is_none()) {
        return;
    }
    let params = Values::from_slice(func.dfg.block_params(block));
    func.dfg.detach_block_params(block);
    for param in params {
        let ty = func.dfg.value_type(param);
        match part_type(ty) {
            None => func.dfg.attach_block_param(block, param),
            Some(part) => {
                let parts =
                    (0..ty.bits() / part.bits()).map(|_| func.dfg.append_block_param(block, part));
                split.record(param, parts.collect());
            }
        }
    }
}

/// Rewrites one instruction that has a vector operand or result.
struct Rewriter<'a> {
    cursor: FuncCursor<'a>,
    split: &'a mut Split,
    symbols: &'a mut Symbols,
    inst: Inst,
    target: Target,
}

impl Rewriter<'_> {
    fn rewrite(mut self) -> Result<(), Error> {
        let args = operands(self.cursor.func, self.inst);
        let result = self.cursor.func.dfg.inst_results(self.inst).first().copied();
        let ty = self.cursor.type_of(result.unwrap_or_else(|| args[0]));
        match (self.result_parts(&args, ty)?, result) {
            (Some(parts), Some(result)) if ty.is_vector() => {
                self.split.record(result, parts);
                self.cursor.func.layout.remove_inst(self.inst);
            }
            (Some(parts), Some(_)) => {
                let value = parts::regroup(&mut self.cursor, &parts, ty);
                replace_inst(self.cursor.func, self.inst, &value);
            }
            (Some(_), None) => self.cursor.func.layout.remove_inst(self.inst),
            (None, _) => {
                for (index, &arg) in args.iter().enumerate() {
                    let whole = self.parts(arg, self.cursor.type_of(arg))[0];
                    self.cursor.func.dfg.inst_args_mut(self.inst)[index] = whole;
                }
            }
        }
        Ok(())
    }

    fn parts(&mut self, value: Value, part: Type) -> Values {
        self.split.parts(&mut self.cursor, value, part)
    }

    fn lanes(&mut self, value: Value) -> Values {
        self.parts(value, self.cursor.type_of(value).lane_type())
    }

    /// The parts of the result, whose type is `ty`, or `None` if the instruction stays.
    fn result_parts(&mut self, args: &[Value], ty: Type) -> Result<Option<Values>, Error> {
        use Opcode::*;
        let data = self.cursor.func.dfg.insts[self.inst];
        let only_moves = native::only_moves(self.cursor.func, self.inst);
        let stored_part = |index: usize| self.split.part_type(self.cursor.func, args[index]);
        Ok(Some(match data.opcode() {
            Load | Store if only_moves => return Ok(None),
            Load | Uload8x8 | Sload8x8 | Uload16x4 | Sload16x4 | Uload32x2 | Sload32x2 => {
                self.load(args[0], ty)
            }
            Store => self.store_big_endian(args[0], args[1]),
            Bitcast if !only_moves => self.bitcast_big_endian(args[0], ty),
            Bitcast => return Ok(stored_part(0).map(|part| self.parts(args[0], part))),
            Extractlane | Insertlane if stored_part(0).is_some() => self.access_lane(args, data),
            Select | SelectSpectreGuard if let Some(part) = stored_part(1).or(stored_part(2)) => {
                self.map(args, part, |this, args| {
                    this.cursor.ins().select(args[0], args[1], args[2])
                })
            }
            _ if only_moves => return Ok(None),
            Call => return Ok(self.operation(args, ty)),
            opcode if native::has_packed_form(self.target, opcode, ty.lane_type()) => {
                match ty.lane_type().by(2) {
                    Some(pair) if pair != ty => self.repeat(args, pair),
                    _ => return Ok(None),
                }
            }
            Bitselect if stored_part(0).is_some_and(|part| part.bits() == ty.lane_bits()) => {
                self.select_by_mask(args, ty)
            }
            Band | Bor | Bxor | Bnot | Bitselect => {
                let is_in_lanes = stored_part(0).is_some_and(|part| part.bits() == ty.lane_bits());
                let by_lane = is_in_lanes || ty.lane_bits() > 32 || ty.bits() < 32;
                self.repeat(args, if by_lane { ty.lane_type().as_int() } else { I32 })
            }
            opcode => self.by_lanes(opcode, args, ty)?,
        }))
    }

    /// Calls `emit` for each part of the vector operands. Scalar operands go to every call.
    fn map(
        &mut self,
        args: &[Value],
        part: Type,
        emit: impl FnMut(&mut Self, &[Value]) -> Value,
    ) -> Values {
        self.map_as(args, |_| part, emit)
    }

    fn map_as(
        &mut self,
        args: &[Value],
        part_of: impl Fn(Type) -> Type,
        mut emit: impl FnMut(&mut Self, &[Value]) -> Value,
    ) -> Values {
        let columns: Vec<Values> = (args.iter().map(|&arg| {
            let ty = self.cursor.type_of(arg);
            self.parts(arg, if ty.is_vector() { part_of(ty) } else { ty })
        }))
        .collect();
        let count = columns.iter().map(Values::len).max().unwrap_or(0);
        let row = |index: usize| {
            columns.iter().map(|parts| parts[index % parts.len()]).collect::<Values>()
        };
        (0..count).map(|index| emit(self, &row(index))).collect()
    }

    /// The same instruction on each part.
    fn repeat(&mut self, args: &[Value], part: Type) -> Values {
        self.map(args, part, |this, args| this.cursor.like(this.inst, part, args))
    }

    fn operation(&mut self, args: &[Value], ty: Type) -> Option<Values> {
        use GpuOp::{ExclusiveScan, FmaxNum, FminNum, Fmuladd, Reduce, Scan};
        let op =
            self.symbols.op_of(self.cursor.func, self.inst).filter(|op| op.maps_over_lanes())?;
        let only_moves = op.effect() == Effect::ReadsLanes
            && !matches!(op, Reduce(_) | Scan(_) | ExclusiveScan(_));
        let part = match op {
            Fmuladd | FminNum | FmaxNum if ty.lane_type() == F16 => natural_part(ty),
            _ if only_moves => Type::int(ty.bits().min(32) as u16),
            _ => None,
        };
        if part == Some(ty) {
            return None;
        }
        let part_of = |ty: Type| part.unwrap_or(ty.lane_type());
        Some(self.map_as(args, part_of, |this, args| {
            this.cursor.op(this.symbols, op, args, part_of(ty))
        }))
    }

    /// Unpacks only the part that holds the lane.
    fn access_lane(&mut self, args: &[Value], data: InstructionData) -> Values {
        let (InstructionData::BinaryImm8 { imm, .. } | InstructionData::TernaryImm8 { imm, .. }) =
            data
        else {
            unreachable!("{data:?} has no lane");
        };
        let lane = self.cursor.type_of(args[0]).lane_type();
        let stored = self.split.part_type(self.cursor.func, args[0]);
        let part = stored.filter(|part| part.bits() > lane.bits()).unwrap_or(lane);
        let mut parts = self.parts(args[0], part);
        let per_part = (part.bits() / lane.bits()) as usize;
        let (outer, inner) = (usize::from(imm) / per_part, usize::from(imm) % per_part);
        let mut lanes = parts::regroup(&mut self.cursor, &parts[outer..=outer], lane);
        let Some(&new) = args.get(1) else { return Values::from_slice(&[lanes[inner]]) };
        lanes[inner] = new;
        parts[outer] = parts::regroup(&mut self.cursor, &lanes, part)[0];
        parts
    }

    fn swap_bytes(&mut self, value: Value) -> Values {
        let lane = self.cursor.type_of(value).lane_type().as_int();
        let lanes = self.parts(value, lane).into_iter();
        lanes
            .map(|bits| if lane.bits() == 8 { bits } else { self.cursor.ins().bswap(bits) })
            .collect()
    }

    /// A big-endian or widening load.
    fn load(&mut self, address: Value, ty: Type) -> Values {
        let data = self.cursor.func.dfg.insts[self.inst];
        let stored = if data.opcode() == Opcode::Load { ty } else { ty.half_width().unwrap_or(ty) };
        let flags = little_endian_flags(self.cursor.func, self.inst);
        let loaded =
            self.cursor.ins().load(stored, flags, address, data.load_store_offset().unwrap_or(0));
        let big_endian = is_big_endian(self.cursor.func, self.inst);
        let lanes = if big_endian { self.swap_bytes(loaded) } else { self.lanes(loaded) };
        let signed =
            matches!(data.opcode(), Opcode::Sload8x8 | Opcode::Sload16x4 | Opcode::Sload32x2);
        lanes.into_iter().map(|lane| self.cursor.resize(ty.lane_type(), lane, signed)).collect()
    }

    fn store_big_endian(&mut self, value: Value, address: Value) -> Values {
        let lanes = self.swap_bytes(value);
        let swapped = self.cursor.vector(&lanes);
        let flags = little_endian_flags(self.cursor.func, self.inst);
        let offset = self.cursor.func.dfg.insts[self.inst].load_store_offset().unwrap_or(0);
        self.cursor.ins().store(flags, swapped, address, offset);
        Values::new()
    }

    /// Lane 0 is the most significant, before and after.
    fn bitcast_big_endian(&mut self, value: Value, ty: Type) -> Values {
        let mut lanes = self.lanes(value);
        lanes.reverse();
        let mut lanes = parts::regroup(&mut self.cursor, &lanes, ty.lane_type());
        lanes.reverse();
        lanes
    }
}
