//! Each rule of the emulator: a kernel that breaks it, beside one that only just keeps it.

use amdgpu_isa::{EXEC, Gpu, Inst, Op, Operand};
use cranelift_amdgpu_emu::{Error, FaultKind};

use crate::kernel::*;

const PAIR: Operand = Operand::vgprs(2, 2);

fn lds_load(destination: u8, address: u8) -> Inst {
    Inst::new(Op::ds_load_b32, &[vgpr(destination)], &[vgpr(address)])
}

fn lds_store(address: u8, data: u8) -> Inst {
    Inst::new(Op::ds_store_b32, &[], &[vgpr(address), vgpr(data)])
}

fn scalar_load(destination: u8, offset: i32) -> Inst {
    Inst::new(Op::s_load_b32, &[sgpr(destination)], &[BUFFER]).with_imm(offset)
}

fn barrier(gpu: Gpu) -> Vec<Inst> {
    if gpu.has(Op::s_barrier) {
        return vec![control(Op::s_barrier, 0)];
    }
    vec![
        Inst::new(Op::s_barrier_signal, &[], &[constant(u32::MAX)]),
        control(Op::s_barrier_wait, 0xffff),
    ]
}

/// Puts the flat address of an offset into LDS or scratch in `v[2:3]`.
fn flat_address(aperture: Operand, offset: u32) -> [Inst; 3] {
    let base = Inst::new(Op::s_mov_b64, &[Operand::sgprs(4, 2)], &[aperture]);
    [base, set(vgpr(2), constant(offset)), set(vgpr(3), sgpr(5))]
}

#[test]
fn a_fault_names_its_place() {
    let mut kernel = Kernel::new(gpu("gfx1100"), &[store(0).with_imm(840)]).work_items(64);
    kernel.launch.grid = [1, 2, 1];
    kernel.launch.reversed = true;
    let text = kernel.fault(FaultKind::OutOfBounds).to_string();
    assert!(
        text.starts_with("4-byte access at offset 1092 of the 1000-byte buffer at 0x"),
        "{text}"
    );
    let place = "at test+0x14 `global_store_b32 v1, v0, s[2:3] offset:840` in workgroup [0, 1, 0], wave 1, lane 31\n  in work-item [63, 0, 0]\n  \
             the address is 92 bytes past the end of the buffer of argument 0";
    assert!(text.ends_with(place), "{text}");
}

#[test]
fn accesses_stay_inside_their_memory() {
    let scratch =
        |offset| Inst::new(Op::scratch_store_b32, &[], &[vgpr(1), vgpr(0)]).with_imm(offset);
    let accesses: [(&dyn Fn(i32) -> Inst, i32); 3] = [
        (&|offset| load(2).with_imm(offset), BUFFER_BYTES as i32),
        (&|offset| lds_load(2, 1).with_imm(offset), 512),
        (&scratch, 16),
    ];
    for (access, size) in accesses {
        Kernel::new(gpu("gfx942"), &[access(size - 4)]).words();
        Kernel::new(gpu("gfx942"), &[access(size - 3)]).fault(FaultKind::OutOfBounds);
    }
    Kernel::new(gpu("gfx942"), &[load(2).with_imm(-1)]).fault(FaultKind::OutOfBounds);
}

#[test]
fn unchecked_lds_drops_what_is_past_its_end() {
    let gpu = gpu("gfx942");
    for (offset, expected) in [(256, 5), (512, 0)] {
        let (write, read) = (lds_store(1, 0).with_imm(offset), lds_load(2, 1).with_imm(offset));
        let mut kernel = Kernel::new(gpu, &[write, read, wait_for_scalars(gpu, 0), store(2)]);
        kernel.launch.check_lds_bounds = false;
        assert_eq!(kernel.work_items(8).words()[5], expected);
    }
}

#[test]
fn a_lost_carry_leaves_the_buffer() {
    let add = Inst::new(Op::s_add_u32, &[sgpr(2)], &[sgpr(2), constant(900)]);
    let carry = Inst::new(Op::s_addc_u32, &[sgpr(3)], &[sgpr(3), constant(0)]);
    assert_eq!(Kernel::new(gpu("gfx1100"), &[add, carry, store(0)]).words()[225], 0);
    Kernel::new(gpu("gfx1100"), &[add, store(0)]).fault(FaultKind::OutOfBounds);
}

#[test]
fn a_scalar_load_may_end_outside_but_not_start_there() {
    let wide =
        |offset| Inst::new(Op::s_load_b128, &[Operand::sgprs(4, 4)], &[BUFFER]).with_imm(offset);
    Kernel::new(gpu("gfx1100"), &[wide(992)]).words();
    Kernel::new(gpu("gfx1100"), &[wide(1000)]).fault(FaultKind::OutOfBounds);
}

#[test]
fn arguments_and_code_are_read_only() {
    for source in [
        Inst::new(Op::s_mov_b64, &[BUFFER], &[Operand::sgprs(0, 2)]),
        Inst::new(Op::s_getpc_b64, &[BUFFER], &[]),
    ] {
        Kernel::new(gpu("gfx942"), &[source, load(2)]).words();
        Kernel::new(gpu("gfx942"), &[source, store(0)]).fault(FaultKind::ReadOnly);
    }
}

#[test]
fn atomics_are_aligned() {
    let atomic = |offset| Inst::new(Op::ds_add_u64, &[], &[vgpr(1), PAIR]).with_imm(offset);
    Kernel::new(gpu("gfx1100"), &[atomic(8)]).words();
    Kernel::new(gpu("gfx1100"), &[atomic(4)]).fault(FaultKind::Misaligned);
}

#[test]
fn registers_are_declared() {
    for gpu in Gpu::representatives() {
        Kernel::new(gpu, &[set(vgpr(7), sgpr(15))]).words();
        Kernel::new(gpu, &[set(vgpr(8), sgpr(15))]).fault(FaultKind::UndeclaredRegister);
        Kernel::new(gpu, &[set(vgpr(7), sgpr(30))]).fault(FaultKind::UndeclaredRegister);
    }
}

#[test]
fn vector_loads_return_in_order() {
    for gpu in Gpu::representatives() {
        let kernel =
            |last| Kernel::new(gpu, &[load(2).with_imm(8), load(3), wait_for_loads(gpu, 1), last]);
        assert_eq!(kernel(store(2)).words()[0], 2);
        kernel(store(3)).fault(FaultKind::MissingWait);
        kernel(set(vgpr(3), constant(0))).fault(FaultKind::MissingWait);
        kernel(lds_load(3, 1)).fault(FaultKind::MissingWait);
    }
}

#[test]
fn two_loads_into_one_register_need_a_wait_only_on_rdna4() {
    Kernel::new(gpu("gfx1100"), &[load(2), load(2)]).words();
    Kernel::new(gpu("gfx1201"), &[load(2), load(2)]).fault(FaultKind::MissingWait);
}

#[test]
fn stores_count_with_loads_only_on_cdna() {
    let kernel = |gpu| Kernel::new(gpu, &[load(2), store(0), wait_for_loads(gpu, 1), store(2)]);
    kernel(gpu("gfx942")).words();
    kernel(gpu("gfx1100")).fault(FaultKind::MissingWait);
}

#[test]
fn scalar_loads_return_in_any_order() {
    for gpu in Gpu::representatives() {
        let kernel = |left| {
            let loads = [scalar_load(4, 12), scalar_load(5, 0)];
            Kernel::new(
                gpu,
                &[&loads[..], &[wait_for_scalars(gpu, left), set(vgpr(2), sgpr(4)), store(2)]]
                    .concat(),
            )
        };
        assert_eq!(kernel(0).words()[0], 3);
        kernel(1).fault(FaultKind::MissingWait);
    }
    // Nor does one prove that an earlier LDS load is done.
    let gpu = gpu("gfx1100");
    Kernel::new(gpu, &[lds_load(2, 1), scalar_load(4, 0), wait_for_scalars(gpu, 1), store(2)])
        .fault(FaultKind::MissingWait);
}

#[test]
fn a_store_may_overtake_a_scalar_load() {
    for gpu in Gpu::representatives() {
        Kernel::new(gpu, &[scalar_load(4, 4), store(0)]).words();
        Kernel::new(gpu, &[scalar_load(4, 0), wait_for_scalars(gpu, 0), store(0)]).words();
        Kernel::new(gpu, &[scalar_load(4, 0), store(0)]).fault(FaultKind::MissingWait);
    }
}

#[test]
fn a_scalar_load_misses_the_waves_own_store() {
    let gpu = gpu("gfx942");
    let copy = |between: &[Inst]| {
        let rest = [scalar_load(4, 20), wait_for_scalars(gpu, 0), set(vgpr(2), sgpr(4)), store(2)];
        Kernel::new(gpu, &[&[store(0).with_imm(20)], between, &rest].concat()).words()[0]
    };
    assert_eq!(copy(&[]), 5);
    assert_eq!(copy(&barrier(gpu)), 5);
    assert_eq!(copy(&[control(Op::s_dcache_inv, 0)]), 0);
}

#[test]
fn a_flat_load_needs_both_counters() {
    for gpu in [gpu("gfx1100"), gpu("gfx942")] {
        let kernel = |waits: &[Inst]| {
            let flat = [Inst::new(Op::flat_load_b32, &[vgpr(4)], &[PAIR])];
            Kernel::new(
                gpu,
                &[&flat_address(Operand::SharedBase, 0), &flat[..], waits, &[store(4)]].concat(),
            )
        };
        kernel(&[wait_for_loads(gpu, 0), wait_for_scalars(gpu, 0)]).words();
        kernel(&[wait_for_loads(gpu, 0)]).fault(FaultKind::MissingWait);
        kernel(&[wait_for_scalars(gpu, 0)]).fault(FaultKind::MissingWait);
    }
}

#[test]
fn a_flat_access_picks_its_aperture_without_the_offset() {
    let flat = Inst::new(Op::flat_store_b32, &[], &[PAIR, vgpr(0)]).with_imm(4);
    let address = flat_address(Operand::SharedBase, -4i32 as u32);
    let borrow = Inst::new(Op::v_sub_nc_u32, &[vgpr(3)], &[vgpr(3), constant(1)]);
    Kernel::new(gpu("gfx1100"), &[&address[..], &[flat]].concat()).words();
    Kernel::new(gpu("gfx1100"), &[&address[..], &[borrow, flat]].concat())
        .fault(FaultKind::OutOfBounds);
}

#[test]
fn a_negative_base_suits_lds_but_scratch_only_on_rdna4() {
    let negative = set(vgpr(2), constant(-4i32 as u32));
    let scratch = Inst::new(Op::scratch_store_b32, &[], &[vgpr(2), vgpr(0)]).with_imm(8);
    Kernel::new(gpu("gfx1100"), &[negative, lds_store(2, 0).with_imm(8)]).words();
    Kernel::new(gpu("gfx1100"), &[negative, scratch]).fault(FaultKind::OutOfBounds);
    Kernel::new(gpu("gfx1201"), &[negative, scratch]).words();
}

#[test]
fn scratch_errata_and_set_up() {
    let access = Inst::new(Op::scratch_store_b8, &[], &[vgpr(2), vgpr(0), sgpr(4)]);
    let carrying = [set(vgpr(2), constant(1)), set(sgpr(4), constant(3)), access];
    Kernel::new(gpu("gfx942"), &carrying).words();
    Kernel::new(gpu("gfx1100"), &carrying).fault(FaultKind::BadScratch);
    let backwards = [set(vgpr(2), constant(0)), set(sgpr(4), constant(8)), access.with_imm(-4)];
    Kernel::new(gpu("gfx1100"), &backwards).words();
    Kernel::new(gpu("gfx942"), &backwards).fault(FaultKind::BadScratch);
    let unprepared = [Inst::new(Op::scratch_store_b8, &[], &[vgpr(1), vgpr(0)])];
    let mut kernel = Kernel::new(gpu("gfx1030"), &unprepared);
    kernel.spec.inputs.insert(amdgpu_object::InputSgpr::ScratchWaveOffset);
    kernel.fault(FaultKind::BadScratch);
}

#[test]
fn lds_races_need_two_waves_and_no_barrier() {
    for gpu in Gpu::representatives() {
        let mirror = [
            set(vgpr(2), constant(508)),
            Inst::new(Op::v_sub_nc_u32, &[vgpr(2)], &[vgpr(2), vgpr(1)]),
        ];
        for (first, second) in [
            (lds_store(1, 0), lds_load(3, 2)),
            (lds_load(3, 2), lds_store(1, 0)),
            (lds_store(1, 0), lds_store(2, 0)),
        ] {
            let kernel = |between: &[Inst]| {
                Kernel::new(gpu, &[&mirror[..], &[first], between, &[second]].concat())
                    .work_items(128)
            };
            kernel(&barrier(gpu)).words();
            kernel(&[]).fault(FaultKind::Race);
            kernel(&[]).work_items(32).words();
            let mut unchecked = kernel(&[]);
            unchecked.launch.check_races = false;
            unchecked.words();
        }
    }
}

#[test]
fn equal_writes_and_atomics_are_no_race() {
    let zero = set(vgpr(2), constant(0));
    let add_to = |address| Inst::new(Op::ds_add_u32, &[], &[vgpr(address), vgpr(0)]);
    let kernel = |body: &[Inst]| Kernel::new(gpu("gfx1100"), body).work_items(64);
    kernel(&[zero, lds_store(2, 2)]).words();
    kernel(&[zero, add_to(2)]).words();
    // The first wave clears its counters, but the second may have begun to count.
    let first_wave = Inst::new(Op::v_cmpx_gt_u32, &[], &[constant(32), vgpr(0)]);
    let all = set(sgpr(EXEC), constant(u32::MAX));
    kernel(&[zero, first_wave, lds_store(1, 2), all, set(vgpr(3), constant(4)), add_to(3)])
        .fault(FaultKind::Race);
}

#[test]
fn traps() {
    let interrupt = Inst::new(Op::s_sendmsg, &[], &[sgpr(amdgpu_isa::M0)]).with_imm(1);
    for inst in [control(Op::s_trap, 2), interrupt, control(Op::s_sethalt, 5)] {
        Kernel::new(gpu("gfx1100"), &[inst]).fault(FaultKind::Trap);
    }
}

#[test]
fn endless_kernels_are_stopped() {
    Kernel::new(gpu("gfx942"), &[control(Op::s_branch, -1)]).fault(FaultKind::Deadlock);
    Kernel::new(gpu("gfx1201"), &[control(Op::s_barrier_wait, 0xffff)]).fault(FaultKind::Deadlock);
    let count = Inst::new(Op::s_add_u32, &[sgpr(4)], &[sgpr(4), constant(1)]);
    let mut kernel = Kernel::new(gpu("gfx942"), &[count, control(Op::s_branch, -2)]);
    kernel.launch.max_instructions = 100_000;
    kernel.fault(FaultKind::StepLimit);
}

#[test]
fn a_jump_must_land_on_code() {
    Kernel::new(gpu("gfx1100"), &[control(Op::s_branch, 1)]).fault(FaultKind::IllegalInstruction);
    Kernel::new(gpu("gfx1100"), &[control(Op::s_branch, 30000)])
        .fault(FaultKind::IllegalInstruction);
}

#[test]
fn other_rounding_modes_are_not_guessed_at() {
    let add = Inst::new(Op::v_add_f32, &[vgpr(2)], &[vgpr(0), vgpr(0)]);
    Kernel::new(gpu("gfx1100"), &[control(Op::s_round_mode, 3), add]).fault(FaultKind::Unsupported);
}

#[test]
fn a_workgroup_must_fit() {
    for (gpu, budget) in [(gpu("gfx942"), 128), (gpu("gfx1100"), 192)] {
        let mut kernel = Kernel::new(gpu, &[]).work_items(1024);
        kernel.spec.vgprs = budget;
        kernel.launch.dynamic_lds = 65536 - 512;
        kernel.words();
        kernel.launch.dynamic_lds += 1;
        assert!(matches!(kernel.run(), Err(Error::Refused { .. })));
        (kernel.launch.dynamic_lds, kernel.spec.vgprs) = (0, budget + 1);
        assert!(matches!(kernel.run(), Err(Error::Refused { .. })));
        kernel.work_items(512).words();
    }
}
