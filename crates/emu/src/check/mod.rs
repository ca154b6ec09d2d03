//! Checks a code object without running it, on every path through its code.
//!
//! It takes any compiler's output, and finds bad descriptors, illegal instructions, registers past
//! the declared counts, missing waits and unhandled hazards. It shares the decoder and the GPUs'
//! features with the compiler, and no logic: the compiler decides where waits go, and this only
//! asks whether each instruction is safe after whatever can come before it.
//!
//! Whether a wait orders memory as the source program wanted cannot be seen in the code, so waits
//! that only serve fences and barriers are not checked.

mod descriptor;
mod errata;
mod graph;
mod hazards;
mod instruction;
mod replay;
mod scalar_loads;
mod sgpr_rewrite;
mod step;
mod waits;

use std::collections::BTreeSet;
use std::fmt;

use amdgpu_isa::Gpu;
use amdgpu_object::{CodeObject, Kernel, SymbolKind};

use graph::Graph;
use step::Step;

/// Something wrong with a code object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The kernel, or a function that kernels call.
    pub function: String,
    /// The instruction's distance in bytes from the function's start. `None` for the descriptor.
    pub offset: Option<usize>,
    pub kind: FindingKind,
    /// What is wrong, with the instructions concerned.
    pub message: String,
}

/// The rule that a [`Finding`] breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindingKind {
    /// The descriptor or the metadata is invalid, or they disagree.
    Descriptor,
    /// Bytes are no instruction, or the GPU would not do what an instruction says.
    Illegal,
    /// A register is used but not declared.
    Undeclared,
    /// A path leaves the function's code, or cannot be followed.
    ControlFlow,
    /// A register is used while a memory operation may still write it.
    MissingWait,
    /// Two instructions are closer than the hardware can cope with.
    Hazard,
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            FindingKind::Descriptor => "bad descriptor",
            FindingKind::Illegal => "illegal instruction",
            FindingKind::Undeclared => "undeclared register",
            FindingKind::ControlFlow => "bad control flow",
            FindingKind::MissingWait => "missing wait",
            FindingKind::Hazard => "hazard",
        };
        let offset = self.offset.map_or(String::new(), |offset| format!("+{offset:#x}"));
        write!(out, "{}{offset}: {kind}: {}", self.function, self.message)
    }
}

/// Everything that is wrong with an object's kernels, and with the functions that they may call.
pub fn check(object: &CodeObject) -> Vec<Finding> {
    check_object(object, Rules::All)
}

/// For this project's tests of LLVM 22's code: as [`check`], less the rules that LLVM 22 breaks, or
/// keeps in a way that the code does not show.
#[doc(hidden)]
pub fn check_llvm_22(object: &CodeObject) -> Vec<Finding> {
    check_object(object, Rules::Llvm22)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rules {
    All,
    Llvm22,
}

fn check_object(object: &CodeObject, rules: Rules) -> Vec<Finding> {
    let mut findings = Vec::new();
    for kernel in &object.kernels {
        findings.extend(check_function(
            object.gpu,
            &kernel.metadata.name,
            object.code(kernel),
            Some(kernel),
            rules,
        ));
    }
    let mut seen: BTreeSet<u64> = object.kernels.iter().map(|kernel| kernel.entry).collect();
    for symbol in &object.symbols {
        if symbol.kind == SymbolKind::Function && symbol.size != 0 && seen.insert(symbol.address) {
            let code = object.bytes_at(symbol.address, symbol.size).unwrap_or_default();
            findings.extend(check_function(object.gpu, &symbol.name, code, None, rules));
        }
    }
    findings
}

fn check_function(
    gpu: Gpu,
    name: &str,
    code: &[u8],
    kernel: Option<&Kernel>,
    rules: Rules,
) -> Vec<Finding> {
    let mut report = Report { gpu, function: name, findings: Vec::new() };
    if let Some(kernel) = kernel {
        descriptor::check(gpu, kernel, &mut report);
        // With another wave size, lane masks would be decoded at the wrong width.
        if kernel.descriptor.wave_size() != gpu.wave_size() {
            return report.findings;
        }
    }
    let graph = Graph::explore(gpu, code, kernel.is_some(), &mut report);
    instruction::check(gpu, graph.steps(), kernel, &mut report);
    graph.analyse(waits::InFlight::new(gpu), &mut report);
    graph.analyse(hazards::Recent::new(gpu, rules), &mut report);
    if gpu.may_replay() {
        graph.analyse(replay::Run::new(rules), &mut report);
    }
    if gpu.hazards().sgpr_rewrite {
        graph.analyse(sgpr_rewrite::Rewrites::new(kernel.is_some()), &mut report);
    }
    if rules == Rules::All {
        errata::check(gpu, graph.steps(), kernel, &mut report);
        graph.analyse(scalar_loads::ScalarLoads::new(gpu, graph.steps(), kernel), &mut report);
    }
    report.findings.sort_by_key(|finding| finding.offset);
    report.findings
}

/// The findings of one function.
struct Report<'a> {
    gpu: Gpu,
    function: &'a str,
    findings: Vec<Finding>,
}

impl Report<'_> {
    fn add(&mut self, kind: FindingKind, offset: Option<usize>, message: String) {
        self.findings.push(Finding { function: self.function.into(), offset, kind, message });
    }

    /// `problem` continues a sentence that starts with the instruction.
    fn at(&mut self, kind: FindingKind, step: &Step, problem: impl fmt::Display) {
        let message = format!("`{}` {problem}", self.gpu.display_decoded(&step.decoded));
        self.add(kind, Some(step.offset), message);
    }

    /// An instruction and its place, for a finding about a later one.
    fn cite(&self, step: &Step) -> String {
        format!("`{}` at +{:#x}", self.gpu.display_decoded(&step.decoded), step.offset)
    }
}
