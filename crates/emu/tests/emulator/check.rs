//! The static checker: silent on sound code, and not on the same code with one thing taken away.

use amdgpu_isa::{AluWait, Decoded, Dpp, Form, Gpu, Inst, NULL, Op, Operand};
use amdgpu_object::{CodeObject, Descriptor, KernelSpec};
use cranelift_amdgpu_emu::{FindingKind, check, check_llvm_22};

use crate::kernel::*;
use crate::llvm;

fn kinds(object: &CodeObject) -> Vec<FindingKind> {
    check(object).iter().map(|finding| finding.kind).collect()
}

fn findings(gpu: Gpu, body: &[Inst]) -> Vec<FindingKind> {
    kinds(&CodeObject::parse(&Kernel::new(gpu, body).object()).unwrap())
}

/// `cure` is what the code needs between `before` and `after`.
#[track_caller]
fn needs(gpu: Gpu, before: &[Inst], cure: Inst, after: &[Inst], kind: FindingKind) {
    assert_eq!(findings(gpu, &[before, &[cure], after].concat()), [], "{gpu}");
    assert_eq!(findings(gpu, &[before, after].concat()), [kind], "{gpu}");
}

fn nop(states: i32) -> Inst {
    control(Op::s_nop, states - 1)
}

#[test]
fn a_wait_covers_only_the_loads_that_its_count_proves_done() {
    for gpu in Gpu::representatives() {
        let loads = [load(2), load(3), nop(1)];
        needs(gpu, &loads, wait_for_loads(gpu, 1), &[store(2)], FindingKind::MissingWait);
        let too_weak = [load(2), load(3), wait_for_loads(gpu, 1), set(vgpr(3), constant(0))];
        assert_eq!(findings(gpu, &too_weak), [FindingKind::MissingWait]);
    }
}

#[test]
fn scalar_loads_return_in_any_order() {
    for gpu in Gpu::representatives() {
        let fetch = |number| Inst::new(Op::s_load_b32, &[sgpr(number)], &[BUFFER]);
        let loads = [fetch(4), fetch(5), wait_for_scalars(gpu, 1)];
        let reader = [set(vgpr(2), sgpr(4))];
        needs(gpu, &loads, wait_for_scalars(gpu, 0), &reader, FindingKind::MissingWait);
    }
}

#[test]
fn a_wait_must_lie_on_every_path_and_back_edges_are_paths() {
    for gpu in Gpu::representatives() {
        let (wait, reader) = (wait_for_loads(gpu, 0), set(vgpr(3), vgpr(2)));
        let skipped = [load(2), control(Op::s_cbranch_scc0, 1), wait];
        needs(gpu, &skipped, wait, &[reader], FindingKind::MissingWait);

        let back = -(gpu.encoded_size(&load(2)) as i32 / 4 + 3);
        let body = |first| [first, reader, load(2), control(Op::s_cbranch_scc0, back)];
        assert_eq!(findings(gpu, &body(wait)), []);
        assert!(findings(gpu, &body(nop(1))).contains(&FindingKind::MissingWait));
    }
}

#[test]
fn a_long_branch_is_followed() {
    let gpu = gpu("gfx1100");
    let jump = |distance| {
        [
            load(2),
            Inst::new(Op::s_getpc_b64, &[Operand::sgprs(4, 2)], &[]),
            Inst::new(Op::s_add_u32, &[sgpr(4)], &[sgpr(4), distance]),
            Inst::new(Op::s_addc_u32, &[sgpr(5)], &[sgpr(5), constant(0)]),
            Inst::new(Op::s_setpc_b64, &[], &[Operand::sgprs(4, 2)]),
            wait_for_loads(gpu, 0),
            store(2),
        ]
    };
    assert_eq!(findings(gpu, &jump(constant(12))), []);
    assert_eq!(findings(gpu, &jump(constant(16))), [FindingKind::MissingWait]);
    assert_eq!(findings(gpu, &jump(sgpr(6))), [FindingKind::ControlFlow]);
    assert_eq!(findings(gpu, &[control(Op::s_branch, 99)]), [FindingKind::ControlFlow]);
}

#[test]
fn hazards_need_their_cures() {
    let hazard = |name, before: &[Inst], cure, after: &[Inst]| {
        needs(gpu(name), before, cure, after, FindingKind::Hazard);
    };
    let write = set(vgpr(2), constant(1));
    let mut shuffle = set(vgpr(3), vgpr(2)).with_form(Form::Dpp);
    shuffle.mods.dpp = Dpp::new(Dpp::ROW_MIRROR);
    hazard("gfx90a", &[write, nop(1)], nop(1), &[shuffle]);
    hazard("gfx942", &[load(2)], nop(1), &[store(0)]);
    assert_eq!(findings(gpu("gfx942:xnack-"), &[load(2), store(0)]), []);

    let reciprocal = [Inst::new(Op::v_rcp_f32, &[vgpr(2)], &[vgpr(0)]), nop(1)];
    let wait = |field: AluWait| control(Op::s_waitcnt_depctr, field.imm());
    hazard("gfx1100", &reciprocal, wait(AluWait::VectorVgpr), &[set(vgpr(3), vgpr(2))]);
    let overwrite =
        Inst { defs: [vgpr(2), NONE], srcs: [vgpr(0), NONE, NONE, NONE, NONE], ..shuffle };
    hazard("gfx1100", &reciprocal, wait(AluWait::VectorVgpr), &[overwrite]);
    assert_eq!(findings(gpu("gfx1151"), &[reciprocal[0], set(vgpr(3), vgpr(2))]), []);

    let compare = Inst::new(Op::v_cmpx_eq_u32, &[], &[vgpr(0), vgpr(1)]);
    let permute =
        Inst::new(Op::v_permlane16_b32, &[vgpr(2)], &[vgpr(0), sgpr(2), sgpr(3), vgpr(2)]);
    hazard("gfx1151", &[compare, Inst::new(Op::v_nop, &[], &[])], write, &[permute]);

    let rewrite = [set(vgpr(2), sgpr(5)), set(sgpr(4), constant(1))];
    hazard("gfx1201", &rewrite, wait(AluWait::ScalarSgpr), &[set(sgpr(6), sgpr(4))]);
}

#[test]
fn registers_must_be_declared_and_errata_avoided() {
    let gpu = gpu("gfx1100");
    assert_eq!(findings(gpu, &[set(vgpr(8), constant(0))]), [FindingKind::Undeclared]);
    assert_eq!(findings(gpu, &[set(sgpr(40), constant(0))]), [FindingKind::Undeclared]);
    let multiply = |first| {
        let sources = [vgpr(2), vgpr(0), constant(0)];
        [Inst::new(Op::v_mad_u64_u32, &[Operand::vgprs(first, 2), sgpr(NULL)], &sources)]
    };
    assert_eq!(findings(gpu, &multiply(3)), []);
    assert_eq!(findings(gpu, &multiply(2)), [FindingKind::Illegal]);
}

#[test]
fn a_pair_s_sources_must_differ_in_parity_on_rdna3() {
    for (sources, is_faulty) in [([1, 4], false), ([2, 4], true), ([1, 5], true)] {
        for name in ["gfx1100", "gfx1151", "gfx1201"] {
            let gpu = gpu(name);
            let add = |def, srcs: [u8; 2]| Inst::new(Op::v_add_f32, &[vgpr(def)], &srcs.map(vgpr));
            let mut code = Vec::new();
            gpu.encode_dual(&add(6, [0, 3]), &add(7, sources), &mut code).unwrap();
            let spec = KernelSpec { code: &code, ..Kernel::new(gpu, &[]).spec };
            let object = amdgpu_object::write(gpu, &[spec], &[], &[]).unwrap();
            let expected = (is_faulty && name != "gfx1201").then_some(FindingKind::Hazard);
            assert_eq!(kinds(&CodeObject::parse(&object).unwrap()), expected.as_slice(), "{name}");
        }
    }
}

#[test]
fn operands_that_meet_an_erratum_are_found_on_its_gpus() {
    let faulty_on = |inst: Inst| -> Vec<&str> {
        let is_faulty =
            |&gpu: &Gpu| gpu.has(inst.op) && findings(gpu, &[inst]) == [FindingKind::Illegal];
        Gpu::representatives().filter(is_faulty).map(Gpu::name).collect()
    };
    let (pair, none) = (Operand::vgprs(2, 2), [""; 0]);
    let shift = |amount| Inst::new(Op::v_lshlrev_b64, &[pair], &[vgpr(amount), pair]);
    assert_eq!(faulty_on(shift(7)), ["gfx90a", "gfx942", "gfx950"]);
    assert_eq!(faulty_on(shift(6)), none);

    let packed = |op: Op, sources: &[Operand], op_sel| {
        let result = Operand::vgprs(2, op.info().defs[0].value.dwords(64));
        let mut inst = Inst::new(op, &[result], sources);
        (inst.mods.op_sel, inst.mods.op_sel_hi) = (op_sel, (1 << sources.len()) - 1);
        faulty_on(inst)
    };
    assert_eq!(packed(Op::v_pk_mul_f32, &[pair; 2], 0b10), ["gfx950"]);
    assert_eq!(packed(Op::v_pk_add_f32, &[pair; 2], 0b11), none);
    assert_eq!(packed(Op::v_pk_fma_f32, &[pair; 3], 0b011), ["gfx950"]);
    assert_eq!(packed(Op::v_pk_fma_f32, &[pair; 3], 0b100), ["gfx950"]);
    assert_eq!(packed(Op::v_pk_fma_f32, &[pair; 3], 0b001), none);

    let one = constant(1f32.to_bits());
    let dot = |sources| packed(Op::v_dot2_f32_f16, sources, 0);
    let [as_factor, as_addend] = [[vgpr(0), one, vgpr(1)], [vgpr(0), constant(0), one]];
    assert_eq!(dot(&as_factor), ["gfx1100", "gfx1150", "gfx1200"]);
    assert_eq!(dot(&as_addend), none);
}

#[test]
fn different_matrix_products_need_distance_to_share_an_accumulator() {
    let (sum, factor) = (Operand::vgprs(4, 4), Operand::vgprs(2, 2));
    let [halves, bfloats] = [Op::v_mfma_f32_16x16x16_f16, Op::v_mfma_f32_16x16x16_bf16]
        .map(|op| Inst::new(op, &[sum], &[factor, factor, sum]));
    for (name, states) in [("gfx942", 5), ("gfx950", 6)] {
        needs(gpu(name), &[halves, nop(states - 1)], nop(1), &[bfloats], FindingKind::Hazard);
        assert_eq!(findings(gpu(name), &[halves, halves]), []);
    }
    assert_eq!(findings(gpu("gfx90a"), &[halves, bfloats]), []);
}

#[test]
fn a_wide_buffer_store_with_an_offset_register_reads_its_data_late() {
    let sources = [Operand::None, Operand::vgprs(4, 4), Operand::sgprs(0, 4), sgpr(4)];
    let (store, overwrite) =
        (Inst::new(Op::buffer_store_b128, &[], &sources), set(vgpr(5), vgpr(0)));
    needs(gpu("gfx950"), &[store], nop(1), &[overwrite], FindingKind::Hazard);
    assert_eq!(findings(gpu("gfx90a"), &[store, overwrite]), []);
}

#[test]
fn a_wide_scalar_load_keeps_off_an_address_of_unknown_alignment() {
    let load = |base, offset| Inst::new(Op::s_load_b64, &[base], &[base]).with_imm(offset);
    let arguments = Operand::sgprs(0, 2);
    assert_eq!(findings(gpu("gfx942"), &[load(BUFFER, 0)]), [FindingKind::Hazard]);
    assert_eq!(findings(gpu("gfx942:xnack-"), &[load(BUFFER, 0)]), []);
    assert_eq!(findings(gpu("gfx942"), &[load(arguments, 8)]), []);
    assert_eq!(findings(gpu("gfx942"), &[load(arguments, 12)]), [FindingKind::Hazard]);
}

#[test]
fn a_scalar_load_finishes_before_a_barrier() {
    for gpu in Gpu::representatives() {
        let barrier = match gpu.has(Op::s_barrier_signal) {
            true => Inst::new(Op::s_barrier_signal, &[], &[constant(u32::MAX)]),
            false => control(Op::s_barrier, 0),
        };
        let fetch = |base| Inst::new(Op::s_load_b32, &[sgpr(4)], &[base]);
        let wait = wait_for_scalars(gpu, 0);
        needs(gpu, &[fetch(BUFFER)], wait, &[barrier, store(0)], FindingKind::MissingWait);
        assert_eq!(findings(gpu, &[fetch(BUFFER), barrier]), []);
        assert_eq!(findings(gpu, &[fetch(Operand::sgprs(0, 2)), barrier, store(0)]), []);
    }
}

#[test]
fn each_flaw_in_a_descriptor_is_found() {
    let flaws: [fn(&mut Descriptor); 8] = [
        |descriptor| descriptor.lds_bytes += 4,
        |descriptor| descriptor.kernarg_bytes += 8,
        |descriptor| descriptor.rsrc1 |= 31,
        |descriptor| descriptor.rsrc2 &= !1,
        |descriptor| descriptor.rsrc2 &= !0x3e,
        |descriptor| descriptor.rsrc2 |= 1 << 15,
        |descriptor| descriptor.rsrc2 |= 3 << 11,
        |descriptor| descriptor.properties ^= 1 << 10,
    ];
    for gpu in Gpu::all() {
        let sound = CodeObject::parse(&Kernel::new(gpu, &[]).object()).unwrap();
        assert_eq!(check(&sound), []);
        for (index, flaw) in flaws.iter().enumerate() {
            let mut object = sound.clone();
            flaw(&mut object.kernels[0].descriptor);
            assert!(kinds(&object).contains(&FindingKind::Descriptor), "{gpu}: flaw {index}");
        }
    }
}

#[test]
fn deep_nests_of_loops_are_checked() {
    let gpu = gpu("gfx942");
    let mut body = vec![set(vgpr(3), vgpr(2))];
    body.extend([nop(1); 5000]);
    body.push(load(2));
    body.extend((0..=5000).map(|depth| control(Op::s_cbranch_scc0, -4 - 2 * depth + 1)));
    body.push(control(Op::s_cbranch_scc0, -10_005));
    assert_eq!(findings(gpu, &body), [FindingKind::MissingWait]);
}

/// The code with one wait or wait state fewer, or `None` if the instruction is neither.
fn weakened(gpu: Gpu, code: &[(usize, Decoded)], victim: usize) -> Option<Vec<u8>> {
    let (gap, Decoded { inst, .. }) = code[victim];
    let shorter = match inst.op {
        // Where distance cures no hazard, no-ops only align loops.
        Op::s_nop if gpu.hazards().valu_sgpr_to_vmem == 0 => return None,
        Op::s_nop if inst.mods.imm > 0 => Some(inst.with_imm(inst.mods.imm - 1)),
        op if op == Op::s_nop || op.name().starts_with("s_wait") => None,
        _ => return None,
    };
    let moved =
        |address: i64| address - if shorter.is_none() && address > gap as i64 { 4 } else { 0 };
    let mut bytes = Vec::new();
    for (index, (address, decoded)) in code.iter().enumerate() {
        let Some(mut inst) = (if index == victim { shorter } else { Some(decoded.inst) }) else {
            continue;
        };
        if let Some(target) = decoded.branch_target(*address) {
            inst.mods.imm = (moved(target) - bytes.len() as i64 - 4) as i32 / 4;
        }
        match decoded.partner {
            Some(partner) => gpu.encode_dual(&inst, &partner, &mut bytes).unwrap(),
            None => gpu.encode(&inst, &mut bytes).unwrap(),
        }
    }
    Some(bytes)
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_s_code_is_clean_and_needs_each_of_its_waits_and_no_ops() {
    let (mut caught, mut missed) = (0, Vec::new());
    for gpu in Gpu::representatives() {
        let object = CodeObject::parse(&llvm::code_object("hazards.c", gpu)).unwrap();
        assert_eq!(check_llvm_22(&object), [], "{gpu}");
        for kernel in &object.kernels {
            let (bytes, metadata) = (object.code(kernel), &kernel.metadata);
            let (mut code, mut address) = (Vec::new(), 0);
            while let Ok(decoded) = gpu.decode(&bytes[address..]) {
                code.push((address, decoded));
                address += decoded.size;
            }
            for victim in 0..code.len() {
                let Some(bytes) = weakened(gpu, &code, victim) else { continue };
                let spec = KernelSpec {
                    code: &bytes,
                    sgprs: 100,
                    vgprs: 64,
                    agprs: metadata.agprs,
                    ..Kernel::new(gpu, &[]).spec
                };
                let mutant =
                    CodeObject::parse(&amdgpu_object::write(gpu, &[spec], &[], &[]).unwrap())
                        .unwrap();
                let found: Vec<_> = check_llvm_22(&mutant).iter().map(|it| it.kind).collect();
                assert!(
                    !found.contains(&FindingKind::ControlFlow)
                        && !found.contains(&FindingKind::Undeclared)
                );
                if found.is_empty() {
                    let (address, decoded) = &code[victim];
                    missed.push(format!(
                        "{gpu} {}+{address:#x}: {}",
                        metadata.name,
                        gpu.display_decoded(decoded)
                    ));
                } else {
                    caught += 1;
                }
            }
        }
    }
    assert!(
        missed.is_empty() && caught > 100,
        "caught {caught}, and missed:\n{}",
        missed.join("\n")
    );
}
