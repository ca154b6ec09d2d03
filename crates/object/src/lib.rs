//! Internal to cranelift-amdgpu: writes and reads HSA code objects.
