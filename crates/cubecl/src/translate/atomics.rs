//! Atomics, which in CubeCL are relaxed, and the barriers that order memory.

use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_amdgpu::{AtomicOp, GpuBuilder, GpuOp, Order, Scope};
use cubecl_core::ir::AddressSpace;
use cubecl_core::ir::dialect::atomic::*;
use cubecl_core::ir::dialect::plane::{AtomicUniformLoadOp, UniformLoadOp};
use cubecl_core::ir::dialect::synchronization::{SyncOp, SyncScope};

use super::numbers::Number;
use super::{Item, Op, Result, Table, Walk};

macro_rules! updates {
    ($table:ident, $($kind:ty => $how:ident),*) => {
        $($table.effect::<$kind>(|walk, op| walk.update(op, AtomicOp::$how, walk.number(op, 1)?));)*
    };
}

pub(super) fn register(table: &mut Table) {
    updates!(table,
        AtomicExchangeOp => Xchg, AtomicIAddOp => Add, AtomicISubOp => Sub, AtomicFAddOp => Fadd,
        AtomicSMinOp => Smin, AtomicUMinOp => Umin, AtomicFMinOp => Fmin,
        AtomicSMaxOp => Smax, AtomicUMaxOp => Umax, AtomicFMaxOp => Fmax,
        AtomicAndOp => And, AtomicOrOp => Or, AtomicXorOp => Xor);
    table.effect::<AtomicFSubOp>(|walk, op| {
        let negated = walk.float([walk.number(op, 1)?], |walk, [x]| walk.builder.ins().fneg(x))?;
        walk.update(op, AtomicOp::Fadd, negated)
    });
    table.effect::<AtomicLoadOp>(|walk, op| walk.atomic_load(op));
    table.effect::<AtomicStoreOp>(|walk, op| {
        let value = walk.value(walk.number(op, 1)?);
        walk.note_write(walk.pointer(op, 0)?);
        walk.atomically(op, |walk, scope, address| {
            walk.builder.gpu_effect(GpuOp::AtomicStore(Order::Relaxed, scope), &[address, value]);
            None
        })
    });
    table.effect::<AtomicCompareExchangeWeakOp>(|walk, op| {
        let [expected, replacement] =
            [walk.number(op, 1)?, walk.number(op, 2)?].map(|it| walk.value(it));
        let ty = walk.builder.func.dfg.value_type(expected);
        let [expected, replacement] =
            [expected, replacement].map(|it| walk.bitcast(ty.as_int(), it));
        walk.note_write(walk.pointer(op, 0)?);
        walk.atomically(op, |walk, scope, address| {
            let old = walk
                .builder
                .gpu(GpuOp::AtomicCas(Order::Relaxed, scope), &[address, expected, replacement]);
            Some(walk.bitcast(ty, old))
        })
    });

    table.effect::<SyncOp>(|walk, op| {
        walk.synchronise(walk.as_kind::<SyncOp>(op).scope(walk.context).0);
        Ok(None)
    });
    table.effect::<UniformLoadOp>(|walk, op| {
        walk.synchronise(SyncScope::Cube);
        walk.load(walk.operand(op, 0)?, walk.result_type(op)).map(Some)
    });
    table.effect::<AtomicUniformLoadOp>(|walk, op| {
        walk.synchronise(SyncScope::Cube);
        walk.atomic_load(op)
    });
}

impl Walk<'_> {
    /// `emit` gets the scope and the address, and gives what memory held if it reads that.
    fn atomically(
        &mut self,
        op: Op,
        emit: impl FnOnce(&mut Self, Scope, Value) -> Option<Value>,
    ) -> Result<Option<Item>> {
        let pointer = self.pointer(op, 0)?;
        let scope =
            if pointer.space == AddressSpace::Shared { Scope::Workgroup } else { Scope::Device };
        let address = self.address(pointer);
        let Some(old) = self.only_if(pointer.in_bounds, |walk| Ok(emit(walk, scope, address)))?
        else {
            return Ok(None);
        };
        self.note_read(pointer);
        let is_used = op.deref(self.context).has_use();
        self.binding(pointer).into_iter().for_each(|binding| binding.synchronises |= is_used);
        Number::whole(self.result_shape(op)?, old).done()
    }

    fn update(&mut self, op: Op, how: AtomicOp, operand: Number) -> Result<Option<Item>> {
        let operand = self.value(operand);
        self.note_write(self.pointer(op, 0)?);
        self.atomically(op, |walk, scope, address| {
            Some(walk.builder.atomic(how, Order::Relaxed, scope, address, operand))
        })
    }

    fn atomic_load(&mut self, op: Op) -> Result<Option<Item>> {
        let ty = self.result_shape(op)?.ty();
        self.atomically(op, |walk, scope, address| {
            Some(walk.builder.gpu_as(GpuOp::AtomicLoad(Order::Relaxed, scope), ty, &[address]))
        })
    }

    fn synchronise(&mut self, scope: SyncScope) {
        let fence = |scope| GpuOp::Fence(Order::AcqRel, scope);
        let steps: &[GpuOp] = match scope {
            SyncScope::Unit => &[],
            SyncScope::Plane => &[fence(Scope::Wave), GpuOp::WaveBarrier],
            SyncScope::Cube => &[GpuOp::Barrier],
            // The second fence also publishes what the barrier gathered from the rest of the cube.
            SyncScope::Device => {
                &[fence(Scope::Device), GpuOp::BarrierUnfenced, fence(Scope::Device)]
            }
        };
        steps.iter().for_each(|&step| _ = self.builder.gpu_effect(step, &[]));
    }
}
