//! The other compiler: CubeCL prints HIP, and clang compiles it as hipRTC would.

use std::process::Command;

use cranelift_amdgpu_cubecl::Target;
use cranelift_amdgpu_cubecl::harness::{Codegen, Compiled};
use cubecl::ir::amd::GfxArch;
use cubecl::prelude::KernelDefinition;
use cubecl::server::LaunchError;
use cubecl::{CompilationError, Compiler};
use cubecl_cpp::shared::{CompilationOptions, CppCompiler, CppSupportedFeatures};
use cubecl_cpp::target::Hip;

/// Says where HIP's and rocWMMA's headers and the device libraries are, if clang doesn't find them.
const FLAGS: &str = "HIP_FLAGS";

pub struct Clang(Target);

impl Clang {
    fn object(&self, source: &str) -> anyhow::Result<Vec<u8>> {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("kernel.hip"), source)?;
        let output = Command::new("clang-22")
            .args([
                "-std=c++17",
                "-O3",
                "-w",
                "--offload-device-only",
                "--no-gpu-bundle-output",
                "-mcode-object-version=5",
            ])
            .arg(format!("--offload-arch={}", self.0))
            // ROCm 6's headers want this, and clang 22 no longer defines it.
            .arg(format!("-D__AMDGCN_WAVEFRONT_SIZE={}", self.0.wave_size()))
            .args(std::env::var(FLAGS).unwrap_or_default().split_whitespace())
            .args(["kernel.hip", "-o", "kernel.hsaco"])
            .current_dir(&folder)
            .output()?;
        anyhow::ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(std::fs::read(folder.path().join("kernel.hsaco"))?)
    }
}

impl Codegen for Clang {
    fn new(target: Target, _: usize) -> Self {
        Self(target)
    }

    fn compile(
        &mut self,
        kernel: KernelDefinition,
        _: Option<&dyn Fn(String)>,
    ) -> Result<Compiled, LaunchError> {
        let options = CompilationOptions {
            warp_size: self.0.wave_size() as usize,
            supports_features: CppSupportedFeatures { fast_math: true, ..Default::default() },
            amd_wmma: GfxArch::parse(self.0.name()).wmma(),
        };
        let printed = CppCompiler::<Hip>::default().compile(kernel, &options)?;
        let code_object =
            self.object(&printed.source).map_err(|error| CompilationError::Generic {
                reason: format!("clang-22 failed: {error}"),
                backtrace: Default::default(),
            })?;
        Ok(Compiled {
            code_object,
            io: printed.io,
            dynamic_lds_bytes: printed.shared_memory_size as u32,
        })
    }
}
