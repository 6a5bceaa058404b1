#!/usr/bin/env python3
"""Writes kernel number N, the same each time, out of the idioms that CUDA programs are made of.

A kernel finds its place in the problem, adds one to three terms to a value v, and ends by putting v
somewhere. The recorded timings hold for these exact kernels: give new idioms new numbers.
"""

import math
import pathlib
import random
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from cases import Case

T = TypeVar("T")
KERNELS_PER_FILE = 25
SIZES_PER_KERNEL = 2
SECOND_SERIES = 2400  # From this number on, kernels mostly use SECOND_TERMS.
# Picoseconds of a large GPU for each element. They only keep problems to a size that is quick.
STEP, CACHED, STREAMED, SCATTERED = 0.04, 0.25, 1.4, 6.0


class Size(NamedTuple):
    x: int
    y: int = 1
    z: int = 1

    @property
    def n(self) -> int:
        return self.x * self.y * self.z


Amount = Callable[[Size], int]


class Kernel:
    """A kernel as it is being written."""

    def __init__(self, number: int) -> None:
        self.name = f"g{number}"
        self.draw = random.Random(number).random
        self.real = self.pick({"float": 6, "double": 1})
        self.restrict = self.pick({"": 2, " __restrict__": 1})
        self.parameters: list[str] = []
        self.arguments: list[Callable[[Size], list[Any]]] = []
        self.before: list[str] = []  # what every thread does first
        self.body: list[str] = []  # for each element
        self.after: list[str] = []
        self.costs: list[Callable[[Size], float]] = [lambda _: 1.0]
        self.mapping, self.dims = "each", 1
        self.square = False
        self.side = 0  # of a square problem whose size is compiled in
        self.is_second = number >= SECOND_SERIES
        self.at = "i"  # the element's place in an array
        self.options: dict[str, Any] = {}

    def pick(self, choices: dict[T, float] | Sequence[T]) -> T:
        odds = choices if isinstance(choices, dict) else dict.fromkeys(choices, 1.0)
        left = self.draw() * sum(odds.values())
        return next(choice for choice, weight in odds.items() if (left := left - weight) < 0)

    def chance(self, share: float) -> bool:
        return self.draw() < share

    def between(self, least: float, most: float) -> int:
        return round(least * math.pow(most / least, self.draw()))

    def length(self, least: int, most: int) -> int:
        """Programs favour powers of two."""
        value = self.between(least, most)
        return 1 << round(math.log2(value)) if self.chance(0.5) else value

    def parameter(self, declared: str, argument: Callable[[Size], list[Any]]) -> str:
        name = f"p{len(self.parameters)}"
        self.parameters.append(f"{declared} {name}")
        self.arguments.append(argument)
        return name

    def integer(self, value: int, literal: float = 0) -> str:
        return (
            str(value) if self.chance(literal) else self.parameter("int", lambda _: ["int", value])
        )

    def array(self, count: Amount = lambda s: s.n, kind: str = "", const: str = "const ") -> str:
        kind = kind or self.real
        width = {"unsigned char": 1, "short": 2, "double": 8, "float2": 8, "float4": 16}.get(
            kind, 4
        )
        fill = "doubles" if kind == "double" else "floats" if "float" in kind else "bits"
        return self.parameter(
            f"{const}{kind} *{self.restrict}", lambda s: [fill, count(s) * width // 4 + 64]
        )

    def output(self, count: Amount = lambda s: s.n, kind: str = "") -> str:
        return self.array(count, kind, "")

    def indices(self, fill: Callable[[Size], list[Any]]) -> str:
        return self.parameter(f"const int *{self.restrict}", fill)

    def targets(self, each: int = 1) -> str:
        """Indices below n, `each` to an element: anywhere, near the element, or in a table."""
        spread, table = self.between(8, 2000), self.length(16, 100000)
        fills: list[Callable[[Size], list[Any]]] = [
            lambda s: ["below", s.n * each, s.n],
            lambda s: ["nearby", s.n * each, s.n, spread],
            lambda s: ["runs", s.n * each, each, spread // 2],
            lambda s: ["below", s.n * each, min(table, s.n)],
        ]
        return self.indices(self.pick(fills))

    def trips(self, most: int = 512) -> tuple[str, Amount]:
        """A loop's bound: a literal, a parameter, or the side of a square problem."""
        if most >= 512 and self.mapping == "each" and self.dims < 3 and self.chance(0.25):
            self.square = True
            return "nx" if self.chance(0.6) else self.parameter("int", lambda s: ["int", s.x]), (
                lambda s: s.x
            )
        value = self.length(3, most)
        return self.integer(value, 0.4 if value <= 64 else 0.15), lambda _: value

    def add(self, line: str, cost: float, trips: Amount = lambda _: 1) -> None:
        self.body.append(f"{{ {line} }}")
        self.costs.append(lambda s: cost * trips(s) * (2 if self.real == "double" else 1))

    def function(self, value: str) -> str:
        """What is done to a loaded value."""
        forms = {
            "{0}": 6.0,
            "{0} * v": 1,
            "exp(-{0})": 1,
            "sqrt({0} + 1)": 0.7,
            "1 / ({0} + 2)": 0.5,
        }
        return self.pick(forms).format(f"({self.real})({value})")

    def sum(self, head: str, term: str, cost: float, trips: Amount) -> None:
        """A loop that adds up, in a register or in the output itself."""
        if self.mapping == "each" and self.chance(0.15):
            self.add(f"{head} {self.output()}[{self.at}] += {term};", cost + STREAMED, trips)
        else:
            self.add(f"{self.real} t = 0; {head} t += {term}; v += t;", cost, trips)

    def share(self, per_thread: int, **options: Any) -> bool:
        """Claims the dynamic shared memory, if it is free."""
        if "smem_per_thread" in self.options:
            return False
        self.options |= {"smem_per_thread": per_thread, "whole_warps": True, **options}
        self.before.append("extern __shared__ float cells[];")
        return True


Idiom = Callable[[Kernel], None]

# ---- Terms for any mapping ----


def streams(k: Kernel) -> None:
    kind = k.pick({k.real: 8, "unsigned char": 1, "short": 1, "float2": 0.5, "float4": 1.2})
    fields = {"float2": "e.x * e.y", "float4": "e.x * e.y + e.z * e.w"}.get(kind, "e")
    for _ in range(k.pick({1: 4, 2: 4, 3: 2, 5: 1})):
        line = f"{kind} e = {k.array(kind=kind)}[{k.at}]; v += {k.function(fields)};"
        k.add(line, STREAMED * (4 if kind == "float4" else 1))


def struct_fields(k: Kernel) -> None:
    count = k.pick([2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 19])
    a, used = k.array(lambda s: s.n * count), k.pick([count, count, (count + 1) // 2])
    form = k.pick({f"({k.at}) * {count} + {{}}": 2, f"{{}} * n + {k.at}": 1})
    k.add(" ".join(f"v = v * 0.5f + {a}[{form.format(f)}];" for f in range(used)), STREAMED * count)


def arithmetic(k: Kernel) -> None:
    bound, trips = k.trips(256) if k.chance(0.6) else ("1", lambda _: 1)
    step, cost = k.pick(
        [
            ("v = v * 0.9f + 0.1f;", 2),
            ("v = v * v * 0.1f + 0.3f * v + 0.2f;", 4),
            ("v = sin(v) + cos(v * 0.5f);", 50),
            ("v = exp(-v * v) + log(v * v + 1);", 40),
            ("v = 1 / sqrt(v * v + 1) + tanh(v);", 45),
            ("v = __expf(-v) + __sinf(v);", 18),
            ("v = pow(v * v + 1, (decltype(v))0.3f);", 70),
            ("h = h * 1664525 + 1013904223; h ^= h >> 13; v += (h >> 8) * 1e-8f;", 10),
        ]
    )
    line = f"unsigned h = {k.at}; for (int j = 0; j < {bound}; j++) {{ {step} }} v += h & 1;"
    k.add(line, STEP * cost, trips)


def many_registers(k: Kernel) -> None:
    count, (bound, trips) = k.pick([12, 20, 28, 40, 56, 80]), k.trips(32)
    every = f'_Pragma("unroll") for (int r = 0; r < {count}; r++)'
    line = f"float w[{count}]; {every} w[r] = v + r; for (int j = 0; j < {bound}; j++) {{ "
    line += f"{every} w[r] = w[r] * 0.5f + w[(r + 5) % {count}] * 0.25f; }} {every} v += w[r];"
    k.add(line, STEP * 2 * count, trips)


def local_array(k: Kernel) -> None:
    count, (bound, trips) = k.pick([8, 16, 32, 64]), k.trips(64)
    line = f"float w[{count}]; for (int r = 0; r < {count}; r++) w[r] = v + r; "
    line += (
        f"for (int j = 0; j < {bound}; j++) w[j % {count}] += w[(j * 7 + (int)v) & {count - 1}];"
    )
    k.add(f"{line} v += w[{k.at} & {count - 1}];", 2, lambda s: trips(s) + count)


def uneven_work(k: Kernel) -> None:
    most, a = k.length(8, 256), k.array(kind="unsigned")
    step = k.pick(["v = v * 0.9f + 0.1f;", "v = sqrt(v * v + 1);"])
    loop = k.pick(
        [
            f"for (int j = h % {most}; j > 0; j--) {step}",
            f"if (h % {k.pick([2, 10, 50])} == 0) for (int j = 0; j < {most}; j++) {step}",
            (
                f"while (h % {most}) {{ h = h * 1664525 + 1013904223 >> 3 ^ {k.at}; {step} if (++c > "
                f"{2 * most}) break; }}"
            ),
        ]
    )
    k.add(f"unsigned h = {a}[{k.at}], c = 0; {loop} v += c;", STEP * 12 * most)


def common_loop(k: Kernel) -> None:
    """Every thread goes through the same items: bodies, centres or coefficients."""
    bound, trips = k.trips()
    if k.chance(0.5):
        term = f"float4 e = {k.array(trips, 'float4')}[j]; float d = e.x - x0, f = e.y - x0; "
        term += "v += e.w * rsqrtf(d * d + f * f + e.z);"
    else:
        term = f"v += {k.function(f'{k.array(trips)}[j] * x0')} * 0.01f;"
    k.add(f"float x0 = v + {k.at}; for (int j = 0; j < {bound}; j++) {{ {term} }}", 0.7, trips)


def gather(k: Kernel) -> None:
    a = k.array(lambda s: s.n + 2048)
    k.add(f"v += {k.function(f'{a}[{k.targets()}[{k.at}]]')};", 2 * SCATTERED)


def shared_table(k: Kernel) -> None:
    count, name = k.pick([64, 256, 1024, 2048]), f"table{len(k.before)}"
    thread, threads = "threadIdx.y * blockDim.x + threadIdx.x", "blockDim.x * blockDim.y"
    if k.dims == 1:
        thread, threads = "threadIdx.x", "blockDim.x"
    k.before.append(
        f"__shared__ float {name}[{count}]; for (int j = {thread}; j < {count}; j += {threads}) "
        f"{name}[j] = {k.array(lambda _: count)}[j]; __syncthreads();"
    )
    k.add(f"v += {name}[{k.array(kind='unsigned')}[{k.at}] % {count}];", 2 + count / 100)


# ---- Terms in one dimension ----


def strided(k: Kernel) -> None:
    step = k.length(2, 128)
    k.add(f"v += {k.array(lambda s: s.n * step)}[i * {k.integer(step, 0.4)}];", 2.5 * min(step, 8))


def window(k: Kernel) -> None:
    bound, trips = k.trips(64)
    a, b = k.array(lambda s: s.n + 64), k.array(trips)
    k.sum(f"for (int j = 0; j < {bound}; j++)", f"{a}[i + j] * {b}[j]", 2 * CACHED, trips)


def walk(k: Kernel) -> None:
    """Each thread goes along a row of its own, or down a column."""
    (bound, trips), along = k.trips(1024), k.chance(0.6)
    place = f"i * {bound} + j" if along else "j * n + i"
    term = k.function(f"{k.array(lambda s: s.n * trips(s))}[{place}]")
    term += k.pick(["", f" * {k.array(trips)}[j]"])
    if k.chance(0.25):
        term += f" + {k.array(lambda s: s.n * trips(s))}[{place}]"
    head, cost = f"for (int j = 0; j < {bound}; j++)", SCATTERED if along else STREAMED
    if k.chance(0.75):
        k.sum(head, term, cost, trips)
    if k.chance(0.3) or not k.body:
        out = k.output(lambda s: s.n * trips(s))
        k.add(f"{head} {out}[{place}] = v = v * 0.5f + {term};", 3 * cost, trips)


def nearest_centre(k: Kernel) -> None:
    (outer, centres), (inner, features) = k.trips(32), k.trips(48)
    a, b = k.array(lambda s: s.n * features(s)), k.array(lambda s: centres(s) * features(s))
    place = k.pick([f"i * {inner} + f", "f * n + i"])
    line = (
        f"for (int c = 0; c < {outer}; c++) {{ float t = 0; for (int f = 0; f < {inner}; f++) {{ "
    )
    line += (
        f"float d = {a}[{place}] - {b}[c * {inner} + f]; t += d * d; }} v = t < v ? t : v + 1; }}"
    )
    k.add(line, 2, lambda s: centres(s) * features(s))


def neighbours(k: Kernel) -> None:
    bound, trips = k.trips(96)
    count, across = trips(Size(1)), k.chance(0.5)
    spread = k.between(16, 4000)
    near = k.indices(
        lambda s: (
            ["nearby", s.n * count, s.n, spread] if across else ["runs", s.n * count, count, spread]
        )
    )
    listed = k.targets(count) if k.chance(0.3) else near
    line = f"int o = {listed}[{'j * n + i' if across else f'i * {bound} + j'}]; "
    if k.chance(0.5):
        line += f"float4 e = {k.array(lambda s: s.n + 4096, 'float4')}[o]; "
    else:
        x, y, z = (k.array(lambda s: s.n + 4096, "float") for _ in range(3))
        line += f"float3 e = {{{x}[o], {y}[o], {z}[o]}}; "
    line += "float d = e.x * e.x + e.y * e.y + e.z * e.z; "
    line += k.pick(["v += d;", "if (d < 4) { d = 1 / d; v += d * d * d * (d - 0.5f); }"])
    k.add(f"for (int j = 0; j < {bound}; j++) {{ {line} }}", 2 * SCATTERED, trips)


def sparse_row(k: Kernel) -> None:
    mean = k.between(3, 64)
    starts = k.indices(lambda s: ["ragged", s.n + 1, mean])
    term = f"{k.array(lambda s: (s.n + 1) * mean)}[j]"
    if k.chance(0.7):
        term += f" * {k.array(lambda s: s.n + 2048)}[{k.targets(mean + 1)}[j]]"
    head = f"for (int j = {starts}[i]; j < {starts}[i + 1]; j++)"
    k.sum(head, term, 2 * SCATTERED, lambda _: mean)


def unflattened(k: Kernel) -> None:
    """One index is taken apart into a tensor's."""
    w, h = k.length(4, 512), k.length(4, 128)
    width, height = k.integer(w), k.integer(h)
    a, taps = k.array(lambda s: 4 * (s.n + 4 * w * h)), k.integer(k.pick([2, 3, 3, 5]), 0.4)
    line = f"int x = i % {width}, y = i / {width} % {height}, z = i / {width} / {height}; "
    box = f"for (int dy = 0; dy < {taps}; dy++) for (int dx = 0; dx < {taps}; dx++)"
    term, cost = k.pick(
        [
            (f"v += {a}[i] * {k.array(lambda _: w)}[x] + {k.array(lambda _: h)}[y];", 2),
            (f"v += {a}[(z * {width} + x) * {height} + y];", SCATTERED),
            (f"v += {a}[(y * (n / {width} / {height}) + z) * {width} + x];", 2),
            (f"v += {a}[(z * {height} + y / 2) * {width} + x / 2];", 2),
            (f"{box} v += {a}[(z * {height} + y + dy) * {width} + x + dx];", 5),
            (
                f"{box} v = max(v, {a}[((z * {height} + y) * 2 + dy) * 2 * {width} + 2 * x + dx]);",
                9,
            ),
        ]
    )
    k.add(line + term, cost)


def search(k: Kernel) -> None:
    count = k.length(256, 1 << 20)
    keys, bound = k.indices(lambda _: ["ragged", count, 4]), k.integer(count)
    line = f"int key = {k.array(kind='unsigned')}[i] % (4 * {bound}), low = 0, high = {bound}; "
    line += f"while (low < high) {{ int m = (low + high) / 2; if ({keys}[m] < key) low = m + 1; "
    k.add(line + "else high = m; } v += low;", 40)


def tiled_pairs(k: Kernel) -> None:
    if not k.share(4):
        return
    count = k.length(256, 4096)
    a, bound = k.array(lambda _: count + 1024, "float"), k.integer(count)
    k.before.append(
        f"for (int t = 0; t < {bound}; t += blockDim.x) {{ cells[threadIdx.x] = {a}[t + threadIdx.x];"
        " __syncthreads(); for (int j = 0; j < blockDim.x; j++) { float d = cells[j] - i; "
        "v += rsqrtf(d * d + 1); } __syncthreads(); }"
    )
    k.costs.append(lambda _: 0.4 * count)


# ---- Terms in two and three dimensions. x runs along memory, whichever axis it is. ----


def crosswise(k: Kernel) -> None:
    k.add(f"v += {k.array()}[{'x * h + y' if k.dims == 2 else '(x * h + y) * d + z'}];", 3)


def margins(k: Kernel) -> None:
    terms = [f"{k.array(lambda s: max(s))}[{axis}]" for axis in "xyz"[: k.dims] if k.chance(0.7)]
    k.add(f"v += {' * '.join([f'{k.array()}[{k.at}]', *terms])};", 2)


def point(k: Kernel, a: str, offset: Sequence[Any], clamp: bool) -> str:
    x, y, z = (
        f"min(max({axis} + {by}, 0), {side} - 1)" if clamp and by else f"({axis} + {by})"
        for axis, side, by in zip("xyz", "whd", (*offset, 0))
    )
    return f"{a}[{y} * w + {x}]" if k.dims == 2 else f"{a}[({z} * h + {y}) * w + {x}]"


def inside(k: Kernel, radius: Any) -> str:
    tests = (f"{a} >= {radius} && {a} < {n} - {radius}" for a, n in zip("xyz"[: k.dims], "whd"))
    return f"if ({' && '.join(tests)})"


def star(k: Kernel) -> None:
    radius, clamp = k.pick({1: 5, 2: 1, 4: 1}), k.chance(0.5)
    offsets = [[0] * k.dims] + [
        [by * (axis == moved) for axis in range(k.dims)]
        for moved in range(k.dims)
        for by in range(-radius, radius + 1)
        if by
    ]
    for _ in range(k.pick({1: 4, 2: 1, 3: 0.5})):
        a = k.array()
        total = " + ".join(point(k, a, offset, clamp) for offset in offsets)
        k.add(f"{'' if clamp else inside(k, radius)} v += {total};", 2 + CACHED * len(offsets))


def box(k: Kernel) -> None:
    axes = k.pick({"xy": 4, "x": 1, "y": 1}) if k.dims == 2 else k.pick(["xyz", "xy"])
    r = k.pick([1, 1 + (k.dims == 2), 2, 3, 5][: 9 - 2 * k.dims]) * (3 if len(axes) == 1 else 1)
    radius, clamp = k.integer(r, 0.5), k.chance(0.6)
    a = k.array(kind=k.pick({k.real: 3, "unsigned char": 1, "unsigned": 0.5}))
    loops = " ".join(f"for (int d{c} = -{radius}; d{c} <= {radius}; d{c}++)" for c in axes)
    value = point(k, a, [f"d{c}" if c in axes else 0 for c in "xyz"[: k.dims]], clamp)
    weight = f"{k.array(lambda _: 64, 'float')}[d{axes[0]} + {radius}]"
    term = k.pick({"e": 2, f"e * {weight}": 2, "e * expf(-(e - c) * (e - c) * 1e-3f)": 1.5})
    line = f"float c = {a}[{k.at}]; {'' if clamp else inside(k, radius)} {loops} "
    k.add(f"{line} {{ float e = {value}; v += {term}; }}", 0.6 * (2 * r + 1) ** len(axes))


def product(k: Kernel) -> None:
    bound, trips = k.trips(512 if k.dims == 2 else 64)
    a, b = (k.array(lambda s: max(s) ** (k.dims - 1) * trips(s)) for _ in range(2))
    left = k.pick({f"y * {bound} + j": 3, "j * h + y": 1})
    right = k.pick({"j * w + x": 3, f"x * {bound} + j": 2})
    if k.dims == 3:
        left, right = f"z * h * {bound} + {left}", f"z * w * {bound} + {right}"
    k.sum(f"for (int j = 0; j < {bound}; j++)", f"{a}[{left}] * {b}[{right}]", 0.7, trips)


def layers(k: Kernel) -> None:
    bound, trips = k.trips(64)
    place = k.pick({f"j * n + {k.at}": 2, f"({k.at}) * {bound} + j": 1})
    term = k.function(f"{k.array(lambda s: s.n * trips(s))}[{place}]")
    k.sum(f"for (int j = 0; j < {bound}; j++)", term, 2 * STREAMED, trips)


def resampled(k: Kernel) -> None:
    """An image is turned or scaled."""
    angle, scale = k.pick([0, 0, 0.1, 0.5, 0.8, 1.4]), k.pick([0.5, 0.75, 1, 1, 1.5])
    c = k.parameter("float", lambda _: ["float", scale * math.cos(angle)])
    line = f"float fx = x * {c}, fy = y * {c}; "
    if angle:
        s = k.parameter("float", lambda _: ["float", scale * math.sin(angle)])
        line = f"float cx = x - w * 0.5f, cy = y - h * 0.5f, fx = cx * {c} - cy * {s} + w * 0.5f, "
        line += f"fy = cx * {s} + cy * {c} + h * 0.5f; "
    a = k.array(kind=k.pick({"float": 3, "unsigned char": 1}))
    line += "int sx = floorf(fx), sy = floorf(fy), o = sy * w + sx; "
    blend = (
        f"({a}[o] + {a}[o + 1] * (fx - sx)) + ({a}[o + w] + {a}[o + w + 1] * (fx - sx)) * (fy - sy)"
    )
    value = k.pick({blend: 2, f"{a}[o]": 1})
    k.add(f"{line} if (sx >= 0 && sy >= 0 && sx < w - 1 && sy < h - 1) v += {value};", 4)


def pooled(k: Kernel) -> None:
    f = k.pick([2, 2, 3, 4])
    a, factor = k.array(lambda s: s.n * f * f), k.integer(f, 0.6)
    loops = f"for (int dy = 0; dy < {factor}; dy++) for (int dx = 0; dx < {factor}; dx++)"
    place = f"(y * {factor} + dy) * w * {factor} + x * {factor} + dx"
    k.add(f"{loops} v += {a}[{place}];", STREAMED * f * f)


def chosen_row(k: Kernel) -> None:
    rows = k.indices(lambda s: ["below", max(s), min(s.x, s.y)])
    k.add(f"v += {k.array()}[{rows}[y] * w + x];", 2)


def escape_time(k: Kernel) -> None:
    most = k.length(32, 512)
    line = f"{k.real} cx = 3.f * x / w - 2, cy = 2.4f * y / h - 1.2f, a = 0, b = 0; int j = 0; "
    line += f"for (; j < {k.integer(most, 0.3)} && a * a + b * b < 4; j++) "
    k.add(
        line + f"{{ {k.real} t = a * a - b * b + cx; b = 2 * a * b + cy; a = t; }} v += j;",
        most / 7,
    )


def halo_tile(k: Kernel) -> None:
    r = k.pick([1, 1, 2, 3])
    if not k.share(4, halo=2 * r):
        return
    a, pitch = k.array(kind="float"), f"(blockDim.x + {2 * r})"
    column = f"min(max((int)(blockIdx.x * blockDim.x) + tx - {r}, 0), nx - 1)"
    row = f"min(max((int)(blockIdx.y * blockDim.y) + ty - {r}, 0), ny - 1)"
    down = f"for (int ty = threadIdx.y; ty < blockDim.y + {2 * r}; ty += blockDim.y)"
    k.before.append(
        f"{down if k.dims == 2 else 'const int ty = 0;'} "
        f"for (int tx = threadIdx.x; tx < {pitch}; tx += blockDim.x) cells[ty * {pitch} + tx] = "
        f"{a}[{f'{row} * nx + ' if k.dims == 2 else ''}{column}]; __syncthreads();"
    )
    rows = 2 * r * (k.dims - 1) + 1
    loops = f"for (int dy = 0; dy < {rows}; dy++) for (int dx = 0; dx <= {2 * r}; dx++)"
    line = f"(threadIdx.y + dy) * {pitch} + " if k.dims == 2 else ""
    k.add(f"{loops} v += cells[{line}threadIdx.x + dx];", 3 + rows * r / 2)


# ---- Terms of the second series: whole rows and columns, tables of rows, cut windows ----


def rows_of(k: Kernel, most: int) -> tuple[str, str, Amount]:
    """A loop's bound, and the pitch of the rows that it walks, which may be compiled in."""
    if k.chance(0.4):
        k.square, k.side = True, k.side or k.length(most // 16, most)
        bound = k.pick(["nx", k.parameter("int", lambda s: ["int", s.x])])
        return bound, str(k.side), lambda s: s.x
    count = k.length(most // 64, most)
    bound = k.integer(count)
    return bound, k.pick({bound: 3, str(count): 1}), lambda _: count


def passes(k: Kernel) -> None:
    """Each thread goes over its row or column up to three times."""
    (bound, pitch, trips), along = rows_of(k, 4096), k.chance(0.65)
    place = f"i * {pitch} + j" if along else f"j * {k.side or 'n'} + i"
    a, out = (k.output(lambda s: (s.n + 1) * trips(s)) for _ in range(2))
    head = f"for (int j = 0; j < {k.pick({bound: 8, f'i % {bound}': 1})}; j++)"
    cost = 2 * STREAMED
    for _ in range(k.pick({1: 5, 2: 2})):
        term = k.function(f"{a}[{place}]") + k.pick(["", f" * {k.array(trips)}[j]"])
        if k.chance(0.4):
            k.add(f"{head} {k.output()}[i] += {term};", cost, trips)
        else:
            k.add(f"{head} v += {term};", cost, trips)
    if k.chance(0.4):
        k.add(f"{head} {out}[{place}] {k.pick(['=', '+='])} {a}[{place}] * v;", 2 * cost, trips)


def matrix_product(k: Kernel) -> None:
    bound, pitch, trips = rows_of(k, 768)
    head, terms = f"for (int j = 0; j < {bound}; j++)", []
    right = k.pick([f"j * {k.side or 'w'} + x", f"x * {pitch} + j"])
    for _ in range(k.pick({1: 4, 2: 1})):
        a, b = (k.array(lambda s: max(s) * trips(s)) for _ in range(2))
        terms.append(f"{a}[y * {pitch} + j] * {b}[{right}]")
    target = k.pick(["v", f"{k.output()}[at]"])
    k.add(f"{head} {target} += {' + '.join(terms)};", 0.7 * len(terms), trips)


def table_rows(k: Kernel) -> None:
    """Data chooses a row of a table for each run of elements, to read or to add to."""
    width, rows = k.length(8, 1024), k.length(64, 32768)
    columns = k.integer(width)
    chosen = k.indices(lambda s: ["below", s.n // width + 1, rows])
    place = (
        f"{k.output(lambda _: rows * width)}[{chosen}[i / {columns}] * {columns} + i % {columns}]"
    )
    k.add(k.pick({f"v += {place};": 3, f"atomicAdd(&{place}, {k.array()}[i]);": 2}), 4)


def cut_window(k: Kernel) -> None:
    """The loops stop at the image's edge."""
    r = k.pick([1, 2, 3, 4, 7])
    radius, a = k.integer(r, 0.4), k.array(kind=k.pick(["float", "unsigned char"]))
    loops = " ".join(
        f"for (int {c}2 = max({c} - {radius}, 0); {c}2 <= min({c} + {radius}, {side} - 1); {c}2++)"
        for c, side in ("yh", "xw")
    )
    k.add(f"{loops} v += {k.function(f'{a}[y2 * w + x2]')};", 0.6 * (2 * r + 1) ** 2)


def short_rows(k: Kernel) -> None:
    """A sparse matrix whose rows are padded to one length."""
    most = k.length(4, 48)
    place = k.pick({f"i * {most} + j": 2, "j * n + i": 1})
    bound = k.pick([str(most), k.indices(lambda s: ["below", s.n, most + 1]) + "[i]"])
    term = f"{k.array(lambda s: s.n * most)}[{place}] * "
    term += f"{k.array(lambda s: s.n + 2048)}[{k.targets(most)}[{place}]]"
    k.sum(f"for (int j = 0; j < {bound}; j++)", term, SCATTERED, lambda _: most)


# ---- Ends ----


def store(k: Kernel) -> None:
    kind = k.pick({k.real: 10, "unsigned char": 1, "float4": 0.7})
    value = "make_float4(v, v + 1, v * 2, v * v)" if kind == "float4" else "v"
    for _ in range(k.pick({1: 8, 2: 1.5, 4: 0.5})):
        sign = "+=" if kind == k.real and k.chance(0.2) else "="
        k.add(f"{k.output(kind=kind)}[{k.at}] {sign} {value};", STREAMED * (1 + 3 * (value != "v")))


def store_fields(k: Kernel) -> None:
    count = k.pick([2, 3, 3, 4, 6, 8, 9, 16])
    out, sign = k.output(lambda s: s.n * count), k.pick({"=": 3, "+=": 1})
    form = k.pick({f"({k.at}) * {count} + {{}}": 2, f"{{}} * n + {k.at}": 1})
    k.add(" ".join(f"{out}[{form.format(f)}] {sign} v + {f};" for f in range(count)), 3 * count)


def store_crosswise(k: Kernel) -> None:
    k.add(f"{k.output()}[{'x * h + y' if k.dims == 2 else '(x * h + y) * d + z'}] = v;", 4)


def scatter(k: Kernel) -> None:
    place = f"{k.output(lambda s: s.n + 2048)}[{k.targets()}[{k.at}]]"
    k.add(k.pick({f"{place} = v;": 1, f"atomicAdd(&{place}, v);": 2}), 5 * SCATTERED)


def add_to_few(k: Kernel) -> None:
    """Atomics from every element: on one counter, on a histogram, or on a row's or column's sum."""
    bins = k.length(8, 4096)
    counts, sums = k.output(lambda _: bins, "int"), k.output(lambda s: max(s) + bins, "float")
    key = f"{k.array(kind='unsigned')}[{k.at}]"
    margin = k.pick("xy") if k.dims > 1 else f"i {k.pick('%/')} {k.integer(bins)}"
    line, cost = k.pick(
        {
            (
                f"if ({key} % 8 == 0 && v != 0) {k.output()}[atomicAdd({counts}, 1) & 1023] = v;",
                30,
            ): 1,
            (f"atomicAdd({counts} + {key} % {bins}, v != 0);", 100): 2,
            (f"atomicAdd({sums}, (float)v);", 2000): 0.5,
            (f"atomicAdd({sums} + {margin}, (float)v);", 150): 1.5,
        }
    )
    k.add(line, cost)


def shared_histogram(k: Kernel) -> None:
    bins = k.pick([16, 64, 256, 256, 1024, 4096])
    loop = f"for (int j = threadIdx.x; j < {bins}; j += blockDim.x)"
    k.before.append(f"__shared__ int bins[{bins}]; {loop} bins[j] = 0; __syncthreads();")
    k.add(f"atomicAdd(bins + ({k.array(kind='unsigned')}[i] + (int)v) % {bins}, 1);", 3)
    k.after.append(
        f"__syncthreads(); {loop} atomicAdd({k.output(lambda _: bins, 'int')} + j, bins[j]);"
    )
    k.costs.append(lambda _: bins / 8 if k.mapping == "each" else 0)


WARP_SUM = "for (int o = 16; o; o /= 2) total += __shfl_xor_sync(~0u, total, o);"


def block_sum(k: Kernel, by_tree: bool) -> str:
    """Leaves the block's sum in every thread's `total`."""
    k.options["whole_warps"] = True
    if by_tree:
        return (
            "__syncthreads(); cells[threadIdx.x] = total; __syncthreads(); "
            "for (int o = blockDim.x / 2; o; o /= 2) { if (threadIdx.x < o) cells[threadIdx.x] += "
            "cells[threadIdx.x + o]; __syncthreads(); } total = cells[0];"
        )
    return (
        f"{{ __shared__ float part[32]; {WARP_SUM} if (threadIdx.x % 32 == 0) "
        "part[threadIdx.x / 32] = total; __syncthreads(); "
        f"total = threadIdx.x % 32 < blockDim.x / 32 ? part[threadIdx.x % 32] : 0; {WARP_SUM} }}"
    )


def reduction(k: Kernel) -> None:
    k.before.append("float total = 0;")
    k.add("total += v;", 8 if k.mapping == "each" else 0)
    kind = k.pick({"float": 4, "int": 1.5, "double": 1})
    out = k.output(lambda s: s.n // 32, kind)
    atomic = f"atomicAdd({out}, ({kind})total);"
    way = k.pick({"thread": 0.7 * (k.mapping == "stride"), "warp": 2, "tree": 3, "shuffle": 3})
    k.options["whole_warps"] = True
    if way == "thread":
        k.after.append(atomic)
    elif way == "warp":
        k.after.append(f"{WARP_SUM} if (threadIdx.x % 32 == 0) {atomic}")
        k.costs.append(lambda _: 50 if k.mapping == "each" else 0)
    else:
        k.after.append(block_sum(k, way == "tree" and k.share(4, pow2=True)))
        k.after.append(
            f"if (threadIdx.x == 0) {k.pick({atomic: 3, f'{out}[blockIdx.x] = total;': 2})}"
        )


# ---- Whole kernels ----

ANYWHERE: dict[Idiom, float] = {
    streams: 6,
    struct_fields: 1.5,
    arithmetic: 2.5,
    many_registers: 0.8,
    local_array: 0.25,
    uneven_work: 0.7,
    common_loop: 1,
    gather: 1,
}
LINE: dict[Idiom, float] = {strided: 0.8, window: 1, unflattened: 3, search: 0.4, shared_table: 0.5}
LINE_LOOPS: dict[Idiom, float] = {walk: 5, nearest_centre: 0.7, neighbours: 1.5, sparse_row: 1.2}
BLOCKS: dict[Idiom, float] = {crosswise: 2, margins: 4, star: 6, box: 6, product: 5, layers: 1.5}
PLANE: dict[Idiom, float] = {
    resampled: 3,
    pooled: 1.2,
    chosen_row: 0.7,
    escape_time: 1,
    halo_tile: 2,
}
ENDS: dict[Idiom, float] = {store: 14, store_fields: 1.5, scatter: 0.8, add_to_few: 0.8}
SECOND_TERMS: dict[tuple[str, int], dict[Idiom, float]] = {
    ("each", 1): {passes: 9, table_rows: 1.5, short_rows: 1.5, neighbours: 2, struct_fields: 1},
    ("each", 2): {matrix_product: 5, cut_window: 2, resampled: 2, margins: 2, star: 1},
    ("stride", 1): {streams: 6, table_rows: 1},
}


def compose(k: Kernel, terms: dict[Idiom, float], ends: dict[Idiom, float]) -> str:
    if k.is_second:
        terms = SECOND_TERMS.get((k.mapping, k.dims), terms)
    for _ in range(1 if k.is_second else k.pick({1: 6, 2: 3, 3: 0.7})):
        k.pick(terms)(k)
    k.pick(ends)(k)
    return " ".join(k.body)


def line_kernel(k: Kernel) -> str:
    terms = ANYWHERE | LINE | LINE_LOOPS | {tiled_pairs: 0.3, halo_tile: 0.4}
    body = compose(k, terms, ENDS | {reduction: 2, shared_histogram: 0.4})
    start = f"int i = blockIdx.x * blockDim.x + threadIdx.x, n = nx; {k.real} v = 1;"
    return f"{start} {' '.join(k.before)} if (i < n) {{ {body} }} {' '.join(k.after)}"


def stride_kernel(k: Kernel) -> str:
    k.mapping = "stride"
    terms = ANYWHERE | LINE | {streams: 16, walk: 0.7, sparse_row: 0.3}
    body = f"{k.real} v = 1; {compose(k, terms, ENDS | {reduction: 12, shared_histogram: 2})}"
    index, many = k.pick({"int": 3, "size_t": 1}), k.pick({1: 8, 2: 0.7, 4: 1.3})
    first, step = "blockIdx.x * blockDim.x + threadIdx.x", "blockDim.x * gridDim.x"
    loop = f"for ({index} i = {first}; i < n; i += {step}) {{ {body} }}"
    if many > 1:
        start, place = k.pick(
            [
                (f"({first}) * {many}", "base + u"),
                (first, f"base + u * {step}"),
                (f"blockIdx.x * blockDim.x * {many} + threadIdx.x", "base + u * blockDim.x"),
            ]
        )
        loop = f"for ({index} base = {start}; base < n; base += {step} * {many}) "
        loop += (
            f"for (int u = 0; u < {many}; u++) {{ {index} i = {place}; if (i < n) {{ {body} }} }}"
        )
    return f"int n = nx; {' '.join(k.before)} {loop} {' '.join(k.after)}"


def tile_kernel(k: Kernel, dims: int) -> str:
    k.dims, k.at = dims, "at"
    terms = ANYWHERE | BLOCKS | (PLANE | {shared_table: 0.3} if dims == 2 else {})
    body = compose(k, terms, ENDS | {store_crosswise: 1.3, scatter: 0.2})
    axes = "xyz"[:dims] if k.chance(0.85) or "halo" in k.options else "xyz"[:dims][::-1]
    start = " ".join(
        f"int {name} = blockIdx.{axis} * blockDim.{axis} + threadIdx.{axis}, {side} = n{axis};"
        for name, side, axis in zip("xyz", "whd", axes)
    )
    at, test = ("y * w + x", "") if dims == 2 else ("(z * h + y) * w + x", " && z < d")
    start += f" int at = {at}, n = {' * '.join('whd'[:dims])}; {k.real} v = 1;"
    return f"{start} {' '.join(k.before)} if (x < w && y < h{test}) {{ {body} }}"


def row_kernel(k: Kernel, mapping: str) -> str:
    """A block or a warp passes over a row up to three times, with a sum after each but the last."""
    k.mapping, k.dims, k.real = mapping, 2, "float"
    k.options["whole_warps"] = True
    if mapping == "rows":
        start, loop = "int y = blockIdx.x;", "for (int x = threadIdx.x; x < nx; x += blockDim.x)"
        first = "threadIdx.x == 0"
    else:
        start = "int y = (blockIdx.x * blockDim.x + threadIdx.x) / 32; if (y >= ny) return;"
        loop, first = "for (int x = threadIdx.x % 32; x < nx; x += 32)", "threadIdx.x % 32 == 0"
    by_tree = mapping == "rows" and k.chance(0.45) and k.share(4, pow2=True)
    kind = k.pick({"float": 6, "short": 1, "float4": 1})
    place = k.pick({"y * nx + x": 9, "x * ny + y": 1})
    value = f"{k.array(kind=kind)}[{place}]"
    value = f"sum4({value})" if kind == "float4" else value
    other = k.pick({"": 4, f" * {k.array(lambda s: s.x)}[x]": 2, f" * {k.array()}[{place}]": 1.5})
    if k.chance(0.1):
        other = f" * {k.array(lambda s: s.n + 2048)}[{k.targets()}[y * nx + x]]"
    sums = k.pick({0: 1, 1: 4, 2: 3})
    text = f"{start} float v = 1, total = 0; {' '.join(k.before)}"
    for _ in range(sums):
        text += f" total = 0; {loop} total += {k.function(value + other)}; "
        text += (block_sum(k, by_tree) if mapping == "rows" else WARP_SUM) + " v = total / nx;"
    k.costs.append(lambda _: (sums + 1) * (4 if kind == "float4" or place[0] == "x" else 1))
    if sums and k.chance(0.45):
        return f"{text} if ({first}) {k.output(lambda s: s.y)}[y] = v;"
    return f"{text} {loop} {k.output()}[y * nx + x] = {k.function(value + other)} * v;"


def size_of(k: Kernel) -> Size:
    """From a problem that leaves most of the GPU idle to one of about 100 microseconds."""
    if k.side:
        return Size(*[k.side] * k.dims)
    least = 200 if k.dims == 1 and sum(c(Size(500)) for c in k.costs) > 150 else 3000
    for _ in range(200):
        n = k.between(k.pick({least: 5, 100000: 2, 2000000: 3}), 6e7)
        if k.dims == 1:
            sides = [n]
        elif k.mapping != "each":
            columns = k.length(32, 32768 if k.mapping == "rows" else 4096)
            sides = [columns, max(n // columns, 8)]
        elif k.dims == 2 and not k.square and k.chance(0.2):
            narrow = k.between(3, 150)
            sides = [narrow, min(max(n // narrow, 8), 60000)][:: k.pick({1: 3, -1: 1})]
        else:
            sides = [round(n ** (1 / k.dims) * k.between(60, 170) / 100) for _ in range(k.dims)]
        unit = k.pick(["any", "round", "power"])
        if unit != "any":
            step = (100, 32, 10)[k.dims - 1]
            sides = [
                1 << round(math.log2(s))
                if unit == "power"
                else s
                if s < 2 * step
                else s // step * step
                for s in sides
            ]
        size = Size(*([sides[0]] * k.dims if k.square else sides))
        words = max(spec[1] for spec in (a(size) for a in k.arguments) if spec[0] != "float")
        if size.n * sum(cost(size) for cost in k.costs) < 1.8e8 and words < 2e8:
            return size
    return Size(*[[500], [40, 40], [12, 12, 12]][k.dims - 1])


def kernel_of(number: int, file: str) -> tuple[str, list[Case]]:
    k = Kernel(number)
    writers: dict[Callable[[Kernel], str], float] = {
        line_kernel: 38,
        stride_kernel: 16,
        lambda k: tile_kernel(k, 2): 28,
        lambda k: tile_kernel(k, 3): 6,
        lambda k: row_kernel(k, "rows"): 9,
        lambda k: row_kernel(k, "warps"): 3,
    }
    body = k.pick(writers)(k)
    parameters = ", ".join([*k.parameters, "int nx, int ny, int nz"])
    cases = []
    for size in dict.fromkeys(size_of(k) for _ in range(SIZES_PER_KERNEL)):
        arguments = [argument(size) for argument in k.arguments] + [["int", n] for n in size]
        cases.append(Case(file, k.name, k.mapping, list(size[: k.dims]), arguments, **k.options))
    return f'extern "C" __global__ void {k.name}({parameters})\n{{ {body} }}\n', cases


def file_of(number: int, folder: pathlib.Path) -> pathlib.Path:
    """Writes the file that holds this kernel and its neighbours, unless it is there already."""
    first = number - number % KERNELS_PER_FILE
    file = folder / f"g{first}.cu"
    if not file.exists():
        folder.mkdir(parents=True, exist_ok=True)
        text = "__device__ inline float sum4(float4 e) { return e.x + e.y + e.z + e.w; }\n"
        file.write_text(
            text + "".join(kernel_of(first + n, "")[0] for n in range(KERNELS_PER_FILE))
        )
    return file


def write(numbers: Iterable[int], folder: pathlib.Path) -> list[Case]:
    return [case for n in numbers for case in kernel_of(n, str(file_of(n, folder)))[1]]


if __name__ == "__main__":
    print(kernel_of(int(sys.argv[1]), "")[0])
