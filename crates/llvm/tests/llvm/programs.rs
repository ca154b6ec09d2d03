//! Runs the files in `tests/programs`, whose comments say what they must write.
//!
//! Each has a kernel `@main` that takes a zeroed buffer and the `i32` 1, which keeps results from
//! being known at compile time. `; expect:` lines give the buffer's words, in order. `; lanes:`
//! sizes the workgroup, and each `; argument:` gives the bytes of one more argument. With
//! `; not for llc`, the file needs a library that LLVM doesn't have built in.

use crate::harness::{GPUS, compile, compile_with_llvm, run};

pub fn all() -> Vec<(String, String)> {
    let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");
    let mut programs: Vec<_> = std::fs::read_dir(directory)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .map(|path| (path.display().to_string(), std::fs::read_to_string(path).unwrap()))
        .collect();
    programs.sort();
    assert!(!programs.is_empty());
    programs
}

/// The numbers on each line that has this key. One with a point is a float.
fn lines<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = Vec<u32>> + 'a {
    let number = |word: &str| match word.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).unwrap(),
        None if word.contains('.') => word.parse::<f32>().unwrap().to_bits(),
        None => word.parse::<i64>().unwrap() as u32,
    };
    let numbers =
        move |line: &str| Some(line.split_once(key)?.1.split_whitespace().map(number).collect());
    text.lines().filter_map(numbers)
}

fn check(name: &str, text: &str, gpu: &str, code: &[u8]) {
    let expected: Vec<u32> = lines(text, "; expect:").flatten().collect();
    let lanes = lines(text, "; lanes:").flatten().next().unwrap_or(1);
    let mut values = vec![1_u32.to_le_bytes().to_vec()];
    values.extend(
        lines(text, "; argument:").map(|bytes| bytes.iter().map(|&byte| byte as u8).collect()),
    );
    let values: Vec<_> = values.iter().map(Vec::as_slice).collect();
    let written = run(code, gpu, lanes, &vec![0; 4 * expected.len()], &values);
    let words: Vec<_> =
        written.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let wrong = (0..words.len()).find(|&index| words[index] != expected[index]);
    assert_eq!(wrong, None, "{name} on {gpu}\n   wrote {words:x?}\nexpected {expected:x?}");
}

#[test]
fn programs_write_what_they_expect() {
    for (name, text) in all() {
        for gpu in GPUS {
            check(&name, &text, gpu, &compile(&text, gpu));
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn llvm_meets_the_same_expectations() {
    for (name, text) in all().iter().filter(|(_, text)| !text.contains("; not for llc")) {
        for gpu in GPUS {
            check(name, text, gpu, &compile_with_llvm(text, gpu));
        }
    }
}

#[test]
fn line_ends_tabs_and_accents_change_nothing() {
    for (name, text) in all() {
        let untidy = text.trim_end().replace('\n', " ; déjà vu\r\n").replace("  ", "\t");
        let [tidy, untidy] =
            [text, format!("\u{feff}{untidy}")].map(|text| compile(&text, GPUS[0]));
        assert!(tidy == untidy, "{name}");
    }
}
