//! Blocks, phis and terminators.

use cranelift_amdgpu::GpuOp;
use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::types::I32;
use cranelift_amdgpu::cranelift_codegen::ir::{
    self, BlockArg, BlockCall, InstBuilder, JumpTableData, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Lowering;
use super::graph::label;
use super::value::{Lowered, Scalar, leaves};
use crate::error::{Result, bail, over_limit};
use crate::syntax::{Instruction, Operand, Term};
use crate::types::{Type, TypeId};

/// The CLIF block that an LLVM block starts, unless it continues another or is never reached.
pub type BlockState = Option<ir::Block>;

/// Where a branch goes, and the values of the phis there.
#[derive(Clone)]
struct Edge {
    block: ir::Block,
    arguments: SmallVec<[BlockArg; 8]>,
}

/// A run of lanes that crosses an edge or a call as one CLIF value.
struct Piece {
    leaf: TypeId,
    lanes: usize,
}

impl<'a> Lowering<'a, '_> {
    /// Splits a type for crossing an edge or a call. Lanes that share a register stay together,
    /// and so do the operands of matrix instructions.
    fn pieces(&self, ty: TypeId) -> SmallVec<[Piece; 4]> {
        const MATRIX_BITS: usize = 1024;
        let mut pieces = SmallVec::new();
        for (_, leaf) in leaves(self.types, ty) {
            let (mut left, element) = self.types.lanes(leaf);
            let bits = self.clif_type(element).bits() as usize;
            let widest = match self.types.get(element) {
                Type::Pointer(_) | Type::Int(1) => 1,
                _ if self.shared.builtins.has_matrix_instructions => MATRIX_BITS / bits,
                _ => (32 / bits).max(1),
            };
            while left > 0 {
                let lanes = widest.min(1 << left.ilog2());
                pieces.push(Piece { leaf, lanes });
                left -= lanes;
            }
        }
        pieces
    }

    /// The CLIF types in which a value crosses an edge or a call.
    pub(super) fn piece_types(&self, ty: TypeId) -> Result<SmallVec<[ir::Type; 4]>> {
        if ty != TypeId::VOID {
            self.count_scalars(ty)?;
        }
        if self.types.scalar_bits(ty).is_some() {
            return Ok(SmallVec::from_slice(&[self.clif_type(ty)]));
        }
        let clif_type = |piece: &Piece| {
            let lane = self.clif_type(piece.leaf);
            lane.by(piece.lanes as u32).unwrap_or(lane)
        };
        Ok(self.pieces(ty).iter().map(clif_type).collect())
    }

    pub(super) fn split_into_pieces(&mut self, value: Lowered, mut receive: impl FnMut(Value)) {
        if value.len == 1 && self.types.scalar_bits(value.ty).is_some() {
            return receive(self.lane(value, 0));
        }
        let mut first = 0;
        for Piece { leaf, lanes } in self.pieces(value.ty) {
            receive(self.pack(value.part(leaf, first, lanes)));
            first += lanes;
        }
    }

    /// Adds parameters to a block for a value of type `ty`.
    pub(super) fn block_parameter(&mut self, block: ir::Block, ty: TypeId) -> Result<Lowered> {
        let start = self.scalars.len();
        for piece in self.piece_types(ty)? {
            if self.emit.func.dfg.num_block_params(block) == usize::from(u16::MAX) {
                over_limit!(self.emit.at, "a block may receive at most {} scalars", u16::MAX);
            }
            let parameter = self.emit.func.dfg.append_block_param(block, piece);
            self.push_lanes(parameter);
        }
        self.check_budget()?;
        Ok(self.since(ty, start))
    }

    fn phis(&self, block: usize) -> &'a [Instruction] {
        let blocks = &self.syntax.blocks[self.function.blocks.range()];
        &self.syntax.instructions(&blocks[block])[..self.graph.nodes[block].phis]
    }

    pub(super) fn create_blocks(&mut self) -> Result<()> {
        self.blocks = vec![None; self.graph.nodes.len()];
        for position in 1..self.graph.order.len() {
            let block = self.graph.order[position];
            if self.graph.nodes[block].continues() {
                continue;
            }
            let clif_block = self.emit.func.dfg.make_block();
            self.blocks[block] = Some(clif_block);
            for phi in self.phis(block) {
                self.emit.at = phi.at;
                let value = self.block_parameter(clif_block, phi.ty)?;
                phi.result.into_iter().for_each(|local| self.bind_in(clif_block, local, value));
            }
        }
        Ok(())
    }

    pub(super) fn enter_block(&mut self, block: usize) {
        self.block = block;
        if let Some(clif_block) = self.blocks[block] {
            self.emit.switch_to(clif_block);
        }
    }

    /// The value that phi number `index` of `target` takes when entered from the current block.
    fn phi_input(&mut self, target: usize, index: usize) -> Result<Lowered> {
        let Some(operand) = self.graph.input(self.block, target, index) else {
            bail!(self.phis(target)[index].at, "this `phi` lacks an entry for a predecessor");
        };
        self.check_budget()?;
        self.operand(&self.syntax.operands[operand])
    }

    /// Returns `None` if the target continues the current block.
    fn edge(&mut self, target: &Operand) -> Result<Option<Edge>> {
        let target = label(self.syntax, target)?;
        let mut arguments = SmallVec::new();
        for (index, phi) in self.phis(target).iter().enumerate() {
            let value = self.phi_input(target, index)?;
            match (self.blocks[target], phi.result) {
                (None, Some(local)) => self.bind(local, value),
                _ => self.split_into_pieces(value, |piece| arguments.push(piece.into())),
            }
        }
        Ok(self.blocks[target].map(|block| Edge { block, arguments }))
    }

    /// An edge out of a block that has several, and so is never continued.
    fn branch_edge(&mut self, target: &Operand) -> Result<Edge> {
        let edge = self.edge(target)?;
        Ok(edge.expect("only the target of a plain jump continues its block"))
    }

    fn branch_if(&mut self, condition: Value, then: &Edge, otherwise: &Edge) {
        let (yes, no) = (then, otherwise);
        self.emit.ins().brif(condition, yes.block, &yes.arguments, no.block, &no.arguments);
    }

    /// Puts the hint of a branch that closes a loop into that loop's header.
    fn hint_unrolling(&mut self, targets: &[Operand]) {
        let hints = &self.syntax.unroll_hints;
        let Ok(found) = hints.binary_search_by_key(&self.emit.at, |&(at, _)| at) else { return };
        let blocks =
            targets.iter().filter_map(|target| self.blocks[label(self.syntax, target).ok()?]);
        // Of the targets only the header has been translated. If both have, the later is the inner one.
        let layout = &self.emit.func.layout;
        let Some(header) = blocks.filter(|&block| layout.is_block_inserted(block)).max() else {
            return;
        };
        let count = self.emit.constant(I32, hints[found].1.into());
        self.emit.gpu_effect(GpuOp::Unroll, &[count]);
        let layout = &mut self.emit.func.layout;
        let [first, hint] = [layout.first_inst(header), layout.last_inst(self.emit.block)];
        if let Some((first, hint)) = first.zip(hint).filter(|(first, hint)| first != hint) {
            layout.remove_inst(hint);
            layout.insert_inst(hint, first);
        }
    }

    pub(super) fn branch(&mut self, operands: &[Operand]) -> Result<()> {
        self.hint_unrolling(operands);
        if let [condition, then, otherwise] = operands {
            let condition = self.value(condition, TypeId::I1)?;
            let (then, otherwise) = (self.branch_edge(then)?, self.branch_edge(otherwise)?);
            self.branch_if(condition, &then, &otherwise);
        } else if let Some(edge) = self.edge(&operands[0])? {
            self.emit.ins().jump(edge.block, &edge.arguments);
        }
        Ok(())
    }

    pub(super) fn switch(&mut self, operands: &[Operand]) -> Result<()> {
        let selector = &operands[0];
        if !matches!(self.types.get(selector.ty), Type::Int(_)) {
            return Err(self.wrong_type(selector, "an integer"));
        }
        let value = self.value(selector, selector.ty)?;
        // Cases share their targets, whose arguments are built once.
        let mut edges = vec![self.branch_edge(&operands[1])?];
        let mut edge_to = FxHashMap::from_iter([(label(self.syntax, &operands[1])?, 0)]);
        let mut cases = Vec::with_capacity(operands.len() / 2);
        for [case, target] in operands[2..].as_chunks().0 {
            self.expect_type(case, selector.ty)?;
            let number = match case.term {
                Term::Bits(bits) => bits.into(),
                Term::Wide(index) => self.syntax.wide_integers[index as usize],
                _ => bail!(case.at, "a case must be an integer literal"),
            };
            let edge = *edge_to.entry(label(self.syntax, target)?).or_insert(edges.len());
            if edge == edges.len() {
                edges.push(self.branch_edge(target)?);
            }
            cases.push((number, case.at, edge));
        }
        cases.sort_unstable();
        if let Some(pair) = cases.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            bail!(pair[1].1, "this case appears twice");
        }
        let cases: Vec<_> = cases.iter().map(|&(number, _, edge)| (number, &edges[edge])).collect();
        let longest = edges.iter().map(|edge| edge.arguments.len()).max().unwrap_or(0);
        self.charge(2 * cases.len() * longest)?;
        match *cases {
            [(low, _), _, _, .., (high, _)] if high - low < 2 * cases.len() as u128 => {
                self.jump_table(value, &cases, &edges[0]);
            }
            _ => self.compare_chain(value, &cases, &edges[0]),
        }
        Ok(())
    }

    fn compare_chain(&mut self, value: Value, cases: &[(u128, &Edge)], default: &Edge) {
        if cases.is_empty() {
            self.emit.ins().jump(default.block, &default.arguments);
        }
        for (index, &(number, edge)) in cases.iter().enumerate() {
            let matches = self.emit.compare_constant(IntCC::Equal, value, number as i128);
            if index + 1 == cases.len() {
                self.branch_if(matches, edge, default);
            } else {
                let block = self.emit.func.dfg.make_block();
                self.branch_if(matches, edge, &Edge { block, arguments: SmallVec::new() });
                self.emit.switch_to(block);
            }
        }
    }

    fn jump_table(&mut self, value: Value, cases: &[(u128, &Edge)], default: &Edge) {
        let low = cases[0].0;
        let mut targets = vec![default; (cases[cases.len() - 1].0 - low) as usize + 1];
        for &(number, edge) in cases {
            targets[(number - low) as usize] = edge;
        }
        let mut index = value;
        if low != 0 {
            let low = self.emit.like(value, low as i128);
            index = self.emit.ins().isub(value, low);
        }
        if self.emit.type_of(index).bits() > 32 {
            let past_the_end = self.emit.like(index, targets.len() as i128);
            index = self.emit.ins().umin(index, past_the_end);
        }
        let index = self.emit.resize(index, I32);
        let pool = &mut self.emit.func.dfg.value_lists;
        let mut call =
            |edge: &Edge| BlockCall::new(edge.block, edge.arguments.iter().copied(), pool);
        let targets: Vec<_> = targets.into_iter().map(&mut call).collect();
        let table = JumpTableData::new(call(default), &targets);
        let table = self.emit.func.create_jump_table(table);
        self.emit.ins().br_table(index, table);
    }

    pub(super) fn ret(&mut self, operand: Option<&Operand>) -> Result<()> {
        let expected = self.function.result;
        if operand.map_or(TypeId::VOID, |operand| operand.ty) != expected {
            bail!(self.emit.at, "this function must return `{}`", self.types.show(expected));
        }
        let value = operand.map(|operand| self.operand(operand)).transpose()?;
        self.return_value(value);
        Ok(())
    }

    /// Nothing gets here, so anything will do, but it must neither trap nor hang.
    pub(super) fn unreachable(&mut self) -> Result<()> {
        let ty = self.function.result;
        let count = if ty == TypeId::VOID { 0 } else { self.count_scalars(ty)? };
        let zero = self.collect(ty, std::iter::repeat_n(Scalar::Constant(0), count));
        self.return_value(Some(zero));
        Ok(())
    }

    fn return_value(&mut self, value: Option<Lowered>) {
        let mut results = SmallVec::<[Value; 4]>::new();
        if let Some(value) = value {
            self.split_into_pieces(value, |piece| results.push(piece));
        }
        self.emit.ins().return_(&results);
    }
}
