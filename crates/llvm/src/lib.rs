//! Translates LLVM IR text to Cranelift IR for cranelift-amdgpu.
