//! `run --sanitize`: each kind of mistake is found at its lines, and its mended twin passes.

use super::Folder;

const LAUNCH: &str = "--sanitize --grid 2 --block 128";

/// Instructions follow it. `v5` is the work-item's own dword of `out`, and `v7` its own in `%tile`.
const START: &str = ";! lds %tile size=512
;! lds %other size=512
;! arg 0 pointer name=out
function %k(i64) {
    ss0 = explicit_slot 16
    ss1 = explicit_slot 16
    gv0 = symbol %tile
    gv1 = symbol %other
    fn0 = %workitem_id_x() -> i32
    fn1 = %workgroup_id_x() -> i32
    fn2 = %barrier()
    fn3 = %atomic_add_relaxed_workgroup(i64, i32) -> i32
    fn4 = %atomic_add_relaxed_device(i64, i32) -> i32
block0(v0: i64):
    v1 = call fn0()
    v2 = call fn1()
    v90 = iconst.i32 4
    v91 = iconst.i32 512
    v92 = iconst.i32 256
    v93 = iconst.i32 64
    v94 = iconst.i64 256
    v3 = imul v1, v90
    v80 = imul v2, v91
    v81 = iadd v80, v3
    v4 = uextend.i64 v81
    v5 = iadd v0, v4
    v6 = symbol_value.i32 gv0
    v7 = iadd v6, v3
    v82 = bxor v3, v92
    v8 = iadd v6, v82
";

/// A summary, and instructions that are split at `;`. `[broken|mended]` is the mistake, and a `!`
/// marks each line that the report must give.
#[rustfmt::skip]
const CLIF: &[[&str; 2]] = &[
    ["race: nothing orders", "v10 = uextend.i64 v3; v11 = iadd v0, v10; !store v81, [v11|v5]"],
    ["race: nothing orders", "v10 = bxor v4, v94; v11 = iadd v0, v10; !v12 = load.i32 v11; [|call fn2()]; v13 = iadd v12, v91; !store v13, v5"],
    ["scope of atomics is too narrow", "!v10 = call [fn3|fn4](v0, v90)"],
    ["of LDS", "!store v1, v7; [|call fn2()]; !v10 = load.i32 v8; store v10, v5"],
    ["two lanes write different values", "!store [v1|v2], v6"],
    ["uninitialised", "!v10 = load.i32 v7; v11 = icmp eq v1, v1; v12 = select v11, [v10, v1|v1, v10]; !store v12, v5"],
    ["uninitialised", "v10 = stack_addr.i64 ss0; store v1, v10; !v11 = load.i32 v10[+4|]; !store v11, v5"],
    ["uninitialised", "[|store v81, v5]; !v10 = load.i32 v5; v11 = iadd v10, v90; !store v11, v5"],
    ["offset 512 of a 512-byte LDS variable", "v10 = symbol_value.i32 gv1; !store v1, v7[+4|]"],
    ["offset 16 of a 16-byte stack slot", "v10 = stack_addr.i64 ss0; v11 = stack_addr.i64 ss1; !store v1, v10+[16|12]"],
    ["divergent barrier", "v10 = icmp ult v1, v93; brif v10, block1, [block2|block3]; block1:; !call fn2(); jump block2; block2:; !store.i32 v91, v5; jump block3; block3:"],
    ["divergent barrier", "v10 = icmp ult [v1|v2], v90; brif v10, block1, block2; block1:; !call fn2(); jump block2; block2:; !call fn2()"],
    ["readonly load's memory changes", "store v81, v5; !v10 = load.i32 [readonly|] v5; v11 = iadd v10, v90; !store v11, v5"],
];

fn twins(text: &str) -> [String; 2] {
    let (before, rest) = text.split_once('[').unwrap();
    let (choice, after) = rest.split_once(']').unwrap();
    <[_; 2]>::from(choice.split_once('|').unwrap()).map(|part| [before, part, after].concat())
}

#[track_caller]
fn assert_names_lines(report: &str, file: &str, text: &str, is_marked: impl Fn(&str) -> bool) {
    let marked: Vec<_> = (1..).zip(text.lines()).filter(|(_, line)| is_marked(line)).collect();
    assert!(!marked.is_empty());
    for (number, line) in marked {
        let prefix = format!("{file}:");
        let mut places = report.split(&prefix).skip(1);
        let is_it = |rest: &str| rest.split([':', ',', '\n']).next() == Some(&number.to_string());
        assert!(places.any(is_it), "line {number} is missing:\n{line}\n{report}");
    }
}

#[test]
fn mistakes_in_clif_are_found_at_their_lines() {
    let folder = Folder::new();
    for (index, [summary, body]) in CLIF.iter().enumerate() {
        let kernel = |body: String| format!("{START}{}\nreturn\n}}", body.replace("; ", "\n"));
        let [broken, mended] = twins(body).map(kernel);
        let buffer = if body.starts_with("[|store") { "uninit" } else { "range" };
        let target = ["gfx1100", "gfx942", "gfx1201"][index % 3];
        for level in ["-O0", "-O2"] {
            let run =
                format!("run k.clif {LAUNCH} {level} --target {target} --arg {buffer}:u32:256");
            folder.write("k.clif", broken.replace("\n!", "\n"));
            let report = folder.expect(1, &run);
            assert!(report.contains(summary), "{body}\n{report}");
            assert_names_lines(&report, "k.clif", &broken, |line| line.starts_with('!'));
            folder.write("k.clif", mended.replace("\n!", "\n"));
            folder.expect(0, &run);
        }
    }
}

#[test]
fn a_write_through_a_readonly_argument_is_found() {
    let folder = Folder::new();
    let text = format!("{START}store v81, v5\nreturn\n}}");
    folder.write("k.clif", text.replace("name=out", "name=out readonly"));
    let report = folder.expect(1, &format!("run k.clif {LAUNCH} --arg zeros:u32:256"));
    assert!(
        report.contains("found 1 mistake\nbroken promise: argument `out` is readonly"),
        "{report}"
    );
    assert_names_lines(&report, "k.clif", &text, |line| line.starts_with("store"));
}

#[test]
fn one_buffer_for_a_noalias_argument_and_another_is_found() {
    let folder = Folder::new();
    let start = START.replace("name=out", "name=out noalias\n;! arg 1 pointer");
    let start = start.replace("%k(i64)", "%k(i64, i64)");
    let body = "v10 = iadd v9, v4\nv11 = load.i32 v10\nv12 = iadd v11, v90\nstore v12, v5";
    let text = format!("{}{body}\nreturn\n}}", start.replace("v0: i64", "v0: i64, v9: i64"));
    folder.write("k.clif", &text);
    for level in ["-O0", "-O2"] {
        let run = format!("run k.clif {LAUNCH} {level} --arg range:u32:256 --arg");
        let report = folder.expect(1, &format!("{run} alias:0"));
        assert!(report.contains("`out` is noalias"), "{report}");
        let is_access = |line: &str| line.contains("load") || line.contains("store");
        assert_names_lines(&report, "k.clif", &text, is_access);
        folder.expect(0, &format!("{run} range:u32:256"));
        folder.expect_text(1, &format!("{run} alias:1"), "an earlier argument that is a buffer");
    }
}

#[test]
fn code_without_sites_is_checked_too() {
    let folder = Folder::new();
    folder.write("k.clif", format!("{START}store v2, v0\nreturn\n}}"));
    folder.expect(0, "compile k.clif --target gfx942");
    folder.expect_text(1, &format!("run k.hsaco {LAUNCH} --arg buf:u32:7"), "write at k+0x");
}

#[test]
#[ignore = "needs clang-22"]
fn mistakes_in_c_are_found_at_their_lines() {
    let (folder, source) = (Folder::new(), include_str!("mistakes.cl"));
    folder.write("mistakes.cl", source);
    let kernels = source.split("kernel void ").skip(1).map(|rest| rest.split('(').next().unwrap());
    for (level, target) in [("-O0", "gfx1100"), ("-O2", "gfx942")] {
        for mended in [0, 1] {
            folder.tool(&format!(
                "clang-22 -x cl -cl-std=CL2.0 --target=amdgcn-amd-amdhsa -mcpu={target} -nogpulib -g {level} \
                 -DMENDED={mended} -S -emit-llvm mistakes.cl -o k.ll"
            ));
            for kernel in kernels.clone() {
                let buffers = match kernel {
                    "unwritten_buffer" => "uninit:u32:256",
                    "restricted" | "changed_constant" => "range:u32:256 --arg alias:0",
                    _ => "range:u32:256",
                };
                let run = format!(
                    "run k.ll {LAUNCH} --target {target} --kernel {kernel} --arg {buffers}"
                );
                let report = folder.expect(1 - mended, &run);
                if mended == 0 {
                    let is_marked = |line: &str| line.ends_with(&format!("// {kernel}"));
                    assert_names_lines(&report, "mistakes.cl", source, is_marked);
                }
            }
        }
    }
}
