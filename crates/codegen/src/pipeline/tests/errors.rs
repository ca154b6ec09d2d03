use super::*;
use crate::ErrorKind::{BadInput, OverLimit, Unsupported};
use std::fmt::Write;

fn error_of(text: &str) -> Error {
    try_prepare(&parse(text), "gfx1100", &Options::new()).err().unwrap_or_else(|| panic!("{text}"))
}

#[test]
fn a_bad_instruction_is_named_and_placed() {
    let cases = [
        ("fn0 = %nothing()", "call fn0()", BadInput, "`%nothing` is neither"),
        ("fn0 = %k()", "call fn0()", BadInput, "but defined as (i64)"),
        ("fn0 = %lane_id() -> i64", "v1 = call fn0()", BadInput, "must be () -> i32"),
        ("fn0 = %exp(i64) -> i64", "v1 = call fn0(v0)", BadInput, "T is one of f16, f32, f64"),
        ("", "v1 = get_frame_pointer.i64", Unsupported, "call stack"),
        ("", "v1 = fadd.f32 v0, v0", BadInput, "fadd"),
        (
            "ss0 = explicit_slot 4",
            "v1 = stack_addr.i32 ss0 v2 = bnot v1 v3 = load.i8 v2",
            Unsupported,
            "in LDS or on the stack",
        ),
        (
            "gv0 = symbol %missing",
            "v1 = symbol_value.i64 gv0",
            BadInput,
            "`%missing` is not a variable",
        ),
        ("gv0 = symbol %tile", "v1 = symbol_value.i64 gv0", BadInput, "is an i32"),
        ("", "v1 = atomic_load.i128 v0", Unsupported, "only on stack memory"),
        ("", "v1 = load.i64x64 v0", OverLimit, "wider than the limit"),
        ("", "v1 = load.f128 v0 v2 = fadd v1, v1 store v2, v0", Unsupported, "arithmetic on f128"),
        (
            "fn0 = %ds_swizzle(i32, i32) -> i32",
            "v1 = load.i32 v0 v2 = call fn0(v1, v1) store v2, v0",
            Unsupported,
            "operand 1 of `%ds_swizzle` must be a constant",
        ),
    ];
    for (declaration, line, kind, cause) in cases {
        let text = format!(
            ";! lds %tile size=4\nfunction %k(i64) {{\n{declaration}\nblock0(v0: i64):\n  {line}\nreturn\n}}"
        );
        let error = error_of(&text);
        assert_eq!(error.kind(), kind, "{error}");
        assert!(error.message().contains(cause), "{line}: {error}");
        assert_eq!(
            (error.function(), error.line_and_column(&text)),
            (Some("k"), Some((5, 3))),
            "{line}"
        );
    }
}

#[test]
fn bad_properties_are_refused() {
    let cases = [
        (";! kernel workgroup_size=64,64", OverLimit, "not 4096"),
        (";! kernel max_workgroup_size=0", BadInput, "not 0"),
        (";! kernel min_occupancy=0", BadInput, "at least 1"),
        (";! kernel min_occupancy=4 max_occupancy=2", BadInput, "at most its maximum"),
        (";! arg 2 pointer", BadInput, "does not exist"),
        (";! arg 1 pointer", BadInput, "must be i64"),
        (";! arg 0 readonly", BadInput, "is no pointer"),
        (";! arg 0 pointer align=3", BadInput, "not a power of two"),
        (";! arg 1 kernarg_offset=4", BadInput, "overlaps"),
        (";! arg 1 kernarg_offset=12 kernarg_align=8", BadInput, "not 8-aligned"),
        (";! arg 0 bytes=4294967295", OverLimit, "passes the limit"),
        (";! lds %a size=4\n;! data %a i8 1", BadInput, "starts as garbage"),
        (";! global %a size=1\n;! data %a i16 1", BadInput, "its size is 1"),
        (";! global %a size=0xffffffffffffffff", OverLimit, "past"),
        (
            ";! global %a size=8\n;! address %a offset=0 of=%b",
            BadInput,
            "`%b`, which is no constant",
        ),
        (";! global %a size=8\n;! address %a offset=1 of=%a", BadInput, "no room"),
        (";! global %a size=1\n;! global %b name=a size=1", BadInput, "declared twice"),
        ("function %k() {\nblock0: return\n}", BadInput, "another kernel"),
    ];
    for (lines, kind, cause) in cases {
        let text =
            format!("{lines}\nfunction %k(i64, i32) {{\nblock0(v0: i64, v1: i32): return\n}}");
        let error = error_of(&text);
        assert_eq!(error.kind(), kind, "{error}");
        assert!(
            error.message().contains(cause) && error.source_loc().is_some(),
            "{lines}: {error}"
        );
    }
}

/// `%h0` does nothing, and each other helper calls the one before `calls` times.
fn tower(height: usize, calls: usize) -> String {
    let mut text = ";! helper\nfunction %h0() {\nblock0: return\n}".to_owned();
    for level in 1..=height {
        let (below, calls) = (level - 1, "call fn0()\n".repeat(calls));
        let role = if level == height { "kernel" } else { "helper" };
        write!(
            text,
            "\n;! {role}\nfunction %h{level}() {{\nfn0 = %h{below}()\nblock0:\n{calls}return\n}}"
        )
        .unwrap();
    }
    text
}

#[test]
fn calls_may_nest_deeply_but_not_explode() {
    assert_eq!(prepare(&parse(&tower(3000, 1)), OptLevel::None).count(Opcode::Call), 0);
    // Inlined whole, this would be a billion calls.
    let code = crate::Compiler::new("gfx1100".parse().unwrap(), Options::new())
        .compile(&parse(&tower(4, 1100)))
        .unwrap();
    assert!(code.bytes().len() < 1 << 20);
}
