"""Each GPU package's kernels as a driver handle and PTX. None is imported until one is passed."""

import ctypes
import gc
import importlib
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ._install import Error
from ._library import driver


class Kernel(NamedTuple):
    package: str
    handle: int  # A CUfunction or a CUkernel.
    ptx: Callable[[], bytes | None]
    cooperative: bool = False


def _package(kernel: object) -> str:
    """That of its class or, for a user's subclass, of the nearest base that is known."""
    for kind in type(kernel).__mro__:
        for package in ("cupy", "numba", "cuda.core", "triton"):
            if kind.__module__.startswith(package):
                return package
    return ""


def is_triton(kernel: object) -> bool:
    return _package(kernel) == "triton"


def triton_options(kernel: Any) -> dict[str, Any]:
    """Triton fixes the block and the shared memory when it compiles, so they are only judged."""
    if not hasattr(kernel, "asm"):
        raise Error("this Triton kernel is not compiled; pass what kernel[grid](...) returns")
    about = kernel.metadata
    return {
        "source": kernel.asm["cubin"],
        "block": 32 * about.num_warps,
        "dynamic_smem": about.shared,
        "cluster": about.num_ctas if about.num_ctas > 1 else None,
    }


def ptx_of(code: Any) -> bytes:
    """From text, a path, or a cuda.core ObjectCode."""
    code = getattr(code, "code", code)
    if isinstance(code, os.PathLike) or (isinstance(code, str) and "\n" not in code):
        return Path(code).read_bytes()
    return code.encode() if isinstance(code, str) else bytes(code)


def _cupy_ptx(kernel: Any) -> bytes | None:
    """CuPy keeps only machine code, so this compiles again, with the options that it used."""
    about = kernel.__getstate__()
    if kernel.code is None:
        return ptx_of(about["file_path"]) if about["file_path"].endswith(".ptx") else None
    cupy = sys.modules["cupy"]
    compiler, arch = cupy.cuda.compiler, cupy.cuda.Device().compute_capability
    options = (*cupy._core.core.assemble_cupy_compiler_options(kernel.options), "-ftz=true")
    if kernel.backend == "nvcc":
        return ptx_of(compiler.compile_using_nvcc(kernel.code, options, arch, code_type="ptx"))
    program = compiler._NVRTCProgram(kernel.code, "kern.cu", (), (), about["name_expressions"])
    options += (f"-arch=compute_{arch}", "--device-as-default-execution-space", "-lineinfo")
    return ptx_of(program.compile(options)[0])


def _program_ptx(program: Any, cubin: bytes) -> bytes | None:
    """What NVRTC made on its way to `cubin`, if this is the program that compiled it."""
    nvrtc = importlib.import_module("cuda.bindings.nvrtc")

    def get(kind: str) -> bytes:
        _, size = getattr(nvrtc, f"nvrtcGet{kind}Size")(program.handle)
        result = bytes(size or 0)
        getattr(nvrtc, f"nvrtcGet{kind}")(program.handle, result)
        return result

    is_nvrtc = isinstance(program.handle, nvrtc.nvrtcProgram)
    return get("PTX").rstrip(b"\0") if is_nvrtc and get("CUBIN") == cubin else None


def _core_ptx(handle: int) -> bytes | None:
    """A cuda.core kernel does not point back at its code, so this looks among the live objects."""
    library = ctypes.c_void_p()
    driver().cuKernelGetLibrary(ctypes.byref(library), ctypes.c_void_p(handle))
    core = sys.modules["cuda.core"]
    alive = [one for one in gc.get_objects() if type(one) in (core.ObjectCode, core.Program)]
    for code in (one for one in alive if isinstance(one, core.ObjectCode)):
        if code.code_type in ("ptx", "cubin") and int(code.handle) == library.value:
            programs = (one for one in alive if isinstance(one, core.Program))
            found = (_program_ptx(program, code.code) for program in programs)
            return ptx_of(code) if code.code_type == "ptx" else next(filter(None, found), None)
    return None


def compiled(kernel: Any, args: Sequence[Any] | None) -> Any:
    """The one compiled kernel that is meant: Numba has one for each list of argument types."""
    if _package(kernel) != "numba" or not hasattr(kernel, "overloads"):
        return kernel
    if args is not None and not kernel.specialized:
        types = tuple(map(kernel.typeof_pyval, args))
        return kernel.overloads.get(types) or kernel.compile(types)
    if len(kernel.overloads) != 1:
        raise Error(
            f"Numba has compiled {kernel.__name__} for {len(kernel.overloads)} sets of argument "
            "types; pass the launch's arguments as args=(...)"
        )
    return next(iter(kernel.overloads.values()))


def describe(kernel: Any) -> Kernel:
    """Of what compiled() gave, in the current context."""
    package = _package(kernel)
    if package == "cupy" and hasattr(kernel, "backend"):
        cooperative = kernel.enable_cooperative_groups
        return Kernel(package, kernel.kernel.ptr, lambda: _cupy_ptx(kernel), cooperative)
    if package == "cupy" and hasattr(kernel, "ptr"):
        return Kernel(package, kernel.ptr, lambda: None)
    if package == "numba" and hasattr(kernel, "_codelibrary"):
        library = kernel._codelibrary
        handle = library.get_cufunc().handle
        handle = int(getattr(handle, "value", handle))
        return Kernel(package, handle, lambda: library.get_asm_str().encode(), kernel.cooperative)
    if package == "cuda.core" and hasattr(kernel, "occupancy"):
        handle = int(kernel.handle if hasattr(kernel, "handle") else kernel._handle)
        return Kernel(package, handle, lambda: _core_ptx(handle))
    raise Error(
        f"a {type(kernel).__name__} is not a kernel; pass a CuPy RawKernel, a Numba @cuda.jit "
        "kernel, a cuda.core Kernel or a compiled Triton kernel"
    )
