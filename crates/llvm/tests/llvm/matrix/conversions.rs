//! Conversions to and from small floats, and gfx950's packed ones to 16 bits.

use fastrand::Rng;

use super::number::Number;
use super::{Compiler, RESULT, Row, empty_rows, expect, get, kernel, put, results};

pub fn check(compiler: Compiler, rng: &mut Rng) {
    let mut check = |gpu, name: String| Conversion::new(gpu, &name).check(compiler, rng);
    for (gpu, small) in
        ["gfx942", "gfx950", "gfx1201"].into_iter().flat_map(|gpu| [(gpu, "fp8"), (gpu, "bf8")])
    {
        for pattern in ["f32.S", "pk.f32.S", "pk.S.f32", "sr.S.f32"] {
            check(gpu, pattern.replace('S', small));
        }
    }
    for name in [
        "sr.f16.f32",
        "sr.bf16.f32",
        "scalef32.f32.fp8",
        "scalef32.f32.bf8",
        "scalef32.f16.fp8",
        "scalef32.f16.bf8",
    ] {
        check("gfx950", name.into());
    }
    for wide in ["f32", "f16", "bf16"] {
        for (small, random) in [("fp8", "sr"), ("bf8", "sr"), ("fp4", "sr.pk")] {
            check("gfx950", format!("scalef32.pk.{wide}.{small}"));
            check("gfx950", format!("scalef32.pk.{small}.{wide}"));
            check("gfx950", format!("scalef32.{random}.{small}.{wide}"));
        }
    }
    for name in ["f16", "bf16"] {
        packed_truncation(compiler, Number::new(name, "gfx950"), rng);
    }
}

/// `%a` is the value, `%b` a second one or random bits, `%c` the scale, and `%d` what the result
/// goes into.
struct Conversion<'a> {
    gpu: &'a str,
    name: &'a str,
    to: Number<'a>,
    from: Number<'a>,
    count: usize,
    is_scaled: bool,
    is_random: bool,
}

impl<'a> Conversion<'a> {
    fn new(gpu: &'a str, name: &'a str) -> Self {
        let words: Vec<_> = name.split('.').collect();
        let [to, from] = [2, 1].map(|back| Number::new(words[words.len() - back], gpu));
        let [is_scaled, is_random, is_pair] =
            ["scalef32", "sr", "pk"].map(|word| words.contains(&word));
        Self { gpu, name, to, from, count: 1 + usize::from(is_pair), is_scaled, is_random }
    }

    fn has_two_sources(&self) -> bool {
        self.count == 2 && self.from.bits() == 32 && !self.is_random
    }

    /// How many parts the source's register has, and the result's.
    fn parts(&self) -> [usize; 2] {
        let parts = |number: Number| (32 / (self.count * number.bits())).max(1);
        [if self.from.bits() <= 8 { parts(self.from) } else { 1 }, parts(self.to)]
    }

    /// Takes every pair of parts in turn, and gives a result for each.
    fn text(&self) -> String {
        let [sources, parts] = self.parts();
        let value = self.from.llvm(if self.has_two_sources() { 1 } else { self.count });
        let result = match (self.to.bits(), parts) {
            (16, _) => self.to.llvm(2),
            (8, 2) if self.is_scaled => "<2 x i16>".into(),
            _ => self.to.llvm(self.count),
        };
        let second = if self.is_random { "i32" } else { "float" };
        let mut arguments = vec![format!("{value} %a")];
        arguments
            .extend((self.is_random || self.has_two_sources()).then(|| format!("{second} %b")));
        arguments.extend(self.is_scaled.then(|| "float %c".into()));
        if parts > 1 {
            let is_first = self.is_scaled || self.to.bits() == 16;
            arguments.insert(if is_first { 0 } else { arguments.len() }, format!("{result} %d"));
        }
        let constant = |count, number| match count {
            1 => String::new(),
            2 => format!(", i1 {}", number == 1),
            _ => format!(", i32 {number}"),
        };
        let (all, last) = (format!("[{} x {result}]", sources * parts), sources * parts - 1);
        let step = |turn: usize| {
            let constants = constant(sources, turn / parts) + &constant(parts, turn % parts);
            let before = if turn == 0 { "poison".into() } else { format!("%r{}", turn - 1) };
            format!(
                "%x{turn} = call {result} @llvm.amdgcn.cvt.{}({}{constants})
                 %r{} = insertvalue {all} {before}, {result} %x{turn}, {turn}\n",
                self.name,
                arguments.join(", "),
                if turn == last { String::new() } else { turn.to_string() },
            )
        };
        kernel(&[&value, second, "float", &result], &all, &(0..=last).map(step).collect::<String>())
    }

    fn random_row(&self, row: &mut Row, rng: &mut Rng) {
        row.iter_mut().take(4).for_each(|slot| slot[..8].fill_with(|| rng.u8(..)));
        put(&mut row[2], 0, 32, u64::from(rng.u32(124..130) << 23 | rng.u32(..1 << 23)));
        for at in (0..self.count).filter(|_| self.from.bits() > 8) {
            // Near the result's range, and with few enough bits that some are ties.
            let (least, most) = (
                self.to.finite(1).log2().max(-20.0),
                self.to.finite(self.to.largest()).log2().min(20.0),
            );
            let magnitude =
                f64::from(rng.u32(32..64)) * 2f64.powi(rng.i32(least as i32 - 7..most as i32 - 2));
            let noise = rng.u64(..1 << (self.from.bits() / 2))
                * u64::from(self.from.bits() == 32 && rng.bool());
            let bits = (self.from.below(magnitude) + noise) | (rng.u64(..2) * self.from.sign());
            let (slot, index) = if self.has_two_sources() { (at, 0) } else { (0, at) };
            put(&mut row[slot], index, self.from.bits(), bits);
        }
    }

    fn expected(&self, row: &Row, part: usize, at: usize) -> f64 {
        let (slot, index) =
            if self.has_two_sources() { (at, 0) } else { (0, part * self.count + at) };
        let value = self.from.decode(get(&row[slot], index, self.from.bits()));
        let exponent = if self.is_scaled { (get(&row[2], 0, 32) >> 23) as i32 - 127 } else { 0 };
        let value =
            value * 2f64.powi(if self.to.bits() < self.from.bits() { -exponent } else { exponent });
        let random = get(&row[1], 0, 32) as u32;
        let random = if at == 0 { random } else { (random << 1) ^ ((random >> 31) * 197) };
        round(self.to, value, self.is_random.then_some(random))
    }

    fn check(&self, compiler: Compiler, rng: &mut Rng) {
        let (text, mut rows, [sources, parts]) = (self.text(), empty_rows(self.gpu), self.parts());
        rows.iter_mut().for_each(|row| self.random_row(row, rng));
        let (bits, per_result) = (self.to.bits(), parts * self.count);
        for (row, result) in rows.iter().zip(results(compiler, self.gpu, &text, &rows)) {
            for index in 0..sources * parts * per_result {
                let (turn, within, found) =
                    (index / per_result, index % per_result, get(&result, index, bits));
                if within / self.count != turn % parts {
                    // LLVM 22 forgets the old value in these.
                    let is_lost = compiler == Compiler::Llvm && self.name.contains("sr.pk");
                    assert!(is_lost || found == get(&row[3], within, bits), "{}: {text}", self.gpu);
                    continue;
                }
                let (found, expected) =
                    (self.to.decode(found), self.expected(row, turn / parts, within % self.count));
                let inputs = [0, 1, 2].map(|slot| get(&row[slot], 0, 64));
                assert!(
                    found == expected || found.is_nan() && expected.is_nan(),
                    "{} on {}, {inputs:x?}: element {index} is {found}, not {expected}",
                    self.name,
                    self.gpu
                );
            }
        }
    }
}

/// Chooses between the neighbours. What is too large is infinite, or else NaN, or else the largest.
fn round(to: Number, value: f64, random: Option<u32>) -> f64 {
    let magnitude = value.abs();
    let below = to.below(magnitude).min(to.largest());
    let low = to.finite(below);
    let step =
        if below == to.largest() { low - to.finite(below - 1) } else { to.finite(below + 1) - low };
    let fraction = (magnitude - low) / step;
    let goes_up = match random {
        Some(random) => fraction + f64::from(random) / 2f64.powi(32) >= 1.0,
        None => fraction > 0.5 || fraction == 0.5 && below % 2 == 1,
    };
    let code = below + u64::from(goes_up);
    let rounded = if to.name == "fp4" { to.finite(code.min(7)) } else { to.decode(code) };
    if value.is_nan() { value } else { rounded.copysign(value) }
}

fn packed_truncation(compiler: Compiler, to: Number, rng: &mut Rng) {
    let (mut rows, ty) = (empty_rows("gfx950"), to.llvm(4));
    for row in &mut rows {
        for index in 0..4 {
            let value = rng.f32() * 2000.0 - 1000.0;
            put(&mut row[0], index, 32, value.to_bits().into());
            put(&mut row[RESULT], index, 16, to.encode(round(to, value.into(), None)));
        }
    }
    let text = kernel(&["<4 x float>"], &ty, &format!("%r = fptrunc <4 x float> %a to {ty}"));
    expect(compiler, "gfx950", &text, rows);
}
