//! Which known bases each value may be computed from, and whether it surely points into one.
//!
//! A base is a stack slot, a variable, an aperture or an argument that is declared as a pointer.
//! Bases spread through all arithmetic, and through memory: once one is stored, every load may give
//! it. A value is *exact* only if every way to compute it is one base plus plain integers. An
//! inexact one may point into any of its bases, or into memory that has none.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Function, Inst, InstructionData, Opcode, Value, types};

use super::Reach;
use crate::analysis::Subject;
use crate::analysis::graph::{Node, Terminator};
use crate::ir::edit::constant;
use crate::ir::effects::Effect;
use crate::ir::memory::published;
use crate::ir::symbols::Symbol;
use crate::{ArgumentKind, GpuOp, VariableKind};

/// A 64-bit addend with no more bits than this is too small to carry a sum from one aperture into
/// another, or to be a whole address.
const OFFSET_BITS: u32 = 43;
/// After so many sweeps, whatever a loop carries is taken to have every base.
const PRECISE_SWEEPS: u32 = 6;

const APERTURES: u64 = Reach::STACK | Reach::FLAT_LDS;
/// Memory that the host can point to, and that a value without a base doesn't otherwise reach.
const HOST_VISIBLE: u64 = !(APERTURES | Reach::LDS | Reach::SHARED);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origin {
    /// As bits of a [`Reach`].
    pub bases: u64,
    pub is_exact: bool,
}

impl Origin {
    fn exact(bases: u64) -> Self {
        Self { bases, is_exact: true }
    }

    fn inexact(bases: u64) -> Self {
        Self { bases, is_exact: false }
    }

    fn join(self, other: Self) -> Self {
        Self { bases: self.bases | other.bases, is_exact: self.is_exact && other.is_exact }
    }

    /// Whether it is surely a flat address in LDS.
    pub fn is_in_lds(self) -> bool {
        self == Self::exact(Reach::FLAT_LDS)
    }

    pub fn is_on_stack(self) -> bool {
        self == Self::exact(Reach::STACK)
    }

    pub fn may_be_on_stack(self) -> bool {
        self.bases & Reach::STACK != 0
    }
}

#[derive(Default)]
pub(crate) struct Origins {
    origins: SecondaryMap<Value, Option<Origin>>,
    /// The parts of memory that nothing writes during the launch.
    pub(super) read_only: u64,
    /// The instructions that touch or order memory or may trap, in the graph's order.
    pub(super) operations: Vec<(Node, Inst)>,
}

impl Origins {
    pub fn new(subject: Subject) -> Self {
        let mut origins = Self::default();
        origins.compute(subject);
        origins
    }

    pub fn of(&self, value: Value) -> Origin {
        self.origins[value].unwrap_or_default()
    }

    pub(super) fn compute(&mut self, subject: Subject) {
        self.origins.clear();
        self.origins.resize(subject.func.dfg.num_values());
        // The kernel's other functions may pass or store these.
        let needs = subject.symbols.needs;
        let foreign = |is_used: bool, base| if needs.calls && is_used { base } else { 0 };
        let escaped =
            foreign(needs.stack, Reach::STACK) | foreign(needs.lds_apertures, Reach::FLAT_LDS);
        let mut sweep = Sweep { subject, out: self, seen: escaped, escaped, is_stale: true };
        sweep.seed_arguments();
        let mut sweeps = 0;
        while std::mem::take(&mut sweep.is_stale) {
            sweeps += 1;
            if sweeps > PRECISE_SWEEPS {
                sweep.give_up_on_loops();
            }
            sweep.run();
        }
    }
}

struct Sweep<'a> {
    subject: Subject<'a>,
    out: &'a mut Origins,
    seen: u64,
    /// The bases that have been stored.
    escaped: u64,
    /// Whether something was learnt that an earlier instruction may depend on.
    is_stale: bool,
}

impl Sweep<'_> {
    fn seed_arguments(&mut self) {
        let Subject { func, kernel, symbols, .. } = self.subject;
        let entry = func.layout.entry_block().expect("a checked function has a block");
        let mut bits = Reach::ARGUMENTS.cycle();
        let (mut read_only, mut writable) = (Reach::CONSTANT, 0);
        for (&index, argument) in kernel.arguments.iter().filter(|_| !symbols.needs.is_callee) {
            let base = match argument.kind {
                ArgumentKind::Bytes(_) => Reach::CONSTANT,
                ArgumentKind::Pointer if argument.noalias => {
                    let base = bits.next().map_or(0, |bit| 1 << bit);
                    *(if argument.readonly { &mut read_only } else { &mut writable }) |= base;
                    base
                }
                ArgumentKind::Pointer => Reach::SHARED,
                ArgumentKind::LdsPointer => Reach::LDS,
                ArgumentKind::Value => continue,
            };
            self.seen |= base;
            self.out.origins[func.dfg.block_params(entry)[index]] = Some(Origin::exact(base));
        }
        self.out.read_only = read_only & !writable;
    }

    fn give_up_on_loops(&mut self) {
        let Subject { func, graph, .. } = self.subject;
        self.escaped = self.seen & !Reach::SHARED;
        for &param in
            graph.loops.keys().flat_map(|lp| func.dfg.block_params(graph.header_block(lp)))
        {
            self.out.origins[param] = Some(Origin::inexact(self.seen));
        }
    }

    fn run(&mut self) {
        let Subject { func, symbols, graph, .. } = self.subject;
        self.out.operations.clear();
        for (node, data) in &graph.nodes {
            for inst in data.insts(func) {
                let origin = match Effect::of(func, symbols, inst) {
                    Effect::Terminator => continue,
                    Effect::Load | Effect::Store | Effect::Ordered => {
                        self.out.operations.push((node, inst));
                        self.access(inst)
                    }
                    Effect::MayTrap => {
                        self.out.operations.push((node, inst));
                        self.compute(inst)
                    }
                    Effect::Pure | Effect::ReadsLanes => self.compute(inst),
                };
                for &result in func.dfg.inst_results(inst) {
                    self.out.origins[result] = Some(origin);
                }
            }
            let Terminator::Jump { target, edge } = data.terminator else { continue };
            for (arg, &param) in edge.values(func).zip(func.dfg.block_params(edge.target(func))) {
                let (passed, before) = (self.out.of(arg), self.out.origins[param]);
                self.out.origins[param] = Some(before.map_or(passed, |before| before.join(passed)));
                self.is_stale |= target <= node && self.out.origins[param] != before;
            }
        }
    }

    fn access(&mut self, inst: Inst) -> Origin {
        let Subject { func, symbols, .. } = self.subject;
        if let Some(stored) = published(func, symbols, inst) {
            // A value without a base may point into shared memory anyway.
            let new = self.out.of(stored).bases & !Reach::SHARED & !self.escaped;
            self.escaped |= new;
            self.is_stale |= new != 0;
        }
        // Read-only memory holds nothing that this launch stored.
        let flags = func.dfg.insts[inst].memflags().map(|flags| func.dfg.mem_flags[flags]);
        Origin::inexact(if flags.is_some_and(|flags| flags.readonly()) { 0 } else { self.escaped })
    }

    fn compute(&mut self, inst: Inst) -> Origin {
        let Subject { func, symbols, .. } = self.subject;
        let args = func.dfg.inst_args(inst);
        let operand = |index: usize| self.out.of(args[index]);
        let all = args.iter().fold(0, |bases, &arg| bases | self.out.of(arg).bases);
        let origin = match func.dfg.insts[inst] {
            InstructionData::StackAddr { .. } => Origin::exact(Reach::STACK),
            InstructionData::UnaryGlobalValue { global_value, .. } => {
                self.symbol(symbols.symbol(global_value))
            }
            InstructionData::Call { func_ref, .. } => match symbols.op(func_ref) {
                GpuOp::ScratchToFlat => Origin::exact(Reach::STACK),
                GpuOp::LdsToFlat => Origin::exact(Reach::FLAT_LDS),
                GpuOp::Flat if symbols.needs.stack => Origin::inexact(all | APERTURES),
                GpuOp::Flat => Origin::inexact(all | Reach::FLAT_LDS),
                GpuOp::Global if all & APERTURES == 0 => operand(0),
                GpuOp::Global => Origin::inexact(all & !APERTURES),
                GpuOp::BufferResource => operand(0),
                GpuOp::IsLds | GpuOp::IsScratch => Origin::default(),
                _ => Origin::inexact(all),
            },
            _ if all == 0 => return Origin::default(),
            data => match data.opcode() {
                Opcode::Icmp | Opcode::Fcmp => Origin::default(),
                Opcode::Select => operand(1).join(operand(2)),
                Opcode::Iadd if self.displaces(args[0], args[1]) => operand(0),
                Opcode::Iadd if self.displaces(args[1], args[0]) => operand(1),
                Opcode::Isub if self.displaces(args[0], args[1]) => {
                    // The difference from an undeclared pointer into the same memory is no address.
                    let is_exact = operand(0).bases & HOST_VISIBLE == 0 || self.is_small(args[1]);
                    Origin { is_exact, ..operand(0) }
                }
                Opcode::Iadd | Opcode::Isub => {
                    let bases = |&arg: &Value| {
                        self.out.of(arg).bases & if self.is_small(arg) { !APERTURES } else { !0 }
                    };
                    Origin::inexact(bases(&args[0]) | bases(&args[1]))
                }
                // Rounding down to an alignment, as the expansion of narrow atomics does.
                Opcode::Band if matches!(constant(func, args[1]), Some(-4..=-1)) => operand(0),
                _ => Origin::inexact(all),
            },
        };
        self.seen |= origin.bases;
        origin
    }

    fn symbol(&self, symbol: Symbol) -> Origin {
        use GpuOp::{DispatchPtr, ImplicitArgPtr, KernargPtr};
        Origin::exact(match symbol {
            Symbol::Input(DispatchPtr | ImplicitArgPtr | KernargPtr) => Reach::CONSTANT,
            Symbol::Input(_) => return Origin::default(),
            Symbol::Variable(index) => match self.subject.module.variables[index].kind {
                VariableKind::Constant => Reach::CONSTANT,
                // The host may pass its address as any argument.
                VariableKind::Global => Reach::SHARED,
                VariableKind::DynamicLds => 1 << 32,
                VariableKind::Lds => 1 << (33 + index % 31),
            },
        })
    }

    /// Whether `base` is exact, and stays so when `offset` is added.
    fn displaces(&self, base: Value, offset: Value) -> bool {
        let (origin, added) = (self.out.of(base), self.out.of(offset).bases);
        let is_private = origin.bases & (HOST_VISIBLE | Reach::SHARED) == 0;
        origin.is_exact
            && (added == 0 || added == Reach::SHARED && is_private || self.is_small(offset))
    }

    fn is_small(&self, value: Value) -> bool {
        let Subject { func, ranges, .. } = self.subject;
        is_address_wide(func, value) && ranges.of(func, value).fits(OFFSET_BITS)
    }
}

fn is_address_wide(func: &Function, value: Value) -> bool {
    func.dfg.value_type(value) == types::I64
}
