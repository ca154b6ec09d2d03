//! Where each memory access may go, and which loads see memory that doesn't change.
//!
//! An `i32` address is in LDS. An `i64` address is global unless it may come from a stack slot or
//! from LDS, which `origins` works out. The answers are kept by instruction, so they stay true when
//! later passes add blocks and parameters.

mod origins;

use crate::analysis::uses::Uses;
use crate::ir::edit::{instructions, reverse_postorder};
use crate::ir::memory::MemoryInst;
use crate::ir::symbols::Symbols;
use crate::{GpuOp, Kernel, Module, Order, Scope};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Function, Inst, InstructionData, Opcode, types};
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
    const ARGUMENTS: std::ops::Range<usize> = 4..32;
    /// The bits for LDS variables.
    const LDS: u64 = !0 << 32;
}

/// What is known about one load, store or atomic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Access {
    pub space: Space,
    pub may_be_scratch: bool,
    pub reach: Reach,
    /// Whether it is a plain load that sees memory as it was at the launch. Only such a load may go
    /// through the scalar cache, which no store updates.
    pub unchanging: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Pointers {
    accesses: SecondaryMap<Inst, Access>,
}

impl Pointers {
    /// The facts about an instruction that has an address.
    pub fn access(&self, inst: Inst) -> Access {
        self.accesses[inst]
    }

    /// The function must have no aliases.
    pub(crate) fn compute(
        func: &Function,
        symbols: &Symbols,
        module: &Module,
        kernel: &Kernel,
        uses: &mut Uses,
    ) -> Self {
        let origins = Origins::compute(func, symbols, module, kernel, uses);
        let mut accesses = SecondaryMap::new();
        accesses.resize(func.dfg.num_insts());
        let mut written = 0;
        for inst in instructions(func) {
            if let Some(memory) = MemoryInst::of(func, symbols, inst) {
                let (bases, is_exact) = origins.of(memory.address);
                let is_lds = func.dfg.value_type(memory.address) == types::I32;
                accesses[inst] = classify(bases, is_exact, is_lds);
                written |= if memory.stored().is_some() { accesses[inst].reach.0 } else { 0 };
            }
        }
        let mut pointers = Self { accesses };
        pointers.mark_unchanging(func, symbols, written, origins.read_only);
        pointers
    }

    /// Carries "what may have changed so far" along the graph. Sets only grow, so this ends.
    fn mark_unchanging(
        &mut self,
        func: &Function,
        symbols: &Symbols,
        written: u64,
        read_only: u64,
    ) {
        let mut on_entry = SecondaryMap::<Block, Option<u64>>::new();
        let mut pending = reverse_postorder(func);
        pending.reverse();
        while let Some(block) = pending.pop() {
            let mut changed = *on_entry[block].get_or_insert(0);
            for inst in func.layout.block_insts(block) {
                if let InstructionData::Load { flags, .. } = func.dfg.insts[inst] {
                    let access = &mut self.accesses[inst];
                    let is_intact = access.reach.0 & changed & !read_only == 0;
                    access.unchanging = access.space == Space::Global
                        && (is_intact || func.dfg.mem_flags[flags].readonly());
                } else {
                    changed |= self.changes(func, symbols, inst, written);
                }
            }
            for successor in func.block_successors(block) {
                let before = on_entry[successor];
                on_entry[successor] = Some(before.unwrap_or(0) | changed);
                if before.is_some_and(|before| changed & !before != 0) {
                    pending.push(successor);
                }
            }
        }
    }

    /// What `inst` writes or, by synchronising, lets others' writes show in.
    fn changes(&self, func: &Function, symbols: &Symbols, inst: Inst, written: u64) -> u64 {
        let acquired = |(order, scope): (Order, Scope)| match scope {
            _ if !order.acquires() => 0,
            // The workgroup runs this kernel. Beyond it, anything may be running.
            Scope::Thread | Scope::Wave | Scope::Workgroup => written,
            Scope::Device | Scope::System => u64::MAX,
        };
        if let Some(memory) = MemoryInst::of(func, symbols, inst) {
            let own = memory.stored().map_or(0, |_| self.accesses[inst].reach.0);
            return own | memory.atomic.map_or(0, acquired);
        }
        match symbols.op_of(func, inst) {
            Some(GpuOp::Fence(order, scope)) => acquired((order, scope)),
            Some(GpuOp::Barrier | GpuOp::BarrierUnfenced | GpuOp::WaveBarrier) => written,
            None if func.dfg.insts[inst].opcode() == Opcode::Fence => u64::MAX,
            _ => 0,
        }
    }
}

fn classify(bases: u64, is_exact: bool, is_lds: bool) -> Access {
    let (space, reach) = if is_lds {
        (Space::Lds, if is_exact { bases } else { Reach::LDS })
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
    Access { space, may_be_scratch, reach: Reach(reach), unchanging: false }
}
