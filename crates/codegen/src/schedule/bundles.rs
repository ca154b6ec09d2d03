//! Cuts a function into the pieces that scheduling moves.
//!
//! A bundle is one instruction, or all those from a write of SCC or a named VCC to its last read. So
//! neither is live between bundles. They move only within a *region*, which lies in one block of
//! each graph and holds nothing that changes EXEC, a mode or a whole-wave register.

use std::ops::Range;

use amdgpu_isa::{self as isa, Flags, Format, NULL, Op, Unit, VCC};

use crate::ir::mir::{Effect, Exit, Function, Inst, Kind, List, Operand, Pseudo, VReg};

/// Where in memory an access may fall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Reach {
    /// One bit each for global memory, LDS and scratch.
    spaces: u8,
    /// As in [`Effect::Memory`].
    objects: u64,
}

impl Reach {
    const LDS: u8 = 2;

    pub fn is_lds(self) -> bool {
        self.spaces == Self::LDS
    }

    fn overlaps(self, other: Self) -> bool {
        self.spaces & other.spaces != 0 && self.objects & other.objects != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Class {
    Pure,
    /// Without a reach, nothing writes the memory.
    Load(Option<Reach>),
    Store(Reach),
    /// Keeps its order with every access that has a reach.
    Ordered,
    /// As `Ordered`, but its address is worth having early.
    LoadToLds,
    /// Keeps its order with every access, since it may be what keeps one in bounds.
    Trap,
    /// Is a region of its own.
    Boundary,
}

impl Class {
    /// Whether a later load must stay after this.
    pub fn holds_back(self, load: Option<Reach>) -> bool {
        match self {
            Self::Pure | Self::Load(_) => false,
            Self::Store(store) => load.is_some_and(|load| load.overlaps(store)),
            Self::Ordered | Self::LoadToLds => load.is_some(),
            Self::Trap | Self::Boundary => true,
        }
    }

    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Pure, class) | (class, Self::Pure) => class,
            (Self::Boundary, _) | (_, Self::Boundary) => Self::Boundary,
            _ => Self::Trap,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Bundle {
    pub class: Class,
    pub starts_region: bool,
    /// Whether it is a matrix instruction alone.
    pub is_product: bool,
    /// Runs of the function's instructions, and of [`Bundles::reads`] and [`Bundles::writes`].
    insts: List,
    reads: List,
    writes: List,
}

#[derive(Default)]
pub(super) struct Bundles {
    /// Ends with one that is only there to bound the last.
    bundles: Vec<Bundle>,
    reads: Vec<VReg>,
    writes: Vec<VReg>,
    /// For each instruction and then the end, its bundle.
    pub bundle_of: Vec<u32>,
    /// For each instruction and then the end, whether a block starts or ends just before it.
    boundaries: Vec<bool>,
    /// For each instruction, its class and whether SCC or VCC is live just before it.
    facts: Vec<(Class, bool)>,
}

impl Bundles {
    pub fn count(&self) -> usize {
        self.bundles.len() - 1
    }

    pub fn get(&self, bundle: usize) -> &Bundle {
        &self.bundles[bundle]
    }

    pub fn insts(&self, bundle: usize) -> Range<usize> {
        self.bundles[bundle].insts.range()
    }

    /// Each register once. It may be one that the bundle itself writes.
    #[inline(always)]
    pub fn reads(&self, bundle: usize) -> &[VReg] {
        &self.reads[self.bundles[bundle].reads.range()]
    }

    #[inline(always)]
    pub fn writes(&self, bundle: usize) -> &[VReg] {
        &self.writes[self.bundles[bundle].writes.range()]
    }

    pub fn regions(&self) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        let ends = (1..self.bundles.len()).filter(|&bundle| self.bundles[bundle].starts_region);
        ends.map(move |end| std::mem::replace(&mut start, end)..end)
    }

    pub fn build(&mut self, function: &Function) {
        self.survey(function);
        self.bundles.clear();
        self.reads.clear();
        self.writes.clear();
        self.bundle_of.clear();
        let mut bundle = self.open(0, true);
        let surveyed = function.insts.iter().zip(&self.facts).zip(&self.boundaries);
        for (((inst, &(class, is_bundled)), &at_boundary), index) in surveyed.zip(0..) {
            if !is_bundled && index > 0 {
                self.bundles.push(bundle);
                bundle = self.open(index, at_boundary || matches!(bundle.class, Class::Boundary));
            }
            bundle.class =
                bundle.class.and(if is_bundled && at_boundary { Class::Boundary } else { class });
            bundle.is_product =
                !is_bundled && matches!(inst.kind, Kind::Machine(op, _) if op.is(Flags::MATRIX));
            let is_boundary = matches!(bundle.class, Class::Boundary);
            bundle.starts_region |= is_boundary;
            for source in function.list(inst.srcs) {
                let Operand::Reg(part) = source else { continue };
                // Only a boundary is long, and nothing counts its reads.
                let mut earlier = self.reads[bundle.reads.start as usize..].iter();
                if is_boundary || earlier.all(|&read| read != part.vreg) {
                    self.reads.push(part.vreg);
                }
            }
            for def in function.list(inst.defs) {
                let Operand::Reg(part) = def else { continue };
                self.writes.push(part.vreg);
            }
            bundle.insts.end = index + 1;
            (bundle.reads.end, bundle.writes.end) =
                (self.reads.len() as u32, self.writes.len() as u32);
            self.bundle_of.push(self.bundles.len() as u32);
        }
        self.bundles.extend((!function.insts.is_empty()).then_some(bundle));
        self.bundle_of.push(self.bundles.len() as u32);
        self.bundles.push(self.open(function.insts.len() as u32, true));
    }

    fn open(&self, inst: u32, starts_region: bool) -> Bundle {
        let [insts, reads, writes] = [inst, self.reads.len() as u32, self.writes.len() as u32]
            .map(|start| List { start, end: start });
        Bundle { class: Class::Pure, starts_region, is_product: false, insts, reads, writes }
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
                matches!(block.exit, Exit::Branch { condition, .. } if condition.tests_scc());
            let mut live = if for_branch { SCC } else { 0 };
            for index in (block.insts.start as usize..block.insts.end as usize).rev() {
                let (class, read, written) = describe(function, &function.insts[index]);
                let stays_last = for_branch && index + 1 == block.insts.end as usize;
                live = live & !written | read;
                self.facts[index] = (if stays_last { Class::Boundary } else { class }, live != 0);
            }
        }
    }
}

/// The bits of a set of special registers. The two below are the halves of VCC.
const SCC: u8 = 4;

/// An instruction's class, and the special registers that it reads and writes.
fn describe(function: &Function, inst: &Inst) -> (Class, u8, u8) {
    let scc_if = |holds: bool| if holds { SCC } else { 0 };
    let (mut read, mut written) = (scc_if(inst.reads_scc()), scc_if(inst.writes_scc()));
    let mut class = match inst.kind {
        Kind::Machine(op, _) => classify(op, inst.effect),
        Kind::Entry | Kind::Pseudo(Pseudo::Call(..) | Pseudo::Return(_)) => Class::Boundary,
        Kind::Tuple | Kind::Pseudo(Pseudo::AddressOf(_)) => Class::Pure,
        Kind::Pseudo(Pseudo::TrapIf(_)) => Class::Trap,
        Kind::Pseudo(Pseudo::Drain(_) | Pseudo::LdsLoads(_)) => Class::Ordered,
    };
    let vcc_halves = |regs: isa::Regs| ((1 << regs.count) - 1) << (regs.first - VCC);
    for source in function.list(inst.srcs) {
        match *source {
            Operand::Fixed(isa::Operand::Scalar(regs)) if regs.first & !1 == VCC => {
                read |= vcc_halves(regs)
            }
            Operand::Fixed(isa::Operand::Scc) => read |= SCC,
            Operand::WholeWave(_) => class = Class::Boundary,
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
            _ => class = Class::Boundary,
        }
    }
    (class, read, written)
}

fn classify(op: Op, effect: Effect) -> Class {
    let info = op.info();
    let is_barrier = matches!(op, Op::s_barrier | Op::s_barrier_signal | Op::s_barrier_wait);
    let is_memory = matches!(op.unit(), Unit::ScalarMemory | Unit::Lds | Unit::VectorMemory);
    let reach_of = |objects| {
        let spaces = match info.format {
            Format::Smem | Format::Global | Format::Buffer => 1,
            Format::Lds => Reach::LDS,
            Format::Scratch => 4,
            _ => 7,
        };
        Reach { spaces, objects }
    };
    let writes = info.is(Flags::STORE | Flags::ATOMIC);
    match effect {
        _ if is_barrier => Class::Ordered,
        _ if info.loads_to_lds() => Class::LoadToLds,
        _ if info.is(Flags::WRITES_EXEC) || op.unit() == Unit::Control => Class::Boundary,
        _ if info.is(Flags::SIDE_EFFECTS) && !is_memory => Class::Boundary,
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
