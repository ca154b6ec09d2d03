//! Writes out the calls that were not inlined, and a callee's parameters and results, as moves of
//! dwords to and from the registers of the [convention](crate::ir::convention).
//!
//! Afterwards a callee has neither parameters nor results, as far as any later pass can see. Where
//! the registers are too few, the last holds the address of the other dwords, in the caller's frame.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    AbiParam, BlockArg, Function, Inst, InstBuilder, MemFlagsData, Opcode, Signature, StackSlot,
    StackSlotData, StackSlotKind, Type, Value,
};

use crate::GpuOp;
use crate::gpu::Linkage;
use crate::ir::edit::{Emit, cursor_at, instructions, operands, replace_inst, resolve_aliases};
use crate::ir::symbols::{Callee, Symbols};

/// How a kernel's functions pass values.
#[derive(Clone, Copy)]
pub(super) struct Passing {
    pub registers: usize,
    /// Whether a callee's first result says that the work-item has reached `%exit`.
    pub reports_exits: bool,
}

/// The dwords of a signature's arguments or of its results, whichever are more.
pub(super) fn words_needed(signature: &Signature, reports_exits: bool) -> usize {
    let words = |list: &[AbiParam]| list.iter().map(|it| words_of(it.value_type)).sum::<usize>();
    words(&signature.params).max(words(&signature.returns) + usize::from(reports_exits))
}

fn words_of(ty: Type) -> usize {
    ty.bytes().div_ceil(4) as usize
}

pub(super) fn run(func: &mut Function, symbols: &mut Symbols, passing: Passing) {
    let insts: Vec<_> = instructions(func).collect();
    let mut writer = Writer { symbols, passing, slot: None };
    if writer.symbols.needs.is_callee {
        let overflow = writer.receive_parameters(func);
        for &inst in &insts {
            if func.dfg.insts[inst].opcode() == Opcode::Return {
                writer.pass_results(func, inst, overflow);
            }
        }
    }
    for &inst in insts.iter().rev() {
        if let Some(Callee::Function(callee)) = writer.symbols.callee_of(func, inst) {
            writer.call(func, inst, callee);
        }
    }
    resolve_aliases(func);
}

/// Ends the work-item: in a callee by returning with the report, and in a kernel by returning.
pub(super) fn exit(cursor: &mut FuncCursor, symbols: &mut Symbols) {
    if symbols.needs.is_callee {
        let operands = [0, 1].map(|number| cursor.integer(I32, number));
        cursor.call_op(symbols, GpuOp::Linkage(Linkage::Put), &operands, None);
    }
    cursor.ins().return_(&[]);
}

struct Writer<'a> {
    symbols: &'a mut Symbols,
    passing: Passing,
    /// For the dwords that any of the function's calls has no registers for.
    slot: Option<StackSlot>,
}

impl Writer<'_> {
    /// Gives the address of the dwords that are not in registers, if there are any.
    fn receive_parameters(&mut self, func: &mut Function) -> Option<Value> {
        let signature = func.signature.clone();
        let first = func.layout.entry_block().expect("a checked function has a block");
        let entry = func.dfg.make_block();
        func.layout.insert_block(entry, first);
        func.signature.clear(signature.call_conv);
        let cursor = &mut FuncCursor::new(func).at_bottom(entry);
        let overflow = self.overflows(&signature).then(|| {
            let offset = self.get(cursor, self.passing.registers - 1, None);
            cursor.op(self.symbols, GpuOp::ScratchToFlat, &[offset], I64)
        });
        let types = signature.params.iter().map(|param| param.value_type);
        let values = self.get_values(cursor, types, 0, overflow);
        cursor.ins().jump(first, &values.into_iter().map(BlockArg::Value).collect::<Vec<_>>());
        overflow
    }

    fn pass_results(&mut self, func: &mut Function, inst: Inst, overflow: Option<Value>) {
        let results = operands(func, inst);
        let cursor = &mut cursor_at(func, inst);
        let report = self.passing.reports_exits.then(|| cursor.integer(I32, 0));
        self.put_values(cursor, report.into_iter().chain(results), overflow);
        func.replace(inst).return_(&[]);
    }

    fn call(&mut self, func: &mut Function, call: Inst, callee: usize) {
        let signature = func.dfg.call_signature(call).expect("it is a call");
        let (signature, arguments) = (func.dfg.signatures[signature].clone(), operands(func, call));
        let cursor = &mut cursor_at(func, call);
        let overflow = self.overflows(&signature).then(|| {
            let address = self.slot_for(cursor, &signature);
            let offset = cursor.ins().ireduce(I32, address);
            self.put(cursor, self.passing.registers - 1, offset, None);
            address
        });
        self.put_values(cursor, arguments, overflow);
        let callee = cursor.integer(I32, callee as i64);
        cursor.call_op(self.symbols, GpuOp::Linkage(Linkage::Call), &[callee], None);
        if self.passing.reports_exits {
            self.exit_if_reported(cursor.func, call);
        }
        let types = signature.returns.iter().map(|result| result.value_type);
        let first = self.passing.reports_exits.into();
        let results = self.get_values(&mut cursor_at(func, call), types, first, overflow);
        replace_inst(func, call, &results);
    }

    fn exit_if_reported(&mut self, func: &mut Function, call: Inst) {
        let before = func.layout.inst_block(call).expect("it is in the function");
        let (after, leaving) = (func.dfg.make_block(), func.dfg.make_block());
        func.layout.split_block(after, call);
        func.layout.insert_block(leaving, after);
        let cursor = &mut FuncCursor::new(func).at_bottom(before);
        let has_exited = self.get(cursor, 0, None);
        cursor.ins().brif(has_exited, leaving, &[], after, &[]);
        cursor.goto_bottom(leaving);
        exit(cursor, self.symbols);
    }

    fn overflows(&self, signature: &Signature) -> bool {
        words_needed(signature, self.passing.reports_exits) > self.passing.registers
    }

    fn slot_for(&mut self, cursor: &mut FuncCursor, signature: &Signature) -> Value {
        let words =
            words_needed(signature, self.passing.reports_exits) + 1 - self.passing.registers;
        let empty = StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 4);
        let slot = *self.slot.get_or_insert_with(|| cursor.func.create_sized_stack_slot(empty));
        let size = &mut cursor.func.sized_stack_slots[slot].size;
        *size = (4 * words as u32).max(*size);
        self.symbols.needs.stack = true;
        cursor.ins().stack_addr(I64, slot, 0)
    }

    fn put_values(
        &mut self,
        cursor: &mut FuncCursor,
        values: impl IntoIterator<Item = Value>,
        overflow: Option<Value>,
    ) {
        let words: Vec<_> = values.into_iter().flat_map(|it| self.split(cursor, it)).collect();
        for (index, word) in words.into_iter().enumerate() {
            self.put(cursor, index, word, overflow);
        }
    }

    fn get_values(
        &mut self,
        cursor: &mut FuncCursor,
        types: impl Iterator<Item = Type>,
        mut next: usize,
        overflow: Option<Value>,
    ) -> Vec<Value> {
        let value_of = |ty: Type| {
            let indices = next..next + words_of(ty);
            next = indices.end;
            let words: Vec<_> = indices.map(|index| self.get(cursor, index, overflow)).collect();
            self.symbols.needs.wide_types |= words.len() > 1;
            let bits = match Type::int(ty.bits() as u16).filter(|_| words.len() == 1) {
                Some(narrow) => cursor.resize(narrow, words[0], false),
                None => cursor.vector(&words),
            };
            cursor.reinterpret(ty, bits)
        };
        types.map(value_of).collect()
    }

    fn split(&mut self, cursor: &mut FuncCursor, value: Value) -> Vec<Value> {
        let ty = cursor.type_of(value);
        if let Some(narrow) = Type::int(ty.bits() as u16).filter(|_| words_of(ty) == 1) {
            let bits = cursor.reinterpret(narrow, value);
            return vec![cursor.resize(I32, bits, false)];
        }
        self.symbols.needs.wide_types = true;
        let words = I32.by(words_of(ty) as u32).expect("a value has at most 256 bytes");
        let words = cursor.reinterpret(words, value);
        (0..words_of(ty)).map(|lane| cursor.ins().extractlane(words, lane as u8)).collect()
    }

    /// The address and the offset of a dword that is not in a register.
    fn in_memory(&self, index: usize, overflow: Option<Value>) -> Option<(Value, i32)> {
        Some((overflow?, 4 * (index + 1).checked_sub(self.passing.registers)? as i32))
    }

    fn put(&mut self, cursor: &mut FuncCursor, index: usize, word: Value, overflow: Option<Value>) {
        if let Some((address, offset)) = self.in_memory(index, overflow) {
            cursor.ins().store(MemFlagsData::trusted(), word, address, offset);
        } else {
            let index = cursor.integer(I32, index as i64);
            cursor.call_op(self.symbols, GpuOp::Linkage(Linkage::Put), &[index, word], None);
        }
    }

    fn get(&mut self, cursor: &mut FuncCursor, index: usize, overflow: Option<Value>) -> Value {
        if let Some((address, offset)) = self.in_memory(index, overflow) {
            return cursor.ins().load(I32, MemFlagsData::trusted(), address, offset);
        }
        let index = cursor.integer(I32, index as i64);
        cursor.op(self.symbols, GpuOp::Linkage(Linkage::Get), &[index], I32)
    }
}
