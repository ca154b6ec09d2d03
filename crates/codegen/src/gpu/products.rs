//! Matrix products for front ends that serve every GPU: which there are, and who holds what.

use amdgpu_isa::Op;
use cranelift_codegen::ir::{Type, types};

use super::MatrixOp;
use crate::Target;

/// What a matrix is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Element {
    /// A signed byte.
    I8,
    /// A signed 32-bit integer.
    I32,
    /// OCP's 8-bit float with four bits of exponent, held as an `i8`.
    E4m3,
    /// OCP's 8-bit float with five bits of exponent, held as an `i8`.
    E5m2,
    /// An `f16`.
    F16,
    /// A bfloat16, held as an `i16`.
    Bf16,
    /// An `f32`.
    F32,
    /// An `f64`.
    F64,
}

impl Element {
    /// The type that holds one.
    pub fn ty(self) -> Type {
        match self {
            Self::I8 | Self::E4m3 | Self::E5m2 => types::I8,
            Self::I32 => types::I32,
            Self::F16 => types::F16,
            Self::Bf16 => types::I16,
            Self::F32 => types::F32,
            Self::F64 => types::F64,
        }
    }
}

/// How a matrix lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Major {
    /// The elements of a row are neighbours.
    Row,
    /// The elements of a column are neighbours.
    Column,
}

/// A product `a × b + c` that a wave computes together. [`Target::matrix_products`] lists them, and
/// [`GpuBuilder::multiply_matrices`](crate::GpuBuilder::multiply_matrices) emits one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MatrixProduct {
    pub(super) op: MatrixOp,
    pub(super) sums: Sums,
    factor: Fragment,
    sum: Fragment,
    depth: u32,
}

/// How the instruction holds the sums, which a [`Fragment`] has side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sums {
    Same,
    InEvenLanes,
    AsF32,
}

impl MatrixProduct {
    /// M, N and K: `a` is M×K, and `b` is K×N.
    pub fn shape(&self) -> [u32; 3] {
        [self.sum.lines, self.sum.lines, self.depth]
    }

    /// A lane's share of the left factor.
    pub fn a(&self) -> Fragment {
        Fragment { line: Major::Row, ..self.factor }
    }

    /// A lane's share of the right factor.
    pub fn b(&self) -> Fragment {
        self.factor
    }

    /// A lane's share of the addend, and of the result.
    pub fn c(&self) -> Fragment {
        self.sum
    }
}

/// The elements of a matrix that each lane of a wave holds. They all lie in one row or one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fragment {
    element: Element,
    count: u32,
    /// Whether a lane has part of a row or of a column.
    pub(super) line: Major,
    /// How many of those there are. So many lanes in a row are a group.
    pub(super) lines: u32,
    /// Along its line a lane has runs of neighbours, which start `run_step` apart.
    pub(super) run: u32,
    pub(super) run_step: u32,
    /// How much further along each group starts than the one before.
    pub(super) group_step: u32,
}

impl Fragment {
    /// What the matrix is made of.
    pub fn element(&self) -> Element {
        self.element
    }

    /// How many elements a lane holds. On RDNA3, two lanes hold each element of a factor.
    pub fn count(&self) -> u32 {
        self.count
    }

    /// The vector that holds them, or the scalar if there is only one.
    pub fn ty(&self) -> Type {
        self.element.ty().by(self.count).expect("the count is a small power of two")
    }

    /// The row and the column of a lane's element with this index.
    pub fn position(&self, lane: u32, index: u32) -> [u32; 2] {
        let in_group = index / self.run * self.run_step + index % self.run;
        self.orient(lane % self.lines, lane / self.lines * self.group_step + in_group)
    }

    pub(super) fn orient<T>(&self, line: T, along: T) -> [T; 2] {
        if self.line == Major::Row { [line, along] } else { [along, line] }
    }
}

/// Each instruction's M, which is also its N; its K; and what its factors and its sums are made of.
#[rustfmt::skip]
const INSTRUCTIONS: &[(MatrixOp, u32, u32, Element, Element)] = {
    use {Element::*, MatrixOp::*};
    &[
        (WmmaF32F16, 16, 16, F16, F32), (WmmaF16F16, 16, 16, F16, F16),
        (WmmaF32Bf16, 16, 16, Bf16, F32), (WmmaBf16Bf16, 16, 16, Bf16, Bf16),
        (WmmaI32Iu8, 16, 16, I8, I32),
        (WmmaF32Fp8Fp8, 16, 16, E4m3, F32), (WmmaF32Bf8Bf8, 16, 16, E5m2, F32),
        (Mfma16x16x16F16, 16, 16, F16, F32), (Mfma32x32x8F16, 32, 8, F16, F32),
        (Mfma16x16x32F16, 16, 32, F16, F32), (Mfma32x32x16F16, 32, 16, F16, F32),
        (Mfma16x16x16Bf16, 16, 16, Bf16, F32), (Mfma32x32x8Bf16, 32, 8, Bf16, F32),
        (Mfma16x16x32Bf16, 16, 32, Bf16, F32), (Mfma32x32x16Bf16, 32, 16, Bf16, F32),
        (Mfma16x16x4F32, 16, 4, F32, F32), (Mfma32x32x2F32, 32, 2, F32, F32),
        (Mfma16x16x4F64, 16, 4, F64, F64),
        (Mfma16x16x16I8, 16, 16, I8, I32), (Mfma32x32x8I8, 32, 8, I8, I32),
        (Mfma16x16x32I8, 16, 32, I8, I32), (Mfma32x32x16I8, 32, 16, I8, I32),
        (Mfma16x16x64I8, 16, 64, I8, I32), (Mfma32x32x32I8, 32, 32, I8, I32),
        (Mfma16x16x32Fp8Fp8, 16, 32, E4m3, F32), (Mfma32x32x16Fp8Fp8, 32, 16, E4m3, F32),
        (Mfma16x16x32Bf8Bf8, 16, 32, E5m2, F32), (Mfma32x32x16Bf8Bf8, 32, 16, E5m2, F32),
    ]
};

impl Target {
    /// The GPU's matrix products, each of which is one instruction. Where that has only `f32` sums,
    /// there is also a product that rounds them to its 16-bit factors' type.
    pub fn matrix_products(&self) -> impl Iterator<Item = MatrixProduct> + use<> {
        let gpu = self.0;
        let holds_factors_twice = gpu.has(Op::v_wmma_f32_16x16x16_f16);
        let has_narrow_sums = MatrixOp::WmmaF16F16.instruction(gpu).is_some();
        let present = INSTRUCTIONS.iter().filter(move |&&(op, _, _, factor, _)| {
            let is_fp8 = matches!(factor, Element::E4m3 | Element::E5m2);
            op.instruction(gpu).is_some() && !(is_fp8 && gpu.features().fnuz_floats)
        });
        present.flat_map(move |&(op, lines, depth, factor, sum)| {
            let groups = gpu.wave_size() / lines;
            let fragment = |element, count, run, group_step| {
                let (line, run_step) = (Major::Column, run * groups);
                Fragment { element, count, line, lines, run, run_step, group_step }
            };
            // The manuals deal out some factors in smaller runs, but a sum's terms commute.
            let factor = match holds_factors_twice {
                true => fragment(factor, depth, depth, 0),
                false => fragment(factor, depth / groups, depth / groups, depth / groups),
            };
            let run = match () {
                _ if holds_factors_twice || sum == Element::F64 => 1,
                _ if has_narrow_sums => 8,
                _ => 4,
            };
            let is_spread = holds_factors_twice && sum.ty().bits() == 16;
            let sums = if is_spread { Sums::InEvenLanes } else { Sums::Same };
            let sum = fragment(sum, lines / groups, run, run);
            let exact = MatrixProduct { op, sums, factor, sum, depth };
            let rounded = (!has_narrow_sums && factor.element.ty().bits() == 16).then(|| {
                let sum = Fragment { element: factor.element, ..sum };
                MatrixProduct { sums: Sums::AsF32, sum, ..exact }
            });
            std::iter::once(exact).chain(rounded)
        })
    }
}
