//! An AMD GPU back end for Cranelift: CLIF in, HSA code object out.
