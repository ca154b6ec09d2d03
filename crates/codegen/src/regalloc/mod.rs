//! Register allocation: from a [`mir::Function`](Function) to a [`allocated::Kernel`](Kernel).
//!
//! Needs a function with both graphs, whose entry says where its inputs arrive. Leaves a kernel
//! within the limits, in which every operand meets the GPU's constraints.
//!
//! SGPRs are allocated on the wave's graph, and then VGPRs on the lane's. A lane's VGPRs are its
//! own and writes to them are masked, so a copy or spill on the lane's graph is right for exactly
//! the lanes that pass there. After one [`survey`], each bank goes through the same stages:
//!
//! | Stage | Does |
//! |---|---|
//! | [`program`] | Breaks registers into dwords, which makes tuples free |
//! | [`spill`] | Lowers the pressure to the budget, if it is over |
//! | [`pools`] | Has regalloc2 coalesce and split the dwords |
//! | [`ranges`] | Reads live ranges back from its result |
//! | [`groups`] | Lines ranges up into the tuples that instructions need |
//! | [`place`] | Puts the groups in the real files, lowest first, and packs the slots |
//!
//! [`bank`] repeats them with smaller budgets until the result fits. [`emit`] then writes the kernel,
//! and [`check`] can prove it right.

mod bank;
mod check;
mod constraints;
mod emit;
mod frame;
mod groups;
mod place;
mod pools;
mod program;
mod ranges;
mod spill;
mod survey;
#[cfg(test)]
mod tests;
mod view;

use amdgpu_isa::{self as isa, Gpu};

use crate::ir::convention::Reserved;
use crate::ir::mir::allocated::Kernel;
use crate::ir::mir::{Bank, Function, Operand};
use bank::{BankAllocator, Outcome};
use constraints::File;
use emit::{Emitter, Origin};
use frame::{Frame, ScalarSpills, Usage};
use survey::Survey;

/// The most SGPRs that spill code needs for itself: an address, and an aligned copy of EXEC.
const SPILL_TEMPORARIES: u16 = 4;

/// How many registers a kernel may use. VCC is not counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Limits {
    pub sgprs: u16,
    pub vgprs: u16,
    /// These are used only once the VGPRs have run out.
    pub agprs: u16,
}

impl Limits {
    /// What the calling convention leaves for values.
    pub fn without(self, reserved: Option<Reserved>) -> Self {
        let sgprs = self.sgprs.saturating_sub(reserved.map_or(0, Reserved::sgprs));
        Self {
            sgprs,
            vgprs: self.vgprs.saturating_sub(reserved.map_or(0, Reserved::vgprs)),
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Settings {
    /// Whether to prove each result right, with regalloc2's checker and ours. This is slow.
    pub check: bool,
    /// Whether regalloc2 sees more than block parameters and their arguments.
    pub shows_every_value: bool,
}

impl Settings {
    fn checks(self) -> bool {
        cfg!(feature = "inspect") && self.check
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Error {
    #[error(
        "the kernel's inputs or the operands of one instruction need more than the {available} {} available",
        if *bank == Bank::Scalar { "SGPRs" } else { "VGPRs" }
    )]
    TooFewRegisters { bank: Bank, available: u16 },
    #[error(
        "stack slots and spills need {needed} bytes of scratch memory a lane, but the limit is {limit}"
    )]
    TooMuchScratch { needed: u32, limit: u32 },
    #[error("the kernel is too large: it has more than {limit} 32-bit values")]
    TooManyValues { limit: usize },
    #[error("in register allocation: {0}")]
    Internal(String),
}

impl Error {
    /// Not `From`: a second conversion would stop `?` from inferring types in callers' closures.
    pub(crate) fn into_public(self) -> crate::Error {
        match self {
            Self::Internal(_) => crate::Error::internal(self),
            _ => crate::Error::over_limit(self.to_string()),
        }
    }
}

/// Keeps its storage from one kernel to the next.
#[derive(Default)]
pub(crate) struct Allocator {
    pub settings: Settings,
    survey: Survey,
    bank: BankAllocator,
    scalars: Outcome,
    vectors: Outcome,
    /// For each of the function's operands, the real one.
    operands: Vec<isa::Operand>,
    origins: Vec<Origin>,
}

impl Allocator {
    /// Replaces the contents of `kernel`.
    pub fn run(
        &mut self,
        function: &Function,
        gpu: Gpu,
        limits: Limits,
        kernel: &mut Kernel,
    ) -> Result<(), Error> {
        let limits = Limits {
            sgprs: limits.sgprs.min(gpu.features().sgprs as u16),
            vgprs: limits.vgprs.min(Gpu::VGPRS as u16),
            agprs: if gpu.features().agprs { limits.agprs.min(Gpu::VGPRS as u16) } else { 0 },
        };
        self.survey.take(function);
        self.operands.clear();
        self.operands.extend(function.operands.iter().map(|operand| match operand {
            Operand::Fixed(fixed) => *fixed,
            _ => isa::Operand::None,
        }));
        let mut frame = self.allocate(function, gpu, limits)?;
        if frame.sgprs > limits.sgprs {
            let sgprs = limits.sgprs.saturating_sub(SPILL_TEMPORARIES);
            frame = self.allocate(function, gpu, Limits { sgprs, ..limits })?;
        }
        if frame.sgprs > limits.sgprs {
            return Err(Error::TooFewRegisters { bank: Bank::Scalar, available: limits.sgprs });
        }
        let limit = gpu.features().max_scratch_bytes;
        if frame.scratch_bytes > limit {
            return Err(Error::TooMuchScratch { needed: frame.scratch_bytes, limit });
        }

        let Self { survey, operands, origins, scalars, vectors, settings, .. } = self;
        kernel.spills = [scalars.slots, vectors.slots];
        origins.clear();
        if function.whole_wave_vgprs > 0 {
            for (real, operand) in operands.iter_mut().zip(&function.operands) {
                if let Operand::WholeWave(index) = *operand {
                    *real = isa::Operand::vgprs(frame.first_whole_wave as u8 + index, 1);
                }
            }
        }
        let origins = settings.checks().then_some(origins);
        Emitter { function, survey, gpu, frame: &frame, operands, kernel, origins }
            .emit(&scalars.moves, &vectors.moves);
        if self.settings.checks() {
            check::check(function, gpu, kernel, &self.origins).map_err(Error::Internal)?;
        }
        Ok(())
    }

    fn allocate(&mut self, function: &Function, gpu: Gpu, limits: Limits) -> Result<Frame, Error> {
        let input = (function, &self.survey);
        let first = function.reserved.map_or(0, Reserved::sgprs);
        let too_few = Error::TooFewRegisters { bank: Bank::Scalar, available: limits.sgprs };
        let limit = limits.sgprs.checked_sub(first).ok_or(too_few)?;
        let file = File { gpu, bank: Bank::Scalar, first, limit, reserved: first, accumulators: 0 };
        self.bank.run(input, &file, self.settings, &mut self.operands, &mut self.scalars)?;

        let scalar_spills = ScalarSpills::new(gpu, self.scalars.slots, limits.vgprs);
        let whole_wave_vgprs = u16::from(function.whole_wave_vgprs);
        let first = function.reserved.map_or(0, Reserved::vgprs);
        let reserved = first + whole_wave_vgprs + scalar_spills.vgprs;
        let too_few = Error::TooFewRegisters { bank: Bank::Vector, available: limits.vgprs };
        let limit = limits.vgprs.checked_sub(reserved).ok_or(too_few)?;
        let file =
            File { gpu, bank: Bank::Vector, first, limit, reserved, accumulators: limits.agprs };
        self.bank.run(input, &file, self.settings, &mut self.operands, &mut self.vectors)?;

        let usage = Usage {
            sgprs: self.scalars.registers,
            vgprs: self.vectors.registers,
            agprs: self.vectors.accumulators,
            whole_wave_vgprs,
            stack_bytes: function.stack_bytes,
            vector_slots: self.vectors.slots,
            scalar_spills,
            is_callee: function.is_callee,
        };
        Ok(Frame::new(gpu, &usage))
    }
}
