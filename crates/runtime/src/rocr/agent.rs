//! Starts ROCr, and finds a GPU with its target and its memory.

use std::ffi::c_void;

use amdgpu_isa::Gpu;

use super::sys::*;
use crate::{Error, ErrorKind};

/// ROCr, initialised. It counts its users, so several devices can each hold one.
pub(super) struct Session {
    pub hsa: Hsa,
}

impl Session {
    pub fn start() -> Result<Self, Error> {
        let unavailable = |message| Error::new(ErrorKind::Unavailable, message);
        let hsa = Hsa::open(LIBRARY).map_err(|error| {
            unavailable(format!(
                "ROCm's runtime is missing: {error}. Install it, or add its folder (often \
                 /opt/rocm/lib) to LD_LIBRARY_PATH"
            ))
        })?;
        // SAFETY: it has no preconditions.
        unsafe { call!(hsa, hsa_init()) }.map_err(|error| {
            unavailable(format!(
                "ROCm's runtime found no AMD GPU: is the amdgpu driver loaded, and may this user \
                 open /dev/kfd? ({error})"
            ))
        })?;
        Ok(Self { hsa })
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: whatever was made in this session holds it, and so is gone.
        let _ = unsafe { (self.hsa.hsa_shut_down)() };
    }
}

/// A GPU.
pub(super) struct Agent {
    pub handle: Handle,
    pub target: Gpu,
    /// Where buffers are allocated.
    pub device_memory: Handle,
    /// Host memory from which the GPU reads arguments.
    pub kernarg_memory: Handle,
}

impl Agent {
    pub fn find(hsa: &Hsa, index: usize) -> Result<Self, Error> {
        let gpus = gpus(hsa)?;
        let Some(&handle) = gpus.get(index) else {
            let message = format!("there is no GPU {index}: ROCm's runtime found {}", gpus.len());
            return Err(Error::new(ErrorKind::Unavailable, message));
        };
        let target = target_name(hsa, handle)?.parse();
        Ok(Self {
            handle,
            target: target.map_err(|error| Error::new(ErrorKind::Unavailable, error))?,
            device_memory: region(hsa, handle, HSA_REGION_GLOBAL_FLAG_COARSE_GRAINED)?,
            kernarg_memory: region(hsa, handle, HSA_REGION_GLOBAL_FLAG_KERNARG)?,
        })
    }
}

/// A [`Visitor`] whose `handles` is a `Vec<Handle>`.
unsafe extern "C" fn collect(handle: Handle, handles: *mut c_void) -> Status {
    // SAFETY: the caller of the iteration lends the vector for its duration.
    unsafe { (*handles.cast::<Vec<Handle>>()).push(handle) };
    Status(HSA_STATUS_SUCCESS)
}

fn gpus(hsa: &Hsa) -> Result<Vec<Handle>, Error> {
    let mut gpus = Vec::new();
    // SAFETY: each query names the type that ROCr documents for it.
    unsafe {
        for agent in query!(hsa, hsa_iterate_agents(collect) -> Vec<Handle>)? {
            let kind = query!(hsa, hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE) -> u32)?;
            gpus.extend((kind == HSA_DEVICE_TYPE_GPU).then_some(agent));
        }
    }
    Ok(gpus)
}

fn target_name(hsa: &Hsa, agent: Handle) -> Result<String, Error> {
    // SAFETY: as in `gpus`. The name has room for a NUL, which only some versions count.
    unsafe {
        let isa = query!(hsa, hsa_agent_get_info(agent, HSA_AGENT_INFO_ISA) -> Handle)?;
        let length = query!(hsa, hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH) -> u32)?;
        let mut name = vec![0_u8; length as usize + 1];
        call!(hsa, hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name.as_mut_ptr().cast()))?;
        Ok(String::from_utf8_lossy(&name).trim_end_matches('\0').to_owned())
    }
}

/// The first global region with `flag`. ROCr lists a GPU's own memory before the host's.
fn region(hsa: &Hsa, agent: Handle, flag: u32) -> Result<Handle, Error> {
    // SAFETY: as in `gpus`.
    unsafe {
        for region in query!(hsa, hsa_agent_iterate_regions(agent, collect) -> Vec<Handle>)? {
            let info = |attribute| query!(hsa, hsa_region_get_info(region, attribute) -> u32);
            if info(HSA_REGION_INFO_SEGMENT)? == HSA_REGION_SEGMENT_GLOBAL
                && info(HSA_REGION_INFO_GLOBAL_FLAGS)? & flag != 0
            {
                return Ok(region);
            }
        }
    }
    Err(Error::new(ErrorKind::Driver, "the GPU offers no memory for buffers or for arguments"))
}
