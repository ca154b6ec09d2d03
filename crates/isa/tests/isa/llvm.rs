//! LLVM 22 as the judge of encodings, ELF flags and occupancy.

use std::process::{Command, Output};

use cranelift_amdgpu_isa::*;
use fastrand::Rng;

use crate::generate;

fn run(tool: &str, arguments: &[&str], input: &str) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let output = Command::new(tool).args(arguments).args(["-o", "-"]).arg(file.path()).output();
    output.unwrap_or_else(|error| panic!("cannot run {tool}: {error}"))
}

/// A complaint for each line that LLVM refuses or encodes differently.
fn disagreements(gpu: Gpu, attributes: &str, lines: &[(String, Vec<u8>)]) -> Vec<String> {
    // A marker after each line keeps the output in step when a line is refused.
    let source: String = lines.iter().map(|(text, _)| format!("{text}\n.long 77\n")).collect();
    let (cpu, attributes) = (format!("-mcpu={gpu}"), format!("-mattr={attributes}"));
    let arguments = ["-triple=amdgcn-amd-amdhsa", &cpu, &attributes, "-show-encoding"];
    let output = String::from_utf8(run("llvm-mc-22", &arguments, &source).stdout).unwrap();
    let answers: Vec<&str> = output.split(".long\t77").collect();
    assert_eq!(answers.len(), lines.len() + 1, "llvm-mc-22 stopped early on {gpu}");
    let complaint = |((text, bytes), answer): (&(String, Vec<u8>), &str)| {
        let ours: Vec<String> = bytes.iter().map(|byte| format!("{byte:#04x}")).collect();
        let ours = format!("[{}]", ours.join(","));
        let theirs = answer.split_once("encoding: ").map_or("refused", |(_, bytes)| bytes.trim());
        (theirs != ours).then(|| format!("{gpu}: {text}: ours {ours}, LLVM's {theirs}"))
    };
    lines.iter().zip(answers).filter_map(complaint).collect()
}

/// Whether this is one of the corners that LLVM 22's assembler has no way to say, or gets wrong.
fn is_beyond_the_assembler(gpu: Gpu, inst: &Inst) -> bool {
    let (info, text) = (inst.op.info(), gpu.display(inst).to_string());
    let has_signed_source = |test: &dyn Fn(Operand, Value) -> bool| {
        let signs = inst.mods.neg | inst.mods.abs;
        info.srcs
            .iter()
            .enumerate()
            .any(|(index, kind)| signs >> index & 1 != 0 && test(inst.srcs[index], kind.value))
    };
    // Under a modifier it makes literals inline where it can, and has no spelling for odd doubles.
    let loses_literal = has_signed_source(&|src, value| {
        let Operand::Literal(_) = src else { return false };
        let bits = src.constant_bits(value).unwrap();
        Operand::inline(bits, value).is_some()
            || value == Value::F64 && !f64::from_bits(bits).is_normal()
    });
    let has_integer_pi =
        text.contains("0.159") && (info.is(Flags::MATRIX) || inst.form != Form::Full);
    let has_wide_half =
        inst.literal() > Some(0xffff) && info.srcs.iter().any(|src| src.value.is_16_bit());
    let is_odd_one_out = match inst.op {
        Op::v_ldexp_f16 => inst.mods.sdwa.sext != 0,
        Op::v_dot2acc_f32_f16 | Op::v_dot2c_f32_bf16 => text.contains("lit("),
        Op::v_div_fmas_f32 | Op::v_div_fmas_f64 => text.contains("vcc"),
        _ => false,
    };
    let is_float_atomic = info.has_optional_result() && info.name.contains("_f");
    // It counts an implied VCC twice if a source names it too.
    let names_implied_vcc = inst.form == Form::Sdwa
        && info.srcs.iter().any(|src| src.value == Value::Mask)
        && inst.srcs[..2].contains(&gpu.vcc());
    let has_three_trap_registers =
        matches!(inst.defs[0], Operand::Scalar(Regs { first: TTMP0.., count: 3 }));
    // It takes this hint's number for that of a load's bypass. Its disassembler does not.
    let looks_like_bypass = text.contains("TH_ATOMIC_NT_RETURN scope:SCOPE_SYS");
    loses_literal
        || names_implied_vcc
        || has_three_trap_registers
        || has_wide_half
        || is_odd_one_out
        || has_integer_pi
        || looks_like_bypass
        || is_float_atomic && matches!(inst.srcs[1], Operand::Accumulator(_))
}

#[test]
#[ignore = "needs LLVM 22"]
fn every_row_and_form_agrees_with_the_assembler() {
    let mut rng = Rng::with_seed(5);
    let mut complaints = Vec::new();
    for gpu in Gpu::all() {
        // The other GPUs of an instruction set only have to show that they have all of it.
        let count = if Gpu::representatives().any(|first| first == gpu) { 12 } else { 0 };
        let mut lines = Vec::new();
        for (op, form) in generate::rows(gpu) {
            let insts = generate::variations(gpu, op, form, count, &mut rng);
            for inst in insts.into_iter().filter(|inst| !is_beyond_the_assembler(gpu, inst)) {
                let mut bytes = Vec::new();
                gpu.encode(&inst, &mut bytes).unwrap();
                lines.push((gpu.display(&inst).to_string(), bytes));
            }
        }
        for (first, second) in generate::pairs(gpu, count / 3, &mut rng) {
            // The assembler counts a select's VCC twice if a source names it too. LLVM's compiler does not.
            if first.srcs[0] == gpu.vcc() || second.srcs[0] == gpu.vcc() {
                continue;
            }
            // It learnt that RDNA4's halves may share a VGPR only after version 22.
            let is_shared = |(ours, theirs)| matches!(ours, Operand::Vector(_)) && ours == theirs;
            if first.srcs.into_iter().zip(second.srcs).any(is_shared) {
                continue;
            }
            let mut bytes = Vec::new();
            gpu.encode_dual(&first, &second, &mut bytes).unwrap();
            lines.push((format!("{} :: {}", gpu.display(&first), gpu.display(&second)), bytes));
        }
        let (halves, plain): (Vec<_>, Vec<_>) = lines.into_iter().partition(|(text, _)| {
            gpu.features().instruction_set == InstructionSet::Rdna4
                && (text.contains(".l") || text.contains(".h"))
        });
        complaints.extend(disagreements(gpu, "", &plain));
        complaints.extend(disagreements(gpu, "+real-true16", &halves));
    }
    assert!(
        complaints.is_empty(),
        "{} disagreements:\n{}",
        complaints.len(),
        complaints.join("\n")
    );
}

#[test]
#[ignore = "needs LLVM 22"]
fn wait_counts_and_inline_floats_agree_with_the_assembler() {
    for gpu in Gpu::representatives() {
        let vgprs = |count| Operand::vgprs(0, count);
        let mut cases = Vec::new();
        for float in [0.5f64, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, 3.0, 0.0, -0.0] {
            let single = Operand::constant((float as f32).to_bits().into(), Value::F32).unwrap();
            let double = Operand::constant(float.to_bits(), Value::F64).unwrap();
            let short =
                |op, count, src| Inst::new(op, &[vgprs(count)], &[src]).with_form(Form::Short);
            cases.push((format!("v_rcp_f32 v0, {float:?}"), short(Op::v_rcp_f32, 1, single)));
            cases.push((format!("v_rcp_f64 v[0:1], {float:?}"), short(Op::v_rcp_f64, 2, double)));
        }
        for (vm, lgkm) in [(0, 14), (17, 0), (62, 5)] {
            let imm = Waitcnt { vm, lgkm, ..Waitcnt::NONE }.pack(gpu);
            let wait = Inst::new(Op::s_waitcnt, &[], &[]).with_imm(imm);
            cases.extend(
                gpu.has(wait.op).then(|| (format!("s_waitcnt vmcnt({vm}) lgkmcnt({lgkm})"), wait)),
            );
        }
        let encode = |(text, inst): (String, Inst)| {
            let mut bytes = Vec::new();
            gpu.encode(&inst, &mut bytes).unwrap();
            (text, bytes)
        };
        let lines: Vec<_> = cases.into_iter().map(encode).collect();
        assert_eq!(disagreements(gpu, "", &lines), [""; 0]);
    }
}

/// A kernel that touches the given registers and has that much LDS.
fn kernel_using(index: usize, vgprs: u32, sgprs: u32, lds_bytes: u32, size: u32) -> String {
    format!(
        "@lds{index} = addrspace(3) global [{lds_bytes} x i8] poison
        define amdgpu_kernel void @kernel{index}() \"amdgpu-flat-work-group-size\"=\"{size},{size}\" {{
          call void asm sideeffect \"\", \"~{{v{}}},~{{s{}}}\"()
          store volatile i8 0, ptr addrspace(3) @lds{index}
          ret void
        }}\n",
        vgprs - 1,
        sgprs - 1,
    )
}

#[test]
#[ignore = "needs LLVM 22"]
fn occupancy_and_elf_flags_agree_with_the_compiler() {
    let mut rng = Rng::with_seed(6);
    let settings = ["gfx90a:sramecc+:xnack-", "gfx942:xnack+", "gfx950:sramecc-"];
    for gpu in Gpu::all().chain(settings.map(|name| name.parse().unwrap())) {
        let kernels: Vec<[u32; 4]> = (0..24)
            .map(|_| {
                let size = [32, 64, 96, 128, 256, 320, 512, 768, 1024][rng.usize(..9)];
                let vgprs = (rng.u32(2..=gpu.vgpr_budget(size)) >> rng.u8(..2)).max(2);
                [
                    vgprs,
                    rng.u32(20..=100),
                    (rng.u32(..gpu.features().lds_bytes) >> rng.u8(..8)) + 1,
                    size,
                ]
            })
            .collect();
        let source: String = kernels
            .iter()
            .enumerate()
            .map(|(index, &[vgprs, sgprs, lds, size])| kernel_using(index, vgprs, sgprs, lds, size))
            .collect();
        let name = gpu.to_string();
        let modes = name.split(':').skip(1).map(|mode| {
            let (feature, sign) = mode.split_at(mode.len() - 1);
            format!("{sign}{feature}")
        });
        let attributes = format!("-mattr={}", modes.collect::<Vec<_>>().join(","));
        let target = ["-mtriple=amdgcn-amd-amdhsa", &format!("-mcpu={}", gpu.name()), &attributes];

        let listing = String::from_utf8(run("llc-22", &target, &source).stdout).unwrap();
        let figures = |label| -> Vec<u32> {
            listing.lines().filter_map(|line| line.strip_prefix(label)?.parse().ok()).collect()
        };
        let declared = kernels.iter().zip(figures("; TotalNumSgprs: "));
        for ((&[vgprs, _, lds, size], sgprs), theirs) in declared.zip(figures("; Occupancy: ")) {
            let ours = gpu.occupancy(vgprs, sgprs, lds, size);
            assert_eq!(ours, theirs, "{gpu}: {vgprs} VGPRs, {sgprs} SGPRs, {lds} LDS, size {size}");
        }
        assert_eq!(
            [figures("; Occupancy: ").len(), figures("; TotalNumSgprs: ").len()],
            [kernels.len(); 2]
        );
        assert!(listing.contains(&format!("\"{}\"", gpu.target_id())));

        let arguments = [&target[..], &["-filetype=obj"]].concat();
        let object = run("llc-22", &arguments, &kernel_using(0, 2, 20, 1, 64)).stdout;
        assert_eq!(object[48..52], gpu.elf_flags().to_le_bytes(), "{gpu}");
    }
}

/// What `llc-22` prints for a module, errors included.
fn listing(gpu: Gpu, option: &str, source: &str) -> String {
    let target = ["-mtriple=amdgcn-amd-amdhsa", option, &format!("-mcpu={}", gpu.name())];
    let output = run("llc-22", &target, source);
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
#[ignore = "needs LLVM 22"]
fn the_limits_of_scratch_and_lds_agree_with_the_compiler() {
    for gpu in Gpu::all() {
        let features = gpu.features();
        let source = format!(
            "@lds = addrspace(3) global [{} x i8] poison
            define amdgpu_kernel void @kernel(i32 %index) {{
              %stack = alloca [{} x i8], addrspace(5)
              %place = getelementptr i8, ptr addrspace(5) %stack, i32 %index
              store volatile i8 0, ptr addrspace(5) %place
              store volatile i8 0, ptr addrspace(3) @lds
              ret void
            }}",
            features.lds_bytes + 1,
            features.max_scratch_bytes + 1,
        );
        let listing = listing(gpu, "-O1", &source);
        for limit in [features.lds_bytes, features.max_scratch_bytes] {
            assert!(listing.contains(&format!("exceeds limit ({limit})")), "{gpu}: {listing}");
        }
    }
}

/// The chips of one family differ in these.
#[test]
#[ignore = "needs LLVM 22"]
fn each_chip_has_the_errata_that_the_compiler_works_around() {
    let source = "
        define amdgpu_kernel void @inputs(ptr addrspace(1) %out) {
          store i32 0, ptr addrspace(1) %out
          ret void
        }
        define float @transcendental(float %x) {
          %inverse = call float @llvm.amdgcn.rcp.f32(float %x)
          %sum = fadd float %inverse, %x
          call void @llvm.trap()
          ret float %sum
        }
        define i64 @product(i64 %x, i64 %y) {
          %product = mul i64 %x, %y
          ret i64 %product
        }";
    for gpu in Gpu::all() {
        let (selected, features) =
            (listing(gpu, "-stop-after=finalize-isel", source), gpu.features());
        let listing = listing(gpu, "-O1", source);
        let user_sgprs = listing.split_once(".amdhsa_user_sgpr_count ").unwrap().1;
        let user_sgprs: u32 = user_sgprs.lines().next().unwrap().parse().unwrap();
        // The three workgroup IDs follow them.
        assert_eq!(user_sgprs + 3 == 16, features.min_input_sgprs == 16, "{gpu}");
        assert_eq!(listing.contains("depctr_va_vdst(0)"), features.hazards.trans_use, "{gpu}");
        assert_eq!(listing.contains("s_sethalt"), features.trap_may_be_ignored, "{gpu}");
        let keeps_apart = selected.contains("V_MAD_U64_U32_gfx11");
        assert_eq!(keeps_apart, features.hazards.mad64_overlap, "{gpu}");
    }
}
