//! Bad and unsupported input gets an error that names it and points at it, and never a panic.

use cranelift_amdgpu::ErrorKind::{self, BadInput, OverLimit, Unsupported};
use cranelift_amdgpu::cranelift_codegen::{settings, verify_function};

use crate::harness::{GPUS, translate, try_compile};
use crate::programs;

fn kernel(body: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n, i1 %c) {{\n{body}\nret void\n}}\n"
    )
}

/// `§` marks where the error must point.
fn assert_refused(kind: ErrorKind, marked: &str, message: &str) {
    let (at, text) = (marked.find('§'), marked.replace('§', ""));
    let Err(error) = translate(&text) else { panic!("accepted, without `{message}`: {marked}") };
    assert!(error.message().contains(message), "`{error}` lacks `{message}`");
    assert_eq!(error.kind(), kind, "{error}");
    if let Some(at) = at {
        assert_eq!(error.source_loc().map(|place| place.bits() as usize), Some(at), "{error}");
    }
}

#[test]
fn malformed_instructions() {
    for (body, message) in [
        ("%x = §frobnicate i32 %n", "expected an instruction, found `frobnicate`"),
        ("%x = add i32 %n §%n", "expected `,`"),
        ("%x = add i32 %n, §%missing", "`%missing` is never defined"),
        ("%x = add i64 §%n, 1", "`%n` has type `i32`, not `i64`"),
        ("%x = add i32 %n, §1.5", "expected a value of type `i32`"),
        ("%x = fadd i32 §%n, %n", "expected a float"),
        ("%x = add i32 §%x, 1", "does not dominate"),
        ("§%n = add i32 1, 1", "`%n` is defined twice"),
        ("§%x = store i32 1, ptr addrspace(1) %p", "no result"),
        ("%x = load i32, i32 §%n", "expected a pointer"),
        ("%x = load i32, ptr addrspace(1) %p, align §3", "not a power of two"),
        ("%x = §zext i32 %n to i16", "can't turn `i32` into `i16`"),
        ("%x = §bitcast i32 %n to <3 x i8>", "can't turn `i32` into `<3 x i8>`"),
        ("%x = extractvalue { i32 } zeroinitializer, §1", "names no member of `{ i32 }`"),
        ("store <2 x i32> §<i32 1>, ptr addrspace(1) %p", "does not have the type `<2 x i32>`"),
        ("br i32 §%n, label %a, label %a\na:", "expected `i1`"),
        ("br label §%n\na:", "label of a block"),
        ("%x = add i32 1, 1\n§a:", "terminator"),
        ("§ret i32 0\na:", "must return `void`"),
        ("switch i32 %n, label %a [i32 1, label %a i32 §1, label %a]\na:", "appears twice"),
        (
            "br i1 %c, label %a, label %b\na: br label %b\nb: %x = §phi i32 [1, %a]",
            "lacks an entry",
        ),
        (
            "br i1 %c, label %a, label %b\na: %x = add i32 %n, 1\nbr label %b\nb: %y = add i32 §%x, 1",
            "the definition of `%x` does not dominate",
        ),
        ("%x = call float §@llvm.fabs.f32(double 1.0)", "returns `double` here"),
        ("%x = §call float @llvm.fma.f32(float 1.0)", "at least 2 arguments"),
        ("call void §@nowhere()", "neither defined nor declared"),
        ("§\"never ends", "a string that never ends"),
    ] {
        assert_refused(BadInput, &kernel(body), message);
    }
}

#[test]
fn malformed_modules() {
    for (text, message) in [
        ("§", "there is no kernel"),
        ("target triple = §\"nvptx64-nvidia-cuda\"", "nvptx64"),
        (&format!("; A comment.§\r{}", kernel("").replace('\n', "\r")), "carriage return"),
        (&format!("%t = type {{ %t }}\n{}", kernel("§alloca %t")), "contains itself"),
        (&format!("%t = type opaque\n{}", kernel("§alloca %t")), "is opaque"),
    ] {
        assert_refused(BadInput, text, message);
    }
}

#[test]
fn unsupported_instructions() {
    for (body, message) in [
        ("§call void asm sideeffect \"s_sendmsg 1\", \"\"()", "inline assembly"),
        ("%x = call i64 §@llvm.amdgcn.s.getpc()", "`@llvm.amdgcn.s.getpc` is not supported"),
        ("%x = call float §@llvm.amdgcn.rsq.clamp.f32(float 1.0)", "rsq.clamp"),
        ("§invoke void @k() to label %a unwind label %a", "exceptions"),
        ("%x = §load fp128, ptr addrspace(1) %p", "fp128"),
        ("%x = §alloca [2 x fp128]", "is not supported"),
        ("%x = load <§2 x fp128>, ptr addrspace(1) %p", "fp128"),
        ("%x = call i7 @llvm.amdgcn.wave.reduce.add(i7 §1, i32 0)", "8 to 64 bits"),
        ("%x = zext <2 x i32> poison to <§2 x i256>", "at most 128 bits"),
        ("%x = §inttoptr i32 %n to ptr addrspace(7)", "to `ptr addrspace(7)`"),
        ("%x = §addrspacecast ptr addrspace(1) %p to ptr addrspace(3)", "address space 1 to 3"),
        ("fence syncscope(§\"galaxy\") acquire", "galaxy"),
        ("%x = §atomicrmw add ptr addrspace(1) %p, i32 1 monotonic, align 2", "aligned"),
    ] {
        assert_refused(Unsupported, &kernel(body), message);
    }
}

#[test]
fn unsupported_modules() {
    let uses = kernel("store i32 0, ptr addrspace(3) @v");
    let list = "appending global [1 x { i32, ptr }] [{ i32, ptr } { i32 1, ptr @k }]";
    for (text, message) in [
        ("§BC\u{c0}\u{de}", "bitcode"),
        ("§define void @f() { ret void }", "there is no kernel"),
        ("define §amdgpu_ps void @f() { ret void }", "graphics shaders (`amdgpu_ps`)"),
        ("§module asm \"nop\"", "inline assembly"),
        (&format!("@v = addrspace(3) global i32 §7\n{uses}"), "LDS can't be initialised"),
        (&format!("declare void @f()\n{}", kernel("call void §@f()")), "`@f` has no body"),
        (
            &format!("§@v = external addrspace(1) global i32\n{}", uses.replace("(3)", "(1)")),
            "`@v` is external",
        ),
        (
            &kernel("%x = §call i64 @llvm.amdgcn.ballot(i1 %c)")
                .replace(" {", " \"target-features\"=\"+wavefrontsize64\" {"),
            "waves of 32",
        ),
        (&format!("§@llvm.global_ctors = {list}\n{}", kernel("")), "`@llvm.global_ctors`"),
        (&format!("§@llvm.global_dtors = {list}\n{}", kernel("")), "`@llvm.global_dtors`"),
    ] {
        assert_refused(Unsupported, text, message);
    }
}

#[test]
fn the_back_end_points_into_the_text() {
    let text = format!(
        "define void @f(ptr addrspace(1) %format) {{\n  call i32 (ptr addrspace(1), ...) @printf(ptr addrspace(1) %format)\n  ret void\n}}\ndeclare i32 @printf(ptr addrspace(1), ...)\n{}",
        kernel("call void @f(ptr addrspace(1) %p)")
    );
    let error = try_compile(&text, GPUS[0]).unwrap_err();
    assert_eq!(error.line_and_column(&text), Some((2, 3)), "{error}");
}

#[test]
fn limits() {
    let load = |ty: &str| kernel(&format!("%x = load {ty}, ptr addrspace(1) %p"));
    let deep = 100_000;
    assert_refused(
        OverLimit,
        &load(&format!("{}i8{}", "[1 x ".repeat(deep), "]".repeat(deep))),
        "64 levels",
    );
    assert_refused(
        OverLimit,
        &kernel(&format!("%x = add i32 1, {}", "add (i32 ".repeat(deep))),
        "64 levels",
    );
    assert_refused(OverLimit, &load("[4000000000 x i32]"), "limit of 4096 scalars");
    assert_refused(OverLimit, &load("[18446744073709551615 x i32]"), "has no size");
    let chain: String = (0..deep).map(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1)).collect();
    assert_refused(
        OverLimit,
        &format!("{chain}%t{deep} = type {{ i8 }}\n{}", load("%t0")),
        "has no size",
    );
    let huge = "@v = addrspace(4) constant [4000000000 x i8] zeroinitializer";
    assert_refused(OverLimit, &format!("{huge}\n{}", kernel("")), "limit of 268435456 bytes");
    let copies = "insertelement <4096 x i8> poison, i8 0, i32 0\n".repeat(1000);
    assert_refused(OverLimit, &kernel(&copies), "limit of 4194304 scalar values");
}

#[test]
fn long_chains_and_deep_branches_need_no_stack() {
    let length = 20_000;
    let link = |n| {
        format!("%v{} = add nsw i32 %v{n}, 1\nbr i1 %c, label %b{n}, label %end\nb{n}:\n", n + 1)
    };
    let body = format!(
        "%v0 = add i32 %n, 0\n{}%q = getelementptr i32, ptr addrspace(1) %p, i32 %v{length}
         store i32 0, ptr addrspace(1) %q\nbr label %end\nend:",
        (0..length).map(link).collect::<String>()
    );
    let module = translate(&kernel(&body)).unwrap();
    assert_eq!(module.kernels()[0].function().layout.blocks().count(), length + 2);
}

/// Swaps, drops and repeats words of valid programs. What is still accepted must be valid CLIF.
#[test]
fn damaged_programs_never_panic() {
    let rounds = std::env::var("MUTATIONS").map_or(2000, |rounds| rounds.parse().unwrap());
    let (mut random, flags) =
        (fastrand::Rng::with_seed(3), settings::Flags::new(settings::builder()));
    let uncommented = |(_, text): (_, String)| {
        text.lines().map(|line| line.split(';').next().unwrap().to_owned() + "\n").collect()
    };
    let texts: Vec<String> = programs::all().into_iter().map(uncommented).collect();
    let is_word = |it: char| it.is_alphanumeric() || "%@._-".contains(it);
    let split = |text| {
        str::split_inclusive(text, |it| !is_word(it)).flat_map(|piece| {
            <[_; 2]>::from(piece.split_at(piece.trim_end_matches(|it| !is_word(it)).len()))
        })
    };
    let programs: Vec<Vec<&str>> = texts
        .iter()
        .map(|text| split(text).filter(|word| !word.trim_matches(' ').is_empty()).collect())
        .collect();
    let vocabulary = programs.concat();
    let mut accepted = 0;
    for _ in 0..rounds {
        let mut words = random.choice(&programs).unwrap().clone();
        let index = random.usize(..words.len());
        let (old, first) = (words[index], words[index].chars().next());
        let mut candidates =
            std::iter::repeat_with(|| vocabulary[random.usize(..vocabulary.len())]);
        let similar = candidates.find(|word| word.chars().next() == first).unwrap();
        match random.u8(..8) {
            0 => words.truncate(index),
            1 => words[index] = "",
            2 => words[index] = vocabulary[random.usize(..vocabulary.len())],
            3 | 4 => words.iter_mut().filter(|word| **word == old).for_each(|word| *word = similar),
            _ => words[index] = similar,
        }
        let text = words.join(" ");
        let outcome = std::panic::catch_unwind(|| translate(&text));
        match outcome.unwrap_or_else(|_| panic!("panicked on:\n{text}")) {
            Err(error) => assert!(error.line_and_column(&text).is_some(), "{error} has no place"),
            Ok(module) => {
                accepted += 1;
                let kernels = module.kernels().iter().map(|kernel| kernel.function());
                for function in kernels.chain(module.helpers()) {
                    verify_function(function, &flags)
                        .unwrap_or_else(|error| panic!("{error}\n{text}"));
                }
            }
        }
    }
    assert!(accepted > rounds / 20, "only {accepted} got as far as CLIF");
}
