//! Dot products of the elements of two registers, added to a third.

use amdgpu_isa::Mods;

use super::number::{Codec, Format};
use super::small_float::SmallFloat;
use super::{Alu, Denormals, field};
use crate::mnemonic::{Kind, Mnemonic, Type};

pub(super) fn dot(name: Mnemonic, mods: &Mods) -> Option<Alu> {
    let element = name.source;
    let alu = if element.is_float() {
        let (input, output) = (Codec::of(element)?, Codec::of(name.result)?);
        let alu = Alu::plain(name, move |[lhs, rhs, sum]| {
            let half = |pair, at| (input.widen)(field(pair, at, 16));
            let product = |at| half(lhs, at) * half(rhs, at);
            (output.narrow)((output.widen)(sum) + product(0) + product(1))
        });
        alu.denormals(Denormals::Keep)
    } else {
        // In the `iu` forms, a source's `neg` bit says that its elements are signed.
        let [lhs_type, rhs_type] = [1, 2].map(|bit| match mods.neg & bit {
            0 => element,
            _ => Type { kind: Kind::Signed, ..element },
        });
        let alu = Alu::plain(name, move |[lhs, rhs, sum]| {
            let part = |ty: Type, value, at| ty.extend(field(value, at, ty.bits));
            (0..32 / element.bits)
                .map(|at| part(lhs_type, lhs, at).wrapping_mul(part(rhs_type, rhs, at)))
                .fold(sum, u64::wrapping_add)
        });
        Alu { owns_modifiers: true, ..alu }
    };
    Some(alu.typed(name.result, Type::U32).source(2, name.result))
}

/// The dot product of 8-bit floats with this whole mnemonic.
pub(crate) fn small_dot(mnemonic: &str, fnuz: bool) -> Option<Alu> {
    let (left, right) = mnemonic.strip_prefix("v_dot4_f32_")?.split_once('_')?;
    let (left, right) = (SmallFloat::named(left, fnuz)?, SmallFloat::named(right, fnuz)?);
    let alu = Alu::plain(Mnemonic::parse(mnemonic), move |[lhs, rhs, sum]| {
        let product = |at| left.widen(field(lhs, at, 8)) * right.widen(field(rhs, at, 8));
        f32::narrow((0..4).map(product).fold(f32::widen(sum), |sum, term| sum + term))
    });
    Some(alu.typed(Type::F32, Type::U32).source(2, Type::F32).denormals(Denormals::Keep))
}
