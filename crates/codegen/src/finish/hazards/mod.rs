//! Keeps apart the instructions that the hardware does not interlock.
//!
//! Needs code with its waits. Leaves every trigger cured, on every path.
//!
//! Each file states its hazards as a trigger and a cure. They hold across branches and back edges.
//! This runs after the waits are placed, because a wait is distance too. The hazards that
//! only restrict which registers an instruction may have are the register allocator's.

mod clauses;
mod forwarding;
mod sgpr_rewrite;
mod wait_states;

use amdgpu_isa::Gpu;

use super::code::Code;
use super::dataflow::Dataflow;

#[derive(Default)]
pub(crate) struct Hazards {
    wait_states: Dataflow<wait_states::Windows>,
    forwarding: Dataflow<forwarding::Recent>,
    sgpr_rewrite: Dataflow<sgpr_rewrite::Rewrites>,
}

impl Hazards {
    pub fn run(&mut self, gpu: Gpu, code: &mut Code) {
        if gpu.may_replay() {
            clauses::run(code);
        }
        wait_states::run(gpu, code, &mut self.wait_states);
        forwarding::run(gpu, code, &mut self.forwarding);
        if gpu.hazards().sgpr_rewrite {
            sgpr_rewrite::run(code, &mut self.sgpr_rewrite);
        }
    }
}
