//! Plants faults in a copy of the rules. The prover must catch each, and name its line.

use std::path::Path;
use std::process::Command;

/// A file, some of its text, the fault in its place, and which rules to prove then.
#[rustfmt::skip]
const FAULTS: &[[&str; 4]] = &[
    // Another instruction.
    ["int", "(Op.s_max_u32) (Op.v_max_u32)", "(Op.s_max_u32) (Op.v_max_i32)", ""],
    ["shifts", "(shift (Op.s_lshr_b32) (Op.v_lshrrev_b32)", "(shift (Op.s_ashr_i32) (Op.v_lshrrev_b32)", ""],
    ["ext_mul", "(Op.v_cmp_lt_i16))", "(Op.v_cmp_lt_u16))", "compare_values"],
    ["atomics", "(Op.flat_atomic_min_i64)", "(Op.flat_atomic_min_u64)", "atomics.isle"],
    ["memory", "(Op.scratch_load_i8)", "(Op.scratch_load_u8)", "load_bytes"],
    ["conditions", "(opposite (mask_logic (Op.s_or_b32) (Op.s_or_b64)", "(opposite (mask_logic (Op.s_or_b32) (Op.s_xor_b64)", "both"],
    ["int", "(Op.s_sub_u32) (Op.s_subb_u32)", "(Op.s_sub_i32) (Op.s_subb_u32)", "subtract64"],
    // Swapped operands.
    ["and_immediates", "(salu2 (Op.s_and_not1_b32) b a)", "(salu2 (Op.s_and_not1_b32) a b)", ""],
    ["fusion", "(Op.v_lshl_or_b32) a k c", "(Op.v_lshl_or_b32) k a c", "bit_or"],
    ["atomics", "(to_vgpr x) (to_vgpr expected)", "(to_vgpr expected) (to_vgpr x)", "compare_and_swap"],
    ["bit_counts", "(reverse_bits (high x)) (reverse_bits (low x))", "(reverse_bits (low x)) (reverse_bits (high x))", ""],
    ["vectors", "(permute second first 0x05040100)", "(permute first second 0x05040100)", ""],
    ["simplify/arithmetic", "(binary (Opcode.Isub) y x)", "(binary (Opcode.Isub) x y)", ""],
    // A bound off by one.
    ["ext_mul", "(fits_unsigned b 24)", "(fits_unsigned b 25)", "multiply"],
    ["int", "(within amount 0 4)", "(within amount 0 5)", "add64"],
    ["lds_offsets", "(low_bits offset 16)", "(low_bits offset 17)", "lds_address"],
    ["addresses", "(sum_fits base (imm offset) 31)", "(sum_fits base (imm offset) 32)", "addresses.isle:4"],
    ["simplify/bits", "(within left 1 (minus width 1))", "(within left 0 (minus width 1))", "bits.isle:8"],
    // A dropped condition or mask.
    ["lds_offsets", "(if-let true (has_none_of (low whole) c))", "", "lds_offsets.isle"],
    ["int", "(if-let true (sum_fits (low a) (low b) 32))", "", "add64"],
    ["shifts", "(shift_right (unsigned x) (amount ty y))", "(shift_right x (amount ty y))", ""],
    ["memory", "(if-let true (is_uniform p))", "", "read_little"],
    ["division", "(divide_signed x (checked_divisor y)))))", "(divide_signed x y))))", ""],
    ["simplify/conditions", "(if-let true (is_non_negative limit))", "", "simplify/conditions"],
    ["simplify/conditions", "(if-let true (within n 0 1))", "", ""],
    ["simplify/arithmetic", "(promise_if (fits (Opcode.Isub) ty 0 c) (signed_promise promised))", "(signed_promise promised)", ""],
    // A constant of the wrong width, and conditions that can't hold.
    ["conditions", "(compare64 (IntCC.NotEqual) x (imm64 0))", "(compare64 (IntCC.NotEqual) x (imm 0))", ""],
    ["shifts", "(within count 1 31)", "(within count 31 1)", "shift_left"],
];

fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for path in
        from.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file())
    {
        std::fs::copy(&path, to.join(path.file_name().unwrap())).unwrap();
    }
}

/// The exit status and the report, for the rules with one file changed.
fn prove(file: &str, edit: impl FnOnce(&str) -> (String, String)) -> (i32, String) {
    let (rules, folder) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../../isle"), tempfile::tempdir().unwrap());
    ["", "simplify"].iter().for_each(|part| copy(&rules.join(part), &folder.path().join(part)));
    let path = folder.path().join(format!("{file}.isle"));
    let (text, only) = edit(&std::fs::read_to_string(&path).unwrap());
    std::fs::write(path, text).unwrap();
    let mut prover = Command::new(env!("CARGO_BIN_EXE_cranelift-amdgpu-prove"));
    let output = prover.arg(folder.path()).args(["--strict", "--only", &only]).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[test]
#[ignore = "needs z3"]
fn every_planted_fault_is_caught() {
    for [file, right, wrong, only] in FAULTS {
        let mut place = String::new();
        let (status, report) = prove(file, |text| {
            let before =
                &text[..text.find(right).unwrap_or_else(|| panic!("{file} has no `{right}`"))];
            place = format!(
                "{file}.isle:{}",
                before[..before.rfind("\n(rule").unwrap()].lines().count() + 1
            );
            (
                text.replacen(right, wrong, 1),
                if only.is_empty() { place.clone() + " " } else { only.to_string() },
            )
        });
        let failures = report
            .split_once(" FAILED")
            .map(|(before, after)| [before.lines().last().unwrap(), after].concat());
        assert!(
            status == 1 && failures.is_some_and(|it| it.contains(&place)),
            "`{wrong}` at {place}:\n{report}"
        );
    }
}

#[test]
#[ignore = "needs z3"]
fn a_new_rule_needs_a_proof() {
    let with = |rule: &str| {
        prove("int", |text| (format!("{text}(decl twice (Src) Src)\n{rule}"), "twice".into()))
    };
    let (rule, contract) = (
        "(rule (twice x) (add x x))",
        "(spec (twice x) (require (sized! x 32)) (provide (= result (* x 2))))",
    );
    let (status, report) = with(rule);
    assert!(
        status == 1
            && report.contains("has no contract")
            && report.ends_with("\n0 proved, 0 failed, 1 unproved\n"),
        "{report}"
    );
    let (status, report) = with(&[rule, contract].concat());
    assert!(status == 0 && report.ends_with("\n1 proved, 0 failed, 0 unproved\n"), "{report}");
}
