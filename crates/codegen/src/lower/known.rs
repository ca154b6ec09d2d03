//! What is known about a dword, and how machine instructions carry that along.
//!
//! The arithmetic is that of [`Range`]. This is its short form, and says which operation each
//! instruction is.

use amdgpu_isa::Op;

use crate::analysis::ranges::{Range, low_mask};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Known {
    min: i32,
    max: i32,
    pub zeros: u32,
    pub ones: u32,
}

impl Known {
    pub const NOTHING: Self = Self { min: i32::MIN, max: i32::MAX, zeros: 0, ones: 0 };

    /// The low dword of a number in this range.
    pub fn of(range: Range) -> Self {
        let Range { min, max, zeros, ones } = range.wrap(32);
        Self { min: min as i32, max: max as i32, zeros: zeros as u32, ones: ones as u32 }
    }

    fn range(self) -> Range {
        let extend = |bits: u32| bits as i32 as u64;
        Range {
            min: self.min.into(),
            max: self.max.into(),
            zeros: extend(self.zeros),
            ones: extend(self.ones),
        }
    }

    pub fn exactly(bits: u32) -> Self {
        Self { min: bits as i32, max: bits as i32, zeros: !bits, ones: bits }
    }

    pub fn at_most(greatest: u32) -> Self {
        Self::of(Range::between(0, greatest.into()))
    }

    pub fn multiple_of(power_of_two: u32) -> Self {
        Self::of(Range::multiple_of(power_of_two.into()))
    }

    /// The sign extension of that many bits.
    pub fn signed(width: u32) -> Self {
        Self::of(Range::of_width(width))
    }

    pub fn value(self) -> Option<u32> {
        (self.min == self.max).then_some(self.min as u32)
    }

    /// As an unsigned number.
    pub fn greatest(self) -> u64 {
        self.range().unsigned_bounds().1 & low_mask(32)
    }

    pub fn signed_width(self) -> u32 {
        self.range().signed_width()
    }

    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// Both facts hold.
    pub fn and_also(self, other: Self) -> Self {
        Self::of(self.range().meet(other.range()))
    }

    /// What is known of the first dword of a result, given that of each source's first dword.
    pub fn after(op: Op, sources: [Self; 3]) -> Self {
        after(op, sources.map(Self::range)).map_or(Self::NOTHING, Self::of)
    }
}

#[inline]
fn after(op: Op, [first, second, third]: [Range; 3]) -> Option<Range> {
    use Op::*;
    let number = Range::exactly;
    let left = |value: Range, by: Range| value.shift_left(amount(by));
    let unsigned24 = || first.wrap(24).unsigned(24).multiply(second.wrap(24).unsigned(24));
    let signed24 = || first.wrap(24).multiply(second.wrap(24));
    Some(match op {
        v_readfirstlane_b32 => first,
        s_not_b32 | v_not_b32 => first.not(),
        s_and_b32 | v_and_b32 => first.and(second),
        s_or_b32 | v_or_b32 => first.or(second),
        s_xor_b32 | v_xor_b32 => first.xor(second),
        s_and_not1_b32 => first.and(second.not()),
        v_or3_b32 => first.or(second).or(third),
        v_and_or_b32 => first.and(second).or(third),
        v_lshl_or_b32 => left(first, second).or(third),
        v_bfi_b32 => first.and(second).or(first.not().and(third)),
        v_perm_b32 => permute(first, second, third.constant()? as u32),
        s_pack_ll_b32_b16 => permute(second, first, 0x0504_0100),
        s_add_u32 | s_add_nc_u64 | v_add_nc_u32 | v_add_co_u32 => first.add(second),
        s_lshl1_add_u32 => left(first, number(1)).add(second),
        s_lshl2_add_u32 => left(first, number(2)).add(second),
        s_lshl3_add_u32 => left(first, number(3)).add(second),
        s_lshl4_add_u32 => left(first, number(4)).add(second),
        s_sub_u32 | v_sub_nc_u32 | v_sub_co_u32 => first.subtract(second),
        v_add3_u32 => first.add(second).add(third),
        v_xad_u32 => first.xor(second).add(third),
        v_lshl_add_u32 => left(first, second).add(third),
        v_lshl_add_u64 if second.is_within(0, 4) => left(first, second).add(third),
        v_add_lshl_u32 => left(first.add(second), third),
        s_lshl_b32 => left(first, second),
        v_lshlrev_b32 => left(second, first),
        s_lshl_b64 if second.is_within(0, 31) => left(first, second),
        v_lshlrev_b64 if first.is_within(0, 31) => left(second, first),
        s_lshr_b32 => right(first, second, false),
        v_lshrrev_b32 => right(second, first, false),
        s_ashr_i32 => right(first, second, true),
        v_ashrrev_i32 => right(second, first, true),
        s_sext_i32_i8 => first.wrap(8),
        s_sext_i32_i16 => first.wrap(16),
        v_bfe_u32 | v_bfe_i32 => field(first, second, third.constant()?, op == v_bfe_i32)?,
        s_bfe_u32 | s_bfe_i32 => field(first, second, second.constant()? >> 16, op == s_bfe_i32)?,
        s_mul_i32 | v_mul_lo_u32 => first.multiply(second),
        v_mad_u64_u32 | v_mad_i64_i32 => first.multiply(second).add(third),
        s_mul_hi_u32 | v_mul_hi_u32 => first.high_product(second, 32),
        v_mul_u32_u24 => unsigned24(),
        v_mul_i32_i24 => signed24(),
        v_mad_u32_u24 => unsigned24().add(third),
        v_mad_i32_i24 => signed24().add(third),
        s_min_u32 | v_min_u32 => first.min_unsigned(second),
        s_max_u32 | v_max_u32 => first.max_unsigned(second),
        s_min_i32 | v_min_i32 => first.min_signed(second),
        s_max_i32 | v_max_i32 => first.max_signed(second),
        v_cndmask_b32 | s_cselect_b32 => first.join(second),
        v_med3_i32 => Range::between(second.min.min(third.min), second.max.max(third.max)),
        s_bcnt1_i32_b32 => Range::between(0, 32),
        v_bcnt_u32_b32 => Range::between(0, 32).add(second),
        _ => return None,
    })
}

fn amount(by: Range) -> Range {
    if by.is_within(0, 31) { by } else { by.and(Range::exactly(31)) }
}

fn right(value: Range, by: Range, signed: bool) -> Range {
    if signed { value } else { value.unsigned(32) }.shift_right_signed(amount(by))
}

fn field(value: Range, offset: Range, width: i64, signed: bool) -> Option<Range> {
    let width = u32::try_from(width).ok().filter(|width| (1..32).contains(width))?;
    let bits = right(value, offset, signed).wrap(width);
    Some(if signed { bits } else { bits.unsigned(width) })
}

fn permute(high: Range, low: Range, selectors: u32) -> Range {
    let pick = |high: u64, low: u64, if_zero: u8| {
        let bytes = (high << 32 | low & low_mask(32)).to_le_bytes();
        let picked = selectors.to_le_bytes().map(|selector| match selector {
            0..8 => bytes[usize::from(selector)],
            0x0c => if_zero,
            _ => 0,
        });
        u32::from_le_bytes(picked).into()
    };
    Range::with_bits(pick(high.zeros, low.zeros, 0xff), pick(high.ones, low.ones, 0))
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
        let width = rng.u32(Known::exactly(bits).signed_width()..=32);
        let known_bits = Known::of(Range::with_bits((!bits & told).into(), (bits & told).into()));
        (bits, known_bits.and_also(Known::signed(width)))
    }

    #[test]
    fn every_fact_is_true() {
        let mut rng = fastrand::Rng::with_seed(1);
        for &(op, model) in MODELS {
            for _ in 0..20_000 {
                let operands = [(); 3].map(|()| sample(&mut rng));
                let claimed = Known::after(op, operands.map(|(_, known)| known));
                let truth = Known::exactly(model(operands.map(|(bits, _)| bits)));
                assert_eq!(
                    Known::of(claimed.range().join(truth.range())),
                    claimed,
                    "{op:?} of {operands:x?}"
                );
            }
        }
    }

    #[test]
    fn an_index_keeps_its_bound_and_its_alignment() {
        let operands = [Known::at_most(255), Known::exactly(4), Known::exactly(1024)];
        let address = Known::after(Op::v_lshl_add_u32, operands);
        assert_eq!((address.greatest(), address.trailing_zeros()), (0x13f0, 4));
    }

    #[test]
    fn a_long_sum_shifts_by_at_most_four() {
        let sum = |amount| Known::after(Op::v_lshl_add_u64, [1, amount, 0].map(Known::exactly));
        assert_eq!([sum(4), sum(8)], [Known::exactly(16), Known::NOTHING]);
    }
}
