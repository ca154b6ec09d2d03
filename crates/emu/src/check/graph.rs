//! The code that a function can reach, and a way to follow all paths through it at once.
//!
//! Only what is reachable is decoded, so padding and data between functions do no harm. A call to code
//! within the function's symbol is an edge, and so is each return from there to after each such call.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use amdgpu_isa::{Flags, Gpu, Op, Operand, Value};

use super::{FindingKind, Report, Step};

/// What can be true before an instruction, on any of the paths that lead there.
pub trait Analysis<'a>: Clone {
    /// Also allows for `other`'s paths. Returns whether anything changed; in the end nothing must.
    fn merge(&mut self, other: &Self) -> bool;

    /// Reports what is wrong with executing `step` now.
    fn check(&self, step: &'a Step, report: &mut Report);

    /// Moves past `step`.
    fn advance(&mut self, step: &'a Step);
}

pub struct Graph {
    /// In the order of their addresses.
    steps: Vec<Step>,
    /// The first is the entry.
    blocks: Vec<Block>,
}

struct Block {
    steps: Range<usize>,
    successors: Vec<usize>,
}

impl Graph {
    /// Decodes all that can be reached from the start of `code`. A path ends where it goes wrong.
    pub fn explore(gpu: Gpu, code: &[u8], is_kernel: bool, report: &mut Report) -> Self {
        let mut reached: BTreeMap<usize, (Step, Vec<usize>)> = BTreeMap::new();
        let mut leaders = BTreeSet::from([0]);
        let mut undecodable = BTreeSet::new();
        let mut pending = vec![(0, None, 0)];
        // For each callee's start, where its calls return to, and its returns.
        let mut callees = BTreeMap::<usize, [Vec<usize>; 2]>::new();
        while let Some((offset, address, owner)) = pending.pop() {
            if reached.contains_key(&offset) || undecodable.contains(&offset) {
                leaders.insert(offset);
                continue;
            }
            let mut step = match gpu.decode(&code[offset..]) {
                Ok(decoded) => Step { offset, decoded, is_followed: false },
                Err(error) => {
                    report.add(FindingKind::Illegal, Some(offset), error.to_string());
                    undecodable.insert(offset);
                    continue;
                }
            };
            let mut successors =
                successors(&step, address, code.len(), is_kernel && owner == 0, report);
            let target = address.filter(|known| known.pair == step.inst().srcs[0]);
            let target = target.and_then(|known| usize::try_from(known.offset).ok());
            if let Some(callee) = target.filter(|&it| 0 < it && it < code.len() && it % 4 == 0)
                && step.op() == Op::s_swappc_b64
            {
                let after = std::mem::replace(&mut successors, vec![callee]);
                pending.extend(after.iter().map(|&next| (next, None, owner)));
                pending.push((callee, None, callee));
                leaders.extend(after.iter().chain(&successors));
                callees.entry(callee).or_default()[0].extend(after);
                step.is_followed = true;
                reached.insert(offset, (step, successors));
                continue;
            }
            if step.op() == Op::s_setpc_b64 && successors.is_empty() {
                callees.entry(owner).or_default()[1].push(offset);
            }
            if step.op().is(Flags::BRANCH | Flags::NO_FALLTHROUGH) {
                leaders.extend(&successors);
            }
            let address = CodeAddress::after(address, &step);
            pending.extend(successors.iter().map(|&next| (next, address, owner)));
            reached.insert(offset, (step, successors));
        }
        for [continuations, returns] in callees.values() {
            for offset in returns {
                reached.entry(*offset).and_modify(|(_, next)| next.clone_from(continuations));
            }
        }
        leaders.retain(|offset| reached.contains_key(offset));
        Self::from_steps(reached, leaders.into_iter().collect(), report)
    }

    fn from_steps(
        reached: BTreeMap<usize, (Step, Vec<usize>)>,
        leaders: Vec<usize>,
        report: &mut Report,
    ) -> Self {
        let mut graph = Self { steps: Vec::new(), blocks: Vec::new() };
        for (index, (step, successors)) in reached.into_values().enumerate() {
            if graph.steps.last().is_some_and(|last| last.offset + last.decoded.size > step.offset)
            {
                report.at(
                    FindingKind::ControlFlow,
                    &step,
                    "is in the middle of another instruction",
                );
            }
            if leaders.binary_search(&step.offset).is_ok() {
                graph.blocks.push(Block { steps: index..index, successors: Vec::new() });
            }
            if let Some(block) = graph.blocks.last_mut() {
                block.steps.end = index + 1;
                block.successors =
                    successors.iter().filter_map(|next| leaders.binary_search(next).ok()).collect();
            }
            graph.steps.push(step);
        }
        graph
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Carries `entry` along every path until nothing changes, and then checks each instruction.
    pub fn analyse<'a, State: Analysis<'a>>(&'a self, entry: State, report: &mut Report) {
        let mut before: Vec<Option<State>> = vec![None; self.blocks.len()];
        let Some(first) = before.first_mut() else { return };
        *first = Some(entry);
        let mut stale = BTreeSet::from([0]);
        let mut current = 0;
        // Sweeps forward, so that a deep nest of loops is not settled level by level.
        while let Some(&index) = stale.range(current..).next().or(stale.first()) {
            stale.remove(&index);
            current = index + 1;
            let Some(mut state) = before[index].clone() else { continue };
            let block = &self.blocks[index];
            self.steps[block.steps.clone()].iter().for_each(|step| state.advance(step));
            for &next in &block.successors {
                let changed = match &mut before[next] {
                    Some(known) => known.merge(&state),
                    unknown => unknown.replace(state.clone()).is_none(),
                };
                if changed {
                    stale.insert(next);
                }
            }
        }
        for (block, state) in self.blocks.iter().zip(before) {
            let Some(mut state) = state else { continue };
            for step in &self.steps[block.steps.clone()] {
                state.check(step, report);
                state.advance(step);
            }
        }
    }
}

fn successors(
    step: &Step,
    address: Option<CodeAddress>,
    code_bytes: usize,
    is_kernel: bool,
    report: &mut Report,
) -> Vec<usize> {
    let mut jump = step.decoded.branch_target(step.offset);
    if step.op() == Op::s_setpc_b64 {
        jump = address.filter(|known| known.pair == step.inst().srcs[0]).map(|known| known.offset);
        if !is_kernel {
            // Any other jump returns, or passes the call on.
            jump = jump.filter(|target| (0..code_bytes as i64).contains(target));
        } else if jump.is_none() {
            report.at(
                FindingKind::ControlFlow,
                step,
                "jumps to an address that cannot be worked out",
            );
        }
    }
    let next = (step.offset + step.decoded.size) as i64;
    let next = (!step.op().is(Flags::NO_FALLTHROUGH)).then_some(next);
    let mut inside = Vec::new();
    for target in jump.into_iter().chain(next) {
        match usize::try_from(target) {
            Ok(target) if target < code_bytes && target % 4 == 0 => inside.push(target),
            // LLVM emits nothing for `unreachable`, so a path that is never taken may just end.
            Ok(target) if target == code_bytes => {}
            _ => report.at(FindingKind::ControlFlow, step, "leads out of the function's code"),
        }
    }
    inside
}

/// An address that a long branch is building: `s_getpc_b64`, with a distance added.
#[derive(Clone, Copy)]
struct CodeAddress {
    pair: Operand,
    offset: i64,
}

impl CodeAddress {
    fn after(before: Option<Self>, step: &Step) -> Option<Self> {
        let inst = step.inst();
        if inst.op == Op::s_getpc_b64 {
            return Some(Self {
                pair: inst.defs[0],
                offset: (step.offset + step.decoded.size) as i64,
            });
        }
        let known = before?;
        if !step.writes_any_of(known.pair) {
            return before;
        }
        let constant = inst.srcs[1].constant_bits(Value::B32).map(|bits| i64::from(bits as i32));
        let Operand::Scalar(pair) = known.pair else { return None };
        let is_low = inst.defs[0] == Operand::sgprs(pair.first, 1);
        let distance = match inst.op {
            _ if inst.defs[0] != inst.srcs[0] => return None,
            Op::s_add_u32 if is_low => constant?,
            Op::s_sub_u32 if is_low => -constant?,
            // A function is far smaller than 2 GiB, so the high half only takes the sign and carry.
            Op::s_addc_u32 | Op::s_subb_u32 if !is_low && matches!(constant, Some(0 | -1)) => 0,
            Op::s_sext_i32_i16 if !is_low => 0,
            _ => return None,
        };
        Some(Self { offset: known.offset + distance, ..known })
    }
}
