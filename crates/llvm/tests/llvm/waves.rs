//! What belongs to a whole wave: its number, its barrier, its rows of lanes and its mode.

use amdgpu_emu::{Device, Launch};
use cranelift_amdgpu::ErrorKind;

use crate::harness::{compile, compile_with_llvm, run, try_compile};

type Compile = fn(&str, &str) -> Vec<u8>;

/// A kernel in which each work-item `%id` writes the `%r` of `body`.
fn kernel(body: &str) -> String {
    format!(
        "@shared = addrspace(3) global [128 x i32] poison
         define amdgpu_kernel void @main(ptr addrspace(1) %out) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           {}
           %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
           store i32 %r, ptr addrspace(1) %place
           ret void
         }}
         !0 = !{{!\"amdgpu-synchronize-as\", !\"local\"}}",
        body.replace('|', "\n")
    )
}

fn check(compile: Compile, gpu: &str, body: &str, expected: impl Fn(u32) -> u32) {
    let written = run(&compile(&kernel(body), gpu), gpu, 128, &[0; 512], &[]);
    let words: Vec<_> =
        written.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    assert_eq!(words, (0..128).map(expected).collect::<Vec<_>>(), "{gpu}: {body}");
}

const SPLIT_BARRIER: &str = "%own = getelementptr i32, ptr addrspace(3) @shared, i32 %id
    store i32 %id, ptr addrspace(3) %own
    fence syncscope(\"workgroup\") release, !mmra !0
    call void @llvm.amdgcn.s.barrier.signal(i32 -1)
    %opposite = sub i32 127, %id
    %other = getelementptr i32, ptr addrspace(3) @shared, i32 %opposite
    call void @llvm.amdgcn.s.barrier.wait(i16 -1)
    fence syncscope(\"workgroup\") acquire, !mmra !0
    %r = load i32, ptr addrspace(3) %other";

fn check_all(compile: Compile) {
    check(compile, "gfx1201", "%r = call i32 @llvm.amdgcn.wave.id()", |id| id / 32);
    check(compile, "gfx1201", SPLIT_BARRIER, |id| 127 - id);
    for (name, row) in [("permlane16", 0), ("permlanex16", 16)] {
        let body = format!(
            "%lane = mul i32 %id, 3
             %r = call i32 @llvm.amdgcn.{name}.var(i32 0, i32 %id, i32 %lane, i1 false, i1 false)"
        );
        check(compile, "gfx1201", &body, |id| (id & !15 ^ row) + id * 3 % 16);
    }
    let elapsed = "%first = call i64 @llvm.readcyclecounter()
        %word = load volatile i32, ptr addrspace(1) %out
        %second = call i64 @llvm.readcyclecounter()
        %r = call i32 @llvm.ucmp.i32.i64(i64 %second, i64 %first)";
    check(compile, "gfx1201", elapsed, |_| 1);
    for length in [16, 32] {
        let body = format!(
            "%y = add i32 %id, 1000
             %both = call {{i32, i32}} @llvm.amdgcn.permlane{length}.swap(i32 %id, i32 %y, i1 false, i1 false)
             %a = extractvalue {{i32, i32}} %both, 0|%b = extractvalue {{i32, i32}} %both, 1
             %high = shl i32 %b, 16|%r = or i32 %a, %high"
        );
        check(compile, "gfx950", &body, |id| match id & length {
            0 => id | (id + length) << 16,
            _ => (1000 + id - length) | (1000 + id) << 16,
        });
    }
    for gpu in ["gfx942", "gfx1100"] {
        // The first 53 bits of 2/π, which is 0x0.a2f9836e4e441529...
        let bits = "%x = uitofp i32 %id to double
            %bits = call double @llvm.amdgcn.trig.preop.f64(double %x, i32 0)
            %long = bitcast double %bits to i64|%r = trunc i64 %long to i32";
        check(compile, gpu, bits, |_| (0xa2f9_836e_4e44_1529_u64 >> 11) as u32);
        let saturated = "call void @llvm.amdgcn.s.setreg(i32 1473, i32 1)
            %even = shl i32 %id, 24|%odd = or i32 %even, u0x800000|%x = bitcast i32 %odd to float
            %half = fptrunc float %x to half
            %short = bitcast half %half to i16|%r = zext i16 %short to i32";
        check(compile, gpu, saturated, |id| match f32::from_bits(id << 24 | 1 << 23) {
            f32::INFINITY => 0x7c00,
            finite => half::f16::from_f32(finite.min(65504.0)).to_bits().into(),
        });
        let flushed = "call void @llvm.amdgcn.s.setreg(i32 2305, i32 0)
            %x = bitcast i32 %id to float|%y = fadd float %x, %x|%r = bitcast float %y to i32";
        check(compile, gpu, flushed, |_| 0);
    }
}

#[test]
fn waves_have_numbers_barriers_rows_and_modes() {
    check_all(compile);
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvms_waves_do_the_same() {
    check_all(compile_with_llvm);
}

#[test]
fn other_gpus_have_stand_ins() {
    for gpu in ["gfx942", "gfx1100"] {
        check(compile, gpu, SPLIT_BARRIER, |id| 127 - id);
    }
    check(compile, "gfx1100", "%r = call i32 @llvm.amdgcn.permlane64.i32(i32 %id)", |id| id);
    check(compile, "gfx942", "%r = call i32 @llvm.amdgcn.permlane64.i32(i32 %id)", |id| id ^ 32);
}

#[test]
fn waves_are_numbered_through_three_dimensions() {
    let text = "define amdgpu_kernel void @main(ptr addrspace(1) %out) {
        %wave = call i32 @llvm.amdgcn.wave.id()
        %place = getelementptr i32, ptr addrspace(1) %out, i32 %wave
        %old = atomicrmw add ptr addrspace(1) %place, i32 1 monotonic
        ret void
    }";
    for (gpu, expected) in
        [("gfx942", [64, 41, 0, 0]), ("gfx1030", [32, 32, 32, 9]), ("gfx1201", [32, 32, 32, 9])]
    {
        let (mut device, mut counts) = (Device::new(gpu.parse().unwrap()), [0; 16]);
        let (module, buffer) =
            (device.load(&compile(text, gpu)).unwrap(), device.upload(&counts).unwrap());
        device
            .launch(&module, "main", &Launch::new([1; 3], [3, 5, 7], &[&buffer.to_le_bytes()]))
            .unwrap();
        device.read(buffer, &mut counts).unwrap();
        assert_eq!(counts[..], *expected.map(u32::to_le_bytes).as_flattened(), "{gpu}");
    }
}

#[test]
fn a_swap_with_bound_control_takes_zero_from_inactive_lanes() {
    let text = kernel(
        "%y = add i32 %id, 1
         %both = call {i32, i32} @llvm.amdgcn.permlane32.swap(i32 %id, i32 %y, i1 false, i1 true)
         %r = extractvalue {i32, i32} %both, 1",
    );
    let written = run(&compile(&text, "gfx950"), "gfx950", 34, &[9; 136], &[]);
    assert_eq!([0, 1, 2, 31, 33].map(|lane| written[4 * lane]), [32, 33, 0, 0, 34]);
}

#[test]
fn what_would_change_the_meaning_is_refused() {
    let late = "%x = uitofp i32 %id to half|call void @llvm.amdgcn.s.setreg(i32 1473, i32 1)";
    for (call, named) in [
        ("call void @llvm.amdgcn.s.setreg(i32 2049, i32 3)", "round to nearest"),
        ("call void @llvm.amdgcn.s.setreg(i32 257, i32 0)", "flush or keep"),
        ("call void @llvm.amdgcn.s.setreg(i32 1473, i32 %id)", "needs a literal"),
        ("call void @llvm.amdgcn.s.setreg(i32 3, i32 1)", "register 3"),
        (late, "start of a kernel"),
        ("call void @llvm.amdgcn.s.barrier.signal(i32 -3)", "the workgroup's barrier"),
    ] {
        let error =
            try_compile(&kernel(&format!("{call}|%r = add i32 %id, 1")), "gfx1201").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported, "{call}");
        assert!(error.to_string().contains(named), "{call}: {error}");
    }
}
