//! What the tests of the rules' helpers share: a kernel to call them in, and their contracts.

use std::sync::Mutex;

use amdgpu_prove::{Datum, RuleSet, Term, Trial};
use cranelift_codegen::ir::Type;

use super::{Clif, ClifPasses, Job};
use crate::analysis::pointers::Pointers;
use crate::analysis::uniformity::Uniformity;
use crate::ir::context::Context;
use crate::prepare::link::Linker;
use crate::{Module, OptLevel, Options, Target};

/// The contracts of the lowering rules, and of the simplifier's.
pub(crate) fn rule_sets() -> Vec<RuleSet> {
    RuleSet::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../isle").as_ref()).unwrap()
}

/// Gives `test` a kernel with a parameter of each narrow integer type, ready to be lowered.
pub(crate) fn in_kernel(target: Target, test: impl FnOnce(Context, &Pointers, &Uniformity)) {
    let text =
        "function %k(i8, i16, i32, i64) {\nblock0(v0: i8, v1: i16, v2: i32, v3: i64):\nreturn\n}";
    let (module, options) =
        (&Module::parse(text).unwrap(), &Options::new().with_opt_level(OptLevel::None));
    let (kernel, mut clif) = (&module.kernels[0], Clif::default());
    let job = Job { target, options, module, kernel, index: 0, is_callee: false, plan: None };
    ClifPasses::default()
        .run(
            job,
            &Mutex::new(&mut Linker::new(module, options).unwrap()),
            &mut clif,
            &mut |_, _| {},
        )
        .unwrap();
    let Clif { func, symbols, graph, ranges, locations, uniformity } = &mut clif;
    test(Context { module, kernel, func, symbols, graph, ranges }, &locations.pointers, uniformity);
}

/// Small numbers, those around powers of two, and any.
pub(crate) fn awkward(rng: &mut fastrand::Rng) -> i64 {
    match rng.u8(..4) {
        0 => rng.i64(-17..66),
        1 => (1_i64 << rng.u32(..64))
            .wrapping_add(rng.i64(-1..2))
            .wrapping_mul([1, -1][rng.usize(..2)]),
        _ => rng.i64(..) >> rng.u32(..64),
    }
}

pub(crate) fn type_datum(ty: Type) -> Datum {
    Datum::Type(amdgpu_prove::Type::parse(&ty.to_string()).unwrap())
}

pub(crate) fn value_datum(ty: Type, bits: i64) -> Datum {
    Datum::Record(
        "Value",
        vec![
            ("type", type_datum(ty)),
            ("value", Datum::Bits(Term::number(ty.bits(), bits.into()))),
        ],
    )
}

/// Calls a constructor if its contract allows these operands, and checks what it gives.
#[track_caller]
pub(crate) fn check<Given: Into<Datum>>(
    trial: &Trial,
    term: &str,
    args: &[Datum],
    call: impl FnOnce() -> Option<Given>,
) {
    if trial.allows(term, args).unwrap()
        && let Some(result) = call().map(Into::into)
    {
        assert!(
            trial.provides(term, args, &result).unwrap(),
            "`{term}` of {args:?} gave {result:?}"
        );
    }
}

/// Checks whether an extractor matched, and what it gave.
#[track_caller]
pub(crate) fn check_match(trial: &Trial, term: &str, subject: &Datum, parts: Option<Vec<Datum>>) {
    assert_ne!(
        trial.must_match(term, subject).unwrap(),
        Some(parts.is_none()),
        "`{term}` of {subject:?}"
    );
    assert!(
        parts.as_ref().is_none_or(|parts| trial.provides(term, parts, subject).unwrap()),
        "`{term}` of {subject:?} gave {parts:?}"
    );
}
