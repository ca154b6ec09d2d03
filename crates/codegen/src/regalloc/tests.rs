//! Every allocation here runs under both checkers.

use amdgpu_isa::{self as isa, Gpu, Op};

use super::emit::Purpose;
use super::{Allocator, Error, Limits, check};
use crate::ir::mir::Bank::{Scalar, Vector};
use crate::ir::mir::allocated::{Item, Kernel};
use crate::ir::mir::{Function, Operand, Part};
use crate::sample_mir::{Writer, ZERO, random, slice};

const ALL: Limits = Limits { sgprs: 106, vgprs: 256 };

fn gpu(name: &str) -> Gpu {
    name.parse().unwrap()
}

fn gpus() -> [Gpu; 3] {
    ["gfx1100", "gfx942", "gfx90a"].map(gpu)
}

struct Allocated {
    kernel: Kernel,
    allocator: Allocator,
}

impl Allocated {
    fn new(function: &Function, gpu: Gpu, limits: Limits) -> Result<Self, Error> {
        let (mut kernel, mut allocator) =
            (Kernel::default(), Allocator { check: true, ..Allocator::default() });
        allocator.run(function, gpu, limits, &mut kernel)?;
        assert!(kernel.sgprs <= limits.sgprs && kernel.vgprs <= limits.vgprs);
        Ok(Self { kernel, allocator })
    }

    fn of(writer: &Writer) -> Self {
        Self::new(&writer.function, writer.gpu, ALL).unwrap()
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
    let (mut allocator, mut kernel) =
        (Allocator { check: true, ..Allocator::default() }, Kernel::default());
    for seed in seeds {
        let gpu = gpus()[seed as usize % 3];
        let function = random::function(seed, gpu, size, max_width);
        if let Err(error) = allocator.run(&function, gpu, limits, &mut kernel) {
            panic!("seed {seed} on {gpu}: {error}");
        }
        assert!(kernel.sgprs <= limits.sgprs && kernel.vgprs <= limits.vgprs, "seed {seed}");
    }
}

const TINY: Limits = Limits { sgprs: 12, vgprs: 12 };
const SMALL: Limits = Limits { sgprs: 24, vgprs: 32 };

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

/// Loads registers of these widths, and then reads them all.
fn crowd(gpu: Gpu, bank: crate::ir::mir::Bank, widths: impl Iterator<Item = u8>) -> Writer {
    let mut writer = Writer::new(gpu);
    let loaded: Vec<Part> = widths.map(|width| writer.load(bank, width)).collect();
    loaded.into_iter().for_each(|part| writer.consume(part));
    writer
}

#[test]
fn a_full_file_needs_no_spill() {
    for gpu in gpus() {
        let widths = [32, 16, 8, 4, 3, 2, 1, 1, 1].repeat(3).into_iter().chain([1; 51]);
        let allocated = Allocated::of(&crowd(gpu, Vector, widths));
        assert_eq!((allocated.kernel.vgprs, allocated.added()), (256, 0), "{gpu}");
    }
}

#[test]
fn a_few_values_too_many_cost_few_slots() {
    let writer = crowd(gpu("gfx1100"), Vector, std::iter::repeat_n(1, 70));
    let allocated =
        Allocated::new(&writer.function, writer.gpu, Limits { vgprs: 64, ..ALL }).unwrap();
    assert!(
        (4 * 7..=4 * 10).contains(&allocated.kernel.scratch_bytes),
        "{}",
        allocated.kernel.scratch_bytes
    );
}

#[test]
fn scalars_spill_to_lanes_and_then_to_scratch() {
    for gpu in gpus() {
        let writer = crowd(gpu, Scalar, std::iter::repeat_n(1, 150));
        let roomy = Allocated::of(&writer);
        assert!(!roomy.all(Op::v_writelane_b32).is_empty() && roomy.kernel.scratch_bytes == 0);
        let tight = Allocated::new(&writer.function, gpu, Limits { sgprs: 16, vgprs: 16 }).unwrap();
        assert!(tight.kernel.scratch_bytes > 0);
    }
}

#[test]
fn constants_are_rebuilt_rather_than_spilled() {
    let mut writer = Writer::new(gpu("gfx1100"));
    let literal = |bits| [Operand::Fixed(isa::Operand::Literal(bits))];
    let constants: Vec<Part> =
        (100..140).map(|bits| writer.value(Op::v_mov_b32, Vector, 1, &literal(bits))).collect();
    constants.into_iter().for_each(|part| writer.consume(part));
    let allocated = Allocated::new(&writer.function, writer.gpu, TINY).unwrap();
    assert_eq!((allocated.kernel.scratch_bytes, allocated.added()), (0, 40));
}

#[test]
fn an_instruction_that_cannot_fit_is_an_error() {
    let writer = crowd(gpu("gfx1100"), Vector, [16].into_iter());
    let error = Allocated::new(&writer.function, writer.gpu, TINY).err();
    assert_eq!(error, Some(Error::TooFewRegisters { bank: Vector, available: 12 }));
}

/// A pointer that advances in a loop, by two additions on its halves.
fn pointer_loop(gpu: Gpu) -> Writer {
    let mut writer = Writer::new(gpu);
    let initial = writer.load(Vector, 2);
    let (header, params) = writer.open_loop(&[initial]);
    writer.consume(params[0]);
    let halves = [0, 1].map(|half| {
        let sources = [Operand::Reg(slice(params[0], half, 1)), ZERO];
        Operand::Reg(writer.value(Op::v_add_nc_u32, Vector, 1, &sources))
    });
    let next = writer.tuple(Vector, &halves);
    writer.close_loop(header, &[next]);
    writer.consume(next);
    writer
}

#[test]
fn halves_coalesce_through_a_loop() {
    for gpu in gpus() {
        assert_eq!(Allocated::of(&pointer_loop(gpu)).added(), 0, "{gpu}");
    }
}

#[test]
fn dead_parts_of_a_tuple_are_reused() {
    let mut writer = Writer::new(gpu("gfx1100"));
    let kept: Vec<Part> = (0..10).map(|_| slice(writer.load(Vector, 4), 0, 1)).collect();
    kept.into_iter().for_each(|part| writer.consume(part));
    let limits = Limits { vgprs: 14, ..ALL };
    assert_eq!(Allocated::new(&writer.function, writer.gpu, limits).unwrap().added(), 0);
}

#[test]
fn a_run_of_loads_keeps_off_its_addresses_where_it_may_be_replayed() {
    let mut writer = Writer::new(gpu("gfx942"));
    let id = Operand::Reg(writer.id);
    let addresses = [(); 4].map(|()| writer.value(Op::v_add_nc_u32, Vector, 1, &[id, ZERO]));
    let loaded = addresses
        .map(|address| writer.value(Op::global_load_b32, Vector, 1, &[Operand::Reg(address)]));
    loaded.into_iter().for_each(|part| writer.consume(part));
    let loads = Allocated::of(&writer).all(Op::global_load_b32);
    assert!(loads.iter().all(|load| loads.iter().all(|other| load.defs[0] != other.srcs[0])));
}

#[test]
fn neighbours_that_could_issue_together_differ_in_parity() {
    let mut writer = Writer::new(gpu("gfx1100"));
    let loaded = writer.load(Vector, 4);
    let sums = [0, 2].map(|dword| {
        writer.value(Op::v_add_f32, Vector, 1, &[ZERO, Operand::Reg(slice(loaded, dword, 1))])
    });
    sums.into_iter()
        .chain([1, 3].map(|dword| slice(loaded, dword, 1)))
        .for_each(|part| writer.consume(part));
    let results: Vec<_> =
        Allocated::of(&writer).all(Op::v_add_f32).iter().map(|add| add.defs[0]).collect();
    let [isa::Operand::Vector(first), isa::Operand::Vector(second)] = results[..] else {
        unreachable!()
    };
    assert_ne!(first.first % 2, second.first % 2);
}

#[test]
fn masks_take_vcc_and_sums_their_addend() {
    for gpu in gpus() {
        let mut writer = Writer::new(gpu);
        let [first, second] = [(); 2].map(|()| Operand::Reg(writer.load(Vector, 1)));
        let mask = writer.value(Op::v_cmp_eq_u32, Scalar, gpu.mask_dwords(), &[first, second]);
        let chosen =
            writer.value(Op::v_cndmask_b32, Vector, 1, &[first, second, Operand::Reg(mask)]);
        let sum = writer.value(Op::v_fma_f32, Vector, 1, &[first, second, Operand::Reg(chosen)]);
        writer.consume(sum);
        let allocated = Allocated::of(&writer);
        assert_eq!(allocated.all(Op::v_cndmask_b32)[0].srcs[2], gpu.vcc());
        let fma = allocated.all(Op::v_fma_f32)[0];
        assert_eq!(fma.defs[0], fma.srcs[2]);
    }
}

#[test]
fn the_checker_sees_every_wrong_register_and_slot() {
    let writer = crowd(gpu("gfx942"), Vector, [2, 1, 4, 1, 2, 4, 1].into_iter());
    let Allocated { mut kernel, allocator } =
        Allocated::new(&writer.function, writer.gpu, TINY).unwrap();
    assert!(kernel.scratch_bytes > 0);
    for index in 0..kernel.items.len() {
        let Item::Inst(original) = kernel.items[index] else { unreachable!() };
        let mut wrong = original;
        match (original.op, &mut wrong.defs[0], &mut wrong.srcs[1]) {
            (Op::scratch_load_b32, ..) => wrong.mods.imm ^= 4,
            (_, isa::Operand::Vector(regs), _) | (_, _, isa::Operand::Vector(regs)) => {
                regs.first ^= 2
            }
            _ => unreachable!(),
        }
        kernel.items[index] = Item::Inst(wrong);
        let verdict = check::check(&writer.function, writer.gpu, &kernel, &allocator.origins);
        assert!(verdict.is_err(), "{wrong:?} passes for {original:?}");
        kernel.items[index] = Item::Inst(original);
    }
}
