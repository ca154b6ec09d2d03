//! ROCm's comgr, under `$ROCM_PATH`, as the judge of what HIP would find in our code objects.

use std::fs::File;
use std::process::Command;

use amdgpu_isa::Gpu;
use cranelift_amdgpu::OptLevel;

use crate::compile;

/// The hidden ones start at 24, and lie as code object version 5 prescribes.
const SAXPY_ARGUMENTS: &str = "\
0 4 by_value
4 4 by_value
8 8 global_buffer
16 8 global_buffer
24 4 hidden_block_count_x
28 4 hidden_block_count_y
32 4 hidden_block_count_z
36 2 hidden_group_size_x
38 2 hidden_group_size_y
40 2 hidden_group_size_z
42 2 hidden_remainder_x
44 2 hidden_remainder_y
46 2 hidden_remainder_z
64 8 hidden_global_offset_x
72 8 hidden_global_offset_y
80 8 hidden_global_offset_z
88 2 hidden_grid_dims
144 4 hidden_dynamic_lds_size
";

#[test]
#[ignore = "needs ROCm's comgr and a C compiler"]
fn comgr_finds_the_target_the_kernel_and_its_arguments() {
    let rocm = std::env::var("ROCM_PATH").unwrap_or_else(|_| "/opt/rocm".to_owned());
    let folder = tempfile::tempdir().unwrap();
    let (dump, object) = (folder.path().join("dump"), folder.path().join("saxpy.hsaco"));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/examples/comgr_dump.c");
    let mut build = Command::new("cc");
    build.args([source, &format!("-I{rocm}/include"), &format!("-L{rocm}/lib"), "-lamd_comgr"]);
    build.arg(format!("-Wl,-rpath,{rocm}/lib")).arg("-o").arg(&dump);
    assert!(build.status().unwrap().success());

    // comgr 6.3 is older than gfx950.
    let known = Gpu::all().map(Gpu::name).filter(|&name| name != "gfx950");
    for target in known.chain(["gfx942:sramecc+:xnack-"]) {
        std::fs::write(&object, compile("saxpy", target.parse().unwrap(), OptLevel::Speed))
            .unwrap();
        let output = Command::new(&dump).stdin(File::open(&object).unwrap()).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{target}");
        let expected = format!("amdgcn-amd-amdhsa--{target} saxpy 64\n{SAXPY_ARGUMENTS}");
        assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
    }
}
