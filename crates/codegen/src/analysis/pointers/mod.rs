//! Where each memory access may go, and which loads see memory that doesn't change.
//!
//! An `i32` address is in LDS. An `i64` address is global unless it may come from a stack slot or
//! from LDS, which `origins` works out. The answers are kept by instruction, so they stay true when
//! passes move instructions and add blocks.

mod origins;

use std::ops::Range;

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Function, Inst, InstructionData, Opcode, types};

use super::Subject;
use super::graph::{Graph, Loop, LoopData, Node};
use crate::gpu::Linkage;
use crate::ir::effects::Effect;
use crate::ir::memory::{MemoryInst, PlainAccess, PlainBufferAccess};
use crate::{GpuOp, Order, Scope};
use origins::Origin;
pub(crate) use origins::Origins;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Space {
    #[default]
    Global,
    /// An `i64` address has the offset in its low half.
    Lds,
    /// The address has the offset in its low half.
    Scratch,
    /// Only the address's aperture tells.
    Flat,
}

/// A set of parts of memory. Accesses whose sets are disjoint never touch a byte that either writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Reach(pub u64);

impl Reach {
    /// Global memory that no `noalias` argument owns.
    const SHARED: u64 = 1;
    /// Arguments, the dispatch packet and constant tables.
    const CONSTANT: u64 = 1 << 1;
    const STACK: u64 = 1 << 2;
    /// LDS, reached through its aperture.
    const FLAT_LDS: u64 = 1 << 3;
    /// The bits for `noalias` arguments. Several may share one, which only loses precision.
    const ARGUMENTS: Range<usize> = 4..32;
    /// The bits for LDS variables.
    const LDS: u64 = !0 << 32;
}

/// What is known about one load, store or atomic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Access {
    pub space: Space,
    pub may_be_scratch: bool,
    pub reach: Reach,
    /// Whether its address is one base plus plain integers.
    pub is_exact: bool,
    /// Whether it is a plain load that sees memory as it was at the launch. Only such a load may go
    /// through the scalar cache, which no store updates.
    pub unchanging: bool,
}

/// An instruction that touches or orders memory, or may trap. Both sets are bits of a [`Reach`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operation {
    pub inst: Inst,
    pub node: Node,
    /// What it writes or, by synchronising, lets others' writes show in.
    pub changes: u64,
    /// What it reads or, by synchronising, lets others read.
    pub observes: u64,
    pub may_trap: bool,
}

impl Operation {
    /// None too if a pass has removed it.
    pub fn plain_access(&self, func: &Function) -> Option<PlainAccess> {
        func.layout.inst_block(self.inst).and_then(|_| PlainAccess::of(func, self.inst))
    }

    pub fn buffer_access(&self, subject: Subject) -> Option<PlainBufferAccess> {
        let Subject { func, symbols, .. } = subject;
        PlainBufferAccess::of(func, symbols, self.inst)
            .filter(|_| func.layout.inst_block(self.inst).is_some())
    }
}

#[derive(Default)]
pub(crate) struct Pointers {
    origins: Origins,
    accesses: SecondaryMap<Inst, Access>,
    /// In the graph's order.
    pub operations: Vec<Operation>,
    /// What may have changed since the launch when a node ends, and what each loop changes.
    changed: SecondaryMap<Node, u64>,
    changed_by: SecondaryMap<Loop, u64>,
}

impl Pointers {
    /// The facts about an instruction that has an address.
    pub fn access(&self, inst: Inst) -> Access {
        self.accesses[inst]
    }

    pub fn changed_by(&self, lp: Loop) -> u64 {
        self.changed_by[lp]
    }

    /// Notes that `inst` has taken the place of an access, and goes to the same part of memory.
    pub fn replace(&mut self, position: usize, inst: Inst) {
        let old = std::mem::replace(&mut self.operations[position].inst, inst);
        self.accesses[inst] = self.accesses[old];
    }

    /// The positions in [`Self::operations`] of those in a loop.
    pub fn span(&self, graph: &Graph, lp: Loop) -> Range<usize> {
        let LoopData { header, latch, .. } = graph.loops[lp];
        let start = self.operations.partition_point(|operation| operation.node < header);
        start..self.operations.partition_point(|operation| operation.node <= latch)
    }

    pub fn compute(&mut self, subject: Subject) {
        let Subject { func, symbols, .. } = subject;
        self.origins.compute(subject);
        self.accesses.clear();
        let mut written = if symbols.needs.loads_to_lds { Reach::LDS } else { 0 };
        if symbols.needs.calls {
            written = u64::MAX;
        }
        for &(_, inst) in &self.origins.operations {
            if let Some(memory) = MemoryInst::of(func, symbols, inst) {
                let is_lds = func.dfg.value_type(memory.address) == types::I32;
                let access = classify(self.origins.of(memory.address), is_lds);
                written |= if memory.stored().is_some() { access.reach.0 } else { 0 };
                self.accesses[inst] = access;
            }
        }
        self.operations.clear();
        for &(node, inst) in &self.origins.operations {
            let may_trap = Effect::of(func, symbols, inst) == Effect::MayTrap;
            let (changes, observes) =
                if may_trap { (0, u64::MAX) } else { self.effects(subject, inst, written) };
            let changes = changes & !self.origins.read_only;
            self.operations.push(Operation { inst, node, changes, observes, may_trap });
        }
        // A scalar load may read more than was asked for, which the sanitizer would report.
        if !symbols.needs.sanitizer {
            self.mark_unchanging(subject);
        }
    }

    /// What `inst` changes and observes, in a kernel whose stores reach `written`.
    fn effects(&self, subject: Subject, inst: Inst, written: u64) -> (u64, u64) {
        // Other work-items and the host can see the rest.
        const SHAREABLE: u64 = !Reach::STACK;
        let Subject { func, symbols, .. } = subject;
        let synchronises = |(order, scope): (Order, Scope)| {
            let acquired = match scope {
                _ if !order.acquires() => 0,
                // The workgroup runs this kernel. Beyond it, anything may be running.
                Scope::Thread | Scope::Wave | Scope::Workgroup => written & SHAREABLE,
                Scope::Device | Scope::System => SHAREABLE,
            };
            (acquired, if order == Order::Relaxed { 0 } else { SHAREABLE })
        };
        let (op, reach) = (symbols.op_of(func, inst), self.accesses[inst].reach.0);
        match (func.dfg.insts[inst], MemoryInst::of(func, symbols, inst), op) {
            (InstructionData::Load { .. }, ..) => (0, reach),
            (InstructionData::Store { .. }, ..) => (reach, 0),
            (.., Some(GpuOp::LoadToLds(_) | GpuOp::BufferLoadToLds(_))) => (Reach::LDS, reach),
            (.., Some(GpuOp::AsyncMark | GpuOp::AsyncWait | GpuOp::LdsFence)) => {
                (Reach::LDS, Reach::LDS)
            }
            (_, Some(memory), _) => {
                let (acquired, released) = memory.atomic.map_or((0, 0), synchronises);
                (acquired | memory.stored().map_or(0, |_| reach), released | reach)
            }
            (.., Some(GpuOp::Fence(order, scope))) => synchronises((order, scope)),
            (.., Some(GpuOp::Linkage(Linkage::Call))) => (u64::MAX, u64::MAX),
            (.., Some(GpuOp::Discard | GpuOp::Linkage(_))) => (0, 0),
            (data, ..) if data.opcode() == Opcode::Fence => (SHAREABLE, SHAREABLE),
            _ => (written & SHAREABLE, SHAREABLE),
        }
    }

    fn mark_unchanging(&mut self, subject: Subject) {
        let Subject { func, graph, symbols, .. } = subject;
        let by_callers = if symbols.needs.is_callee { !self.origins.read_only } else { 0 };
        self.changed_by.clear();
        for operation in &self.operations {
            if let Some(lp) = graph.nodes[operation.node].innermost_loop {
                self.changed_by[lp] |= operation.changes;
            }
        }
        for (lp, data) in &graph.loops {
            let changed = self.changed_by[lp];
            data.parent.into_iter().for_each(|parent| self.changed_by[parent] |= changed);
        }
        self.changed.clear();
        let mut operations = self.operations.iter().peekable();
        for (node, data) in &graph.nodes {
            let repeated = graph.loop_headed_by(node).map_or(0, |lp| self.changed_by[lp]);
            let before = data.predecessors.iter().map(|&from| self.changed[from]);
            let mut changed = before.fold(repeated | by_callers, |all, more| all | more);
            while let Some(operation) = operations.next_if(|operation| operation.node == node) {
                if let InstructionData::Load { flags, .. } = func.dfg.insts[operation.inst] {
                    let access = &mut self.accesses[operation.inst];
                    access.unchanging = access.space == Space::Global
                        && (access.reach.0 & changed == 0 || func.dfg.mem_flags[flags].readonly());
                }
                changed |= operation.changes;
            }
            self.changed[node] = changed;
        }
    }
}

fn classify(Origin { bases, is_exact }: Origin, is_lds: bool) -> Access {
    let (space, reach) = if is_lds {
        (Space::Lds, if is_exact && bases & !Reach::LDS == 0 { bases } else { Reach::LDS })
    } else {
        let space = match bases {
            Reach::STACK if is_exact => Space::Scratch,
            Reach::FLAT_LDS if is_exact => Space::Lds,
            _ if bases & (Reach::STACK | Reach::FLAT_LDS) != 0 => Space::Flat,
            _ => Space::Global,
        };
        let lds = if bases & Reach::FLAT_LDS != 0 { Reach::LDS } else { 0 };
        let shared = if is_exact { 0 } else { Reach::SHARED };
        (space, bases & !(Reach::LDS | Reach::FLAT_LDS) | lds | shared)
    };
    let may_be_scratch = reach & Reach::STACK != 0;
    Access { space, may_be_scratch, reach: Reach(reach), is_exact, unchanging: false }
}
