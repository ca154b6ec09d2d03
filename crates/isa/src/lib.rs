//! Internal to cranelift-amdgpu: AMD GPUs and their instructions.
