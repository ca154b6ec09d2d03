//! Runs a few instructions as a kernel.
//!
//! Its one argument is a buffer. When the instructions start, `s[2:3]` holds the buffer's address,
//! `v0` the work-item's ID, and `v1` four times that.

use amdgpu_isa::{Gpu, Inst, Op, Operand, Value, Waitcnt};
use amdgpu_object::{Argument, InputSgpr, KernelSpec};
use cranelift_amdgpu_emu::{Device, Error, Fault, FaultKind, Launch, Stats};

pub const BUFFER_BYTES: usize = 1000;
pub const BUFFER: Operand = Operand::sgprs(2, 2);
pub const NONE: Operand = Operand::None;

pub fn gpu(name: &str) -> Gpu {
    name.parse().unwrap()
}

pub fn sgpr(number: u8) -> Operand {
    Operand::sgprs(number, 1)
}

pub fn vgpr(number: u8) -> Operand {
    Operand::vgprs(number, 1)
}

pub fn constant(bits: u32) -> Operand {
    Operand::constant(bits.into(), Value::B32).unwrap()
}

pub fn control(op: Op, imm: i32) -> Inst {
    Inst::new(op, &[], &[]).with_imm(imm)
}

pub fn set(destination: Operand, source: Operand) -> Inst {
    match destination {
        Operand::Scalar(_) => Inst::new(Op::s_mov_b32, &[destination], &[source]),
        _ => Inst::new(Op::v_mov_b32, &[destination], &[source]).with_form(amdgpu_isa::Form::Short),
    }
}

/// Loads the work-item's word of the buffer.
pub fn load(destination: u8) -> Inst {
    Inst::new(Op::global_load_b32, &[vgpr(destination)], &[vgpr(1), NONE, BUFFER])
}

/// Stores to the work-item's word of the buffer.
pub fn store(source: u8) -> Inst {
    Inst::new(Op::global_store_b32, &[], &[vgpr(1), vgpr(source), BUFFER])
}

pub fn wait_for_loads(gpu: Gpu, vm: u8) -> Inst {
    match gpu.has(Op::s_wait_loadcnt) {
        true => control(Op::s_wait_loadcnt, vm.into()),
        false => control(Op::s_waitcnt, Waitcnt { vm, ..Waitcnt::NONE }.pack(gpu)),
    }
}

pub fn wait_for_scalars(gpu: Gpu, lgkm: u8) -> Inst {
    match gpu.has(Op::s_wait_kmcnt) {
        true => control(Op::s_wait_kmcnt, lgkm.into()),
        false => control(Op::s_waitcnt, Waitcnt { lgkm, ..Waitcnt::NONE }.pack(gpu)),
    }
}

pub struct Kernel {
    pub gpu: Gpu,
    pub body: Vec<Inst>,
    pub spec: KernelSpec<'static>,
    pub launch: Launch<'static>,
}

impl Kernel {
    /// One work-item, with 8 VGPRs, 16 SGPRs, 512 bytes of LDS and 16 of scratch.
    pub fn new(gpu: Gpu, body: &[Inst]) -> Self {
        let spec = KernelSpec {
            name: "test",
            sgprs: 16,
            vgprs: 8,
            lds_bytes: 512,
            scratch_bytes: 16,
            inputs: [InputSgpr::KernargPointer].into_iter().collect(),
            workitem_dimensions: 1,
            kernarg_align: 8,
            max_workgroup_size: 1024,
            ..KernelSpec::default()
        };
        Self { gpu, body: body.to_vec(), spec, launch: Launch::new([1; 3], [1; 3], &[]) }
    }

    pub fn work_items(mut self, count: u32) -> Self {
        self.launch.block[0] = count;
        self
    }

    pub fn object(&self) -> Vec<u8> {
        let prologue = [
            Inst::new(Op::s_load_b64, &[BUFFER], &[Operand::sgprs(0, 2)]),
            Inst::new(Op::v_lshlrev_b32, &[vgpr(1)], &[constant(2), vgpr(0)]),
            wait_for_scalars(self.gpu, 0),
        ];
        let mut code = Vec::new();
        for inst in prologue.iter().chain(&self.body).chain(&[control(Op::s_endpgm, 0)]) {
            self.gpu.encode(inst, &mut code).unwrap_or_else(|error| panic!("{inst:?}: {error}"));
        }
        let arguments = [Argument { size: 8, ..Argument::default() }];
        let spec = KernelSpec { code: &code, arguments: &arguments, ..self.spec };
        amdgpu_object::write(self.gpu, &[spec], &[], &[]).unwrap()
    }

    /// The buffer's words afterwards. Word `n` starts as `n`.
    pub fn run(&self) -> Result<(Vec<u32>, Stats), Error> {
        let mut device = Device::new(self.gpu);
        let module = device.load(&self.object())?;
        let mut bytes: Vec<u8> = (0..BUFFER_BYTES as u32 / 4).flat_map(u32::to_le_bytes).collect();
        let buffer = device.upload(&bytes)?;
        let launch = Launch { arguments: &[&buffer.to_le_bytes()], ..self.launch };
        let stats = device.launch(&module, "test", &launch)?;
        device.read(buffer, &mut bytes)?;
        Ok((bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect(), stats))
    }

    #[track_caller]
    pub fn words(&self) -> Vec<u32> {
        match self.run() {
            Ok((words, _)) => words,
            Err(error) => panic!("{}: {error}", self.gpu),
        }
    }

    #[track_caller]
    pub fn fault(&self, kind: FaultKind) -> Fault {
        match self.run() {
            Err(Error::Fault(fault)) if fault.kind == kind => *fault,
            other => panic!("{}: expected {kind:?}, not {:?}", self.gpu, other.err()),
        }
    }
}
