//! Internal to cranelift-amdgpu: the ISLE lowering rules.
//!
//! This crate only hands the rules' text to the compiler's build script, since a package can't
//! take files from outside its own folder.

macro_rules! sources {
    ($($name:literal),* $(,)?) => {
        [$((concat!($name, ".isle"), include_str!(concat!("../", $name, ".isle")))),*]
    };
}

/// Each file's name and text.
pub const SOURCES: &[(&str, &str)] = &sources![
    "prelude",
    "inst",
    "fusion",
    "and_immediates",
    "int",
    "shifts",
    "bit_counts",
    "ext_mul",
    "division",
    "conditions",
    "float",
    "float_division",
    "conversions",
    "vectors",
    "inputs",
    "lds_offsets",
    "addresses",
    "memory",
    "memory_model",
    "atomics",
    "subgroup",
    "reductions",
    "matrix",
];
