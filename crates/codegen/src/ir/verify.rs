//! Whether a function is valid CLIF that a GPU can run.

use cranelift_codegen::ir::entities::AnyEntity;
use cranelift_codegen::ir::{Function, Opcode};
use cranelift_codegen::settings::{self, Flags};

use crate::Error;

/// Runs Cranelift's verifier, and reports its first finding.
pub(crate) fn verify(func: &Function) -> Result<(), Error> {
    let flags = Flags::new(settings::builder());
    let Err(errors) = cranelift_codegen::verify_function(func, &flags) else { return Ok(()) };
    let first = &errors.0[0];
    let inst = match first.location {
        AnyEntity::Inst(inst) => Some(inst),
        AnyEntity::Block(block) => func.layout.first_inst(block),
        _ => None,
    };
    if let Some(inst) = inst {
        refuse_cpu_feature(func.dfg.insts[inst].opcode()).map_err(|error| error.at(func, inst))?;
    }
    let subject = first.context.clone().unwrap_or_else(|| first.location.to_string());
    let message = format!("`{}`: {}", subject.split("  ;").next().unwrap_or(""), first.message);
    Err(match inst {
        Some(inst) => Error::new(message).at(func, inst),
        None => Error::new(message).in_function(func),
    })
}

pub(crate) fn refuse_cpu_feature(opcode: Opcode) -> Result<(), Error> {
    use Opcode::*;
    let feature = match opcode {
        TryCall | TryCallIndirect | GetExceptionHandlerAddress => "exceptions are",
        StackSwitch => "stack switching is",
        DynamicStackAddr | ExtractVector => "dynamic vector types are",
        TlsValue => "thread-local storage is",
        GetPinnedReg | SetPinnedReg => "the pinned register is",
        GetFramePointer | GetStackPointer | GetReturnAddress => "inspecting the call stack is",
        _ => return Ok(()),
    };
    Err(Error::unsupported(format!("{feature} not supported on a GPU (`{opcode}`)")))
}
