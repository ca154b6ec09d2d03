//! The lane layouts here are those of AMD's manuals, stated apart from the emulator's.

use crate::number::Scalar;
use crate::{Bench, FIELD, LANES};

/// Which row and column of the result an element of a lane is.
type Layout = fn(usize, usize) -> (usize, usize);

const RDNA3: Layout = |lane, element| (2 * element + lane / 16, lane % 16);
const RDNA4: Layout = |lane, element| (8 * (lane / 16) + element, lane % 16);
const CDNA_16: Layout = |lane, element| (4 * (lane / 16) + element, lane % 16);
const CDNA_32: Layout =
    |lane, element| (8 * (element / 4) + 4 * (lane / 32) + element % 4, lane % 32);

fn put(field: &mut [u8; FIELD], kind: &'static str, index: usize, value: i32) {
    let (bits, size) = match kind {
        "bf16" => (Scalar("f32").encode(value.into()) >> 16, 2),
        "iu8" => (value as u64, 1),
        _ => (Scalar(kind).encode(value.into()), Scalar(kind).bits() as usize / 8),
    };
    field[index * size..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
}

/// Applies the operation twice in a row, so that a result feeds the next one.
fn check(gpu: &'static str, name: &'static str, input: &str, output: &str, layout: Layout) {
    let [_, sum_kind, shape, kind] = name.split('_').collect::<Vec<_>>()[..] else {
        panic!("{name}")
    };
    let shape: Vec<usize> = shape.split('x').map(|size| size.parse().unwrap()).collect();
    let count = |ty: &str| ty.split_once('x').map_or(1, |(_, lanes)| lanes.parse().unwrap());
    let (side, depth, mut bench) = (shape[0], shape[2], Bench::new(&[gpu]));
    let (flag_types, flags) =
        if kind == "iu8" { (", i32, i32, i32", ", v20, v20, v21") } else { ("", "") };
    let declaration = format!("fn0 = %{name}({input}, {input}, {output}{flag_types}) -> {output}");
    let body = format!(
        "v20 = iconst.i32 1\nv21 = iconst.i32 0
         v22 = call fn0(v1, v2, v3{flags})\nv99 = call fn0(v1, v2, v22{flags})"
    );
    for _ in 0..2 {
        let mut kernel = bench.load(&declaration, &[input, input, output], &body);
        let mut random = |rows, columns| -> Vec<Vec<i32>> {
            (0..rows).map(|_| (0..columns).map(|_| bench.rng.i32(-2..=2)).collect()).collect()
        };
        let (left, right, addend) = (random(side, depth), random(side, depth), random(side, side));
        let results = side * side / kernel.wave_size;
        // RDNA3 keeps each 16-bit result in a dword of its own.
        let stride = count(output) / results;
        let (mut rows, mut expected) = (vec![[[0; FIELD]; 4]; LANES], vec![[0; FIELD]; LANES]);
        for (index, row) in rows.iter_mut().enumerate() {
            let lane = index % kernel.wave_size;
            for element in 0..count(input) {
                let inner = (lane / side * count(input) + element) % depth;
                put(&mut row[0], kind, element, left[lane % side][inner]);
                put(&mut row[1], kind, element, right[lane % side][inner]);
            }
            for element in 0..results {
                let (down, across) = layout(lane, element);
                let product: i32 = left[down].iter().zip(&right[across]).map(|(a, b)| a * b).sum();
                put(&mut row[2], sum_kind, stride * element, addend[down][across]);
                put(
                    &mut expected[index],
                    sum_kind,
                    stride * element,
                    addend[down][across] + 2 * product,
                );
            }
        }
        kernel.run_rows(u64::MAX, &mut rows);
        let found: Vec<_> = rows.iter().map(|row| row[3]).collect();
        assert!(found == expected, "{}{:?}, not {:?}", kernel.description, found[1], expected[1]);
    }
}

#[test]
fn wmma() {
    for (name, rdna3, rdna4) in [
        ("wmma_f32_16x16x16_f16", ("f16x16", "f32x8"), ("f16x8", "f32x8")),
        ("wmma_f32_16x16x16_bf16", ("i16x16", "f32x8"), ("i16x8", "f32x8")),
        ("wmma_f16_16x16x16_f16", ("f16x16", "f16x16"), ("f16x8", "f16x8")),
        ("wmma_bf16_16x16x16_bf16", ("i16x16", "i16x16"), ("i16x8", "i16x8")),
        ("wmma_i32_16x16x16_iu8", ("i8x16", "i32x8"), ("i8x8", "i32x8")),
    ] {
        check("gfx1100", name, rdna3.0, rdna3.1, RDNA3);
        check("gfx1201", name, rdna4.0, rdna4.1, RDNA4);
    }
}

#[test]
fn mfma() {
    for (gpu, small, large, input, sum) in [
        ("gfx942", "mfma_f32_16x16x4_f32", "mfma_f32_32x32x2_f32", "f32", "f32"),
        ("gfx942", "mfma_f32_16x16x16_f16", "mfma_f32_32x32x8_f16", "f16x4", "f32"),
        ("gfx90a", "mfma_f32_16x16x16_bf16", "mfma_f32_32x32x8_bf16", "i16x4", "f32"),
        ("gfx950", "mfma_f32_16x16x32_f16", "mfma_f32_32x32x16_f16", "f16x8", "f32"),
        ("gfx950", "mfma_f32_16x16x32_bf16", "mfma_f32_32x32x16_bf16", "i16x8", "f32"),
        ("gfx90a", "mfma_i32_16x16x16_i8", "mfma_i32_32x32x8_i8", "i8x4", "i32"),
        ("gfx942", "mfma_i32_16x16x32_i8", "mfma_i32_32x32x16_i8", "i8x8", "i32"),
    ] {
        check(gpu, small, input, &format!("{sum}x4"), CDNA_16);
        check(gpu, large, input, &format!("{sum}x16"), CDNA_32);
    }
}
