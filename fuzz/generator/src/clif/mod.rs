//! Generated CLIF kernels, which `cranelift-interpreter` judges.
//!
//! [`Case::generate`] turns any bytes into a valid kernel with a defined result, and a way to
//! compile and launch it. [`Case::check`] runs it lane by lane in the interpreter, runs its code on
//! the emulator, and compares memory. [`reduce`] makes a failing case small.

mod build;
mod compare;
mod inputs;
mod outline;
mod reduce;
mod reference;

use std::fmt;
use std::str::FromStr;

use cranelift_amdgpu::{Kernel, Module, Target};
use cranelift_codegen::ir::Function;

use self::inputs::MAX_WORKGROUP_SIZE;
pub use self::reduce::reduce;
use crate::Setup;
use crate::choices::Choices;

/// Those that have the matrix product that some kernels use.
const PRODUCT_GPUS: &[&str] = &["gfx942", "gfx950"];

/// What a kernel is mostly made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Focus {
    /// Expressions aimed at the lowering rules.
    Rules,
    /// Branches and loops, irreducible ones too.
    ControlFlow,
    /// Many live values, on few registers, and now and then matrix products.
    Registers,
    /// Every address space, atomics, barriers and operations across lanes.
    Memory,
    /// Counted loops, small arrays, repeated accesses and conditions, as an optimiser wants them.
    Optimiser,
}

#[derive(Clone)]
pub struct Case {
    pub setup: Setup,
    pub module: Module,
}

impl Case {
    pub fn generate(focus: Focus, bytes: &[u8]) -> Self {
        let mut choices = Choices::new(bytes);
        // The interpreter is slow, so most cases have part of a wave.
        let sizes: &[u32] = match focus {
            Focus::Memory => &[8, 70, MAX_WORKGROUP_SIZE],
            Focus::Optimiser => &[3, 3, 3, 8, 8, 70],
            _ => &[6, 12, 70],
        };
        let mut setup = Setup::choose(&mut choices, sizes);
        let has_products = focus == Focus::Registers && choices.one_in(5);
        if has_products {
            setup.target = choices.pick(PRODUCT_GPUS).parse().expect("a known GPU");
            (setup.workgroups, setup.workgroup_size) = (1, setup.target.wave_size());
        }
        if focus == Focus::Registers {
            setup.limit_registers(
                &mut choices,
                if has_products { &[20, 256] } else { &[0, 6, 20, 256] },
            );
        }
        if choices.one_in(5) {
            setup.outlines = choices.within(1..=20);
        }
        Self { module: build::module(focus, setup.workgroup_size, has_products, choices), setup }
    }

    /// What the compiler gets.
    fn with_calls(&self) -> Module {
        if self.setup.outlines == 0 { self.module.clone() } else { outline::module(self) }
    }

    fn with_function(&self, function: Function) -> Self {
        let old = &self.module.kernels()[0];
        let mut kernel = Kernel::new(old.name(), function).with_preoptimised(old.is_preoptimised());
        for index in 0..old.function().signature.params.len() {
            kernel = kernel.with_argument(index, old.argument(index).clone());
        }
        if old.workgroup_size().is_some() {
            kernel = kernel.with_workgroup_size([self.setup.workgroup_size, 1, 1]);
        }
        let mut module = Module::new();
        module.add_kernel(kernel);
        for variable in self.module.variables() {
            module.add_variable(variable.clone());
        }
        Self { module, ..self.clone() }
    }

    /// Whether a GPU has all that the kernel uses.
    pub fn suits(&self, target: Target) -> bool {
        PRODUCT_GPUS.contains(&target.name()) || !self.module.to_string().contains("%mfma")
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.setup, self.module)
    }
}

impl FromStr for Case {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        Ok(Self { setup: text.parse()?, module: Module::parse(text)? })
    }
}
