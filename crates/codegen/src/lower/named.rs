//! Emits an instruction that the kernel asks for by name.

use amdgpu_isa::{Mods, Op, Place, Unit, Value};
use smallvec::SmallVec;

use super::Lowering;
use super::operands::Src;
use super::rules::{constructor_bits, constructor_to_sgpr};

impl Lowering<'_> {
    pub(super) fn lower_named(&mut self, op: Op) -> Option<Src> {
        let (gpu, func, info) = (self.source.gpu, self.source.func, op.info());
        if !gpu.has(op) {
            return None;
        }
        let mut args = SmallVec::<[Src; 3]>::new();
        for (&arg, ty) in func.dfg.inst_args(self.current()).iter().zip(info.srcs) {
            let bits =
                constructor_bits(self, arg).slice(0, ty.value.dwords(gpu.wave_size()).into());
            let is_scalar = op.unit() == Unit::ScalarAlu
                || ty.value == Value::Mask
                || matches!(ty.place, Place::Sgpr | Place::Scalar);
            args.push(if is_scalar { constructor_to_sgpr(self, bits).0 } else { bits });
        }
        let result = self.builder.across_lanes(op, &args, Mods::default());
        let pool = &mut *self.builder.pool;
        let is_short_mask = info.is_vector_compare() && result.len == 1;
        let padding = if is_short_mask { pool.constants([0]) } else { Src::ABSENT };
        Some(pool.concat(&[result, padding]))
    }
}
