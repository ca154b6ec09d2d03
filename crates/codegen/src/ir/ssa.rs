//! Turns reads and writes of variables into SSA values.
//!
//! A read with no earlier write in its block gets a placeholder. `connect` then looks up the
//! dominator tree for each, and adds a parameter only at a block of the iterated dominance frontier
//! that some look-up reaches. So no parameter is dead or redundant, which matters here: a parameter
//! after a divergent branch is divergent.

use crate::ir::edit::{Emit, cursor_at, replace_inst};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{Block, Function, Type, Value};
use smallvec::SmallVec;

#[derive(Clone)]
struct Variable {
    ty: Type,
    /// The last value written in each block.
    writes: SmallVec<[(Block, Value); 2]>,
    placeholders: SmallVec<[(Block, Value); 2]>,
}

/// Reads and writes must come block by block, and in order within each.
#[derive(Default)]
pub(crate) struct Variables(Vec<Variable>);

impl Variables {
    /// Adds `count` variables, and gives the index of the first.
    pub fn declare(&mut self, ty: Type, count: u32) -> usize {
        let first = self.0.len();
        let blank = Variable { ty, writes: SmallVec::new(), placeholders: SmallVec::new() };
        self.0.resize(first + count as usize, blank);
        first
    }

    pub fn read(&mut self, cursor: &mut FuncCursor, index: usize) -> Value {
        let (variable, here) = (&mut self.0[index], current_block(cursor));
        let latest = variable.writes.last().into_iter().chain(variable.placeholders.last());
        if let Some((_, value)) = latest.copied().find(|&(block, _)| block == here) {
            return value;
        }
        let placeholder = cursor.zero(variable.ty);
        variable.placeholders.push((here, placeholder));
        placeholder
    }

    pub fn write(&mut self, cursor: &FuncCursor, index: usize, value: Value) {
        let (writes, here) = (&mut self.0[index].writes, current_block(cursor));
        match writes.last_mut() {
            Some((block, last)) if *block == here => *last = value,
            _ => writes.push((here, value)),
        }
    }

    pub fn connect(self, func: &mut Function, cfg: &ControlFlowGraph, domtree: &DominatorTree) {
        let frontiers = dominance_frontiers(cfg, domtree);
        let mut search = Search {
            func,
            domtree,
            blocks: SecondaryMap::new(),
            variable: 0,
            unconnected: Vec::new(),
            path: Vec::new(),
        };
        for variable in self.0.iter().filter(|variable| !variable.placeholders.is_empty()) {
            search.variable += 1;
            search.mark_joins(variable, &frontiers);
            for &(block, placeholder) in &variable.placeholders {
                let value = search.on_entry(block, variable.ty);
                let inst = search.func.dfg.value_def(placeholder).unwrap_inst();
                replace_inst(search.func, inst, &[value]);
            }
            while let Some(join) = search.unconnected.pop() {
                search.pass_arguments(join, variable.ty, cfg);
            }
        }
    }
}

fn current_block(cursor: &FuncCursor) -> Block {
    cursor.current_block().expect("the cursor is at an access")
}

type Frontiers = SecondaryMap<Block, SmallVec<[Block; 2]>>;

/// Cooper, Harvey and Kennedy's method.
fn dominance_frontiers(cfg: &ControlFlowGraph, domtree: &DominatorTree) -> Frontiers {
    let mut frontiers = Frontiers::new();
    for &join in domtree.cfg_postorder() {
        for predecessor in cfg.pred_iter(join) {
            let mut runner = Some(predecessor.block);
            while let Some(block) = runner.filter(|_| runner != domtree.idom(join))
                && frontiers[block].last() != Some(&join)
            {
                frontiers[block].push(join);
                runner = domtree.idom(block);
            }
        }
    }
    frontiers
}

#[derive(Clone, Default)]
struct BlockState {
    /// Which variable the rest is about, so that nothing is cleared between them.
    variable: usize,
    is_join: bool,
    on_entry: Option<Value>,
    written: Option<Value>,
}

struct Search<'a> {
    func: &'a mut Function,
    domtree: &'a DominatorTree,
    blocks: SecondaryMap<Block, BlockState>,
    variable: usize,
    /// Blocks whose new parameter has no arguments yet.
    unconnected: Vec<Block>,
    path: Vec<Block>,
}

impl Search<'_> {
    fn state(&mut self, block: Block) -> &mut BlockState {
        let state = &mut self.blocks[block];
        if state.variable != self.variable {
            *state = BlockState { variable: self.variable, ..BlockState::default() };
        }
        state
    }

    fn mark_joins(&mut self, variable: &Variable, frontiers: &Frontiers) {
        for &(block, value) in &variable.writes {
            self.state(block).written = Some(value);
            self.path.push(block);
        }
        while let Some(block) = self.path.pop() {
            for &join in &frontiers[block] {
                if !std::mem::replace(&mut self.state(join).is_join, true) {
                    self.path.push(join);
                }
            }
        }
    }

    fn on_entry(&mut self, mut block: Block, ty: Type) -> Value {
        let value = loop {
            if let Some(value) = self.state(block).on_entry {
                break value;
            }
            self.path.push(block);
            if self.state(block).is_join {
                self.unconnected.push(block);
                break self.func.dfg.append_block_param(block, ty);
            }
            let Some(dominator) = self.domtree.idom(block) else {
                // Nothing has been stored yet, so any value will do.
                let first = self.func.layout.first_inst(block).expect("a block has a terminator");
                break cursor_at(self.func, first).zero(ty);
            };
            if let Some(value) = self.state(dominator).written {
                break value;
            }
            block = dominator;
        };
        while let Some(block) = self.path.pop() {
            self.state(block).on_entry = Some(value);
        }
        value
    }

    fn pass_arguments(&mut self, join: Block, ty: Type, cfg: &ControlFlowGraph) {
        for predecessor in cfg.pred_iter(join) {
            let written = self.state(predecessor.block).written;
            let value = written.unwrap_or_else(|| self.on_entry(predecessor.block, ty));
            let dfg = &mut self.func.stencil.dfg;
            let branch = &mut dfg.insts[predecessor.inst];
            for call in
                branch.branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables)
            {
                if call.block(&dfg.value_lists) == join {
                    call.append_argument(value, &mut dfg.value_lists);
                }
            }
        }
    }
}
