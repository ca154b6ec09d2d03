//! Functions through which the lanes of a wave see each other.

use cranelift_amdgpu::cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_amdgpu::cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_amdgpu::cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_amdgpu::{GpuOp, ReduceOp};
use smallvec::SmallVec;

use super::Builtin;
use crate::error::{Result, bail, unsupported};
use crate::lower::Lowering;
use crate::lower::value::{Lanes, Lowered, Scalar};
use crate::syntax::{Opcode, Operand, Term};
use crate::types::{Type, TypeId};

#[derive(Clone, Copy, PartialEq)]
pub enum SubgroupFn {
    Ballot,
    InverseBallot,
    /// A ballot of a comparison, whose predicate is LLVM's number for it.
    Compare,
    Vote(GpuOp),
    CountLow,
    CountHigh,
    ActiveLane,
    ReadFirst,
    /// Takes a value, and a number that picks the lane to read.
    Read(GpuOp),
    Write,
    Swizzle,
    Permute(GpuOp),
    MoveDpp,
    UpdateDpp,
    /// With its number of selectors.
    PermuteRow(GpuOp, usize),
    /// With the length of a row.
    SwapRows(GpuOp, u32),
    OtherHalf,
    Reduce(ReduceOp),
    NegatedSum(ReduceOp),
    /// Whether it is inclusive, unless the second argument says.
    Scan(ReduceOp, Option<bool>),
}

/// LLVM numbers these from 1.
const FLOAT_PREDICATES: [FloatCC; 14] = [
    FloatCC::Equal,
    FloatCC::GreaterThan,
    FloatCC::GreaterThanOrEqual,
    FloatCC::LessThan,
    FloatCC::LessThanOrEqual,
    FloatCC::OrderedNotEqual,
    FloatCC::Ordered,
    FloatCC::Unordered,
    FloatCC::UnorderedOrEqual,
    FloatCC::UnorderedOrGreaterThan,
    FloatCC::UnorderedOrGreaterThanOrEqual,
    FloatCC::UnorderedOrLessThan,
    FloatCC::UnorderedOrLessThanOrEqual,
    FloatCC::NotEqual,
];

/// LLVM numbers these from 32.
const INTEGER_PREDICATES: [IntCC; 10] = [
    IntCC::Equal,
    IntCC::NotEqual,
    IntCC::UnsignedGreaterThan,
    IntCC::UnsignedGreaterThanOrEqual,
    IntCC::UnsignedLessThan,
    IntCC::UnsignedLessThanOrEqual,
    IntCC::SignedGreaterThan,
    IntCC::SignedGreaterThanOrEqual,
    IntCC::SignedLessThan,
    IntCC::SignedLessThanOrEqual,
];

impl Lowering<'_, '_> {
    /// Code that was written for one number of lanes would go wrong in silence on another.
    pub(super) fn check_wave_size(&self) -> Result<()> {
        let inherited = self.shared.kernel_wave_size.filter(|_| !self.function.is_kernel);
        let (asked, actual) =
            (self.function.attributes.wave_size.or(inherited), self.shared.target.wave_size());
        if let Some(asked) = asked.filter(|&asked| asked != actual) {
            unsupported!(
                self.emit.at,
                "this code uses lanes and asks for `+wavefrontsize{asked}`, but this GPU runs waves of {actual}"
            );
        }
        Ok(())
    }

    pub(super) fn subgroup_function(
        &mut self,
        function: SubgroupFn,
        result: TypeId,
        arguments: &[Operand],
    ) -> Result<Lowered> {
        use SubgroupFn::*;
        self.check_wave_size()?;
        match function {
            Ballot => {
                let [condition] = self.arguments(arguments, [TypeId::I1])?;
                Ok(self.ballot(condition, result))
            }
            Compare => {
                let condition = self.numbered_compare(arguments)?;
                Ok(self.ballot(condition, result))
            }
            InverseBallot => {
                let wide = self.argument_at(arguments, 0)?.ty != TypeId::I32;
                let [mask] = self
                    .scalar_arguments(arguments, [if wide { TypeId::I64 } else { TypeId::I32 }])?;
                let lane = self.emit.input(GpuOp::LaneId, I32);
                let shifted = self.emit.ins().ushr(mask, lane);
                let bit = self.emit.wrap(shifted, 1);
                let is_set = self.emit.compare_constant(IntCC::NotEqual, bit, 0);
                Ok(self.unpack(TypeId::I1, is_set))
            }
            Vote(op) => {
                let [condition] = self.scalar_arguments(arguments, [TypeId::I32])?;
                let outcome = self.emit.gpu(op, I8, &[condition]);
                if result == TypeId::I1 {
                    return Ok(self.unpack(result, outcome));
                }
                let outcome = self.emit.resize(outcome, I32);
                Ok(self.unpack(TypeId::I32, outcome))
            }
            CountLow | CountHigh => self.count_lanes(function, arguments),
            ActiveLane => {
                let always = self.emit.constant(I8, 1);
                let active = self.emit.gpu(GpuOp::Ballot, I64, &[always]);
                let below = self.emit.gpu(GpuOp::Mbcnt, I32, &[active]);
                Ok(self.unpack(TypeId::I32, below))
            }
            Write => {
                let ty = self.argument_at(arguments, 0)?.ty;
                let [new, lane, old] = self.arguments(arguments, [ty, TypeId::I32, ty])?;
                let (lane, own) = (self.lane(lane, 0), self.emit.input(GpuOp::LaneId, I32));
                let lane = self.emit.wrap(lane, self.shared.target.wave_size().ilog2());
                let is_own = self.emit.ins().icmp(IntCC::Equal, lane, own);
                Ok(self.choose(is_own, [new, old]))
            }
            Permute(op) => {
                let values = self.scalar_arguments(arguments, [TypeId::I32; 2])?;
                let moved = self.emit.gpu_like(op, &values);
                Ok(self.unpack(TypeId::I32, moved))
            }
            Reduce(op) => self.combine_lanes(GpuOp::Reduce(op), arguments),
            NegatedSum(op) => {
                let sum = self.combine_lanes(GpuOp::Reduce(op), arguments)?;
                Ok(self.map(sum.ty, [sum], Lanes::Singly, |emit, [sum]| {
                    let zero = emit.constant(emit.type_of(sum), 0);
                    if emit.type_of(sum).is_float() {
                        emit.ins().fsub(zero, sum)
                    } else {
                        emit.ins().ineg(sum)
                    }
                }))
            }
            Scan(op, inclusive) => {
                let inclusive = match inclusive {
                    Some(inclusive) => inclusive,
                    None => self.immediate_at(arguments, 1)? != 0,
                };
                self.combine_lanes(
                    if inclusive { GpuOp::Scan(op) } else { GpuOp::ExclusiveScan(op) },
                    arguments,
                )
            }
            ReadFirst => self.move_lanes::<1>(GpuOp::ReadFirstLane, arguments, 0, 0),
            Read(op) => self.move_lanes::<1>(op, arguments, 1, 0),
            Swizzle => self.move_lanes::<1>(GpuOp::DsSwizzle, arguments, 0, 1),
            UpdateDpp => self.move_lanes::<2>(GpuOp::Dpp, arguments, 0, 4),
            // A lane that the masks leave out keeps its own value.
            MoveDpp => {
                let with_old: Vec<_> =
                    arguments.first().into_iter().chain(arguments).copied().collect();
                self.move_lanes::<2>(GpuOp::Dpp, &with_old, 0, 4)
            }
            PermuteRow(op, selectors) => self.move_lanes::<2>(op, arguments, selectors, 2),
            SwapRows(op, length) => self.swap_rows(op, length, arguments),
            // A wave of 32 has no other half, and keeps its values.
            OtherHalf => {
                let value = *self.argument_at(arguments, 0)?;
                let distance = Term::Bits((self.shared.target.wave_size() - 32).into());
                let distance = Operand { ty: TypeId::I32, term: distance, ..value };
                self.move_lanes::<1>(GpuOp::ShuffleXor, &[value, distance], 1, 0)
            }
        }
    }

    fn swap_rows(&mut self, op: GpuOp, length: u32, arguments: &[Operand]) -> Result<Lowered> {
        let values = self.scalar_arguments(arguments, [TypeId::I32; 2])?;
        let both = self.emit.gpu(op, I64, &values);
        let high = self.emit.ins().ushr_imm_u(both, 32);
        let mut results = [both, high].map(|half| self.emit.resize(half, I32));
        // With `bound_ctrl` and without `fi`, a lane takes 0 from an inactive one.
        if self.immediate_at(arguments, 2)? == 0 && self.immediate_at(arguments, 3)? != 0 {
            let (emit, length) = (&mut self.emit, i64::from(length));
            let (always, zero) = (emit.constant(I8, 1), emit.constant(I32, 0));
            let (active, lane) =
                (emit.gpu(GpuOp::Ballot, I64, &[always]), emit.input(GpuOp::LaneId, I32));
            let partner = emit.ins().bxor_imm_u(lane, length);
            let shifted = emit.ins().ushr(active, partner);
            let is_there = emit.wrap(shifted, 1);
            let is_odd = emit.ins().band_imm_u(lane, length);
            let [first, second] = results.map(|taken| emit.ins().select(is_there, taken, zero));
            results = [[first, values[0]], [values[1], second]]
                .map(|[odd, even]| emit.ins().select(is_odd, odd, even));
        }
        let results = results.map(|result| self.unpack(TypeId::I32, result));
        Ok(self.pair_of(results))
    }

    fn ballot(&mut self, condition: Lowered, result: TypeId) -> Lowered {
        let ty = if result == TypeId::I32 { result } else { TypeId::I64 };
        let condition = self.lane(condition, 0);
        let mask = self.emit.gpu(GpuOp::Ballot, I64, &[condition]);
        let mask = self.emit.resize(mask, self.clif_type(ty));
        self.unpack(ty, mask)
    }

    fn numbered_compare(&mut self, arguments: &[Operand]) -> Result<Lowered> {
        let number = self.immediate_at(arguments, 2)? as usize;
        match (
            FLOAT_PREDICATES.get(number.wrapping_sub(1)),
            INTEGER_PREDICATES.get(number.wrapping_sub(32)),
        ) {
            (Some(&condition), _) => self.float_compare(condition, arguments),
            (_, Some(&condition)) => self.integer_compare(condition, arguments),
            _ => bail!(arguments[2].at, "{number} is not the number of a predicate"),
        }
    }

    fn count_lanes(&mut self, function: SubgroupFn, arguments: &[Operand]) -> Result<Lowered> {
        let [mask, addend] = self.scalar_arguments(arguments, [TypeId::I32; 2])?;
        let is_low = function == SubgroupFn::CountLow;
        let counts_all_lanes =
            |arguments: &[Operand]| matches!(arguments[0].term, Term::Bits(0xffff_ffff));
        // Programs spell the lane's number as the two halves' counts, one added to the other.
        let low_half =
            self.syntax.producer(&arguments[1]).filter(|producer| producer.opcode == Opcode::Call);
        let adds_to_low_half =
            low_half.is_some_and(|call| match self.syntax.operands(call.operands) {
                [callee, inner @ ..] => {
                    self.shared.builtins.get(callee)
                        == Some(Builtin::Subgroup(SubgroupFn::CountLow))
                        && counts_all_lanes(inner)
                        && matches!(inner[1].term, Term::Bits(0))
                }
                _ => false,
            });
        let count = match self.shared.target.wave_size() {
            32 if !is_low => addend,
            32 if counts_all_lanes(arguments) => {
                let lane = self.emit.input(GpuOp::LaneId, I32);
                self.emit.ins().iadd(lane, addend)
            }
            _ if !is_low && counts_all_lanes(arguments) && adds_to_low_half => {
                self.emit.input(GpuOp::LaneId, I32)
            }
            _ => {
                let mask = self.emit.resize(mask, I64);
                let mask = self.emit.shift_left(mask, if is_low { 0 } else { 32 });
                let below = self.emit.gpu(GpuOp::Mbcnt, I32, &[mask]);
                self.emit.ins().iadd(below, addend)
            }
        };
        Ok(self.single(TypeId::I32, Scalar::Value(count)))
    }

    fn combine_lanes(&mut self, op: GpuOp, arguments: &[Operand]) -> Result<Lowered> {
        let (ty, value) = self.combinable(arguments)?;
        let result = self.emit.gpu_like(op, &[value]);
        Ok(self.unpack(ty, result))
    }

    /// The first argument, if lanes can combine its type.
    pub(super) fn combinable(&mut self, arguments: &[Operand]) -> Result<(TypeId, Value)> {
        let [value] = self.alike(arguments)?;
        if !matches!(
            self.types.get(value.ty),
            Type::Int(8 | 16 | 32 | 64) | Type::Half | Type::Float | Type::Double
        ) {
            return Err(
                self.unsupported_type(&arguments[0], "an integer of 8 to 64 bits, or a float")
            );
        }
        Ok((value.ty, self.lane(value, 0)))
    }

    /// Moves values of any type between lanes. The arguments are `VALUES` values, then `words`
    /// `i32`s, then `literals` literals.
    fn move_lanes<const VALUES: usize>(
        &mut self,
        op: GpuOp,
        arguments: &[Operand],
        words: usize,
        literals: usize,
    ) -> Result<Lowered> {
        let values: [Lowered; VALUES] = self.alike(arguments)?;
        let ty = values[0].ty;
        if self.lane_bits(ty) == 0 {
            return Err(self.unsupported_type(&arguments[0], "a scalar or a vector"));
        }
        let mut controls = SmallVec::<[Value; 4]>::new();
        for index in VALUES..VALUES + words {
            controls.push(self.value(self.argument_at(arguments, index)?, TypeId::I32)?);
        }
        for index in (VALUES + words..).take(literals) {
            controls.push(self.emit.constant(I32, self.immediate_at(arguments, index)?));
        }
        let values = values.map(|value| self.pointers_to_bits(value));
        let moved = self.map(values[0].ty, values, Lanes::InPairs, |emit, values| {
            let operands: SmallVec<[Value; 6]> =
                values.into_iter().chain(controls.iter().copied()).collect();
            emit.gpu_like(op, &operands)
        });
        Ok(self.bits_to_pointers(moved, ty))
    }
}
