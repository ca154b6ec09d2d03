//! Kernels whose plainest code is right on the emulator, and wrong on some GPU.

use amdgpu_emu::{Device, Finding};
use amdgpu_isa::Gpu;

use crate::harness::{compile, compile_with_llvm, run};

fn case(name: &str) -> String {
    let directory = env!("CARGO_MANIFEST_DIR");
    std::fs::read_to_string(format!("{directory}/tests/errata/{name}.ll")).unwrap()
}

fn load(code: &[u8], gpu: &str) -> amdgpu_emu::Module {
    Device::new(gpu.parse().unwrap()).load(code).unwrap()
}

fn findings(code: &[u8], gpu: &str) -> Vec<Finding> {
    amdgpu_emu::check(load(code, gpu).object())
}

fn listing(text: &str, gpu: &str) -> String {
    load(&compile(text, gpu), gpu).object().listing().to_string()
}

/// Requires that `check` is silent, and runs `@main` on a buffer of `input`.
fn run_checked(text: &str, gpu: &str, input: &[f32]) -> Vec<f32> {
    let code = compile(text, gpu);
    assert_eq!(findings(&code, gpu), [], "{gpu}\n{text}");
    let bytes: Vec<u8> = input.iter().flat_map(|float| float.to_le_bytes()).collect();
    let bytes = run(&code, gpu, 1, &bytes, &[]);
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}

#[test]
fn no_gpu_gets_code_that_meets_its_errata() {
    for name in [
        "dot2_inline",
        "pk_f32_opsel",
        "scalar_load_barrier",
        "shift64_last_vgpr",
        "vopd_parity",
        "xnack_sload",
    ] {
        for gpu in Gpu::representatives().map(Gpu::name) {
            assert_eq!(findings(&compile(&case(name), gpu), gpu), [], "{name} on {gpu}");
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_22_meets_an_erratum_that_only_the_full_check_reports() {
    for gpu in ["gfx1100", "gfx1201"] {
        let code = compile_with_llvm(&case("dot2_inline"), gpu);
        let found = findings(&code, gpu);
        assert!(found.iter().any(|finding| finding.message.contains("inline factor")), "{found:?}");
        assert_eq!(amdgpu_emu::check_llvm_22(load(&code, gpu).object()), []);
    }
}

/// Each source takes its halves in one of four ways, and one of them is negated.
#[test]
fn packed_f32_arithmetic_takes_any_halves() {
    type Model = fn([f32; 3]) -> f32;
    let input = [2.0, 3.0, 5.0, 7.0, 11.0, 13.0];
    let mut text = "define amdgpu_kernel void @main(ptr addrspace(1) %p) {
        %t = call i32 @llvm.amdgcn.workitem.id.x()
        %q = getelementptr <2 x float>, ptr addrspace(1) %p, i32 %t\n"
        .to_owned();
    for source in 0..3 {
        text += &format!(
            "%at{source} = getelementptr <2 x float>, ptr addrspace(1) %q, i32 {source}
             %in{source} = load <2 x float>, ptr addrspace(1) %at{source}\n"
        );
    }
    let mut expected = input.to_vec();
    for ways in 0..64 {
        let half = |source: usize, lane: usize| ways >> (2 * source + lane) & 1;
        let negated = ways % 3;
        for source in 0..3 {
            let (low, high) = (half(source, 0), half(source, 1));
            let sign = if source == negated { "fneg" } else { "freeze" };
            text += &format!(
                "%s{ways}.{source} = shufflevector <2 x float> %in{source}, <2 x float> poison, \
                    <2 x i32> <i32 {low}, i32 {high}>
                 %x{ways}.{source} = {sign} <2 x float> %s{ways}.{source}\n"
            );
        }
        let [a, b, c] = [0, 1, 2].map(|source| format!("%x{ways}.{source}"));
        let operations: [(String, Model); 3] = [
            (format!("fadd <2 x float> {a}, {b}"), |[a, b, _]| a + b),
            (format!("fmul <2 x float> {a}, {b}"), |[a, b, _]| a * b),
            (
                format!(
                    "call <2 x float> @llvm.fma.v2f32(<2 x float> {a}, <2 x float> {b}, \
                        <2 x float> {c})"
                ),
                |[a, b, c]| a * b + c,
            ),
        ];
        for (operation, model) in operations {
            let at = expected.len();
            text += &format!(
                "%r{at} = {operation}
                 %to{at} = getelementptr float, ptr addrspace(1) %q, i32 {at}
                 store <2 x float> %r{at}, ptr addrspace(1) %to{at}\n"
            );
            expected.extend([0, 1].map(|lane| {
                let sign = |source| if source == negated { -1.0 } else { 1.0 };
                model([0, 1, 2].map(|source| sign(source) * input[2 * source + half(source, lane)]))
            }));
        }
    }
    text += "ret void\n}";
    let mut buffer = input.to_vec();
    buffer.resize(expected.len(), 0.0);
    for gpu in ["gfx942", "gfx950"] {
        assert_eq!(run_checked(&text, gpu, &buffer), expected, "{gpu}");
    }
}

#[test]
fn constant_factors_of_a_dot_product_keep_their_halves() {
    // The halves 3 and 5.
    let input = f32::from_bits(0x4500_4200);
    for (low, high) in [(1.0, 0.0), (0.0, 1.0), (1.0, 1.0), (-4.0, 0.0), (0.0, 0.0)] {
        let text = format!(
            "define amdgpu_kernel void @main(ptr addrspace(1) %p) {{
               %x = load <2 x half>, ptr addrspace(1) %p
               %r = call float @llvm.amdgcn.fdot2(<2 x half> %x, \
                  <2 x half> <half {low:?}, half {high:?}>, float 1.0, i1 false)
               store float %r, ptr addrspace(1) %p
               ret void
             }}"
        );
        for gpu in Gpu::representatives().map(Gpu::name) {
            assert_eq!(run_checked(&text, gpu, &[input]), [3.0 * low + 5.0 * high + 1.0], "{gpu}");
        }
    }
}

#[test]
fn a_wait_intrinsic_waits_for_at_least_what_it_names() {
    let original = "s.waitcnt(i32 3952)";
    for (gpu, call, wait) in [
        ("gfx90a", original, "vmcnt(0)"),
        ("gfx942", original, "vmcnt(0)"),
        ("gfx950", "s.waitcnt(i32 0)", "vmcnt(0)"),
        ("gfx1030", original, "s_waitcnt_vscnt null, 0"),
        ("gfx1100", "s.waitcnt(i32 0)", "s_waitcnt_vscnt null, 0"),
        ("gfx1201", "s.wait.storecnt(i16 0)", "s_wait_storecnt"),
    ] {
        let text = case("waitcnt_vmem").replace("fence syncscope(\"workgroup\") release", "");
        let listing = listing(&text.replace(original, call), gpu);
        let between_stores = listing.split("global_store").nth(1).unwrap();
        assert!(between_stores.contains(wait), "{gpu}\n{listing}");
    }
    let for_lds_alone = case("waitcnt_vmem").replace("3952", "49279");
    assert!(!listing(&for_lds_alone, "gfx942").contains("vmcnt"));
}

#[test]
fn a_release_waits_for_scalar_loads() {
    let text = "define amdgpu_kernel void @k(ptr addrspace(1) noalias %in, ptr addrspace(1) %out) {
        %x = load i32, ptr addrspace(1) %in, align 4
        store atomic i32 1, ptr addrspace(3) null syncscope(\"workgroup\") release, align 4
        store i32 %x, ptr addrspace(1) %out
        ret void
    }";
    for (gpu, wait) in [("gfx942", "lgkmcnt(0)"), ("gfx1201", "s_wait_kmcnt")] {
        let listing = listing(text, gpu);
        let before_release = listing.split("ds_").next().unwrap();
        let (_, after_last_load) = before_release.rsplit_once("s_load").unwrap();
        assert!(after_last_load.contains(wait), "{gpu}\n{listing}");
    }
}
