//! The vector ALU.
//!
//! Every form comes down to one or two *passes*, each an [`Alu`] with sources and a destination. A
//! packed operation has a pass for each half, and a dual one or a swap has one for each result.
//! All passes read before any writes.

use amdgpu_isa::{EXEC, Form, Format, Gpu, Inst, Mods, Operand, Part, Unused};

use super::dpp::Permutation;
use super::operand::{Destination, Field, Output, Place, Source, row_of, scalar_of};
use super::{Context, Machine, Prepared, unknown};
use crate::alu::number::Codec;
use crate::alu::{Alu, LANE_BITS, Lanes, small_convert, small_dot};
use crate::error::Checked;
use crate::mnemonic::{Mnemonic, Type};
use crate::wave::{Mode, RegisterCounts, SCALAR_REGISTERS, Wave};

/// The bit of `op_sel`, and of [`Wave::indexed_operands`], that is about the result.
const RESULT: usize = 3;

fn bit(bits: u8, index: usize) -> bool {
    (bits >> index) & 1 != 0
}

struct Pass {
    alu: Alu,
    sources: Vec<Source>,
    condition: Option<Place>,
    output: Output,
    destination: Option<Destination>,
    /// The scalar register that takes the flags.
    flags: Option<usize>,
    writes_exec: bool,
    /// Applies to the first source.
    permutation: Option<Box<Permutation>>,
    /// For dot products: the halves that stand for the low and high element of each source.
    halves: Option<[[u32; 2]; 2]>,
    /// As [`Wave::indexed_operands`], for instructions that always index.
    indexed_operands: u8,
}

pub(super) fn prepare(machine: &Machine, inst: &Inst, name: Mnemonic) -> Checked<Prepared> {
    let moved = Mnemonic { stem: "mov", ..name };
    let single = |name| Pass::new(machine, inst, name);
    let passes = match name.stem {
        "accvgpr_read" | "accvgpr_write" | "accvgpr_mov" => {
            vec![Pass::new(machine, &Inst { mods: Mods::default(), ..*inst }, moved)?]
        }
        "movrels" | "movreld" => {
            let mut pass = single(moved)?;
            pass.sources.truncate(1);
            pass.indexed_operands = if name.stem == "movrels" { 1 } else { 1 << RESULT };
            vec![pass]
        }
        "swap" => swap(machine, inst, moved)?,
        stem if stem.starts_with("pk_") => {
            let element = Mnemonic { stem: &stem["pk_".len()..], ..name };
            vec![packed(machine, inst, element, false)?, packed(machine, inst, element, true)?]
        }
        _ => vec![single(name)?],
    };
    Ok(finish(machine, passes))
}

/// Both halves of a VOPD instruction.
pub(super) fn prepare_dual(machine: &Machine, halves: [&Inst; 2]) -> Checked<Prepared> {
    let passes = halves.map(|inst| Pass::new(machine, inst, Mnemonic::parse(inst.op.name())));
    Ok(finish(machine, passes.into_iter().collect::<Checked<_>>()?))
}

fn finish(machine: &Machine, passes: Vec<Pass>) -> Prepared {
    let takes_words = passes.iter().all(Pass::takes_words);
    let has_floats = passes.iter().any(|pass| pass.alu.sources[0].is_float());
    Prepared::new(machine.costs.alu(&passes[0].alu), move |Context { wave, lanes, .. }| {
        let exec = wave.exec();
        if exec == 0 {
            passes.iter().filter_map(|pass| pass.flags).for_each(|flags| wave.set_mask(flags, 0));
            return Ok(());
        }
        if takes_words
            && wave.indexed_operands == 0
            && (!has_floats || wave.mode.is_default_for_f32())
        {
            run_on_words(&passes, wave, exec, lanes);
            return Ok(());
        }
        let mut enabled = [0; 2];
        for ((pass, lanes), enabled) in passes.iter().zip(lanes.iter_mut()).zip(&mut enabled) {
            *enabled = pass.compute(wave, exec, lanes)?;
        }
        for ((pass, lanes), enabled) in passes.iter().zip(lanes.iter()).zip(enabled) {
            pass.commit(wave, enabled, lanes)?;
        }
        Ok(())
    })
}

/// The short way, for passes that [`Pass::takes_words`].
fn run_on_words(passes: &[Pass], wave: &mut Wave, exec: u64, lanes: &mut [Lanes; 2]) {
    let mut flags = [0; 2];
    for half in 0..wave.size / 32 {
        let enabled = (exec >> (32 * half)) as u32;
        if enabled == 0 {
            continue;
        }
        for ((pass, lanes), flags) in passes.iter().zip(lanes.iter_mut()).zip(&mut flags) {
            *flags |= u64::from(pass.compute_words(wave, half, lanes) & enabled) << (32 * half);
        }
        for (pass, Lanes { words: [.., results], .. }) in passes.iter().zip(lanes.iter()) {
            let Some(Destination { row, .. }) = pass.destination else { continue };
            let words = &mut wave.vectors[row].as_chunks_mut::<32>().0[half];
            if enabled == u32::MAX {
                *words = *results;
                continue;
            }
            for ((word, &result), &bit) in words.iter_mut().zip(results).zip(&LANE_BITS) {
                *word = if enabled & bit != 0 { result } else { *word };
            }
        }
    }
    for (pass, flags) in passes.iter().zip(flags) {
        pass.commit_flags(wave, flags);
    }
}

fn swap(machine: &Machine, inst: &Inst, moved: Mnemonic) -> Checked<Vec<Pass>> {
    let (first_high, second_high) = (bit(inst.mods.op_sel, RESULT), bit(inst.mods.op_sel, 0));
    let operands = [(inst.defs[0], first_high), (inst.defs[1], second_high)];
    let copy = |to: usize| {
        let ((to, to_high), (from, from_high)) = (operands[to], operands[1 - to]);
        let op_sel = u8::from(from_high) | u8::from(to_high) << RESULT;
        let defs = [to, Operand::None];
        let srcs = Inst::new(inst.op, &[], &[from]).srcs;
        Pass::new(machine, &Inst { defs, srcs, mods: Mods { op_sel, ..inst.mods }, ..*inst }, moved)
    };
    Ok(vec![copy(0)?, copy(1)?])
}

/// One half of a packed operation. The halves of a packed 32-bit operand are whole registers.
fn packed(machine: &Machine, inst: &Inst, name: Mnemonic, high: bool) -> Checked<Pass> {
    let (mods, mut half) = (inst.mods, *inst);
    let (mut selects, neg) =
        if high { (mods.op_sel_hi, mods.abs) } else { (mods.op_sel, mods.neg) };
    match name.stem {
        // It has no field for selecting.
        "fmac" => selects = if high { 7 } else { 0 },
        // It takes each half from another source.
        "mov" => {
            half.srcs[0] = inst.srcs[usize::from(high)];
            selects = mods.op_sel >> u8::from(high);
        }
        _ => {}
    }
    half.mods = Mods { neg, abs: 0, op_sel: (selects & 7) | u8::from(high) << RESULT, ..mods };
    let mut pass = Pass::new(machine, &half, name)?;
    if name.source.bits == 32 {
        for (_, source) in pass.sources.iter_mut().enumerate().filter(|(at, _)| bit(selects, *at)) {
            source.place = match source.place {
                Place::Vector(row) => Place::Vector(row + 1),
                Place::Scalar(first) => Place::Scalar(first + 1),
                Place::Constant(value) => Place::Constant(value >> 32),
                Place::Scc => Place::Constant(0),
            };
        }
    }
    if let Some(destination) = &mut pass.destination {
        destination.row += usize::from(high && name.source.bits == 32);
        destination.preserves = true;
    }
    Ok(pass)
}

impl Pass {
    fn new(machine: &Machine, inst: &Inst, name: Mnemonic) -> Checked<Self> {
        let fnuz = machine.features.fnuz_floats;
        let conversion = small_convert(inst.op.name(), fnuz);
        let picks_parts = conversion.is_some();
        let alu = conversion.or_else(|| small_dot(inst.op.name(), fnuz));
        let alu = alu.or_else(|| Alu::vector(name, &inst.mods)).ok_or_else(|| unknown(inst))?;
        let mods =
            if alu.owns_modifiers { Mods { neg: 0, abs: 0, ..inst.mods } } else { inst.mods };
        let count = inst.srcs.iter().take_while(|&&operand| operand != Operand::None).count();
        let count = count.saturating_sub(usize::from(alu.takes_condition));
        let condition = alu.takes_condition.then(|| Place::of(inst.srcs[count], Type::U64));
        let sources = alu.sources.into_iter().take(count).enumerate().map(|(at, ty)| {
            // In the multiply-accumulates, the tied source is the half that is written.
            let select = if at == 2 && name.stem.ends_with("mac") { RESULT } else { at };
            let field = Field::of(ty, ty.bits == 16 && bit(mods.op_sel, select));
            Ok(Source::new(inst.srcs[at], ty)?
                .field(field)
                .signs(bit(mods.abs, at), bit(mods.neg, at)))
        });
        let is_compare = name.stem.starts_with("cmp");
        let flags = inst.defs[usize::from(!is_compare)];
        let destination = (!is_compare).then(|| -> Checked<_> {
            let high =
                alu.result.bits == 16 && (bit(mods.op_sel, RESULT) || name.stem == "fma_mixhi");
            let preserves =
                high || !(machine.features.short_16_bit_zeroes_high && is_legacy(name, count));
            let field = Field { signed: false, ..Field::of(alu.result, high) };
            Ok(Destination { row: row_of(inst.defs[0])?, field, preserves, result_mask: u64::MAX })
        });
        let mut pass = Self {
            sources: sources.collect::<Checked<_>>()?,
            condition: condition.transpose()?,
            output: Output::new(
                if is_compare { Type::U32 } else { alu.result },
                mods.omod,
                mods.clamp,
            )?,
            destination: destination.transpose()?,
            flags: (flags != Operand::None).then(|| scalar_of(flags)).transpose()?,
            writes_exec: name.stem.starts_with("cmpx"),
            permutation: None,
            halves: None,
            indexed_operands: 0,
            alu,
        };
        if name.stem.starts_with("dot2") {
            pass.read_as_pairs(machine.gpu, inst, name)?;
        }
        if matches!(name.stem, "alignbit" | "alignbyte") && bit(mods.op_sel, 2) {
            pass.sources[2] = pass.sources[2].field(Field::of(Type::U16, true));
        }
        pass.apply_extension(inst)?;
        if picks_parts {
            pass.pick_parts(inst, name);
        }
        Ok(pass)
    }

    /// A conversion of small floats numbers a byte with two bits of `op_sel`, and a half with one.
    fn pick_parts(&mut self, inst: &Inst, name: Mnemonic) {
        let op_sel = u32::from(inst.mods.op_sel);
        let part = |ty: Type, byte: u32, half: u32| {
            let number = [byte, half, 0][(ty.bits as usize / 16).min(2)];
            Field { shift: number * ty.bits, bits: ty.bits, signed: false }
        };
        if inst.form != Form::Sdwa {
            // RDNA4 has the two bits the other way round.
            let byte = if name.stem.starts_with("cvt_scale") {
                op_sel & 3
            } else {
                (op_sel >> 1 & 1) | (op_sel & 1) << 1
            };
            self.sources[0] = self.sources[0].field(part(self.alu.sources[0], byte, op_sel & 1));
        }
        if let Some(destination) = &mut self.destination {
            destination.field = part(self.alu.result, op_sel >> 2, op_sel >> 3);
            destination.preserves = true;
        }
    }

    /// A two-element dot product reads its factors as a packed operation does.
    fn read_as_pairs(&mut self, gpu: Gpu, inst: &Inst, name: Mnemonic) -> Checked {
        let (mods, is_packed) = (inst.mods, inst.op.info().format == Format::Packed);
        for (at, source) in self.sources.iter_mut().enumerate().take(2) {
            source.place = Place::of(inst.srcs[at], name.source)?;
            if name.source.is_float() {
                let neg_high = bit(if is_packed { mods.abs } else { mods.neg }, at);
                source.flipped = u64::from(bit(mods.neg, at)) << 15 | u64::from(neg_high) << 31;
                source.cleared = if !is_packed && bit(mods.abs, at) { 0x8000_8000 } else { 0 };
            }
        }
        // Where the GPU ignores `op_sel_hi`, the second product takes the high halves.
        let op_sel_hi = mods.op_sel_hi | !gpu.op_sel_hi_mask(inst.op);
        let shifts = |at| [mods.op_sel, op_sel_hi].map(|bits| 16 * u32::from(bit(bits, at)));
        self.halves = is_packed.then(|| [shifts(0), shifts(1)]);
        Ok(())
    }

    fn apply_extension(&mut self, inst: &Inst) -> Checked {
        if matches!(inst.form, Form::Dpp | Form::FullDpp) {
            self.permutation = Some(Box::new(Permutation::of(inst.mods.dpp)?));
        } else if inst.form == Form::Sdwa {
            let sdwa = inst.mods.sdwa;
            for (at, (source, part)) in self.sources.iter_mut().zip(sdwa.srcs).enumerate() {
                *source = source.field(field_of(part, bit(sdwa.sext, at)));
            }
            if let Some(destination) = &mut self.destination {
                destination.field = field_of(sdwa.dst, sdwa.unused == Unused::SignExtend);
                destination.preserves = sdwa.unused == Unused::Preserve;
                destination.result_mask = self.alu.result.mask();
            }
        }
        Ok(())
    }

    /// Whether it reads and writes whole registers, each in its own lane.
    fn takes_words(&self) -> bool {
        self.alu.apply_to_words.is_some()
            && self.sources.iter().all(Source::is_word)
            && self.output.is_plain()
            && self.destination.is_none_or(|destination| destination.field.bits == 32)
            && self.permutation.is_none()
            && self.indexed_operands == 0
    }

    /// Returns the flags of one half of the wave, and leaves its results in `lanes`.
    #[inline]
    fn compute_words(&self, wave: &Wave, half: usize, lanes: &mut Lanes) -> u32 {
        let [rooms @ .., results] = &mut lanes.words;
        let mut sources = [&LANE_BITS; 3];
        for ((words, source), room) in sources.iter_mut().zip(&self.sources).zip(rooms) {
            *words = source.words(wave, half, room);
        }
        let conditions = (self.conditions(wave) >> (32 * half)) as u32;
        self.alu.apply_to_words.as_ref().map_or(0, |apply| apply(sources, conditions, results))
    }

    #[inline]
    fn conditions(&self, wave: &Wave) -> u64 {
        self.condition.map_or(0, |mask| mask.read(wave, wave.size == 64, 0))
    }

    /// Fills `lanes`, and returns the lanes that are to be written.
    fn compute(&self, wave: &Wave, exec: u64, lanes: &mut Lanes) -> Checked<u64> {
        let highest = 64 - exec.leading_zeros() as usize;
        let count = if self.permutation.is_some() { wave.size } else { highest };
        let indexed_operands = self.indexed_operands | wave.indexed_operands;
        for (at, (source, column)) in self.sources.iter().zip(&mut lanes.sources).enumerate() {
            let column = &mut column[..count];
            match source.place {
                Place::Vector(row) if bit(indexed_operands, at) => {
                    let mut source = *source;
                    source.place = Place::Vector(self.indexed(wave, row, source.ty)?);
                    source.fetch(wave, self.alu.denormals, column);
                }
                _ => source.fetch(wave, self.alu.denormals, column),
            }
        }
        for (column, [low, high]) in lanes.sources.iter_mut().zip(self.halves.into_iter().flatten())
        {
            for pair in &mut column[..count] {
                *pair = ((*pair >> low) & 0xffff) | ((*pair >> high) & 0xffff) << 16;
            }
        }
        let enabled = match &self.permutation {
            Some(permutation) => permutation.apply(exec, &mut lanes.sources[0]),
            None => exec,
        };
        lanes.count = count;
        lanes.conditions = self.conditions(wave);
        lanes.ieee_mode = wave.mode.has(Mode::IEEE);
        lanes.saturates = wave.mode.has(Mode::FP16_OVFL);
        (self.alu.apply)(lanes);
        if lanes.saturates && self.alu.result == Type::F16 {
            self.saturate_halves(lanes);
        }
        self.output.finish(wave.mode, self.alu.denormals, &mut lanes.results[..count])?;
        Ok(enabled)
    }

    /// An infinity stays if it comes from one, or is the exact result at zero.
    fn saturate_halves(&self, lanes: &mut Lanes) {
        const INFINITY: u64 = 0x7c00;
        let results = lanes.results[..lanes.count].iter_mut().enumerate();
        for (lane, result) in results.filter(|(_, result)| **result & 0x7fff == INFINITY) {
            let floats = self.sources.iter().zip(&lanes.sources);
            let floats: Vec<_> = floats
                .filter_map(|(source, column)| Some((Codec::of(source.ty)?.widen)(column[lane])))
                .collect();
            let is_pole = matches!(floats[..], [0.0]);
            if !is_pole && floats.iter().all(|float| float.is_finite()) {
                *result -= 1;
            }
        }
    }

    fn commit(&self, wave: &mut Wave, enabled: u64, lanes: &Lanes) -> Checked {
        if let Some(mut destination) = self.destination {
            if bit(self.indexed_operands | wave.indexed_operands, RESULT) {
                destination.row = self.indexed(wave, destination.row, self.alu.result)?;
            }
            destination.store(wave, enabled, &lanes.results);
        }
        self.commit_flags(wave, lanes.flags & enabled);
        Ok(())
    }

    #[inline]
    fn commit_flags(&self, wave: &mut Wave, flags: u64) {
        if let Some(register) = self.flags {
            wave.set_mask(register, flags);
        }
        if self.writes_exec {
            wave.set_mask(EXEC.into(), flags);
        }
    }

    /// The row that M0 leads to from `base`, checked as a named register would have been.
    fn indexed(&self, wave: &Wave, base: usize, ty: Type) -> Checked<usize> {
        // The indexing mode keeps its own bits in M0 too.
        let index = if self.indexed_operands != 0 { wave.m0() } else { wave.m0() & 0xff };
        let first = base + index as usize;
        let end = first + ty.bits.div_ceil(32) as usize;
        wave.declared.must_hold(&RegisterCounts { vgprs: end, ..RegisterCounts::default() })?;
        wave.waits.must_be_ready(SCALAR_REGISTERS + first..SCALAR_REGISTERS + end)?;
        Ok(first)
    }
}

fn field_of(part: Part, signed: bool) -> Field {
    let (shift, bits) = match part {
        Part::Dword => (0, 32),
        Part::Word0 => (0, 16),
        Part::Word1 => (16, 16),
        byte => (8 * byte as u32, 8),
    };
    Field { shift, bits, signed }
}

/// Whether a 16-bit operation is one of those that CDNA inherited, which clear the high half of
/// their register. Those that came with `op_sel` keep it.
fn is_legacy(name: Mnemonic, sources: usize) -> bool {
    match name.stem {
        "add_nc" | "sub_nc" => !name.source.is_signed(),
        stem => sources < 3 || stem.ends_with("_legacy"),
    }
}
