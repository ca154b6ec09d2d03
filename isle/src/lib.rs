//! Internal to cranelift-amdgpu: the ISLE lowering rules.
