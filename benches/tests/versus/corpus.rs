//! The judge of `versus corpus` must convict wrong code, and excuse only what is undefined.
//!
//! Each case is a kernel and an altered copy, which stands for what another compiler made of it.

use crate::gpu;
use cranelift_amdgpu_benches::corpus::{Agreement, Reason, Verdict, compare_code};
use cranelift_amdgpu_benches::llvm;

/// A kernel's name, its body, a piece of that, and what the copy has in its place.
type Case = [&'static str; 4];

fn verdicts(cases: &[Case]) -> Vec<(&'static str, Verdict)> {
    let module = |alter: bool| {
        let kernels = cases.iter().map(|&[name, body, from, to]| {
            assert!(body.contains(from), "{name}");
            let body = if alter { body.replace(from, to) } else { body.into() };
            format!(
                "define amdgpu_kernel void @{name}(ptr addrspace(1) %out, ptr addrspace(3) %lds, i32 %n) {{
                   %id = call i32 @llvm.amdgcn.workitem.id.x()
                   %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
                   %x = load i32, ptr addrspace(1) %own
                   {body}
                   ret void
                 }}\n"
            )
        });
        kernels.collect::<String>() + "@counter = protected addrspace(1) global i32 0"
    };
    let gpu = gpu("gfx1100");
    let [original, altered] =
        [false, true].map(|alter| llvm::compile(&module(alter), gpu, &["-O2"]).unwrap());
    let verdicts = compare_code(&module(false), gpu, [&original, &altered]).unwrap();
    assert_eq!(verdicts.len(), cases.len());
    cases.iter().map(|case| case[0]).zip(verdicts).collect()
}

#[test]
#[ignore = "needs LLVM 22"]
fn wrong_code_is_convicted() {
    let cases = [
        ["sign", "%r = ashr i32 %x, 3  store i32 %r, ptr addrspace(1) %own", "ashr", "lshr"],
        [
            "defined_shifts",
            "%r = shl i32 %x, %n  store i32 %r, ptr addrspace(1) %own",
            "shl",
            "lshr",
        ],
        [
            "defined_division",
            "%r = sdiv i32 %x, %n  store i32 %r, ptr addrspace(1) %own",
            "sdiv",
            "udiv",
        ],
        [
            "one_lane",
            "%c = icmp eq i32 %id, 31  %r = zext i1 %c to i32  store i32 %r, ptr addrspace(1) %own",
            "31",
            "32",
        ],
        ["lds", "store i32 1, ptr addrspace(3) %lds", "i32 1", "i32 2"],
        ["global", "store i32 1, ptr addrspace(1) @counter", "i32 1", "i32 2"],
        ["integers_are_no_nans", "store i32 -1, ptr addrspace(1) %own", "-1", "-2"],
        ["exact_float", "store float 1.0, ptr addrspace(1) %own", "1.0", "0x3FF0000020000000"],
        [
            "beyond_bounds",
            "%f = load float, ptr addrspace(1) %own  %r = fmul fast float %f, 3.0  store float %r, ptr addrspace(1) %own",
            "3.0",
            "3.125",
        ],
        ["missing_trap", "call void @llvm.trap()", "call void @llvm.trap()", ""],
    ];
    for (name, verdict) in verdicts(&cases) {
        assert!(matches!(verdict, Verdict::Wrong(_)), "{name}: {verdict:?}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn undefined_results_are_excused() {
    let cases = [
        ["undef", "store i32 undef, ptr addrspace(1) %own", "undef", "77"],
        [
            "oversized_shift",
            "%by = or i32 %n, 32  %r = shl i32 %x, %by  store i32 %r, ptr addrspace(1) %own",
            "shl",
            "add",
        ],
        [
            "division_by_zero",
            "%by = and i32 %n, 0  %r = udiv i32 %x, %by  store i32 %r, ptr addrspace(1) %own",
            "udiv i32 %x, %by",
            "add i32 %x, 1",
        ],
        [
            "uninitialised",
            "%slot = alloca i32, addrspace(5)  %r = load i32, ptr addrspace(5) %slot  store i32 %r, ptr addrspace(1) %own",
            "store i32 %r",
            "store i32 77",
        ],
    ];
    for (name, verdict) in verdicts(&cases) {
        assert!(matches!(verdict, Verdict::Skipped(Reason::Undefined, _)), "{name}: {verdict:?}");
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn races_and_approximations_still_agree() {
    let cases = [
        ["race", "%r = mul i32 %id, 2  store i32 %r, ptr addrspace(1) %out", "%id, 2", "%id, 3"],
        [
            "rounding",
            "%f = load float, ptr addrspace(1) %own  %r = fmul fast float %f, 3.0  store float %r, ptr addrspace(1) %own",
            "3.0",
            "0x4008000020000000",
        ],
    ];
    let verdicts: Vec<_> = verdicts(&cases).into_iter().map(|(_, verdict)| verdict).collect();
    assert!(
        matches!(
            verdicts[..],
            [Verdict::Agrees(Agreement::Exact), Verdict::Agrees(Agreement::WithinBounds)]
        ),
        "{verdicts:?}"
    );
}
