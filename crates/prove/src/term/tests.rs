//! Every proof goes through the shortcuts that building a term takes.

use super::{Op, Term};

/// A random term of some variables, and its value as constants alone give it.
fn random(
    rng: &mut fastrand::Rng,
    width: u32,
    depth: u32,
    values: &impl Fn(&Term) -> Option<Term>,
) -> [Term; 2] {
    use Op::*;
    let part = |rng: &mut fastrand::Rng, width| random(rng, width, depth - 1, values);
    let both = |[one, other]: [[Term; 2]; 2], join: &dyn Fn(&Term, &Term) -> Term| {
        [0, 1].map(|side| join(&one[side], &other[side]))
    };
    match if depth == 0 { rng.u8(..2) } else { rng.u8(..10) } {
        0 => {
            let numbers = [0, 1, 1, -1, 2, 7, 8, 15, 255, rng.i128(..)];
            [rng.choice(numbers).unwrap(); 2].map(|number| Term::number(width, number))
        }
        1 => {
            let variable = Term::variable(rng.choice(["a", "b"]).unwrap(), width);
            [variable.clone(), values(&variable).unwrap()]
        }
        2 => part(rng, width).map(|it| it.not()),
        3 if width > 1 => {
            let cut = rng.choice([1, width / 2, width - 1]).unwrap();
            both([part(rng, width - cut), part(rng, cut)], &Term::concat)
        }
        4 if width <= 32 => {
            let low = rng.choice([0, 1, width]).unwrap();
            part(rng, 2 * width).map(|it| it.extract(low, width))
        }
        5 => {
            let narrow = rng.choice([1, width.div_ceil(2)]).unwrap();
            part(rng, narrow).map(|it| it.sign_extend(width))
        }
        6 => {
            let [condition, yes, no] = [1, width, width].map(|width| part(rng, width));
            [0, 1].map(|side| condition[side].select(&yes[side], &no[side]))
        }
        _ => {
            let compares = width == 1 && rng.bool();
            let ops: &[Op] = if compares {
                &[Equal, Equal, Below, SignedBelow]
            } else {
                &[And, Or, Xor, Add, Sub, Mul, Udiv, Urem, Shl, Lshr, Ashr]
            };
            let (op, width) = (rng.choice(ops).unwrap(), if compares { 16 } else { width });
            both([part(rng, width), part(rng, width)], &|left, right| {
                left.binary(op.clone(), right)
            })
        }
    }
}

#[test]
fn shortcuts_keep_a_terms_value() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..60_000 {
        let seed = rng.u128(..) >> rng.choice([0, 124]).unwrap();
        let values = |it: &Term| {
            Some(Term::constant(
                it.width(),
                seed.rotate_right(u32::from(*it == Term::variable("a", it.width()))),
            ))
        };
        let width = rng.choice([1, 8, 16]).unwrap();
        let [term, value] = random(&mut rng, width, 3, &values);
        assert_eq!(
            term.substitute(&values, &mut Default::default()).value(),
            value.value(),
            "{term:?}"
        );
    }
}
