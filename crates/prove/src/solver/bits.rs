//! Writes a query in SMT-LIB's bit-vectors. Vectors of one bit are its Booleans.

use std::collections::BTreeSet;

use super::name;
use crate::term::{Op, Term};

/// Every narrower quotient is one of this width, so that the solver sees when two are the same.
const QUOTIENT_BITS: u32 = 64;

pub fn is_nonlinear(term: &Term) -> bool {
    matches!(term.op(), Op::Mul | Op::Udiv | Op::Urem)
}

fn vector(term: &Term) -> String {
    if term.width() == 1 { format!("(ite {} #b1 #b0)", name(term)) } else { name(term) }
}

/// `parts` are those of `truths`. If `is_opaque`, products and quotients are unknown functions.
pub fn script(truths: &[Term], parts: &[Term], is_opaque: bool) -> String {
    let mut opaque = Opaque::default();
    let mut lines = Vec::new();
    for part in parts {
        let sort = if part.width() == 1 {
            "Bool".to_owned()
        } else {
            format!("(_ BitVec {})", part.width())
        };
        let body = match part.op() {
            Op::Variable(_) => {
                lines.push(format!("(declare-const {} {sort})", name(part)));
                continue;
            }
            _ if is_opaque && is_nonlinear(part) && part.width() > 1 => opaque.apply(part),
            _ => expression(part),
        };
        lines.push(format!("(define-fun {} () {sort} {body})", name(part)));
    }
    let assertions =
        truths.iter().map(name).chain(opaque.laws).map(|truth| format!("(assert {truth})"));
    let tactic = "(then simplify propagate-values solve-eqs ackermannize_bv qfbv)";
    let check = format!("(check-sat-using {tactic})");
    opaque
        .functions
        .into_iter()
        .chain(lines)
        .chain(assertions)
        .chain([check])
        .collect::<Vec<_>>()
        .join("\n")
}

fn expression(term: &Term) -> String {
    let (width, args) = (term.width(), term.args());
    let call = |function: &str, spell: fn(&Term) -> String| {
        format!("({function} {})", args.iter().map(spell).collect::<Vec<_>>().join(" "))
    };
    let function = match (term.op(), width) {
        (Op::Constant(bit), 1) => return (*bit == 1).to_string(),
        (Op::Constant(bits), _) => return format!("(_ bv{bits} {width})"),
        (Op::Variable(_), _) => return name(term),
        (Op::Not, 1) => return call("not", name),
        (Op::And, 1) => return call("and", name),
        (Op::Or, 1) => return call("or", name),
        (Op::Xor, 1) => return call("xor", name),
        (Op::Select, _) => return call("ite", name),
        (Op::Equal, _) => return call("=", name),
        (Op::Below, _) => return call("bvult", vector),
        (Op::SignedBelow, _) => return call("bvslt", vector),
        (Op::Extract(low), _) => &format!("(_ extract {} {low})", low + width - 1),
        (Op::SignExtend, _) => &format!("(_ sign_extend {})", width - args[0].width()),
        (Op::Concat, _) => "concat",
        (op, _) => &format!("bv{op:?}").to_lowercase(),
    };
    if width == 1 { format!("(= {} #b1)", call(function, vector)) } else { call(function, vector) }
}

#[derive(Default)]
struct Opaque {
    functions: BTreeSet<String>,
    laws: Vec<String>,
}

impl Opaque {
    fn apply(&mut self, term: &Term) -> String {
        let (width, [left, right]) = (term.width(), [0, 1].map(|index| name(&term.args()[index])));
        if *term.op() == Op::Mul {
            return self.product(width, &left, &right);
        }
        let wide = width.max(QUOTIENT_BITS);
        let [left, right] =
            [left, right].map(|it| format!("((_ zero_extend {}) {it})", wide - width));
        let [quotient, remainder] =
            ["quotient", "remainder"].map(|function| self.call(function, wide, &left, &right));
        let zero = format!("(_ bv0 {wide})");
        self.laws.extend([
            format!("(bvule {remainder} {left})"),
            format!("(or (= {right} {zero}) (and (bvule {quotient} {left}) (bvult {remainder} {right})))"),
            format!("(=> (bvult {left} {right}) (and (= {quotient} {zero}) (= {remainder} {left})))"),
        ]);
        format!(
            "((_ extract {} 0) {})",
            width - 1,
            if *term.op() == Op::Udiv { quotient } else { remainder }
        )
    }

    /// Products commute, and a low half depends only on low halves.
    fn product(&mut self, width: u32, left: &str, right: &str) -> String {
        let (product, swapped) =
            (self.call("product", width, left, right), self.call("product", width, right, left));
        self.laws.push(format!("(= {product} {swapped})"));
        if width >= 16 && width.is_power_of_two() {
            let low = |whole: &str| format!("((_ extract {} 0) {whole})", width / 2 - 1);
            let half = self.product(width / 2, &low(left), &low(right));
            self.laws.push(format!("(= {} {half})", low(&product)));
        }
        product
    }

    fn call(&mut self, function: &str, width: u32, left: &str, right: &str) -> String {
        let sort = format!("(_ BitVec {width})");
        self.functions.insert(format!("(declare-fun {function}{width} ({sort} {sort}) {sort})"));
        format!("({function}{width} {left} {right})")
    }
}
