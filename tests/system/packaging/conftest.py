import shutil
import subprocess
import sys

import pytest

from ...support.harness import CHECKOUT


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(kind, source, into):
    """A `wheel` or an `sdist`, as pip has setuptools make it."""
    into.mkdir()
    code = f"import sys, setuptools.build_meta as backend; backend.build_{kind}(sys.argv[1])"
    run(sys.executable, "-I", "-c", code, into, cwd=source)
    [built] = into.iterdir()
    return built


@pytest.fixture(scope="package")
def source_files():
    """What a commit of the working tree would hold."""
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    names = run("git", "-c", "safe.directory=*", *listing, cwd=CHECKOUT).split("\0")
    return [name for name in names if (CHECKOUT / name).is_file()]


@pytest.fixture(scope="package")
def source(source_files, tmp_path_factory):
    """A copy, since a build leaves files behind, and reuses those that an earlier one left."""
    folder = tmp_path_factory.mktemp("source")
    for name in source_files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, folder / name)
    return folder


@pytest.fixture(scope="package")
def wheel(source, tmp_path_factory):
    return build("wheel", source, tmp_path_factory.mktemp("wheel") / "dist")
