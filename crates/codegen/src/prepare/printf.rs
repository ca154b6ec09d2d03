//! Turns a `%printf` into a helper that writes one record of HIP's buffered format.
//!
//! A record is a control dword, a hash that finds the format in the code object's metadata, and the
//! arguments: 8 bytes for a number, and for a string its bytes, padded likewise.

use amdgpu_object::printf::{self, Conversion, Piece};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{Function, InstBuilder, MemFlagsData, Type, Value};

use super::names::new_function;
use crate::ir::declare::{import, signature};
use crate::ir::edit::Emit;
use crate::{GpuOp, Order, Scope, Stream};

pub(super) struct Printer {
    /// It takes the call's operands, and returns 0, or -1 if the buffer has no room.
    pub helper: Function,
    /// The entry of the metadata.
    pub entry: String,
}

/// `types` are those of the call's operands, the first of which is the format's address.
pub(super) fn printer(format: &str, types: &[Type], stream: Stream) -> Result<Printer, String> {
    let (mut helper, values) = new_function(types, &[I32]);
    let entry = helper.layout.entry_block().expect("it was just made");
    let cursor = &mut FuncCursor::new(&mut helper).at_bottom(entry);
    let format = printf::without_vectors(format);
    let mut lanes = Vec::new();
    for &value in &values[1..] {
        match cursor.type_of(value).lane_count() {
            1 => lanes.push(value),
            count => lanes.extend((0..count).map(|it| cursor.ins().extractlane(value, it as u8))),
        }
    }
    let mut lanes = lanes.into_iter();
    let mut fields = Vec::new();
    for piece in printf::pieces(&format) {
        let Piece::Directive(directive) = piece else { continue };
        let stars = std::iter::repeat_n(Conversion::Signed, directive.stars());
        for conversion in stars.chain([directive.conversion]) {
            let text = directive.text;
            let value = lanes.next().ok_or_else(|| format!("there is no value for `{text}`"))?;
            let wrong = format!("`{text}` can't print an {}", cursor.type_of(value));
            fields.push(field(cursor, conversion, value).ok_or(wrong)?);
        }
    }
    let (hash, entry) = printf::hashed_entry(&format);
    write_record(cursor, hash, &fields, stream);
    Ok(Printer { helper, entry })
}

enum Field {
    Number(Value),
    /// With its length, and the bytes that it takes with its NUL and its padding.
    Text {
        address: Value,
        length: Value,
        bytes: Value,
    },
}

fn field(cursor: &mut FuncCursor, conversion: Conversion, value: Value) -> Option<Field> {
    let ty = cursor.type_of(value);
    if ty.bits() > 64 || ty.is_float() != (conversion == Conversion::Float) {
        return None;
    }
    Some(Field::Number(match conversion {
        Conversion::Float if ty == F64 => value,
        Conversion::Float => cursor.ins().fpromote(F64, value),
        Conversion::Text if ty == I64 => {
            let length = call(cursor, "printf_length", &[value], I32);
            let (eight, mask) = (cursor.integer(I32, 8), cursor.integer(I32, -8));
            let past = cursor.ins().iadd(length, eight);
            return Some(Field::Text {
                address: value,
                length,
                bytes: cursor.ins().band(past, mask),
            });
        }
        Conversion::Text => return None,
        _ => cursor.resize(I64, value, conversion == Conversion::Signed),
    }))
}

fn write_record(cursor: &mut FuncCursor, hash: u64, fields: &[Field], stream: Stream) {
    let flags = MemFlagsData::trusted();
    let eight = cursor.integer(I32, 8);
    let bytes_of =
        |field: &Field| if let Field::Text { bytes, .. } = *field { bytes } else { eight };
    let head = cursor.integer(I32, 12);
    let size = fields.iter().fold(head, |size, field| cursor.ins().iadd(size, bytes_of(field)));
    let record = call(cursor, "printf_alloc", &[size], I64);
    let (write, full) = (cursor.func.dfg.make_block(), cursor.func.dfg.make_block());
    cursor.ins().brif(record, write, &[], full, &[]);

    cursor.insert_block(write);
    let marks = printf::HASHED | if stream == Stream::Stderr { printf::TO_STDERR } else { 0 };
    let (shifted, hash) = (cursor.ins().ishl_imm_u(size, 2), cursor.integer(I64, hash as i64));
    let control = cursor.ins().bor_imm_u(shifted, i64::from(marks));
    cursor.ins().store(flags, control, record, 0);
    cursor.ins().store(flags, hash, record, 4);
    let mut next = record;
    for field in fields {
        match *field {
            Field::Number(number) => drop(cursor.ins().store(flags, number, next, 12)),
            Field::Text { address, length, .. } => {
                let start = cursor.ins().iadd_imm_u(next, 12);
                call(cursor, "printf_copy", &[start, address, length], I64);
            }
        }
        let bytes = cursor.ins().uextend(I64, bytes_of(field));
        next = cursor.ins().iadd(next, bytes);
    }
    if stream == Stream::Stderr {
        // A trap often follows, and then nothing else would publish the record.
        let fence = GpuOp::Fence(Order::Release, Scope::System).declare(cursor.func, &[], None);
        cursor.ins().call(fence, &[]);
    }
    let written = cursor.integer(I32, 0);
    cursor.ins().return_(&[written]);

    cursor.insert_block(full);
    let lost = cursor.integer(I32, -1);
    cursor.ins().return_(&[lost]);
}

/// Calls a function of `library.clif`.
fn call(cursor: &mut FuncCursor, name: &str, args: &[Value], result: Type) -> Value {
    let types: Vec<_> = args.iter().map(|&arg| cursor.type_of(arg)).collect();
    let callee = import(cursor.func, name, signature(&types, &[result]));
    let call = cursor.ins().call(callee, args);
    cursor.func.dfg.first_result(call)
}
