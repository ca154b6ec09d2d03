use std::path::Path;
use std::process::Command;

use amdgpu_isa::{Gpu, ScratchSetup};
use cranelift_amdgpu_object::{
    ArgumentKind, CodeObject, Denormals, Descriptor, InputSgpr, KernelSpec, write,
};

use crate::{arguments, gpu, sample};

fn run(folder: &Path, command: &str) -> String {
    let mut words = command.split(' ');
    let mut command = Command::new(words.next().unwrap());
    let output = command.args(words).current_dir(folder).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{command:?}");
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs LLVM 22"]
fn readelf_reads_it_without_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("ours"), sample(gpu("gfx942:xnack-"))).unwrap();
    let report = run(folder.path(), "llvm-readelf-22 --all --hash-symbols ours");
    for expected in
        ["gfx942, xnack-, sramecc", "R_AMDGPU_RELATIVE64", "amdhsa.kernels:", "hidden_grid_dims"]
    {
        assert!(report.contains(expected), "{expected} is not in {report}");
    }
    assert!(!report.contains("Invalid"), "{report}");
    assert_eq!(report.matches(" 123.kd\n").count(), 4, "in .symtab, .dynsym, .hash and the note");
}

/// Inline assembly claims the registers. `small` turns off every input that it can.
const KERNELS: &str = r#"
@lds = addrspace(3) global [100 x i32] poison
define amdgpu_kernel void @small(ptr addrspace(1) %out, i16 %n) #0 !reqd_work_group_size !1 {
  call void asm sideeffect "", "~{s19},~{v8},~{vcc},~{flat_scratch}"()
  store i16 %n, ptr addrspace(1) %out
  ret void
}
define amdgpu_kernel void @large(ptr addrspace(1) %out, i16 %n) #1 {
  call void asm sideeffect "", "~{s70},~{v41},~{vcc},~{flat_scratch}AGPR"()
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load i32, ptr addrspace(4) %hidden
  store volatile i32 %count, ptr addrspace(3) @lds
  %stack = alloca [8 x i32], addrspace(5)
  store volatile i16 %n, ptr addrspace(5) %stack
  ret void
}
attributes #0 = { "amdgpu-flat-work-group-size"="64,64" "denormal-fp-math-f32"="preserve-sign"
  "amdgpu-no-dispatch-ptr" "amdgpu-no-queue-ptr" "amdgpu-no-dispatch-id" "amdgpu-no-implicitarg-ptr"
  "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-y"
  "amdgpu-no-workitem-id-z" "amdgpu-no-flat-scratch-init" "amdgpu-no-cluster-id-y"
  "amdgpu-no-cluster-id-z" }
attributes #1 = { "amdgpu-flat-work-group-size"="1,256" "denormal-fp-math"="preserve-sign"
  "denormal-fp-math-f32"="ieee" }
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!1 = !{i32 64, i32 1, i32 1}
"#;

fn llvm_object(gpu: Gpu) -> CodeObject {
    let folder = tempfile::tempdir().unwrap();
    let source = KERNELS.replace("AGPR", if gpu.features().agprs { ",~{a4}" } else { "" });
    std::fs::write(folder.path().join("k.ll"), source).unwrap();
    let target = format!("-mtriple=amdgcn-amd-amdhsa -mcpu={gpu} -mattr=+enable-flat-scratch");
    run(folder.path(), &format!("llc-22 {target} -filetype=obj k.ll"));
    run(folder.path(), "ld.lld-22 -shared k.o -o k");
    CodeObject::parse(&std::fs::read(folder.path().join("k")).unwrap()).unwrap()
}

#[test]
#[ignore = "needs LLVM 22"]
fn descriptors_flags_and_metadata_are_llvms() {
    use InputSgpr::*;
    for gpu in Gpu::all() {
        let theirs = llvm_object(gpu);
        let hidden: Vec<_> = (theirs.kernels[1].metadata.arguments.iter())
            .filter_map(|argument| match argument.kind {
                ArgumentKind::Hidden(hidden) => Some(hidden),
                _ => None,
            })
            .collect();
        let manual_scratch = gpu.features().scratch.setup != ScratchSetup::Architected;
        // LLVM asks for this one even when there is no scratch.
        let scratch_init = manual_scratch.then_some(FlatScratchInit);
        let small = KernelSpec {
            name: "small",
            code: theirs.code(&theirs.kernels[0]),
            sgprs: 20,
            vgprs: 9,
            inputs: [KernargPointer, WorkgroupIdX].into_iter().chain(scratch_init).collect(),
            denormals_32: Denormals::Flush,
            arguments: &arguments(),
            kernarg_align: 8,
            max_workgroup_size: 64,
            required_workgroup_size: Some([64, 1, 1]),
            ..KernelSpec::default()
        };
        let pointers = [DispatchPointer, QueuePointer, KernargPointer, DispatchId];
        let scratch = [FlatScratchInit, ScratchWaveOffset].into_iter().filter(|_| manual_scratch);
        let ids = [WorkgroupIdX, WorkgroupIdY, WorkgroupIdZ];
        let large = KernelSpec {
            name: "large",
            code: theirs.code(&theirs.kernels[1]),
            sgprs: 71,
            vgprs: 42,
            agprs: if gpu.features().agprs { 5 } else { 0 },
            lds_bytes: 400,
            scratch_bytes: theirs.kernels[1].metadata.scratch_bytes,
            inputs: pointers.into_iter().chain(scratch).chain(ids).collect(),
            workitem_dimensions: 3,
            denormals_32: Denormals::Keep,
            denormals_16_64: Denormals::Flush,
            hidden: &hidden,
            max_workgroup_size: 256,
            required_workgroup_size: None,
            ..small
        };
        let ours = CodeObject::parse(&write(gpu, &[small, large], &[], &[]).unwrap()).unwrap();

        assert_eq!((ours.e_flags, &ours.target_id), (theirs.e_flags, &theirs.target_id));
        let text = |object: &CodeObject| {
            let segment = object.segments.iter().find(|segment| segment.executable).unwrap();
            let start = object.kernels[1].entry;
            object.bytes_at(start, segment.address + segment.size - start).unwrap().to_vec()
        };
        assert_eq!(text(&ours), text(&theirs), "{gpu}: padding after the code");
        for (ours, theirs) in ours.kernels.iter().zip(&theirs.kernels) {
            assert_eq!(ours.metadata, theirs.metadata, "{gpu}");
            // On RDNA, rsrc3 holds only an optional hint: how much code to prefetch.
            let rsrc3 = if gpu.features().agprs { theirs.descriptor.rsrc3 } else { 0 };
            let entry_offset = ours.descriptor.entry_offset;
            assert_eq!(
                ours.descriptor,
                Descriptor { entry_offset, rsrc3, ..theirs.descriptor },
                "{gpu}"
            );
        }
    }
}

/// Each way in which LLVM's code reaches data.
const DATA_USER: &str = r#"
@"a table" = internal addrspace(4) constant [3 x i32] [i32 1, i32 2, i32 3]
@counter = addrspace(1) global i32 0
@link = protected addrspace(1) global ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @counter, i64 2)
define amdgpu_kernel void @"1.5 é;"(i32 %n, i32 %true) {
  %entry = getelementptr i32, ptr addrspace(4) @"a table", i32 %n
  %value = load i32, ptr addrspace(4) %entry
  store i32 %value, ptr addrspace(1) @counter
  store ptr addrspace(1) null, ptr addrspace(1) @link
  ret void
}
"#;

#[test]
#[ignore = "needs LLVM 22"]
fn listings_reassemble_to_the_same_program() {
    let folder = tempfile::tempdir().unwrap();
    let link = || {
        run(folder.path(), "ld.lld-22 -shared k.o -o k");
        CodeObject::parse(&std::fs::read(folder.path().join("k")).unwrap()).unwrap()
    };
    for gpu in Gpu::representatives() {
        std::fs::write(folder.path().join("k.ll"), DATA_USER).unwrap();
        run(
            folder.path(),
            &format!("llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu={gpu} -filetype=obj k.ll"),
        );
        let data_user = link();
        let listing = data_user.listing().to_string();
        for reference in ["\"a table\"@rel32@hi+", "counter@gotpcrel32@lo+", ".quad counter+2"] {
            assert!(listing.contains(reference), "{reference} is not in {listing}");
        }
        for original in [data_user, llvm_object(gpu), CodeObject::parse(&sample(gpu)).unwrap()] {
            std::fs::write(folder.path().join("k.s"), original.listing().to_string()).unwrap();
            run(
                folder.path(),
                &format!(
                    "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu={gpu} -filetype=obj k.s -o k.o"
                ),
            );
            let again = link();
            for (again, original) in again.kernels.iter().zip(&original.kernels) {
                assert_eq!(again.metadata, original.metadata);
                assert_eq!(again.descriptor.rsrc1, original.descriptor.rsrc1, "{gpu}");
            }
            // Only the order and the alignment of symbols may change.
            let lines = |object: &CodeObject| {
                let listing = object.listing().to_string();
                let mut lines: Vec<_> = listing
                    .lines()
                    .filter(|line| !line.contains(".p2align "))
                    .map(str::to_owned)
                    .collect();
                lines.sort();
                lines
            };
            let (again, original) = (lines(&again), lines(&original));
            assert_eq!(again.iter().zip(&original).find(|(new, old)| new != old), None, "{gpu}");
            assert_eq!(again.len(), original.len());
        }
    }
}
