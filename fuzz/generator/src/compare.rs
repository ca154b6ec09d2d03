//! Compiles a case, and puts the result before every judge.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use amdgpu_emu::{Device, FaultKind, Launch};
use amdgpu_object::CodeObject;
use cranelift_amdgpu::{Compiler, Options};

use crate::Case;
use crate::build::KERNEL_NAME;
use crate::inputs::{CELL_BYTES, Inputs, OUTPUT_ROW_BYTES};
use crate::reference::{self, Stop};

/// Far above what any generated kernel takes.
const MAX_INSTRUCTIONS: u64 = 20_000_000;

#[derive(Clone, Debug)]
pub struct Failure {
    /// What went wrong, without details, so that it stays the same while a case is reduced.
    pub kind: String,
    pub details: String,
}

impl Failure {
    fn new(kind: impl Into<String>, details: impl fmt::Display) -> Self {
        Self { kind: kind.into(), details: details.to_string() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, self.details)
    }
}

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
        let object = self.compile()?;
        let parsed =
            CodeObject::parse(&object).map_err(|error| Failure::new("unreadable", error))?;
        if let Some(finding) = amdgpu_emu::check(&parsed).first() {
            return Err(Failure::new("check", finding));
        }
        match (expected, self.emulate(&object, &inputs)) {
            (Some(expected), Ok(actual)) => compare(&expected, &actual),
            (None, Ok(_)) => Err(Failure::new("no trap", "the interpreter traps")),
            (None, Err(error)) if error.fault_kind() == Some(FaultKind::Trap) => Ok(()),
            (_, Err(error)) => Err(Failure::new(format!("fault {:?}", error.fault_kind()), error)),
        }
    }

    /// The code object, compiled with the allocator's checkers on.
    pub fn compile(&self) -> Result<Vec<u8>, Failure> {
        let mut options = Options::new().with_opt_level(self.opt_level).with_register_checks(true);
        if let Some([sgprs, vgprs]) = self.registers {
            options = options.with_register_limits(sgprs, vgprs);
        }
        let compile = || Compiler::new(self.target, options).compile(&self.module);
        match without_panic("the compiler", compile)? {
            Ok(object) => Ok(object.bytes().to_vec()),
            Err(error) => Err(Failure::new(format!("refused ({})", gist(error.message())), error)),
        }
    }

    /// Whether the result is the same however the reference lays out and orders things.
    pub(crate) fn is_defined(&self) -> bool {
        let inputs = Inputs::new(self);
        let [plain, mirrored] =
            [false, true].map(|mirrored| reference::run(self, &inputs, mirrored));
        plain == mirrored && !matches!(plain, Err(Stop::Undefined(_)))
    }

    fn emulate(&self, object: &[u8], inputs: &Inputs) -> Result<[Vec<u8>; 3], amdgpu_emu::Error> {
        let mut device = Device::new(self.target.name().parse().expect("a known GPU"));
        let module = device.load(object)?;
        let addresses = inputs.buffers.iter().map(|buffer| device.upload(buffer));
        let addresses = addresses.collect::<Result<Vec<u64>, _>>()?;
        let pointers = addresses.iter().map(|address| address.to_le_bytes().to_vec());
        let numbers = inputs.numbers.iter();
        let numbers = numbers.map(|(ty, bits)| bits.to_le_bytes()[..ty.bytes() as usize].to_vec());
        let arguments: Vec<Vec<u8>> = pointers.chain(numbers).collect();
        let arguments: Vec<&[u8]> = arguments.iter().map(Vec::as_slice).collect();
        let launch = Launch {
            max_instructions: MAX_INSTRUCTIONS,
            garbage_seed: self.input_seed,
            initial_lds: &inputs.lds,
            reversed: self.input_seed % 2 == 1,
            ..Launch::new([self.workgroups, 1, 1], [self.workgroup_size, 1, 1], &arguments)
        };
        device.launch(&module, KERNEL_NAME, &launch)?;
        let mut buffers = inputs.buffers.clone();
        for (buffer, address) in buffers.iter_mut().zip(addresses) {
            device.read(address, buffer)?;
        }
        Ok(buffers)
    }
}

fn compare(expected: &[Vec<u8>; 3], actual: &[Vec<u8>; 3]) -> Result<(), Failure> {
    for (name, (expected, actual)) in
        ["output", "input", "shared"].iter().zip(expected.iter().zip(actual))
    {
        let cells = expected.as_chunks().0.iter().zip(actual.as_chunks().0);
        let cells = cells.map(|(&expected, &actual)| [expected, actual].map(u128::from_le_bytes));
        let offsets = (0u32..).step_by(CELL_BYTES as usize);
        if let Some((offset, [expected, actual])) = offsets.zip(cells).find(|(_, [a, b])| a != b) {
            let place = match *name {
                "output" => format!(
                    "{} of work-item {}",
                    offset % OUTPUT_ROW_BYTES,
                    offset / OUTPUT_ROW_BYTES
                ),
                _ => offset.to_string(),
            };
            let details = format!("{name} byte {place} starts {actual:#x}, not {expected:#x}");
            return Err(Failure::new("wrong result", details));
        }
    }
    Ok(())
}

fn without_panic<T>(who: &str, work: impl FnOnce() -> T) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let message = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default();
        Failure::new(format!("{who} panics ({})", gist(message)), message)
    })
}

/// The start of a message, without its numbers.
fn gist(message: &str) -> String {
    let line = message.lines().next().unwrap_or_default();
    line.chars().filter(|character| !character.is_ascii_digit()).take(60).collect()
}
