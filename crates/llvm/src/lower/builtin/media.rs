//! AMD's media operations, which OpenCL calls `amd_*` and HIP `__ockl_*`.

use cranelift_amdgpu::GpuOp;
use cranelift_amdgpu::cranelift_codegen::ir::types::{F32, I32};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};

use super::Builtin;
use super::float::FloatFn;
use super::integer::{IntFn, Sign};
use crate::error::Result;
use crate::lower::Lowering;
use crate::lower::value::{Lanes, Lowered};
use crate::syntax::{Flags, Operand};
use crate::types::{Type, TypeId};

#[derive(Clone, Copy, PartialEq)]
pub enum MediaFn {
    /// One instruction on three `i32`s, by its name in CLIF.
    Instruction(&'static str),
    /// The greatest of three, or the least. Floats have no sign.
    Extreme {
        is_greatest: bool,
        sign: Option<Sign>,
    },
    Median(Sign),
    /// So many ones, shifted left by so much.
    Mask,
    /// That byte, as a float.
    Unpack(u32),
    /// Four floats as bytes.
    Pack,
}

pub fn look_up(name: &str, is_float: bool, sign: Sign) -> Option<Builtin> {
    let extreme = |is_greatest| MediaFn::Extreme { is_greatest, sign: (!is_float).then_some(sign) };
    Some(Builtin::Media(match name {
        "bitalign" => return Some(Builtin::Int(IntFn::FunnelRight)),
        "bytealign" => return Some(Builtin::Int(IntFn::AlignBytes)),
        "sad" => return Some(Builtin::Int(IntFn::ByteDistance)),
        "bfe" if sign == Sign::Signed => return Some(Builtin::Int(IntFn::Ternary(GpuOp::Sbfe))),
        "bfe" => return Some(Builtin::Int(IntFn::Ternary(GpuOp::Ubfe))),
        "median3" if is_float => return Some(Builtin::Float(FloatFn::Median)),
        "median3" => MediaFn::Median(sign),
        "max3" => extreme(true),
        "min3" => extreme(false),
        "sadhi" => MediaFn::Instruction("v_sad_hi_u8"),
        "sadw" => MediaFn::Instruction("v_sad_u16"),
        "sadd" => MediaFn::Instruction("v_sad_u32"),
        "msad" => MediaFn::Instruction("v_msad_u8"),
        "lerp" => MediaFn::Instruction("v_lerp_u8"),
        "bfm" => MediaFn::Mask,
        "pack" => MediaFn::Pack,
        _ => MediaFn::Unpack(name.strip_prefix("unpack")?.parse().ok().filter(|&byte| byte < 4)?),
    }))
}

impl Lowering<'_, '_> {
    pub(super) fn media_function(
        &mut self,
        function: MediaFn,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        let ty = self.argument_at(arguments, 0)?.ty;
        let words = self.types.shaped_like(ty, TypeId::I32);
        let instruction = |name| GpuOp::from_name(name).expect("it is in the table");
        Ok(match function {
            MediaFn::Instruction(name) => {
                let inputs = self.arguments(arguments, [words; 3])?;
                self.map(ty, inputs, Lanes::Singly, |emit, values| {
                    emit.gpu(instruction(name), I32, &values)
                })
            }
            MediaFn::Extreme { is_greatest, sign: None } => {
                self.float_type(&arguments[0])?;
                let inputs = self.alike(arguments)?;
                let choice = if is_greatest { FloatFn::MaxNum } else { FloatFn::MinNum };
                self.map_floats(inputs, Lanes::Singly, |emit, [a, b, c]| {
                    let first = emit.float_binary(choice, Flags::empty(), [a, b]);
                    emit.float_binary(choice, Flags::empty(), [first, c])
                })
            }
            MediaFn::Extreme { sign: Some(sign), .. } | MediaFn::Median(sign) => {
                let inputs = self.arguments(arguments, [words; 3])?;
                self.map(ty, inputs, Lanes::Singly, |emit, [a, b, c]| {
                    let mut choose =
                        |greatest, pair: [Value; 2]| emit.extreme(greatest, sign, 32, pair);
                    if let MediaFn::Extreme { is_greatest, .. } = function {
                        let first = choose(is_greatest, [a, b]);
                        return choose(is_greatest, [first, c]);
                    }
                    let (low, high) = (choose(false, [a, b]), choose(true, [a, b]));
                    let capped = choose(false, [high, c]);
                    choose(true, [low, capped])
                })
            }
            MediaFn::Mask => {
                let inputs = self.arguments(arguments, [words; 2])?;
                self.map(ty, inputs, Lanes::Singly, |emit, [width, offset]| {
                    let one = emit.constant(I32, 1);
                    let power = emit.ins().ishl(one, width);
                    let ones = emit.ins().isub(power, one);
                    emit.ins().ishl(ones, offset)
                })
            }
            MediaFn::Unpack(byte) => {
                let (inputs, floats) = (
                    self.arguments(arguments, [words])?,
                    self.types.shaped_like(ty, TypeId::FLOAT),
                );
                self.map(floats, inputs, Lanes::Singly, |emit, [word]| {
                    let byte = emit.field(word, 8 * byte, 8, Sign::Unsigned);
                    emit.ins().fcvt_from_uint(F32, byte)
                })
            }
            MediaFn::Pack => {
                let four = self.types.intern(Type::Vector(4, TypeId::FLOAT));
                let ([floats], mut word) =
                    (self.arguments(arguments, [four])?, self.emit.constant(I32, 0));
                for lane in 0..4 {
                    let (float, place) =
                        (self.lane(floats, lane), self.emit.constant(I32, lane as u64));
                    let bits = self.emit.bitcast(float, I32);
                    word = self.emit.gpu(instruction("v_cvt_pk_u8_f32"), I32, &[bits, place, word]);
                }
                self.unpack(TypeId::I32, word)
            }
        })
    }
}
