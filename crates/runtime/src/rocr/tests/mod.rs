//! The failures that only hardware causes, on a stand-in for ROCr.

mod without_atomics;

use std::cell::{Cell, RefCell};
use std::ffi::{c_char, c_void};
use std::ptr::null_mut;

use cranelift_amdgpu::{Compiler, Module, Options};

use super::Rocr;
use super::agent::{Session, open_library};
use super::sys::*;
use crate::backend::{Backend, Dispatch, OWN_QUEUE, Place, Side, Transfer};
use crate::{Error, ErrorKind, Launch};

const OK: Status = Status(HSA_STATUS_SUCCESS);
const TARGET: &str = "amdgcn-amd-amdhsa--gfx1100";
const CPU: Handle = Handle(7);
const MEMORY_BYTES: usize = 1 << 20;
static READ_ONLY: [u8; 4] = [1, 2, 3, 4];

thread_local! {
    static EVENT_HANDLER: Cell<Option<(EventCallback, *mut c_void)>> = const { Cell::new(None) };
    static QUEUE_HANDLER: Cell<Option<(QueueCallback, *mut c_void)>> = const { Cell::new(None) };
    /// The calls that hang on a GPU which has faulted, or that would pull ROCr from under its queue.
    static CALLS: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
}

fn record(call: &'static str) -> Status {
    CALLS.with_borrow_mut(|calls| calls.push(call));
    OK
}

/// Defines `stand_in`, which has these functions, and a stub for each other one.
macro_rules! stand_in {
    ($($name:ident($($parameter:tt: $type:ty),*) $body:block)*) => {
        fn stand_in() -> Hsa {
            #[allow(unused_unsafe, reason = "only some of them follow pointers")]
            Hsa {
                $($name: {
                    unsafe extern "C" fn function($($parameter: $type),*) -> Status {
                        // SAFETY: the runtime passes what ROCr asks for.
                        unsafe { $body }
                    }
                    function
                },)*
                ..Hsa::stubs()
            }
        }
    };
}

// A CPU and two GPUs. Each one's pool has its handle, and an allocation's address is its pool's handle.
stand_in! {
    hsa_status_string(_: Status, _: *mut *const c_char) { Status(HSA_STATUS_ERROR) }
    hsa_iterate_agents(visit: Visitor, data: *mut c_void) {
        let _ = visit(CPU, data);
        let _ = visit(Handle(1), data);
        visit(Handle(2), data)
    }
    hsa_agent_get_info(agent: Handle, attribute: u32, value: *mut c_void) {
        if attribute == HSA_AGENT_INFO_DEVICE && agent != CPU {
            *value.cast() = HSA_DEVICE_TYPE_GPU;
        }
        OK
    }
    hsa_isa_get_info_alt(_: Handle, attribute: u32, value: *mut c_void) {
        match attribute {
            HSA_ISA_INFO_NAME_LENGTH => *value.cast() = TARGET.len() as u32,
            _ => value.copy_from(TARGET.as_ptr().cast(), TARGET.len()),
        }
        OK
    }
    hsa_agent_iterate_regions(_: Handle, visit: Visitor, data: *mut c_void) { visit(Handle(9), data) }
    hsa_region_get_info(_: Handle, attribute: u32, value: *mut c_void) {
        if attribute == HSA_REGION_INFO_GLOBAL_FLAGS {
            *value.cast() = HSA_REGION_GLOBAL_FLAG_KERNARG;
        }
        OK
    }
    hsa_amd_agent_iterate_memory_pools(agent: Handle, visit: Visitor, data: *mut c_void) {
        visit(agent, data)
    }
    hsa_amd_memory_pool_get_info(pool: Handle, attribute: u32, value: *mut c_void) {
        if attribute == HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS {
            *value.cast() = match pool {
                CPU => HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
                _ => HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
            };
        }
        OK
    }
    hsa_amd_memory_pool_allocate(pool: Handle, size: usize, _: u32, memory: *mut *mut c_void) {
        *memory = pool.0 as *mut c_void;
        if size > MEMORY_BYTES { Status(HSA_STATUS_ERROR_INVALID_ALLOCATION) } else { OK }
    }
    hsa_memory_copy(_: *mut c_void, source: *const c_void, _: usize) {
        if source == READ_ONLY.as_ptr().cast() { Status(HSA_STATUS_ERROR) } else { OK }
    }
    hsa_amd_register_system_event_handler(handler: EventCallback, data: *mut c_void) {
        EVENT_HANDLER.set(Some((handler, data)));
        OK
    }
    hsa_queue_create(
        _: Handle, _: u32, _: u32, handler: QueueCallback, data: *mut c_void, _: u32, _: u32, _: *mut *mut Queue
    ) {
        QUEUE_HANDLER.set(Some((handler, data)));
        record("create")
    }
    hsa_amd_memory_fill(_: *mut c_void, _: u32, _: usize) { record("fill") }
    hsa_queue_destroy(_: *mut Queue) { record("destroy") }
    hsa_shut_down() { record("shut down") }
}

fn open(index: usize) -> Result<Rocr, Error> {
    Rocr::in_session(Session { hsa: stand_in() }, index)
}

#[test]
fn the_second_gpu_uses_its_own_memory() {
    assert_eq!(open(1).unwrap().allocate(Side::Device, 4).unwrap(), 2);
}

#[test]
fn a_buffer_above_the_whole_memory_is_out_of_memory() {
    let error = open(1).unwrap().allocate(Side::Device, 2_000_000).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
    assert!(error.to_string().starts_with("cannot allocate 2000000 bytes"), "{error}");
}

#[test]
fn read_only_bytes_can_be_copied() {
    open(1).unwrap().write(Place { side: Side::Device, address: 2 }, &READ_ONLY).unwrap();
}

#[test]
fn a_queue_error_lasts_until_the_device_is_opened_again() {
    for (status, kind) in [
        (HSA_STATUS_ERROR_EXCEPTION, ErrorKind::Trap),
        (HSA_STATUS_ERROR_OUT_OF_RESOURCES, ErrorKind::OutOfMemory),
        (HSA_STATUS_ERROR, ErrorKind::Fault),
    ] {
        let mut device = open(1).unwrap();
        let (handler, data) = QUEUE_HANDLER.get().unwrap();
        // SAFETY: it is called as ROCr calls it.
        unsafe { handler(Status(status), null_mut(), data) };
        assert_eq!(device.wait().unwrap_err().kind(), kind);
        assert_eq!(device.allocate(Side::Device, 4).unwrap_err().kind(), kind);
        drop(device);
        assert_eq!(CALLS.take(), ["create", "destroy", "shut down"]);
    }
}

fn launch_nothing(device: &mut Rocr, launches: usize) {
    let module = Module::parse("function %k() {\nblock0:\nreturn\n}").unwrap();
    let code = Compiler::new(TARGET.parse().unwrap(), Options::new()).compile(&module).unwrap();
    let kernel = &amdgpu_object::CodeObject::parse(code.bytes()).unwrap().kernels[0];
    let launch = &Launch::new([1; 3], [1; 3]);
    let dispatch = Dispatch {
        queue: OWN_QUEUE,
        program: 0,
        kernel,
        launch,
        arguments: &[],
        kernarg: &[],
        formats: &[],
        scratch_bytes: kernel.metadata.scratch_bytes,
    };
    (0..launches).for_each(|_| drop(device.start(&dispatch, &mut Vec::new()).unwrap()));
}

#[test]
fn a_wait_outlasts_every_launch_without_pcie_atomics() {
    let mut device = Rocr::in_session(Session { hsa: without_atomics::hsa() }, 1).unwrap();
    for launches in [3, 1, 200] {
        launch_nothing(&mut device, launches);
        device.wait().unwrap();
        assert_eq!(without_atomics::LATE_STORES.take(), []);
    }
}

#[test]
fn a_copy_waits_for_the_launch_before_and_holds_back_the_one_after() {
    let mut device = Rocr::in_session(Session { hsa: without_atomics::hsa() }, 1).unwrap();
    let [from, to] = [8, 16].map(|address| Place { side: Side::Device, address });
    launch_nothing(&mut device, 1);
    let copy = device.copy(OWN_QUEUE, Transfer { from, to, bytes: 4 }).unwrap();
    launch_nothing(&mut device, 1);
    // Signals are numbered from 1: the launch, the copy, a barrier packet and the other launch.
    assert_eq!(without_atomics::WAITS.take(), [(2, 1), (3, 2)]);
    assert!(!copy.is_reached());
    device.wait().unwrap();
    assert!(copy.is_reached());
}

#[test]
fn copies_that_follow_no_launch_have_no_time_limit() {
    let mut device = Rocr::in_session(Session { hsa: without_atomics::hsa() }, 1).unwrap();
    let [from, to] = [8, 16].map(|address| Place { side: Side::Device, address });
    let copies = [(); 3].map(|()| device.copy(OWN_QUEUE, Transfer { from, to, bytes: 4 }).unwrap());
    device.wait().unwrap();
    assert!(copies.iter().all(|copy| copy.is_reached()));
}

/// The fault lasts as long as the process, so the other tests keep to the second GPU.
#[test]
fn nothing_waits_for_a_gpu_after_a_memory_fault() {
    let mut device = open(0).unwrap();
    let (handler, data) = EVENT_HANDLER.get().unwrap();
    let claims_fault_on = |agent| {
        let memory_fault = MemoryFault { agent, virtual_address: 0x1000, fault_reason_mask: 0 };
        let event = Event { event_type: HSA_AMD_GPU_MEMORY_FAULT_EVENT, memory_fault };
        // SAFETY: it is called as ROCr calls it.
        unsafe { handler(&event, data) == OK }
    };
    assert!(!claims_fault_on(Handle(2)));
    assert!(claims_fault_on(Handle(1)));
    assert!(device.allocate(Side::Device, 4).unwrap_err().to_string().contains("address 0x1000"));
    drop(device);
    assert_eq!(CALLS.take(), ["create"]);
    assert_eq!(open(0).err().unwrap().kind(), ErrorKind::Fault);
    // ROCr counts its users, and the first is still one.
    assert_eq!(CALLS.take(), ["shut down"]);
    open(1).unwrap().wait().unwrap();
}

#[test]
fn a_missing_library_names_where_it_was_sought() {
    let error = open_library("libabsent.so", "/nowhere".as_ref()).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Unavailable);
    assert!(error.to_string().contains("/nowhere/lib/libabsent.so"), "{error}");
}
