//! `printf` and `assert`, in each form that a front end gives them.

use amdgpu_emu::{Device, FaultKind, Launch};

use crate::harness::{GPUS, compile, from_source};

const LINE: &str = "-1| 1.50|words|x|0xff|7,8: 100% é\n";

/// The standard output, the standard error, and the fault of a launch of `@entry`.
fn printed(code: &[u8], gpu: &str, lanes: u32) -> (String, String, Option<FaultKind>) {
    let mut device = Device::new(gpu.parse().unwrap());
    let (module, out) = (device.load(code).unwrap(), device.upload(&[0; 4]).unwrap().to_le_bytes());
    let outcome = device.launch(&module, "entry", &Launch::new([1; 3], [lanes, 1, 1], &[&out]));
    let stream = |is_error| {
        device.printed().iter().filter(|it| it.is_error == is_error).map(|it| &*it.text).collect()
    };
    (stream(false), stream(true), outcome.err().map(|error| error.fault_kind().unwrap()))
}

fn string(name: &str, text: &str) -> String {
    let bytes: String = text.bytes().map(|byte| format!("\\{byte:02X}")).collect();
    format!("@{name} = constant [{} x i8] c\"{bytes}\\00\"\n", text.len() + 1)
}

fn kernel(strings: &[(&str, &str)], body: &str) -> String {
    let strings: String = strings.iter().map(|(name, text)| string(name, text)).collect();
    format!(
        "{strings}
         declare i32 @printf(ptr, ...)
         declare void @__assert_fail(ptr, ptr, i32, ptr)
         declare i64 @__ockl_printf_begin(i64)
         declare i64 @__ockl_printf_append_string_n(i64, ptr, i64, i32)
         declare i64 @__ockl_printf_append_args(i64, i32, i64, i64, i64, i64, i64, i64, i64, i32)
         define amdgpu_kernel void @entry(ptr %out) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()\n{body}\nret void\n}}"
    )
}

#[test]
fn every_work_item_prints_its_own_line() {
    let call = "call i32 (ptr, ...) @printf(ptr @format, i32 %id, ptr @word, double 0.25)";
    let text = kernel(&[("format", "%03d %-4s|%g\n"), ("word", "né")], call);
    for gpu in GPUS {
        let (output, errors, fault) = printed(&compile(&text, gpu), gpu, 70);
        let mut lines: Vec<_> = output.lines().collect();
        lines.sort_unstable();
        assert_eq!(lines, (0..70).map(|id| format!("{id:03} né |0.25")).collect::<Vec<_>>());
        assert_eq!((errors.as_str(), fault), ("", None));
    }
}

#[test]
fn a_message_in_pieces_is_printed_whole() {
    let text = kernel(
        &[("format", "%s=%d\n"), ("word", "seven!!!")],
        "%a = call i64 @__ockl_printf_begin(i64 0)
         %b = call i64 @__ockl_printf_append_string_n(i64 %a, ptr @format, i64 7, i32 0)
         %c = call i64 @__ockl_printf_append_string_n(i64 %b, ptr @word, i64 9, i32 0)
         %d = call i64 @__ockl_printf_append_args(i64 %c, i32 1, i64 7, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i32 1)",
    );
    for gpu in GPUS {
        assert_eq!(printed(&compile(&text, gpu), gpu, 2).0, "seven!!!=7\n".repeat(2));
    }
}

#[test]
fn the_emulator_answers_a_hostcall() {
    let text = kernel(
        &[],
        "%hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
         %field = getelementptr i8, ptr addrspace(4) %hidden, i32 80
         %buffer = load ptr, ptr addrspace(4) %field
         %arrays = load [2 x ptr], ptr %buffer
         %header = extractvalue [2 x ptr] %arrays, 0
         %payload = extractvalue [2 x ptr] %arrays, 1
         ; One lane asks for service 2, with a whole message of three words: the stream, \"%d\" and 42.
         store [3 x i64] [i64 0, i64 1, i64 u0x100000002], ptr %header
         store [4 x i64] [i64 u0x63, i64 0, i64 u0x6425, i64 42], ptr %payload
         %ready = getelementptr i8, ptr %buffer, i32 32
         store atomic i64 64, ptr %ready release, align 8
         call void @llvm.amdgcn.s.sendmsg(i32 1, i32 %id)",
    );
    for gpu in GPUS {
        assert_eq!(printed(&compile(&text, gpu), gpu, 1), ("42".into(), String::new(), None));
    }
}

#[test]
fn a_failed_assertion_prints_and_traps() {
    let call = "call void @__assert_fail(ptr @claim, ptr @file, i32 12, ptr @function)";
    let text = kernel(&[("claim", "n > 0"), ("file", "k.hip"), ("function", "k")], call);
    for gpu in GPUS {
        let message = "k.hip:12: k: Device-side assertion `n > 0' failed.\n".into();
        let expected = (String::new(), message, Some(FaultKind::Trap));
        assert_eq!(printed(&compile(&text, gpu), gpu, 1), expected);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn clangs_forms_of_printf_print_the_same() {
    let forms: [(_, &[_]); 4] = [
        ("printing.cl", &["-O2"]),
        ("printing.cl", &["-O2", "-Xclang", "-disable-llvm-passes"]),
        ("printing.hip", &["-O2", "-mprintf-kind=hostcall"]),
        ("printing.hip", &["-O2", "-mprintf-kind=buffered"]),
    ];
    for (file, flags) in forms {
        for gpu in GPUS {
            let code = compile(&from_source(file, gpu, flags), gpu);
            assert_eq!(printed(&code, gpu, 3).0, LINE, "{file} {flags:?}");
        }
    }
}
