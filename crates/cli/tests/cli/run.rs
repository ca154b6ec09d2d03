use crate::{Folder, SCALE};

const SHAPE: &str = "--grid 1 --block 3";

fn bytes(values: [f32; 3]) -> Vec<u8> {
    values.map(f32::to_le_bytes).concat()
}

#[test]
fn typed_buffers_are_printed() {
    let folder = Folder::new();
    let run =
        |buffer| folder.expect(0, &format!("run scale.clif {SHAPE} --arg {buffer} --arg f32:-1.5"));
    assert_eq!(run("buf:f32:1,2,0.5,7"), "values: -1.5 -3 -0.75 7\n");
    assert_eq!(run("range:f32:3"), "values: -0 -1.5 -3\n");
    assert_eq!(run("zeros:u32:3"), "values: 2147483648 2147483648 2147483648\n");
}

#[test]
fn a_code_object_runs_on_its_own_gpu_and_files_come_back() {
    let folder = Folder::new();
    folder.expect(0, "compile scale.clif --target gfx90a:xnack-");
    folder.write("data", bytes([1.0, 2.0, 3.0]));
    folder.expect(0, &format!("run scale.hsaco {SHAPE} --arg in:data --arg f32:5"));
    folder.expect(
        0,
        &format!("run scale.hsaco {SHAPE} --arg inout:data --arg f32:2 --stats stats.json"),
    );
    assert_eq!(folder.read("data"), bytes([2.0, 4.0, 6.0]));
    let stats: serde_json::Value = serde_json::from_slice(&folder.read("stats.json")).unwrap();
    assert_eq!(stats["target"], "gfx90a:xnack-");
    let [instructions, cycles] = ["instructions", "cycles"].map(|key| stats[key].as_u64().unwrap());
    assert!(4 < instructions && instructions < cycles);
    assert!((1..cycles).contains(&stats["throughput_cycles"].as_u64().unwrap()));
    folder.expect_text(
        1,
        &format!("run scale.hsaco --target gfx1100 {SHAPE}"),
        "is for gfx90a:xnack-",
    );
}

#[test]
fn npy_files_keep_their_header() {
    let folder = Folder::new();
    folder.expect(0, &format!("run scale.clif {SHAPE} --arg out:data.npy:1x3xf32 --arg f32:1"));
    let header = folder.read("data.npy").strip_suffix(&[0; 12]).unwrap().to_vec();
    assert!(
        header[10..].starts_with(b"{'descr': '<f4', 'fortran_order': False, 'shape': (1, 3, ), }")
    );
    folder.write("data.npy", [header.clone(), bytes([1.0, 2.0, 3.0])].concat());
    folder.expect(0, &format!("run scale.clif {SHAPE} --arg inout:data.npy --arg f32:3"));
    assert_eq!(folder.read("data.npy"), [header, bytes([3.0, 6.0, 9.0])].concat());
}

#[test]
fn llvm_ir_runs_and_a_buffer_suits_a_plain_integer() {
    let folder = Folder::new();
    folder.write(
        "two.ll",
        "define amdgpu_kernel void @idle() { ret void }
         define amdgpu_kernel void @set(i64 %address) {
           %pointer = inttoptr i64 %address to ptr addrspace(1)
           store i16 -7, ptr addrspace(1) %pointer
           ret void
         }",
    );
    folder.expect_text(1, &format!("run two.ll {SHAPE}"), "`--kernel`: idle, set");
    folder.expect_text(
        0,
        &format!("run two.ll --kernel set {SHAPE} --arg zeros:i16:2"),
        ": -7 0\n",
    );
}

#[test]
fn untidy_text_gives_the_same_result() {
    let folder = Folder::new();
    let untidy = SCALE.trim_end().replace('\n', "\r\n").replace("    ", "\t");
    folder.write("untidy.clif", [b"\xef\xbb\xbf; caf\xe9\r\n", untidy.as_bytes()].concat());
    let printed =
        folder.expect(0, &format!("run untidy.clif {SHAPE} --arg range:f32:3 --arg f32:2"));
    assert_eq!(printed, "values: 0 2 4\n");
}

#[test]
fn mistakes_name_their_cause() {
    let folder = Folder::new();
    for (status, arguments, cause) in [
        (1, "--arg zeros:f32:3", "it takes 2 arguments, not 1"),
        (1, "--arg zeros:f32:3 --arg f64:1", "argument 1 takes 4 bytes, not 8"),
        (1, "--arg zeros:f32:3 --arg zeros:f32:1", "argument 1 is no address"),
        (1, "--arg out:never:8 --arg f32:1", "lane 2"),
        (1, "--arg zeros:f32:3 --arg f32:1 --lds 70000", "70000 bytes of LDS"),
        (1, "--arg zeros:f32:99999999999999 --arg f32:1", "cannot allocate"),
        (2, "--arg u8:256", "`256` is not a value of type u8"),
        (2, "--arg 7", "buf:TYPE:"),
    ] {
        folder.expect_text(status, &format!("run scale.clif {SHAPE} {arguments}"), cause);
    }
    assert!(!folder.0.path().join("never").exists());
    folder.expect_text(2, "run scale.clif --grid 0 --block 1", "from 1 to");
    folder.expect_text(1, "run scale.clif --grid 1 --block 32,33", "not 1056");
}
