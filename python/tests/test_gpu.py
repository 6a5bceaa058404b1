"""Real CuPy, Numba, cuda.core and Triton kernels. Each test is skipped without a GPU."""

import os
import runpy
from pathlib import Path

import lcadvise
import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples/python"
pytestmark = pytest.mark.skipif(not os.path.exists("/dev/nvidiactl"), reason="there is no GPU")
SOURCE = """
template <class T> __global__ void add(T *x, int n)
{ int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) x[i] += 1; }
extern "C" __global__ void fixed(int *x, int n)
{ int i = blockIdx.x * 192 + threadIdx.x; if (i < n) x[i] += 1; }
"""


@pytest.fixture
def cp():
    return pytest.importorskip("cupy")


@pytest.fixture(autouse=True)
def numpy_as_numba_expects_it(monkeypatch):
    numpy = pytest.importorskip("numpy")
    monkeypatch.setattr(numpy, "row_stack", numpy.vstack, raising=False)


@pytest.mark.parametrize("name", ["cupy_saxpy", "numba_transpose", "core_scale"])
def test_each_example_is_right_and_proved(name, capsys):
    runpy.run_path(str(EXAMPLES / f"{name}.py"))
    printed = capsys.readouterr().out
    print(printed)
    assert "is correct; from code, proved" in printed


def test_a_template_of_a_cupy_module_is_read_and_tuned(cp):
    add = cp.RawModule(code=SOURCE, name_expressions=["add<int>"]).get_function("add<int>")
    x = cp.zeros(3_000_001, dtype=cp.int32)
    with cp.cuda.Stream():
        for _ in range(500):
            with lcadvise.tune(add, x.size) as launch:
                add(*launch.config, (x, x.size))
            cp.cuda.get_current_stream().synchronize()
    assert (launch.safety, launch.basis) == ("proved", "tuning")
    assert (x == 500).all()


@pytest.mark.parametrize("backend", ["nvrtc", "nvcc"])
def test_a_block_that_the_code_assumes_is_kept(cp, backend):
    launch = lcadvise.advise_launch(cp.RawKernel(SOURCE, "fixed", backend=backend), 10**6)
    assert (launch.block, launch.safety) == ((192, 1, 1), "unproved")
    assert launch.safety_reason


def test_cuda_core_code_is_found_as_ptx_or_reported_unread():
    core = pytest.importorskip("cuda.core")
    device = core.Device()
    device.set_current()
    options = core.ProgramOptions(arch=f"sm_{device.arch}")
    ptx = core.Program(SOURCE, "c++", options).compile("ptx")
    assert lcadvise.advise_launch(ptx.get_kernel("fixed"), 10**6).block == (192, 1, 1)
    bare = core.Program(SOURCE, "c++", options).compile("cubin").get_kernel("fixed")
    with pytest.warns(UserWarning, match="code="):
        assert lcadvise.advise_launch(bare, 10**6).safety == "unread"
    assert lcadvise.advise_launch(bare, 10**6, code=ptx).block == (192, 1, 1)


def test_a_triton_kernel_is_judged_at_its_own_launch():
    torch, triton = pytest.importorskip("torch"), pytest.importorskip("triton")
    tl = globals()["tl"] = triton.language

    @triton.jit
    def square(x):
        at = x + tl.arange(0, 64)[:, None] * 64 + tl.arange(0, 64)[None, :]
        tl.store(at, tl.dot(tl.load(at), tl.load(at)))

    compiled = square[(1,)](torch.ones(64, 64, device="cuda"), num_warps=8)
    launch = lcadvise.advise_launch(compiled, 7)
    assert (launch.grid, launch.block) == ((7, 1, 1), (256, 1, 1))
    assert launch.dynamic_smem == compiled.metadata.shared > 0
    assert lcadvise.advise(compiled).blocks_per_sm == launch.blocks_per_sm
