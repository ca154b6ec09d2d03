use amdgpu_isa::{self as isa, Flags, Gpu, Op};

use super::bundles::Bundles;
use super::pressure::Pressure;
use super::{Footprint, Scheduler};
use crate::ir::mir::{Function, Kind, Operand, parse, random};
use crate::regalloc::Limits;

fn gpu() -> Gpu {
    "gfx942".parse().unwrap()
}

fn schedule(function: &mut Function) {
    let limits = Limits { sgprs: 102, vgprs: 256, agprs: 256 };
    Scheduler::default().run(
        function,
        gpu(),
        Footprint { workgroup_size: 256, max_waves: u32::MAX, lds_bytes: 0, limits },
    );
}

#[track_caller]
fn check(source: &str, expected: &str) {
    let mut function = parse::function(gpu(), source);
    schedule(&mut function);
    parse::expect(gpu(), &function, expected);
}

fn straight(body: &str) -> String {
    format!("wave0:; lane0:; entry %0:s2, %1:v = s[0:1], v0; {body}; return; end")
}

#[test]
fn independent_loads_issue_before_dependent_ones() {
    check(
        &straight(
            "global_load_b32 %2:v = %1, _, %0
             v_add_nc_u32 %3:v = %2, %2
             global_load_b32 %4:v = %3, _, %0
             global_store_b32 %1, %4, %0
             global_load_b32 %5:v = %1, _, %0
             v_add_nc_u32 %6:v = %5, %5
             global_load_b32 %7:v = %6, _, %0
             global_store_b32 %1, %7, %0",
        ),
        &straight(
            "global_load_b32 %2:v = %1, _, %0
             global_load_b32 %5:v = %1, _, %0
             v_add_nc_u32 %3:v = %2, %2
             global_load_b32 %4:v = %3, _, %0
             v_add_nc_u32 %6:v = %5, %5
             global_load_b32 %7:v = %6, _, %0
             global_store_b32 %1, %4, %0
             global_store_b32 %1, %7, %0",
        ),
    );
}

#[test]
fn loads_pass_only_what_they_may() {
    for (obstacle, effect, passes) in [
        ("global_store_b32 %1, %1, %0 reach=0x1", "reach=0x2", true),
        ("global_store_b32 %1, %1, %0 reach=0x1", "reach=0x1", false),
        ("global_store_b32 %1, %1, %0 reach=0x3", "reach=0x1", false),
        ("global_store_b32 %1, %1, %0 reach=0x1", "reach=0x3", false),
        ("global_store_b32 %1, %1, %0 reach=0x1", "ordered", false),
        ("global_store_b32 %1, %1, %0 ordered", "reach=0x1", false),
        ("s_barrier", "reach=0x1", false),
        ("s_barrier", "", true),
        ("trap_if exec", "", false),
        ("s_mov_b64 exec = 0", "", false),
    ] {
        let load = format!("s_load_b32 %2:s = %0 {effect}");
        let [after, before] = [format!("{obstacle}; {load}"), format!("{load}; {obstacle}")];
        check(&straight(&after), &straight(if passes { &before } else { &after }));
    }
}

#[test]
fn only_the_address_of_a_load_to_lds_passes_a_barrier() {
    let (sum, load) = ("v_add_nc_u32 %2:v = %1, %1", "global_load_lds_b32 %2, 0, %0 ordered");
    check(
        &straight(&format!("s_barrier; {sum}; {load}")),
        &straight(&format!("{sum}; s_barrier; {load}")),
    );
}

#[test]
fn another_chain_fills_a_hazard() {
    let [first, second] = [2, 4].map(|mask| {
        [
            format!("v_cmp_lt_u32 %{mask}:s2 = %1, %1"),
            format!("v_cndmask_b32 %{}:v = %1, %1, %{mask}", mask + 1),
        ]
    });
    let store = "global_store_b32 %3, %5, %0";
    check(
        &straight(&format!("{}; {}; {store}", first.join(";"), second.join(";"))),
        &straight(&format!("{}; {}; {}; {}; {store}", first[0], second[0], first[1], second[1])),
    );
}

#[test]
fn a_barrier_does_not_fill_the_wait_for_a_load() {
    let source = straight(
        "ds_load_b32 %2:v = %1 reach=0x1; v_add_nc_u32 %3:v = %2, %2; s_barrier
         ds_store_b32 %1, %3 reach=0x1",
    );
    check(&source, &source);
}

#[test]
fn shuffles_overlap_as_far_as_registers_allow() {
    let mut body = "tuple %1000:v = 0;".to_owned();
    for (shuffled, sum) in (2..202).zip(1000..) {
        body += &format!("ds_bpermute_b32 %{shuffled}:v = %1, %1;");
        body += &format!("v_add_nc_u32 %{}:v = %{sum}, %{shuffled};", sum + 1);
    }
    let mut function =
        parse::function(gpu(), &straight(&format!("{body} global_store_b32 %1, %1200, %0")));
    assert!(peak_vgprs(&function) < 5);
    schedule(&mut function);
    assert!((8..=60).contains(&peak_vgprs(&function)), "{function}");
}

fn peak_vgprs(function: &Function) -> i32 {
    let (mut bundles, mut pressure) = (Bundles::default(), Pressure::default());
    bundles.build(function);
    pressure.measure(function, &bundles);
    pressure.peak().vector
}

#[test]
fn sums_move_up_across_barriers_and_keep_full_occupancy() {
    let (mut loads, mut sums) = (String::new(), "tuple %1000:v = 0;".to_owned());
    for index in 0..200 {
        let (loaded, sum) = (2 + index, 1000 + index);
        loads += &format!("global_load_b32 %{loaded}:v = %1, _, %0 reach=0x1;");
        loads += if index % 100 == 99 { "s_barrier;" } else { "" };
        sums += &format!("v_add_nc_u32 %{}:v = %{sum}, %{loaded};", sum + 1);
    }
    let source = straight(&format!("{loads} {sums} global_store_b32 %1, %1200, %0"));
    let mut function = parse::function(gpu(), &source);
    assert!(peak_vgprs(&function) > 200);
    schedule(&mut function);
    assert!((32..=60).contains(&peak_vgprs(&function)), "{function}");
}

/// Two sums of 40 terms, one after the other, with every factor read first and `between` after those.
fn tile(between: &str) -> Function {
    const TERMS: usize = 40;
    let mut body = String::from("global_load_b128 %2:v4 = %1, _, %0 reach=0x1;");
    for term in 0..TERMS {
        body += &format!("ds_load_b64 %{}:v2 = %1, _, _ reach=0x2;", 100 + term);
    }
    body += between;
    for first in [200, 300] {
        for term in 0..TERMS {
            let (factor, sum) = (100 + term, first + term);
            let addend = if term == 0 { 2 } else { sum - 1 };
            body +=
                &format!("v_mfma_f32_16x16x16_f16 %{sum}:v4 = %{factor}, %{factor}, %{addend};");
        }
    }
    let stores =
        "global_store_b128 %1, %239, %0 reach=0x1; global_store_b128 %1, %339, %0 reach=0x1";
    parse::function(gpu(), &straight(&(body + stores)))
}

#[test]
fn factors_are_read_on_demand_and_keep_full_occupancy() {
    let mut function = tile("");
    assert!(peak_vgprs(&function) > 80);
    schedule(&mut function);
    assert!(peak_vgprs(&function) <= 64, "{}", peak_vgprs(&function));
}

#[test]
fn factors_are_read_before_what_could_change_them() {
    for (obstacle, op) in
        [("s_barrier;", Op::s_barrier), ("ds_store_b32 %1, %1, _ reach=0x2;", Op::ds_store_b32)]
    {
        let mut function = tile(obstacle);
        schedule(&mut function);
        let last = |op| {
            function
                .insts
                .iter()
                .rposition(|it| matches!(it.kind, Kind::Machine(it, _) if it == op))
        };
        assert!(last(Op::ds_load_b64).unwrap() < last(op).unwrap(), "{obstacle}");
    }
}

#[test]
fn a_loop_computes_a_new_value_after_the_last_use_of_the_old() {
    let looping = |body: &str| {
        format!(
            "wave0:; lane0:; entry %0:s2, %1:v = s[0:1], v0; goto lane1(%1); jump wave1
             wave1: depth=1; lane1(%2:v):; {body}; branch lane2 else lane3
               s_cmp_eq_u32 %0[0], 0; if scc wave2 else wave3
             wave2: depth=1; lane2:; goto lane1(%3); jump wave1
             wave3:; lane3:; return; end"
        )
    };
    let (step, last_use) = ("v_add_nc_u32 %3:v = %2, %2", "global_store_b32 %1, %2, %0");
    check(&looping(&format!("{step}; {last_use}")), &looping(&format!("{last_use}; {step}")));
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
