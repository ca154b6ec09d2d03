//! What each atomic instruction leaves in memory.

use crate::alu::number::{Format, with_format};
use crate::alu::{Extreme, NanRule, extreme};
use crate::mnemonic::{Mnemonic, Type};

/// The new value, from the old one, the instruction's data, and the value that a compare-and-swap
/// expects. All are zero-extended.
pub(super) type Update = fn(Type, u64, u64, u64) -> u64;

pub(super) fn update(name: Mnemonic) -> Option<Update> {
    if name.source.is_float() {
        return with_format!(name.source, float_update(name.stem));
    }
    fn is_less(ty: Type, lhs: u64, rhs: u64) -> bool {
        let bias = if ty.is_signed() { ty.sign_bit() } else { 0 };
        (lhs ^ bias) < (rhs ^ bias)
    }
    Some(match name.stem {
        "swap" | "storexchg" => |_, _, data, _| data,
        "cmpswap" | "cmpstore" => |_, old, data, expected| if old == expected { data } else { old },
        "add" => |_, old, data, _| old.wrapping_add(data),
        "sub" => |_, old, data, _| old.wrapping_sub(data),
        "rsub" => |_, old, data, _| data.wrapping_sub(old),
        "csub" | "sub_clamp" => |_, old, data, _| old.saturating_sub(data),
        "cond_sub" => |_, old, data, _| old.checked_sub(data).unwrap_or(old),
        "and" => |_, old, data, _| old & data,
        "or" => |_, old, data, _| old | data,
        "xor" => |_, old, data, _| old ^ data,
        "min" => |ty, old, data, _| if is_less(ty, data, old) { data } else { old },
        "max" => |ty, old, data, _| if is_less(ty, old, data) { data } else { old },
        "inc" => |_, old, limit, _| if old >= limit { 0 } else { old + 1 },
        "dec" => |_, old, limit, _| if old == 0 || old > limit { limit } else { old - 1 },
        _ => return None,
    })
}

fn float_update<Float: Format>(stem: &str) -> Option<Update> {
    fn sum<Float: Format>(lhs: u64, rhs: u64) -> u64 {
        Float::narrow(Float::widen(lhs) + Float::widen(rhs))
    }
    Some(match stem {
        "add" => |_, old, data, _| sum::<Float>(old, data),
        "pk_add" => {
            |_, old, data, _| sum::<Float>(old, data) | sum::<Float>(old >> 16, data >> 16) << 16
        }
        "min" => |_, old, data, _| extreme::<Float>(Extreme::Min, NanRule::Neither, old, data),
        "max" => |_, old, data, _| extreme::<Float>(Extreme::Max, NanRule::Neither, old, data),
        _ => return None,
    })
}
