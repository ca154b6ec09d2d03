//! Runs Cranelift's target-independent passes, none of which needs a `TargetIsa`.

mod anchors;
mod disguise;

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::settings::{self, Configurable, Flags};

use crate::Error;
use crate::ir::edit::resolve_aliases;
use anchors::Anchors;

pub(crate) struct Optimiser {
    flags: Flags,
    anchors: Anchors,
}

impl Default for Optimiser {
    fn default() -> Self {
        let mut flags = settings::builder();
        // The input was verified once, which is enough.
        flags.set("enable_verifier", "false").expect("Cranelift has this setting");
        Self { flags: Flags::new(flags), anchors: Anchors::default() }
    }
}

impl Optimiser {
    /// Without `optimise`, only drops unreachable blocks and parameters that never vary.
    pub fn run(&mut self, clif: &mut Context, optimise: bool) -> Result<(), Error> {
        self.try_run(clif, optimise).map_err(Error::internal)
    }

    fn try_run(
        &mut self,
        clif: &mut Context,
        optimise: bool,
    ) -> cranelift_codegen::CodegenResult<()> {
        clif.flowgraph();
        clif.eliminate_unreachable_code(&self.flags)?;
        clif.remove_constant_phis(&self.flags)?;
        resolve_aliases(&mut clif.func);
        if optimise {
            let is_disguised = disguise::apply(&mut clif.func);
            self.anchors.insert(&mut clif.func, &clif.domtree);
            clif.egraph_pass(&self.flags, &mut ControlPlane::default())?;
            self.anchors.remove(&mut clif.func);
            resolve_aliases(&mut clif.func);
            if is_disguised {
                disguise::remove(&mut clif.func);
            }
        }
        Ok(())
    }
}
