"""liblcadvise and NVIDIA's driver through ctypes. A test holds the structs to the recorded ABI."""

import ctypes
import functools
import threading
from ctypes import c_char_p, c_double, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

from ._install import Error, get_library

MAPPINGS = {None: 0, "each": 1, "stride": 2, "rows": 3, "warps": 4}
FLAGS = {"pow2": 1, "square": 2, "cooperative": 4, "exact": 32, "any_block": 64}
SAFETIES = ("unread", "unproved", "proved", "tested")
BASES = ("sizes", "code", "trial", "tuning")


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class lca_problem(ctypes.Structure):
    _fields_ = (
        *_fields(c_uint32, "struct_size mapping flags dims"),
        ("size", c_uint64 * 3),
        *_fields(c_uint32 * 3, "block grid"),
        *_fields(c_uint32, "max_block_threads block_multiple cluster halo"),
        *_fields(c_uint64, "dynamic_smem smem_per_thread"),
        *_fields(c_void_p, "smem_callback smem_context"),
        ("per_thread", c_uint32 * 3),
    )


class lca_launch(ctypes.Structure):
    _fields_ = (
        *_fields(c_uint32, "struct_size empty"),
        *_fields(c_uint32 * 3, "grid block"),
        ("dynamic_smem", c_size_t),
        ("cluster", c_uint32 * 3),
        *_fields(c_uint32, "cooperative blocks_per_sm resident_blocks sm_count basis"),
        ("stream", c_void_p),
        ("trial_", c_uint64),
        ("safety", c_uint32),
    )


class lca_advice(ctypes.Structure):
    _fields_ = (
        *_fields(c_void_p, "device kernel problem error"),
        ("reason", c_char_p),
        *_fields(c_size_t, "choices choice_count by_size by_size_count"),
        *_fields(c_size_t, "notes note_count steps step_count"),
        *_fields(c_uint32, "empty max_block_threads spare_regs cut_regs"),
        *_fields(c_uint64, "spare_smem cut_smem"),
        ("safety_reason", c_char_p),
        ("instead", c_void_p),
        ("gain", c_double),
    )


library = ctypes.CDLL(get_library())
library.lca_error.restype = library.lca_version.restype = c_char_p


def version() -> str:
    return str(library.lca_version().decode())


def check(status: int) -> None:
    if status:
        raise Error(library.lca_error().decode())


@functools.cache
def driver() -> ctypes.CDLL:
    """For calls that never wait, so they keep the interpreter's lock, which is quicker."""
    try:
        return ctypes.PyDLL("libcuda.so.1")
    except OSError:
        raise Error("no NVIDIA driver is installed; lcadvise.advise() needs none") from None


class _Context(threading.local):
    """Each thread's own place for cuCtxGetCurrent() to write to."""

    def __init__(self) -> None:
        self.place: tuple[Any, c_void_p] | None = None


_context = _Context()


def current_context() -> int | None:
    if (place := _context.place) is None:
        context = c_void_p()
        ask = functools.partial(driver().cuCtxGetCurrent, ctypes.byref(context))
        place = _context.place = ask, context
    place[0]()
    return place[1].value
