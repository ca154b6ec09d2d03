//! Each test runs one pass on a few lines of machine IR.

use amdgpu_isa::{Format, Gpu, Op};

use super::{hoist::Hoister, merge::Merger, prune::Pruner, sink::Sinker};
use crate::ir::mir::Stage;
use crate::ir::mir::parse::{Lowered, expect};
use crate::ir::mir::selection::{AccessForms, TwoAddress};

fn gpu() -> Gpu {
    "gfx1100".parse().unwrap()
}

#[track_caller]
fn check(pass: fn(&mut Lowered), source: &str, expected: &str) {
    let mut lowered = Lowered::parse(gpu(), source);
    assert_eq!(lowered.stage().verify(gpu()), Ok(()));
    pass(&mut lowered);
    expect(gpu(), &lowered.stage(), expected);
}

fn prune(lowered: &mut Lowered) {
    Pruner::default().run(&mut lowered.selection, &lowered.graph, gpu());
}

fn hoist(lowered: &mut Lowered) {
    Hoister::default().run(&mut lowered.selection, &lowered.graph);
}

fn sink(lowered: &mut Lowered) {
    Sinker::default().run(&mut lowered.selection, &lowered.graph);
}

fn merge(lowered: &mut Lowered) {
    Merger::default().run(&mut lowered.selection, &lowered.graph, gpu(), &mut PlainForms);
}

#[test]
fn prune_drops_unread_results_loads_and_inputs() {
    check(
        prune,
        "entry %0:s2, %1:v, %2:s =
         global_load_b32 %3:v = %1, _, %0 reach=0x1
         v_add_nc_u32 %4:v = %2, %3
         global_load_b32 %5:v = %1, _, %0 ordered
         v_add_co_u32 %6:v, %7:s = 1, %1
         global_store_b32 %1, %6, %0 reach=0x1",
        "lane0:
         entry %0:s2, %1:v =
         global_load_b32 %5:v = %1, _, %0 ordered
         v_add_co_u32 %6:v, null = 1, %1
         global_store_b32 %1, %6, %0 reach=0x1
         return",
    );
}

#[test]
fn prune_keeps_what_sets_scc_for_a_live_reader() {
    check(
        prune,
        "entry %0:s, %1:v =
         s_add_u32 %2:s = %0, 1; s_addc_u32 %3:s = %0, 0
         s_cmp_eq_u32 %0, 2; s_cselect_b32 %4:s = %0, 0
         tuple %5:v = %3; ds_store_b32 %1, %5",
        "lane0:
         entry %0:s, %1:v =
         s_add_u32 null = %0, 1; s_addc_u32 %3:s = %0, 0
         tuple %5:v = %3; ds_store_b32 %1, %5
         return",
    );
}

#[test]
fn prune_drops_a_parameter_that_only_feeds_itself() {
    check(
        prune,
        "lane0:; entry %0:s, %1:v =; goto lane1(%1, %0)
         lane1(%2:v, %3:s):
           v_not_b32 %4:v = %2; s_sub_u32 %5:s = %3, 1
           s_cmp_eq_u32 %5, 0; branch !scc lane2 else lane3
         lane2:; goto lane1(%4, %5)
         lane3:; return",
        "lane0:; entry %0:s =; goto lane1(%0)
         lane1(%3:s):
           s_sub_u32 %5:s = %3, 1
           s_cmp_eq_u32 %5, 0; branch !scc lane2 else lane3
         lane2:; goto lane1(%5)
         lane3:; return",
    );
}

/// A loop that counts `%2` down, with these instructions before it and in it.
fn countdown(before: &str, body: &str) -> String {
    format!(
        "lane0:; entry %0:s, %1:v =; {before}; goto lane1(%0)
         lane1(%2:s):; {body}; s_sub_u32 %3:s = %2, 1
           s_cmp_eq_u32 %3, 0; branch !scc lane2 else lane3
         lane2:; goto lane1(%3)
         lane3:; return"
    )
}

#[test]
fn hoist_moves_chains_of_invariants_and_an_scc_pair_whole() {
    let invariant = "tuple %4:v = 0x1234; v_xor_b32 %5:v = %4, %1
        s_cmp_eq_u32 %0, 7; s_cselect_b32 %6:s = 1, 2";
    let varying = "s_cmp_eq_u32 %0, 8; s_cselect_b32 %7:s = %2, 2; v_add_nc_u32 %8:v = %2, %5";
    check(
        hoist,
        &countdown("", &format!("{invariant}; {varying}")),
        &countdown(invariant, varying),
    );
}

#[test]
fn hoist_leaves_what_depends_on_lanes_or_memory() {
    let source = countdown(
        "",
        "v_cmp_eq_u32 %4:s = 0, %1 pinned; s_mov_b32 %5:s = exec_lo; ds_load_b32 %6:v = %1 reach=0x1",
    );
    check(hoist, &source, &source);
}

#[test]
fn hoist_stops_at_the_loops_allowance() {
    let constants = |registers: std::ops::Range<u32>| -> String {
        registers.map(|register| format!("tuple %{register}:v = {register};")).collect()
    };
    let expected = countdown(&constants(4..16), &constants(16..20));
    check(hoist, &countdown("", &constants(4..20)), &expected);
}

#[test]
fn sink_steps_a_counter_after_a_test_of_its_old_value() {
    let counting = |tested: &str, before_test: &str, after_test: &str| {
        format!(
            "lane0:; entry %0:s =; goto lane1(%0)
             lane1(%1:s):; {before_test}; s_cmp_lt_u32 {tested}, 9; branch scc lane2 else lane3
             lane2:; {after_test}; tuple %3:s = %2 pinned; goto lane1(%3)
             lane3:; return"
        )
    };
    let step = "s_add_u32 %2:s = %1, 1";
    check(sink, &counting("%1", step, ""), &counting("%1", "", step));
    check(sink, &counting("%2", step, ""), &counting("%2", step, ""));
}

/// The rules' own forms and offsets are judged by the file tests.
struct PlainForms;

impl AccessForms for PlainForms {
    fn is_narrow(&self, access: Op) -> bool {
        access == Op::global_load_u8
    }

    fn wide(&mut self, format: Format, stores: bool, bytes: i64) -> Op {
        match (format, stores, bytes) {
            (Format::Global, false, 8) => Op::global_load_b64,
            (Format::Global, true, 8) => Op::global_store_b64,
            (Format::Lds, false, 8) => Op::ds_load_b64,
            other => unreachable!("{other:?}"),
        }
    }

    fn two_address(&mut self, _: bool, size: i64, low: i64, high: i64) -> Option<TwoAddress> {
        let (first, second) = (low / size, high / size);
        Some(TwoAddress::At { op: Op::ds_load_2addr_b32, rebase: 0, first, second })
    }
}

fn straight(body: &str) -> String {
    format!("lane0:; entry %0:s2, %1:v =; {body}; return")
}

#[test]
fn merge_joins_loads_at_the_first_and_stores_at_the_last() {
    check(
        merge,
        &straight(
            "global_load_b32 %2:v = %1, _, %0 imm=4 reach=0x1
             global_store_b32 %1, %2, %0 imm=64 reach=0x2
             global_load_b32 %3:v = %1, _, %0 reach=0x1
             global_store_b32 %1, %3, %0 imm=68 reach=0x2",
        ),
        &straight(
            "global_load_b64 %4:v2 = %1, _, %0 reach=0x1
             tuple %5:v2 = %4[1], %4[0]
             global_store_b64 %1, %5, %0 imm=64 reach=0x2",
        ),
    );
}

#[test]
fn merge_passes_no_overlapping_store_or_barrier_and_leaves_bytes() {
    for (load, between) in [
        ("global_load_b32", "global_store_b32 %1, %1, %0 imm=4 reach=0x1"),
        ("global_load_b32", "s_barrier ordered"),
        ("global_load_u8", ""),
    ] {
        let source = straight(&format!(
            "{load} %2:v = %1, _, %0 reach=0x1; {between}; {load} %3:v = %1, _, %0 imm=4 reach=0x1"
        ));
        check(merge, &source, &source);
    }
}

#[test]
fn merge_widens_lds_loads_only_where_they_are_aligned() {
    for (known, merged) in [
        ("zero_bits=3", "ds_load_b64 %4:v2 = %1, _, _ reach=0x1 zero_bits=3"),
        ("zero_bits=2", "ds_load_2addr_b32 %4:v2 = %1 imm=256 reach=0x1 zero_bits=2"),
    ] {
        let loads = format!(
            "ds_load_b32 %2:v = %1, _, _ reach=0x1 {known}; ds_load_b32 %3:v = %1, _, _ imm=4 reach=0x1"
        );
        check(merge, &straight(&loads), &straight(merged));
    }
}
