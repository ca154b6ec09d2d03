//! Checks one function as its author wrote it, and resolves the names in it.
//!
//! Afterwards the function is valid CLIF, uses nothing that only a CPU has, and agrees with
//! everything that it calls about the types. The same walk notes which passes it needs.

use crate::ir::edit::{constant, instructions, is_wide};
use crate::ir::symbols::{Callee, Symbol, Symbols};
use crate::ir::verify::refuse_cpu_feature;
use crate::module::reference_name;
use crate::prepare::names::Names;
use crate::{Error, GpuOp};
use cranelift_codegen::ir::{
    AbiParam, FuncRef, Function, GlobalValue, GlobalValueData, Inst, InstructionData, Opcode, Type,
    types,
};

/// The widest value that still has a type when seen as a vector of bytes.
const MAX_VECTOR_BYTES: u32 = 256;

/// Unless it `sees_module`, the function's calls never mean the module's functions.
pub(super) fn resolve(
    func: &Function,
    names: &mut Names,
    sees_module: bool,
) -> Result<Symbols, Error> {
    let Some(entry) = func.layout.entry_block() else {
        return Err(Error::new("the function has no blocks").in_function(func));
    };
    if !func.dfg.dynamic_types.is_empty() {
        let error = Error::unsupported("dynamic vector types are not supported on a GPU");
        return Err(error.in_function(func));
    }
    let mut symbols = Symbols::default();
    for ty in func.dfg.block_param_types(entry) {
        check_type(ty, &mut symbols).map_err(|error| error.in_function(func))?;
    }
    for inst in instructions(func) {
        check_inst(func, inst, names, sees_module, &mut symbols)
            .map_err(|error| error.at(func, inst))?;
    }
    Ok(symbols)
}

fn check_inst(
    func: &Function,
    inst: Inst,
    names: &mut Names,
    sees_module: bool,
    symbols: &mut Symbols,
) -> Result<(), Error> {
    let data = &func.dfg.insts[inst];
    refuse_cpu_feature(data.opcode())?;
    let mut result_types = func.dfg.inst_results(inst).iter().map(|&v| func.dfg.value_type(v));
    result_types.clone().try_for_each(|ty| check_type(ty, symbols))?;
    match *data {
        InstructionData::Call { func_ref, .. } if symbols.callees[func_ref].is_none() => {
            let callee = resolve_callee(func, func_ref, names, sees_module).map_err(Error::new)?;
            note_needs(callee, symbols);
            symbols.callees[func_ref] = Some(callee);
        }
        InstructionData::FuncAddr { func_ref, .. } => {
            check_pointer(result_types.next())?;
            let name = reference_name(&func.dfg.ext_funcs[func_ref].name, &func.params);
            if names.in_module(&name).map_err(Error::new)?.is_none() {
                let message = format!("`%{name}` has no address: it is no function of the module");
                return Err(Error::unsupported(message));
            }
            let callee = resolve_callee(func, func_ref, names, true).map_err(Error::new)?;
            (symbols.needs.own_helpers, symbols.needs.helpers) = (true, true);
            symbols.callees[func_ref] = Some(callee);
        }
        InstructionData::CallIndirect { .. } => {
            check_pointer(func.dfg.inst_args(inst).first().map(|&it| func.dfg.value_type(it)))?;
            symbols.needs.own_helpers = true;
        }
        InstructionData::UnaryGlobalValue { global_value, .. } => {
            let index = resolve_variable(func, global_value, result_types.next(), names)?;
            symbols.globals[global_value] = Some(Symbol::Variable(index));
        }
        InstructionData::StackAddr { .. } => {
            symbols.needs.stack = true;
            symbols.needs.narrow_stack |= result_types.next() == Some(types::I32);
        }
        _ => {
            use Opcode::{AtomicCas, AtomicLoad, AtomicRmw, AtomicStore};
            symbols.needs.atomics |=
                matches!(data.opcode(), AtomicCas | AtomicLoad | AtomicRmw | AtomicStore);
        }
    }
    Ok(())
}

fn check_pointer(ty: Option<Type>) -> Result<(), Error> {
    if ty == Some(types::I64) { Ok(()) } else { Err(Error::new("a function's address is an i64")) }
}

fn check_type(ty: Type, symbols: &mut Symbols) -> Result<(), Error> {
    if is_wide(ty) {
        symbols.needs.wide_types = true;
        if ty.bytes() > MAX_VECTOR_BYTES {
            let message = format!("{ty} is wider than the limit of {MAX_VECTOR_BYTES} bytes");
            return Err(Error::over_limit(message));
        }
    }
    Ok(())
}

fn resolve_callee(
    func: &Function,
    func_ref: FuncRef,
    names: &mut Names,
    sees_module: bool,
) -> Result<Callee, String> {
    let declared = &func.dfg.ext_funcs[func_ref];
    let signature = &func.dfg.signatures[declared.signature];
    let name = reference_name(&declared.name, &func.params);
    let in_module = if sees_module { names.in_module(&name)? } else { None };
    if in_module.is_none()
        && let Some(op) = GpuOp::from_name(&name).filter(|op| !matches!(op, GpuOp::Linkage(_)))
    {
        return op.check_signature(signature).map(|()| Callee::Op(op));
    }
    let unknown = || format!("`%{name}` is neither a function of the module nor a GPU operation");
    let index = in_module.or_else(|| names.in_library(&name)).ok_or_else(unknown)?;
    let same = |declared: &[AbiParam], defined: &[AbiParam]| {
        declared.iter().map(|param| param.value_type).eq(defined.iter().map(|p| p.value_type))
    };
    let defined = &names.function(index).signature;
    if !same(&signature.params, &defined.params) || !same(&signature.returns, &defined.returns) {
        return Err(format!("`%{name}` is declared as {signature}, but defined as {defined}"));
    }
    Ok(Callee::Function(index))
}

fn note_needs(callee: Callee, symbols: &mut Symbols) {
    use GpuOp::{AtomicCas, AtomicLoad, AtomicRmw, AtomicRmwIn, AtomicStore, LdsToFlat, Math};
    let needs = &mut symbols.needs;
    match callee {
        Callee::Function(_) => needs.helpers = true,
        Callee::Op(GpuOp::Exit) => needs.exits = true,
        Callee::Op(GpuOp::Printf(_)) => needs.own_helpers = true,
        Callee::Op(GpuOp::StackAlloc) => (needs.dynamic_stack, needs.stack) = (true, true),
        Callee::Op(GpuOp::StackSave | GpuOp::StackRestore) => needs.saves_stack = true,
        Callee::Op(LdsToFlat) => needs.lds_apertures = true,
        Callee::Op(
            GpuOp::Bf16ToF32 | GpuOp::F32ToBf16 | GpuOp::F32FromSmall(_) | GpuOp::F32ToSmall(_),
        ) => needs.composites = true,
        Callee::Op(Math(_)) => needs.routines = true,
        Callee::Op(
            AtomicCas(..)
            | AtomicLoad(..)
            | AtomicRmw(..)
            | AtomicRmwIn(..)
            | AtomicStore(..)
            | GpuOp::VolatileAtomicRmw(..),
        ) => {
            needs.atomics = true;
        }
        Callee::Op(op) => {
            needs.constant_operands |= op.constant_operands().next().is_some();
            needs.buffers |= op.accesses_buffer();
            needs.atomics |= matches!(op, GpuOp::BufferAtomicRmw(..) | GpuOp::BufferAtomicCas(..));
            needs.loads_to_lds |= matches!(op, GpuOp::LoadToLds(_) | GpuOp::BufferLoadToLds(_));
        }
    }
}

fn resolve_variable(
    func: &Function,
    global: GlobalValue,
    ty: Option<Type>,
    names: &Names,
) -> Result<usize, Error> {
    let GlobalValueData::Symbol { name, tls: false, .. } = &func.global_values[global] else {
        return Err(Error::unsupported(format!("{global} must be a plain `symbol`")));
    };
    let name = reference_name(name, &func.params);
    let unknown = || Error::new(format!("`%{name}` is not a variable of the module"));
    let (index, variable) = names.variable(&name).ok_or_else(unknown)?;
    let needed = variable.kind.address_type();
    if ty != Some(needed) {
        return Err(Error::new(format!("the address of `%{name}` is an {needed}")));
    }
    Ok(index)
}

/// Checks the operands that an instruction encodes. They may become constant only when optimised.
pub(crate) fn constant_operands(func: &Function, symbols: &Symbols) -> Result<(), Error> {
    for inst in instructions(func) {
        let Some(op) = symbols.op_of(func, inst) else { continue };
        let args = func.dfg.inst_args(inst);
        let mut given = op.constant_operands().filter(|&index| index < args.len());
        if let Some(index) = given.find(|&index| constant(func, args[index]).is_none()) {
            let message = format!("operand {index} of `%{op}` must be a constant");
            return Err(Error::unsupported(message).at(func, inst));
        }
    }
    Ok(())
}
