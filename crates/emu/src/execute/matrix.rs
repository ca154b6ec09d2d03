//! WMMA and MFMA: `D = A × B + C`, with the matrices spread over the wave.
//!
//! The layouts are those of AMD's Matrix Instruction Calculator. A lane holds part of one row of A
//! and the same part of one column of B, so the order of the terms within a lane does not matter.
//! The sum is formed in `f64` and rounded once; the hardware's own rounding is not published.

use amdgpu_isa::Inst;

use super::operand::{Place, row_of};
use super::{Context, Machine, Prepared, unknown};
use crate::alu::number::Codec;
use crate::error::{Checked, FaultKind};
use crate::mnemonic::{Kind, Mnemonic, Type, low_bits};
use crate::wave::{MAX_LANES, Wave};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    /// RDNA3: both halves of the wave hold all of A and B. D's rows alternate between the halves,
    /// one element to a register.
    Replicated,
    /// RDNA4: each half holds half of the terms, and eight rows of D.
    Halved,
    /// CDNA: each group of lanes holds its share of the terms. D's rows go round in fours.
    Grouped,
}

/// A matrix in registers.
#[derive(Clone, Copy)]
struct Matrix {
    place: Place,
    ty: Type,
    codec: Option<Codec>,
}

impl Matrix {
    fn element(&self, wave: &Wave, lane: usize, index: usize) -> f64 {
        let bit = index * self.ty.bits as usize;
        let bits = match self.place {
            Place::Vector(row) => u64::from(wave.vectors[row + bit / 32][lane] >> (bit % 32)),
            uniform => uniform.read(wave, false, 0),
        };
        let bits = self.ty.extend(bits);
        self.codec.map_or(bits as i64 as f64, |codec| (codec.widen)(bits))
    }
}

struct Product {
    layout: Layout,
    /// The rows and columns of D.
    side: usize,
    terms: usize,
    factors: [Matrix; 2],
    addend: Matrix,
    destination: usize,
    /// Where a 16-bit element of D takes a whole register: whether it is in the high half.
    high_halves: bool,
    clamp: bool,
}

pub(super) fn prepare(machine: &Machine, inst: &Inst) -> Checked<Prepared> {
    let (result, [side, _, terms], element) = parse(inst.op.name()).ok_or_else(|| unknown(inst))?;
    let mods = inst.mods;
    let name = Mnemonic::parse(inst.op.name());
    let layout = match name.stem {
        stem if stem.starts_with("mfma") => Layout::Grouped,
        stem if stem.ends_with("_rdna4") => Layout::Halved,
        _ => Layout::Replicated,
    };
    let signs_are_modifiers = element.kind == Kind::Unsigned;
    let modified = mods.imm != 0 || mods.abs != 0 || (mods.neg != 0 && !signs_are_modifiers);
    if modified {
        let message = "broadcasts and negation in matrix instructions are not emulated";
        return Err(FaultKind::Unsupported.because(message));
    }
    let matrix = |at: usize, ty: Type| -> Checked<Matrix> {
        let signed = signs_are_modifiers && at < 2 && (mods.neg >> at) & 1 != 0;
        let ty = if signed { Type { kind: Kind::Signed, ..ty } } else { ty };
        Ok(Matrix { place: Place::of(inst.srcs[at], ty)?, ty, codec: Codec::of(ty) })
    };
    let product = Product {
        layout,
        side,
        terms,
        factors: [matrix(0, element)?, matrix(1, element)?],
        addend: matrix(2, result)?,
        destination: row_of(inst.defs[0])?,
        high_halves: mods.op_sel & 4 != 0,
        clamp: mods.clamp,
    };
    let cost = machine.costs.matrix((side * side * terms) as u32, element.bits);
    Ok(Prepared::new(cost, move |Context { wave, .. }| product.run(wave)))
}

/// The result's type, the shape and the factors' type, from `v_mfma_f32_16x16x4_f32`.
fn parse(name: &str) -> Option<(Type, [usize; 3], Type)> {
    let mut words = name.split('_').skip(2);
    let (result, shape) = (Type::parse(words.next()?)?, words.next()?);
    // Older names have no separator before the last type.
    let (shape, element) = match shape.find(|next: char| next != 'x' && next.is_alphabetic()) {
        Some(end) => shape.split_at(end),
        None => (shape, words.next()?),
    };
    let mut sizes = shape.split('x').map(|size| size.parse().ok());
    Some((result, [sizes.next()??, sizes.next()??, sizes.next()??], Type::parse(element)?))
}

/// No instruction has more elements in A, or in D.
const MAX_ELEMENTS: usize = 1024;

impl Product {
    fn run(&self, wave: &mut Wave) -> Checked {
        if self.layout != Layout::Grouped && wave.exec() != wave.all_lanes() {
            return Err(FaultKind::IllegalInstruction.because("WMMA needs every lane to be active"));
        }
        let (rows, columns) = (self.gather(wave, 0)?, self.gather(wave, 1)?);
        let line = |index: usize| index * self.terms..(index + 1) * self.terms;
        let per_lane = self.side * self.side / wave.size;
        let ty = self.addend.ty;
        let spread = self.layout == Layout::Replicated && ty.bits == 16;
        let slot =
            |index: usize| if spread { 2 * index + usize::from(self.high_halves) } else { index };
        let mut results = [[0; MAX_ELEMENTS / MAX_LANES]; MAX_LANES];
        for (lane, results) in results.iter_mut().enumerate().take(wave.size) {
            for (index, result) in results.iter_mut().enumerate().take(per_lane) {
                let row = self.row_of_result(lane / self.side, index);
                let pairs = rows[line(row)].iter().zip(&columns[line(lane % self.side)]);
                let addend = self.addend.element(wave, lane, slot(index));
                let sum = pairs.fold(addend, |sum, (lhs, rhs)| sum + lhs * rhs);
                *result = match self.addend.codec {
                    Some(codec) => (codec.narrow)(sum),
                    None if self.clamp => ty.saturate(sum as i64),
                    None => sum as i64 as u64,
                };
            }
        }
        for (lane, results) in results.iter().enumerate().take(wave.size) {
            for (index, result) in results.iter().enumerate().take(per_lane) {
                let bit = slot(index) * ty.bits as usize;
                let mask = (low_bits(ty.bits) << (bit % 32)) as u32;
                let word = &mut wave.vectors[self.destination + bit / 32][lane];
                *word = (*word & !mask) | ((result << (bit % 32)) as u32 & mask);
            }
        }
        Ok(())
    }

    /// The rows of A, or the columns of B, one after another.
    fn gather(&self, wave: &Wave, which: usize) -> Checked<[f64; MAX_ELEMENTS]> {
        let replicated = self.layout == Layout::Replicated;
        let per_lane = if replicated { self.terms } else { self.terms * self.side / wave.size };
        let mut lines = [0f64; MAX_ELEMENTS];
        for lane in 0..wave.size {
            let (line, group) = (lane % self.side, lane / self.side);
            for index in 0..per_lane {
                let value = self.factors[which].element(wave, lane, index);
                let slot = &mut lines[line * self.terms + (group * per_lane + index) % self.terms];
                if replicated && group > 0 && slot.to_bits() != value.to_bits() {
                    let message = "WMMA needs the same factors in both halves of the wave";
                    return Err(FaultKind::IllegalInstruction.because(message).in_lane(lane));
                }
                *slot = value;
            }
        }
        Ok(lines)
    }

    /// The row of D that is element `index` in the lanes of `group`.
    fn row_of_result(&self, group: usize, index: usize) -> usize {
        match self.layout {
            Layout::Replicated => 2 * index + group,
            Layout::Halved => 8 * group + index,
            Layout::Grouped => (index / 4 * (MAX_LANES / self.side) + group) * 4 + index % 4,
        }
    }
}
