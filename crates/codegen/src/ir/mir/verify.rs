//! Checks what the passes may assume of each form of the machine IR.
//!
//! It says nothing of whether a pass kept the function's meaning. For allocation, `regalloc/check`
//! does.

use amdgpu_isa::{self as isa, Format, Gpu, Op};
use cranelift_codegen::entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use super::allocated::{Item, Kernel};
use super::selection::{Decision, Selected};
use super::{Bank, Exit, Function, Inst, Kind, LaneExit, List, Operand, Pseudo, Stage, VReg};

/// What is wrong, and where.
pub(crate) type Verdict = Result<(), String>;

pub(crate) fn require(holds: bool, fault: &str) -> Verdict {
    if holds { Ok(()) } else { Err(fault.into()) }
}

impl Stage for Selected<'_> {
    fn verify(&self, gpu: Gpu) -> Verdict {
        let (func, nodes) = (&self.selection.func, &self.selection.nodes);
        require(self.selection.homes.len() == func.insts.len(), "an instruction is in no node")?;
        let mut blocks = Vec::new();
        for ((node, data), mut insts) in self.graph.nodes.iter().zip(self.insts_by_node()) {
            let (code, targets) = (&nodes[node], data.terminator.targets());
            let blame = |fault| format!("in {node}, {fault}");
            // Passes keep a reader of SCC with the instruction before it.
            for (index, inst) in insts.iter().enumerate().filter(|(_, inst)| inst.reads_scc()) {
                let is_set = index > 0 && insts[index - 1].writes_scc();
                let fault = require(is_set, "does not follow a write of SCC");
                fault.map_err(|fault| blame(blame_inst(func, inst, fault)))?;
            }
            let mut tested = None;
            match &code.decision {
                Decision::Scc { test, .. } => {
                    require(test.writes_scc(), "the test leaves SCC alone").map_err(blame)?;
                    insts.push(test);
                }
                Decision::Lanes { mask, .. } => tested = Some(*mask),
                Decision::None => {
                    require(targets.len() < 2, "nothing decides the branch").map_err(blame)?
                }
            }
            check_special_registers(func, &insts, false).map_err(blame)?;
            let targets = targets.iter().map(|target| target.index()).collect();
            blocks.push(Block { params: code.params, insts, tested, args: code.args, targets });
        }
        check_insts(func, gpu, blocks.iter().flat_map(|block| block.insts.iter().copied()))?;
        check_ssa(func, &blocks, "lane", &[Bank::Scalar, Bank::Vector])
    }
}

impl Stage for Function {
    fn verify(&self, gpu: Gpu) -> Verdict {
        check_layout(self)?;
        check_insts(self, gpu, self.insts.iter())?;
        let block = |params, insts: &std::ops::Range<u32>, args, targets| {
            let insts = self.insts[insts.start as usize..insts.end as usize].iter().collect();
            Block { params, insts, tested: None, args, targets }
        };
        let mut blocks = Vec::new();
        for (id, wave) in &self.blocks {
            let args = if let Exit::Jump { args, .. } = wave.exit { args } else { List::default() };
            let targets = wave.exit.without_args().targets().map(EntityRef::index).collect();
            blocks.push(block(wave.params, &wave.insts, args, targets));
            let tests_scc =
                matches!(wave.exit, Exit::Branch { condition, .. } if condition.tests_scc());
            let verdict = check_special_registers(self, &blocks[id.index()].insts, tests_scc);
            verdict.map_err(|fault| format!("in {id}, {fault}"))?;
        }
        check_ssa(self, &blocks, "wave", &[Bank::Scalar])?;

        blocks.clear();
        for lane in self.lane_blocks.values() {
            let (args, targets) = match &lane.exit {
                LaneExit::Jump { target, args } => (*args, std::slice::from_ref(target)),
                LaneExit::Branch(targets) => (List::default(), &targets[..]),
                LaneExit::End => (List::default(), &[][..]),
            };
            let targets = targets.iter().map(|target| target.index()).collect();
            blocks.push(block(lane.params, &lane.insts, args, targets));
        }
        check_ssa(self, &blocks, "lane", &[Bank::Vector])
    }
}

impl Stage for Kernel {
    fn verify(&self, gpu: Gpu) -> Verdict {
        let mut end = 0;
        for (id, block) in &self.blocks {
            let blame = |fault| format!("in {id}, {fault}");
            let bounds = [end, block.items.start, block.items.end, self.items.len() as u32];
            require(bounds.is_sorted(), "the instructions are out of place").map_err(blame)?;
            end = block.items.end;
            let exist = block.exit.targets().all(|target| self.blocks.is_valid(target));
            require(exist, "a target does not exist").map_err(blame)?;
            for item in self.items_of(block) {
                self.check_item(gpu, item).map_err(|fault| blame(format!("`{item}` {fault}")))?;
            }
        }
        Ok(())
    }
}

impl Kernel {
    fn check_item(&self, gpu: Gpu, item: &Item) -> Verdict {
        let (defs, srcs): (&[_], &[_]) = match item {
            Item::Inst(inst) => {
                let exists = gpu.has(inst.op) || super::is_relative_move(inst.op);
                require(exists, "is not an operation of this GPU")?;
                (&inst.defs, &inst.srcs)
            }
            Item::Pseudo { def, .. } => (std::slice::from_ref(def), &[]),
        };
        defs.iter().chain(srcs).try_for_each(|operand| {
            let (regs, count, align) = match *operand {
                isa::Operand::Scalar(regs) if u32::from(regs.first) < gpu.features().sgprs => {
                    (regs, self.sgprs, gpu.sgpr_alignment(regs.count))
                }
                isa::Operand::Vector(regs) => (regs, self.vgprs, gpu.vgpr_alignment(regs.count)),
                isa::Operand::Accumulator(regs) => {
                    (regs, self.agprs, gpu.vgpr_alignment(regs.count))
                }
                _ => return Ok(()),
            };
            require(regs.range().end <= count.into(), "names a register past the kernel's count")?;
            require(regs.first.is_multiple_of(align), "names a misaligned tuple")
        })
    }
}

fn blame_inst(func: &Function, inst: &Inst, fault: String) -> String {
    format!("`{}` {fault}", func.display(inst))
}

/// The wave's blocks cover the instructions, and lane blocks all that name vector registers.
fn check_layout(func: &Function) -> Verdict {
    let mut end = 0;
    for (id, block) in &func.blocks {
        if block.insts.start != end || block.insts.end < end {
            return Err(format!("{id} does not start where the block before it ends"));
        }
        end = block.insts.end;
    }
    require(end as usize == func.insts.len(), "an instruction is in no block")?;

    let check_gap = |start: u32, end: u32| {
        func.insts[start as usize..end as usize].iter().try_for_each(|inst| {
            let mut registers = func.registers(inst.defs).chain(func.registers(inst.srcs));
            let is_scalar = registers.all(|vreg| func.vregs[vreg].bank == Bank::Scalar);
            let verdict = require(is_scalar, "names a vector register outside a lane block");
            verdict.map_err(|fault| blame_inst(func, inst, fault))
        })
    };
    let mut covered = 0;
    for (id, lane) in &func.lane_blocks {
        let within = &func.blocks[lane.within].insts;
        if ![covered.max(within.start), lane.insts.start, lane.insts.end, within.end].is_sorted() {
            return Err(format!("{id} is out of place in {}", lane.within));
        }
        check_gap(covered, lane.insts.start)?;
        covered = lane.insts.end;
    }
    check_gap(covered, end)
}

fn check_insts<'a>(func: &Function, gpu: Gpu, insts: impl Iterator<Item = &'a Inst>) -> Verdict {
    insts.enumerate().try_for_each(|(position, inst)| {
        require(
            (position == 0) == (inst.kind == Kind::Entry),
            "breaks the rule that `entry` is first",
        )
        .and_then(|()| check_inst(func, gpu, inst))
        .map_err(|fault| blame_inst(func, inst, fault))
    })
}

fn check_inst(func: &Function, gpu: Gpu, inst: &Inst) -> Verdict {
    let (defs, srcs) = (func.list(inst.defs), func.list(inst.srcs));
    for operand in defs.iter().chain(srcs) {
        match *operand {
            Operand::Reg(part) => {
                let shape = func.vregs[part.vreg];
                let is_within = part.bank == shape.bank && part.offset + part.width <= shape.width;
                require(is_within, "names a part that its register lacks")?;
                require(part.is_aligned(gpu), "names a misaligned part")?;
            }
            Operand::WholeWave(number) => {
                require(number < func.whole_wave_vgprs, "names an undeclared whole-wave register")?
            }
            Operand::Fixed(_) => {}
        }
    }
    require(defs.iter().all(|&def| def.part().is_none() || is_whole(func, def)), "defines a part")?;
    match (inst.kind, defs) {
        (Kind::Machine(op, _), [Operand::Reg(result)]) if super::is_relative_move(op) => {
            let shape = |index: usize| Some(srcs.get(index)?.part()?).map(|it| (it.bank, it.width));
            let (dword, index) = (Some((Bank::Vector, 1)), Some((Bank::Scalar, 1)));
            let whole = Some((result.bank, result.width));
            let fits = match op {
                Op::v_movrels_b32 => {
                    whole == dword && shape(0).is_some_and(|it| it.0 == Bank::Vector)
                }
                _ => shape(0) == dword && shape(2) == whole,
            };
            require(fits && shape(1) == index, "has the wrong operands for a relative move")
        }
        (Kind::Machine(op, _), _) if super::is_row_swap(op) => {
            let pair = (Bank::Vector, 2);
            let is_pair =
                |list: &[_]| matches!(list, [Operand::Reg(it)] if (it.bank, it.width) == pair);
            require(is_pair(defs) && is_pair(srcs), "has the wrong operands for a swap")
        }
        (Kind::Machine(op, _), _) => check_operand_types(gpu, op, inst.mods.imm, defs, srcs),
        (Kind::Tuple, [Operand::Reg(whole)]) => {
            let width: u8 = srcs.iter().map(|source| source.width()).sum();
            require(width == whole.width, "has sources that do not fill its result")?;
            let has_vector =
                func.registers(inst.srcs).any(|vreg| func.vregs[vreg].bank == Bank::Vector);
            require(whole.bank == Bank::Vector || !has_vector, "copies a vector to a scalar")
        }
        (Kind::Pseudo(Pseudo::AddressOf(_)), [Operand::Reg(pair)]) => {
            require((pair.bank, pair.width) == (Bank::Scalar, 2), "defines no scalar pair")
        }
        (Kind::Entry, _)
        | (
            Kind::Pseudo(
                Pseudo::Drain(_) | Pseudo::LdsLoads(_) | Pseudo::TrapIf(_) | Pseudo::Call(..),
            ),
            [],
        ) => Ok(()),
        _ => Err("has the wrong results".into()),
    }
}

/// Each virtual register has the bank and the width that the instruction table asks for.
fn check_operand_types(gpu: Gpu, op: Op, imm: i32, defs: &[Operand], srcs: &[Operand]) -> Verdict {
    require(gpu.has(op), "is not an operation of this GPU")?;
    let info = op.info();
    for (operands, types, are_sources) in [(defs, info.defs, false), (srcs, info.srcs, true)] {
        for (index, operand) in operands.iter().enumerate() {
            let Some(part) = operand.part() else { continue };
            let ty = if are_sources { info.source(index, imm) } else { types.get(index).copied() };
            let ty = ty.ok_or("has too many operands")?;
            let has_bank = match ty.place {
                isa::Place::Any => true,
                isa::Place::Sgpr | isa::Place::Scalar | isa::Place::M0 => part.bank == Bank::Scalar,
                isa::Place::Vgpr | isa::Place::Data | isa::Place::Tied => part.bank == Bank::Vector,
                _ => false,
            };
            require(has_bank, "has an operand in the wrong bank")?;
            let is_offset = (info.format, are_sources, index) == (Format::Global, true, 0)
                && srcs.get(2).is_some_and(|&base| base != Operand::NONE);
            let width = if is_offset { 1 } else { ty.value.dwords(gpu.wave_size()) };
            let is_broadcast = are_sources && part.width == 1 && super::takes_broadcasts(op);
            require(part.width == width || is_broadcast, "has an operand of the wrong width")?;
        }
    }
    Ok(())
}

fn is_whole(func: &Function, operand: Operand) -> bool {
    operand.part().is_some_and(|part| part.width == func.vregs[part.vreg].width)
}

/// Neither SCC nor a named VCC comes from another block.
fn check_special_registers(func: &Function, insts: &[&Inst], exit_tests_scc: bool) -> Verdict {
    let names_vcc = |list| func.list(list).iter().any(|operand| operand.is_vcc());
    let (mut has_scc, mut has_vcc) = (false, false);
    for inst in insts {
        require(has_scc || !inst.reads_scc(), "reads SCC before its block writes it")
            .and(require(has_vcc || !names_vcc(inst.srcs), "reads VCC before its block writes it"))
            .map_err(|fault| blame_inst(func, inst, fault))?;
        has_scc |= inst.writes_scc();
        has_vcc |= names_vcc(inst.defs);
    }
    require(has_scc || !exit_tests_scc, "nothing writes SCC for the branch")
}

/// A block of either graph.
struct Block<'a> {
    params: List,
    insts: Vec<&'a Inst>,
    /// The mask that its branch reads.
    tested: Option<Operand>,
    args: List,
    targets: SmallVec<[usize; 2]>,
}

/// Each register of these banks has one definition, which dominates its uses.
fn check_ssa(func: &Function, blocks: &[Block], graph: &str, banks: &[Bank]) -> Verdict {
    let dominated =
        dominance(blocks).map_err(|(index, fault)| format!("{graph}{index} {fault}"))?;
    let in_banks = |vreg: &VReg| banks.contains(&func.vregs[*vreg].bank);
    // A definition that dominates a use comes before it, so one sweep sees it in time.
    let mut defined_in = SecondaryMap::<VReg, Option<usize>>::new();
    for (index, block) in blocks.iter().enumerate() {
        let mut step = |reads: &[Operand], writes: List| {
            for vreg in reads.iter().filter_map(|read| Some(read.part()?.vreg)).filter(in_banks) {
                let reaches = |home: usize| dominated[home].contains(&dominated[index].start);
                if !defined_in[vreg].is_some_and(reaches) {
                    return Err(format!("in {graph}{index}, {vreg} is not defined on every path"));
                }
            }
            for vreg in func.registers(writes).filter(in_banks) {
                if defined_in[vreg].replace(index).is_some() {
                    return Err(format!("in {graph}{index}, {vreg} is defined again"));
                }
            }
            Ok(())
        };
        step(&[], block.params)?;
        block.insts.iter().try_for_each(|inst| step(func.list(inst.srcs), inst.defs))?;
        step(block.tested.as_slice(), List::default())?;
        step(func.list(block.args), List::default())?;

        let shapes = |list| {
            func.list(list).iter().map(|&operand| {
                let part =
                    operand.part().filter(|part| is_whole(func, operand) && in_banks(&part.vreg));
                part.map(|part| func.vregs[part.vreg])
            })
        };
        for &target in &block.targets {
            let params = blocks[target].params;
            if shapes(params).any(|shape| shape.is_none()) || !shapes(block.args).eq(shapes(params))
            {
                return Err(format!("{graph}{index} does not fill {graph}{target}'s parameters"));
            }
        }
    }
    Ok(())
}

/// For each block, the ranks of those it dominates in a preorder of the dominator tree, its own
/// first. An error names a block that breaks the graph's rules.
fn dominance(blocks: &[Block]) -> Result<Vec<std::ops::Range<usize>>, (usize, &'static str)> {
    let mut predecessors = vec![SmallVec::<[usize; 2]>::new(); blocks.len()];
    for (index, block) in blocks.iter().enumerate() {
        for &target in &block.targets {
            predecessors.get_mut(target).ok_or((index, "leads to no block"))?.push(index);
        }
    }
    let mut dominators = vec![0; blocks.len()];
    for (index, from) in predecessors.iter().enumerate().skip(1) {
        if from.len() > 1 && from.iter().any(|&from| blocks[from].targets.len() > 1) {
            return Err((index, "ends a critical edge"));
        }
        // Taking the latest first makes the common dominator only ever rise.
        let earlier = from.iter().rev().copied().filter(|&from| from < index);
        let common = earlier.reduce(|mut left, mut right| {
            while left != right {
                let later = if left > right { &mut left } else { &mut right };
                *later = dominators[*later];
            }
            left
        });
        dominators[index] = common.ok_or((index, "has no earlier predecessor"))?;
    }

    let mut sizes = vec![1; blocks.len()];
    for index in (1..blocks.len()).rev() {
        sizes[dominators[index]] += sizes[index];
    }
    let (mut ranks, mut next_child) = (vec![0..blocks.len(); blocks.len()], vec![1; blocks.len()]);
    for index in 1..blocks.len() {
        let start = next_child[dominators[index]];
        next_child[dominators[index]] += sizes[index];
        (ranks[index], next_child[index]) = (start..start + sizes[index], start + 1);
    }
    for (index, block) in blocks.iter().enumerate() {
        let mut headers = block.targets.iter().filter(|&&target| target <= index);
        if headers.any(|&header| !ranks[header].contains(&ranks[index].start)) {
            return Err((index, "goes back to a block that does not dominate it"));
        }
    }
    Ok(ranks)
}
