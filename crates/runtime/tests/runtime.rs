//! The launch API, on the emulator and, if asked, on a real GPU.

use cranelift_amdgpu::{Compiler, Module, Options};
use cranelift_amdgpu_runtime::{Arg, Buffer, Device, ErrorKind, Launch, Program};

const KERNELS: &str = "
;! global %total size=4
;! lds %fixed size=20

function %accumulate(i32) {
    gv0 = symbol %total
block0(v0: i32):
    v1 = symbol_value.i64 gv0
    v2 = atomic_rmw.i32 add v1, v0
    return
}

;! arg 1 lds_pointer
;! arg 2 lds_pointer
function %addresses(i64, i32, i32) {
    gv0 = symbol %fixed
block0(v0: i64, v1: i32, v2: i32):
    v3 = symbol_value.i32 gv0
    store v1, v3
    store v1, v2+4
    store v1, v0
    store v2, v0+4
    return
}

function %spin(i64) {
block0(v0: i64):
    jump block1
block1:
    v1 = atomic_load.i32 v0
    brif v1, block2, block1
block2:
    trap user1
}";

fn load(device: &Device) -> Program {
    let mut compiler = Compiler::new(device.target().parse().unwrap(), Options::new());
    device.load(compiler.compile(&Module::parse(KERNELS).unwrap()).unwrap().bytes()).unwrap()
}

fn dwords(buffer: &Buffer) -> Vec<u32> {
    buffer.to_vec().unwrap().as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect()
}

fn one_item() -> Launch {
    Launch::new([1; 3], [1; 3])
}

fn launches_run_in_order_from_any_thread(device: &Device) {
    let program = load(device);
    let (kernel, total) = (program.kernel("accumulate").unwrap(), program.global("total").unwrap());
    drop(program);
    total.write(0, &1000_u32.to_le_bytes()).unwrap();
    let launch = Launch::new([2, 1, 1], [5, 1, 1]);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            // More than a GPU's queue holds.
            scope.spawn(|| (0..150).for_each(|_| kernel.start(&launch, &[3.into()]).unwrap()));
        }
    });
    assert_eq!(dwords(&total), [1000 + 2 * 150 * 10 * 3]);
}

fn lds_arguments_follow_the_other_lds(device: &Device) {
    let out = device.allocate(12).unwrap();
    let arguments = [Arg::address(out.address() + 4), Arg::lds(17), Arg::lds(8)];
    load(device)
        .kernel("addresses")
        .unwrap()
        .run(&one_item().with_dynamic_lds(16), &arguments)
        .unwrap();
    assert_eq!(dwords(&out), [0, 48, 80]);
}

fn queues_copy_and_wait_for_each_other(device: &Device) {
    let program = load(device);
    let (kernel, total) = (program.kernel("accumulate").unwrap(), program.global("total").unwrap());
    let [first, second] = [(); 2].map(|()| device.create_queue().unwrap());
    let (pinned, between) = (device.allocate_pinned(12).unwrap(), device.allocate(8).unwrap());
    pinned.write(4, &1000_u32.to_le_bytes()).unwrap();
    first.copy(&pinned, 4..8, &total, 0).unwrap();
    let started = first.record().unwrap();
    for _ in 0..200 {
        first.launch(&kernel, &one_item(), &[2.into()]).unwrap();
    }
    let added = first.record().unwrap();
    second.wait_for(&added).unwrap();
    second.copy(&total, 0..4, &between, 4).unwrap();
    second.launch(&kernel, &one_item(), &[5.into()]).unwrap();
    second.copy(&between, 4..8, &pinned, 0).unwrap();
    second.copy(&total, 0..4, &pinned, 8).unwrap();
    assert_eq!(dwords(&pinned), [1400, 1000, 1405]);
    assert!(added.has_happened() && !pinned.is_in_use());
    let times = [started, added, second.record().unwrap()].map(|event| event.timestamp().unwrap());
    assert!(times[0] < times[1] && times[1] < times[2], "{times:?}");
}

fn kernels_reach_pinned_memory(device: &Device) {
    let (queue, out) = (device.create_queue().unwrap(), device.allocate_pinned(8).unwrap());
    let kernel = load(device).kernel("addresses").unwrap();
    queue.launch(&kernel, &one_item(), &[(&out).into(), Arg::lds(4), Arg::lds(8)]).unwrap();
    assert_eq!(dwords(&out), [32, 48]);
}

#[test]
fn the_emulator_launches() {
    let device = Device::emulator("amdgcn-amd-amdhsa--gfx942:xnack-").unwrap();
    launches_run_in_order_from_any_thread(&device);
    lds_arguments_follow_the_other_lds(&device);
    queues_copy_and_wait_for_each_other(&device);
    kernels_reach_pinned_memory(&device);
    let properties = device.properties();
    assert_eq!((properties.wave_size, properties.lds_bytes), (64, 65536));
}

#[test]
fn a_copy_is_checked() {
    let [device, other] = [(); 2].map(|()| Device::emulator("gfx1100").unwrap());
    let (queue, buffer) = (device.create_queue().unwrap(), device.allocate(16).unwrap());
    let refusal = |source: &Buffer, range, offset| {
        queue.copy(source, range, &buffer, offset).unwrap_err().to_string()
    };
    assert!(refusal(&buffer, 0..8, 7).contains("overlap"));
    assert!(refusal(&buffer, 0..8, 9).contains("do not fit"));
    assert!(refusal(&other.allocate(8).unwrap(), 0..8, 0).contains("another device"));
    queue.copy(&buffer, 0..8, &buffer, 8).unwrap();
}

#[test]
#[ignore = "needs an AMD GPU"]
fn a_real_gpu_launches() {
    let device = Device::gpu(0).unwrap();
    launches_run_in_order_from_any_thread(&device);
    lds_arguments_follow_the_other_lds(&device);
    queues_copy_and_wait_for_each_other(&device);
    kernels_reach_pinned_memory(&device);
    let listed = Device::gpus().unwrap().remove(0).unwrap();
    assert_eq!(device.properties(), &listed);
    assert!(listed.compute_units > 0 && listed.memory_bytes > 0, "{listed:?}");
}

/// The device that trapped is lost, and the GPU is not.
#[test]
#[ignore = "needs an AMD GPU"]
fn a_real_gpu_traps() {
    let device = Device::gpu(0).unwrap();
    let (spin, flag) = (load(&device).kernel("spin").unwrap(), device.upload(&[1; 4]).unwrap());
    assert_eq!(spin.run(&one_item(), &[(&flag).into()]).unwrap_err().kind(), ErrorKind::Trap);
    lds_arguments_follow_the_other_lds(&Device::gpu(0).unwrap());
}

#[test]
fn each_failure_has_its_kind() {
    let device = Device::emulator("gfx1100").unwrap();
    let spin = load(&device).kernel("spin").unwrap();
    let launch = one_item().with_instruction_limit(1000);
    let kind = |buffer: &Buffer| spin.run(&launch, &[buffer.into()]).unwrap_err().kind();
    assert_eq!(kind(&device.allocate(4).unwrap()), ErrorKind::TimedOut);
    assert_eq!(kind(&device.upload(&[1; 4]).unwrap()), ErrorKind::Trap);
    assert_eq!(kind(&device.allocate(0).unwrap()), ErrorKind::Fault);
    let other = Device::emulator("gfx1100").unwrap();
    assert_eq!(kind(&other.allocate(4).unwrap()), ErrorKind::InvalidInput);
    assert_eq!(device.allocate(u64::MAX).unwrap_err().kind(), ErrorKind::OutOfMemory);
    assert_eq!(Device::gpu(usize::MAX).unwrap_err().kind(), ErrorKind::Unavailable);
}

#[test]
fn bad_requests_say_what_is_there() {
    let device = Device::emulator("gfx1100").unwrap();
    let program = load(&device);
    assert!(
        program.kernel("x").unwrap_err().to_string().ends_with("`accumulate`, `addresses`, `spin`")
    );
    assert!(program.global("fixed").unwrap_err().to_string().ends_with("has `total`"));
    let overrun = program.global("total").unwrap().write(2, &[0; 4]).unwrap_err();
    assert_eq!(overrun.to_string(), "4 bytes at offset 2 do not fit a buffer of 4 bytes");
}

#[test]
fn a_grid_whose_ids_do_not_fit_is_refused() {
    let device = Device::emulator("gfx1201").unwrap();
    let kernel = load(&device).kernel("accumulate").unwrap();
    let error = kernel.run(&Launch::new([1, 70_000, 1], [1; 3]), &[1.into()]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
    assert!(error.to_string().contains("70000 workgroups in Y"), "{error}");
}
