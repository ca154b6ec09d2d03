use super::Masker;
use crate::ir::mir::parse::{Lowered, expect};

#[track_caller]
fn check(source: &str, expected: &str) {
    check_within(106, source, expected);
}

#[track_caller]
fn check_within(sgprs: u16, source: &str, expected: &str) {
    let gpu = "gfx1100".parse().unwrap();
    let Lowered { mut selection, graph, uniformity } = Lowered::parse(gpu, source);
    Masker::default().run(gpu, sgprs, &graph, &uniformity, &mut selection);
    expect(gpu, &selection.func, expected);
}

#[test]
fn a_uniform_branch_stays_a_branch_and_each_bank_has_its_parameters() {
    check(
        "lane0:; entry %0:s, %1:v =; s_cmp_eq_u32 %0, 0; branch scc lane1 else lane2
         lane1:; s_not_b32 %2:s = %0; goto lane3(%2, %1)
         lane2:; v_not_b32 %3:v = %1; goto lane3(%0, %3)
         lane3(%4:s, %5:v):; return",
        "wave0:
           lane0:; entry %0:s, %1:v =; branch lane1 else lane2
           s_cmp_eq_u32 %0, 0; if scc wave1 else wave2
         wave1:; lane1:; s_not_b32 %2:s = %0; goto lane3(%1); jump wave3(%2)
         wave2:; lane2:; v_not_b32 %3:v = %1; goto lane3(%3); jump wave3(%0)
         wave3(%4:s):; lane3(%5:v):; return; end",
    );
}

#[test]
fn both_sides_of_a_divergent_branch_run_and_only_one_with_memory_is_skipped() {
    check(
        "lane0:; entry %0:s, %1:v =; branch %0 lane1 else lane2
         lane1:; v_not_b32 %2:v = %1; goto lane3(%2)
         lane2:; ds_load_b32 %3:v = %1; goto lane3(%3)
         lane3(%4:v):; return",
        "wave0:
           lane0:; entry %0:s, %1:v =; branch lane1 else lane2
           s_mov_b32 %5:s = exec_lo; s_and_b32 exec_lo = %5, %0
           lane1:; v_not_b32 %2:v = %1; goto lane3(%2)
           s_and_not1_b32 exec_lo = %5, %0; if !exec wave2 else wave1
         wave1:; lane2:; ds_load_b32 %3:v = %1; goto lane3(%3); jump wave3
         wave2:; jump wave3
         wave3:; s_mov_b32 exec_lo = %5; lane3(%4:v):; return; end",
    );
}

#[test]
fn lanes_that_leave_a_loop_come_back_after_it() {
    check(
        "lane0:; entry %0:v =; goto lane1(%0)
         lane1(%1:v):; v_cmp_eq_u32 %2:s = 0, %1; branch !%2 lane2 else lane3
         lane2:; v_lshrrev_b32 %3:v = 1, %1; goto lane1(%3)
         lane3:; return",
        "wave0:
           lane0:; entry %0:v =; goto lane1(%0)
           s_mov_b32 %4:s = exec_lo; jump wave1
         wave1: depth=1
           lane1(%1:v):; v_cmp_eq_u32 %2:s = 0, %1; branch lane2 else lane3
           s_mov_b32 %5:s = exec_lo; s_and_not1_b32 exec_lo = %5, %2; if !exec wave3 else wave2
         wave2: depth=1
           lane2:; v_lshrrev_b32 %3:v = 1, %1; goto lane1(%3); jump wave1
         wave3:; s_mov_b32 exec_lo = %4; lane3:; return; end",
    );
}

#[test]
fn a_join_that_some_lanes_miss_gathers_the_others() {
    check(
        "lane0:; entry %0:s, %1:s =; branch %0 lane1 else lane4
         lane1:; branch %1 lane2 else lane3
         lane2:; return
         lane3:; goto lane5
         lane4:; goto lane5
         lane5:; return",
        "wave0:
           lane0:; entry %0:s, %1:s =; branch lane1 else lane4
           s_mov_b32 %2:s = exec_lo; s_and_b32 exec_lo = %2, %0; if !exec wave2 else wave1
         wave1:
           lane1:; branch lane2 else lane3
           s_mov_b32 %3:s = exec_lo; s_and_b32 exec_lo = %3, %1
           lane2:; return
           s_and_not1_b32 exec_lo = %3, %1
           lane3:; goto lane5
           s_mov_b32 %4:s = exec_lo; jump wave3(%4)
         wave2:; tuple %5:s = 0; jump wave3(%5)
         wave3(%6:s):
           s_and_not1_b32 exec_lo = %2, %0
           lane4:; goto lane5
           s_or_b32 %7:s = %6, exec_lo; s_mov_b32 exec_lo = %7
           lane5:; return; end",
    );
}

#[test]
fn where_masks_run_out_the_outer_wait_uses_tags() {
    check_within(
        3,
        "lane0:; entry %0:s, %1:s =; branch %0 lane1 else lane4
         lane1:; branch %1 lane2 else lane3
         lane2:; return
         lane3:; return
         lane4:; return",
        "whole_wave_vgprs 1
         wave0:
           lane0:; entry %0:s, %1:s =; branch lane1 else lane4
           s_mov_b32 %2:s = exec_lo; s_mov_b32 exec_lo = -1; v_mov_b32 w0 = 0; s_mov_b32 exec_lo = %2
           s_mov_b32 %3:s = exec_lo; s_and_not1_b32 exec_lo = %3, %0; v_mov_b32 w0 = 4
           s_and_b32 exec_lo = %3, %0; if !exec wave2 else wave1
         wave1:
           lane1:; branch lane2 else lane3
           s_mov_b32 %4:s = exec_lo; s_and_b32 exec_lo = %4, %1
           lane2:; return
           s_and_not1_b32 exec_lo = %4, %1
           lane3:; return; jump wave3
         wave2:; jump wave3
         wave3:
           tuple %5:s = 4; s_mov_b32 exec_lo = -1; v_cmp_eq_u32 %6:s = %5, w0; s_mov_b32 exec_lo = %6
           lane4:; return; end",
    );
}
