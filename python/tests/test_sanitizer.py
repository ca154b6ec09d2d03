"""The sanitizer on Triton kernels: each mistake is found at its lines, and its twin passes."""

import inspect

import numpy as np
import pytest
import triton
import triton.language as tl
from triton.experimental import gluon
from triton.experimental.gluon import language as gl

import cranelift_amdgpu as amdgpu
from cranelift_amdgpu.triton import Tensor, emulate, install


@triton.jit
def summed_without_atomics(out, mended: tl.constexpr):
    if mended:
        tl.atomic_add(out, 1)
    else:
        total = tl.load(out)  # here
        tl.store(out, total + 1)  # here


@triton.jit
def narrow_scope(out, mended: tl.constexpr):
    tl.atomic_add(out, 1, scope="gpu" if mended else "cta")  # here


@triton.jit
def reversed_in_place(out, mended: tl.constexpr):
    at = tl.arange(0, 256)
    own = out + tl.program_id(0) * 256
    values = tl.load(own + 255 - at)  # here
    if mended:
        tl.debug_barrier()
    tl.store(own + at, values)  # here


@triton.jit
def relaxed_lock(out, mended: tl.constexpr):
    while tl.atomic_cas(out, 0, 1, sem="acquire" if mended else "relaxed") == 1:
        pass
    at = 256 + tl.arange(0, 256)
    tl.store(out + at, tl.load(out + at) + 1)  # here
    tl.debug_barrier()
    tl.atomic_xchg(out, 0, sem="release" if mended else "relaxed")


@triton.jit
def accumulated_into_empty(out, mended: tl.constexpr):
    own = out + tl.program_id(0) * 256 + tl.arange(0, 256)
    total = 0 if mended else tl.load(own)  # here
    tl.store(own, total + 1)  # here


@triton.jit
def barrier_behind_a_counter(out, mended: tl.constexpr):
    # Each wave reads the counter for itself, and only the first has yet to see it change.
    own = out + tl.program_id(0) * 256
    is_first = tl.load(own, volatile=True) % 256 == 0
    if mended:
        tl.debug_barrier()
    if is_first:
        tl.store(own, 1)
        tl.debug_barrier()  # here
    tl.store(own + 128 + tl.arange(0, 128), 1000)


ITEMS = gl.constexpr(gl.BlockedLayout([1], [64], [4], [0]))
TILE = gl.constexpr(gl.SwizzledSharedLayout(1, 1, 1, [0]))


@gluon.jit
def half_written_tile(out, mended: gl.constexpr):
    at = gl.arange(0, 256, ITEMS)
    tiles = gl.allocate_shared_memory(gl.int32, [2, 256], TILE)
    tiles.index(gl.program_id(0)).store(at)
    values = tiles.index(gl.program_id(0) if mended else 0).load(ITEMS)  # here
    gl.store(out + gl.program_id(0) * 256 + at, values)  # here


@gluon.jit
def tile_past_the_last(out, mended: gl.constexpr):
    at = gl.arange(0, 256, ITEMS)
    tiles = gl.allocate_shared_memory(gl.int32, [2, 256], TILE)
    tile = tiles.index(gl.program_id(0) + (0 if mended else 1))
    tile.store(at)  # here
    gl.store(out + gl.program_id(0) * 256 + at, tile.load(ITEMS))


@gluon.jit
def scattered_to_one_place(out, mended: gl.constexpr):
    at = gl.arange(0, 256, ITEMS)
    tile = gl.allocate_shared_memory(gl.int32, [256], TILE, at)
    tile.scatter(at, 255 - at if mended else at // 2, 0)  # here
    gl.store(out + gl.program_id(0) * 256 + at, tile.load(ITEMS))


@gluon.jit
def scattered_across_waves(out, mended: gl.constexpr):
    at = gl.arange(0, 256, ITEMS)
    tile = gl.allocate_shared_memory(gl.int32, [256], TILE, at)
    tile.scatter(at + 1000, at if mended else at % 64, 0)  # here
    gl.store(out + gl.program_id(0) * 256 + at, tile.load(ITEMS))


@pytest.mark.parametrize("skip_o3", [False, True])
@pytest.mark.parametrize(
    ("kernel", "summary"),
    [
        (summed_without_atomics, "race: "),
        (narrow_scope, "race: "),
        (reversed_in_place, "race: "),
        (relaxed_lock, "race: "),
        (accumulated_into_empty, "uninitialised"),
        (barrier_behind_a_counter, "divergent barrier"),
        (half_written_tile, "uninitialised"),
        (tile_past_the_last, "LDS"),
        (scattered_to_one_place, "two lanes write different values"),
        (scattered_across_waves, "race: nothing orders two accesses to byte .* of LDS"),
    ],
)
def test_a_mistake_is_found_at_its_lines(kernel, summary, skip_o3, fresh_triton):
    def launch(mended):
        is_empty = kernel is accumulated_into_empty
        kernel[(2,)](Tensor(np.arange(512, dtype=np.int32), uninitialised=is_empty), mended)

    emulate("gfx942" if skip_o3 or kernel.is_gluon() else "gfx1100", sanitize=True)
    install(strict=True, skip_o3=skip_o3, sanitize=True)
    with pytest.raises(amdgpu.FaultError, match=summary) as raised:
        launch(mended=False)
    lines, first = inspect.getsourcelines(kernel.fn)
    for number, line in enumerate(lines, first):
        assert "# here" not in line or f"{__file__}:{number}:" in str(raised.value)
    launch(mended=True)


def test_arguments_that_are_noalias_must_not_overlap():
    text = """define amdgpu_kernel void @k(ptr addrspace(1) noalias %to, ptr addrspace(1) %from) {
      %value = load i32, ptr addrspace(1) %from
      %next = add i32 %value, 1
      store i32 %next, ptr addrspace(1) %to
      ret void
    }"""
    code = amdgpu.Compiler("gfx1100", sanitize=True).compile_llvm(text)
    program, numbers = amdgpu.Program(amdgpu.Device("gfx1100"), code), np.zeros(2, np.int32)
    program.launch("k", 1, 1, [numbers[1:], numbers], sanitize=True)
    report = r"`to` is noalias, but argument `from`.*\n  read at <input>:2,.*\n  write at <input>:4"
    with pytest.raises(amdgpu.FaultError, match=report):
        program.launch("k", 1, 1, [numbers, numbers], sanitize=True)
