//! Prints a module so that reading it back gives the same code.
//!
//! Cranelift's printer does the functions, but it drops the flags of atomics, and prints names that
//! its reader refuses. Such a name gets a plain label here, and a directive keeps the real one.

use super::VERSION;
use super::directive::{Quoted, is_label};
use crate::keyword::Keyword;
use crate::module::{MAX_WORKGROUP_SIZE, function_name, rename_references};
use crate::{Argument, ArgumentKind, GpuOp, Kernel, Mode, Module, Variable, VariableKind};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::entities::AnyEntity;
use cranelift_codegen::ir::{Block, Function, Inst, InstructionData, UserFuncName, Value};
use cranelift_codegen::write::{FuncWriter, PlainWriter, decorate_function};
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt::{self, Display, Formatter, Write};

const BYTES_PER_LINE: usize = 32;

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let labels = Labels::new(self);
        writeln!(f, ";! version {VERSION}")?;
        for variable in &self.variables {
            write_variable(f, variable, &labels)?;
        }
        for entry in &self.printf_formats {
            writeln!(f, ";! printf entry={}", Quoted(entry))?;
        }
        for (index, helper) in (self.kernels.len()..).zip(&self.helpers) {
            let noinline = if self.is_never_inlined(index) { " noinline" } else { "" };
            writeln!(f, "\n;! helper{}{noinline}", labels.real_name(&function_name(helper)))?;
            write_function(f, helper, &labels)?;
        }
        for kernel in &self.kernels {
            write_kernel_properties(f, kernel, &labels)?;
            write_function(f, kernel.function(), &labels)?;
        }
        Ok(())
    }
}

/// A label for each name of the module that CLIF can't spell.
struct Labels(FxHashMap<String, String>);

impl Labels {
    fn new(module: &Module) -> Self {
        let names: Vec<String> = (module.functions().map(|func| function_name(func).into_owned()))
            .chain(module.variables.iter().map(|variable| variable.name.clone()))
            .collect();
        let mut taken: FxHashSet<String> = names.iter().cloned().collect();
        let mut labels = FxHashMap::default();
        for (index, name) in names.into_iter().enumerate().filter(|(_, name)| !is_label(name)) {
            let mut label = plain_letters(&name);
            while GpuOp::from_name(&label).is_some() || !taken.insert(label.clone()) {
                label = format!("{label}_{index}");
            }
            labels.entry(name).or_insert(label);
        }
        Self(labels)
    }

    fn label(&self, name: &str) -> String {
        self.0.get(name).cloned().unwrap_or_else(|| plain_letters(name))
    }

    /// The word that restores a name, if its label differs.
    fn real_name(&self, name: &str) -> String {
        if is_label(name) { String::new() } else { format!(" name={}", Quoted(name)) }
    }
}

fn plain_letters(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
}

fn write_number(f: &mut Formatter<'_>, key: &str, number: Option<impl Display>) -> fmt::Result {
    number.map_or(Ok(()), |number| write!(f, " {key}={number}"))
}

fn write_variable(f: &mut Formatter<'_>, variable: &Variable, labels: &Labels) -> fmt::Result {
    let label = labels.label(&variable.name);
    write!(f, ";! {} %{label}{}", variable.kind.word(), labels.real_name(&variable.name))?;
    write_number(f, "size", (variable.kind != VariableKind::DynamicLds).then_some(variable.size))?;
    writeln!(f, " align={}", variable.align)?;
    for line in variable.bytes.chunks(BYTES_PER_LINE) {
        write!(f, ";! data %{label} hex ")?;
        line.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
        writeln!(f)?;
    }
    for pointer in &variable.pointers {
        let target = labels.label(&pointer.target);
        write!(f, ";! address %{label} offset={} of=%{target}", pointer.offset)?;
        write_number(f, "addend", Some(pointer.addend).filter(|&addend| addend != 0))?;
        writeln!(f)?;
    }
    Ok(())
}

fn write_kernel_properties(f: &mut Formatter<'_>, kernel: &Kernel, labels: &Labels) -> fmt::Result {
    write!(f, "\n;! kernel{}", labels.real_name(kernel.name()))?;
    if kernel.is_preoptimised() {
        f.write_str(" preoptimised")?;
    }
    if let Some(waves) = kernel.min_occupancy() {
        write!(f, " min_occupancy={waves}")?;
    }
    if let Some(waves) = kernel.max_occupancy() {
        write!(f, " max_occupancy={waves}")?;
    }
    match (kernel.workgroup_size(), kernel.max_workgroup_size()) {
        (Some([x, y, z]), _) => writeln!(f, " workgroup_size={x},{y},{z}")?,
        (None, MAX_WORKGROUP_SIZE) => writeln!(f)?,
        (None, limit) => writeln!(f, " max_workgroup_size={limit}")?,
    }
    for (index, argument) in &kernel.arguments {
        write!(f, ";! arg {index}")?;
        write_argument(f, argument)?;
    }
    let modes = Mode::ALL.iter().filter(|&&mode| kernel.has_mode(mode));
    let modes: Vec<_> = modes.map(|mode| mode.word()).collect();
    if !modes.is_empty() {
        writeln!(f, ";! mode {}", modes.join(" "))?;
    }
    Ok(())
}

fn write_argument(f: &mut Formatter<'_>, argument: &Argument) -> fmt::Result {
    if let Some(name) = &argument.name {
        write!(f, " name={}", Quoted(name))?;
    }
    match argument.kind {
        ArgumentKind::Value => {}
        ArgumentKind::Pointer => f.write_str(" pointer")?,
        ArgumentKind::LdsPointer => f.write_str(" lds_pointer")?,
        ArgumentKind::Bytes(size) => write!(f, " bytes={size}")?,
    }
    f.write_str(if argument.readonly { " readonly" } else { "" })?;
    f.write_str(if argument.noalias { " noalias" } else { "" })?;
    write_number(f, "align", argument.align)?;
    write_number(f, "kernarg_offset", argument.kernarg_offset)?;
    write_number(f, "kernarg_align", argument.kernarg_align)?;
    writeln!(f)
}

fn write_function(f: &mut Formatter<'_>, func: &Function, labels: &Labels) -> fmt::Result {
    let mut func = func.clone();
    func.name = UserFuncName::testcase(labels.label(&function_name(&func)));
    let relabel = |name: &str| Some(labels.label(name));
    rename_references(&mut func, relabel, relabel);
    func.srclocs.clear();
    func.debug_tags = Default::default();
    func.dfg.resolve_all_aliases();
    decorate_function(&mut FaithfulWriter, f, &func)
}

struct FaithfulWriter;

impl FuncWriter for FaithfulWriter {
    fn write_block_header(
        &mut self,
        out: &mut dyn Write,
        func: &Function,
        block: Block,
        indent: usize,
    ) -> fmt::Result {
        PlainWriter.write_block_header(out, func, block, indent)
    }

    fn write_instruction(
        &mut self,
        out: &mut dyn Write,
        func: &Function,
        aliases: &SecondaryMap<Value, Vec<Value>>,
        inst: Inst,
        indent: usize,
    ) -> fmt::Result {
        let data = &func.dfg.insts[inst];
        let (flags, op) = match *data {
            InstructionData::AtomicRmw { flags, op, .. } => (flags, format!(" {op}")),
            InstructionData::AtomicCas { flags, .. } => (flags, String::new()),
            _ => return PlainWriter.write_instruction(out, func, aliases, inst, indent),
        };
        let result = func.dfg.first_result(inst);
        let (ty, flags) = (func.dfg.value_type(result), func.dfg.mem_flags[flags]);
        let args: Vec<_> = func.dfg.inst_args(inst).iter().map(Value::to_string).collect();
        let (opcode, args) = (data.opcode(), args.join(", "));
        writeln!(out, "{:indent$}{result} = {opcode}.{ty}{flags}{op} {args}", "")
    }

    fn write_entity_definition(
        &mut self,
        out: &mut dyn Write,
        func: &Function,
        entity: AnyEntity,
        value: &dyn Display,
    ) -> fmt::Result {
        let AnyEntity::AliasRegion(region) = entity else {
            return self.super_entity_definition(out, func, entity, value);
        };
        // CLIF's strings have no escapes, and the description has no meaning.
        let data = &func.dfg.alias_regions[region];
        let description = data.description.replace(['"', '\n'], " ");
        writeln!(out, "    {region} = {} \"{description}\"", data.user_id)
    }
}
