import re
import sys
import tarfile
import tomllib
import zipfile
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ...support.harness import CHECKOUT
from ...test_layers import TOP_FOLDERS, imports_of
from .conftest import build

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
REQUIRED = {canonicalize_name(each.name): each for each in map(Requirement, PROJECT["dependencies"])}
NOT_INSTALLED = re.compile(
    r"(tests|benchmarks|docs|\.[\w-]+)/.*|[^/]+|ops/(run|test|.*\.sh|constraints.txt|Dockerfile.*|plugin/.*)"
)
NEVER_IMPORTED = {
    "onnx",  # by torch and onnxruntime, to compile a model
    "python-multipart",  # by FastAPI, to read a form
    "supervisor",  # run as a program
}


def files_in(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if not re.match(r"afterword-[^/]+\.dist-info/", name)}


def test_the_wheel_holds_all_of_the_source_under_one_name_and_nothing_else(wheel, source_files):
    assert wheel.name == f"afterword-{PROJECT['version']}-py3-none-any.whl"
    assert files_in(wheel) == {
        f"afterword/{name}" for name in source_files if not NOT_INSTALLED.fullmatch(name)
    }


def test_the_source_archive_builds_the_same_wheel(source, wheel, tmp_path):
    with tarfile.open(build("sdist", source, tmp_path / "sdist")) as archive:
        archive.extractall(tmp_path / "unpacked", filter="data")
    [unpacked] = (tmp_path / "unpacked").iterdir()
    assert files_in(build("wheel", unpacked, tmp_path / "wheel")) == files_in(wheel)


def test_the_dependencies_are_what_the_source_imports():
    files = (file for layer in TOP_FOLDERS for file in (CHECKOUT / layer).rglob("*.py"))
    modules = {name.partition(".")[0] for file in files for name in imports_of(file)}
    # Either of the last two is there, depending on the version of Python.
    modules -= {*sys.stdlib_module_names, "afterword", "compression", "backports"}
    providers = packages_distributions()
    imported = {canonicalize_name(providers[module][0]) for module in modules}
    assert imported == REQUIRED.keys() - NEVER_IMPORTED - {"backports-zstd"}


def test_every_dependency_is_pinned_within_its_range():
    lines = re.findall(r"^(\S+)==(\S+)", (CHECKOUT / "ops" / "constraints.txt").read_text(), re.MULTILINE)
    pins = {canonicalize_name(name): version for name, version in lines}
    assert [name for name, each in REQUIRED.items() if pins.get(name, "0") not in each.specifier] == []
