"""Ordinary Triton kernels, each with a launch on seeded input and numpy's result."""

from . import attention, elementwise, indexed, products, reductions
from .case import CASES, Case, Out, make

__all__ = [
    "CASES",
    "GPUS",
    "Case",
    "Out",
    "attention",
    "elementwise",
    "indexed",
    "make",
    "products",
    "reductions",
]

GPUS = ["gfx942", "gfx950", "gfx1100", "gfx1201"]
