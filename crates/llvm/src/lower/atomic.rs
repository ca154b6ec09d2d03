//! Atomic accesses and fences. They become GPU operations, which carry the order and the scope.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_amdgpu::{AtomicOp, GpuOp, Order};

use super::Lowering;
use super::value::{Lanes, Lowered, Scalar};
use crate::error::{Result, bail, unsupported};
use crate::syntax::{Atomicity, Instruction, Operand, RmwOp};
use crate::types::{Type, TypeId};

impl Lowering<'_, '_> {
    /// Checks an atomic access of type `ty`. Returns its address, and the integer type as wide.
    fn atomic_address(
        &mut self,
        pointer: &Operand,
        ty: TypeId,
        align: Option<u32>,
    ) -> Result<(Value, TypeId)> {
        let bits = self.count_scalars(ty)? as u32 * self.lane_bits(ty);
        if !matches!(bits, 8 | 16 | 32 | 64 | 128) || self.lane_bits(ty) < 8 {
            unsupported!(
                self.emit.at,
                "there is no atomic access of type `{}`",
                self.types.show(ty)
            );
        }
        if align.is_some_and(|align| align < bits / 8) {
            unsupported!(
                self.emit.at,
                "an atomic access of {} bytes must be aligned to as many",
                bits / 8
            );
        }
        let address = self.pointer(pointer)?;
        let integer = self.types.derive(|types| types.intern(Type::Int(bits)));
        Ok((self.effective_address(address), integer))
    }

    fn encode(&mut self, value: Lowered, integer: TypeId) -> Value {
        let bits = self.pointers_to_bits(value);
        let word = self.reinterpret(bits, integer);
        self.lane(word, 0)
    }

    fn decode(&mut self, word: Value, integer: TypeId, ty: TypeId) -> Lowered {
        let (word, bits) = (self.single(integer, Scalar::Value(word)), self.bits_type(ty));
        let bits = self.reinterpret(word, bits);
        self.bits_to_pointers(bits, ty)
    }

    pub(super) fn fence(&mut self, Atomicity { order, scope }: Atomicity) -> Result<()> {
        if order == Order::Relaxed {
            bail!(self.emit.at, "a fence must be `acquire`, `release`, `acq_rel` or `seq_cst`");
        }
        self.emit.gpu_effect(GpuOp::Fence(order, scope), &[]);
        Ok(())
    }

    pub(super) fn atomic_load(
        &mut self,
        load: &Instruction,
        atomicity: Atomicity,
        pointer: &Operand,
    ) -> Result<Lowered> {
        let (address, integer) = self.atomic_address(pointer, load.ty, load.align)?;
        let op = GpuOp::AtomicLoad(atomicity.order, atomicity.scope);
        let word = self.emit.gpu(op, self.clif_type(integer), &[address]);
        Ok(self.decode(word, integer, load.ty))
    }

    pub(super) fn atomic_store(
        &mut self,
        store: &Instruction,
        atomicity: Atomicity,
        operands: &[Operand],
    ) -> Result<()> {
        let value = self.operand(&operands[0])?;
        let (address, integer) = self.atomic_address(&operands[1], value.ty, store.align)?;
        let word = self.encode(value, integer);
        self.emit
            .gpu_effect(GpuOp::AtomicStore(atomicity.order, atomicity.scope), &[address, word]);
        Ok(())
    }

    pub(super) fn compare_exchange(
        &mut self,
        exchange: &Instruction,
        atomicity: Atomicity,
        operands: &[Operand],
    ) -> Result<Lowered> {
        let values = self.pair(&operands[1..])?;
        let ty = values[0].ty;
        let (address, integer) = self.atomic_address(&operands[0], ty, exchange.align)?;
        let [expected, replacement] = values.map(|value| self.encode(value, integer));
        let (found, swapped) = self.swap(atomicity, address, expected, replacement);
        let parts =
            [self.decode(found, integer, ty), self.single(TypeId::I1, Scalar::Value(swapped))];
        let result = self.types.derive(|types| types.literal_struct(vec![ty, TypeId::I1], false));
        Ok(self.join(result, &parts))
    }

    /// Returns what memory held, and whether that was expected.
    fn swap(
        &mut self,
        atomicity: Atomicity,
        address: Value,
        expected: Value,
        replacement: Value,
    ) -> (Value, Value) {
        let op = GpuOp::AtomicCas(atomicity.order, atomicity.scope);
        let found =
            self.emit.gpu(op, self.emit.type_of(expected), &[address, expected, replacement]);
        (found, self.emit.ins().icmp(IntCC::Equal, found, expected))
    }

    /// The operands are a pointer and a value.
    pub(super) fn atomic_rmw(
        &mut self,
        op: RmwOp,
        atomicity: Atomicity,
        align: Option<u32>,
        operands: &[Operand],
    ) -> Result<Lowered> {
        use AtomicOp::{Fadd, Fmax, Fmin, Xchg};
        let mut value = self.operand(&operands[1])?;
        let (address, integer) = self.atomic_address(&operands[0], value.ty, align)?;
        let is_float = matches!(
            op,
            RmwOp::Native(Fadd | Fmax | Fmin) | RmwOp::FSub | RmwOp::FMaximum | RmwOp::FMinimum
        );
        if is_float {
            self.float_type(&operands[1])?;
        } else if op != RmwOp::Native(Xchg) && value.ty != integer {
            return Err(self.wrong_type(&operands[1], "an integer"));
        }
        let op = if op == RmwOp::FSub {
            value = self.negated(value);
            RmwOp::Native(Fadd)
        } else {
            op
        };
        let back_end_has_type = matches!(
            self.types.lanes(value.ty),
            (1, TypeId::FLOAT | TypeId::DOUBLE) | (1 | 2, TypeId::HALF)
        );
        let gpu_op = |op| GpuOp::AtomicRmw(op, atomicity.order, atomicity.scope);
        Ok(match op {
            RmwOp::Native(op) if !is_float => {
                let word = self.encode(value, integer);
                let old = self.emit.gpu(gpu_op(op), self.clif_type(integer), &[address, word]);
                self.decode(old, integer, value.ty)
            }
            RmwOp::Native(op) if back_end_has_type => {
                let packed = self.pack(value);
                let old = self.emit.gpu(gpu_op(op), self.emit.type_of(packed), &[address, packed]);
                self.unpack(value.ty, old)
            }
            _ => self.swap_loop(op, atomicity, address, integer, value),
        })
    }

    fn swap_loop(
        &mut self,
        op: RmwOp,
        atomicity: Atomicity,
        address: Value,
        integer: TypeId,
        value: Lowered,
    ) -> Lowered {
        let word = self.clif_type(integer);
        let guess =
            self.emit.gpu(GpuOp::AtomicLoad(Order::Relaxed, atomicity.scope), word, &[address]);
        let dfg = &mut self.emit.func.dfg;
        let (retry, done) = (dfg.make_block(), dfg.make_block());
        let expected = dfg.append_block_param(retry, word);
        self.emit.ins().jump(retry, &[guess.into()]);

        self.emit.switch_to(retry);
        let old = self.decode(expected, integer, value.ty);
        let new = self.map_floats([old, value], Lanes::Singly, |emit, [old, value]| match op {
            RmwOp::Native(AtomicOp::Fmax) => emit.gpu_like(GpuOp::FmaxNum, &[old, value]),
            RmwOp::Native(AtomicOp::Fmin) => emit.gpu_like(GpuOp::FminNum, &[old, value]),
            RmwOp::Native(_) | RmwOp::FSub => emit.ins().fadd(old, value),
            RmwOp::FMaximum => emit.ins().fmax(old, value),
            RmwOp::FMinimum => emit.ins().fmin(old, value),
            RmwOp::USubCond | RmwOp::USubSat => {
                let fits = emit.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, old, value);
                let difference = emit.ins().isub(old, value);
                let otherwise = if op == RmwOp::USubCond { old } else { emit.like(old, 0) };
                emit.ins().select(fits, difference, otherwise)
            }
        });
        let replacement = self.encode(new, integer);
        let (found, swapped) = self.swap(atomicity, address, expected, replacement);
        self.emit.ins().brif(swapped, done, &[], retry, &[found.into()]);
        self.emit.switch_to(done);
        old
    }
}
