//! Each test finishes a few instructions, written as text, and reads the result back.

mod branches;
mod hazards;
mod judged_by_llvm;
mod shrink;
mod tidy;
mod waits;

use amdgpu_isa::Gpu;

use super::{MachineCode, Settings};
use crate::ir::mir::parse;
use crate::pipeline::FinishingPasses;

fn gpu(name: &str) -> Gpu {
    name.parse().unwrap()
}

fn finish(gpu: Gpu, settings: Settings, source: &str) -> MachineCode {
    let kernel = &mut parse::kernel(gpu, source);
    let result = FinishingPasses::default().run(gpu, settings, kernel, &mut |_, _| Ok(()));
    result.unwrap_or_else(|error| panic!("{error}\n{source}"))
}

/// The instructions of some code, each with its offset.
fn decode(gpu: Gpu, code: &[u8]) -> Vec<(usize, amdgpu_isa::Decoded)> {
    let mut instructions = Vec::new();
    let mut offset = 0;
    while offset < code.len() {
        let decoded = gpu.decode(&code[offset..]).unwrap();
        let size = decoded.size;
        instructions.push((offset, decoded));
        offset += size;
    }
    instructions
}

fn listing(gpu_name: &str, settings: Settings, source: &str) -> Vec<String> {
    let gpu = gpu(gpu_name);
    let instructions = decode(gpu, &finish(gpu, settings, source).bytes);
    instructions.iter().map(|(_, decoded)| gpu.display_decoded(decoded).to_string()).collect()
}

/// Compares the whole listing, less a last `s_endpgm`.
#[track_caller]
fn check_with(gpu_name: &str, settings: Settings, source: &str, expected: &str) {
    let mut listing = listing(gpu_name, settings, source);
    listing.pop_if(|last| last == "s_endpgm");
    assert_eq!(listing, parse::lines(expected).collect::<Vec<_>>(), "on {gpu_name}");
}

#[track_caller]
fn check(gpu_name: &str, source: &str, expected: &str) {
    check_with(gpu_name, Settings::default(), source, expected);
}

/// Compares only the waits and no-ops, with a `.` for each other instruction.
#[track_caller]
fn check_pauses(gpu_name: &str, source: &str, expected: &str) {
    let is_pause =
        |line: &str| ["s_wait", "s_nop", "v_nop"].iter().any(|name| line.starts_with(name));
    let mut listing = listing(gpu_name, Settings::default(), source);
    listing.pop_if(|last| last == "s_endpgm");
    let outline: Vec<_> =
        listing.iter().map(|line| if is_pause(line) { line } else { "." }).collect();
    assert_eq!(outline.join(" "), expected, "on {gpu_name}: {listing:#?}");
}
