//! Whatever passes through a third type must still round once. The inputs lie at and next to the
//! halfway points, and the reference rounds an exact integer.

use crate::harness::{GPUS, compile, run};

#[derive(Clone, Copy)]
struct Format {
    name: &'static str,
    bits: u32,
    /// With the implicit one.
    digits: u32,
}

const HALF: Format = Format { name: "half", bits: 16, digits: 11 };
const BFLOAT: Format = Format { name: "bfloat", bits: 16, digits: 8 };
const FLOAT: Format = Format { name: "float", bits: 32, digits: 24 };
const DOUBLE: Format = Format { name: "double", bits: 64, digits: 53 };
const LANES: usize = 128;

impl Format {
    fn bias(self) -> i32 {
        (1 << (self.bits - self.digits - 1)) - 1
    }

    /// The encoding of the float nearest to `±magnitude * 2^scale`.
    fn round(self, negative: bool, magnitude: u128, scale: i32) -> u128 {
        let sign = u128::from(negative) << (self.bits - 1);
        let Some(top) = magnitude.checked_ilog2() else { return sign };
        let exponent = (top as i32 + scale).max(1 - self.bias());
        let significand = match exponent - (self.digits as i32 - 1) - scale {
            dropped @ ..=0 => magnitude << -dropped,
            dropped => {
                let (kept, rest) = (magnitude >> dropped, magnitude & ((1 << dropped) - 1));
                kept + u128::from(rest + (kept & 1) > 1 << (dropped - 1))
            }
        };
        let biased = |exponent: i32| ((exponent + self.bias()) as u128) << (self.digits - 1);
        sign | (biased(exponent - 1) + significand).min(biased(self.bias() + 1))
    }
}

/// A number of `length` bits that is halfway between two of `digits` bits, or one away from that.
fn near_halfway(random: &mut fastrand::Rng, length: u32, digits: u32) -> u128 {
    let number = (random.u128(..) | 1 << 127) >> (128 - length);
    let Some(below @ 1..) = length.checked_sub(digits + 1) else { return number };
    ((number >> below | 1) << below).wrapping_add_signed(random.i128(-1..=1))
}

/// Each lane replaces its 16 bytes at `%p` with `%y`, which `body` computes from them.
fn assert_maps(body: &str, result: &str, cases: &[(u128, u128)]) {
    let text = format!(
        "define amdgpu_kernel void @main(ptr addrspace(1) %buffer) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %p = getelementptr i128, ptr addrspace(1) %buffer, i32 %id
           {body}
           store i128 0, ptr addrspace(1) %p
           store {result} %y, ptr addrspace(1) %p
           ret void
         }}"
    );
    let buffer: Vec<_> = cases.iter().flat_map(|case| case.0.to_le_bytes()).collect();
    for gpu in GPUS {
        let found = run(&compile(&text, gpu), gpu, cases.len() as u32, &buffer, &[]);
        for (&found, (input, expected)) in found.as_chunks().0.iter().zip(cases) {
            assert_eq!(u128::from_le_bytes(found), *expected, "{gpu}: {input:#x} in {body}");
        }
    }
}

fn cast(op: &str, from: &str, to: Format) -> String {
    format!("%x = load {from}, ptr addrspace(1) %p\n%y = {op} {from} %x to {}", to.name)
}

#[test]
fn integers_round_once() {
    let mut random = fastrand::Rng::with_seed(1);
    for bits in [16, 25, 32, 54, 64, 100, 128] {
        let ones = u128::MAX >> (128 - bits);
        for to in [HALF, BFLOAT, FLOAT, DOUBLE] {
            for (op, signed) in [("uitofp", false), ("sitofp", true)] {
                let mut inputs = vec![0, ones, ones / 2, ones / 2 + 1];
                inputs.resize_with(LANES, || {
                    let length = random.u32(1..=bits - u32::from(signed));
                    let magnitude = near_halfway(&mut random, length, to.digits);
                    if signed && random.bool() {
                        magnitude.wrapping_neg() & ones
                    } else {
                        magnitude
                    }
                });
                let case = |input: u128| {
                    let negative = signed && input > ones / 2;
                    let magnitude = if negative { input.wrapping_neg() & ones } else { input };
                    (input, to.round(negative, magnitude, 0))
                };
                let cases: Vec<_> = inputs.into_iter().map(case).collect();
                assert_maps(&cast(op, &format!("i{bits}"), to), to.name, &cases);
            }
        }
    }
}

#[test]
fn floats_narrow_once() {
    let mut random = fastrand::Rng::with_seed(2);
    for (from, to) in
        [(DOUBLE, HALF), (DOUBLE, BFLOAT), (DOUBLE, FLOAT), (FLOAT, HALF), (FLOAT, BFLOAT)]
    {
        let case = |_| {
            // Every other one is denormal in the narrow type, and so has fewer digits.
            let lost = if random.bool() && from.bias() > to.bias() {
                random.u32(1..=to.digits)
            } else {
                0
            };
            let exponent = match lost {
                0 => random.i32(1 - to.bias()..=to.bias()),
                _ => 1 - to.bias() - lost as i32,
            };
            let magnitude = near_halfway(&mut random, from.digits, to.digits - lost);
            let (negative, scale) = (random.bool(), exponent + 1 - from.digits as i32);
            (from.round(negative, magnitude, scale), to.round(negative, magnitude, scale))
        };
        assert_maps(
            &cast("fptrunc", from.name, to),
            to.name,
            &(0..LANES).map(case).collect::<Vec<_>>(),
        );
    }
}

#[test]
fn a_fused_product_and_sum_of_16_bits_round_once() {
    let mut random = fastrand::Rng::with_seed(3);
    for format @ Format { name, digits, .. } in [HALF, BFLOAT] {
        let case = |_| {
            // Three times an odd significand is often halfway, so that the least addend decides.
            let (a, b) =
                (random.i128(1 << (digits - 1)..1 << digits) | 1, [3, -3][random.usize(..2)]);
            let (c, shift) = (random.i128(-3..=3), random.i32(0..=(2 * format.bias()).min(60) - 6));
            let encode =
                |number: i128, scale| format.round(number < 0, number.unsigned_abs(), scale);
            let operands = encode(a, 0) | encode(b, 0) << 16 | encode(c, -shift) << 32;
            (operands, encode(((a * b) << shift) + c, -shift))
        };
        let body = format!(
            "%x = load <3 x {name}>, ptr addrspace(1) %p
             %a = extractelement <3 x {name}> %x, i32 0
             %b = extractelement <3 x {name}> %x, i32 1
             %c = extractelement <3 x {name}> %x, i32 2
             %y = call {name} @llvm.fma({name} %a, {name} %b, {name} %c)"
        );
        assert_maps(&body, name, &(0..LANES).map(case).collect::<Vec<_>>());
    }
}

#[test]
fn a_large_exponent_stays_odd() {
    for format @ Format { name, .. } in [HALF, BFLOAT, FLOAT] {
        let body = format!(
            "%n = load i32, ptr addrspace(1) %p\n%y = call {name} @llvm.powi({name} -1.0, i32 %n)"
        );
        let cases = [0, 3, 2048, 2049, (1 << 24) + 1, i32::MAX, i32::MIN, -2049]
            .map(|n: i32| (u128::from(n as u32), format.round(n % 2 != 0, 1, 0)));
        assert_maps(&body, name, &cases);
    }
}
