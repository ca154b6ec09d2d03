//! Turns reads and writes of variables into SSA values.
//!
//! A read with no earlier write in its block gets a placeholder. `connect` then looks up the
//! dominator tree for each, and adds a parameter only at a block of the iterated dominance frontier
//! that some look-up reaches. So no parameter is dead or redundant, which matters here: a parameter
//! after a divergent branch is divergent.

use crate::analysis::graph::{Graph, Node};
use crate::ir::edit::{Emit, cursor_at, replace_inst};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Function, Type, Value};
use smallvec::SmallVec;

#[derive(Clone)]
struct Variable {
    ty: Type,
    /// The last value written in each block.
    writes: SmallVec<[(Block, Value); 2]>,
    placeholders: SmallVec<[(Block, Value); 2]>,
}

/// A variable's reads and writes must come block by block, and in order within each.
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
        let variable = &mut self.0[index];
        let here = cursor.current_block().expect("the cursor is at a read");
        let latest = variable.writes.last().into_iter().chain(variable.placeholders.last());
        if let Some((_, value)) = latest.copied().find(|&(block, _)| block == here) {
            return value;
        }
        let placeholder = cursor.zero(variable.ty);
        variable.placeholders.push((here, placeholder));
        placeholder
    }

    pub fn write(&mut self, cursor: &FuncCursor, index: usize, value: Value) {
        self.write_in(cursor.current_block().expect("the cursor is at a write"), index, value);
    }

    pub fn write_in(&mut self, block: Block, index: usize, value: Value) {
        let writes = &mut self.0[index].writes;
        match writes.last_mut() {
            Some((latest, last)) if *latest == block => *last = value,
            _ => writes.push((block, value)),
        }
    }

    /// Keeps the graph valid, and leaves aliases. Writes in blocks that it lacks are ignored.
    pub fn connect(self, func: &mut Function, graph: &Graph) {
        let mut read =
            self.0.iter().filter(|variable| !variable.placeholders.is_empty()).peekable();
        if read.peek().is_none() {
            return;
        }
        let frontiers = dominance_frontiers(graph);
        let mut search = Search {
            func,
            graph,
            nodes: SecondaryMap::with_capacity(graph.nodes.len()),
            variable: 0,
            unconnected: Vec::new(),
            path: Vec::new(),
        };
        for variable in read {
            search.variable += 1;
            search.mark_joins(variable, &frontiers);
            for &(block, placeholder) in &variable.placeholders {
                let node = graph.node_of[block].expect("a read is in the graph");
                let value = search.on_entry(node, variable.ty);
                let inst = search.func.dfg.value_def(placeholder).unwrap_inst();
                replace_inst(search.func, inst, &[value]);
            }
            while let Some(join) = search.unconnected.pop() {
                search.pass_arguments(join, variable.ty);
            }
        }
    }
}

type Frontiers = SecondaryMap<Node, SmallVec<[Node; 4]>>;

/// Cooper, Harvey and Kennedy's method.
fn dominance_frontiers(graph: &Graph) -> Frontiers {
    let mut frontiers = Frontiers::with_capacity(graph.nodes.len());
    for (join, data) in &graph.nodes {
        for &predecessor in &data.predecessors {
            let mut runner = predecessor;
            while runner != data.dominator && frontiers[runner].last() != Some(&join) {
                frontiers[runner].push(join);
                runner = graph.nodes[runner].dominator;
            }
        }
    }
    frontiers
}

#[derive(Clone, Default)]
struct NodeState {
    /// Which variable the rest is about, so that nothing is cleared between them.
    variable: usize,
    is_join: bool,
    on_entry: Option<Value>,
    written: Option<Value>,
}

struct Search<'a> {
    func: &'a mut Function,
    graph: &'a Graph,
    nodes: SecondaryMap<Node, NodeState>,
    variable: usize,
    /// Joins whose new parameter has no arguments yet.
    unconnected: Vec<Node>,
    path: Vec<Node>,
}

impl Search<'_> {
    fn state(&mut self, node: Node) -> &mut NodeState {
        let state = &mut self.nodes[node];
        if state.variable != self.variable {
            *state = NodeState { variable: self.variable, ..NodeState::default() };
        }
        state
    }

    fn mark_joins(&mut self, variable: &Variable, frontiers: &Frontiers) {
        for &(block, value) in &variable.writes {
            if let Some(node) = self.graph.node_of[block] {
                self.state(node).written = Some(value);
                self.path.push(node);
            }
        }
        while let Some(node) = self.path.pop() {
            for &join in &frontiers[node] {
                if !std::mem::replace(&mut self.state(join).is_join, true) {
                    self.path.push(join);
                }
            }
        }
    }

    fn on_entry(&mut self, mut node: Node, ty: Type) -> Value {
        let value = loop {
            if let Some(value) = self.state(node).on_entry {
                break value;
            }
            self.path.push(node);
            let data = &self.graph.nodes[node];
            if let Some(block) = data.block.filter(|_| self.state(node).is_join) {
                self.unconnected.push(node);
                break self.func.dfg.append_block_param(block, ty);
            }
            if node == Graph::ENTRY {
                // Nothing has been stored yet, so any value will do.
                let first = data.insts(self.func).next().expect("a block has a terminator");
                break cursor_at(self.func, first).zero(ty);
            }
            node = data.dominator;
            if let Some(value) = self.state(node).written {
                break value;
            }
        };
        while let Some(node) = self.path.pop() {
            self.state(node).on_entry = Some(value);
        }
        value
    }

    fn pass_arguments(&mut self, join: Node, ty: Type) {
        for &from in &self.graph.nodes[join].predecessors {
            let written = self.state(from).written;
            let value = written.unwrap_or_else(|| self.on_entry(from, ty));
            let edge = self.graph.nodes[from].terminator.edge().expect("jumps lead to a join");
            edge.append(self.func, value);
        }
    }
}
