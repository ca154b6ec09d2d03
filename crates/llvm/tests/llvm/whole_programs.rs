//! Paths that end a program, the stack, variable arguments, and files of which only some kernels compile.

use amdgpu_emu::{Device, FaultKind, Launch};
use cranelift_amdgpu::{Compiler, ErrorKind, Module, Options};
use cranelift_amdgpu_llvm::translate_kernels;

use crate::harness::{GPUS, compile, from_source, run, translate};

/// Work-items from `%count` on call `@fail`, and the others write 1.
fn guarded(fail: &str) -> String {
    format!(
        "declare i32 @rust_eh_personality(...)
         define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %count) personality ptr @rust_eh_personality {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %inside = icmp ult i32 %id, %count
           br i1 %inside, label %write, label %outside
         outside:
           call void @fail(i32 %id)
           br label %write
         write:
           %place = getelementptr i8, ptr addrspace(1) %out, i32 %id
           store i8 1, ptr addrspace(1) %place
           ret void
         }}\n{fail}"
    )
}

#[test]
fn a_declared_function_that_never_returns_traps() {
    for fail in [
        "declare void @fail(i32) cold noreturn",
        "declare void @fail(i32) #3\nattributes #3 = { noreturn }",
    ] {
        for gpu in GPUS {
            let code = compile(&guarded(fail), gpu);
            assert_eq!(run(&code, gpu, 3, &[0; 3], &[&3_u32.to_le_bytes()]), [1; 3]);
            let mut device = Device::new(gpu.parse().unwrap());
            let (module, out) = (device.load(&code).unwrap(), device.upload(&[0; 3]).unwrap());
            let arguments = [&out.to_le_bytes()[..], &2_u32.to_le_bytes()];
            let outcome =
                device.launch(&module, "main", &Launch::new([1; 3], [3, 1, 1], &arguments));
            assert_eq!(outcome.unwrap_err().fault_kind(), Some(FaultKind::Trap));
        }
    }
    let error = translate(&guarded("declare void @fail(i32) cold ; not noreturn")).unwrap_err();
    assert!(error.message().contains("has no body"), "{error}");
}

#[test]
fn a_helper_can_end_the_program() {
    let fail = "define void @fail(i32 %id) {\ncall void @llvm.amdgcn.endpgm()\nret void\n}";
    for gpu in GPUS {
        let written = run(&compile(&guarded(fail), gpu), gpu, 4, &[0; 4], &[&2_u32.to_le_bytes()]);
        assert_eq!(written, [1, 1, 0, 0]);
    }
}

#[test]
fn va_arg_steps_through_the_arguments() {
    let text = "define i64 @third(...) {
          %list = alloca ptr
          call void @llvm.va_start(ptr %list)
          %first = va_arg ptr %list, i8
          %second = va_arg ptr %list, double
          %third = va_arg ptr %list, i64
          ret i64 %third
        }
        define amdgpu_kernel void @main(ptr %out) {
          %third = call i64 (...) @third(i8 1, double 2.0, i64 3)
          store i64 %third, ptr %out
          ret void
        }";
    assert_eq!(run(&compile(text, GPUS[0]), GPUS[0], 1, &[9; 8], &[]), 3_u64.to_le_bytes());
}

const MIXED: &str = "module asm \"nop\"
    @local = thread_local global i32 0
    @quad = addrspace(1) global fp128 0xL00000000000000003FFF000000000000
    define amdgpu_ps void @shader() { ret void }
    define void @throws() personality ptr null {
      invoke void @throws() to label %on unwind label %on
    on:
      ret void
    }
    define amdgpu_kernel void @calls() !a !{} { call void @throws() ret void }
    define amdgpu_kernel void @reads() { %x = load i32, ptr @local ret void }
    define amdgpu_kernel void @jumps() { indirectbr ptr null, [] }
    define amdgpu_kernel void @draws() { call void @llvm.amdgcn.exp.f32() ret void }
    define amdgpu_kernel void @main(ptr addrspace(1) %out) { store i8 7, ptr addrspace(1) %out ret void }
    define amdgpu_kernel void @other() { ret void }";

#[test]
fn chosen_kernels_compile_whatever_else_the_file_holds() {
    let target = GPUS[0].parse().unwrap();
    let module = translate_kernels(MIXED, &target, &["other", "main", "other"]).unwrap();
    let object = Compiler::new(target, Options::new()).compile(&module).unwrap();
    assert_eq!(object.kernels().iter().map(|it| &it.name).collect::<Vec<_>>(), ["main", "other"]);
    assert_eq!(run(object.bytes(), GPUS[0], 1, &[0], &[]), [7]);

    assert_eq!(translate(MIXED).unwrap_err().kind(), ErrorKind::Unsupported);
    for (kernel, cause) in [
        ("calls", "`invoke`"),
        ("reads", "`thread_local`"),
        ("jumps", "`indirectbr`"),
        ("draws", "exp.f32"),
    ] {
        let error = translate_kernels(MIXED, &target, &["main", kernel]).unwrap_err();
        assert_eq!((error.kind(), error.function()), (ErrorKind::Unsupported, Some(kernel)));
        assert!(error.message().contains(cause), "{error}");
    }
    for names in [&["throws"][..], &["mian"], &[]] {
        assert_eq!(
            translate_kernels(MIXED, &target, names).unwrap_err().kind(),
            ErrorKind::BadInput
        );
    }
}

#[test]
fn kernels_of_clif_are_chosen_too() {
    let module = Module::parse(
        "function %bad() {\nblock0:\n v0 = get_frame_pointer.i64\n return\n}\n\
         function %good() {\nblock0:\n return\n}",
    )
    .unwrap();
    let mut compiler = Compiler::new(GPUS[0].parse().unwrap(), Options::new());
    assert_eq!(compiler.compile(&module).unwrap_err().function(), Some("bad"));
    let object = compiler.compile_kernels(&module, &["good"]).unwrap();
    assert_eq!(object.kernels().iter().map(|it| &it.name).collect::<Vec<_>>(), ["good"]);
}

#[test]
fn recursion_gets_the_stack_that_the_launch_asks_for() {
    let text = "define void @descend(ptr addrspace(1) %out, i32 %depth) {
          %is_bottom = icmp eq i32 %depth, 0
          br i1 %is_bottom, label %done, label %deeper
        deeper:
          %less = sub i32 %depth, 1
          call void @descend(ptr addrspace(1) %out, i32 %less)
          br label %done
        done:
          store i32 %depth, ptr addrspace(1) %out
          ret void
        }
        define amdgpu_kernel void @main(ptr addrspace(1) %out) {
          call void @descend(ptr addrspace(1) %out, i32 50)
          ret void
        }";
    for gpu in GPUS {
        let mut device = Device::new(gpu.parse().unwrap());
        let module = device.load(&compile(text, gpu)).unwrap();
        assert!(module.object().kernels[0].descriptor.uses_dynamic_stack());
        let out = device.upload(&[0; 4]).unwrap().to_le_bytes();
        let mut fault = |stack_bytes| {
            let arguments = [&out[..]];
            let launch = Launch { stack_bytes, ..Launch::new([1; 3], [1; 3], &arguments) };
            device.launch(&module, "main", &launch).err().map(|error| error.fault_kind())
        };
        assert_eq!([fault(8192), fault(256)], [None, Some(Some(FaultKind::StackOverflow))]);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn subgroup_extensions_do_what_plain_loops_do() {
    let extensions = "extended_types non_uniform_vote ballot non_uniform_arithmetic shuffle clustered_reduce rotate";
    let defines: Vec<_> =
        extensions.split(' ').map(|name| format!("-Dcl_khr_subgroup_{name}")).collect();
    let flags: Vec<_> = defines.iter().map(String::as_str).chain(["-O1"]).collect();
    for gpu in GPUS {
        let text = from_source("subgroup_extensions.cl", gpu, &flags).replace("@entry(", "@main(");
        assert_eq!(run(&compile(&text, gpu), gpu, 64, &[0; 256], &[]), [0; 256], "{gpu}");
    }
}
