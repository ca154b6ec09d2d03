//! Matrix and dot products, small floats and transposing loads. Our code and LLVM's for the same
//! intrinsic must each give what the host computes from the definitions in AMD's manuals.

mod conversions;
mod dots;
mod loads;
mod number;
mod products;

use std::fmt::Write;

use amdgpu_object::CodeObject;
use fastrand::Rng;

use crate::harness::{self, run, try_compile};

const SLOT: usize = 128;
/// A lane's inputs, `%a` to `%e`, and then its result.
type Row = [[u8; SLOT]; 6];
const RESULT: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum Compiler {
    Ours,
    Llvm,
}

fn wave_size(gpu: &str) -> usize {
    if gpu.starts_with("gfx9") { 64 } else { 32 }
}

fn empty_rows(gpu: &str) -> Vec<Row> {
    vec![[[0; SLOT]; 6]; wave_size(gpu)]
}

fn get(slot: &[u8], index: usize, bits: usize) -> u64 {
    let bit = |at: usize| u64::from(slot[at / 8] >> (at % 8) & 1);
    (index * bits..(index + 1) * bits).rfold(0, |value, at| value << 1 | bit(at))
}

fn put(slot: &mut [u8], index: usize, bits: usize, value: u64) {
    for (shift, at) in (index * bits..(index + 1) * bits).enumerate() {
        slot[at / 8] = slot[at / 8] & !(1 << (at % 8)) | ((value >> shift) as u8 & 1) << (at % 8);
    }
}

/// `body` has inputs of these types, its lane's number in `%lane` and its row's address in `%row`.
/// It leaves its result in `%r`.
fn kernel(inputs: &[&str], result: &str, body: &str) -> String {
    let mut loads = String::new();
    for (index, (ty, name)) in inputs.iter().zip('a'..).enumerate() {
        writeln!(
            loads,
            "%at{index} = getelementptr [{SLOT} x i8], ptr addrspace(1) %row, i32 {index}"
        )
        .unwrap();
        writeln!(loads, "%{name} = load {ty}, ptr addrspace(1) %at{index}, align 16").unwrap();
    }
    format!(
        "@lds = addrspace(3) global [2048 x i8] poison, align 16
        define amdgpu_kernel void @main(ptr addrspace(1) %rows) #0 {{
          %lane = call i32 @llvm.amdgcn.workitem.id.x()
          %row = getelementptr [6 x [{SLOT} x i8]], ptr addrspace(1) %rows, i32 %lane
          {loads}
          {body}
          %out = getelementptr [{SLOT} x i8], ptr addrspace(1) %row, i32 {RESULT}
          store {result} %r, ptr addrspace(1) %out, align 16
          ret void
        }}
        attributes #0 = {{ \"amdgpu-flat-work-group-size\"=\"1,64\" }}"
    )
}

/// Each lane's result, from code in which `check` finds nothing.
fn results(compiler: Compiler, gpu: &str, text: &str, rows: &[Row]) -> Vec<[u8; SLOT]> {
    let (code, check): (_, fn(&CodeObject) -> _) = match compiler {
        Compiler::Ours => (harness::compile(text, gpu), amdgpu_emu::check),
        Compiler::Llvm => (harness::compile_with_llvm(text, gpu), amdgpu_emu::check_llvm_22),
    };
    if let Some(finding) = check(&CodeObject::parse(&code).unwrap()).first() {
        panic!("{gpu}: {finding}\n{text}");
    }
    let memory = run(&code, gpu, rows.len() as u32, rows.as_flattened().as_flattened(), &[]);
    memory.as_chunks().0.chunks(6).map(|row| row[RESULT]).collect()
}

/// Compares the results with those that the rows came with.
fn expect(compiler: Compiler, gpu: &str, text: &str, mut rows: Vec<Row>) {
    let expected: Vec<_> =
        rows.iter_mut().map(|row| std::mem::replace(&mut row[RESULT], [0; SLOT])).collect();
    for (lane, (found, expected)) in
        results(compiler, gpu, text, &rows).iter().zip(&expected).enumerate()
    {
        assert!(found == expected, "{gpu}, lane {lane}: {found:x?}, not {expected:x?}\n{text}");
    }
}

macro_rules! with_both_compilers {
    ($($module:ident),*) => {
        mod ours {
            $(#[test]
            fn $module() {
                super::$module::check(super::Compiler::Ours, &mut super::Rng::with_seed(1));
            })*
        }

        mod llvms {
            $(#[test]
            #[ignore = "needs LLVM 22"]
            fn $module() {
                super::$module::check(super::Compiler::Llvm, &mut super::Rng::with_seed(1));
            })*
        }
    };
}

with_both_compilers!(conversions, dots, loads, products);

#[test]
fn what_a_gpu_lacks_is_refused_by_name() {
    let wmma = "wmma.f32.16x16x16.f16(<8 x half> poison, <8 x half> poison, <8 x float> poison)";
    for (gpu, ty, call, message) in [
        (
            "gfx942",
            "<4 x float>",
            "smfmac.f32.16x16x32.f16()",
            "smfmac.f32.16x16x32.f16` is not supported",
        ),
        (
            "gfx1201",
            "<8 x float>",
            "swmmac.f32.16x16x32.f16()",
            "swmmac.f32.16x16x32.f16` is not supported",
        ),
        (
            "gfx1100",
            "<8 x float>",
            wmma,
            "`%wmma_f32_16x16x16_f16` of f32x8 is not supported on gfx1100",
        ),
        (
            "gfx1100",
            "float",
            "cvt.f32.fp8(i32 1, i32 0)",
            "`%cvt_f32_fp8` of f32 is not supported on gfx1100",
        ),
        ("gfx942", "float", "cvt.f32.fp8(i32 1, i32 4)", "`%cvt_f32_fp8`"),
        ("gfx942", "double", "cvt.f32.fp8(i32 1, i32 0)", "cannot give a `double`"),
        ("gfx942", "float", "cvt.f32.fp8(i64 1, i32 0)", "expected what `%cvt_f32_fp8` takes"),
        ("gfx942", "i32", "cvt.pk.fp8.f32(float 1.0)", "needs at least 4 arguments"),
        ("gfx942", "<4 x i16>", "ds.read.tr16.b64(ptr addrspace(3) @lds)", "`%load_tr16_b64`"),
        (
            "gfx942",
            "double",
            "mfma.f64.4x4x4f64(double 1.0, double 1.0, double 1.0, i32 8, i32 0, i32 0)",
            "`%mfma_f64_4x4x4_4b_f64`",
        ),
        (
            "gfx950",
            "<4 x float>",
            "mfma.f32.16x16x8.xf32(<2 x float> poison, <2 x float> poison, <4 x float> poison, i32 0, i32 0, i32 0)",
            "not supported on gfx950",
        ),
        (
            "gfx950",
            "<4 x float>",
            "mfma.scale.f32.16x16x128.f8f6f4(<8 x i32> poison, <8 x i32> poison, <4 x float> poison, i32 5, i32 0, i32 0, i32 1, i32 0, i32 1)",
            "`%mfma_scale_f32_16x16x128_f8f6f4`",
        ),
    ] {
        let text = kernel(&[], ty, &format!("%r = call {ty} @llvm.amdgcn.{call}"));
        let error = try_compile(&text, gpu).unwrap_err().to_string();
        assert!(error.contains(message), "{call}: {error}");
    }
}
