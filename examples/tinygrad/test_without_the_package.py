"""The device with only the C library and this folder. python/tests has its other tests."""

import os
import subprocess
import sys
from pathlib import Path

PROGRAM = """
import sys
import clif_device
from tinygrad import Tensor
from tinygrad.device import CompileError

print((Tensor([[1.0, 2.0], [3.0, 4.0]]) @ Tensor([1.0, 10.0])).tolist())
try:
    clif_device.ClifCompiler("gfx1100").compile("leap")
except CompileError:
    print("refused")
print("cranelift_amdgpu" in sys.modules)
"""


def test_the_c_library_is_enough(tmp_path):
    environment = os.environ | {"DEV": "CLIF::gfx1100", "PYTHONPATH": str(Path(__file__).parent)}
    command = [sys.executable, "-c", PROGRAM]
    printed = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert printed.splitlines() == ["[21.0, 43.0]", "refused", "False"]
