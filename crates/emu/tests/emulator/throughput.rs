//! The throughput model, on a few instructions at a time.

use amdgpu_isa::{Inst, Op, Operand};

use crate::kernel::{Kernel, constant, control, gpu, set, store, vgpr, wait_for_scalars};

const ALL_LDS: u32 = 65536;

fn cycles(kernel: &mut Kernel) -> f64 {
    kernel.launch.throughput = true;
    kernel.run().unwrap().1.throughput_cycles.unwrap() as f64
}

/// The cycles that a SIMD spends on each repetition of `body` by one wave. A workgroup gives each
/// SIMD a wave, and takes `lds_bytes`.
fn each(name: &str, lds_bytes: u32, body: &[Inst]) -> f64 {
    let with = |repeats: usize| {
        let mut kernel = Kernel::new(gpu(name), &body.repeat(repeats));
        (kernel.spec.lds_bytes, kernel.spec.vgprs) = (lds_bytes, 32);
        cycles(&mut kernel.work_items(4 * gpu(name).wave_size()))
    };
    ((with(400) - with(200)) / 200.0).round()
}

fn add(result: u8, source: Operand) -> Inst {
    Inst::new(Op::v_add_f32, &[vgpr(result)], &[source, vgpr(result)])
}

const FOR_LAST_RESULT: i32 = 1;

#[test]
fn it_is_not_worked_out_unless_asked_for() {
    assert_eq!(Kernel::new(gpu("gfx1100"), &[]).run().unwrap().1.throughput_cycles, None);
}

#[test]
fn other_waves_hide_a_dependence_only_if_it_is_hinted() {
    let chain = [control(Op::s_delay_alu, FOR_LAST_RESULT), add(2, vgpr(1))];
    assert_eq!(each("gfx1100", 0, &chain), 1.0);
    assert_eq!(each("gfx1100", 0, &chain[1..]), 5.0);
    assert_eq!(each("gfx1030", 0, &chain[1..]), 1.0);
    // Two waves are too few.
    assert_eq!(each("gfx1100", ALL_LDS, &chain.repeat(2)), 5.0);
}

#[test]
fn each_unit_has_its_rate() {
    let reciprocal = Inst::new(Op::v_rcp_f32, &[vgpr(2)], &[vgpr(1)]);
    let (moves, scalar) = (set(vgpr(3), vgpr(1)), set(Operand::sgprs(4, 1), constant(1)));
    assert_eq!(each("gfx1100", 0, &[moves, scalar]), 1.0);
    assert_eq!(each("gfx1100", 0, &[reciprocal, moves, moves, moves]), 4.0);
    assert_eq!(each("gfx942", 0, &[reciprocal, moves, scalar]), 20.0);
    // A lone wave cannot use two units at once.
    assert_eq!(each("gfx942", ALL_LDS, &[reciprocal, moves, scalar]), 24.0);
}

#[test]
fn arithmetic_runs_in_the_shadow_of_an_mfma() {
    let (sums, factor) = (Operand::vgprs(8, 4), Operand::vgprs(4, 2));
    let mfma = Inst::new(Op::v_mfma_f32_16x16x16_f16, &[sums], &[factor, factor, sums]);
    let moves = set(vgpr(3), vgpr(1));
    assert_eq!(each("gfx942", ALL_LDS, &[mfma, moves, moves]), 16.0);
    assert_eq!(each("gfx942", ALL_LDS, &[mfma, moves, moves, moves]), 20.0);
    assert_eq!(each("gfx90a", ALL_LDS, &[mfma]), 32.0);
}

#[test]
fn a_large_launch_is_sampled_and_scaled() {
    let mut kernel = Kernel::new(gpu("gfx942"), &[add(2, vgpr(1)); 100]).work_items(256);
    let one = cycles(&mut kernel);
    kernel.launch.grid = [25, 4, 1];
    assert!((cycles(&mut kernel) / one / 100.0 - 1.0).abs() < 0.02);
}

/// tinygrad's `gemm` trace of a gfx1100 ends with a sum of 16 values in LDS, by one lane. From its
/// first load to its store it takes 191 cycles.
#[test]
fn a_sum_in_lds_takes_about_as_long_as_it_did_on_a_gpu() {
    let gpu = gpu("gfx1100");
    let load = |first, offset| {
        Inst::new(Op::ds_load_b128, &[Operand::vgprs(first, 4)], &[vgpr(1)]).with_imm(offset)
    };
    let sum = |first: u8, outstanding| {
        let hinted = |at| [control(Op::s_delay_alu, FOR_LAST_RESULT), add(0, vgpr(at))];
        let additions = (first..first + 4).flat_map(hinted);
        std::iter::once(wait_for_scalars(gpu, outstanding)).chain(additions).collect()
    };
    let first_loads = vec![load(2, 0), load(6, 16)];
    let body = [first_loads, sum(2, 1), vec![load(2, 32)], sum(6, 1), vec![load(6, 48)], sum(2, 1)];
    let lifetime = |body: &[Inst]| {
        let mut kernel = Kernel::new(gpu, &[body, &[store(0)]].concat());
        (kernel.spec.lds_bytes, kernel.spec.vgprs) = (ALL_LDS, 16);
        2.0 * cycles(&mut kernel)
    };
    let modelled = lifetime(&[body.concat(), sum(6, 0)].concat()) - lifetime(&[]);
    assert!((modelled / 191.0 - 1.0).abs() < 0.15, "{modelled}");
}
