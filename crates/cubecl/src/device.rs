//! The runtime as CubeCL's users name it, and its devices.

use std::fmt::Debug;
use std::marker::PhantomData;

use cranelift_amdgpu::Target;
use cranelift_amdgpu_runtime as runtime;
use cubecl_common::device::{Device, DeviceId};
use cubecl_core::ir::TargetProperties;
use cubecl_core::zspace::striding::has_contiguous_row_major_strides;
use cubecl_core::zspace::{Shape, Strides};
use cubecl_server::runtime::Runtime;

use crate::server::Server;

/// Names a target, such as `gfx1100`, whose emulator then stands in for the machine's GPUs.
const EMULATE: &str = "CLIF_AMDGPU_EMULATE";

/// Whether kernels are compiled for the emulator's sanitizer, and launched under it.
pub(crate) fn sanitizes() -> bool {
    std::env::var_os("CLIF_AMDGPU_SANITIZE").is_some_and(|value| value == "1")
}

/// CubeCL's numbers for the kinds of device.
const GPU: u16 = 0;
const EMULATOR: u16 = 1;

/// Where kernels run. The default is the first GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ClifDevice {
    /// One of this machine's GPUs, from 0. If the environment has `CLIF_AMDGPU_EMULATE=gfx1100`,
    /// the only one is that target's emulator.
    Gpu(u16),
    /// The emulator of a chip, with that chip's default settings.
    Emulator(Target),
}

impl Default for ClifDevice {
    fn default() -> Self {
        Self::Gpu(0)
    }
}

impl Device for ClifDevice {
    fn from_id(DeviceId { type_id, index_id }: DeviceId) -> Self {
        let target = Target::all().nth(index_id.into()).filter(|_| type_id == EMULATOR);
        target.map_or(Self::Gpu(index_id), Self::Emulator)
    }

    fn to_id(&self) -> DeviceId {
        match *self {
            Self::Gpu(index) => DeviceId::new(GPU, index),
            Self::Emulator(target) => {
                let index = Target::all().take_while(|other| other.name() != target.name()).count();
                DeviceId::new(EMULATOR, index as u16)
            }
        }
    }
}

impl ClifDevice {
    pub(crate) fn open(self) -> Result<runtime::Device, String> {
        match (self, stand_in()) {
            (Self::Emulator(target), _) => {
                runtime::Device::emulator(target.name()).map_err(|it| it.to_string())
            }
            (Self::Gpu(0), Some(target)) => {
                runtime::Device::emulator(&target).map_err(|error| format!("{EMULATE}: {error}"))
            }
            (Self::Gpu(index), Some(_)) => {
                Err(format!("there is no GPU {index}: {EMULATE} makes only one"))
            }
            (Self::Gpu(index), None) => runtime::Device::gpu(index.into())
                .map_err(|error| format!("{error}. To run without a GPU, set {EMULATE}=gfx1100")),
        }
    }
}

fn stand_in() -> Option<String> {
    std::env::var(EMULATE).ok().filter(|target| !target.is_empty())
}

/// CubeCL's [`Runtime`] on cranelift-amdgpu.
///
/// `Named` is the type by which programs name a device. With [`AmdDevice`](crate::AmdDevice), this
/// takes the place of CubeCL's HIP runtime.
///
/// # Panics
///
/// `client` panics if the device can't be opened, since CubeCL gives it no way to fail.
/// `is_available` tells beforehand.
#[derive(Clone, Debug)]
pub struct ClifRuntimeFor<Named>(PhantomData<Named>);

/// CubeCL's [`Runtime`] on cranelift-amdgpu.
pub type ClifRuntime = ClifRuntimeFor<ClifDevice>;

impl<Named: Device + Clone + Debug> Runtime for ClifRuntimeFor<Named> {
    type Server = Server;
    type Device = Named;

    fn can_read_tensor(shape: &Shape, strides: &Strides) -> bool {
        shape.is_empty() || has_contiguous_row_major_strides(shape, strides)
    }

    /// Those of the default device. Launches use their own device's.
    fn target_properties() -> TargetProperties {
        Self::client(&Named::default()).target_properties().clone()
    }

    fn enumerate_devices(type_id: u16) -> Vec<DeviceId> {
        let indices: Vec<usize> = match type_id {
            EMULATOR => (0..Target::all().count()).collect(),
            GPU if stand_in().is_some() => vec![0],
            GPU => {
                let gpus = runtime::Device::gpus().unwrap_or_default();
                (0..gpus.len()).filter(|&index| gpus[index].is_ok()).collect()
            }
            _ => Vec::new(),
        };
        indices.into_iter().map(|index| DeviceId::new(type_id, index as u16)).collect()
    }
}
