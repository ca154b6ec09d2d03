//! What the command processor does: refuses a launch that does not fit, and sets up each wave.
//!
//! A wave gets exactly the registers that its descriptor asks for. All else is garbage.

use amdgpu_isa::{EXEC, Features, Gpu, NULL, ScratchSetup, TTMP0};
use amdgpu_object::{Descriptor, Hidden, InputSgpr, Kernel, printf};

use crate::device::Launch;
use crate::error::Error;
use crate::execute::ADDS_LANE;
use crate::garbage;
use crate::hostcall::Host;
use crate::memory::{LDS_APERTURE, Memory, Protection, SCRATCH_APERTURE};
use crate::mnemonic::low_bits;
use crate::program::Program;
use crate::wave::{FIRST_AGPR, MAX_LANES, Mode, RegisterCounts, Status, Wave};

/// Where a kernel that sets up scratch itself is told that it is. No buffer lies there, and adding
/// a wave's offset carries into the high word.
pub(crate) const SCRATCH_BASE: u64 = (1 << 32) - 256;
const MAX_USER_SGPRS: u32 = 16;
const ENTRY_ALIGNMENT: u64 = 256;

/// Never 0, so that a kernel which forgets it fails in every wave.
pub(crate) fn scratch_wave_offset(wave: &Wave) -> u32 {
    ((wave.index + 1) * wave.scratch.len()) as u32
}

/// A launch that has been accepted.
pub(crate) struct Setup<'launch> {
    pub kernel: &'launch Kernel,
    pub launch: &'launch Launch<'launch>,
    pub entry: u64,
    pub lds_bytes: usize,
    pub waves: usize,
    pub printf_buffer: Option<u64>,
    pub host: Option<Host>,
    features: &'static Features,
    scratch_per_lane: usize,
    declared: RegisterCounts,
    /// From s0 up. Padding is left out.
    user_sgprs: Vec<u32>,
    /// The arguments, and the dispatch packet and queue if the kernel asks for them.
    pub buffers: Vec<u64>,
}

impl<'launch> Setup<'launch> {
    pub fn new(
        program: &Program,
        kernel: &'launch Kernel,
        launch: &'launch Launch<'launch>,
        memory: &mut Memory,
    ) -> Result<Self, Error> {
        let (gpu, descriptor) = (program.object.gpu, &kernel.descriptor);
        let mut arguments = kernel.metadata.pack_arguments(&launch.shape(), launch.arguments)?;
        let items = launch.block.iter().product();
        let refuse = |reason| Error::Refused { kernel: kernel.metadata.name.clone(), reason };
        check_descriptor(gpu, kernel)
            .and_then(|()| gpu.validate_grid(launch.grid))
            .and_then(|()| check_fit(gpu, descriptor, items, launch))
            .map_err(refuse)?;
        let scratch = descriptor.scratch_with_stack(gpu, launch.stack_bytes).map_err(refuse)?;
        let scratch = if descriptor.scratch_enabled() { scratch } else { 0 };
        let mut setup = Self {
            kernel,
            launch,
            entry: program.base + kernel.entry,
            lds_bytes: (descriptor.lds_bytes + launch.dynamic_lds) as usize,
            waves: items.div_ceil(gpu.wave_size()) as usize,
            features: gpu.features(),
            scratch_per_lane: scratch.next_multiple_of(4) as usize,
            declared: declared_registers(gpu.features(), kernel),
            user_sgprs: Vec::new(),
            buffers: Vec::new(),
            printf_buffer: None,
            host: None,
        };
        if let Some(pointer) = kernel.metadata.service_pointer(Hidden::PrintfBuffer) {
            let mut empty = vec![0; printf::BUFFER_BYTES];
            empty[..printf::header().len()].copy_from_slice(&printf::header());
            let address = memory.allocate_with(&empty, Protection::Writable)?;
            arguments[pointer].copy_from_slice(&address.to_le_bytes());
            setup.buffers.push(address);
            setup.printf_buffer = Some(address);
        }
        if let Some(pointer) = kernel.metadata.service_pointer(Hidden::HostcallBuffer) {
            let host = setup.host.insert(Host::new(memory)?);
            arguments[pointer].copy_from_slice(&host.buffer.to_le_bytes());
            setup.buffers.push(host.buffer);
        }
        setup.fill_user_sgprs(program, &arguments, memory)?;
        Ok(setup)
    }

    pub fn release(self, memory: &mut Memory) -> Result<(), Error> {
        self.buffers.into_iter().try_for_each(|address| memory.free(address))
    }

    fn constant_buffer(&mut self, memory: &mut Memory, contents: &[u8]) -> Result<u64, Error> {
        let address = memory.allocate_with(contents, Protection::ReadOnlyExcept(Vec::new()))?;
        self.buffers.push(address);
        Ok(address)
    }

    fn fill_user_sgprs(
        &mut self,
        program: &Program,
        arguments: &[u8],
        memory: &mut Memory,
    ) -> Result<(), Error> {
        let descriptor = self.kernel.descriptor;
        let kernarg = self.constant_buffer(memory, arguments)?;
        for input in InputSgpr::USER.into_iter().filter(|&input| descriptor.enables(input)) {
            let value = match input {
                InputSgpr::ScratchBuffer => {
                    let [low, high] = [SCRATCH_BASE as u32, (SCRATCH_BASE >> 32) as u32];
                    self.user_sgprs.extend([low, high, u32::MAX, ADDS_LANE]);
                    continue;
                }
                InputSgpr::FlatScratchInit => SCRATCH_BASE,
                InputSgpr::DispatchPointer => {
                    self.constant_buffer(memory, &self.dispatch_packet(program, kernarg))?
                }
                InputSgpr::QueuePointer => self.constant_buffer(memory, &queue())?,
                InputSgpr::KernargPointer => kernarg,
                InputSgpr::ScratchSize => self.scratch_per_lane as u64,
                _ => 0,
            };
            let words = (0..input.dwords()).map(|index| value.unbounded_shr(32 * index) as u32);
            self.user_sgprs.extend(words);
        }
        let words = arguments.as_chunks().0;
        let word =
            |index: u32| words.get(index as usize).map_or(0, |word| u32::from_le_bytes(*word));
        self.user_sgprs.extend(descriptor.preloaded_kernarg_dwords().map(word));
        Ok(())
    }

    /// `hsa_kernel_dispatch_packet_t`.
    fn dispatch_packet(&self, program: &Program, kernarg: u64) -> Vec<u8> {
        const KERNEL_DISPATCH: u16 = 2;
        let Launch { grid, block, .. } = *self.launch;
        let [width, height, depth] = block.map(|size| size as u16);
        let halves = [KERNEL_DISPATCH, self.launch.shape().dimensions(), width, height, depth, 0];
        let items = [0, 1, 2].map(|axis| grid[axis] * block[axis]);
        let segments = [self.scratch_per_lane as u32, self.lds_bytes as u32];
        let addresses = [program.base + self.kernel.descriptor_address, kernarg, 0, 0];
        let halves = halves.into_iter().flat_map(u16::to_le_bytes);
        let words = items.into_iter().chain(segments).flat_map(u32::to_le_bytes);
        halves.chain(words).chain(addresses.into_iter().flat_map(u64::to_le_bytes)).collect()
    }

    /// Makes `wave` the wave `index` of `workgroup`, about to run its first instruction.
    pub fn start_wave(&self, wave: &mut Wave, workgroup: [u32; 3], index: usize) {
        let descriptor = &self.kernel.descriptor;
        let seed = garbage::word(self.launch.garbage_seed).wrapping_add((index as u32) << 16);
        (wave.index, wave.size) = (index, self.features.wave_size as usize);
        (wave.status, wave.pc, wave.clock) = (Status::Running, self.entry, 0);
        (wave.signalled, wave.may_pass, wave.indexed_operands) = (false, false, 0);
        (wave.scc, wave.flat_scratch) = (garbage::word(seed) & 1 != 0, [0; 2]);
        wave.declared = self.declared;
        wave.waits.reset();
        wave.mode = initial_mode(self.features, descriptor);

        let RegisterCounts { vgprs, agprs, .. } = self.declared;
        // The work-item IDs arrive even in registers that the kernel does not declare.
        let vgprs = vgprs.max(3);
        wave.vectors.resize(if agprs == 0 { vgprs } else { FIRST_AGPR + agprs }, [0; MAX_LANES]);
        for row in (0..vgprs).chain(FIRST_AGPR..FIRST_AGPR + agprs) {
            garbage::fill_words(
                &mut wave.vectors[row][..wave.size],
                seed.wrapping_add(row as u32 * 64),
            );
        }
        garbage::fill_words(&mut wave.scalars, !seed);
        wave.scalars[usize::from(NULL)] = 0;
        wave.scratch_per_lane = self.scratch_per_lane;
        wave.has_dynamic_stack = descriptor.uses_dynamic_stack();
        garbage::refill(&mut wave.scratch, self.scratch_per_lane * wave.size, seed.rotate_left(8));

        wave.scalars[..self.user_sgprs.len()].copy_from_slice(&self.user_sgprs);
        self.set_system_sgprs(wave, workgroup);
        self.set_workitem_ids(wave);
    }

    fn set_system_sgprs(&self, wave: &mut Wave, [first, second, third]: [u32; 3]) {
        let descriptor = &self.kernel.descriptor;
        let numbers = descriptor.user_sgpr_count() as usize..;
        for (number, input) in numbers.zip(system_sgprs(self.features, descriptor)) {
            wave.scalars[number] = match input {
                InputSgpr::WorkgroupIdX => first,
                InputSgpr::WorkgroupIdY => second,
                InputSgpr::WorkgroupIdZ => third,
                InputSgpr::WorkgroupInfo => u32::from(wave.index == 0) << 31 | self.waves as u32,
                _ => scratch_wave_offset(wave),
            };
        }
        if self.features.workgroup_ids_in_ttmp {
            let temporaries = &mut wave.scalars[usize::from(TTMP0)..];
            temporaries[9] = first;
            temporaries[8] = (wave.index as u32) << 25;
            if descriptor.enables(InputSgpr::WorkgroupIdZ) {
                temporaries[7] = third << 16 | (second & 0xffff);
            } else if descriptor.enables(InputSgpr::WorkgroupIdY) {
                temporaries[7] = second & 0xffff;
            }
        }
    }

    fn set_workitem_ids(&self, wave: &mut Wave) {
        let [width, height, depth] = self.launch.block;
        let first = (wave.index * wave.size) as u32;
        let count = (width * height * depth - first).min(wave.size as u32);
        wave.set_scalar(EXEC.into(), true, low_bits(count));
        let dimensions = self.kernel.descriptor.workitem_dimensions() as usize;
        let mut ids = [first % width, first / width % height, first / width / height];
        let packed_mask = low_bits(10 * dimensions as u32) as u32;
        for lane in 0..count as usize {
            if self.features.packed_workitem_ids {
                wave.vectors[0][lane] = (ids[0] | ids[1] << 10 | ids[2] << 20) & packed_mask;
            } else {
                wave.vectors
                    .iter_mut()
                    .zip(ids)
                    .take(dimensions)
                    .for_each(|(row, id)| row[lane] = id);
            }
            // Counting is much cheaper than dividing again.
            ids = match ids {
                [column, row, layer] if column + 1 < width => [column + 1, row, layer],
                [_, row, layer] if row + 1 < height => [0, row + 1, layer],
                [.., layer] => [0, 0, layer + 1],
            };
        }
    }
}

/// `amd_queue_t`, of which kernels read only the high words of the apertures.
fn queue() -> [u8; 256] {
    let mut queue = [0; 256];
    queue[0x40..0x44].copy_from_slice(&LDS_APERTURE.to_le_bytes()[4..]);
    queue[0x44..0x48].copy_from_slice(&SCRATCH_APERTURE.to_le_bytes()[4..]);
    queue
}

fn initial_mode(features: &Features, descriptor: &Descriptor) -> Mode {
    let denormals = descriptor.denormals_32() as u32 | (descriptor.denormals_16_64() as u32) << 2;
    let flag = |set: bool, bit: u32| if set { bit } else { 0 };
    // Without the bits, a GPU acts as if IEEE mode were off and DX10 clamping on.
    let ieee = flag(features.ieee_mode_bits && descriptor.ieee_mode(), Mode::IEEE);
    let clamp = flag(!features.ieee_mode_bits || descriptor.dx10_clamp(), Mode::DX10_CLAMP);
    let flags = ieee | clamp | flag(descriptor.fp16_overflow(), Mode::FP16_OVFL);
    Mode(descriptor.round_modes() | denormals << Mode::DENORMALS_SHIFT | flags)
}

/// Those that take an SGPR, in order.
fn system_sgprs(features: &Features, descriptor: &Descriptor) -> impl Iterator<Item = InputSgpr> {
    InputSgpr::SYSTEM.into_iter().filter(|&input| {
        descriptor.enables(input)
            && match input {
                InputSgpr::ScratchWaveOffset => features.scratch.setup != ScratchSetup::Architected,
                InputSgpr::WorkgroupInfo => true,
                _ => !features.workgroup_ids_in_ttmp,
            }
    })
}

fn allocated_vector_registers(descriptor: &Descriptor) -> u32 {
    descriptor.vgpr_granules() * Descriptor::VGPR_GRANULE
}

/// The descriptor rounds its counts up, and the metadata does not. A kernel must keep to both.
fn declared_registers(
    features: &Features,
    Kernel { descriptor, metadata, .. }: &Kernel,
) -> RegisterCounts {
    let allocated = allocated_vector_registers(descriptor);
    let first_agpr =
        if features.agprs { descriptor.accum_offset().min(allocated) } else { allocated };
    // Where the kernel sets up scratch, it need not declare room for registers that it leaves alone.
    let extra =
        if features.scratch.setup == ScratchSetup::Architected { features.extra_sgprs } else { 0 };
    let sgprs = if features.allocates_sgprs {
        descriptor.sgpr_granules() * 8 - extra
    } else {
        features.sgprs
    };
    RegisterCounts {
        sgprs: sgprs.min(features.sgprs).min(metadata.sgprs) as usize,
        vgprs: first_agpr.min(Gpu::VGPRS).min(metadata.vgprs) as usize,
        agprs: (allocated - first_agpr).min(Gpu::VGPRS).min(metadata.agprs) as usize,
    }
}

fn check_descriptor(gpu: Gpu, kernel: &Kernel) -> Result<(), String> {
    let (features, descriptor) = (gpu.features(), &kernel.descriptor);
    let enabled = InputSgpr::USER.into_iter().filter(|&input| descriptor.enables(input));
    let preloaded = descriptor.preloaded_kernarg_dwords().len() as u32;
    let needed = enabled.map(InputSgpr::dwords).sum::<u32>() + preloaded;
    let user = descriptor.user_sgpr_count();
    let inputs = user + system_sgprs(features, descriptor).count() as u32;
    let sets_up_scratch = descriptor.enables(InputSgpr::ScratchBuffer)
        || descriptor.enables(InputSgpr::FlatScratchInit);
    Err(if descriptor.wave_size() != features.wave_size {
        format!("{} is emulated only with waves of {}", gpu.name(), features.wave_size)
    } else if !kernel.entry.is_multiple_of(ENTRY_ALIGNMENT) {
        format!("its entry is not aligned to {ENTRY_ALIGNMENT} bytes")
    } else if user < needed || user > MAX_USER_SGPRS {
        format!(
            "its descriptor counts {user} user SGPRs, enables {needed}, and may have {MAX_USER_SGPRS}"
        )
    } else if inputs < features.min_input_sgprs {
        format!("{} needs {} input SGPRs, not {inputs}", gpu.name(), features.min_input_sgprs)
    } else if sets_up_scratch && features.scratch.setup == ScratchSetup::Architected {
        format!("its descriptor asks for scratch inputs, which {} does not have", gpu.name())
    } else {
        return Ok(());
    })
}

fn check_fit(gpu: Gpu, descriptor: &Descriptor, items: u32, launch: &Launch) -> Result<(), String> {
    let features = gpu.features();
    let lds = u64::from(descriptor.lds_bytes) + u64::from(launch.dynamic_lds);
    let limits = [
        ("work-items in a workgroup", items.into(), Gpu::MAX_WORKGROUP_SIZE),
        ("bytes of LDS", lds, features.lds_bytes),
        ("bytes of scratch", descriptor.scratch_bytes.into(), features.max_scratch_bytes),
        (
            "vector registers in a workgroup of this size",
            allocated_vector_registers(descriptor).into(),
            gpu.vector_allocation_limit(items),
        ),
    ];
    match limits.into_iter().find(|&(_, needed, limit)| needed > limit.into()) {
        Some((what, needed, limit)) => Err(format!("it needs {needed} {what}, and {limit} fit")),
        None => Ok(()),
    }
}
