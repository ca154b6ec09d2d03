//! What a kernel expects of its launcher and its loader: hidden arguments, LDS, lanes and variables.

use amdgpu_emu::{Device, Launch};
use amdgpu_isa::Gpu;
use amdgpu_object::{ArgumentKind, CodeObject, Hidden, KernelMetadata};
use cranelift_amdgpu::ErrorKind;

use crate::harness::{GPUS, compile, compile_with_llvm, run, try_compile};

const VERSION_4: &str = "!llvm.module.flags = !{!0, !1}\n!0 = !{i32 1, !\"wchar_size\", i32 4}\n!1 = !{i32 1, !\"amdhsa_code_object_version\", i32 400}";

/// A kernel that stores what lies `offset` bytes past an intrinsic's pointer.
fn reader(pointer: &str, offset: &str, ty: &str) -> String {
    format!(
        "define amdgpu_kernel void @main(ptr addrspace(1) %out) #0 {{
           %base = call ptr addrspace(4) @llvm.amdgcn.{pointer}.ptr()
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %is_first = icmp eq i32 %id, 0
           %size_or_remainder = select i1 %is_first, i64 12, i64 18
           %p = getelementptr i8, ptr addrspace(4) %base, {offset}
           %x = load {ty}, ptr addrspace(4) %p
           store {ty} %x, ptr addrspace(1) %out
           ret void
         }}\n"
    )
}

fn metadata(code: &[u8]) -> KernelMetadata {
    CodeObject::parse(code).unwrap().kernels.remove(0).metadata
}

fn assert_refused(text: &str, gpu: &str, kind: ErrorKind, message: &str) {
    let error = try_compile(text, gpu).expect_err(text);
    assert!(error.kind() == kind && error.message().contains(message), "{error}");
}

#[test]
fn version_4_starts_with_the_global_offsets() {
    let text = reader("implicitarg", "i64 0", "[3 x i64]") + VERSION_4;
    let first_count = reader("implicitarg", "i64 0", "i32");
    for gpu in Gpu::all().map(Gpu::name) {
        let result = |text: &str, bytes| run(&compile(text, gpu), gpu, 1, &vec![9; bytes], &[]);
        assert_eq!(result(&text, 24), [0; 24]);
        assert_eq!(result(&(first_count.clone() + VERSION_4), 4), [0; 4]);
        assert_eq!(
            result(&(first_count.clone() + &VERSION_4.replace("400", "500")), 4),
            [1, 0, 0, 0]
        );
    }
}

#[test]
fn version_4s_other_hidden_arguments_are_refused() {
    for (pointer, offset) in
        [("implicitarg", "i64 24"), ("implicitarg", "i32 %id"), ("kernarg.segment", "i64 8")]
    {
        let text = reader(pointer, offset, "i64") + VERSION_4;
        assert_refused(&text, GPUS[0], ErrorKind::Unsupported, "amdhsa_code_object_version");
    }
    compile(&(reader("kernarg.segment", "i64 0", "i64") + VERSION_4), GPUS[0]);
}

fn services(code: &[u8]) -> Vec<(Hidden, u32)> {
    let arguments = metadata(code).arguments.into_iter();
    let hidden = arguments.filter_map(|argument| match argument.kind {
        ArgumentKind::Hidden(hidden) => Some((hidden, argument.offset)),
        _ => None,
    });
    hidden
        .filter(|&(hidden, _)| hidden > Hidden::GridDims && hidden != Hidden::DynamicLdsSize)
        .collect()
}

#[test]
fn services_are_declared_where_they_may_be_read() {
    use Hidden::{Heap, HostcallBuffer, MultigridSync, QueuePointer};
    let declared = |pointer, offset, ty| services(&compile(&reader(pointer, offset, ty), GPUS[0]));
    let three = [(HostcallBuffer, 88), (MultigridSync, 96), (Heap, 104)];
    assert_eq!(declared("implicitarg", "i64 80", "<3 x i64>"), three);
    assert_eq!(declared("kernarg.segment", "i64 88", "<3 x i64>"), three);
    assert_eq!(declared("implicitarg", "i64 200", "i64"), [(QueuePointer, 208)]);
    assert_eq!(declared("implicitarg", "i64 40", "i64"), []);
    assert_eq!(declared("implicitarg", "i64 %size_or_remainder", "i64"), []);
    assert_eq!(declared("implicitarg", "i32 %id", "i16"), []);
    assert_eq!(declared("implicitarg", "i32 %id", "i64").len(), 8);
    let escapes = reader("implicitarg", "i64 0", "i8").replace("i8 %x", "ptr addrspace(4) %p");
    assert_eq!(services(&compile(&escapes, GPUS[0])).len(), 8);
    assert_eq!(declared("implicitarg", "i64 72", "i64"), [(Hidden::PrintfBuffer, 80)]);
}

#[test]
#[ignore = "needs LLVM 22"]
fn services_lie_where_llc_puts_them() {
    let text = reader("implicitarg", "i64 80", "[5 x i64]");
    let [ours, theirs] =
        [compile, compile_with_llvm].map(|compile| services(&compile(&text, GPUS[0])));
    assert_eq!(ours, theirs[..5]);
}

#[test]
fn reading_the_dispatch_packet_needs_no_hidden_arguments() {
    let text = reader("dispatch", "i64 4", "i16");
    for gpu in Gpu::all().map(Gpu::name) {
        let code = compile(&text, gpu);
        assert_eq!(metadata(&code).kernarg_bytes, 8);
        assert_eq!(run(&code, gpu, 7, &[0; 2], &[]), [7, 0]);
    }
}

#[test]
fn lds_of_no_size_is_the_launchs() {
    for definition in [
        "external addrspace(3) global [0 x i32]",
        "internal addrspace(3) global [0 x i32] poison",
        "addrspace(3) global {} zeroinitializer",
    ] {
        let text = format!(
            "@dynamic = {definition}, align 4
             @fixed = internal addrspace(3) global i32 poison
             define amdgpu_kernel void @main(ptr addrspace(1) %out) {{
               store volatile i32 77, ptr addrspace(3) @dynamic
               store volatile i32 5, ptr addrspace(3) @fixed
               %x = load volatile i32, ptr addrspace(3) @dynamic
               store i32 %x, ptr addrspace(1) %out
               ret void
             }}"
        );
        for gpu in Gpu::all() {
            let mut device = Device::new(gpu);
            let module = device.load(&compile(&text, gpu.name())).unwrap();
            let (out, mut found) = (device.allocate(4).unwrap(), [0; 4]);
            let arguments: [&[u8]; 1] = [&out.to_le_bytes()];
            let mut launch = Launch::new([1; 3], [1; 3], &arguments);
            launch.dynamic_lds = 4;
            device.launch(&module, "main", &launch).unwrap();
            device.read(out, &mut found).unwrap();
            assert_eq!(found, [77, 0, 0, 0], "{gpu}: {definition}");
        }
    }
}

#[test]
fn code_for_another_wave_size_may_not_use_lanes() {
    let module = |features: &str, call: &str| {
        format!(
            "declare i32 @__ockl_lane_u32()
             define i32 @helper() {{
               %x = call i32 {call}
               ret i32 %x
             }}
             define amdgpu_kernel void @main(ptr addrspace(1) %out) \"target-features\"=\"{features}\" {{
               %x = call i32 @helper()
               store i32 %x, ptr addrspace(1) %out
               ret void
             }}"
        )
    };
    for gpu in Gpu::all() {
        let [own, other] =
            [gpu.wave_size(), 96 - gpu.wave_size()].map(|size| format!("+wavefrontsize{size}"));
        for call in ["@llvm.amdgcn.ballot.i32(i1 true)", "@__ockl_lane_u32()"] {
            assert_refused(&module(&other, call), gpu.name(), ErrorKind::Unsupported, &other);
            compile(&module(&own, call), gpu.name());
            compile(&module("", call), gpu.name());
        }
        compile(&module(&other, "@llvm.amdgcn.workitem.id.x()"), gpu.name());
    }
}

#[test]
fn variables_are_aligned_as_far_as_the_loader_can() {
    let text = |align: u32| {
        format!(
            "@v = addrspace(1) global i8 0, align {align}
             define amdgpu_kernel void @main(ptr addrspace(1) %out) {{
               store ptr addrspace(1) @v, ptr addrspace(1) %out
               ret void
             }}"
        )
    };
    assert_eq!(run(&compile(&text(256), GPUS[0]), GPUS[0], 1, &[1; 8], &[])[0], 0);
    assert_refused(&text(512), GPUS[0], ErrorKind::OverLimit, "alignment past the limit of 256");
}

#[test]
fn zeros_at_the_end_of_variables_are_loaded_but_not_stored() {
    let text = "
        %long = type { i32, [100000 x i32] }
        @table = addrspace(4) constant %long { i32 5, [100000 x i32] zeroinitializer }
        @empty = addrspace(4) constant %long zeroinitializer
        @state = addrspace(1) global { ptr addrspace(4), %long } { ptr addrspace(4) @table, %long zeroinitializer }
        define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %last) {
          %table = load volatile ptr addrspace(4), ptr addrspace(1) @state
          %head = load i32, ptr addrspace(4) %table
          %table.end = getelementptr i32, ptr addrspace(4) @table, i32 %last
          %empty.end = getelementptr i32, ptr addrspace(4) @empty, i32 %last
          %state.end = getelementptr i32, ptr addrspace(1) @state, i32 %last
          %a = load i32, ptr addrspace(4) %table.end
          %b = load i32, ptr addrspace(4) %empty.end
          %c = atomicrmw add ptr addrspace(1) %state.end, i32 1 monotonic
          %ab = or i32 %a, %b
          %zero = or i32 %ab, %c
          %sum = add i32 %head, %zero
          store i32 %sum, ptr addrspace(1) %out
          ret void
        }";
    for gpu in GPUS {
        let code = compile(text, gpu);
        assert!(code.len() < 8192);
        assert_eq!(run(&code, gpu, 1, &[0; 4], &[&100_000_u32.to_le_bytes()]), [5, 0, 0, 0]);
    }
}
