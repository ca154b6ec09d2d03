//! Every allocation here runs under both checkers.

use amdgpu_isa::Operand::{Accumulator, Vector};
use amdgpu_isa::{self as isa, Gpu, Op, Regs};

use super::emit::Purpose;
use super::{Allocator, Error, Limits, Settings, check};
use crate::ir::mir::allocated::{Item, Kernel};
use crate::ir::mir::{Bank, Function, parse, random};

const ALL: Limits = Limits { sgprs: 106, vgprs: 256, agprs: 0 };

fn gpu(name: &str) -> Gpu {
    name.parse().unwrap()
}

fn gpus() -> [Gpu; 5] {
    ["gfx1100", "gfx942", "gfx90a", "gfx950", "gfx1030"].map(gpu)
}

struct Allocated {
    function: Function,
    kernel: Kernel,
    allocator: Allocator,
}

impl Allocated {
    /// `%0` is the address of the kernel's arguments, and `%1` the work-item's ID.
    fn within(limits: Limits, gpu: Gpu, body: &str) -> Result<Self, Error> {
        let function = parse::function(gpu, &format!("entry %0:s2, %1:v = s[0:1], v0; {body}"));
        let (mut kernel, mut allocator) = (Kernel::default(), Allocator::default());
        allocator.settings.check = true;
        allocator.run(&function, gpu, limits, &mut kernel)?;
        assert!(kernel.sgprs <= limits.sgprs && kernel.vgprs <= limits.vgprs);
        Ok(Self { function, kernel, allocator })
    }

    fn of(gpu: Gpu, body: &str) -> Self {
        Self::within(ALL, gpu, body).unwrap()
    }

    /// How many instructions allocation added.
    fn added(&self) -> usize {
        self.allocator.origins.iter().filter(|origin| origin.purpose != Purpose::Inst).count()
    }

    fn all(&self, op: Op) -> Vec<isa::Inst> {
        let insts = self.kernel.items.iter().filter_map(|item| match item {
            Item::Inst(inst) if inst.op == op => Some(*inst),
            _ => None,
        });
        insts.collect()
    }
}

fn allocate_random(seeds: std::ops::Range<u64>, size: u32, max_width: u8, limits: Limits) {
    let (mut allocator, mut kernel) = (Allocator::default(), Kernel::default());
    for seed in seeds {
        let gpu = gpus()[seed as usize % 5];
        let function = random::function(seed, gpu, size, max_width);
        // None, too few, and enough.
        let limits = Limits { agprs: [0, limits.vgprs / 2, 256, 256][seed as usize % 4], ..limits };
        for shows_every_value in [false, true] {
            allocator.settings = Settings { check: true, shows_every_value };
            if let Err(error) = allocator.run(&function, gpu, limits, &mut kernel) {
                panic!("seed {seed} on {gpu}, {:?}: {error}", allocator.settings);
            }
            assert!(kernel.sgprs <= limits.sgprs && kernel.vgprs <= limits.vgprs, "seed {seed}");
            assert!(kernel.agprs <= limits.agprs, "seed {seed}");
        }
    }
}

const TINY: Limits = Limits { sgprs: 12, vgprs: 12, agprs: 0 };
const SMALL: Limits = Limits { sgprs: 24, vgprs: 32, agprs: 0 };

#[test]
fn random_programs_with_room() {
    allocate_random(0..90, 30, 4, ALL);
}

#[test]
fn random_programs_on_tiny_budgets() {
    allocate_random(100..130, 30, 2, TINY);
    allocate_random(200..215, 40, 8, SMALL);
}

#[test]
fn random_programs_with_wide_tuples() {
    allocate_random(300..306, 60, 32, ALL);
}

#[test]
#[ignore = "slow"]
fn many_random_programs() {
    allocate_random(1000..1300, 40, 4, ALL);
    allocate_random(2000..2300, 100, 2, TINY);
    allocate_random(3000..3150, 60, 8, SMALL);
    allocate_random(4000..4030, 150, 32, ALL);
}

/// Defines registers of these widths from `%2` on, and then reads them all. `#` stands for one.
///
/// Allocation goes by the operands' widths, so one operation serves for all.
fn crowd(define: &str, read: &str, widths: impl IntoIterator<Item = u8>) -> String {
    let (mut definitions, mut reads) = (String::new(), String::new());
    for (number, width) in (2..).zip(widths) {
        let [define, read] = [define, read].map(|text| text.replace('#', &number.to_string()));
        definitions += &format!("{};", define.replacen(" =", &format!("{width} ="), 1));
        reads += &format!("{read};");
    }
    definitions + &reads
}

const LOAD: &str = "global_load_b32 %#:v = %1, _, %0";
const STORE: &str = "global_store_b32 %1, %#, %0";

#[test]
fn a_full_file_needs_no_spill() {
    for gpu in gpus() {
        let widths = [32, 16, 8, 4, 3, 2, 1, 1, 1].repeat(3).into_iter().chain([1; 51]);
        let allocated = Allocated::of(gpu, &crowd(LOAD, STORE, widths));
        assert_eq!((allocated.kernel.vgprs, allocated.added()), (256, 0), "{gpu}");
    }
}

#[test]
fn a_few_values_too_many_cost_few_slots() {
    let (limits, body) = (Limits { vgprs: 64, ..ALL }, crowd(LOAD, STORE, [1; 70]));
    let bytes = Allocated::within(limits, gpu("gfx1100"), &body).unwrap().kernel.scratch_bytes;
    assert!((4 * 7..=4 * 10).contains(&bytes), "{bytes}");
}

#[test]
fn tuples_are_spilled_with_wide_accesses() {
    for gpu in gpus() {
        let limits = Limits { vgprs: 64, ..ALL };
        let allocated = Allocated::within(limits, gpu, &crowd(LOAD, STORE, [4; 20])).unwrap();
        let count = |op| allocated.all(op).len();
        assert!((5..=6).contains(&count(Op::scratch_store_b128)), "{gpu}");
        assert_eq!(count(Op::scratch_load_b128), count(Op::scratch_store_b128), "{gpu}");
        assert_eq!(allocated.kernel.scratch_bytes as usize, 16 * count(Op::scratch_store_b128));
    }
}

#[test]
fn what_a_loop_does_not_use_is_spilled_around_it() {
    let loads: String = (2..42).map(|it| LOAD.replace('#', &it.to_string()) + ";").collect();
    let stores = |all: std::ops::Range<u32>| -> String {
        all.map(|it| STORE.replace('#', &it.to_string()) + ";").collect()
    };
    let body = format!(
        "{loads} goto lane1; jump wave1
         wave1: depth=1; lane1:; {} branch lane2 else lane3; if exec wave2 else wave3
         wave2: depth=1; lane2:; goto lane1; jump wave1
         wave3:; lane3:; {}",
        stores(2..22),
        stores(22..42)
    );
    let kernel = Allocated::within(SMALL, gpu("gfx1100"), &body).unwrap().kernel;
    let in_loop = kernel.blocks.values().filter(|block| block.loop_depth > 0);
    assert_eq!(in_loop.map(|block| block.items.len()).sum::<usize>(), 20);
    assert!(kernel.scratch_bytes > 0);
}

#[test]
fn addresses_from_one_base_are_rebuilt_rather_than_spilled() {
    let body = crowd("v_add_nc_u32 %#:v = 0x10#, %1", STORE, [1; 60]);
    let allocated = Allocated::within(SMALL, gpu("gfx1100"), &body).unwrap();
    assert_eq!(allocated.kernel.scratch_bytes, 0);
    assert!(allocated.added() <= 36, "{}", allocated.added());
}

/// Values that only plain arithmetic touches.
fn arithmetic(count: usize) -> String {
    crowd("v_not_b32 %#:v = %1", "v_cmp_eq_u32 vcc = %#, %1", vec![1; count])
}

#[test]
fn spills_take_agprs_before_scratch() {
    let within =
        |agprs| Allocated::within(Limits { agprs, ..SMALL }, gpu("gfx942"), &arithmetic(44));
    let (roomy, tight) = (within(32).unwrap(), within(8).unwrap());
    let written = roomy.all(Op::v_accvgpr_write_b32).len();
    assert_eq!((roomy.kernel.scratch_bytes, roomy.kernel.agprs as usize), (0, written));
    assert_eq!((tight.kernel.scratch_bytes as usize, tight.kernel.agprs), (4 * (written - 8), 8));
}

/// That many sums of 16 dwords, which are loaded, multiplied into and stored.
fn products(count: u32) -> String {
    let each = |text: &dyn Fn(u32) -> String| (100..100 + count).map(text).collect::<String>();
    let product = |it| format!("v_mfma_f32_32x32x8_f16 %1{it}:v16 = %2, %2, %{it};");
    String::from("global_load_b64 %2:v2 = %1, _, %0;")
        + &each(&|it| format!("global_load_b32 %{it}:v16 = %1, _, %0;"))
        + &each(&product)
        + &each(&|it| format!("global_store_b32 %1, %1{it}, %0;"))
}

#[test]
fn sums_live_in_agprs_without_copies_once_vgprs_run_out() {
    let within =
        |count| Allocated::within(Limits { agprs: 256, ..ALL }, gpu("gfx942"), &products(count));
    assert_eq!(within(15).unwrap().kernel.agprs, 0);
    let full = within(31).unwrap();
    assert_eq!((full.kernel.agprs, full.kernel.scratch_bytes, full.added()), (256, 0, 0));
}

#[test]
fn scalars_spill_to_lanes_and_then_to_scratch() {
    for gpu in gpus() {
        let body = crowd("s_load_b32 %#:s = %0", "s_cmp_eq_u32 %#, 0", [1; 150]);
        let roomy = Allocated::of(gpu, &body);
        assert!(!roomy.all(Op::v_writelane_b32).is_empty() && roomy.kernel.scratch_bytes == 0);
        let tight = Allocated::within(Limits { sgprs: 16, vgprs: 16, ..ALL }, gpu, &body).unwrap();
        assert!(tight.kernel.scratch_bytes > 0);
    }
}

#[test]
fn constants_are_rebuilt_rather_than_spilled() {
    let body = crowd("v_mov_b32 %#:v = 0x10#", STORE, [1; 40]);
    let allocated = Allocated::within(TINY, gpu("gfx1100"), &body).unwrap();
    assert_eq!((allocated.kernel.scratch_bytes, allocated.added()), (0, 40));
}

#[test]
fn an_instruction_that_cannot_fit_is_an_error() {
    let error = Allocated::within(TINY, gpu("gfx1100"), &crowd(LOAD, STORE, [16])).err();
    assert_eq!(error, Some(Error::TooFewRegisters { bank: Bank::Vector, available: 12 }));
}

#[test]
fn halves_coalesce_through_a_loop() {
    let body = "global_load_b64 %2:v2 = %1, _, %0; goto lane1(%2); jump wave1
        wave1: depth=1; lane1(%3:v2):
          global_store_b64 %1, %3, %0
          v_add_nc_u32 %4:v = %3[0], 0; v_add_nc_u32 %5:v = %3[1], 0; tuple %6:v2 = %4, %5
          branch lane2 else lane3; if exec wave2 else wave3
        wave2: depth=1; lane2:; goto lane1(%6); jump wave1
        wave3:; lane3:; global_store_b64 %1, %6, %0";
    for gpu in gpus() {
        assert_eq!(Allocated::of(gpu, body).added(), 0, "{gpu}");
    }
}

#[test]
fn dead_parts_of_a_tuple_are_reused() {
    let body = crowd(LOAD, "global_store_b32 %1, %#[0], %0", [4; 10]);
    let limits = Limits { vgprs: 14, ..ALL };
    assert_eq!(Allocated::within(limits, gpu("gfx1100"), &body).unwrap().added(), 0);
}

#[test]
fn a_run_of_loads_keeps_off_its_addresses_where_it_may_be_replayed() {
    let body = "v_not_b32 %2:v = %1; v_not_b32 %3:v = %2; v_not_b32 %4:v = %3
        global_load_b32 %5:v = %2; global_load_b32 %6:v = %3; global_load_b32 %7:v = %4
        v_add3_u32 %8:v = %5, %6, %7; global_store_b32 %1, %8, %0";
    let loads = Allocated::of(gpu("gfx942"), body).all(Op::global_load_b32);
    assert!(loads.iter().all(|load| loads.iter().all(|other| load.defs[0] != other.srcs[0])));
}

#[test]
fn neighbours_that_could_issue_together_differ_in_parity() {
    let body = "global_load_b128 %2:v4 = %1, _, %0
        v_add_f32 %3:v = 0, %2[0]; v_add_f32 %4:v = 0, %2[2]
        global_store_b32 %3, %2[1], %0; global_store_b32 %4, %2[3], %0; global_store_b32 %1, %1, %0";
    let sums = Allocated::of(gpu("gfx1100"), body).all(Op::v_add_f32);
    let [isa::Operand::Vector(first), isa::Operand::Vector(second)] =
        [sums[0].defs[0], sums[1].defs[0]]
    else {
        unreachable!()
    };
    assert_ne!(first.first % 2, second.first % 2);
}

#[test]
fn masks_take_vcc_and_sums_their_addend() {
    for gpu in gpus() {
        let body = format!(
            "global_load_b32 %2:v = %1, _, %0; global_load_b32 %3:v = %1, _, %0
             v_cmp_eq_u32 %4:s{} = %2, %3; v_cndmask_b32 %5:v = %2, %3, %4
             v_fma_f32 %6:v = %2, %3, %5; global_store_b32 %1, %6, %0",
            gpu.mask_dwords()
        );
        let allocated = Allocated::of(gpu, &body);
        assert_eq!(allocated.all(Op::v_cndmask_b32)[0].srcs[2], gpu.vcc());
        let fma = allocated.all(Op::v_fma_f32)[0];
        assert_eq!(fma.defs[0], fma.srcs[2]);
    }
}

/// Changes each instruction's result, or else its data, in turn.
fn assert_checker_sees_every_change(limits: Limits, body: &str, expected: &[Op]) {
    let gpu = gpu("gfx942");
    let allocated = Allocated::within(limits, gpu, body).unwrap();
    assert!(expected.iter().all(|&op| !allocated.all(op).is_empty()), "{}", allocated.kernel);
    let Allocated { function, mut kernel, allocator } = allocated;
    for index in 0..kernel.items.len() {
        let Item::Inst(original) = kernel.items[index] else { unreachable!() };
        let is_added = allocator.origins[index].purpose != Purpose::Inst;
        let (mut moved, mut in_other_file, mut offset) = (original, original, original);
        for (inst, changes_file) in [(&mut moved, false), (&mut in_other_file, true)] {
            let has_result = original.defs[0].vector_range().is_some();
            let operand = if has_result { &mut inst.defs[0] } else { &mut inst.srcs[1] };
            *operand = match (*operand, changes_file) {
                (Vector(regs), false) => Vector(Regs { first: regs.first ^ 2, ..regs }),
                (Accumulator(regs), false) => Accumulator(Regs { first: regs.first ^ 2, ..regs }),
                (Vector(regs), true) => Accumulator(regs),
                (Accumulator(regs), true) => Vector(regs),
                _ => unreachable!(),
            };
        }
        match &mut offset.srcs[0] {
            isa::Operand::Literal(literal) => *literal += 1,
            _ if original.op.info().format == isa::Format::Scratch => offset.mods.imm ^= 4,
            _ => {}
        }
        // A value that is rebuilt for every use leaves its first computation unread.
        let is_read = is_added || original.op != Op::v_add_nc_u32;
        for wrong in
            [moved, in_other_file, offset].into_iter().filter(|it| is_read && *it != original)
        {
            kernel.items[index] = Item::Inst(wrong);
            let verdict = check::check(&function, gpu, &kernel, &allocator.origins);
            assert!(verdict.is_err(), "{wrong:?} passes for {original:?}");
        }
        kernel.items[index] = Item::Inst(original);
    }
}

#[test]
fn the_checker_sees_every_wrong_register_and_slot() {
    let (wide, agprs) = (crowd(LOAD, STORE, [2, 1, 4, 1, 2, 4, 1]), Limits { agprs: 32, ..SMALL });
    assert_checker_sees_every_change(TINY, &wide, &[Op::scratch_store_b128]);
    assert_checker_sees_every_change(agprs, &arithmetic(44), &[Op::v_accvgpr_read_b32]);
    assert_checker_sees_every_change(agprs, &products(3), &[Op::v_mfma_f32_32x32x8_f16]);
    let addresses = crowd("v_add_nc_u32 %#:v = 0x10#, %1", STORE, [1; 60]);
    assert_checker_sees_every_change(SMALL, &addresses, &[Op::v_add_nc_u32]);
}
