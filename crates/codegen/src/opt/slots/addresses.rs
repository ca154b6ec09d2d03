//! Follows each slot's address, to find its accesses and whether it is used for anything else.

use cranelift_codegen::entity::{EntitySet, SecondaryMap};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    Function, Inst, InstBuilder, InstructionData, Opcode, StackSlot, Value,
};

use crate::GpuOp;
use crate::analysis::Subject;
use crate::analysis::graph::{Node, Terminator};
use crate::analysis::ranges::Range;
use crate::ir::edit::{Emit, constant, cursor_at, replace_inst};
use crate::ir::memory::PlainAccess;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Address {
    slot: StackSlot,
    /// None if it is computed.
    offset: Option<i32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Offset {
    Known(i64),
    /// A multiple of this power of two.
    Computed(u32),
}

/// A plain load or store of a slot.
#[derive(Clone, Copy)]
pub(super) struct SlotAccess {
    pub plain: PlainAccess,
    pub slot: StackSlot,
    pub offset: Offset,
}

#[derive(Default)]
pub(super) struct Survey {
    /// In the graph's order.
    pub accesses: Vec<SlotAccess>,
    /// The slots that must stay in memory.
    pub kept: EntitySet<StackSlot>,
    /// Whether one stays because its address is stored, perhaps only to another slot.
    pub stores_addresses: bool,
    addresses: SecondaryMap<Value, Option<Address>>,
    /// The instructions that depend on where a slot is.
    placed: Vec<(Inst, StackSlot)>,
    entered: EntitySet<Node>,
}

impl Survey {
    pub fn run(&mut self, subject: Subject) {
        let Subject { func, graph, .. } = subject;
        self.accesses.clear();
        self.kept.clear();
        self.stores_addresses = false;
        self.addresses.clear();
        self.placed.clear();
        self.entered.clear();
        for data in graph.nodes.values() {
            data.insts(func).for_each(|inst| self.visit(subject, inst));
            let Terminator::Jump { target, edge } = data.terminator else { continue };
            let is_first = self.entered.insert(target);
            let repeats = graph.loop_headed_by(target).is_some();
            for (arg, &param) in edge.values(func).zip(func.dfg.block_params(edge.target(func))) {
                let passed = self.addresses[arg];
                if !is_first && self.slot(arg) != self.slot(param) {
                    self.keep(&[arg, param]);
                } else if let Some(Address { slot, offset }) = passed {
                    let agrees = !repeats && (is_first || self.addresses[param] == passed);
                    self.addresses[param] =
                        Some(Address { slot, offset: offset.filter(|_| agrees) });
                }
            }
        }
    }

    fn slot(&self, value: Value) -> Option<StackSlot> {
        self.addresses[value].map(|address| address.slot)
    }

    fn keep(&mut self, values: &[Value]) {
        for address in values.iter().filter_map(|&value| self.addresses[value]) {
            self.kept.insert(address.slot);
        }
    }

    fn visit(&mut self, subject: Subject, inst: Inst) {
        let func = subject.func;
        let mut args = func.dfg.inst_args(inst);
        match func.dfg.insts[inst] {
            InstructionData::StackAddr { stack_slot: slot, offset, .. } => {
                let address = Address { slot, offset: Some(offset.into()) };
                self.addresses[func.dfg.first_result(inst)] = Some(address);
                self.placed.push((inst, slot));
            }
            InstructionData::Store { args: [stored, _], .. } => {
                self.stores_addresses |= self.slot(stored).is_some();
                self.keep(&[stored]);
                args = &args[1..];
            }
            _ => {}
        }
        if let Some(address) = args.iter().find_map(|&arg| self.addresses[arg])
            && self.follow(subject, inst, address).is_none()
        {
            self.keep(args);
        }
    }

    /// Fails if `inst`, whose first address among its operands is this one, needs the slot in memory.
    fn follow(&mut self, subject: Subject, inst: Inst, address: Address) -> Option<()> {
        let Subject { func, symbols, .. } = subject;
        let args = func.dfg.inst_args(inst);
        let inside = |index: usize| self.slot(args[index]) == Some(address.slot);
        let outside = |index: usize| self.slot(args[index]).is_none();
        let number = |index: usize| i32::try_from(constant(func, args[index])?).ok();
        let moved = |by: Option<i32>| address.offset?.checked_add(by?);
        let offset = match func.dfg.insts[inst].opcode() {
            Opcode::Iadd if outside(1) => moved(number(1)),
            Opcode::Iadd if outside(0) => moved(number(0)),
            Opcode::Isub if outside(1) => moved(number(1).and_then(i32::checked_neg)),
            Opcode::Select if outside(0) && inside(1) && inside(2) => {
                address.offset.filter(|_| self.addresses[args[2]] == Some(address))
            }
            Opcode::Ireduce if func.dfg.ctrl_typevar(inst) == I32 => address.offset,
            Opcode::Icmp if inside(0) && inside(1) => {
                self.placed.push((inst, address.slot));
                return Some(());
            }
            Opcode::Call if symbols.op_of(func, inst) == Some(GpuOp::Discard) => {
                self.placed.push((inst, address.slot));
                return Some(());
            }
            Opcode::Call => {
                use GpuOp::{Flat, Freeze, ScratchToFlat};
                matches!(symbols.op_of(func, inst)?, Flat | Freeze | ScratchToFlat).then_some(())?;
                self.placed.push((inst, address.slot));
                address.offset
            }
            _ => return access(subject, inst, address).map(|access| self.accesses.push(access)),
        };
        self.addresses[func.dfg.first_result(inst)] = Some(Address { offset, ..address });
        Some(())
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
                _ if !func.dfg.has_results(inst) => func.layout.remove_inst(inst),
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

fn access(subject: Subject, inst: Inst, address: Address) -> Option<SlotAccess> {
    let Subject { func, ranges, .. } = subject;
    // An `i32` address is in LDS, wherever it came from.
    let is_usable = |it: &PlainAccess| it.is_simple(func) && func.dfg.value_type(it.address) == I64;
    let plain = PlainAccess::of(func, inst).filter(is_usable)?;
    let computed = || {
        let slot_align = 1 << func.sized_stack_slots[address.slot].align_shift.min(2);
        let promised = if plain.flags.aligned() { plain.ty.bytes().min(slot_align) } else { 1 };
        let known = ranges.of(func, plain.address).add(Range::exactly(plain.offset.into()));
        Offset::Computed(promised.max(1 << known.trailing_zeros().min(4)))
    };
    let known = |offset| Offset::Known(i64::from(offset) + i64::from(plain.offset));
    Some(SlotAccess {
        plain,
        slot: address.slot,
        offset: address.offset.map_or_else(computed, known),
    })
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
