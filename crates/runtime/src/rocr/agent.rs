//! Starts ROCr, and finds a GPU with its target and its memory.

use std::ffi::c_void;
use std::path::{Path, PathBuf};

use amdgpu_isa::Gpu;

use super::sys::*;
use crate::{Error, ErrorKind, Properties};

/// Where ROCm is installed, by its own convention.
pub(super) fn rocm_path() -> PathBuf {
    let chosen = std::env::var_os("ROCM_PATH").filter(|path| !path.is_empty());
    chosen.map_or("/opt/rocm".into(), PathBuf::from)
}

/// The loader goes first, so that a process which has HIP shares its copy of ROCr.
pub(super) fn open_library(name: &str, rocm: &Path) -> Result<Hsa, Error> {
    Hsa::open(name.as_ref()).or_else(|searched| {
        Hsa::open(&rocm.join("lib").join(name)).map_err(|installed| {
            let message = format!(
                "ROCm's runtime is missing: install it, or set ROCM_PATH to where it is \
                 ({searched}; {installed})"
            );
            Error::new(ErrorKind::Unavailable, message)
        })
    })
}

/// ROCr, initialised. It counts its users, so several devices can each hold one.
pub(super) struct Session {
    pub hsa: Hsa,
}

impl Session {
    pub fn start() -> Result<Self, Error> {
        let hsa = open_library(LIBRARY, &rocm_path())?;
        // SAFETY: it has no preconditions.
        unsafe { call!(hsa, hsa_init()) }.map_err(|error| {
            let message = format!(
                "ROCm's runtime found no AMD GPU: is the amdgpu driver loaded, and may this user \
                 open /dev/kfd? ({error})"
            );
            Error::new(ErrorKind::Unavailable, message)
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
#[derive(Clone, Copy)]
pub(super) struct Agent {
    pub handle: Handle,
    pub target: Gpu,
    /// The pool where buffers are allocated.
    pub device_memory: Handle,
    /// The region of host memory from which the GPU reads arguments.
    pub kernarg_memory: Handle,
    /// A CPU, and its pool for pinned buffers.
    pub host: Handle,
    pub pinned_memory: Handle,
}

impl Agent {
    pub fn find(hsa: &Hsa, index: usize) -> Result<Self, Error> {
        let gpus = agents(hsa, HSA_DEVICE_TYPE_GPU)?;
        let Some(&handle) = gpus.get(index) else {
            let message = format!("there is no GPU {index}: ROCm's runtime found {}", gpus.len());
            return Err(Error::new(ErrorKind::Unavailable, message));
        };
        let target = target_name(hsa, handle)?.parse();
        let own = pool(hsa, handle, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED)?;
        let (host, pinned_memory) = host_pool(hsa)?;
        Ok(Self {
            handle,
            target: target.map_err(|error| Error::new(ErrorKind::Unavailable, error))?,
            device_memory: own.ok_or_else(|| {
                Error::new(ErrorKind::Driver, "the GPU offers no memory for buffers")
            })?,
            kernarg_memory: kernarg_region(hsa, handle)?,
            host,
            pinned_memory,
        })
    }

    pub fn properties(&self, hsa: &Hsa) -> Result<Properties, Error> {
        let mut name = [0_u8; 64];
        // SAFETY: as in `agents`.
        unsafe {
            let number = |attribute| query!(hsa, hsa_agent_get_info(self.handle, attribute) -> u32);
            let (domain, place) =
                (number(HSA_AMD_AGENT_INFO_DOMAIN)?, number(HSA_AMD_AGENT_INFO_BDFID)?);
            let (bus, device, function) = (place >> 8 & 0xff, place >> 3 & 0x1f, place & 7);
            call!(
                hsa,
                hsa_agent_get_info(
                    self.handle,
                    HSA_AMD_AGENT_INFO_PRODUCT_NAME,
                    name.as_mut_ptr().cast()
                )
            )?;
            let bytes = query!(hsa, hsa_amd_memory_pool_get_info(self.device_memory, HSA_AMD_MEMORY_POOL_INFO_SIZE) -> usize)?;
            Ok(Properties {
                name: text(&name),
                is_emulated: false,
                compute_units: number(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT)?,
                memory_bytes: bytes as u64,
                pci_address: Some(format!("{domain:04x}:{bus:02x}:{device:02x}.{function}")),
                ..Properties::emulated(self.target)
            })
        }
    }
}

/// A [`Visitor`] whose `handles` is a `Vec<Handle>`.
unsafe extern "C" fn collect(handle: Handle, handles: *mut c_void) -> Status {
    // SAFETY: the caller of the iteration lends the vector for its duration.
    unsafe { (*handles.cast::<Vec<Handle>>()).push(handle) };
    Status(HSA_STATUS_SUCCESS)
}

pub(super) fn agents(hsa: &Hsa, wanted: u32) -> Result<Vec<Handle>, Error> {
    let mut agents = Vec::new();
    // SAFETY: each query names the type that ROCr documents for it.
    unsafe {
        for agent in query!(hsa, hsa_iterate_agents(collect) -> Vec<Handle>)? {
            let kind = query!(hsa, hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE) -> u32)?;
            agents.extend((kind == wanted).then_some(agent));
        }
    }
    Ok(agents)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or(bytes)).into_owned()
}

fn target_name(hsa: &Hsa, agent: Handle) -> Result<String, Error> {
    // SAFETY: as in `agents`. The name has room for a NUL, which only some versions count.
    unsafe {
        let isa = query!(hsa, hsa_agent_get_info(agent, HSA_AGENT_INFO_ISA) -> Handle)?;
        let length = query!(hsa, hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH) -> u32)?;
        let mut name = vec![0_u8; length as usize + 1];
        call!(hsa, hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name.as_mut_ptr().cast()))?;
        Ok(text(&name))
    }
}

/// The first CPU that has memory. The first fine-grained pool of each is the one that is cached.
fn host_pool(hsa: &Hsa) -> Result<(Handle, Handle), Error> {
    for cpu in agents(hsa, HSA_DEVICE_TYPE_CPU)? {
        if let Some(pool) = pool(hsa, cpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED)? {
            return Ok((cpu, pool));
        }
    }
    Err(Error::new(ErrorKind::Driver, "the host offers no memory to pin"))
}

/// An agent's own memory. It is found as a pool, since ROCr 6 lists it as a region of the first GPU only.
fn pool(hsa: &Hsa, agent: Handle, wanted: u32) -> Result<Option<Handle>, Error> {
    // SAFETY: as in `agents`.
    unsafe {
        for pool in query!(hsa, hsa_amd_agent_iterate_memory_pools(agent, collect) -> Vec<Handle>)?
        {
            let info =
                |attribute| query!(hsa, hsa_amd_memory_pool_get_info(pool, attribute) -> u32);
            if info(HSA_AMD_MEMORY_POOL_INFO_SEGMENT)? == HSA_AMD_SEGMENT_GLOBAL
                && info(HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS)? & wanted != 0
            {
                return Ok(Some(pool));
            }
        }
    }
    Ok(None)
}

fn kernarg_region(hsa: &Hsa, agent: Handle) -> Result<Handle, Error> {
    // SAFETY: as in `agents`.
    unsafe {
        for region in query!(hsa, hsa_agent_iterate_regions(agent, collect) -> Vec<Handle>)? {
            let info = |attribute| query!(hsa, hsa_region_get_info(region, attribute) -> u32);
            if info(HSA_REGION_INFO_SEGMENT)? == HSA_REGION_SEGMENT_GLOBAL
                && info(HSA_REGION_INFO_GLOBAL_FLAGS)? & HSA_REGION_GLOBAL_FLAG_KERNARG != 0
            {
                return Ok(region);
            }
        }
    }
    Err(Error::new(ErrorKind::Driver, "the GPU offers no memory for arguments"))
}
