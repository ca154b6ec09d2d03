//! Loaded code objects and their kernels. Launches are checked here, for both backends.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use amdgpu_object::printf::Message;
use amdgpu_object::{Argument, ArgumentKind, CodeObject, SymbolKind};

use crate::backend::{Dispatch, OWN_QUEUE, ProgramId, QueueId};
use crate::launch::ArgValue;
use crate::{Arg, Buffer, Device, Error, Launch, LineCost, Stats};

/// Enough for the widest LDS access.
const DEFAULT_LDS_ALIGN: u32 = 16;

/// A code object on a device. It is unloaded once it, its kernels and its globals are dropped.
#[derive(Clone, Debug)]
pub struct Program(Arc<Loaded>);

#[derive(Debug)]
struct Loaded {
    device: Device,
    id: ProgramId,
    object: CodeObject,
}

impl Drop for Loaded {
    fn drop(&mut self) {
        self.device.backend().unload(self.id);
    }
}

impl Program {
    pub(crate) fn load(device: &Device, bytes: &[u8]) -> Result<Self, Error> {
        let object = CodeObject::parse(bytes).map_err(Error::invalid)?;
        if !object.runs_on(device.target) {
            return Err(Error::invalid(format!(
                "the code object is for {}, but the device is a {}",
                object.gpu, device.target
            )));
        }
        let id = device.backend().load(&object)?;
        Ok(Self(Arc::new(Loaded { device: device.clone(), id, object })))
    }

    pub(crate) fn device(&self) -> &Device {
        &self.0.device
    }

    /// The names of its kernels.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.0.object.kernels.iter().map(|kernel| kernel.metadata.name.as_str())
    }

    /// The kernel called `name`.
    pub fn kernel(&self, name: &str) -> Result<Kernel, Error> {
        let index = self.kernel_names().position(|candidate| candidate == name);
        let index = index.ok_or_else(|| missing("kernel", name, self.kernel_names()))?;
        Ok(Kernel { program: self.clone(), index })
    }

    /// The memory of the device global or constant table called `name`.
    pub fn global(&self, name: &str) -> Result<Buffer, Error> {
        let symbols = self.0.object.symbols.iter();
        let variables =
            symbols.filter(|symbol| symbol.global && symbol.kind == SymbolKind::Variable);
        let Some(variable) = variables.clone().find(|variable| variable.name == name) else {
            return Err(missing("global", name, variables.map(|variable| variable.name.as_str())));
        };
        let address = self.device().backend().variable_address(self.0.id, name)?;
        Ok(Buffer::within(self, address, variable.size))
    }
}

fn missing<'a>(what: &str, name: &str, present: impl Iterator<Item = &'a str>) -> Error {
    let present: Vec<_> = present.map(|name| format!("`{name}`")).collect();
    let present = if present.is_empty() { "none".to_owned() } else { present.join(", ") };
    Error::invalid(format!("there is no {what} `{name}`: the code object has {present}"))
}

/// A kernel that is ready to launch.
#[derive(Clone, Debug)]
pub struct Kernel {
    program: Program,
    index: usize,
}

impl Kernel {
    /// Launches it and waits. The emulator also returns what it counted.
    ///
    /// The number and the sizes of `arguments` must match the kernel's metadata. A buffer suits any
    /// 8-byte argument.
    pub fn run(&self, launch: &Launch, arguments: &[Arg]) -> Result<Option<Stats>, Error> {
        let (stats, _) = self.dispatch(OWN_QUEUE, launch, arguments)?;
        self.program.device().wait()?;
        Ok(stats)
    }

    /// As [`Self::run`], and the emulator also returns what each source line cost, the dearest first.
    pub fn profile(
        &self,
        launch: &Launch,
        arguments: &[Arg],
    ) -> Result<(Option<Stats>, Vec<LineCost>), Error> {
        let counts =
            self.dispatch(OWN_QUEUE, &Launch { profile: true, ..launch.clone() }, arguments)?;
        self.program.device().wait()?;
        Ok(counts)
    }

    /// Launches it after all earlier launches that went to no [`Queue`](crate::Queue), without waiting, unless it can print.
    ///
    /// A fault is reported by this call, or by the device's next wait or copy.
    pub fn start(&self, launch: &Launch, arguments: &[Arg]) -> Result<(), Error> {
        self.dispatch(OWN_QUEUE, launch, arguments).map(drop)
    }

    pub(crate) fn device(&self) -> &Device {
        self.program.device()
    }

    pub(crate) fn dispatch(
        &self,
        queue: QueueId,
        launch: &Launch,
        arguments: &[Arg],
    ) -> Result<(Option<Stats>, Vec<LineCost>), Error> {
        let Loaded { device, id, object } = &*self.program.0;
        let kernel = &object.kernels[self.index];
        let refuse = |problem: String| {
            Error::invalid(format!("cannot launch `{}`: {problem}", kernel.metadata.name))
        };

        device.target.validate_grid(launch.shape.grid).map_err(refuse)?;
        if let Some((workgroup, wave)) = launch.trace {
            let items =
                launch.shape.block.iter().fold(1_u32, |all, &size| all.saturating_mul(size));
            let is_outside =
                workgroup.iter().zip(launch.shape.grid).any(|(&id, count)| id >= count);
            if is_outside || wave >= items.div_ceil(device.target.wave_size()) {
                return Err(refuse(format!(
                    "it has no wave {wave} of workgroup {workgroup:?} to trace"
                )));
            }
        }

        let static_lds = u64::from(kernel.descriptor.lds_bytes);
        let mut lds_end = static_lds + u64::from(launch.shape.dynamic_lds_bytes);
        let mut declared = kernel.metadata.explicit_arguments();
        let mut values = Vec::with_capacity(arguments.len());
        for (index, argument) in arguments.iter().enumerate() {
            let value = argument_bytes(device, &argument.0, declared.next(), &mut lds_end);
            values.push(value.map_err(|problem| refuse(format!("argument {index} {problem}")))?);
        }
        let lds_limit = device.target.features().lds_bytes;
        if lds_end > lds_limit.into() {
            return Err(refuse(format!(
                "it needs {lds_end} bytes of LDS, and there are {lds_limit}"
            )));
        }

        let launch = &launch.clone().with_dynamic_lds((lds_end - static_lds) as u32);
        let given = arguments;
        let arguments: &Vec<&[u8]> = &values.iter().map(|value| &**value).collect();
        let kernarg =
            &kernel.metadata.pack_arguments(&launch.shape, arguments).map_err(Error::invalid)?;
        let scratch_bytes = kernel
            .descriptor
            .scratch_with_stack(device.target, launch.stack_bytes)
            .map_err(refuse)?;
        let (program, formats, mut printed) = (*id, &object.printf, Vec::new());
        let dispatch =
            Dispatch { queue, program, kernel, launch, arguments, kernarg, scratch_bytes, formats };
        let mut backend = device.backend();
        let outcome = backend.start(&dispatch, &mut printed);
        let costs = if launch.profile { backend.line_costs(program) } else { Vec::new() };
        drop(backend);
        printed.iter().for_each(print);
        let (done, stats) = outcome?;
        for argument in given {
            if let ArgValue::Buffer(buffer) = argument.0 {
                buffer.note_use(queue, &done);
            }
        }
        Ok((stats, costs))
    }
}

/// As with C's `printf`, a closed stream is no failure of the program.
fn print(Message { text, is_error }: &Message) {
    let stream: &mut dyn Write = if *is_error { &mut io::stderr() } else { &mut io::stdout() };
    let _ = stream.write_all(text.as_bytes()).and_then(|()| stream.flush());
}

/// An argument that asks for LDS gets it at `lds_end`, which moves up.
fn argument_bytes<'a>(
    device: &Device,
    value: &'a ArgValue,
    declared: Option<&Argument>,
    lds_end: &mut u64,
) -> Result<Cow<'a, [u8]>, &'static str> {
    // A surplus argument is reported later, with the right count.
    let Some(declared) = declared else { return Ok(Cow::default()) };
    let wants_lds = declared.kind == ArgumentKind::DynamicSharedPointer;
    match value {
        ArgValue::Lds(bytes) if wants_lds => {
            let align = declared.pointee_align.unwrap_or(1).max(DEFAULT_LDS_ALIGN);
            let address = lds_end.next_multiple_of(align.into());
            *lds_end = address + u64::from(*bytes);
            Ok((address as u32).to_le_bytes().to_vec().into())
        }
        ArgValue::Lds(_) => Err("does not point to LDS"),
        ArgValue::Buffer(_) if wants_lds => Err("points to LDS, so it takes a size and no buffer"),
        ArgValue::Buffer(_) if declared.size != 8 => Err("is no address, so it takes no buffer"),
        ArgValue::Buffer(buffer) if !buffer.device.is(device) => Err("is on another device"),
        ArgValue::Buffer(buffer) => Ok(buffer.address().to_le_bytes().to_vec().into()),
        ArgValue::Number { bytes, size } => Ok(bytes[..*size].into()),
        ArgValue::Bytes(bytes) => Ok((*bytes).into()),
    }
}
