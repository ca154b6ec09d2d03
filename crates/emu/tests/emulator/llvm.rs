//! Builds the C kernels with LLVM.

use std::path::Path;
use std::process::Command;

use amdgpu_isa::Gpu;

pub fn source(name: &str) -> String {
    format!("{}/tests/emulator/kernels/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Runs a command that must succeed, and returns what it prints.
pub fn output(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

pub fn clang(file: &str, result: &Path) -> Command {
    let mut command = Command::new("clang-22");
    command.args(["-O2", "-ffp-contract=off", "-o"]).arg(result).arg(source(file));
    command
}

pub fn code_object(file: &str, gpu: Gpu) -> Vec<u8> {
    let directory = tempfile::tempdir().unwrap();
    let (object, linked) = (directory.path().join("object"), directory.path().join("linked"));
    let target =
        ["--target=amdgcn-amd-amdhsa", "-nogpulib", "-c", &format!("-mcpu={}", gpu.name())];
    output(clang(file, &object).args(target));
    output(Command::new("ld.lld-22").arg("-shared").arg(object).arg("-o").arg(&linked));
    std::fs::read(linked).unwrap()
}
