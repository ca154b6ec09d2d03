//! Integer and bitwise operations.
//!
//! Sources are already extended to 64 bits, so narrower sums and products are exact here, and
//! narrower values of either sign compare as `i64`.

use amdgpu_isa::Mods;

use super::{Alu, SccRule, field, pack_halves};
use crate::mnemonic::{Mnemonic, Type, low_bits, sign_extend};

/// What the bit searches give when there is no such bit.
const NOT_FOUND: u64 = u64::MAX;

/// Operations that both units have under one name.
fn shared(name: Mnemonic) -> Option<Alu> {
    let ty = name.source;
    let bits = ty.bits;
    Some(match name.stem {
        "mov" | "movk" => Alu::common(name, |[value, ..]| value),
        "not" => Alu::plain(name, |[value, ..]| !value),
        "and" => Alu::common(name, |[lhs, rhs, _]| lhs & rhs),
        "or" => Alu::common(name, |[lhs, rhs, _]| lhs | rhs),
        "xor" => Alu::common(name, |[lhs, rhs, _]| lhs ^ rhs),
        "xnor" => Alu::plain(name, |[lhs, rhs, _]| !(lhs ^ rhs)),
        "mul" | "mulk" => Alu::plain(name, |[lhs, rhs, _]| lhs.wrapping_mul(rhs)),
        "mul_hi" => {
            let alu = Alu::plain(name, |[lhs, rhs, _]| lhs.wrapping_mul(rhs) >> 32);
            if bits == 32 { alu.slow() } else { alu }
        }
        "bfm" => Alu::plain(name, move |[width, offset, _]| {
            low_bits(width as u32 % bits) << (offset as u32 % bits)
        })
        .typed(ty, Type::U32),
        "bfrev" | "brev" => {
            Alu::plain(name, move |[value, ..]| value.reverse_bits() >> (64 - bits))
        }
        "clz" => Alu::plain(name, move |[value, ..]| leading_zeros(value, bits)),
        "cls" => Alu::plain(name, move |[value, ..]| {
            leading_zeros(value ^ ((value as i64) >> 63) as u64, bits)
        }),
        "ctz" => Alu::plain(name, |[value, ..]| trailing_zeros(value)),
        _ => return None,
    })
}

fn leading_zeros(value: u64, bits: u32) -> u64 {
    if value == 0 { NOT_FOUND } else { (value.leading_zeros() - (64 - bits)).into() }
}

fn trailing_zeros(value: u64) -> u64 {
    if value == 0 { NOT_FOUND } else { value.trailing_zeros().into() }
}

fn shift_right(ty: Type, value: u64, amount: u64) -> u64 {
    let amount = amount as u32 & (ty.bits - 1);
    if ty.is_signed() { ((value as i64) >> amount) as u64 } else { value >> amount }
}

fn extract(ty: Type, value: u64, offset: u64, width: u64) -> u64 {
    let (shifted, width) = (shift_right(ty, value, offset), width as u32);
    if ty.is_signed() { sign_extend(shifted, width) } else { shifted & low_bits(width) }
}

fn min(lhs: u64, rhs: u64) -> u64 {
    (lhs as i64).min(rhs as i64) as u64
}

fn max(lhs: u64, rhs: u64) -> u64 {
    (lhs as i64).max(rhs as i64) as u64
}

/// Adds or subtracts. The flag says that the exact result is not a value of the type: a carry, a
/// borrow or a signed overflow.
fn with_carry(
    name: Mnemonic,
    exact: impl Fn([u64; 3], u64) -> u64 + Copy + Send + Sync + 'static,
) -> Alu {
    let ty = name.result;
    // The sum of the extended sources lies in this range unless it overflows.
    let (least, span) = (ty.saturate(i64::MIN), ty.mask());
    Alu::frequent(name, move |lane| {
        let result = exact(lane.sources, lane.condition.into());
        (result, result.wrapping_sub(least) > span)
    })
}

pub(super) fn vector(name: Mnemonic, mods: &Mods) -> Option<Alu> {
    let ty = name.source;
    let amount = move |source: u64| source as u32 & (ty.bits - 1);
    let amount_type = if ty.bits == 64 { Type::U32 } else { ty };
    Some(match name.stem {
        "add_nc" => Alu::common(name, |[lhs, rhs, _]| lhs.wrapping_add(rhs)),
        "sub_nc" => Alu::common(name, |[lhs, rhs, _]| lhs.wrapping_sub(rhs)),
        "add" | "add_co" => with_carry(name, |[lhs, rhs, _], _| lhs.wrapping_add(rhs)),
        "sub" | "sub_co" => with_carry(name, |[lhs, rhs, _], _| lhs.wrapping_sub(rhs)),
        "subrev" | "subrev_nc" | "subrev_co" => {
            with_carry(name, |[rhs, lhs, _], _| lhs.wrapping_sub(rhs))
        }
        "add_co_ci" => with_carry(name, |[lhs, rhs, _], carry| lhs + rhs + carry).conditional(),
        "sub_co_ci" => {
            with_carry(name, |[lhs, rhs, _], borrow| lhs.wrapping_sub(rhs + borrow)).conditional()
        }
        "subrev_co_ci" => {
            with_carry(name, |[rhs, lhs, _], borrow| lhs.wrapping_sub(rhs + borrow)).conditional()
        }
        "mul_lo" => {
            let alu = Alu::common(name, |[lhs, rhs, _]| lhs.wrapping_mul(rhs));
            if ty.bits == 32 { alu.slow() } else { alu }
        }
        "mad" | "mad_co" if name.result.bits == 64 => Alu::general(name, move |lane| {
            let wide =
                |value: u64| if ty.is_signed() { (value as i64).into() } else { value.into() };
            let [lhs, rhs, addend]: [i128; 3] = lane.sources.map(wide);
            let exact = lhs * rhs + addend;
            (exact as u64, (exact >> 64) & 1 != 0)
        })
        .source(2, name.result)
        .slow(),
        "mad" | "mad_legacy" => {
            Alu::common(name, |[lhs, rhs, addend]| lhs.wrapping_mul(rhs).wrapping_add(addend))
                .source(2, name.result)
        }
        "min" => Alu::plain(name, |[lhs, rhs, _]| min(lhs, rhs)),
        "max" => Alu::plain(name, |[lhs, rhs, _]| max(lhs, rhs)),
        "min3" => Alu::plain(name, |[first, second, third]| min(min(first, second), third)),
        "max3" => Alu::plain(name, |[first, second, third]| max(max(first, second), third)),
        "minmax" => Alu::plain(name, |[first, second, third]| max(min(first, second), third)),
        "maxmin" => Alu::plain(name, |[first, second, third]| min(max(first, second), third)),
        "med3" => Alu::plain(name, |[first, second, third]| {
            max(min(first, second), min(max(first, second), third))
        }),
        "lshlrev" => {
            Alu::common(name, move |[by, value, _]| value << amount(by)).source(0, amount_type)
        }
        "lshrrev" | "ashrrev" => {
            Alu::common(name, move |[by, value, _]| shift_right(ty, value, by))
                .source(0, amount_type)
        }
        "lshl_add" => {
            let amount_mask = if ty.bits == 64 { 7 } else { 31 };
            Alu::common(name, move |[value, by, addend]| {
                (value << (by & amount_mask)).wrapping_add(addend)
            })
            .source(1, Type::U32)
        }
        "add_lshl" => Alu::common(name, |[lhs, rhs, by]| (lhs + rhs) << (by & 31)),
        "lshl_or" => Alu::common(name, |[value, by, other]| (value << (by & 31)) | other),
        "add3" => Alu::common(name, |[first, second, third]| first + second + third),
        "or3" => Alu::common(name, |[first, second, third]| first | second | third),
        "xor3" => Alu::plain(name, |[first, second, third]| first ^ second ^ third),
        "and_or" => Alu::common(name, |[first, second, third]| (first & second) | third),
        "xad" => Alu::plain(name, |[first, second, third]| (first ^ second) + third),
        "bfe" => {
            Alu::common(name, move |[value, offset, width]| extract(ty, value, offset, width & 31))
        }
        "bfi" => Alu::plain(name, |[mask, set, clear]| (mask & set) | (!mask & clear)),
        "alignbit" => Alu::common(name, |[high, low, by]| (high << 32 | low) >> (by & 31)),
        "alignbyte" => Alu::plain(name, |[high, low, by]| (high << 32 | low) >> ((by & 3) * 8)),
        "perm" => Alu::plain(name, permute_bytes),
        "bitop3" => {
            let table = mods.imm as u8;
            Alu::plain(name, move |sources| truth_table(table, sources))
        }
        "cndmask" => Alu::frequent(name, |lane| {
            let [clear, set, _] = lane.sources;
            (if lane.condition { set } else { clear }, false)
        })
        .conditional(),
        "bcnt" => Alu::plain(name, |[value, addend, _]| u64::from(value.count_ones()) + addend),
        "mbcnt_lo" | "mbcnt_hi" => {
            let first_lane = if name.stem == "mbcnt_hi" { 32 } else { 0 };
            Alu::general(name, move |lane| {
                let [mask, addend, _] = lane.sources;
                let below = (mask << first_lane) & low_bits(lane.index as u32);
                (u64::from(below.count_ones()) + addend, false)
            })
        }
        _ => return shared(name).or_else(|| bytewise(name)),
    })
}

/// The media operations, which see a register as bytes or halves.
fn bytewise(name: Mnemonic) -> Option<Alu> {
    let element = name.source;
    let narrow = name.result;
    let differences = move |lhs: u64, rhs: u64, skip_zeros: bool| -> u64 {
        (0..32 / element.bits)
            .map(|index| (field(lhs, index, element.bits), field(rhs, index, element.bits)))
            .filter(|&(_, reference)| !(skip_zeros && reference == 0))
            .map(|(value, reference)| value.abs_diff(reference))
            .sum()
    };
    let masked = name.stem.starts_with('m');
    let alu = match name.stem {
        "sad" | "msad" => {
            Alu::plain(name, move |[lhs, rhs, sum]| differences(lhs, rhs, masked) + sum)
        }
        "sad_hi" => {
            Alu::plain(name, move |[lhs, rhs, sum]| (differences(lhs, rhs, false) << 16) + sum)
        }
        "qsad_pk" | "mqsad_pk" => {
            let alu = Alu::plain(name, move |[window, reference, sums]| {
                let sum =
                    |at| differences(window >> (at * 8), reference, masked) + field(sums, at, 16);
                (0..4).map(|at| (sum(at) & 0xffff) << (at * 16)).sum()
            });
            return Some(alu.typed(Type::U64, Type::U64).source(1, Type::U32));
        }
        "lerp" => Alu::plain(name, |[lhs, rhs, round]| {
            let mean = |at| (field(lhs, at, 8) + field(rhs, at, 8) + (field(round, at, 8) & 1)) / 2;
            (0..4).map(|at| mean(at) << (at * 8)).sum()
        }),
        "sat_pk" => {
            let alu = Alu::plain(name, move |[pair, ..]| {
                let byte = |half: u64| narrow.saturate((half as i16).into());
                byte(pair) | byte(pair >> 16) << 8
            });
            return Some(alu.typed(Type::U16, Type::U32));
        }
        "ashr_pk" => {
            let alu = Alu::plain(name, move |[low, high, by]| {
                let byte = |value: u64| narrow.saturate((value as i64) >> (by & 31)) & 0xff;
                byte(low) | byte(high) << 8
            });
            return Some(alu.typed(Type::U16, Type::I32));
        }
        _ => return None,
    };
    Some(alu.typed(Type::U32, Type::U32))
}

fn permute_bytes([high, low, selectors]: [u64; 3]) -> u64 {
    let bytes = high << 32 | low;
    let select = |selector: u32| match selector {
        0..8 => field(bytes, selector, 8),
        8..12 => field(bytes, (selector - 8) * 16 + 15, 1) * 0xff,
        12 => 0,
        _ => 0xff,
    };
    (0..4).map(|at| select(field(selectors, at, 8) as u32) << (at * 8)).sum()
}

fn truth_table(table: u8, [first, second, third]: [u64; 3]) -> u64 {
    let literal = |value: u64, plain: u8| if plain != 0 { value } else { !value };
    (0..8)
        .filter(|row| (table >> row) & 1 != 0)
        .map(|row| literal(first, row & 4) & literal(second, row & 2) & literal(third, row & 1))
        .fold(0, |all, term| all | term)
}

/// The condition of a scalar operation is SCC.
pub(super) fn scalar(name: Mnemonic) -> Option<(Alu, SccRule)> {
    if let Some(alu) = scalar_with_flag(name) {
        // RDNA4's 64-bit sums have no carry.
        let silent = name.stem.ends_with("_nc");
        return Some((alu, if silent { SccRule::Unchanged } else { SccRule::Flag }));
    }
    if let Some(alu) = scalar_testing_result(name) {
        return Some((alu, SccRule::NonZero));
    }
    let ty = name.source;
    let bit = move |index: u64| 1 << (index as u32 & (ty.bits - 1));
    let alu = match name.stem {
        "cselect" => Alu::general(name, |lane| (lane.sources[usize::from(!lane.condition)], false)),
        "sext" => Alu::plain(name, move |[value, ..]| ty.extend(value)).typed(Type::I32, Type::I32),
        "ff0" => Alu::plain(name, move |[value, ..]| trailing_zeros(!value & ty.mask())),
        "bitset0" => {
            Alu::plain(name, move |[index, old, _]| old & !bit(index)).source(0, Type::U32)
        }
        "bitset1" => Alu::plain(name, move |[index, old, _]| old | bit(index)).source(0, Type::U32),
        "bitreplicate" => Alu::plain(name, |[value, ..]| {
            (0..32).map(|at| (field(value, at, 1) * 3) << (at * 2)).sum()
        }),
        "pack_ll" | "pack_lh" | "pack_hl" | "pack_hh" => {
            let shift = |letter: usize| if name.stem.as_bytes()[letter] == b'h' { 16 } else { 0 };
            let (low_shift, high_shift) = (shift(5), shift(6));
            Alu::plain(name, move |[low, high, _]| {
                pack_halves(low >> low_shift, high >> high_shift)
            })
            .typed(Type::U32, Type::U32)
        }
        _ => shared(name)?,
    };
    Some((alu, SccRule::Unchanged))
}

/// Those that compute SCC themselves.
fn scalar_with_flag(name: Mnemonic) -> Option<Alu> {
    let bits = name.source.bits;
    Some(match name.stem {
        "add" | "addk" | "add_nc" => with_carry(name, |[lhs, rhs, _], _| lhs.wrapping_add(rhs)),
        "sub" | "sub_nc" => with_carry(name, |[lhs, rhs, _], _| lhs.wrapping_sub(rhs)),
        "addc" => with_carry(name, |[lhs, rhs, _], carry| lhs + rhs + carry),
        "subb" => with_carry(name, |[lhs, rhs, _], borrow| lhs.wrapping_sub(rhs + borrow)),
        "lshl1_add" | "lshl2_add" | "lshl3_add" | "lshl4_add" => {
            let by = name.stem.as_bytes()[4] - b'0';
            with_carry(name, move |[lhs, rhs, _], _| (lhs << by) + rhs)
        }
        "min" | "max" => {
            let wants_less = name.stem == "min";
            Alu::general(name, move |lane| {
                let [lhs, rhs, _] = lane.sources;
                let first = ((lhs as i64) < rhs as i64) == wants_less;
                (if first { lhs } else { rhs }, first)
            })
        }
        "bitcmp0" | "bitcmp1" => {
            let wanted = u64::from(name.stem == "bitcmp1");
            Alu::test(name, move |[value, index, _]| field(value, index as u32 % bits, 1) == wanted)
                .source(1, Type::U32)
        }
        _ => return None,
    })
}

/// Those that set SCC if their result is not zero.
fn scalar_testing_result(name: Mnemonic) -> Option<Alu> {
    let ty = name.source;
    let quads = move |value: u64| (0..ty.bits / 4).filter(move |&quad| field(value, quad, 4) != 0);
    Some(match name.stem {
        "not" | "and" | "or" | "xor" | "xnor" => shared(name)?,
        "nand" => Alu::plain(name, |[lhs, rhs, _]| !(lhs & rhs)),
        "nor" => Alu::plain(name, |[lhs, rhs, _]| !(lhs | rhs)),
        "and_not0" => Alu::plain(name, |[lhs, rhs, _]| !lhs & rhs),
        "or_not0" => Alu::plain(name, |[lhs, rhs, _]| !lhs | rhs),
        "and_not1" => Alu::plain(name, |[lhs, rhs, _]| lhs & !rhs),
        "or_not1" => Alu::plain(name, |[lhs, rhs, _]| lhs | !rhs),
        "lshl" => Alu::plain(name, move |[value, by, _]| value << (by as u32 & (ty.bits - 1)))
            .source(1, Type::U32),
        "lshr" | "ashr" => {
            Alu::plain(name, move |[value, by, _]| shift_right(ty, value, by)).source(1, Type::U32)
        }
        "bfe" => {
            Alu::plain(name, move |[value, spec, _]| extract(ty, value, spec, (spec >> 16) & 0x7f))
                .source(1, Type::U32)
        }
        "abs" => Alu::plain(name, |[value, ..]| (value as i64).unsigned_abs()),
        "absdiff" => {
            Alu::plain(name, |[lhs, rhs, _]| (lhs.wrapping_sub(rhs) as i32).unsigned_abs().into())
        }
        "bcnt0" => Alu::plain(name, move |[value, ..]| (ty.bits - value.count_ones()).into()),
        "bcnt1" => Alu::plain(name, |[value, ..]| value.count_ones().into()),
        "quadmask" => Alu::plain(name, move |[value, ..]| quads(value).map(|quad| 1 << quad).sum()),
        "wqm" => {
            Alu::plain(name, move |[value, ..]| quads(value).map(|quad| 15 << (quad * 4)).sum())
        }
        _ => return None,
    })
}
