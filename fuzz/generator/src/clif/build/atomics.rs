//! Atomics on a work-item's own windows and on the common ones, and fences.

use cranelift_amdgpu::{AtomicOp, Axis, GpuBuilder, GpuOp, Order, Scope};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, MemFlagsData, Opcode::*, Value};

use super::Body;
use super::memory::{INTEGERS, Windows};
use crate::clif::inputs::WORKGROUP_BYTES;

const ORDERS: &[Order] =
    &[Order::Relaxed, Order::Acquire, Order::Release, Order::AcqRel, Order::SeqCst];
/// The first three are wide enough for a common window.
const SCOPES: &[Scope] =
    &[Scope::Workgroup, Scope::Device, Scope::System, Scope::Wave, Scope::Thread];
pub(super) const COMMUTATIVE: &[AtomicOp] = {
    use AtomicOp::*;
    &[Add, Sub, And, Or, Xor, Smin, Smax, Umin, Umax]
};

impl Body<'_> {
    pub(super) fn fence(&mut self) {
        if self.choices.one_in(4) {
            self.ins().fence();
            return;
        }
        let (order, scope) = (self.choices.pick(&ORDERS[1..]), self.choices.pick(SCOPES));
        self.builder.gpu_effect(GpuOp::Fence(order, scope), &[]);
    }

    pub(super) fn own_atomic(&mut self) {
        let (ty, flags) = (self.choices.pick(INTEGERS), MemFlagsData::trusted());
        let place = self.own_place(ty.bytes(), true);
        let (address, operand) = (self.sum(place), self.operand(ty, 1));
        let old = match self.choices.below(8) {
            3 | 4 => {
                let op = self.choices.pick(AtomicRmwOp::all());
                self.ins().atomic_rmw(ty, flags, op, address, operand)
            }
            5 => {
                let expected = match self.choices.one_in(2) {
                    true => self.ins().atomic_load(ty, flags, address),
                    false => self.value(ty, 0),
                };
                self.ins().atomic_cas(flags, address, expected, operand)
            }
            6 => {
                self.ins().atomic_store(flags, operand, address);
                return;
            }
            _ => {
                let others = [AtomicOp::Inc, AtomicOp::Dec, AtomicOp::Xchg, AtomicOp::Nand];
                let op = self.choices.pick(&[COMMUTATIVE, &others].concat());
                let (order, scope) = (self.choices.pick(ORDERS), self.choices.pick(SCOPES));
                self.builder.atomic(op, order, scope, address, operand)
            }
        };
        if self.choices.one_in(2) {
            self.observe(old);
        }
    }

    pub(super) fn common_access(&mut self) {
        let Windows { lds, global, common_update, has_tally, .. } = self.windows();
        let ty = common_update.map_or_else(|| self.choices.pick(INTEGERS), |(_, ty)| ty);
        self.is_uniform = !self.choices.one_in(3);
        let (window, index) = (self.choices.pick(&[lds, global]), self.index(ty.bytes(), true));
        let place = self.biased(window, index);
        if let Some((op, _)) = common_update {
            self.is_uniform = self.choices.one_in(3);
            let (address, operand) = (self.sum(place), self.value(ty, 0));
            let (order, scope) = (self.choices.pick(ORDERS), self.choices.pick(&SCOPES[..3]));
            let old = self.builder.atomic(op, order, scope, address, operand);
            if has_tally {
                self.tally(op, old, operand);
            }
        } else {
            let value = self.ins().load(ty, MemFlagsData::trusted(), place.base, place.offset);
            self.observe(value);
        }
    }

    /// Which work-item gets which old value is open. But each update starts where another ended, so
    /// the sum of all `new² - old²` is the same in any order.
    fn tally(&mut self, op: AtomicOp, old: Value, operand: Value) {
        let opcodes = [Iadd, Isub, Band, Bor, Bxor, Smin, Smax, Umin, Umax];
        let position = COMMUTATIVE.iter().position(|&it| it == op).expect("it is commutative");
        let new = self.binary(opcodes[position], old, operand);
        let [new, old] = [new, old].map(|value| {
            let wide =
                if self.type_of(value) == I64 { value } else { self.ins().uextend(I64, value) };
            self.ins().imul(wide, wide)
        });
        let (gain, groups) = (self.ins().isub(new, old), self.builder.workgroup_count(Axis::X));
        let end = self.with_constant(Imul, groups, WORKGROUP_BYTES.into());
        let end = self.ins().uextend(I64, end);
        let address = self.binary(Iadd, self.arguments[2], end);
        self.builder.atomic(AtomicOp::Add, Order::Relaxed, Scope::Device, address, gain);
    }
}
