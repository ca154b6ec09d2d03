use super::{Settings, check, listing};

#[test]
fn a_divergent_if_needs_one_mask_instruction() {
    let source = "v_cmp_lt_u32 vcc = v0 v1; s_mov_b32 s2 = exec; jump 1
        s_and_b32 exec = s2 vcc; if !exec 2 else 3
        jump 4
        ds_store_b32 v0 v1; jump 4
        s_mov_b32 exec = s2";
    let compare = "v_cmpx_lt_u32_e32 v0, v1";
    let body = "s_cbranch_execz 2; ds_store_b32 v0, v1";
    check("gfx1100", source, &format!("{compare}; {body}"));
    check(
        "gfx1100",
        &format!("{source}; v_mov_b32 v0 = 0"),
        &format!(
            "s_mov_b32 s2, exec_lo; {compare}; {body}
            s_mov_b32 exec_lo, s2; v_mov_b32_e32 v0, 0"
        ),
    );
}

#[test]
fn a_comparison_sets_exec_itself_only_if_it_can_move_there() {
    for (rest, is_fused) in [
        ("v_not_b32 v2 = v0; s_and_b32 exec = exec s4", true),
        ("s_and_not1_b32 exec = exec s4", true),
        ("s_and_not1_b32 exec = s4 exec", false),
        ("s_and_b32 exec = s5 s4", false),
        ("v_not_b32 v0 = v0; s_and_b32 exec = exec s4", false),
        ("v_mov_b32 v2 = s4; s_and_b32 exec = exec s4", false),
        ("s_and_b32 exec = exec s4; v_mov_b32 v2 = s4", false),
        ("s_mov_b32 exec = s5; s_and_b32 exec = exec s4", false),
    ] {
        let source = format!("v_cmp_lt_f32 s4 = v0 v1; {rest}; ds_store_b32 v0 v2");
        let listing = listing("gfx1100", Settings::default(), &source).join("; ");
        let fused = if rest.contains("not1") { "v_cmpx_nlt_f32" } else { "v_cmpx_lt_f32" };
        assert_eq!(
            [fused, "v_cmp_"].map(|name| listing.contains(name)),
            [is_fused, !is_fused],
            "{listing}"
        );
    }
}

#[test]
fn a_saved_mask_that_is_read_in_between_is_not_fused() {
    check(
        "gfx1100",
        "s_mov_b32 s2 = exec; v_mov_b32 v0 = s2; s_and_not1_b32 exec = s2 s3; v_mov_b32 v1 = s2",
        "s_mov_b32 s2, exec_lo; v_mov_b32_e32 v0, s2
        s_and_not1_b32 exec_lo, exec_lo, s3; v_mov_b32_e32 v1, s2",
    );
    check(
        "gfx942",
        "s_mov_b64 s[2:3] = exec; s_and_not1_b64 exec = s[2:3] vcc; v_mov_b32 v1 = s2",
        "s_andn1_saveexec_b64 s[2:3], vcc; v_mov_b32_e32 v1, s2",
    );
}

#[test]
fn nested_branches_around_nothing_vanish() {
    let source = "s_mov_b32 s2 = exec; s_and_b32 exec = s2 s0; if !exec 4 else 1
        s_mov_b32 s3 = exec; s_and_b32 exec = s3 s1; if !exec 3 else 2
        v_mov_b32 v1 = v1; jump 3
        s_mov_b32 exec = s3; jump 4
        s_mov_b32 exec = s2; v_mov_b32 v0 = 0";
    check("gfx1100", source, "v_mov_b32_e32 v0, 0");
}

#[test]
fn a_value_that_only_feeds_itself_is_dead() {
    check(
        "gfx1100",
        "s_mov_b32 s0 = 0; s_mov_b32 s1 = 0; jump 1
        s_add_u32 s0 = s0 1; s_add_u32 s1 = s1 1; s_cmp_lt_u32 s1 9; if scc 1 else 2",
        "s_mov_b32 s1, 0; s_add_u32 s1, s1, 1; s_cmp_lt_u32 s1, 9; s_cbranch_scc1 -3",
    );
}

#[test]
fn a_fresh_comparison_needs_no_masking() {
    let exit = "s_and_b32 s1 = exec s0; s_or_b32 s2 = s2 s1; s_mov_b32 exec = s2; v_mov_b32 v0 = 0";
    check(
        "gfx1100",
        &format!("v_cmp_lt_u32 s0 = v0 v1; {exit}"),
        "v_cmp_lt_u32_e64 s0, v0, v1; s_or_b32 exec_lo, s2, s0; v_mov_b32_e32 v0, 0",
    );
    check(
        "gfx1100",
        &format!("v_cmp_lt_u32 s0 = v0 v1; s_mov_b32 exec = s5; {exit}"),
        "v_cmp_lt_u32_e64 s0, v0, v1; s_mov_b32 exec_lo, s5; s_and_b32 s1, exec_lo, s0
        s_or_b32 exec_lo, s2, s1; v_mov_b32_e32 v0, 0",
    );
}

#[test]
fn a_comparison_with_zero_reuses_scc() {
    let source = |first: &str, compare: &str| {
        format!("{first} s0 = s0 1; {compare} s0 0; if scc 2 else 1; v_mov_b32 v0 = 0; jump 2")
    };
    let rest = "v_mov_b32_e32 v0, 0";
    let and = "s_and_b32 s0, s0, 1";
    check(
        "gfx1100",
        &source("s_and_b32", "s_cmp_lg_u32"),
        &format!("{and}; s_cbranch_scc1 1; {rest}"),
    );
    check(
        "gfx1100",
        &source("s_and_b32", "s_cmp_eq_u32"),
        &format!("{and}; s_cbranch_scc0 1; {rest}"),
    );
    check(
        "gfx1100",
        &source("s_add_u32", "s_cmp_lg_u32"),
        &format!("s_add_u32 s0, s0, 1; s_cmp_lg_u32 s0, 0; s_cbranch_scc1 1; {rest}"),
    );
}

#[test]
fn registers_that_the_hardware_reads_are_kept() {
    check("gfx90a", "s_mov_b32 s101 = 0; s_mov_b32 s102 = 0", "s_mov_b32 flat_scratch_lo, 0");
}
