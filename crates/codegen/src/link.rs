//! Describes compiled kernels and the module's variables to the code object writer.

use std::borrow::Cow;

use amdgpu_isa::Gpu;
use amdgpu_object::{
    self as object, DataPointer, Denormals, Hidden, KernelSpec, VariableSpec, WriteError, printf,
};

use crate::finish::MachineCode;
use crate::lower::Needs;
use crate::module::InitialPointer;
use crate::prepare::function_pointers::pointer_to;
use crate::prepare::link::Linker;
use crate::sort::SortCompactly;
use crate::{
    ArgumentKind, CodeObject, Error, Kernel, Mode, Module, Resources, Variable, VariableKind,
};

/// These describe the launch and cost a runtime nothing, so a kernel declares all or none.
const LAUNCH_ARGUMENTS: &[Hidden] = {
    use Hidden::*;
    &[
        BlockCountX,
        BlockCountY,
        BlockCountZ,
        GroupSizeX,
        GroupSizeY,
        GroupSizeZ,
        RemainderX,
        RemainderY,
        RemainderZ,
        GlobalOffsetX,
        GlobalOffsetY,
        GlobalOffsetZ,
        GridDims,
        DynamicLdsSize,
    ]
};

pub(crate) struct CompiledKernel {
    pub code: MachineCode,
    pub lines: Vec<object::Row>,
    pub sites: Option<Vec<object::Site>>,
    pub needs: Needs,
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
    pub spills: [u32; 2],
    pub scratch_bytes: u32,
    pub has_dynamic_stack: bool,
}

pub(crate) fn link(
    gpu: Gpu,
    module: &Module,
    linker: &Linker,
    chosen: &[&Kernel],
    compiled: &mut [CompiledKernel],
) -> Result<CodeObject, Error> {
    // LDS variables are no part of the object, so the others are numbered anew.
    let stored: Vec<usize> = (0..module.variables.len())
        .filter(|&index| !module.variables[index].kind.is_lds())
        .collect();
    let renumber = |index: usize| stored.partition_point(|&earlier| earlier < index);
    for fixup in compiled.iter_mut().flat_map(|kernel| &mut kernel.code.fixups) {
        fixup.variable = renumber(fixup.variable);
    }
    let contents = initial_contents(module, linker, &stored);
    let variables: Vec<VariableSpec> = (stored.iter().zip(&contents))
        .map(|(&index, (contents, pointers))| {
            let variable = &module.variables[index];
            VariableSpec {
                name: &variable.name,
                size: variable.size,
                align: variable.align,
                writable: variable.kind == VariableKind::Global,
                contents,
                pointers,
            }
        })
        .collect();

    let kernels = || chosen.iter().zip(compiled.iter());
    let arguments: Vec<_> =
        kernels().map(|(kernel, compiled)| arguments(kernel, compiled)).collect();
    let hidden: Vec<_> = compiled.iter().map(hidden_arguments).collect();
    let specs: Vec<KernelSpec> = (kernels().zip(&arguments).zip(&hidden))
        .map(|(((kernel, compiled), arguments), hidden)| {
            describe(gpu, kernel, compiled, arguments, hidden)
        })
        .collect();
    let formats = printf_formats(module, linker, &hidden)?;
    let bytes = object::write(gpu, &specs, &variables, &formats).map_err(|error| match error {
        WriteError::BadName(_) | WriteError::DuplicateName(_) => Error::new(error.to_string()),
        WriteError::TooLarge => Error::over_limit(error.to_string()),
        WriteError::Inconsistent { .. } => Error::internal(error),
    })?;
    Ok(CodeObject { bytes, kernels: specs.iter().map(|spec| resources(gpu, spec)).collect() })
}

fn printf_formats<'a>(
    module: &'a Module,
    linker: &'a Linker,
    hidden: &[Vec<Hidden>],
) -> Result<Vec<&'a str>, Error> {
    let mut formats: Vec<_> =
        module.printf_formats.iter().chain(linker.formats()).map(String::as_str).collect();
    if formats.iter().any(|entry| printf::is_hashed(entry) != printf::is_hashed(formats[0])) {
        return Err(Error::unsupported("one module can't print in OpenCL's format and in HIP's"));
    }
    // A runtime provides the buffer only if there is an entry.
    if formats.is_empty() && hidden.iter().any(|list| list.contains(&Hidden::PrintfBuffer)) {
        formats.push(printf::PLACEHOLDER);
    }
    Ok(formats)
}

/// Each variable's first bytes, with its pointers to functions in them, and its other pointers.
fn initial_contents<'a>(
    module: &'a Module,
    linker: &Linker,
    stored: &[usize],
) -> Vec<(Cow<'a, [u8]>, Vec<DataPointer>)> {
    let variables = || stored.iter().map(|&index| &module.variables[index]);
    let numbers: rustc_hash::FxHashMap<&str, usize> =
        variables().enumerate().map(|(number, variable)| (variable.name(), number)).collect();
    let contents = |variable: &'a Variable| {
        let (mut bytes, mut pointers) = (Cow::from(&variable.bytes), Vec::new());
        for &InitialPointer { offset, ref target, addend } in &variable.pointers {
            if let Some(&variable) = numbers.get(target.as_str()) {
                pointers.push(DataPointer { offset, variable, addend });
            } else if let Some(function) = linker.function_named(target) {
                let (bytes, place) = (bytes.to_mut(), offset as usize..offset as usize + 8);
                bytes.resize(bytes.len().max(place.end), 0);
                let pointer = pointer_to(function).wrapping_add_signed(addend);
                bytes[place].copy_from_slice(&pointer.to_le_bytes());
            }
        }
        (bytes, pointers)
    };
    variables().map(contents).collect()
}

fn arguments(kernel: &Kernel, compiled: &CompiledKernel) -> Vec<object::Argument> {
    let slots = compiled.needs.inputs.kernargs.slots.iter().enumerate();
    slots
        .map(|(index, slot)| {
            let argument = kernel.argument(index);
            let (kind, address_space) = match argument.kind {
                ArgumentKind::Value | ArgumentKind::Bytes(_) => {
                    (object::ArgumentKind::ByValue, None)
                }
                ArgumentKind::Pointer => {
                    (object::ArgumentKind::GlobalBuffer, Some(object::AddressSpace::Global))
                }
                ArgumentKind::LdsPointer => {
                    (object::ArgumentKind::DynamicSharedPointer, Some(object::AddressSpace::Local))
                }
            };
            let is_lds = argument.kind == ArgumentKind::LdsPointer;
            object::Argument {
                name: argument.name.clone(),
                offset: slot.offset,
                size: slot.size,
                kind,
                address_space,
                access: (argument.readonly && !is_lds).then_some(object::Access::ReadOnly),
                pointee_align: is_lds.then(|| argument.align.unwrap_or(16)),
            }
        })
        .collect()
}

fn hidden_arguments(compiled: &CompiledKernel) -> Vec<Hidden> {
    let inputs = &compiled.needs.inputs;
    if !inputs.reads_hidden_arguments {
        return Vec::new();
    }
    let mut hidden = [LAUNCH_ARGUMENTS, &inputs.services].concat();
    hidden.sort_compactly();
    hidden
}

fn describe<'a>(
    gpu: Gpu,
    kernel: &'a Kernel,
    compiled: &'a CompiledKernel,
    arguments: &'a [object::Argument],
    hidden: &'a [Hidden],
) -> KernelSpec<'a> {
    let inputs = &compiled.needs.inputs;
    let denormals = |flush| if kernel.has_mode(flush) { Denormals::Flush } else { Denormals::Keep };
    let budget = gpu.vector_allocation_limit(kernel.max_workgroup_size());
    let claim = kernel.max_occupancy().and_then(|waves| gpu.vgprs_to_cap_occupancy(waves));
    KernelSpec {
        name: kernel.name(),
        code: &compiled.code.bytes,
        fixups: &compiled.code.fixups,
        lines: &compiled.lines,
        sites: compiled.sites.as_deref(),
        sgprs: compiled.sgprs,
        vgprs: compiled.vgprs,
        agprs: compiled.agprs,
        spilled_sgprs: compiled.spills[0],
        spilled_vgprs: compiled.spills[1],
        claimed_vgprs: claim.filter(|&claim| claim <= budget).unwrap_or(0),
        lds_bytes: compiled.needs.addresses.lds_bytes,
        scratch_bytes: compiled.scratch_bytes,
        has_dynamic_stack: compiled.has_dynamic_stack,
        inputs: inputs.sgprs,
        workitem_dimensions: inputs.workitem_dimensions,
        denormals_32: denormals(Mode::FlushF32Denormals),
        denormals_16_64: denormals(Mode::FlushF16F64Denormals),
        fp16_overflow: kernel.has_mode(Mode::SaturateSmallFloats),
        arguments,
        kernarg_align: inputs.kernargs.align,
        hidden,
        max_workgroup_size: kernel.max_workgroup_size(),
        required_workgroup_size: kernel.workgroup_size(),
    }
}

fn resources(gpu: Gpu, spec: &KernelSpec) -> Resources {
    let (sgprs, vgprs) = (spec.total_sgprs(gpu), spec.total_vgprs(gpu));
    Resources {
        name: spec.name.to_owned(),
        sgprs,
        vgprs,
        lds_bytes: spec.lds_bytes,
        scratch_bytes: spec.scratch_bytes,
        has_dynamic_stack: spec.has_dynamic_stack,
        code_bytes: spec.code.len() as u32,
        occupancy: gpu.occupancy(
            vgprs.max(spec.claimed_vgprs),
            sgprs,
            spec.lds_bytes,
            spec.max_workgroup_size,
        ),
    }
}
