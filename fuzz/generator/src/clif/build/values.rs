//! Expressions of any type, and their leaves: each operand is in turn a constant, uniform or
//! divergent.

use cranelift_amdgpu::{Axis, GpuBuilder};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::immediates::{Ieee16, Ieee32, Ieee64};
use cranelift_codegen::ir::types::*;
use cranelift_codegen::ir::{Endianness, InstBuilder, MemFlagsData, Opcode, Type, Value};

use super::Body;
use crate::clif::inputs::{ALIAS_ARGUMENT, CELL_BYTES, INPUT_TYPES};
use crate::edges;

impl Body<'_> {
    pub(super) fn value(&mut self, ty: Type, depth: u32) -> Value {
        let outer = self.is_uniform;
        self.is_uniform |= self.choices.one_in(6);
        let value = match depth.checked_sub(1) {
            None => self.leaf(ty),
            Some(depth) if self.choices.one_in(10) => {
                let condition = self.condition(depth);
                let [chosen, other] = self.operands(ty, depth);
                self.ins().select(condition, chosen, other)
            }
            Some(depth) if ty.is_vector() => self.vector(ty, depth),
            Some(depth) if ty.is_float() => self.float(ty, depth),
            Some(depth) if ty != I128 && self.choices.one_in(3) => self.pattern(ty, depth),
            Some(depth) => self.integer(ty, depth),
        };
        self.recent.push((value, self.is_uniform));
        self.is_uniform = outer;
        value
    }

    /// A value that is at most `depth` operations deep.
    pub(super) fn operand(&mut self, ty: Type, depth: u32) -> Value {
        let depth = self.choices.within(0..=depth);
        self.value(ty, depth)
    }

    pub(super) fn operands<const COUNT: usize>(&mut self, ty: Type, depth: u32) -> [Value; COUNT] {
        std::array::from_fn(|_| self.operand(ty, depth))
    }

    fn leaf(&mut self, ty: Type) -> Value {
        let found = match self.choices.below(if self.locals.is_empty() { 9 } else { 18 }) {
            0..=2 => Some(self.edge_constant(ty)),
            3 => self.recent_value(ty),
            4 => self.argument(ty),
            6 if ty.is_int() => {
                let counter = self.choices.pick_recent(&self.context.counters);
                counter.map(|counter| self.resize(ty, counter.value))
            }
            5 if ty == I32 && self.is_uniform => Some(self.builder.workgroup_id(Axis::X)),
            5 if ty == I32 => Some(self.builder.workitem_id(Axis::X)),
            5..=8 => None,
            9..=11 if self.memory.is_some() && !self.is_uniform => Some(self.load_from_window(ty)),
            _ => self.local_value(ty),
        };
        found.unwrap_or_else(|| self.input(ty))
    }

    fn recent_value(&mut self, ty: Type) -> Option<Value> {
        let usable = self.recent.iter().filter(|&&(_, is_uniform)| is_uniform || !self.is_uniform);
        let values: Vec<_> = usable.map(|&(value, _)| value).collect();
        self.one_of_type(values, ty)
    }

    pub(super) fn argument(&mut self, ty: Type) -> Option<Value> {
        self.one_of_type(self.arguments[3..ALIAS_ARGUMENT].to_vec(), ty)
    }

    fn one_of_type(&mut self, mut values: Vec<Value>, ty: Type) -> Option<Value> {
        values.retain(|&value| self.type_of(value) == ty);
        (!values.is_empty()).then(|| self.choices.pick(&values))
    }

    fn local_value(&mut self, ty: Type) -> Option<Value> {
        let mut locals = self.locals.clone();
        locals.retain(|local| local.ty == ty && (local.is_uniform || !self.is_uniform));
        (!locals.is_empty()).then(|| self.builder.use_var(self.choices.pick(&locals).variable))
    }

    /// Loads from the work-item's row of inputs, or from the first.
    pub(super) fn input(&mut self, ty: Type) -> Value {
        let cells: Vec<u32> =
            (0..).zip(INPUT_TYPES).filter(|it| *it.1 == ty).map(|it| it.0).collect();
        let offset = (self.choices.pick(&cells) * CELL_BYTES) as i32;
        let row = if self.is_uniform { self.arguments[1] } else { self.input_row };
        let flags = MemFlagsData::trusted();
        let flags = if self.choices.one_in(3) { flags.with_readonly() } else { flags };
        self.ins().load(ty, flags, row, offset)
    }

    pub(super) fn edge_constant(&mut self, ty: Type) -> Value {
        let bits = edges::value(&mut self.choices, ty);
        self.constant(ty, bits)
    }

    pub(super) fn constant(&mut self, ty: Type, bits: u128) -> Value {
        match ty {
            F16 => self.ins().f16const(Ieee16::with_bits(bits as u16)),
            F32 => self.ins().f32const(Ieee32::with_bits(bits as u32)),
            F64 => self.ins().f64const(Ieee64::with_bits(bits as u64)),
            I128 => {
                let [low, high] = [bits, bits >> 64].map(|half| self.constant(I64, half));
                self.ins().iconcat(low, high)
            }
            _ if ty.is_vector() => {
                let handle = self.builder.func.dfg.constants.insert(bits.to_le_bytes()[..].into());
                self.ins().vconst(ty, handle)
            }
            _ => self.ins().iconst(ty, (bits as u64 & u64::MAX >> (64 - ty.bits())) as i64),
        }
    }

    /// An `i8` that is 0 or 1.
    pub(super) fn condition(&mut self, depth: u32) -> Value {
        match self.choices.below(8) {
            2 | 3 => {
                if let Some(related) = self.related_comparison() {
                    return related;
                }
            }
            4 | 5 => {
                let mut booleans = self.locals.clone();
                booleans.retain(|local| local.is_boolean && (local.is_uniform || !self.is_uniform));
                if !booleans.is_empty() {
                    return self.builder.use_var(self.choices.pick(&booleans).variable);
                }
            }
            6 if depth > 0 => {
                let opcode = self.choices.pick(&[Opcode::Band, Opcode::Bor, Opcode::Bxor]);
                let outer = self.is_uniform;
                let left = self.condition(depth - 1);
                self.is_uniform |= self.choices.one_in(3);
                let right = self.condition(depth - 1);
                self.is_uniform = outer;
                return self.binary(opcode, left, right);
            }
            7 if depth > 0 => {
                let inner = self.condition(depth - 1);
                let [zero, one] = [0, 1].map(|bits| self.constant(I8, bits));
                return match self.choices.below(6) {
                    2 => self.compare(inner, zero),
                    3 => self.ins().band(inner, one),
                    4 => {
                        let other = self.condition(depth - 1);
                        let [chosen, otherwise] = self.choices.pick(&[[one, other], [other, zero]]);
                        self.ins().select(inner, chosen, otherwise)
                    }
                    _ => self.ins().bxor(inner, one),
                };
            }
            _ => {}
        }
        let ty = self.any_type().lane_type();
        let [left, right] = self.operands(ty, depth);
        self.compare(left, right)
    }

    pub(super) fn compare(&mut self, left: Value, right: Value) -> Value {
        if self.type_of(left).lane_type().is_float() {
            let code = self.choices.pick(FloatCC::all());
            self.ins().fcmp(code, left, right)
        } else {
            let code = self.choices.pick(IntCC::all());
            self.ins().icmp(code, left, right)
        }
    }

    pub(super) fn unary(&mut self, opcode: Opcode, ty: Type, operand: Value) -> Value {
        let (inst, dfg) = self.ins().Unary(opcode, ty, operand);
        dfg.first_result(inst)
    }

    pub(super) fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        let ty = self.type_of(left);
        let (inst, dfg) = self.ins().Binary(opcode, ty, left, right);
        dfg.first_result(inst)
    }

    pub(super) fn with_constant(&mut self, opcode: Opcode, left: Value, right: i128) -> Value {
        let right = self.constant(self.type_of(left), right as u128);
        self.binary(opcode, left, right)
    }

    pub(super) fn bitcast(&mut self, ty: Type, value: Value) -> Value {
        self.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), value)
    }
}
