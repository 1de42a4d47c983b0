"""A small disk for the home, mounted where no other process sees it, so that nothing is left behind."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

_UNSHARE = ("unshare", "--mount", "--map-root-user")
_INSIDE = "FAULTS_IN_NAMESPACE"


def enter_namespace() -> None:
    """Runs this program again in a mount namespace of its own. Returns there, or if there can be none."""
    if os.environ.get(_INSIDE) or not shutil.which(_UNSHARE[0]):
        return
    with tempfile.TemporaryDirectory() as folder:
        refused = subprocess.run([*_UNSHARE, *_mount(Path(folder), 2**20)], capture_output=True).returncode
    if not refused:
        os.execvpe(_UNSHARE[0], [*_UNSHARE, sys.executable, *sys.orig_argv[1:]], os.environ | {_INSIDE: "1"})


class SmallDisk:
    def __init__(self, folder: Path, size: int) -> None:
        self._folder, self._ballast = folder, folder / "ballast"
        folder.mkdir()
        self.mounted = bool(os.environ.get(_INSIDE))
        if self.mounted:
            subprocess.run(_mount(folder, size), check=True)

    def fill(self, leaving: int) -> None:
        """Takes all but so many of the bytes that are free now."""
        assert self.mounted, "only a disk of the harness's own is ever filled"
        with self._ballast.open("ab") as file, suppress(OSError):  # the stack took some meanwhile
            if (free := shutil.disk_usage(self._folder).free - leaving) > 0:
                os.posix_fallocate(file.fileno(), file.tell(), free)

    def free(self) -> None:
        self._ballast.unlink(missing_ok=True)

    def close(self) -> None:
        if self.mounted:
            subprocess.run(["umount", "--lazy", self._folder], check=True)


def _mount(folder: Path, size: int) -> list[str]:
    return ["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", str(folder)]
