"""A case, which is one kernel at one size with its arguments, and the launches to time it under."""

import dataclasses
import itertools
import math
import random
from typing import Any, NamedTuple

# What a buffer holds, with up to two numbers a and b. Floats of every width lie near 1.
FILLS = (
    "zeros",
    "floats",
    "doubles",
    "halves",
    "bits",
    "below",  # random, below a
    "nearby",  # entry i is within b after i, modulo a
    "ragged",  # rising offsets, a apart on average
    "runs",  # entry i is within b after i / a
)
WARP = 32
Triple = tuple[int, int, int]


class Launch(NamedTuple):
    block: Triple
    grid: Triple


@dataclasses.dataclass
class Case:
    """An argument is ["int" | "float" | "double", value] or [fill, 4-byte words, a, b]."""

    file: str  # PTX or CUDA
    kernel: str
    mapping: str  # each, stride, rows or warps
    size: list[int]
    arguments: list[list[Any]]
    smem_per_thread: int = 0
    halo: int = 0
    pow2: bool = False
    whole_warps: bool = False
    exact: bool = False  # the block must divide the size
    output: int = -1  # the buffer among the arguments that every launch must leave alike
    authors: list[int] = dataclasses.field(default_factory=list)  # block x, y, z and grid x

    @property
    def extents(self) -> Triple:
        x, y, z = (*self.size, 1, 1)[:3]
        return x, y, z

    @property
    def block_dims(self) -> int:
        return len(self.size) if self.mapping == "each" else 1

    def smem(self, block: Triple) -> int:
        return self.smem_per_thread * math.prod(b + self.halo for b in block[: self.block_dims])

    def covering(self, block: Triple) -> Launch:
        x, y, z = (-(-n // b) for n, b in zip(self.extents, block))
        if self.mapping == "warps":
            return Launch(block, (-(-self.size[1] * WARP // block[0]), 1, 1))
        return Launch(block, (self.size[1], 1, 1) if self.mapping == "rows" else (x, y, z))

    def allows(self, block: Triple, max_threads: int) -> bool:
        threads = math.prod(block)
        # Part of a warp can only win where whole ones would leave the GPU nearly empty.
        may_be_part = self.mapping == "each" and not self.whole_warps
        may_be_part = may_be_part and threads in (1, 2, 4, 8, 16)
        return (
            threads <= max_threads
            and (threads % WARP == 0 or (may_be_part and math.prod(self.size) <= threads * 4096))
            and not (self.pow2 and threads & (threads - 1))
            and not (self.exact and any(n % b for n, b in zip(self.extents, block)))
            and max(self.covering(block).grid[1:]) < 1 << 16
            and self.smem(block) <= 40 << 10
        )


SIDES = {
    1: ((1, 2, 4, 8, 16, *range(32, 1025, 32)), (1,), (1,)),
    2: (
        (1, 2, 4, 8, 16, 32, 64, 96, 128, 192, 256, 384, 512, 768, 1024),
        (1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16, 18, 20, 24, 28, 32, 64, 128),
        (1,),
    ),
    3: ((4, 8, 16, 32, 64, 128, 256, 512, 1024), (1, 2, 3, 4, 6, 8, 12, 16, 32), (1, 2, 4, 8, 16)),
}


def stride_grids(cover: Launch, regs: int, sms: int) -> list[Launch]:
    """Parts of a wave, whole waves, and one trip for each thread."""
    threads = cover.block[0]
    warps = min(64, 512 // (-(-regs // 8) * 8) * 4)
    resident = min(32, warps * WARP // threads)
    per_sm = {1, 2, resident // 4, resident // 2, resident * 3 // 4}
    per_sm |= {resident << doublings for doublings in range(8)}
    grids = [n * sms for n in sorted(per_sm) if n * threads >= 128 and n * sms < cover.grid[0]]
    return [Launch(cover.block, (grid, 1, 1)) for grid in grids] + [cover]


def launches(case: Case, regs: int, max_threads: int, sms: int, most: int = 0) -> list[Launch]:
    """Every sensible launch, or a fixed sample of `most` that favours powers of two."""
    blocks = [b for b in itertools.product(*SIDES[case.block_dims]) if case.allows(b, max_threads)]
    found = [case.covering(block) for block in blocks]
    if case.mapping == "stride":
        found = [each for each in found if each.block[0] <= 256 or each.block[0] % 128 == 0]
        found = [each for cover in found for each in stride_grids(cover, regs, sms)]
    if not most or len(found) <= most:
        return found
    draw = random.Random(math.prod(case.size)).random
    odds = {each: draw() / (1 if math.log2(math.prod(each.block)) % 1 else 3) for each in found}
    return sorted(sorted(found, key=odds.__getitem__)[:most])
