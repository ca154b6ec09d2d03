//! Vectors as lists of smaller values, and conversion between one size of part and another.
//!
//! Parts are just the vector's bits, lowest first, so a `bitcast` shares them. Conversions are
//! emitted where they are needed, and the optimiser merges the repeats.

use crate::ir::edit::constant;
use crate::ir::edit::{Emit, Values, definition, is_big_endian, operands};
use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::{Function, InstBuilder, InstructionData, Opcode, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// The vectors that now exist only as parts.
#[derive(Default)]
pub(super) struct Split(FxHashMap<Value, Values>);

impl Split {
    pub fn record(&mut self, vector: Value, parts: Values) {
        self.0.insert(vector, parts);
    }

    /// The type of the parts, if `value` has been split.
    pub fn part_type(&self, func: &Function, value: Value) -> Option<Type> {
        self.0.get(&value).map(|parts| func.dfg.value_type(parts[0]))
    }

    /// The bits of `value`, split or not, as values of the type `part`.
    pub fn parts(&self, cursor: &mut FuncCursor, value: Value, part: Type) -> Values {
        let value = cursor.func.dfg.resolve_aliases(value);
        regroup(cursor, self.0.get(&value).map_or(&[value], |parts| parts), part)
    }
}

/// The bits of `values`, which have one type, as values of the type `part`.
pub(super) fn regroup(cursor: &mut FuncCursor, values: &[Value], part: Type) -> Values {
    let bits = cursor.type_of(values[0]).bits();
    let mut parts = Values::new();
    if bits > part.bits() {
        values.iter().for_each(|&value| parts.extend_from_slice(&take_apart(cursor, value, part)));
        return parts;
    }
    for group in values.chunks((part.bits() / bits) as usize) {
        let mut group = Values::from_slice(group);
        if group.len() > 1 {
            let lane = scalar_like(cursor.type_of(group[0]));
            group.iter_mut().for_each(|value| *value = cursor.reinterpret(lane, *value));
        }
        let whole = cursor.vector(&group);
        parts.push(cursor.reinterpret(part, whole));
    }
    parts
}

/// A type with as many bits that can be a vector's lane.
fn scalar_like(part: Type) -> Type {
    Type::int(part.bits() as u16).filter(|_| part.is_vector()).unwrap_or(part)
}

fn take_apart(cursor: &mut FuncCursor, mut whole: Value, part: Type) -> Values {
    let lane = scalar_like(part);
    let count = cursor.type_of(whole).bits() / part.bits();
    let mut known: SmallVec<[Option<Value>; 16]> = smallvec![None; count as usize];
    whole = look_through(cursor, whole, part, &mut known);
    let bytes = constant_bytes(cursor.func, whole);
    let mut vector = None;
    let mut part_at = |(index, known): (usize, Option<Value>)| {
        let value = match (known, &bytes) {
            (Some(value), _) => value,
            (None, Some(bytes)) => {
                let own =
                    bytes.iter().skip(index * lane.bytes() as usize).take(lane.bytes() as usize);
                cursor.bits(lane, own.rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte)))
            }
            (None, None) => {
                let ty = lane.by(count).expect("a value has at most 256 bytes");
                let vector = *vector.get_or_insert_with(|| cursor.reinterpret(ty, whole));
                cursor.ins().extractlane(vector, index as u8)
            }
        };
        cursor.reinterpret(part, value)
    };
    known.into_iter().enumerate().map(&mut part_at).collect()
}

/// Walks back through the instructions that built `whole`, noting the parts that they put in. Gives
/// the value that has the others.
fn look_through(
    cursor: &mut FuncCursor,
    mut whole: Value,
    part: Type,
    known: &mut [Option<Value>],
) -> Value {
    for _ in 0..2 * known.len() + 2 {
        let Some((inst, opcode)) = definition(cursor.func, whole) else { break };
        let (args, ty) = (operands(cursor.func, inst), cursor.type_of(whole));
        let lanes_are_parts = ty.lane_bits() == part.bits();
        let rest = match (opcode, cursor.func.dfg.insts[inst]) {
            (Opcode::Bitcast, _) if !is_big_endian(cursor.func, inst) => {
                whole = args[0];
                continue;
            }
            (Opcode::Insertlane, InstructionData::TernaryImm8 { imm, .. }) if lanes_are_parts => {
                known[usize::from(imm)].get_or_insert(args[1]);
                whole = args[0];
                continue;
            }
            (Opcode::ScalarToVector, _) if lanes_are_parts => {
                known[0].get_or_insert(args[0]);
                cursor.zero(ty.lane_type())
            }
            (Opcode::Splat, _) if lanes_are_parts => args[0],
            (Opcode::Splat, _) if part.lane_type() == ty.lane_type() => {
                cursor.ins().splat(part, args[0])
            }
            _ => break,
        };
        known.iter_mut().for_each(|part| *part = part.or(Some(rest)));
        break;
    }
    whole
}

fn constant_bytes(func: &Function, value: Value) -> Option<Vec<u8>> {
    if let Some(number) = constant(func, value) {
        return Some(number.to_le_bytes().to_vec());
    }
    match func.dfg.insts[definition(func, value)?.0] {
        InstructionData::UnaryConst { constant_handle, .. } => {
            Some(func.dfg.constants.get(constant_handle).as_slice().to_vec())
        }
        _ => None,
    }
}
