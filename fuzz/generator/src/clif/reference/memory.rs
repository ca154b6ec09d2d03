//! One address space holds the buffers, LDS and each work-item's stack, so a flat address is just
//! an address.

use std::ops::Range;

use cranelift_codegen::data_value::DataValue;
use cranelift_codegen::ir::types::{I8, I16, I32};
use cranelift_codegen::ir::{Endianness, Inst, Opcode, Type};

use super::{Machine, Stop, from_bits, sign_extend};
use crate::clif::Case;
use crate::clif::inputs::Inputs;

const GAP: usize = 1024;

pub struct Map {
    pub buffers: [Range<usize>; 3],
    pub lds: Range<usize>,
    stacks: usize,
    /// In each work-item's stack, one after another, as the interpreter has them.
    slots: Vec<Range<usize>>,
    stack_bytes: usize,
}

impl Map {
    pub fn new(case: &Case, inputs: &Inputs, mirrored: bool, memory: &mut Vec<u8>) -> Self {
        let filler = if mirrored { 0xa5 } else { 0 };
        let mut place = |contents: &[u8]| {
            let start = memory.len().next_multiple_of(GAP) + GAP * (1 + usize::from(mirrored));
            memory.resize(start, 0);
            memory.extend_from_slice(contents);
            start..memory.len()
        };
        let (mut slots, mut stack_bytes) = (Vec::new(), 0);
        for slot in case.module.kernels()[0].function().sized_stack_slots.values() {
            slots.push(stack_bytes..stack_bytes + slot.size as usize);
            stack_bytes += slot.size as usize;
        }
        let stacks = vec![filler; case.setup.workgroup_size as usize * stack_bytes];
        Self {
            buffers: inputs.buffers.each_ref().map(|buffer| place(buffer)),
            lds: place(&inputs.lds),
            stacks: place(&stacks).start,
            slots,
            stack_bytes,
        }
    }

    pub fn stack_of(&self, id: u32) -> usize {
        self.stacks + id as usize * self.stack_bytes
    }

    /// The bytes that an access touches.
    pub fn find(
        &self,
        address: u128,
        ty: Type,
        is_aligned: bool,
        id: u32,
    ) -> Result<Range<usize>, Stop> {
        let (start, bytes) = (address as usize, ty.bytes() as usize);
        let stack = self.stack_of(id);
        let slots = self.slots.iter().map(|slot| stack + slot.start..stack + slot.end);
        let mut regions = self.buffers.iter().chain([&self.lds]).cloned().chain(slots);
        if !regions.any(|region| region.contains(&start) && start + bytes <= region.end) {
            return Err(Stop::Undefined(format!("{address:#x} is out of bounds")));
        }
        if is_aligned && !start.is_multiple_of(bytes) {
            return Err(Stop::Undefined(format!("{address:#x} is misaligned")));
        }
        Ok(start..start + bytes)
    }
}

impl Machine<'_> {
    /// The interpreter's own take an offset as unsigned.
    pub(super) fn load_or_store(&mut self, inst: Inst, id: u32) -> Result<Option<DataValue>, Stop> {
        let dfg = &self.function.dfg;
        let (data, loaded) = (dfg.insts[inst], dfg.inst_results(inst).first());
        let ty = loaded.map_or(dfg.ctrl_typevar(inst), |&value| dfg.value_type(value));
        let (opcode, flags) = (data.opcode(), dfg.mem_flags[data.memflags().expect("an access")]);
        let in_memory = match opcode {
            Opcode::Uload8 | Opcode::Sload8 | Opcode::Istore8 => I8,
            Opcode::Uload16 | Opcode::Sload16 | Opcode::Istore16 => I16,
            Opcode::Uload32 | Opcode::Sload32 | Opcode::Istore32 => I32,
            _ => ty,
        };
        let base = usize::from(opcode.can_store());
        let offset = data.load_store_offset().expect("an access");
        let sum = self.operand(inst, base).wrapping_add_signed(offset.into());
        let address = sum & u128::MAX >> (128 - self.operand_type(inst, base).bits());
        let bytes = self.map.find(address, in_memory, flags.aligned(), id)?;
        let in_order = |bits: u128| match flags.endianness(Endianness::Little) {
            Endianness::Little => bits,
            Endianness::Big => bits.swap_bytes() >> (128 - in_memory.bits()),
        };
        if opcode.can_store() {
            self.write(bytes, in_order(self.operand(inst, 0)));
            return Ok(None);
        }
        let bits = in_order(self.read(bytes));
        let is_signed = matches!(opcode, Opcode::Sload8 | Opcode::Sload16 | Opcode::Sload32);
        Ok(Some(from_bits(ty, if is_signed { sign_extend(bits, in_memory) as u128 } else { bits })))
    }

    pub(super) fn read(&self, bytes: Range<usize>) -> u128 {
        self.state.stack[bytes].iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte))
    }

    pub(super) fn write(&mut self, bytes: Range<usize>, bits: u128) {
        let count = bytes.len();
        self.state.stack[bytes].copy_from_slice(&bits.to_le_bytes()[..count]);
    }
}
