//! Every dense MFMA and WMMA. The layouts go from an element to its place, as AMD's Matrix Instruction
//! Calculator states them, where the emulator goes the other way.

use fastrand::Rng;

use super::number::Number;
use super::{Compiler, RESULT, Row, empty_rows, expect, kernel, put};

const CDNA: &str = "gfx90a gfx942 gfx950";
const EIGHT_BITS: &str = "fp8.fp8 fp8.bf8 bf8.fp8 bf8.bf8";

/// GPUs, the start of some intrinsics' names, their ends, and their blocks.
const MFMA: &[(&str, &str, &str, usize)] = &[
    (
        CDNA,
        "f32.",
        "16x16x4f32 32x32x2f32 16x16x16f16 32x32x8f16 16x16x16bf16.1k 32x32x8bf16.1k",
        1,
    ),
    (CDNA, "f32.32x32x", "1f32 4f16 4bf16.1k", 2),
    (CDNA, "f32.16x16x", "1f32 4f16 4bf16.1k", 4),
    (CDNA, "f32.4x4x", "1f32 4f16 4bf16.1k", 16),
    (CDNA, "i32.", "32x32x4i8", 2),
    (CDNA, "", "i32.16x16x4i8 f64.4x4x4f64", 4),
    (CDNA, "i32.", "4x4x4i8", 16),
    (CDNA, "f64.", "16x16x4f64", 1),
    ("gfx90a", "", "i32.16x16x16i8 i32.32x32x8i8 f32.16x16x8bf16 f32.32x32x4bf16", 1),
    ("gfx90a", "f32.", "32x32x2bf16", 2),
    ("gfx90a", "f32.", "16x16x2bf16", 4),
    ("gfx90a", "f32.", "4x4x2bf16", 16),
    ("gfx942", "f32.", "16x16x8.xf32 32x32x4.xf32", 1),
    ("gfx942 gfx950", "i32.", "16x16x32.i8 32x32x16.i8", 1),
    ("gfx942 gfx950", "f32.16x16x32.", EIGHT_BITS, 1),
    ("gfx942 gfx950", "f32.32x32x16.", EIGHT_BITS, 1),
    ("gfx950", "f32.", "16x16x32.f16 32x32x16.f16 16x16x32.bf16 32x32x16.bf16", 1),
    ("gfx950", "i32.", "16x16x64.i8 32x32x32.i8", 1),
];

const WMMA: &[(&str, &str, &str)] = &[
    ("gfx1100 gfx1201", "f32.16x16x16.", "f16 bf16"),
    ("gfx1100 gfx1201", "i32.16x16x16.", "iu8 iu4"),
    ("gfx1201", "", "f16.16x16x16.f16 bf16.16x16x16.bf16"),
    ("gfx1151", "", "f16.16x16x16.f16.tied bf16.16x16x16.bf16.tied"),
    ("gfx1201", "i32.", "16x16x32.iu4"),
    ("gfx1201", "f32.16x16x16.", EIGHT_BITS),
];

#[derive(Clone, Copy)]
struct Product<'a> {
    gpu: &'a str,
    side: usize,
    terms: usize,
    blocks: usize,
    factors: [Number<'a>; 2],
    sum: Number<'a>,
    /// `cbsz`, `abid` and `blgp`.
    broadcasts: [usize; 3],
    /// Of A, B and C.
    signs: [f64; 3],
    is_unsigned: [bool; 2],
    /// The bytes of `%d` and `%e` that are scales.
    scale_bytes: Option<[usize; 2]>,
    high_halves: bool,
}

impl<'a> Product<'a> {
    fn new(gpu: &'a str, name: &'a str, blocks: usize) -> Self {
        let (sum, rest) =
            name.trim_end_matches(".1k").trim_end_matches(".tied").split_once('.').unwrap();
        let (shape, factors) = rest.split_at(rest.find(['.', 'f', 'b', 'i']).unwrap());
        let shape: Vec<usize> = shape.split('x').map(|size| size.parse().unwrap()).collect();
        let factors = factors.trim_start_matches('.');
        let (left, right) = factors.split_once('.').unwrap_or((factors, factors));
        Self {
            gpu,
            side: shape[0],
            terms: shape[2],
            blocks,
            factors: [left, right].map(|name| Number::new(name, gpu)),
            sum: Number::new(sum, gpu),
            broadcasts: [0; 3],
            signs: [1.0; 3],
            is_unsigned: [false; 2],
            scale_bytes: None,
            high_halves: false,
        }
    }

    fn is_rdna3(self) -> bool {
        self.gpu.starts_with("gfx11")
    }

    /// How many factors a lane has of each matrix, and how many places for sums.
    fn counts(self) -> (usize, usize) {
        match self.gpu {
            _ if self.is_rdna3() => (self.terms, 256 / self.sum.bits()),
            "gfx1201" => (self.terms / 2, 8),
            _ => (
                self.side * self.terms * self.blocks / 64,
                self.side * self.side * self.blocks / 64,
            ),
        }
    }

    /// The lane and the position in it of `A[line][term]`, or of `B[term][line]`.
    fn factor_place(self, which: usize, block: usize, line: usize, term: usize) -> (usize, usize) {
        let (count, lines) = (self.counts().0, self.side * self.blocks);
        match (self.factors[which].bits(), count) {
            (16, 8) if self.gpu == "gfx1201" => (term / 4 % 2 * 16 + line, term / 8 * 4 + term % 4),
            (8, 32) => (term / 16 * lines % 64 + line, term / (self.terms / 2) * 16 + term % 16),
            _ => (term / count * lines + block * self.side + line, term % count),
        }
    }

    fn sum_place(self, block: usize, row: usize, column: usize) -> (usize, usize) {
        match (self.gpu, self.sum.bits(), self.side) {
            (_, 16, _) if self.is_rdna3() => {
                (row % 2 * 16 + column, row / 2 * 2 + usize::from(self.high_halves))
            }
            _ if self.is_rdna3() => (row % 2 * 16 + column, row / 2),
            ("gfx1201", ..) => (row / 8 * 16 + column, row % 8),
            (_, 64, 4) => (16 * row + 4 * block + column, 0),
            (_, 64, _) => (row % 4 * 16 + column, row / 4),
            (_, _, 4) => (4 * block + column, row),
            (_, _, 16) => (row / 4 * 16 + column, 4 * block + row % 4),
            _ => (row / 4 % 2 * 32 + column, 16 * block + row / 8 * 4 + row % 4),
        }
    }

    /// Random inputs, with the result of adding their product twice.
    fn rows(self, rng: &mut Rng) -> Vec<Row> {
        let mut rows = empty_rows(self.gpu);
        let mut values = vec![[[0.0; 32]; 2]; 64];
        for (lane, row) in rows.iter_mut().enumerate() {
            for (which, number) in self.factors.into_iter().enumerate() {
                let range = if self.is_unsigned[which] { 7..=9 } else { -2..=2 };
                values[lane][which] = if self.is_rdna3() && lane >= 16 {
                    values[lane - 16][which]
                } else {
                    std::array::from_fn(|_| rng.i32(range.clone()).into())
                };
                for (index, &value) in values[lane][which][..self.counts().0].iter().enumerate() {
                    put(&mut row[which], index, number.bits(), number.encode(value));
                }
                row[3 + which][..4].fill_with(|| rng.u8(125..130));
            }
        }
        let [cbsz, abid, blgp] = self.broadcasts;
        let factor = |rows: &[Row], which: usize, block, line, term: usize| {
            let (lane, index) = self.factor_place(which, block, line, term);
            let patterns = [lane, lane % 32, lane | 32, (lane + 16) % 64];
            let stand_in = patterns.get(blgp).copied().unwrap_or(blgp % 4 * 16 + lane % 16);
            let scale = self
                .scale_bytes
                .map_or(127, |bytes| rows[term / 32 * self.side + line][3 + which][bytes[which]]);
            values[[lane, stand_in][which]][which][index]
                * self.signs[which]
                * 2f64.powi(i32::from(scale) - 127)
        };
        for (block, row) in
            (0..self.blocks * self.side).map(|line| (line / self.side, line % self.side))
        {
            let shared = block - block % (1 << cbsz) + abid;
            for column in 0..self.side {
                let term = |term| {
                    factor(&rows, 0, shared, row, term) * factor(&rows, 1, block, column, term)
                };
                let (product, addend) =
                    ((0..self.terms).map(term).sum::<f64>(), rng.i32(-9..=9).into());
                let result = (0..2).fold(addend, |sum, _| sum * self.signs[2] + product);
                let (lane, index) = self.sum_place(block, row, column);
                put(&mut rows[lane][2], index, self.sum.bits(), self.sum.encode(addend));
                put(&mut rows[lane][RESULT], index, self.sum.bits(), self.sum.encode(result));
            }
        }
        rows
    }

    /// The types of A, B and C, as most intrinsics have them.
    fn types(self) -> [String; 3] {
        let (factors, sums) = self.counts();
        let types =
            [self.factors[0].llvm(factors), self.factors[1].llvm(factors), self.sum.llvm(sums)];
        types.map(|ty| match self.gpu {
            "gfx950" if ty == "<8 x bfloat>" => ty,
            _ if ty == "<2 x i32>" && self.gpu.starts_with("gfx9") => "i64".into(),
            _ => ty.replace("bfloat", "i16"),
        })
    }

    /// In `call`, `A`, `B` and `C` stand for the matrices.
    fn check(self, compiler: Compiler, call: &str, rows: Vec<Row>) {
        let [a, b, c] = &self.types();
        let call = call.replace('A', &format!("{a} %a")).replace('B', &format!("{b} %b"));
        let step = |from, to| {
            format!(
                "%{to} = call {c} @llvm.amdgcn.{}\n",
                call.replace('C', &format!("{c} %{from}"))
            )
        };
        let text = kernel(&[a, b, c, "i32", "i32"], c, &(step("c", "once") + &step("once", "r")));
        expect(compiler, self.gpu, &text, rows);
    }
}

fn names<'a>(
    gpus: &'a str,
    start: &'a str,
    ends: &'a str,
) -> impl Iterator<Item = (&'a str, String)> {
    gpus.split(' ')
        .flat_map(move |gpu| ends.split(' ').map(move |end| (gpu, format!("{start}{end}"))))
}

pub fn check(compiler: Compiler, rng: &mut Rng) {
    for &(gpus, start, ends, blocks) in MFMA {
        names(gpus, start, ends)
            .for_each(|(gpu, name)| mfma(compiler, Product::new(gpu, &name, blocks), &name, rng));
    }
    for &(gpus, start, ends) in WMMA {
        names(gpus, start, ends)
            .for_each(|(gpu, name)| wmma(compiler, Product::new(gpu, &name, 1), &name, rng));
    }
    for (turn, left) in (0..10).zip((0..5).cycle()) {
        scaled(compiler, turn / 5 == 0, [left, (2 * left + turn / 5) % 5], turn % 3 != 0, rng);
    }
}

fn mfma(compiler: Compiler, mut product: Product, name: &str, rng: &mut Rng) {
    let (element, is_first) = (product.factors[0].name, product.gpu == "gfx90a");
    let cbsz = rng.usize(..=product.blocks.ilog2() as usize);
    let mut fields = [cbsz, rng.usize(..1 << cbsz), rng.usize(..8)];
    if element == "f64" {
        fields = [0, 0, if is_first { 0 } else { fields[2] }];
        product.signs = [1, 2, 4].map(|bit| if fields[2] & bit == 0 { 1.0 } else { -1.0 });
    } else if is_first || product.blocks > 1 || element == "f32" {
        product.broadcasts = fields;
    } else {
        fields = [0; 3];
    }
    let [cbsz, abid, blgp] = fields;
    product.check(
        compiler,
        &format!("mfma.{name}(A, B, C, i32 {cbsz}, i32 {abid}, i32 {blgp})"),
        product.rows(rng),
    );
}

fn wmma(compiler: Compiler, mut product: Product, name: &str, rng: &mut Rng) {
    let is_tied = name.ends_with("tied");
    product.high_halves = is_tied && product.sum.name == "bf16";
    let arguments = match product.sum.name {
        "i32" => {
            product.is_unsigned = [rng.bool(), rng.bool()];
            let [left, right] = product.is_unsigned.map(|is_unsigned| !is_unsigned);
            format!("i1 {left}, A, i1 {right}, B, C, i1 {}", rng.bool())
        }
        "f32" => "A, B, C".into(),
        _ => format!("A, B, C, i1 {}", product.high_halves),
    };
    let mut rows = product.rows(rng);
    if is_tied {
        for (row, index) in (0..32).flat_map(|row| (0..8).map(move |index| (row, index))) {
            let (other, bits) = (2 * index + usize::from(!product.high_halves), rng.u64(..));
            [2, RESULT].into_iter().for_each(|slot| put(&mut rows[row][slot], other, 16, bits));
        }
    }
    product.check(compiler, &format!("wmma.{name}({arguments})"), rows);
}

fn scaled(
    compiler: Compiler,
    is_small: bool,
    formats: [usize; 2],
    has_scales: bool,
    rng: &mut Rng,
) {
    let shape = if is_small { "f32.16x16x128" } else { "f32.32x32x64" };
    let [left, right] = formats.map(|format| ["fp8", "bf8", "fp6", "bf6", "fp4"][format]);
    let (name, bytes) = (format!("{shape}.{left}.{right}"), [rng.usize(..4), rng.usize(..4)]);
    let product =
        Product { scale_bytes: has_scales.then_some(bytes), ..Product::new("gfx950", &name, 1) };
    let scales = match bytes {
        [left, right] if has_scales => format!("i32 {left}, i32 %d, i32 {right}, i32 %e"),
        _ => "i32 0, i32 0, i32 0, i32 0".into(),
    };
    let call = format!(
        "mfma.scale.{shape}.f8f6f4(A, B, C, i32 {}, i32 {}, {scales})",
        formats[0], formats[1]
    );
    product.check(compiler, &call, product.rows(rng));
}
