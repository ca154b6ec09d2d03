use amdgpu_isa::{self as isa, Flags, Gpu, Op};

use super::{Footprint, Scheduler};
use crate::ir::mir::Bank::{Scalar, Vector};
use crate::ir::mir::allocated::Kernel;
use crate::ir::mir::{Condition, Effect, Function, Inst, Kind, Operand, Part, Pseudo};
use crate::regalloc::{Allocator, Limits};
use crate::sample_mir::{Writer, ZERO, random, slice};

fn gpu() -> Gpu {
    "gfx942".parse().unwrap()
}

fn schedule(function: &mut Function) {
    Scheduler::default().run(function, gpu(), Footprint { workgroup_size: 256, lds_bytes: 0 });
}

/// The scheduled instructions after the entry, each as the first letter of its kind.
fn outline(mut writer: Writer) -> String {
    schedule(&mut writer.function);
    let letter = |inst: &Inst| match inst.kind {
        Kind::Machine(op, _) if op.is(Flags::LOAD) => 'L',
        Kind::Machine(op, _) if op.is(Flags::STORE) => 'S',
        Kind::Machine(Op::s_barrier, _) => 'B',
        Kind::Pseudo(Pseudo::TrapIf(_)) => 'T',
        _ => 'a',
    };
    writer.function.insts[1..].iter().map(letter).collect()
}

fn set_effect(writer: &mut Writer, effect: Effect) {
    writer.function.insts.last_mut().unwrap().effect = effect;
}

fn load_at(writer: &mut Writer, address: Part) -> Part {
    let sources = [Operand::Reg(address), Operand::NONE, Operand::Reg(writer.pointer)];
    writer.value(Op::global_load_b32, Vector, 1, &sources)
}

fn add(writer: &mut Writer, first: Part, second: Part) -> Part {
    writer.value(Op::v_add_nc_u32, Vector, 1, &[first, second].map(Operand::Reg))
}

#[test]
fn independent_loads_issue_before_dependent_ones() {
    let mut writer = Writer::new(gpu());
    for _ in 0..2 {
        let index = writer.load(Vector, 1);
        let address = add(&mut writer, index, index);
        let value = load_at(&mut writer, address);
        writer.consume(value);
    }
    assert_eq!(outline(writer), "LLaLaLSS");
}

#[test]
fn loads_pass_only_what_they_may() {
    let within = |reach| Effect::Memory { reach };
    let store = |effect| {
        move |writer: &mut Writer| {
            writer.consume(writer.id);
            set_effect(writer, effect);
        }
    };
    let barrier = |writer: &mut Writer| writer.inst(Op::s_barrier, &[], &[]);
    let trap = |writer: &mut Writer| {
        writer.push(Kind::Pseudo(Pseudo::TrapIf(Condition::AnyLaneActive)), &[], &[])
    };
    let mask =
        |writer: &mut Writer| writer.inst(Op::s_mov_b64, &[Operand::Fixed(gpu().exec())], &[ZERO]);
    let outline_of = |obstacle: &dyn Fn(&mut Writer), effect| {
        let mut writer = Writer::new(gpu());
        obstacle(&mut writer);
        writer.load(Scalar, 1);
        set_effect(&mut writer, effect);
        outline(writer)
    };
    assert_eq!(outline_of(&store(within(1)), within(2)), "LS");
    assert_eq!(outline_of(&store(within(1)), within(1)), "SL");
    assert_eq!(outline_of(&store(within(3)), within(1)), "SL");
    assert_eq!(outline_of(&store(within(1)), within(3)), "SL");
    assert_eq!(outline_of(&store(within(1)), Effect::Ordered), "SL");
    assert_eq!(outline_of(&store(Effect::Ordered), within(1)), "SL");
    assert_eq!(outline_of(&barrier, within(1)), "BL");
    assert_eq!(outline_of(&barrier, Effect::None), "LB");
    assert_eq!(outline_of(&trap, Effect::None), "TL");
    assert_eq!(outline_of(&mask, Effect::None), "aL");
}

fn vgprs(function: &Function) -> u16 {
    let (mut kernel, mut allocator) = (Kernel::default(), Allocator::default());
    allocator.run(function, gpu(), Limits { sgprs: 102, vgprs: 256 }, &mut kernel).unwrap();
    kernel.vgprs
}

#[test]
fn sums_move_up_across_barriers_and_keep_full_occupancy() {
    let mut writer = Writer::new(gpu());
    let mut loaded = Vec::new();
    for index in 0..200 {
        loaded.push(writer.load(Vector, 1));
        set_effect(&mut writer, Effect::Memory { reach: 1 });
        if index % 100 == 99 {
            writer.inst(Op::s_barrier, &[], &[]);
        }
    }
    let sum = loaded.into_iter().reduce(|sum, value| add(&mut writer, sum, value)).unwrap();
    writer.consume(sum);
    assert!(vgprs(&writer.function) > 200);
    schedule(&mut writer.function);
    assert!((32..=64).contains(&vgprs(&writer.function)));
}

#[test]
fn a_loop_computes_a_new_value_after_the_last_use_of_the_old() {
    let mut writer = Writer::new(gpu());
    let initial = writer.load(Vector, 1);
    let (header, params) = writer.open_loop(&[initial]);
    let next = add(&mut writer, params[0], params[0]);
    writer.consume(params[0]);
    // The loop's branch needs a compare.
    writer.consume(slice(writer.pointer, 0, 1));
    writer.close_loop(header, &[next]);
    assert_eq!(outline(writer), "LSaa");
}

/// For each instruction, by its operands' place, the instructions that wrote what it reads.
fn dependences(function: &Function) -> Vec<(u32, Vec<Option<u32>>)> {
    let (mut scc, mut vcc, mut store) = (None, None, None);
    let mut writers = vec![None; function.vregs.len()];
    let mut found = Vec::new();
    for inst in &function.insts {
        let id = inst.defs.start + inst.srcs.end;
        let is = |flags| matches!(inst.kind, Kind::Machine(op, _) if op.is(flags));
        let read = function.list(inst.srcs).iter().map(|source| match source {
            Operand::Reg(part) => writers[part.vreg.as_u32() as usize],
            Operand::Fixed(isa::Operand::Scalar(_)) => vcc,
            _ => None,
        });
        let implicit = [scc.filter(|_| is(Flags::READS_SCC)), store.filter(|_| is(Flags::STORE))];
        found.push((id, read.chain(implicit).collect()));
        for def in function.list(inst.defs) {
            match def {
                Operand::Reg(part) => writers[part.vreg.as_u32() as usize] = Some(id),
                Operand::Fixed(_) => vcc = Some(id),
                Operand::WholeWave(_) => {}
            }
        }
        scc = if is(Flags::WRITES_SCC) { Some(id) } else { scc };
        store = if is(Flags::STORE) { Some(id) } else { store };
    }
    found
}

#[test]
fn random_programs_keep_their_dependences_and_blocks() {
    let mut changed = 0;
    for seed in 0..200 {
        let mut function = random::function(seed, gpu(), 80, 16);
        let mut before = dependences(&function);
        schedule(&mut function);
        let mut after = dependences(&function);
        changed += usize::from(before != after);
        for block in function.lane_blocks.values() {
            let insts = block.insts.start as usize..block.insts.end as usize;
            before[insts.clone()].sort();
            after[insts].sort();
        }
        assert_eq!(before, after, "seed {seed}");
    }
    assert!(changed > 150, "{changed}");
}
