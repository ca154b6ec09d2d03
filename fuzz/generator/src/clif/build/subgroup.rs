//! Operations across the lanes of a wave, with all of them active or only some.
//!
//! They are never in a loop, so the lanes that take part are simply those that get there.

use cranelift_amdgpu::{Axis, GpuBuilder, GpuOp, ReduceOp};
use cranelift_codegen::ir::types::*;
use cranelift_codegen::ir::{InstBuilder, Opcode, Value};

use super::Body;

const REDUCTIONS: &[ReduceOp] = {
    use ReduceOp::*;
    &[Add, And, Or, Xor, Smin, Smax, Umin, Umax]
};

impl Body<'_> {
    pub(super) fn across_lanes(&mut self) {
        self.is_uniform = self.choices.one_in(6);
        let ty = self.choices.pick(&[I32, I32, I64, I16, I8]);
        let operand = self.operand(ty, 1);
        if self.choices.one_in(4) {
            let shuffled = self.shuffle(operand);
            return self.observe(shuffled);
        }
        let [inside, after] = [(); 2].map(|()| self.builder.create_block());
        let condition =
            if self.choices.one_in(2) { self.branch_condition() } else { self.constant(I8, 1) };
        self.ins().brif(condition, inside, &[], after, &[]);
        self.enter(inside);
        let op = self.choices.pick(REDUCTIONS);
        let (op, operand) = if self.choices.one_in(3) {
            (self.choices.pick(&[GpuOp::Ballot, GpuOp::Any, GpuOp::All]), self.branch_condition())
        } else {
            let ops = [
                GpuOp::Reduce(op),
                GpuOp::Scan(op),
                GpuOp::ExclusiveScan(op),
                GpuOp::ReadFirstLane,
            ];
            (self.choices.pick(&ops), operand)
        };
        let result = self.builder.gpu(op, &[operand]);
        self.observe(result);
        self.ins().jump(after, &[]);
        self.enter(after);
    }

    /// Reads a lane at or below this one, as only those are sure to exist.
    fn shuffle(&mut self, operand: Value) -> Value {
        let amount = self.choices.pick(&[1, 2, 3, 8, 15, 16, 17, 31, 32, 40]);
        if self.choices.one_in(2) {
            let amount = self.constant(I32, amount as u128);
            return self.builder.gpu(GpuOp::ShuffleUp, &[operand, amount]);
        }
        let id = self.builder.workitem_id(Axis::X);
        let lane = self.with_constant(Opcode::Band, id, amount);
        self.builder.gpu(GpuOp::Shuffle, &[operand, lane])
    }
}
