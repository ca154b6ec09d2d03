//! Which known bases each value may be computed from, and whether it surely points into one.
//!
//! A base is a stack slot, an LDS variable or aperture, a `noalias` argument or constant memory.
//! Bases spread through all arithmetic, and through memory: once one is stored, every load may give
//! it. A value is *exact* only if every way to compute it is a base plus plain integers.

use super::Reach;
use crate::analysis::arithmetic::{constant, magnitude_bits};
use crate::analysis::uses::{User, Uses};
use crate::ir::edit::{branch_arguments, instructions};
use crate::ir::memory::MemoryInst;
use crate::ir::symbols::{Symbol, Symbols};
use crate::{ArgumentKind, GpuOp, Kernel, Module, VariableKind};
use cranelift_codegen::entity::{EntitySet, SecondaryMap};
use cranelift_codegen::ir::{Function, Inst, InstructionData, Opcode, Value, types};

/// A 64-bit addend with no more bits than this is an offset, even if it was loaded from memory
/// that holds addresses: it is too small to carry a sum from one aperture into another.
const OFFSET_BITS: u32 = 42;

pub(crate) struct Origins {
    bases: SecondaryMap<Value, u64>,
    inexact: EntitySet<Value>,
    /// The parts of memory that nothing writes during the launch.
    pub read_only: u64,
}

impl Origins {
    /// The value's bases, as bits of a [`Reach`], and whether it is exact.
    pub fn of(&self, value: Value) -> (u64, bool) {
        (self.bases[value], self.is_exact(value))
    }

    /// Whether it is surely a flat address in LDS.
    pub fn is_in_lds(&self, value: Value) -> bool {
        self.of(value) == (Reach::FLAT_LDS, true)
    }

    pub fn is_on_stack(&self, value: Value) -> bool {
        self.of(value) == (Reach::STACK, true)
    }

    pub fn may_be_on_stack(&self, value: Value) -> bool {
        self.bases[value] & Reach::STACK != 0
    }

    fn is_exact(&self, value: Value) -> bool {
        self.bases[value] != 0 && !self.inexact.contains(value)
    }

    pub fn compute(
        func: &Function,
        symbols: &Symbols,
        module: &Module,
        kernel: &Kernel,
        uses: &mut Uses,
    ) -> Self {
        let mut bases = SecondaryMap::new();
        bases.resize(func.dfg.num_values());
        let inexact = EntitySet::with_capacity(func.dfg.num_values());
        let origins = Self { bases, inexact, read_only: 0 };
        let mut solver = Solver { func, symbols, module, origins, pending: Vec::new(), escaped: 0 };
        solver.seed_arguments(kernel);
        for inst in instructions(func) {
            if let Some(base) = solver.base_made_by(inst) {
                solver.add(func.dfg.first_result(inst), base);
            }
        }
        if !solver.pending.is_empty() {
            uses.compute(func);
            solver.spread_bases(uses);
            solver.spread_inexactness(uses);
        }
        solver.origins
    }
}

struct Solver<'a> {
    func: &'a Function,
    symbols: &'a Symbols,
    module: &'a Module,
    origins: Origins,
    pending: Vec<Value>,
    /// The bases that have been stored.
    escaped: u64,
}

impl Solver<'_> {
    fn add(&mut self, value: Value, bases: u64) {
        if bases & !self.origins.bases[value] != 0 {
            self.origins.bases[value] |= bases;
            self.pending.push(value);
        }
    }

    fn seed_arguments(&mut self, kernel: &Kernel) {
        let Some(entry) = self.func.layout.entry_block() else { return };
        let mut bits = Reach::ARGUMENTS.cycle();
        let (mut read_only, mut writable) = (Reach::CONSTANT, 0);
        for (&index, argument) in &kernel.arguments {
            let base = match argument.kind {
                ArgumentKind::Bytes(_) => Reach::CONSTANT,
                ArgumentKind::Pointer if argument.noalias => {
                    let base = bits.next().map_or(0, |bit| 1 << bit);
                    *(if argument.readonly { &mut read_only } else { &mut writable }) |= base;
                    base
                }
                _ => continue,
            };
            self.add(self.func.dfg.block_params(entry)[index], base);
        }
        self.origins.read_only = read_only & !writable;
    }

    fn base_made_by(&self, inst: Inst) -> Option<u64> {
        use GpuOp::{DispatchPtr, ImplicitArgPtr, KernargPtr};
        match self.func.dfg.insts[inst] {
            InstructionData::StackAddr { .. } => Some(Reach::STACK),
            InstructionData::UnaryGlobalValue { global_value, .. } => {
                match self.symbols.symbol(global_value) {
                    Symbol::Input(DispatchPtr | ImplicitArgPtr | KernargPtr) => {
                        Some(Reach::CONSTANT)
                    }
                    Symbol::Input(_) => None,
                    Symbol::Variable(index) => match self.module.variables[index].kind {
                        VariableKind::Constant => Some(Reach::CONSTANT),
                        // The host may pass its address as any argument.
                        VariableKind::Global => None,
                        VariableKind::DynamicLds => Some(1 << 32),
                        VariableKind::Lds => Some(1 << (33 + index % 31)),
                    },
                }
            }
            _ => match self.symbols.op_of(self.func, inst)? {
                GpuOp::ScratchToFlat => Some(Reach::STACK),
                GpuOp::LdsToFlat => Some(Reach::FLAT_LDS),
                GpuOp::Flat if self.symbols.needs.stack => Some(Reach::STACK | Reach::FLAT_LDS),
                GpuOp::Flat => Some(Reach::FLAT_LDS),
                _ => None,
            },
        }
    }

    fn spread_bases(&mut self, uses: &Uses) {
        let (func, mut loaded) = (self.func, 0);
        loop {
            while let Some(value) = self.pending.pop() {
                for user in uses.users(value) {
                    match user {
                        User::Param(param) => self.add(param, self.origins.bases[value]),
                        User::Inst(inst) => self.spread_through(inst, value),
                    }
                }
            }
            if std::mem::replace(&mut loaded, self.escaped) == self.escaped {
                return;
            }
            for inst in instructions(func) {
                // Read-only memory holds nothing that this launch stored.
                let flags = func.dfg.insts[inst].memflags();
                if MemoryInst::of(func, self.symbols, inst).is_some()
                    && !flags.is_some_and(|flags| func.dfg.mem_flags[flags].readonly())
                {
                    func.dfg.inst_results(inst).iter().for_each(|&result| self.add(result, loaded));
                }
            }
        }
    }

    fn spread_through(&mut self, inst: Inst, operand: Value) {
        let (func, bases) = (self.func, self.origins.bases[operand]);
        if let Some(memory) = MemoryInst::of(func, self.symbols, inst) {
            self.escaped |= if memory.stored() == Some(operand) { bases } else { 0 };
            return;
        }
        let bases = match (func.dfg.insts[inst].opcode(), self.symbols.op_of(func, inst)) {
            (Opcode::Icmp | Opcode::Fcmp, _) | (_, Some(GpuOp::IsLds | GpuOp::IsScratch)) => 0,
            (_, Some(GpuOp::LdsToFlat | GpuOp::ScratchToFlat)) => 0,
            (_, Some(GpuOp::Global)) => bases & !(Reach::STACK | Reach::FLAT_LDS),
            (Opcode::Select, _) if !func.dfg.inst_args(inst)[1..].contains(&operand) => 0,
            (Opcode::Iadd | Opcode::Isub, _) if self.is_offset(operand) => 0,
            _ => bases,
        };
        func.dfg.inst_results(inst).iter().for_each(|&result| self.add(result, bases));
    }

    fn is_offset(&self, value: Value) -> bool {
        self.origins.bases[value] == 0
            || self.func.dfg.value_type(value) == types::I64
                && magnitude_bits(self.func, value) <= OFFSET_BITS
    }

    /// Starts from "every value with a base is exact", and withdraws that until it is consistent.
    fn spread_inexactness(&mut self, uses: &Uses) {
        let func = self.func;
        for inst in instructions(func) {
            self.review(inst);
            for (value, param) in branch_arguments(func, inst) {
                if self.origins.bases[value] == 0 {
                    self.withdraw(param);
                }
            }
        }
        while let Some(value) = self.pending.pop() {
            for user in uses.users(value) {
                match user {
                    User::Param(param) => self.withdraw(param),
                    User::Inst(inst) => self.review(inst),
                }
            }
        }
    }

    fn withdraw(&mut self, value: Value) {
        if self.origins.bases[value] != 0 && self.origins.inexact.insert(value) {
            self.pending.push(value);
        }
    }

    fn review(&mut self, inst: Inst) {
        for &result in self.func.dfg.inst_results(inst) {
            if self.origins.is_exact(result) && !self.keeps_exactness(inst) {
                self.withdraw(result);
            }
        }
    }

    fn keeps_exactness(&self, inst: Inst) -> bool {
        let args = self.func.dfg.inst_args(inst);
        let exact = |index: usize| self.origins.is_exact(args[index]);
        let offset = |index: usize| self.is_offset(args[index]);
        // Rounding down to an alignment, as the expansion of narrow atomics does.
        let aligns = |index: usize| matches!(constant(self.func, args[index]), Some(-4..=-1));
        match self.func.dfg.insts[inst].opcode() {
            Opcode::Iadd => exact(0) && offset(1) || offset(0) && exact(1),
            Opcode::Isub => exact(0) && offset(1),
            Opcode::Band => exact(0) && aligns(1),
            Opcode::Select => exact(1) && exact(2),
            _ => match self.symbols.op_of(self.func, inst) {
                Some(GpuOp::Flat) => false,
                Some(GpuOp::Global) => {
                    exact(0) && self.origins.bases[args[0]] & (Reach::STACK | Reach::FLAT_LDS) == 0
                }
                _ => self.base_made_by(inst).is_some(),
            },
        }
    }
}
