//! Operations on integers and their vectors, with the flags that their operands' ranges prove.

use cranelift_codegen::ir::condcodes::IntCC;

use super::Builder;
use super::types::*;
use crate::edges;

const ARITHMETIC: &[&str] = &["add", "add", "sub", "mul", "and", "or", "xor"];
const SHIFTS: &[&str] = &["shl", "lshr", "ashr"];
const BINARY_INTRINSICS: &[&str] =
    &["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"];

impl Builder<'_, '_> {
    pub(super) fn integer(&mut self, ty: Type, depth: u32) -> Value {
        if (9..=11).contains(&self.choices.below(12)) {
            return self.converted_to_int(ty, depth);
        }
        let left = self.value(ty, depth);
        match self.choices.below(20) {
            6 | 7 => self.shift(&left, depth),
            8 | 9 => self.divide(&left, depth),
            10 | 11 => {
                let (name, right) = (self.choices.pick(BINARY_INTRINSICS), self.value(ty, depth));
                self.intrinsic(ty, name, &[&left, &right])
            }
            12 => self.unary(&left),
            13 => {
                let (name, [low, amount]) =
                    (self.choices.pick(&["fshl", "fshr"]), self.values(ty, depth));
                self.intrinsic(ty, name, &[&left, &low, &amount])
            }
            14 if ty.lanes == 1 => self.overflowing(&left, depth),
            15 => self.with_low_zeros(&left, depth),
            16 | 17 => {
                let count = self.choices.pick(&[2, 3, 4, 10, 16, 100, 256, 1 << 16, 1 << 24]);
                self.confine(&left, count.min(ty.range().greatest))
            }
            18 => self.emit(ty, format!("freeze {left}")).within(left.range),
            _ => {
                let (opcode, right) = (self.choices.pick(ARITHMETIC), self.value(ty, depth));
                self.binary(opcode, &left, &right)
            }
        }
    }

    /// A shift's amount and a divisor must be in range.
    pub(super) fn binary(&mut self, opcode: &str, left: &Value, right: &Value) -> Value {
        let (ty, a, b) = (left.ty, left.range, right.range);
        let are_natural = a.is_natural() && b.is_natural();
        let range = match opcode {
            "add" => a.combine(b, i128::checked_add),
            "sub" => a.combine(b, i128::checked_sub),
            "mul" => a.combine(b, i128::checked_mul),
            "shl" => {
                a.combine(b, |value, amount| value.checked_mul(2i128.checked_pow(amount as u32)?))
            }
            "ashr" => a.combine(b, |value, amount| Some(value >> amount)),
            "lshr" if are_natural => a.combine(b, |value, amount| Some(value >> amount)),
            "lshr" if b.least > 0 => Some(Range::new(0, ty.range().greatest >> (b.least - 1))),
            "and" if b.is_natural() => Some(Range::new(0, b.greatest)),
            "or" | "xor" if are_natural => {
                let zeros = (a.greatest | b.greatest | 1).leading_zeros();
                Some(Range::new(0, i128::MAX >> (zeros - 1)))
            }
            "urem" if b.least > 0 => Some(Range::new(0, b.greatest - 1)),
            "udiv" | "sdiv" if are_natural => Some(Range::new(0, a.greatest)),
            _ => None,
        };
        let range = range.filter(|range| range.is_within(ty.range()));
        let is_exact = range.is_some() && ["add", "sub", "mul", "shl"].contains(&opcode);
        let nuw =
            self.flag("nuw ", is_exact && are_natural && range.is_some_and(Range::is_natural));
        let nsw = self.flag("nsw ", is_exact);
        self.emit(ty, format!("{opcode} {nuw}{nsw}{left}, {}", right.name))
            .within(range.unwrap_or(ty.range()))
    }

    pub(super) fn with_constant(
        &mut self,
        opcode: &str,
        left: &Value,
        right: impl Into<i128>,
    ) -> Value {
        self.binary(opcode, left, &Value::int(left.ty, right))
    }

    /// Makes a number below `count` of the value, with no more work than its range calls for.
    pub(super) fn confine(&mut self, value: &Value, count: i128) -> Value {
        let (wanted, Range { least, greatest }) = (Range::new(0, count - 1), value.range);
        if value.range.is_within(wanted) {
            return value.clone();
        }
        if greatest.checked_sub(least).is_some_and(|span| span < count) {
            return self.with_constant("sub", value, least);
        }
        match self.choices.below(6) {
            4 => self.with_constant("urem", value, count),
            5 => self
                .intrinsic(value.ty, "umin", &[value, &Value::int(value.ty, count - 1)])
                .within(wanted),
            _ => self.with_constant("and", value, (1i128 << count.ilog2()) - 1),
        }
    }

    pub(super) fn resize(&mut self, value: &Value, ty: Type) -> Value {
        let (range, is_natural) = (value.range, value.range.is_natural());
        if ty == value.ty {
            value.clone()
        } else if ty.bits() < value.ty.bits() {
            let fits = range.is_within(ty.range());
            let opcode = ["trunc", self.flag(" nuw", fits && is_natural), self.flag(" nsw", fits)];
            self.cast(&opcode.concat(), value, ty).within(if fits { range } else { ty.range() })
        } else if self.choices.one_in(2) {
            let opcode = ["zext", self.flag(" nneg", is_natural)].concat();
            let unsigned = Range::new(0, 2 * value.ty.range().greatest + 1);
            self.cast(&opcode, value, ty).within(if is_natural { range } else { unsigned })
        } else {
            self.cast("sext", value, ty).within(range)
        }
    }

    fn converted_to_int(&mut self, ty: Type, depth: u32) -> Value {
        let source = match self.choices.below(6) {
            3 if ty.lanes == 1 => self.condition(depth),
            3 => self.comparison(ty, depth),
            4 => return self.float_as_int(ty, depth),
            _ => {
                let source = self.int_type(ty.lanes);
                self.value(source, depth)
            }
        };
        self.resize(&source, ty)
    }

    fn shift(&mut self, value: &Value, depth: u32) -> Value {
        let (ty, opcode) = (value.ty, self.choices.pick(SHIFTS));
        let amount = match self.choices.below(4) {
            2 => self.value(ty, depth),
            // An oversized shift is poison, which does no harm on the side that isn't chosen.
            3 => {
                let amount = self.value(ty, depth);
                let shifted = self.emit(ty, format!("{opcode} {value}, {}", amount.name));
                let fits =
                    self.compare(IntCC::UnsignedLessThan, &amount, &Value::int(ty, ty.bits()));
                return self.select(&fits, &shifted, value);
            }
            _ => Value::int(ty, self.choices.below(ty.bits())),
        };
        let amount = self.confine(&amount, ty.bits().into());
        self.binary(opcode, value, &amount)
    }

    fn divide(&mut self, dividend: &Value, depth: u32) -> Value {
        let (ty, opcode) = (dividend.ty, self.choices.pick(&["udiv", "sdiv", "urem", "srem"]));
        let divisor = match self.choices.one_in(2) {
            true => self.value(ty, depth),
            false => Value::int(ty, edges::divisor(self.choices, ty.bits())),
        };
        let may_overflow = divisor.range.contains(-1) && dividend.range.contains(ty.range().least);
        if !divisor.range.contains(0) && !may_overflow {
            return self.binary(opcode, dividend, &divisor);
        }
        let successor = self.with_constant("add", &divisor, 1);
        let is_safe = self.compare(IntCC::UnsignedGreaterThan, &successor, &Value::int(ty, 1));
        if ty.lanes == 1 && self.choices.one_in(2) {
            return self.either(&is_safe, |builder, is_safe| match is_safe {
                true => builder.binary(opcode, dividend, &divisor),
                false => dividend.clone(),
            });
        }
        let divisor = self.select(&is_safe, &divisor, &Value::int(ty, 3));
        self.binary(opcode, dividend, &divisor)
    }

    fn unary(&mut self, value: &Value) -> Value {
        let (ty, range) = (value.ty, value.range);
        let name = self.choices.pick(&["ctpop", "bitreverse", "bswap", "ctlz", "cttz", "abs"]);
        let poison_at = match name {
            "bswap" if !ty.bits().is_multiple_of(16) => return value.clone(),
            "ctlz" | "cttz" => 0,
            "abs" => ty.range().least,
            _ => return self.intrinsic(ty, name, &[value]),
        };
        self.intrinsic(ty, name, &[value, &Value::int(I1, !range.contains(poison_at))])
    }

    fn overflowing(&mut self, left: &Value, depth: u32) -> Value {
        let (ty, right) = (left.ty, self.value(left.ty, depth));
        let (sign, opcode) =
            (self.choices.pick(&["s", "u"]), self.choices.pick(&["add", "sub", "mul"]));
        let (pair, name) =
            (format!("{{ {ty}, i1 }}"), format!("{sign}{opcode}.with.overflow.{ty}"));
        let both = self.function.define(format!("call {pair} @llvm.{name}({left}, {right})"));
        let overflows = self.emit(I1, format!("extractvalue {pair} {both}, 1"));
        let result = match self.choices.one_in(2) {
            true => self.emit(ty, format!("{opcode} n{sign}w {left}, {}", right.name)),
            false => self.emit(ty, format!("extractvalue {pair} {both}, 0")),
        };
        self.select(&overflows, &right, &result)
    }

    /// The operations whose flags speak of bits and not of ranges.
    fn with_low_zeros(&mut self, value: &Value, depth: u32) -> Value {
        let (ty, zeros) = (value.ty, self.choices.within(1..=value.ty.bits().min(10) - 2));
        let high = match self.choices.one_in(2) {
            true => self.with_constant("and", value, -1 << zeros),
            false => self.with_constant("shl", value, zeros),
        };
        let (opcode, right) = match self.choices.below(4) {
            2 => (self.choices.pick(&["lshr exact", "ashr exact"]), Value::int(ty, zeros)),
            3 => (self.choices.pick(&["udiv exact", "sdiv exact"]), Value::int(ty, 1 << zeros)),
            _ => {
                let low = self.value(ty, depth);
                ("or disjoint", self.confine(&low, 1 << zeros))
            }
        };
        self.binary(opcode, &high, &right)
    }
}
