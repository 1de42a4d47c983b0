"""Running the compiler, in a child process so that torch leaves memory with it."""

import subprocess
import sys

from ...config.settings import Settings
from ..model.errors import AfterwordError
from .model import model_folder, model_source


class CompilingFailed(AfterwordError):
    def __init__(self, reason: str, output: str) -> None:
        super().__init__(reason)
        self.output = output


def run_compiler(settings: Settings, kind: str, name: str) -> None:
    """Compiles the named model, whose `kind` is "embedding" or "cross-encoder", or raises CompilingFailed."""
    compiler = [sys.executable, "-m", f"{__package__}.compiler"]
    arguments = [kind, model_source(name), str(model_folder(settings, name))]
    child = subprocess.run([*compiler, *arguments], capture_output=True, text=True)
    if child.returncode:
        reason = child.stdout.strip().rpartition("\n")[2] or f"its compiler exited {child.returncode}"
        raise CompilingFailed(reason, child.stderr[-4000:])
