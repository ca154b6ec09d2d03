//! Accesses to LDS, global memory and the stack, directly and through flat pointers.
//!
//! Barriers divide the kernel into phases. In each, a work-item owns one window of LDS and one of
//! the shared buffer, which were another's in the phase before. The common windows are either only
//! read, or only updated by one commutative atomic.

use cranelift_amdgpu::{AtomicOp, Axis, GpuBuilder, GpuOp};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::*;
use cranelift_codegen::ir::{
    Endianness, InstBuilder, MemFlagsData, Opcode, Opcode::*, StackSlotData, StackSlotKind, Type,
    Value,
};

use super::atomics::COMMUTATIVE;
use super::{Body, lds};
use crate::clif::Focus;
use crate::clif::inputs::{
    ALIAS_ARGUMENT, INPUT_ROW_BYTES, TWIN_DISTANCE, WINDOW_BYTES, WORKGROUP_BYTES,
};
use crate::edges::OFFSETS;

/// The size and alignment of a place that is kept for reuse.
const PLACE_BYTES: u32 = 16;
pub(super) const INTEGERS: &[Type] = &[I32, I64, I32, I64, I8, I16];

#[derive(Clone, Copy)]
pub(super) struct Windows {
    /// The workgroup's common window in LDS and in the shared buffer. The others follow it.
    pub lds: Value,
    pub global: Value,
    /// The same address as `global`, from another argument if that is allowed.
    alias: Value,
    stack: Value,
    /// The byte offset of this work-item's window from the common one.
    own: Value,
    pub common_update: Option<(AtomicOp, Type)>,
    /// Whether the updates' results are used. A tally is right only if it has them all.
    pub has_tally: bool,
}

/// An address as a register and an offset.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub base: Value,
    pub offset: i32,
}

impl Body<'_> {
    pub(super) fn phases(&mut self) {
        let stack = self.filled_stack_slot();
        let lds = self.builder.variable_address(&lds());
        let group = self.builder.workgroup_id(Axis::X);
        let start = self.with_constant(Imul, group, WORKGROUP_BYTES.into());
        let start = self.ins().uextend(I64, start);
        let pointers = [2, if self.may_alias { ALIAS_ARGUMENT } else { 2 }];
        let [global, alias] = pointers.map(|index| self.binary(Iadd, self.arguments[index], start));

        for phase in 0..self.choices.within(1..=3) {
            let mut owner = self.builder.workitem_id(Axis::X);
            if phase > 0 {
                self.builder.barrier();
                let (turn, size) =
                    (self.choices.pick(&[1, 33, 67]), self.builder.workgroup_size(Axis::X));
                owner = self.with_constant(Iadd, owner, turn * i128::from(phase));
                owner = self.ins().urem(owner, size);
            }
            let own = self.window_offset(owner);
            let common_update = self
                .choices
                .one_in(2)
                .then(|| (self.choices.pick(COMMUTATIVE), self.choices.pick(INTEGERS)));
            let has_tally = self.choices.one_in(2);
            self.memory =
                Some(Windows { lds, global, alias, stack, own, common_update, has_tally });

            let depth = self.choices.below(3) + u32::from(self.focus == Focus::Optimiser);
            self.region(depth);
            if !self.sums.is_empty() {
                self.loop_of_products();
            }
            match self.choices.below(6) {
                3 => self.load_from_next_row(),
                4 | 5 => self.across_lanes(),
                _ => {}
            }
        }
        self.observe_windows();
    }

    /// Statements on a neighbour's windows, after which each work-item has its own again.
    pub(super) fn visit(&mut self, depth: u32) {
        if !self.context.is_converged {
            return;
        }
        let windows = self.windows();
        let (id, size) = (self.builder.workitem_id(Axis::X), self.builder.workgroup_size(Axis::X));
        let turn = self.choices.pick(&[1, 33, 67]);
        let neighbour = self.with_constant(Iadd, id, turn);
        let neighbour = self.ins().urem(neighbour, size);
        let own = self.window_offset(neighbour);
        self.builder.barrier();
        self.memory = Some(Windows { own, ..windows });
        self.nested(|body| {
            body.context.places.clear();
            body.region(depth);
        });
        self.memory = Some(windows);
        self.builder.barrier();
    }

    fn window_offset(&mut self, owner: Value) -> Value {
        let index = self.with_constant(Iadd, owner, 1);
        self.with_constant(Imul, index, WINDOW_BYTES.into())
    }

    fn filled_stack_slot(&mut self) -> Value {
        let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, WINDOW_BYTES, 4);
        let slot = self.builder.create_sized_stack_slot(slot);
        let address = self.ins().stack_addr(I64, slot, 0);
        for offset in (0..WINDOW_BYTES as i32).step_by(8) {
            let value = self.value(I64, 0);
            self.ins().store(MemFlagsData::trusted(), value, address, offset);
        }
        address
    }

    /// The shared buffer is compared as a whole, but these windows can't be.
    fn observe_windows(&mut self) {
        let Windows { lds, stack, own, .. } = self.windows();
        let in_lds = self.ins().iadd(lds, own);
        for window in [in_lds, self.with_constant(Iadd, in_lds, TWIN_DISTANCE.into()), stack] {
            let mut digest = self.constant(I64, 0);
            for offset in (0..WINDOW_BYTES as i32).step_by(8) {
                let part = self.ins().load(I64, MemFlagsData::trusted(), window, offset);
                digest = self.with_constant(Rotl, digest, 7);
                digest = self.ins().iadd(digest, part);
            }
            self.observe(digest);
        }
    }

    /// The last work-item's next row is past the end of the buffer.
    fn load_from_next_row(&mut self) {
        let [inside, after] = [(); 2].map(|()| self.builder.create_block());
        let (groups, size) =
            (self.builder.workgroup_count(Axis::X), self.builder.workgroup_size(Axis::X));
        let (rows, next) =
            (self.ins().imul(groups, size), self.with_constant(Iadd, self.global_id, 1));
        let exists = self.ins().icmp(IntCC::UnsignedLessThan, next, rows);
        self.ins().brif(exists, inside, &[], after, &[]);
        self.enter(inside);
        let (ty, row) = (self.choices.pick(INTEGERS), self.input_row);
        let offset = self.choices.pick(&[INPUT_ROW_BYTES, 2 * INPUT_ROW_BYTES - ty.bytes()]);
        let value = self.ins().load(ty, MemFlagsData::trusted(), row, offset as i32);
        self.observe(value);
        self.ins().jump(after, &[]);
        self.enter(after);
    }

    pub(super) fn windows(&self) -> Windows {
        self.memory.expect("a phase has begun")
    }

    pub(super) fn memory_statement(&mut self) {
        match self.choices.below(10) {
            3 | 4 => self.own_atomic(),
            5 | 6 => self.common_access(),
            7 => self.neighbours(),
            8 => self.fence(),
            _ => self.store_to_window(),
        }
    }

    fn store_to_window(&mut self) {
        let ty = self.any_type();
        let value = self.operand(ty, 1);
        let value = self.without_nan_bits(value);
        let (place, flags) = self.plain_access(ty);
        match self.choices.below(8) {
            5 if [I16, I32, I64].contains(&ty) => {
                self.ins().istore8(flags, value, place.base, place.offset)
            }
            6 if [I32, I64].contains(&ty) => {
                self.ins().istore16(flags, value, place.base, place.offset)
            }
            4 if ty == I64 => self.ins().istore32(flags, value, place.base, place.offset),
            7 if flags == MemFlagsData::trusted() => {
                let address = self.sum(place);
                self.builder.gpu_effect(GpuOp::VolatileStore, &[address, value])
            }
            _ => self.ins().store(flags, value, place.base, place.offset),
        };
    }

    pub(super) fn load_from_window(&mut self, ty: Type) -> Value {
        let (place, flags) = self.plain_access(ty);
        let opcodes: &[Opcode] = match ty {
            I16 => &[Load, Uload8, Sload8],
            I32 => &[Load, Load, Load, Uload8, Sload8, Uload16, Sload16],
            I64 => &[Load, Load, Load, Uload8, Sload8, Uload16, Sload16, Uload32, Sload32],
            _ => &[Load],
        };
        let Place { base, offset } = place;
        match self.choices.pick(opcodes) {
            Uload8 => self.ins().uload8(ty, flags, base, offset),
            Sload8 => self.ins().sload8(ty, flags, base, offset),
            Uload16 => self.ins().uload16(ty, flags, base, offset),
            Sload16 => self.ins().sload16(ty, flags, base, offset),
            Uload32 => self.ins().uload32(flags, base, offset),
            Sload32 => self.ins().sload32(flags, base, offset),
            _ if flags == MemFlagsData::trusted() && self.choices.one_in(8) => {
                let address = self.sum(place);
                self.builder.gpu_as(GpuOp::VolatileLoad, ty, &[address])
            }
            _ => self.ins().load(ty, flags, base, offset),
        }
    }

    fn plain_access(&mut self, ty: Type) -> (Place, MemFlagsData) {
        let is_aligned = !self.choices.one_in(6);
        let mut flags =
            if is_aligned { MemFlagsData::trusted() } else { MemFlagsData::new().with_notrap() };
        if ty.is_int() && self.choices.one_in(12) {
            flags = flags.with_endianness(Endianness::Big);
        }
        (self.own_place(ty.bytes(), is_aligned), flags)
    }

    /// Two accesses from one base, which may become one instruction.
    fn neighbours(&mut self) {
        let (ty, flags) = (self.choices.pick(&[I32, I64, I16, I8]), MemFlagsData::trusted());
        let (Place { base, offset }, step) = if self.choices.one_in(3) {
            let (Windows { lds, own, .. }, index) = (self.windows(), self.index(ty.bytes(), true));
            let own_index = self.ins().iadd(own, index);
            (self.biased(lds, own_index), TWIN_DISTANCE)
        } else {
            (self.own_place(4 * ty.bytes(), true), ty.bytes())
        };
        let places = if step == TWIN_DISTANCE { 2 } else { 4 };
        let stores = self.choices.one_in(2);
        for _ in 0..self.choices.within(2..=4) {
            let offset = offset + (self.choices.below(places) * step) as i32;
            if stores != self.choices.one_in(8) {
                let value = self.value(ty, 0);
                self.ins().store(flags, value, base, offset);
            } else {
                let value = self.ins().load(ty, flags, base, offset);
                self.observe(value);
            }
        }
    }

    pub(super) fn keep_place(&mut self) {
        let place = self.new_place(PLACE_BYTES, true);
        self.context.places.push(place);
    }

    pub(super) fn own_address(&mut self, ty: Type) -> Value {
        let place = self.own_place(ty.bytes(), true);
        self.sum(place)
    }

    /// Room for `bytes` in one of the work-item's windows.
    pub(super) fn own_place(&mut self, bytes: u32, is_aligned: bool) -> Place {
        match self.choices.pick_recent(&self.context.places) {
            Some(Place { base, offset }) if bytes <= PLACE_BYTES && !self.choices.one_in(4) => {
                let step = if is_aligned { bytes } else { 1 };
                let within = self.choices.within(0..=(PLACE_BYTES - bytes) / step) * step;
                Place { base, offset: offset + within as i32 }
            }
            _ => self.new_place(bytes, is_aligned),
        }
    }

    fn new_place(&mut self, bytes: u32, is_aligned: bool) -> Place {
        let Windows { lds, global, alias, stack, own, .. } = self.windows();
        let index = self.index(bytes, is_aligned);
        let own_index = self.ins().iadd(own, index);
        match self.choices.below(8) {
            0..=2 => self.biased(lds, own_index),
            3 => self.biased(global, own_index),
            4 => self.biased(alias, own_index),
            5 | 6 => self.biased(stack, index),
            _ => {
                let (in_lds, wide) = (self.ins().iadd(lds, own), self.ins().uextend(I64, own));
                let flat = [
                    self.builder.gpu(GpuOp::LdsToFlat, &[in_lds]),
                    self.ins().iadd(global, wide),
                    stack,
                ];
                let [chosen, other] = [(); 2].map(|()| self.choices.pick(&flat));
                let divisor = self.choices.pick(&[1, 2, 64]);
                let condition = self.with_constant(Band, self.global_id, divisor);
                let window = self.ins().select(condition, chosen, other);
                self.biased(window, index)
            }
        }
    }

    /// A byte offset in a window.
    pub(super) fn index(&mut self, bytes: u32, is_aligned: bool) -> Value {
        if !is_aligned {
            let offset = self.choices.within(0..=WINDOW_BYTES - bytes);
            return self.constant(I32, offset.into());
        }
        if self.choices.one_in(2)
            && let Some(element) = self.counter_below(WINDOW_BYTES / bytes)
        {
            return self.with_constant(Imul, element, bytes.into());
        }
        let element =
            if self.choices.one_in(2) { self.input(I32) } else { self.edge_constant(I32) };
        let element = self.with_constant(Band, element, (WINDOW_BYTES / bytes - 1).into());
        let index = self.with_constant(Ishl, element, bytes.ilog2().into());
        if !self.choices.one_in(4) {
            return index;
        }
        // An or is an add only where the two masks share no bit.
        let [kept, set] = [(); 2].map(|()| self.choices.below(WINDOW_BYTES / bytes) * bytes);
        let index = self.with_constant(Band, index, kept.into());
        self.with_constant(Bor, index, set.into())
    }

    /// `start + index`, with a constant taken out of the base in a way that the compiler can't
    /// undo. The base may then be negative, or in another aperture.
    pub(super) fn biased(&mut self, start: Value, index: Value) -> Place {
        let (ty, offset) = (self.type_of(start), self.choices.pick(OFFSETS));
        let is_hidden = self.focus != Focus::Optimiser || self.choices.one_in(3);
        let widen =
            |body: &mut Self, value| if ty == I64 { body.ins().sextend(ty, value) } else { value };
        let hidden = self.with_constant(Bxor, self.opaque_zero(), offset.into());
        let (index, offset) = match self.choices.below(4) * u32::from(is_hidden) {
            1 | 2 => (self.ins().isub(index, hidden), offset),
            // `(x + c) << k`, as an array's subscript gives.
            3 => {
                let shift = self.choices.within(1..=2).into();
                let (elements, rest) = (
                    self.with_constant(Ushr, index, shift),
                    self.with_constant(Band, index, (1 << shift) - 1),
                );
                let lowered = self.ins().isub(elements, hidden);
                let subscript = self.with_constant(Iadd, lowered, offset.into());
                let scaled = self.with_constant(Ishl, subscript, shift);
                (self.ins().iadd(scaled, rest), 0)
            }
            _ if ty == I64 => {
                let index = self.ins().uextend(I64, index);
                return Place { base: self.ins().iadd(start, index), offset: 0 };
            }
            _ => (index, 0),
        };
        let index = widen(self, index);
        Place { base: self.ins().iadd(start, index), offset }
    }

    pub(super) fn sum(&mut self, place: Place) -> Value {
        self.with_constant(Iadd, place.base, place.offset.into())
    }
}
