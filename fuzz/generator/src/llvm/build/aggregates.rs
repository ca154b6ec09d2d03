//! Building vectors, structs and arrays, and taking them apart.

use super::Builder;
use super::types::*;

const REDUCTIONS: &[&str] = &["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"];

impl Builder<'_, '_> {
    pub(super) fn vector(&mut self, ty: Type, depth: u32) -> Value {
        match self.choices.below(3) {
            0 => {
                let (vector, lane) = (self.value(ty, depth), self.value(ty.lane(), depth));
                let index = self.index(ty.lanes);
                self.emit(ty, format!("insertelement {vector}, {lane}, {index}"))
            }
            1 => {
                let source = ty.by(self.choices.within(2..=4));
                let [left, right] = self.values(source, depth);
                let mask = list(
                    (0..ty.lanes).map(|_| Value::int(I32, self.choices.below(2 * source.lanes))),
                );
                self.emit(
                    ty,
                    format!("shufflevector {left}, {right}, {} <{mask}>", I32.by(ty.lanes)),
                )
            }
            _ => {
                let condition = self.comparison(ty, depth);
                let [chosen, other] = self.values(ty, depth);
                self.select(&condition, &chosen, &other)
            }
        }
    }

    pub(super) fn out_of_vector(&mut self, ty: Type, depth: u32) -> Value {
        let source = ty.by(self.choices.within(2..=4));
        let vector = self.value(source, depth);
        if matches!(ty, I32 | FLOAT) && self.choices.one_in(2) {
            return self.through_long_vector(&vector, depth);
        }
        if ty.is_int() && self.choices.one_in(3) {
            let name = format!("vector.reduce.{}", self.choices.pick(REDUCTIONS));
            return self.intrinsic(ty, &name, &[&vector]);
        }
        let index = self.index(source.lanes);
        self.emit(ty, format!("extractelement {vector}, {index}"))
    }

    /// A lane of a vector so long that registers are indexed, after another has been replaced.
    fn through_long_vector(&mut self, short: &Value, depth: u32) -> Value {
        // It must fit the registers whole. No GPU leaves as few as some cases do.
        let most = self.setup.registers.map_or(32, |[_, vgprs, _]| if vgprs < 32 { 8 } else { 16 });
        let long = short.ty.by(self.choices.pick(&[8, 16, 32]).min(most));
        let lanes = (0..long.lanes).map(|_| Value::int(I32, self.choices.below(short.ty.lanes)));
        let mask = format!("{} <{}>", I32.by(long.lanes), list(lanes));
        let vector = self.emit(long, format!("shufflevector {short}, {short}, {mask}"));
        let (lane, index) = (self.value(long.lane(), depth / 2), self.index(long.lanes));
        let vector = self.emit(long, format!("insertelement {vector}, {lane}, {index}"));
        let index = if self.choices.one_in(3) { index } else { self.index(long.lanes) };
        self.emit(long.lane(), format!("extractelement {vector}, {index}"))
    }

    /// A field of a struct that may have been chosen from two, or have been through memory.
    pub(super) fn through_aggregate(&mut self, ty: Type, depth: u32) -> Value {
        let (before, after) = (self.any_type(), self.any_type());
        let (open, close) = self.choices.pick(&[("{", "}"), ("{", "}"), ("<{", "}>")]);
        let layout = format!("{open} {before}, [2 x {ty}], {after} {close}");
        let mut whole = "poison".to_string();
        for (path, field) in [("0", before), ("1, 0", ty), ("1, 1", ty), ("2", after)] {
            let field = self.value(field, depth / 2);
            whole = self.function.define(format!("insertvalue {layout} {whole}, {field}, {path}"));
        }
        if self.choices.one_in(3) {
            let condition = self.condition(0);
            whole = self
                .function
                .define(format!("select {condition}, {layout} {whole}, {layout} zeroinitializer"));
        }
        if self.choices.one_in(2) {
            let slot = self.function.alloca(layout.clone());
            self.function.line(format!("store {layout} {whole}, {slot}"));
            if self.choices.one_in(2) {
                let index = self.index(2);
                let field =
                    format!("getelementptr inbounds {layout}, {slot}, i32 0, i32 1, {index}");
                let field = self.emit(slot.ty, field);
                return self.emit(ty, format!("load {ty}, {field}, align 1"));
            }
            whole = self.function.define(format!("load {layout}, {slot}"));
        }
        let index = self.choices.below(2);
        self.emit(ty, format!("extractvalue {layout} {whole}, 1, {index}"))
    }
}
