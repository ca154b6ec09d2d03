//! Translates LLVM IR text into a [`Module`] for `cranelift-amdgpu`, without LLVM.
//!
//! It reads what clang prints today, and the typed pointers of older tools and of JITs.
//! `docs/llvm.md` lists what is accepted.

#![warn(missing_docs)]

mod error;
mod lexer;
mod limits;
mod lines;
mod lower;
mod parser;
mod syntax;
mod types;

use cranelift_amdgpu::{Error, Module, Target};
pub use lines::source_lines;

/// Translates the kernels of an LLVM IR file, with the functions and variables that they need.
///
/// ```
/// let text = "
///     define amdgpu_kernel void @fill(ptr addrspace(1) %out, float %value) {
///       %id = call i32 @llvm.amdgcn.workitem.id.x()
///       %slot = getelementptr float, ptr addrspace(1) %out, i32 %id
///       store float %value, ptr addrspace(1) %slot
///       ret void
///     }";
/// let module = cranelift_amdgpu_llvm::translate(text, &"gfx1100".parse()?)?;
/// assert_eq!(module.kernels()[0].name(), "fill");
/// # Ok::<(), cranelift_amdgpu::Error>(())
/// ```
///
/// # Errors
///
/// Malformed text and unsupported constructs give an error that names them, and whose
/// [`kind`](Error::kind) tells them apart. Its place, and that of any error from compiling the
/// module, is a byte offset in `text`, which [`Error::report`] turns into a line and a column.
pub fn translate(text: &str, target: &Target) -> Result<Module, Error> {
    translate_some(text, target, None)
}

/// Translates only the kernels with these names, and the functions and variables that they need.
/// The rest of the file must be well-formed, but may hold what is unsupported.
///
/// # Errors
///
/// As for [`translate`], and if there is no name or one is not a kernel's.
pub fn translate_kernels(text: &str, target: &Target, names: &[&str]) -> Result<Module, Error> {
    translate_some(text, target, Some(names))
}

fn translate_some(text: &str, target: &Target, names: Option<&[&str]>) -> Result<Module, Error> {
    if text.starts_with("BC") {
        error::unsupported!(0, "LLVM bitcode is not supported: turn it into text with `llvm-dis`");
    }
    if text.len() > limits::TEXT_BYTES {
        error::over_limit!(0, "the text is longer than the limit of {} bytes", limits::TEXT_BYTES);
    }
    cranelift_amdgpu::check_line_endings(text)?;
    let (syntax, mut types) = parser::parse(text)?;
    lower::lower_module(&syntax, &mut types, target, names)
}
