//! Conversions. Those to integers saturate, and turn NaN into 0.

use half::f16;

use super::number::{Codec, Format, truncate};
use super::{Alu, field, pack_halves};
use crate::mnemonic::{Mnemonic, Type, sign_extend};

pub(super) fn convert(name: Mnemonic) -> Option<Alu> {
    let (to, from) = (name.result, name.source);
    if let Some(byte) = name.stem.strip_prefix("cvt_f32_ubyte") {
        let byte = byte.parse().ok()?;
        let alu = Alu::plain(name, move |[bytes, ..]| f32::narrow(field(bytes, byte, 8) as f64));
        return Some(alu.typed(Type::F32, Type::U32));
    }
    let (float_source, float_result) = (Codec::of(from), Codec::of(to));
    let widen = move |bits| float_source.map_or(bits as i64 as f64, |codec| (codec.widen)(bits));
    let narrow = move |value: f64| match float_result {
        Some(codec) => (codec.narrow)(value),
        None => to.saturate(value as i64),
    };
    let normalise = move |bits| {
        let (least, top) = if to.is_signed() { (-1.0, 32767.0) } else { (0.0, 65535.0) };
        narrow((widen(bits).clamp(least, 1.0) * top).round_ties_even())
    };
    Some(match name.stem {
        "cvt" => Alu::plain(name, move |[value, ..]| narrow(widen(value))),
        "cvt_floor" => Alu::plain(name, move |[value, ..]| narrow(widen(value).floor())),
        "cvt_nearest" => Alu::plain(name, move |[value, ..]| narrow((widen(value) + 0.5).floor())),
        "cvt_norm" => Alu::plain(name, move |[value, ..]| normalise(value)),
        "cvt_hi" => {
            Alu::plain(name, move |[pair, ..]| narrow(widen(pair >> 16))).typed(to, Type::U32)
        }
        "cvt_off" => {
            Alu::plain(name, move |[value, ..]| narrow(sign_extend(value, 4) as i64 as f64 / 16.0))
                .typed(to, Type::U32)
        }
        "cvt_pk" if to.bits == 8 => Alu::plain(name, move |[value, byte, old]| {
            let shift = (byte & 3) * 8;
            (old & !(0xff << shift)) | narrow(widen(value).round_ties_even()) << shift
        })
        .typed(Type::U32, Type::U32)
        .source(0, from),
        "cvt_pk" => pair(name, move |value| narrow(widen(value))),
        "cvt_pk_rtz" => pair(name, move |value| truncate::<f16>(widen(value))),
        "cvt_pk_norm" => pair(name, normalise),
        _ => return None,
    })
}

fn pair(name: Mnemonic, half: impl Fn(u64) -> u64 + Send + Sync + 'static) -> Alu {
    Alu::plain(name, move |[low, high, _]| pack_halves(half(low), half(high)))
        .typed(Type::U32, name.source)
}
