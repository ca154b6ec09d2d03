//! The benchmark kernels. `versus agree` has the host and LLVM judge them on any GPU.

use crate::gpu;
use cranelift_amdgpu::OptLevel;
use cranelift_amdgpu_benches::suite::{Selection, portable_kernels};
use cranelift_amdgpu_benches::synthetic::{Machine, Shape, Synthetic};
use cranelift_amdgpu_benches::tools::in_parallel;
use cranelift_amdgpu_benches::{llvm, ours};

#[test]
fn optimised_wave32_code_agrees_with_unoptimised_wave64_code() {
    in_parallel(&portable_kernels().unwrap(), |benchmark| {
        let run = |name, level| {
            let code_object = ours::compile(&benchmark.ir, gpu(name), level)?;
            anyhow::Ok(benchmark.emulate(&code_object, gpu(name))?.0)
        };
        let compare = || {
            benchmark.compare(&run("gfx942", OptLevel::None)?, &run("gfx1100", OptLevel::Speed)?)
        };
        compare().unwrap_or_else(|error| panic!("{}: {error:#}", benchmark.name));
    });
}

/// Timing one against the other is fair only if they do the same.
#[test]
#[ignore = "needs LLVM 22"]
fn a_generated_kernel_does_the_same_in_both_languages() {
    for shape in [Shape::Straight, Shape::Branchy] {
        let (kernel, gpu) = (Synthetic::new(100, shape, Machine::Gpu), gpu("gfx1100"));
        let before: Vec<_> = (0..1u32 << 19).flat_map(|word| (word % 97).to_le_bytes()).collect();
        let run = |code_object: &[u8]| {
            let mut device = amdgpu_emu::Device::new(gpu);
            let (module, buffer) =
                (device.load(code_object).unwrap(), device.upload(&before).unwrap());
            let arguments = [&buffer.to_le_bytes()[..], &[0; 4]];
            device
                .launch(
                    &module,
                    "synthetic",
                    &amdgpu_emu::Launch::new([1; 3], [2, 1, 1], &arguments),
                )
                .unwrap();
            let mut after = before.clone();
            device.read(buffer, &mut after).unwrap();
            after
        };
        let mut compiler = ours::Ours::new(gpu, OptLevel::Speed).unwrap().compiler;
        let from_clif = run(compiler.compile(&kernel.module().unwrap()).unwrap().bytes());
        assert!(from_clif != before);
        assert!(from_clif == run(&llvm::compile(&kernel.llvm, gpu, &["-O2"]).unwrap()));
    }
}

/// Otherwise the time would be that of another job.
#[test]
#[ignore = "needs LLVM 22"]
fn the_program_that_times_llvm_makes_the_code_of_opt_and_llc() {
    let selection = Selection { names: vec!["softmax".into()], directory: None, raw: true };
    let gpu = gpu("gfx942");
    let kernel = selection.load(gpu).unwrap().remove(0);
    let (_, object) = llvm::time_opt_and_llc(&kernel.ir, gpu).unwrap();
    assert!(llvm::link(&object).unwrap() == kernel.compile_with_llvm(gpu).unwrap());
}
