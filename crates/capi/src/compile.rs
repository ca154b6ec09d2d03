//! Compilers and code objects.

use std::ffi::{CString, c_char};

use cranelift_amdgpu::{Compiler, Module, OptLevel, Options, SourceLines, Target};

use crate::error::{ClifAmdgpuError, guard};
use crate::pointers::{c_string, exclusive, free, give, slice, string};

/// A flag: skip the optimiser.
pub const CLIF_AMDGPU_NO_OPTIMISATION: u32 = 1;
/// A flag: atomics may reach host memory over PCIe.
pub const CLIF_AMDGPU_PCIE_ATOMICS: u32 = 2;
/// A flag: atomics reach only the device's own coarse-grained memory, whatever they say.
pub const CLIF_AMDGPU_DEVICE_MEMORY_ATOMICS: u32 = 4;
/// A flag: write line tables, and name source lines in errors. The text's own name is `<input>`.
pub const CLIF_AMDGPU_SOURCE_LINES: u32 = 8;

/// A compiler for one GPU. It keeps its memory between kernels, so reuse it.
pub struct ClifAmdgpuCompiler {
    target: Target,
    options: Options,
    with_lines: bool,
    /// Absent while it works, so that a panic can't leave a half-updated one behind.
    compiler: Option<Compiler>,
}

/// A compiled module.
pub struct ClifAmdgpuCodeObject {
    bytes: Vec<u8>,
    kernels: Vec<ClifAmdgpuKernelInfo>,
    /// What the kernels' names point to.
    _names: Vec<CString>,
}

/// What a kernel needs. Later versions may add fields at the end: see `clif_amdgpu_kernel_info_size`.
#[repr(C)]
pub struct ClifAmdgpuKernelInfo {
    /// The name to launch it by.
    pub name: *const c_char,
    /// Scalar registers per wave.
    pub sgprs: u32,
    /// Vector registers per lane.
    pub vgprs: u32,
    /// Static LDS per workgroup.
    pub lds_bytes: u32,
    /// Scratch memory per lane.
    pub scratch_bytes: u32,
    /// The size of its machine code.
    pub code_bytes: u32,
    /// The waves that a SIMD can hold at once.
    pub occupancy: u32,
}

/// Makes a compiler for a target such as "gfx1100". `flags` is 0 or a sum of `CLIF_AMDGPU_` flags.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_compiler_new(
    target: *const c_char,
    flags: u32,
    out: *mut *mut ClifAmdgpuCompiler,
) -> *mut ClifAmdgpuError {
    guard(|| unsafe {
        if flags
            & !(CLIF_AMDGPU_NO_OPTIMISATION
                | CLIF_AMDGPU_PCIE_ATOMICS
                | CLIF_AMDGPU_DEVICE_MEMORY_ATOMICS
                | CLIF_AMDGPU_SOURCE_LINES)
            != 0
        {
            let message = format!("the flags {flags:#x} include an unknown one");
            return Err(ClifAmdgpuError::bad_input(&message));
        }
        let optimise = flags & CLIF_AMDGPU_NO_OPTIMISATION == 0;
        let options = Options::new()
            .with_opt_level(if optimise { OptLevel::Speed } else { OptLevel::None })
            .with_pcie_atomics(flags & CLIF_AMDGPU_PCIE_ATOMICS != 0)
            .with_device_memory_atomics(flags & CLIF_AMDGPU_DEVICE_MEMORY_ATOMICS != 0);
        give(
            out,
            ClifAmdgpuCompiler {
                target: string(target, "target")?.parse()?,
                options,
                with_lines: flags & CLIF_AMDGPU_SOURCE_LINES != 0,
                compiler: None,
            },
        )
    })
}

/// Lets a compiler spread a module's kernels over up to `count` threads, the caller's included. The
/// code object is the same for any count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_compiler_set_threads(
    compiler: *mut ClifAmdgpuCompiler,
    count: usize,
) -> *mut ClifAmdgpuError {
    guard(|| {
        let handle = unsafe { exclusive(compiler, "compiler") }?;
        (handle.options, handle.compiler) = (handle.options.clone().with_threads(count), None);
        Ok(())
    })
}

/// Frees a compiler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_compiler_free(compiler: *mut ClifAmdgpuCompiler) {
    unsafe { free(compiler) }
}

/// Compiles `size` bytes of CLIF text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_compile_clif(
    compiler: *mut ClifAmdgpuCompiler,
    text: *const c_char,
    size: usize,
    out: *mut *mut ClifAmdgpuCodeObject,
) -> *mut ClifAmdgpuError {
    unsafe { compile(compiler, Language::Clif, (text, size), None, out) }
}

/// Compiles `size` bytes of LLVM IR text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_compile_llvm(
    compiler: *mut ClifAmdgpuCompiler,
    text: *const c_char,
    size: usize,
    out: *mut *mut ClifAmdgpuCodeObject,
) -> *mut ClifAmdgpuError {
    unsafe { compile(compiler, Language::Llvm, (text, size), None, out) }
}

/// Like `clif_amdgpu_compile_clif`, for only the kernels with these `count` names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_compile_clif_kernels(
    compiler: *mut ClifAmdgpuCompiler,
    text: *const c_char,
    size: usize,
    names: *const *const c_char,
    count: usize,
    out: *mut *mut ClifAmdgpuCodeObject,
) -> *mut ClifAmdgpuError {
    unsafe { compile(compiler, Language::Clif, (text, size), Some((names, count)), out) }
}

/// Like `clif_amdgpu_compile_llvm`, for only the kernels with these `count` names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_compile_llvm_kernels(
    compiler: *mut ClifAmdgpuCompiler,
    text: *const c_char,
    size: usize,
    names: *const *const c_char,
    count: usize,
    out: *mut *mut ClifAmdgpuCodeObject,
) -> *mut ClifAmdgpuError {
    unsafe { compile(compiler, Language::Llvm, (text, size), Some((names, count)), out) }
}

enum Language {
    Clif,
    Llvm,
}

unsafe fn compile(
    handle: *mut ClifAmdgpuCompiler,
    language: Language,
    (text, size): (*const c_char, usize),
    names: Option<(*const *const c_char, usize)>,
    out: *mut *mut ClifAmdgpuCodeObject,
) -> *mut ClifAmdgpuError {
    guard(|| unsafe {
        let ClifAmdgpuCompiler { target, options, with_lines, compiler: idle } =
            exclusive(handle, "compiler")?;
        let text = String::from_utf8_lossy(slice(text.cast(), size, "text")?);
        let read = |(names, count)| -> Result<Vec<_>, _> {
            slice(names, count, "names")?.iter().map(|&name| string(name, "names")).collect()
        };
        let names = names.map(read).transpose()?;
        let mut module = match (&language, &names) {
            (Language::Clif, _) => Module::parse(&text),
            (Language::Llvm, Some(names)) => {
                cranelift_amdgpu_llvm::translate_kernels(&text, target, names)
            }
            (Language::Llvm, None) => cranelift_amdgpu_llvm::translate(&text, target),
        };
        if *with_lines {
            let lines = match language {
                Language::Clif => SourceLines::of_clif("<input>", &text),
                Language::Llvm => cranelift_amdgpu_llvm::source_lines("<input>", &text),
            };
            module = lines.describe(module);
        }
        let mut compiler = idle.take().unwrap_or_else(|| Compiler::new(*target, options.clone()));
        let compiled = module.and_then(|module| match &names {
            Some(names) => compiler.compile_kernels(&module, names),
            None => compiler.compile(&module),
        });
        *idle = Some(compiler);
        let compiled = compiled.map_err(|error| ClifAmdgpuError::in_text(error, &text))?;

        let names: Vec<_> =
            compiled.kernels().iter().map(|kernel| c_string(&kernel.name)).collect();
        let kernels =
            compiled.kernels().iter().zip(&names).map(|(kernel, name)| ClifAmdgpuKernelInfo {
                name: name.as_ptr(),
                sgprs: kernel.sgprs,
                vgprs: kernel.vgprs,
                lds_bytes: kernel.lds_bytes,
                scratch_bytes: kernel.scratch_bytes,
                code_bytes: kernel.code_bytes,
                occupancy: kernel.occupancy,
            });
        let kernels = kernels.collect();
        give(out, ClifAmdgpuCodeObject { bytes: compiled.into_bytes(), kernels, _names: names })
    })
}

/// The ELF file, as `hipModuleLoadData` takes it. It lives as long as the code object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_code_object_bytes(
    object: *const ClifAmdgpuCodeObject,
) -> *const u8 {
    unsafe { object.as_ref() }.map_or(std::ptr::null(), |object| object.bytes.as_ptr())
}

/// The size of that file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_code_object_size(
    object: *const ClifAmdgpuCodeObject,
) -> usize {
    unsafe { object.as_ref() }.map_or(0, |object| object.bytes.len())
}

/// The kernel at `index`, or null past the last one. It lives as long as the code object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_code_object_kernel(
    object: *const ClifAmdgpuCodeObject,
    index: usize,
) -> *const ClifAmdgpuKernelInfo {
    let kernel = unsafe { object.as_ref() }.and_then(|object| object.kernels.get(index));
    kernel.map_or(std::ptr::null(), std::ptr::from_ref)
}

/// This library's `sizeof(ClifAmdgpuKernelInfo)`. A field that lies past it is from a later version.
#[unsafe(no_mangle)]
pub extern "C" fn clif_amdgpu_kernel_info_size() -> usize {
    size_of::<ClifAmdgpuKernelInfo>()
}

/// Frees a code object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_code_object_free(object: *mut ClifAmdgpuCodeObject) {
    unsafe { free(object) }
}
