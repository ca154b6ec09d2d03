//! OpenCL's collective functions and copies, in which a whole workgroup takes part.
//!
//! Each wave combines its own lanes, and leaves the result in a slot of LDS for the others.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::types::{I32, I64};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use cranelift_amdgpu::{GpuOp, ReduceOp, Variable};

use super::launch::WorkItemFn;
use crate::error::Result;
use crate::lower::Lowering;
use crate::lower::bulk::Source;
use crate::lower::emit::Emitter;
use crate::lower::memory::Place;
use crate::lower::value::Lowered;
use crate::syntax::Operand;
use crate::types::TypeId;

const SLOTS: &str = "llvm.amdgcn.collective";

/// Eight bytes for each wave of the largest workgroup.
pub fn collective_slots() -> Variable {
    Variable::lds(SLOTS, 8 * 32)
}

#[derive(Clone, Copy, PartialEq)]
pub enum WorkGroupFn {
    Vote(ReduceOp),
    Broadcast,
    Reduce(ReduceOp),
    /// Inclusive, or not.
    Scan(ReduceOp, bool),
    /// Of elements of so many bytes, which are aligned to as many.
    Copy {
        bytes: u64,
        is_strided: bool,
    },
}

impl Emitter {
    fn combine(&mut self, op: ReduceOp, left: Value, right: Value) -> Value {
        let ins = self.ins();
        match op {
            ReduceOp::And => ins.band(left, right),
            ReduceOp::Or => ins.bor(left, right),
            ReduceOp::Xor => ins.bxor(left, right),
            ReduceOp::Mul => ins.imul(left, right),
            ReduceOp::Smin => ins.smin(left, right),
            ReduceOp::Smax => ins.smax(left, right),
            ReduceOp::Umin => ins.umin(left, right),
            ReduceOp::Umax => ins.umax(left, right),
            ReduceOp::Fadd => ins.fadd(left, right),
            ReduceOp::Fmul => ins.fmul(left, right),
            ReduceOp::Fmin => self.gpu_like(GpuOp::FminNum, &[left, right]),
            ReduceOp::Fmax => self.gpu_like(GpuOp::FmaxNum, &[left, right]),
            _ => ins.iadd(left, right),
        }
    }

    fn slot(&mut self, wave: Value) -> Value {
        let (first, offset) = (self.symbol(SLOTS, I32), self.shift_left(wave, 3));
        self.ins().iadd(first, offset)
    }
}

impl Lowering<'_, '_> {
    pub(super) fn work_group_function(
        &mut self,
        function: WorkGroupFn,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        if let WorkGroupFn::Copy { bytes, is_strided } = function {
            return self.copy_together(bytes, is_strided, arguments);
        }
        let (ty, value) = self.combinable(arguments)?;
        self.shared.needed.collective_slots = true;
        let [own_wave, waves] =
            [WorkItemFn::SubgroupId, WorkItemFn::SubgroupCount].map(|it| self.word_of_launch(it));
        let result = match function {
            WorkGroupFn::Reduce(op) => self.combine_waves(op, value, waves),
            WorkGroupFn::Vote(op) => {
                let holds = self.emit.compare_constant(IntCC::NotEqual, value, 0);
                let holds = self.emit.resize(holds, self.emit.type_of(value));
                self.combine_waves(op, holds, waves)
            }
            WorkGroupFn::Scan(op, is_inclusive) => {
                let scan = if is_inclusive { GpuOp::Scan(op) } else { GpuOp::ExclusiveScan(op) };
                let within = self.emit.gpu_like(scan, &[value]);
                let before = self.combine_waves(op, value, own_wave);
                let whole = self.emit.combine(op, before, within);
                self.emit.ins().select(own_wave, whole, within)
            }
            _ => self.broadcast(value, &arguments[1..])?,
        };
        // Nobody may write the slots again until everybody has read them.
        self.emit.gpu_effect(GpuOp::Barrier, &[]);
        Ok(self.unpack(ty, result))
    }

    /// Combines the values of the first `count` waves, or of the first if that is 0.
    fn combine_waves(&mut self, op: ReduceOp, value: Value, count: Value) -> Value {
        let (flags, ty) = (MemFlagsData::trusted(), self.emit.type_of(value));
        let (own, wave) = (
            self.emit.gpu_like(GpuOp::Reduce(op), &[value]),
            self.word_of_launch(WorkItemFn::SubgroupId),
        );
        let slot = self.emit.slot(wave);
        self.emit.ins().store(flags, own, slot, 0);
        self.emit.gpu_effect(GpuOp::Barrier, &[]);
        let (first, one) = (self.emit.symbol(SLOTS, I32), self.emit.constant(I32, 1));
        let first = self.emit.ins().load(ty, flags, first, 0);
        let [total] = self.counted_loop(
            [one, count, one],
            [first],
            |Lowering { emit, .. }, wave, [total]| {
                let slot = emit.slot(wave);
                let next = emit.ins().load(ty, flags, slot, 0);
                [emit.combine(op, total, next)]
            },
        );
        total
    }

    fn broadcast(&mut self, value: Value, position: &[Operand]) -> Result<Value> {
        let mut is_source = self.emit.constant(I32, 1);
        for axis in 0..3 {
            let wanted = match position.get(axis) {
                Some(operand) => self.value(operand, TypeId::I64)?,
                None => self.emit.constant(I64, 0),
            };
            let (own, zero) =
                (self.along_axis(WorkItemFn::LocalId, axis), self.emit.constant(I32, 0));
            let is_same = self.emit.ins().icmp(IntCC::Equal, own, wanted);
            is_source = self.emit.ins().select(is_same, is_source, zero);
        }
        let (flags, slot) = (MemFlagsData::trusted(), self.emit.symbol(SLOTS, I32));
        self.when(is_source, [], |this| {
            this.emit.ins().store(flags, value, slot, 0);
            []
        });
        self.emit.gpu_effect(GpuOp::Barrier, &[]);
        let ty = self.emit.type_of(value);
        Ok(self.emit.ins().load(ty, flags, slot, 0))
    }

    /// It is done at once, so waiting for its event is only a barrier.
    fn copy_together(
        &mut self,
        bytes: u64,
        is_strided: bool,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        let event = self.operand(self.argument_at(arguments, 3 + usize::from(is_strided))?)?;
        let count = self.value(&arguments[2], TypeId::I64)?;
        let [near, mut far] = [self.emit.constant(I64, bytes); 2];
        if is_strided {
            let stride = self.value(&arguments[3], TypeId::I64)?;
            far = self.emit.ins().imul(far, stride);
        }
        let mut sides = Vec::new();
        for pointer in &arguments[..2] {
            let step = if self.space(pointer)? == crate::types::space::LDS { near } else { far };
            sides.push((Place::new(self.pointer(pointer)?, bytes), step));
        }
        let [first, items] = [WorkItemFn::LocalLinearId, WorkItemFn::LocalLinearSize]
            .map(|it| self.along_axis(it, 0));
        self.counted_loop([first, count, items], [], |this, index, []| {
            let [target, source] = [sides[0], sides[1]].map(|(place, step)| {
                let offset = this.emit.ins().imul(index, step);
                this.indexed(place, offset, bytes)
            });
            this.copy_bytes(target, Source::Memory(source), bytes);
            []
        });
        Ok(event)
    }
}
