"""Package indexes on disk, from which the real installers can work with no network.

Each package in them is a few bytes that lend the tests' own copy, so an installation takes seconds.
"""

import re
import sys
import tomllib
import zipfile
from importlib.metadata import distribution

from filelock import FileLock
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ...support.harness import CHECKOUT, MODEL_CACHE
from .conftest import run

PYTORCHS_INDEX = "https://download.pytorch.org/whl/cpu"
INSTALLERS = ("uv==0.14.0", "pipx==1.21.8")


def installers():
    """The folder of uv and pipx, which are fetched once for this checkout, with a pip for pipx."""
    folder = MODEL_CACHE / "installers" / "-".join((sys.implementation.cache_tag, *INSTALLERS))
    with FileLock(f"{folder}.lock"):
        if not (folder / "installed").exists():
            run(sys.executable, "-m", "venv", "--clear", folder)
            run(folder / "bin" / "python", "-m", "pip", "install", *INSTALLERS)
            run(folder / "bin" / "python", "-m", "pip", "download", "--dest", folder, "pip")
            (folder / "installed").touch()
    return folder


def make_indexes(pypi, pytorch):
    """Both have the same release of torch, and only PyTorch's own has its CPU build."""
    lines = re.findall(r"^(\S+)==(\S+)", (CHECKOUT / "ops" / "constraints.txt").read_text(), re.MULTILINE)
    pins = {canonicalize_name(name): version for name, version in lines}
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, ["setuptools", *project["dependencies"]]):
        if not needed.marker or needed.marker.evaluate():
            _add_lender(pypi, name := canonicalize_name(needed.name), pins[name])
    _add_lender(pytorch, "torch", f"{pins['torch']}+cpu")
    [pip] = installers().glob("pip-*.whl")
    _place_in(pypi, "pip", pip.name).write_bytes(pip.read_bytes())


def _add_lender(index, name, version):
    lent, stem = distribution(name), f"{name.replace('-', '_')}-{version}"
    about = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": lent.read_text("entry_points.txt") or "",
        "RECORD": "",
    }
    with zipfile.ZipFile(_place_in(index, name, f"{stem}-py3-none-any.whl"), "w") as wheel:
        # Python does not read the .pth files of a folder that is added so, and so does not find the checkout.
        wheel.writestr(f"lent-{name}.pth", str(lent.locate_file("")))
        for file, text in about.items():
            wheel.writestr(f"{stem}.dist-info/{file}", text)


def _place_in(index, name, file):
    (index / name).mkdir(parents=True)
    (index / name / "index.html").write_text(f'<!DOCTYPE html><a href="{file}">{file}</a>')
    return index / name / file
