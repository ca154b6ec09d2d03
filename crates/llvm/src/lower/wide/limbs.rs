//! Arithmetic on integers that are lists of `i32` limbs, from the lowest up.
//!
//! Everything here fills whole limbs. Both operands have as many, and so has the result.

use cranelift_amdgpu::GpuOp;
use cranelift_amdgpu::cranelift_codegen::ir::condcodes::IntCC;
use cranelift_amdgpu::cranelift_codegen::ir::types::{I32, I64};
use cranelift_amdgpu::cranelift_codegen::ir::{BlockArg, InstBuilder, Value};

use crate::lower::emit::Emitter;

pub type Limbs = Vec<Value>;

impl Emitter {
    pub fn zero_limbs(&mut self, count: usize) -> Limbs {
        vec![self.constant(I32, 0); count]
    }

    pub fn zip_limbs(
        &mut self,
        [left, right]: [&[Value]; 2],
        mut combine: impl FnMut(&mut Self, Value, Value) -> Value,
    ) -> Limbs {
        left.iter().zip(right).map(|(&left, &right)| combine(self, left, right)).collect()
    }

    pub fn select_limbs(&mut self, condition: Value, arms: [&[Value]; 2]) -> Limbs {
        self.zip_limbs(arms, |emit, then, otherwise| emit.ins().select(condition, then, otherwise))
    }

    /// All ones if the number is negative, and else zero.
    pub fn sign_limb(&mut self, limbs: &[Value]) -> Value {
        self.ins().sshr_imm_u(limbs[limbs.len() - 1], 31)
    }

    /// The sum, or the difference.
    pub fn add_limbs(&mut self, operands: [&[Value]; 2], subtracts: bool) -> Limbs {
        let mut carry = self.constant(I64, subtracts.into());
        self.zip_limbs(operands, |emit, left, right| {
            let right = if subtracts { emit.ins().bnot(right) } else { right };
            let [left, right] = [left, right].map(|limb| emit.resize(limb, I64));
            let sum = emit.ins().iadd(left, right);
            let sum = emit.ins().iadd(sum, carry);
            carry = emit.shift_right(sum, 32);
            emit.resize(sum, I32)
        })
    }

    /// The negation if `sign` is all ones, and the number itself if that is zero.
    pub fn apply_sign(&mut self, limbs: &[Value], sign: Value) -> Limbs {
        let signs = vec![sign; limbs.len()];
        let flipped =
            self.zip_limbs([limbs, &signs], |emit, limb, sign| emit.ins().bxor(limb, sign));
        self.add_limbs([&flipped, &signs], true)
    }

    pub fn multiply_limbs(&mut self, [left, right]: [&[Value]; 2]) -> Limbs {
        let mut product = self.zero_limbs(left.len());
        for (row, &factor) in left.iter().enumerate() {
            let (factor, mut carry) = (self.resize(factor, I64), self.constant(I64, 0));
            for (sum, &other) in product[row..].iter_mut().zip(right) {
                let [before, other] = [*sum, other].map(|limb| self.resize(limb, I64));
                let (term, addend) =
                    (self.ins().imul(factor, other), self.ins().iadd(before, carry));
                let total = self.ins().iadd(term, addend);
                (*sum, carry) = (self.resize(total, I32), self.shift_right(total, 32));
            }
        }
        product
    }

    pub fn limbs_differ(&mut self, operands: [&[Value]; 2]) -> Value {
        let differences =
            self.zip_limbs(operands, |emit, left, right| emit.ins().bxor(left, right));
        let any = differences.into_iter().reduce(|all, next| self.ins().bor(all, next));
        self.compare_constant(IntCC::NotEqual, any.expect("there are limbs"), 0)
    }

    pub fn compare_limbs(&mut self, condition: IntCC, [left, right]: [&[Value]; 2]) -> Value {
        if matches!(condition, IntCC::Equal | IntCC::NotEqual) {
            let differ = self.limbs_differ([left, right]);
            return self.compare_constant(condition, differ, 0);
        }
        // The highest limbs that differ decide.
        let mut outcome = self.ins().icmp(condition.unsigned(), left[0], right[0]);
        for index in 1..left.len() {
            let condition = if index + 1 == left.len() { condition } else { condition.unsigned() };
            let here = self.ins().icmp(condition, left[index], right[index]);
            let is_tied = self.ins().icmp(IntCC::Equal, left[index], right[index]);
            outcome = self.ins().select(is_tied, outcome, here);
        }
        outcome
    }

    /// `fill` comes in from above. `amount` is an `i32` below the number of bits.
    pub fn shift_limbs_right(&mut self, limbs: &[Value], fill: Value, amount: Value) -> Limbs {
        let moved = self.move_limbs(limbs.to_vec(), fill, amount);
        let above = moved[1..].iter().copied().chain([fill]);
        let funnel = |(&low, high)| self.gpu_like(GpuOp::FunnelShiftRight, &[high, low, amount]);
        moved.iter().zip(above).map(funnel).collect()
    }

    pub fn shift_limbs_left(&mut self, limbs: &[Value], amount: Value) -> Limbs {
        let zero = self.constant(I32, 0);
        let from_the_top = self.move_limbs(limbs.iter().rev().copied().collect(), zero, amount);
        let below = from_the_top[1..].iter().copied().chain([zero]);
        // Shifting by one and then by the rest never shifts by a whole limb.
        let rest = self.ins().bnot(amount);
        let funnel = |(&high, low)| {
            let low = self.shift_right(low, 1);
            let (high, low) = (self.ins().ishl(high, amount), self.ins().ushr(low, rest));
            self.ins().bor(high, low)
        };
        let mut shifted: Limbs = from_the_top.iter().zip(below).map(funnel).collect();
        shifted.reverse();
        shifted
    }

    /// Drops `amount / 32` limbs from the front, by one power of two after another.
    fn move_limbs(&mut self, mut limbs: Limbs, fill: Value, amount: Value) -> Limbs {
        for step in (0..limbs.len().next_power_of_two().ilog2()).map(|power| 1 << power) {
            let mut moved = limbs[step..].to_vec();
            moved.resize(limbs.len(), fill);
            let is_taken = self.ins().band_imm_u(amount, 32 * step as i64);
            limbs = self.select_limbs(is_taken, [&moved, &limbs]);
        }
        limbs
    }

    /// The unsigned quotient and remainder, in a loop that finds a bit at a time. The operands' highest
    /// limb is zero, which leaves room to double the remainder.
    pub fn divide_limbs(&mut self, [dividend, divisor]: [&[Value]; 2]) -> [Limbs; 2] {
        let count = dividend.len();
        let (body, after) = (self.func.dfg.make_block(), self.func.dfg.make_block());
        let arguments = |values: &[&[Value]]| -> Vec<BlockArg> {
            values.concat().into_iter().map(BlockArg::from).collect()
        };
        let (steps, zeros) = (self.constant(I32, 32 * count as u64), self.zero_limbs(count));
        self.ins().jump(body, &arguments(&[&[steps], dividend, &zeros]));
        self.switch_to(body);
        let state: Limbs =
            (0..=2 * count).map(|_| self.func.dfg.append_block_param(body, I32)).collect();

        // The dividend's bits move up into the remainder, and the quotient's take their place.
        let doubled = self.add_limbs([&state[1..]; 2], false);
        let (quotient, remainder) = doubled.split_at(count);
        let reduced = self.add_limbs([remainder, divisor], true);
        let is_short = self.sign_limb(&reduced);
        let remainder = self.select_limbs(is_short, [remainder, &reduced]);
        let (mut quotient, bit) = (quotient.to_vec(), self.add_constant(is_short, 1));
        quotient[0] = self.ins().bor(quotient[0], bit);
        let steps = self.add_constant(state[0], -1);
        self.ins().brif(steps, body, &arguments(&[&[steps], &quotient, &remainder]), after, &[]);
        self.switch_to(after);
        [quotient, remainder]
    }

    /// The zeros before the first set bit, given the limbs in the order of the search and a limb's count.
    pub fn count_zeros(
        &mut self,
        limbs: &[Value],
        in_limb: fn(&mut Self, Value) -> Value,
    ) -> Value {
        let none = self.constant(I32, 32 * limbs.len() as u64);
        limbs.iter().enumerate().rfold(none, |further, (index, &limb)| {
            let here = in_limb(self, limb);
            let here = self.add_constant(here, 32 * index as i64);
            self.ins().select(limb, here, further)
        })
    }

    pub fn leading_zeros(&mut self, limbs: &[Value]) -> Value {
        let from_the_top: Limbs = limbs.iter().rev().copied().collect();
        self.count_zeros(&from_the_top, |emit, limb| emit.ins().clz(limb))
    }

    /// The leading 64 bits, the last of them set if any below is, and how many are below.
    pub fn leading_bits(&mut self, limbs: &[Value]) -> (Value, Value) {
        let (zeros, zero) = (self.leading_zeros(limbs), self.constant(I32, 0));
        let most = self.constant(I32, 32 * limbs.len() as u64 - 64);
        let dropped = self.ins().isub(most, zeros);
        let dropped = self.ins().smax(dropped, zero);
        let kept = self.shift_limbs_right(limbs, zero, dropped);
        let restored = self.shift_limbs_left(&kept, dropped);
        let is_inexact = self.limbs_differ([limbs, &restored]);
        let sticky = self.resize(is_inexact, I32);
        let low = self.ins().bor(kept[0], sticky);
        (
            self.regroup(&[(low, 32), (kept[1], 32)].into_iter().collect(), [64].into_iter())[0].0,
            dropped,
        )
    }
}
