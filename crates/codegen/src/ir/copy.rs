//! Copies blocks, for the passes that unroll, rotate and thread.
//!
//! A value of a copied block then has several definitions. Where it is used outside the blocks that
//! were copied with it, [`Copier::finish`] finds the one that reaches each use.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Function, Inst, Value};
use cranelift_codegen::packed_option::PackedOption;

use super::edges::{self, Edge, new_block};
use super::edit::{Values, cursor_at, expect_instructions, for_each_operand, resolve_aliases};
use super::ssa::Variables;
use super::symbols::Symbols;
use crate::analysis::graph::Graph;

/// Whether a copy's values are needed beyond the copy itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Every path from the copy leads through the originals again.
    Contained,
    Escaping,
}

#[derive(Default)]
pub(crate) struct Copier {
    /// The latest copy of each value and block.
    values: SecondaryMap<Value, PackedOption<Value>>,
    blocks: SecondaryMap<Block, PackedOption<Block>>,
    /// The first of the blocks that were copied with a block, and with a value's.
    region_of_block: SecondaryMap<Block, PackedOption<Block>>,
    region_of_value: SecondaryMap<Value, PackedOption<Block>>,
    /// Each escaping value, with a block and what stands for the value there.
    definitions: Vec<(Value, Block, Value)>,
    /// The values and blocks that the latest copy was made of.
    originals: Vec<Value>,
    region: Vec<Block>,
}

impl Copier {
    /// Copies blocks that come after their dominators, and gives the first one's copy. Branches to
    /// the first block still go to the original. So do those to blocks that aren't copied.
    pub fn copy(
        &mut self,
        func: &mut Function,
        symbols: &mut Symbols,
        region: &[Block],
        reach: Reach,
    ) -> Block {
        // Unrolling makes one copy after another of the same size.
        expect_instructions(func, self.originals.len());
        self.forget_latest_copy();
        self.region.extend(region);
        for &block in region {
            let copy = new_block(func);
            self.blocks[block] = copy.into();
            if let Some(hint) = symbols.promises.unroll[block].filter(|_| block != region[0]) {
                symbols.promises.unroll[copy] = Some(hint);
            }
        }
        for &block in region {
            let copy = self.block(block);
            let defined_before = self.originals.len();
            for index in 0..func.dfg.num_block_params(block) {
                let param = func.dfg.block_params(block)[index];
                let ty = func.dfg.value_type(param);
                self.define(param, func.dfg.append_block_param(copy, ty));
            }
            let mut next = func.layout.first_inst(block);
            while let Some(inst) = next {
                self.copy_inst(func, symbols, inst, copy);
                next = func.layout.next_inst(inst);
            }
            for edge in Edge::leaving(func, copy) {
                let target = edge.target(func);
                edge.retarget(func, if target == region[0] { target } else { self.block(target) });
            }
            if reach == Reach::Escaping {
                self.note_definitions(defined_before, region[0], block, copy);
            }
        }
        self.block(region[0])
    }

    fn forget_latest_copy(&mut self) {
        self.originals.drain(..).for_each(|value| self.values[value] = None.into());
        self.region.drain(..).for_each(|block| self.blocks[block] = None.into());
    }

    /// What stands for an edge in the latest copy.
    pub fn edge(&self, func: &Function, original: Edge) -> Edge {
        let block = func.layout.inst_block(original.branch).expect("an edge is in the function");
        let branch = func.layout.last_inst(self.block(block)).expect("a copy has a terminator");
        Edge { branch, ..original }
    }

    /// Makes the latest copy never take the edge `leaves`, and gives what then stands for `back`.
    pub fn edge_without_test(&self, func: &mut Function, back: Edge, leaves: Edge) -> Edge {
        let stays = self.edge(func, Edge { index: 1 - leaves.index, ..leaves }).always_take(func);
        if back.branch == leaves.branch { stays } else { self.edge(func, back) }
    }

    fn block(&self, original: Block) -> Block {
        self.blocks[original].expand().unwrap_or(original)
    }

    /// What stands for a value in the latest copy.
    pub fn value(&self, original: Value) -> Value {
        self.values[original].expand().unwrap_or(original)
    }

    fn define(&mut self, original: Value, copy: Value) {
        self.values[original] = copy.into();
        self.originals.push(original);
    }

    fn copy_inst(&mut self, func: &mut Function, symbols: &mut Symbols, inst: Inst, block: Block) {
        let copy = func.dfg.clone_inst(inst);
        if func.dfg.insts[copy].opcode().is_branch() {
            func.dfg.map_inst_values(copy, |value| self.value(value));
        } else {
            func.dfg.inst_args_mut(copy).iter_mut().for_each(|arg| *arg = self.value(*arg));
        }
        func.layout.append_inst(copy, block);
        for (&result, &new) in func.dfg.inst_results(inst).iter().zip(func.dfg.inst_results(copy)) {
            self.define(result, new);
        }
        let (no_wrap, location) = (symbols.promises.no_wrap[inst], func.srclocs[inst]);
        if !no_wrap.is_empty() {
            symbols.promises.no_wrap[copy] = no_wrap;
        }
        if !location.is_default() {
            func.srclocs[copy] = location;
        }
    }

    fn note_definitions(&mut self, from: usize, region: Block, block: Block, copy: Block) {
        let is_first_copy = self.region_of_block[block].is_none();
        self.region_of_block[block] = region.into();
        for &value in &self.originals[from..] {
            if is_first_copy {
                self.region_of_value[value] = region.into();
                self.definitions.push((value, block, value));
            }
            self.definitions.push((value, copy, self.value(value)));
        }
    }

    /// Computes the graph again, and restores SSA form. Regions that overlap must have been equal.
    pub fn finish(&mut self, func: &mut Function, graph: &mut Graph) {
        self.forget_latest_copy();
        edges::normalise(func, graph);
        if self.definitions.is_empty() {
            return;
        }
        let mut variables = Variables::default();
        let mut variable_of = SecondaryMap::<Value, Option<u32>>::new();
        for block in graph.nodes.values().filter_map(|node| node.block) {
            let region = self.region_of_block[block];
            let has_escaped = |value: Value| {
                self.region_of_value[value].is_some() && self.region_of_value[value] != region
            };
            let mut next = func.layout.first_inst(block);
            while let Some(inst) = next {
                next = func.layout.next_inst(inst);
                let mut reads_escaped = false;
                for_each_operand(func, inst, |value| reads_escaped |= has_escaped(value));
                if !reads_escaped {
                    continue;
                }
                let mut values: Values = func.dfg.inst_values(inst).collect();
                for value in values.iter_mut().filter(|value| has_escaped(**value)) {
                    let declare = || variables.declare(func.dfg.value_type(*value), 1) as u32;
                    let variable = *variable_of[*value].get_or_insert_with(declare);
                    *value = variables.read(&mut cursor_at(func, inst), variable as usize);
                }
                func.dfg.overwrite_inst_values(inst, values.into_iter());
            }
        }
        for (original, block, value) in self.definitions.drain(..) {
            if let Some(variable) = variable_of[original] {
                variables.write_in(block, variable as usize, value);
            }
        }
        variables.connect(func, graph);
        resolve_aliases(func);
        self.region_of_block.clear();
        self.region_of_value.clear();
    }
}
