"""advise() and plot() against the command, through an installed wheel."""

import json
import random
import subprocess
import sys
import types
from pathlib import Path
from xml.etree import ElementTree

import lcadvise
import pytest

DATA = Path(__file__).resolve().parents[2] / "tests/data"
PTX = """.version 8.0
.target sm_80
.address_size 64
.visible .entry fill(.param .u64 out, .param .u32 n) {
.reg .pred %p; .reg .b32 %r<6>; .reg .b64 %d<4>;
ld.param.u64 %d1, [out]; ld.param.u32 %r1, [n];
mov.u32 %r2, %ctaid.x; mov.u32 %r3, %ntid.x; mov.u32 %r4, %tid.x;
mad.lo.s32 %r5, %r2, %r3, %r4; setp.ge.s32 %p, %r5, %r1; @%p bra done;
mul.wide.s32 %d2, %r5, 4; add.s64 %d3, %d1, %d2; st.global.u32 [%d3], %r5;
done: ret; }
"""


def command(*words):
    script = Path(sys.executable).with_name("lcadvise")
    return subprocess.run([script, *words], capture_output=True, text=True, check=False)


def question(draw):
    """The same question as keywords, and as the words that someone would type."""
    size = [draw.choice([1, 76, 1000, 4096, 10**6]) for _ in range(draw.choice([1, 1, 2, 3]))]
    block = [draw.choice([8, 32, 48, 256]), draw.choice([1, 4, 16])][: len(size)]
    keywords = {"gpu": draw.choice(["t4", "a100", "h100", "sm_86"]), "regs": draw.randint(8, 260)}
    words = ["--gpu", keywords["gpu"], "--regs", str(keywords["regs"])]
    smem = draw.randrange(60_000)
    for name, value, typed in [
        ("size", tuple(size), ["--size", "x".join(map(str, size))]),
        ("block", block, ["--block", "x".join(map(str, block))]),
        ("dynamic_smem", smem, ["--dynamic-smem", str(smem)]),
        ("smem", "4K", ["--smem", "4096"]),
        ("pow2", True, ["--pow2"]),
        ("square", False, []),
        ("top", None, []),
        ("explain", True, ["--explain"]),
    ]:
        if draw.random() < 0.4:
            keywords[name] = value
            words += typed
    return keywords, words


def test_seeded_questions_get_the_commands_answers():
    draw, statuses = random.Random(13), []
    for _ in range(200):
        keywords, words = question(draw)
        done = command("--json", *words)
        statuses.append(done.returncode)
        if done.returncode == 0:
            assert lcadvise.advise(**keywords) == json.loads(done.stdout)
            continue
        with pytest.raises(lcadvise.Error) as failure:
            lcadvise.advise(**keywords)
        if done.returncode == 1:
            assert failure.value.advice == json.loads(done.stdout)
        else:
            assert done.stderr == f"lcadvise: {failure.value}\n"
    assert statuses.count(0) > 100 and statuses.count(1) > 10


def test_keys_are_attributes_and_text_is_the_report():
    advice = lcadvise.advise(gpu="a100", regs=34, block=256)
    assert (advice.blocks_per_sm, advice.device.sm_count, advice.safety) == (6, 108, "unread")
    assert str(advice) == command("--gpu", "a100", "--regs", "34", "--block", "256").stdout
    with pytest.raises(AttributeError, match="blocks_per_sm"):
        _ = advice.blocks


@pytest.mark.parametrize("as_bytes", [False, True])
def test_source_is_a_path_or_a_files_bytes(tmp_path, as_bytes):
    path = tmp_path / "-fill me.ptx"
    path.write_text(PTX)
    advice = lcadvise.advise(PTX.encode() if as_bytes else path, gpu="a100", size=1000)
    assert (advice.kernel.name, advice.safety) == ("fill", "proved")


def test_several_gpus_give_a_list(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    answers = lcadvise.advise(regs=32, smem=4096)
    assert len(answers) > 3 and all(answer.blocks_per_sm for answer in answers)
    assert answers[0].device.name in answers._repr_html_()
    with pytest.raises(AttributeError, match="gpu="):
        _ = answers.block


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gpu": "a1000000", "regs": 32}, "a1000000"),
        ({"gpu": "t4", "rges": 32}, "--regs"),
        ({"gpu": "t4", "regs": -1}, "--regs"),
        ({"gpu": "t4\0", "regs": 1}, "null"),
        ({"source": "absent.o"}, "absent.o"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(lcadvise.Error, match=message):
        lcadvise.advise(**options)


def test_a_notebook_gets_a_table_and_a_plot_in_which_names_stay_text():
    device = json.dumps({"name": "<script>&", "cc": "8.0", "sm_count": 4}).encode()
    advice = lcadvise.advise(device=device, regs=40, size=(640, 480), top=3, explain=True)
    shown = ElementTree.fromstring(f"<div>{advice._repr_html_()}</div>")
    assert len(shown.findall("table/tr")) == 4
    assert shown.find("{http://www.w3.org/2000/svg}svg") is not None
    assert "<script>&" in "".join(shown.itertext())
    assert advice.plot("sm") == lcadvise.plot("sm", device=device, regs=40, size=(640, 480))


def test_a_triton_kernel_is_judged_at_its_own_launch():
    kernel = type("CompiledKernel", (), {"__module__": "triton.compiler.compiler"})()
    kernel.asm = {"cubin": PTX.encode()}
    kernel.metadata = types.SimpleNamespace(num_warps=4, shared=65536, num_ctas=1)
    advice = lcadvise.advise(kernel, gpu="a100")
    assert (advice.block, advice.dynamic_smem, advice.blocks_per_sm) == ([128, 1, 1], 65536, 2)
