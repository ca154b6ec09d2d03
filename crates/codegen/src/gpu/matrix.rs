//! Matrix and dot products, and the loads that transpose their factors.

use cranelift_codegen::ir::{Type, types::*};

use super::signature::Operand::{self, Constant, Is, T, ThirtyTwo};
use super::signature::Row;
use super::signature::Uniformity::Divergent;
use super::table::{lanes, memory, pure};

macro_rules! mfma {
    ($factor:ident, $sum:ident) => {
        mfma!($factor, Is($sum))
    };
    ($factor:ident, $sum:expr) => {
        Row {
            optional: 3,
            ..product(&[Is($factor), Is($factor), $sum, Constant, Constant, Constant])
        }
    };
}

macro_rules! f8f6f4 {
    ($sum:ident $(, $more:expr)*) => {
        product(&[Is(I32X8), Is(I32X8), Is($sum), Constant, Constant $(, $more)*])
    };
}

fn product(params: &'static [Operand]) -> Row {
    lanes(params, params[2], Divergent)
}

/// RDNA3 holds each factor twice and RDNA4 once, so most have two types.
fn wmma(params: &'static [Operand], factors: &'static [Type]) -> Row {
    product(params).over(factors)
}

fn half_wmma(types: &'static [Type]) -> Row {
    Row { optional: 1, ..wmma(&[T, T, T, Constant], types) }
}

const INTEGER_WMMA: &[Operand] = &[T, T, Is(I32X8), Constant, Constant, Constant];

instructions! {
    /// A matrix instruction, named for its result's type, its shape M×N×K and its inputs' type.
    /// Each lane holds the elements that AMD's manual for the GPU assigns to it. Bytes stand for
    /// `fp8` and `bf8`, and for two `iu4`.
    ///
    /// A plain MFMA may take three more constants: the manual's `cbsz`, `abid` and `blgp`.
    pub enum MatrixOp {
        WmmaF32F16 = "wmma_f32_16x16x16_f16", wmma(&[T, T, Is(F32X8)], &[F16X16, F16X8])
            => v_wmma_f32_16x16x16_f16 | v_wmma_f32_16x16x16_f16_rdna4;
        WmmaF32Bf16 = "wmma_f32_16x16x16_bf16", wmma(&[T, T, Is(F32X8)], &[I16X16, I16X8])
            => v_wmma_f32_16x16x16_bf16 | v_wmma_f32_16x16x16_bf16_rdna4;
        /// On RDNA3 the sums are the even lanes, or with one more constant that is 1 the odd ones.
        /// The result's other lanes are those of `c`.
        WmmaF16F16 = "wmma_f16_16x16x16_f16", half_wmma(&[F16X16, F16X8])
            => v_wmma_f16_16x16x16_f16 | v_wmma_f16_16x16x16_f16_rdna4;
        /// As [`Self::WmmaF16F16`].
        WmmaBf16Bf16 = "wmma_bf16_16x16x16_bf16", half_wmma(&[I16X16, I16X8])
            => v_wmma_bf16_16x16x16_bf16 | v_wmma_bf16_16x16x16_bf16_rdna4;
        /// Takes three more constants: whether `a` is signed, whether `b` is, and whether to clamp.
        WmmaI32Iu8 = "wmma_i32_16x16x16_iu8", wmma(INTEGER_WMMA, &[I8X16, I8X8])
            => v_wmma_i32_16x16x16_iu8 | v_wmma_i32_16x16x16_iu8_rdna4;
        Mfma16x16x4F32 = "mfma_f32_16x16x4_f32", mfma!(F32, F32X4) => v_mfma_f32_16x16x4_f32;
        Mfma32x32x2F32 = "mfma_f32_32x32x2_f32", mfma!(F32, F32X16) => v_mfma_f32_32x32x2_f32;
        Mfma16x16x16F16 = "mfma_f32_16x16x16_f16", mfma!(F16X4, F32X4) => v_mfma_f32_16x16x16_f16;
        Mfma32x32x8F16 = "mfma_f32_32x32x8_f16", mfma!(F16X4, F32X16) => v_mfma_f32_32x32x8_f16;
        Mfma16x16x32F16 = "mfma_f32_16x16x32_f16", mfma!(F16X8, F32X4) => v_mfma_f32_16x16x32_f16;
        Mfma32x32x16F16 = "mfma_f32_32x32x16_f16", mfma!(F16X8, F32X16) => v_mfma_f32_32x32x16_f16;
        Mfma16x16x16Bf16 = "mfma_f32_16x16x16_bf16", mfma!(I16X4, F32X4) => v_mfma_f32_16x16x16_bf16;
        Mfma32x32x8Bf16 = "mfma_f32_32x32x8_bf16", mfma!(I16X4, F32X16) => v_mfma_f32_32x32x8_bf16;
        Mfma16x16x32Bf16 = "mfma_f32_16x16x32_bf16", mfma!(I16X8, F32X4) => v_mfma_f32_16x16x32_bf16;
        Mfma32x32x16Bf16 = "mfma_f32_32x32x16_bf16", mfma!(I16X8, F32X16) => v_mfma_f32_32x32x16_bf16;
        Mfma16x16x16I8 = "mfma_i32_16x16x16_i8", mfma!(I8X4, I32X4) => v_mfma_i32_16x16x16i8;
        Mfma32x32x8I8 = "mfma_i32_32x32x8_i8", mfma!(I8X4, I32X16) => v_mfma_i32_32x32x8i8;
        Mfma16x16x32I8 = "mfma_i32_16x16x32_i8", mfma!(I8X8, I32X4) => v_mfma_i32_16x16x32_i8;
        Mfma32x32x16I8 = "mfma_i32_32x32x16_i8", mfma!(I8X8, I32X16) => v_mfma_i32_32x32x16_i8;
        Mfma16x16x64I8 = "mfma_i32_16x16x64_i8", mfma!(I8X16, I32X4) => v_mfma_i32_16x16x64_i8;
        Mfma32x32x32I8 = "mfma_i32_32x32x32_i8", mfma!(I8X16, I32X16) => v_mfma_i32_32x32x32_i8;
        Mfma16x16x8Bf16 = "mfma_f32_16x16x8_bf16", mfma!(I16X2, F32X4) => v_mfma_f32_16x16x8bf16;
        Mfma32x32x4Bf16 = "mfma_f32_32x32x4_bf16", mfma!(I16X2, F32X16) => v_mfma_f32_32x32x4bf16;
        Mfma16x16x8Xf32 = "mfma_f32_16x16x8_xf32", mfma!(F32X2, F32X4) => v_mfma_f32_16x16x8_xf32;
        Mfma32x32x4Xf32 = "mfma_f32_32x32x4_xf32", mfma!(F32X2, F32X16) => v_mfma_f32_32x32x4_xf32;
        Mfma16x16x4F64 = "mfma_f64_16x16x4_f64", mfma!(F64, F64X4) => v_mfma_f64_16x16x4_f64;
        Mfma16x16x32Fp8Fp8 = "mfma_f32_16x16x32_fp8_fp8", mfma!(I8X8, F32X4) => v_mfma_f32_16x16x32_fp8_fp8;
        Mfma32x32x16Fp8Fp8 = "mfma_f32_32x32x16_fp8_fp8", mfma!(I8X8, F32X16) => v_mfma_f32_32x32x16_fp8_fp8;
        Mfma16x16x32Fp8Bf8 = "mfma_f32_16x16x32_fp8_bf8", mfma!(I8X8, F32X4) => v_mfma_f32_16x16x32_fp8_bf8;
        Mfma32x32x16Fp8Bf8 = "mfma_f32_32x32x16_fp8_bf8", mfma!(I8X8, F32X16) => v_mfma_f32_32x32x16_fp8_bf8;
        Mfma16x16x32Bf8Fp8 = "mfma_f32_16x16x32_bf8_fp8", mfma!(I8X8, F32X4) => v_mfma_f32_16x16x32_bf8_fp8;
        Mfma32x32x16Bf8Fp8 = "mfma_f32_32x32x16_bf8_fp8", mfma!(I8X8, F32X16) => v_mfma_f32_32x32x16_bf8_fp8;
        Mfma16x16x32Bf8Bf8 = "mfma_f32_16x16x32_bf8_bf8", mfma!(I8X8, F32X4) => v_mfma_f32_16x16x32_bf8_bf8;
        Mfma32x32x16Bf8Bf8 = "mfma_f32_32x32x16_bf8_bf8", mfma!(I8X8, F32X16) => v_mfma_f32_32x32x16_bf8_bf8;
        Mfma32x32x1Blocks2F32 = "mfma_f32_32x32x1_2b_f32", mfma!(F32, ThirtyTwo(F32)) => v_mfma_f32_32x32x1_2b_f32;
        Mfma16x16x1Blocks4F32 = "mfma_f32_16x16x1_4b_f32", mfma!(F32, F32X16) => v_mfma_f32_16x16x1_4b_f32;
        Mfma4x4x1Blocks16F32 = "mfma_f32_4x4x1_16b_f32", mfma!(F32, F32X4) => v_mfma_f32_4x4x1_16b_f32;
        Mfma32x32x4Blocks2F16 = "mfma_f32_32x32x4_2b_f16", mfma!(F16X4, ThirtyTwo(F32)) => v_mfma_f32_32x32x4_2b_f16;
        Mfma16x16x4Blocks4F16 = "mfma_f32_16x16x4_4b_f16", mfma!(F16X4, F32X16) => v_mfma_f32_16x16x4_4b_f16;
        Mfma4x4x4Blocks16F16 = "mfma_f32_4x4x4_16b_f16", mfma!(F16X4, F32X4) => v_mfma_f32_4x4x4_16b_f16;
        Mfma32x32x4Blocks2Bf16 = "mfma_f32_32x32x4_2b_bf16", mfma!(I16X4, ThirtyTwo(F32)) => v_mfma_f32_32x32x4_2b_bf16;
        Mfma16x16x4Blocks4Bf16 = "mfma_f32_16x16x4_4b_bf16", mfma!(I16X4, F32X16) => v_mfma_f32_16x16x4_4b_bf16;
        Mfma4x4x4Blocks16Bf16 = "mfma_f32_4x4x4_16b_bf16", mfma!(I16X4, F32X4) => v_mfma_f32_4x4x4_16b_bf16;
        Mfma32x32x2Blocks2Bf16 = "mfma_f32_32x32x2_2b_bf16", mfma!(I16X2, ThirtyTwo(F32)) => v_mfma_f32_32x32x2_2b_bf16;
        Mfma16x16x2Blocks4Bf16 = "mfma_f32_16x16x2_4b_bf16", mfma!(I16X2, F32X16) => v_mfma_f32_16x16x2_4b_bf16;
        Mfma4x4x2Blocks16Bf16 = "mfma_f32_4x4x2_16b_bf16", mfma!(I16X2, F32X4) => v_mfma_f32_4x4x2_16b_bf16;
        Mfma32x32x4Blocks2I8 = "mfma_i32_32x32x4_2b_i8", mfma!(I8X4, ThirtyTwo(I32)) => v_mfma_i32_32x32x4_2b_i8;
        Mfma16x16x4Blocks4I8 = "mfma_i32_16x16x4_4b_i8", mfma!(I8X4, I32X16) => v_mfma_i32_16x16x4_4b_i8;
        Mfma4x4x4Blocks16I8 = "mfma_i32_4x4x4_16b_i8", mfma!(I8X4, I32X4) => v_mfma_i32_4x4x4_16b_i8;
        Mfma4x4x4Blocks4F64 = "mfma_f64_4x4x4_4b_f64", mfma!(F64, F64) => v_mfma_f64_4x4x4_4b_f64;
        /// Takes two more constants, the formats of `a` and `b`: 0 to 4 for `fp8`, `bf8`, `fp6`, `bf6`
        /// and `fp4`. The narrower ones leave the last lanes unread.
        Mfma16x16x128F8f6f4 = "mfma_f32_16x16x128_f8f6f4", f8f6f4!(F32X4) => v_mfma_f32_16x16x128_f8f6f4;
        /// As [`Self::Mfma16x16x128F8f6f4`].
        Mfma32x32x64F8f6f4 = "mfma_f32_32x32x64_f8f6f4", f8f6f4!(F32X16) => v_mfma_f32_32x32x64_f8f6f4;
        /// After the formats it takes, for `a` and then for `b`, the constant number of a byte and an
        /// `i32`. That byte is the biased exponent of the scale of 32 terms.
        MfmaScale16x16x128F8f6f4 = "mfma_scale_f32_16x16x128_f8f6f4",
            f8f6f4!(F32X4, Constant, Is(I32), Constant, Is(I32)) => v_mfma_scale_f32_16x16x128_f8f6f4;
        /// As [`Self::MfmaScale16x16x128F8f6f4`].
        MfmaScale32x32x64F8f6f4 = "mfma_scale_f32_32x32x64_f8f6f4",
            f8f6f4!(F32X16, Constant, Is(I32), Constant, Is(I32)) => v_mfma_scale_f32_32x32x64_f8f6f4;
        /// As [`Self::WmmaI32Iu8`].
        WmmaI32Iu4 = "wmma_i32_16x16x16_iu4", wmma(INTEGER_WMMA, &[I8X8, I8X4])
            => v_wmma_i32_16x16x16_iu4 | v_wmma_i32_16x16x16_iu4_rdna4;
        /// As [`Self::WmmaI32Iu8`].
        Wmma16x16x32Iu4 = "wmma_i32_16x16x32_iu4", wmma(INTEGER_WMMA, &[I8X8]) => v_wmma_i32_16x16x32_iu4;
        WmmaF32Fp8Fp8 = "wmma_f32_16x16x16_fp8_fp8", wmma(&[T, T, Is(F32X8)], &[I8X8]) => v_wmma_f32_16x16x16_fp8_fp8;
        WmmaF32Fp8Bf8 = "wmma_f32_16x16x16_fp8_bf8", wmma(&[T, T, Is(F32X8)], &[I8X8]) => v_wmma_f32_16x16x16_fp8_bf8;
        WmmaF32Bf8Fp8 = "wmma_f32_16x16x16_bf8_fp8", wmma(&[T, T, Is(F32X8)], &[I8X8]) => v_wmma_f32_16x16x16_bf8_fp8;
        WmmaF32Bf8Bf8 = "wmma_f32_16x16x16_bf8_bf8", wmma(&[T, T, Is(F32X8)], &[I8X8]) => v_wmma_f32_16x16x16_bf8_bf8;
    }
}

const BYTES: &[Operand] = &[Is(I8X4), Is(I8X4), Is(F32)];
const INTEGER_DOT: &[Operand] = &[Is(I32), Is(I32), Is(I32), Constant, Constant, Constant];

instructions! {
    /// A dot product, named for its length, its sum's type and its factors'. An `i16` stands for a
    /// bfloat16, and a byte for an `fp8` or a `bf8`.
    pub enum DotOp {
        F32Bf16 = "dot2_f32_bf16", pure(&[Is(I16X2), Is(I16X2), Is(F32)], Is(F32)) => v_dot2_f32_bf16;
        F16F16 = "dot2_f16_f16", pure(&[Is(F16X2), Is(F16X2), Is(F16)], Is(F16)) => v_dot2_f16_f16;
        Bf16Bf16 = "dot2_bf16_bf16", pure(&[Is(I16X2), Is(I16X2), Is(I16)], Is(I16)) => v_dot2_bf16_bf16;
        F32Fp8Fp8 = "dot4_f32_fp8_fp8", pure(BYTES, Is(F32)) => v_dot4_f32_fp8_fp8;
        F32Fp8Bf8 = "dot4_f32_fp8_bf8", pure(BYTES, Is(F32)) => v_dot4_f32_fp8_bf8;
        F32Bf8Fp8 = "dot4_f32_bf8_fp8", pure(BYTES, Is(F32)) => v_dot4_f32_bf8_fp8;
        F32Bf8Bf8 = "dot4_f32_bf8_bf8", pure(BYTES, Is(F32)) => v_dot4_f32_bf8_bf8;
        /// Its factors are `i32`s. It takes three more constants: whether `a` is signed, whether `b` is,
        /// and whether to clamp, to an unsigned sum if neither is. Before RDNA3 the signs must agree.
        I32Iu8 = "dot4_i32_iu8", pure(INTEGER_DOT, Is(I32)) => v_dot4_i32_iu8 | v_dot4_i32_i8;
        /// As [`Self::I32Iu8`].
        I32Iu4 = "dot8_i32_iu4", pure(INTEGER_DOT, Is(I32)) => v_dot8_i32_iu4 | v_dot8_i32_i4;
    }
}

fn load(address: &'static [Operand], result: Type) -> Row {
    memory(address, Some(Is(result)), Divergent)
}

instructions! {
    /// A transposing load, named for the bits of an element and of what each lane loads. Laid end to
    /// end, what a group of lanes loads is a matrix with a column for each, and each gets its column.
    pub enum TransposedLoad {
        /// From LDS in groups of 16, as are the next three.
        Lds4 = "tr4_b64", load(&[Is(I32)], I32X2) => ds_read_b64_tr_b4;
        /// The result's last lane is 0.
        Lds6 = "tr6_b96", load(&[Is(I32)], I32X4) => ds_read_b96_tr_b6;
        Lds8 = "tr8_b64", load(&[Is(I32)], I8X8) => ds_read_b64_tr_b8;
        Lds16 = "tr16_b64", load(&[Is(I32)], I16X4) => ds_read_b64_tr_b16;
        /// From global memory in groups of 8, as is the next.
        Global8 = "global_tr8_b64", load(&[Is(I64)], I8X8) => global_load_tr_b64;
        Global16 = "global_tr16_b128", load(&[Is(I64)], I16X8) => global_load_tr_b128;
    }
}

impl crate::Target {
    /// Whether [`DotOp::I32Iu8`] can have one signed factor. It is for this project's front ends.
    #[doc(hidden)]
    pub fn mixes_signs_in_dots(&self) -> bool {
        self.0.has(amdgpu_isa::Op::v_dot4_i32_iu8)
    }
}
