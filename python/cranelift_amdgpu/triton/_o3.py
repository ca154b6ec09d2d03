"""Skips LLVM's optimiser, which Triton calls in the middle of its `llir` stage."""

import functools
import re
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from triton._C.libtriton import llvm


class Skipped:
    """The optimiser's run for one kernel, kept in case LLVM has to compile it after all."""

    def __init__(self) -> None:
        self.module: Any = None
        self.optimise: Callable[[], object] = lambda: None
        self.text = ""

    def run(self, stage: Callable[[], str]) -> str:
        wrap_optimiser()
        token = skipping.set(self)
        try:
            self.text = stage()
        finally:
            skipping.reset(token)
        return self.text

    def make_up_for(self, text: str) -> str:
        """The stage's result as it would have been, unless the user has overridden it."""
        if self.module is None or text != self.text:
            return text
        self.optimise()
        # Triton removes these after optimising, because RDNA4 packs two of the IDs together.
        return re.sub(r' "amdgpu-no-workgroup-id-[xyz]"', "", str(self.module))


# Other threads and other back ends must still get the optimiser.
skipping: ContextVar[Skipped | None] = ContextVar("skipping", default=None)


@functools.cache
def wrap_optimiser() -> None:
    original = llvm.optimize_module

    def optimize_module(module: Any, *arguments: Any, **options: Any) -> None:
        optimise = functools.partial(original, module, *arguments, **options)
        if skipped := skipping.get():
            skipped.module, skipped.optimise = module, optimise
        else:
            optimise()

    llvm.optimize_module = optimize_module
