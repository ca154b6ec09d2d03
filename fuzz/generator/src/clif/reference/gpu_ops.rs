//! The GPU operations that generated kernels use, as their documentation defines them.

use cranelift_amdgpu::{AtomicOp, GpuOp, MatrixOp, ReduceOp};
use cranelift_codegen::data_value::DataValue;
use cranelift_codegen::ir::{Inst, Type};

use super::{Machine, Stop, WorkItem, bits_of, from_bits, sign_extend};

/// Whether a work-item has to wait for others before it can do this.
pub fn is_meeting(op: GpuOp) -> bool {
    use GpuOp::*;
    matches!(op, Barrier | Ballot | Any | All | ReadFirstLane | Shuffle | ShuffleUp)
        || matches!(op, Reduce(_) | Scan(_) | ExclusiveScan(_) | Matrix(_))
}

impl Machine<'_> {
    pub(super) fn run_gpu_op(
        &mut self,
        op: GpuOp,
        inst: Inst,
        id: u32,
    ) -> Result<Option<DataValue>, Stop> {
        let bits = match op {
            GpuOp::WorkitemId(_) => id.into(),
            GpuOp::WorkgroupId(_) => self.workgroup.into(),
            GpuOp::WorkgroupSize(_) => self.case.setup.workgroup_size.into(),
            GpuOp::WorkgroupCount(_) => self.case.setup.workgroups.into(),
            GpuOp::LdsToFlat => self.operand(inst, 0),
            GpuOp::Fence(..) | GpuOp::Unroll => return Ok(None),
            GpuOp::VolatileLoad => {
                self.read(self.map.find(self.operand(inst, 0), self.result_type(inst), true, id)?)
            }
            GpuOp::VolatileStore => {
                let bytes =
                    self.map.find(self.operand(inst, 0), self.operand_type(inst, 1), true, id)?;
                self.write(bytes, self.operand(inst, 1));
                return Ok(None);
            }
            GpuOp::AtomicRmw(op, ..) => {
                let ty = self.result_type(inst);
                let bytes = self.map.find(self.operand(inst, 0), ty, true, id)?;
                let old = self.read(bytes.clone());
                self.write(bytes, update(op, ty, old, self.operand(inst, 1)));
                old
            }
            _ => return Err(Stop::Undefined(format!("the reference has no `{op}`"))),
        };
        Ok(Some(from_bits(self.result_type(inst), bits)))
    }

    /// Gives each work-item that is `present` its result.
    pub(super) fn meet(&self, inst: Inst, present: &mut [WorkItem]) -> Result<(), Stop> {
        let op = self.gpu_op(inst).expect("a meeting is a GPU operation");
        if op == GpuOp::Barrier {
            let is_complete = present.len() == self.case.setup.workgroup_size as usize;
            return is_complete.then_some(()).ok_or(Stop::Undefined("a barrier is missed".into()));
        }
        let (dfg, wave_size) = (&self.function.dfg, self.case.setup.target.wave_size());
        let operand =
            |item: &WorkItem, index| bits_of(item.frames[0].get(dfg.inst_args(inst)[index]));
        if op == GpuOp::Matrix(MatrixOp::Mfma16x16x32I8) {
            if present.len() != wave_size as usize {
                return Err(Stop::Undefined("a matrix product lacks some lanes".into()));
            }
            present.sort_unstable_by_key(|item| item.id);
            let lanes: Vec<_> =
                present.iter().map(|it| [0, 1, 2].map(|n| operand(it, n))).collect();
            for (lane, item) in present.iter_mut().enumerate() {
                let sums = from_bits(self.result_type(inst), matrix_product(&lanes, lane));
                item.frames[0].set(dfg.first_result(inst), sums);
            }
            return Ok(());
        }
        let mut values: Vec<_> = present.iter().map(|item| (item.id, operand(item, 0))).collect();
        values.sort_unstable();
        for item in present {
            let wave = values.iter().filter(|(id, _)| id / wave_size == item.id / wave_size);
            let wave: Vec<_> = wave.map(|&(id, value)| (id % wave_size, value)).collect();
            let (lane, ty) = (item.id % wave_size, self.result_type(inst));
            let value_of = |source: u32| {
                let found = wave.iter().find(|&&(lane, _)| lane == source);
                found.map(|it| it.1).ok_or(Stop::Undefined("an inactive lane is read".into()))
            };
            let below = |op, end: u32| {
                let values = wave.iter().filter(|it| it.0 < end).map(|it| it.1);
                let (op, identity) = as_update(op, ty);
                values.fold(identity, |total, value| update(op, ty, total, value))
            };
            let bits = match op {
                GpuOp::Ballot => {
                    wave.iter().map(|&(lane, value)| u128::from(value != 0) << lane).sum()
                }
                GpuOp::Any => wave.iter().any(|it| it.1 != 0).into(),
                GpuOp::All => wave.iter().all(|it| it.1 != 0).into(),
                GpuOp::ReadFirstLane => wave[0].1,
                GpuOp::Shuffle => value_of(operand(item, 1) as u32 % wave_size)?,
                GpuOp::ShuffleUp => {
                    value_of(lane.checked_sub(operand(item, 1) as u32).unwrap_or(lane))?
                }
                GpuOp::Reduce(op) => below(op, wave_size),
                GpuOp::Scan(op) => below(op, lane + 1),
                GpuOp::ExclusiveScan(op) => below(op, lane),
                _ => unreachable!("{op} is no meeting"),
            };
            item.frames[0].set(dfg.first_result(inst), from_bits(ty, bits));
        }
        Ok(())
    }
}

/// One lane's four sums, given each lane's A, B and C. A lane has eight bytes of the row of A and of
/// the column of B that is its number modulo 16, and four rows of that column of C.
fn matrix_product(lanes: &[[u128; 3]], lane: usize) -> u128 {
    let byte = |operand: usize, line: usize, depth: usize| {
        i32::from((lanes[depth / 8 * 16 + line][operand] >> (depth % 8 * 8)) as i8)
    };
    let sum = |element: usize| {
        let (row, column) = (lane / 16 * 4 + element, lane % 16);
        let product: i32 = (0..32).map(|depth| byte(0, row, depth) * byte(1, column, depth)).sum();
        let addend = (lanes[lane][2] >> (32 * element)) as u32;
        u128::from(addend.wrapping_add_signed(product)) << (32 * element)
    };
    (0..4).map(sum).sum()
}

/// The atomic operation that combines values in the same way, and its identity.
fn as_update(op: ReduceOp, ty: Type) -> (AtomicOp, u128) {
    let ones = u128::MAX >> (128 - ty.bits());
    match op {
        ReduceOp::Add => (AtomicOp::Add, 0),
        ReduceOp::And => (AtomicOp::And, ones),
        ReduceOp::Or => (AtomicOp::Or, 0),
        ReduceOp::Xor => (AtomicOp::Xor, 0),
        ReduceOp::Smin => (AtomicOp::Smin, ones >> 1),
        ReduceOp::Smax => (AtomicOp::Smax, ones ^ ones >> 1),
        ReduceOp::Umin => (AtomicOp::Umin, ones),
        ReduceOp::Umax => (AtomicOp::Umax, 0),
        _ => unreachable!("{op:?} is never generated"),
    }
}

/// Bits above the type's may be set in the result.
fn update(op: AtomicOp, ty: Type, old: u128, operand: u128) -> u128 {
    let signed = |bits: &u128| sign_extend(*bits, ty);
    match op {
        AtomicOp::Add => old.wrapping_add(operand),
        AtomicOp::Sub => old.wrapping_sub(operand),
        AtomicOp::And => old & operand,
        AtomicOp::Or => old | operand,
        AtomicOp::Xor => old ^ operand,
        AtomicOp::Nand => !(old & operand),
        AtomicOp::Smin => std::cmp::min_by_key(old, operand, signed),
        AtomicOp::Smax => std::cmp::max_by_key(old, operand, signed),
        AtomicOp::Umin => old.min(operand),
        AtomicOp::Umax => old.max(operand),
        AtomicOp::Xchg => operand,
        AtomicOp::Inc if old >= operand => 0,
        AtomicOp::Inc => old + 1,
        AtomicOp::Dec if old == 0 || old > operand => operand,
        AtomicOp::Dec => old - 1,
        _ => unreachable!("{op:?} is never generated"),
    }
}
