//! The device of the tests: the emulator of gfx1100, or of the target in `CLIF_AMDGPU_EMULATE`.

use cranelift_amdgpu_cubecl::{ClifDevice, ClifRuntimeFor};
use cubecl_common::device::{Device, DeviceId};

pub type TestRuntime = ClifRuntimeFor<Emulated>;

#[derive(Clone, Debug)]
pub struct Emulated(ClifDevice);

impl Default for Emulated {
    fn default() -> Self {
        let target = std::env::var("CLIF_AMDGPU_EMULATE").unwrap_or("gfx1100".into());
        Self(ClifDevice::Emulator(target.parse().unwrap()))
    }
}

impl Device for Emulated {
    fn from_id(id: DeviceId) -> Self {
        Self(ClifDevice::from_id(id))
    }

    fn to_id(&self) -> DeviceId {
        self.0.to_id()
    }
}
