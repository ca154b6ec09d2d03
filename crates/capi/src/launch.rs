//! Devices, their memory, and launches.

use std::ffi::{CString, c_char, c_void};
use std::time::Duration;

use cranelift_amdgpu::Target;
use cranelift_amdgpu_runtime::{Arg, Buffer, Device, Launch, Program};

use crate::error::{ClifAmdgpuError, Result, guard};
use crate::pointers::{c_string, free, give, growable, output_bytes, shared, slice, string};

/// A GPU, real or emulated. It does its work in order: a copy sees every launch before it.
pub struct ClifAmdgpuDevice {
    device: Device,
    target: CString,
}

/// A code object that is loaded on a device.
pub struct ClifAmdgpuProgram(Program);

/// Device memory.
pub struct ClifAmdgpuBuffer(Buffer);

/// A launch's shape and limits. It never grows: `ClifAmdgpuLaunchOptions` does.
#[repr(C)]
pub struct ClifAmdgpuLaunch {
    /// Workgroups in each dimension.
    pub grid: [u32; 3],
    /// Work-items of a workgroup in each dimension.
    pub block: [u32; 3],
    /// LDS for each workgroup, after the kernel's static variables.
    pub dynamic_lds_bytes: u32,
    /// On a GPU, how long to wait for the kernel. 0 is for ever.
    pub timeout_milliseconds: u32,
}

/// More settings of a launch. Later versions may add fields at the end, where 0 is the default, so
/// start with `ClifAmdgpuLaunchOptions options = {.struct_size = sizeof options};`.
#[repr(C)]
pub struct ClifAmdgpuLaunchOptions {
    /// The caller's `sizeof(ClifAmdgpuLaunchOptions)`.
    pub struct_size: usize,
    /// On the emulator, how many instructions the launch may issue over all its waves.
    pub instruction_limit: u64,
}

/// An argument of a kernel. A buffer is passed as its `uint64_t` address. It never grows.
#[repr(C)]
pub struct ClifAmdgpuArgument {
    /// The value's bytes. Null asks for `size` bytes of LDS, for an argument that points to LDS.
    pub value: *const c_void,
    /// The value's size, which must be the one that the kernel declares.
    pub size: usize,
}

unsafe fn give_device(out: *mut *mut ClifAmdgpuDevice, device: Device) -> Result {
    unsafe { give(out, ClifAmdgpuDevice { target: c_string(&device.target()), device }) }
}

/// Opens an emulator of a target such as "gfx1100", which checks kernels as it runs them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_device_emulator(
    target: *const c_char,
    out: *mut *mut ClifAmdgpuDevice,
) -> *mut ClifAmdgpuError {
    guard(|| unsafe {
        // An unknown GPU is the same kind of error here as for a compiler.
        let target: Target = string(target, "target")?.parse()?;
        give_device(out, Device::emulator(&target.to_string())?)
    })
}

/// Opens this machine's GPU number `index`, from 0, through ROCm's libhsa-runtime64.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_device_gpu(
    index: usize,
    out: *mut *mut ClifAmdgpuDevice,
) -> *mut ClifAmdgpuError {
    guard(|| unsafe { give_device(out, Device::gpu(index)?) })
}

/// The target to compile for. It lives as long as the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_device_target(
    device: *const ClifAmdgpuDevice,
) -> *const c_char {
    unsafe { device.as_ref() }.map_or(std::ptr::null(), |device| device.target.as_ptr())
}

/// Waits for every kernel that has been launched.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_device_wait(
    device: *const ClifAmdgpuDevice,
) -> *mut ClifAmdgpuError {
    guard(|| unsafe { Ok(shared(device, "device")?.device.wait()?) })
}

/// Frees a device. It closes once its programs and buffers are freed too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_device_free(device: *mut ClifAmdgpuDevice) {
    unsafe { free(device) }
}

/// Allocates `size` zeroed bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_buffer_new(
    device: *const ClifAmdgpuDevice,
    size: u64,
    out: *mut *mut ClifAmdgpuBuffer,
) -> *mut ClifAmdgpuError {
    guard(|| unsafe {
        give(out, ClifAmdgpuBuffer(shared(device, "device")?.device.allocate(size)?))
    })
}

/// Its address on the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_buffer_address(buffer: *const ClifAmdgpuBuffer) -> u64 {
    unsafe { buffer.as_ref() }.map_or(0, |buffer| buffer.0.address())
}

/// Its size in bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_buffer_size(buffer: *const ClifAmdgpuBuffer) -> u64 {
    unsafe { buffer.as_ref() }.map_or(0, |buffer| buffer.0.size())
}

/// Copies `size` bytes into the buffer, from `offset` on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_buffer_write(
    buffer: *const ClifAmdgpuBuffer,
    offset: u64,
    bytes: *const c_void,
    size: usize,
) -> *mut ClifAmdgpuError {
    guard(|| unsafe {
        Ok(shared(buffer, "buffer")?.0.write(offset, slice(bytes.cast(), size, "bytes")?)?)
    })
}

/// Copies `size` bytes out of the buffer, from `offset` on. If that fails, they are zeroed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_buffer_read(
    buffer: *const ClifAmdgpuBuffer,
    offset: u64,
    bytes: *mut c_void,
    size: usize,
) -> *mut ClifAmdgpuError {
    guard(|| unsafe {
        Ok(shared(buffer, "buffer")?.0.read(offset, output_bytes(bytes.cast(), size, "bytes")?)?)
    })
}

/// Frees a buffer, after any kernel that is running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_buffer_free(buffer: *mut ClifAmdgpuBuffer) {
    unsafe { free(buffer) }
}

/// Loads the `size` bytes of a code object from any compiler. They are copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_program_load(
    device: *const ClifAmdgpuDevice,
    bytes: *const u8,
    size: usize,
    out: *mut *mut ClifAmdgpuProgram,
) -> *mut ClifAmdgpuError {
    guard(|| unsafe {
        let program = shared(device, "device")?.device.load(slice(bytes, size, "bytes")?)?;
        give(out, ClifAmdgpuProgram(program))
    })
}

/// Gives the memory of a device global as a buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_program_global(
    program: *const ClifAmdgpuProgram,
    name: *const c_char,
    out: *mut *mut ClifAmdgpuBuffer,
) -> *mut ClifAmdgpuError {
    guard(|| unsafe {
        give(out, ClifAmdgpuBuffer(shared(program, "program")?.0.global(string(name, "name")?)?))
    })
}

/// Launches a kernel without waiting. A fault is reported here, or by the next wait or copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_program_launch(
    program: *const ClifAmdgpuProgram,
    kernel: *const c_char,
    launch: *const ClifAmdgpuLaunch,
    arguments: *const ClifAmdgpuArgument,
    argument_count: usize,
) -> *mut ClifAmdgpuError {
    let options = std::ptr::null();
    unsafe {
        clif_amdgpu_program_launch_with(program, kernel, launch, options, arguments, argument_count)
    }
}

/// Like `clif_amdgpu_program_launch`, with options, which may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_program_launch_with(
    program: *const ClifAmdgpuProgram,
    kernel: *const c_char,
    launch: *const ClifAmdgpuLaunch,
    options: *const ClifAmdgpuLaunchOptions,
    arguments: *const ClifAmdgpuArgument,
    argument_count: usize,
) -> *mut ClifAmdgpuError {
    guard(|| unsafe {
        let kernel = shared(program, "program")?.0.kernel(string(kernel, "kernel")?)?;
        let asked = shared(launch, "launch")?;
        let mut launch =
            Launch::new(asked.grid, asked.block).with_dynamic_lds(asked.dynamic_lds_bytes);
        if asked.timeout_milliseconds != 0 {
            launch = launch.with_timeout(Duration::from_millis(asked.timeout_milliseconds.into()));
        }
        let options = growable(options, "options")?;
        if options.instruction_limit != 0 {
            launch = launch.with_instruction_limit(options.instruction_limit);
        }
        let too_much = |_| ClifAmdgpuError::bad_input("an argument asks for 4 GiB of LDS or more");
        let mut values = Vec::new();
        for &ClifAmdgpuArgument { value, size } in slice(arguments, argument_count, "arguments")? {
            values.push(match value.is_null() {
                true => Arg::lds(size.try_into().map_err(too_much)?),
                false => Arg::bytes(slice(value.cast(), size, "value")?),
            });
        }
        Ok(kernel.start(&launch, &values)?)
    })
}

/// Frees a program, after any kernel that is running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clif_amdgpu_program_free(program: *mut ClifAmdgpuProgram) {
    unsafe { free(program) }
}
