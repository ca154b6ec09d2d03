//! Stack slots, loads and stores. A vector or an aggregate takes as few accesses as it can.

use cranelift_amdgpu::cranelift_codegen::ir::types::{I16, I32};
use cranelift_amdgpu::cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, Value};
use cranelift_amdgpu::{Axis, BufferAccess, GpuOp};
use smallvec::SmallVec;

use super::Lowering;
use super::address::Address;
use super::cast::BitString;
use super::value::{Lowered, Scalar, container, leaves};
use crate::error::Result;
use crate::syntax::{Flags, Instruction, Operand};
use crate::types::{Type, TypeId, space};

/// The most bytes that one instruction moves.
pub const WIDEST_ACCESS: u64 = 16;

/// Memory to read or write.
#[derive(Clone, Copy)]
pub struct Place {
    pub address: Address,
    pub align: u64,
    pub volatile: bool,
    /// Nothing writes it during the launch.
    pub constant: bool,
    /// What a buffer intrinsic gives besides the address.
    pub scalar_offset: Option<Value>,
    pub cache: u8,
}

impl Place {
    pub fn new(address: Address, align: u64) -> Self {
        Self { address, align, volatile: false, constant: false, scalar_offset: None, cache: 0 }
    }

    fn buffer_access(self) -> BufferAccess {
        if self.volatile { BufferAccess::Volatile } else { BufferAccess::Plain }
    }

    fn flags(self, ty: ir::Type) -> MemFlagsData {
        let mut flags = MemFlagsData::new().with_notrap();
        if self.align >= ty.bytes().min(4).into() {
            flags.set_aligned();
        }
        if self.constant {
            flags.set_readonly();
        }
        flags
    }
}

/// Covers `total` units with the fewest powers of two of at most `widest`: each one's start and
/// length.
pub fn chunks(total: u64, widest: u64) -> impl Iterator<Item = (u64, u64)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let length = widest.min(1 << (total - start).checked_ilog2()?);
        start += length;
        Some((start - length, length))
    })
}

/// Scalars of one type that lie side by side in memory.
struct Run {
    offset: u64,
    element: TypeId,
    count: u64,
    /// Whether they have an odd width, and so are packed bit against bit.
    bit_packed: bool,
}

impl Lowering<'_, '_> {
    pub(super) fn place(
        &mut self,
        access: &Instruction,
        pointer: &Operand,
        ty: TypeId,
    ) -> Result<Place> {
        let align = match access.align {
            Some(align) => align.into(),
            None => self.layout(ty)?.align,
        };
        let volatile = access.flags.contains(Flags::VOLATILE);
        Ok(Place { volatile, ..Place::new(self.pointer(pointer)?, align) })
    }

    /// The place `bytes` further on.
    pub(super) fn further(&mut self, place: Place, bytes: u64) -> Place {
        let align = 1 << (place.align | bytes).trailing_zeros();
        Place { address: self.displace(place.address, bytes), align, ..place }
    }

    pub(super) fn read(&mut self, place: Place, ty: ir::Type) -> Value {
        if let Some(operands) = self.buffer_operands(place) {
            return self.emit.gpu(GpuOp::BufferLoad(place.buffer_access()), ty, &operands);
        }
        if place.volatile {
            let address = self.effective_address(place.address);
            return self.emit.gpu(GpuOp::VolatileLoad, ty, &[address]);
        }
        self.emit.ins().load(ty, place.flags(ty), place.address.base, place.address.offset)
    }

    pub(super) fn write(&mut self, place: Place, value: Value) {
        if let Some(mut operands) = self.buffer_operands(place) {
            operands.push(value);
            return self.emit.gpu_effect(GpuOp::BufferStore(place.buffer_access()), &operands);
        }
        if place.volatile {
            let address = self.effective_address(place.address);
            return self.emit.gpu_effect(GpuOp::VolatileStore, &[address, value]);
        }
        let flags = place.flags(self.emit.type_of(value));
        self.emit.ins().store(flags, value, place.address.base, place.address.offset);
    }

    pub(super) fn load(&mut self, load: &Instruction, pointer: &Operand) -> Result<Lowered> {
        if let Some(value) = self.load_local(load, pointer)? {
            return Ok(value);
        }
        let mut place = self.place(load, pointer, load.ty)?;
        place.constant =
            load.flags.contains(Flags::INVARIANT) || self.space(pointer)? == space::CONSTANT;
        if let Some(value) = self.launch_parameter(place, load.ty) {
            return Ok(self.single(load.ty, Scalar::Value(value)));
        }
        self.read_value(place, load.ty)
    }

    /// Recognises clang's loads of the launch's shape. The back end knows their ranges, and their
    /// values if the kernel fixes its workgroup size.
    fn launch_parameter(&mut self, place: Place, ty: TypeId) -> Option<Value> {
        let Address { base, offset, .. } = place.address;
        let axis =
            |first: i32, size: i32| [Axis::X, Axis::Y, Axis::Z][((offset - first) / size) as usize];
        let from = |op| place.constant && !place.volatile && self.emit.is_input(base, op);
        let is_fixed =
            self.function.is_kernel && self.function.attributes.required_workgroup_size.is_some();
        let (op, ty) = match (ty, offset) {
            (TypeId::I32, 0 | 4 | 8) if from(GpuOp::ImplicitArgPtr) => {
                (GpuOp::WorkgroupCount(axis(0, 4)), I32)
            }
            (TypeId::I16, 12 | 14 | 16) if from(GpuOp::ImplicitArgPtr) => {
                (GpuOp::WorkgroupSize(axis(12, 2)), I16)
            }
            // Unless it is fixed, the back end would read the size from the hidden arguments, which
            // a launcher need not pass to a kernel that reads only the dispatch packet.
            (TypeId::I16, 4 | 6 | 8) if from(GpuOp::DispatchPtr) && is_fixed => {
                (GpuOp::WorkgroupSize(axis(4, 2)), I16)
            }
            _ => return None,
        };
        let value = self.emit.input(op, I32);
        Some(self.emit.resize(value, ty))
    }

    fn runs(&self, ty: TypeId) -> SmallVec<[Run; 2]> {
        let mut runs = SmallVec::<[Run; 2]>::new();
        for (offset, leaf) in leaves(self.types, ty) {
            let (count, element) = self.types.lanes(leaf);
            let bits = self.lane_bits(element);
            let bit_packed = bits != container(bits).bits();
            match runs.last_mut() {
                Some(last)
                    if !bit_packed
                        && last.element == element
                        && last.offset + last.count * u64::from(bits / 8) == offset =>
                {
                    last.count += count as u64;
                }
                _ => runs.push(Run { offset, element, count: count as u64, bit_packed }),
            }
        }
        runs
    }

    /// Whether a type is an integer or a float that CLIF loads and stores as it is.
    pub(super) fn is_plain(&self, ty: TypeId) -> bool {
        matches!(
            self.types.get(ty),
            Type::Int(8 | 16 | 32 | 64) | Type::Half | Type::Float | Type::Double
        )
    }

    fn run_type(&mut self, run: &Run) -> TypeId {
        self.types.derive(|types| types.intern(Type::Vector(run.count as u32, run.element)))
    }

    pub(super) fn read_value(&mut self, place: Place, ty: TypeId) -> Result<Lowered> {
        if self.is_plain(ty) {
            let value = self.read(place, self.clif_type(ty));
            return Ok(self.single(ty, Scalar::Value(value)));
        }
        self.count_scalars(ty)?;
        let parts: SmallVec<[Lowered; 2]> =
            self.runs(ty).iter().map(|run| self.read_run(place, run)).collect();
        Ok(if let [only] = *parts { Lowered { ty, ..only } } else { self.join(ty, &parts) })
    }

    fn read_run(&mut self, place: Place, run: &Run) -> Lowered {
        let (place, ty) = (self.further(place, run.offset), self.run_type(run));
        let bits = u64::from(self.lane_bits(ty));
        if run.bit_packed {
            let mut string = BitString::new();
            for (offset, bytes) in chunks((run.count * bits).div_ceil(8), 4) {
                let (place, width) = (self.further(place, offset), 8 * bytes as u32);
                string.push((self.read(place, container(width)), width));
            }
            return self.read_bit_string(&string, ty);
        }
        let (in_memory, start) = (self.bits_type(ty), self.scalars.len());
        let lane = self.clif_type(in_memory);
        for (first, count) in chunks(run.count, WIDEST_ACCESS * 8 / bits) {
            let place = self.further(place, first * bits / 8);
            let chunk = self.read(place, lane.by(count as u32).unwrap_or(lane));
            self.push_lanes(chunk);
        }
        self.bits_to_pointers(self.since(in_memory, start), ty)
    }

    pub(super) fn store(&mut self, store: &Instruction, operands: &[Operand]) -> Result<()> {
        let value = self.operand(&operands[0])?;
        if !self.store_local(&operands[1], value)? {
            let place = self.place(store, &operands[1], value.ty)?;
            self.write_value(place, value);
        }
        Ok(())
    }

    pub(super) fn write_value(&mut self, place: Place, value: Lowered) {
        if self.is_plain(value.ty) {
            let value = self.lane(value, 0);
            return self.write(place, value);
        }
        let mut first = 0;
        for run in self.runs(value.ty) {
            let part = value.part(self.run_type(&run), first, run.count as usize);
            self.write_run(place, &run, part);
            first += run.count as usize;
        }
    }

    fn write_run(&mut self, place: Place, run: &Run, value: Lowered) {
        let (place, bits) = (self.further(place, run.offset), u64::from(self.lane_bits(value.ty)));
        if run.bit_packed {
            let pieces = || chunks((run.count * bits).div_ceil(8), 4);
            let string = self.bit_string(value);
            let words = self.emit.regroup(&string, pieces().map(|(_, bytes)| 8 * bytes as u32));
            for ((offset, _), (word, _)) in pieces().zip(words) {
                let place = self.further(place, offset);
                self.write(place, word);
            }
            return;
        }
        let value = self.pointers_to_bits(value);
        for (first, count) in chunks(run.count, WIDEST_ACCESS * 8 / bits) {
            let chunk = self.pack(value.part(value.ty, first as usize, count as usize));
            let place = self.further(place, first * bits / 8);
            self.write(place, chunk);
        }
    }
}
