//! Expressions of any type but pointers, and their leaves.

use cranelift_codegen::ir::types as clif;
use half::bf16;

use super::function::Known;
use super::types::*;
use super::{Builder, global, opaque_zero, workitem_id};
use crate::edges;
use crate::llvm::inputs::*;

const COMMON_TYPES: &[Type] = &[I32, I32, I32, I64, I64, I8, I16, FLOAT, FLOAT, DOUBLE];
const ODD_WIDTHS: &[u32] = &[3, 7, 12, 24, 31, 33, 48, 63, 65, 96, 128];
const LANE_TYPES: &[Type] = &[I32, I16, I8, I64, FLOAT, HALF, DOUBLE];

impl Builder<'_, '_> {
    pub(super) fn any_type(&mut self) -> Type {
        match self.choices.below(if self.has_rare_types { 6 } else { 1 }) {
            3 => Type::int(self.choices.pick(ODD_WIDTHS)),
            4 => self.choices.pick(&[HALF, BFLOAT]),
            5 => self.choices.pick(LANE_TYPES).by(self.choices.pick(&[2, 4, 3])),
            _ => self.choices.pick(COMMON_TYPES),
        }
    }

    /// An integer type with these lanes.
    pub(super) fn int_type(&mut self, lanes: u32) -> Type {
        if lanes > 1 {
            self.choices.pick(&[I32, I16, I8, I64]).by(lanes)
        } else {
            self.any_type().lane().as_int()
        }
    }

    /// A value that is at most `depth` operations deep.
    pub(super) fn value(&mut self, ty: Type, depth: u32) -> Value {
        self.part(|builder| {
            let outer = builder.is_uniform;
            builder.is_uniform |= builder.choices.one_in(8);
            let value = match builder.choices.pick(&[0, depth, depth, depth / 2]).checked_sub(1) {
                _ if ty == I1 => builder.condition(depth),
                None => builder.leaf(ty),
                Some(depth) => builder.operation(ty, depth),
            };
            if value.name.starts_with('%') {
                builder.remember(&value);
            }
            builder.is_uniform = outer;
            value
        })
    }

    pub(super) fn values<const COUNT: usize>(&mut self, ty: Type, depth: u32) -> [Value; COUNT] {
        std::array::from_fn(|_| self.value(ty, depth))
    }

    fn operation(&mut self, ty: Type, depth: u32) -> Value {
        match self.choices.below(24) {
            16 | 17 => {
                let condition = self.condition(depth);
                let [chosen, other] = self.values(ty, depth);
                self.select(&condition, &chosen, &other)
            }
            18 | 19 => {
                let condition = self.condition(depth);
                self.either(&condition, |builder, _| builder.value(ty, depth))
            }
            20 if ty.fills_bytes() => self.guarded_load(ty),
            21 if self.has_rare_types => self.through_aggregate(ty, depth),
            22 if self.has_rare_types && ty.lanes == 1 && LANE_TYPES.contains(&ty) => {
                self.out_of_vector(ty, depth)
            }
            23 if ty.fills_bytes() && ty.bytes().is_power_of_two() && ty.bytes() <= 16 => {
                self.reinterpreted(ty, depth)
            }
            0..=4 if ty.lanes > 1 => self.vector(ty, depth),
            _ if ty.is_float() => self.float(ty, depth),
            _ => self.integer(ty, depth),
        }
    }

    fn leaf(&mut self, ty: Type) -> Value {
        let found = match self.choices.below(16) {
            0..=2 => Some(self.constant(ty)),
            3..=5 => self.known_value(ty),
            6 if ty.is_int() && ty.lanes == 1 => {
                let number = self.launch_number();
                Some(self.resize(&number, ty))
            }
            7 | 8 if ty.is_int() && ty.lanes == 1 => {
                self.counter().map(|count| self.resize(&count, ty))
            }
            9..=11 if !self.is_uniform => self.load_any(ty),
            12..=14 => self.variable_value(ty),
            _ => None,
        };
        found.unwrap_or_else(|| self.input(ty))
    }

    /// An earlier value, or the same computed again.
    fn known_value(&mut self, ty: Type) -> Option<Value> {
        let fits =
            |known: &&Known| known.value.ty == ty && (known.value.is_uniform || !self.is_uniform);
        let candidates: Vec<_> = self.function.known.iter().filter(fits).collect();
        let Known { value, definition } = self.choices.pick_recent(&candidates)?.clone();
        Some(match definition {
            Some(definition) if self.choices.one_in(2) => {
                Value { name: self.function.define(definition), ..value }
            }
            _ => value,
        })
    }

    fn launch_number(&mut self) -> Value {
        match self.choices.below(6) {
            0 | 1 if !self.is_uniform => workitem_id(self.setup),
            2 if !self.context.is_in_helper => self.pointer_difference(),
            _ => self.argument(),
        }
    }

    /// An integer that is sure to be the same in all work-items.
    pub(super) fn argument(&mut self) -> Value {
        match self.choices.below(NUMBERS.len() as u32) as usize {
            0 => opaque_zero(),
            index => Value::new(Type::int(NUMBERS[index].0), NUMBERS[index].1),
        }
    }

    /// The work-item's row of inputs, or the first.
    pub(super) fn input_row(&self) -> Value {
        let extent =
            Extent { bytes: INPUT_ROW_BYTES, align: 16, access: Access::Invariant, element: None };
        global(if self.is_uniform { "%inputs" } else { "%input.row" }).reaching(extent)
    }

    pub(super) fn input(&mut self, ty: Type) -> Value {
        if !ty.fills_bytes() {
            let wider = self.input(Type::int(ty.bits().next_power_of_two().max(8)));
            return self.resize(&wider, ty);
        }
        let is_small = ty == I32 && self.choices.one_in(4);
        let sectors = (1..).zip(SECTOR_TYPES).filter(|&(_, held)| held == edge_type(ty));
        let sector = if is_small { 0 } else { sectors.last().map_or(3, |(sector, _)| sector) };
        let step = ty.bytes().next_power_of_two();
        let offset = sector * SECTOR_BYTES + self.choices.below(SECTOR_BYTES / step) * step;
        let place = self.advance(&self.input_row(), offset);
        if !is_small {
            return self.load(ty, &place);
        }
        let std::ops::Range { start, end } = SMALL_INPUTS;
        let range = self.add_metadata(format!("!{{i32 {start}, i32 {end}}}"));
        self.emit(ty, format!("load i32, {place}, !range {range}"))
            .within(Range::new(start, end - 1))
    }

    pub(super) fn constant(&mut self, ty: Type) -> Value {
        if ty.lanes > 1 {
            let lanes = list((0..ty.lanes).map(|_| self.constant(ty.lane())));
            return Value::new(ty, format!("<{lanes}>"));
        }
        if ty.is_int() && self.choices.one_in(8) {
            let Range { least, greatest } = ty.range();
            return Value::int(ty, self.choices.pick(&[least, greatest]));
        }
        let bits = edges::value(self.choices, edge_type(ty));
        let name = match ty.scalar {
            Scalar::Half => format!("0xH{bits:04X}"),
            Scalar::Bfloat => {
                format!("0xR{:04X}", bf16::from_f32(f32::from_bits(bits as u32)).to_bits())
            }
            Scalar::Float => format!("0x{:016X}", f64::from(f32::from_bits(bits as u32)).to_bits()),
            Scalar::Double => format!("0x{bits:016X}"),
            _ => return Value::int(ty, bits as i128),
        };
        Value::new(ty, name)
    }

    fn reinterpreted(&mut self, ty: Type, depth: u32) -> Value {
        let lanes: Vec<_> = LANE_TYPES.iter().filter(|lane| lane.bytes() <= ty.bytes()).collect();
        let lane = *self.choices.pick(&lanes);
        let source = lane.by(ty.bytes() / lane.bytes());
        if source.lanes > 4 || (source.lanes > 1 || lane == HALF) && !self.has_rare_types {
            return self.leaf(ty);
        }
        let source = self.value(source, depth);
        let source = self.without_nan(source);
        self.cast("bitcast", &source, ty)
    }

    /// Writes the value where it will be compared.
    pub(super) fn observe(&mut self, value: Value) {
        let mut value = self.without_nan(value);
        if !value.ty.fills_bytes() {
            value = self.resize(&value, Type::int(value.ty.bits().next_power_of_two().max(8)));
        }
        let cell = self.output_cell(value.ty.bytes());
        // Each trip of a loop leaves its mark.
        if self.context.repeats > 1 {
            let ty = value.ty.as_int();
            let bits = if value.ty == ty { value } else { self.cast("bitcast", &value, ty) };
            let old = self.load(ty, &cell);
            let tripled = self.binary("mul", &old, &Value::int(ty, 3));
            value = self.binary("add", &tripled, &bits);
        }
        self.store(&value, &cell);
    }

    pub(super) fn output_cell(&mut self, bytes: u32) -> Value {
        let step = bytes.next_power_of_two();
        let offset = self.output_bytes.next_multiple_of(step) % OUTPUT_ROW_BYTES;
        self.output_bytes = offset + step;
        let extent =
            Extent { bytes: OUTPUT_ROW_BYTES, align: 16, access: Access::Write, element: None };
        self.advance(&global("%output.row").reaching(extent), offset)
    }
}

/// The CLIF type whose edge values suit a lane of this one.
fn edge_type(ty: Type) -> clif::Type {
    match ty.scalar {
        Scalar::Half => clif::F16,
        Scalar::Bfloat | Scalar::Float => clif::F32,
        Scalar::Double => clif::F64,
        _ => clif::Type::int(ty.bits().next_power_of_two().max(8) as u16).expect("up to i128"),
    }
}
