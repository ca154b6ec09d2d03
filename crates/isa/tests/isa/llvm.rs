//! LLVM 22 as the judge of encodings, ELF flags and occupancy.

use std::process::{Command, Output};

use cranelift_amdgpu_isa::*;
use fastrand::Rng;

use crate::generate;

fn run(tool: &str, arguments: &[&str], input: &str) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let output = Command::new(tool).args(arguments).args(["-o", "-"]).arg(file.path()).output();
    output.unwrap_or_else(|error| panic!("cannot run {tool}: {error}"))
}

/// A complaint for each line that LLVM refuses or encodes differently.
fn disagreements(gpu: Gpu, attributes: &str, lines: &[(String, Vec<u8>)]) -> Vec<String> {
    // A marker after each line keeps the output in step when a line is refused.
    let source: String = lines.iter().map(|(text, _)| format!("{text}\n.long 77\n")).collect();
    let (cpu, attributes) = (format!("-mcpu={gpu}"), format!("-mattr={attributes}"));
    let arguments = ["-triple=amdgcn-amd-amdhsa", &cpu, &attributes, "-show-encoding"];
    let output = String::from_utf8(run("llvm-mc-22", &arguments, &source).stdout).unwrap();
    let answers: Vec<&str> = output.split(".long\t77").collect();
    assert_eq!(answers.len(), lines.len() + 1, "llvm-mc-22 stopped early on {gpu}");
    let complaint = |((text, bytes), answer): (&(String, Vec<u8>), &str)| {
        let ours: Vec<String> = bytes.iter().map(|byte| format!("{byte:#04x}")).collect();
        let ours = format!("[{}]", ours.join(","));
        let theirs = answer.split_once("encoding: ").map_or("refused", |(_, bytes)| bytes.trim());
        (theirs != ours).then(|| format!("{gpu}: {text}: ours {ours}, LLVM's {theirs}"))
    };
    lines.iter().zip(answers).filter_map(complaint).collect()
}

#[test]
#[ignore = "needs LLVM 22"]
fn every_row_and_form_agrees_with_the_assembler() {
    let mut rng = Rng::with_seed(5);
    let mut complaints = Vec::new();
    for gpu in Gpu::all() {
        // The other GPUs of an instruction set only have to show that they have all of it.
        let count = if Gpu::representatives().any(|first| first == gpu) { 12 } else { 0 };
        let mut lines = Vec::new();
        for (op, form) in generate::rows(gpu) {
            for inst in generate::variations(gpu, op, form, count, &mut rng) {
                let mut bytes = Vec::new();
                gpu.encode(&inst, &mut bytes).unwrap();
                lines.push((gpu.display(&inst).to_string(), bytes));
            }
        }
        for (first, second) in generate::pairs(gpu, count / 3, &mut rng) {
            let mut bytes = Vec::new();
            gpu.encode_dual(&first, &second, &mut bytes).unwrap();
            lines.push((format!("{} :: {}", gpu.display(&first), gpu.display(&second)), bytes));
        }
        let (halves, plain): (Vec<_>, Vec<_>) = lines.into_iter().partition(|(text, _)| {
            gpu.features().instruction_set == InstructionSet::Rdna4
                && (text.contains(".l") || text.contains(".h"))
        });
        complaints.extend(disagreements(gpu, "", &plain));
        complaints.extend(disagreements(gpu, "+real-true16", &halves));
    }
    assert!(
        complaints.is_empty(),
        "{} disagreements:\n{}",
        complaints.len(),
        complaints.join("\n")
    );
}
