//! Generated LLVM IR kernels, which LLVM's own code for the host judges.
//!
//! [`Case::generate`] turns any bytes into a valid module with one right result, and a way to
//! compile and launch it. [`Case::check`] runs it on the [`Host`], runs our code for it on the
//! emulator, and compares memory. [`reduce`] makes a failing case small.

mod build;
mod host;
mod inputs;
mod reduce;

use std::fmt;
use std::str::FromStr;

use amdgpu_emu::Launch;

pub use self::host::Host;
use self::inputs::{Inputs, MAX_WORKGROUP_SIZE, NUMBERS, WINDOW_BYTES};
pub use self::reduce::reduce;
use crate::choices::{Choices, Record};
use crate::failure::{Failure, without_panic};
use crate::setup::{KERNEL_NAME, Setup};

const THROUGH_OPT: &str = "; Our compiler gets this after `opt -O2`.";

#[derive(Clone)]
pub struct Case {
    pub setup: Setup,
    /// Whether LLVM optimises the module first, which gives it LLVM's idioms and inferred flags.
    pub goes_through_opt: bool,
    pub text: String,
    /// The choices that made the case, unless it was read from a file.
    record: Record,
}

impl Case {
    pub fn generate(bytes: &[u8]) -> Self {
        Self::choose(Choices::new(bytes))
    }

    fn choose(mut choices: Choices) -> Self {
        let mut setup = Setup::choose(&mut choices, &[4, 12, 70, MAX_WORKGROUP_SIZE]);
        if choices.one_in(4) {
            setup.limit_registers(&mut choices, &[0, 6, 256]);
        }
        let goes_through_opt = choices.one_in(8);
        let text = build::module(&setup, &mut choices);
        Self { setup, goes_through_opt, text, record: choices.into_record() }
    }

    /// Whether our code does what LLVM's does on the host.
    pub fn check(&self, host: &mut Host) -> Result<(), Failure> {
        let inputs = Inputs::new(&self.setup);
        let expected = host.run(&self.text, &self.setup, &inputs)?;
        self.expect(&expected, &inputs)
    }

    /// Whether the code does the same as that for another GPU or level. This needs no LLVM.
    pub fn check_against(&self, other: Setup) -> Result<(), Failure> {
        let inputs = Inputs::new(&self.setup);
        let other = Self { setup: other, ..self.clone() };
        self.expect(&other.emulate(&other.compile()?, &inputs)?, &inputs)
    }

    fn expect(&self, expected: &[u8], inputs: &Inputs) -> Result<(), Failure> {
        let objects = self.setup.compile_both_ways(&self.translate()?)?;
        objects
            .iter()
            .try_for_each(|object| inputs.compare(expected, &self.emulate(object, inputs)?))
    }

    pub fn compile(&self) -> Result<Vec<u8>, Failure> {
        self.setup.compile(&self.translate()?, false)
    }

    fn translate(&self) -> Result<cranelift_amdgpu::Module, Failure> {
        let target = &self.setup.target;
        let text = match self.goes_through_opt {
            true => &host::optimise(&self.text, target.name())?,
            false => &self.text,
        };
        let translate = || cranelift_amdgpu_llvm::translate(text, target);
        Ok(without_panic("the translator", translate)??)
    }

    fn emulate(&self, object: &[u8], inputs: &Inputs) -> Result<Vec<u8>, Failure> {
        let mut device = self.setup.device();
        let module = device.load(object)?;
        let start = device.upload(&inputs.memory)?;
        let pointers = inputs.pointers.map(|offset| (start + offset).to_le_bytes());
        let numbers = inputs.numbers.map(u64::to_le_bytes);
        let numbers =
            numbers.iter().zip(NUMBERS).map(|(bytes, (bits, _))| &bytes[..bits as usize / 8]);
        let arguments: Vec<&[u8]> =
            pointers.iter().map(|bytes| &bytes[..]).chain(numbers).collect();
        let dynamic_lds = self.setup.workgroup_size * WINDOW_BYTES;
        device.launch(
            &module,
            KERNEL_NAME,
            &Launch { dynamic_lds, ..self.setup.launch(&arguments) },
        )?;
        let mut memory = inputs.memory.clone();
        device.read(start, &mut memory)?;
        Ok(memory)
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.setup)?;
        if self.goes_through_opt {
            writeln!(f, "{THROUGH_OPT}")?;
        }
        f.write_str(&self.text)
    }
}

impl FromStr for Case {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let goes_through_opt = text.contains(THROUGH_OPT);
        Ok(Self {
            setup: text.parse()?,
            goes_through_opt,
            text: text.into(),
            record: Record::default(),
        })
    }
}
