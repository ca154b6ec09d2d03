//! Integer matrix products, whose sums are kept across loops and branches as a real kernel's are.

use cranelift_amdgpu::{GpuBuilder, GpuOp, MatrixOp};
use cranelift_codegen::ir::types::*;
use cranelift_codegen::ir::{InstBuilder, Value};

use super::Body;

impl Body<'_> {
    pub(super) fn declare_sums(&mut self) {
        self.is_uniform = false;
        for _ in 0..self.choices.within(4..=12) {
            let (sum, start) = (self.builder.declare_var(I32X4), self.some_sum());
            self.builder.def_var(sum, start);
            self.sums.push(sum);
        }
    }

    pub(super) fn loop_of_products(&mut self) {
        let trips = self.choices.within(1..=3);
        self.for_each(trips, |body, _| {
            body.context.labels.clear();
            (0..2 * body.sums.len()).for_each(|_| body.update_sum());
            let depth = body.choices.below(2);
            body.region(depth);
        });
    }

    /// A product needs the whole wave. Elsewhere, plain arithmetic changes the sum.
    pub(super) fn update_sum(&mut self) {
        self.is_uniform = false;
        let sum = self.choices.pick(&self.sums);
        let addend =
            if self.choices.one_in(16) { self.some_sum() } else { self.builder.use_var(sum) };
        let result = if self.context.is_converged && !self.choices.one_in(16) {
            let [left, right] = [(); 2].map(|()| {
                let bytes = self.operand(I64, 0);
                self.bitcast(I8X8, bytes)
            });
            self.builder.gpu(GpuOp::Matrix(MatrixOp::Mfma16x16x32I8), &[left, right, addend])
        } else {
            let other = self.some_sum();
            self.ins().iadd(addend, other)
        };
        self.builder.def_var(sum, result);
    }

    fn some_sum(&mut self) -> Value {
        match self.choices.below(3) {
            0 if !self.sums.is_empty() => {
                let other = self.choices.pick(&self.sums);
                self.builder.use_var(other)
            }
            1 => {
                let number = self.choices.pick(&[0, 0, 1, 1000]);
                let element = self.constant(I32, number);
                self.ins().splat(I32X4, element)
            }
            _ => self.value(I32X4, 0),
        }
    }
}
