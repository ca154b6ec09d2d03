//! Moves the arithmetic on a guarded load's result past the next guarded load.
//!
//! Padding and bounds checks make rows of small branches that each hold a load. The scheduler can't
//! pass a branch, so a wave would wait for each load before it starts the next.

use cranelift_codegen::ir::{Function, Inst, Opcode, Value};
use rustc_hash::FxHashSet;

use crate::analysis::graph::{Graph, Node};
use crate::ir::context::Context;
use crate::ir::edit::{Values, definition, move_before};
use crate::ir::effects::Effect;
use crate::ir::memory::PlainBufferAccess;
use crate::ir::symbols::Symbols;

/// How many registers the loads in flight may take.
const MAX_DWORDS: u32 = 16;

pub(crate) fn run(cx: &mut Context) -> bool {
    let Context { func, symbols, graph, .. } = cx;
    // What the loads in flight give, and what is computed from that.
    let mut awaited = FxHashSet::<Value>::default();
    let (mut dwords, mut latest_join, mut changed) = (0, None, false);
    for (node, data) in &graph.nodes {
        let Some((join, loaded)) = guarded_loads(func, symbols, graph, node) else { continue };
        let mut deferred: Vec<Inst> = Vec::new();
        let mut is_used_here = |inst| {
            if !func.dfg.inst_values(inst).any(|value| awaited.contains(&value)) {
                return false;
            }
            awaited.extend(func.dfg.inst_results(inst));
            deferred.push(inst);
            Effect::of(func, symbols, inst) != Effect::Pure
                || func.layout.inst_block(inst) != data.block
        };
        let sides = data.terminator.targets().iter().map(|&side| &graph.nodes[side]);
        let mut insts = [data].into_iter().chain(sides).flat_map(|it| it.insts(func));
        let added: u32 = loaded.iter().map(|&it| func.dfg.value_type(it).bytes().div_ceil(4)).sum();
        if latest_join != Some(node) || dwords + added > MAX_DWORDS || insts.any(&mut is_used_here)
        {
            awaited = FxHashSet::default();
            (dwords, deferred) = (0, Vec::new());
        }
        drop(insts);
        let first = graph.nodes[join].insts(func).next().expect("a join is a block");
        changed |= !deferred.is_empty();
        deferred.into_iter().for_each(|inst| move_before(func, inst, first));
        awaited.extend(loaded);
        (dwords, latest_join) = (dwords + added, Some(join));
    }
    changed
}

/// Where a branch's sides meet at once, and the parameters there that a side loads.
fn guarded_loads(
    func: &Function,
    symbols: &Symbols,
    graph: &Graph,
    node: Node,
) -> Option<(Node, Values)> {
    let &[first, second] = graph.nodes[node].terminator.targets() else { return None };
    let &[join] = graph.nodes[first].terminator.targets() else { return None };
    let &[from, other] = &graph.nodes[join].predecessors[..] else { return None };
    ([from, other] == [first, second] || [other, from] == [first, second]).then_some(())?;
    let params = func.dfg.block_params(graph.nodes[join].block?);
    let loaded_in = |side: Node| {
        let is_load = move |&(arg, _): &(Value, _)| {
            definition(func, arg).is_some_and(|(inst, opcode)| {
                opcode == Opcode::Load || PlainBufferAccess::of(func, symbols, inst).is_some()
            }) && graph.home(func, arg) == side
        };
        graph.nodes[side].terminator.args(func).zip(params).filter(is_load).map(|(_, &param)| param)
    };
    let loaded: Values = [first, second].into_iter().flat_map(loaded_in).collect();
    (!loaded.is_empty()).then_some((join, loaded))
}
