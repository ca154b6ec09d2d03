//! The host's side: buffers, modules, the starting state and the statistics.

use amdgpu_isa::Inst;
use cranelift_amdgpu_emu::{Device, Error, Launch};

use crate::kernel::*;

#[test]
fn buffers_are_checked_for_the_host_too() {
    let mut device = Device::new(gpu("gfx1100"));
    let address = device.upload(&[1, 2, 3]).unwrap();
    let mut two = [0; 2];
    device.read(address + 1, &mut two).unwrap();
    assert_eq!((address % 256, two), (0, [2, 3]));
    assert!(device.read(address + 2, &mut two).is_err());
    assert!(device.free(address + 1).is_err());
    device.free(address).unwrap();
    assert!(device.write(address, &[0]).is_err());
    assert!(matches!(device.allocate(1 << 40), Err(Error::TooLarge(_))));
}

#[test]
fn a_module_is_for_one_gpu_and_has_named_kernels() {
    let object = Kernel::new(gpu("gfx942"), &[]).object();
    assert!(matches!(Device::new(gpu("gfx1100")).load(&object), Err(Error::WrongGpu { .. })));
    let mut device = Device::new(gpu("gfx942"));
    let module = device.load(&object).unwrap();
    let launch = Launch::new([1; 3], [1; 3], &[]);
    assert!(matches!(device.launch(&module, "other", &launch), Err(Error::NoSuchKernel(_))));
    assert!(matches!(device.launch(&module, "test", &launch), Err(Error::Launch(_))));
}

#[test]
fn a_module_is_aligned_to_256_bytes_and_no_better() {
    let mut device = Device::new(gpu("gfx942"));
    for length in [0, 100, 1000, 10_000] {
        let object = Kernel::new(gpu("gfx942"), &vec![store(0); length]).object();
        let module = device.load(&object).unwrap();
        let offset = module.object().symbol("test").unwrap().address;
        assert_eq!((module.symbol_address("test").unwrap() - offset) % 512, 256);
    }
}

#[test]
fn rdna4_refuses_workgroup_ids_beyond_16_bits_in_y_and_z() {
    let run = |name, grid| {
        let mut kernel = Kernel::new(gpu(name), &[]);
        kernel.launch.grid = grid;
        kernel.run().map(|(_, stats)| stats.waves).map_err(|error| error.to_string())
    };
    assert!(run("gfx1201", [1, 65_537, 1]).unwrap_err().contains("65537 workgroups in Y"));
    assert!(run("gfx1201", [1, 1, 65_537]).unwrap_err().contains("65537 workgroups in Z"));
    assert_eq!(run("gfx1201", [1, 65_536, 1]), Ok(65_536));
    assert_eq!(run("gfx1100", [1, 65_537, 1]), Ok(65_537));
}

#[test]
fn garbage_repeats_but_differs_between_lanes_and_seeds() {
    let mut kernel = Kernel::new(gpu("gfx1100"), &[store(5)]).work_items(2);
    let words = kernel.words();
    assert_eq!(kernel.words(), words);
    assert_ne!(words[0], words[1]);
    kernel.launch.garbage_seed = 1;
    assert_ne!(kernel.words()[0], words[0]);
}

#[test]
fn overlapping_loads_save_cycles() {
    let gpu = gpu("gfx1100");
    let stats = |body: &[Inst]| Kernel::new(gpu, body).work_items(64).run().unwrap().1;
    let wait = wait_for_loads(gpu, 0);
    let (serial, overlapped) =
        (stats(&[load(2), wait, load(3), wait]), stats(&[load(2), load(3), wait, wait]));
    assert_eq!((serial.waves, serial.instructions, overlapped.instructions), (2, 16, 16));
    assert_eq!(serial.cycles - overlapped.cycles, 2 * 319);
}
