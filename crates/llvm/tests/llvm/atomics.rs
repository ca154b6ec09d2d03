//! Which atomic updates are one instruction, and which are compare-and-swap loops.

use std::collections::HashMap;
use std::fmt::Write;

use amdgpu_isa::Gpu;
use amdgpu_object::CodeObject;
use cranelift_amdgpu::{Compiler, Module, Options};

use crate::harness::{compile, compile_with_llvm, run};

const COARSE: &str = ", !amdgpu.no.fine.grained.memory !{}";
const OWN: &str = ", !amdgpu.no.remote.memory !{}";
const FLUSHING: &str = ", !amdgpu.no.fine.grained.memory !{}, !amdgpu.ignore.denormal.mode !{}";
const FLUSH_MODE: &str = r#""denormal-fp-math-f32"="preserve-sign,preserve-sign""#;
const UNSAFE: &str = r#""amdgpu-unsafe-fp-atomics"="true""#;

#[derive(Clone, Copy, Debug)]
struct Update {
    op: &'static str,
    ty: &'static str,
    space: u32,
    scope: &'static str,
    metadata: &'static str,
    attribute: &'static str,
}

const FADD: Update =
    Update { op: "fadd", ty: "float", space: 1, scope: "agent", metadata: "", attribute: "" };
const OR: Update = Update { op: "or", ty: "i32", scope: "", ..FADD };

/// A kernel for each update. Neither compiler can tell where the flat pointer points.
fn kernels(updates: &[Update]) -> String {
    let mut text = String::new();
    for (index, Update { op, ty, space, scope, metadata, attribute }) in updates.iter().enumerate()
    {
        write!(
            text,
            "define amdgpu_kernel void @k{index}(ptr addrspace(1) %p1, ptr addrspace(3) %p3, i1 %c, {ty} %v) {attribute} {{
               %global = addrspacecast ptr addrspace(1) %p1 to ptr
               %lds = addrspacecast ptr addrspace(3) %p3 to ptr
               %p0 = select i1 %c, ptr %global, ptr %lds
               %id = call i32 @llvm.amdgcn.workitem.id.x()
               %p = getelementptr {ty}, ptr addrspace({space}) %p{space}, i32 %id
               %old = atomicrmw {op} ptr addrspace({space}) %p, {ty} %v syncscope(\"{scope}\") monotonic{metadata}
               store {ty} %old, ptr addrspace(1) %p1
               ret void
             }}\n"
        )
        .unwrap();
    }
    text
}

/// Whether each kernel has a compare-and-swap.
fn loops(code: &[u8]) -> Vec<bool> {
    let listing = CodeObject::parse(code).unwrap().listing().to_string();
    let swaps: HashMap<usize, bool> = (listing.split("\nk").skip(1))
        .filter_map(|function| function.split_once(":\n"))
        .map(|(index, body)| {
            (index.parse().unwrap(), body.contains("cmpswap") || body.contains("_cmpst"))
        })
        .collect();
    (0..swaps.len()).map(|index| swaps[&index]).collect()
}

fn loops_with(options: Options, gpu: &str, updates: &[Update]) -> Vec<bool> {
    let target = gpu.parse().unwrap();
    let module = cranelift_amdgpu_llvm::translate(&kernels(updates), &target).unwrap();
    let mut compiler = Compiler::new(target, options);
    let [direct, printed] = [&module, &Module::parse(&module.to_string()).unwrap()]
        .map(|module| compiler.compile(module).unwrap().into_bytes());
    assert!(direct == printed, "the printed CLIF compiles to other code");
    loops(&direct)
}

#[test]
fn only_a_promise_keeps_an_update_from_the_hosts_memory() {
    let updates = [
        OR,
        Update { metadata: OWN, ..OR },
        Update { attribute: UNSAFE, ..OR },
        FADD,
        Update { metadata: COARSE, ..FADD },
        Update { attribute: UNSAFE, ..FADD },
    ];
    let default = Options::new;
    assert_eq!(loops_with(default(), "gfx1100", &updates), [true, false, true, true, false, false]);
    assert_eq!(loops_with(default(), "gfx90a", &updates), [true, false, true, true, true, false]);
    assert_eq!(loops_with(default(), "gfx942", &updates), [true, false, true, false, false, false]);
    let promised = default().with_device_memory_atomics(true);
    assert_eq!(loops_with(promised.clone(), "gfx1100", &updates), [false; 6]);
    assert_eq!(loops_with(promised.with_pcie_atomics(true), "gfx1100", &updates), [true; 6]);
}

/// `usub_sat` and `usub_cond` are left out: they always loop here, and `llc` crashes on some.
fn every_update() -> Vec<Update> {
    let integer = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap";
    let integers = ["i16", "i32", "i64"].map(|ty| (integer, ty));
    let floats = ["half", "bfloat", "float", "double", "<2 x half>", "<2 x bfloat>", "<2 x float>"]
        .map(|ty| ("fadd fsub fmax fmin fmaximum fminimum", ty));
    let promises = [("", ""), (OWN, ""), (COARSE, ""), (FLUSHING, ""), (COARSE, FLUSH_MODE)];
    let mut updates = Vec::new();
    for (ops, ty) in integers.into_iter().chain(floats) {
        for op in ops.split(' ') {
            for space in [0, 1, 3] {
                for scope in ["singlethread", "wavefront", "workgroup", "agent", "one-as", ""] {
                    let promises = &promises[..if op == "fadd" { 5 } else { 3 }];
                    updates.extend(promises.iter().map(|&(metadata, attribute)| Update {
                        op,
                        ty,
                        space,
                        scope,
                        metadata,
                        attribute,
                    }));
                }
            }
        }
    }
    updates
}

/// Where LLVM has an instruction and we loop, which is slower but as safe.
fn is_known_to_loop(update: &Update, gpu: Gpu) -> bool {
    // Without a flat instruction, LLVM tests the aperture and uses the other two.
    let flat_add =
        update.space == 0 && matches!(update.op, "fadd" | "fsub") && update.ty == "float";
    (flat_add && !gpu.has(amdgpu_isa::Op::flat_atomic_add_f32))
        // LLVM widens these to the dword around them.
        || (update.ty == "i16" && matches!(update.op, "and" | "or" | "xor"))
}

/// `UPDATES=100000` tries them all.
#[test]
#[ignore = "needs LLVM 22"]
fn updates_loop_where_llcs_do() {
    let count = std::env::var("UPDATES").map_or(150, |count| count.parse().unwrap());
    let (mut random, mut differences) = (fastrand::Rng::with_seed(1), String::new());
    for gpu in Gpu::all() {
        let updates = random.choose_multiple(every_update(), count);
        // LLVM never makes an instruction of a subtraction. We add the negation.
        let as_added = |&update: &Update| Update {
            op: if update.op == "fsub" { "fadd" } else { update.op },
            ..update
        };
        let added: Vec<_> = updates.iter().map(as_added).collect();
        let theirs = loops(&compile_with_llvm(&kernels(&added), gpu.name()));
        let ours = loops(&compile(&kernels(&updates), gpu.name()));
        assert_eq!((ours.len(), theirs.len()), (updates.len(), updates.len()));
        for ((update, ours), theirs) in updates.iter().zip(ours).zip(theirs) {
            if ours != theirs && !(ours && is_known_to_loop(update, gpu)) {
                writeln!(differences, "{gpu}: {update:?} loops: {ours}").unwrap();
            }
        }
    }
    assert!(differences.is_empty(), "{differences}");
}

#[test]
fn a_wave_adds_once_unless_the_update_is_volatile() {
    let counts_lanes = |volatile| {
        let text = format!(
            "define amdgpu_kernel void @main(ptr addrspace(1) %p) {{
               atomicrmw {volatile} fadd ptr addrspace(1) %p, double 1.0 syncscope(\"agent\") monotonic
               ret void
             }}"
        );
        let code = compile(&text, "gfx1100");
        assert_eq!(run(&code, "gfx1100", 50, &[0; 8], &[]), 50_f64.to_le_bytes());
        CodeObject::parse(&code).unwrap().listing().to_string().contains("v_mbcnt")
    };
    assert_eq!(["", "volatile"].map(counts_lanes), [true, false]);
}

/// Every lane of two waves updates one cell, as an instruction or in a loop.
#[test]
fn floats_of_every_shape_update_atomically() {
    let shapes =
        [("bfloat", 1), ("bfloat", 2), ("bfloat", 4), ("half", 2), ("half", 4), ("float", 2)];
    let results =
        [("fadd", 256.0), ("fsub", -256.0), ("fmax", 2.0), ("fmaximum", 2.0), ("fminimum", 0.0)];
    let mut gpus = Gpu::all().map(Gpu::name).collect::<Vec<_>>().into_iter().cycle();
    for (lane, lanes) in shapes {
        for (op, result) in results {
            let text = format!(
                "define amdgpu_kernel void @main(ptr addrspace(1) %p) {{
                   atomicrmw {op} ptr addrspace(1) %p, <{lanes} x {lane}> splat ({lane} 2.0) seq_cst{COARSE}
                   ret void
                 }}"
            );
            let expected = match lane {
                "bfloat" => half::bf16::from_f32(result).to_le_bytes().to_vec(),
                "half" => half::f16::from_f32(result).to_le_bytes().to_vec(),
                _ => result.to_le_bytes().to_vec(),
            }
            .repeat(lanes);
            for gpu in ["gfx942", gpus.next().unwrap()] {
                let found = run(&compile(&text, gpu), gpu, 128, &[0; 8], &[]);
                assert_eq!(found[..expected.len()], expected, "{gpu}: {text}");
            }
        }
    }
}
