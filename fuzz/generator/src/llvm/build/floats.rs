//! The operations on floats that have one right result, and every conversion.

use std::cmp::Ordering;

use super::Builder;
use super::types::*;

const UNARY: &[&str] = &["fabs", "sqrt", "floor", "ceil", "trunc", "roundeven", "round"];
const PREDICATES: &[&str] = &[
    "olt", "ole", "ogt", "oge", "oeq", "one", "ord", "ult", "ule", "ugt", "uge", "ueq", "une",
    "uno",
];

impl Builder<'_, '_> {
    pub(super) fn float(&mut self, ty: Type, depth: u32) -> Value {
        match self.choices.below(12) {
            4 => {
                let operand = self.value(ty, depth);
                self.emit(ty, format!("fneg {operand}"))
            }
            5 => {
                let (name, operand) = (self.choices.pick(UNARY), self.value(ty, depth));
                self.intrinsic(ty, name, &[&operand])
            }
            6 => {
                let name = self.choices.pick(&["minimum", "maximum", "copysign"]);
                let [left, right] = self.values(ty, depth);
                let right = if name == "copysign" { self.without_nan(right) } else { right };
                self.intrinsic(ty, name, &[&left, &right])
            }
            // The host's 16-bit ones round twice.
            7 if ty.bits() > 16 => self.fused(ty, depth),
            8 | 9 => self.int_as_float(ty, depth),
            10 | 11 => {
                let source = self.float_type(ty.lanes);
                let source = self.value(source, depth);
                match source.ty.bits().cmp(&ty.bits()) {
                    _ if source.ty == ty => source,
                    Ordering::Less => self.cast("fpext", &source, ty),
                    Ordering::Greater => self.cast("fptrunc", &source, ty),
                    Ordering::Equal => {
                        let wide = self.cast("fpext", &source, DOUBLE.by(ty.lanes));
                        self.cast("fptrunc", &wide, ty)
                    }
                }
            }
            _ => {
                let opcode = self.choices.pick(&["fadd", "fadd", "fsub", "fmul", "fmul", "fdiv"]);
                let [left, right] = self.values(ty, depth);
                self.emit(ty, format!("{opcode} {left}, {}", right.name))
            }
        }
    }

    /// The same operations on two neighbours, which packed instructions could do at once.
    pub(super) fn float_pairs(&mut self) {
        let ty = self.choices.pick(&[FLOAT, HALF]);
        let [Some(from), Some(other), Some(to)] =
            [Access::Read, Access::Read, Access::Write].map(|access| {
                let window = self.window(None, access, 1)?;
                let first = self.place_for(ty.by(2), &window)?;
                Some([self.advance(&first, 0), self.advance(&first, ty.bytes())])
            })
        else {
            return;
        };
        let mut pair = from.map(|place| self.load(ty, &place));
        for _ in 0..self.choices.within(1..=3) {
            let (opcode, common) =
                (self.choices.pick(&["fadd", "fmul", "fma", "fsub"]), self.value(ty, 0));
            let mut operands = match self.choices.below(4) {
                0 => [common.clone(), common.clone()],
                1 => pair.clone(),
                _ => other.each_ref().map(|place| self.load(ty, place)),
            };
            operands.rotate_left(self.choices.one_in(4).into());
            for (lane, operand) in operands.into_iter().enumerate() {
                let operand = match self.choices.below(12) {
                    10 => self.emit(ty, format!("fneg {operand}")),
                    // The second then needs the first's result.
                    11 => pair[0].clone(),
                    _ => operand,
                };
                pair[lane] = match opcode {
                    "fma" if ty == FLOAT => {
                        self.intrinsic(ty, opcode, &[&pair[lane], &operand, &common])
                    }
                    _ if opcode == "fma" || self.choices.one_in(12) => {
                        self.emit(ty, format!("fadd {}, {}", pair[lane], operand.name))
                    }
                    _ => self.emit(ty, format!("{opcode} {}, {}", pair[lane], operand.name)),
                };
            }
        }
        for (value, place) in pair.into_iter().zip(to) {
            let value = self.without_nan(value);
            self.store(&value, &place);
        }
    }

    fn fused(&mut self, ty: Type, depth: u32) -> Value {
        let operands: [Value; 3] = self.values(ty, depth);
        self.intrinsic(ty, "fma", &operands.each_ref())
    }

    fn float_type(&mut self, lanes: u32) -> Type {
        let count = if !self.has_rare_types { 2 } else { 3 + usize::from(lanes == 1) };
        self.choices.pick(&[FLOAT, DOUBLE, HALF, BFLOAT][..count]).by(lanes)
    }

    fn int_as_float(&mut self, ty: Type, depth: u32) -> Value {
        let source = self.int_type(ty.lanes);
        // The host's exact way to `bfloat` is through 113 bits.
        let source =
            self.value(if ty == BFLOAT && source.bits() > 64 { I64 } else { source }, depth);
        let unsigned = ["uitofp", self.flag(" nneg", source.range.is_natural())].concat();
        let opcode = self.choices.pick(&["sitofp", &unsigned]);
        self.cast(opcode, &source, ty)
    }

    pub(super) fn float_as_int(&mut self, ty: Type, depth: u32) -> Value {
        let source = self.float_type(ty.lanes);
        let (source, opcode) =
            (self.value(source, depth), self.choices.pick(&["fptosi", "fptoui"]));
        if ty.lanes > 1 || self.choices.one_in(2) {
            return self.intrinsic(ty, &format!("{opcode}.sat.{}", ty.suffix()), &[&source]);
        }
        // What is out of range is poison, and is not chosen.
        let converted = self.cast(opcode, &source, ty);
        let mut size =
            if source.ty == DOUBLE { source } else { self.cast("fpext", &source, DOUBLE) };
        if opcode == "fptosi" {
            size = self.intrinsic(DOUBLE, "fabs", &[&size]);
        }
        let limit = f64::from(ty.bits() - u32::from(opcode == "fptosi")).exp2().to_bits();
        let is_below = self.emit(I1, format!("fcmp olt {size}, 0x{limit:016X}"));
        let is_above = self.emit(I1, format!("fcmp ogt {size}, -1.0"));
        let fits = self.binary("and", &is_below, &is_above);
        self.select(&fits, &converted, &Value::zero(ty))
    }

    pub(super) fn compare_floats(&mut self, left: &Value, right: &Value) -> Value {
        let predicate = self.choices.pick(PREDICATES);
        self.emit(I1.by(left.ty.lanes), format!("fcmp {predicate} {left}, {}", right.name))
    }

    /// Any value, with zero for each NaN, whose bits differ between machines.
    pub(super) fn without_nan(&mut self, value: Value) -> Value {
        if !value.ty.is_float() {
            return value;
        }
        let is_nan = self.emit(I1.by(value.ty.lanes), format!("fcmp uno {value}, {}", value.name));
        self.select(&is_nan, &Value::zero(value.ty), &value)
    }
}
