//! Branches and loops within the translation of one instruction.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::{Block, BlockArg, InstBuilder, Value};

use super::Lowering;

impl Lowering<'_, '_> {
    fn block_like<const COUNT: usize>(
        &mut self,
        values: [Value; COUNT],
    ) -> (Block, [Value; COUNT]) {
        let dfg = &mut self.emit.func.dfg;
        let block = dfg.make_block();
        (block, values.map(|value| dfg.append_block_param(block, dfg.value_type(value))))
    }

    /// What `body` gives where the condition holds, and else `otherwise`.
    pub(super) fn when<const COUNT: usize>(
        &mut self,
        condition: Value,
        otherwise: [Value; COUNT],
        body: impl FnOnce(&mut Self) -> [Value; COUNT],
    ) -> [Value; COUNT] {
        let ((then, []), (join, results)) = (self.block_like([]), self.block_like(otherwise));
        self.emit.ins().brif(condition, then, &[], join, &otherwise.map(BlockArg::Value));
        self.emit.switch_to(then);
        let values = body(self);
        self.emit.ins().jump(join, &values.map(BlockArg::Value));
        self.emit.switch_to(join);
        results
    }

    /// Passes `carried` through `body`, for each unsigned counter from `start` that is below `end`.
    pub(super) fn counted_loop<const COUNT: usize>(
        &mut self,
        [start, end, step]: [Value; 3],
        carried: [Value; COUNT],
        body: impl FnOnce(&mut Self, Value, [Value; COUNT]) -> [Value; COUNT],
    ) -> [Value; COUNT] {
        let ((header, state), (exit, results)) =
            (self.block_like(carried), self.block_like(carried));
        let ty = self.emit.type_of(start);
        let counter = self.emit.func.dfg.append_block_param(header, ty);
        let continue_at = |this: &mut Self, next: Value, state: [Value; COUNT]| {
            let more = this.emit.ins().icmp(IntCC::UnsignedLessThan, next, end);
            let all: Vec<_> = state.into_iter().chain([next]).map(BlockArg::Value).collect();
            this.emit.ins().brif(more, header, &all, exit, &all[..COUNT]);
        };
        continue_at(self, start, carried);
        self.emit.switch_to(header);
        let state = body(self, counter, state);
        let next = self.emit.ins().iadd(counter, step);
        continue_at(self, next, state);
        self.emit.switch_to(exit);
        results
    }
}
