//! The simplifier's rules, on expressions that are written as the rules are.
//!
//! The interpreter checks the value, and the expected text checks that the rule applied.

use cranelift_codegen::ir::InstructionData;
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};

use super::*;
use crate::ir::edit::{constant, definition};

const OPERANDS: [(&str, &str); 11] = [
    ("x", "i32"),
    ("y", "i32"),
    ("z", "i32"),
    ("a", "i8"),
    ("b", "i8"),
    ("m", "i64"),
    ("n", "i64"),
    ("f", "f32"),
    ("g", "f32"),
    ("d", "f64"),
    ("v", "i32x4"),
];

/// Writes an expression as CLIF. A number is an `i32`, or has a suffix as in `5:i64` and `0.5:f32`.
/// After an opcode's dot comes the result's type, a condition or a lane.
struct Writer<'a> {
    tokens: std::iter::Peekable<std::str::SplitWhitespace<'a>>,
    body: String,
    types: Vec<String>,
}

impl Writer<'_> {
    fn define(&mut self, ty: &str, instruction: &str) -> usize {
        self.body += &format!("v{} = {instruction}\n", self.types.len());
        self.types.push(ty.into());
        self.types.len() - 1
    }

    fn expression(&mut self) -> usize {
        let token = self.tokens.next().unwrap();
        if let Some(index) = OPERANDS.iter().position(|&(name, _)| name == token) {
            return index;
        } else if token != "(" {
            let (number, ty) = token.split_once(':').unwrap_or((token, "i32"));
            let instruction = match ty {
                "f32" => format!("f32const {}", Ieee32::with_float(number.parse().unwrap())),
                "f64" => format!("f64const {}", Ieee64::with_float(number.parse().unwrap())),
                _ => format!("iconst.{ty} {number}"),
            };
            return self.define(ty, &instruction);
        }
        let (name, mut args) = (self.tokens.next().unwrap(), Vec::new());
        while self.tokens.next_if_eq(&")").is_none() {
            args.push(self.expression());
        }
        let list = args.iter().map(|arg| format!("v{arg}")).collect::<Vec<_>>().join(", ");
        let like = |index: usize| self.types[args[index]].clone();
        let (ty, instruction) = match name.split_once('.') {
            Some((opcode @ ("icmp" | "fcmp"), cond)) => {
                ("i8".into(), format!("{opcode} {cond} {list}"))
            }
            Some(("extractlane", lane)) => {
                (like(0).split('x').next().unwrap().into(), format!("extractlane {list}, {lane}"))
            }
            Some(("insertlane", lane)) => (like(0), format!("insertlane {list}, {lane}")),
            Some(("bitcast", ty)) => (ty.into(), format!("{name} little {list}")),
            Some((_, ty)) => (ty.into(), format!("{name} {list}")),
            None => (like(usize::from(name == "select")), format!("{name} {list}")),
        };
        self.define(&ty, &instruction)
    }
}

fn show(func: &Function, value: Value) -> String {
    let Some((inst, opcode)) = definition(func, value) else {
        return OPERANDS[func.dfg.value_def(value).num()].0.into();
    };
    let name = match func.dfg.insts[inst] {
        InstructionData::UnaryImm { .. } => return constant(func, value).unwrap().to_string(),
        InstructionData::UnaryIeee32 { imm, .. } => return format!("{:?}", imm.as_f32()),
        InstructionData::UnaryIeee64 { imm, .. } => return format!("{:?}", imm.as_f64()),
        InstructionData::IntCompare { cond, .. } => format!("icmp.{cond}"),
        InstructionData::FloatCompare { cond, .. } => format!("fcmp.{cond}"),
        InstructionData::BinaryImm8 { imm, .. } => format!("{opcode}.{imm}"),
        _ => opcode.to_string(),
    };
    let args = func.dfg.inst_args(inst).iter().map(|&arg| format!(" {}", show(func, arg)));
    format!("({name}{})", args.collect::<String>())
}

fn simplified(expression: &str) -> String {
    let spaced = expression.replace('(', "( ").replace(')', " )");
    let params = OPERANDS.map(|(_, ty)| ty);
    let (tokens, types) = (spaced.split_whitespace().peekable(), params.map(String::from).into());
    let mut writer = Writer { tokens, body: String::new(), types };
    let result = writer.expression();
    let body = format!("{}v99 -> v{result}", writer.body);
    let Prepared { func, .. } = check(&helper(&params, &writer.types[result], &body));
    let store = instructions(&func).find(|&inst| func.dfg.insts[inst].opcode() == Opcode::Store);
    show(&func, func.dfg.inst_args(store.unwrap())[0])
}

/// Each line is `before => after`.
fn assert_rewrites(lines: &str) {
    let differs = |line: &str| {
        let (before, after) = line.split_once("=>").unwrap();
        let found = simplified(before);
        (found != after.trim()).then(|| format!("{}=> {found}\n", before))
    };
    let wrong: String = lines.trim().lines().filter_map(differs).collect();
    assert!(wrong.is_empty(), "found instead:\n{wrong}");
}

#[test]
fn sums_and_products() {
    assert_rewrites(
        "(iadd x (ineg y)) => (isub x y)
        (iadd 4 (iadd x 3)) => (iadd x 7)
        (iadd (isub 3 x) 4) => (isub 7 x)
        (iadd (ineg x) 4) => (isub 4 x)
        (isub 9 (iadd x 4)) => (isub 5 x)
        (iadd x 0) => x
        (iadd (isub x y) y) => x
        (iadd (isub m n) n) => (iadd (isub m n) n)
        (isub (iadd x y) y) => x
        (isub (iadd x y) x) => y
        (isub 0 x) => (ineg x)
        (isub x (band x 15)) => (band x -16)
        (isub x 5) => (iadd x -5)
        (isub x x) => 0
        (ineg (ineg x)) => x
        (ineg (isub x y)) => (isub y x)
        (imul (imul x 3) 5) => (imul x 15)
        (imul x 8) => (ishl x 3)
        (imul x -1) => (ineg x)
        (imul (uextend.i32 (icmp.slt x y)) z) => (select (icmp.slt x y) z 0)
        (imul z (uextend.i32 (icmp.slt x y))) => (select (icmp.slt x y) z 0)
        (imul z (uextend.i32 a)) => (imul z (uextend a))",
    );
}

#[test]
fn widths_and_extremes() {
    assert_rewrites(
        "(uextend.i64 (uextend.i32 a)) => (uextend a)
        (sextend.i64 (sextend.i32 a)) => (sextend a)
        (sextend.i64 (ushr x 1)) => (uextend (ushr x 1))
        (ireduce.i8 (ireduce.i32 m)) => (ireduce m)
        (ireduce.i32 (uextend.i64 a)) => (uextend a)
        (ireduce.i8 (sextend.i64 x)) => (ireduce x)
        (ireduce.i32 (sextend.i64 x)) => x
        (uextend.i64 (ireduce.i32 (ushr m 32))) => (ushr m 32)
        (uextend.i64 (ireduce.i32 (ushr m 31))) => (uextend (ireduce (ushr m 31)))
        (sextend.i64 (ireduce.i32 (sshr m 32))) => (sshr m 32)
        (smin (band x 7) 7) => (band x 7)
        (smax (band x 7) (bor (band y 7) 8)) => (bor (band y 7) 8)
        (umin x x) => x
        (umax x 0) => x
        (iabs (ushr x 1)) => (ushr x 1)",
    );
}

#[test]
fn bits_shifts_and_rotates() {
    assert_rewrites(
        "(band (band x 12) 6) => (band x 4)
        (bor (bor x 12) 6) => (bor x 14)
        (bxor (bxor x 12) 6) => (bxor x 10)
        (band (ushr x 24) 255) => (ushr x 24)
        (bor (bor x 3) (band y 1)) => (bor x 3)
        (bxor x 0) => x
        (bxor x -1) => (bnot x)
        (band x x) => x
        (bor x x) => x
        (bxor x x) => 0
        (bnot (bnot x)) => x
        (bor (band x y) (band (bnot x) z)) => (bitselect x y z)
        (bxor (band y x) (band (bnot x) z)) => (bitselect x y z)
        (bor (band x y) (band z (bnot x))) => (bitselect x y z)
        (bor (band y x) (band z (bnot x))) => (bitselect x y z)
        (bxor (bxor (band x y) (band x z)) (band y z)) => (bitselect (bxor x y) z y)
        (rotr (rotl (sshr (ushr (ishl x 0) 0) 0) 0) 0) => x
        (sshr (band x 255) y) => (ushr (band x 255) y)
        (ishl (ishl x 3) 4) => (ishl x 7)
        (ushr (ushr x 3) 4) => (ushr x 7)
        (sshr (sshr x 3) 4) => (sshr x 7)
        (sshr (sshr x 30) 4) => (sshr (sshr x 30) 4)
        (ishl (ushr x 4) 4) => (band x -16)
        (ushr (ishl x 24) 24) => (band x 255)
        (bor (ishl x 5) (ushr x 27)) => (rotr x 27)
        (bor (ushr x (isub 32 y)) (ishl x y)) => (rotl x y)
        (bor (ishl x (isub 32 y)) (ushr x y)) => (rotr x y)
        (iadd (ishl x 5) (ushr x 27)) => (rotr x 27)
        (iadd (ushr x 27) (ishl x 5)) => (rotr x 27)
        (iadd (ishl x 32) (ushr x 32)) => (iadd (ishl x 32) (ushr x 32))",
    );
}

#[test]
fn compares_and_selects() {
    assert_rewrites(
        "(icmp.eq (iadd x 3) 10) => (icmp.eq x 7)
        (icmp.slt (iadd x 3) 10) => (icmp.slt (iadd x 3) 10)
        (icmp.ne (isub x y) 0) => (icmp.ne x y)
        (icmp.slt (sextend.i64 x) (sextend.i64 y)) => (icmp.slt x y)
        (icmp.slt (uextend.i32 a) (uextend.i32 b)) => (icmp.ult a b)
        (icmp.ne (uextend.i32 (icmp.slt x y)) 0) => (icmp.slt x y)
        (icmp.eq (uextend.i32 (icmp.slt x y)) 0) => (icmp.sge x y)
        (icmp.eq (icmp.slt x y) (icmp.eq z 0)) => (bxor (icmp.slt x y) (icmp.ne z 0))
        (icmp.ne (icmp.slt x y) (icmp.eq z 0)) => (bxor (icmp.slt x y) (icmp.eq z 0))
        (icmp.sle x x) => 1
        (bxor (fcmp.lt f g) 1:i8) => (fcmp.uge f g)
        (band (icmp.sge x 0) (icmp.slt x 9)) => (icmp.ult x 9)
        (bor (icmp.slt x 0) (icmp.sge x 9)) => (icmp.uge x 9)
        (band (icmp.sge x 0) (icmp.slt x y)) => (band (icmp.sge x 0) (icmp.slt x y))
        (select (bor z 1) x y) => x
        (select 0 x y) => y
        (select z x x) => x
        (select (uextend.i32 a) x y) => (select a x y)
        (select a (select a x z) y) => (select a x y)
        (select a x (select a z y)) => (select a x y)
        (select (icmp.eq x y) (icmp.eq x z) 0:i8) => (band (icmp.eq x y) (icmp.eq x z))
        (select (icmp.eq x y) 1:i8 (icmp.eq x z)) => (bor (icmp.eq x y) (icmp.eq x z))
        (select (icmp.eq x y) 0:i8 (icmp.eq x z)) => (band (icmp.ne x y) (icmp.eq x z))
        (select (icmp.eq x y) (icmp.eq x z) 1:i8) => (bor (icmp.ne x y) (icmp.eq x z))
        (select a b 0:i8) => (select a b 0)
        (select (icmp.slt x y) x y) => (smin x y)
        (select (icmp.slt x y) y x) => (smax x y)
        (select (icmp.sgt x y) x y) => (smax x y)
        (select (icmp.sgt x y) y x) => (smin x y)
        (select (icmp.ult x y) x y) => (umin x y)
        (select (icmp.ult x y) y x) => (umax x y)
        (select (icmp.ugt x y) x y) => (umax x y)
        (select (icmp.ugt x y) y x) => (umin x y)
        (select (icmp.slt x 0) (ineg x) x) => (iabs x)",
    );
}

#[test]
fn floats_and_lanes() {
    assert_rewrites(
        "(fneg (fneg f)) => f
        (fabs (fneg f)) => (fabs f)
        (fabs (fabs f)) => (fabs f)
        (fdiv f 4:f32) => (fmul f 0.25)
        (fdiv f 3:f32) => (fdiv f 3.0)
        (fadd f (fmul g -1:f32)) => (fsub f g)
        (fadd (fmul g -1:f32) f) => (fsub f g)
        (fma g -1:f32 f) => (fsub f g)
        (fdemote.f32 (fadd (fpromote.f64 f) (fpromote.f64 g))) => (fadd f g)
        (fdemote.f32 (fsub (fpromote.f64 f) 1.5:f64)) => (fsub f 1.5)
        (fdemote.f32 (fmul (fpromote.f64 f) 0.5:f64)) => (fmul f 0.5)
        (fdemote.f32 (fmul (fpromote.f64 f) 0.1:f64)) => (fdemote (fmul (fpromote f) 0.1))
        (fdemote.f32 (fdiv 1:f64 (fpromote.f64 f))) => (fdiv 1.0 f)
        (fdemote.f32 (sqrt (fpromote.f64 f))) => (sqrt f)
        (fcmp.lt (fpromote.f64 f) 2:f64) => (fcmp.lt f 2.0)
        (fcmp.lt (fpromote.f64 f) d) => (fcmp.lt (fpromote f) d)
        (fadd (fmul 1.5:f32 3:f32) (fcvt_from_sint.f32 2)) => 6.5
        (extractlane.1 (insertlane.2 (insertlane.1 v x) y)) => x
        (extractlane.3 (insertlane.2 v y)) => (extractlane.3 v)
        (extractlane.3 (splat.i32x4 y)) => y
        (extractlane.1 (bitcast.i64x2 (splat.i32x4 0))) => 0
        (insertlane.2 v (extractlane.2 v)) => v
        (bitcast.i32 (bitcast.f32 x)) => x
        (bitcast.i32 1:f32) => 1065353216",
    );
}

#[test]
fn divisions_become_shorter() {
    assert_rewrites(
        "(udiv (uextend.i64 x) (uextend.i64 y)) => (uextend (udiv x y))
        (udiv x (ishl 1 y)) => (ushr x y)
        (urem x (ishl 1 y)) => (band x (iadd (ishl 1 y) -1))
        (udiv x 8) => (ushr x 3)
        (urem x 8) => (band x 7)
        (urem (band x 7) (bor y 8)) => (band x 7)
        (sdiv (ushr x 1) (ushr y 1)) => (udiv (ushr x 1) (ushr y 1))
        (sdiv x 1) => x
        (sdiv x -1) => (sdiv x -1)
        (udiv x 0) => (udiv x 0)
        (udiv x 3) => (ushr (umulhi x -1431655765) 1)
        (udiv (band x 255) 3) => (ushr (imul (band x 255) 171) 9)",
    );
}

#[test]
fn division_by_a_constant_needs_no_divider() {
    for (operand, ty) in [("a", "i8"), ("x", "i32"), ("m", "i64")] {
        for opcode in ["udiv", "urem", "sdiv", "srem"] {
            let negative: &[i64] = if opcode.starts_with('s') { &[-2, -7, -64] } else { &[] };
            for divisor in [2, 3, 5, 7, 14, 64, 125, 127].iter().chain(negative) {
                let found = simplified(&format!("({opcode} {operand} {divisor}:{ty})"));
                assert!(!found.contains("div") && !found.contains("rem"), "{found}");
            }
        }
    }
}
