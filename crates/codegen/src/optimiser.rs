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
            let is_disguised = swap_f16_disguises(&mut clif.func);
            clif.egraph_pass(&self.flags, &mut ControlPlane::default())?;
            if is_disguised {
                swap_f16_disguises(&mut clif.func);
            }
        }
        Ok(())
    }
}

/// Cranelift 0.135 takes every f16 constant as equal to zero when it folds `fmin` and `fmax`. So
/// while it runs they pass for operations that it has no rules for, and that never take floats.
/// A second call undoes the first. Returns whether there were any.
fn swap_f16_disguises(func: &mut Function) -> bool {
    let mut found = false;
    for inst in (0..func.dfg.num_insts()).map(Inst::new) {
        let InstructionData::Binary { opcode, args } = func.dfg.insts[inst] else { continue };
        let opcode = match opcode {
            Opcode::Fmin => Opcode::SqmulRoundSat,
            Opcode::Fmax => Opcode::X86Pmulhrsw,
            Opcode::SqmulRoundSat => Opcode::Fmin,
            Opcode::X86Pmulhrsw => Opcode::Fmax,
            _ => continue,
        };
        if func.dfg.value_type(args[0]).lane_type() == F16 {
            func.dfg.insts[inst] = InstructionData::Binary { opcode, args };
            found = true;
        }
    }
    found
}
