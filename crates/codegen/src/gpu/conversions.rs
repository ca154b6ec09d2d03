//! Conversions to and from floats of 8 and 4 bits, and stochastic rounding.

use cranelift_codegen::ir::types::*;

use super::signature::Operand::{Constant, Is};
use super::table::pure;

/// Each takes at least one constant, which numbers a part.
macro_rules! convert {
    ($($param:ident)+ $(, $more:ident)? -> $result:ident) => {
        pure(&[$(Is($param),)+ Constant $(, $more)?], Is($result))
    };
}

instructions! {
    /// A conversion instruction, named for its result's type and its source's.
    ///
    /// Small floats are packed in an `i32`. `fp8` is E4M3 and `bf8` E5M2: the FNUZ formats on gfx942,
    /// and OCP's on later GPUs. `fp4` is E2M1, and an `i16` stands for a bfloat16. The operands are:
    ///
    /// 1. The value. With `pk` it is a pair, or two `f32`s unless there is also `sr`.
    /// 2. With `sr`, an `i32` of random bits to round by. Without, ties go to even.
    /// 3. With `scalef32`, an `f32` by whose power of two the small float is scaled.
    /// 4. If the result is less than 32 bits, the value that it goes into.
    /// 5. A constant: which byte or half of the source it takes, if that is less than 32 bits of
    ///    small floats. Then another: which byte or half it gives, if there is an operand 4.
    pub enum Conversion {
        F32Fp8 = "f32_fp8", convert!(I32 -> F32) => v_cvt_f32_fp8;
        PkF32Fp8 = "pk_f32_fp8", convert!(I32 -> F32X2) => v_cvt_pk_f32_fp8;
        PkFp8F32 = "pk_fp8_f32", convert!(F32 F32 I32 -> I32) => v_cvt_pk_fp8_f32;
        SrFp8F32 = "sr_fp8_f32", convert!(F32 I32 I32 -> I32) => v_cvt_sr_fp8_f32;
        F32Bf8 = "f32_bf8", convert!(I32 -> F32) => v_cvt_f32_bf8;
        PkF32Bf8 = "pk_f32_bf8", convert!(I32 -> F32X2) => v_cvt_pk_f32_bf8;
        PkBf8F32 = "pk_bf8_f32", convert!(F32 F32 I32 -> I32) => v_cvt_pk_bf8_f32;
        SrBf8F32 = "sr_bf8_f32", convert!(F32 I32 I32 -> I32) => v_cvt_sr_bf8_f32;
        SrF16F32 = "sr_f16_f32", convert!(F32 I32 F16X2 -> F16X2) => v_cvt_sr_f16_f32;
        SrBf16F32 = "sr_bf16_f32", convert!(F32 I32 I16X2 -> I16X2) => v_cvt_sr_bf16_f32;
        ScaledF32Fp8 = "scalef32_f32_fp8", convert!(I32 F32 -> F32) => v_cvt_scalef32_f32_fp8;
        ScaledF16Fp8 = "scalef32_f16_fp8", convert!(I32 F32 F16X2, Constant -> F16X2) => v_cvt_scalef32_f16_fp8;
        ScaledF32Bf8 = "scalef32_f32_bf8", convert!(I32 F32 -> F32) => v_cvt_scalef32_f32_bf8;
        ScaledF16Bf8 = "scalef32_f16_bf8", convert!(I32 F32 F16X2, Constant -> F16X2) => v_cvt_scalef32_f16_bf8;
        ScaledPkF32Fp8 = "scalef32_pk_f32_fp8", convert!(I32 F32 -> F32X2) => v_cvt_scalef32_pk_f32_fp8;
        ScaledPkF16Fp8 = "scalef32_pk_f16_fp8", convert!(I32 F32 -> F16X2) => v_cvt_scalef32_pk_f16_fp8;
        ScaledPkBf16Fp8 = "scalef32_pk_bf16_fp8", convert!(I32 F32 -> I16X2) => v_cvt_scalef32_pk_bf16_fp8;
        ScaledPkFp8F32 = "scalef32_pk_fp8_f32", convert!(F32 F32 F32 I32 -> I32) => v_cvt_scalef32_pk_fp8_f32;
        ScaledPkFp8F16 = "scalef32_pk_fp8_f16", convert!(F16X2 F32 I32 -> I32) => v_cvt_scalef32_pk_fp8_f16;
        ScaledPkFp8Bf16 = "scalef32_pk_fp8_bf16", convert!(I16X2 F32 I32 -> I32) => v_cvt_scalef32_pk_fp8_bf16;
        ScaledSrFp8F32 = "scalef32_sr_fp8_f32", convert!(F32 I32 F32 I32 -> I32) => v_cvt_scalef32_sr_fp8_f32;
        ScaledSrFp8F16 = "scalef32_sr_fp8_f16", convert!(F16 I32 F32 I32 -> I32) => v_cvt_scalef32_sr_fp8_f16;
        ScaledSrFp8Bf16 = "scalef32_sr_fp8_bf16", convert!(I16 I32 F32 I32 -> I32) => v_cvt_scalef32_sr_fp8_bf16;
        ScaledPkF32Bf8 = "scalef32_pk_f32_bf8", convert!(I32 F32 -> F32X2) => v_cvt_scalef32_pk_f32_bf8;
        ScaledPkF16Bf8 = "scalef32_pk_f16_bf8", convert!(I32 F32 -> F16X2) => v_cvt_scalef32_pk_f16_bf8;
        ScaledPkBf16Bf8 = "scalef32_pk_bf16_bf8", convert!(I32 F32 -> I16X2) => v_cvt_scalef32_pk_bf16_bf8;
        ScaledPkBf8F32 = "scalef32_pk_bf8_f32", convert!(F32 F32 F32 I32 -> I32) => v_cvt_scalef32_pk_bf8_f32;
        ScaledPkBf8F16 = "scalef32_pk_bf8_f16", convert!(F16X2 F32 I32 -> I32) => v_cvt_scalef32_pk_bf8_f16;
        ScaledPkBf8Bf16 = "scalef32_pk_bf8_bf16", convert!(I16X2 F32 I32 -> I32) => v_cvt_scalef32_pk_bf8_bf16;
        ScaledSrBf8F32 = "scalef32_sr_bf8_f32", convert!(F32 I32 F32 I32 -> I32) => v_cvt_scalef32_sr_bf8_f32;
        ScaledSrBf8F16 = "scalef32_sr_bf8_f16", convert!(F16 I32 F32 I32 -> I32) => v_cvt_scalef32_sr_bf8_f16;
        ScaledSrBf8Bf16 = "scalef32_sr_bf8_bf16", convert!(I16 I32 F32 I32 -> I32) => v_cvt_scalef32_sr_bf8_bf16;
        ScaledPkF32Fp4 = "scalef32_pk_f32_fp4", convert!(I32 F32 -> F32X2) => v_cvt_scalef32_pk_f32_fp4;
        ScaledPkF16Fp4 = "scalef32_pk_f16_fp4", convert!(I32 F32 -> F16X2) => v_cvt_scalef32_pk_f16_fp4;
        ScaledPkBf16Fp4 = "scalef32_pk_bf16_fp4", convert!(I32 F32 -> I16X2) => v_cvt_scalef32_pk_bf16_fp4;
        ScaledPkFp4F32 = "scalef32_pk_fp4_f32", convert!(F32 F32 F32 I32 -> I32) => v_cvt_scalef32_pk_fp4_f32;
        ScaledPkFp4F16 = "scalef32_pk_fp4_f16", convert!(F16X2 F32 I32 -> I32) => v_cvt_scalef32_pk_fp4_f16;
        ScaledPkFp4Bf16 = "scalef32_pk_fp4_bf16", convert!(I16X2 F32 I32 -> I32) => v_cvt_scalef32_pk_fp4_bf16;
        ScaledSrPkFp4F32 = "scalef32_sr_pk_fp4_f32", convert!(F32X2 I32 F32 I32 -> I32) => v_cvt_scalef32_sr_pk_fp4_f32;
        ScaledSrPkFp4F16 = "scalef32_sr_pk_fp4_f16", convert!(F16X2 I32 F32 I32 -> I32) => v_cvt_scalef32_sr_pk_fp4_f16;
        ScaledSrPkFp4Bf16 = "scalef32_sr_pk_fp4_bf16", convert!(I16X2 I32 F32 I32 -> I32) => v_cvt_scalef32_sr_pk_fp4_bf16;
    }
}
