//! Accesses through buffer resources and loads to LDS, against results worked out here.
//!
//! Each case is a kernel of 64 work-items on one array of random bytes. LLVM's code for it must give
//! the same.

use std::fmt::Write;
use std::process::Command;

use amdgpu_emu::{Device, FaultKind, Launch};
use amdgpu_isa::{Gpu, Op};
use amdgpu_object::CodeObject;

use crate::harness::{compile, compile_with_llvm, run, try_compile};

const LANES: usize = 64;
/// A format, and on RDNA the test against the size.
const CHECKED: u32 = 0x3102_7000;
const TYPES: [(&str, usize); 10] = [
    ("i8", 1),
    ("i16", 2),
    ("half", 2),
    ("float", 4),
    ("<2 x i16>", 4),
    ("<2 x bfloat>", 4),
    ("i64", 8),
    ("<3 x i32>", 12),
    ("<8 x half>", 16),
    ("<2 x double>", 16),
];

struct Case {
    body: String,
    input: Vec<u8>,
    expected: Vec<u8>,
    random: fastrand::Rng,
}

impl Case {
    fn new() -> Self {
        let random = fastrand::Rng::with_seed(14);
        Self { body: String::new(), input: Vec::new(), expected: Vec::new(), random }
    }

    /// Adds bytes to the array, and returns their start. `%at{start}` points there.
    fn area(&mut self, bytes: usize) -> usize {
        let start = self.input.len();
        self.input.extend(std::iter::repeat_with(|| self.random.u8(..)).take(bytes));
        self.expected.extend(&self.input[start..]);
        self.line(format!("%at{start} = getelementptr i8, ptr addrspace(1) %p, i32 {start}"));
        start
    }

    /// An area, with `%r{start}` as a resource for the first `size` bytes of it.
    fn buffer(&mut self, bytes: usize, size: usize, flags: u32) -> usize {
        let start = self.area(bytes);
        self.line(format!(
            "%r{start} = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %at{start}, i16 0, i64 {size}, i32 {flags})"
        ));
        start
    }

    fn line(&mut self, line: String) {
        writeln!(self.body, "  {line}").unwrap();
    }

    /// Stores each lane's value, which must have these bytes.
    fn output(&mut self, ty: &str, value: &str, bytes: impl Fn(&Self, usize) -> Vec<u8>) {
        let start = self.area(16 * LANES);
        self.line(format!(
            "%out{start} = getelementptr [16 x i8], ptr addrspace(1) %at{start}, i32 %id"
        ));
        self.line(format!("store {ty} {value}, ptr addrspace(1) %out{start}"));
        for lane in 0..LANES {
            let bytes = bytes(self, lane);
            self.expected[start + 16 * lane..][..bytes.len()].copy_from_slice(&bytes);
        }
    }

    /// What a load gives from the first `size` bytes at `start`.
    fn loaded(&self, start: usize, size: usize, offset: usize, bytes: usize) -> Vec<u8> {
        let byte = |index| match is_in_range(size, offset, bytes, index) {
            true => self.input[start + offset + index],
            false => 0,
        };
        (0..bytes).map(byte).collect()
    }

    fn text(&self) -> String {
        format!(
            "@lds = addrspace(3) global [8192 x i8] poison, align 16
             define amdgpu_kernel void @main(ptr addrspace(1) %p) {{
               %id = call i32 @llvm.amdgcn.workitem.id.x()\n{}ret void }}",
            self.body
        )
    }

    fn check(&self, gpu: Gpu, code: &[u8]) {
        let found = run(code, gpu.name(), LANES as u32, &self.input, &[]);
        let wrong = found.iter().zip(&self.expected).position(|(found, wanted)| found != wanted);
        assert_eq!(wrong, None, "on {gpu}, in\n{}", self.text());
    }

    fn check_ours(&self, gpu: Gpu) {
        let code = compile(&self.text(), gpu.name());
        assert_eq!(amdgpu_emu::check(&CodeObject::parse(&code).unwrap()), [], "{gpu}");
        self.check(gpu, &code);
    }

    /// With twice as many work-items, which makes two waves on CDNA.
    fn fault(&self, gpu: Gpu) -> Option<FaultKind> {
        let mut device = Device::new(gpu);
        let module = device.load(&compile(&self.text(), gpu.name())).unwrap();
        let pointer = device.upload(&self.input).unwrap().to_le_bytes();
        let arguments = [pointer.as_slice()];
        let launch = Launch::new([1; 3], [2 * LANES as u32, 1, 1], &arguments);
        device.launch(&module, "main", &launch).err().map(|error| error.fault_kind().unwrap())
    }
}

/// Each dword of an access is checked by itself.
fn is_in_range(size: usize, offset: usize, bytes: usize, index: usize) -> bool {
    offset + bytes.min(index / 4 * 4 + 4) <= size
}

fn suffix(ty: &str) -> String {
    let names = [("double", "f64"), ("bfloat", "bf16"), ("half", "f16"), ("float", "f32")];
    let ty = names.iter().fold(ty.to_owned(), |ty, (name, short)| ty.replace(name, short));
    ty.replace('<', "v").replace(" x ", "").replace('>', "")
}

/// The first lanes start below the buffer, and the last ones end past it.
fn loads() -> Case {
    let mut case = Case::new();
    for (index, (ty, bytes)) in TYPES.into_iter().enumerate() {
        let (scalar, constant) = [(0, -8), (8, 20), (100, 4100)][index % 3];
        let size = (constant + 203) as usize;
        let (at, name) = (case.buffer(4400, size, CHECKED), suffix(ty));
        let cache = [0, 1, 2, 3, 1 << 31][index % 5] as u32;
        case.line(format!("%x{at} = shl i32 %id, 2\n  %y{at} = add i32 %x{at}, {constant}"));
        case.line(format!(
            "%v{at} = call {ty} @llvm.amdgcn.raw.ptr.buffer.load.{name}(ptr addrspace(8) %r{at}, i32 %y{at}, i32 {scalar}, i32 {cache})"
        ));
        case.output(ty, &format!("%v{at}"), |case, lane| {
            case.loaded(at, size, (4 * lane as i32 + constant) as u32 as usize + scalar, bytes)
        });
    }
    case
}

/// Through the older form of resource.
fn stores() -> Case {
    let mut case = Case::new();
    let source = case.area(16 * LANES);
    case.line(format!("%own = getelementptr [16 x i8], ptr addrspace(1) %at{source}, i32 %id"));
    for (index, (ty, bytes)) in TYPES.into_iter().enumerate() {
        let (size, scalar, name) = (809 + index, 4 * index, suffix(ty));
        let at = case.buffer(17 * LANES, size, CHECKED);
        case.line(format!(
            "%v{at} = load {ty}, ptr addrspace(1) %own
             %x{at} = shl i32 %id, 4
             %bits{at} = ptrtoint ptr addrspace(8) %r{at} to i128
             %words{at} = bitcast i128 %bits{at} to <4 x i32>
             call void @llvm.amdgcn.raw.buffer.store.{name}({ty} %v{at}, <4 x i32> %words{at}, i32 %x{at}, i32 {scalar}, i32 0)"
        ));
        for (lane, index) in (0..LANES).flat_map(|lane| (0..bytes).map(move |index| (lane, index)))
        {
            if is_in_range(size, 16 * lane + scalar, bytes, index) {
                case.expected[at + 16 * lane + scalar + index] =
                    case.input[source + 16 * lane + index];
            }
        }
    }
    case
}

fn number(bytes: &[u8]) -> i64 {
    let unused = 64 - 8 * bytes.len();
    bytes.iter().rfold(0, |high, &low| high << 8 | i64::from(low)) << unused >> unused
}

/// Each lane updates its own element with its number, and the last 14 are out of range.
fn update(case: &mut Case, ty: &str, bytes: usize, call: &str, new: impl Fn(i64, i64) -> i64) {
    let size = 50 * bytes + bytes / 2 * usize::from(bytes >= 4);
    let at = case.buffer(8 * LANES, size, CHECKED);
    let integer = format!("i{}", 8 * bytes);
    case.line(format!(
        "%x{at} = mul i32 %id, {bytes}
         %wide{at} = zext i32 %id to i128
         %n{at} = trunc i128 %wide{at} to {integer}
         %fat{at} = addrspacecast ptr addrspace(8) %r{at} to ptr addrspace(7)
         %q{at} = getelementptr i8, ptr addrspace(7) %fat{at}, i32 %x{at}"
    ));
    case.line(call.replace('#', &at.to_string()));
    for lane in 0..50 {
        let element = at + lane * bytes..at + (lane + 1) * bytes;
        let new = new(number(&case.input[element.clone()]), lane as i64);
        case.expected[element].copy_from_slice(&new.to_le_bytes()[..bytes]);
    }
    case.output(ty, &format!("%old{at}"), |case, lane| match lane {
        0..50 => case.input[at + lane * bytes..][..bytes].to_vec(),
        _ => vec![0; bytes],
    });
}

fn atomics() -> Case {
    let mut case = Case::new();
    type Update = fn(i64, i64) -> i64;
    let updates: [(&str, Update); 12] = [
        ("swap", |_, new| new),
        ("add", i64::wrapping_add),
        ("sub", i64::wrapping_sub),
        ("smin", i64::min),
        ("smax", i64::max),
        ("umin", |old, new| (old as u64).min(new as u64) as i64),
        ("umax", |old, new| (old as u64).max(new as u64) as i64),
        ("and", |old, new| old & new),
        ("or", |old, new| old | new),
        ("xor", |old, new| old ^ new),
        ("inc", |old, new| if old as u64 >= new as u64 { 0 } else { old + 1 }),
        ("dec", |old, new| if old == 0 || old as u64 > new as u64 { new } else { old - 1 }),
    ];
    for (ty, bytes) in [("i32", 4), ("i64", 8)] {
        let place = "ptr addrspace(8) %r#, i32 %x#, i32 0, i32 2";
        for (name, new) in updates {
            let call = format!(
                "%old# = call {ty} @llvm.amdgcn.raw.ptr.buffer.atomic.{name}.{ty}({ty} %n#, {place})"
            );
            update(&mut case, ty, bytes, &call, new);
        }
        // Only the even lanes expect the right value.
        let call = format!(
            "%seen# = load {ty}, ptr addrspace(7) %q#
             %odd# = and {ty} %n#, 1
             %guess# = xor {ty} %seen#, %odd#
             %old# = call {ty} @llvm.amdgcn.raw.ptr.buffer.atomic.cmpswap.{ty}({ty} %n#, {ty} %guess#, {place})"
        );
        update(&mut case, ty, bytes, &call, |old, new| if new % 2 == 0 { new } else { old });
    }
    case
}

/// Those that some or all GPUs have no instruction for.
fn atomics_on_fat_pointers() -> Case {
    let mut case = Case::new();
    let order = r#"syncscope("agent") acq_rel, !amdgpu.no.fine.grained.memory !{}"#;
    let rmw = |op: &str, ty: &str, value: &str| {
        format!("%old# = atomicrmw {op} ptr addrspace(7) %q#, {ty} {value} {order}")
    };
    update(&mut case, "i32", 4, &rmw("nand", "i32", "%n#"), |old, new| !(old & new));
    update(&mut case, "i64", 8, &rmw("add", "i64", "%n#"), i64::wrapping_add);
    // Each float starts as 1, whatever the array held.
    let floats = [
        ("fadd", "float", 4, "2.0", 0x3f80_0000, 0x4040_0000),
        ("fmax", "float", 4, "2.0", 0x3f80_0000, 0x4000_0000),
        ("fadd", "double", 8, "2.0", 0x3ff0 << 48, 0x4008 << 48),
        ("fmin", "double", 8, "0.5", 0x3ff0 << 48, 0x3fe0 << 48),
        ("fadd", "<2 x half>", 4, "<half 1.0, half 2.0>", 0x3c00_3c00, 0x4200_4000),
        ("fadd", "<2 x bfloat>", 4, "<bfloat 1.0, bfloat 2.0>", 0x3f80_3f80, 0x4040_4000_i64),
    ];
    for (op, ty, bytes, value, one, result) in floats {
        let at = case.input.len();
        update(&mut case, ty, bytes, &rmw(op, ty, value), |_, _| result);
        for lane in 0..50 {
            let one = &i64::to_le_bytes(one)[..bytes];
            case.input[at + lane * bytes..][..bytes].copy_from_slice(one);
            case.expected[at + 8 * LANES + 16 * lane..][..bytes].copy_from_slice(one);
        }
    }
    case
}

/// Three bases, five sizes and seven scalar offsets.
fn divergent_resources() -> Case {
    let mut case = Case::new();
    let at = case.area(3 * 1024);
    case.line(format!(
        "%third = urem i32 %id, 3
         %fifth = urem i32 %id, 5
         %seventh = urem i32 %id, 7
         %base = getelementptr [1024 x i8], ptr addrspace(1) %at{at}, i32 %third
         %size = mul i32 %fifth, 200
         %wide = zext i32 %size to i64
         %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %base, i16 0, i64 %wide, i32 {CHECKED})
         %scalar = shl i32 %seventh, 2
         %x = mul i32 %id, 12
         %v = call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %r, i32 %x, i32 %scalar, i32 0)
         %old = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.swap.i32(i32 %id, ptr addrspace(8) %r, i32 %x, i32 0, i32 0)
         %y = add i32 %x, 4
         call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %old, ptr addrspace(8) %r, i32 %y, i32 0, i32 0)"
    ));
    let view = |lane: usize| (at + lane % 3 * 1024, lane % 5 * 200);
    for lane in 0..LANES {
        let ((start, size), offset) = (view(lane), 12 * lane);
        let old = case.loaded(start, size, offset, 4);
        for (offset, bytes) in [(offset, &(lane as u32).to_le_bytes()[..]), (offset + 4, &old)] {
            if offset + 4 <= size {
                case.expected[start + offset..][..4].copy_from_slice(bytes);
            }
        }
    }
    case.output("<2 x i32>", "%v", |case, lane| {
        case.loaded(view(lane).0, view(lane).1, 12 * lane + lane % 7 * 4, 8)
    });
    case
}

/// RDNA's resources select their test, and CDNA's always test the size.
fn bounds(gpu: Gpu) -> Case {
    let mut case = Case::new();
    let selects = gpu.wave_size() == 32;
    for (flags, size, reach) in [
        (0x3100_0000, 100, 0),
        (0x1102_7000, 100, if selects { 256 } else { 100 }),
        (0x2102_7000, 100, if selects { 256 } else { 100 }),
        (0x2102_7000, 0, 0),
        (0x0102_7000, 100, if gpu.has(Op::s_delay_alu) { 0 } else { 100 }),
    ] {
        let at = case.buffer(256, size, flags);
        case.line(format!(
            "%x{at} = shl i32 %id, 2
             %v{at} = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r{at}, i32 %x{at}, i32 0, i32 0)"
        ));
        case.output("i32", &format!("%v{at}"), |case, lane| case.loaded(at, reach, 4 * lane, 4));
    }
    case
}

/// Each wave has its own part of `@lds`, at `%mine`.
fn with_lds(gpu: Gpu) -> Case {
    let mut case = Case::new();
    let wave_size = gpu.wave_size();
    case.line(format!(
        "%wave = udiv i32 %id, {wave_size}
         %lane = urem i32 %id, {wave_size}
         %mine = getelementptr [2048 x i8], ptr addrspace(3) @lds, i32 %wave
         %x = shl i32 %id, 4"
    ));
    case
}

/// Reads what a load of so many bytes brought from `buffer` to `%mine` plus `offset`.
fn read_lds(
    case: &mut Case,
    offset: usize,
    bytes: usize,
    expected: impl Fn(&Case, usize) -> Vec<u8>,
) {
    let (at, size) = (case.input.len(), bytes.max(4));
    let (ty, stride) = (format!("<{} x i32>", size / 4), size.next_power_of_two());
    case.line(format!(
        "%slot{at} = getelementptr [{stride} x i8], ptr addrspace(3) %mine, i32 %lane, i32 {offset}
         %read{at} = load {ty}, ptr addrspace(3) %slot{at}, align 4"
    ));
    case.output(&ty, &format!("%read{at}"), |case, lane| {
        expected(case, lane).into_iter().chain([0; 3]).take(size).collect()
    });
}

fn loads_to_lds(gpu: Gpu) -> Case {
    let mut case = with_lds(gpu);
    let sizes = if gpu.has(Op::global_load_lds_b128) { &[1, 2, 4, 12, 16][..] } else { &[1, 2, 4] };
    for &bytes in sizes.iter().filter(|_| gpu.has(Op::global_load_lds_b32)) {
        let at = case.buffer(17 * LANES, 800, CHECKED);
        case.line(format!(
            "call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %r{at}, ptr addrspace(3) %mine, i32 {bytes}, i32 %x, i32 4, i32 16, i32 1)"
        ));
        read_lds(&mut case, 16, bytes, |case, lane| case.loaded(at, 800, 16 * lane + 20, bytes));
        case.line(format!(
            "%own{at} = getelementptr i8, ptr addrspace(1) %at{at}, i32 %x
             call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %own{at}, ptr addrspace(3) %mine, i32 {bytes}, i32 32, i32 0)"
        ));
        read_lds(&mut case, 32, bytes, |case, lane| case.loaded(at, 9999, 16 * lane + 32, bytes));
        case.line(format!(
            "%far{at} = load volatile i8, ptr addrspace(1) %at{at}
             %index{at} = sext i8 %far{at} to i64
             %none{at} = sub i64 %index{at}, {}
             %same{at} = getelementptr i8, ptr addrspace(1) %own{at}, i64 %none{at}
             call void @llvm.amdgcn.load.to.lds.p1(ptr addrspace(1) %same{at}, ptr addrspace(3) %mine, i32 {bytes}, i32 0, i32 0)",
            case.input[at] as i8
        ));
        read_lds(&mut case, 0, bytes, |case, lane| case.loaded(at, 9999, 16 * lane, bytes));
    }
    case
}

fn cases(gpu: Gpu) -> [Case; 7] {
    [
        loads(),
        stores(),
        atomics(),
        atomics_on_fat_pointers(),
        divergent_resources(),
        bounds(gpu),
        loads_to_lds(gpu),
    ]
}

#[test]
fn our_code_gives_the_results() {
    for gpu in Gpu::representatives() {
        cases(gpu).iter().for_each(|case| case.check_ours(gpu));
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvms_code_gives_the_results() {
    for gpu in Gpu::representatives() {
        for case in cases(gpu) {
            // LLVM 22 moves reads of LDS above a buffer's load to LDS, and counts a global one in
            // `lgkmcnt` (llvm-project #179305).
            let fenced = |line: &str| match line.contains("load.lds") || line.contains("to.lds") {
                true => format!("fence seq_cst\n{line}\nfence seq_cst\n"),
                false => format!("{line}\n"),
            };
            let text: String = case.text().lines().map(fenced).collect();
            let code = compile_with_llvm(&text, gpu.name());
            assert_eq!(amdgpu_emu::check_llvm_22(&CodeObject::parse(&code).unwrap()), [], "{gpu}");
            case.check(gpu, &code);
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_adds_no_wait_to_our_code() {
    let folder = tempfile::tempdir().unwrap();
    for gpu in Gpu::representatives() {
        let mut mircheck =
            Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tools/mircheck/mircheck.py"));
        mircheck.arg(gpu.name());
        for (index, case) in cases(gpu).iter().enumerate() {
            let file = folder.path().join(index.to_string());
            std::fs::write(&file, compile(&case.text(), gpu.name())).unwrap();
            mircheck.arg(file);
        }
        let output = mircheck.output().unwrap();
        assert!(output.status.success(), "{gpu}: {}", String::from_utf8_lossy(&output.stdout));
    }
}

/// LLVM 22 has none.
#[test]
fn a_narrow_atomic_in_a_buffer_changes_only_its_bytes() {
    let mut case = Case::new();
    let call = "%old# = atomicrmw add ptr addrspace(7) %q#, i16 %n# monotonic";
    update(&mut case, "i16", 2, call, i64::wrapping_add);
    case.check_ours("gfx1100".parse().unwrap());
}

/// Three groups of one load each, a wait that leaves some of them, and a read of one.
fn groups(gpu: Gpu, left: usize, read: usize) -> Case {
    let mut case = with_lds(gpu);
    let at = case.buffer(17 * LANES, 800, CHECKED);
    for group in 0..3 {
        case.line(format!(
            "%to{group} = getelementptr [256 x i8], ptr addrspace(3) %mine, i32 {group}
             call void @llvm.amdgcn.raw.ptr.buffer.load.async.lds(ptr addrspace(8) %r{at}, ptr addrspace(3) %to{group}, i32 4, i32 %x, i32 {}, i32 0, i32 0)
             call void @llvm.amdgcn.asyncmark()",
            4 * group
        ));
    }
    case.line(format!("call void @llvm.amdgcn.wait.asyncmark(i16 {left})"));
    read_lds(&mut case, 256 * read, 4, |case, lane| case.loaded(at, 800, 16 * lane + 4 * read, 4));
    case.area(16 * LANES);
    case
}

#[test]
fn an_async_wait_covers_its_groups_and_no_others() {
    for gpu in ["gfx950", "gfx1030"].map(|name| name.parse().unwrap()) {
        for left in 0..3 {
            groups(gpu, left, 2 - left).check_ours(gpu);
            assert_eq!(groups(gpu, left + 1, 2 - left).fault(gpu), Some(FaultKind::MissingWait));
        }
    }
}

/// Each iteration starts the next one's load, and then reads its own.
#[test]
fn async_groups_are_counted_around_a_loop() {
    let gpu = "gfx942".parse().unwrap();
    let mut case = with_lds(gpu);
    let at = case.buffer(32 * LANES, 2000, CHECKED);
    let load = |to, offset| {
        format!(
        "call void @llvm.amdgcn.raw.ptr.buffer.load.async.lds(ptr addrspace(8) %r{at}, ptr addrspace(3) {to}, i32 4, i32 %x, i32 {offset}, i32 0, i32 0)
         call void @llvm.amdgcn.asyncmark()"
    )
    };
    case.line(format!(
        "{}
         br label %loop
       loop:
         %step = phi i32 [0, %0], [%next, %loop]
         %sum = phi i32 [0, %0], [%more, %loop]
         %next = add i32 %step, 4
         %ahead = and i32 %next, 4
         %here = and i32 %step, 4
         %to = getelementptr [64 x i8], ptr addrspace(3) %mine, i32 %ahead
         {}
         call void @llvm.amdgcn.wait.asyncmark(i16 1)
         %from = getelementptr [16 x i32], ptr addrspace(3) %mine, i32 %here, i32 %lane
         %word = load i32, ptr addrspace(3) %from
         %more = xor i32 %sum, %word
         %again = icmp ult i32 %next, 800
         br i1 %again, label %loop, label %done
       done:",
        load("%mine", "0"),
        load("%to", "%next"),
    ));
    case.output("i32", "%more", |case, lane| {
        let words = (0..200).map(|step| number(&case.loaded(at, 2000, 16 * lane + 4 * step, 4)));
        words.fold(0, |sum, word| sum ^ word as i32).to_le_bytes().to_vec()
    });
    case.check_ours(gpu);
    let code = compile(&case.text(), gpu.name());
    assert!(CodeObject::parse(&code).unwrap().listing().to_string().contains("vmcnt(1)"));
}

/// The waves read each other's words.
#[test]
fn a_release_waits_for_loads_to_lds_unless_they_are_async() {
    let gpu = "gfx942".parse().unwrap();
    for (name, fault) in [("load.lds", None), ("load.async.lds", Some(FaultKind::MissingWait))] {
        let mut case = with_lds(gpu);
        let at = case.area(32 * LANES);
        case.line(format!(
            r#"%own = getelementptr i8, ptr addrspace(1) %at{at}, i32 %x
               call void @llvm.amdgcn.global.{name}(ptr addrspace(1) %own, ptr addrspace(3) %mine, i32 4, i32 0, i32 0)
               fence syncscope("workgroup") release
               call void @llvm.amdgcn.s.barrier()
               fence syncscope("workgroup") acquire
               %other = xor i32 %wave, 1
               %theirs = getelementptr [512 x i32], ptr addrspace(3) @lds, i32 %other, i32 %lane
               %word = load i32, ptr addrspace(3) %theirs"#
        ));
        case.line("store i32 %word, ptr addrspace(1) %own".into());
        assert_eq!(case.fault(gpu), fault);
    }
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let to_lds = |size| {
        format!(
            "call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %p, ptr addrspace(3) @lds, i32 {size}, i32 0, i32 0)"
        )
    };
    let load = |name, rest| {
        format!(
            "%v = call float @llvm.amdgcn.{name}.f32(ptr addrspace(8) %r0, i32 0, i32 0, {rest})"
        )
    };
    for (gpu, line, words) in [
        ("gfx1100", to_lds(4), "`%load_to_lds` of 4 bytes is not supported on gfx1100"),
        ("gfx942", to_lds(16), "`%load_to_lds` of 16 bytes is not supported on gfx942"),
        ("gfx942", to_lds(8), "1, 2, 4, 12 or 16 bytes, not 8"),
        ("gfx942", load("raw.ptr.buffer.load", "i32 8"), "swizzled"),
        ("gfx1201", load("raw.ptr.buffer.load", "i32 64"), "swizzled"),
        ("gfx942", load("raw.ptr.buffer.load", "i32 0, i32 0"), "does not take 5 arguments"),
        (
            "gfx942",
            load("raw.ptr.buffer.load.format", "i32 0"),
            "load.format.f32` is not supported",
        ),
        ("gfx942", load("struct.ptr.buffer.load", "i32 0, i32 0"), "struct.ptr.buffer.load.f32`"),
        ("gfx942", "%v = load i32, ptr addrspace(8) %r0".into(), "address space 8"),
        (
            "gfx942",
            "%v = addrspacecast ptr addrspace(8) %r0 to ptr".into(),
            "from address space 8 to 0",
        ),
        (
            "gfx942",
            "%v = addrspacecast ptr addrspace(1) %p to ptr addrspace(7)".into(),
            "this cast",
        ),
        ("gfx942", "%v = freeze <2 x ptr addrspace(7)> poison".into(), "vectors of pointers"),
    ] {
        let mut case = Case::new();
        case.buffer(4, 4, CHECKED);
        case.line(line);
        let message = try_compile(&case.text(), gpu).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
