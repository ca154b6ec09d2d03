//! What the emulator and ROCr each provide. Callers have already checked ranges and arguments.

use std::sync::Arc;
use std::time::Duration;

use amdgpu_object::printf::Message;
use amdgpu_object::{CodeObject, Kernel};

use crate::rocr::Completion;
use crate::{Error, Launch, LineCost, Stats};

/// Names a loaded code object to the backend that loaded it.
pub(crate) type ProgramId = u64;

/// Names a queue to the backend that made it.
pub(crate) type QueueId = u64;

/// The queue that a device has from the start.
pub(crate) const OWN_QUEUE: QueueId = 0;

/// A launch whose shape and arguments suit its kernel.
#[derive(Clone, Copy)]
pub(crate) struct Dispatch<'a> {
    pub queue: QueueId,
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

/// Whose memory a buffer is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Device,
    Host,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub side: Side,
    pub address: u64,
}

/// A copy of at least one byte, between ranges that don't overlap.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub from: Place,
    pub to: Place,
    pub bytes: u64,
}

/// The end of something in a queue.
#[derive(Clone, Debug)]
pub(crate) enum Marker {
    /// It was reached at this modelled time.
    Emulated(Duration),
    Rocr(Arc<Completion>),
}

impl Marker {
    pub fn is_reached(&self) -> bool {
        match self {
            Self::Emulated(_) => true,
            Self::Rocr(completion) => completion.is_done(),
        }
    }
}

/// What names no queue acts after all that any queue has been given, unless it says otherwise.
pub(crate) trait Backend: Send {
    /// Returns the address of zeroed memory.
    fn allocate(&mut self, side: Side, bytes: u64) -> Result<u64, Error>;
    /// Only the emulator tells this memory from any other.
    fn allocate_uninitialised(&mut self, bytes: u64) -> Result<u64, Error> {
        self.allocate(Side::Device, bytes)
    }
    fn free(&mut self, address: u64);
    /// This and `read` wait for nothing if the memory is the host's.
    fn write(&mut self, place: Place, bytes: &[u8]) -> Result<(), Error>;
    fn read(&mut self, place: Place, bytes: &mut [u8]) -> Result<(), Error>;
    fn load(&mut self, object: &CodeObject) -> Result<ProgramId, Error>;
    fn unload(&mut self, program: ProgramId);
    /// The address of a global variable that the program is known to have.
    fn variable_address(&mut self, program: ProgramId, name: &str) -> Result<u64, Error>;
    fn wait(&mut self) -> Result<(), Error>;

    fn create_queue(&mut self) -> Result<QueueId, Error>;
    fn destroy_queue(&mut self, queue: QueueId);
    /// Returns statistics if it has run the kernel, and has counted.
    /// A kernel that prints is waited for, and its messages are added even if it then fails.
    fn start(
        &mut self,
        dispatch: &Dispatch,
        printed: &mut Vec<Message>,
    ) -> Result<(Marker, Option<Stats>), Error>;
    /// What each source line cost in the last launch, which was of this program.
    fn line_costs(&self, _: ProgramId) -> Vec<LineCost> {
        Vec::new()
    }
    fn copy(&mut self, queue: QueueId, transfer: Transfer) -> Result<Marker, Error>;
    /// Only this marker has a timestamp.
    fn record(&mut self, queue: QueueId) -> Result<Marker, Error>;
    /// The marker is one of this backend's.
    fn wait_for(&mut self, queue: QueueId, marker: &Marker) -> Result<(), Error>;
}
