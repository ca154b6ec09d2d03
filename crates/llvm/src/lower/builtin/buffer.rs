//! The raw buffer intrinsics, and loads from memory straight to LDS.

use cranelift_amdgpu::cranelift_codegen::ir::Value;
use cranelift_amdgpu::cranelift_codegen::ir::types::{I32, I128};
use cranelift_amdgpu::{AtomicOp, Completion, GpuOp, Order, Scope};
use smallvec::smallvec;

use crate::error::{Result, bail, unsupported};
use crate::lower::Lowering;
use crate::lower::address::{Address, Home};
use crate::lower::memory::Place;
use crate::lower::value::{Lowered, Scalar};
use crate::syntax::{Atomicity, Flags, Instruction, Operand, RmwOp};
use crate::types::{Type, TypeId, space};

/// The bits of an intrinsic's last argument that go to the instruction, and the one that makes it volatile.
const CACHE_BITS: u64 = 0x1f;
const VOLATILE: u64 = 1 << 31;

/// Such an atomic is the bare instruction: its cache bits give its scope.
const BARE: Atomicity = Atomicity { order: Order::Relaxed, scope: Scope::Wave };

#[derive(Clone, Copy, PartialEq)]
pub enum BufferFn {
    MakeResource,
    Load,
    AtomicLoad,
    Store,
    Update(AtomicOp),
    CompareAndSwap,
    BufferToLds(Completion),
    PointerToLds(Completion),
    Mark,
    Wait,
}

impl BufferFn {
    /// By what follows `llvm.amdgcn.`.
    pub fn named(name: &str) -> Option<Self> {
        let raw = name.strip_prefix("raw.").map(|rest| rest.strip_prefix("ptr.").unwrap_or(rest));
        Some(match (name, raw) {
            ("make.buffer.rsrc", _) => Self::MakeResource,
            ("global.load.lds" | "load.to.lds", _) => Self::PointerToLds(Completion::Awaited),
            ("global.load.async.lds" | "load.async.to.lds", _) => {
                Self::PointerToLds(Completion::Async)
            }
            ("asyncmark", _) => Self::Mark,
            ("wait.asyncmark", _) => Self::Wait,
            (_, Some("buffer.load")) => Self::Load,
            (_, Some("atomic.buffer.load")) => Self::AtomicLoad,
            (_, Some("buffer.store")) => Self::Store,
            (_, Some("buffer.load.lds")) => Self::BufferToLds(Completion::Awaited),
            (_, Some("buffer.load.async.lds")) => Self::BufferToLds(Completion::Async),
            (_, Some("buffer.atomic.cmpswap")) => Self::CompareAndSwap,
            _ => Self::Update(match raw?.strip_prefix("buffer.atomic.")? {
                "swap" => AtomicOp::Xchg,
                "add" => AtomicOp::Add,
                "sub" => AtomicOp::Sub,
                "smin" => AtomicOp::Smin,
                "smax" => AtomicOp::Smax,
                "umin" => AtomicOp::Umin,
                "umax" => AtomicOp::Umax,
                "and" => AtomicOp::And,
                "or" => AtomicOp::Or,
                "xor" => AtomicOp::Xor,
                "inc" => AtomicOp::Inc,
                "dec" => AtomicOp::Dec,
                "fadd" => AtomicOp::Fadd,
                "fmin" => AtomicOp::Fmin,
                "fmax" => AtomicOp::Fmax,
                "cond.sub.u32" => AtomicOp::UsubCond,
                "sub.clamp.u32" => AtomicOp::UsubSat,
                _ => return None,
            }),
        })
    }
}

impl Lowering<'_, '_> {
    pub(super) fn buffer_function(
        &mut self,
        function: BufferFn,
        call: &Instruction,
        arguments: &[Operand],
    ) -> Result<Option<Lowered>> {
        match (function, arguments) {
            (BufferFn::MakeResource, [base, stride, size, flags]) => {
                return self.make_resource(call.ty, [base, stride, size, flags]).map(Some);
            }
            (BufferFn::Load | BufferFn::AtomicLoad, [resource, offset, scalar, cache]) => {
                let mut place = self.raw_place([resource, offset, scalar, cache])?;
                place.volatile |= function == BufferFn::AtomicLoad;
                return self.read_value(place, call.ty).map(Some);
            }
            (BufferFn::Store, [value, resource, offset, scalar, cache]) => {
                let (value, place) =
                    (self.operand(value)?, self.raw_place([resource, offset, scalar, cache])?);
                self.write_value(place, value);
            }
            (BufferFn::Update(op), [value, resource, offset, scalar, cache]) => {
                let place = self.raw_place([resource, offset, scalar, cache])?;
                let flags = Flags::COARSE_MEMORY | Flags::MAY_FLUSH;
                return self
                    .atomic_rmw_at(place, RmwOp::Native(op), BARE, flags, None, value)
                    .map(Some);
            }
            (BufferFn::CompareAndSwap, [_, _, resource, offset, scalar, cache]) => {
                let place = self.raw_place([resource, offset, scalar, cache])?;
                let [replacement, expected] = self.pair(arguments)?;
                let both = self.compare_exchange_at(place, BARE, None, [expected, replacement])?;
                return Ok(Some(both.part(expected.ty, 0, both.len as usize - 1)));
            }
            (
                BufferFn::BufferToLds(completion),
                [resource, lds, size, offset, scalar, both, cache],
            ) => {
                let place = self.raw_place([resource, offset, scalar, cache])?;
                self.load_to_lds(completion, place, [lds, size, both])?;
            }
            (BufferFn::PointerToLds(completion), [pointer, lds, size, both, cache]) => {
                let place = Place::new(self.pointer(pointer)?, 1);
                let place = self.with_cache_bits(place, cache)?;
                self.load_to_lds(completion, place, [lds, size, both])?;
            }
            (BufferFn::Mark, []) => self.emit.gpu_effect(GpuOp::AsyncMark, &[]),
            (BufferFn::Wait, [count]) => {
                let count = self.emit.constant(I32, self.immediate(count)?);
                self.emit.gpu_effect(GpuOp::AsyncWait, &[count]);
            }
            _ => bail!(call.at, "this intrinsic does not take {} arguments", arguments.len()),
        }
        Ok(None)
    }

    fn make_resource(
        &mut self,
        ty: TypeId,
        [base, stride, size, flags]: [&Operand; 4],
    ) -> Result<Lowered> {
        let base = self.pointer(base)?;
        let (base, stride) = (self.global_bits(base)?, self.value(stride, TypeId::I16)?);
        // It had 32 bits until LLVM 22, and no supported GPU has room for more.
        let size = self.value(size, if size.ty == TypeId::I32 { size.ty } else { TypeId::I64 })?;
        let operands = [base, stride, self.emit.resize(size, I32), self.value(flags, TypeId::I32)?];
        let resource = Scalar::Value(self.emit.gpu(GpuOp::BufferResource, I128, &operands));
        if self.types.get(ty) == Type::Pointer(space::BUFFER) {
            return Ok(self.buffer_pointer(Scalar::Constant(0), resource));
        }
        let ty = self.types.derive(|types| types.intern(Type::Pointer(space::RESOURCE)));
        Ok(self.single(ty, resource))
    }

    fn global_bits(&mut self, address: Address) -> Result<Value> {
        let bits = self.effective_address(address);
        match address.home {
            Home::Global => Ok(bits),
            Home::Unknown => Ok(self.emit.gpu_like(GpuOp::Global, &[bits])),
            _ => unsupported!(self.emit.at, "this intrinsic needs a pointer to global memory"),
        }
    }

    fn raw_place(&mut self, [resource, offset, scalar, cache]: [&Operand; 4]) -> Result<Place> {
        let mut bits = self.operand(resource)?;
        match self.types.get(resource.ty) {
            Type::Pointer(space::RESOURCE) => {}
            Type::Vector(4, TypeId::I32) => bits = self.reinterpret(bits, TypeId::I128),
            _ => return Err(self.wrong_type(resource, "a buffer resource")),
        }
        let address = Address::in_buffer(self.lane(bits, 0), self.value(offset, TypeId::I32)?);
        let scalar_offset = Some(self.value(scalar, TypeId::I32)?);
        self.with_cache_bits(Place { scalar_offset, ..Place::new(address, 1) }, cache)
    }

    fn with_cache_bits(&self, place: Place, argument: &Operand) -> Result<Place> {
        let bits = self.immediate(argument)?;
        if bits & self.shared.target.swizzle_bit() != 0 {
            unsupported!(argument.at, "swizzled buffer accesses are not supported");
        }
        Ok(Place { cache: (bits & CACHE_BITS) as u8, volatile: bits & VOLATILE != 0, ..place })
    }

    /// `both` is added to both addresses.
    fn load_to_lds(
        &mut self,
        completion: Completion,
        place: Place,
        [lds, size, both]: [&Operand; 3],
    ) -> Result<()> {
        let (bytes, both) = (self.immediate(size)?, self.immediate(both)? as i32 as u64);
        if !matches!(bytes, 1 | 2 | 4 | 12 | 16) {
            bail!(size.at, "a load to LDS moves 1, 2, 4, 12 or 16 bytes, not {bytes}");
        }
        if self.space(lds)? != space::LDS {
            return Err(self.wrong_type(lds, "`ptr addrspace(3)`"));
        }
        let (place, lds) = (self.further(place, both), self.pointer(lds)?);
        let (op, mut operands) = match self.buffer_operands(place) {
            Some(operands) => (GpuOp::BufferLoadToLds(completion), operands),
            None => {
                let address = self.global_bits(place.address)?;
                (
                    GpuOp::LoadToLds(completion),
                    smallvec![address, self.emit.constant(I32, place.cache.into())],
                )
            }
        };
        let lds = self.displace(lds, both);
        operands.extend([self.effective_address(lds), self.emit.constant(I32, bytes)]);
        self.emit.gpu_effect(op, &operands);
        Ok(())
    }
}
