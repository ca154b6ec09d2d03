"""Compiling and launching, without a framework."""

import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cranelift_amdgpu as amdgpu
from cranelift_amdgpu import Buffer, Compiler, Device, Lds, Program

SAXPY = (Path(__file__).parents[2] / "examples/saxpy.clif").read_text()

KERNELS = """
@step = addrspace(1) global i32 0

define amdgpu_kernel void @store_then_load(ptr addrspace(1) %to, ptr addrspace(1) %from) {
  store i32 5, ptr addrspace(1) %to
  %value = load i32, ptr addrspace(1) %from
  %next = getelementptr i32, ptr addrspace(1) %to, i32 1
  store i32 %value, ptr addrspace(1) %next
  ret void
}

define amdgpu_kernel void @through_lds(ptr addrspace(1) %out, ptr addrspace(3) %shared) {
  %step = load i32, ptr addrspace(1) @step
  store volatile i32 %step, ptr addrspace(3) %shared
  %value = load volatile i32, ptr addrspace(3) %shared
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @traps() {
  call void @llvm.trap()
  unreachable
}
"""


@pytest.fixture
def device():
    return Device("gfx1100")


@pytest.fixture
def program(device):
    return Program(device, Compiler(device.target).compile_llvm(KERNELS))


@pytest.fixture
def saxpy(device):
    program = Program(device, Compiler(device.target).compile_clif(SAXPY))

    def launch(count, x, y, **options):
        return program.launch("saxpy", 2, 64, [np.uint32(count), np.float32(2), x, y], **options)

    return launch


def floats(count):
    return np.arange(count, dtype=np.float32)


def test_a_code_object_has_bytes_and_resources():
    code = Compiler("gfx942").compile_clif(SAXPY)
    (kernel,) = code.kernels
    assert (kernel.name, kernel.lds_bytes, kernel.scratch_bytes) == ("saxpy", 0, 0)
    assert min(kernel.sgprs, kernel.vgprs, kernel.code_bytes, kernel.occupancy) > 0
    assert "s_endpgm" in amdgpu.disassemble(bytes(code))
    assert amdgpu.check(bytes(code)) == []


def test_check_finds_a_missing_wait():
    code = bytes(Compiler("gfx942").compile_clif(SAXPY))
    wait_for_scalar_loads, no_op = bytes.fromhex("7fc08cbf"), bytes.fromhex("000080bf")
    assert amdgpu.check(code.replace(wait_for_scalar_loads, no_op))


@pytest.mark.parametrize(
    "option", [{"optimise": False}, {"pcie_atomics": True}, {"device_memory_atomics": True}]
)
def test_options_reach_the_compiler(option):
    text = """define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {
      %twice = add i32 %n, %n
      %same = sub i32 %twice, %n
      atomicrmw or ptr addrspace(1) %p, i32 %same syncscope("agent") monotonic, !amdgpu.no.remote.memory !0
      atomicrmw fadd ptr addrspace(1) %p, float 1.0 monotonic
      ret void
    }
    !0 = !{}"""  # noqa: E501
    default = bytes(Compiler("gfx1100").compile_llvm(text))
    assert bytes(Compiler("gfx1100", **option).compile_llvm(text)) != default


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        (amdgpu.BadInputError, "leap"),
        (amdgpu.UnsupportedError, "indirectbr ptr %p, []"),
        (amdgpu.OverLimitError, "store volatile i8 0, ptr addrspace(3) @huge"),
    ],
)
def test_a_compile_error_has_a_kind(kind, body):
    text = f"""@huge = addrspace(3) global [100000 x i8] poison
        define amdgpu_kernel void @k(ptr %p) {{\n{body}\nret void\n}}"""
    with pytest.raises(kind) as raised:
        Compiler("gfx1100").compile_llvm(text)
    assert type(pickle.loads(pickle.dumps(raised.value))) is kind


def test_a_compile_error_names_its_place():
    with pytest.raises(amdgpu.Error, match=":2:3: "):
        Compiler("gfx1100").compile_llvm("define amdgpu_kernel void @k() {\r\n  leap\r\n}")


def test_unknown_devices_are_refused():
    with pytest.raises(amdgpu.Error, match="gfx1"):
        Compiler("gfx1")
    with pytest.raises(amdgpu.BadInputError, match="gfx1"):
        Device("gfx1")
    with pytest.raises(amdgpu.UnavailableError):
        Device(1000)


def test_threads_share_a_compiler():
    compiler = Compiler("gfx1100")
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda text: bytes(compiler.compile_llvm(text)), [KERNELS] * 16)
        assert len(set(results)) == 1


def test_a_module_on_several_threads_gives_the_same_bytes():
    alone, spread = (Compiler("gfx1100", threads=n).compile_llvm(KERNELS) for n in (1, 3))
    assert bytes(spread) == bytes(alone)


def test_compiling_releases_the_gil():
    compiler, gate, ran = Compiler("gfx1100"), threading.Event(), []
    thread = threading.Thread(target=lambda: ran.append(gate.wait()))
    interval = sys.getswitchinterval()
    # Now the other thread runs only if this one gives the GIL up.
    sys.setswitchinterval(1000)
    try:
        thread.start()
        gate.set()
        assert any(compiler.compile_clif(SAXPY) and ran for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_arrays_are_updated(saxpy):
    x, y = floats(100), floats(100)
    stats = saxpy(100, x, y)
    assert_array_equal(y, 3 * x)
    assert stats.cycles > stats.instructions > 0
    assert stats.throughput_cycles is None
    assert saxpy(100, x, y, throughput_model=True).throughput_cycles > 0


def test_views_and_empty_arrays(saxpy):
    whole = floats(10)
    saxpy(3, whole[1:4], whole[5:8])
    saxpy(0, whole[:0], floats(0))
    assert_array_equal(whole, [0, 1, 2, 3, 4, 7, 10, 13, 8, 9])


def test_overlapping_arrays_alias(program):
    whole = np.zeros(4, np.int32)
    program.launch("store_then_load", 1, 1, [whole[1:], whole[1:2]])
    assert_array_equal(whole, [0, 5, 5, 0])


def test_a_read_only_array_is_only_read(saxpy):
    x, y = np.frombuffer(floats(4).tobytes(), np.float32), floats(4)
    saxpy(4, x, y)
    with pytest.raises(amdgpu.FaultError, match="read-only"):
        saxpy(4, y, x)
    assert_array_equal([x, y], [floats(4), 3 * floats(4)])


def test_buffers_variables_and_lds(device, program):
    out = Buffer(device, 8)
    program.variable("step").write(0, np.int32(7).tobytes())
    program.launch("through_lds", (1, 1), [1], [np.uint64(out.address + 4), Lds(4)])
    device.wait()
    assert np.frombuffer(out.read(0, out.size), np.int32).tolist() == [0, 7]
    for offset, size in (5, 4), (0, 2**62):
        with pytest.raises(amdgpu.BadInputError):
            out.read(offset, size)


def test_a_failed_launch_has_a_kind(device, program, saxpy):
    with pytest.raises(amdgpu.TrapError):
        program.launch("traps", 1, 1, [])
    with pytest.raises(amdgpu.FaultError, match="lane 4"):
        saxpy(5, floats(4), floats(5))
    with pytest.raises(amdgpu.TimedOutError):
        saxpy(4, floats(4), floats(4), instruction_limit=3)
    with pytest.raises(amdgpu.OutOfMemoryError):
        Buffer(device, 2**60)


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        (7, "argument 3 has the type `int`"),
        (np.int8(7), "bytes"),
        (np.array([None]), "`object`"),
        (np.zeros(4, ">f4"), ">f4"),
        (Buffer(Device("gfx1100"), 16), "another device"),
    ],
)
def test_wrong_arguments_are_refused(saxpy, argument, cause):
    with pytest.raises(amdgpu.BadInputError, match=cause):
        saxpy(4, floats(4), argument)


@pytest.mark.parametrize("grid", [0, -1, 2**32, (), (1, 1, 1, 1)])
def test_wrong_grids_are_refused(program, grid):
    with pytest.raises(amdgpu.BadInputError, match="sizes"):
        program.launch("traps", grid, 1, [])
