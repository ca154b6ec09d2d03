//! Atomic accesses and fences. They become GPU operations, which carry the order, the scope and
//! what memory an update may reach. The back end decides which need compare-and-swap loops.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_amdgpu::{AtomicMemory, AtomicOp, GpuOp, Order};

use super::Lowering;
use super::value::{Lowered, Scalar};
use crate::error::{Result, bail, unsupported};
use crate::syntax::{Atomicity, Flags, Instruction, Operand, RmwOp};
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
        let swap = GpuOp::AtomicCas(atomicity.order, atomicity.scope);
        let found = self.emit.gpu(swap, self.clif_type(integer), &[address, expected, replacement]);
        let swapped = self.emit.ins().icmp(IntCC::Equal, found, expected);
        let parts =
            [self.decode(found, integer, ty), self.single(TypeId::I1, Scalar::Value(swapped))];
        let result = self.types.derive(|types| types.literal_struct(vec![ty, TypeId::I1], false));
        Ok(self.join(result, &parts))
    }

    /// The operands are a pointer and a value.
    pub(super) fn atomic_rmw(
        &mut self,
        op: RmwOp,
        Atomicity { order, scope }: Atomicity,
        mut flags: Flags,
        align: Option<u32>,
        operands: &[Operand],
    ) -> Result<Lowered> {
        use AtomicOp::{Fadd, FlushingFadd, Fmax, Fmaximum, Fmin, Fminimum, Xchg};
        let mut value = self.operand(&operands[1])?;
        let (address, integer) = self.atomic_address(&operands[0], value.ty, align)?;
        let is_volatile = flags.contains(Flags::VOLATILE);
        let gpu_op = if is_volatile { GpuOp::VolatileAtomicRmw } else { GpuOp::AtomicRmwIn };
        let mut native = match op {
            RmwOp::Native(op) => op,
            RmwOp::FSub => Fadd,
        };
        if !matches!(native, Fadd | Fmax | Fmin | Fmaximum | Fminimum) {
            if native != Xchg && value.ty != integer {
                return Err(self.wrong_type(&operands[1], "an integer"));
            }
            let word = self.encode(value, integer);
            let update = gpu_op(native, order, scope, reach(flags));
            let old = self.emit.gpu(update, self.clif_type(integer), &[address, word]);
            return Ok(self.decode(old, integer, value.ty));
        }
        self.float_type(&operands[1])?;
        if self.function.attributes.unsafe_float_atomics {
            flags |= Flags::COARSE_MEMORY | Flags::MAY_FLUSH;
        }
        if op == RmwOp::FSub {
            value = self.negated(value);
        }
        if native == Fadd && flags.contains(Flags::MAY_FLUSH) {
            native = FlushingFadd;
        }
        let (update, packed) = (gpu_op(native, order, scope, reach(flags)), self.pack(value));
        let old = self.emit.gpu(update, self.emit.type_of(packed), &[address, packed]);
        Ok(self.unpack(value.ty, old))
    }
}

/// Without a promise, an atomic may reach the host's memory.
fn reach(flags: Flags) -> AtomicMemory {
    if flags.contains(Flags::COARSE_MEMORY) {
        AtomicMemory::Coarse
    } else if flags.contains(Flags::OWN_MEMORY) {
        AtomicMemory::Own
    } else {
        AtomicMemory::Any
    }
}
