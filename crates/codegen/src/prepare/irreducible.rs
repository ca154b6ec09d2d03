//! Gives each cycle that can be entered at several blocks one header, which dispatches to them.
//!
//! No value needs repair: whatever dominated one entry of a cycle dominated them all. Every other
//! block that the cycle's own blocks don't dominate can join the entries for the same reason. Those
//! that would start a nested irreducible cycle do, or a state machine would need a header a state.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{Block, Function, InstBuilder, Type, Value, types};
use rustc_hash::FxHashMap;

use super::switches::{Case, search};
use crate::ir::edges::{Edge, new_block};
use crate::ir::edit::{Emit, Values};

pub(crate) fn add_dispatchers(func: &mut Function) {
    let mut finder = CycleFinder::default();
    let entry = func.layout.entry_block().expect("verified functions have a block");
    let reachable = finder.components(func, &[entry], |_| true).concat();
    let mut incoming: SecondaryMap<Block, Vec<(Block, Edge)>> = SecondaryMap::new();
    for &block in &reachable {
        for edge in Edge::leaving(func, block) {
            incoming[edge.target(func)].push((block, edge));
        }
    }

    let tree = DominatorTree::with_function(func, &ControlFlowGraph::with_function(func));
    let mut finished: SecondaryMap<Block, usize> = SecondaryMap::new();
    tree.cfg_postorder().iter().enumerate().for_each(|(rank, &block)| finished[block] = rank);
    let is_reentered = |block: Block| {
        let goes_back = |source| finished[source] < finished[block];
        incoming[block].iter().any(|&(it, _)| goes_back(it) && !tree.block_dominates(block, it))
    };

    // A region is a cycle less its entries, so the cycles within it are the nested loops.
    let mut regions = vec![reachable];
    let mut label: SecondaryMap<Block, u32> = SecondaryMap::new();
    let mut labels = 1..;
    while let Some(region) = regions.pop() {
        let region_label = labels.next().expect("the range is endless");
        region.iter().for_each(|&block| label[block] = region_label);
        for cycle in finder.components(func, &region, |block| label[block] == region_label) {
            if cycle.len() == 1 {
                continue;
            }
            let cycle_label = labels.next().expect("the range is endless");
            cycle.iter().for_each(|&block| label[block] = cycle_label);
            let (entries, inside): (Vec<Block>, Vec<Block>) = cycle.iter().partition(|&&block| {
                incoming[block].iter().any(|&(source, _)| label[source] != cycle_label)
                    || tree.idom(block).is_some_and(|above| label[above] != cycle_label)
                        && is_reentered(block)
            });
            if entries.len() > 1 {
                add_dispatcher(func, &entries, &incoming);
            }
            regions.push(inside);
        }
    }
}

/// The dispatcher's parameters are the entry's number, and others that the entries share by type.
fn add_dispatcher(
    func: &mut Function,
    entries: &[Block],
    incoming: &SecondaryMap<Block, Vec<(Block, Edge)>>,
) {
    let dispatcher = new_block(func);
    let selector = func.dfg.append_block_param(dispatcher, types::I32);
    let mut shared = FxHashMap::<(Type, u32), Value>::default();
    let mut case = |(first, &target)| {
        let mut taken = FxHashMap::<Type, u32>::default();
        let types: Vec<Type> = func.dfg.block_param_types(target).collect();
        let param = |ty| {
            let nth = *taken.entry(ty).and_modify(|count| *count += 1).or_default();
            *shared.entry((ty, nth)).or_insert_with(|| func.dfg.append_block_param(dispatcher, ty))
        };
        Case { first, target, args: types.into_iter().map(param).collect() }
    };
    let cases: Vec<Case> = (0..).zip(entries).map(&mut case).collect();
    search(func, dispatcher, selector, &cases);

    let param_types: Vec<Type> =
        func.dfg.block_params(dispatcher).iter().map(|&param| func.dfg.value_type(param)).collect();
    let start = func.layout.entry_block().expect("verified functions have a block");
    let mut cursor = FuncCursor::new(func).at_first_insertion_point(start);
    let unused: Values = param_types.iter().map(|&ty| cursor.zero(ty)).collect();

    for case in &cases {
        let mut args = unused.clone();
        args[0] = cursor.ins().iconst(types::I32, i64::from(case.first));
        for &(_, edge) in &incoming[case.target] {
            for (&param, arg) in case.args.iter().zip(edge.values(cursor.func)) {
                args[cursor.func.dfg.value_def(param).num()] = arg;
            }
            edge.redirect(cursor.func, dispatcher, &args);
        }
    }
}

/// Tarjan's strongly connected components, without recursion.
#[derive(Default)]
struct CycleFinder {
    /// Order of discovery. Numbers from an earlier search count as unvisited.
    number: SecondaryMap<Block, u32>,
    lowest_reached: SecondaryMap<Block, u32>,
    last_number: u32,
}

impl CycleFinder {
    const FINISHED: u32 = u32::MAX;

    fn components(
        &mut self,
        func: &Function,
        roots: &[Block],
        in_region: impl Fn(Block) -> bool,
    ) -> Vec<Vec<Block>> {
        let stale = self.last_number;
        let mut components = Vec::new();
        let mut open = Vec::new();
        let mut path = Vec::new();
        for &root in roots {
            let mut discovered = (self.number[root] <= stale).then_some(root);
            loop {
                if let Some(block) = discovered.take() {
                    self.last_number += 1;
                    self.number[block] = self.last_number;
                    self.lowest_reached[block] = self.last_number;
                    path.push((block, Edge::leaving(func, block), open.len()));
                    open.push(block);
                }
                let Some((block, edges, position)) = path.last_mut() else { break };
                let (block, position) = (*block, *position);
                match edges.next().map(|edge| edge.target(func)) {
                    Some(next) if !in_region(next) => {}
                    Some(next) if self.number[next] <= stale => discovered = Some(next),
                    Some(next) => self.reaches(block, next),
                    None => {
                        path.pop();
                        if self.lowest_reached[block] == self.number[block] {
                            let component = open.split_off(position);
                            for &member in &component {
                                self.lowest_reached[member] = Self::FINISHED;
                            }
                            components.push(component);
                        } else if let Some(&(parent, ..)) = path.last() {
                            self.reaches(parent, block);
                        }
                    }
                }
            }
        }
        components
    }

    fn reaches(&mut self, block: Block, other: Block) {
        self.lowest_reached[block] = self.lowest_reached[block].min(self.lowest_reached[other]);
    }
}
