//! Scalars of any type as bits, and the host's model of combining two.

use half::f16;

#[derive(Clone, Copy)]
pub struct Scalar(pub &'static str);

pub const INTEGERS: [Scalar; 4] = [Scalar("i8"), Scalar("i16"), Scalar("i32"), Scalar("i64")];
pub const FLOATS: [Scalar; 3] = [Scalar("f16"), Scalar("f32"), Scalar("f64")];

impl Scalar {
    pub fn bits(self) -> u32 {
        self.0[1..].parse().unwrap()
    }

    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub fn signed(self, bits: u64) -> i64 {
        (bits as i64) << (64 - self.bits()) >> (64 - self.bits())
    }

    pub fn float(self, bits: u64) -> f64 {
        match self.bits() {
            16 => f16::from_bits(bits as u16).into(),
            32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The bits of the nearest value.
    pub fn encode(self, value: f64) -> u64 {
        match self.0 {
            "f16" => f16::from_f64(value).to_bits().into(),
            "f32" => (value as f32).to_bits().into(),
            "f64" => value.to_bits(),
            _ => value as i64 as u64 & self.mask(),
        }
    }

    /// One value for each lane, such that `op` gives the same in any order and seldom saturates.
    pub fn samples(self, op: &str, rng: &mut fastrand::Rng) -> Vec<u64> {
        let mut sample = |lane: usize| match op {
            "fmul" if lane % 8 == 3 => self.encode([0.5, 2.0][rng.usize(..2)]),
            "fmul" => self.encode([1.0, -1.0][rng.usize(..2)]),
            _ if self.0.starts_with('f') => self.encode(f64::from(rng.i32(-16..16)) + 0.5),
            "mul" => rng.u64(..) & self.mask() | 1,
            "and" => !(1 << rng.u32(..64)) & self.mask(),
            "or" => (1 << rng.u32(..64)) & self.mask(),
            "inc" | "dec" if rng.bool() => rng.u64(..3),
            _ => rng.u64(..) & self.mask(),
        };
        (0..super::LANES).map(&mut sample).collect()
    }

    pub fn combine(self, op: &str, old: u64, value: u64) -> u64 {
        let result = match op {
            "add" => old.wrapping_add(value),
            "sub" => old.wrapping_sub(value),
            "mul" => old.wrapping_mul(value),
            "and" => old & value,
            "nand" => !(old & value),
            "or" => old | value,
            "xor" => old ^ value,
            "smin" => self.signed(old).min(self.signed(value)) as u64,
            "smax" => self.signed(old).max(self.signed(value)) as u64,
            "umin" => old.min(value),
            "umax" => old.max(value),
            "xchg" => value,
            "inc" if old >= value => 0,
            "inc" => old + 1,
            "dec" if old == 0 || old > value => value,
            "dec" => old - 1,
            "fadd" => self.encode(self.float(old) + self.float(value)),
            "fmul" => self.encode(self.float(old) * self.float(value)),
            "fmin" => self.encode(self.float(old).min(self.float(value))),
            "fmax" => self.encode(self.float(old).max(self.float(value))),
            _ => panic!("no model of {op}"),
        };
        result & self.mask()
    }

    pub fn identity(self, op: &str) -> u64 {
        match op {
            "mul" | "fmul" => self.encode(1.0),
            "and" | "umin" => self.mask(),
            "smin" => self.mask() >> 1,
            "smax" => 1 << (self.bits() - 1),
            "fmin" => self.encode(f64::INFINITY),
            "fmax" => self.encode(f64::NEG_INFINITY),
            _ => 0,
        }
    }
}

/// Each integer operation with each integer type, and each float one with each float type.
pub fn typed(ops: &'static str) -> impl Iterator<Item = (&'static str, Scalar)> {
    ops.split(' ').flat_map(|op| {
        let types: &[Scalar] = if op.starts_with('f') { &FLOATS } else { &INTEGERS };
        types.iter().map(move |&ty| (op, ty))
    })
}
