"""Running git in a checkout that may be a stranger's.

Nothing in the repository changes, and no program runs that its configuration names. That holds for the
commands that read only the history. One that reads the working tree, such as `status`, `diff` or a `blame`
without a revision, runs the repository's filters, and must not be used.
"""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from ..model.errors import InvalidInput

PATIENCE_SECONDS = 120

# These lead git to the user's own configuration, whose `safe.directory` says whose repositories are trusted.
_INHERITED = ("HOME", "XDG_CONFIG_HOME", "SUDO_UID")
_ENVIRONMENT = {
    "LC_ALL": "C",
    # A partial clone would fetch what it lacks, with whatever program its configuration names.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_FLUSH": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_TRACE2": "0",
    "GIT_TRACE2_EVENT": "0",
    "GIT_TRACE2_PERF": "0",
}
_SETTINGS = (
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "core.warnAmbiguousRefs=false",
    "log.showSignature=false",
    "log.follow=false",
    f"diff.orderFile={os.devnull}",
    "diff.relative=false",
    "gc.auto=0",
    "maintenance.auto=false",
)
_OPTIONS = ("--no-pager", "--no-replace-objects", "--literal-pathspecs")


class GitFailed(InvalidInput):
    """Git is not installed, refuses the repository, or cannot read it."""


class GitTooSlow(GitFailed):
    """Git did not answer in time, and was ended."""


def run_git(
    folder: Path, *arguments: str, lines: Iterable[str] = (), seconds: float = PATIENCE_SECONDS
) -> bytes:
    """Returns what one of git's built-in commands prints in the folder. `lines` are its standard input."""
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    try:
        # Git finds the repository by itself, since it checks the owner only of one that it has found.
        done = subprocess.run(
            ["git", "-C", str(folder), *_OPTIONS, *settings, *arguments],
            env=_environment(),
            input="".join(f"{line}\n" for line in lines).encode(),
            capture_output=True,
            timeout=seconds,
            check=False,
        )
    except FileNotFoundError:
        raise GitFailed("git is not installed. Install it, so that commits can be read") from None
    except subprocess.TimeoutExpired:
        raise GitTooSlow(f"git did not answer within {seconds:g} s") from None
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())
        raise GitFailed(f"git says: {said[-400:] or f'exit status {done.returncode}'}")
    return done.stdout


def _environment() -> dict[str, str]:
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    # A relative entry could lead to a `git` of the repository's own.
    path = os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))
    return _ENVIRONMENT | inherited | {"PATH": path or os.defpath}
