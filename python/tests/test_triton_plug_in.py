"""The hook and the driver."""

import warnings
from pathlib import Path

import numpy as np
import pytest
import triton
import triton.language as tl
from numpy.testing import assert_array_equal
from triton import knobs
from triton.backends.compiler import GPUTarget
from triton.runtime.cache import get_override_manager
from triton.tools.tensor_descriptor import TensorDescriptor

import cranelift_amdgpu as amdgpu
from cranelift_amdgpu.triton import FallbackWarning, Tensor, emulate, install, measure, uninstall


@triton.jit
def scale(x, y, factor, block: tl.constexpr):
    at = tl.program_id(0) * block + tl.arange(0, block)
    tl.store(y + at, tl.load(x + at) * factor + 1)


@triton.jit
def refused(y, block: tl.constexpr):
    at = tl.program_id(1) * block + tl.arange(0, block)
    # A directive is no instruction of ours.
    text: tl.constexpr = ".rept 1\nv_add_nc_u32 $0, 1, $1\n.endr"
    tl.store(y + at, tl.inline_asm_elementwise(text, "=v,v", [at], tl.int32, True, 1))


@pytest.fixture(autouse=True)
def emulator(fresh_triton):
    emulate("gfx1201")
    install(strict=True)
    for kernel in scale, refused:
        kernel.device_caches.clear()


def floats(count):
    return np.arange(count, dtype=np.float32)


def run_scale():
    x, y = floats(64), floats(64)
    compiled = scale[(1,)](Tensor(x), Tensor(y), 2.0, 64)
    assert_array_equal(y, 2 * x + 1)
    return compiled


def run_refused(block=64):
    y = np.zeros(2 * block, np.int32)
    compiled = refused[(1, 2, 2)](Tensor(y), block)
    assert_array_equal(y, np.arange(2 * block) + 1)
    return compiled


def test_each_setting_has_its_own_place_in_the_caches():
    ours = run_scale()
    assert ours.metadata.code_generator == "cranelift-amdgpu"
    install(strict=True, assembly=True)
    assert run_scale().asm["amdgcn"] == amdgpu.disassemble(ours.asm["hsaco"])
    install(strict=True, skip_o3=True)
    assert run_scale().asm["llir"] != ours.asm["llir"]
    uninstall()
    tritons = run_scale()
    assert tritons.asm["llir"] == ours.asm["llir"]
    assert tritons.asm["hsaco"] != ours.asm["hsaco"]
    install(strict=True)
    assert run_scale() is ours


def test_a_refusal_falls_back_with_one_warning():
    install()
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert run_refused(64).metadata.code_generator == "llvm"
        run_refused(128)
    (warning,) = (each for each in caught if each.category is FallbackWarning)
    assert "assembly" in str(warning.message)
    install(strict=True)
    with pytest.raises(amdgpu.UnsupportedError, match="assembly"):
        run_refused(64)


def test_a_fallback_makes_up_for_the_skipped_optimiser():
    install(skip_o3=True)
    with pytest.warns(FallbackWarning):
        fallen_back = run_refused()
    uninstall()
    assert fallen_back.asm["hsaco"] == run_refused().asm["hsaco"]


def test_an_unknown_gpu_falls_back():
    install()
    signature = {"x": "*fp32", "y": "*fp32", "factor": "fp32", "block": "constexpr"}
    source = triton.compiler.ASTSource(scale, signature, {"block": 64})
    with pytest.warns(FallbackWarning, match="gfx908"):
        triton.compile(source, GPUTarget("hip", "gfx908", 64))


def test_an_earlier_hook_is_kept():
    seen = []

    def earlier(*arguments):
        seen.append(len(arguments))
        return "key", "hash"

    knobs.runtime.add_stages_inspection_hook = earlier
    install()
    install()
    run_scale()
    assert seen.count(5) == 1
    assert knobs.runtime.add_stages_inspection_hook()[0].startswith("key")
    uninstall()
    assert knobs.runtime.add_stages_inspection_hook is earlier


def test_overridden_assembly_is_assembled(tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_OVERRIDE_DIR", str(tmp_path))
    folder = Path(get_override_manager(run_scale().src.hash()).cache_dir)
    uninstall()
    tritons = run_scale()
    folder.mkdir()
    (folder / "scale.amdgcn").write_text(tritons.asm["amdgcn"])
    monkeypatch.setenv("TRITON_KERNEL_OVERRIDE", "1")
    install()
    assert run_scale().asm["hsaco"] == tritons.asm["hsaco"]


@pytest.mark.parametrize("fuse", [False, True])
def test_fusion_follows_tritons_option(fuse):
    x, y = np.full(64, 1 + 2**-13, np.float32), floats(64)
    scale[(1,)](Tensor(x), Tensor(y), -(1 - 2**-13), 64, enable_fp_fusion=fuse)
    assert y[0] == (2**-26 if fuse else 0)


def test_the_emulated_gpu_can_change():
    for gpu in "gfx942", "gfx1100":
        emulate(gpu)
        assert run_scale().metadata.target.arch == gpu


def test_views_alias_and_reach_their_whole_array():
    @triton.jit
    def kernel(first, second):
        tl.store(first, 7.0)
        tl.store(second, tl.load(second - 2) + tl.load(first - 1))

    whole = floats(6)
    kernel[(1,)](Tensor(whole[2:3]), Tensor(whole[4:]))
    assert_array_equal(whole, [0, 1, 7, 3, 8, 5])


def test_numbers_tuples_and_none():
    @triton.jit
    def kernel(out, pair, nothing, flag, half: tl.float16, brain: tl.bfloat16, double: tl.float64):
        tl.static_assert(nothing is None)
        values = pair[0], pair[1][0], pair[1][1], flag, half, brain, double
        for index in tl.static_range(7):
            tl.store(out + index, values[index])

    out = np.zeros(7)
    kernel[(1,)](Tensor(out), (-3, (2**40, 1)), None, True, 0.5, -1.5, 0.1)
    assert out.tolist() == [-3, 2**40, 1, 1, 0.5, -1.5, 0.1]


@pytest.mark.parametrize("generator", ["llvm", "ours", "ours without O3"])
def test_a_kernel_prints(capfd, generator):
    install(strict=True, skip_o3="O3" in generator)
    if generator == "llvm":
        uninstall()

    @triton.jit
    def kernel(x):
        tl.device_print("value", tl.load(x))

    kernel[(1,)](Tensor(np.array([41], np.int32)), num_warps=1)
    assert "value: 41" in capfd.readouterr().out


def test_a_tensor_descriptor():
    @triton.jit
    def kernel(descriptor):
        descriptor.store([4, 0], descriptor.load([0, 0]))

    x = floats(64).reshape(8, 8)
    kernel[(1,)](TensorDescriptor.from_tensor(Tensor(x), [4, 8]))
    assert_array_equal(x[4:].ravel(), floats(32))


def test_an_empty_grid_runs_nothing():
    assert measure(lambda: scale[(0,)](Tensor(floats(0)), Tensor(floats(0)), 2.0, 64)) == []


def test_an_access_past_a_tensor_faults():
    with pytest.raises(amdgpu.FaultError, match="252-byte buffer"):
        scale[(1,)](Tensor(floats(63)), Tensor(floats(64)), 2.0, 64)


def test_a_narrow_atomic_may_end_a_tensor():
    @triton.jit
    def kernel(x):
        tl.atomic_add(x + 2, 1.5)

    x = np.ones(3, np.float16)
    kernel[(2,)](Tensor(x))
    assert x.tolist() == [1, 1, 4]


def test_autotuning_picks_the_least_modelled_time():
    configs = [triton.Config({"block": block}) for block in (2, 1024, 8)]
    tuned = triton.autotune(configs, key=[], restore_value=["y"])(scale)
    y = floats(1024)
    tuned[lambda meta: (1024 // meta["block"],)](Tensor(y), Tensor(y), 2.0)
    assert tuned.best_config is configs[1]
    assert_array_equal(y, 2 * floats(1024) + 1)


@pytest.mark.full
def test_torch_tensors():
    import torch

    whole = torch.arange(200.0)
    expected = torch.cat([whole[:101], 2 * whole[3:67] + 1, whole[165:]])
    scale[(1,)](whole[3:], triton.reinterpret(whole[101:].view(torch.int32), tl.float32), 2.0, 64)
    assert torch.equal(whole, expected)
    with pytest.raises(amdgpu.BadInputError, match="CPU tensor"):
        scale[(1,)](whole.to("meta"), whole, 2.0, 64)
