//! The built-in math library.
//!
//! Takes a [`MathFn`] and a scalar float type, and gives a CLIF function that computes it from
//! plain arithmetic and the hardware's primitives. The caller inlines it before the optimiser runs,
//! so a kernel pays only for what it uses.
//!
//! Results are within OpenCL's error bounds for every argument, given primitives that are as good
//! as AMD documents: 1 ULP in `f32`, where they flush denormals, and 23 bits in `f64`. The formulas
//! use no `fdiv` or `sqrt` and spell out every `fma` that matters, so that a kernel's fast-math
//! modes can't spoil them. One formula serves both widths wherever only its coefficients differ.

mod algebraic;
mod bessel;
#[rustfmt::skip]
mod constants;
mod error_function;
mod exponential;
mod formula;
mod gamma;
mod inverse_trigonometric;
mod logarithm;
mod pair;
mod trigonometric;

use crate::MathFn;
use cranelift_codegen::ir::{Function, Type, types};
use formula::{Body, Int, Real};
use inverse_trigonometric::in_half_turns;
use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, TAU};

/// Builds `function` for `f16`, `f32` or `f64`. With `approximate`, the narrower two use the
/// hardware's own form where there is one.
pub(crate) fn function(function: MathFn, ty: Type, approximate: bool) -> Function {
    let body = Body::new(function.operand_types(ty));
    let working_type = if ty == types::F16 { types::F32 } else { ty };
    let (arguments, integers) = body.parameters();
    let arguments: Vec<_> = arguments.iter().map(|value| value.convert(working_type)).collect();
    let hardware_suffices = match ty {
        types::F16 => approximate || loses_few_bits_in_hardware(function),
        types::F32 => approximate,
        _ => false,
    };
    let fast = if hardware_suffices { hardware_form(function, &arguments) } else { None };
    let result = fast.unwrap_or_else(|| accurate_form(function, &arguments, &integers));
    let result = result.convert(ty).value();
    body.finish(&[result])
}

/// Builds a function of `f32` or `f64` that gives both, and reduces the argument once.
pub(crate) fn sine_and_cosine(ty: Type) -> Function {
    let body = Body::new([ty].into_iter());
    let results = trigonometric::sin_and_cos(body.parameters().0[0]).map(|it| it.value());
    body.finish(&results)
}

/// Whether the `f32` hardware form is still accurate after rounding to `f16`, for every `f16`.
fn loses_few_bits_in_hardware(function: MathFn) -> bool {
    use MathFn::*;
    matches!(function, Exp | Exp2 | Exp10 | Log | Log2 | Log10 | Pow)
}

fn hardware_form<'a>(function: MathFn, arguments: &[Real<'a>]) -> Option<Real<'a>> {
    let x = arguments[0];
    let turns = || x * (1.0 / TAU);
    Some(match function {
        MathFn::Exp => (x * LOG2_E).native_exp2(),
        MathFn::Exp2 => x.native_exp2(),
        MathFn::Exp10 => (x * LOG2_10).native_exp2(),
        MathFn::Log => x.native_log2() * LN_2,
        MathFn::Log2 => x.native_log2(),
        MathFn::Log10 => x.native_log2() * LOG10_2,
        MathFn::Pow => {
            let y = arguments[1];
            logarithm::signed_power(x, y, (x.abs().native_log2() * y).native_exp2())
        }
        MathFn::Powr => (x.native_log2() * arguments[1]).native_exp2(),
        MathFn::Sin => turns().native_sin(),
        MathFn::Cos => turns().native_cos(),
        MathFn::Tan => turns().native_sin() * turns().native_cos().native_rcp(),
        _ => return None,
    })
}

fn accurate_form<'a>(function: MathFn, arguments: &[Real<'a>], integers: &[Int<'a>]) -> Real<'a> {
    let x = arguments[0];
    match function {
        MathFn::Exp => exponential::exp(x),
        MathFn::Exp2 => exponential::exp2(x),
        MathFn::Exp10 => exponential::exp10(x),
        MathFn::Expm1 => exponential::expm1(x),
        MathFn::Sinh => exponential::sinh(x),
        MathFn::Cosh => exponential::cosh(x),
        MathFn::Tanh => exponential::tanh(x),
        MathFn::Erf => error_function::erf(x),
        MathFn::Erfc => error_function::erfc(x),
        MathFn::Erfcx => error_function::erfcx(x),
        MathFn::Erfinv => error_function::erfinv(x),
        MathFn::Erfcinv => error_function::erfcinv(x),
        MathFn::Ncdf => error_function::ncdf(x),
        MathFn::Ncdfinv => error_function::ncdfinv(x),
        MathFn::Log => logarithm::log(x),
        MathFn::Log2 => logarithm::log2(x),
        MathFn::Log10 => logarithm::log10(x),
        MathFn::Log1p => logarithm::log1p(x),
        MathFn::Pow => logarithm::pow(x, arguments[1]),
        MathFn::Powr => logarithm::powr(x, arguments[1]),
        MathFn::Pown => logarithm::pown(x, integers[0]),
        MathFn::Rootn => logarithm::rootn(x, integers[0]),
        MathFn::Asinh => logarithm::asinh(x),
        MathFn::Acosh => logarithm::acosh(x),
        MathFn::Atanh => logarithm::atanh(x),
        MathFn::Sinpi => trigonometric::sinpi(x),
        MathFn::Cospi => trigonometric::cospi(x),
        MathFn::Tanpi => trigonometric::tanpi(x),
        MathFn::Sin => trigonometric::sin(x),
        MathFn::Cos => trigonometric::cos(x),
        MathFn::Tan => trigonometric::tan(x),
        MathFn::Asin => inverse_trigonometric::asin(x),
        MathFn::Acos => inverse_trigonometric::acos(x),
        MathFn::Atan => inverse_trigonometric::atan(x),
        MathFn::Atan2 => inverse_trigonometric::atan2(x, arguments[1]),
        MathFn::Asinpi => in_half_turns(inverse_trigonometric::asin(x)),
        MathFn::Acospi => in_half_turns(inverse_trigonometric::acos(x)),
        MathFn::Atanpi => in_half_turns(inverse_trigonometric::atan(x)),
        MathFn::Atan2pi => in_half_turns(inverse_trigonometric::atan2(x, arguments[1])),
        MathFn::Cbrt => algebraic::cbrt(x),
        MathFn::Hypot => algebraic::hypot(x, arguments[1]),
        MathFn::Fmod => algebraic::fmod(x, arguments[1]),
        MathFn::Round => algebraic::round(x),
        MathFn::Remainder => algebraic::remainder(x, arguments[1]),
        MathFn::Quotient => algebraic::quotient(x, arguments[1]),
        MathFn::Tgamma => gamma::tgamma(x),
        MathFn::Lgamma => gamma::lgamma(x),
        MathFn::J0 => bessel::ORDER_0.j(x),
        MathFn::J1 => bessel::ORDER_1.j(x),
        MathFn::Y0 => bessel::ORDER_0.y(x),
        MathFn::Y1 => bessel::ORDER_1.y(x),
        MathFn::I0 => bessel::ORDER_0.i(x),
        MathFn::I1 => bessel::ORDER_1.i(x),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keyword::Keyword;
    use cranelift_codegen::{settings, verify_function};

    /// Their values are measured on the emulator, by the benchmark package's tests.
    #[test]
    fn every_function_is_valid_clif() {
        let flags = settings::Flags::new(settings::builder());
        for &math in MathFn::ALL {
            for ty in [types::F16, types::F32, types::F64] {
                for approximate in [false, true] {
                    let verdict = verify_function(&function(math, ty, approximate), &flags);
                    assert_eq!(verdict, Ok(()), "{math:?} of {ty}");
                }
            }
        }
    }
}
