use super::check_pauses;

#[test]
fn wait_states_depend_on_the_gpu_and_the_distance() {
    let select = "v_cmp_eq_u32 vcc = v0 v1; v_cndmask_b32 v0 = v0 v1 vcc";
    check_pauses("gfx942", select, ". s_nop 1 .");
    check_pauses("gfx90a", select, ". .");
    let load = "v_readfirstlane_b32 s0 = v0; v_mov_b32 v9 = 0; global_load_b32 v0 = v1 _ s[0:1]";
    check_pauses("gfx90a", load, ". . s_nop 3 .");
    check_pauses("gfx1030", load, ". . .");
}

#[test]
fn a_hazard_crosses_a_back_edge() {
    let source = "jump 1; dpp v_mov_b32 v1 = v0 control=0x111; v_not_b32 v0 = v2; if scc 1 else 2";
    check_pauses("gfx942", source, "s_nop 0 . . .");
}

#[test]
fn an_mfma_accumulates_without_waiting() {
    let mfma = "v_mfma_f32_32x32x8_f16 v[0:15] = v[16:17] v[18:19] v[0:15]";
    let source = format!("{mfma}; {mfma}; v_mov_b32 v20 = v3");
    check_pauses("gfx90a", &source, ". . s_nop 15 s_nop 2 .");
    check_pauses("gfx942", &source, ". . s_nop 10 .");
    check_pauses("gfx950", &source, ". . s_nop 11 .");
}

#[test]
fn a_clause_does_not_overwrite_its_sources() {
    let source = "global_load_b32 v0 = v[2:3]; global_load_b32 v2 = v[4:5]";
    check_pauses("gfx942", source, ". s_nop 0 .");
    check_pauses("gfx942:xnack-", source, ". .");
}

#[test]
fn a_transcendental_result_is_waited_for_while_it_is_near() {
    let source = |between| {
        format!("v_rcp_f32 v0 = v1; {} v_not_b32 v0 = v0", "v_not_b32 v2 = v2;".repeat(between))
    };
    check_pauses("gfx1100", &source(5), ". . . . . . s_waitcnt_depctr 0xfff .");
    check_pauses("gfx1100", &source(6), ". . . . . . . .");
    check_pauses("gfx1151", &source(0), ". .");
    let overwritten = "v_rcp_f32 v0 = v1; dpp v_mov_b32 v0 = v2 control=0x111";
    check_pauses("gfx1100", overwritten, ". s_waitcnt_depctr 0xfff .");
}

#[test]
fn an_sgpr_that_the_vector_alu_has_read_is_waited_for() {
    let source = |first| format!("v_mov_b32 v0 = {first}; s_mov_b32 s0 = 1; v_mov_b32 v1 = s0");
    check_pauses("gfx1201", &source("s1"), ". . s_wait_alu 0xfffe .");
    check_pauses("gfx1201", &source("s2"), ". . .");
}
