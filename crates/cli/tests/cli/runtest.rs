use crate::Folder;

/// Checks the exit status and the last line, and returns the whole report.
#[track_caller]
fn test(text: &str, status: i32, summary: &str) -> String {
    let folder = Folder::new();
    folder.write("t.clif", text);
    let report = folder.expect(status, "test t.clif --target gfx1100");
    assert_eq!(report.lines().last(), Some(summary), "{report}");
    report
}

const DIVIDE: &str = "function %divide(i32, i32) -> i32 {
block0(v0: i32, v1: i32):
    v2 = udiv v0, v1
    return v2
}
";

#[test]
fn every_kind_of_line_and_value_works() {
    let text = "test run
target x86_64
function %swap(i128, i16x8) -> i16x8, i128 {
block0(v0: i128, v1: i16x8):
    return v1, v0
}
; run this comment past nobody
; run: %swap(-2, [1 2 3 4 5 6 7 8]) == [[1 2 3 4 5 6 7 8], -2]
; run: %swap(-2, [1 2 3 4 5 6 7 8]) != [[1 2 3 4 5 6 7 8], 2]
function %wide() -> i32 {
block0:
    v0 = iconst.i32 256
    return v0
}
; run
; print: %wide()";
    assert!(test(text, 0, "3 passed, 0 failed, 0 skipped").starts_with("print: %wide() -> 256\n"));
}

#[test]
fn a_wrong_value_a_trap_and_a_bad_line_each_fail_alone() {
    let lines = "; run: %divide(7, 2) == 4
; run: %divide(7, 0) == 0
; run: %divide(7) == 7
; run: %divide(9, 3) != 3
; run: %divide(9, 3) == 3";
    let report = test(&format!("{DIVIDE}{lines}"), 1, "1 passed, 4 failed, 0 skipped");
    assert!(
        report.contains("t.clif:6: run: %divide(7, 2) == 4\n  %divide: got 3 with uniform"),
        "{report}"
    );
}

#[test]
fn every_lane_is_checked_with_its_own_arguments() {
    let text = "function %first(i32) -> i32 {
    fn0 = %read_first_lane(i32) -> i32
block0(v0: i32):
    v1 = call fn0(v0)
    return v1
}
; run: %first(1) == 1
; run: %first(2) == 2";
    let report = test(text, 1, "1 passed, 1 failed, 0 skipped");
    assert!(report.contains("got 1 with per-lane arguments, in lane 1"), "{report}");
}

#[test]
fn only_arithmetic_may_change_a_nan() {
    let text = |operation| {
        format!(
            "function %f(f32) -> f32 {{
            block0(v0: f32):
                v1 = {operation} v0
                return v1
            }}
            ; run: %f(+NaN:0x1) == +NaN:0x2
            ; run: %f(0x1.0) == +NaN"
        )
    };
    test(&text("sqrt"), 1, "1 passed, 1 failed, 0 skipped");
    test(&text("fabs"), 1, "0 passed, 2 failed, 0 skipped");
}

#[test]
fn a_refused_function_is_skipped_and_a_malformed_one_fails() {
    let refused = "function %again() -> i32 {
    fn0 = %again() -> i32
block0:
    v0 = call fn0()
    return v0
}
; run
function %dynamic() -> i32 {
    gv0 = dyn_scale_target_const.i32x4
block0:
    v0 = iconst.i32 1
    return v0
}
; run
";
    let good = format!("{DIVIDE}; run: %divide(9, 3) == 3");
    let report = test(&format!("{refused}{good}"), 0, "1 passed, 0 failed, 2 skipped");
    assert!(report.contains("recursion") && report.contains("dynamic vector"), "{report}");
    test(&good.replace("udiv", "udivv"), 1, "0 passed, 1 failed, 0 skipped");
    test(&good.replace("-> i32", "-> i64"), 1, "0 passed, 1 failed, 0 skipped");
}

#[test]
fn a_condition_equals_zero_where_it_does_not_hold() {
    let folder = Folder::new();
    folder.write(
        "t.clif",
        "function %not_below(i32, i32) -> i8 {
        block0(v0: i32, v1: i32):
            v2 = icmp ult v0, v1
            v3 = iconst.i8 0
            v4 = icmp eq v2, v3
            return v4
        }
        ; run: %not_below(1, 2) == 0
        ; run: %not_below(2, 2) == 1",
    );
    folder.expect_text(0, "test t.clif --target gfx1100 -O0", "2 passed, 0 failed");
}
