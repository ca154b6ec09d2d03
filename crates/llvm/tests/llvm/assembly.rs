//! Inline assembly: every instruction that it may hold, and what it may not.

use std::fmt::Write;

use amdgpu_isa::{Flags, Gpu, Op, OperandType, Place, Unit, Value};
use cranelift_amdgpu::{ErrorKind, Instruction};

use crate::harness::{compile, compile_with_llvm, run, try_compile};

const LANES: usize = 64;

fn instructions(gpu: Gpu) -> Vec<Op> {
    let is_allowed = |op: &Op| gpu.has(*op) && Instruction::from_name(op.name()).is_some();
    // On RDNA4, LLVM's assembler wants this one's halves named, which no constraint does.
    let llvm_reads = |op: &Op| *op != Op::v_mov_b16 || gpu.name() != "gfx1201";
    Op::ALL.iter().copied().filter(is_allowed).filter(llvm_reads).collect()
}

/// A kernel that reads three rows of 64-bit inputs, and writes a row for each instruction.
fn kernel(gpu: Gpu, ops: &[Op]) -> String {
    let mut body = String::new();
    for row in 0..3 {
        writeln!(
            body,
            "%p{row} = getelementptr [{LANES} x i64], ptr addrspace(1) %buffer, i32 {row}, i32 %lane
             %v{row}.i64 = load i64, ptr addrspace(1) %p{row}
             %s{row}.i64 = call i64 @llvm.amdgcn.readfirstlane.i64(i64 %v{row}.i64)"
        )
        .unwrap();
        for (bank, ty) in [("v", "i32"), ("v", "i16"), ("s", "i32"), ("s", "i16")] {
            writeln!(body, "%{bank}{row}.{ty} = trunc i64 %{bank}{row}.i64 to {ty}").unwrap();
        }
    }
    for (index, &op) in ops.iter().enumerate() {
        let shape = |operand: &OperandType| {
            let is_scalar = op.unit() == Unit::ScalarAlu
                || operand.value == Value::Mask
                || matches!(operand.place, Place::Sgpr | Place::Scalar);
            let bits = 32 * operand.value.dwords(gpu.wave_size());
            (if is_scalar { "s" } else { "v" }, if operand.value.is_16_bit() { 16 } else { bits })
        };
        let (bank, bits) = shape(&op.info().defs[0]);
        let (mut text, mut constraints) = (format!("{} $0", gpu.mnemonic(op)), format!("=&{bank}"));
        let mut arguments = Vec::new();
        for (row, source) in op.info().srcs.iter().enumerate() {
            let (bank, bits) = shape(source);
            let bits = if op.is(Flags::MIXED) { 32 } else { bits };
            arguments.push(format!("i{bits} %{bank}{row}.i{bits}"));
            if source.place == Place::Tied {
                constraints += ",0";
            } else {
                text += &format!(", ${}", row + 1);
                constraints += &format!(",{bank}");
            }
        }
        // LLVM doesn't see the hazards inside.
        writeln!(
            body,
            "%r{index} = call i{bits} asm sideeffect \"s_nop 4\\0A{text}\\0As_nop 4\", \"{constraints},~{{scc}}\"({})
             %q{index} = getelementptr [{LANES} x i64], ptr addrspace(1) %buffer, i32 {}, i32 %lane
             store i{bits} %r{index}, ptr addrspace(1) %q{index}",
            arguments.join(", "),
            index + 3
        )
        .unwrap();
    }
    format!(
        "define amdgpu_kernel void @main(ptr addrspace(1) %buffer) {{
           %lane = call i32 @llvm.amdgcn.workitem.id.x()
           {body} ret void
         }}"
    )
}

fn rows(code: &[u8], gpu: Gpu, count: usize) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut buffer = vec![0; (3 + count) * LANES * 8];
    rng.fill(&mut buffer[..3 * LANES * 8]);
    run(code, gpu.name(), LANES as u32, &buffer, &[]).split_off(3 * LANES * 8)
}

#[test]
#[ignore = "needs LLVM 22"]
fn every_instruction_gives_what_it_does_in_llvms_code() {
    for name in ["gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1201"] {
        let gpu: Gpu = name.parse().unwrap();
        let ops = instructions(gpu);
        assert!(ops.len() > 300, "{}", ops.len());
        let text = kernel(gpu, &ops);
        let [ours, theirs] =
            [compile, compile_with_llvm].map(|compile| rows(&compile(&text, name), gpu, ops.len()));
        let pairs = ours.chunks(LANES * 8).zip(theirs.chunks(LANES * 8));
        let wrong: Vec<_> =
            ops.iter().zip(pairs).filter(|(_, (a, b))| a != b).map(|it| it.0).collect();
        assert!(wrong.is_empty(), "{name}: {wrong:?}");
    }
}

fn calling(call: &str) -> String {
    format!("define amdgpu_kernel void @main(ptr addrspace(1) %p, i32 %n) {{\n{call}\nret void\n}}")
}

#[test]
fn a_mask_passes_from_one_instruction_to_the_next() {
    for (gpu, vcc) in [("gfx942", "vcc"), ("gfx1100", "vcc_lo")] {
        let text = calling(&format!(
            "%lane = call i32 @llvm.amdgcn.workitem.id.x()
             %r = call i32 asm \"v_cmp_lt_u32 {vcc}, 1, $1\\0Av_cndmask_b32 $0, 9, $1, {vcc}\", \"=v,v,~{{vcc}}\"(i32 %lane)
             %q = getelementptr i8, ptr addrspace(1) %p, i32 %lane
             %byte = trunc i32 %r to i8
             store i8 %byte, ptr addrspace(1) %q"
        ));
        assert_eq!(run(&compile(&text, gpu), gpu, 4, &[0; 4], &[&[0; 4]]), [9, 9, 2, 3]);
    }
}

#[test]
fn a_trap_compiles_as_the_intrinsic_does() {
    let [assembly, intrinsic] = ["asm sideeffect \"s_trap 2\", \"\"", "@llvm.trap"]
        .map(|callee| compile(&calling(&format!("call void {callee}()")), "gfx1201"));
    assert!(assembly == intrinsic);
}

#[test]
fn the_rest_is_refused_by_name() {
    for (text, constraints, named) in [
        ("global_load_b32 $0, $1, off", "=v,v", "`global_load_b32`"),
        ("s_cbranch_scc1 again", "=v,v", "`s_cbranch_scc1`"),
        ("v_cvt_pk_bf16_f32 $0, $1, $1", "=v,v", "`v_cvt_pk_bf16_f32` on gfx1100"),
        ("v_mov_b32 $0, $1 row_shr:1", "=v,v", "`row_shr`"),
        ("s_mov_b32 exec_lo, $1", "=s,s", "`exec_lo`"),
        ("v_mov_b32 $0, v9", "=v,v", "`v9` read before"),
        ("v_mov_b32 $0, $7", "=v,v", "`$7`"),
        ("v_add_f32 $0, $1", "=v,v", "the operands `$0, $1`"),
        ("v_pk_add_f16 $0, 1.0, $1", "=v,v", "`1.0`"),
        ("v_add_f16 $0, $1, $1", "=v,0", "half of a register"),
        ("", "=v,m", "constraint `m`"),
    ] {
        let source = calling(&format!("%r = call i32 asm \"{text}\", \"{constraints}\"(i32 %n)"));
        let error = try_compile(&source, "gfx1100").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported, "{text}");
        assert!(error.to_string().contains(named), "{text}: {error}");
    }
}
