//! The SGPRs that hold a value when a wave starts, and where each one lands.

use amdgpu_isa::{Gpu, ScratchSetup};

const INPUT_COUNT: usize = InputSgpr::USER.len() + InputSgpr::SYSTEM.len();

/// A value that a wave can ask to find in SGPRs when it starts, in register order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputSgpr {
    /// The buffer resource for scratch.
    ScratchBuffer,
    /// The address of the dispatch packet.
    DispatchPointer,
    /// The address of the queue.
    QueuePointer,
    /// The address of the arguments.
    KernargPointer,
    /// The packet's index in its queue.
    DispatchId,
    /// The queue's scratch base, where the kernel sets up scratch itself.
    FlatScratchInit,
    /// Scratch bytes per lane.
    ScratchSize,
    /// The workgroup's X index.
    WorkgroupIdX,
    /// The workgroup's Y index.
    WorkgroupIdY,
    /// The workgroup's Z index.
    WorkgroupIdZ,
    /// The wave's place in its workgroup.
    WorkgroupInfo,
    /// This wave's offset from the scratch base, where the kernel sets up scratch itself.
    ScratchWaveOffset,
}

impl InputSgpr {
    /// The inputs that the command processor fills, from s0 up.
    pub const USER: [Self; 7] = [
        Self::ScratchBuffer,
        Self::DispatchPointer,
        Self::QueuePointer,
        Self::KernargPointer,
        Self::DispatchId,
        Self::FlatScratchInit,
        Self::ScratchSize,
    ];

    /// The inputs that differ from wave to wave. They follow the user SGPRs.
    pub const SYSTEM: [Self; 5] = [
        Self::WorkgroupIdX,
        Self::WorkgroupIdY,
        Self::WorkgroupIdZ,
        Self::WorkgroupInfo,
        Self::ScratchWaveOffset,
    ];

    /// How many SGPRs it takes.
    pub fn dwords(self) -> u32 {
        match self {
            Self::ScratchBuffer => 4,
            Self::DispatchPointer
            | Self::QueuePointer
            | Self::KernargPointer
            | Self::DispatchId
            | Self::FlatScratchInit => 2,
            _ => 1,
        }
    }

    fn arrives_in_sgprs(self, gpu: Gpu) -> bool {
        match self {
            Self::WorkgroupIdX | Self::WorkgroupIdY | Self::WorkgroupIdZ => {
                !gpu.features().workgroup_ids_in_ttmp
            }
            Self::ScratchWaveOffset => gpu.features().scratch.setup != ScratchSetup::Architected,
            _ => true,
        }
    }
}

/// A set of [`InputSgpr`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InputSgprs(u32);

impl InputSgprs {
    /// Adds `input`.
    pub fn insert(&mut self, input: InputSgpr) {
        self.0 |= 1 << input as u32;
    }

    /// Whether `input` is in the set.
    pub fn contains(self, input: InputSgpr) -> bool {
        self.0 & (1 << input as u32) != 0
    }
}

impl FromIterator<InputSgpr> for InputSgprs {
    fn from_iter<Inputs: IntoIterator<Item = InputSgpr>>(inputs: Inputs) -> Self {
        let mut set = Self::default();
        inputs.into_iter().for_each(|input| set.insert(input));
        set
    }
}

/// Where a kernel's inputs land.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SgprLayout {
    first: [Option<u8>; INPUT_COUNT],
    user_count: u32,
    count: u32,
}

impl SgprLayout {
    /// Packs `inputs` from s0, as `gpu` does.
    pub fn new(gpu: Gpu, inputs: InputSgprs) -> Self {
        let in_sgprs = |input: &InputSgpr| inputs.contains(*input) && input.arrives_in_sgprs(gpu);
        let user = InputSgpr::USER.into_iter().filter(in_sgprs);
        let system = InputSgpr::SYSTEM.into_iter().filter(in_sgprs);
        let mut layout = Self { first: [None; INPUT_COUNT], user_count: 0, count: 0 };
        user.for_each(|input| layout.push(input));
        // Some chips set up SGPRs wrongly when there are few, so unused user SGPRs fill the gap.
        let system_count = system.clone().count() as u32;
        layout.count =
            layout.count.max(gpu.features().min_input_sgprs.saturating_sub(system_count));
        layout.user_count = layout.count;
        system.for_each(|input| layout.push(input));
        layout
    }

    fn push(&mut self, input: InputSgpr) {
        self.first[input as usize] = Some(self.count as u8);
        self.count += input.dwords();
    }

    /// The first SGPR of `input`. `None` if it wasn't asked for, or if this GPU delivers it
    /// another way: workgroup IDs in trap registers, or scratch that the hardware sets up.
    pub fn get(&self, input: InputSgpr) -> Option<u32> {
        self.first[input as usize].map(u32::from)
    }

    /// The number of user SGPRs, padding included.
    pub fn user_count(&self) -> u32 {
        self.user_count
    }

    /// The number of SGPRs that are set up.
    pub fn count(&self) -> u32 {
        self.count
    }
}
