"""Which code is installed: its version, and when it was put there, since commits share a version."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from packaging.version import Version

# Git writes one of these, depending on how it stores refs, after it has moved a checkout to another commit.
_GIT_LOGS = ("logs/HEAD", "reftable/tables.list")


@dataclass(frozen=True, kw_only=True)
class Release:
    """One installation of Afterword, at one moment."""

    version: str
    folder: str
    changed_at: int  # the build id: when an installer or git last replaced the code, in nanoseconds

    def replaces(self, other: "Release | None") -> bool:
        """Tells whether a stack that runs `other` must be restarted on this release.

        Of two installations that share a home only the newer replaces the other, or they would take turns.
        """
        if not other or other.folder == self.folder or not Path(other.folder).exists():
            return other != self
        return (Version(self.version), self.changed_at) > (Version(other.version), other.changed_at)


def installed() -> Release:
    """Returns the release that is on disk now, which may be newer than the code that this process runs."""
    root = Path(__file__).parent.parent
    git = root / ".git"
    if git.is_file():  # a worktree's names the real folder
        git = root / git.read_text().removeprefix("gitdir:").strip()
    # An installer writes every file anew, so this one stands for them all.
    stamps = [Path(__file__), *(git / log for log in _GIT_LOGS if (git / log).exists())]
    changed_at = max(file.stat().st_mtime_ns for file in stamps)
    return Release(version=version("afterword"), folder=str(root), changed_at=changed_at)
