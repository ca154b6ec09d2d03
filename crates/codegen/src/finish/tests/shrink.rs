use super::{Settings, check, check_with};

const OPTIMIZE: Settings = Settings {
    keeps_marks: false,
    keeps_exec: false,
    optimize: true,
    force_waits: false,
    stores_await_scalar_loads: false,
};

#[test]
fn vector_operations_get_short_forms() {
    for (source, expected) in [
        ("v_and_b32 v0 = v1 1000", "v_and_b32_e32 v0, 0x3e8, v1"),
        ("v_sub_f32 v0 = v1 s0", "v_subrev_f32_e32 v0, s0, v1"),
        ("v_lshlrev_b32 v0 = v1 s0", "v_lshlrev_b32_e64 v0, v1, s0"),
        ("v_add_co_u32 v0 vcc = v1 v2", "v_add_co_u32_e32 v0, vcc, v1, v2"),
        ("v_add_co_u32 v0 s[0:1] = v1 v2", "v_add_co_u32_e64 v0, s[0:1], v1, v2"),
        ("v_fma_f32 v0 = v1 s0 v0", "v_fmac_f32_e32 v0, s0, v1"),
        ("v_fma_f32 v0 = v1 v2 1000", "v_fmaak_f32 v0, v1, v2, 0x3e8"),
        ("v_fma_f32 v0 = 1000 v1 v2", "v_fmamk_f32 v0, v1, 0x3e8, v2"),
        ("v_fma_f32 v0 = 1000 v1 v0", "v_fmac_f32_e32 v0, 0x3e8, v1"),
    ] {
        check("gfx942", source, expected);
    }
    check("gfx1100", "v_add_f16 v0 = v1 v128", "v_add_f16_e64 v0.l, v1.l, v128.l");
}

#[test]
fn small_scalar_literals_go_into_the_instruction() {
    for (source, expected) in [
        ("s_mov_b32 s0 = -1000", "s_movk_i32 s0, -1000"),
        ("s_mov_b32 s0 = 32768", "s_mov_b32 s0, 0x8000"),
        ("s_add_i32 s0 = 1000 s0", "s_addk_i32 s0, 1000"),
        ("s_add_i32 s0 = 1000 s1", "s_add_i32 s0, 0x3e8, s1"),
    ] {
        check(
            "gfx1100",
            &format!("{source}; v_mov_b32 v0 = s0"),
            &format!("{expected}; v_mov_b32_e32 v0, s0"),
        );
    }
    for (source, expected) in [
        ("s_cmp_lt_u32 40000 s0", "s_cmpk_gt_u32 s0, 0x9c40"),
        ("s_cmp_lt_u32 s0 -1000", "s_cmp_lt_u32 s0, 0xfffffc18"),
        ("s_cmp_eq_u32 s0 -1000", "s_cmpk_eq_i32 s0, -1000"),
    ] {
        let trap = "s_cbranch_scc1 1; s_endpgm; s_trap 2";
        check("gfx942", &format!("{source}; trap_if scc"), &format!("{expected}; {trap}"));
    }
}

#[test]
fn independent_operations_issue_in_pairs() {
    for (source, expected) in [
        (
            "v_add_nc_u32 v0 = v2 v3; v_or_b32 v9 = v9 v9; v_mul_f32 v1 = v6 v5",
            "v_dual_mul_f32 v1, v6, v5 :: v_dual_add_nc_u32 v0, v3, v2; v_or_b32_e32 v9, v9, v9",
        ),
        ("v_mov_b32 v0 = 0; v_mov_b32 v2 = 0", "v_mov_b32_e32 v0, 0; v_mov_b32_e32 v2, 0"),
        (
            "v_mov_b32 v0 = 100; v_mov_b32 v1 = 101",
            "v_mov_b32_e32 v0, 0x64; v_mov_b32_e32 v1, 0x65",
        ),
        (
            "v_mov_b32 v0 = 0; v_or_b32 v9 = v1 v1; v_mov_b32 v1 = 0",
            "v_mov_b32_e32 v0, 0; v_or_b32_e32 v9, v1, v1; v_mov_b32_e32 v1, 0",
        ),
    ] {
        check_with("gfx1100", OPTIMIZE, source, expected);
    }
}

#[test]
fn corresponding_sources_of_a_pair_differ_in_parity_on_rdna3() {
    let source = "v_mul_f32 v0 = v2 v5; v_mul_f32 v1 = v4 v7";
    check_with(
        "gfx1100",
        OPTIMIZE,
        source,
        "v_dual_mul_f32 v0, v2, v5 :: v_dual_mul_f32 v1, v7, v4",
    );
    check_with(
        "gfx1201",
        OPTIMIZE,
        source,
        "v_dual_mul_f32 v0, v2, v5 :: v_dual_mul_f32 v1, v4, v7",
    );
    let source = "v_mov_b32 v0 = v2; v_mov_b32 v1 = v4";
    check_with("gfx1151", OPTIMIZE, source, "v_mov_b32_e32 v0, v2; v_mov_b32_e32 v1, v4");
}

#[test]
fn a_pair_reads_one_vgpr_twice_only_on_rdna4() {
    let source = "v_lshlrev_b32 v0 = 2 v4; v_mul_f32 v1 = 2.0 v4";
    check_with(
        "gfx1201",
        OPTIMIZE,
        source,
        "v_dual_mul_f32 v1, 2.0, v4 :: v_dual_lshlrev_b32 v0, 2, v4",
    );
    check_with(
        "gfx1151",
        OPTIMIZE,
        source,
        "v_lshlrev_b32_e32 v0, 2, v4; v_mul_f32_e32 v1, 2.0, v4",
    );
}

#[test]
fn dependent_operations_get_a_delay() {
    check_with(
        "gfx1151",
        OPTIMIZE,
        "v_not_b32 v0 = v0; v_rcp_f32 v1 = v0; v_not_b32 v2 = v2; v_not_b32 v1 = v1",
        "v_not_b32_e32 v0, v0
        s_delay_alu 0x2a1
        v_rcp_f32_e32 v1, v0; v_not_b32_e32 v2, v2; v_not_b32_e32 v1, v1",
    );
}

#[test]
fn a_delay_is_given_exactly_where_a_result_is_late() {
    for (between, is_late) in [
        ("ds_store_b32 v8 v9", true),
        ("s_mov_b32 s0 = 1; ds_store_b32 v8 v9; v_mov_b32 v9 = s1", true),
        ("ds_store_b32 v8 v0", false),
        ("v_mul_lo_u32 v8 = v9 v9", false),
    ] {
        let source = format!("v_not_b32 v0 = v0; {between}; v_not_b32 v1 = v0");
        let listing = super::listing("gfx1100", OPTIMIZE, &source).join("; ");
        assert_eq!(listing.contains("s_delay_alu"), is_late, "{listing}");
    }
}
