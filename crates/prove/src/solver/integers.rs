//! Writes a query as polynomials over the integers, in which the laws of products are plain to see.
//!
//! A vector is a polynomial modulo a power of two. Only where its exact value matters is a multiple
//! taken off. Bitwise operations become numbers of which little is known.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;
use num_integer::Integer;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{is_shift, name};
use crate::term::{Op, Term};

/// A choice between larger polynomials gets a name, and is not multiplied out.
const MAX_CHOICE_TERMS: usize = 6;
const MAX_CASES: u32 = 5;
/// Choices between bytes are how bits are counted, which is better left unknown.
const COUNT_BITS: u32 = 8;

/// The coefficient of each product of unknowns.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Polynomial(BTreeMap<Vec<usize>, BigInt>);

fn two_to_the(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

fn literal(number: &BigInt) -> String {
    if *number < BigInt::ZERO { format!("(- {})", -number) } else { number.to_string() }
}

impl Polynomial {
    fn constant(number: impl Into<BigInt>) -> Self {
        Self::default().plus(&Self([(Vec::new(), number.into())].into()), &1.into())
    }

    /// This plus a multiple of another.
    fn plus(mut self, other: &Self, factor: &BigInt) -> Self {
        for (product, coefficient) in &other.0 {
            *self.0.entry(product.clone()).or_default() += coefficient * factor;
        }
        self.0.retain(|_, coefficient| *coefficient != BigInt::ZERO);
        self
    }

    fn minus(self, other: &Self) -> Self {
        self.plus(other, &(-1).into())
    }

    /// With the coefficients nearest to 0 that are the same modulo `2^width`.
    fn modulo(mut self, width: u32) -> Self {
        let half = two_to_the(width - 1);
        for coefficient in self.0.values_mut() {
            *coefficient = &half - (&half - &*coefficient).mod_floor(&two_to_the(width));
        }
        Self::default().plus(&self, &1.into())
    }
}

struct Unknown {
    name: String,
    least: BigInt,
    greatest: BigInt,
}

#[derive(Default)]
struct Script {
    lines: Vec<String>,
    unknowns: Vec<Unknown>,
    residues: FxHashMap<Term, Polynomial>,
    quotients: FxHashMap<(Polynomial, u32), Polynomial>,
    divisions: FxHashMap<(Polynomial, Polynomial), Polynomial>,
    bounded_products: FxHashSet<Vec<usize>>,
    truths: FxHashSet<Term>,
}

pub fn script(truths: &[Term]) -> String {
    let mut script = Script::default();
    let parts = Term::parts(truths);
    parts
        .iter()
        .filter(|part| matches!(part.op(), Op::Variable(_)))
        .for_each(|variable| script.declare(variable, &parts));
    for truth in truths {
        let truth = script.truth(truth);
        script.assert(truth);
    }
    script.relate_shifts(&parts);
    script.lines.join("\n") + "\n(check-sat-using (then simplify propagate-values smt))"
}

impl Script {
    fn assert(&mut self, fact: String) {
        self.lines.push(format!("(assert {fact})"));
    }

    /// A variable is cut wherever bits are taken from it, so that products of its pieces have bounds.
    fn declare(&mut self, variable: &Term, parts: &[Term]) {
        let mut cuts = BTreeSet::from([variable.width()]);
        for part in parts {
            if let (Op::Extract(low), [whole]) = (part.op(), part.args())
                && whole == variable
                && part.width() > 1
            {
                cuts.extend([*low, low + part.width()]);
            }
        }
        let (mut sum, mut start) = (Polynomial::default(), 0);
        for end in cuts.into_iter().filter(|&cut| cut > 0) {
            sum = sum.plus(&self.any_vector(end - start), &two_to_the(start));
            start = end;
        }
        let definition = format!("(define-fun {} () Int {})", name(variable), self.spell(&sum));
        self.lines.push(definition);
        self.residues.insert(variable.clone(), sum);
    }

    /// All that is known of shifts by variables is that equal operands give equal results.
    fn relate_shifts(&mut self, parts: &[Term]) {
        let shifts: Vec<_> = parts.iter().filter(|part| is_shift(part)).collect();
        for (index, one) in shifts.iter().copied().enumerate() {
            for other in
                shifts[..index].iter().filter(|it| (it.op(), it.width()) == (one.op(), one.width()))
            {
                let alike = Term::all(
                    one.args().iter().zip(other.args()).map(|(one, other)| one.eq(other)),
                );
                let fact = self.truth(&alike.implies(&one.eq(other)));
                self.assert(fact);
            }
        }
    }

    fn unknown(&mut self, least: BigInt, greatest: BigInt) -> Polynomial {
        let index = self.unknowns.len();
        let name = format!("k{index}");
        self.lines.push(format!("(declare-const {name} Int)"));
        self.assert(format!("(<= {} {name} {})", literal(&least), literal(&greatest)));
        // The solver is far better at cases than at finding that a carry is whole.
        if let Ok(span @ ..MAX_CASES) = u32::try_from(&greatest - &least) {
            let cases: Vec<_> = (0..=span)
                .map(|step| format!("(= {name} {})", literal(&(&least + step))))
                .collect();
            self.assert(format!("(or {})", cases.join(" ")));
        }
        self.unknowns.push(Unknown { name, least, greatest });
        Polynomial([(vec![index], 1.into())].into())
    }

    fn any_vector(&mut self, width: u32) -> Polynomial {
        self.unknown(0.into(), two_to_the(width) - 1)
    }

    fn times(&self, left: &Polynomial, right: &Polynomial) -> Polynomial {
        let mut sum = Polynomial::default();
        for (first, factor) in &left.0 {
            for (second, coefficient) in &right.0 {
                let mut product = [&first[..], second].concat();
                product.sort_unstable();
                // A bit is its own square.
                let is_bit = |it: &Unknown| it.least == BigInt::ZERO && it.greatest == 1.into();
                product.dedup_by(|one, other| one == other && is_bit(&self.unknowns[*one]));
                *sum.0.entry(product).or_default() += factor * coefficient;
            }
        }
        Polynomial::default().plus(&sum, &1.into())
    }

    fn bounds_of_product(&self, coefficient: &BigInt, product: &[usize]) -> (BigInt, BigInt) {
        product.iter().fold((coefficient.clone(), coefficient.clone()), |(low, high), &index| {
            let Unknown { least, greatest, .. } = &self.unknowns[index];
            let mut corners = [&low * least, &low * greatest, &high * least, &high * greatest];
            corners.sort();
            let [least, .., greatest] = corners;
            (least, greatest)
        })
    }

    fn bounds(&self, polynomial: &Polynomial) -> (BigInt, BigInt) {
        let each = polynomial
            .0
            .iter()
            .map(|(product, coefficient)| self.bounds_of_product(coefficient, product));
        each.fold(Default::default(), |(low, high), (least, greatest)| {
            (low + least, high + greatest)
        })
    }

    fn spell(&mut self, polynomial: &Polynomial) -> String {
        let spell = |(product, coefficient): (&Vec<usize>, _)| {
            format!("(* {} {})", literal(coefficient), self.spell_product(product))
        };
        format!("(+ 0 {})", polynomial.0.iter().map(spell).collect::<Vec<_>>().join(" "))
    }

    /// The first time, it also tells the solver how the product is bounded by its factors.
    fn spell_product(&mut self, product: &[usize]) -> String {
        let Some((&last, rest)) = product.split_last() else { return "1".to_owned() };
        if rest.is_empty() {
            return self.unknowns[last].name.clone();
        }
        let (left, Unknown { name: right, least, greatest }) =
            (self.spell_product(rest), &self.unknowns[last]);
        let text = format!("(* {left} {right})");
        if self.bounded_products.insert(product.to_vec()) {
            let (low, high) = self.bounds_of_product(&1.into(), rest);
            let corners = [
                (">=", &low, least),
                (">=", &high, greatest),
                ("<=", &low, greatest),
                ("<=", &high, least),
            ];
            let planes = corners.map(|(relation, one, other)| {
                format!(
                    "({relation} (+ {text} {}) (+ (* {} {right}) (* {} {left})))",
                    literal(&(one * other)),
                    literal(one),
                    literal(other)
                )
            });
            self.assert(format!("(and {})", planes.join(" ")));
        }
        text
    }

    /// A polynomial over `2^shift`, rounded down.
    fn quotient(&mut self, polynomial: &Polynomial, shift: u32) -> Polynomial {
        let divisor = two_to_the(shift);
        // Whole multiples leave the division, so that like remainders share one unknown.
        let (mut whole, mut rest) = (polynomial.clone(), polynomial.clone());
        rest.0.retain(|_, coefficient| !coefficient.is_multiple_of(&divisor));
        whole.0.retain(|_, coefficient| coefficient.is_multiple_of(&divisor));
        whole.0.values_mut().for_each(|coefficient| *coefficient /= &divisor);
        let key = (rest, shift);
        if !self.quotients.contains_key(&key) {
            let (least, greatest) = self.bounds(&key.0);
            let (least, greatest) = (least.div_floor(&divisor), greatest.div_floor(&divisor));
            let quotient = match least == greatest {
                true => Polynomial::constant(least),
                false => {
                    let quotient = self.unknown(least, greatest);
                    let remainder = self.spell(&key.0.clone().plus(&quotient, &-&divisor));
                    self.assert(format!("(<= 0 {remainder} {})", divisor - 1));
                    quotient
                }
            };
            self.quotients.insert(key.clone(), quotient);
        }
        whole.plus(&self.quotients[&key], &1.into())
    }

    fn unsigned(&mut self, term: &Term) -> Polynomial {
        match (term.op(), term.args()) {
            (Op::Constant(bits), _) => Polynomial::constant(*bits),
            (Op::Concat, [high, low]) => {
                self.unsigned(low).plus(&self.unsigned(high), &two_to_the(low.width()))
            }
            (Op::SignExtend, [narrow]) => {
                self.signed(narrow).plus(&self.unsigned(&narrow.sign()), &two_to_the(term.width()))
            }
            (Op::Select, [condition, yes, no]) if term.width() > COUNT_BITS => {
                let sides = [self.unsigned(yes), self.unsigned(no)];
                self.choice(condition, sides)
            }
            (Op::Udiv | Op::Urem, _) => self.residue(term),
            _ => {
                let residue = self.residue(term);
                let multiple = self.quotient(&residue, term.width());
                residue.plus(&multiple, &-two_to_the(term.width()))
            }
        }
    }

    fn signed(&mut self, term: &Term) -> Polynomial {
        self.unsigned(term).plus(&self.unsigned(&term.sign()), &-two_to_the(term.width()))
    }

    fn choice(&mut self, condition: &Term, [yes, no]: [Polynomial; 2]) -> Polynomial {
        let difference = yes.clone().minus(&no);
        if difference.0.len() <= MAX_CHOICE_TERMS {
            let bit = self.unsigned(condition);
            return no.plus(&self.times(&bit, &difference), &1.into());
        }
        let ((first, second), (third, fourth)) = (self.bounds(&yes), self.bounds(&no));
        let chosen = self.unknown(first.min(third), second.max(fourth));
        let fact = format!(
            "(= {} (ite {} {} {}))",
            self.spell(&chosen),
            self.truth(condition),
            self.spell(&yes),
            self.spell(&no)
        );
        self.assert(fact);
        chosen
    }

    /// A polynomial that is the term modulo its size.
    fn residue(&mut self, term: &Term) -> Polynomial {
        if let Some(known) = self.residues.get(term) {
            return known.clone();
        }
        let width = term.width();
        let residue = match (term.op(), term.args()) {
            (Op::Constant(bits), _) => Polynomial::constant(*bits).modulo(width),
            (Op::Not, [only]) if width == 1 => Polynomial::constant(1).minus(&self.unsigned(only)),
            (Op::Not, [only]) => Polynomial::constant(-1).minus(&self.residue(only)),
            (Op::Extract(low), [whole]) => {
                let whole = self.residue(whole);
                self.quotient(&whole, *low)
            }
            (
                Op::And | Op::Or | Op::Xor | Op::Select | Op::Equal | Op::Below | Op::SignedBelow,
                _,
            ) if width == 1 => {
                let bit = self.any_vector(1);
                let fact = format!("(= (= {} 1) {})", self.spell(&bit), self.truth(term));
                self.assert(fact);
                bit
            }
            (Op::Add, [left, right]) => self.residue(left).plus(&self.residue(right), &1.into()),
            (Op::Sub, [left, right]) => self.residue(left).minus(&self.residue(right)),
            (Op::Mul, [left, right]) => {
                let (left, right) = (self.residue(left), self.residue(right));
                self.times(&left, &right).modulo(width)
            }
            (Op::Concat, [high, low]) => {
                self.unsigned(low).plus(&self.residue(high), &two_to_the(low.width()))
            }
            (Op::SignExtend, [narrow]) => self.signed(narrow),
            (Op::Select, [condition, yes, no]) if width > COUNT_BITS => {
                let sides = [self.residue(yes), self.residue(no)];
                self.choice(condition, sides)
            }
            (Op::Udiv | Op::Urem, [dividend, divisor]) => self.divide(term.op(), dividend, divisor),
            _ => self.any_vector(width),
        };
        self.residues.insert(term.clone(), residue.clone());
        residue
    }

    fn divide(&mut self, op: &Op, dividend: &Term, divisor: &Term) -> Polynomial {
        let key = (self.unsigned(dividend), self.unsigned(divisor));
        let known = self.divisions.get(&key).cloned();
        let quotient = known.clone().unwrap_or_else(|| self.any_vector(dividend.width()));
        let remainder = key.0.clone().minus(&self.times(&quotient, &key.1));
        if known.is_none() {
            let (left, by) = (self.spell(&remainder), self.spell(&key.1));
            self.assert(format!("(or (= {by} 0) (and (<= 0 {left}) (< {left} {by})))"));
            self.divisions.insert(key, quotient.clone());
        }
        match op {
            Op::Udiv => self.choice(
                &divisor.is_zero(),
                [Polynomial::constant(two_to_the(dividend.width()) - 1), quotient],
            ),
            _ => remainder,
        }
    }

    fn truth(&mut self, term: &Term) -> String {
        let label = format!("is_{}", name(term));
        if self.truths.contains(term) {
            return label;
        }
        let mut call = |function: &str| {
            format!(
                "({function} {})",
                term.args().iter().map(|arg| self.truth(arg)).collect::<Vec<_>>().join(" ")
            )
        };
        let body = match (term.op(), term.args()) {
            (Op::Not, _) => call("not"),
            (Op::And, _) => call("and"),
            (Op::Or, _) => call("or"),
            (Op::Xor, _) => call("xor"),
            (Op::Select, _) => call("ite"),
            (Op::Equal, [left, _]) if left.width() == 1 => call("="),
            (Op::Equal, [left, right]) => {
                let difference =
                    self.residue(left).minus(&self.residue(right)).modulo(left.width());
                let multiple = self.quotient(&difference, left.width());
                format!(
                    "(= 0 {})",
                    self.spell(&difference.plus(&multiple, &-two_to_the(left.width())))
                )
            }
            (Op::Below | Op::SignedBelow, [left, right]) => {
                let value = if *term.op() == Op::Below { Self::unsigned } else { Self::signed };
                let difference = value(self, left).minus(&value(self, right));
                format!("(< {} 0)", self.spell(&difference))
            }
            _ => {
                let bit = self.unsigned(term);
                format!("(= {} 1)", self.spell(&bit))
            }
        };
        self.lines.push(format!("(define-fun {label} () Bool {body})"));
        self.truths.insert(term.clone());
        label
    }
}
