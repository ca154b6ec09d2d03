//! Behaviour that C cannot ask for, with expected values from AMD's manuals.

use amdgpu_isa::{Decoded, Form, Gpu, Inst, Op, Operand};

use crate::kernel::*;

/// Runs `body` with `inputs` in `v2` and up, and returns `v2`.
fn result(gpu: Gpu, inputs: &[u32], body: &[Inst]) -> u32 {
    let inputs = inputs.iter().zip(2..).map(|(&bits, number)| set(vgpr(number), constant(bits)));
    let body: Vec<_> = inputs.chain(body.iter().copied()).chain([store(2)]).collect();
    Kernel::new(gpu, &body).words()[0]
}

fn in_place(op: Op) -> Inst {
    Inst::new(op, &[vgpr(2)], &[vgpr(2), vgpr(3), vgpr(4)][..op.info().srcs.len()])
}

#[test]
fn sixteen_bit_results_keep_the_high_half_except_in_cdnas_older_operations() {
    let inputs = [0xaaaa_0003, 4, 5];
    assert_eq!(result(gpu("gfx1100"), &inputs, &[in_place(Op::v_add_nc_u16)]), 0xaaaa_0007);
    assert_eq!(result(gpu("gfx942"), &inputs, &[in_place(Op::v_add_nc_u16)]), 7);
    assert_eq!(result(gpu("gfx942"), &inputs, &[in_place(Op::v_mad_u16)]), 0xaaaa_0011);
}

#[test]
fn half_loads_keep_the_other_half_only_without_ecc() {
    let half =
        Inst::new(Op::global_load_d16_hi_b16, &[vgpr(2)], &[vgpr(1), vgpr(2), BUFFER]).with_imm(20);
    for (name, expected) in [("gfx1100", 0x5_1234), ("gfx942", 0x5_0000)] {
        assert_eq!(result(gpu(name), &[0x1234], &[half, wait_for_loads(gpu(name), 0)]), expected);
    }
}

#[test]
fn denormals_follow_the_mode_but_not_in_transcendentals() {
    let (gpu, sum) = (gpu("gfx1100"), in_place(Op::v_add_f32));
    assert_eq!(result(gpu, &[1, 2], &[sum]), 3);
    assert_eq!(result(gpu, &[1, 2], &[control(Op::s_denorm_mode, 12), sum]), 0);
    assert_eq!(result(gpu, &[1, 2], &[control(Op::s_denorm_mode, 3), sum]), 3);
    assert_eq!(result(gpu, &[0x40_0000], &[in_place(Op::v_rcp_f32)]), f32::INFINITY.to_bits());
    assert_eq!(result(gpu, &[0x7f00_0000], &[in_place(Op::v_rcp_f32)]), 0);
}

#[test]
fn reciprocals_are_within_one_ulp_and_no_better() {
    let body =
        [Inst::new(Op::v_cvt_f32_u32, &[vgpr(2)], &[vgpr(0)]), in_place(Op::v_rcp_f32), store(2)];
    let words = Kernel::new(gpu("gfx942"), &body).work_items(200).words();
    let errors: Vec<_> =
        (0..200).map(|at| words[at].abs_diff((at as f32).recip().to_bits())).collect();
    assert_eq!(errors.iter().max(), Some(&1));
    assert_eq!([1, 2, 64].map(|power| errors[power]), [0; 3]);
}

#[test]
fn minimum_returns_a_signalling_nan_only_in_ieee_mode() {
    let (one, quiet, signalling) = (1f32.to_bits(), 0x7fc0_0001, 0x7f80_0001);
    let min = |name, inputs: [u32; 2]| result(gpu(name), &inputs, &[in_place(Op::v_min_f32)]);
    assert_eq!(min("gfx1100", [quiet, one]), one);
    assert_eq!(min("gfx1100", [one, signalling]), quiet);
    assert_eq!(min("gfx1201", [one, signalling]), one);
    assert_eq!(min("gfx1100", [0, 1 << 31]), 1 << 31);
}

#[test]
fn conversions_to_integers_saturate() {
    let convert = |op, value: f32| result(gpu("gfx1100"), &[value.to_bits()], &[in_place(op)]);
    assert_eq!(convert(Op::v_cvt_i32_f32, 1e20), i32::MAX as u32);
    assert_eq!(convert(Op::v_cvt_i32_f32, f32::NAN), 0);
    assert_eq!(convert(Op::v_cvt_u32_f32, -3.0), 0);
}

#[test]
fn scalar_loads_drop_the_low_address_bits() {
    let gpu = gpu("gfx1100");
    let body = [
        Inst::new(Op::s_add_u32, &[sgpr(4)], &[sgpr(2), constant(11)]),
        set(sgpr(5), sgpr(3)),
        Inst::new(Op::s_load_b32, &[sgpr(6)], &[Operand::sgprs(4, 2)]),
        wait_for_scalars(gpu, 0),
        set(vgpr(2), sgpr(6)),
    ];
    assert_eq!(result(gpu, &[], &body), 2);
}

#[test]
fn a_swap_reads_both_registers_before_it_writes() {
    let swap =
        Inst::new(Op::v_swap_b32, &[vgpr(2), vgpr(3)], &[vgpr(2), vgpr(3)]).with_form(Form::Short);
    assert_eq!(result(gpu("gfx1100"), &[10, 3], &[swap, in_place(Op::v_sub_nc_u32)]), -7i32 as u32);
}

/// The debug build's overflow and bounds checks are what this test relies on.
#[test]
fn any_instruction_runs_or_faults_on_any_values() {
    const INSTRUCTIONS_PER_GPU: usize = 25000;
    let mut random = fastrand::Rng::with_seed(3);
    let edges = [0, 1, 31, 64, 0x8000, 0x7c00, 0x7f80_0000, 0x7fff_ffff, 1 << 31, u32::MAX];
    for gpu in Gpu::representatives() {
        let (mut tried, mut finished) = (0, 0);
        while tried < INSTRUCTIONS_PER_GPU {
            // Most fields past the opcode must be zero in most instructions.
            let mut sparse = || random.u32(..) & random.u32(..) & random.u32(..);
            let words = [sparse(), sparse(), sparse(), random.u32(..) << 14];
            let bytes = [words[0] & 0x3fff | words[3], words[1], words[2]].map(u32::to_le_bytes);
            let Ok(Decoded { inst, partner: None, .. }) = gpu.decode(bytes.as_flattened()) else {
                continue;
            };
            let mut body = Vec::new();
            for operand in inst.srcs {
                let (regs, single): (_, fn(u8) -> Operand) = match operand {
                    Operand::Vector(regs) => (regs, vgpr),
                    Operand::Scalar(regs) => (regs, sgpr),
                    _ => continue,
                };
                for number in regs.range().filter(|_| tried % 4 != 0) {
                    body.push(set(single(number as u8), constant(random.choice(edges).unwrap())));
                }
            }
            body.push(inst);
            body.retain(|inst| gpu.validate(inst).is_ok());
            let mut kernel = Kernel::new(gpu, &body).work_items(gpu.wave_size());
            (kernel.spec.sgprs, kernel.spec.vgprs) = (gpu.features().sgprs, 256);
            kernel.spec.agprs = if gpu.features().agprs { 64 } else { 0 };
            kernel.launch.max_instructions = 100;
            match kernel.run() {
                Ok(_) => finished += 1,
                Err(error) => assert!(error.fault_kind().is_some(), "{gpu}: {error}"),
            }
            tried += 1;
        }
        assert!(finished > tried / 2, "{gpu}: only {finished} of {tried} ran");
    }
}
