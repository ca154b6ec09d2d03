//! Compiles each `.clif` file beside this one, and compares the listing with its `.expected` file.
//! `BLESS=1` rewrites those files.
//!
//! What a test is about can't be blessed away. Comments after a kernel state it, as a count and
//! words that one instruction must all have, with operations under their names in the table:
//!
//! ```text
//! ; expect 1: ds_load_b32 offset:8
//! ; expect 0 on gfx942: v_mov_b32
//! ```

use std::fmt::Write;
use std::path::Path;

use amdgpu_object::CodeObject;
use cranelift_amdgpu::{Compiler, Module, Options};

const GPUS: [&str; 2] = ["gfx1100", "gfx942"];

/// Each instruction's words: its operation's name, and then its assembly text.
fn instructions(object: &CodeObject, mut code: &[u8]) -> Vec<Vec<String>> {
    let mut all = Vec::new();
    while !code.is_empty() {
        let decoded = object.gpu.decode(code).unwrap();
        for inst in decoded.insts() {
            let text = format!("{} {}", inst.op.name(), object.gpu.display(inst));
            all.push(text.split([' ', ',']).map(str::to_owned).collect());
        }
        code = &code[decoded.size..];
    }
    all
}

/// The expectations in `text` that apply to `gpu` and don't hold.
fn unmet<'a>(text: &'a str, gpu: &str, instructions: &[Vec<String>]) -> Vec<&'a str> {
    let expectations: Vec<_> =
        text.lines().filter_map(|line| line.strip_prefix("; expect ")).collect();
    assert!(!expectations.is_empty(), "a kernel expects nothing:\n{text}");
    let is_unmet = |expectation: &&str| {
        let (head, words) = expectation.split_once(": ").unwrap();
        let (count, only) = head.split_once(" on ").unwrap_or((head, gpu));
        let has_all =
            |inst: &&Vec<String>| words.split(' ').all(|word| inst.iter().any(|own| own == word));
        only == gpu
            && instructions.iter().filter(has_all).count() != count.parse::<usize>().unwrap()
    };
    expectations.into_iter().filter(is_unmet).collect()
}

fn run(name: &str, options: Options) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/filetests").join(name);
    let text = std::fs::read_to_string(path.with_extension("clif")).unwrap();
    let module =
        Module::parse(&text).unwrap_or_else(|error| panic!("{}", error.report(name, &text)));

    let (mut listing, mut failures) = (String::new(), String::new());
    for gpu in GPUS {
        let compiled =
            Compiler::new(gpu.parse().unwrap(), options.clone()).compile(&module).unwrap();
        let object = CodeObject::parse(compiled.bytes()).unwrap();
        for finding in amdgpu_emu::check(&object) {
            writeln!(failures, "{gpu}: {finding}").unwrap();
        }
        for (kernel, source) in object.kernels.iter().zip(text.split("\nfunction ").skip(1)) {
            let (name, code) = (&kernel.metadata.name, object.code(kernel));
            let own = object.gpu.listing(code, ".L");
            writeln!(listing, "{name} on {gpu}:\n{own}").unwrap();
            for expectation in unmet(source, gpu, &instructions(&object, code)) {
                writeln!(failures, "{name} on {gpu}: expected {expectation}\n{own}").unwrap();
            }
        }
    }
    assert!(failures.is_empty(), "{failures}");

    let expected = path.with_extension("expected");
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&expected, &listing).unwrap();
    }
    let expected = std::fs::read_to_string(expected).unwrap();
    for (old, new) in expected.lines().chain(["the end"]).zip(listing.lines().chain(["the end"])) {
        assert_eq!(old, new, "{name}'s listing changed; to see how, use BLESS=1 and `git diff`");
    }
}

macro_rules! filetests {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            run(stringify!($name), Options::new());
        }
    )*};
}

filetests!(
    and_immediates,
    atomics,
    buffers,
    control_flow,
    ext_mul,
    indexing,
    lds_offsets,
    loops,
    memory,
    wave_atomics
);

#[test]
fn atomics_over_pcie() {
    run("atomics_over_pcie", Options::new().with_pcie_atomics(true));
}
