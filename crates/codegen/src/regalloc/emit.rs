//! Writes the kernel: the function's instructions on real registers, with moves and spill code.
//!
//! What is added here puts SCC and EXEC back, if it changes them.

use std::ops::Range;

use amdgpu_isa::{Form, Format, Gpu, Inst, Mods, Op, Operand, Regs, Value};

use super::bank::{Home, Move};
use super::constraints;
use super::frame::{self, Frame};
use super::program::{External, span};
use super::survey::Survey;
use crate::ir::convention::Reserved;
use crate::ir::mir::allocated::{self, Item, Kernel, constant, scratch_access};
use crate::ir::mir::{self, Bank, Function, Kind, LaneBlockId};

/// The most dwords that one access of scratch memory moves.
const WIDEST_ACCESS: u8 = 4;

/// Why an item is in the kernel.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    /// The index of the function's instruction that the item is, or comes before.
    pub position: u32,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    Inst,
    ScalarMove,
    VectorMove(LaneBlockId),
}

pub(super) struct Emitter<'a> {
    pub function: &'a Function,
    pub survey: &'a Survey,
    pub gpu: Gpu,
    pub frame: &'a Frame,
    /// For each of [`Function::operands`].
    pub operands: &'a [Operand],
    pub kernel: &'a mut Kernel,
    /// For each item, if the checker is to run.
    pub origins: Option<&'a mut Vec<Origin>>,
}

impl Emitter<'_> {
    pub fn emit<'m>(&mut self, mut scalar_moves: &'m [Move], mut vector_moves: &'m [Move]) {
        self.kernel.items.clear();
        self.kernel.blocks.clear();

        for (id, block) in &self.function.blocks {
            let start = self.kernel.items.len() as u32;
            let due =
                |moves: &[Move]| moves.first().filter(|it| it.block == id).map(|it| it.position);
            let mut position = block.insts.start;
            loop {
                let next = [due(scalar_moves), due(vector_moves)].into_iter().flatten().min();
                self.insts(position..next.unwrap_or(block.insts.end));
                let Some(next) = next else { break };
                // Scalars go first, since a vector move may read one that was just reloaded.
                for (bank, moves) in
                    [(Bank::Scalar, &mut scalar_moves), (Bank::Vector, &mut vector_moves)]
                {
                    let is_due = |copy: &&Move| copy.position == next && copy.block == id;
                    let (due, later) = moves.split_at(moves.iter().take_while(is_due).count());
                    self.moves(bank, due);
                    *moves = later;
                }
                position = next;
            }
            let exit = block.exit.without_args();
            let items = start..self.kernel.items.len() as u32;
            self.kernel.blocks.push(allocated::Block { items, exit, loop_depth: block.loop_depth });
        }
        debug_assert!(vector_moves.is_empty(), "a lane block lies outside the block that holds it");
        self.kernel.sgprs = self.frame.sgprs;
        self.kernel.vgprs = self.frame.vgprs;
        self.kernel.agprs = self.frame.agprs;
        self.kernel.first_whole_wave = self.frame.first_whole_wave;
        self.kernel.scratch_bytes = self.frame.scratch_bytes;
    }

    fn insts(&mut self, positions: Range<u32>) {
        let (function, survey) = (self.function, self.survey);
        let insts = function.insts[span(&positions)].iter().zip(&survey.traits[span(&positions)]);
        for ((inst, traits), position) in insts.zip(positions.start..) {
            match inst.kind {
                Kind::Machine(op, form) if !traits.is_copy => {
                    let (defs, srcs) = ([Operand::None; _], [Operand::None; _]);
                    let blank = Inst { op, form, defs, srcs, mods: inst.mods };
                    let Item::Inst(real) = self.kernel.items.push_mut(Item::Inst(blank)) else {
                        unreachable!("it was just added")
                    };
                    fill(&mut real.defs, &self.operands[inst.defs.range()]);
                    fill(&mut real.srcs, &self.operands[inst.srcs.range()]);
                    for index in (1..inst.srcs.range().len()).take_while(|_| traits.may_repeat) {
                        if let Some(earlier) = constraints::repeated_source(function, inst, index) {
                            real.srcs[index] = real.srcs[earlier];
                        }
                    }
                }
                Kind::Pseudo(pseudo) => {
                    let def = *self.operands[inst.defs.range()].first().unwrap_or(&Operand::None);
                    let Mods { imm, tag, .. } = inst.mods;
                    self.kernel.items.push(Item::Pseudo { pseudo, def, imm, tag });
                }
                Kind::Machine(..) | Kind::Entry | Kind::Tuple => {}
            }
            self.attribute(position, Purpose::Inst);
        }
    }

    fn moves(&mut self, bank: Bank, mut moves: &[Move]) {
        while let [first, rest @ ..] = moves {
            let pair = rest.first().filter(|second| second.lane_block == first.lane_block);
            let made = if bank == Bank::Vector && spill_access(first).is_some() {
                self.vector_slots(moves)
            } else if let Some(inst) = pair.and_then(|second| self.paired(bank, first, second)) {
                self.kernel.items.push(Item::Inst(inst));
                2
            } else {
                self.single(bank, first);
                1
            };
            moves = &moves[made..];
            let purpose = first.lane_block.map_or(Purpose::ScalarMove, Purpose::VectorMove);
            self.attribute(first.position, purpose);
        }
    }

    /// One 64-bit move that does the work of two. Both pairs are aligned, so they cannot overlap
    /// in part, and the order of the two does not matter.
    fn paired(&self, bank: Bank, first: &Move, second: &Move) -> Option<Inst> {
        let op = if bank == Bank::Scalar { Op::s_mov_b64 } else { Op::v_mov_b64 };
        if !self.gpu.has(op) {
            return None;
        }
        let starts_pair = matches!(first.to, Home::Register(register) if register % 2 == 0);
        let (low, high) = if starts_pair { (first, second) } else { (second, first) };
        let join = |low: Home, high: Home| match (self.source(bank, low)?, self.source(bank, high)?)
        {
            (Operand::Scalar(low), Operand::Scalar(high)) if low.first < amdgpu_isa::M0 => {
                pair(low, high).map(Operand::Scalar)
            }
            (Operand::Vector(low), Operand::Vector(high)) => pair(low, high).map(Operand::Vector),
            (low, high) => {
                let bits = high.constant_bits(Value::B32)? << 32 | low.constant_bits(Value::B32)?;
                Operand::inline(bits, Value::B64)
            }
        };
        Some(Inst::new(op, &[join(low.to, high.to)?], &[join(low.from, high.from)?]))
    }

    /// What an instruction calls `home`, if it can name it.
    fn source(&self, bank: Bank, home: Home) -> Option<Operand> {
        match home {
            Home::Register(first) => Some(constraints::operand(bank, Regs { first, count: 1 })),
            Home::Accumulator(first) => Some(Operand::Accumulator(Regs { first, count: 1 })),
            Home::External(External::Fixed(operand)) => Some(operand),
            Home::External(External::Operand { index, dword }) => {
                Some(constraints::dword_of(self.operands[index as usize], dword))
            }
            Home::External(External::Undefined) | Home::Slot(_) | Home::Rebuilt { .. } => None,
        }
    }

    fn single(&mut self, bank: Bank, copy: &Move) {
        if let Some((slot, register, is_reload)) = spill_access(copy) {
            return self.scalar_slot(slot, Operand::sgprs(register, 1), is_reload);
        }
        if let (Home::Register(result), Home::Rebuilt { position, base }) = (copy.to, copy.from) {
            return self.repeat(&self.function.insts[position as usize], result, base);
        }
        let [to, from] = [copy.to, copy.from]
            .map(|home| self.source(bank, home).expect("a slot is reached through a register"));
        let op = match (to, from) {
            (Operand::Accumulator(_), Operand::Accumulator(_)) => Op::v_accvgpr_mov_b32,
            (Operand::Accumulator(_), _) => Op::v_accvgpr_write_b32,
            (_, Operand::Accumulator(_)) => Op::v_accvgpr_read_b32,
            (Operand::Vector(_), _) => Op::v_mov_b32,
            _ => Op::s_mov_b32,
        };
        let form = if op == Op::v_accvgpr_mov_b32 { Form::Short } else { Form::Full };
        self.kernel.items.push(Item::Inst(Inst::new(op, &[to], &[from]).with_form(form)));
    }

    fn repeat(&mut self, inst: &mir::Inst, result: u8, base: u8) {
        let Kind::Machine(op, form) = inst.kind else { unreachable!("only arithmetic is rebuilt") };
        let mut srcs = [Operand::None; _];
        fill(&mut srcs, &self.operands[inst.srcs.range()]);
        for (source, original) in srcs.iter_mut().zip(self.function.list(inst.srcs)) {
            if original.part().is_some() {
                *source = Operand::vgprs(base, 1);
            }
        }
        let defs = [Operand::vgprs(result, 1), Operand::None];
        self.kernel.items.push(Item::Inst(Inst { op, form, defs, srcs, mods: inst.mods }));
    }

    /// Makes as many of `moves` as one access of scratch memory can, and returns how many.
    fn vector_slots(&mut self, moves: &[Move]) -> usize {
        let (slot, first, is_reload) = spill_access(&moves[0]).expect("the caller has looked");
        let is_aligned = first.is_multiple_of(self.gpu.vgpr_alignment(2));
        let follows = |&(copy, offset): &(&Move, u8)| {
            let next =
                first.checked_add(offset).map(|it| (slot + u32::from(offset), it, is_reload));
            next.is_some() && spill_access(copy) == next && copy.lane_block == moves[0].lane_block
        };
        let widest = if is_aligned { WIDEST_ACCESS } else { 1 };
        let count = moves.iter().zip(0..widest).take_while(follows).count();
        self.scratch(
            self.frame.vector_base + 4 * slot,
            Regs { first, count: count as u8 },
            is_reload,
        );
        count
    }

    fn scalar_slot(&mut self, slot: u32, register: Operand, is_reload: bool) {
        let (frame, lanes) = (self.frame, self.gpu.wave_size());
        let Some(index) = slot.checked_sub(frame.scalar_spills.in_lanes) else {
            let holder =
                Operand::vgprs((u32::from(frame.first_lane_register) + slot / lanes) as u8, 1);
            let lane = constant(slot % lanes);
            return match is_reload {
                true => self.push(Op::v_readlane_b32, &[register], &[holder, lane]),
                false => self.push(Op::v_writelane_b32, &[holder], &[register, lane, holder]),
            };
        };
        // No lane need be active, so lane 0 is switched on for the purpose.
        let data = Regs { first: (frame.vgprs - 1) as u8, count: 1 };
        let (exec, carrier) = (self.gpu.exec(), Operand::Vector(data));
        let move_mask = if self.gpu.mask_dwords() == 1 { Op::s_mov_b32 } else { Op::s_mov_b64 };
        if !is_reload {
            self.push(Op::v_writelane_b32, &[carrier], &[register, Operand::ZERO, carrier]);
        }
        self.push(move_mask, &[frame.saved_exec], &[exec]);
        self.push(move_mask, &[exec], &[constant(1)]);
        self.scratch(frame.scalar_base + 4 * index, data, is_reload);
        self.push(move_mask, &[exec], &[frame.saved_exec]);
        if is_reload {
            self.push(Op::v_readlane_b32, &[register], &[carrier, Operand::ZERO]);
        }
    }

    fn scratch(&mut self, address: u32, data: Regs, is_reload: bool) {
        let callee = self.function.reserved.filter(|_| self.function.is_callee);
        let (base, offset) = if let Some(reserved) = callee {
            self.in_frame(reserved, address)
        } else if frame::offset_reaches(self.gpu, address) {
            (Operand::None, address as i32)
        } else {
            self.push(Op::s_mov_b32, &[self.frame.address], &[constant(address)]);
            (self.frame.address, 0)
        };
        let inst = scratch_access(Operand::Vector(data), base, offset, is_reload);
        self.kernel.items.push(Item::Inst(inst));
    }

    /// The base and the offset of an address in a callee's frame.
    fn in_frame(&mut self, reserved: Reserved, address: u32) -> (Operand, i32) {
        if i64::from(address) <= i64::from(*self.gpu.offsets(Format::Scratch).end()) {
            return (reserved.frame_base(), address as i32);
        }
        let scc = reserved.temporary(1);
        self.push(Op::s_cselect_b32, &[scc], &[constant(1), Operand::ZERO]);
        self.push(
            Op::s_add_u32,
            &[reserved.address()],
            &[reserved.frame_base(), constant(address)],
        );
        self.push(Op::s_cmp_lg_u32, &[], &[scc, Operand::ZERO]);
        (reserved.address(), 0)
    }

    fn push(&mut self, op: Op, defs: &[Operand], srcs: &[Operand]) {
        self.kernel.items.push(Item::Inst(Inst::new(op, defs, srcs)));
    }

    /// Gives an origin to the items that have none yet.
    fn attribute(&mut self, position: u32, purpose: Purpose) {
        if let Some(origins) = &mut self.origins {
            origins.resize(self.kernel.items.len(), Origin { position, purpose });
        }
    }
}

/// If a move is a store or a reload: its slot, its register, and whether it is a reload.
fn spill_access(copy: &Move) -> Option<(u32, u8, bool)> {
    match (copy.to, copy.from) {
        (Home::Slot(slot), Home::Register(register)) => Some((slot, register, false)),
        (Home::Register(register), Home::Slot(slot)) => Some((slot, register, true)),
        _ => None,
    }
}

#[inline(always)]
fn fill<const LENGTH: usize>(slots: &mut [Operand; LENGTH], operands: &[Operand]) {
    // A loop over both would become a call of `memcpy`.
    for (index, slot) in slots.iter_mut().enumerate() {
        let Some(&operand) = operands.get(index) else { break };
        *slot = operand;
    }
}

fn pair(low: Regs, high: Regs) -> Option<Regs> {
    (low.first.is_multiple_of(2) && high.first == low.first + 1)
        .then_some(Regs { first: low.first, count: 2 })
}
