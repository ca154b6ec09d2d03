//! Follows each slot's address, to find its accesses and whether it is used for anything else.

use crate::GpuOp;
use crate::analysis::arithmetic::LowBits;
use crate::analysis::uses::{User, Uses};
use crate::ir::edit::{
    Emit, branch_arguments, cursor_at, instructions, is_big_endian, replace_inst,
};
use crate::ir::symbols::Symbols;
use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::{EntitySet, SecondaryMap};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{
    Function, Inst, InstBuilder, InstructionData, Opcode, StackSlot, Type, Value,
};

#[derive(Clone, Copy, PartialEq, Eq)]
struct Address {
    slot: StackSlot,
    offset: LowBits,
}

/// A plain load or store of a slot.
#[derive(Clone, Copy)]
pub(super) struct SlotAccess {
    pub inst: Inst,
    pub slot: StackSlot,
    pub offset: LowBits,
    /// The type in memory.
    pub ty: Type,
}

#[derive(Default)]
pub(super) struct Survey {
    /// Block by block, in reverse postorder.
    pub accesses: Vec<SlotAccess>,
    /// The slots that must stay in memory.
    pub kept: EntitySet<StackSlot>,
    addresses: SecondaryMap<Value, Option<Address>>,
    /// The instructions that depend on where a slot is.
    placed: Vec<(Inst, StackSlot)>,
}

impl Survey {
    pub fn of(
        func: &Function,
        symbols: &Symbols,
        domtree: &DominatorTree,
        uses: &mut Uses,
    ) -> Self {
        let mut survey = Self::default();
        uses.compute(func);
        survey.follow_addresses(func, symbols, uses);
        for inst in domtree.cfg_rpo().flat_map(|&block| func.layout.block_insts(block)) {
            for (value, param) in branch_arguments(func, inst) {
                if survey.slot(value) != survey.slot(param) {
                    survey.keep(&[value, param]);
                }
            }
            let mut args = func.dfg.inst_args(inst);
            if let InstructionData::Store { .. } = func.dfg.insts[inst] {
                survey.keep(&args[..1]);
                args = &args[1..];
            }
            if let Some(slot) = args.iter().find_map(|&arg| survey.slot(arg))
                && !survey.accepts(func, symbols, inst, slot)
            {
                survey.keep(args);
            }
        }
        survey
    }

    fn slot(&self, value: Value) -> Option<StackSlot> {
        self.addresses[value].map(|address| address.slot)
    }

    fn keep(&mut self, values: &[Value]) {
        for address in values.iter().filter_map(|&value| self.addresses[value]) {
            self.kept.insert(address.slot);
        }
    }

    /// Where two slots meet the first one stays, and `accepts` then keeps both in memory.
    fn follow_addresses(&mut self, func: &Function, symbols: &Symbols, uses: &Uses) {
        let mut pending = Vec::new();
        for inst in instructions(func) {
            if let InstructionData::StackAddr { stack_slot: slot, offset, .. } =
                func.dfg.insts[inst]
            {
                let offset = LowBits::exactly(offset.into());
                pending.push((func.dfg.first_result(inst), Address { slot, offset }));
                self.placed.push((inst, slot));
            }
        }
        while let Some((value, mut address)) = pending.pop() {
            if let Some(known) = self.addresses[value] {
                address.offset = known.offset.join(address.offset);
                if address.slot != known.slot || address == known {
                    continue;
                }
            }
            self.addresses[value] = Some(address);
            pending.extend(uses.users(value).filter_map(|user| match user {
                User::Param(param) => Some((param, address)),
                User::Inst(inst) => {
                    let offset = address.offset.plus(displacement(func, symbols, inst, value)?);
                    Some((func.dfg.first_result(inst), Address { offset, ..address }))
                }
            }));
        }
    }

    /// Whether `inst`, which has an address in `slot` as an operand, can do without memory.
    fn accepts(&mut self, func: &Function, symbols: &Symbols, inst: Inst, slot: StackSlot) -> bool {
        let args = func.dfg.inst_args(inst);
        let (inside, outside) =
            (|i: usize| self.slot(args[i]) == Some(slot), |i: usize| self.slot(args[i]).is_none());
        let is_placed = match func.dfg.insts[inst].opcode() {
            Opcode::Iadd => return outside(0) || outside(1),
            Opcode::Isub => return outside(1),
            Opcode::Select => return outside(0) && inside(1) && inside(2),
            Opcode::Icmp => inside(0) && inside(1),
            Opcode::Ireduce => return displacement(func, symbols, inst, args[0]).is_some(),
            Opcode::Call => displacement(func, symbols, inst, args[0]).is_some(),
            _ => {
                let access =
                    self.addresses[args[args.len() - 1]].and_then(|to| access(func, inst, to));
                self.accesses.extend(access);
                return access.is_some();
            }
        };
        self.placed.extend(is_placed.then_some((inst, slot)));
        is_placed
    }

    /// Puts each promoted slot at address 0, so that its address arithmetic computes offsets. Says
    /// whether there was one.
    pub fn turn_addresses_into_offsets(&self, func: &mut Function) -> bool {
        let promoted = || self.placed.iter().filter(|(_, slot)| !self.kept.contains(*slot));
        for &(inst, slot) in promoted() {
            func.sized_stack_slots[slot].size = 0;
            match func.dfg.insts[inst] {
                InstructionData::StackAddr { offset, .. } => {
                    func.replace(inst).iconst(I64, i64::from(offset));
                }
                // An address below the slot is now negative.
                InstructionData::IntCompare { cond, args, .. } => {
                    func.replace(inst).icmp(signed(cond), args[0], args[1]);
                }
                _ => {
                    let ty = func.dfg.value_type(func.dfg.first_result(inst));
                    let operand = func.dfg.inst_args(inst)[0];
                    let offset = cursor_at(func, inst).resize(ty, operand, true);
                    replace_inst(func, inst, &[offset]);
                }
            }
        }
        promoted().next().is_some()
    }
}

/// How far the result of `inst` is from its operand `address`, if it is an address too.
fn displacement(func: &Function, symbols: &Symbols, inst: Inst, address: Value) -> Option<LowBits> {
    let args = func.dfg.inst_args(inst);
    let is_same = match func.dfg.insts[inst].opcode() {
        Opcode::Iadd => return Some(LowBits::of(func, args[usize::from(args[0] == address)])),
        Opcode::Isub if args[0] == address => return Some(LowBits::of(func, args[1]).negated()),
        Opcode::Select => args[1..].contains(&address),
        Opcode::Ireduce => func.dfg.ctrl_typevar(inst) == I32,
        _ => matches!(
            symbols.op_of(func, inst)?,
            GpuOp::Flat | GpuOp::FlatToScratch | GpuOp::ScratchToFlat
        ),
    };
    is_same.then_some(LowBits::exactly(0))
}

fn access(func: &Function, inst: Inst, address: Address) -> Option<SlotAccess> {
    let (data, args) = (&func.dfg.insts[inst], func.dfg.inst_args(inst));
    let ty = match data.opcode() {
        Opcode::Load | Opcode::Store => func.dfg.ctrl_typevar(inst),
        Opcode::Uload8 | Opcode::Sload8 | Opcode::Istore8 => I8,
        Opcode::Uload16 | Opcode::Sload16 | Opcode::Istore16 => I16,
        Opcode::Uload32 | Opcode::Sload32 | Opcode::Istore32 => I32,
        _ => return None,
    };
    // An `i32` address is in LDS, wherever it came from.
    if is_big_endian(func, inst) || func.dfg.value_type(args[args.len() - 1]) != I64 {
        return None;
    }
    let mut offset = address.offset.plus(LowBits::exactly(data.load_store_offset()?.into()));
    if func.dfg.mem_flags[data.memflags()?].aligned() {
        let slot_align = func.sized_stack_slots[address.slot].align_shift.into();
        let promised = ty.bytes().min(4).ilog2().min(slot_align);
        if offset.known < promised {
            offset = LowBits { bits: 0, known: promised };
        }
    }
    Some(SlotAccess { inst, slot: address.slot, offset, ty })
}

fn signed(condition: IntCC) -> IntCC {
    match condition {
        IntCC::UnsignedLessThan => IntCC::SignedLessThan,
        IntCC::UnsignedLessThanOrEqual => IntCC::SignedLessThanOrEqual,
        IntCC::UnsignedGreaterThan => IntCC::SignedGreaterThan,
        IntCC::UnsignedGreaterThanOrEqual => IntCC::SignedGreaterThanOrEqual,
        other => other,
    }
}
