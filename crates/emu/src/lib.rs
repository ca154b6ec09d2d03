//! Internal to cranelift-amdgpu: runs and checks AMD GPU code objects on the CPU.
