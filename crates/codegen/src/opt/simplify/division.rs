//! The factors that divide by a constant (Granlund and Montgomery, PLDI 1994).

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reciprocal {
    /// The product fits the type.
    Low { factor: i64, shift: i64 },
    /// The shift is of the product's high half.
    High { factor: i64, shift: i64 },
    /// The factor has one bit more than the type, which is left out here.
    Long { factor: i64, shift: i64 },
}

impl Reciprocal {
    /// For dividends of `bits` bits up to `greatest`. The divisor is no power of two.
    pub fn unsigned(bits: u32, divisor: u64, greatest: u64) -> Self {
        let (divisor, greatest) = (u128::from(divisor), u128::from(greatest));
        let log = divisor.next_power_of_two().ilog2();
        // A factor is right if its excess, times any dividend, stays below the power of two.
        let factor = |shift: u32| {
            let factor = (1u128 << shift).div_ceil(divisor);
            ((factor * divisor - (1 << shift)) * greatest < 1 << shift).then_some(factor)
        };
        let first = |from: u32| (from..bits + log).find_map(|shift| Some((factor(shift)?, shift)));
        match (first(log), first(bits)) {
            (Some((factor, shift)), _) if shift < bits && (factor * greatest) >> bits == 0 => {
                Self::Low { factor: factor as i64, shift: shift.into() }
            }
            (_, Some((factor, shift))) => {
                Self::High { factor: factor as i64, shift: (shift - bits).into() }
            }
            (_, None) => {
                let factor = (((1 << log) - divisor) << bits) / divisor + 1;
                Self::Long { factor: factor as i64, shift: (log - 1).into() }
            }
        }
    }

    /// For a positive divisor that is no power of two. The quotient is rounded down.
    pub fn signed(bits: u32, divisor: u64) -> Self {
        let (divisor, least) = (u128::from(divisor), 1u128 << (bits - 1));
        let factor = |shift: u32| (1u128 << shift).div_ceil(divisor);
        let is_right =
            |&shift: &u32| (factor(shift) * divisor - (1 << shift)) * least <= 1 << shift;
        let shift = (bits..).find(is_right).expect("the divisor's width is always enough");
        let (is_long, factor, shift) =
            (factor(shift) >= least, factor(shift) as i64, (shift - bits).into());
        if is_long { Self::Long { factor, shift } } else { Self::High { factor, shift } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_quotient_of_bytes_is_right() {
        for divisor in (3..128i64).filter(|divisor| divisor.count_ones() > 1) {
            for greatest in [15, 100, 255] {
                let reciprocal = Reciprocal::unsigned(8, divisor as u64, greatest as u64);
                for dividend in 0..=greatest {
                    let quotient = match reciprocal {
                        Reciprocal::Low { factor, shift } => (dividend * factor % 256) >> shift,
                        Reciprocal::High { factor, shift } => (dividend * factor) >> (8 + shift),
                        Reciprocal::Long { factor, shift } => {
                            (dividend * (factor + 256)) >> (9 + shift)
                        }
                    };
                    assert_eq!(quotient, dividend / divisor, "{dividend} by {reciprocal:?}");
                }
            }
            let reciprocal = Reciprocal::signed(8, divisor as u64);
            let (Reciprocal::Low { factor, shift }
            | Reciprocal::High { factor, shift }
            | Reciprocal::Long { factor, shift }) = reciprocal;
            for dividend in -128..128 {
                let quotient = ((dividend * factor) >> (8 + shift)) + i64::from(dividend < 0);
                assert_eq!(quotient, dividend / divisor, "{dividend} by {reciprocal:?}");
            }
        }
    }
}
