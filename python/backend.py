"""The build backend that pip calls: it installs with Autotools, and wraps the result."""

import io
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VERSION = re.findall(r"AC_INIT\(\[lcadvise\], \[(.+?)\]", (ROOT / "configure.ac").read_text())[0]
NAME = f"lcadvise-{VERSION}"
METADATA = f"""\
Metadata-Version: 2.2
Name: lcadvise
Version: {VERSION}
Summary: What to put in <<<grid, block, smem>>>: right, fast and explained
License: MIT
Requires-Python: >=3.10
Classifier: Operating System :: POSIX :: Linux
Classifier: Typing :: Typed
Description-Content-Type: text/markdown

{(ROOT / "docs/python.md").read_text(encoding="utf-8")}"""

# What the wheel takes from an installation. It keeps the layout, by which the command finds
# the libraries that `lcadvise run` loads.
PROGRAMS = ["bin/lcadvise", "lib/liblcadvise.so.0", "libexec/lcadvise/*"]


def run(*words: str | Path) -> None:
    subprocess.run(words, check=True)


def lay_out(prefix: Path, tree: Path) -> None:
    package = tree / "lcadvise"
    shutil.copytree(ROOT / "python/lcadvise", package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(prefix / "include", package / "include")
    for program in (path for pattern in PROGRAMS for path in prefix.glob(pattern)):
        copy = package / program.relative_to(prefix)
        copy.parent.mkdir(parents=True, exist_ok=True)
        run("strip", "-o", copy, program)

    about = tree / f"{NAME}.dist-info"
    about.mkdir()
    tag = "py3-none-" + sysconfig.get_platform().replace("-", "_")
    shutil.copy(ROOT / "LICENSE", about)
    (about / "METADATA").write_text(METADATA, encoding="utf-8")
    (about / "WHEEL").write_text(f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n")
    (about / "entry_points.txt").write_text(
        "[console_scripts]\nlcadvise = lcadvise.__main__:main\n"
    )


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        run("sh", ROOT / "bootstrap", "install", work / "prefix")
        lay_out(work / "prefix", work / "tree")
        run(sys.executable, "-m", "wheel", "pack", work / "tree", "--dest-dir", work)
        # This adds libelf and the other libraries that a system may lack.
        run(sys.executable, "-m", "auditwheel", "repair", "-w", work / "out", *work.glob("*.whl"))
        (wheel,) = (work / "out").iterdir()
        shutil.copy(wheel, wheel_directory)
        return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """The release tarball, with the PKG-INFO that a package index asks for."""
    run("sh", ROOT / "bootstrap", "make", "dist")
    name = f"{NAME}.tar.gz"
    with (
        tarfile.open(ROOT / "build" / name) as release,
        tarfile.open(Path(sdist_directory, name), "w:gz") as sdist,
    ):
        for member in release:
            sdist.addfile(member, release.extractfile(member))
        about = tarfile.TarInfo(f"{NAME}/PKG-INFO")
        about.size = len(METADATA.encode())
        sdist.addfile(about, io.BytesIO(METADATA.encode()))
    return name
