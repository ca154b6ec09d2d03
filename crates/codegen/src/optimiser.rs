//! Runs Cranelift's target-independent passes, none of which needs a `TargetIsa`.

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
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
            clif.egraph_pass(&self.flags, &mut ControlPlane::default())?;
        }
        Ok(())
    }
}
