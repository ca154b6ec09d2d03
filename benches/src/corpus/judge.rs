//! Decides whether our code for a kernel does what LLVM's does, wherever that is defined.
//!
//! A trial that LLVM's code can't finish is undefined. Otherwise memory is compared, and a
//! difference stands unless a witness shows that the kernel doesn't determine those bytes. The
//! witnesses are LLVM's code with other garbage in registers and scratch and with its lanes in the
//! other order, and the kernel's [twins](super::twin). None of them involves our compiler.

use super::inputs::{Patterns, Style};
use super::ir::Kernel;
use super::run::{self, BUFFER_BYTES, Circumstances, Outcome, Region, Runner, Trial};
use super::twin;
use crate::element::{Float, is_close, word};
use crate::llvm;
use amdgpu_emu::FaultKind;
use amdgpu_isa::Gpu;
use amdgpu_object::{CodeObject, KernelMetadata};
use anyhow::{Context, Result, bail, ensure};

/// How many of the witnesses, which come first, are LLVM's code in other circumstances.
const RERUNS: usize = 2;
const LLVM_STEPS: u64 = 50_000;
/// Enough that code which is merely longer, or unoptimised, doesn't seem to hang.
const OTHER_STEPS: u64 = 100 * LLVM_STEPS;

/// How far a result that may be fused or approximated can be from LLVM's. See [`is_close`].
fn tolerance(float: Float) -> f64 {
    match float {
        Float::F16 => 2e-2,
        Float::F32 => 1e-5,
        Float::F64 => 1e-12,
    }
}

/// Why a trial, or every trial of a kernel, says nothing. Later ones got further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    CannotRun,
    Faults,
    Endless,
    Undefined,
}

/// How a trial agreed. Later ones say more about the kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    NoEffect,
    Traps,
    Exact,
    WithinBounds,
    AsTwins,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Agrees(Agreement),
    Skipped(Reason, String),
    Wrong(String),
}

impl Verdict {
    pub fn heading(&self) -> &'static str {
        match self {
            Self::Agrees(Agreement::Exact) => "compared: leave the same memory",
            Self::Agrees(Agreement::WithinBounds) => {
                "compared: leave the same memory, within bounds or but for a NaN's bits"
            }
            Self::Agrees(Agreement::AsTwins) => {
                "compared: differ, but ours is what LLVM's unoptimised twins give"
            }
            Self::Agrees(Agreement::Traps) => "compared: trap in both",
            Self::Agrees(Agreement::NoEffect) => "compared: write nothing visible in either",
            Self::Skipped(Reason::CannotRun, _) => "skipped: the emulator can't run LLVM's code",
            Self::Skipped(Reason::Faults, _) => "skipped: LLVM's code faults on every input",
            Self::Skipped(Reason::Endless, _) => "skipped: LLVM's code doesn't end",
            Self::Skipped(Reason::Undefined, _) => "skipped: the result is undefined",
            Self::Wrong(_) => "WRONG",
        }
    }
}

struct Judge<'a> {
    gpu: Gpu,
    patterns: &'a Patterns,
    module: &'a str,
    buffers: usize,
    globals: Vec<String>,
    theirs: Runner,
    ours: Runner,
    /// Compiled only when there is a difference to explain.
    twins: Option<Result<Vec<Runner>>>,
}

const USUAL: Circumstances =
    Circumstances { garbage_seed: 0, reversed: false, max_instructions: OTHER_STEPS };

/// A verdict on each kernel of `module`, given LLVM's code object for it and ours.
pub fn verdicts(
    gpu: Gpu,
    patterns: &Patterns,
    module: &str,
    kernels: &[Kernel],
    [theirs, ours]: [&[u8]; 2],
) -> Vec<Verdict> {
    let for_all = |verdict: Verdict| vec![verdict; kernels.len()];
    let buffers = 1 + kernels.iter().map(|kernel| kernel.parameters.len()).max().unwrap_or(0);
    let load_theirs = || -> Result<_> {
        let globals = run::globals(&CodeObject::parse(theirs)?);
        Ok((Runner::new(gpu, theirs, buffers, &globals)?, globals))
    };
    let (theirs, globals) = match load_theirs() {
        Ok(loaded) => loaded,
        Err(error) => return for_all(Verdict::Skipped(Reason::CannotRun, format!("{error:#}"))),
    };
    let wrong = |error: anyhow::Error| Verdict::Wrong(format!("{error:#}"));
    let ours = match Runner::new(gpu, ours, buffers, &globals) {
        Ok(ours) => ours,
        Err(error) => return for_all(wrong(error)),
    };
    let mut judge = Judge { gpu, patterns, module, buffers, globals, theirs, ours, twins: None };
    kernels.iter().map(|kernel| judge.try_all_styles(kernel).unwrap_or_else(wrong)).collect()
}

impl Judge<'_> {
    fn try_all_styles(&mut self, kernel: &Kernel) -> Result<Verdict> {
        let theirs = self.theirs.kernel(&kernel.name).context("LLVM emits no such kernel")?;
        let ours = self.ours.kernel(&kernel.name).context("the kernel is missing")?;
        ensure!(
            layout(&ours) == layout(&theirs),
            "arguments at {:?}, not {:?}",
            layout(&ours),
            layout(&theirs)
        );
        let static_lds_bytes = theirs.lds_bytes.max(ours.lds_bytes).next_multiple_of(256) as usize;
        let (gpu, patterns, metadata) = (self.gpu, self.patterns, &theirs);

        let (mut agreement, mut excuse) = (None, (Reason::CannotRun, String::new()));
        for buffer_size in 0..BUFFER_BYTES.len() {
            for style in Style::all_for(kernel) {
                let trial =
                    Trial { gpu, patterns, kernel, metadata, style, buffer_size, static_lds_bytes };
                match self.try_one(&trial) {
                    Verdict::Agrees(how) => agreement = agreement.max(Some(how)),
                    Verdict::Skipped(reason, detail) => excuse = excuse.max((reason, detail)),
                    Verdict::Wrong(how) => bail!("{how}; with {style:?}"),
                }
            }
            if agreement.is_some() || excuse.0 != Reason::Faults {
                break;
            }
        }
        Ok(agreement.map_or(Verdict::Skipped(excuse.0, excuse.1), Verdict::Agrees))
    }

    fn try_one(&mut self, trial: &Trial) -> Verdict {
        let expected =
            match self.theirs.run(trial, Circumstances { max_instructions: LLVM_STEPS, ..USUAL }) {
                Ok(outcome) => outcome,
                Err(error) => {
                    let reason = match error.fault_kind() {
                        Some(FaultKind::Trap) => return both_trap(self.ours.run(trial, USUAL)),
                        Some(FaultKind::StepLimit | FaultKind::Deadlock) => Reason::Endless,
                        _ if is_the_kernels_fault(&error) => Reason::Faults,
                        _ => Reason::CannotRun,
                    };
                    return Verdict::Skipped(reason, error.to_string());
                }
            };
        let actual = self.ours.run(trial, USUAL);
        if let Ok(actual) = &actual {
            if actual.memory == expected.memory {
                return Verdict::Agrees(if expected.changed_memory {
                    Agreement::Exact
                } else {
                    Agreement::NoEffect
                });
            }
            if first_difference(trial.kernel, &expected.memory, &actual.memory, &[]).is_none() {
                return Verdict::Agrees(Agreement::WithinBounds);
            }
        }
        self.call_witnesses(trial, &expected, actual)
    }

    fn call_witnesses(
        &mut self,
        trial: &Trial,
        expected: &Outcome,
        actual: Result<Outcome, amdgpu_emu::Error>,
    ) -> Verdict {
        let twins = self.twins.get_or_insert_with(|| {
            let load = |text: &String| {
                let code_object = llvm::compile(text, self.gpu, twin::FLAGS)?;
                Runner::new(self.gpu, &code_object, self.buffers, &self.globals)
            };
            twin::twins(self.module)?.iter().map(load).collect()
        });
        let mut note = twins.as_ref().err().map(|error| format!(" (no twins: {error:#})"));
        let varied =
            |garbage_seed| Circumstances { garbage_seed, reversed: garbage_seed % 2 == 1, ..USUAL };
        let mut testimony: Vec<_> =
            (1..=RERUNS as u32).map(|seed| self.theirs.run(trial, varied(seed))).collect();
        testimony.extend(
            twins
                .iter_mut()
                .flatten()
                .zip(RERUNS as u32 + 1..)
                .map(|(twin, seed)| twin.run(trial, varied(seed))),
        );

        let mut witnesses = Vec::new();
        for outcome in testimony {
            match outcome {
                Ok(outcome) => witnesses.push(outcome.memory),
                Err(error) if is_the_kernels_fault(&error) => {
                    return Verdict::Skipped(Reason::Undefined, error.to_string());
                }
                Err(error) => note = Some(format!(" (a witness can't run: {error})")),
            }
        }
        if let (Ok(actual), [reruns @ .., first_twin, second_twin]) = (&actual, &witnesses[..])
            && reruns.len() == RERUNS
            && reruns.iter().all(|rerun| *rerun == expected.memory)
            && [first_twin, second_twin] == [&actual.memory; 2]
        {
            return Verdict::Agrees(Agreement::AsTwins);
        }
        let complaint = match actual {
            Ok(actual) => {
                first_difference(trial.kernel, &expected.memory, &actual.memory, &witnesses)
            }
            Err(error) => Some(error.to_string()),
        };
        match complaint {
            Some(complaint) => Verdict::Wrong(complaint + &note.unwrap_or_default()),
            None => Verdict::Skipped(Reason::Undefined, "LLVM's own results vary".into()),
        }
    }
}

fn layout(metadata: &KernelMetadata) -> Vec<(u32, u32)> {
    metadata.explicit_arguments().map(|argument| (argument.offset, argument.size)).collect()
}

fn is_the_kernels_fault(error: &amdgpu_emu::Error) -> bool {
    use FaultKind::*;
    matches!(
        error.fault_kind(),
        Some(Trap | OutOfBounds | ReadOnly | Misaligned | Race | StepLimit | Deadlock)
    )
}

fn both_trap(ours: Result<Outcome, amdgpu_emu::Error>) -> Verdict {
    match ours {
        Err(error) if error.fault_kind() == Some(FaultKind::Trap) => {
            Verdict::Agrees(Agreement::Traps)
        }
        Err(error) => Verdict::Wrong(format!("{error}, where LLVM's code traps")),
        Ok(_) => Verdict::Wrong("it ends normally, where LLVM's code traps".into()),
    }
}

/// The first byte that differs without excuse.
fn first_difference(
    kernel: &Kernel,
    expected: &[Region],
    actual: &[Region],
    witnesses: &[Vec<Region>],
) -> Option<String> {
    /// An undefined value may match in some bytes by chance, so witnesses speak for whole words.
    const WORD: usize = 8;
    let floats = kernel.stored_floats();
    for (region, ((name, expected), (_, actual))) in expected.iter().zip(actual).enumerate() {
        for index in differing_bytes(expected, actual) {
            let around = |bytes: &[u8], width: usize| {
                word(bytes.chunks(width).nth(index / width).unwrap_or_default())
            };
            let is_near = |float: &Float| {
                let [expected, actual] =
                    [expected, actual].map(|bytes| float.decode(around(bytes, float.bytes())));
                let both_nan = expected.is_nan() && actual.is_nan();
                both_nan || (kernel.is_inexact && is_close(expected, actual, tolerance(*float)))
            };
            let testimony = witnesses.iter().map(|witness| around(&witness[region].1, WORD));
            let testimony: Vec<_> = testimony.collect();
            if !floats.iter().any(is_near)
                && !is_excused(around(expected, WORD), around(actual, WORD), &testimony)
            {
                let offset = Trial::offset_in(name, index / WORD * WORD);
                let (actual, expected) = (around(actual, WORD), around(expected, WORD));
                return Some(format!(
                    "{name}{offset:+} holds {actual:#018x}, not {expected:#018x}"
                ));
            }
        }
    }
    None
}

/// A word is undefined if LLVM's reruns disagree with its first run, or the twins with each other.
/// If the twins agree against LLVM, they are a third opinion, and ours must be theirs.
fn is_excused(expected: u64, actual: u64, testimony: &[u64]) -> bool {
    let (reruns, twins) = testimony.split_at(testimony.len().min(RERUNS));
    reruns.iter().any(|&rerun| rerun != expected)
        || twins.windows(2).any(|pair| pair[0] != pair[1])
        || twins.contains(&actual)
}

fn differing_bytes<'a>(left: &'a [u8], right: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
    const STRIDE: usize = 256;
    let pieces = left.chunks(STRIDE).zip(right.chunks(STRIDE)).enumerate();
    let differing = pieces.filter(|(_, (left, right))| left != right);
    let candidates = differing.flat_map(|(piece, _)| piece * STRIDE..(piece + 1) * STRIDE);
    candidates.filter(|&index| left.get(index) != right.get(index))
}
