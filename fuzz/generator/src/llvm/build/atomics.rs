//! Atomics on a work-item's own memory and on counters that all share, and fences.

use super::types::*;
use super::{Builder, global};
use crate::llvm::inputs::COUNTERS_BYTES;

const COMMUTATIVE: &[&str] = &["add", "sub", "and", "or", "xor", "max", "min", "umax", "umin"];
const OTHERS: &[&str] = &["xchg", "nand", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat"];
const ON_FLOATS: &[&str] = &["fadd", "fsub", "fmax", "fmin"];
const ORDERS: &[&str] = &["monotonic", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];
/// The first two are wide enough for a counter.
const SCOPES: &[&str] = &[
    "syncscope(\"agent\") ",
    "",
    "syncscope(\"workgroup\") ",
    "syncscope(\"wavefront\") ",
    "syncscope(\"singlethread\") ",
];
const IN_DEVICE_MEMORY: &str = ", !amdgpu.no.fine.grained.memory !0, !amdgpu.no.remote.memory !0";

impl Builder<'_, '_> {
    pub(super) fn fence(&mut self) {
        let (scope, order) = (self.choices.pick(SCOPES), self.choices.pick(&ORDERS[2..]));
        self.function.line(format!("fence {scope}{order}"));
    }

    pub(super) fn barrier(&mut self) {
        self.function.line("fence syncscope(\"workgroup\") release".into());
        self.function.line("call void @llvm.amdgcn.s.barrier()".into());
        self.function.line("fence syncscope(\"workgroup\") acquire".into());
    }

    fn update(
        &mut self,
        operation: &str,
        place: &Value,
        operand: &Value,
        scopes: &[&str],
    ) -> Value {
        let (scope, order) = (self.choices.pick(scopes), self.choices.pick(ORDERS));
        let memory = self.flag(IN_DEVICE_MEMORY, true);
        self.emit(
            operand.ty,
            format!("atomicrmw {operation} {place}, {operand} {scope}{order}{memory}"),
        )
    }

    pub(super) fn own_atomic(&mut self) {
        let Some(window) = self.window(None, Access::Write, 1) else { return };
        let ty = self.choices.pick(&[I32, I32, I64, I8, I16]);
        let (place, operand) = (self.place(&window, ty.bytes(), ty.bytes()), self.value(ty, 1));
        let (scope, align) = (self.choices.pick(SCOPES), ty.bytes());
        let old = match self.choices.below(6) {
            3 => {
                let order = self.choices.pick(&["unordered", "monotonic", "release", "seq_cst"]);
                return self.function.line(format!(
                    "store atomic {operand}, {place} {scope}{order}, align {align}"
                ));
            }
            4 => {
                let order = self.choices.pick(&["unordered", "monotonic", "acquire", "seq_cst"]);
                self.emit(ty, format!("load atomic {ty}, {place} {scope}{order}, align {align}"))
            }
            5 => {
                let expected =
                    if self.choices.one_in(2) { self.value(ty, 0) } else { self.load(ty, &place) };
                let order = self.choices.pick(ORDERS);
                let pair = self.function.define(format!(
                    "cmpxchg {place}, {expected}, {operand} {scope}{order} monotonic"
                ));
                let (field, part) = self.choices.pick(&[(0, ty), (1, I1)]);
                self.emit(part, format!("extractvalue {{ {ty}, i1 }} {pair}, {field}"))
            }
            _ => {
                let operation = self.choices.pick(&[COMMUTATIVE, OTHERS].concat());
                self.update(operation, &place, &operand, SCOPES)
            }
        };
        if self.choices.one_in(2) {
            self.observe(old);
        }
    }

    /// Which work-item gets which old value is open. But each update starts where another ended, so
    /// the sum of all `new² - old²` is the same in any order, and a tally collects it.
    pub(super) fn common_atomic(&mut self) {
        if self.context.is_in_helper {
            return;
        }
        let ty = self.choices.pick(&[I32, I32, I64, FLOAT, DOUBLE]);
        let operations = if ty.is_int() { COMMUTATIVE } else { ON_FLOATS };
        let number =
            if self.choices.one_in(2) { self.choices.below(operations.len() as u32) } else { 0 };
        let operation = operations[number as usize];
        // After the tally, each operation has two cells of each width.
        let half = if ty.is_int() { 0 } else { COUNTERS_BYTES / 2 };
        let offset = half + 16 * (1 + 2 * number + u32::from(ty.bits() == 64));
        let counters = global("%counters").reaching(Extent {
            bytes: COUNTERS_BYTES,
            align: 16,
            ..Extent::default()
        });
        self.is_uniform = !self.choices.one_in(4);
        let (cells, index) = (self.advance(&counters, offset), self.index(2));
        let mut place = self.element(&cells, "i64", &index);
        if self.choices.one_in(6) {
            place = self.in_space(&place, Space::Flat.pointer());
        }

        self.is_uniform = self.choices.one_in(2);
        let mut operand = self.value(ty.as_int(), 1);
        // Sums of small whole numbers are exact.
        if ty.is_float() {
            let small = self.with_constant("ashr", &operand, ty.bits() - 3);
            operand = self.cast("sitofp", &small, ty);
        }
        self.is_uniform = false;
        let old = self.update(operation, &place, &operand, &SCOPES[..2]);
        if self.has_tally {
            let new = match operation {
                "max" | "min" => self.intrinsic(ty, &format!("s{operation}"), &[&old, &operand]),
                "umax" | "umin" => self.intrinsic(ty, operation, &[&old, &operand]),
                "fmax" | "fmin" => {
                    self.intrinsic(ty, &format!("{}imum", &operation[1..]), &[&old, &operand])
                }
                _ => self.emit(ty, format!("{operation} {old}, {}", operand.name)),
            };
            let [new, old] = [new, old].map(|value| {
                let opcode = if ty.is_float() { "fptosi" } else { "sext" };
                let wide = if ty == I64 { value } else { self.cast(opcode, &value, I64) };
                self.binary("mul", &wide, &wide)
            });
            let gain = self.binary("sub", &new, &old);
            self.update("add", &counters, &gain, &SCOPES[..2]);
        }
    }
}
