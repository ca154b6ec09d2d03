//! Cuts a function into the pieces that scheduling moves.
//!
//! A unit is one instruction, or all those from a write of SCC or a named VCC to its last read. So
//! neither is live between units. Units move only within a *region*, which lies in one block of
//! each graph and holds nothing that changes EXEC, a mode or a whole-wave register.

use std::ops::Range;

use amdgpu_isa::{self as isa, Flags, Format, NULL, Op, Unit as Pipe, VCC};

use crate::ir::mir::{Condition, Effect, Exit, Function, Inst, Kind, Operand, Pseudo, VReg};

/// Where in memory an access may fall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Reach {
    /// One bit each for global memory, LDS and scratch.
    spaces: u8,
    /// As in [`Effect::Memory`].
    objects: u64,
}

impl Reach {
    fn overlaps(self, other: Self) -> bool {
        self.spaces & other.spaces != 0 && self.objects & other.objects != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Pure,
    /// Without a reach, nothing writes the memory.
    Load(Option<Reach>),
    Store(Reach),
    /// Keeps its order with every access that has a reach.
    Ordered,
    /// Keeps its order with every access, since it may be what keeps one in bounds.
    Trap,
    /// Is a region of its own.
    Fence,
}

impl Class {
    /// Whether a later load must stay after this.
    pub fn holds_back(self, load: Option<Reach>) -> bool {
        match self {
            Self::Pure | Self::Load(_) => false,
            Self::Store(store) => load.is_some_and(|load| load.overlaps(store)),
            Self::Ordered => load.is_some(),
            Self::Trap | Self::Fence => true,
        }
    }

    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Pure, class) | (class, Self::Pure) => class,
            (Self::Fence, _) | (_, Self::Fence) => Self::Fence,
            _ => Self::Trap,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Unit {
    pub class: Class,
    pub starts_region: bool,
    first_inst: u32,
    /// Indices in [`Units::reads`] and [`Units::writes`].
    first_read: u32,
    first_write: u32,
}

#[derive(Default)]
pub(super) struct Units {
    /// Ends with one that is only there to bound the last.
    units: Vec<Unit>,
    reads: Vec<VReg>,
    writes: Vec<VReg>,
    /// For each instruction and then the end, its unit.
    pub unit_of: Vec<u32>,
    /// For each instruction and then the end, whether a block starts or ends just before it.
    boundaries: Vec<bool>,
    /// For each instruction, its class and whether SCC or VCC is live just before it.
    facts: Vec<(Class, bool)>,
}

impl Units {
    pub fn count(&self) -> usize {
        self.units.len() - 1
    }

    pub fn get(&self, unit: usize) -> &Unit {
        &self.units[unit]
    }

    pub fn insts(&self, unit: usize) -> Range<usize> {
        self.units[unit].first_inst as usize..self.units[unit + 1].first_inst as usize
    }

    /// Each register once. It may be one that the unit itself writes.
    pub fn reads(&self, unit: usize) -> &[VReg] {
        &self.reads[self.units[unit].first_read as usize..self.units[unit + 1].first_read as usize]
    }

    pub fn writes(&self, unit: usize) -> &[VReg] {
        &self.writes
            [self.units[unit].first_write as usize..self.units[unit + 1].first_write as usize]
    }

    pub fn regions(&self) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        let ends = (1..self.units.len()).filter(|&unit| self.units[unit].starts_region);
        ends.map(move |end| std::mem::replace(&mut start, end)..end)
    }

    pub fn build(&mut self, function: &Function) {
        self.survey(function);
        self.units.clear();
        self.reads.clear();
        self.writes.clear();
        self.unit_of.clear();
        for (index, inst) in function.insts.iter().enumerate() {
            let ((class, is_glued), at_boundary) = (self.facts[index], self.boundaries[index]);
            if !is_glued || index == 0 {
                self.open(index, at_boundary);
            }
            let last = self.units.len() - 1;
            let unit = &mut self.units[last];
            unit.class = unit.class.and(if is_glued && at_boundary { Class::Fence } else { class });
            unit.starts_region |= unit.class == Class::Fence;
            for part in function.list(inst.srcs).iter().filter_map(|source| source.part()) {
                // Only a fence is long, and nothing counts its reads.
                if unit.class == Class::Fence
                    || !self.reads[unit.first_read as usize..].contains(&part.vreg)
                {
                    self.reads.push(part.vreg);
                }
            }
            for part in function.list(inst.defs).iter().filter_map(|def| def.part()) {
                self.writes.push(part.vreg);
            }
            self.unit_of.push(last as u32);
        }
        self.unit_of.push(self.units.len() as u32);
        self.open(function.insts.len(), true);
    }

    fn open(&mut self, inst: usize, at_boundary: bool) {
        let follows_fence = self.units.last().is_none_or(|unit| unit.class == Class::Fence);
        self.units.push(Unit {
            class: Class::Pure,
            starts_region: at_boundary || follows_fence,
            first_inst: inst as u32,
            first_read: self.reads.len() as u32,
            first_write: self.writes.len() as u32,
        });
    }

    fn survey(&mut self, function: &Function) {
        self.boundaries.clear();
        self.boundaries.resize(function.insts.len() + 1, false);
        for block in function.lane_blocks.values() {
            self.boundaries[block.insts.start as usize] = true;
            self.boundaries[block.insts.end as usize] = true;
        }
        self.facts.clear();
        self.facts.resize(function.insts.len(), (Class::Pure, false));
        for block in function.blocks.values() {
            self.boundaries[block.insts.start as usize] = true;
            let for_branch =
                matches!(block.exit, Exit::Branch { condition, .. } if tests_scc(condition));
            let mut live = if for_branch { SCC } else { 0 };
            for index in (block.insts.start as usize..block.insts.end as usize).rev() {
                let (class, read, written) = describe(function, &function.insts[index]);
                let stays_last = for_branch && index + 1 == block.insts.end as usize;
                live = live & !written | read;
                self.facts[index] = (if stays_last { Class::Fence } else { class }, live != 0);
            }
        }
    }
}

/// The bits of a set of special registers. The two below are the halves of VCC.
const SCC: u8 = 4;

fn tests_scc(condition: Condition) -> bool {
    matches!(condition, Condition::SccSet | Condition::SccClear)
}

/// An instruction's class, and the special registers that it reads and writes.
fn describe(function: &Function, inst: &Inst) -> (Class, u8, u8) {
    let scc_if = |holds: bool| if holds { SCC } else { 0 };
    let (mut class, mut read, mut written) = match inst.kind {
        Kind::Machine(op, _) => (
            classify(op, inst.effect),
            scc_if(op.is(Flags::READS_SCC)),
            scc_if(op.is(Flags::WRITES_SCC)),
        ),
        Kind::Entry => (Class::Fence, 0, 0),
        Kind::Tuple => (Class::Pure, 0, 0),
        Kind::Pseudo(Pseudo::AddressOf(_)) => (Class::Pure, 0, SCC),
        Kind::Pseudo(Pseudo::TrapIf(condition)) => (Class::Trap, scc_if(tests_scc(condition)), 0),
        Kind::Pseudo(Pseudo::Drain(_)) => (Class::Ordered, 0, 0),
    };
    let vcc_halves = |regs: isa::Regs| ((1 << regs.count) - 1) << (regs.first - VCC);
    for source in function.list(inst.srcs) {
        match *source {
            Operand::Fixed(isa::Operand::Scalar(regs)) if regs.first & !1 == VCC => {
                read |= vcc_halves(regs)
            }
            Operand::Fixed(isa::Operand::Scc) => read |= SCC,
            Operand::WholeWave(_) => class = Class::Fence,
            _ => {}
        }
    }
    for def in function.list(inst.defs) {
        match *def {
            Operand::Reg(_) | Operand::NONE => {}
            Operand::Fixed(isa::Operand::Scalar(regs)) if regs.first == NULL => {}
            Operand::Fixed(isa::Operand::Scalar(regs)) if regs.first & !1 == VCC => {
                written |= vcc_halves(regs)
            }
            _ => class = Class::Fence,
        }
    }
    (class, read, written)
}

fn classify(op: Op, effect: Effect) -> Class {
    let info = op.info();
    let is_barrier = matches!(op, Op::s_barrier | Op::s_barrier_signal | Op::s_barrier_wait);
    let is_memory = matches!(op.unit(), Pipe::ScalarMemory | Pipe::Lds | Pipe::VectorMemory);
    let reach_of = |objects| {
        let spaces = match info.format {
            Format::Smem | Format::Global => 1,
            Format::Lds => 2,
            Format::Scratch => 4,
            _ => 7,
        };
        Reach { spaces, objects }
    };
    let writes = info.is(Flags::STORE | Flags::ATOMIC);
    match effect {
        _ if is_barrier => Class::Ordered,
        _ if info.is(Flags::WRITES_EXEC | Flags::INDEXED) || op.unit() == Pipe::Control => {
            Class::Fence
        }
        _ if info.is(Flags::SIDE_EFFECTS) && !is_memory => Class::Fence,
        Effect::Memory { reach } if writes => Class::Store(reach_of(reach)),
        Effect::Memory { reach } => Class::Load(Some(reach_of(reach))),
        Effect::None if !writes && !info.is(Flags::SIDE_EFFECTS) => {
            if info.is(Flags::LOAD) {
                Class::Load(None)
            } else {
                Class::Pure
            }
        }
        Effect::None | Effect::Ordered => Class::Ordered,
    }
}
