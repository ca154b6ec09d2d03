//! Emits the instructions that the rules ask for.
//!
//! An instruction without effects is emitted only if its result is neither known nor at hand
//! already, so rules may ask for the same thing as often as they like.

use std::hash::Hasher;

use amdgpu_isa::{self as isa, Flags, Form, Gpu, Mods, Op, Unit};
use cranelift_codegen::entity::EntityRef;
use hashbrown::HashTable;
use rustc_hash::FxHasher;

use super::known::Known;
use super::operands::{Place, Pool, Src};
use crate::analysis::graph::{Graph, Node};
use crate::analysis::uniformity::Uniformity;
use crate::ir::mir::selection::Selection;
use crate::ir::mir::{self, Bank, Effect, Kind, Operand};

/// How many dominators up a result may move.
const MAX_LIFT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
pub(super) enum Action {
    Machine(Op),
    /// `op` on the first two arguments, reading the SCC that `test` makes of the last two. The
    /// result is the test's, if it has one, and then that of `op`.
    Chain {
        test: Op,
        op: Op,
    },
    /// Puts the first argument side by side in a register of that bank.
    Copy(Bank),
}

/// What was asked for, before any operand had to be moved.
#[derive(Clone, Copy, Debug)]
pub(super) struct Recipe {
    pub action: Action,
    pub args: [Src; 4],
    pub mods: Mods,
}

impl Recipe {
    #[inline(always)]
    pub fn new(action: Action, given: &[Src]) -> Self {
        let mut args = [Src::ABSENT; 4];
        args[..given.len()].copy_from_slice(given);
        Self { action, args, mods: Mods::default() }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Made {
    pub recipe: Recipe,
    pub node: Node,
    /// The first of its instructions, and the end of them.
    insts: (u32, u32),
    pub result: Src,
    pub carry: Src,
    /// Whether CLIF uses it more than once.
    pub shared: bool,
}

/// The builder's storage, kept from one kernel to the next.
#[derive(Default)]
pub(super) struct Memo {
    made: Vec<Made>,
    /// An index in `made`, after its recipe's hash.
    by_hash: HashTable<(u64, u32)>,
}

pub(super) struct Builder<'a> {
    pub gpu: Gpu,
    pub graph: &'a Graph,
    pub uniformity: &'a Uniformity,
    pub pool: &'a mut Pool,
    pub out: &'a mut Selection,
    pub memo: &'a mut Memo,
    pub node: Node,
    /// Names the CLIF instruction that is being lowered.
    pub tag: isa::Tag,
}

impl Memo {
    pub fn clear(&mut self) {
        self.made.clear();
        self.by_hash.clear();
    }
}

impl Builder<'_> {
    #[inline(always)]
    pub fn push(
        &mut self,
        kind: Kind,
        effect: Effect,
        defs: &[Operand],
        srcs: &[Operand],
        mods: Mods,
    ) {
        let (defs, srcs) = (self.out.func.new_list(defs), self.out.func.new_list(srcs));
        let mods = Mods { tag: self.tag, ..mods };
        self.out.add(self.node, mir::Inst { kind, effect, mods, defs, srcs });
    }

    #[inline(always)]
    pub fn new_value(&mut self, bank: Bank, width: u8) -> (Operand, Src) {
        let part = self.out.func.new_reg(bank, width);
        (Operand::Reg(part), self.pool.register(part, None))
    }

    /// The result of an instruction without effects.
    pub fn build(&mut self, recipe: Recipe) -> Src {
        let known = self.foresee(&recipe);
        if let (Some(bits), Action::Machine(op)) = (known.value(), recipe.action)
            && matches!(op.info().defs, [only] if only.value.dwords(64) == 1)
        {
            return self.pool.constants([bits]);
        }
        let hash = self.hash(&recipe);
        let found = hash.and_then(|hash| self.memo.by_hash.find(hash, |it| it.0 == hash).copied());
        if let Some(result) = found.and_then(|(_, index)| self.recall(index as usize, &recipe)) {
            return result;
        }

        let first = self.out.func.insts.len() as u32;
        let [result, carry] = self.emit(&recipe, Effect::None);
        let (node, insts) = (self.node, (first, self.out.func.insts.len() as u32));
        let index = self.memo.made.len() as u32;
        let dwords = self.pool.get_mut(result);
        dwords.iter_mut().for_each(|dword| dword.maker = Some(index));
        if !matches!(recipe.action, Action::Copy(_)) {
            dwords[0].known = known;
        }
        self.memo.made.push(Made { recipe, node, insts, result, carry, shared: false });
        if let Some(hash) = hash {
            match found.and_then(|_| self.memo.by_hash.find_mut(hash, |it| it.0 == hash)) {
                Some(entry) => entry.1 = index,
                None => _ = self.memo.by_hash.insert_unique(hash, (hash, index), |it| it.0),
            }
        }
        result
    }

    /// Emits an instruction whatever was emitted before, and gives its two results.
    pub fn emit(&mut self, recipe: &Recipe, effect: Effect) -> [Src; 2] {
        match recipe.action {
            Action::Machine(op) => {
                let mut mods = recipe.mods;
                let srcs = self.legalise(op, &recipe.args, &mut mods);
                self.push_machine(op, effect, &srcs, mods)
            }
            Action::Chain { test, op } => {
                let mut mods = Mods::default();
                let test_srcs = self.legalise(test, &recipe.args[2..], &mut mods);
                let srcs = self.legalise(op, &recipe.args[..2], &mut mods);
                let [first, _] = self.push_machine(test, effect, &test_srcs, mods);
                let [second, _] = self.push_machine(op, effect, &srcs, mods);
                [self.pool.concat(&[first, second]), Src::ABSENT]
            }
            Action::Copy(bank) => [self.copy(bank, recipe.args[0]), Src::ABSENT],
        }
    }

    pub fn push_machine(
        &mut self,
        op: Op,
        effect: Effect,
        srcs: &[Operand],
        mods: Mods,
    ) -> [Src; 2] {
        let mut defs = [Operand::NONE; 2];
        let mut results = [Src::ABSENT; 2];
        let types = op.info().defs;
        for (index, def) in types.iter().enumerate() {
            let is_scalar = matches!(op.unit(), Unit::ScalarAlu | Unit::ScalarMemory)
                || def.value == isa::Value::Mask
                || def.place == isa::Place::Sgpr;
            let bank = if is_scalar { Bank::Scalar } else { Bank::Vector };
            (defs[index], results[index]) =
                self.new_value(bank, def.value.dwords(self.gpu.wave_size()));
        }
        self.push(Kind::Machine(op, Form::Full), effect, &defs[..types.len()], srcs, mods);
        results
    }

    /// Its operands are [not those of the table](mir::is_relative_move). `tuple` is absent for a read.
    pub fn relative_move(&mut self, op: Op, first: Src, index: Src, tuple: Src) -> Src {
        let operands = [(Bank::Vector, first), (Bank::Scalar, index), (Bank::Vector, tuple)];
        let srcs = operands.map(|(bank, src)| self.in_bank(bank, src));
        let (def, result) = self.new_value(Bank::Vector, tuple.len.max(1) as u8);
        let srcs = &srcs[..if tuple.len == 0 { 2 } else { 3 }];
        self.push(Kind::Machine(op, Form::Full), Effect::None, &[def], srcs, Mods::default());
        result
    }

    /// What made exactly these dwords, if its operands still hold here.
    #[inline(always)]
    pub fn maker(&self, src: Src) -> Option<&Made> {
        let made = &self.memo.made[self.pool.get(src).first()?.maker? as usize];
        (self.pool.same(made.result, src) && !self.has_left(made.node)).then_some(made)
    }

    pub fn mark_shared(&mut self, src: Src) {
        if let Some(index) = self.pool.get(src).first().and_then(|dword| dword.maker) {
            self.memo.made[index as usize].shared = true;
        }
    }

    /// Whether lanes leave a divergent loop between `node` and here.
    pub fn has_left(&self, node: Node) -> bool {
        self.uniformity.outlives_loop(self.graph, node, self.node)
    }

    fn foresee(&self, recipe: &Recipe) -> Known {
        let known = |index: usize| self.pool.known(recipe.args[index]);
        match recipe.action {
            Action::Machine(op) if op.info().defs.first().is_some_and(|it| it.value.is_float()) => {
                Known::NOTHING
            }
            _ if recipe.mods.neg | recipe.mods.abs != 0 || recipe.mods.clamp => Known::NOTHING,
            Action::Chain { test, .. } if !test.info().defs.is_empty() => {
                Known::after(test, [known(2), known(3), Known::NOTHING])
            }
            Action::Machine(op) | Action::Chain { op, .. } => {
                Known::after(op, [known(0), known(1), known(2)])
            }
            Action::Copy(_) => Known::NOTHING,
        }
    }

    /// None for an instruction that reads EXEC or VCC, which change.
    fn hash(&self, recipe: &Recipe) -> Option<u64> {
        let mut hasher = FxHasher::default();
        let action = match recipe.action {
            Action::Machine(op) if op.info().srcs.len() > 3 || op.is(Flags::MATRIX) => return None,
            Action::Machine(op) | Action::Chain { op, .. } => op as u32,
            Action::Copy(bank) => u32::MAX - bank as u32,
        };
        let Mods { imm, neg, abs, op_sel, .. } = recipe.mods;
        let modifiers = u32::from_le_bytes([0, 0, neg | abs << 4, op_sel]);
        hasher.write_u64(u64::from(action ^ modifiers) << 32 ^ imm as u64);
        for &arg in recipe.args.iter().filter(|arg| arg.len > 0) {
            for dword in self.pool.get(arg) {
                hasher.write_u64(match dword.place {
                    Place::Reg { vreg, offset, .. } => {
                        (vreg.index() as u64 + 1) << 32 | u64::from(offset)
                    }
                    Place::Const(bits) => bits.into(),
                    Place::Special(operand) if operand == self.gpu.exec() => return None,
                    Place::Undefined | Place::Special(_) | Place::WholeWave(_) => u64::MAX,
                });
            }
        }
        Some(hasher.finish())
    }

    fn recall(&mut self, index: usize, recipe: &Recipe) -> Option<Src> {
        let made = &self.memo.made[index];
        let is_same = made.recipe.action == recipe.action
            && made.recipe.mods == recipe.mods
            && made.recipe.args.iter().zip(recipe.args).all(|(&old, new)| self.pool.same(old, new));
        // A copy is cheaper to make again than to hold in a VGPR.
        let stays_here = recipe.action == Action::Copy(Bank::Vector);
        let result = made.result;
        (is_same && (made.node == self.node || !stays_here && self.reach(index))).then_some(result)
    }

    /// Returns whether an earlier node's result can be used here. What several branches each
    /// compute is lifted to where they part.
    fn reach(&mut self, index: usize) -> bool {
        let (graph, Made { node, insts: (start, end), .. }) = (self.graph, self.memo.made[index]);
        let dominators =
            std::iter::successors(Some(node), |&node| Some(graph.nodes[node].dominator));
        let common = dominators.take(MAX_LIFT + 1).find(|&above| graph.dominates(above, self.node));
        let Some(common) = common.filter(|&common| !self.has_left(common)) else { return false };
        if common == node {
            return true;
        }
        let is_lifted = graph.nodes[common].innermost_loop == graph.nodes[node].innermost_loop
            && self.out.lift(graph, start as usize..end as usize, common);
        if is_lifted {
            self.memo.made[index].node = common;
        }
        is_lifted
    }
}
