//! Compiles a case, and puts the result before every judge.

use amdgpu_emu::{FaultKind, Launch};

use super::Case;
use super::inputs::{Inputs, OUTPUT_ROW_BYTES};
use super::reference::{self, Stop};
use crate::failure::{Failure, compare, without_panic};
use crate::setup::KERNEL_NAME;

impl Case {
    /// Whether the code does what the interpreter does.
    pub fn check(&self) -> Result<(), Failure> {
        let inputs = Inputs::new(self);
        let expected =
            match without_panic("the reference", || reference::run(self, &inputs, false))? {
                Ok(buffers) => Some(buffers),
                Err(Stop::Trap) => None,
                Err(Stop::Undefined(why)) => return Err(Failure::new("no defined result", why)),
            };
        self.setup.compile_both_ways(&self.with_calls())?.iter().try_for_each(|object| {
            match (&expected, self.emulate(object, &inputs)) {
                (Some(expected), Ok(actual)) => {
                    compare("output", Some(OUTPUT_ROW_BYTES), &expected[0], &actual[0])?;
                    compare("input", None, &expected[1], &actual[1])?;
                    compare("shared", None, &expected[2], &actual[2])
                }
                (None, Ok(_)) => Err(Failure::new("no trap", "the interpreter traps")),
                (None, Err(error)) if error.fault_kind() == Some(FaultKind::Trap) => Ok(()),
                (_, Err(error)) => Err(error.into()),
            }
        })
    }

    pub fn compile(&self) -> Result<Vec<u8>, Failure> {
        self.setup.compile(&self.with_calls(), false)
    }

    /// Whether the result is the same however the reference lays out and orders things.
    pub(crate) fn is_defined(&self) -> bool {
        let inputs = Inputs::new(self);
        let [plain, mirrored] =
            [false, true].map(|mirrored| reference::run(self, &inputs, mirrored));
        plain == mirrored && !matches!(plain, Err(Stop::Undefined(_)))
    }

    fn emulate(&self, object: &[u8], inputs: &Inputs) -> Result<[Vec<u8>; 3], amdgpu_emu::Error> {
        let mut device = self.setup.device();
        let module = device.load(object)?;
        let [outputs, rows, shared] = inputs.buffers.each_ref().map(|buffer| device.upload(buffer));
        let addresses = [outputs?, rows?, shared?];
        let arguments = inputs.arguments(self, addresses).into_iter();
        let arguments: Vec<_> = arguments
            .map(|(ty, bits)| bits.to_le_bytes()[..ty.bytes() as usize].to_vec())
            .collect();
        let arguments: Vec<&[u8]> = arguments.iter().map(Vec::as_slice).collect();
        let launch = Launch { initial_lds: &inputs.lds, ..self.setup.launch(&arguments) };
        device.launch(&module, KERNEL_NAME, &launch)?;
        let mut buffers = inputs.buffers.clone();
        for (buffer, address) in buffers.iter_mut().zip(addresses) {
            device.read(address, buffer)?;
        }
        Ok(buffers)
    }
}
