"""Advice and tuning for a kernel that is loaded on this machine's GPU."""

from __future__ import annotations

import contextlib
import operator
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from ctypes import POINTER, byref, c_size_t, c_void_p, sizeof
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, SupportsIndex, TypedDict

from . import _kernels
from ._advice import advise
from ._install import Error
from ._library import (
    BASES,
    FLAGS,
    MAPPINGS,
    SAFETIES,
    check,
    current_context,
    lca_advice,
    lca_launch,
    lca_problem,
    library,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

Sides = tuple[int, int, int]
Extents = SupportsIndex | Sequence[SupportsIndex]


class Options(TypedDict, total=False):
    """Those of the command that describe the problem, and two of Python's own."""

    mapping: str
    per_thread: Extents
    block: Extents
    grid: Extents
    max_block: int
    multiple: int
    cluster: int
    halo: int
    dynamic_smem: int
    smem_per_thread: int
    pow2: bool
    square: bool
    cooperative: bool
    exact: bool
    any_block: bool
    stream: Any  # The one that the launch goes to.
    code: Any  # The kernel's PTX, where it cannot be found: text, a path or an ObjectCode.


_NUMBERS = {"max_block": "max_block_threads", "multiple": "block_multiple"}
_NUMBERS |= {name: name for name in ("cluster", "halo", "dynamic_smem", "smem_per_thread")}
_MOST_KEPT = 4096

# By kernel and context. Holding the kernel keeps its handle from passing to another.
_kernels_read: dict[tuple[Any, ...], _kernels.Kernel] = {}
_launches: dict[tuple[Any, ...], Launch] = {}


@dataclass(frozen=True)
class Launch:
    """What to launch with. Skip the launch if it is `empty`."""

    grid: Sides
    block: Sides
    dynamic_smem: int
    safety: str  # "proved", "unproved", or "unread" if the kernel's code was out of reach.
    basis: str  # "code", "sizes", or from tune(), "trial" and then "tuning".
    blocks_per_sm: int
    empty: bool = False
    cluster: Sides | None = None
    cooperative: bool = False
    _asked: Any = field(default=None, repr=False, compare=False)

    @cached_property
    def config(self) -> Any:
        """For `kernel(*l.config, args)` in CuPy, `kernel[l.config]` in Numba, and
        `launch(stream, l.config, kernel, ...)` in cuda.core."""
        kernel, _, stream = self._asked
        if kernel.package == "numba":
            return self.grid, self.block, stream or 0, self.dynamic_smem
        if kernel.package != "cuda.core":
            return self.grid, self.block
        # Its grid counts clusters.
        grid = tuple(map(operator.floordiv, self.grid, self.cluster or (1, 1, 1)))
        config = sys.modules["cuda.core"].LaunchConfig
        return config(grid, self.cluster, self.block, self.dynamic_smem, self.cooperative)

    @cached_property
    def safety_reason(self) -> str:
        """What was proved, or the first obstacle and what you can state to go on."""
        kernel, problem, stream = self._asked
        advice = POINTER(lca_advice)()
        handles = c_void_p(kernel.handle), byref(problem), _stream_handle(stream)
        try:
            check(library.lca_function_explain(*handles, byref(advice)))
            return str(advice.contents.safety_reason.decode())
        finally:
            library.lca_advice_free(advice)


def _whole(name: str, value: Any, bits: int) -> int:
    whole = isinstance(value, SupportsIndex) and getattr(value, "ndim", 0) == 0
    if not whole or not 0 <= operator.index(value) < 2**bits:
        raise Error(f"{name} is {value!r:.40}; give a whole number from 0 to 2**{bits} - 1")
    return operator.index(value)


def _sides(name: str, value: Any, bits: int) -> tuple[int, ...]:
    sides = value if isinstance(value, tuple | list) else [value]
    if not 1 <= len(sides) <= 3:
        raise Error(f"{name} has {len(sides)} sides; give x, then y and z if there are any")
    return tuple(_whole(name, side, bits) for side in sides)


def _problem(size: Extents | None, options: Options, cooperative: bool) -> lca_problem:
    problem = lca_problem(sizeof(lca_problem), flags=FLAGS["cooperative"] * cooperative)
    if size is not None:
        sides = _sides("size", size, 64)
        problem.dims, problem.size = len(sides), (*sides, 1, 1)[:3]
    for name, value in options.items():
        if name not in Options.__annotations__:
            known = ", ".join(Options.__annotations__)
            raise Error(f"there is no option {name!r}; choose among {known}")
        if value is None:
            continue
        if name in FLAGS:
            problem.flags |= FLAGS[name] * bool(value)
        elif name in _NUMBERS:
            setattr(problem, _NUMBERS[name], _whole(name, value, 32))
        elif name in ("block", "grid", "per_thread"):
            setattr(problem, name, (*_sides(name, value, 32), 1, 1)[:3])
        elif name == "mapping":
            if not isinstance(value, str) or value not in MAPPINGS:
                raise Error(f"there is no mapping {value!r}; choose each, stride, rows or warps")
            problem.mapping = MAPPINGS[value]
    return problem


def _stream_handle(stream: Any) -> c_void_p:
    if hasattr(stream, "__cuda_stream__"):
        return c_void_p(stream.__cuda_stream__()[1])
    return c_void_p(_whole("stream", getattr(stream, "ptr", stream or 0), 64))


def _keep(kept: dict[Any, Any], key: tuple[Any, ...], value: Any) -> None:
    if len(kept) >= _MOST_KEPT:
        kept.clear()
    with contextlib.suppress(TypeError):  # A list among the options is no key.
        kept[key] = value


def _read(compiled: Any, code: Any) -> _kernels.Kernel:
    """Hands the library the kernel's PTX, once."""
    kernel = _kernels_read.get((compiled, current_context(), code))
    if kernel:
        return kernel
    kernel = _kernels.describe(compiled)
    try:
        ptx = kernel.ptx() if code is None else _kernels.ptx_of(code)
        if not ptx:
            raise Error("its package keeps only machine code")
        check(library.lca_function_set_ptx(c_void_p(kernel.handle), ptx, c_size_t(len(ptx))))
    except Exception as error:  # Each package fails in its own ways, and in each release anew.
        if code is not None:
            raise Error(f"code= is not this kernel's PTX: {error}") from error
        warnings.warn(
            f"the kernel's code was not read ({error}); pass its PTX as code=", stacklevel=4
        )
    _keep(_kernels_read, (compiled, current_context(), code), kernel)
    return kernel


def _ask(call: Any, compiled: Any, size: Extents | None, options: Options) -> tuple[Launch, Any]:
    kernel = _read(compiled, options.get("code"))
    problem = _problem(size, options, kernel.cooperative)
    stream = options.get("stream")
    if stream is None and kernel.package == "cupy":
        stream = sys.modules["cupy"].cuda.get_current_stream()
    raw = lca_launch(sizeof(lca_launch))
    check(call(c_void_p(kernel.handle), byref(problem), _stream_handle(stream), byref(raw)))
    launch = Launch(
        tuple(raw.grid),
        tuple(raw.block),
        raw.dynamic_smem,
        SAFETIES[raw.safety],
        BASES[raw.basis],
        raw.blocks_per_sm,
        bool(raw.empty),
        tuple(raw.cluster) if raw.cluster[0] else None,
        bool(raw.cooperative),
        (kernel, problem, stream),
    )
    return launch, raw


def _judge_triton(kernel: Any, programs: Extents | None) -> Launch:
    advice = advise(kernel)
    advice = advice[0] if isinstance(advice, list) else advice
    x, y, z = (*_sides("size", programs, 32), 1, 1)[:3] if programs is not None else advice.grid
    figures = advice.dynamic_smem, advice.safety, "sizes", advice.blocks_per_sm, not x * y * z
    launch = Launch((x, y, z), tuple(advice.block), *figures)
    vars(launch).update(config=launch.grid, safety_reason=advice.safety_reason)
    return launch


def advise_launch(
    kernel: Any,
    size: Extents | None = None,
    *,
    args: Sequence[Any] | None = None,
    **options: Unpack[Options],
) -> Launch:
    """The launch for a CuPy, Numba or cuda.core kernel over `size` elements, x first.

    It reads the kernel's code, once. Numba needs `args` unless it has compiled the kernel for
    just one set of types. A compiled Triton kernel is judged as it is, and `size` is its grid.
    """
    try:
        return _launches[(kernel, size, current_context(), *options.items())]
    except (KeyError, TypeError):
        pass
    compiled = _kernels.compiled(kernel, args)
    if compiled is not kernel:
        return advise_launch(compiled, size, **options)
    if _kernels.is_triton(kernel):
        launch = _judge_triton(kernel, size)
    else:
        launch, _ = _ask(library.lca_function_advise, kernel, size, options)
    _keep(_launches, (kernel, size, current_context(), *options.items()), launch)
    return launch


@contextlib.contextmanager
def tune(
    kernel: Any,
    size: Extents | None = None,
    *,
    args: Sequence[Any] | None = None,
    **options: Unpack[Options],
) -> Iterator[Launch]:
    """Like advise_launch(), but times the one launch inside the `with`, and settles on the best."""
    compiled = _kernels.compiled(kernel, args)
    launch, raw = _ask(library.lca_function_tune_begin, compiled, size, options)
    try:
        yield launch
    finally:
        check(library.lca_tune_end(byref(raw)))


def use_tunings(path: str | os.PathLike[str] | None) -> None:
    """Start tune() from the launches saved in `path`, and save there those that it settles on."""
    check(library.lca_tunings_use(None if path is None else os.fsencode(path)))


def drop_cache() -> None:
    """Forget all advice and tunings in memory. Call it after changing a kernel's carve-out."""
    _launches.clear()
    library.lca_cache_drop()
