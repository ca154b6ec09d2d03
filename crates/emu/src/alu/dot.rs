//! Dot products of the elements of two registers, added to a third.

use amdgpu_isa::Mods;

use super::number::Codec;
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
