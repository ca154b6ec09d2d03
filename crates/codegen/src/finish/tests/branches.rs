use amdgpu_isa::{Flags, Op, Operand};

use super::{Settings, check, decode, finish, gpu};

#[test]
fn copies_on_a_back_edge_go_before_the_header() {
    check(
        "gfx1100",
        "jump 1
        v_mov_b32 v0 = s0; if !exec 3 else 2
        s_mov_b32 s0 = 1; jump 1",
        "s_branch 1; s_mov_b32 s0, 1; v_mov_b32_e32 v0, s0; s_cbranch_execnz -3",
    );
}

#[test]
fn copies_on_a_skipping_edge_go_out_of_line() {
    check(
        "gfx1100",
        "if !exec 1 else 2
        s_mov_b32 s0 = 0; jump 3
        s_mov_b32 s0 = 1; jump 3
        v_mov_b32 v0 = s0",
        "s_cbranch_execz 3; s_mov_b32 s0, 1; v_mov_b32_e32 v0, s0; s_endpgm
        s_mov_b32 s0, 0; s_branch -4",
    );
}

#[test]
fn a_jump_to_the_end_ends() {
    check(
        "gfx1100",
        "if scc 2 else 1; v_mov_b32 v0 = 0; jump 3; v_mov_b32 v0 = 1; jump 3",
        "s_cbranch_scc1 2; v_mov_b32_e32 v0, 0; s_endpgm; v_mov_b32_e32 v0, 1",
    );
}

#[test]
fn an_empty_endless_loop_stays() {
    check("gfx1100", "jump 1; jump 2; jump 1", "s_branch -1");
}

#[test]
fn traps_share_a_stub() {
    let source = "trap_if scc; trap_if exec";
    let start = "s_cbranch_scc1 2; s_cbranch_execnz 1; s_endpgm; s_trap 2";
    check("gfx942", source, start);
    let halt = "s_sendmsg_rtn_b32 s0, 0x80; s_waitcnt lgkmcnt(0)
        s_and_b32 s0, s0, 0x3ff; s_or_b32 m0, s0, 0x400; s_sendmsg 1
        s_sethalt 5; s_branch -2";
    check("gfx1100", source, &format!("{start}; {halt}"));
}

#[test]
fn an_address_is_relative_to_the_end_of_getpc() {
    let source = "v_mov_b32 v0 = s0; address_of 3 s[0:1] = imm=-8; v_mov_b32 v0 = s1";
    let code = finish(gpu("gfx1100"), Settings::default(), source);
    let fixups: Vec<_> = code
        .fixups
        .iter()
        .map(|it| (it.offset, it.anchor, it.variable, it.addend, it.high))
        .collect();
    assert_eq!(fixups, [(12, 8, 3, -8, false), (20, 8, 3, -8, true)]);
}

#[test]
fn far_branches_reach_their_targets() {
    let gpu = gpu("gfx1100");
    let filler = "v_add3_u32 v1 = v1 v1 1000\n".repeat(12_000);
    let source = format!(
        "v_mov_b32 v0 = 0; if scc 4 else 1
        v_mov_b32 v0 = 1; if !exec 3 else 2
        {filler} address_of 0 s[0:1] =; v_mov_b32 v1 = s0; jump 3
        v_mov_b32 v0 = 3; {filler} if exec 1 else 4
        v_mov_b32 v0 = 4"
    );
    let code = finish(gpu, Settings::default(), &source);
    let at = |offset: usize| gpu.decode(&code.bytes[offset..]).unwrap().inst;
    let target =
        |offset: usize| (offset + 4).strict_add_signed(4 * at(offset).mods.imm as i16 as isize);
    let past_jumps = |mut offset: usize| {
        while at(offset).op == Op::s_branch {
            offset = target(offset);
        }
        offset
    };

    let conditional = decode(gpu, &code.bytes).into_iter().filter(|(_, decoded)| {
        decoded.inst.op.is(Flags::BRANCH) && decoded.inst.op != Op::s_branch
    });
    let reached: Vec<_> =
        conditional.map(|(from, _)| at(past_jumps(target(from))).srcs[0]).collect();
    assert_eq!(reached, [4, 3, 1].map(|block| Operand::small_integer(block).unwrap()));

    let (mut offset, mut additions) = (0, 0);
    while at(offset).op != Op::s_endpgm {
        additions += usize::from(at(offset).op == Op::v_add3_u32);
        offset = past_jumps(offset + gpu.decode(&code.bytes[offset..]).unwrap().size as usize);
    }
    assert_eq!(additions, 24_000, "the wave runs over every island");
    assert_eq!(at(code.fixups[0].anchor as usize - 4).op, Op::s_getpc_b64);
    assert_eq!(at(code.fixups[1].offset as usize - 4).op, Op::s_addc_u32);
}
