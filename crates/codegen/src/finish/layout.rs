//! Turns a kernel's exits and pseudo-instructions into instructions.
//!
//! Needs an allocated kernel. Leaves [`Code`]: real instructions only, in blocks that have their
//! places in memory.
//!
//! A jump to the next block in memory costs nothing, and a branch is inverted where that lets it
//! fall through. All traps share one block after the kernel's own, so a check that passes costs
//! one branch that is not taken.

use std::mem;

use amdgpu_isa::{Gpu, Inst, M0, Op, Operand, Tag};
use cranelift_codegen::entity::EntityRef;

use super::code::{Block, Code, Role, Step, leaves_function, writes};
use super::indexed;
use super::order::Orderer;
use crate::ir::mir::allocated::{Exit, Item, Kernel};
use crate::ir::mir::{BlockId, Condition, Drain, Pseudo, is_relative_move, is_row_swap};

/// What the runtime's trap handler takes as a fault of the kernel.
const FATAL_TRAP: i32 = 2;

#[derive(Default)]
pub(crate) struct Layout {
    orderer: Orderer,
    surroundings: Vec<Surroundings>,
}

#[derive(Clone, Copy, Default)]
struct Surroundings {
    next_in_memory: Option<BlockId>,
    /// For a loop's header, the last block that goes back to it.
    latch: Option<BlockId>,
    /// Whether a branch from an earlier block names this one, or the wave falls into it.
    is_entered: bool,
}

impl Layout {
    pub fn run(&mut self, gpu: Gpu, kernel: &Kernel, code: &mut Code) {
        code.steps.clear();
        code.blocks.clear();
        code.order.clear();
        code.order.extend(self.orderer.run(kernel));
        self.survey(kernel, &code.order);

        let surroundings = &mut self.surroundings;
        let (drain, traps) = (Drain::default(), false);
        let mut writer = Writer { gpu, kernel, code, surroundings, drain, traps };
        for id in kernel.blocks.keys() {
            writer.block(id);
        }
        if writer.traps {
            writer.trap_blocks();
        }
    }

    fn survey(&mut self, kernel: &Kernel, order: &[BlockId]) {
        self.surroundings.clear();
        self.surroundings.resize(order.len(), Surroundings::default());
        self.surroundings[0].is_entered = true;
        for pair in order.windows(2) {
            self.surroundings[pair[0].index()].next_in_memory = Some(pair[1]);
        }
        for (id, block) in kernel.blocks.iter() {
            for header in block.exit.targets().filter(|&target| target <= id) {
                self.surroundings[header.index()].latch = Some(id);
            }
        }
    }
}

struct Writer<'a> {
    gpu: Gpu,
    kernel: &'a Kernel,
    code: &'a mut Code,
    surroundings: &'a mut [Surroundings],
    /// Goes with the next step.
    drain: Drain,
    traps: bool,
}

impl Writer<'_> {
    fn block(&mut self, id: BlockId) {
        let block = &self.kernel.blocks[id];
        let start = self.code.steps.len();
        for item in self.kernel.items_of(block) {
            match *item {
                Item::Inst(inst) if is_relative_move(inst.op) => self.relative_move(start, &inst),
                Item::Inst(mut inst)
                    if inst.op.info().loads_to_lds() || inst.op == Op::s_sendmsg =>
                {
                    let (m0, index) =
                        (Operand::sgprs(M0, 1), usize::from(inst.op != Op::s_sendmsg));
                    let source = mem::replace(&mut inst.srcs[index], m0);
                    self.push(Inst::new(Op::s_mov_b32, &[m0], &[source]), Role::Plain);
                    self.push(inst, Role::Plain);
                }
                Item::Inst(inst) if is_row_swap(inst.op) => {
                    let pair = inst.defs[0].vector_range().expect("it was given two VGPRs");
                    let rows = [0, 1].map(|index| Operand::vgprs((pair.start + index) as u8, 1));
                    self.push(Inst::new(inst.op, &rows, &rows), Role::Plain);
                }
                Item::Inst(inst) => self.push(inst, Role::Plain),
                Item::Pseudo { pseudo, def, imm, tag } => {
                    let first = self.code.steps.len();
                    self.pseudo(pseudo, def, imm);
                    self.code.steps[first..].iter_mut().for_each(|step| step.inst.mods.tag = tag);
                }
            }
        }
        let returns =
            self.code.steps[start..].last().is_some_and(|it| it.inst.op == Op::s_setpc_b64);
        let falls_into = if returns { None } else { self.exit(id, block.exit) };
        if self.drain != Drain::default() {
            self.push_step(Step::marker(Role::Marker));
        }
        self.code.blocks.push(Block { steps: start..self.code.steps.len(), falls_into });
    }

    /// The block's steps begin at `start`.
    fn relative_move(&mut self, start: usize, inst: &Inst) {
        const SEARCHED: usize = 16;
        let (before, relative, after) = indexed::expand(self.gpu, inst);
        let mut recent =
            self.code.steps[start..].iter().rev().take(SEARCHED).map(|step| &step.inst);
        let changes = |it: &&Inst| {
            writes(it, before.defs[0]) || writes(it, before.srcs[0]) || leaves_function(it)
        };
        if after.is_some() || recent.find(changes) != Some(&before) {
            self.push(before, Role::Plain);
        }
        self.push(relative, Role::Indexed);
        after.into_iter().for_each(|after| self.push(after, Role::Plain));
    }

    fn pseudo(&mut self, pseudo: Pseudo, def: Operand, imm: i32) {
        match pseudo {
            Pseudo::Drain(drain) => {
                self.drain.loads |= drain.loads;
                self.drain.stores |= drain.stores;
                self.drain.lds |= drain.lds;
                self.drain.scalar_loads |= drain.scalar_loads;
            }
            Pseudo::LdsLoads(note) => self.push_step(Step::marker(Role::LdsLoads(note))),
            Pseudo::TrapIf(condition) => {
                self.traps = true;
                self.branch(branch_on(condition), self.kernel.blocks.next_key());
            }
            Pseudo::AddressOf(variable) => self.address_of(variable, def, imm),
            Pseudo::Call(function, reserved) => {
                let target = reserved.temporary(2);
                self.address_of(function, target, 0);
                self.leave(Inst::new(Op::s_swappc_b64, &[reserved.return_address()], &[target]));
            }
            Pseudo::Return(reserved) => {
                self.leave(Inst::new(Op::s_setpc_b64, &[], &[reserved.return_address()]));
            }
        }
    }

    /// Nothing is in flight where one function hands over to another.
    fn leave(&mut self, jump: Inst) {
        self.drain = Drain { loads: true, stores: true, lds: true, scalar_loads: true };
        self.push(jump, Role::Plain);
    }

    fn address_of(&mut self, variable: u32, def: Operand, offset: i32) {
        let Operand::Scalar(pair) = def else { unreachable!("an address is a scalar pair") };
        let halves = [0, 1].map(|half| Operand::sgprs(pair.first + half, 1));
        self.push(Inst::new(Op::s_getpc_b64, &[def], &[]), Role::Plain);
        if self.gpu.features().getpc_needs_sign_extension {
            self.push(Inst::new(Op::s_sext_i32_i16, &halves[1..], &halves[1..]), Role::Plain);
        }
        for (op, high) in [(Op::s_add_u32, false), (Op::s_addc_u32, true)] {
            let half = halves[usize::from(high)];
            let add = Inst::new(op, &[half], &[half, Operand::Literal(offset as u32)]);
            self.push(add, Role::AddDistance { variable, high });
        }
    }

    /// Returns the block that the wave falls into.
    fn exit(&mut self, from: BlockId, exit: Exit) -> Option<BlockId> {
        let here = self.surroundings[from.index()];
        match exit {
            // Every jump here became an `s_endpgm` of its own.
            Exit::End if self.only_ends(from) && !here.is_entered => None,
            Exit::End => self.end(),
            Exit::Jump(target) => self.jump(from, target),
            Exit::Branch { condition, taken, other } => {
                // With two jumps to choose from, staying in a loop should take only one.
                let invert = here.next_in_memory == Some(taken)
                    || here.next_in_memory != Some(other) && other <= from;
                if invert {
                    self.enter(branch_on(condition.inverse()), other);
                    self.jump(from, taken)
                } else {
                    self.enter(branch_on(condition), taken);
                    self.jump(from, other)
                }
            }
        }
    }

    fn jump(&mut self, from: BlockId, target: BlockId) -> Option<BlockId> {
        if let Some(latch) = self.surroundings[target.index()].latch.filter(|_| from < target) {
            self.push_step(Step::marker(Role::LoopEntry { header: target, latch }));
        }
        if self.surroundings[from.index()].next_in_memory == Some(target) {
            self.surroundings[target.index()].is_entered = true;
            Some(target)
        } else if self.only_ends(target) {
            self.end()
        } else {
            self.enter(Op::s_branch, target);
            None
        }
    }

    /// Whether the block is only an `s_endpgm`, and all edges to it come from earlier blocks.
    fn only_ends(&self, id: BlockId) -> bool {
        let block = &self.kernel.blocks[id];
        block.items.is_empty()
            && block.exit == Exit::End
            && self.surroundings[id.index()].latch.is_none()
    }

    fn end(&mut self) -> Option<BlockId> {
        self.push(Inst::new(Op::s_endpgm, &[], &[]), Role::Plain);
        None
    }

    fn trap_blocks(&mut self) {
        let start = self.code.steps.len();
        let mut trap = Inst::new(Op::s_trap, &[], &[]).with_imm(FATAL_TRAP);
        trap.mods.tag = Tag::NOWHERE;
        self.push(trap, Role::Plain);
        if !self.gpu.features().trap_may_be_ignored {
            self.end();
            return self.last_block(start, None);
        }

        // Does the trap handler's work: has the queue aborted, and halts the wave for good.
        const GET_DOORBELL: i32 = 128;
        const DOORBELL_ID: Operand = Operand::Literal(0x3ff);
        const ABORT_QUEUE: Operand = Operand::Literal(0x400);
        const INTERRUPT: i32 = 1;
        const FATAL_HALT: i32 = 5;
        let (doorbell, message) = (Operand::sgprs(0, 1), Operand::sgprs(M0, 1));
        for inst in [
            Inst::new(Op::s_sendmsg_rtn_b32, &[doorbell], &[]).with_imm(GET_DOORBELL),
            Inst::new(Op::s_and_b32, &[doorbell], &[doorbell, DOORBELL_ID]),
            Inst::new(Op::s_or_b32, &[message], &[doorbell, ABORT_QUEUE]),
            Inst::new(Op::s_sendmsg, &[], &[message]).with_imm(INTERRUPT),
        ] {
            self.push(inst, Role::Plain);
        }
        let halt = BlockId::new(self.code.blocks.len() + 1);
        self.last_block(start, Some(halt));
        let start = self.code.steps.len();
        self.push(Inst::new(Op::s_sethalt, &[], &[]).with_imm(FATAL_HALT), Role::Plain);
        self.branch(Op::s_branch, halt);
        self.last_block(start, None);
    }

    fn last_block(&mut self, start: usize, falls_into: Option<BlockId>) {
        let id = self.code.blocks.push(Block { steps: start..self.code.steps.len(), falls_into });
        self.code.order.push(id);
    }

    /// Branches to one of the kernel's own blocks.
    fn enter(&mut self, op: Op, target: BlockId) {
        self.surroundings[target.index()].is_entered = true;
        self.branch(op, target);
    }

    fn branch(&mut self, op: Op, target: BlockId) {
        self.push(Inst::new(op, &[], &[]), Role::Branch(target));
    }

    fn push(&mut self, inst: Inst, role: Role) {
        self.push_step(Step::new(inst, role));
    }

    fn push_step(&mut self, step: Step) {
        self.code.steps.push(Step { drain: mem::take(&mut self.drain), ..step });
    }
}

fn branch_on(condition: Condition) -> Op {
    match condition {
        Condition::SccSet => Op::s_cbranch_scc1,
        Condition::SccClear => Op::s_cbranch_scc0,
        Condition::NoLaneActive => Op::s_cbranch_execz,
        Condition::AnyLaneActive => Op::s_cbranch_execnz,
    }
}
