"""Each kernel against numpy, with our code and with Triton's own."""

import pytest

import cranelift_amdgpu as amdgpu
from cranelift_amdgpu.triton import Tensor, emulate, install, uninstall
from triton_kernels import CASES, GPUS, make

pytestmark = pytest.mark.usefixtures("fresh_triton")

# Triton takes many seconds over each of these.
SLOW = ("large", "huge", "causal")


def cases(share):
    """Without --full, one GPU in turn for every `share`th quick kernel."""
    for number, name in enumerate(sorted(CASES)):
        chosen = number % share == 0 and not any(word in name for word in SLOW)
        for gpu in GPUS:
            quick = chosen and gpu == GPUS[number // share % len(GPUS)]
            yield pytest.param(name, gpu, marks=[] if quick else [pytest.mark.full])


def run(name, gpu):
    emulate(gpu)
    compiled = make(name, gpu).run(Tensor)
    return compiled, amdgpu.check(compiled.asm["hsaco"])


@pytest.mark.parametrize(("name", "gpu"), list(cases(1)))
def test_both_code_generators(name, gpu):
    install(strict=True)
    ours, findings = run(name, gpu)
    assert findings == []
    uninstall()
    tritons, findings = run(name, gpu)
    # Triton 3.9's LLVM does not yet avoid this erratum of RDNA3.
    assert [finding for finding in findings if "sources of the same parity" not in finding] == []
    assert ours.asm["llir"] == tritons.asm["llir"]
    assert ours.asm["hsaco"] != tritons.asm["hsaco"]


@pytest.mark.parametrize(("name", "gpu"), list(cases(3)))
def test_without_o3(name, gpu):
    install(strict=True, skip_o3=True)
    _, findings = run(name, gpu)
    assert findings == []
