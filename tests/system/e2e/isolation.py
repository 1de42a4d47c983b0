"""Runs a pinned copy of a real client from an empty environment, where only loopback can be reached."""

import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from ...support.harness import MODEL_CACHE
from ...support.requirements import missing

SESSION_SECONDS = 180
_INSTALL_SECONDS = 600
# Taken on import, before each test's user replaces HOME: npm may need the developer's registry settings.
_DEVELOPER = dict(os.environ)
_STAGE = Path(__file__).with_name("scripted_model.py")


@dataclass(frozen=True)
class Run:
    code: int
    stdout: str
    stderr: str
    requests: list  # the bodies that the scripted turns answered, in order
    asides: list  # the client's other requests, such as for a title or a summary


@functools.cache
def _unshare():
    for command in (["unshare", "--net"], ["unshare", "--net", "--map-root-user"]):
        if shutil.which("unshare") and not subprocess.run([*command, "true"], capture_output=True).returncode:
            return command
    return missing("network namespaces are not available, so a real client cannot be isolated")


def install(package, program):
    """The program of `NAME@VERSION`, installed once for this checkout."""
    _unshare()
    if not (shutil.which("node") and shutil.which("npm")):
        missing("Node and npm are needed to install the real client")
    folder = MODEL_CACHE / "clients" / package.lstrip("@").replace("/", "-")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "install.lock"):
        if not (folder / "installed").exists():
            done = subprocess.run(
                ["npm", "install", "--prefix", folder, "--no-audit", "--no-fund", package],
                env=_DEVELOPER,
                cwd=folder,
                capture_output=True,
                text=True,
                timeout=_INSTALL_SECONDS,
            )
            assert done.returncode == 0, done.stderr
            (folder / "installed").touch()
    return folder / "node_modules" / ".bin" / program


def run_isolated(command, *, dialect, turns, user, cwd, env, aside="Done."):
    """`dialect` names a module here that speaks the model's API. Its address is scripted_model.URL.

    `aside` answers each request that no turn does.
    """
    # Not pytest's folder, which is too long for the sockets that clients put there.
    with tempfile.TemporaryDirectory() as scratch:
        script, record = Path(scratch, "script.json"), Path(scratch, "record.json")
        script.write_text(json.dumps([turns, aside]))
        (tools := Path(scratch, "bin")).mkdir()
        (tools / "node").symlink_to(shutil.which("node"))
        (tools / "python3").symlink_to(sys.executable)
        bare = {"PATH": f"{tools}:/usr/bin:/bin", "HOME": str(user), "TMPDIR": scratch}
        done = subprocess.run(
            [*_unshare(), sys.executable, _STAGE, dialect, script, record, *command],
            cwd=cwd,
            env=bare | {"XDG_RUNTIME_DIR": scratch} | env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=SESSION_SECONDS,
        )
        assert record.exists(), done.stderr
        return Run(done.returncode, done.stdout, done.stderr, **json.loads(record.read_text()))
