//! LLVM's code for `cooperation.c`: IDs, barriers, atomics, address spaces, shuffles and matrices.

use std::sync::LazyLock;

use amdgpu_isa::Gpu;
use cranelift_amdgpu_emu::{Device, Error, FaultKind, Launch};

use crate::llvm;

const BLOCK: usize = 128;

static OBJECTS: LazyLock<Vec<(Gpu, Vec<u8>)>> = LazyLock::new(|| {
    Gpu::representatives().map(|gpu| (gpu, llvm::code_object("cooperation.c", gpu))).collect()
});

static INPUT: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let mut random = fastrand::Rng::with_seed(2);
    (0..512).map(|_| random.u32(..)).collect()
});

fn run(
    gpu: Gpu,
    kernel: &str,
    grid: [u32; 3],
    block: [u32; 3],
    words: usize,
) -> Result<Vec<u32>, Error> {
    let mut device = Device::new(gpu);
    let module =
        device.load(&OBJECTS.iter().find(|(built_for, _)| *built_for == gpu).unwrap().1)?;
    let input: Vec<u8> = INPUT.iter().flat_map(|word| word.to_le_bytes()).collect();
    let mut output = vec![0; words * 4];
    let buffers = [device.upload(&input)?, device.upload(&output)?];
    let arguments = [&buffers[0].to_le_bytes()[..], &buffers[1].to_le_bytes()];
    device.launch(&module, kernel, &Launch::new(grid, block, &arguments))?;
    device.read(buffers[1], &mut output)?;
    Ok(output.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect())
}

fn check_shape(gpu: Gpu, kernel: &str, grid: [u32; 3], block: [u32; 3], expected: &[u32]) {
    let actual = run(gpu, kernel, grid, block, expected.len());
    assert_eq!(actual.unwrap_or_else(|error| panic!("{gpu}: {error}")), expected, "{gpu}");
}

/// One workgroup must give `expected` on every GPU.
fn check(kernel: &str, expected: impl IntoIterator<Item = u32>) {
    let expected: Vec<_> = expected.into_iter().collect();
    for gpu in Gpu::representatives() {
        check_shape(gpu, kernel, [1; 3], [BLOCK as u32, 1, 1], &expected);
    }
}

fn check_fault(kernel: &str, kind: FaultKind) {
    for gpu in Gpu::representatives() {
        let error = run(gpu, kernel, [1; 3], [BLOCK as u32, 1, 1], BLOCK).unwrap_err();
        assert_eq!(error.fault_kind(), Some(kind), "{gpu}: {error}");
    }
}

fn sum(words: &[u32]) -> u32 {
    words.iter().fold(0, |sum, &word| sum.wrapping_add(word))
}

#[test]
#[ignore = "needs LLVM 22"]
fn ids_and_sizes_in_three_dimensions() {
    let id = |index: u32| (index / 150) << 16 | (index / 10 % 15) << 8 | (index % 10);
    let expected: Vec<_> = (0..10 * 15 * 12).map(id).collect();
    for gpu in Gpu::representatives() {
        check_shape(gpu, "identify", [2, 3, 4], [5, 5, 3], &expected);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn barriers_order_lds() {
    let sums: Vec<_> = INPUT.chunks(BLOCK).map(sum).collect();
    for gpu in Gpu::representatives() {
        check_shape(gpu, "reduce", [4, 1, 1], [BLOCK as u32, 1, 1], &sums);
    }
    check("reverse_bytes", INPUT[..BLOCK].iter().rev().map(|&word| word as i8 as u32));
    check_fault("reverse_without_barrier", FaultKind::Race);
}

#[test]
#[ignore = "needs LLVM 22"]
fn atomics() {
    let values = &INPUT[..BLOCK];
    let wide_sum: u64 = values.iter().map(|&value| u64::from(value) << 8).sum();
    let results = [
        sum(values),
        sum(values).wrapping_neg(),
        values.iter().fold(0, |all, value| all ^ value),
        *values.iter().max().unwrap(),
        values.iter().fold(0, |all, value| all | 1 << (value % 19)),
        sum(values),
        wide_sum as u32,
        (wide_sum >> 32) as u32,
        values.iter().map(|&value| value as i32).min().unwrap() as u32,
        u32::MAX,
    ];
    let float_sum = values.iter().map(|value| value % 100).sum::<u32>() as f32;
    check("atomics", [&results[..], &results, &[float_sum.to_bits(), 0x2020_2020, 8, 2]].concat());
}

#[test]
#[ignore = "needs LLVM 22"]
fn a_spinning_wave_lets_others_run() {
    check("hand_over", [INPUT[0]]);
}

#[test]
#[ignore = "needs LLVM 22"]
fn flat_pointers_scratch_and_calls() {
    let primes = [2, 3, 5, 7, 11, 13, 17, 19];
    let old = |item: usize, value: u32| {
        [value % 100 * primes[item % 8], item as u32, 0][value as usize % 3]
    };
    check("flat", (0..BLOCK).map(|item| old(item, INPUT[item]).wrapping_add(INPUT[item])));
}

#[test]
#[ignore = "needs LLVM 22"]
fn indexed_registers() {
    let entry = |item: usize, index: u32| match index % 16 {
        replaced if replaced == INPUT[64] % 16 => 7,
        index => INPUT[item % 4 * 16 + index as usize],
    };
    let result = |item| entry(item, INPUT[65]).wrapping_add(entry(item, INPUT[64 + item % 2]));
    check("index_registers", (0..BLOCK).map(result));
}

#[test]
#[ignore = "needs LLVM 22"]
fn shuffles() {
    for gpu in Gpu::representatives() {
        let size = gpu.wave_size() as usize;
        let results = |item: usize| {
            let (wave, lane) = (&INPUT[item / size * size..][..size], item % size);
            [
                wave[(lane + 5) % size],
                wave[(lane + size - 5) % size],
                wave[lane ^ 9],
                wave[17],
                wave.iter().map(|value| value & 1).sum(),
                if lane % 16 >= 3 { wave[lane - 3] } else { 99 },
                wave[lane].wrapping_add(if lane % 16 < 14 { wave[lane + 2] } else { 0 }),
                if lane % 32 < 8 { wave[lane ^ 3] } else { 99 },
                if lane % 8 > 2 { wave[3] } else { 0 },
            ]
        };
        let expected: Vec<_> = (0..BLOCK).flat_map(results).collect();
        check_shape(gpu, "shuffles", [1; 3], [BLOCK as u32, 1, 1], &expected);
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn matrix_products() {
    let term = |line: usize, at: usize| INPUT[line * 16 + at] % 16;
    let element = |index: usize| -> u32 {
        1 + (0..16).map(|at| term(index / 16, at) * term(16 + index % 16, at)).sum::<u32>()
    };
    check("matrix", (0..256).map(element));
    check("other_matrix", (0..256).map(element));
}

#[test]
#[ignore = "needs LLVM 22"]
fn traps() {
    check_fault("trap_if_odd", FaultKind::Trap);
}
