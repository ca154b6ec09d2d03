//! What a kernel learns of its launch, and how it ends one.

use amdgpu_emu::{Device, Error, FaultKind, Launch};
use cranelift_amdgpu::{Compiler, Module, Options};

use crate::GPUS;

/// Runs a kernel whose argument is a buffer of `words` zeros, and returns what they become.
fn run(gpu: &str, text: &str, shape: Launch, words: usize) -> Result<Vec<u32>, Error> {
    let mut compiler = Compiler::new(gpu.parse().unwrap(), Options::new());
    let object = compiler.compile(&Module::parse(text).unwrap()).unwrap();
    let mut device = Device::new(gpu.parse().unwrap());
    let (module, mut bytes) = (device.load(object.bytes())?, vec![0; 4 * words]);
    let buffer = device.upload(&bytes)?;
    device.launch(&module, "test", &Launch { arguments: &[&buffer.to_le_bytes()], ..shape })?;
    device.read(buffer, &mut bytes)?;
    Ok(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

#[test]
fn ids_and_sizes_in_three_dimensions() {
    let (grid, block) = ([2, 3, 4], [5, 6, 7]);
    let items = 2 * 3 * 4 * 5 * 6 * 7;
    let mut expected = vec![("dynamic_lds_size".to_owned(), 512 * items)];
    for (axis, (groups, size)) in ["x", "y", "z"].into_iter().zip(grid.into_iter().zip(block)) {
        expected.extend([
            (format!("workitem_id_{axis}"), items * (size - 1) / 2),
            (format!("workgroup_id_{axis}"), items * (groups - 1) / 2),
            (format!("workgroup_size_{axis}"), items * size),
            (format!("workgroup_count_{axis}"), items * groups),
        ]);
    }
    for gpu in GPUS {
        for (op, sum) in &expected {
            let text = format!(
                "function %test(i64) {{
                     fn0 = %{op}() -> i32
                 block0(v0: i64):
                     v1 = call fn0()
                     v2 = atomic_rmw.i32 add v0, v1
                     return
                 }}"
            );
            let shape = Launch { dynamic_lds: 512, ..Launch::new(grid, block, &[]) };
            assert_eq!(run(gpu, &text, shape, 1).unwrap(), [*sum], "{op} on {gpu}");
        }
    }
}

#[test]
fn one_lane_traps_the_launch() {
    for trap in [
        "debugtrap",
        "trapnz v1, user1",
        "trapz v3, user1",
        "v4 = uadd_overflow_trap v1, v2, user1",
    ] {
        let text = format!(
            "function %test(i64) {{
                 fn0 = %workitem_id_x() -> i32
             block0(v0: i64):
                 v1 = call fn0()
                 v2 = iconst.i32 -40
                 v3 = iadd v1, v2
                 brif v3, block2, block1
             block1:
                 {trap}
                 jump block2
             block2:
                 return
             }}"
        );
        for gpu in GPUS {
            let outcome = |lanes| run(gpu, &text, Launch::new([1; 3], [lanes, 1, 1], &[]), 1);
            assert!(outcome(40).is_ok(), "{trap} on {gpu}");
            assert_eq!(outcome(41).unwrap_err().fault_kind(), Some(FaultKind::Trap), "{trap}");
        }
    }
}
