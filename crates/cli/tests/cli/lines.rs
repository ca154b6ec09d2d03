//! `-g`: line tables, and all that shows them.

use super::Folder;

const DIVIDE: &str = ";! arg 0 pointer name=out
function %divide(i64, i32) {
    fn0 = %workitem_id_x() -> i32
block0(v0: i64, v1: i32):
    v2 = call fn0()
    v3 = udiv v2, v1
    v4 = uextend.i64 v2
    v5 = iadd v0, v4
    @0064 istore8 v3, v5
    return
}";

/// `store` is inlined into the kernel.
const INLINED: &str = r#"define amdgpu_kernel void @k(ptr addrspace(1) %out) !dbg !3 {
  store i32 1, ptr addrspace(1) %out, !dbg !5
  ret void, !dbg !6
}
!1 = !DIFile(filename: "caf\C3\A9.c", directory: "/src")
!2 = distinct !DISubprogram(name: "store", scope: !1, file: !1, line: 1)
!3 = distinct !DISubprogram(name: "k", scope: !1, file: !1, line: 5)
!4 = distinct !DILocation(line: 7, column: 3, scope: !3)
!5 = !DILocation(line: 2, column: 9, scope: !2, inlinedAt: !4)
!6 = !DILocation(line: 8, column: 1, scope: !3)
"#;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("divide.clif", DIVIDE);
    folder.write("k.ll", INLINED);
    folder
}

#[test]
fn lines_leave_the_code_as_it_is() {
    let folder = folder();
    for file in ["divide.clif", "scale.clif", "k.ll"] {
        let [plain, described] = ["", "-g"].map(|flag| {
            folder.expect(0, &format!("compile {file} --target gfx1100 --emit asm {flag}"))
        });
        let code: Vec<_> = described.lines().filter(|line| !line.starts_with("; ")).collect();
        assert!(described != plain && code == plain.lines().collect::<Vec<_>>(), "{described}");
    }
}

#[test]
fn faults_and_traps_name_their_lines() {
    let (folder, run) = (folder(), "run divide.clif -g --grid 1 --block 4,2 --arg zeros:u8:3");
    let fault = "\n  at divide.clif:100\n  in work-item [3, 0, 0]\n  \
                 the address is 0 bytes past the end of the buffer of argument `out`";
    folder.expect_text(1, &format!("{run} --arg u32:1"), fault);
    for target in ["gfx1100", "gfx942"] {
        folder.expect_text(1, &format!("{run} --arg u32:0 --target {target}"), "at divide.clif:6");
    }
    let inlined = "at /src/café.c:2:9, inlined at /src/café.c:7:3";
    folder.expect_text(1, "run k.ll -g --grid 1 --block 1 --arg zeros:u8:1", inlined);
}

#[test]
fn a_compile_error_names_its_source() {
    let folder = folder();
    folder.write(
        "k.ll",
        INLINED.replace("store i32 1, ptr addrspace(1) %out", "call void @absent()"),
    );
    folder.expect_text(1, "compile k.ll -g --target gfx1100", ", at /src/café.c:2:9, inlined");
}

#[test]
fn a_trace_has_lines_and_results() {
    let run = "run divide.clif --grid 2 --block 4 --arg zeros:u8:4 --arg u32:2 --trace";
    let trace = folder().expect(0, &format!("{run} 1:0"));
    for part in ["; divide.clif:6\n", "=[0, 0, 1, 1]", "s_endpgm"] {
        assert!(trace.contains(part), "{trace}");
    }
    folder().expect_text(1, &format!("{run} 2:0"), "no wave 0 of workgroup [2, 0, 0]");
}

#[test]
fn the_cycles_of_the_lines_add_up() {
    let folder = folder();
    folder.expect(
        0,
        "run divide.clif -g --grid 2 --block 4 --arg zeros:u8:4 --arg u32:2 --stats s.json",
    );
    let stats: serde_json::Value = serde_json::from_slice(&folder.read("s.json")).unwrap();
    let lines = stats["lines"].as_array().unwrap();
    assert_eq!(stats["cycles"], lines.iter().map(|it| it["cycles"].as_u64().unwrap()).sum::<u64>());
    assert!(
        lines.iter().any(|it| it["line"] == 6 && it["instructions"].as_u64() > Some(20)),
        "{stats}"
    );
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_reads_our_lines_and_we_read_its() {
    let folder = folder();
    folder.write("mistakes.cl", include_str!("mistakes.cl"));
    let clang = "clang-22 -x cl -cl-std=CL2.0 --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -g -DMENDED=1";
    folder.tool(&format!("{clang} -O2 -S -emit-llvm mistakes.cl -o mistakes.ll"));
    for file in ["divide.clif", "mistakes.ll", "k.ll"] {
        folder.expect(0, &format!("compile {file} -g --target gfx942 -o ours.hsaco"));
        assert!(folder.tool("llvm-dwarfdump-22 --verify ours.hsaco").contains("No errors."));
    }
    assert!(folder.tool("llvm-objdump-22 -dl ours.hsaco").contains("; /src/café.c:2\n"));

    folder.tool(&format!("{clang} -O2 mistakes.cl -o theirs.hsaco"));
    let run = "run theirs.hsaco --kernel workgroups --grid 2 --block 128 --arg zeros:u32:1";
    folder.expect_text(1, run, "mistakes.cl:13:");
}
