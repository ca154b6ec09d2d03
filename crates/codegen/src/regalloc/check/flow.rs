//! Follows values through the kernel, a dword at a time.
//!
//! A state gives each cell the names of the values that it is sure to hold. Moves carry names
//! along, an edge adds a parameter's name to the cells that hold its argument, and a join keeps
//! what all paths agree on. States only shrink, so the search ends, and a name that is missing once
//! is missing in the end.

use std::collections::BTreeSet;

use amdgpu_isa::{self as isa, EXEC, Inst, Op, VCC, Value};
use cranelift_codegen::entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::names::{Name, Names, source_dwords};
use super::{Subject, Verdict};
use crate::ir::convention::Reserved;
use crate::ir::mir::allocated::Item;
use crate::ir::mir::{Bank, Exit, Kind, LaneExit, List, Operand};
use crate::regalloc::emit::Purpose;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Cell {
    Sgpr(u8),
    Vgpr(u8),
    Agpr(u8),
    Lane { vgpr: u8, lane: u32 },
    Scratch(u32),
}

type Held = SmallVec<[Name; 2]>;
type State = FxHashMap<Cell, Held>;

#[derive(Default)]
struct Node {
    items: Vec<usize>,
    params: List,
    args: List,
    succs: SmallVec<[usize; 2]>,
}

struct Flow<'a> {
    subject: Subject<'a>,
    names: Names,
    bank: Bank,
    state: State,
    /// What the scalar operands of vector moves hold, by item and register.
    scalars_read: FxHashMap<(usize, u8), Held>,
    /// Which bank spills to each address.
    scratch_owners: FxHashMap<u32, Bank>,
}

pub(super) fn check(subject: Subject) -> Verdict {
    let mut flow = Flow {
        subject,
        names: Names::new(subject.function),
        bank: Bank::Scalar,
        state: State::default(),
        scalars_read: FxHashMap::default(),
        scratch_owners: FxHashMap::default(),
    };
    flow.solve(Bank::Scalar, &wave_graph(subject))?;
    flow.solve(Bank::Vector, &lane_graph(subject))
}

fn wave_graph(subject: Subject) -> Vec<Node> {
    let nodes = subject.function.blocks.iter().map(|(id, block)| {
        let (args, succs) = match block.exit {
            Exit::Jump { target, args } => (args, smallvec![target.index()]),
            Exit::Branch { taken, other, .. } => {
                (List::default(), smallvec![taken.index(), other.index()])
            }
            Exit::End => Default::default(),
        };
        let items = subject.kernel.blocks[id].items.clone().map(|item| item as usize).collect();
        Node { items, params: block.params, args, succs }
    });
    nodes.collect()
}

fn lane_graph(subject: Subject) -> Vec<Node> {
    let mut nodes = Vec::new();
    let mut holders = vec![None; subject.function.insts.len()];
    for (id, block) in &subject.function.lane_blocks {
        let (args, succs) = match block.exit {
            LaneExit::Jump { target, args } => (args, smallvec![target.index()]),
            LaneExit::Branch(targets) => (List::default(), targets.map(|id| id.index()).into()),
            LaneExit::End => Default::default(),
        };
        holders[block.insts.start as usize..block.insts.end as usize].fill(Some(id));
        nodes.push(Node { items: Vec::new(), params: block.params, args, succs });
    }
    for (item, origin) in subject.origins.iter().enumerate() {
        let holder = match origin.purpose {
            Purpose::Inst => holders[origin.position as usize],
            Purpose::VectorMove(lane_block) => Some(lane_block),
            Purpose::ScalarMove => None,
        };
        if let Some(holder) = holder {
            nodes[holder.index()].items.push(item);
        }
    }
    nodes
}

impl Flow<'_> {
    fn solve(&mut self, bank: Bank, nodes: &[Node]) -> Verdict {
        self.bank = bank;
        self.enter();
        let mut entries: Vec<Option<State>> = vec![None; nodes.len()];
        entries[0] = Some(self.state.clone());
        let mut changed = BTreeSet::from([0]);
        while let Some(index) = changed.pop_first() {
            let node = &nodes[index];
            self.state = entries[index].clone().unwrap_or_default();
            for &item in &node.items {
                self.execute(item).map_err(|fault| self.subject.blame(item, fault))?;
            }
            self.expect_exec()?;
            for &succ in &node.succs {
                self.pass(node.args, nodes[succ].params);
                if meet(&mut entries[succ], &self.state) {
                    changed.insert(succ);
                }
            }
        }
        Ok(())
    }

    fn enter(&mut self) {
        let function = self.subject.function;
        self.state.clear();
        for cell in cells(self.subject.gpu.exec()) {
            self.state.insert(cell, smallvec![Name::Exec]);
        }
        for inst in function.insts.iter().filter(|inst| inst.kind == Kind::Entry) {
            for (def, source) in function.list(inst.defs).iter().zip(function.list(inst.srcs)) {
                if let Operand::Fixed(arrival) = source {
                    self.define(*def, *arrival);
                }
            }
        }
    }

    fn pass(&mut self, args: List, params: List) {
        let dwords = |list| {
            let parts =
                self.subject.function.list(list).iter().filter_map(|operand| operand.part());
            parts.flat_map(|part| (0..part.width).map(move |dword| (part, dword)))
        };
        let name = |(part, dword)| self.names.of(part, dword);
        let pairs: Vec<(Name, Name)> =
            dwords(args).map(name).zip(dwords(params).map(name)).collect();
        if pairs.iter().any(|&(arg, _)| arg == Name::Undefined) {
            // Whichever cell the parameter is taken from is right, even one never written.
            let kernel = self.subject.kernel;
            let registers = (0..=u8::MAX).flat_map(|register| {
                [Cell::Sgpr, Cell::Vgpr, Cell::Agpr].map(|cell| cell(register))
            });
            let lanes = (0..kernel.vgprs)
                .flat_map(|vgpr| (0..64).map(move |lane| Cell::Lane { vgpr: vgpr as u8, lane }));
            let slots = (self.subject.function.stack_bytes & !3..kernel.scratch_bytes)
                .step_by(4)
                .map(Cell::Scratch);
            for cell in registers.chain(slots).chain(lanes.filter(|_| self.bank == Bank::Scalar)) {
                self.state.entry(cell).or_default();
            }
        }
        for held in self.state.values_mut().filter(|_| !pairs.is_empty()) {
            let passed =
                pairs.iter().filter(|(arg, _)| *arg == Name::Undefined || held.contains(arg));
            let passed: Held = passed.map(|pair| pair.1).collect();
            held.retain(|name| pairs.iter().all(|(_, param)| param != name));
            held.extend(passed);
        }
    }

    fn execute(&mut self, item: usize) -> Verdict {
        match (self.subject.origins[item].purpose, &self.subject.kernel.items[item]) {
            (purpose, Item::Inst(inst))
                if purpose != Purpose::Inst && self.finds_slot(item, inst) =>
            {
                Ok(())
            }
            (Purpose::VectorMove(_), Item::Inst(inst)) if self.bank == Bank::Scalar => {
                for cell in inst.srcs.into_iter().flat_map(cells) {
                    if let Cell::Sgpr(register) = cell {
                        self.scalars_read.insert((item, register), self.held(cell));
                    }
                }
                if inst.op == Op::s_mov_b32 {
                    self.copy(item, inst, Value::B32);
                }
                self.expect_exec()
            }
            (Purpose::ScalarMove | Purpose::VectorMove(_), Item::Inst(inst)) => {
                self.added(item, inst)
            }
            _ => self.original(item),
        }
    }

    fn frame_base(&self) -> Option<isa::Operand> {
        let function = self.subject.function;
        function.reserved.filter(|_| function.is_callee).map(Reserved::frame_base)
    }

    /// Whether it helps to add an offset to a callee's frame, between a save and a restore of SCC.
    /// The sum then counts as that offset.
    fn finds_slot(&mut self, item: usize, inst: &Inst) -> bool {
        let steps = [Op::s_cselect_b32, Op::s_add_u32, Op::s_cmp_lg_u32];
        let Some(step) = steps.iter().position(|&op| op == inst.op) else { return false };
        let items = item
            .checked_sub(step)
            .and_then(|first| self.subject.kernel.items.get(first..first + 3));
        let Some([Item::Inst(save), Item::Inst(add), Item::Inst(restore)]) = items else {
            return false;
        };
        let bits = |operand: isa::Operand| operand.constant_bits(Value::B32);
        let is_right = [save.op, add.op, restore.op] == steps
            && [save.srcs[0], save.srcs[1], restore.srcs[1]].map(bits)
                == [Some(1), Some(0), Some(0)]
            && restore.srcs[0] == save.defs[0]
            && add.defs[0] != save.defs[0]
            && Some(add.srcs[0]) == self.frame_base();
        let offset = bits(add.srcs[1]).filter(|_| step == 1).map(|it| Name::Constant(it as u32));
        self.state.extend(cells(inst.defs[0]).map(|cell| (cell, offset.into_iter().collect())));
        is_right
    }

    fn original(&mut self, item: usize) -> Verdict {
        self.expect_exec()?;
        let (defs, srcs) = self.subject.operands(item);
        for (wanted, actual) in srcs {
            for (cell, dword) in cells(actual).zip(0..) {
                let name = match wanted {
                    Operand::Reg(part) if part.bank == self.bank => self.names.of(part, dword),
                    Operand::Fixed(_) if self.bank == Bank::Scalar && is_vcc(cell) => Name::Fixed,
                    _ => continue,
                };
                let held = self.held(cell);
                if name != Name::Undefined && !held.contains(&name) {
                    return Err(format!("{cell:?} should hold {name:?}, but holds {held:?}"));
                }
            }
        }
        for (def, actual) in defs {
            self.define(def, actual);
        }
        Ok(())
    }

    fn define(&mut self, def: Operand, actual: isa::Operand) {
        for (cell, dword) in cells(actual).zip(0..) {
            let name = match def {
                Operand::Reg(part) if part.bank == self.bank => self.names.of(part, dword),
                Operand::Fixed(_) if is_vcc(cell) => Name::Fixed,
                _ => continue,
            };
            self.state.insert(cell, smallvec![name]);
        }
    }

    /// Carries out an instruction that allocation added. None of these writes SCC.
    fn added(&mut self, item: usize, inst: &Inst) -> Verdict {
        let register = |operand| cells(operand).next().ok_or("a register is missing");
        let in_lane = |holder, lane: isa::Operand| match (holder, lane.constant_bits(Value::B32)) {
            (isa::Operand::Vector(regs), Some(lane))
                if lane < self.subject.gpu.wave_size().into() =>
            {
                Ok(Cell::Lane { vgpr: regs.first, lane: lane as u32 })
            }
            _ => Err("there is no such lane"),
        };
        let data = |operand| match self.bank {
            Bank::Scalar if !self.held(Cell::Sgpr(EXEC)).contains(&Name::Constant(1)) => {
                Err("lane 0 may be off")
            }
            Bank::Scalar => Ok(vec![in_lane(operand, isa::Operand::ZERO)?]),
            Bank::Vector => Ok(cells(operand).collect()),
        };
        let is_scratch = inst.op.info().format == isa::Format::Scratch;
        let (to, from) = match (inst.op, self.bank) {
            (Op::s_mov_b32, _)
            | (
                Op::v_mov_b32
                | Op::v_accvgpr_read_b32
                | Op::v_accvgpr_write_b32
                | Op::v_accvgpr_mov_b32,
                Bank::Vector,
            ) => {
                self.copy(item, inst, Value::B32);
                return Ok(());
            }
            (Op::s_mov_b64, Bank::Scalar) | (Op::v_mov_b64, Bank::Vector) => {
                self.copy(item, inst, Value::B64);
                return Ok(());
            }
            (Op::v_writelane_b32, Bank::Scalar) => {
                (in_lane(inst.defs[0], inst.srcs[1])?, register(inst.srcs[0])?)
            }
            (Op::v_readlane_b32, Bank::Scalar) => {
                (register(inst.defs[0])?, in_lane(inst.srcs[0], inst.srcs[1])?)
            }
            _ if is_scratch => {
                let is_load = inst.op.is(isa::Flags::LOAD);
                let registers = data(if is_load { inst.defs[0] } else { inst.srcs[1] })?;
                for (register, dword) in registers.into_iter().zip(0..) {
                    let slot = self.slot(item, inst, dword)?;
                    let (to, from) = if is_load { (register, slot) } else { (slot, register) };
                    self.state.insert(to, self.held(from));
                }
                return Ok(());
            }
            (_, Bank::Vector) if is_repeatable(inst) => {
                self.state.insert(register(inst.defs[0])?, self.repeated(inst));
                return Ok(());
            }
            _ => return Err("allocation has no use for this instruction".into()),
        };
        self.state.insert(to, self.held(from));
        Ok(())
    }

    /// The results of the function's instructions that do what `inst` does, on the same values.
    fn repeated(&self, inst: &Inst) -> Held {
        let function = self.subject.function;
        let is_same = |(wanted, actual): (&Operand, isa::Operand)| match *wanted {
            Operand::Reg(part) => {
                let name = self.names.of(part, 0);
                let holds = |cell| name == Name::Undefined || self.held(cell).contains(&name);
                part.width == 1 && cells(actual).next().is_some_and(holds)
            }
            wanted => wanted == Operand::Fixed(actual) && cells(actual).next().is_none(),
        };
        let originals = function.insts.iter().filter(|original| {
            (original.kind, original.mods) == (Kind::Machine(inst.op, inst.form), inst.mods)
                && function.list(original.srcs).iter().zip(inst.srcs).all(is_same)
        });
        let results = originals.filter_map(|original| function.list(original.defs)[0].part());
        results.map(|result| self.names.of(result, 0)).collect()
    }

    fn copy(&mut self, item: usize, inst: &Inst, value: Value) {
        let source = inst.srcs[0];
        let read = |dword: usize| match source.constant_bits(value) {
            Some(bits) => smallvec![Name::Constant((bits >> (32 * dword)) as u32)],
            None => self.read(item, source, cells(source).nth(dword)),
        };
        let written: Vec<_> =
            cells(inst.defs[0]).enumerate().map(|(dword, cell)| (cell, read(dword))).collect();
        self.state.extend(written);
    }

    /// What a move takes from `cell` of `source`. At a tuple, that may be one of its own dwords.
    fn read(&self, item: usize, source: isa::Operand, cell: Option<Cell>) -> Held {
        let function = self.subject.function;
        let (mut held, scalars) = match cell {
            Some(Cell::Sgpr(register)) if self.bank == Bank::Vector => {
                (Held::new(), self.scalars_read.get(&(item, register)))
            }
            _ => (cell.map(|cell| self.held(cell)).unwrap_or_default(), None),
        };
        let inst = function.insts.get(self.subject.origins[item].position as usize);
        let Some(tuple) = inst.filter(|inst| inst.kind == Kind::Tuple) else { return held };
        let Some(result) = function.list(tuple.defs)[0].part() else { return held };
        for ((wanted, dword), own) in source_dwords(function, tuple).zip(0..) {
            let is_source = match wanted {
                Operand::Reg(part) => scalars.is_some_and(|held| {
                    let name = self.names.of(part, dword);
                    name == Name::Undefined || held.contains(&name)
                }),
                Operand::Fixed(fixed) if cell.is_some() => cells(fixed).nth(dword.into()) == cell,
                Operand::Fixed(fixed) => fixed == source,
                Operand::WholeWave(_) => matches!(cell, Some(Cell::Vgpr(_))) && held.is_empty(),
            };
            if is_source && result.bank == self.bank {
                held.push(Name::Dword(result.vreg, own));
            }
        }
        held
    }

    fn slot(&mut self, item: usize, inst: &Inst, dword: u32) -> Result<Cell, String> {
        let Subject { function, gpu, kernel, .. } = self.subject;
        let held = match (inst.srcs[2], self.bank) {
            (base, _) if Some(base) == self.frame_base() => smallvec![Name::Constant(0)],
            (isa::Operand::Scalar(regs), Bank::Scalar) => self.held(Cell::Sgpr(regs.first)),
            (isa::Operand::Scalar(regs), Bank::Vector) => {
                self.scalars_read[&(item, regs.first)].clone()
            }
            _ if gpu.features().scratch.without_address && !function.is_callee => {
                smallvec![Name::Constant(0)]
            }
            _ => Held::new(),
        };
        let Some(&Name::Constant(base)) = held.first() else {
            return Err("the address is unknown".into());
        };
        let address = base.wrapping_add_signed(inst.mods.imm).wrapping_add(4 * dword);
        let is_legal = gpu.offsets(isa::Format::Scratch).contains(&inst.mods.imm)
            && address.is_multiple_of(4)
            && address >= function.stack_bytes
            && address + 4 <= kernel.scratch_bytes
            && *self.scratch_owners.entry(address).or_insert(self.bank) == self.bank;
        is_legal
            .then_some(Cell::Scratch(address))
            .ok_or_else(|| format!("{address} is not a spill slot"))
    }

    fn expect_exec(&self) -> Verdict {
        let is_intact =
            cells(self.subject.gpu.exec()).all(|cell| self.held(cell).contains(&Name::Exec));
        if is_intact { Ok(()) } else { Err("spill code has not put EXEC back".into()) }
    }

    fn held(&self, cell: Cell) -> Held {
        self.state.get(&cell).cloned().unwrap_or_default()
    }
}

/// Whether a lane's one result depends on nothing but that lane's sources.
fn is_repeatable(inst: &Inst) -> bool {
    let info = inst.op.info();
    info.format == isa::Format::Valu
        && inst.form == isa::Form::Full
        && !info.is(isa::Flags::CROSS_LANE)
        && matches!(info.defs, [only] if only.value.dwords(64) == 1)
        && !info.srcs.iter().any(|source| source.value.is_float())
}

/// Keeps in `entry` only what `arriving` agrees with, and returns whether that changed it.
fn meet(entry: &mut Option<State>, arriving: &State) -> bool {
    let Some(state) = entry else {
        *entry = Some(arriving.clone());
        return true;
    };
    let mut changed = false;
    state.retain(|cell, held| {
        let before = held.len();
        held.retain(|name| arriving.get(cell).is_some_and(|others| others.contains(name)));
        changed |= held.len() != before;
        !held.is_empty()
    });
    changed
}

fn cells(operand: isa::Operand) -> impl Iterator<Item = Cell> {
    let (range, cell): (_, fn(u8) -> Cell) = match operand {
        isa::Operand::Scalar(regs) => (regs.range(), Cell::Sgpr),
        isa::Operand::Vector(regs) => (regs.range(), Cell::Vgpr),
        isa::Operand::Accumulator(regs) => (regs.range(), Cell::Agpr),
        _ => (0..0, Cell::Sgpr),
    };
    range.map(move |register| cell(register as u8))
}

fn is_vcc(cell: Cell) -> bool {
    cell == Cell::Sgpr(VCC) || cell == Cell::Sgpr(VCC + 1)
}
