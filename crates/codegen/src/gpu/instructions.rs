//! Declares a family of operations whose members are each one instruction.

/// Declares a public enum as [`keywords!`] does. After each member's spelling come its row, and the
/// instructions that carry it out on one GPU or another.
macro_rules! instructions {
    (
        $(#[$meta:meta])*
        pub enum $name:ident {
            $($(#[$variant_meta:meta])* $variant:ident = $word:literal, $row:expr => $($op:ident)|+;)*
        }
    ) => {
        keywords! {
            $(#[$meta])*
            pub enum $name {
                $($(#[$variant_meta])* $variant = $word,)*
            }
        }

        impl $name {
            pub(super) fn row(self) -> $crate::gpu::signature::Row {
                match self {
                    $(Self::$variant => $row,)*
                }
            }

            /// The instruction that is this operation, if the GPU has one.
            pub(crate) fn instruction(self, gpu: amdgpu_isa::Gpu) -> Option<amdgpu_isa::Op> {
                let choices: &[amdgpu_isa::Op] = match self {
                    $(Self::$variant => &[$(amdgpu_isa::Op::$op),+],)*
                };
                choices.iter().copied().find(|&op| gpu.has(op))
            }
        }
    };
}
