//! Dot products.

use fastrand::Rng;

use super::number::Number;
use super::{Compiler, RESULT, empty_rows, expect, get, kernel, put};

pub fn check(compiler: Compiler, rng: &mut Rng) {
    for (gpus, name, types) in [
        ("gfx950 gfx1100 gfx1201", "fdot2.f32.bf16", "f32 bf16 bf16"),
        ("gfx1100 gfx1201", "fdot2.f16.f16", "f16 f16 f16"),
        ("gfx1100 gfx1201", "fdot2.bf16.bf16", "bf16 bf16 bf16"),
        ("gfx1201", "dot4.f32.fp8.fp8", "f32 fp8 fp8"),
        ("gfx1201", "dot4.f32.fp8.bf8", "f32 fp8 bf8"),
        ("gfx1201", "dot4.f32.bf8.fp8", "f32 bf8 fp8"),
        ("gfx1201", "dot4.f32.bf8.bf8", "f32 bf8 bf8"),
    ] {
        gpus.split(' ').for_each(|gpu| floats(compiler, gpu, name, types, rng));
    }
    // LLVM 22 cannot select this one.
    if compiler == Compiler::Ours {
        floats(compiler, "gfx950", "fdot2c.f32.bf16", "f32 bf16 bf16", rng);
    }
    for (count, clamps) in [(4, false), (4, true), (8, false), (8, true)] {
        for gpu in ["gfx942", "gfx1100"] {
            let call = |sign| format!("{sign}dot{count}(i32 %a, i32 %b, i32 %c, i1 {clamps})");
            integers(compiler, gpu, &call("s"), count, [true; 3], clamps, rng);
            integers(compiler, gpu, &call("u"), count, [false; 3], clamps, rng);
        }
        for [left, right] in [[true, false], [false, true], [false, false]] {
            let call =
                format!("sudot{count}(i1 {left}, i32 %a, i1 {right}, i32 %b, i32 %c, i1 {clamps})");
            integers(compiler, "gfx1201", &call, count, [left, right, true], clamps, rng);
        }
    }
}

fn floats(compiler: Compiler, gpu: &str, name: &str, types: &str, rng: &mut Rng) {
    let types: Vec<_> = types.split(' ').map(|name| Number::new(name, gpu)).collect();
    let (sum, count, mut rows) = (types[0], 32 / types[1].bits(), empty_rows(gpu));
    for row in &mut rows {
        let mut draw = |slot: usize, index, number: Number| {
            let value = f64::from(rng.i32(1..8) * [1, -1][rng.usize(..2)]);
            put(&mut row[slot], index, number.bits(), number.encode(value));
            value
        };
        let products: f64 =
            (0..count).map(|at| draw(0, at, types[1]) * draw(1, at, types[2])).sum();
        let total = products + draw(2, 0, sum);
        put(&mut row[RESULT], 0, sum.bits(), sum.encode(total));
    }
    let (factor, sum) = (types[1].llvm(count), sum.llvm(1));
    let clamp = if name.ends_with("f32.bf16") { ", i1 false" } else { "" };
    let call =
        format!("%r = call {sum} @llvm.amdgcn.{name}({factor} %a, {factor} %b, {sum} %c{clamp})");
    expect(compiler, gpu, &kernel(&[&factor, &factor, &sum], &sum, &call), rows);
}

/// `signs` are those of the factors and of the sum.
fn integers(
    compiler: Compiler,
    gpu: &str,
    call: &str,
    count: usize,
    signs: [bool; 3],
    clamps: bool,
    rng: &mut Rng,
) {
    let mut rows = empty_rows(gpu);
    for row in &mut rows {
        // Sums start near where they wrap.
        let addend = (rng.u32(..2) << 31).wrapping_add_signed(rng.i32(-99..99));
        for (slot, word) in [rng.u32(..), rng.u32(..), addend].into_iter().enumerate() {
            put(&mut row[slot], 0, 32, word.into());
        }
        let value = |slot: usize, index, bits| {
            let value = get(&row[slot], index, bits) as i64;
            if signs[slot] { value << (64 - bits) >> (64 - bits) } else { value }
        };
        let products: i64 =
            (0..count).map(|at| value(0, at, 32 / count) * value(1, at, 32 / count)).sum();
        let (total, least) =
            (products + value(2, 0, 32), i64::from(signs[2]) * i64::from(i32::MIN));
        let total = if clamps { total.clamp(least, least + i64::from(u32::MAX)) } else { total };
        put(&mut row[RESULT], 0, 32, total as u64);
    }
    expect(
        compiler,
        gpu,
        &kernel(&["i32"; 3], "i32", &format!("%r = call i32 @llvm.amdgcn.{call}")),
        rows,
    );
}
