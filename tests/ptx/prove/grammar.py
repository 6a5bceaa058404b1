"""Kernels from a seeded grammar. Each choice has right forms and subtly wrong ones.

Under any launch a kernel ends, stays inside its arrays and has no race that a proof could hide:
it adds to `out` atomically, or stores where only one element can.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

PRELUDE = """
#define KERNEL(name) extern "C" __global__ void name(const unsigned *in, unsigned *out, int w, int h, int d, int k)
#define IN(i) in[(i) & 4095]
#define ADD(i, v) atomicAdd(out + ((i) & 1023), (unsigned)(v))
#define PUT(i, v) (out[1024 + (i)] = (v))
#define ALL(a) (gridDim.a * blockDim.a)
#define GLOBAL(a) (blockIdx.a * blockDim.a + threadIdx.a)
static __device__ __noinline__ unsigned mix(unsigned v) { return v * 31 ^ v >> 3; }
static __device__ __noinline__ unsigned salt(unsigned v) { return v + blockIdx.x; }
static __device__ __noinline__ unsigned index_x() { return GLOBAL(x); }
static __device__ __noinline__ bool inside(int i, int n) { return i < n; }
struct __align__(4) halves { unsigned short low, high; };
static __device__ __noinline__ unsigned gap(halves v) { return v.low - v.high; }
static __device__ __noinline__ halves split(unsigned v) { return *(halves *)&v; }
static __device__ unsigned lanes_below() { unsigned v; asm("mov.u32 %0, %%lanemask_lt;" : "=r"(v)); return v; }
static __device__ unsigned lane_id() { unsigned v; asm("mov.u32 %0, %%laneid;" : "=r"(v)); return v; }
static __device__ unsigned warp_sum(unsigned v) { for (int o = 16; o; o /= 2) v += __shfl_xor_sync(~0u, v, o); return v; }
"""

TYPES = ["int", "int", "int", "unsigned", "size_t", "long long"]
INDICES = [
    "GLOBAL(@)",
    "threadIdx.@ + blockDim.@ * blockIdx.@",
    "(size_t)blockIdx.@ * blockDim.@ + threadIdx.@",
    "(blockIdx.@ + 1) * blockDim.@ - (blockDim.@ - threadIdx.@)",
    "(size_t)(blockIdx.@ * blockDim.@) + (size_t)threadIdx.@",
    "__umul24(blockIdx.@, blockDim.@) + threadIdx.@",
    "__mul24(blockDim.@, blockIdx.@) + threadIdx.@",
]
WRONG_INDICES = [
    "blockIdx.@ * 32 + threadIdx.@",
    "blockIdx.@ << 7 | threadIdx.@",
    "blockIdx.@ * blockDim.@ | threadIdx.@",
    "blockIdx.@ * blockDim.@ + (unsigned char)threadIdx.@",
    "blockIdx.@ * blockDim.@ + (threadIdx.@ & 127)",
    "(unsigned char)(blockIdx.@ * blockDim.@) + threadIdx.@",
    "blockIdx.@ * blockDim.@ + threadIdx.@ / 2",
    "blockIdx.@ * blockDim.x + threadIdx.y",
    "__umul24(blockIdx.@ << 20, blockDim.@) / (1 << 20) + threadIdx.@",
    "(blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x",
    "(blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x",
    "threadIdx.@",
    "blockIdx.@",
]
TESTED = [
    "$",
    "$ * 2",
    "$ * 4 + k",
    "$ + k",
    "$ - 1",
    "$ + 3",
    "$ / 2",
    "$ / 32",
    "$ / 3",
    "$ / k",
    "$ * k",
]
WRONG_TESTED = [
    "(signed char)$",
    "(unsigned char)$",
    "(short)($ * 40)",
    "(int)((unsigned)$ * 2654435761u)",
    "(int)((unsigned)$ << 20)",
    "(unsigned)$ * 0x200000u",
    "(int)((unsigned)$ + 0x7ffff800u)",
    "(unsigned)$ - 2000u",
    "$ % 7",
    "($ & 1023)",
    "# - 1 - (int)$",
    "(int)$ / (k - 4)",
    "(int)$ * (k - 4)",
    "(int)$ * (k - 3)",
    "(int)(IN($) & 4095)",
]
BOUNDS = ["#", "#", "#", "# - 1", "# / 2", "min(#, 900)", "# - k"]
OTHER_BOUNDS = [
    "# + 1",
    "# + 70",
    "2 * #",
    "# * k",
    "10",
    "2500",
    "max(#, 2100)",
    "(# + 255 & ~255)",
    "k - 4",
    "(int)(in[7] & 4095)",
    "(int)blockDim.x * 8",
    "(int)ALL(x) - 5",
]
SALTS = [
    "threadIdx.x",
    "blockIdx.x",
    "blockDim.x",
    "gridDim.x",
    "ALL(x)",
    "threadIdx.y",
    "threadIdx.x % 64",
    "threadIdx.x / 32",
    "threadIdx.x % 32",
    "threadIdx.x & 7",
    "lane_id()",
    "salt(v)",
    "__popc(lanes_below())",
    "gap(split(threadIdx.x))",
    "(split(blockIdx.x).low > split(blockIdx.x).high)",
    "(blockDim.x > 100)",
    "(threadIdx.x == 0)",
    "(GLOBAL(x) - threadIdx.x)",
    "(blockIdx.x + 1 == gridDim.x)",
    "(unsigned)(((size_t)(threadIdx.x - 1u) + blockIdx.x * blockDim.x) >> 32)",
]


@dataclass
class Kernel:
    name: str
    family: str
    dims: int
    source: str
    size_reaches_bound: bool  # The size is w x h x d, and no test lets later threads through.


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed).random  # The one method that every Python keeps alike.
        self.size_reaches_bound = True
        self.slot = ""  # A place in `out` that no other element has, if there is one.

    def chance(self, share: float) -> bool:
        return self.random() < share

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.random() * len(options))]

    def index(self, axis: str) -> tuple[str, bool]:
        if self.chance(0.1):
            return self.pick(WRONG_INDICES).replace("@", axis), False
        return self.pick(INDICES + ["index_x()"] * (axis == "x")).replace("@", axis), True

    def test(self, index: str, size: str) -> str:
        left = (
            index if self.chance(0.55) else self.pick(WRONG_TESTED if self.chance(0.4) else TESTED)
        )
        right = self.pick(OTHER_BOUNDS if self.chance(0.25) else BOUNDS)
        # A product of two arguments looks like a size, and so does an index that is divided by one.
        self.size_reaches_bound &= "* k" not in right and "/ k" not in left and "32" not in left
        self.size_reaches_bound &= "(k" not in left and "k - 4" not in right
        form = self.pick(
            ["{} < {}"] * 12 + ["!({} >= {})", "inside({}, {})", "(unsigned)({}) < {}"]
        )
        if self.chance(0.15):
            form = self.pick(["{} <= {}", "{} > {}", "{} != {}", "{} == {}", "(size_t)({}) < {}"])
        return form.format(f"({left})", f"({right})").replace("$", index).replace("#", size)

    def guard(self, index: str, size: str) -> str:
        guard = self.test(index, size)
        if self.chance(0.3):
            other = self.pick(
                [self.test(index, size), f"IN({index}) & 2", "k > 1", "k > 5", f"{index} > 0"]
            )
            guard = self.pick(
                ["({} && {})", "({} && {})", "({1} && {0})", "({} || {})", "(!({}) != !({}))"]
            ).format(guard, other)
        return guard

    def step(self, i: str) -> str:
        if self.chance(0.05):
            return self.pick(["v += {};", "if (({}) & 1) v++;", "v ^= IN({});"]).format(
                self.pick(SALTS)
            )
        return self.pick(
            [
                f"v = v * 3 + IN({i} + k);",
                "v = mix(v);",
                f"if (v & 4) v ^= {i}; else v += 9;",
                f"for (int j = 0; j < k; j++) v += IN({i} * k + j);",
                "for (int n = 0; v % 5 && n < 9; n++) v = v * 7 + 1;",
                f"v += {i} % 37 * 5 + {i} / k;",
                "v += (unsigned)(1000 * sqrtf(v & 255));",
                f"if ({i} + 1 < w) v += IN({i} + 1);",
                f"if ({i} > 0) v += IN({i} - 1);",
                f"if ({i} == 2) v = 7;",
                f"if (v % 3 == 0) ADD({i} * 7, v);",
                "switch (v & 3) { case 0: v += 5; break; case 1: v *= 9; break; case 2: v = ~v; }",
                "{ unsigned a[4] = {v, 1, v >> 2, 7}; a[v & 3] += 2; v = a[v >> 4 & 3]; }",
            ]
        )

    def body(self, i: str, last: str = "") -> str:
        steps = [self.step(i) for _ in range(self.pick([0, 0, 1, 1, 2, 3]))]
        effect = f"PUT({self.slot}, v);" if self.slot and self.chance(0.5) else f"ADD({i}, v);"
        return " ".join([f"unsigned v = IN({i}) + (unsigned){i};", *steps, last or effect])

    def guarded(self, guard: str, body: str) -> str:
        return self.pick(["if ({}) {{ {} }}", "if (!({})) return; {{ {} }}"]).format(guard, body)

    def stray(self, i: str) -> str:
        if not self.chance(0.12):
            return ""
        return self.pick(
            [
                f"ADD({i}, 5);",
                "ADD(3, 1);",
                f"if ({i} == 0) ADD(4, 1);",
                f"if ({i} == w) ADD(4, 1);",
                "if (threadIdx.x == 0) ADD(5, 1);",
                f"if ({i} >= w) ADD(6, 1);",
            ]
        )

    def each(self, dims: int) -> str:
        axes = list(zip("xyz", "whd"))[:dims]
        indices = [self.index(axis) for axis, _ in axes]
        flat = ["x", "(y * 512 + x)", "((z * 32 + y) * 64 + x)"][dims - 1]
        self.slot = flat if all(is_right for _, is_right in indices) else ""
        text = "".join(
            f"{self.pick(TYPES)} {axis} = {index}; " for (axis, _), (index, _) in zip(axes, indices)
        )
        guards = [self.guard(axis, size) for axis, size in axes if self.chance(0.88)]
        guard = self.pick([" && "] * 9 + [" || "]).join(guards) or "true"
        return text + self.stray("x") + self.guarded(guard, self.body(flat)) + self.stray("x")

    def loop(self, start: str, count: str, body: str, i: str = "i", size: str = "w") -> str:
        kind = self.pick(TYPES)
        start = self.pick(
            [start] * 10 + [f"{start} + k", f"{start} + 1", f"{start} * 2", f"{start} / 2"]
        )
        step = self.pick(
            [count] * 12 + [f"2 * {count}", f"{count} + 1", "256", "blockDim.x", f"{count} / 2 + 1"]
        )
        test = self.pick(
            ["$ < #"] * 10
            + [
                "$ <= #",
                "$ + 2 < #",
                "$ * 4 < #",
                "$ < 700",
                "$ < # && IN($) % 9",
                "$ < min(#, 2 * (int)ALL(x))",
            ]
        )
        test = test.replace("$", i).replace("#", size)
        unroll = self.pick([""] * 6 + ["1", "2", "3", "8"])
        head = f"{kind} step_{i} = {step}; " + (f'_Pragma("unroll {unroll}") ' if unroll else "")
        if self.chance(0.06):
            return f"{{ {kind} {i} = {start}; {head} do {{ {body} }} while ({i} += step_{i}, {test}); }}"
        return f"{head} for ({kind} {i} = {start}; {test}; {i} += {self.pick([f'step_{i}', step])}) {{ {body} }}"

    def carrying(self, i: str) -> str:
        ends = [
            f"s = s * 5 + v; ADD({i}, s);",
            f"ADD({i}, v + n++);",
            f"ADD({i}, s); s = v;",
            f"if (n++ == 9) v++; ADD({i}, v);",
            f"if (++n > 20) break; ADD({i}, v);",
            f"if (v % 11 == 0) break; ADD({i}, v);",
            f"if (v % 11 == 0) continue; ADD({i}, v);",
            f"if ({i} + ALL(x) >= w) v++; ADD({i}, v);",
            f"if ({i} < ALL(x)) v++; ADD({i}, v);",
            "ADD(GLOBAL(x), v);",
            f"ADD({i}, v); __threadfence();",
        ]
        return self.body(i, self.pick(ends) if self.chance(0.2) else "")

    def stride(self) -> str:
        start, _ = self.index("x")
        if self.chance(0.08):
            second = self.pick(
                ["ADD(i + c, IN(i + c));", "ADD(i + c, IN(i + c) + 1);", "ADD(i + c, IN(i));"]
            )
            return f"int c = ALL(x); for (int i = {start}; i < w; i += 2 * c) {{ ADD(i, IN(i)); if (i + c < w) {second} }}"
        if self.chance(0.25):
            add = self.pick(
                ["s += v;"] * 3
                + ["if (v & 1) s += v;", "n++;", "s ^= v;", "s = s * 3 + v;", "s += v; ADD(i, s);"]
            )
            ends = ["ADD(0, s + n);"] * 4 + [
                "if (s) ADD(0, s);",
                "ADD(0, s + 1);",
                "ADD(0, s * s);",
                "ADD(0, s >> 1);",
                "ADD(GLOBAL(x), s);",
                "if (GLOBAL(x) < 40) ADD(0, s);",
                "atomicMax(out, s);",
            ]
            return (
                "unsigned s = 0, n = 0; "
                + self.loop(f"({start})", "ALL(x)", self.body("i", add))
                + self.pick(ends)
            )
        self.slot = "i" if start.startswith("GLOBAL") and self.chance(0.5) else ""
        loop = self.loop(f"({start})", "ALL(x)", self.carrying("i"))
        return "unsigned s = 1, n = 0; " + self.stray("GLOBAL(x)") + loop + self.stray("GLOBAL(x)")

    def stride_2d(self) -> str:
        inner = self.loop("GLOBAL(x)", "ALL(x)", self.carrying("(y * 512 + x)"), "x")
        if self.chance(0.4):
            return f"unsigned s = 1, n = 0; int y = GLOBAL(y); if ({self.guard('y', 'h')}) {{ {inner} }}"
        return "unsigned s = 1, n = 0; " + self.loop("GLOBAL(y)", "ALL(y)", inner, "y", "h")

    def rows(self) -> str:
        loop = self.loop("threadIdx.x", "blockDim.x", self.carrying("(blockIdx.x * w + i)"))
        return "unsigned s = 1, n = 0; " + self.stray("threadIdx.x") + loop

    def warps(self) -> str:
        row = self.pick(
            ["GLOBAL(x) / 32"] * 3
            + [
                "GLOBAL(x) >> 5",
                "blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32",
                "blockIdx.x * 4 + threadIdx.x / 32",
                "GLOBAL(x) / 64",
            ]
        )
        lane = self.pick(
            [
                "threadIdx.x % 32",
                "threadIdx.x & 31",
                "lane_id()",
                "GLOBAL(x) % 32",
                "threadIdx.x % 16",
                "threadIdx.x % 64",
            ]
        )
        across = self.pick(
            [
                "warp_sum(s)",
                "__shfl_sync(~0u, s, 3)",
                "__ballot_sync(~0u, s & 1)",
                "__shfl_down_sync(~0u, s, 1)",
                "s",
            ]
        )
        writer = self.pick(["lane == 0"] * 4 + ["true", "threadIdx.x == 0", "lane < k"])
        guard = self.pick(
            ["if (row >= w / 32) return;"] * 4
            + ["", "if (row > w / 32) return;", "if (row == w / 32) return;"]
        )
        loop = f"for (int c = lane; c < 70 + k; c += 32) {{ {self.body('(row * 73 + c)', 's += v;')} }}"
        return f"int row = {row}, lane = {lane}; unsigned s = 0; {guard} {loop} s = {across}; if ({writer}) ADD(row, s);"

    def shared(self) -> str:
        exchange = self.pick(
            [
                "__shared__ unsigned t[1024]; t[threadIdx.x] = s; __syncthreads(); s = t[blockDim.x - 1 - threadIdx.x];",
                "__shared__ unsigned t; if (!threadIdx.x) t = s; __syncthreads(); s += t;",
                "s += __syncthreads_count(s & 1);",
                "s += __popc(__activemask());",
            ]
        )
        return f"int x = GLOBAL(x); unsigned s = IN(x); {exchange} if ({self.guard('x', 'w')}) {{ {self.body('x', 'ADD(x, v + s);')} }}"


def kernel(seed: int) -> Kernel:
    writer = Writer(seed)
    families = [("each", 1)] * 7 + [("each", 2)] * 2 + [("each", 3)] + [("stride", 1)] * 5
    family, dims = writer.pick(
        [*families, ("stride_2d", 2), ("rows", 1), ("warps", 1), ("warps", 1), ("shared", 1)]
    )
    body = writer.each(dims) if family == "each" else getattr(writer, family)()
    name = f"k{seed}"
    return Kernel(name, family, dims, f"KERNEL({name}) {{ {body} }}\n", writer.size_reaches_bound)


def source(kernels: Sequence[Kernel]) -> str:
    return PRELUDE + "".join(each.source for each in kernels)
