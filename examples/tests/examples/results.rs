//! Every example on every GPU, at both optimisation levels. The host computes what is expected.
//!
//! The ignored test does the same on this machine's real GPU.

use amdgpu_isa::Gpu;
use cranelift_amdgpu::OptLevel;
use cranelift_amdgpu_runtime::{Arg, Buffer, Device, Launch};
use half::f16;

use crate::{LEVELS, compile, matrix_example};

struct Bench {
    device: Device,
    gpu: Gpu,
    level: OptLevel,
}

impl Bench {
    fn run(&self, example: &str, grid: [u32; 2], block: [u32; 2], arguments: &[Arg]) {
        let program = self.device.load(&compile(example, self.gpu, self.level)).unwrap();
        let launch = Launch::new([grid[0], grid[1], 1], [block[0], block[1], 1]);
        let outcome = program.kernel(example).unwrap().run(&launch, arguments);
        outcome.unwrap_or_else(|error| panic!("{self}: {error}"));
    }

    fn upload(&self, values: &[f32]) -> Buffer {
        self.device
            .upload(&values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())
            .unwrap()
    }

    fn zeros(&self, dwords: usize) -> Buffer {
        self.device.allocate(4 * dwords as u64).unwrap()
    }
}

impl std::fmt::Display for Bench {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} at {:?}", self.gpu, self.level)
    }
}

fn dwords(buffer: &Buffer) -> Vec<u32> {
    buffer.to_vec().unwrap().as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect()
}

fn floats(buffer: &Buffer) -> Vec<f32> {
    dwords(buffer).into_iter().map(f32::from_bits).collect()
}

fn random_floats(seed: u64, count: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| random.f32() * 20.0 - 10.0).collect()
}

/// Sums and products of these are exact, in any order.
fn small_integers(seed: u64, count: usize) -> Vec<f32> {
    random_floats(seed, count).into_iter().map(f32::round).collect()
}

fn saxpy(bench: &Bench) {
    let (x, y) = (random_floats(1, 150), random_floats(2, 150));
    let (x_buffer, y_buffer) = (bench.upload(&x), bench.upload(&y));
    let arguments = [150_u32.into(), 0.3_f32.into(), (&x_buffer).into(), (&y_buffer).into()];
    bench.run("saxpy", [3, 1], [96, 1], &arguments);
    let expected: Vec<_> = x.iter().zip(&y).map(|(&x, &y)| 0.3_f32.mul_add(x, y)).collect();
    assert_eq!(floats(&y_buffer), expected, "{bench}");
}

fn reduction(bench: &Bench) {
    let values = small_integers(3, 600);
    let (input, sums) = (bench.upload(&values), bench.zeros(3));
    bench.run("reduction", [3, 1], [256, 1], &[600_u32.into(), (&input).into(), (&sums).into()]);
    let expected: Vec<f32> = values.chunks(256).map(|chunk| chunk.iter().sum()).collect();
    assert_eq!(floats(&sums), expected, "{bench}");
}

fn histogram(bench: &Bench) {
    let mut random = fastrand::Rng::with_seed(4);
    let data: Vec<u8> = (0..1500).map(|_| random.u8(..) & random.u8(..)).collect();
    let (input, bins) = (bench.device.upload(&data).unwrap(), bench.zeros(256));
    bench.run("histogram", [2, 1], [256, 1], &[1500_u32.into(), (&input).into(), (&bins).into()]);
    let mut expected = [0; 256];
    data.iter().for_each(|&byte| expected[usize::from(byte)] += 1);
    assert_eq!(dwords(&bins), expected, "{bench}");
}

/// The side of the matrices.
const SIDE: usize = 32;

/// `left` times the matrix whose elements `right(row, column)` gives.
fn product(left: &[f32], right: impl Fn(usize, usize) -> f32) -> Vec<f32> {
    let element = |row: usize, column| {
        (0..SIDE)
            .fold(0.0, |sum, step: usize| left[row * SIDE + step].mul_add(right(step, column), sum))
    };
    (0..SIDE * SIDE).map(|index| element(index / SIDE, index % SIDE)).collect()
}

fn matmul(bench: &Bench) {
    let (left, right) = (random_floats(5, SIDE * SIDE), random_floats(6, SIDE * SIDE));
    let buffers = [bench.upload(&left), bench.upload(&right), bench.zeros(SIDE * SIDE)];
    let arguments: Vec<Arg> =
        [(SIDE as u32).into()].into_iter().chain(buffers.iter().map(Arg::from)).collect();
    bench.run("matmul", [2, 2], [16, 16], &arguments);
    let expected = product(&left, |row, column| right[row * SIDE + column]);
    assert_eq!(floats(&buffers[2]), expected, "{bench}");
}

fn matrix_instructions(bench: &Bench) {
    let Some(example) = matrix_example(bench.gpu) else { return };
    let upload_halves = |values: &[f32]| {
        let bytes: Vec<_> =
            values.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect();
        bench.device.upload(&bytes).unwrap()
    };
    let (left, right) = (small_integers(7, SIDE * SIDE), small_integers(8, SIDE * SIDE));
    let buffers = [upload_halves(&left), upload_halves(&right), bench.zeros(SIDE * SIDE)];
    let arguments: Vec<Arg> =
        [(SIDE as u32).into()].into_iter().chain(buffers.iter().map(Arg::from)).collect();
    bench.run(example, [2, 2], [bench.gpu.wave_size(), 1], &arguments);
    let expected = product(&left, |row, column| right[column * SIDE + row]);
    assert_eq!(floats(&buffers[2]), expected, "{bench}");
}

fn mandelbrot(bench: &Bench) {
    let (width, height, scale, limit) = (30_u32, 21_u32, 0.1_f32, 40_u32);
    let steps = |pixel: u32| {
        let c_real = ((pixel % width) as f32).mul_add(scale, -2.0);
        let c_imaginary = ((pixel / width) as f32).mul_add(scale, -1.25);
        let next = |&(real, imaginary): &(f32, f32)| {
            Some((
                real * real - imaginary * imaginary + c_real,
                (real + real).mul_add(imaginary, c_imaginary),
            ))
        };
        let orbit = std::iter::successors(Some((0.0, 0.0)), next).take(limit as usize);
        orbit.take_while(|(real, imaginary)| real * real + imaginary * imaginary <= 4.0).count()
            as u32
    };
    let image = bench.zeros((width * height) as usize);
    let arguments = [width.into(), height.into(), scale.into(), limit.into(), (&image).into()];
    bench.run("mandelbrot", [2, 3], [16, 8], &arguments);
    assert_eq!(dwords(&image), (0..width * height).map(steps).collect::<Vec<_>>(), "{bench}");
}

fn softmax(bench: &Bench) {
    // Rows that are shorter than a wave, and longer.
    for length in [20, 100] {
        let values = random_floats(9, 3 * length);
        let (input, output) = (bench.upload(&values), bench.zeros(values.len()));
        let arguments = [(length as u32).into(), (&input).into(), (&output).into()];
        bench.run("softmax", [3, 1], [bench.gpu.wave_size(), 1], &arguments);
        for (row, results) in values.chunks(length).zip(floats(&output).chunks(length)) {
            let sum: f64 = row.iter().map(|&value| f64::from(value).exp()).sum();
            for (&value, &actual) in row.iter().zip(results) {
                let ratio = f64::from(actual) / (f64::from(value).exp() / sum);
                assert!((ratio - 1.0).abs() < 1e-5, "{bench}: {actual} for {value}");
            }
        }
    }
}

macro_rules! check_examples {
    ($($example:ident),*) => {
        mod emulated {
            $(#[test] fn $example() { super::on_every_emulator(super::$example) })*
        }

        const CHECKS: &[fn(&Bench)] = &[$($example),*];
    };
}

check_examples!(saxpy, reduction, histogram, matmul, matrix_instructions, mandelbrot, softmax);

fn on_device(device: &Device, check: fn(&Bench)) {
    for level in LEVELS {
        check(&Bench { device: device.clone(), gpu: device.target().parse().unwrap(), level });
    }
}

fn on_every_emulator(check: fn(&Bench)) {
    Gpu::all().for_each(|gpu| on_device(&Device::emulator(gpu.name()).unwrap(), check));
}

#[test]
#[ignore = "needs an AMD GPU"]
fn on_a_real_gpu() {
    let device = Device::gpu(0).unwrap();
    CHECKS.iter().for_each(|&check| on_device(&device, check));
}
