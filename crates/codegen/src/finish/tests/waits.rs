use super::{Settings, check_pauses, check_with};

const LOAD_0: &str = "global_load_b32 v0 = v[8:9]";
const LOAD_1: &str = "global_load_b32 v1 = v[8:9]";
const STORE: &str = "global_store_b32 v[8:9] v7";
const USE_0: &str = "v_mov_b32 v5 = v0";

#[test]
fn a_wait_lets_younger_operations_run_on() {
    let source = format!("{LOAD_0}; {LOAD_1}; {STORE}; {USE_0}; {USE_0}");
    check_pauses("gfx942:xnack-", &source, ". . . s_waitcnt vmcnt(2) . .");
    check_pauses("gfx1100", &source, ". . . s_waitcnt vmcnt(1) . .");
    check_pauses("gfx1201", &source, ". . . s_wait_loadcnt 1 . .");
}

#[test]
fn a_count_stays_below_its_limit() {
    let source = format!("ds_load_b32 v0 = v8; {} {USE_0}", "ds_store_b32 v8 v8;".repeat(20));
    check_pauses("gfx942", &source, &format!("{}s_waitcnt lgkmcnt(14) .", ". ".repeat(21)));
}

#[test]
fn what_finishes_out_of_order_needs_zero() {
    let source =
        format!("ds_load_b32 v0 = v8; ds_load_b32 v1 = v8; s_load_b32 s4 = s[0:1]; {USE_0}");
    check_pauses("gfx1100", &source, ". . . s_waitcnt lgkmcnt(0) .");
    check_pauses("gfx1201", &source, ". . . s_wait_dscnt 1 .");

    let source = format!("flat_load_b32 v0 = v[8:9]; flat_load_b32 v1 = v[8:9]; {USE_0}");
    check_pauses("gfx942", &source, ". . s_waitcnt vmcnt(0) lgkmcnt(0) .");
    check_pauses("gfx1201", &source, ". . s_wait_loadcnt_dscnt 0x101 .");
}

#[test]
fn a_pending_register_is_not_overwritten() {
    check_pauses("gfx1100", &format!("{LOAD_0}; v_mov_b32 v0 = 0"), ". s_waitcnt vmcnt(0) .");
    check_pauses("gfx1100", &format!("{LOAD_0}; {LOAD_0}"), ". .");
    let after_flat = format!("flat_load_b32 v0 = v[8:9]; {LOAD_0}");
    check_pauses("gfx1100", &after_flat, ". s_waitcnt vmcnt(0) lgkmcnt(0) .");
    check_pauses("gfx1201", &format!("{LOAD_0}; {LOAD_0}"), ". s_wait_loadcnt 0 .");
}

#[test]
fn the_worst_path_decides() {
    let source = format!("{LOAD_0}; if scc 2 else 1; {LOAD_1}; jump 2; {USE_0}");
    check_pauses("gfx1100", &source, ". . . s_waitcnt vmcnt(0) .");
    let source = format!("jump 1; {USE_0}; {LOAD_0}; {LOAD_1}; if scc 1 else 2");
    check_pauses("gfx1100", &source, "s_waitcnt vmcnt(1) . . . .");
}

#[test]
fn a_loop_does_not_wait_again_for_what_came_before_it() {
    let source = |body: &str| format!("{LOAD_0}; jump 1; {body}; if scc 1 else 2; {USE_0}");
    check_pauses("gfx1100", &source(&format!("{STORE}; {USE_0}")), ". s_waitcnt vmcnt(0) . . . .");
    check_pauses("gfx1100", &source(STORE), ". . . s_waitcnt vmcnt(0) .");
}

#[test]
fn a_drain_waits_only_for_what_is_pending() {
    let source = format!("{STORE}; drain loads lds; {LOAD_0}; drain loads stores; {USE_0}");
    check_pauses("gfx942", &source, ". . s_waitcnt vmcnt(0) .");
    check_pauses("gfx1100", &source, ". . s_waitcnt vmcnt(0) s_waitcnt_vscnt null, 0 .");
    check_pauses("gfx942", "buffer_wbl2; drain stores; s_barrier", ". s_waitcnt vmcnt(0) .");
}

#[test]
fn every_wait_can_be_forced() {
    let wait = "s_waitcnt vmcnt(0) lgkmcnt(0)";
    let settings = Settings { force_waits: true, ..Settings::default() };
    check_with("gfx942", settings, USE_0, &format!("{wait}; v_mov_b32_e32 v5, v0; {wait}"));
}

#[test]
fn a_store_can_await_scalar_loads() {
    let settings = Settings { stores_await_scalar_loads: true, ..Settings::default() };
    let listing = super::listing("gfx1100", settings, &format!("s_load_b32 s4 = s[0:1]; {STORE}"));
    assert_eq!(listing[1], "s_waitcnt lgkmcnt(0)");
}

#[test]
fn a_barrier_waits_for_scalar_loads() {
    check_pauses("gfx942", "s_load_b32 s0 = s[2:3]; s_barrier", ". s_waitcnt lgkmcnt(0) .");
    check_pauses("gfx1201", "s_load_b32 s0 = s[2:3]; s_barrier_signal -1", ". s_wait_kmcnt 0 .");
}
