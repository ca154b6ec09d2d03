//! What the emulator and ROCr each provide. Callers have already checked ranges and arguments.

use amdgpu_object::printf::Message;
use amdgpu_object::{CodeObject, Kernel};

use crate::{Error, Launch, Stats};

/// Names a loaded code object to the backend that loaded it.
pub(crate) type ProgramId = u64;

/// A launch whose shape and arguments suit its kernel.
#[derive(Clone, Copy)]
pub(crate) struct Dispatch<'a> {
    pub program: ProgramId,
    pub kernel: &'a Kernel,
    /// Its dynamic LDS includes what the arguments ask for.
    pub launch: &'a Launch,
    /// The bytes of each explicit argument.
    pub arguments: &'a [&'a [u8]],
    /// All arguments in place, hidden ones included.
    pub kernarg: &'a [u8],
    /// For each lane, with its stack.
    pub scratch_bytes: u32,
    /// The code object's entries for `printf`.
    pub formats: &'a [String],
}

/// Each operation acts after all launches that were started before it.
pub(crate) trait Backend: Send {
    /// Returns the address of zeroed memory.
    fn allocate(&mut self, bytes: u64) -> Result<u64, Error>;
    fn free(&mut self, address: u64);
    fn write(&mut self, address: u64, bytes: &[u8]) -> Result<(), Error>;
    fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), Error>;
    fn load(&mut self, object: &CodeObject) -> Result<ProgramId, Error>;
    fn unload(&mut self, program: ProgramId);
    /// The address of a global variable that the program is known to have.
    fn variable_address(&mut self, program: ProgramId, name: &str) -> Result<u64, Error>;
    /// Returns statistics if it has run the kernel, and has counted.
    /// A kernel that prints is waited for, and its messages are added even if it then fails.
    fn start(
        &mut self,
        dispatch: &Dispatch,
        printed: &mut Vec<Message>,
    ) -> Result<Option<Stats>, Error>;
    fn wait(&mut self) -> Result<(), Error>;
}
