//! `memcpy`, `memmove` and `memset`: straight-line wide accesses when short, and loops otherwise.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::types::{I32, I32X2, I32X4, I64};
use cranelift_amdgpu::cranelift_codegen::ir::{self, InstBuilder, Value};

use super::Lowering;
use super::address::{Address, Home};
use super::memory::{Place, WIDEST_ACCESS, chunks};
use super::value::container;
use crate::error::{Result, bail, unsupported};
use crate::syntax::{Instruction, Operand, Term};
use crate::types::{Type, TypeId, space};

/// The most bytes to move without a loop. A private array stays in registers only without one.
const UNROLLED_BYTES: u64 = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bulk {
    Copy,
    Move,
    Set,
}

#[derive(Clone, Copy)]
pub enum Source {
    Memory(Place),
    /// An `i32` with the same byte four times.
    Pattern(Value),
}

fn access_type(bytes: u64) -> ir::Type {
    match bytes {
        16 => I32X4,
        8 => I32X2,
        _ => container(8 * bytes as u32),
    }
}

impl Lowering<'_, '_> {
    pub(super) fn bulk(
        &mut self,
        bulk: Bulk,
        call: &Instruction,
        arguments: &[Operand],
    ) -> Result<()> {
        let (align, volatile) = match arguments {
            [_, _, _, volatile] => (call.align.map_or(1, u64::from), volatile),
            // Until LLVM 7 the alignment was an argument.
            [_, _, _, align, volatile] => {
                (1 << self.immediate(align)?.max(1).trailing_zeros(), volatile)
            }
            _ => bail!(call.at, "this function takes 4 arguments"),
        };
        let volatile = self.immediate(volatile)? != 0;
        let target = Place { volatile, ..Place::new(self.pointer(&arguments[0])?, align) };
        let source = if bulk == Bulk::Set {
            let byte = self.value(&arguments[1], TypeId::I8)?;
            let (byte, ones) = (self.emit.resize(byte, I32), self.emit.constant(I32, 0x0101_0101));
            Source::Pattern(self.emit.ins().imul(byte, ones))
        } else {
            let constant = self.space(&arguments[1])? == space::CONSTANT;
            Source::Memory(Place { address: self.pointer(&arguments[1])?, constant, ..target })
        };
        let length = &arguments[2];
        if !matches!(self.types.get(length.ty), Type::Int(32 | 64)) {
            return Err(self.wrong_type(length, "a length of type `i32` or `i64`"));
        }
        match (length.term, source) {
            (Term::Bits(bytes @ ..=UNROLLED_BYTES), _) => self.copy_unrolled(target, source, bytes),
            (_, Source::Memory(from)) if bulk == Bulk::Move => {
                if [target, from].iter().any(|place| place.address.home == Home::Buffer) {
                    unsupported!(call.at, "a long `memmove` in address space 7 is not supported");
                }
                let step = match length.term {
                    Term::Bits(bytes) => 1 << (bytes | WIDEST_ACCESS).trailing_zeros(),
                    _ => 1,
                };
                let bytes = self.value(length, length.ty)?;
                self.move_loop(target, from, bytes, step);
            }
            (Term::Bits(bytes), _) => self.copy_bytes(target, source, bytes),
            _ => {
                let bytes = self.value(length, length.ty)?;
                let (zero, wide_part) =
                    (self.emit.like(bytes, 0), self.emit.like(bytes, -i128::from(WIDEST_ACCESS)));
                let wide_end = self.emit.ins().band(bytes, wide_part);
                self.copy_loop(target, source, [zero, wide_end], WIDEST_ACCESS);
                self.copy_loop(target, source, [wide_end, bytes], 1);
            }
        }
        Ok(())
    }

    /// Copies a known number of bytes between places that don't overlap.
    pub(super) fn copy_bytes(&mut self, target: Place, source: Source, bytes: u64) {
        let mut done = 0;
        if bytes > UNROLLED_BYTES {
            done = bytes - bytes % WIDEST_ACCESS;
            let ty = if done < 1 << 31 { I32 } else { I64 };
            let range = [0, done].map(|bound| self.emit.constant(ty, bound));
            self.copy_loop(target, source, range, WIDEST_ACCESS);
        }
        let source = match source {
            Source::Memory(place) => Source::Memory(self.further(place, done)),
            pattern => pattern,
        };
        let target = self.further(target, done);
        self.copy_unrolled(target, source, bytes - done);
    }

    /// Reads everything before it writes anything, so the places may overlap.
    fn copy_unrolled(&mut self, target: Place, source: Source, bytes: u64) {
        let read = |(offset, size)| (offset, self.fetch(source, access_type(size), offset));
        let values: Vec<_> = chunks(bytes, WIDEST_ACCESS).map(read).collect();
        for (offset, value) in values {
            let place = self.further(target, offset);
            self.write(place, value);
        }
    }

    fn fetch(&mut self, source: Source, ty: ir::Type, offset: u64) -> Value {
        match source {
            Source::Memory(place) => {
                let place = self.further(place, offset);
                self.read(place, ty)
            }
            Source::Pattern(word) if ty.is_vector() => self.emit.ins().splat(ty, word),
            Source::Pattern(word) => self.emit.resize(word, ty),
        }
    }

    fn copy_loop(&mut self, target: Place, source: Source, [start, end]: [Value; 2], step: u64) {
        let range = [start, end, self.emit.like(start, step.into())];
        self.counted_loop(range, [], |this, offset, []| {
            this.copy_one(target, source, offset, step);
            []
        });
    }

    /// Copies downwards if the target is above the source, so that nothing is overwritten unread.
    fn move_loop(&mut self, target: Place, source: Place, bytes: Value, step: u64) {
        let [to, from] = [target, source].map(|place| {
            self.address_value(Address { nullable: false, ..place.address }, TypeId::FLAT_POINTER)
        });
        let downwards = self.emit.ins().icmp(IntCC::UnsignedGreaterThan, to, from);
        let (zero, last) =
            (self.emit.like(bytes, 0), self.emit.add_constant(bytes, -(step as i64)));
        let range = [zero, bytes, self.emit.like(bytes, step.into())];
        self.counted_loop(range, [], |this, offset, []| {
            let mirrored = this.emit.ins().isub(last, offset);
            let offset = this.emit.ins().select(downwards, mirrored, offset);
            this.copy_one(target, Source::Memory(source), offset, step);
            []
        });
    }

    fn copy_one(&mut self, target: Place, source: Source, offset: Value, size: u64) {
        let source = match source {
            Source::Memory(place) => Source::Memory(self.indexed(place, offset, size)),
            pattern => pattern,
        };
        let value = self.fetch(source, access_type(size), 0);
        let place = self.indexed(target, offset, size);
        self.write(place, value);
    }

    /// The place `offset` bytes further on, which is a multiple of `step`.
    pub(super) fn indexed(&mut self, place: Place, offset: Value, step: u64) -> Place {
        let mut address = place.address;
        if address.home == Home::Unknown {
            address = Address { base: self.effective_address(address), offset: 0, ..address };
        }
        let offset = self.emit.resize(offset, self.emit.type_of(address.base));
        address.base = self.emit.ins().iadd(address.base, offset);
        Place { address, align: place.align.min(step), ..place }
    }
}
