//! What makes two instructions compute the same.

use std::hash::{BuildHasher, Hash, Hasher};

use cranelift_codegen::entity::packed_option::ReservedValue;
use cranelift_codegen::ir::condcodes::CondCode;
use cranelift_codegen::ir::{Function, Inst, InstructionData, Opcode, Type, Value, types};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::GpuOp;
use crate::analysis::graph::Node;
use crate::analysis::ranges::Ranges;
use crate::ir::promises::NoWrap;
use crate::ir::symbols::Symbols;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Key {
    /// One that promises more can't stand for one that promises less.
    Plain(InstructionData, Type, NoWrap),
    Operation(GpuOp, [Value; 4], Type),
    /// The few operations with more operands are not merged, which keeps every key small.
    Alone(Inst),
}

/// The derived one takes a step for each field and tag.
impl Hash for Key {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        use InstructionData::{Binary, BinaryImm8, IntCompare, Ternary, Unary, UnaryImm};
        let mix = |opcode: Opcode, first: Value, second: Value| {
            (u64::from(first.as_u32()) << 36 ^ u64::from(second.as_u32()) << 8) + opcode as u64
        };
        match *self {
            Self::Plain(Binary { opcode, args } | IntCompare { opcode, args, .. }, ..) => {
                state.write_u64(mix(opcode, args[0], args[1]));
            }
            Self::Plain(Unary { opcode, arg }, ..) => state.write_u64(mix(opcode, arg, arg)),
            Self::Plain(BinaryImm8 { opcode, arg, imm }, ..) => {
                state.write_u64(mix(opcode, arg, Value::from_u32(imm.into())));
            }
            Self::Plain(Ternary { opcode, args }, ..) => {
                state.write_u64(mix(opcode, args[0], args[1]));
                state.write_u32(args[2].as_u32());
            }
            Self::Plain(UnaryImm { imm, .. }, ..) => state.write_i64(imm.bits()),
            Self::Plain(data, ..) => Hash::hash(&data, state),
            Self::Operation(op, args, _) => (op, args).hash(state),
            Self::Alone(inst) => inst.hash(state),
        }
    }
}

impl Key {
    #[inline]
    pub fn of(func: &Function, symbols: &Symbols, inst: Inst) -> Self {
        let result = func.dfg.inst_results(inst).first();
        let ty = result.map_or(types::INVALID, |&result| func.dfg.value_type(result));
        match func.dfg.insts[inst] {
            InstructionData::Call { func_ref, .. } => {
                let (mut args, given) = ([Value::reserved_value(); 4], func.dfg.inst_args(inst));
                let Some(room) = args.get_mut(..given.len()) else { return Self::Alone(inst) };
                room.copy_from_slice(given);
                Self::Operation(symbols.op(func_ref), args, ty)
            }
            data => Self::Plain(data, ty, symbols.promises.no_wrap[inst]),
        }
    }
}

/// The latest instruction with each key, and its node. A key is hashed only once.
#[derive(Default)]
pub(super) struct Known(HashTable<(Key, (Inst, Node))>);

impl Known {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Also gives the key's hash.
    #[inline(always)]
    pub fn find(&self, key: &Key) -> (u64, Option<(Inst, Node)>) {
        let hash = FxBuildHasher.hash_one(key);
        (hash, self.0.find(hash, |entry| entry.0 == *key).map(|entry| entry.1))
    }

    #[inline(always)]
    pub fn note(&mut self, hash: u64, key: Key, place: (Inst, Node), was_found: bool) {
        match was_found.then(|| self.0.find_mut(hash, |entry| entry.0 == key)).flatten() {
            Some(entry) => entry.1 = place,
            None => _ = self.0.insert_unique(hash, (key, place), |it| FxBuildHasher.hash_one(it.0)),
        }
    }
}

/// Where operands may change places, puts a constant last. Others keep the order that they were
/// given in, since the rules fuse what is written together.
#[inline]
pub(super) fn order_operands(func: &mut Function, ranges: &Ranges, inst: Inst) {
    use Opcode::*;
    let is_constant = |value| ranges.of(func, value).constant().is_some();
    func.dfg.insts[inst] = match func.dfg.insts[inst] {
        InstructionData::Binary {
            opcode: opcode @ (Iadd | Imul | Band | Bor | Bxor | Smin | Smax | Umin | Umax),
            args: [left, right],
        } if is_constant(left) => InstructionData::Binary { opcode, args: [right, left] },
        InstructionData::IntCompare { opcode, args: [left, right], cond } if is_constant(left) => {
            InstructionData::IntCompare { opcode, args: [right, left], cond: cond.swap_args() }
        }
        _ => return,
    };
}
