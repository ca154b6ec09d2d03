//! Reading an ALU operation's sources and writing its result, with every modifier.

use amdgpu_isa::{NULL, Operand};

use crate::alu::number::Codec;
use crate::alu::{Column, Denormals, Words};
use crate::error::{Checked, FaultKind};
use crate::memory::{LDS_APERTURE, SCRATCH_APERTURE};
use crate::mnemonic::{Kind, Type, low_bits, sign_extend};
use crate::wave::{FIRST_AGPR, Mode, Wave, lanes};

#[derive(Clone, Copy)]
pub(super) enum Place {
    Constant(u64),
    Scalar(usize),
    Vector(usize),
    Scc,
}

impl Place {
    /// A constant's bits depend on the type that it is read as.
    pub fn of(operand: Operand, ty: Type) -> Checked<Self> {
        // The apertures read as 0 unless they are read whole.
        let aperture = |base: u64| Self::Constant(base & ty.mask());
        Ok(match operand {
            Operand::None => Self::Constant(0),
            Operand::Scalar(regs) if regs.first == NULL => Self::Constant(0),
            Operand::Scalar(regs) => Self::Scalar(regs.first.into()),
            Operand::Vector(regs) => Self::Vector(regs.first.into()),
            Operand::Accumulator(regs) => Self::Vector(FIRST_AGPR + usize::from(regs.first)),
            Operand::Inline(code) => Self::Constant(inline_constant(code, ty)?),
            Operand::Literal(bits) if ty == Type::F64 => Self::Constant(u64::from(bits) << 32),
            Operand::Literal(bits) if ty.is_signed() => Self::Constant(bits as i32 as u64),
            Operand::Literal(bits) => Self::Constant(bits.into()),
            Operand::Scc => Self::Scc,
            Operand::SharedBase => aperture(LDS_APERTURE),
            Operand::PrivateBase => aperture(SCRATCH_APERTURE),
        })
    }

    /// Its value in one lane.
    #[inline]
    pub fn read(self, wave: &Wave, wide: bool, lane: usize) -> u64 {
        match self {
            Self::Constant(value) => value & low_bits(if wide { 64 } else { 32 }),
            Self::Scc => wave.scc.into(),
            Self::Scalar(first) => wave.scalar(first, wide),
            Self::Vector(first) => wave.lane_value(first, wide, lane),
        }
    }
}

fn inline_constant(code: u8, ty: Type) -> Checked<u64> {
    const ONE_OVER_TWO_PI: u64 = 0x3fc4_5f30_6dc9_c882;
    let value = match code {
        128..=192 => return Ok((code - 128).into()),
        193..=208 => return Ok((192 - i64::from(code)) as u64),
        240..=247 => [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0][usize::from(code - 240)],
        248 if ty == Type::BF16 => return Ok(0x3e22),
        248 => f64::from_bits(ONE_OVER_TWO_PI),
        _ => return Err(FaultKind::Unsupported.because(format_args!("operand code {code}"))),
    };
    Ok(match Codec::of(ty) {
        Some(codec) => (codec.narrow)(value),
        None if ty.bits == 64 => value.to_bits(),
        None => (value as f32).to_bits().into(),
    })
}

/// The row of a VGPR or AGPR operand.
pub(super) fn row_of(operand: Operand) -> Checked<usize> {
    match Place::of(operand, Type::U32)? {
        Place::Vector(row) => Ok(row),
        _ => Err(FaultKind::IllegalInstruction.because("an operand must be a vector register")),
    }
}

/// The number of a scalar destination. An absent one is the null register.
pub(super) fn scalar_of(operand: Operand) -> Checked<usize> {
    match operand {
        Operand::Scalar(regs) => Ok(regs.first.into()),
        Operand::None => Ok(NULL.into()),
        _ => Err(FaultKind::IllegalInstruction.because("an operand must be a scalar register")),
    }
}

/// A run of bits in a register.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub shift: u32,
    pub bits: u32,
    /// Whether the bits above it are copies of its sign.
    pub signed: bool,
}

impl Field {
    /// A value of `ty`, in the low part of its register or just above that.
    pub fn of(ty: Type, high: bool) -> Self {
        Self { shift: if high { ty.bits } else { 0 }, bits: ty.bits, signed: ty.is_signed() }
    }

    #[inline]
    fn extract(self, register: u64) -> u64 {
        let top = register << (64 - self.shift - self.bits);
        let unused = 64 - self.bits;
        if self.signed { ((top as i64) >> unused) as u64 } else { top >> unused }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Source {
    pub place: Place,
    pub ty: Type,
    /// Set unless the value is its whole register.
    field: Option<Field>,
    /// Bits that `abs` clears, and that `neg` then flips.
    pub cleared: u64,
    pub flipped: u64,
    codec: Option<Codec>,
}

impl Source {
    pub fn new(operand: Operand, ty: Type) -> Checked<Self> {
        let (place, codec) = (Place::of(operand, ty)?, Codec::of(ty));
        let source = Self { place, ty, field: None, cleared: 0, flipped: 0, codec };
        Ok(source.field(Field::of(ty, false)))
    }

    pub fn field(self, field: Field) -> Self {
        let whole =
            field.bits == 64 || (field.bits == 32 && self.ty.bits == 32 && !self.ty.is_signed());
        Self { field: (!whole).then_some(field), ..self }
    }

    pub fn signs(self, abs: bool, neg: bool) -> Self {
        let sign = |wanted| if wanted { self.ty.sign_bit() } else { 0 };
        Self { cleared: sign(abs), flipped: sign(neg), ..self }
    }

    /// Whether it is one whole register, with no sign to extend.
    pub fn is_word(&self) -> bool {
        self.field.is_none() && self.ty.bits == 32
    }

    /// Half a row of a source that [`Self::is_word`], in `room` if it is not in a register as it is.
    #[inline]
    pub fn words<'words>(
        &self,
        wave: &'words Wave,
        half: usize,
        room: &'words mut Words,
    ) -> &'words Words {
        let signed = |word: u32| (word & !self.cleared as u32) ^ self.flipped as u32;
        match self.place {
            Place::Vector(row) => {
                let words = &wave.vectors[row].as_chunks().0[half];
                if self.cleared | self.flipped == 0 {
                    return words;
                }
                *room = words.map(signed);
            }
            uniform => room.fill(signed(uniform.read(wave, false, 0) as u32)),
        }
        room
    }

    /// Fills `column` with each lane's value.
    #[inline]
    pub fn fetch(&self, wave: &Wave, denormals: Denormals, column: &mut [u64]) {
        let wide = self.ty.bits == 64;
        let Place::Vector(first) = self.place else {
            let mut value = [self.place.read(wave, wide, 0)];
            self.modify(wave.mode, denormals, &mut value);
            return column.fill(value[0]);
        };
        for (value, &low) in column.iter_mut().zip(&wave.vectors[first]) {
            *value = low.into();
        }
        if wide {
            for (value, &high) in column.iter_mut().zip(&wave.vectors[first + 1]) {
                *value |= u64::from(high) << 32;
            }
        }
        self.modify(wave.mode, denormals, column);
    }

    #[inline]
    fn modify(&self, mode: Mode, denormals: Denormals, column: &mut [u64]) {
        if let Some(field) = self.field {
            map(column, |value| field.extract(value));
            // An SDWA field may be narrower or wider than the type.
            if field.bits != self.ty.bits || field.signed != self.ty.is_signed() {
                map(column, |value| self.ty.extend(value));
            }
        }
        if self.cleared | self.flipped != 0 {
            map(column, |value| (value & !self.cleared) ^ self.flipped);
        }
        if let Some(codec) = self.codec
            && flushes(denormals, self.ty, mode.flushes_inputs(self.ty))
        {
            map(column, |value| codec.flush(value));
        }
    }
}

#[inline]
pub(super) fn map(column: &mut [u64], change: impl Fn(u64) -> u64) {
    for value in column {
        *value = change(*value);
    }
}

fn flushes(denormals: Denormals, ty: Type, mode_flushes: bool) -> bool {
    match denormals {
        Denormals::ByMode => mode_flushes && ty.kind != Kind::Brain,
        Denormals::Flush => true,
        Denormals::Keep => false,
    }
}

/// What happens to a result between the ALU and its register.
#[derive(Clone, Copy)]
pub(super) struct Output {
    ty: Type,
    codec: Option<Codec>,
    omod: u8,
    clamp: bool,
}

impl Output {
    pub fn new(ty: Type, omod: u8, clamp: bool) -> Checked<Self> {
        if clamp && ty.bits == 64 && !ty.is_float() {
            return Err(FaultKind::Unsupported.because("clamping a 64-bit integer is not emulated"));
        }
        Ok(Self { ty, codec: Codec::of(ty), omod, clamp })
    }

    /// Whether it changes no word, as long as f32 is in the default mode.
    pub fn is_plain(&self) -> bool {
        self.ty.bits == 32 && self.omod == 0 && !self.clamp
    }

    #[inline]
    pub fn finish(&self, mode: Mode, denormals: Denormals, column: &mut [u64]) -> Checked {
        let Some(codec) = self.codec else {
            if self.clamp {
                map(column, |value| self.ty.saturate(value as i64));
            }
            return Ok(());
        };
        if !mode.rounds_to_nearest(self.ty) {
            return Err(FaultKind::Unsupported.because("only rounding to nearest is emulated"));
        }
        let mode_flushes = mode.flushes_results(self.ty);
        // The hardware ignores an output modifier in the modes that promise exact results.
        if self.omod != 0 && mode_flushes && !mode.has(Mode::IEEE) {
            let factor = [1.0, 2.0, 4.0, 0.5][usize::from(self.omod & 3)];
            map(column, |value| (codec.narrow)((codec.widen)(value) * factor + 0.0));
        }
        if self.clamp {
            map(column, |value| match (codec.widen)(value) {
                nan if nan.is_nan() && !mode.has(Mode::DX10_CLAMP) => value,
                positive if positive > 0.0 => (codec.narrow)(positive.min(1.0)),
                _ => 0,
            });
        }
        if flushes(denormals, self.ty, mode_flushes) {
            map(column, |value| codec.flush(value));
        }
        Ok(())
    }
}

/// The vector register, or the part of one, that takes a result.
#[derive(Clone, Copy)]
pub(super) struct Destination {
    pub row: usize,
    pub field: Field,
    /// Whether the bits outside the field keep their values.
    pub preserves: bool,
    /// The bits that the operation computes, which under SDWA may be fewer than the field has.
    pub result_mask: u64,
}

impl Destination {
    /// `results` must hold every lane of `enabled`.
    #[inline]
    pub fn store(&self, wave: &mut Wave, enabled: u64, results: &Column) {
        let Field { shift, bits, signed } = self.field;
        if bits < 32 {
            let mask = (low_bits(bits) << shift) as u32;
            let kept = if self.preserves { !mask } else { 0 };
            let written = if signed && !self.preserves { u32::MAX } else { mask };
            let row = &mut wave.vectors[self.row];
            for lane in lanes(enabled) {
                let value = (sign_extend(results[lane], bits) << shift) as u32;
                row[lane] = (row[lane] & kept) | (value & written);
            }
            return;
        }
        for (part, row) in wave.vectors[self.row..][..bits as usize / 32].iter_mut().enumerate() {
            let word = |result: u64| ((result & self.result_mask) >> (part * 32)) as u32;
            if enabled & enabled.wrapping_add(1) == 0 {
                let count = enabled.trailing_ones() as usize;
                for (slot, &result) in row[..count].iter_mut().zip(results) {
                    *slot = word(result);
                }
            } else {
                lanes(enabled).for_each(|lane| row[lane] = word(results[lane]));
            }
        }
    }
}
