//! Runs Cranelift's target-independent passes, none of which needs a `TargetIsa`.

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::types::F16;
use cranelift_codegen::ir::{Function, Inst, InstructionData, Opcode};
use cranelift_codegen::settings::{self, Configurable, Flags};

use crate::Error;

pub(crate) struct Optimiser {
    flags: Flags,
}

impl Default for Optimiser {
    fn default() -> Self {
        let mut flags = settings::builder();
        // The input was verified once, which is enough.
        flags.set("enable_verifier", "false").expect("Cranelift has this setting");
        Self { flags: Flags::new(flags) }
    }
}

impl Optimiser {
    /// Without `optimise`, only drops unreachable blocks and parameters that never vary.
    pub fn run(&self, clif: &mut Context, optimise: bool) -> Result<(), Error> {
        self.try_run(clif, optimise).map_err(|error| Error::new(error.to_string()))
    }

    fn try_run(&self, clif: &mut Context, optimise: bool) -> cranelift_codegen::CodegenResult<()> {
        clif.flowgraph();
        clif.eliminate_unreachable_code(&self.flags)?;
        clif.remove_constant_phis(&self.flags)?;
        clif.func.dfg.resolve_all_aliases();
        if optimise {
            let is_disguised = disguise_mishandled(&mut clif.func);
            clif.egraph_pass(&self.flags, &mut ControlPlane::default())?;
            if is_disguised {
                remove_disguises(&mut clif.func);
            }
        }
        Ok(())
    }
}

/// The operations that Cranelift 0.135 gets wrong on some types. It takes every f16 constant as
/// equal to zero when it folds `fmin` and `fmax`. On a vector of less than 128 bits it panics
/// wherever a rule needs a constant, as for `x - x`.
const MISHANDLED: &[Opcode] = {
    use Opcode::*;
    &[Fmin, Fmax, Iadd, Isub, Imul, Band, Bor, Bxor, Ishl, Ushr, Sshr, Smin, Smax, Umin, Umax]
};

/// A pure operation in a format that it never has, so that no rule matches it. The optimiser still
/// merges and moves it. The immediate is an index in [`MISHANDLED`].
const DISGUISE: Opcode = Opcode::X86Pmulhrsw;

/// Returns whether there was anything to disguise.
fn disguise_mishandled(func: &mut Function) -> bool {
    let mut found = false;
    for inst in (0..func.dfg.num_insts()).map(Inst::new) {
        let InstructionData::Binary { opcode, args } = func.dfg.insts[inst] else { continue };
        let ty = func.dfg.value_type(args[0]);
        if (ty.is_vector() || ty == F16)
            && let Some(index) = MISHANDLED.iter().position(|&listed| listed == opcode)
        {
            let imm = index as u8;
            func.dfg.insts[inst] = InstructionData::TernaryImm8 { opcode: DISGUISE, args, imm };
            found = true;
        }
    }
    found
}

fn remove_disguises(func: &mut Function) {
    for inst in (0..func.dfg.num_insts()).map(Inst::new) {
        if let InstructionData::TernaryImm8 { opcode: DISGUISE, args, imm } = func.dfg.insts[inst] {
            let opcode = MISHANDLED[usize::from(imm)];
            func.dfg.insts[inst] = InstructionData::Binary { opcode, args };
        }
    }
}
