//! Finishes random instructions on few registers, so that they depend on each other in every way,
//! and has LLVM look for a missing wait or hazard cure.

use std::collections::HashSet;
use std::fmt::Write;
use std::process::Command;

use amdgpu_isa::{Flags, Gpu, Op};
use amdgpu_object::KernelSpec;
use fastrand::Rng;

use super::{Settings, finish, parse};

/// `V2` stands for two VGPRs, `S1` for an SGPR, `M` for a mask, and `T` for one VGPR throughout.
const TEMPLATES: &str = "
    v_add_f32 V1 = V1 V1; v_mul_f32 V1 = S1 V1; v_mov_b32 V1 = V1; v_mov_b32 V1 = 1000
    v_fma_f32 T = V1 V1 T; v_fma_f32 V1 = V1 V1 V1; v_and_b32 V1 = V1 V1; v_add_f64 V2 = V2 V2
    v_fmamk_f32 V1 = V1 1000 V1; v_fmaak_f32 V1 = V1 V1 1000
    v_cmp_lt_u32 M = V1 V1; v_cndmask_b32 V1 = V1 V1 M; v_add_co_ci_u32 V1 M = V1 V1 M
    v_div_fmas_f32 V1 = V1 V1 V1 vcc; v_rcp_f32 V1 = V1; v_sqrt_f64 V2 = V2
    v_lshlrev_b64 V2 = V1 V2; v_pk_add_f16 V1 = V1 V1; v_dot2_f32_f16 V1 = V1 V1 V1
    v_readfirstlane_b32 S1 = V1; v_readlane_b32 S1 = V1 S1; v_writelane_b32 T = 1 S1 T
    dpp v_add_f32 V1 = V1 V1 control=0x111; v_permlanex16_b32 T = V1 S1 S1 T
    s_add_u32 S1 = S1 S1; s_mov_b32 S1 = 1000; s_and_b64 S2 = S2 S2; s_cmp_lt_u32 S1 S1
    s_load_b32 S1 = S2; s_load_b64 S2 = S2; address_of 0 S2 =
    global_load_b32 V1 = V2; global_load_b128 V4 = V1 _ S2; global_store_b32 V1 V1 S2
    global_store_b128 V2 V4; global_atomic_add_u32 V1 = V2 V1; global_atomic_add_u32 V2 V1
    flat_load_b32 V1 = V2; flat_store_b32 V2 V1; scratch_load_b32 V1 = V1
    ds_load_b32 V1 = V1; ds_load_b64 V2 = V1; ds_store_b32 V1 V1; ds_bpermute_b32 V1 = V1 V1
    v_cvt_pk_f32_fp8 V2 = V1; v_cvt_pk_fp8_f32 T = V1 V1 T op_sel=8; v_cvt_sr_bf8_f32 T = V1 V1 T op_sel=4
    v_cvt_scalef32_pk_fp4_f32 T = V1 V1 V1 T; v_cvt_scalef32_pk_f16_fp8 V1 = V1 V1 op_sel=1
    v_dot4_f32_fp8_bf8 V1 = V1 V1 V1; ds_read_b64_tr_b16 V2 = V1; global_load_tr_b128 V4 = V2
    buffer_gl0_inv; buffer_wbl2; buffer_wbinvl1_vol; global_inv; global_wb
    drain loads; drain stores lds; trap_if scc";

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_adds_nothing_to_random_code() {
    let seed = std::env::var("SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut rng = Rng::with_seed(seed);
    assert_llvm_adds_nothing(Gpu::all(), |gpu| {
        [false, true].map(|branches| random_kernel(gpu, &mut rng, branches)).into()
    });
}

/// Each MFMA, followed at once by each kind of access to its result or its addend.
#[test]
#[ignore = "needs LLVM 22"]
fn llvm_adds_nothing_after_any_mfma() {
    let registers = |first: u8, count: u8| format!("v[{first}:{}]", first + count - 1);
    let mfma = |op: Op, [result, left, addend]: [u8; 3]| {
        let [sum, factor] = [2, 0].map(|index| op.info().srcs[index].value.dwords(64));
        let [result, addend] = [result, addend].map(|first| registers(first, sum));
        let scales = if op.info().is_scaled() { format!("v{left} v120") } else { String::new() };
        let [left, right] = [left, 120].map(|first| registers(first, factor));
        format!("{} {result} = {left} {right} {addend} {scales}", op.name())
    };
    assert_llvm_adds_nothing(Gpu::all().filter(|gpu| gpu.features().agprs), |gpu| {
        let mut ops: Vec<Op> =
            Op::ALL.iter().copied().filter(|&op| gpu.has(op) && op.is(Flags::MATRIX)).collect();
        // Those with the same operands and passes are alike.
        let mut seen = HashSet::new();
        ops.retain(|&op| seen.insert((op.info().srcs, gpu.matrix_passes(op, 0))));
        let ops = ops.iter().copied();
        let others = "v_not_b32 v100 = v1; v_not_b32 v1 = v100; v_not_b32 v33 = v100
            global_store_b32 v[100:101] v1; ds_load_b32 v1 = v100; ds_load_b32 v33 = v100
            v_fma_f64 v[100:101] = 0 0 0";
        let mut followers: Vec<String> = parse::lines(others).map(String::from).collect();
        for operands in [[0, 112, 0], [64, 112, 0], [64, 112, 2], [64, 0, 64]] {
            followers.extend(ops.clone().map(|op| mfma(op, operands)));
        }
        // Distance, so that each pair stands alone.
        let gap = "v_nop;".repeat(20);
        let pairs = |op| {
            let first = mfma(op, [0, 112, 32]);
            followers.iter().map(|second| format!("{first}; {second}; {gap}")).collect()
        };
        ops.clone().map(pairs).collect()
    });
}

fn assert_llvm_adds_nothing(
    gpus: impl Iterator<Item = Gpu>,
    mut sources: impl FnMut(Gpu) -> Vec<String>,
) {
    let directory = tempfile::tempdir().unwrap();
    let mut findings = String::new();
    for gpu in gpus {
        let settings = Settings { optimize: true, ..Settings::default() };
        let kernels: Vec<_> = (sources(gpu).iter().enumerate())
            .map(|(index, source)| (format!("kernel{index}"), finish(gpu, settings, source)))
            .collect();
        let specs: Vec<_> = kernels
            .iter()
            .map(|(name, code)| KernelSpec { name, code: &code.bytes, ..Default::default() })
            .collect();
        let path = directory.path().join(format!("{}.hsaco", gpu.name()));
        std::fs::write(&path, amdgpu_object::write(gpu, &specs, &[], &[]).unwrap()).unwrap();

        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tools/mircheck/mircheck.py");
        let report =
            Command::new("python3").args([script, gpu.name()]).arg(&path).output().unwrap();
        if !report.status.success() {
            let text = [report.stdout, report.stderr].concat();
            writeln!(findings, "{gpu}: {}", String::from_utf8_lossy(&text)).unwrap();
        }
    }
    assert!(findings.is_empty(), "in {:?}:\n{findings}", directory.keep());
}

fn random_kernel(gpu: Gpu, rng: &mut Rng, branches: bool) -> String {
    let mut templates: Vec<String> = parse::lines(TEMPLATES).map(String::from).collect();
    let matrix_ops = Op::ALL.iter().filter(|&&op| op.is(Flags::MATRIX) && gpu.has(op));
    let mut matrix_templates = matrix_ops.map(|&op| matrix_template(op, branches));
    // Where paths meet, LLVM takes the distance to one MFMA with the shape and result of another.
    if branches {
        templates.extend(matrix_templates.next_back());
    } else {
        templates.extend(matrix_templates);
    }
    templates.retain(|template| {
        let name = template.split(' ').next().unwrap();
        Op::ALL.iter().all(|&op| op.name() != name || gpu.has(op))
    });

    let mut source = String::new();
    let blocks = 80;
    for block in 0..blocks {
        // Some blocks have few kinds of instruction, which then follow each other often.
        rng.shuffle(&mut templates);
        let favourites = &templates[..if rng.bool() { 4 } else { templates.len() }];
        for _ in 0..rng.usize(0..16) {
            let tied = format!("v{}", rng.u8(0..12));
            for word in rng.choice(favourites).unwrap().split(' ') {
                source += &if word == "T" { tied.clone() } else { fill_in(gpu, rng, word) };
                source += " ";
            }
            source += "\n";
        }
        let (next, near) = (block + 1, rng.usize(block.max(3) - 2..=blocks.min(block + 4)));
        match rng.u8(0..4) {
            _ if !branches => writeln!(source, "jump {next}"),
            0 => writeln!(source, "jump {next}"),
            1 => writeln!(source, "if !exec {near} else {next}"),
            _ => writeln!(source, "if scc {near} else {next}"),
        }
        .unwrap();
    }
    source
}

fn matrix_template(op: Op, one_accumulator: bool) -> String {
    let info = op.info();
    let [result, left, right] =
        [info.defs[0], info.srcs[0], info.srcs[1]].map(|operand| operand.value.dwords(64));
    let sum = if one_accumulator { format!("v[0:{}]", result - 1) } else { format!("V{result}") };
    let scales = if info.is_scaled() { " V1 V1" } else { "" };
    format!("{} {sum} = V{left} V{right} {sum}{scales}", op.name())
}

fn fill_in(gpu: Gpu, rng: &mut Rng, word: &str) -> String {
    let (file, count) = match word.split_at(1) {
        ("M", _) if rng.bool() => return "vcc".into(),
        ("M", _) => ("s", gpu.mask_dwords()),
        ("S", count) => ("s", count.parse().unwrap()),
        ("V", count) => ("v", count.parse().unwrap()),
        _ => return word.into(),
    };
    let first = rng.u8(0..(12 / count).max(3)) * count;
    format!("{file}[{first}:{}]", first + count - 1)
}
