//! A GPU without PCIe atomics, at its worst: it reads a launch's signal when the doorbell rings, and
//! stores one less only when the host waits.

use super::*;

thread_local! {
    static RING: Cell<*mut Packet> = const { Cell::new(null_mut()) };
    static WRITE_INDEX: Cell<u64> = const { Cell::new(0) };
    /// By handle. The first is the doorbell.
    static SIGNALS: RefCell<Vec<i64>> = RefCell::new(vec![0]);
    pub static LATE_STORES: RefCell<Vec<(usize, i64)>> = const { RefCell::new(Vec::new()) };
    /// The signal of each copy or barrier packet, and the one that it waits for.
    pub static WAITS: RefCell<Vec<(u64, u64)>> = const { RefCell::new(Vec::new()) };
}

fn leak(bytes: usize) -> *mut c_void {
    vec![0_u64; bytes.div_ceil(8)].leak().as_mut_ptr().cast()
}

unsafe extern "C" fn allocate(_: Handle, bytes: usize, memory: *mut *mut c_void) -> Status {
    // SAFETY: the runtime passes what ROCr asks for, here and below.
    unsafe { *memory = leak(bytes) };
    OK
}

unsafe extern "C" fn create_queue(
    _: Handle,
    size: u32,
    _: u32,
    _: QueueCallback,
    _: *mut c_void,
    _: u32,
    _: u32,
    queue: *mut *mut Queue,
) -> Status {
    RING.set(leak(size as usize * size_of::<Packet>()).cast());
    // SAFETY: as above.
    unsafe {
        *queue = leak(size_of::<Queue>()).cast();
        ((**queue).base_address, (**queue).size) = (RING.get(), size);
    }
    OK
}

unsafe extern "C" fn create_signal(
    value: i64,
    _: u32,
    _: *const Handle,
    signal: *mut Handle,
) -> Status {
    // SAFETY: as above.
    unsafe { *signal = Handle(SIGNALS.with_borrow(Vec::len) as u64) };
    SIGNALS.with_borrow_mut(|signals| signals.push(value));
    OK
}

extern "C" fn advance(_: *const Queue, packets: u64) -> u64 {
    WRITE_INDEX.replace(WRITE_INDEX.get() + packets)
}

unsafe extern "C" fn store(Handle(signal): Handle, value: i64) {
    SIGNALS.with_borrow_mut(|signals| signals[signal as usize] = value);
    if signal == 0 {
        // SAFETY: the test's launches do not wrap around the ring.
        let packet = unsafe { &*RING.get().add(value as usize).cast::<BarrierPacket>() };
        let is_barrier = u32::from(packet.header as u8) == HSA_PACKET_TYPE_BARRIER_AND;
        accept(packet.completion_signal, is_barrier.then_some(packet.dep_signal[0]));
    }
}

unsafe extern "C" fn copy(
    _: *mut c_void,
    _: Handle,
    _: *const c_void,
    _: Handle,
    _: usize,
    _: u32,
    awaited: *const Handle,
    signal: Handle,
) -> Status {
    // SAFETY: as above.
    accept(signal, unsafe { awaited.as_ref() }.copied());
    OK
}

fn accept(signal: Handle, awaited: Option<Handle>) {
    LATE_STORES.with_borrow_mut(|stores| stores.push((signal.0 as usize, load(signal) - 1)));
    WAITS.with_borrow_mut(|waits| waits.extend(awaited.map(|awaited| (signal.0, awaited.0))));
}

extern "C" fn load(Handle(signal): Handle) -> i64 {
    SIGNALS.with_borrow(|signals| signals[signal as usize])
}

/// Finishes one launch.
extern "C" fn wait(Handle(awaited): Handle, _: u32, _: i64, _: u64, _: u32) -> i64 {
    let (signal, value) = LATE_STORES.with_borrow_mut(|stores| stores.remove(0));
    SIGNALS.with_borrow_mut(|signals| {
        signals[signal] = value;
        signals[awaited as usize]
    })
}

pub fn hsa() -> Hsa {
    Hsa {
        hsa_memory_allocate: allocate,
        hsa_queue_create: create_queue,
        hsa_signal_create: create_signal,
        hsa_queue_add_write_index_relaxed: advance,
        hsa_signal_store_screlease: store,
        hsa_signal_load_scacquire: load,
        hsa_signal_wait_scacquire: wait,
        hsa_amd_memory_async_copy: copy,
        ..stand_in()
    }
}
