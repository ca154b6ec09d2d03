//! Measures the math library's worst error, by running it on the emulator.

mod samples;

use crate::Targets;
use crate::element::{Float, pack, unpack};
use crate::ours::Ours;
use crate::tools::{in_parallel, in_repository, run_c};
use amdgpu_emu::{Device, Launch};
use amdgpu_isa::Gpu;
use anyhow::{Context, Result, ensure};
use cranelift_amdgpu::{Module, OptLevel};

const BLOCK: usize = 256;

/// A function of the library.
pub struct Function {
    pub name: &'static str,
    /// For `f32` and `f64`, in ULP: OpenCL's bound, and 16 where it has none.
    pub bound: f64,
    second: Second,
    /// The same function from the `libm` crate, if it is there.
    plain: Option<fn(f64, f64) -> f64>,
}

/// A function's second argument.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Second {
    None,
    Float,
    Integer,
}

macro_rules! functions {
    ($($name:ident: $kind:ident $bound:literal),*) => {
        &[$(functions!($kind $name $bound)),*]
    };
    (Unary $name:ident $bound:literal) => { functions!($name $bound None Some(|x, _| libm::$name(x))) };
    (Binary $name:ident $bound:literal) => { functions!($name $bound Float Some(libm::$name)) };
    ($second:ident $name:ident $bound:literal) => { functions!($name $bound $second None) };
    ($name:ident $bound:literal $second:ident $plain:expr) => {
        Function { name: stringify!($name), bound: $bound, second: Second::$second, plain: $plain }
    };
}

pub const FUNCTIONS: &[Function] = functions![
    exp: Unary 3.0, exp2: Unary 3.0, exp10: Unary 3.0, expm1: Unary 3.0,
    log: Unary 3.0, log2: Unary 3.0, log10: Unary 3.0, log1p: Unary 2.0, pow: Binary 16.0,
    sin: Unary 4.0, cos: Unary 4.0, tan: Unary 5.0,
    asin: Unary 4.0, acos: Unary 4.0, atan: Unary 5.0, atan2: Binary 6.0,
    sinh: Unary 4.0, cosh: Unary 4.0, tanh: Unary 5.0, erf: Unary 16.0,
    cbrt: Unary 2.0, hypot: Binary 4.0, fmod: Binary 0.0, round: Unary 0.0,
    remainder: Binary 0.0, quotient: Float 0.0, powr: Float 16.0, pown: Integer 16.0,
    rootn: Integer 16.0, asinh: Unary 4.0, acosh: None 4.0, atanh: Unary 5.0,
    sinpi: None 4.0, cospi: None 4.0, tanpi: None 6.0,
    asinpi: None 5.0, acospi: None 5.0, atanpi: None 5.0, atan2pi: Float 6.0,
    erfc: Unary 16.0, erfcx: None 16.0, erfinv: None 16.0, erfcinv: None 16.0,
    ncdf: None 16.0, ncdfinv: None 16.0, tgamma: Unary 16.0, lgamma: Unary 16.0,
    j0: Unary 16.0, j1: Unary 16.0, y0: Unary 16.0, y1: Unary 16.0, i0: None 16.0, i1: None 16.0
];

/// Who says what the right result is.
#[derive(Clone, Copy)]
pub enum Reference {
    /// The host C library's `long double`, with at least 11 bits more than `f64`. Needs clang.
    LongDouble,
    /// The `libm` crate's `f64`, which is itself off by up to about 1 ULP of `f64`.
    Double,
}

/// `(high + low) * 2^exponent`, where `high` is in `[0.5, 1]` unless it is zero, infinite or a NaN.
struct Exact {
    high: f64,
    low: f64,
    exponent: i32,
}

/// The largest error that was seen.
#[derive(Debug)]
pub struct Worst {
    pub ulp: f64,
    pub arguments: [f64; 2],
    pub result: f64,
}

impl Function {
    /// Tries the special values and `count` seeded arguments.
    pub fn measure(
        &self,
        float: Float,
        gpu: Gpu,
        count: usize,
        reference: Reference,
    ) -> Result<Worst> {
        let samples = samples::arguments(self.name, self.second, float, count);
        let results = self.emulate(float, gpu, &samples)?;
        let cases = samples.iter().zip(results).zip(self.exact(&samples, reference)?);
        let errors = cases.map(|((&arguments, result), exact)| Worst {
            ulp: match self.has_absolute_error(arguments[0]) && exact.exponent <= 0 {
                true => exact.absolute_error(result, float),
                false => exact.error(result, float),
            },
            arguments,
            result,
        });
        errors.max_by(|left, right| left.ulp.total_cmp(&right.ulp)).context("there are no samples")
    }

    /// An `f16` result is an `f32` one rounded, so it is within 1 ULP whatever OpenCL allows.
    pub fn bound_for(&self, float: Float) -> f64 {
        if float == Float::F16 { self.bound.min(1.0) } else { self.bound }
    }

    pub fn is_in_libm(&self) -> bool {
        self.plain.is_some()
    }

    /// These have zeros at irrational places, near which no library keeps a relative error.
    fn has_absolute_error(&self, x: f64) -> bool {
        match self.name {
            "j0" | "y0" | "y1" => true,
            "j1" => x.abs() > 1.0,
            name => name == "lgamma" && x < 0.0,
        }
    }

    /// A kernel that replaces the first of each pair of floats with the function's result.
    fn kernel(&self, float: Float) -> String {
        let (name, ty, bytes) = (self.name, float.name(), float.bytes());
        let (types, operands) = match self.second {
            Second::None => (ty.into(), "v7"),
            Second::Float => (format!("{ty}, {ty}"), "v7, v8"),
            Second::Integer => (format!("{ty}, i32"), "v7, v13"),
        };
        format!(
            "function %measure(i64) {{
                fn0 = %workgroup_id_x() -> i32
                fn1 = %workitem_id_x() -> i32
                fn2 = %{name}({types}) -> {ty}
            block0(v0: i64):
                v1 = call fn0()
                v2 = call fn1()
                v10 = iconst.i32 {BLOCK}
                v11 = imul v1, v10
                v3 = iadd v11, v2
                v12 = iconst.i32 {}
                v4 = imul v3, v12
                v5 = uextend.i64 v4
                v6 = iadd v0, v5
                v7 = load.{ty} v6
                v8 = load.{ty} v6+{bytes}
                v13 = fcvt_to_sint_sat.i32 v8
                v9 = call fn2({operands})
                store v9, v6
                return
            }}",
            2 * bytes
        )
    }

    fn emulate(&self, float: Float, gpu: Gpu, samples: &[[f64; 2]]) -> Result<Vec<f64>> {
        let module = Module::parse(&self.kernel(float))?;
        let code_object = Ours::new(gpu, OptLevel::Speed)?.compiler.compile(&module)?;
        let groups = samples.len().div_ceil(BLOCK);
        let mut bytes =
            pack(samples.as_flattened().iter().map(|&value| float.encode(value)), float.bytes());
        bytes.resize(groups * BLOCK * 2 * float.bytes(), 0);

        let mut device = Device::new(gpu);
        let loaded = device.load(code_object.bytes())?;
        let buffer = device.allocate(bytes.len() as u64)?;
        device.write(buffer, &bytes)?;
        let arguments = [&buffer.to_le_bytes()[..]];
        device.launch(
            &loaded,
            "measure",
            &Launch::new([groups as u32, 1, 1], [BLOCK as u32, 1, 1], &arguments),
        )?;
        device.read(buffer, &mut bytes)?;
        Ok(unpack(&bytes, float.bytes())
            .into_iter()
            .step_by(2)
            .map(|bits| float.decode(bits))
            .collect())
    }

    fn exact(&self, samples: &[[f64; 2]], reference: Reference) -> Result<Vec<Exact>> {
        if let Reference::Double = reference {
            let function = self.plain.context("`libm` lacks it")?;
            let results = samples.iter().map(|&[x, y]| libm::frexp(function(x, y)));
            return Ok(results
                .map(|(high, exponent)| Exact { high, low: 0.0, exponent })
                .collect());
        }
        let prefix = if self.is_in_libm() { "" } else { "our_" };
        let operands = if self.second == Second::None { "x" } else { "x, y" };
        let call = format!("-DCALL={prefix}{}l({operands})", self.name);
        let input = pack(samples.as_flattened().iter().map(|value| value.to_bits()), 8);
        let output = run_c(&in_repository("benches/host/reference.c"), &[call], &input)?;
        let numbers: Vec<_> = unpack(&output, 8).into_iter().map(f64::from_bits).collect();
        ensure!(numbers.len() == 3 * samples.len(), "the reference's output is short");
        let triples = numbers.as_chunks().0.iter();
        Ok(triples
            .map(|&[high, low, exponent]| Exact { high, low, exponent: exponent as i32 })
            .collect())
    }
}

impl Exact {
    /// The distance in ULP of a number just below 1.
    fn absolute_error(&self, result: f64, float: Float) -> f64 {
        if !self.high.is_finite() || !result.is_finite() {
            return self.error(result, float);
        }
        let [high, low] = [self.high, self.low].map(|part| libm::scalbn(part, self.exponent));
        libm::scalbn((result - high - low).abs(), float.precision())
    }

    /// The distance in ULP. It is infinite for a wrong sign, or a wrong zero, infinity or NaN.
    fn error(&self, result: f64, float: Float) -> f64 {
        let (precision, max_exponent) = (float.precision(), float.max_exponent());
        if self.high.is_nan() || result.is_nan() {
            return if self.high.is_nan() && result.is_nan() { 0.0 } else { f64::INFINITY };
        }
        if self.high.is_sign_negative() != result.is_sign_negative() {
            return f64::INFINITY;
        }
        if self.high == 0.0 || self.high.is_infinite() {
            return if result == self.high { 0.0 } else { f64::INFINITY };
        }
        if result.is_infinite() && self.exponent > max_exponent {
            return 0.0;
        }
        let unit = self.exponent.clamp(3 - max_exponent, max_exponent) - precision;
        let in_units = |value, exponent| libm::scalbn(value, exponent - unit);
        // Infinity counts as the number after the largest.
        let result = if result.is_infinite() {
            in_units(result.signum(), max_exponent)
        } else {
            in_units(result, 0)
        };
        (result - in_units(self.high, self.exponent) - in_units(self.low, self.exponent)).abs()
    }
}

#[derive(clap::Args)]
pub struct Command {
    /// The functions' names [default: all]
    functions: Vec<String>,
    #[command(flatten)]
    targets: Targets,
    /// How many seeded arguments to try for each function and type, besides the special values
    #[arg(long, default_value_t = 1_000_000)]
    count: usize,
}

impl Command {
    pub fn run(&self) -> Result<()> {
        let find = |name: &String| {
            FUNCTIONS
                .iter()
                .find(|function| function.name == name)
                .with_context(|| format!("there is no `{name}`"))
        };
        let functions: Vec<_> = match self.functions.is_empty() {
            true => FUNCTIONS.iter().collect(),
            false => self.functions.iter().map(find).collect::<Result<_>>()?,
        };
        let rows =
            in_parallel(&functions, |function| self.worst_by_type(function).context(function.name));
        let mut failures = Vec::new();
        println!("| Function | f16 | f32 | f64 | Allowed |\n|---|--:|--:|--:|--:|");
        for (function, row) in functions.iter().zip(rows) {
            print!("| `{}` |", function.name);
            for (float, worst) in Float::ALL.into_iter().zip(row?) {
                print!(" {:.2} |", worst.ulp);
                if worst.ulp > function.bound_for(float) {
                    failures.push(format!("{} of {}: {worst:?}", function.name, float.name()));
                }
            }
            println!(" {} |", function.bound);
        }
        ensure!(failures.is_empty(), "outside the bounds:\n{}", failures.join("\n"));
        Ok(())
    }

    fn worst_by_type(&self, function: &Function) -> Result<Vec<Worst>> {
        let worst = |float| {
            let by_gpu = self
                .targets
                .gpus
                .iter()
                .map(|&gpu| function.measure(float, gpu, self.count, Reference::LongDouble));
            let by_gpu = by_gpu.collect::<Result<Vec<_>>>()?.into_iter();
            by_gpu
                .max_by(|left, right| left.ulp.total_cmp(&right.ulp))
                .context("there is no target")
        };
        Float::ALL.into_iter().map(worst).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(exact: f64, result: f32) -> f64 {
        let (high, exponent) = libm::frexp(exact);
        Exact { high, low: 0.0, exponent }.error(result.into(), Float::F32)
    }

    #[test]
    fn errors_count_in_units_of_the_exact_result() {
        assert_eq!(error(1.0, 1f32.next_up()), 1.0);
        assert_eq!(error(1.0, 1f32.next_down()), 0.5);
        assert_eq!(error(f32::from_bits(3).into(), f32::from_bits(5)), 2.0);
        assert_eq!(error(f32::MAX.into(), f32::INFINITY), 1.0);
        assert_eq!(error(1e39, f32::INFINITY), 0.0);
        assert!(error(1e39, f32::MAX) > 1e6);
        for (exact, result) in
            [(0.0, -0.0), (f64::NAN, 1.0), (1.0, f32::NAN), (f64::INFINITY, f32::MAX)]
        {
            assert_eq!(error(exact, result), f64::INFINITY);
        }
    }
}
