//! A function's instructions, with symbols in place of the distances that reach outside it.
//!
//! Code finds data by adding a 64-bit distance to the result of `s_getpc_b64`, a half at a time.

use std::collections::HashMap;
use std::fmt::{self, Write};

use amdgpu_isa::{Inst, Op, Operand};

use super::{Listing, quoted};

pub(super) fn write(
    out: &mut impl Write,
    listing: &Listing,
    start: u64,
    code: &[u8],
    index: usize,
) -> fmt::Result {
    // By the SGPR of its low half: what `s_getpc_b64` returned, and then what that was moved to.
    let mut anchors: HashMap<u8, u64> = HashMap::new();
    let mut references: HashMap<u8, (u64, u64)> = HashMap::new();
    let name_literal = |offset: usize, inst: &Inst| {
        let after_opcode = start + offset as u64 + 4;
        let (half, anchor, target) = match (inst.op, inst.defs[0], inst.srcs[0], inst.srcs[1]) {
            (Op::s_getpc_b64, Operand::Scalar(pair), ..) => {
                anchors.insert(pair.first, after_opcode);
                return None;
            }
            (Op::s_add_u32, _, Operand::Scalar(low), Operand::Literal(distance)) => {
                let anchor = anchors.remove(&low.first)?;
                let target = anchor.wrapping_add_signed((distance as i32).into());
                references.insert(low.first, (anchor, target));
                ("lo", anchor, target)
            }
            (Op::s_addc_u32, _, Operand::Scalar(high), Operand::Literal(_)) => {
                let (anchor, target) = references.remove(&high.first.wrapping_sub(1))?;
                ("hi", anchor, target)
            }
            _ => return None,
        };
        // A long branch stays within the function, so its distance holds wherever that is put.
        if (start..start + code.len() as u64).contains(&target) {
            return None;
        }
        // The linker measures from the literal itself.
        let bias = (after_opcode - anchor) as i64;
        let (symbol, offset) = listing.nearest(target)?;
        let in_symbol = (0..symbol.size as i64).contains(&offset);
        Some(match listing.pointers.get(&target).filter(|_| !in_symbol) {
            Some(&pointee) => {
                format!("{}@gotpcrel32@{half}{bias:+}", quoted(&listing.nearest(pointee)?.0.name))
            }
            None => format!("{}@rel32@{half}{:+}", quoted(&symbol.name), offset.wrapping_add(bias)),
        })
    };
    let mut last = None;
    let comment = |offset: usize| {
        let place = listing.lines.at(start + offset as u64);
        let changed = place.filter(|_| std::mem::replace(&mut last, place) != place);
        changed.map(|place| place.to_string().replace(char::is_control, " "))
    };
    let prefix = format!(".L{index}_");
    out.write_str(&listing.object.gpu.symbolic_listing(code, &prefix, name_literal, comment))
}
