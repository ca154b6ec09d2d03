//! Emits the loads, stores and products of matrices that are spread over a wave.

use cranelift_codegen::ir::types::{F16, F32, I32};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use cranelift_frontend::FunctionBuilder;

use super::products::{Element, Fragment, Major, MatrixProduct, Sums};
use super::{GpuBuilder, GpuOp, MatrixOp};
use crate::ir::edit::{Emit, Values};

pub(super) fn multiply(
    builder: &mut FunctionBuilder,
    product: MatrixProduct,
    [a, b, c]: [Value; 3],
) -> Value {
    let (op, sum) = (GpuOp::Matrix(product.op), product.c());
    match product.sums {
        Sums::Same if product.op == MatrixOp::WmmaI32Iu8 => {
            let [signed, clamp] = [1, 0].map(|flag| builder.ins().iconst(I32, flag));
            builder.gpu(op, &[a, b, c, signed, signed, clamp])
        }
        Sums::Same => builder.gpu(op, &[a, b, c]),
        Sums::InEvenLanes => {
            let spread = pick(builder, c, (0..2 * sum.count()).map(|lane| lane / 2), |_, it| it);
            let result = builder.gpu(op, &[a, b, spread]);
            pick(builder, result, (0..sum.count()).map(|lane| 2 * lane), |_, it| it)
        }
        Sums::AsF32 => {
            let is_bfloat = sum.element() == Element::Bf16;
            let wide = pick(builder, c, 0..sum.count(), |builder, lane| match is_bfloat {
                true => builder.gpu(GpuOp::Bf16ToF32, &[lane]),
                false => builder.ins().fpromote(F32, lane),
            });
            let result = builder.gpu(op, &[a, b, wide]);
            pick(builder, result, 0..sum.count(), |builder, lane| match is_bfloat {
                true => builder.gpu(GpuOp::F32ToBf16, &[lane]),
                false => builder.ins().fdemote(F16, lane),
            })
        }
    }
}

/// The vector of these lanes, each converted.
fn pick(
    builder: &mut FunctionBuilder,
    vector: Value,
    lanes: impl Iterator<Item = u32>,
    convert: impl Fn(&mut FunctionBuilder, Value) -> Value,
) -> Value {
    let picked = |lane| {
        let lane = builder.ins().extractlane(vector, lane as u8);
        convert(builder, lane)
    };
    let lanes: Values = lanes.map(picked).collect();
    builder.cursor().vector(&lanes)
}

/// [`Fragment::position`] at run time, for the index 0 if there is none.
pub(super) fn position(
    builder: &mut FunctionBuilder,
    fragment: Fragment,
    lane: Value,
    index: Option<Value>,
) -> [Value; 2] {
    let mut split = |value, size: u32, step: u32| {
        let whole = builder.ins().ushr_imm_u(value, i64::from(size.ilog2()));
        let start = builder.ins().imul_imm_u(whole, i64::from(step));
        (start, builder.ins().band_imm_u(value, i64::from(size - 1)))
    };
    let (mut along, line) = split(lane, fragment.lines, fragment.group_step);
    if let Some((run, in_run)) = index.map(|it| split(it, fragment.run, fragment.run_step)) {
        let in_group = builder.ins().iadd(run, in_run);
        along = builder.ins().iadd(along, in_group);
    }
    fragment.orient(line, along)
}

/// A matrix in memory.
pub(super) struct Tile {
    pub fragment: Fragment,
    pub address: Value,
    pub stride: Value,
    pub major: Major,
}

impl Tile {
    pub fn load(&self, builder: &mut FunctionBuilder) -> Value {
        let places = self.places(builder);
        let ty = if places.len() == 1 { self.fragment.ty() } else { self.fragment.element().ty() };
        let load =
            |&(address, offset)| builder.ins().load(ty, self.flags(&places), address, offset);
        let parts: Values = places.iter().map(load).collect();
        builder.cursor().vector(&parts)
    }

    pub fn store(&self, builder: &mut FunctionBuilder, value: Value) {
        let places = self.places(builder);
        for (lane, &(address, offset)) in (0..).zip(&places) {
            let part =
                if places.len() == 1 { value } else { builder.ins().extractlane(value, lane) };
            builder.ins().store(self.flags(&places), part, address, offset);
        }
    }

    /// Only elements are aligned, since a stride may be odd.
    fn flags(&self, places: &[(Value, i32)]) -> MemFlagsData {
        let is_aligned = places.len() > 1 || self.fragment.element().ty().bytes() >= 4;
        if is_aligned { MemFlagsData::trusted() } else { MemFlagsData::new().with_notrap() }
    }

    /// The address of each of the lane's elements, or only the first if the others follow it.
    fn places(&self, builder: &mut FunctionBuilder) -> Vec<(Value, i32)> {
        let Self { fragment, address, stride, major } = *self;
        let size = fragment.element().ty().bytes();
        let (slow, fast) = if major == Major::Row { (0, 1) } else { (1, 0) };
        let advance = |builder: &mut FunctionBuilder, address, elements| {
            let ty = builder.func.dfg.value_type(address);
            let elements = builder.cursor().resize(ty, elements, false);
            let bytes = builder.ins().imul_imm_u(elements, i64::from(size));
            builder.ins().iadd(address, bytes)
        };
        let lane = builder.gpu(GpuOp::LaneId, &[]);
        let start = position(builder, fragment, lane, None);
        let skipped = builder.ins().imul(start[slow], stride);
        let skipped = builder.ins().iadd(skipped, start[fast]);
        let first = advance(builder, address, skipped);

        let is_whole = major == fragment.line && fragment.run == fragment.count();
        let place = |index| {
            let step = fragment.position(0, index);
            let offset = (step[fast] * size) as i32;
            if step[slow] == 0 {
                return (first, offset);
            }
            let skipped = builder.ins().imul_imm_u(stride, i64::from(step[slow]));
            (advance(builder, first, skipped), offset)
        };
        (0..if is_whole { 1 } else { fragment.count() }).map(place).collect()
    }
}
