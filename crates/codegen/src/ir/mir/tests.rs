use amdgpu_isa::Gpu;

use super::Stage;
use super::parse::{self, Lowered};
use crate::{Compiler, Module, Options};

fn gpu() -> Gpu {
    "gfx1100".parse().unwrap()
}

#[test]
fn every_pass_prints_and_what_it_prints_reads_back() {
    let sources = [
        include_str!("../../../tests/filetests/atomics.clif"),
        include_str!("../../../tests/filetests/control_flow.clif"),
        include_str!("../../../tests/filetests/memory.clif"),
    ];
    for name in ["gfx1100", "gfx942"] {
        let (gpu, mut read_back) = (name.parse().unwrap(), 0);
        let mut compiler = Compiler::new(name.parse().unwrap(), Options::new());
        for module in sources.map(|source| Module::parse(source).unwrap()) {
            let object = compiler.compile_with_dumps(&module, None, &mut |pass, dump| {
                let text = dump.to_string();
                assert_ne!(text, "", "after {pass}");
                match pass {
                    "prune" | "merge" => {
                        parse::expect(gpu, &Lowered::parse(gpu, &text).stage(), &text)
                    }
                    "masks" => parse::expect(gpu, &parse::function(gpu, &text), &text),
                    "regalloc" | "broadcasts" | "tidy" => {
                        parse::expect(gpu, &parse::kernel(gpu, &text), &text)
                    }
                    _ => return,
                }
                read_back += 1;
            });
            assert!(read_back >= 5 * object.unwrap().kernels().len());
        }
    }
}

#[test]
fn modifiers_and_special_operands_read_back() {
    let text = "whole_wave_vgprs 1; stack_bytes 8
        wave0:; lane0:
        entry %0:s, %1:v = ttmp9, v0
        dpp v_mov_b32 w0 = %1 control=0x111 row_mask=0xa bank_mask=0x3 bound_ctrl fetch_inactive
        v_fma_f32 %2:v = -4.0, 0x1234, -16 neg=1 abs=4 omod=2 clamp
        v_pk_add_f16 %3:v = %1, %2 op_sel=1 op_sel_hi=0
        s_mov_b64 %4:s2 = src_shared_base
        address_of 2 %5:s2 = imm=-8
        drain loads lds ordered
        trap_if !exec ordered
        return; end";
    parse::expect(gpu(), &parse::function(gpu(), text), text);
}

#[track_caller]
fn refuses(stage: &dyn Stage, fault: &str) {
    let found = stage.verify(gpu()).expect_err(fault);
    assert!(found.contains(fault), "{found}");
}

#[test]
fn the_verifier_names_a_bad_instruction() {
    for (text, fault) in [
        ("v_not_b32 %2:v = %3:v", "%3 is not defined"),
        ("v_not_b32 %2:v = %2", "%2 is not defined"),
        ("v_not_b32 %1 = 0", "%1 is defined again"),
        ("v_not_b32 %2:v = %0[4]", "a part that its register lacks"),
        ("s_not_b64 %2:s2 = %0[1:2]", "misaligned"),
        ("s_not_b32 %0[1] = 0", "defines a part"),
        ("s_not_b32 %2:s = %1", "`s_not_b32 %2:s = %1` has an operand in the wrong bank"),
        ("s_not_b32 %2:s = %0", "wrong width"),
        ("v_not_b32 %2:v = %1, %1", "too many operands"),
        ("v_not_b32 w0 = %1", "undeclared whole-wave"),
        ("v_mov_b64 %2:v2 = 0", "not an operation of this GPU"),
        ("tuple %2:v2 = %1", "do not fill"),
        ("tuple %2:s = %1", "a vector to a scalar"),
        ("entry", "`entry` is first"),
        ("s_cselect_b32 %2:s = 0, 1", "SCC"),
        ("v_div_fmas_f32 %2:v = %1, %1, %1, vcc", "reads VCC before"),
    ] {
        let text = format!("entry %0:s4, %1:v =; {text}");
        refuses(&parse::function(gpu(), &text), fault);
        refuses(&Lowered::parse(gpu(), &text).stage(), fault);
    }
}

#[test]
fn the_verifier_names_a_bad_graph() {
    let test = "s_cmp_eq_u32 %0, 0";
    for (text, fault) in [
        ("return; v_not_b32 %2:v = %1".into(), "outside a lane block"),
        ("return; if scc 1 else 2; end; end".into(), "nothing writes SCC"),
        ("return; jump 7".into(), "wave0 leads to no block"),
        ("return; end; end".into(), "wave1 has no earlier predecessor"),
        (format!("return; {test}; if scc 1 else 2; jump 2"), "wave2 ends a critical edge"),
        ("return; jump 1; wave1(%2:s):".into(), "does not fill wave1's parameters"),
        ("goto 1 (%0); lane1(%2:s):".into(), "does not fill lane1's parameters"),
        (
            format!("return; {test}; if scc 1 else 2; jump 3; jump 4; jump 4; jump 3"),
            "wave4 goes back to a block that does not dominate it",
        ),
        (
            format!("return; {test}; if scc 1 else 2; tuple %2:s = 0; end; tuple %3:s = %2"),
            "in wave2, %2 is not defined",
        ),
        (
            "branch 1 else 2; lane1:; tuple %2:v = 0; return; lane2:; tuple %3:v = %2".into(),
            "in lane2, %2 is not defined",
        ),
    ] {
        refuses(&parse::function(gpu(), &format!("entry %0:s, %1:v =; {text}")), fault);
    }
}

#[test]
fn the_verifier_names_a_bad_physical_register() {
    for (text, fault) in [
        ("v_not_b32 v2 = s0", "past the kernel's count"),
        ("s_not_b64 s[1:2] = 0", "misaligned"),
        ("jump 7", "a target does not exist"),
    ] {
        refuses(&parse::kernel(gpu(), &format!("sgprs 4; vgprs 2; {text}")), fault);
    }
}
