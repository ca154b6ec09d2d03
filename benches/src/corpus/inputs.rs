//! Generated inputs. No one style suits every kernel, so each kernel is tried with several: small
//! numbers make good indices and divisors, random bits and edge values find faults, and so on.

use super::ir::{Kernel, floats_in};
use crate::element::{Float, pack};
use fastrand::Rng;
use std::collections::HashMap;

/// How many bytes of each pattern are made. Longer buffers repeat it.
const PERIOD: usize = 1 << 16;

/// A kind of data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    Zeros,
    /// Integers of this many bytes, from 0 to 7.
    Small(usize),
    /// Integers of this many bytes, from 1 to 31.
    Positive(usize),
    /// Integers of this many bytes, at and around powers of two and their negatives.
    Edges(usize),
    RandomBits,
    /// Finite floats of either sign, from 1/8 to 4.
    Moderate(Float),
    /// Zeros, infinities, quiet NaNs, denormals, ties and the like.
    Special(Float),
    /// Addresses in a buffer that holds more such addresses.
    Pointers,
}

/// One way to fill a kernel's arguments and buffers, and to launch it.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// For integer arguments. Its width is adapted to each.
    pub integers: Pattern,
    pub memory: Pattern,
    /// One work-item can race with nobody. A wave shows divergence.
    pub whole_wave: bool,
    pub seed: u64,
}

impl Style {
    /// The styles that may suit a kernel.
    pub fn all_for(kernel: &Kernel) -> Vec<Self> {
        use Pattern::*;
        let floats = kernel.floats();
        let mut pairs = Vec::new();
        for &float in &floats {
            pairs.extend([(Small(4), Moderate(float)), (Positive(4), Moderate(float))]);
        }
        // Fast-math flags promise that there are no special values, and bounds assume so too.
        if !kernel.is_inexact {
            pairs.extend(floats.iter().map(|&float| (Small(4), Special(float))));
            pairs.extend([
                (Small(4), RandomBits),
                (RandomBits, RandomBits),
                (Positive(4), Positive(4)),
            ]);
            pairs.extend([(Small(4), Small(4)), (Positive(4), Positive(8)), (Zeros, Zeros)]);
            pairs.extend([(Edges(4), Edges(4)), (Edges(4), Edges(2)), (Edges(4), Edges(8))]);
        }
        if kernel.body.contains("= load ptr") || kernel.body.contains("= load volatile ptr") {
            pairs.push((Small(4), Pointers));
        }
        let launches = pairs.into_iter().flat_map(|pair| [(pair, true), (pair, false)]);
        let styles = launches.zip(1..).map(|(((integers, memory), whole_wave), seed)| Self {
            integers,
            memory,
            whole_wave,
            seed,
        });
        styles.collect()
    }

    /// The pattern for a by-value parameter, given as its text.
    pub fn for_parameter(self, parameter: &str) -> Pattern {
        let mut words = parameter.split([' ', '<', '>', ']']);
        let bits = words.find_map(|word| word.strip_prefix('i')?.parse::<usize>().ok());
        let bytes = bits.map_or(4, |bits| bits.div_ceil(8).next_power_of_two().min(8));
        match (floats_in([parameter].into_iter()).first(), self.memory, self.integers) {
            (Some(&float), Pattern::Moderate(_) | Pattern::Pointers, _) => Pattern::Moderate(float),
            (Some(&float), Pattern::Special(_) | Pattern::Edges(_), _) => Pattern::Special(float),
            (Some(_), memory, _) => memory,
            (None, _, Pattern::Small(_)) => Pattern::Small(bytes),
            (None, _, Pattern::Positive(_)) => Pattern::Positive(bytes),
            (None, _, Pattern::Edges(_)) => Pattern::Edges(bytes),
            (None, _, integers) => integers,
        }
    }
}

/// The bytes of every pattern that depends on no address, made once.
pub struct Patterns(HashMap<Pattern, Vec<u8>>);

impl Patterns {
    pub fn new() -> Self {
        use Pattern::*;
        let integers = [1, 2, 4, 8].map(|bytes| [Small(bytes), Positive(bytes), Edges(bytes)]);
        let floats = Float::ALL.map(|float| [Moderate(float), Special(float)]);
        let all = [&[Zeros, RandomBits], integers.as_flattened(), floats.as_flattened()].concat();
        Self(all.into_iter().map(|pattern| (pattern, generate(pattern))).collect())
    }

    /// `length` bytes of a pattern, from a place that `rng` picks. `heap` is for pointers.
    pub fn take(&self, pattern: Pattern, length: usize, heap: u64, rng: &mut Rng) -> Vec<u8> {
        let Some(period) = self.0.get(&pattern) else {
            let pointers = (0..32).map(|_| heap + 64 * rng.u64(..64));
            return pack(pointers, 8).repeat(length.div_ceil(256))[..length].into();
        };
        let mut bytes = Vec::with_capacity(length);
        let mut source = &period[rng.usize(..PERIOD / 8) * 8..];
        while bytes.len() < length {
            bytes.extend_from_slice(&source[..source.len().min(length - bytes.len())]);
            source = period;
        }
        bytes
    }
}

fn generate(pattern: Pattern) -> Vec<u8> {
    let width = match pattern {
        Pattern::Small(bytes) | Pattern::Positive(bytes) | Pattern::Edges(bytes) => bytes,
        Pattern::Moderate(float) | Pattern::Special(float) => float.bytes(),
        _ => 8,
    };
    let mut rng = Rng::with_seed(1);
    let sign = |rng: &mut Rng| if rng.bool() { 1.0 } else { -1.0 };
    let words = (0..PERIOD / width).map(|_| match pattern {
        Pattern::Zeros | Pattern::Pointers => 0,
        Pattern::Small(_) => rng.u64(..8),
        Pattern::Positive(_) => rng.u64(1..32),
        Pattern::Edges(bytes) => edge(bytes, &mut rng),
        Pattern::RandomBits => rng.u64(..),
        Pattern::Moderate(float) => float.encode(sign(&mut rng) * (5.0 * rng.f64() - 3.0).exp2()),
        Pattern::Special(float) => float.encode(sign(&mut rng) * special(float, &mut rng)),
    });
    pack(words, width)
}

fn edge(bytes: usize, rng: &mut Rng) -> u64 {
    let shifts = [0, 0, 5, 7, 8, 15, 16, 23, 24, 31, 32, 63, bytes * 8 - 1];
    let power = 1i64 << (shifts[rng.usize(..shifts.len())] % (bytes * 8));
    let near = power.wrapping_add(rng.i64(-1..=1));
    (if rng.bool() { near } else { near.wrapping_neg() }) as u64
}

fn special(float: Float, rng: &mut Rng) -> f64 {
    let (denormal, largest) = (float.decode(3), float.decode(float.encode(f64::INFINITY) - 1));
    let values =
        [0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 255.5, 1000.25, denormal, largest, f64::INFINITY, f64::NAN];
    values[rng.usize(..values.len())]
}
