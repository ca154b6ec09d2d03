//! Holds the simplifier's Rust helpers to the contracts on which proofs rest.

use amdgpu_prove::{Datum, Trial};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Opcode, Value};

use super::division::Reciprocal;
use super::rules::Context;
use super::{Simplifier, Walk};
use crate::analysis::graph::Graph;
use crate::ir::promises::NoWrap;
use crate::pipeline::contracts::{
    awkward, check, check_match, in_kernel, rule_sets, type_datum, value_datum,
};

/// `test` is given a parameter of the kernel.
fn many_times(test: impl Fn(&mut Walk, &Trial, &mut fastrand::Rng, Value)) {
    let trial = Trial { set: &rule_sets()[1], states: Vec::new() };
    in_kernel("gfx1100".parse().unwrap(), |mut cx, _, _| {
        let (Simplifier { known, paths }, mut rng) =
            (&mut Simplifier::default(), fastrand::Rng::with_seed(1));
        let place = cx.graph.nodes[Graph::ENTRY].insts(cx.func).next().unwrap();
        let parameters = cx.func.dfg.block_params(cx.func.layout.entry_block().unwrap()).to_vec();
        let mut walk =
            Walk { cx: &mut cx, known, paths, node: Graph::ENTRY, place, depth: 0, changed: false };
        for &parameter in parameters.iter().cycle().take(2000) {
            test(&mut walk, &trial, &mut rng, parameter);
        }
    });
}

fn promise(it: NoWrap) -> Datum {
    let fields = [("no_signed_wrap", NoWrap::SIGNED), ("no_unsigned_wrap", NoWrap::UNSIGNED)];
    Datum::Record("NoWrap", fields.map(|(name, flag)| (name, it.contains(flag).into())).into())
}

fn reciprocal(it: Reciprocal) -> Datum {
    let (Reciprocal::Low { factor, shift }
    | Reciprocal::High { factor, shift }
    | Reciprocal::Long { factor, shift }) = it;
    Datum::Variant(
        format!("{it:?}").split(' ').next().unwrap().into(),
        vec![factor.into(), shift.into()],
    )
}

#[test]
fn helpers_for_numbers_and_promises_keep_their_contracts() {
    many_times(|walk, trial, rng, parameter| {
        let ([a, b], ty) = ([(); 2].map(|()| awkward(rng)), walk.value_type(parameter));
        let (both, holds) = ([a.into(), b.into()], rng.bool());
        check(trial, "bits_and", &both, || Some(walk.bits_and(a, b)));
        check(trial, "bits_or", &both, || Some(walk.bits_or(a, b)));
        check(trial, "bits_xor", &both, || Some(walk.bits_xor(a, b)));
        for opcode in [Opcode::Iadd, Opcode::Isub, Opcode::Imul] {
            check(
                trial,
                "fits",
                &[Datum::variant(opcode), type_datum(ty), a.into(), b.into()],
                || Some(walk.fits(&opcode, ty, a, b)),
            );
        }
        let cc = rng.choice(IntCC::all()).unwrap();
        check(trial, "complement", &[Datum::variant(cc)], || {
            Some(Datum::variant(walk.complement(cc)))
        });
        let [one, other] = [a, b].map(|bits| NoWrap::from_bits_truncate(bits as u8));
        check(trial, "no_promise", &[], || Some(promise(walk.no_promise())));
        check(trial, "promised_by_both", &[one, other].map(promise), || {
            Some(promise(walk.promised_by_both(one, other)))
        });
        check(trial, "signed_promise", &[promise(one)], || Some(promise(walk.signed_promise(one))));
        check(trial, "promise_if", &[holds.into(), promise(one)], || {
            Some(promise(walk.promise_if(holds, one)))
        });
        for ty in [Some(ty), ty.by(4), ty.double_width()].into_iter().flatten() {
            check_match(
                trial,
                "integer",
                &type_datum(ty),
                walk.integer(ty).map(|width| vec![width.into()]),
            );
            check_match(
                trial,
                "scalar_type",
                &type_datum(ty),
                walk.scalar_type(ty).map(|ty| vec![type_datum(ty)]),
            );
        }
    });
}

#[test]
fn what_is_known_of_a_value_keeps_its_contracts() {
    many_times(|walk, trial, rng, parameter| {
        let ty = walk.value_type(parameter);
        let [(x, it), (y, other)] = [(); 2].map(|()| {
            let [given, mask, addend] = [(); 3].map(|()| awkward(rng));
            let numbers = [mask, addend].map(|number| walk.number(ty, number));
            let masked = walk.promising(NoWrap::empty(), &Opcode::Band, parameter, numbers[0]);
            let sum = walk.promising(NoWrap::empty(), &Opcode::Iadd, masked, numbers[1]);
            (sum, value_datum(ty, (given & mask).wrapping_add(addend)))
        });
        let ([a, b], cc) = ([(); 2].map(|()| awkward(rng)), rng.choice(IntCC::all()).unwrap());
        check(trial, "is_between", &[it.clone(), a.into(), b.into()], || {
            Some(walk.is_between(x, a, b))
        });
        check(trial, "always", &[Datum::variant(cc), it.clone(), other], || {
            Some(walk.always(cc, x, y))
        });
        check(trial, "possible_bits", std::slice::from_ref(&it), || Some(walk.possible_bits(x)));
        check(trial, "certain_bits", std::slice::from_ref(&it), || Some(walk.certain_bits(x)));
        check_match(
            trial,
            "constant",
            &it,
            walk.constant_value(x).map(|number| vec![number.into()]),
        );
        check_match(
            trial,
            "scalar_bits",
            &it,
            walk.scalar_bits(x).map(|number| vec![number.into()]),
        );
        check_match(trial, "known_truth", &it, walk.known_truth(x).map(|holds| vec![holds.into()]));
        check(trial, "unsigned_reciprocal", &[it.clone(), a.into()], || {
            Some(reciprocal(walk.unsigned_reciprocal(x, a)))
        });
        check(trial, "signed_reciprocal", &[it, a.into()], || {
            Some(reciprocal(walk.signed_reciprocal(x, a)))
        });
    });
}

/// Instructions of constants fold, which shows what was built.
#[test]
fn new_instructions_keep_their_contracts() {
    use Opcode::*;
    many_times(|walk, trial, rng, parameter| {
        let (ty, numbers) = (walk.value_type(parameter), [(); 3].map(|()| awkward(rng)));
        let ([x, y, z], [a, b, c]) = (
            numbers.map(|number| walk.number(ty, number)),
            numbers.map(|number| value_datum(ty, number)),
        );
        let binary = rng
            .choice([Iadd, Isub, Imul, Band, Bor, Bxor, Ishl, Ushr, Sshr, Rotl, Rotr, Smin, Umax])
            .unwrap();
        let (unary, ternary) =
            (rng.choice([Ineg, Bnot]).unwrap(), rng.choice([Select, Bitselect]).unwrap());
        let cc = rng.choice(IntCC::all()).unwrap();
        let made = [
            ("number", vec![type_datum(ty), numbers[0].into()], x),
            (
                "unary",
                vec![Datum::variant(unary), type_datum(ty), a.clone()],
                walk.unary(&unary, ty, x),
            ),
            (
                "promising",
                vec![promise(NoWrap::empty()), Datum::variant(binary), a.clone(), b.clone()],
                walk.promising(NoWrap::empty(), &binary, x, y),
            ),
            (
                "ternary",
                vec![Datum::variant(ternary), a.clone(), b.clone(), c],
                walk.ternary(&ternary, x, y, z),
            ),
            ("compare", vec![Datum::variant(cc), a, b], walk.compare(cc, x, y)),
        ];
        for (term, args, value) in made {
            let result = value_datum(walk.value_type(value), walk.constant_value(value).unwrap());
            check(trial, term, &args, || Some(result));
        }
    });
}
