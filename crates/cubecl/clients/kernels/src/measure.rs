//! Runs a case behind either compiler, and notes what compiling and running its kernels cost.

use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::Result;
use cranelift_amdgpu_cubecl::harness::{Codegen, Compiled, Server, Stats};
use cranelift_amdgpu_cubecl::{ClifDevice, Target};
use cubecl::prelude::{Client, KernelDefinition};
use cubecl::server::LaunchError;
use cubecl_common::device::Device;

use crate::cases::Case;

#[derive(Default)]
pub struct Cost {
    /// From CubeCL's IR to a code object, once for each kernel.
    pub compile_time: Duration,
    pub cycles: u64,
    pub instructions: u64,
}

/// CubeCL makes its servers itself, on threads of their own, so nothing can be handed to one.
static COST: Mutex<Option<Cost>> = Mutex::new(None);

fn cost() -> MutexGuard<'static, Option<Cost>> {
    COST.lock().expect("nothing panics with it")
}

struct Measured<C>(C);

impl<C: Codegen> Codegen for Measured<C> {
    fn new(target: Target, shared_bytes: usize) -> Self {
        Self(C::new(target, shared_bytes))
    }

    fn compile(
        &mut self,
        kernel: KernelDefinition,
        log: Option<&dyn Fn(String)>,
    ) -> Result<Compiled, LaunchError> {
        let started = Instant::now();
        let compiled = self.0.compile(kernel, log);
        cost().get_or_insert_default().compile_time += started.elapsed();
        compiled
    }

    fn ran(&mut self, stats: Stats) {
        let mut cost = cost();
        let cost = cost.get_or_insert_default();
        (cost.cycles, cost.instructions) =
            (cost.cycles + stats.cycles, cost.instructions + stats.instructions);
    }
}

pub fn measure<C: Codegen>(target: Target, (_, run): &Case) -> Result<Cost> {
    let outcome = run(&Client::load::<Server<Measured<C>>>(ClifDevice::Emulator(target).to_id()));
    let cost = cost().take().unwrap_or_default();
    outcome.map(|()| cost)
}
