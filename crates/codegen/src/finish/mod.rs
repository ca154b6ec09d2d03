//! From a kernel on physical registers to machine code.
//!
//! The input says what the wave computes. These passes add what the hardware needs besides:
//! branch instructions, waits for memory, and distance between instructions that it does not
//! interlock. [`Finisher::run`] lists them.

mod code;
mod delay;
mod dual_issue;
mod emit;
mod flow;
mod hazards;
mod islands;
mod layout;
mod order;
mod shrink;
#[cfg(test)]
mod tests;
mod tidy;
mod waits;
mod worklist;

use amdgpu_isa::Gpu;
use amdgpu_object::CodeFixup;

use crate::Error;
use crate::ir::mir::allocated::Kernel;

/// Choices that change the code but not its meaning.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Settings {
    /// Adds dual issue and `s_delay_alu` where the GPU has them.
    pub optimize: bool,
    /// Waits for all memory operations before every instruction. If that cures a kernel, a wait
    /// was missing.
    pub force_waits: bool,
    /// The kernel overwrites memory that it has read with scalar loads. Nothing else keeps those
    /// ahead of a vector store.
    pub stores_await_scalar_loads: bool,
}

/// A finished kernel.
#[derive(Default)]
pub(crate) struct MachineCode {
    pub bytes: Vec<u8>,
    pub fixups: Vec<CodeFixup>,
}

/// The storage of the passes, kept from one kernel to the next.
#[derive(Default)]
pub(crate) struct Finisher {
    tidier: tidy::Tidier,
    layout: layout::Layout,
    code: code::Code,
    waits: waits::Waits,
    hazards: hazards::Hazards,
    emitter: emit::Emitter,
}

impl Finisher {
    /// Replaces the contents of `output`. An error does not name the kernel.
    pub fn run(
        &mut self,
        gpu: Gpu,
        settings: Settings,
        kernel: &mut Kernel,
        output: &mut MachineCode,
    ) -> Result<(), Error> {
        let code = &mut self.code;
        let tune_issue = settings.optimize && gpu.features().dual_issue;

        self.tidier.run(gpu, kernel);
        self.layout.run(gpu, kernel, code);
        shrink::run(gpu, code);
        if tune_issue {
            dual_issue::run(gpu, code);
        }
        self.waits.run(gpu, settings, code);
        self.hazards.run(gpu, code);
        if tune_issue {
            delay::run(code);
        }
        self.emitter.run(gpu, code, output)
    }
}
