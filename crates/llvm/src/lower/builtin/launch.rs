//! OpenCL's work-item functions, which HIP reaches as `__ockl_get_*`.
//!
//! A grid need not be a whole number of workgroups, and it may start at an offset. The runtime
//! passes both facts in the hidden arguments.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::types::{I16, I32, I64};
use cranelift_amdgpu::cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, Value};
use cranelift_amdgpu::{Axis, GpuOp};

use crate::error::Result;
use crate::lower::Lowering;
use crate::lower::emit::Emitter;
use crate::lower::value::{Lowered, Scalar};
use crate::syntax::Operand;
use crate::types::TypeId;

const AXES: [Axis; 3] = [Axis::X, Axis::Y, Axis::Z];

/// Offsets in the hidden arguments of version 5 code objects.
const REMAINDERS: i32 = 18;
pub const GLOBAL_OFFSETS: i32 = 40;
const DIMENSIONS: i32 = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WorkItemFn {
    LocalId,
    GroupId,
    GlobalId,
    LocalSize,
    EnqueuedLocalSize,
    GroupCount,
    GlobalSize,
    GlobalOffset,
    Dimensions,
    // These have no dimension.
    LocalLinearId,
    LocalLinearSize,
    GlobalLinearId,
    SubgroupId,
    SubgroupSize,
    SubgroupCount,
    EnqueuedSubgroupCount,
}

/// One axis of a launch. Every value is an `i64`.
struct Grid<'a> {
    emit: &'a mut Emitter,
    axis: usize,
    whole_workgroups: bool,
    wave_size: u32,
}

impl Grid<'_> {
    fn input(&mut self, op: fn(Axis) -> GpuOp) -> Value {
        let value = self.emit.input(op(AXES[self.axis]), I32);
        self.emit.resize(value, I64)
    }

    fn hidden(&mut self, ty: ir::Type, first: i32) -> Value {
        let arguments = self.emit.input(GpuOp::ImplicitArgPtr, I64);
        let offset = first + self.axis as i32 * ty.bytes() as i32;
        let value =
            self.emit.ins().load(ty, MemFlagsData::trusted().with_readonly(), arguments, offset);
        self.emit.resize(value, I64)
    }

    /// The work-items of the last workgroup, if that is not full.
    fn remainder(&mut self) -> Value {
        if self.whole_workgroups {
            self.emit.constant(I64, 0)
        } else {
            self.hidden(I16, REMAINDERS)
        }
    }

    /// `groups` full workgroups, and `items` more.
    fn past(&mut self, groups: fn(Axis) -> GpuOp, items: Value) -> Value {
        let (groups, size) = (self.input(groups), self.input(GpuOp::WorkgroupSize));
        let full = self.emit.ins().imul(groups, size);
        self.emit.ins().iadd(full, items)
    }

    fn local_size(&mut self) -> Value {
        let size = self.input(GpuOp::WorkgroupSize);
        if self.whole_workgroups {
            return size;
        }
        let [group, full_groups] = [GpuOp::WorkgroupId, GpuOp::WorkgroupCount]
            .map(|op| self.emit.input(op(AXES[self.axis]), I32));
        let is_full = self.emit.ins().icmp(IntCC::UnsignedLessThan, group, full_groups);
        let remainder = self.remainder();
        self.emit.ins().select(is_full, size, remainder)
    }

    fn value(&mut self, function: WorkItemFn) -> Value {
        match function {
            WorkItemFn::LocalId => self.input(GpuOp::WorkitemId),
            WorkItemFn::GroupId => self.input(GpuOp::WorkgroupId),
            WorkItemFn::EnqueuedLocalSize => self.input(GpuOp::WorkgroupSize),
            WorkItemFn::LocalSize => self.local_size(),
            WorkItemFn::GlobalOffset => self.hidden(I64, GLOBAL_OFFSETS),
            WorkItemFn::Dimensions => self.hidden(I16, DIMENSIONS),
            WorkItemFn::GlobalId => {
                let offset = self.hidden(I64, GLOBAL_OFFSETS);
                let (first, item) =
                    (self.past(GpuOp::WorkgroupId, offset), self.input(GpuOp::WorkitemId));
                self.emit.ins().iadd(first, item)
            }
            WorkItemFn::GlobalSize => {
                let remainder = self.remainder();
                self.past(GpuOp::WorkgroupCount, remainder)
            }
            WorkItemFn::GroupCount => {
                let (full_groups, remainder) =
                    (self.input(GpuOp::WorkgroupCount), self.remainder());
                let has_partial = self.emit.compare_constant(IntCC::NotEqual, remainder, 0);
                let partial = self.emit.resize(has_partial, I64);
                self.emit.ins().iadd(full_groups, partial)
            }
            WorkItemFn::LocalLinearId => {
                self.linear(WorkItemFn::LocalSize, GpuOp::WorkitemId, None)
            }
            WorkItemFn::GlobalLinearId => {
                self.linear(WorkItemFn::GlobalSize, GpuOp::WorkitemId, Some(GpuOp::WorkgroupId))
            }
            WorkItemFn::LocalLinearSize => self.volume(WorkItemFn::LocalSize),
            WorkItemFn::SubgroupId => {
                let item = self.value(WorkItemFn::LocalLinearId);
                let wave = self.emit.shift_right(item, self.wave_size.ilog2());
                self.emit.gpu_like(GpuOp::ReadFirstLane, &[wave])
            }
            WorkItemFn::SubgroupSize => {
                let [items, wave] =
                    [WorkItemFn::LocalLinearSize, WorkItemFn::SubgroupId].map(|it| self.value(it));
                let (before, full) = (
                    self.emit.shift_left(wave, self.wave_size.ilog2()),
                    self.emit.constant(I64, self.wave_size.into()),
                );
                let rest = self.emit.ins().isub(items, before);
                self.emit.ins().umin(rest, full)
            }
            WorkItemFn::SubgroupCount => self.waves(WorkItemFn::LocalSize),
            WorkItemFn::EnqueuedSubgroupCount => self.waves(WorkItemFn::EnqueuedLocalSize),
        }
    }

    /// One number for a position along all the axes, with X changing fastest.
    fn linear(
        &mut self,
        size: WorkItemFn,
        item: fn(Axis) -> GpuOp,
        group: Option<fn(Axis) -> GpuOp>,
    ) -> Value {
        (0..AXES.len()).rev().fold(self.emit.constant(I64, 0), |outer, axis| {
            self.axis = axis;
            let (size, item) = (self.value(size), self.input(item));
            let item = group.map_or(item, |group| self.past(group, item));
            let first = self.emit.ins().imul(outer, size);
            self.emit.ins().iadd(first, item)
        })
    }

    fn volume(&mut self, size: WorkItemFn) -> Value {
        (0..AXES.len()).fold(self.emit.constant(I64, 1), |product, axis| {
            self.axis = axis;
            let size = self.value(size);
            self.emit.ins().imul(product, size)
        })
    }

    fn waves(&mut self, size: WorkItemFn) -> Value {
        let items = self.volume(size);
        let raised = self.emit.add_constant(items, i64::from(self.wave_size) - 1);
        self.emit.shift_right(raised, self.wave_size.ilog2())
    }
}

impl Lowering<'_, '_> {
    pub(super) fn along_axis(&mut self, function: WorkItemFn, axis: usize) -> Value {
        let (whole_workgroups, wave_size) =
            (self.function.attributes.uniform_workgroups, self.shared.target.wave_size());
        Grid { emit: &mut self.emit, axis, whole_workgroups, wave_size }.value(function)
    }

    /// A function that has no dimension, as an `i32`.
    pub(super) fn word_of_launch(&mut self, function: WorkItemFn) -> Value {
        let value = self.along_axis(function, 0);
        self.emit.resize(value, I32)
    }

    pub(super) fn work_item_function(
        &mut self,
        function: WorkItemFn,
        result: TypeId,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        use WorkItemFn::*;
        let dimension = match function {
            LocalId | GroupId | GlobalId | LocalSize | EnqueuedLocalSize | GroupCount
            | GlobalSize | GlobalOffset => self.arguments(arguments, [TypeId::I32])?[0],
            _ => self.single(TypeId::I32, Scalar::Constant(0)),
        };
        let value = if let Scalar::Constant(axis @ 0..3) = self.scalar(dimension, 0) {
            self.along_axis(function, axis as usize)
        } else {
            // Past the third dimension, sizes are 1 and positions are 0.
            let is_size =
                matches!(function, LocalSize | EnqueuedLocalSize | GroupCount | GlobalSize);
            let dimension = self.lane(dimension, 0);
            (0..AXES.len()).fold(self.emit.constant(I64, is_size.into()), |otherwise, axis| {
                let value = self.along_axis(function, axis);
                let is_axis = self.emit.compare_constant(IntCC::Equal, dimension, axis as i128);
                self.emit.ins().select(is_axis, value, otherwise)
            })
        };
        let ty = if result == TypeId::I32 { result } else { TypeId::I64 };
        let value = self.emit.resize(value, self.clif_type(ty));
        Ok(self.unpack(ty, value))
    }
}
