//! WMMA and MFMA: `D = A × B + C`, with the matrices spread over the wave.
//!
//! The sum is formed in `f64` and rounded once; the hardware's own rounding is not published.

mod element;
mod layout;

use amdgpu_isa::{Inst, InstructionSet, MfmaFields};

use self::element::{Element, Matrix};
use self::layout::{Family, Layout};
use super::operand::row_of;
use super::{Context, Machine, Prepared, unknown};
use crate::alu::small_float::scale_of;
use crate::error::{Checked, FaultKind};
use crate::mnemonic::{Kind, Type};
use crate::wave::Wave;

/// What `cbsz` and `blgp` choose from in an `f8f6f4` product.
const FORMATS: [&str; 5] = ["fp8", "bf8", "fp6", "bf6", "fp4"];
/// So many consecutive terms share a scale.
const TERMS_PER_SCALE: usize = 32;

/// A byte of a register. Each lane has the scale of one run of terms in its row or column.
#[derive(Clone, Copy)]
struct Scales {
    row: usize,
    byte: u8,
}

struct Product {
    layout: Layout,
    factors: [Matrix; 2],
    scales: [Option<Scales>; 2],
    addend: Matrix,
    destination: usize,
    broadcasts: MfmaFields,
    /// Where a 16-bit element of D takes a whole register: whether it is in the high half.
    high_halves: bool,
    clamp: bool,
}

pub(super) fn prepare(machine: &Machine, inst: &Inst) -> Checked<Prepared> {
    let (layout, [left, right, sum]) = parse(machine, inst).ok_or_else(|| unknown(inst))?;
    let (mods, is_scaled) = (inst.mods, inst.op.name().contains("_scale_"));
    let scales = |at: usize| -> Checked<_> {
        let byte = (mods.op_sel >> at & 1) | (mods.op_sel_hi >> at & 1) << 1;
        Ok(if is_scaled { Some(Scales { row: row_of(inst.srcs[3 + at])?, byte }) } else { None })
    };
    let mut product = Product {
        layout,
        factors: [Matrix::new(inst.srcs[0], left)?, Matrix::new(inst.srcs[1], right)?],
        scales: [scales(0)?, scales(1)?],
        addend: Matrix::new(inst.srcs[2], sum)?,
        destination: row_of(inst.defs[0])?,
        broadcasts: MfmaFields::default(),
        high_halves: mods.op_sel & 4 != 0,
        clamp: mods.clamp,
    };
    match layout.family {
        Family::Replicated | Family::Halved => product.take_signs(mods.neg, mods.abs),
        _ if inst.op.name().ends_with("f8f6f4") => {}
        _ => product.take_fields(machine, MfmaFields::unpack(mods.imm))?,
    }
    let passes = machine.gpu.matrix_passes(inst.op, mods.imm).ok_or_else(|| unknown(inst))?;
    Ok(Prepared::new(4 * u32::from(passes), move |Context { wave, .. }| product.run(wave)))
}

/// The layout and the elements of A, B and C, from a name like `v_mfma_f32_4x4x4_16b_f16`.
fn parse(machine: &Machine, inst: &Inst) -> Option<(Layout, [Element; 3])> {
    let name = inst.op.name();
    let mut words = name.split('_').skip(2).filter(|word| !matches!(*word, "scale" | "rdna4"));
    let (sum, shape) = (words.next()?, words.next()?);
    // Older names have no separator before the last type.
    let (shape, joined) = shape.split_at(shape.find(['i', 'b']).unwrap_or(shape.len()));
    let mut types: Vec<&str> = words.chain([joined]).filter(|word| !word.is_empty()).collect();
    let blocks = types.first()?.strip_suffix('b').and_then(|count| count.parse().ok());
    types.drain(..usize::from(blocks.is_some()));
    let fields = MfmaFields::unpack(inst.mods.imm);
    let [left, right] = match types[..] {
        ["f8f6f4"] => {
            [fields.cbsz, fields.blgp].map(|code| FORMATS.get(usize::from(code)).copied())
        }
        _ => [types.first().copied(), types.last().copied()],
    };
    let family = match machine.features.instruction_set {
        InstructionSet::Rdna4 => Family::Halved,
        _ if name.starts_with("v_wmma") => Family::Replicated,
        _ if sum == "f64" => Family::GroupedSingly,
        _ => Family::Grouped,
    };
    let mut sizes = shape.split('x').map(|size| size.parse().ok());
    let (side, terms) = (sizes.next()??, sizes.nth(1)??);
    let layout = Layout {
        family,
        lanes: machine.features.wave_size as usize,
        side,
        terms,
        blocks: blocks.unwrap_or(1),
    };
    let element = |word| Element::named(word, machine.features.fnuz_floats);
    Some((layout, [element(left?)?, element(right?)?, element(sum)?]))
}

impl Product {
    /// WMMA's `neg` says which integer factors are signed. With floats, it and `neg_hi` negate the
    /// low and the high halves of the factors, and take C's negative and its magnitude.
    fn take_signs(&mut self, low: u8, high: u8) {
        let signs = |at: usize| [low, high].map(|bits| bits >> at & 1 != 0);
        for (at, factor) in self.factors.iter_mut().enumerate() {
            match &mut factor.element {
                Element::Integer(ty) if signs(at)[0] => ty.kind = Kind::Signed,
                _ => factor.is_negated = signs(at),
            }
        }
        let [is_negated, is_absolute] = signs(2);
        (self.addend.is_negated, self.addend.is_absolute) = ([is_negated; 2], is_absolute);
    }

    fn take_fields(&mut self, machine: &Machine, mut fields: MfmaFields) -> Checked {
        let is_first = machine.features.instruction_set == InstructionSet::Cdna2;
        let (blocks, has_patterns) = match self.factors[0].element {
            Element::Float(Type::F64, _) => (1, false),
            Element::Float(Type::F32, _) => (self.layout.blocks, true),
            _ => (self.layout.blocks, is_first || self.layout.blocks > 1),
        };
        if self.layout.family == Family::GroupedSingly && !is_first {
            let negated = std::mem::take(&mut fields.blgp);
            for (at, matrix) in self.factors.iter_mut().chain([&mut self.addend]).enumerate() {
                matrix.is_negated = [negated >> at & 1 != 0; 2];
            }
        }
        if 1 << fields.cbsz > blocks
            || fields.abid >> fields.cbsz != 0
            || fields.blgp != 0 && !has_patterns
        {
            let message = "this product has no meaning with that `cbsz`, `abid` and `blgp`";
            return Err(FaultKind::IllegalInstruction.because(message));
        }
        self.broadcasts = fields;
        Ok(())
    }

    fn run(&self, wave: &mut Wave) -> Checked {
        let layout @ Layout { family, side, terms, .. } = self.layout;
        if matches!(family, Family::Replicated | Family::Halved) && wave.exec() != wave.all_lanes()
        {
            return Err(FaultKind::IllegalInstruction.because("WMMA needs every lane to be active"));
        }
        let (rows, columns) = (self.gather(wave, 0)?, self.gather(wave, 1)?);
        let line = |block: usize, index: usize| {
            (block * side + index) * terms..(block * side + index + 1) * terms
        };
        let (element, per_lane) = (self.addend.element, layout.results_per_lane());
        let spread = family == Family::Replicated && element.bits() == 16;
        let slot =
            |index: usize| if spread { 2 * index + usize::from(self.high_halves) } else { index };
        let MfmaFields { cbsz, abid, .. } = self.broadcasts;
        let mut results = Vec::with_capacity(per_lane);
        for lane in 0..wave.size {
            results.extend((0..per_lane).map(|index| {
                let (block, row) = layout.result(lane, index);
                let shared = (block >> cbsz << cbsz) + usize::from(abid);
                let pairs = rows[line(shared, row)].iter().zip(&columns[line(block, lane % side)]);
                let addend = self.addend.get(wave, lane, slot(index));
                // The products of narrower factors are exact.
                let sum = match family {
                    Family::GroupedSingly => {
                        pairs.fold(addend, |sum, (lhs, rhs)| lhs.mul_add(*rhs, sum))
                    }
                    _ => pairs.fold(addend, |sum, (lhs, rhs)| sum + lhs * rhs),
                };
                element.encode(sum, self.clamp)
            }));
            for (index, bits) in results.drain(..).enumerate() {
                element::put(wave, self.destination, lane, slot(index), element.bits(), bits);
            }
        }
        Ok(())
    }

    /// The rows of A, or the columns of B, one after another and block after block.
    fn gather(&self, wave: &Wave, which: usize) -> Checked<Vec<f64>> {
        let (layout, matrix) = (self.layout, &self.factors[which]);
        let mut lines = vec![0f64; layout.lines() * layout.terms];
        for lane in 0..wave.size {
            let line = lane % layout.lines();
            let holder =
                if which == 1 { layout::lane_of_b(self.broadcasts.blgp, lane) } else { lane };
            let is_repeat = layout.family == Family::Replicated && lane != line;
            for index in 0..layout.factors_per_lane() {
                let term = layout.term(lane, index, matrix.element.bits());
                let scale = self.scales[which].map_or(1.0, |Scales { row, byte }| {
                    let word = wave.vectors[row][term / TERMS_PER_SCALE * layout.side + line];
                    scale_of((word >> (8 * byte)) as u8)
                });
                let value = matrix.get(wave, holder, index) * scale;
                let slot = &mut lines[line * layout.terms + term];
                if is_repeat && slot.to_bits() != value.to_bits() {
                    let message = "WMMA needs the same factors in both halves of the wave";
                    return Err(FaultKind::IllegalInstruction.because(message).in_lane(lane));
                }
                *slot = value;
            }
        }
        Ok(lines)
    }
}
