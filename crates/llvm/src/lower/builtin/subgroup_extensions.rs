//! The functions of Khronos's subgroup extensions that are more than one GPU operation.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_amdgpu::cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_amdgpu::{GpuOp, ReduceOp};

use super::launch::WorkItemFn;
use crate::error::Result;
use crate::lower::Lowering;
use crate::lower::value::{Lowered, Scalar};
use crate::syntax::Operand;
use crate::types::{Type, TypeId};

#[derive(Clone, Copy, PartialEq)]
pub enum ExtensionFn {
    Elect,
    AllEqual,
    /// Whether the value is zero in all lanes or in none, as an `i1`.
    Unanimous,
    Ballot,
    /// The mask of the lanes whose number compares so with this one's.
    Mask(IntCC),
    /// One bit of a mask: that of the second argument, or else this lane's.
    Bit,
    /// How many bits a mask has among those lanes, or else among all.
    Count(Option<IntCC>),
    LowestBit,
    HighestBit,
    /// With whether it combines truth values, and whether it does so in clusters.
    Combine {
        op: GpuOp,
        is_logical: bool,
        is_clustered: bool,
    },
    /// Within the subgroup, or the clusters of the third argument.
    Rotate,
}

impl Lowering<'_, '_> {
    pub(super) fn extension_function(
        &mut self,
        function: ExtensionFn,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        self.check_wave_size()?;
        let lane = self.emit.input(GpuOp::LaneId, I32);
        let word = match function {
            ExtensionFn::Elect => {
                let first = self.emit.gpu_like(GpuOp::ReadFirstLane, &[lane]);
                self.emit.ins().icmp(IntCC::Equal, first, lane)
            }
            ExtensionFn::AllEqual => {
                let (_, value) = self.combinable(arguments)?;
                let first = self.emit.gpu_like(GpuOp::ReadFirstLane, &[value]);
                let is_same = match self.emit.type_of(value).is_float() {
                    true => self.emit.ins().fcmp(FloatCC::Equal, value, first),
                    false => self.emit.ins().icmp(IntCC::Equal, value, first),
                };
                self.emit.gpu(GpuOp::All, I8, &[is_same])
            }
            ExtensionFn::Unanimous => {
                let truth = self.scalar_arguments(arguments, [TypeId::I32])?;
                let [any, all] = [GpuOp::Any, GpuOp::All].map(|op| self.emit.gpu(op, I8, &truth));
                let is_same = self.emit.ins().icmp(IntCC::Equal, any, all);
                return Ok(self.unpack(TypeId::I1, is_same));
            }
            ExtensionFn::Ballot => {
                let condition = self.scalar_arguments(arguments, [TypeId::I32])?;
                let mask = self.emit.gpu(GpuOp::Ballot, I64, &condition);
                return Ok(self.mask_as_vector(mask));
            }
            ExtensionFn::Mask(condition) => {
                let mask = self.lanes_where(Some(condition));
                return Ok(self.mask_as_vector(mask));
            }
            ExtensionFn::Bit => {
                let mask = self.mask_among(None, arguments)?;
                let index = arguments.get(1).map_or(Ok(lane), |it| self.value(it, TypeId::I32))?;
                let shifted = self.emit.ins().ushr(mask, index);
                self.emit.wrap(shifted, 1)
            }
            ExtensionFn::Count(among) => {
                let mask = self.mask_among(among, arguments)?;
                self.emit.ins().popcnt(mask)
            }
            ExtensionFn::LowestBit => {
                let mask = self.mask_among(None, arguments)?;
                self.emit.ins().ctz(mask)
            }
            ExtensionFn::HighestBit => {
                let mask = self.mask_among(None, arguments)?;
                let zeros = self.emit.ins().clz(mask);
                self.emit.ins().bxor_imm_u(zeros, 63)
            }
            ExtensionFn::Combine { op, is_logical, is_clustered } => {
                let (ty, mut value) = self.combinable(arguments)?;
                if is_logical {
                    let holds = self.emit.compare_constant(IntCC::NotEqual, value, 0);
                    value = self.emit.resize(holds, self.emit.type_of(value));
                }
                let mut result = match is_clustered {
                    true => self.in_clusters(op, value, self.argument_at(arguments, 1)?)?,
                    false => self.emit.gpu_like(op, &[value]),
                };
                // The identity of `and` has all its bits set.
                if is_logical && op == GpuOp::ExclusiveScan(ReduceOp::And) {
                    result = self.emit.wrap(result, 1);
                }
                return Ok(self.unpack(ty, result));
            }
            ExtensionFn::Rotate => {
                let ((ty, value), distance) =
                    (self.combinable(arguments)?, self.argument_at(arguments, 1)?);
                let size = match arguments.get(2) {
                    Some(size) => self.value(size, TypeId::I32)?,
                    None => self.emit.input(GpuOp::WaveSize, I32),
                };
                let (distance, within) =
                    (self.value(distance, TypeId::I32)?, self.emit.add_constant(size, -1));
                let moved = self.emit.ins().iadd(lane, distance);
                let source = self.emit.ins().bitselect(within, moved, lane);
                let result = self.emit.gpu_like(GpuOp::Shuffle, &[value, source]);
                return Ok(self.unpack(ty, result));
            }
        };
        let word = self.emit.resize(word, I32);
        Ok(self.unpack(TypeId::I32, word))
    }

    /// One cluster at a time, since any of their lanes may be inactive.
    fn in_clusters(&mut self, op: GpuOp, value: Value, size: &Operand) -> Result<Value> {
        let size = self.value(size, TypeId::I32)?;
        let [lane, lanes] = [GpuOp::LaneId, GpuOp::WaveSize].map(|op| self.emit.input(op, I32));
        let [zero, one] = [0, 1].map(|number| self.emit.constant(I32, number));
        let size = self.emit.ins().umax(size, one);
        let [result] = self.counted_loop([zero, lanes, size], [value], |this, first, result| {
            let position = this.emit.ins().isub(lane, first);
            let is_member = this.emit.ins().icmp(IntCC::UnsignedLessThan, position, size);
            this.when(is_member, result, |this| [this.emit.gpu_like(op, &[value])])
        });
        Ok(result)
    }

    /// The subgroup's lanes whose number compares so with this one's, or else all of them.
    fn lanes_where(&mut self, condition: Option<IntCC>) -> Value {
        let size = self.word_of_launch(WorkItemFn::SubgroupSize);
        let emit = &mut self.emit;
        let (lane, [one, two]) =
            (emit.input(GpuOp::LaneId, I32), [1, 2].map(|it| emit.constant(I64, it)));
        let last = emit.add_constant(size, -1);
        let [below, up_to, all] = [(one, lane), (two, lane), (two, last)].map(|(bit, position)| {
            let next = emit.ins().ishl(bit, position);
            emit.add_constant(next, -1)
        });
        match condition {
            None => all,
            Some(IntCC::UnsignedLessThan) => below,
            Some(IntCC::UnsignedLessThanOrEqual) => up_to,
            Some(IntCC::UnsignedGreaterThan) => emit.ins().bxor(all, up_to),
            Some(IntCC::UnsignedGreaterThanOrEqual) => emit.ins().bxor(all, below),
            Some(_) => emit.ins().bxor(up_to, below),
        }
    }

    fn mask_type(&mut self) -> TypeId {
        self.types.derive(|types| types.intern(Type::Vector(4, TypeId::I32)))
    }

    /// The first argument, a `uint4`, with only the bits of [`Self::lanes_where`].
    fn mask_among(&mut self, condition: Option<IntCC>, arguments: &[Operand]) -> Result<Value> {
        let ty = self.mask_type();
        let [words] = self.arguments(arguments, [ty])?;
        let mask = self.reinterpret(words.part(ty, 0, 2), TypeId::I64);
        let (mask, lanes) = (self.lane(mask, 0), self.lanes_where(condition));
        Ok(self.emit.ins().band(mask, lanes))
    }

    fn mask_as_vector(&mut self, mask: Value) -> Lowered {
        let high = self.emit.shift_right(mask, 32);
        let words = [mask, high].map(|half| Scalar::Value(self.emit.resize(half, I32)));
        let ty = self.mask_type();
        self.collect(ty, words.into_iter().chain([Scalar::Constant(0); 2]))
    }
}
