//! Small edits to the edges of a CLIF function.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{Block, BlockArg, BlockCall, Function, Inst, InstBuilder};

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

    pub fn args(self, func: &Function) -> Vec<BlockArg> {
        self.call(func).args(&func.dfg.value_lists).collect()
    }

    pub fn redirect(self, func: &mut Function, target: Block, args: &[BlockArg]) {
        let dfg = &mut func.dfg;
        let call = dfg.block_call(target, args);
        dfg.insts[self.branch]
            .branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables)[self.index] =
            call;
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
pub(crate) fn copy_params(func: &mut Function, model: Block, block: Block) -> Vec<BlockArg> {
    (0..func.dfg.num_block_params(model))
        .map(|index| {
            let ty = func.dfg.value_type(func.dfg.block_params(model)[index]);
            func.dfg.append_block_param(block, ty).into()
        })
        .collect()
}

/// Leads edges that share a target through one new block.
pub(crate) fn funnel(func: &mut Function, edges: &[Edge]) {
    let target = edges[0].target(func);
    let funnel = new_block(func);
    let params = copy_params(func, target, funnel);
    FuncCursor::new(func).at_bottom(funnel).ins().jump(target, &params);
    for edge in edges {
        let args = edge.args(func);
        edge.redirect(func, funnel, &args);
    }
}
