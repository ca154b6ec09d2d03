//! Vectors, floats and casts, against the same IR run on the host by `lli`.

use std::fmt::Write;
use std::process::Command;

use crate::harness::{GPUS, compile, output_of, run};

pub const LANES: usize = 32;
/// Each lane has a row of slots: `%a`, `%b`, `%c`, and then one for each result.
const SLOT: usize = 64;

/// Operations on `%a`, `%b` and `%c` of type `T`, each with its result's type. `<U>` is `U` in the
/// shape of `T`, `%m` is a `<i1>`, `%k` is a lane's number, and `%x` is the previous result.
type Operations = &'static [(&'static str, &'static str)];

const INTEGER: Operations = &[
    ("T", "add T %a, %b"),
    ("T", "mul T %a, %b"),
    ("T", "sub T %x, %c"),
    ("T", "and T %b, splat (E 7)"),
    ("T", "ashr T %a, %x"),
    ("T", "and T %c, splat (E 7)"),
    ("T", "call T @llvm.sshl.sat(T %a, T %x)"),
    ("T", "call T @llvm.ushl.sat(T %a, T splat (E 2))"),
    ("T", "call T @llvm.vector.reverse(T %a)"),
    ("T", "call T @llvm.vector.splice.left(T %a, T %b, i32 1)"),
    ("T", "call T @llvm.vector.splice.right(T %a, T %b, i32 1)"),
    ("<2 x E>", "call <2 x E> @llvm.vector.extract(T %b, i64 0)"),
    ("<4 x E>", "call <4 x E> @llvm.vector.interleave2(<2 x E> %x, <2 x E> <E 1, E 2>)"),
    ("<4 x E>", "call <4 x E> @llvm.vector.insert(<4 x E> %x, <2 x E> <E 3, E 4>, i64 2)"),
    ("i32", "call i32 @llvm.experimental.cttz.elts(<i1> %m, i1 false)"),
    ("<i1>", "call <i1> @llvm.get.active.lane.mask(i32 %k, i32 3)"),
    ("T", "shl T %a, splat (E 3)"),
    ("T", "lshr T %a, splat (E 5)"),
    ("T", "select <i1> %m, T %a, T %b"),
    ("T", "call T @llvm.smax(T %a, T %b)"),
    ("T", "call T @llvm.abs(T %a, i1 false)"),
    ("T", "call T @llvm.ssub.sat(T %a, T %b)"),
    ("T", "call T @llvm.fshl(T %a, T %b, T %c)"),
    ("T", "call T @llvm.fshl(T %a, T %b, T splat (E 5))"),
    ("T", "call T @llvm.fshr(T %a, T %a, T %c)"),
    ("<i8>", "call <i8> @llvm.scmp(T %a, T %b)"),
    ("<i1>", "icmp sle T %a, %b"),
    ("<i32>", "sext <i1> %x to <i32>"),
    ("<i5>", "trunc T %a to <i5>"),
    ("<float>", "sitofp <i5> %x to <float>"),
    ("<float>", "uitofp T %a to <float>"),
    ("<double>", "sitofp T %a to <double>"),
    ("T", "insertelement T %a, E 9, i32 %k"),
    ("E", "extractelement T %b, i32 %k"),
    ("<3 x E>", "shufflevector T %a, T %b, <3 x i32> <i32 3, i32 0, i32 2>"),
    ("E", "call E @llvm.vector.reduce.add(T %a)"),
    ("E", "call E @llvm.vector.reduce.smin(T %a)"),
    ("<BITS x i1>", "bitcast T %a to <BITS x i1>"),
    ("<BYTES x i8>", "bitcast T %b to <BYTES x i8>"),
    ("T", "bitcast <BYTES x i8> %x to T"),
];

const FLOAT: Operations = &[
    ("T", "fadd T %a, %b"),
    ("T", "fmul T %a, %b"),
    ("T", "fsub T %x, %c"),
    ("T", "fdiv T %a, %b"),
    ("T", "fdiv T %a, splat (E 8.0)"),
    ("T", "fdiv T %a, splat (E 3.0)"),
    ("T", "frem T %a, %b"),
    ("T", "fneg T %a"),
    ("T", "call T @llvm.copysign(T %a, T %b)"),
    ("T", "call T @llvm.fabs(T %a)"),
    ("T", "call T @llvm.sqrt(T %x)"),
    ("T", "call T @llvm.floor(T %a)"),
    ("T", "call T @llvm.round(T %a)"),
    ("T", "call T @llvm.roundeven(T %a)"),
    ("T", "call T @llvm.minnum(T %a, T %b)"),
    ("T", "call T @llvm.maximum(T %a, T %b)"),
    ("T", "select <i1> %m, T %a, T %b"),
    ("<i1>", "fcmp ult T %a, %b"),
    ("T", "uitofp <i1> %x to T"),
    ("<i1>", "call <i1> @llvm.is.fpclass(T %a, i32 8)"),
    ("<i32>", "fptosi T %a to <i32>"),
    ("T", "sitofp <i32> %x to T"),
    ("<i8>", "call <i8> @llvm.fptoui.sat(T %a)"),
    ("<i5>", "call <i5> @llvm.fptosi.sat(T %a)"),
    ("E", "call E @llvm.vector.reduce.fadd(E 1.0, T %a)"),
    ("<BYTES x i8>", "bitcast T %b to <BYTES x i8>"),
];

/// Each shape's length, element, the element's bits, and operations.
const SHAPES: &[(usize, &str, usize, Operations)] = &[
    (4, "i8", 8, INTEGER),
    (7, "i8", 8, INTEGER),
    (2, "i16", 16, INTEGER),
    (3, "i16", 16, INTEGER),
    (8, "i16", 16, INTEGER),
    (4, "i12", 12, INTEGER),
    (3, "i32", 32, INTEGER),
    (2, "i64", 64, INTEGER),
    (2, "half", 16, FLOAT),
    (5, "half", 16, FLOAT),
    (4, "bfloat", 16, FLOAT),
    (3, "float", 32, FLOAT),
    (2, "double", 64, FLOAT),
];

/// A function that fills one row. Floats come from integers, so that none is a NaN.
fn row_function(length: usize, element: &str, bits: usize, operations: Operations) -> String {
    let mut text = String::from("define void @row(ptr %row) {\n");
    for (index, name) in ["a", "b", "c"].iter().enumerate() {
        writeln!(text, "%{name}.at = getelementptr i8, ptr %row, i32 {}", index * SLOT).unwrap();
        if element.starts_with('i') {
            writeln!(text, "%{name} = load T, ptr %{name}.at, align 4").unwrap();
        } else {
            writeln!(text, "%{name}.raw = load <i16>, ptr %{name}.at, align 4").unwrap();
            writeln!(text, "%{name}.odd = or <i16> %{name}.raw, splat (i16 1)").unwrap();
            writeln!(text, "%{name}.whole = sitofp <i16> %{name}.odd to T").unwrap();
            writeln!(text, "%{name} = fmul T %{name}.whole, splat (E 0.00390625)").unwrap();
        }
    }
    text += "%bytes = load <i8>, ptr %c.at, align 4\n%m = trunc <i8> %bytes to <i1>\n";
    writeln!(text, "%word = load i32, ptr %b.at\n%k = urem i32 %word, {length}").unwrap();
    for (index, (result, operation)) in (3..).zip(operations) {
        let operation = operation.replace("%x", &format!("%r{}", index - 1));
        writeln!(text, "%r{index} = {operation}").unwrap();
        writeln!(text, "%p{index} = getelementptr i8, ptr %row, i32 {}", index * SLOT).unwrap();
        writeln!(text, "store {result} %r{index}, ptr %p{index}, align 4").unwrap();
    }
    text = text.replace("BITS", &(length * bits).to_string());
    text = text.replace("BYTES", &(length * bits / 8).to_string());
    text = text.replace('T', &format!("<{element}>")).replace('E', element);
    for lane in [element, "i1", "i5", "i8", "i16", "i32", "float", "double"] {
        text = text.replace(&format!("<{lane}>"), &format!("<{length} x {lane}>"));
    }
    text + "ret void\n}\n"
}

/// x86 rounds to bfloat by calling this, which older C runtimes lack.
const ROUND_TO_BFLOAT: &str = "
    define bfloat @__truncsfbf2(float %value) {
      %bits = bitcast float %value to i32
      %kept = lshr i32 %bits, 16
      %odd = and i32 %kept, 1
      %half = add i32 %odd, 32767
      %rounded = add i32 %bits, %half
      %high = lshr i32 %rounded, 16
      %narrow = trunc i32 %high to i16
      %result = bitcast i16 %narrow to bfloat
      ret bfloat %result
    }";

fn on_host(row_function: &str, rows: &[u8]) -> Vec<u8> {
    let (size, row) = (rows.len(), rows.len() / LANES);
    let bytes: String = rows.iter().map(|byte| format!("\\{byte:02X}")).collect();
    let call =
        |lane| format!("call void @row(ptr getelementptr (i8, ptr @rows, i64 {}))\n", lane * row);
    let calls: String = (0..LANES).map(call).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    let text = format!(
        "{row_function}{ROUND_TO_BFLOAT}
         @rows = global [{size} x i8] c\"{bytes}\", align 64
         declare i64 @write(i32, ptr, i64)
         define i32 @main() {{
           {calls}
           call i64 @write(i32 1, ptr @rows, i64 {size})
           ret i32 0
         }}"
    );
    std::fs::write(&file, text).unwrap();
    output_of(Command::new("lli-22").arg(file.path()))
}

#[test]
#[ignore = "needs LLVM 22"]
fn vectors_compute_as_on_the_host() {
    let mut random = fastrand::Rng::with_seed(2);
    for &(length, element, bits, operations) in SHAPES {
        let (function, slots) =
            (row_function(length, element, bits, operations), 3 + operations.len());
        let byte = |index| if index / SLOT % slots < 3 { random.u8(..) } else { 0 };
        let rows: Vec<u8> = (0..LANES * slots * SLOT).map(byte).collect();
        assert_same_as_host(&function, &rows, SLOT, operations, &format!("<{length} x {element}>"));
    }
}

/// Runs `@row` on each lane's row, which has three slots of inputs and one for each operation.
pub fn assert_same_as_host(
    function: &str,
    rows: &[u8],
    slot: usize,
    operations: Operations,
    ty: &str,
) {
    let (expected, slots) = (on_host(function, rows), 3 + operations.len());
    assert_eq!(expected.len(), rows.len());
    let kernel = format!(
        "{function}
         define amdgpu_kernel void @main(ptr %rows) {{
           %lane = call i32 @llvm.amdgcn.workitem.id.x()
           %row = getelementptr [{} x i8], ptr %rows, i32 %lane
           call void @row(ptr %row)
           ret void
         }}",
        slots * slot
    );
    for gpu in GPUS {
        let found = run(&compile(&kernel, gpu), gpu, LANES as u32, rows, &[]);
        for (index, (found, expected)) in found.chunks(slot).zip(expected.chunks(slot)).enumerate()
        {
            let operation = (index % slots).checked_sub(3).map(|index| operations[index].1);
            assert_eq!(found, expected, "{ty} on {gpu}: {operation:?}");
        }
    }
}
