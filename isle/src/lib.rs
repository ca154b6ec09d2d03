//! Internal to cranelift-amdgpu: the ISLE rules.
//!
//! This crate only hands the rules' text to the compiler's build script, since a package can't
//! take files from outside its own folder.

macro_rules! sources {
    ($($name:literal),* $(,)?) => {
        [$((concat!($name, ".isle"), include_str!(concat!("../", $name, ".isle")))),*]
    };
}

/// The name and text of each file of the simplifier's rules.
pub const SIMPLIFY: &[(&str, &str)] = &sources![
    "clif",
    "simplify/prelude",
    "simplify/arithmetic",
    "simplify/bits",
    "simplify/division",
    "simplify/conditions",
    "simplify/floats",
    "simplify/vectors",
];

/// The name and text of each file of the lowering rules.
pub const LOWER: &[(&str, &str)] = &sources![
    "clif",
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
    "indexing",
    "inputs",
    "calls",
    "lds_offsets",
    "addresses",
    "memory",
    "memory_model",
    "atomics",
    "buffers",
    "loads_to_lds",
    "subgroup",
    "reductions",
    "matrix",
];
