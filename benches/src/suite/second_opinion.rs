//! What `llvm-mca` makes of a kernel: a judge whose model we did not write.
//!
//! It sees one wave run once through every instruction, in the order of the listing. So it knows
//! nothing of loops, occupancy or addresses.

use crate::llvm;
use crate::tools::{cached, output_of};
use amdgpu_isa::Gpu;
use anyhow::{Context, Result};
use std::process::Command;

pub fn cycles(code_object: &[u8], gpu: Gpu) -> Result<f64> {
    let listing = llvm::disassemble(code_object)?;
    let mut instructions: Vec<_> =
        listing.lines().filter_map(|line| line.strip_prefix('\t')?.split("//").next()).collect();
    let is_padding = |text: &mut &str| text.starts_with("s_code_end") || text.starts_with("s_nop");
    while instructions.pop_if(is_padding).is_some() {}
    let text = instructions.into_iter().map(with_distinct_sources).collect::<Vec<_>>().join("\n");
    let report = cached(("mca", &text, gpu.name()), || {
        let mut mca = Command::new("llvm-mca-22");
        mca.args([llvm::TRIPLE, &format!("-mcpu={}", gpu.name()), "-iterations=1"]);
        output_of(mca.args(["-all-views=false", "-summary-view"]), text.as_bytes())
    })?;
    let report = String::from_utf8(report)?;
    let total = report.lines().find_map(|line| line.strip_prefix("Total Cycles:"));
    Ok(total.context("llvm-mca gave no total")?.trim().parse()?)
}

/// LLVM 22 cannot parse RDNA4's pairs that read one VGPR twice. The first half still waits for it, so
/// the second is given one in the next bank that no kernel is likely to write.
fn with_distinct_sources(instruction: &str) -> String {
    let Some((first, second)) = instruction.trim().split_once(" :: ") else {
        return instruction.into();
    };
    let mut shared = first.split(", ");
    let mut operands: Vec<_> = second.split(", ").map(String::from).collect();
    for operand in &mut operands {
        let number = operand.strip_prefix('v').and_then(|number| number.parse::<u32>().ok());
        if let (true, Some(number)) = (shared.next() == Some(operand), number) {
            *operand = format!("v{}", 252 + (number + 1) % 4);
        }
    }
    format!("{first} :: {}", operands.join(", "))
}
