//! What the rows say about operations, and what constants mean.

use std::cmp::Ordering::{Equal, Greater, Less};

use cranelift_amdgpu_isa::*;

#[test]
fn twins_of_a_comparison_swap_and_invert_it() {
    for op in Op::ALL {
        let Some(condition) = op.info().condition else { continue };
        let of = |twin: Op| twin.info().condition.unwrap();
        let unordered = op.info().srcs[0].value.is_float().then_some(None);
        for outcome in [Some(Less), Some(Equal), Some(Greater)].into_iter().chain(unordered) {
            let holds = condition.holds(outcome);
            assert_ne!(of(op.info().inverse.unwrap()).holds(outcome), holds, "{op:?}");
            if op.info().srcs.len() == 2 {
                let reversed = outcome.map(|outcome| outcome.reverse());
                assert_eq!(of(op.info().swapped.unwrap()).holds(reversed), holds, "{op:?}");
            }
        }
    }
    let not_less = Op::v_cmp_nlt_f32.info().condition.unwrap();
    assert_eq!(
        [Some(Less), Some(Equal), None].map(|outcome| not_less.holds(outcome)),
        [false, true, true]
    );
}

#[test]
fn swapping_twice_gives_the_operation_back() {
    for &op in Op::ALL {
        if let Some(twin) = op.info().swapped {
            assert_eq!(twin.info().swapped, Some(op));
            assert_eq!(op.info().srcs[0].value, twin.info().srcs[1].value, "{op:?}");
        }
    }
}

#[test]
fn a_constant_is_offered_only_where_it_means_its_bits() {
    let (one, minus_one) = (Some(Operand::Inline(242)), Some(Operand::Inline(193)));
    let literal = |bits| Some(Operand::Literal(bits));
    for (bits, value, expected) in [
        (0x3f80_0000, Value::B32, one),
        (0x3f80_0000, Value::B64, literal(0x3f80_0000)),
        (1f64.to_bits(), Value::B64, one),
        (0x3c00, Value::F16, one),
        (0x3c00, Value::I16, literal(0x3c00)),
        (0x3c00_3c00, Value::PackedF16, literal(0x3c00_3c00)),
        (0x8000_0000, Value::F32, literal(0x8000_0000)),
        (0xffff, Value::I16, minus_one),
        (0xffff, Value::B32, literal(0xffff)),
        (0xffff_ffff, Value::B32, minus_one),
        (0xffff_ffff, Value::B64, None),
        (-100i64 as u64, Value::I64, None),
        (3f64.to_bits(), Value::F64, literal(0x4008_0000)),
        (0.1f64.to_bits(), Value::F64, None),
    ] {
        assert_eq!(Operand::constant(bits, value), expected, "{bits:#x} as {value:?}");
        assert!(expected.is_none_or(|operand| operand.constant_bits(value) == Some(bits)));
    }
}

#[test]
fn offsets_and_scalar_sources_end_where_the_gpu_says() {
    let (vgpr, sgpr) = (|first| Operand::vgprs(first, 1), |first| Operand::sgprs(first, 1));
    let load = Inst::new(Op::global_load_b32, &[vgpr(0)], &[Operand::vgprs(2, 2)]);
    let sum = Inst::new(Op::v_add_f32, &[vgpr(0)], &[sgpr(0), sgpr(1)]);
    for (name, limit, takes_two) in
        [("gfx942", 4096, false), ("gfx1030", 2048, true), ("gfx1201", 1 << 23, true)]
    {
        let gpu: Gpu = name.parse().unwrap();
        let fits = [-limit - 1, -limit, limit - 1, limit]
            .map(|offset| gpu.validate(&load.with_imm(offset)).is_ok());
        assert_eq!(fits, [false, true, true, false]);
        assert_eq!(gpu.validate(&sum).is_ok(), takes_two);
    }
}

#[test]
fn a_listing_labels_branch_targets_and_keeps_what_it_cannot_decode() {
    let gpu: Gpu = "gfx1100".parse().unwrap();
    let wait = Waitcnt { vm: 2, ..Waitcnt::NONE }.pack(gpu);
    let mut code = Vec::new();
    for (op, imm) in [(Op::s_waitcnt, wait), (Op::s_cbranch_scc1, -2), (Op::s_branch, 9)] {
        gpu.encode(&Inst::new(op, &[], &[]).with_imm(imm), &mut code).unwrap();
    }
    code.extend([0xff; 5]);
    let expected = ".L0:\n\ts_waitcnt vmcnt(2)\n\ts_cbranch_scc1 .L0\n\ts_branch 9\n\t.long 0xffffffff\n\t.byte 0xff\n";
    assert_eq!(gpu.listing(&code, ".L"), expected);
}

#[test]
fn a_pair_that_old_assemblers_refuse_is_listed_as_data() {
    let gpu: Gpu = "gfx1201".parse().unwrap();
    let vgpr = |number| Operand::vgprs(number, 1);
    let half = |result| {
        Inst::new(Op::v_mul_f32, &[vgpr(result)], &[vgpr(4), vgpr(5)]).with_form(Form::Dual)
    };
    let mut code = Vec::new();
    gpu.encode_dual(&half(0), &half(1), &mut code).unwrap();
    let expected =
        "\t.long 0xc8c60b04, 0x00000b04 ; v_dual_mul_f32 v0, v4, v5 :: v_dual_mul_f32 v1, v4, v5\n";
    assert_eq!(gpu.listing(&code, ".L"), expected);
}
