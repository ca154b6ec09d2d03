//! The targets that take any bytes. Each may refuse them, but must not panic or hang.

use amdgpu_isa::Gpu;
use amdgpu_object::CodeObject;
use cranelift_amdgpu::{Compiler, Module, Options, Target};
use fastrand::Rng;

use crate::clif::{Case, Focus};
use crate::{Setup, seeded_bytes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Parser {
    /// LLVM IR text. What it accepts is compiled.
    LlvmIr,
    /// CLIF text with directives. What it accepts is compiled.
    Clif,
    /// The code object reader. What it accepts is loaded and checked.
    CodeObject,
    /// The instruction decoder. What it accepts must print, and encode to the same instruction.
    Decoder,
}

const LLVM_KERNELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../benches/kernels");

impl Parser {
    /// # Panics
    ///
    /// If the parser does, or breaks its promise.
    pub fn check(self, bytes: &[u8]) {
        let targets: Vec<Target> = Setup::families().collect();
        let target = targets[bytes.len() % targets.len()];
        let text = String::from_utf8_lossy(bytes);
        match self {
            Self::LlvmIr => {
                compile(cranelift_amdgpu_llvm::translate(&text, &target), target, &text)
            }
            Self::Clif => compile(Module::parse(&text), target, &text),
            Self::CodeObject => load(bytes),
            Self::Decoder => Gpu::representatives().for_each(|gpu| decode(gpu, bytes)),
        }
    }

    /// A valid input with a few changes, which gets further than random bytes do.
    pub fn seeded_input(self, seed: u64) -> Vec<u8> {
        let mut rng = Rng::with_seed(seed);
        let case = || Case::generate(Focus::Memory, &seeded_bytes(seed)[..200]);
        let mut bytes = match self {
            Self::LlvmIr => llvm_kernel(&mut rng),
            Self::Clif => case().module.to_string().into_bytes(),
            Self::CodeObject => case().compile().expect("a generated kernel compiles"),
            Self::Decoder => return seeded_bytes(seed),
        };
        for _ in 0..rng.u8(1..4) {
            if self == Self::CodeObject {
                damage(&mut bytes, &mut rng)
            } else {
                reword(&mut bytes, &mut rng)
            }
        }
        bytes
    }
}

fn compile(module: Result<Module, cranelift_amdgpu::Error>, target: Target, text: &str) {
    let result = module.and_then(|module| Compiler::new(target, Options::new()).compile(&module));
    if let Err(error) = result {
        assert!(!error.report("input", text).contains("internal error"), "{error}");
    }
}

fn load(file: &[u8]) {
    let Ok(object) = CodeObject::parse(file) else { return };
    for kernel in &object.kernels {
        decode(object.gpu, object.code(kernel));
    }
    amdgpu_emu::check(&object);
    // A header can ask for gigabytes of zeros.
    if object.image_bytes() < 1 << 24 {
        assert_eq!(object.image(0).len() as u64, object.image_bytes());
    }
}

fn decode(gpu: Gpu, code: &[u8]) {
    for decoded in (0..code.len()).step_by(4).filter_map(|offset| gpu.decode(&code[offset..]).ok())
    {
        let text = gpu.display_decoded(&decoded).to_string();
        let mut encoded = Vec::new();
        match &decoded.partner {
            Some(partner) => gpu.encode_dual(&decoded.inst, partner, &mut encoded),
            None => gpu.encode(&decoded.inst, &mut encoded),
        }
        .unwrap_or_else(|error| panic!("{gpu}: `{text}` decodes but does not encode: {error}"));
        let again = gpu.decode(&encoded).map(|again| (again.inst, again.partner));
        assert_eq!(again.ok(), Some((decoded.inst, decoded.partner)), "{gpu}: {text}");
    }
}

fn llvm_kernel(rng: &mut Rng) -> Vec<u8> {
    let entries = std::fs::read_dir(LLVM_KERNELS).expect("the benchmark's kernels are there");
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "ll"));
    paths.sort();
    std::fs::read(rng.choice(paths).expect("there are kernels")).expect("a kernel is readable")
}

/// Overwrites a byte or a field, or cuts the file short.
fn damage(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let Some(at) = rng.choice(0..bytes.len()) else { return };
    match rng.u8(0..16) {
        0 => bytes.truncate(at),
        1..=4 => {
            bytes.iter_mut().skip(at & !3).take(rng.usize(1..=8)).for_each(|byte| *byte = 0xff)
        }
        _ => bytes[at] = rng.u8(..),
    }
}

/// Replaces a word by one that starts alike, by any other, by a hard number or by nothing.
fn reword(bytes: &mut Vec<u8>, rng: &mut Rng) {
    const NUMBERS: [&str; 6] =
        ["0", "-1", "65", "4294967295", "4294967296", "99999999999999999999999"];
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.%@".contains(byte);
    let mut words: Vec<&[u8]> =
        bytes.chunk_by(|left, right| is_word(left) && is_word(right)).collect();
    let visible = (0..words.len()).filter(|&index| !words[index][0].is_ascii_whitespace());
    let Some(at) = rng.choice(visible.collect::<Vec<_>>()) else { return };
    let alike: Vec<&[u8]> = words.iter().copied().filter(|word| word[0] == words[at][0]).collect();
    words[at] = match rng.u8(0..8) {
        0 => b"",
        1 => words[rng.usize(..words.len())],
        _ if words[at][0].is_ascii_digit() => NUMBERS[rng.usize(..NUMBERS.len())].as_bytes(),
        _ => alike[rng.usize(..alike.len())],
    };
    *bytes = words.concat();
}
