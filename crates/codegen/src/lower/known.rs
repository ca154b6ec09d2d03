//! What is known about the bits of a dword, and how instructions carry that along.

use amdgpu_isa::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Known {
    pub zeros: u32,
    pub ones: u32,
    /// At least this many of the top bits are equal.
    pub sign_bits: u8,
}

impl Known {
    pub const NOTHING: Self = Self { zeros: 0, ones: 0, sign_bits: 1 };

    fn new(zeros: u32, ones: u32, sign_bits: u32) -> Self {
        let evident = zeros.leading_ones().max(ones.leading_ones());
        Self { zeros, ones, sign_bits: sign_bits.max(evident).clamp(1, 32) as u8 }
    }

    pub fn exactly(bits: u32) -> Self {
        Self::new(!bits, bits, 1)
    }

    pub fn at_most(greatest: u32) -> Self {
        Self::new(!low_mask(32 - greatest.leading_zeros()), 0, 1)
    }

    pub fn multiple_of(power_of_two: u32) -> Self {
        Self::new(power_of_two - 1, 0, 1)
    }

    /// The sign extension of that many bits.
    pub fn signed(width: u32) -> Self {
        Self::new(0, 0, 33 - width)
    }

    pub fn value(self) -> Option<u32> {
        (self.zeros | self.ones == u32::MAX).then_some(self.ones)
    }

    pub fn greatest(self) -> u64 {
        u64::from(!self.zeros)
    }

    pub fn signed_width(self) -> u32 {
        33 - u32::from(self.sign_bits)
    }

    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// Both facts hold.
    pub fn and_also(self, other: Self) -> Self {
        let sign_bits = self.sign_bits.max(other.sign_bits);
        Self::new(self.zeros | other.zeros, self.ones | other.ones, sign_bits.into())
    }

    /// One of the two facts holds.
    fn or_else(self, other: Self) -> Self {
        Self::new(self.zeros & other.zeros, self.ones & other.ones, self.common_sign_bits(other))
    }

    fn common_sign_bits(self, other: Self) -> u32 {
        self.sign_bits.min(other.sign_bits).into()
    }

    fn not(self) -> Self {
        Self { zeros: self.ones, ones: self.zeros, ..self }
    }

    fn and(self, other: Self) -> Self {
        Self::new(self.zeros | other.zeros, self.ones & other.ones, self.common_sign_bits(other))
    }

    fn or(self, other: Self) -> Self {
        self.not().and(other.not()).not()
    }

    fn xor(self, other: Self) -> Self {
        self.and(other.not()).or(self.not().and(other))
    }

    /// A bit of the sum is known where both operands' are, and the carry into it is the same for
    /// the least and the greatest operands.
    fn add_with_carry(self, other: Self, carry: u32) -> Self {
        let greatest = (!self.zeros).wrapping_add(!other.zeros).wrapping_add(carry);
        let least = self.ones.wrapping_add(other.ones).wrapping_add(carry);
        let operands = (self.zeros | self.ones) & (other.zeros | other.ones);
        let known =
            operands & !((greatest ^ self.zeros ^ other.zeros) ^ (least ^ self.ones ^ other.ones));
        Self::new(!least & known, least & known, self.common_sign_bits(other) - 1)
    }

    fn add(self, other: Self) -> Self {
        self.add_with_carry(other, 0)
    }

    fn multiply(self, other: Self) -> Self {
        if let (Some(left), Some(right)) = (self.value(), other.value()) {
            return Self::exactly(left.wrapping_mul(right));
        }
        let low = low_mask(self.trailing_zeros() + other.trailing_zeros());
        let sign_bits = 33u32.saturating_sub(self.signed_width() + other.signed_width());
        let greatest = u32::try_from(self.greatest() * other.greatest()).unwrap_or(u32::MAX);
        Self::new(low, 0, sign_bits).and_also(Self::at_most(greatest))
    }

    fn high_product(self, other: Self) -> Self {
        Self::at_most(((self.greatest() * other.greatest()) >> 32) as u32)
    }

    fn shift_left(self, amount: Self) -> Self {
        let Some(by) = amount.value().map(|by| by & 31) else {
            return Self::new(low_mask(self.trailing_zeros()), 0, 1);
        };
        let sign_bits = u32::from(self.sign_bits).saturating_sub(by);
        Self::new(self.zeros << by | low_mask(by), self.ones << by, sign_bits)
    }

    fn shift_right(self, amount: Self) -> Self {
        let Some(by) = amount.value().map(|by| by & 31) else { return Self::at_most(!self.zeros) };
        Self::new(!(!self.zeros >> by), self.ones >> by, 1)
    }

    fn shift_right_signed(self, amount: Self) -> Self {
        let Some(by) = amount.value().map(|by| by & 31) else {
            return Self::new(!low_mask(32 - self.zeros.leading_ones()), 0, self.sign_bits.into());
        };
        let shift = |bits: u32| (bits as i32 >> by) as u32;
        Self::new(shift(self.zeros), shift(self.ones), u32::from(self.sign_bits) + by)
    }

    fn zero_extend(self, width: u32) -> Self {
        self.and(Self::exactly(low_mask(width)))
    }

    fn sign_extend(self, width: u32) -> Self {
        if self.signed_width() <= width {
            return self;
        }
        let unused = Self::exactly(32 - width);
        self.shift_left(unused).shift_right_signed(unused)
    }

    fn field(self, offset: Self, width: Option<u32>, signed: bool) -> Self {
        match width {
            Some(width @ 1..32) if signed => self.shift_right_signed(offset).sign_extend(width),
            Some(width @ 1..32) => self.shift_right(offset).zero_extend(width),
            _ => Self::NOTHING,
        }
    }

    fn permute(high: Self, low: Self, selectors: Self) -> Self {
        let Some(selectors) = selectors.value() else { return Self::NOTHING };
        let pick = |high: u32, low: u32, if_zero: u8| {
            let bytes = (u64::from(high) << 32 | u64::from(low)).to_le_bytes();
            u32::from_le_bytes(selectors.to_le_bytes().map(|selector| match selector {
                0..8 => bytes[usize::from(selector)],
                0x0c => if_zero,
                _ => 0,
            }))
        };
        Self::new(pick(high.zeros, low.zeros, 0xff), pick(high.ones, low.ones, 0), 1)
    }

    /// What is known of the first dword of a result, given that of each source's first dword.
    pub fn after(op: Op, [first, second, third]: [Self; 3]) -> Self {
        use Op::*;
        let unsigned24 = || first.zero_extend(24).multiply(second.zero_extend(24));
        let signed24 = || first.sign_extend(24).multiply(second.sign_extend(24));
        match op {
            v_readfirstlane_b32 => first,
            s_not_b32 | v_not_b32 => first.not(),
            s_and_b32 | v_and_b32 => first.and(second),
            s_or_b32 | v_or_b32 => first.or(second),
            s_xor_b32 | v_xor_b32 => first.xor(second),
            s_and_not1_b32 => first.and(second.not()),
            v_or3_b32 => first.or(second).or(third),
            v_and_or_b32 => first.and(second).or(third),
            v_lshl_or_b32 => first.shift_left(second).or(third),
            v_bfi_b32 => first.and(second).or(first.not().and(third)),
            v_perm_b32 => Self::permute(first, second, third),
            s_pack_ll_b32_b16 => Self::permute(second, first, Self::exactly(0x0504_0100)),
            s_add_u32 | s_add_nc_u64 | v_add_nc_u32 | v_add_co_u32 => first.add(second),
            s_lshl1_add_u32 => first.shift_left(Self::exactly(1)).add(second),
            s_lshl2_add_u32 => first.shift_left(Self::exactly(2)).add(second),
            s_lshl3_add_u32 => first.shift_left(Self::exactly(3)).add(second),
            s_lshl4_add_u32 => first.shift_left(Self::exactly(4)).add(second),
            s_sub_u32 | v_sub_nc_u32 | v_sub_co_u32 => first.add_with_carry(second.not(), 1),
            v_add3_u32 => first.add(second).add(third),
            v_xad_u32 => first.xor(second).add(third),
            v_lshl_add_u32 | v_lshl_add_u64 => first.shift_left(second).add(third),
            v_add_lshl_u32 => first.add(second).shift_left(third),
            s_lshl_b32 => first.shift_left(second),
            v_lshlrev_b32 => second.shift_left(first),
            s_lshl_b64 if second.greatest() < 32 => first.shift_left(second),
            v_lshlrev_b64 if first.greatest() < 32 => second.shift_left(first),
            s_lshr_b32 => first.shift_right(second),
            v_lshrrev_b32 => second.shift_right(first),
            s_ashr_i32 => first.shift_right_signed(second),
            v_ashrrev_i32 => second.shift_right_signed(first),
            s_sext_i32_i8 => first.sign_extend(8),
            s_sext_i32_i16 => first.sign_extend(16),
            v_bfe_u32 | v_bfe_i32 => first.field(second, third.value(), op == v_bfe_i32),
            s_bfe_u32 | s_bfe_i32 => {
                first.field(second, second.value().map(|field| field >> 16), op == s_bfe_i32)
            }
            s_mul_i32 | v_mul_lo_u32 => first.multiply(second),
            v_mad_u64_u32 | v_mad_i64_i32 => first.multiply(second).add(third),
            s_mul_hi_u32 | v_mul_hi_u32 => first.high_product(second),
            v_mul_u32_u24 => unsigned24(),
            v_mul_i32_i24 => signed24(),
            v_mad_u32_u24 => unsigned24().add(third),
            v_mad_i32_i24 => signed24().add(third),
            s_min_u32 | v_min_u32 => {
                first.or_else(second).and_also(Self::at_most((!first.zeros).min(!second.zeros)))
            }
            s_max_i32 | v_max_i32 => {
                let sign = (first.zeros | second.zeros) & 1 << 31;
                first.or_else(second).and_also(Self::new(sign, 0, 1))
            }
            v_cndmask_b32 | s_cselect_b32 | s_max_u32 | v_max_u32 | s_min_i32 | v_min_i32 => {
                first.or_else(second)
            }
            v_med3_i32 => second.or_else(third).between(),
            s_bcnt1_i32_b32 => Self::at_most(32),
            v_bcnt_u32_b32 => Self::at_most(32).add(second),
            _ => Self::NOTHING,
        }
    }

    /// What holds for every signed number between two of which this holds.
    fn between(self) -> Self {
        Self::new(!low_mask(32 - self.zeros.leading_ones()), 0, self.sign_bits.into())
    }
}

fn low_mask(bits: u32) -> u32 {
    u32::MAX.checked_shr(32u32.saturating_sub(bits)).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    type Model = fn([u32; 3]) -> u32;

    fn field(bits: u32, offset: u32, width: u32, signed: bool) -> u32 {
        let (offset, unused) = (offset & 31, 32 - (width & 31));
        let shifted = if signed { (bits as i32 >> offset) as u32 } else { bits >> offset };
        let top = shifted.checked_shl(unused).unwrap_or(0);
        if signed { (top as i32 >> (unused & 31)) as u32 } else { top >> (unused & 31) }
    }

    const MODELS: &[(Op, Model)] = &[
        (Op::v_and_or_b32, |[a, b, c]| a & b | c),
        (Op::v_bfi_b32, |[a, b, c]| a & b | !a & c),
        (Op::v_xad_u32, |[a, b, c]| (a ^ b).wrapping_add(c)),
        (Op::v_sub_nc_u32, |[a, b, _]| a.wrapping_sub(b)),
        (Op::v_add_lshl_u32, |[a, b, c]| a.wrapping_add(b).wrapping_shl(c)),
        (Op::v_lshrrev_b32, |[a, b, _]| b.wrapping_shr(a)),
        (Op::v_ashrrev_i32, |[a, b, _]| (b as i32).wrapping_shr(a) as u32),
        (Op::v_bfe_u32, |[a, b, c]| field(a, b, c, false)),
        (Op::v_bfe_i32, |[a, b, c]| field(a, b, c, true)),
        (Op::v_mad_u64_u32, |[a, b, c]| a.wrapping_mul(b).wrapping_add(c)),
        (Op::v_mul_hi_u32, |[a, b, _]| ((u64::from(a) * u64::from(b)) >> 32) as u32),
        (Op::v_mul_u32_u24, |[a, b, _]| (a << 8 >> 8).wrapping_mul(b << 8 >> 8)),
        (Op::v_mul_i32_i24, |[a, b, _]| field(a, 0, 24, true).wrapping_mul(field(b, 0, 24, true))),
        (Op::v_min_u32, |[a, b, _]| a.min(b)),
        (Op::v_max_i32, |[a, b, _]| (a as i32).max(b as i32) as u32),
        (Op::v_med3_i32, |operands| {
            let mut sorted = operands.map(|bits| bits as i32);
            sorted.sort_unstable();
            sorted[1] as u32
        }),
        (Op::v_bcnt_u32_b32, |[a, b, _]| a.count_ones().wrapping_add(b)),
        (Op::s_pack_ll_b32_b16, |[a, b, _]| a & 0xffff | b << 16),
    ];

    /// A number, and some true facts about it.
    fn sample(rng: &mut fastrand::Rng) -> (u32, Known) {
        let bits = (rng.i32(..) >> rng.u32(0..32) << (rng.u32(0..4) * rng.u32(0..4))) as u32;
        let told = [0, u32::MAX, rng.u32(..), u32::MAX << rng.u32(0..32)][rng.usize(..4)];
        let sign_bits = rng.u32(1..=Known::exactly(bits).sign_bits.into());
        (bits, Known::new(!bits & told, bits & told, sign_bits))
    }

    #[test]
    fn every_fact_is_true() {
        let mut rng = fastrand::Rng::with_seed(1);
        for &(op, model) in MODELS {
            for _ in 0..20_000 {
                let operands = [(); 3].map(|()| sample(&mut rng));
                let claimed = Known::after(op, operands.map(|(_, known)| known));
                let truth = Known::exactly(model(operands.map(|(bits, _)| bits)));
                assert_eq!(truth.and_also(claimed), truth, "{op:?} of {operands:x?}");
            }
        }
    }

    #[test]
    fn an_index_keeps_its_bound_and_its_alignment() {
        let operands = [Known::at_most(255), Known::exactly(4), Known::exactly(1024)];
        let address = Known::after(Op::v_lshl_add_u32, operands);
        assert_eq!((address.greatest(), address.trailing_zeros()), (0x1ff0, 4));
    }
}
