//! Builds both graphs from structured control flow.

use amdgpu_isa::{self as isa, Form, Gpu, Mods, Op};

use crate::ir::mir::{
    Bank, Block, BlockId, Condition, Exit, Function, Kind, LaneBlock, LaneBlockId, LaneExit, List,
    Operand, Part,
};

pub const ZERO: Operand = Operand::Fixed(isa::Operand::ZERO);

pub fn slice(part: Part, offset: u8, width: u8) -> Part {
    Part { offset: part.offset + offset, width, ..part }
}

pub struct Writer {
    pub gpu: Gpu,
    pub function: Function,
    /// The kernel's arguments and the work-item's ID.
    pub pointer: Part,
    pub id: Part,
    depth: u16,
}

/// The blocks that were being written at some time.
#[derive(Clone, Copy)]
pub struct Mark(BlockId, LaneBlockId);

impl Writer {
    pub fn new(gpu: Gpu) -> Self {
        let mut function = Function::default();
        let (pointer, id) = (function.new_reg(Bank::Scalar, 2), function.new_reg(Bank::Vector, 1));
        let mut writer = Self { gpu, function, pointer, id, depth: 0 };
        writer.start(true, &[]);
        let arrivals = [isa::Operand::sgprs(0, 2), isa::Operand::vgprs(0, 1)].map(Operand::Fixed);
        writer.push(Kind::Entry, &[pointer, id].map(Operand::Reg), &arrivals);
        writer
    }

    pub fn push(&mut self, kind: Kind, defs: &[Operand], srcs: &[Operand]) {
        self.function.push(kind, defs, srcs, Mods::default());
        let (Mark(block, lane_block), end) = (self.here(), self.function.insts.len() as u32);
        self.function.blocks[block].insts.end = end;
        self.function.lane_blocks[lane_block].insts.end = end;
    }

    pub fn inst(&mut self, op: Op, defs: &[Operand], srcs: &[Operand]) {
        self.push(Kind::Machine(op, Form::Full), defs, srcs);
    }

    pub fn value(&mut self, op: Op, bank: Bank, width: u8, srcs: &[Operand]) -> Part {
        let result = self.function.new_reg(bank, width);
        self.inst(op, &[Operand::Reg(result)], srcs);
        result
    }

    pub fn tuple(&mut self, bank: Bank, srcs: &[Operand]) -> Part {
        let width = srcs.iter().map(|source| source.part().map_or(1, |part| part.width)).sum();
        let result = self.function.new_reg(bank, width);
        self.push(Kind::Tuple, &[Operand::Reg(result)], srcs);
        result
    }

    /// Allocation goes by the operands' widths, so one load and one store serve for all.
    pub fn load(&mut self, bank: Bank, width: u8) -> Part {
        let (pointer, id) = (Operand::Reg(self.pointer), Operand::Reg(self.id));
        match bank {
            Bank::Scalar => self.value(Op::s_load_b32, bank, width, &[pointer]),
            Bank::Vector => {
                self.value(Op::global_load_b32, bank, width, &[id, Operand::NONE, pointer])
            }
        }
    }

    pub fn consume(&mut self, part: Part) {
        match part.bank {
            Bank::Scalar => self.inst(Op::s_cmp_eq_u32, &[], &[Operand::Reg(part), ZERO]),
            Bank::Vector => self.inst(
                Op::global_store_b32,
                &[],
                &[self.id, part, self.pointer].map(Operand::Reg),
            ),
        }
    }

    pub fn here(&self) -> Mark {
        let last = |count: usize| count as u32 - 1;
        let Function { blocks, lane_blocks, .. } = &self.function;
        Mark(BlockId::from_u32(last(blocks.len())), LaneBlockId::from_u32(last(lane_blocks.len())))
    }

    /// Starts a lane block, and if `uniform` a block of the wave too.
    pub fn start(&mut self, uniform: bool, params: &[Part]) -> Mark {
        let position = self.function.insts.len() as u32;
        if uniform {
            let params = self.list(Bank::Scalar, params);
            self.function.blocks.push(Block {
                insts: position..position,
                params,
                exit: Exit::End,
                loop_depth: self.depth,
            });
        }
        let within = BlockId::from_u32(self.function.blocks.len() as u32 - 1);
        let params = self.list(Bank::Vector, params);
        self.function.lane_blocks.push(LaneBlock {
            within,
            insts: position..position,
            params,
            exit: LaneExit::End,
        });
        self.here()
    }

    pub fn jump(&mut self, uniform: bool, from: Mark, to: Mark, args: &[Part]) {
        if uniform {
            let args = self.list(Bank::Scalar, args);
            self.function.blocks[from.0].exit = Exit::Jump { target: to.0, args };
        }
        let args = self.list(Bank::Vector, args);
        self.function.lane_blocks[from.1].exit = LaneExit::Jump { target: to.1, args };
    }

    pub fn branch(&mut self, uniform: bool, from: Mark, [taken, other]: [Mark; 2]) {
        if uniform {
            self.function.blocks[from.0].exit =
                Exit::Branch { condition: Condition::SccSet, taken: taken.0, other: other.0 };
        }
        self.function.lane_blocks[from.1].exit = LaneExit::Branch([taken.1, other.1]);
    }

    pub fn like(&mut self, parts: &[Part]) -> Vec<Part> {
        parts.iter().map(|part| self.function.new_reg(part.bank, part.width)).collect()
    }

    /// Returns the header and its parameters.
    pub fn open_loop(&mut self, initial: &[Part]) -> (Mark, Vec<Part>) {
        let (before, params) = (self.here(), self.like(initial));
        self.depth += 1;
        let header = self.start(true, &params);
        self.jump(true, before, header, initial);
        (header, params)
    }

    pub fn close_loop(&mut self, header: Mark, next: &[Part]) {
        let (last, latch) = (self.here(), self.start(true, &[]));
        self.jump(true, latch, header, next);
        self.depth -= 1;
        let after = self.start(true, &[]);
        self.branch(true, last, [latch, after]);
    }

    fn list(&mut self, bank: Bank, parts: &[Part]) -> List {
        let operands: Vec<_> =
            parts.iter().filter(|part| part.bank == bank).map(|&part| Operand::Reg(part)).collect();
        self.function.new_list(&operands)
    }
}
