//! A loaded code object's instructions, each decoded and prepared the first time that it runs.

use std::sync::OnceLock;

use amdgpu_isa::Decoded;
use amdgpu_object::{CodeObject, Lines, Place};

use crate::error::{Checked, FaultKind, Violation};
use crate::execute::{Machine, Step};

pub(crate) struct Program {
    pub object: CodeObject,
    /// Where the image is in device memory.
    pub base: u64,
    machine: Machine,
    /// The address of the first executable byte.
    code_start: u64,
    /// One for each dword from there on.
    steps: Vec<OnceLock<Box<Step>>>,
    lines: OnceLock<Lines>,
}

impl Program {
    pub fn new(object: CodeObject, base: u64) -> Self {
        let mut code = object.segments.iter().filter(|segment| segment.executable);
        let first = code.clone().next().map_or(0, |segment| segment.address);
        let end = code.next_back().map_or(0, |segment| segment.address + segment.size);
        // No instruction lies in the zeros that a segment may have beyond the file.
        let dwords = (end - first).min(object.file().len() as u64) / 4;
        let steps = (0..dwords).map(|_| OnceLock::new()).collect();
        let (machine, lines) = (Machine::new(object.gpu), OnceLock::new());
        Self { machine, object, base, code_start: base + first, steps, lines }
    }

    /// Where the instruction at `pc` is in the source.
    pub fn place(&self, pc: u64) -> Option<&Place> {
        self.lines.get_or_init(|| self.object.lines()).at(pc.wrapping_sub(self.base))
    }

    #[inline]
    pub fn step(&self, pc: u64) -> Checked<&Step> {
        let index = (pc.wrapping_sub(self.code_start) / 4) as usize;
        let Some(slot) = self.steps.get(index).filter(|_| pc.is_multiple_of(4)) else {
            return Err(no_code(pc));
        };
        if let Some(step) = slot.get() {
            return Ok(step);
        }
        let step = Step::new(&self.machine, &self.decode(pc)?)?;
        Ok(slot.get_or_init(|| Box::new(step)))
    }

    /// The instruction at `pc`, as assembly.
    pub fn text(&self, pc: u64) -> Option<String> {
        Some(self.object.gpu.display_decoded(&self.decode(pc).ok()?).to_string())
    }

    pub fn decode(&self, pc: u64) -> Checked<Decoded> {
        let address = pc.wrapping_sub(self.base);
        let segment = self.object.segment_at(address, 4).filter(|segment| segment.executable);
        let rest = segment.map(|segment| segment.address + segment.size - address);
        let bytes = rest.and_then(|rest| self.object.bytes_at(address, rest));
        let decoded = self.object.gpu.decode(bytes.ok_or_else(|| no_code(pc))?);
        decoded.map_err(|error| FaultKind::IllegalInstruction.because(error))
    }
}

#[cold]
fn no_code(pc: u64) -> Box<Violation> {
    FaultKind::IllegalInstruction.because(format_args!("there is no code at {pc:#x}"))
}
