//! The part of ROCr's C interface that we use. `header_check` compares all of it with the headers.

use std::ffi::{CStr, c_char, c_void};
use std::path::Path;

use libloading::Library;

use crate::{Error, ErrorKind};

pub const LIBRARY: &str = "libhsa-runtime64.so.1";

/// Any of `hsa_agent_t`, `hsa_region_t`, `hsa_signal_t` and their like.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Handle(pub u64);

#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Status(pub u32);

macro_rules! constants {
    ($($name:ident = $value:literal,)*) => {
        $(pub const $name: u32 = $value;)*

        #[cfg(test)]
        pub const CONSTANTS: &[(&str, u32)] = &[$((stringify!($name), $name),)*];
    };
}

constants! {
    HSA_STATUS_SUCCESS = 0,
    HSA_STATUS_ERROR = 0x1000,
    HSA_STATUS_ERROR_INVALID_ALLOCATION = 0x1003,
    HSA_STATUS_ERROR_OUT_OF_RESOURCES = 0x1008,
    HSA_STATUS_ERROR_EXCEPTION = 0x1016,
    HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY = 3,
    HSA_AGENT_INFO_PROFILE = 4,
    HSA_AGENT_INFO_QUEUE_MIN_SIZE = 13,
    HSA_AGENT_INFO_DEVICE = 17,
    HSA_AGENT_INFO_ISA = 19,
    HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT = 0xa002,
    HSA_AMD_AGENT_INFO_BDFID = 0xa006,
    HSA_AMD_AGENT_INFO_PRODUCT_NAME = 0xa009,
    HSA_AMD_AGENT_INFO_DOMAIN = 0xa00f,
    HSA_DEVICE_TYPE_CPU = 0,
    HSA_DEVICE_TYPE_GPU = 1,
    HSA_ISA_INFO_NAME_LENGTH = 0,
    HSA_ISA_INFO_NAME = 1,
    HSA_REGION_INFO_SEGMENT = 0,
    HSA_REGION_INFO_GLOBAL_FLAGS = 1,
    HSA_REGION_SEGMENT_GLOBAL = 0,
    HSA_REGION_GLOBAL_FLAG_KERNARG = 1,
    HSA_AMD_MEMORY_POOL_INFO_SEGMENT = 0,
    HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS = 1,
    HSA_AMD_MEMORY_POOL_INFO_SIZE = 2,
    HSA_AMD_SEGMENT_GLOBAL = 0,
    HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED = 2,
    HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED = 4,
    HSA_QUEUE_TYPE_SINGLE = 1,
    HSA_SIGNAL_CONDITION_LT = 2,
    HSA_WAIT_STATE_BLOCKED = 0,
    HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT = 0,
    HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS = 21,
    HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT = 22,
    HSA_PACKET_TYPE_KERNEL_DISPATCH = 2,
    HSA_PACKET_TYPE_BARRIER_AND = 3,
    HSA_PACKET_HEADER_BARRIER = 8,
    HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE = 9,
    HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE = 11,
    HSA_FENCE_SCOPE_SYSTEM = 2,
    HSA_AMD_GPU_MEMORY_FAULT_EVENT = 0,
}

macro_rules! structures {
    ($($c_name:literal $name:ident { $($field:ident: $type:ty,)* })*) => {
        $(#[repr(C)] pub struct $name { $(pub $field: $type,)* })*

        $(#[cfg(test)] impl super::header_check::Abi for $name {
            fn shape() -> String {
                size_of::<Self>().to_string()
            }
        })*

        /// Each field's C structure, name, offset and size.
        #[cfg(test)]
        pub const FIELDS: &[(&str, &str, usize, usize)] = &[
            $($(($c_name, stringify!($field), std::mem::offset_of!($name, $field), size_of::<$type>()),)*)*
        ];
    };
}

structures! {
    "hsa_queue_t" Queue {
        r#type: u32,
        features: u32,
        base_address: *mut Packet,
        doorbell_signal: Handle,
        size: u32,
        reserved1: u32,
        id: u64,
    }
    "hsa_kernel_dispatch_packet_t" Packet {
        header: u16,
        setup: u16,
        workgroup_size_x: u16,
        workgroup_size_y: u16,
        workgroup_size_z: u16,
        reserved0: u16,
        grid_size_x: u32,
        grid_size_y: u32,
        grid_size_z: u32,
        private_segment_size: u32,
        group_segment_size: u32,
        kernel_object: u64,
        kernarg_address: *mut c_void,
        reserved2: u64,
        completion_signal: Handle,
    }
    "hsa_barrier_and_packet_t" BarrierPacket {
        header: u16,
        reserved0: u16,
        reserved1: u32,
        dep_signal: [Handle; 5],
        reserved2: u64,
        completion_signal: Handle,
    }
    "hsa_amd_profiling_dispatch_time_t" DispatchTime {
        start: u64,
        end: u64,
    }
    "hsa_amd_event_t" Event {
        event_type: u32,
        memory_fault: MemoryFault,
    }
    "hsa_amd_gpu_memory_fault_info_t" MemoryFault {
        agent: Handle,
        virtual_address: u64,
        fault_reason_mask: u32,
    }
}

pub type Visitor = unsafe extern "C" fn(Handle, *mut c_void) -> Status;
pub type QueueCallback = unsafe extern "C" fn(Status, *mut Queue, *mut c_void);
pub type EventCallback = unsafe extern "C" fn(*const Event, *mut c_void) -> Status;

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) -> $result:ty;)*) => {
        /// ROCr's entry points.
        pub struct Hsa {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> $result,)*
        }

        impl Hsa {
            fn bind(library: &Library) -> Result<Self, libloading::Error> {
                // SAFETY: these are the functions' types in ROCr's headers.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name).as_bytes())?,)* }) }
            }

            /// Functions that do nothing and succeed.
            #[cfg(test)]
            pub fn stubs() -> Self {
                $(extern "C" fn $name($(_: $parameter),*) -> $result {
                    Default::default()
                })*
                Self { $($name,)* }
            }
        }

        #[cfg(test)]
        pub fn signatures() -> Vec<(&'static str, String)> {
            use super::header_check::{Abi, signature};
            vec![$((stringify!($name), signature(<$result>::shape(), &[$(<$parameter>::shape()),*])),)*]
        }
    };
}

functions! {
    hsa_init() -> Status;
    hsa_shut_down() -> Status;
    hsa_status_string(Status, *mut *const c_char) -> Status;
    hsa_system_get_info(u32, *mut c_void) -> Status;
    hsa_amd_register_system_event_handler(EventCallback, *mut c_void) -> Status;
    hsa_iterate_agents(Visitor, *mut c_void) -> Status;
    hsa_agent_get_info(Handle, u32, *mut c_void) -> Status;
    hsa_isa_get_info_alt(Handle, u32, *mut c_void) -> Status;
    hsa_agent_iterate_regions(Handle, Visitor, *mut c_void) -> Status;
    hsa_region_get_info(Handle, u32, *mut c_void) -> Status;
    hsa_memory_allocate(Handle, usize, *mut *mut c_void) -> Status;
    hsa_memory_free(*mut c_void) -> Status;
    hsa_amd_agent_iterate_memory_pools(Handle, Visitor, *mut c_void) -> Status;
    hsa_amd_memory_pool_get_info(Handle, u32, *mut c_void) -> Status;
    hsa_amd_memory_pool_allocate(Handle, usize, u32, *mut *mut c_void) -> Status;
    hsa_amd_memory_pool_free(*mut c_void) -> Status;
    hsa_memory_copy(*mut c_void, *const c_void, usize) -> Status;
    hsa_amd_agents_allow_access(u32, *const Handle, *const u32, *const c_void) -> Status;
    hsa_amd_memory_async_copy(*mut c_void, Handle, *const c_void, Handle, usize, u32, *const Handle, Handle) -> Status;
    hsa_amd_memory_fill(*mut c_void, u32, usize) -> Status;
    hsa_signal_create(i64, u32, *const Handle, *mut Handle) -> Status;
    hsa_signal_destroy(Handle) -> Status;
    hsa_signal_store_screlease(Handle, i64) -> ();
    hsa_signal_load_scacquire(Handle) -> i64;
    hsa_signal_wait_scacquire(Handle, u32, i64, u64, u32) -> i64;
    hsa_queue_create(Handle, u32, u32, QueueCallback, *mut c_void, u32, u32, *mut *mut Queue) -> Status;
    hsa_queue_destroy(*mut Queue) -> Status;
    hsa_queue_inactivate(*mut Queue) -> Status;
    hsa_queue_add_write_index_relaxed(*const Queue, u64) -> u64;
    hsa_amd_profiling_set_profiler_enabled(*mut Queue, i32) -> Status;
    hsa_amd_profiling_get_dispatch_time(Handle, Handle, *mut DispatchTime) -> Status;
    hsa_code_object_reader_create_from_memory(*const c_void, usize, *mut Handle) -> Status;
    hsa_code_object_reader_destroy(Handle) -> Status;
    hsa_executable_create_alt(u32, u32, *const c_char, *mut Handle) -> Status;
    hsa_executable_load_agent_code_object(Handle, Handle, Handle, *const c_char, *mut Handle) -> Status;
    hsa_executable_freeze(Handle, *const c_char) -> Status;
    hsa_executable_destroy(Handle) -> Status;
    hsa_executable_get_symbol_by_name(Handle, *const c_char, *const Handle, *mut Handle) -> Status;
    hsa_executable_symbol_get_info(Handle, u32, *mut c_void) -> Status;
}

impl Hsa {
    pub fn open(path: &Path) -> Result<Self, libloading::Error> {
        // SAFETY: loading ROCr runs only its own initialisers.
        let library = unsafe { Library::new(path)? };
        let functions = Self::bind(&library)?;
        // ROCr starts threads that may outlive its shutdown, so it is never unloaded.
        std::mem::forget(library);
        Ok(functions)
    }

    pub fn describe(&self, status: Status) -> String {
        let mut text = std::ptr::null();
        // SAFETY: on success, `text` points to a static C string.
        unsafe {
            match (self.hsa_status_string)(status, &mut text).0 {
                HSA_STATUS_SUCCESS => CStr::from_ptr(text).to_string_lossy().into_owned(),
                _ => format!("status {:#x}", status.0),
            }
        }
    }

    pub fn check(&self, function: &str, status: Status) -> Result<(), Error> {
        let kind = match status.0 {
            HSA_STATUS_SUCCESS => return Ok(()),
            // The second is for a size above that of the whole memory.
            HSA_STATUS_ERROR_OUT_OF_RESOURCES | HSA_STATUS_ERROR_INVALID_ALLOCATION => {
                ErrorKind::OutOfMemory
            }
            _ => ErrorKind::Driver,
        };
        Err(Error::new(kind, format!("{function} failed: {}", self.describe(status))))
    }
}

/// Calls a function that returns a status, and turns a failure into an error that names it.
macro_rules! call {
    ($hsa:expr, $function:ident($($argument:expr),*)) => {
        $hsa.check(stringify!($function), ($hsa.$function)($($argument),*))
    };
}

/// Like `call!` for a function whose last parameter is where it stores a `$type`.
macro_rules! query {
    ($hsa:expr, $function:ident($($argument:expr),*) -> $type:ty) => {{
        let mut value = <$type>::default();
        call!($hsa, $function($($argument,)* (&raw mut value).cast())).map(|()| value)
    }};
}

pub(super) use {call, query};
