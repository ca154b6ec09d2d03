use crate::{Argument, Kernel, Mode, Module, Variable};
use cranelift_codegen::ir::ExternalName;

const EVERYTHING: &str = r#";! version 1
;! lds %tile size=1024 align=4
;! dynamic_lds %rest align=16
;! constant %a_b_ name="a.b\"" size=16 align=8
;! data %a_b_ hex 00ff10
;! address %a_b_ offset=8 of=%count addend=-4
;! global %count size=4 align=4

;! helper name="größe\u{a}"
function %gr__e_() fast {
block0:
    return
}

;! kernel name="k.1" preoptimised workgroup_size=8,4,1
;! arg 0 name="x y" pointer readonly noalias align=16
;! arg 1 name=blob bytes=12 kernarg_offset=16 kernarg_align=4
;! arg 2 lds_pointer
;! mode fuse no_nans
function %k_1(i64, i64, i32) fast {
    region0 = 7 "heap; all of it"
    gv0 = symbol %a_b_
    sig0 = () fast
    fn0 = %gr__e_ sig0

block0(v0: i64, v1: i64, v2: i32):
    v3 = atomic_rmw.i32 notrap big region0 add v0, v2
    v4 = atomic_cas.i32 little v0, v2, v3
    call fn0()
    return
}
"#;

#[test]
fn every_property_round_trips() {
    let module = Module::parse(EVERYTHING).unwrap();
    assert_eq!(module.to_string(), EVERYTHING);
    let kernel = &module.kernels()[0];
    assert_eq!((kernel.name(), kernel.workgroup_size()), ("k.1", Some([8, 4, 1])));
    assert!(kernel.is_preoptimised());
    assert!(kernel.has_mode(Mode::Fuse) && !kernel.has_mode(Mode::UncheckedDivision));
    let callee = kernel.function().dfg.ext_funcs.values().next().unwrap();
    assert_eq!(callee.name, ExternalName::testcase("größe\n"));
    assert_eq!(module.variables()[2].name(), "a.b\"");
}

#[test]
fn line_endings_marks_and_headers_change_nothing() {
    let header = "\u{feff}test run ; é\nset opt_level=speed\ntarget amdgcn-amd-amdhsa gfx1100\n";
    let dirty = format!("{header}{}", EVERYTHING.trim_end().replace("    ", "\t"));
    let module = Module::parse(&dirty.replace('\n', "\r\n")).unwrap();
    assert_eq!(module.to_string(), EVERYTHING);
}

#[test]
fn names_with_the_same_letters_get_different_labels() {
    let parsed = Module::parse("function %f(i32) {\nblock0(v0: i32):\nreturn\n}").unwrap();
    let names = ["a.b", "a_b", "a-b", "lane.id", ""];
    let mut module = Module::new();
    for name in names {
        let kernel = Kernel::new(name, parsed.kernels()[0].function().clone());
        module.add_kernel(kernel.with_argument(0, Argument::value().with_name(name)));
        module.add_variable(Variable::global(format!("{name}!"), 4));
    }
    let text = module.to_string();
    let again = Module::parse(&text).unwrap();
    assert!(again.kernels().iter().map(Kernel::name).eq(names));
    assert_eq!(again.to_string(), text);
    assert!(!text.contains("%lane_id("), "a label must not shadow an operation");
}

#[test]
fn data_is_little_endian() {
    let text = ";! global %g size=64\n;! data %g i16 -2 0x102 ; two\n;! data %g f32 1.5";
    let module = Module::parse(text).unwrap();
    assert_eq!(module.variables()[0].bytes, [0xfe, 0xff, 2, 1, 0, 0, 0xc0, 0x3f]);
}

#[test]
fn errors_name_the_cause_and_the_place() {
    let body =
        |line: &str| format!("function %f(i32) {{\nblock0(v0: i32):\n  {line}\n  return\n}}");
    let cases = [
        (";! kernal".into(), (1, 4), "unknown directive `kernal`"),
        (";! version 2".into(), (1, 12), "reads version 1"),
        (";! lds %a size=4 algn=4".into(), (1, 18), "`algn=` is unknown"),
        (";! lds %a size=-4".into(), (1, 11), "`size` must be a number"),
        (";! global %g size=1\n;! data %g i8 256".into(), (2, 15), "not valid as i8"),
        ("\n;! mode fuse".into(), (2, 4), "no function follows"),
        (body(";! mode fast"), (3, 11), "unknown mode"),
        (body("v4000000000 = iconst.i32 0"), (3, 3), "too large"),
        (body("jump block1\nblock1(v0: i32):"), (4, 10), "v0 is defined twice"),
        (body("v1 = vconst.i8x2 0x010203"), (3, 20), "wider than i8x2"),
        (body("v1 = frobnicate v0"), (3, 3), "frobnicate"),
        (body("v1 = iconst.i32 é"), (3, 19), "unexpected character 'é'"),
    ];
    for (text, place, cause) in cases {
        let error = Module::parse(&text).unwrap_err();
        assert!(error.message().contains(cause), "{text}: {error}");
        assert_eq!(error.line_and_column(&text), Some(place), "{text}: {error}");
    }
}

#[test]
fn a_report_shows_the_line() {
    let text = "\u{feff}; é\r\n\t;! arg x\r\n";
    let report = Module::parse(text).unwrap_err().report("k.clif", text);
    assert_eq!(report, "k.clif:2:9: expected an index\n   ;! arg x\n          ^");
}

#[test]
fn a_negative_offset_defines_nothing() {
    let text = "function %f(i64) {\nblock0(v0: i64):\nv1 = load.i8 v0-8\nstore v1, v0-4\nreturn\n}";
    assert_eq!(Module::parse(text).unwrap().kernels().len(), 1);
}
