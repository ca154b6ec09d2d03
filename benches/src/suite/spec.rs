//! A kernel's launch and inputs, read from the comment at the top of its source.
//!
//! ```text
//! // @needs mfma or wmma                    other GPUs skip the kernel
//! // @launch grid 4,2 block 16,16
//! // @arg count i32 2000                    a scalar
//! // @arg sums f32[8] zero                  a buffer
//! // @arg keys u32[512] random 1 900        seeded, between the bounds
//! // @arg starts i32[65] ascending 0 16     running sums of such numbers
//! ```
//!
//! A buffer must end up exactly as on the host, unless its line ends in `unordered`, or in
//! `within TOLERANCE (reason)`.

use crate::element::{Element, is_close, pack, unpack};
use amdgpu_isa::{Gpu, Op};
use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;

const SEED: u64 = 1;

pub struct Spec {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub arguments: Vec<Argument>,
    /// The GPU must have one of these operations, if there are any.
    needs: Vec<Op>,
}

pub struct Argument {
    name: String,
    pub element: Element,
    pub is_buffer: bool,
    pub bytes: Vec<u8>,
    agreement: Agreement,
}

#[derive(Clone, Copy, PartialEq)]
enum Agreement {
    Exact,
    Unordered,
    Within(f64),
}

impl Spec {
    pub fn parse(source: &str) -> Result<Self> {
        let mut rng = Rng::with_seed(SEED);
        let (mut launch, mut arguments, mut needs) = (None, Vec::new(), Vec::new());
        for line in source.lines().filter_map(|line| line.strip_prefix("// @")) {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["launch", "grid", grid, "block", block] => {
                    launch = Some((shape(grid)?, shape(block)?));
                }
                ["arg", name, ty, ref rest @ ..] => {
                    let argument = Argument::parse(name, ty, rest, &mut rng);
                    arguments.push(argument.with_context(|| format!("in `@{line}`"))?);
                }
                ["needs", ref words @ ..] => {
                    for word in words.iter().filter(|&&word| word != "or") {
                        let known = needs.len();
                        needs.extend(Op::ALL.iter().filter(|op| is_called(**op, word)));
                        ensure!(needs.len() > known, "no instruction has `{word}` in its name");
                    }
                }
                _ => bail!("cannot read `@{line}`"),
            }
        }
        let (grid, block) = launch.context("there is no `@launch` line")?;
        Ok(Self { grid, block, arguments, needs })
    }

    pub fn runs_on(&self, gpu: Gpu) -> bool {
        self.needs.is_empty() || self.needs.iter().any(|&op| gpu.has(op))
    }
}

fn is_called(op: Op, word: &str) -> bool {
    Gpu::representatives().any(|gpu| gpu.has(op) && gpu.mnemonic(op).contains(word))
}

fn shape(text: &str) -> Result<[u32; 3]> {
    let mut sizes = text.split(',').map(str::parse);
    let mut next = || sizes.next().unwrap_or(Ok(1));
    Ok([next()?, next()?, next()?])
}

impl Argument {
    fn parse(name: &str, ty: &str, words: &[&str], rng: &mut Rng) -> Result<Self> {
        let buffer = ty.strip_suffix(']').and_then(|ty| ty.split_once('['));
        let (element, count) = buffer.unwrap_or((ty, "1"));
        let (element, count): (Element, usize) = (element.parse()?, count.parse()?);
        let mut draw = |low: &str, high: &str| -> Result<Vec<u64>> {
            (0..count).map(|_| between(element, low, high, rng)).collect()
        };
        let (values, rest) = match words {
            ["zero", rest @ ..] => (vec![0; count], rest),
            ["random", low, high, rest @ ..] => (draw(low, high)?, rest),
            ["ascending", low, high, rest @ ..] => (running_sums(draw(low, high)?), rest),
            [value] => (draw(value, value)?, &[][..]),
            _ => bail!("expected a value, `zero`, `random` or `ascending`"),
        };
        let agreement = match rest {
            [] => Agreement::Exact,
            ["unordered"] => Agreement::Unordered,
            ["within", tolerance, _reason, ..] => Agreement::Within(tolerance.parse()?),
            _ => bail!("expected `unordered`, or `within` with a tolerance and its reason"),
        };
        let bytes = pack(values, element.bytes());
        Ok(Self { name: name.into(), element, is_buffer: buffer.is_some(), bytes, agreement })
    }

    pub fn compare(&self, expected: &[u8], actual: &[u8]) -> Result<()> {
        let [mut expected, mut actual] =
            [expected, actual].map(|bytes| unpack(bytes, self.element.bytes()));
        if self.agreement == Agreement::Unordered {
            expected.sort_unstable();
            actual.sort_unstable();
        }
        for (index, (expected, actual)) in expected.into_iter().zip(actual).enumerate() {
            let agrees = match (self.agreement, self.element) {
                (Agreement::Within(tolerance), Element::Float(float)) => {
                    is_close(float.decode(expected), float.decode(actual), tolerance)
                }
                _ => expected == actual,
            };
            let show = |bits| self.element.show(bits);
            ensure!(agrees, "{}[{index}] is {}, not {}", self.name, show(actual), show(expected));
        }
        Ok(())
    }
}

fn between(element: Element, low: &str, high: &str, rng: &mut Rng) -> Result<u64> {
    Ok(match element {
        Element::Float(float) => {
            let (low, high): (f64, f64) = (low.parse()?, high.parse()?);
            float.encode(low + (high - low) * rng.f64())
        }
        _ => rng.i64(low.parse::<i64>()?..=high.parse()?) as u64,
    })
}

fn running_sums(mut values: Vec<u64>) -> Vec<u64> {
    for index in 1..values.len() {
        values[index] += values[index - 1];
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    fn argument(line: &str) -> Argument {
        let source = format!("// @launch grid 1 block 2,3\n// @arg {line}");
        Spec::parse(&source).unwrap().arguments.remove(0)
    }

    #[test]
    fn a_tolerance_admits_only_small_errors() {
        let output = argument("output f32[1] zero within 1e-6 (fusing)");
        let agrees =
            |actual: f32| output.compare(&8f32.to_le_bytes(), &actual.to_le_bytes()).is_ok();
        assert_eq!([8.000_004, 8.000_02, f32::NAN].map(agrees), [true, false, false]);
    }

    #[test]
    fn order_matters_unless_waived() {
        assert!(argument("queue u8[2] zero unordered").compare(&[1, 2], &[2, 1]).is_ok());
        assert!(argument("queue u8[2] zero unordered").compare(&[1, 2], &[2, 2]).is_err());
        assert!(argument("queue u8[2] zero").compare(&[1, 2], &[2, 1]).is_err());
    }
}
