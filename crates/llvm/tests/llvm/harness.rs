//! Translating, compiling and running, and calling LLVM's tools.

use std::process::Command;

use amdgpu_emu::{Device, Launch};
use cranelift_amdgpu::{Compiler, Error, Module, Options};

/// One GPU with waves of 32 lanes, and one with 64.
pub const GPUS: [&str; 2] = ["gfx1100", "gfx942"];

pub fn translate(text: &str) -> Result<Module, Error> {
    cranelift_amdgpu_llvm::translate(text, &GPUS[0].parse().unwrap())
}

pub fn try_compile(text: &str, gpu: &str) -> Result<Vec<u8>, Error> {
    let target = gpu.parse().unwrap();
    let module = cranelift_amdgpu_llvm::translate(text, &target)?;
    Ok(Compiler::new(target, Options::default()).compile(&module)?.bytes().to_vec())
}

pub fn compile(text: &str, gpu: &str) -> Vec<u8> {
    try_compile(text, gpu).unwrap_or_else(|error| panic!("{gpu}: {}", error.report("test", text)))
}

/// Runs `@main` in one workgroup, and returns what it leaves in the buffer that is its first
/// argument. The other arguments are `values`.
pub fn run(code: &[u8], gpu: &str, lanes: u32, buffer: &[u8], values: &[&[u8]]) -> Vec<u8> {
    let mut device = Device::new(gpu.parse().unwrap());
    let module = device.load(code).unwrap();
    let address = device.upload(buffer).unwrap();
    let pointer = address.to_le_bytes();
    let arguments = [&[pointer.as_slice()], values].concat();
    device.launch(&module, "main", &Launch::new([1; 3], [lanes, 1, 1], &arguments)).unwrap();
    let mut result = buffer.to_vec();
    device.read(address, &mut result).unwrap();
    result
}

/// Runs a command that must succeed, and returns its output.
pub fn output_of(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

pub fn compile_with_llvm(text: &str, gpu: &str) -> Vec<u8> {
    let directory = tempfile::tempdir().unwrap();
    let [source, object, linked] = ["in.ll", "out.o", "out.so"].map(|it| directory.path().join(it));
    std::fs::write(&source, text).unwrap();
    let flags = ["-mtriple=amdgcn-amd-amdhsa", "-filetype=obj", "-mcpu", gpu, "-o"];
    output_of(Command::new("llc-22").args(flags).args([&object, &source]));
    output_of(Command::new("ld.lld-22").args(["-shared", "-o"]).args([&linked, &object]));
    std::fs::read(linked).unwrap()
}

/// What clang makes of a file in `tests/sources`, with no device libraries.
pub fn from_source(file: &str, gpu: &str, flags: &[&str]) -> String {
    let language = match file.ends_with(".hip") {
        true => format!("--offload-device-only -nogpuinc --offload-arch={gpu}"),
        false => format!("-cl-std=CL2.0 --target=amdgcn-amd-amdhsa -mcpu={gpu}"),
    };
    let mut clang = Command::new("clang-22");
    clang.args(language.split(' ')).args(flags).args(["-nogpulib", "-S", "-emit-llvm", "-o-"]);
    let path = format!("{}/tests/sources/{file}", env!("CARGO_MANIFEST_DIR"));
    String::from_utf8(output_of(clang.arg(path))).unwrap()
}
