//! Atomic accesses and fences. They become GPU operations, which carry the order, the scope and
//! what memory an update may reach. The back end decides which need compare-and-swap loops.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_amdgpu::{AtomicMemory, AtomicOp, GpuOp, Order, Scope};
use smallvec::smallvec;

use super::Lowering;
use super::address::Home;
use super::memory::Place;
use super::value::{Lowered, Scalar};
use crate::error::{Result, bail, unsupported};
use crate::syntax::{Atomicity, Flags, Instruction, Operand, RmwOp};
use crate::types::{Type, TypeId};

impl Lowering<'_, '_> {
    /// Checks an atomic access of type `ty`. Returns the integer type as wide.
    fn atomic_type(&mut self, ty: TypeId, align: Option<u32>) -> Result<TypeId> {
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
        Ok(self.types.derive(|types| types.intern(Type::Int(bits))))
    }

    fn atomic_place(&mut self, pointer: &Operand) -> Result<Place> {
        Ok(Place { volatile: true, ..Place::new(self.pointer(pointer)?, 1) })
    }

    /// Emits the first of the operations for an address, and the second for a buffer.
    fn update_at(
        &mut self,
        place: Place,
        [plain, in_buffer]: [GpuOp; 2],
        values: &[Value],
    ) -> Value {
        let (op, mut operands) = match self.buffer_operands(place) {
            Some(operands) => (in_buffer, operands),
            None => (plain, smallvec![self.effective_address(place.address)]),
        };
        operands.extend_from_slice(values);
        self.emit.gpu(op, self.emit.type_of(values[0]), &operands)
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

    pub(super) fn fence(&mut self, atomicity: Atomicity, flags: Flags) -> Result<()> {
        let Atomicity { order, scope } = atomicity;
        if order == Order::Relaxed {
            bail!(self.emit.at, "a fence must be `acquire`, `release`, `acq_rel` or `seq_cst`");
        }
        let only_lds = flags.contains(Flags::ONLY_LDS);
        let fence = if only_lds { GpuOp::LdsFence } else { GpuOp::Fence(order, scope) };
        self.emit.gpu_effect(fence, &[]);
        Ok(())
    }

    pub(super) fn atomic_load(
        &mut self,
        load: &Instruction,
        atomicity: Atomicity,
        pointer: &Operand,
    ) -> Result<Lowered> {
        let Atomicity { order, scope } = atomicity;
        let (integer, place) =
            (self.atomic_type(load.ty, load.align)?, self.atomic_place(pointer)?);
        let word = if place.address.home == Home::Buffer {
            self.fence_if(order == Order::SeqCst, order, scope);
            let word = self.read(place, self.clif_type(integer));
            self.fence_if(order != Order::Relaxed, Order::Acquire, scope);
            word
        } else {
            let address = self.effective_address(place.address);
            self.emit.gpu(GpuOp::AtomicLoad(order, scope), self.clif_type(integer), &[address])
        };
        Ok(self.decode(word, integer, load.ty))
    }

    pub(super) fn atomic_store(
        &mut self,
        store: &Instruction,
        atomicity: Atomicity,
        operands: &[Operand],
    ) -> Result<()> {
        let value = self.operand(&operands[0])?;
        let Atomicity { order, scope } = atomicity;
        let (integer, place) =
            (self.atomic_type(value.ty, store.align)?, self.atomic_place(&operands[1])?);
        let word = self.encode(value, integer);
        if place.address.home == Home::Buffer {
            self.fence_if(order != Order::Relaxed, Order::Release, scope);
            self.write(place, word);
        } else {
            let address = self.effective_address(place.address);
            self.emit.gpu_effect(GpuOp::AtomicStore(order, scope), &[address, word]);
        }
        Ok(())
    }

    /// In a buffer, an atomic load or store is a volatile one with fences.
    fn fence_if(&mut self, is_needed: bool, order: Order, scope: Scope) {
        if is_needed {
            self.emit.gpu_effect(GpuOp::Fence(order, scope), &[]);
        }
    }

    pub(super) fn compare_exchange(
        &mut self,
        exchange: &Instruction,
        atomicity: Atomicity,
        operands: &[Operand],
    ) -> Result<Lowered> {
        let (values, place) = (self.pair(&operands[1..])?, self.atomic_place(&operands[0])?);
        self.compare_exchange_at(place, atomicity, exchange.align, values)
    }

    pub(super) fn compare_exchange_at(
        &mut self,
        place: Place,
        Atomicity { order, scope }: Atomicity,
        align: Option<u32>,
        values: [Lowered; 2],
    ) -> Result<Lowered> {
        let ty = values[0].ty;
        let integer = self.atomic_type(ty, align)?;
        let [expected, replacement] = values.map(|value| self.encode(value, integer));
        let swaps = [GpuOp::AtomicCas, GpuOp::BufferAtomicCas].map(|swap| swap(order, scope));
        let found = self.update_at(place, swaps, &[expected, replacement]);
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
        atomicity: Atomicity,
        flags: Flags,
        align: Option<u32>,
        operands: &[Operand],
    ) -> Result<Lowered> {
        let place = self.atomic_place(&operands[0])?;
        self.atomic_rmw_at(place, op, atomicity, flags, align, &operands[1])
    }

    pub(super) fn atomic_rmw_at(
        &mut self,
        place: Place,
        op: RmwOp,
        Atomicity { order, scope }: Atomicity,
        mut flags: Flags,
        align: Option<u32>,
        operand: &Operand,
    ) -> Result<Lowered> {
        use AtomicOp::{Fadd, FlushingFadd, Fmax, Fmaximum, Fmin, Fminimum, Xchg};
        let mut value = self.operand(operand)?;
        let integer = self.atomic_type(value.ty, align)?;
        let is_volatile = flags.contains(Flags::VOLATILE);
        let gpu_op = if is_volatile { GpuOp::VolatileAtomicRmw } else { GpuOp::AtomicRmwIn };
        let updates = |op, flags| {
            [gpu_op, GpuOp::BufferAtomicRmw].map(|it| it(op, order, scope, reach(flags)))
        };
        let mut native = match op {
            RmwOp::Native(op) => op,
            RmwOp::FSub => Fadd,
        };
        if !matches!(native, Fadd | Fmax | Fmin | Fmaximum | Fminimum) {
            if native != Xchg && value.ty != integer {
                return Err(self.wrong_type(operand, "an integer"));
            }
            let word = self.encode(value, integer);
            let old = self.update_at(place, updates(native, flags), &[word]);
            return Ok(self.decode(old, integer, value.ty));
        }
        self.float_type(operand)?;
        if self.function.attributes.unsafe_float_atomics {
            flags |= Flags::COARSE_MEMORY | Flags::MAY_FLUSH;
        }
        if op == RmwOp::FSub {
            value = self.negated(value);
        }
        if native == Fadd && flags.contains(Flags::MAY_FLUSH) {
            native = FlushingFadd;
        }
        let packed = self.pack(value);
        let old = self.update_at(place, updates(native, flags), &[packed]);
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
