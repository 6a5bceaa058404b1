"""advise_launch() and tune() on the fake driver, with a stand-in for Numba's kernels."""

import ctypes
import json
import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import lcadvise
import pytest
from test_advise import PTX

HERE = Path(__file__).resolve().parent
FAKE = HERE.parents[1] / "tests/runtime/fake"
pytestmark = pytest.mark.skipif(os.path.exists("/dev/nvidiactl"), reason="there is a real driver")


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    path = tmp_path_factory.mktemp("driver") / "libcuda.so.1"
    sources = [HERE / "fake_kernel.c", *(FAKE / f"{n}.c" for n in ("driver", "kernels", "streams"))]
    flags = ["-shared", "-fPIC", "-D_GNU_SOURCE", "-Wl,-soname,libcuda.so.1", f"-I{FAKE}"]
    subprocess.run(["cc", *flags, *sources, "-o", path], check=True)
    fake = ctypes.CDLL(path)
    fake.load_kernel.restype = ctypes.c_void_p
    fake.cuInit(0)
    return fake


class Compiled:
    __module__ = "numba.cuda.dispatcher"
    cooperative = False

    def __init__(self, driver, ptx=PTX):
        self.handle = ctypes.c_void_p(driver.load_kernel(b"fill", 0))
        self._codelibrary = SimpleNamespace(get_cufunc=lambda: self, get_asm_str=lambda: ptx)


class Dispatcher:
    __module__ = "numba.cuda.dispatcher"
    specialized = False
    typeof_pyval = type

    def __init__(self, driver):
        self.__name__, self.driver, self.overloads = "fill", driver, {}

    def compile(self, types):
        ptx = PTX if types == (int,) else PTX.replace("%r2, %r3, %r4", "%r2, 192, %r4")
        return self.overloads.setdefault(types, Compiled(self.driver, ptx))


def test_a_launch_is_read_from_the_code_and_covers_the_size(driver):
    launch = lcadvise.advise_launch(Compiled(driver), 100_003, dynamic_smem=512)
    assert (launch.basis, launch.safety, launch.empty) == ("code", "proved", False)
    assert launch.grid == (-(-100_003 // launch.block[0]), 1, 1)
    assert launch.config == (launch.grid, launch.block, 0, 512)
    assert launch.safety_reason
    assert lcadvise.advise_launch(Compiled(driver), 0).empty


def test_each_set_of_argument_types_has_its_own_code(driver):
    kernel = Dispatcher(driver)
    with pytest.raises(lcadvise.Error, match="args="):
        lcadvise.advise_launch(kernel, 10**6)
    assert lcadvise.advise_launch(kernel, 10**6, args=[1]).safety == "proved"
    assert lcadvise.advise_launch(kernel, 10**6).safety == "proved"
    other = lcadvise.advise_launch(kernel, 10**6, args=[1.0])
    assert (other.safety, other.block) == ("unproved", (192, 1, 1))
    with pytest.raises(lcadvise.Error, match="args="):
        lcadvise.advise_launch(kernel, 10**6)


def test_a_remembered_launch_is_not_used_on_another_gpu(driver):
    kernel = Compiled(driver)
    on_h100 = lcadvise.advise_launch(kernel, 10**6, block=256)
    assert lcadvise.advise_launch(kernel, 10**6, block=256) is on_h100
    driver.use_gpu(1)
    assert (
        on_h100.blocks_per_sm,
        lcadvise.advise_launch(kernel, 10**6, block=256).blocks_per_sm,
    ) == (8, 4)


def test_code_that_is_out_of_reach_warns_and_can_be_given(driver):
    kernel = Compiled(driver, None)
    with pytest.warns(UserWarning, match="code="):
        assert lcadvise.advise_launch(kernel, 1000).safety == "unread"
    assert lcadvise.advise_launch(kernel, 1000, code=PTX).safety == "proved"
    with pytest.raises(lcadvise.Error, match="not this kernel's PTX"):
        lcadvise.advise_launch(kernel, 1000, code=PTX.replace("fill", "other"))


@pytest.mark.parametrize(
    ("size", "options", "message"),
    [
        (-1, {}, "size is -1"),
        (1.5, {}, "size is 1.5"),
        ((1, 2, 3, 4), {}, "4 sides"),
        (10, {"blok": 32}, "no option 'blok'"),
        (10, {"mapping": "columns"}, "no mapping"),
        (10, {"block": 2**32 + 32}, "block is"),
        (10, {"block": [2048]}, "1024"),
    ],
)
def test_bad_input_names_its_cause(driver, size, options, message):
    with pytest.raises(lcadvise.Error, match=message):
        lcadvise.advise_launch(Compiled(driver), size, **options)


def test_what_is_no_kernel_is_refused(driver):
    with pytest.raises(lcadvise.Error, match="a str is not a kernel"):
        lcadvise.advise_launch("fill", 10)


def test_the_tuner_settles_on_the_fastest_launch_and_saves_it(driver, tmp_path):
    kernel, times = Compiled(driver), {}
    lcadvise.use_tunings(tmp_path / "tunings.json")
    for _ in range(400):
        with lcadvise.tune(kernel, 10**7) as launch:
            time = times.setdefault(launch.block, 50.0 if len(times) == 1 else 100.0)
            sides = launch.grid[0], launch.block[0]
            assert driver.launch(kernel.handle, *sides, ctypes.c_double(time)) == 0
    lcadvise.use_tunings(None)
    assert (launch.basis, times[launch.block]) == ("tuning", 50.0)
    (saved,) = json.loads((tmp_path / "tunings.json").read_text())["tunings"]
    assert saved["block"] == list(launch.block)
