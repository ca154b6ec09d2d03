"""Plugs cranelift-amdgpu into unmodified Triton 3.9.

`install` replaces Triton's code generator for AMD GPUs, and `emulate` gives it a GPU to run on.
Each works without the other.
"""

from ._driver import emulate, measure
from ._stages import FallbackWarning, install, uninstall
from ._tensors import Tensor

__all__ = ["FallbackWarning", "Tensor", "emulate", "install", "measure", "uninstall"]
