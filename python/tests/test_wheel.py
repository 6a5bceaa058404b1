"""What an installed wheel holds."""

import ctypes
import re
import subprocess
import sys
from pathlib import Path

import lcadvise
from lcadvise import _library

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = Path(lcadvise.__file__).parent
SCRIPT = Path(sys.executable).with_name("lcadvise")


def output(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def test_it_needs_no_library_but_those_that_every_system_has():
    programs = [PACKAGE / "bin/lcadvise", lcadvise.get_library(), *PACKAGE.glob("libexec/*/*")]
    assert len(programs) > 2
    for name, path in re.findall(r"(\S+) => (\S+)", output("ldd", *programs)):
        usual = re.match(r"lib(c|m|z|dl|rt|pthread|gcc_s|stdc\+\+)\.so", name)
        assert usual or Path(path).resolve().is_relative_to(PACKAGE.parent), name


def test_the_command_has_the_page_and_runs_programs(tmp_path):
    assert output(SCRIPT, "--version") == f"lcadvise {lcadvise.__version__}\n"
    output(SCRIPT, "page", "-o", tmp_path / "page.html")
    assert "WebAssembly" in (tmp_path / "page.html").read_text()
    ignored = ["grep", "SigIgn", "/proc/self/status"]
    assert output(SCRIPT, "run", "--", *ignored) == output(*ignored)


def test_c_builds_against_its_headers_and_library(tmp_path):
    library = lcadvise.get_library()
    flags = [f"-I{lcadvise.get_include()}", library, f"-Wl,-rpath,{Path(library).parent}"]
    output("cc", ROOT / "tests/package/app/core.c", *flags, "-o", tmp_path / "core")
    assert "6 blocks per SM" in output(tmp_path / "core")


def test_importing_it_imports_no_gpu_package():
    loaded = output(sys.executable, "-c", "import sys, lcadvise; print(*sys.modules)").split()
    assert not {"cupy", "numba", "cuda", "triton", "numpy"} & set(loaded)


def test_the_structs_and_constants_are_those_of_the_recorded_abi():
    recorded = (ROOT / "tests/package/abi.txt").read_text()
    for struct in (_library.lca_problem, _library.lca_launch, _library.lca_advice):
        for name, _ in struct._fields_:
            offset = getattr(struct, name).offset
            assert re.search(
                rf"^field {struct.__name__}\.{name}: .* at {offset}$", recorded, re.MULTILINE
            )
    for struct in (_library.lca_problem, _library.lca_launch):
        assert re.search(
            rf"^struct {struct.__name__}\b.* {ctypes.sizeof(struct)}$", recorded, re.MULTILINE
        )
    constants = dict(_library.FLAGS)
    constants |= {f"mapping_{name or 'auto'}": n for name, n in _library.MAPPINGS.items()}
    constants |= {f"safety_{name}": n for n, name in enumerate(_library.SAFETIES)}
    constants |= {f"from_{name}": n for n, name in enumerate(_library.BASES)}
    for name, value in constants.items():
        assert f"constant LCA_{name.upper()} = {value}\n" in recorded
