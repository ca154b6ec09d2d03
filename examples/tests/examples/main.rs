//! The example kernels: their results against the host's, and their code before outside judges.

mod comgr;
mod llvm;
mod results;

use amdgpu_isa::{Gpu, InstructionSet};
use cranelift_amdgpu::{Compiler, Module, OptLevel, Options};

const LEVELS: [OptLevel; 2] = [OptLevel::None, OptLevel::Speed];
/// The examples that suit every GPU.
const PORTABLE: [&str; 6] = ["saxpy", "reduction", "histogram", "matmul", "mandelbrot", "softmax"];

/// The example that uses this GPU's matrix instructions, if it has any.
fn matrix_example(gpu: Gpu) -> Option<&'static str> {
    use InstructionSet::*;
    match gpu.features().instruction_set {
        Cdna2 | Cdna3 | Cdna4 => Some("matmul_mfma"),
        Rdna2 => None,
        Rdna3 | Rdna3_5 => Some("matmul_wmma"),
        Rdna4 => Some("matmul_wmma_rdna4"),
    }
}

fn examples_for(gpu: Gpu) -> impl Iterator<Item = &'static str> {
    PORTABLE.into_iter().chain(matrix_example(gpu))
}

fn compile(example: &str, gpu: Gpu, level: OptLevel) -> Vec<u8> {
    let path = format!("{}/{example}.clif", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path).unwrap();
    let mut compiler =
        Compiler::new(gpu.to_string().parse().unwrap(), Options::new().with_opt_level(level));
    let compiled = Module::parse(&text).and_then(|module| compiler.compile(&module));
    compiled.unwrap_or_else(|error| panic!("{gpu}: {}", error.report(&path, &text))).into_bytes()
}
