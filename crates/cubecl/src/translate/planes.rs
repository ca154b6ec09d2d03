//! Operations across a plane, which is a wave. Only its active lanes take part.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::types;
use cranelift_amdgpu::{GpuBuilder, GpuOp, ReduceOp};
use cubecl_core::ir::Builtin;
use cubecl_core::ir::dialect::plane::*;

use super::arithmetic::alike;
use super::numbers::Number;
use super::types::Scalar;
use super::{Op, Result, Table, Walk};

pub(super) fn register(table: &mut Table) {
    use GpuOp::{ExclusiveScan, Reduce, Scan};
    use ReduceOp::*;
    alike!(table, across_lanes:
        AllOp => GpuOp::All, AnyOp => GpuOp::Any,
        ISumOp => Reduce(Add), InclusiveISumOp => Scan(Add), ExclusiveISumOp => ExclusiveScan(Add),
        FSumOp => Reduce(Fadd), InclusiveFSumOp => Scan(Fadd), ExclusiveFSumOp => ExclusiveScan(Fadd),
        IProdOp => Reduce(Mul), InclusiveIProdOp => Scan(Mul), ExclusiveIProdOp => ExclusiveScan(Mul),
        FProdOp => Reduce(Fmul), InclusiveFProdOp => Scan(Fmul), ExclusiveFProdOp => ExclusiveScan(Fmul),
        SMinOp => Reduce(Smin), UMinOp => Reduce(Umin), FMinOp => Reduce(Fmin),
        SMaxOp => Reduce(Smax), UMaxOp => Reduce(Umax), FMaxOp => Reduce(Fmax));
    alike!(table, shuffle:
        ShuffleOp => GpuOp::Shuffle, ShuffleXorOp => GpuOp::ShuffleXor,
        ShuffleUpOp => GpuOp::ShuffleUp, ShuffleDownOp => GpuOp::ShuffleDown, BroadcastOp => GpuOp::Broadcast);
    table.pure::<ElectOp>(|walk, _| {
        let lane = walk.builtin(Builtin::UnitPosPlane)?;
        let first = walk
            .map(Scalar::U32, [lane], |walk, lane| walk.builder.gpu(GpuOp::ReadFirstLane, &lane));
        walk.compare(IntCC::Equal, lane, first).done()
    });
    table.pure::<BallotOp>(|walk, op| {
        let condition = walk.value(walk.number(op, 0)?);
        let mask = walk.builder.gpu(GpuOp::Ballot, &[condition]);
        let halves = Number::whole(Scalar::U32.by(2), walk.bitcast(types::I32X2, mask));
        let word = |walk: &mut Walk, index| {
            if index < 2 { walk.lane(halves, index) } else { walk.bits(types::I32, 0) }
        };
        walk.by_lanes(Scalar::U32.by(4), word).done()
    });
}

impl Walk<'_> {
    fn across_lanes(&mut self, op: Op, how: GpuOp) -> Result<Number> {
        let input = self.number(op, 0)?;
        let wide = if input.shape.scalar.is_integer() { input } else { self.computable(input)? };
        let result = self.map(wide.shape.scalar, [wide], |walk, lane| walk.builder.gpu(how, &lane));
        self.cast(result, input.shape.scalar)
    }

    fn shuffle(&mut self, op: Op, how: GpuOp) -> Result<Number> {
        let input = self.number(op, 0)?;
        let lane = match how {
            GpuOp::Broadcast => {
                Number::constant(Scalar::U32.by(1), self.constant_index(op)?.into())
            }
            _ => self.number(op, 1)?,
        };
        let lane = self.value_as(lane, Scalar::U32)?;
        Ok(self.map_packed([input], |walk, [value]| walk.builder.gpu(how, &[value, lane])))
    }
}
