//! Integers of over 128 bits, against the same IR run on the host by `lli`.

use std::fmt::Write;

use crate::host::{LANES, assert_same_as_host};

const SLOT: usize = 128;

/// Each result's type and operation. `%s` is a valid shift, `%d` is of any length but not 0 or -1,
/// and `%x` is the previous result.
const OPERATIONS: &[(&str, &str)] = &[
    ("T", "add T %a, %b"),
    ("T", "sub T %a, %b"),
    ("T", "mul T %a, %b"),
    ("T", "xor T %x, -170141183460469231731687303715884105729"),
    ("T", "and T %a, u0x1ffeeddccbbaa99887766554433221100"),
    ("T", "shl T %a, %s"),
    ("T", "lshr T %a, %s"),
    ("T", "ashr T %a, %s"),
    ("T", "ashr T %a, 97"),
    ("T", "udiv T %a, %d"),
    ("T", "urem T %a, %d"),
    ("T", "sdiv T %a, %d"),
    ("T", "srem T %a, %d"),
    ("i1", "icmp slt T %a, %b"),
    ("T", "select i1 %x, T %a, T %d"),
    ("i1", "icmp uge T %a, %x"),
    ("T", "sext i1 %x to T"),
    ("i1", "icmp eq T %x, 0"),
    ("i77", "trunc T %a to i77"),
    ("T", "sext i77 %x to T"),
    ("i1024", "sext T %d to i1024"),
    ("<BITS x i1>", "bitcast T %a to <BITS x i1>"),
    ("T", "bitcast <BITS x i1> %x to T"),
    ("double", "uitofp T %d to double"),
    // `lli` wraps the exponent of what overflows a float.
    ("T", "srem T %d, u0x7fffffffffffffffffffffffffffffff"),
    ("float", "sitofp T %x to float"),
    ("double", "sitofp T %d to double"),
    ("T", "fptosi double %x to T"),
    ("T", "call T @llvm.abs(T %a, i1 false)"),
    ("T", "call T @llvm.ctpop(T %a)"),
    ("T", "call T @llvm.ctlz(T %d, i1 false)"),
    ("T", "call T @llvm.bitreverse(T %d)"),
    ("T", "call T @llvm.cttz(T %x, i1 false)"),
    ("T", "call T @llvm.smin(T %a, T %b)"),
    ("T", "call T @llvm.umax(T %a, T %b)"),
    ("i8", "call i8 @llvm.scmp(T %a, T %x)"),
    ("T", "call T @llvm.fshl(T %a, T %b, T %d)"),
    ("T", "call T @llvm.fshr(T %a, T %b, T %s)"),
    ("T", "call T @llvm.sadd.sat(T %a, T %b)"),
    ("T", "call T @llvm.ssub.sat(T %a, T %b)"),
    ("T", "call T @llvm.uadd.sat(T %a, T %b)"),
    ("T", "call T @llvm.usub.sat(T %a, T %b)"),
    ("{T, i1}", "call {T, i1} @llvm.uadd.with.overflow(T %a, T %b)"),
    ("{T, i1}", "call {T, i1} @llvm.smul.with.overflow(T %d, T %d)"),
    ("{T, i1}", "call {T, i1} @llvm.umul.with.overflow(T %d, T %d)"),
];

fn row_function(bits: usize) -> String {
    let mut text = String::from(
        "define void @row(ptr %row) {
           %b.at = getelementptr i8, ptr %row, i32 128
           %c.at = getelementptr i8, ptr %row, i32 256
           %a.whole = load i512, ptr %row, align 4
           %b.whole = load i512, ptr %b.at, align 4
           %a = trunc i512 %a.whole to T
           %b = trunc i512 %b.whole to T
           %c = load i32, ptr %c.at
           %amount = urem i32 %c, BITS
           %s = zext i32 %amount to T
           %half = ashr T %b, 2
           %shorter = ashr T %half, %s
           %even = shl T %shorter, 1
           %d = or T %even, 2\n",
    );
    for (index, (result, operation)) in (3..).zip(OPERATIONS) {
        let mut operation = operation.replace("%x", &format!("%r{}", index - 1));
        // `lli` has no variable funnel shift of other widths.
        if operation.contains("fsh") && !bits.is_power_of_two() {
            operation = operation.replace("%d", "123456789012345").replace("%s", "BITS");
        }
        writeln!(text, "%r{index} = {operation}").unwrap();
        writeln!(text, "%p{index} = getelementptr i8, ptr %row, i32 {}", index * SLOT).unwrap();
        // The two data layouts align wide integers differently.
        let (ty, value) = match *result {
            "{T, i1}" => {
                writeln!(text, "%f{index} = extractvalue {result} %r{index}, 1").unwrap();
                ("i1", 'f')
            }
            _ => (*result, 'r'),
        };
        writeln!(text, "store {ty} %{value}{index}, ptr %p{index}, align 4").unwrap();
    }
    (text + "ret void\n}\n").replace("BITS", &bits.to_string()).replace('T', &format!("i{bits}"))
}

#[test]
#[ignore = "needs LLVM 22"]
fn wide_integers_compute_as_on_the_host() {
    let (mut random, slots) = (fastrand::Rng::with_seed(3), 3 + OPERATIONS.len());
    for bits in [129, 152, 256, 300] {
        let byte = |index| if index / SLOT % slots < 3 { random.u8(..) } else { 0 };
        let rows: Vec<u8> = (0..LANES * slots * SLOT).map(byte).collect();
        assert_same_as_host(&row_function(bits), &rows, SLOT, OPERATIONS, &format!("i{bits}"));
    }
}
