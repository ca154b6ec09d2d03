"""The sanitizer on Triton kernels: each mistake is found at its lines, and its twin passes."""

import inspect

import numpy as np
import pytest
import triton
import triton.language as tl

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


@pytest.mark.parametrize("skip_o3", [False, True])
@pytest.mark.parametrize(
    "kernel", [summed_without_atomics, narrow_scope, reversed_in_place, relaxed_lock]
)
def test_a_mistake_is_found_at_its_lines(kernel, skip_o3, fresh_triton):
    emulate("gfx942" if skip_o3 else "gfx1100", sanitize=True)
    install(strict=True, skip_o3=skip_o3, sanitize=True)
    with pytest.raises(amdgpu.FaultError, match="race: ") as raised:
        kernel[(2,)](Tensor(np.arange(512, dtype=np.int32)), False)
    lines, first = inspect.getsourcelines(kernel.fn)
    for number, line in enumerate(lines, first):
        assert "# here" not in line or f"{__file__}:{number}:" in str(raised.value)
    kernel[(2,)](Tensor(np.arange(512, dtype=np.int32)), True)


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
