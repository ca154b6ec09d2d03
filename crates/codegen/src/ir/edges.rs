//! Small edits to the edges of a CLIF function.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{
    Block, BlockArg, BlockCall, Function, Inst, InstBuilder, InstructionData, Opcode, Value,
    ValueListPool,
};
use smallvec::SmallVec;

use super::edit::Values;
use crate::analysis::graph::{Graph, Irregularity, Node, Terminator};

/// One destination of one branch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub branch: Inst,
    pub index: usize,
}

impl Edge {
    pub fn leaving(func: &Function, block: Block) -> impl Iterator<Item = Self> + use<> {
        let branch = func.layout.last_inst(block).expect("verified blocks end in a terminator");
        (0..destinations(func, branch).len()).map(move |index| Self { branch, index })
    }

    pub fn call(self, func: &Function) -> BlockCall {
        destinations(func, self.branch)[self.index]
    }

    pub fn target(self, func: &Function) -> Block {
        self.call(func).block(&func.dfg.value_lists)
    }

    pub fn values(self, func: &Function) -> impl Iterator<Item = Value> {
        self.call(func).args(&func.dfg.value_lists).filter_map(|arg| arg.as_value())
    }

    pub fn value(self, func: &Function, position: usize) -> Value {
        let arg = self.call(func).args(&func.dfg.value_lists).nth(position);
        arg.and_then(|arg| arg.as_value()).expect("each parameter is passed a value")
    }

    pub fn args(self, func: &Function) -> Values {
        self.values(func).collect()
    }

    fn edit(self, func: &mut Function, edit: impl FnOnce(&mut BlockCall, &mut ValueListPool)) {
        let dfg = &mut func.stencil.dfg;
        let calls = dfg.insts[self.branch]
            .branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables);
        edit(&mut calls[self.index], &mut dfg.value_lists);
    }

    pub fn redirect(self, func: &mut Function, target: Block, args: &[Value]) {
        self.edit(func, |call, pool| {
            *call = BlockCall::new(target, args.iter().map(|&arg| arg.into()), pool);
        });
    }

    /// Keeps the arguments.
    pub fn retarget(self, func: &mut Function, target: Block) {
        self.edit(func, |call, pool| call.set_block(target, pool));
    }

    pub fn append(self, func: &mut Function, arg: Value) {
        self.edit(func, |call, pool| call.append_argument(arg, pool));
    }

    pub fn set_values(self, func: &mut Function, values: &[Value]) {
        self.edit(func, |call, pool| {
            call.clear(pool);
            call.extend(values.iter().map(|&value| BlockArg::Value(value)), pool);
        });
    }

    /// Keeps the arguments at the positions that `keeps` accepts.
    pub fn retain(self, func: &mut Function, keeps: impl Fn(usize) -> bool) {
        let kept = self.values(func).enumerate().filter(|&(index, _)| keeps(index));
        let kept: Values = kept.map(|(_, arg)| arg).collect();
        self.set_values(func, &kept);
    }

    /// Makes its branch a jump along it.
    pub fn always_take(self, func: &mut Function) -> Self {
        let destination = self.call(func);
        func.dfg.insts[self.branch] = InstructionData::Jump { opcode: Opcode::Jump, destination };
        Self { index: 0, ..self }
    }
}

fn destinations(func: &Function, branch: Inst) -> &[BlockCall] {
    func.dfg.insts[branch].branch_destination(&func.dfg.jump_tables, &func.dfg.exception_tables)
}

/// Adds an empty block to the end of the function.
pub(crate) fn new_block(func: &mut Function) -> Block {
    let block = func.dfg.make_block();
    func.layout.append_block(block);
    block
}

/// Gives `block` one more parameter for each that `model` has, and returns them.
pub(crate) fn copy_params(func: &mut Function, model: Block, block: Block) -> Values {
    (0..func.dfg.num_block_params(model))
        .map(|index| {
            let ty = func.dfg.value_type(func.dfg.block_params(model)[index]);
            func.dfg.append_block_param(block, ty)
        })
        .collect()
}

pub(crate) fn block_args(values: &[Value]) -> SmallVec<[BlockArg; 8]> {
    values.iter().map(|&value| value.into()).collect()
}

/// Ends a block with a jump.
pub(crate) fn jump(func: &mut Function, from: Block, to: Block, args: &[Value]) -> Edge {
    let branch = FuncCursor::new(func).at_bottom(from).ins().jump(to, &block_args(args));
    Edge { branch, index: 0 }
}

/// Leads edges that share a target through one new block.
fn funnel(func: &mut Function, edges: &[Edge]) {
    let target = edges[0].target(func);
    let funnel = new_block(func);
    let params = copy_params(func, target, funnel);
    jump(func, funnel, target, &params);
    edges.iter().for_each(|edge| edge.retarget(func, funnel));
}

/// Computes the graph of a function without switches, after giving each loop one preheader and one
/// latch. Drops the blocks that are never reached. Fails if a loop has several entries.
pub(crate) fn try_normalise(func: &mut Function, graph: &mut Graph) -> bool {
    while let Err(irregularity) = graph.compute(func) {
        let Irregularity::SharedEdges(groups) = irregularity else { return false };
        groups.iter().for_each(|edges| funnel(func, edges));
    }
    let mut next = func.layout.entry_block();
    while let Some(block) = next {
        next = func.layout.next_block(block);
        if graph.node_of[block].is_none() {
            func.layout.remove_block_and_insts(block);
        }
    }
    true
}

/// For a pass that has changed branches, which never gives a loop a second entry.
pub(crate) fn normalise(func: &mut Function, graph: &mut Graph) {
    assert!(try_normalise(func, graph), "a pass made the graph irreducible");
}

/// The block of a node. One that only splits an edge is given a block, and the graph stays valid.
pub(crate) fn block_of(func: &mut Function, graph: &mut Graph, node: Node) -> Block {
    let data = &mut graph.nodes[node];
    match (data.block, &mut data.terminator) {
        (Some(block), _) => block,
        (None, Terminator::Jump { edge, .. }) => {
            let (block, target, args) = (new_block(func), edge.target(func), edge.args(func));
            edge.redirect(func, block, &[]);
            *edge = jump(func, block, target, &args);
            (data.block, graph.node_of[block]) = (Some(block), Some(node));
            block
        }
        (None, _) => unreachable!("a node without a block is a jump"),
    }
}

/// The terminator of [`block_of`], for inserting before.
pub(crate) fn end_of(func: &mut Function, graph: &mut Graph, node: Node) -> Inst {
    let block = block_of(func, graph, node);
    func.layout.last_inst(block).expect("a block has a terminator")
}

/// For the only edge into a block: makes its parameters aliases. Says whether it had any.
pub(crate) fn bind_params(func: &mut Function, edge: Edge) -> bool {
    let (target, args) = (edge.target(func), edge.args(func));
    let params = Values::from_slice(func.dfg.block_params(target));
    func.dfg.detach_block_params(target);
    params.iter().zip(args).for_each(|(&param, arg)| func.dfg.change_to_alias(param, arg));
    edge.retain(func, |_| false);
    !params.is_empty()
}
