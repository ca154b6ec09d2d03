//! LLVM's code for `arithmetic.c` must give on the emulator what the same C gives on the host.

use std::collections::BTreeMap;
use std::process::Command;

use amdgpu_isa::Gpu;
use cranelift_amdgpu_emu::{Device, Launch};

use crate::llvm;

const CASES: usize = 2048;
/// The uniform kernels take a wave for each case, so they get fewer.
const UNIFORM_CASES: usize = 256;
/// As in the C.
const MAX_RESULTS: usize = 128;

/// A float with an exponent and a mantissa that are each likely to be extreme.
fn awkward_float(random: &mut fastrand::Rng, bits: u32, mantissa_bits: u32) -> u64 {
    let (top, ones) = ((1 << (bits - mantissa_bits - 1)) - 1, (1 << mantissa_bits) - 1);
    let near = random.u64(..4);
    let exponents = [0, near, top, top - near, top / 2 + near, top / 2 - near, random.u64(..top)];
    let mantissas = [0, near, ones - near, random.u64(..ones), random.u64(..ones)];
    let fields =
        random.choice(exponents).unwrap() << mantissa_bits | random.choice(mantissas).unwrap();
    random.u64(..2) << (bits - 1) | fields
}

fn awkward_case(random: &mut fastrand::Rng) -> [u64; 3] {
    let kind = random.u32(..8);
    [(); 3].map(|()| match kind {
        0 => random.u64(..),
        1 => (random.i64(..) >> random.u32(..64)) as u64,
        2 => (1u64 << random.choice([0, 7, 8, 15, 16, 31, 32, 63]).unwrap())
            .wrapping_sub(random.u64(..3)),
        3 => (0..4).fold(0, |all, _| all << 16 | awkward_float(random, 16, 10)),
        4 | 5 => awkward_float(random, 32, 23) << 32 | awkward_float(random, 32, 23),
        _ => awkward_float(random, 64, 52),
    })
}

fn host_output(inputs: &[u8]) -> String {
    let directory = tempfile::tempdir().unwrap();
    let (file, program) = (directory.path().join("inputs"), directory.path().join("host"));
    std::fs::write(&file, inputs).unwrap();
    llvm::output(
        llvm::clang("arithmetic.c", &program)
            .arg(format!("-DINPUTS={file:?}"))
            .args(["-O0", "-lm"]),
    );
    String::from_utf8(llvm::output(&mut Command::new(program))).unwrap()
}

/// For each case, the values and their expressions.
type Expected<'text> = Vec<Vec<(u64, &'text str)>>;

fn parse_group(text: &str) -> (&str, Expected<'_>) {
    fn parse_line(line: &str) -> (u64, &str) {
        let (value, expression) = line.split_once(' ').unwrap();
        (u64::from_str_radix(value, 16).unwrap(), expression)
    }
    let (name, cases) = text.split_once('\n').unwrap();
    (
        name,
        cases
            .split_terminator("next\n")
            .map(|case| case.lines().map(parse_line).collect())
            .collect(),
    )
}

#[test]
#[ignore = "needs LLVM 22"]
fn agrees_with_the_host() {
    let mut random = fastrand::Rng::with_seed(1);
    let cases: Vec<_> = (0..CASES).map(|_| awkward_case(&mut random)).collect();
    let inputs: Vec<u8> = cases.as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect();
    let host = host_output(&inputs);
    let groups: Vec<_> = host.split("group ").skip(1).map(parse_group).collect();
    // The first failure of each expression.
    let mut failures = BTreeMap::new();
    for gpu in Gpu::representatives() {
        let mut device = Device::new(gpu);
        let module = device.load(&llvm::code_object("arithmetic.c", gpu)).unwrap();
        assert_eq!(module.object().kernels.len(), 2 * groups.len());
        let mut results = vec![0; CASES * MAX_RESULTS * 8];
        let buffers = [&inputs, &results].map(|bytes| device.upload(bytes).unwrap());
        let arguments = [&buffers[0].to_le_bytes()[..], &buffers[1].to_le_bytes()];
        for (group, expected) in &groups {
            for (suffix, count, block) in [("divergent", CASES, 64), ("uniform", UNIFORM_CASES, 1)]
            {
                let kernel = format!("{group}_{suffix}");
                let launch = Launch::new([count as u32 / block, 1, 1], [block, 1, 1], &arguments);
                if let Err(error) = device.launch(&module, &kernel, &launch) {
                    failures.insert(format!("{gpu} {kernel}"), error.to_string());
                    continue;
                }
                device.read(buffers[1], &mut results).unwrap();
                let actual = results.as_chunks().0.chunks(MAX_RESULTS);
                for ((case, expected), actual) in cases.iter().zip(&expected[..count]).zip(actual) {
                    for (&(expected, expression), &actual) in expected.iter().zip(actual) {
                        let actual = u64::from_le_bytes(actual);
                        if actual != expected {
                            let report =
                                || format!("{actual:#x}, not {expected:#x}, for {case:x?}");
                            failures
                                .entry(format!("{kernel} {expression} {gpu}"))
                                .or_insert_with(report);
                        }
                    }
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
