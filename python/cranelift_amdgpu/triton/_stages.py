"""The hook that replaces Triton's `amdgcn` and `hsaco` stages."""

import functools
import hashlib
import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from triton import knobs

from .. import _native
from .._errors import Error
from .._native import CodeObject, Compiler, disassemble
from . import _o3

Metadata: TypeAlias = dict[str, Any]
Stages: TypeAlias = dict[str, Callable[[Any, Metadata], Any]]

NO_ASSEMBLY = "; cranelift-amdgpu writes assembly only after install(assembly=True).\n"


class FallbackWarning(UserWarning):
    """cranelift-amdgpu refused a kernel, and LLVM compiled it."""


def install(
    *,
    strict: bool = False,
    skip_o3: bool = False,
    assembly: bool = False,
    source_lines: bool = False,
    sanitize: bool = False,
) -> None:
    """Has Triton compile for AMD GPUs with cranelift-amdgpu from now on.

    LLVM compiles what is refused, with a `FallbackWarning`, unless `strict` asks for the error.
    `skip_o3` also leaves out LLVM's optimiser: compiling is faster, and the code may be slower.
    `assembly` fills a kernel's `asm["amdgcn"]`, which adds about a third to our time.
    `source_lines` writes line tables, and `sanitize` compiles for the emulator's sanitizer.
    """
    uninstall()
    earlier = knobs.runtime.add_stages_inspection_hook
    settings = Settings(strict, skip_o3, assembly, source_lines, sanitize)
    knobs.runtime.add_stages_inspection_hook = Hook(settings, earlier)


def uninstall() -> None:
    """Gives Triton its own code generator back."""
    hook = knobs.runtime.add_stages_inspection_hook
    if isinstance(hook, Hook):
        knobs.runtime.add_stages_inspection_hook = hook.earlier


@functools.cache
def build_digest() -> str:
    """Unlike the version, this tells two builds from git apart."""
    digest = hashlib.sha256()
    for path in _native.__file__, __file__, _o3.__file__:
        digest.update(Path(path).read_bytes())
    return digest.hexdigest()


class Settings(NamedTuple):
    strict: bool
    skip_o3: bool
    assembly: bool
    source_lines: bool
    sanitize: bool


class Hook:
    def __init__(self, settings: Settings, earlier: Callable[..., Any] | None) -> None:
        self.settings, self.earlier = settings, earlier
        # `strict` is in the key because a cached fallback would hide a refusal.
        self.key = f"cranelift-amdgpu-{build_digest()}-{settings}"
        self.compiler = functools.cache(
            functools.partial(
                Compiler, source_lines=settings.source_lines, sanitize=settings.sanitize
            )
        )
        self.warned: set[str] = set()

    def __call__(self, *arguments: Any) -> tuple[str, str] | None:
        """With no arguments, returns the keys for Triton's caches on disk and in memory."""
        if not arguments:
            on_disk, in_memory = self.earlier() if self.earlier else ("", "")
            return f"{on_disk}{self.key}", f"{in_memory}{self.key}"
        if self.earlier:
            self.earlier(*arguments)
        backend, stages, options, *_ = arguments
        if backend.target.backend == "hip":
            job = Job(self, dict(stages), options)
            stages.update(llir=job.llir, amdgcn=job.amdgcn, hsaco=job.hsaco)
        return None

    def warn(self, error: Error) -> None:
        """Once for each kernel and cause, though autotuning meets it in every configuration."""
        cause = re.sub(r"^<input>[:\d]* ", "", str(error).splitlines()[0])
        if cause not in self.warned:
            self.warned.add(cause)
            message = f"cranelift-amdgpu leaves a kernel to LLVM: {cause}"
            warnings.warn(message, FallbackWarning, stacklevel=1)


class Job:
    """The last three stages of one kernel."""

    def __init__(self, hook: Hook, tritons: Stages, options: Any) -> None:
        self.hook, self.tritons, self.options = hook, tritons, options
        self.skipped: _o3.Skipped | None = None
        self.listing: str | None = None
        self.code = b""

    def llir(self, module: Any, metadata: Metadata) -> Any:
        if not self.hook.settings.skip_o3:
            return self.tritons["llir"](module, metadata)
        self.skipped = _o3.Skipped()
        return self.skipped.run(lambda: self.tritons["llir"](module, metadata))

    def amdgcn(self, text: str, metadata: Metadata) -> Any:
        try:
            code = self.compile(text)
        except Error as error:
            if self.hook.settings.strict:
                raise
            self.hook.warn(error)
            metadata["code_generator"] = "llvm"
            optimised = self.skipped.make_up_for(text) if self.skipped else text
            return self.tritons["amdgcn"](optimised, metadata)
        (kernel,) = code.kernels
        metadata.update(name=kernel.name, code_generator="cranelift-amdgpu")
        self.code = bytes(code)
        self.listing = disassemble(self.code) if self.hook.settings.assembly else NO_ASSEMBLY
        return self.listing

    def hsaco(self, assembly: str, metadata: Metadata) -> Any:
        # Other assembly is LLVM's, or the user's override.
        return self.code if assembly == self.listing else self.tritons["hsaco"](assembly, metadata)

    def compile(self, text: str) -> CodeObject:
        if self.options.enable_fp_fusion:
            # Triton's own stage adds this flag too: its IR never has it.
            for operation in "fmul", "fadd", "fsub":
                text = text.replace(f" = {operation} ", f" = {operation} contract ")
        return self.hook.compiler(self.options.arch).compile_llvm(text)
