"""What git tells of a checkout's history."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...shared.model import identity, limits
from ...shared.model.location import MARKER
from ...shared.projects.git_folder import GitFolder, checkout_around, lines_of, real_path
from ...shared.projects.locating import locate
from ...shared.projects.running_git import GitFailed, run_git
from ...shared.protocol.commits import LoggedCommit
from ...shared.protocol.fields import LAST_SECOND
from ...shared.text.commit_messages import reason_in, without_boilerplate

# A message cannot hold a NUL, and no path is empty, so two in a row begin a commit.
_FORMAT = "%x00%H%x00%at%x00%ct%x00%an%x20<%ae>%x00%B"
_LOG = f"""log --no-walk=unsorted --stdin -z --format={_FORMAT} --encoding=UTF-8 --root --no-color --no-notes
    --no-decorate --no-use-mailmap --no-show-signature --no-ext-diff --no-textconv --ignore-submodules=none"""
# A partial clone may lack the contents by which renames are found, or even the lists of files.
_DETAILS = (("--name-status", "-M", "-l200"), ("--name-status", "-M100%"), ("--no-patch",))
# A stash, or the backup of a rewritten history, keeps no commit alive.
_EVERY_BRANCH = ("--exclude=refs/stash", "--exclude=refs/original/*", "--exclude=refs/prefetch/*", "--all")
_BOT = re.compile(r"\[bot\]|\b(?:dependabot|renovate|greenkeeper|github-actions)\b|[ -]bot <", re.IGNORECASE)
_AGENT = re.compile(r"claude|copilot|codex|cursor|devin|gemini|jules", re.IGNORECASE)  # these explain


@dataclass(frozen=True)
class Repository:
    """A checkout or a bare repository, or the folder of a checkout that a marker makes a project."""

    top: Path
    within: str = ""  # that folder, from the top

    @classmethod
    def around(cls, folder: Path) -> "Repository | None":
        folder = real_path(folder)
        if not (top := checkout_around(folder)):
            return None
        below = [each for each in (folder, *folder.parents) if top in each.parents]
        marked = next((each for each in below if lines_of(each / MARKER) is not None), None)
        return cls(top, marked.relative_to(top).as_posix() if marked else "")

    @classmethod
    def at(cls, folder: Path) -> "Repository | None":
        """Returns the repository that the folder is, and not one that it only lies in."""
        folder = real_path(folder)
        if folder.name == ".git":
            folder = folder.parent
        if (around := cls.around(folder)) and around.folder == folder:
            return around
        is_bare = lines_of(folder / "HEAD") and (folder / "objects").is_dir() and (folder / "refs").is_dir()
        return cls(folder) if is_bare else None

    @property
    def folder(self) -> Path:
        return self.top / self.within

    @cached_property
    def clone(self) -> str:
        git = self._git_folder
        return identity.clone_key(str(git.main_checkout), git.made_at(), self.within)

    @cached_property
    def boundary(self) -> frozenset[str]:
        """Returns the commits at which a shallow clone ends."""
        return frozenset(lines_of(self._git_folder.path / "shallow") or ())

    def heads(self, moved_since: float | None) -> list[str]:
        """Returns what is checked out, and the tips of the branches that were committed to since then."""
        heads = self._hashes("--no-walk", "--ignore-missing", "HEAD")
        if moved_since:
            heads += self._hashes("--no-walk", f"--max-age={int(moved_since)}", "--branches")
        return list(dict.fromkeys(heads))

    def existing(self, hashes: Sequence[str]) -> list[str]:
        found = self._run("cat-file", "--batch-check=%(objectname)", lines=hashes).decode().splitlines()
        return [line for line in found if " " not in line]

    def behind(self, heads: Sequence[str], known: Sequence[str], limit: int) -> list[str]:
        """Returns the newest commits that the heads lead to, and the known ones do not."""
        lines = [*heads, *(f"^{each}" for each in known)]
        return self._hashes(
            f"--max-count={limit}", "--date-order", "--stdin", lines=lines, within=self.within
        )

    def apart_from(self, tips: Sequence[str], heads: Sequence[str]) -> set[str]:
        """Returns the tips that none of the heads leads to."""
        return set(tips) & set(self._hashes("--stdin", lines=[*tips, *(f"^{each}" for each in heads)]))

    def abandoned(self, tips: Sequence[str]) -> set[str]:
        """Returns the tips that no branch, tag or worktree leads to."""
        return set(tips) & set(self._hashes("--stdin", "--not", *_EVERY_BRANCH, lines=tips))

    def reachable(self) -> set[str]:
        return set(self._hashes(*_EVERY_BRANCH))

    def commits(self, hashes: Sequence[str]) -> list[LoggedCommit]:
        """Returns these commits, in the same order."""
        if not hashes:  # git would show what is checked out
            return []
        for details in _DETAILS[:-1]:
            with suppress(GitFailed):
                return self._log(hashes, details)
        return self._log(hashes, _DETAILS[-1])

    @cached_property
    def _git_folder(self) -> GitFolder:
        return GitFolder.of(self.top) if (self.top / ".git").exists() else GitFolder(self.top)

    @cached_property
    def _prefix(self) -> str:
        """Returns where a submodule lies in its project, from whose root all paths are given."""
        root = real_path(Path(locate(str(self.folder)).root or self.top))
        return f"{self.top.relative_to(root).as_posix()}/" if root in self.top.parents else ""

    def _run(self, *arguments: str, lines: Iterable[str] = ()) -> bytes:
        return run_git(self.top, *arguments, lines=lines)

    def _hashes(self, *arguments: str, lines: Iterable[str] = (), within: str = "") -> list[str]:
        return self._run("rev-list", *arguments, "--", *filter(None, [within]), lines=lines).decode().split()

    def _log(self, hashes: Sequence[str], details: Sequence[str]) -> list[LoggedCommit]:
        # Git converts a message that names its encoding. One that does not, and a path, can be any bytes.
        log = self._run(*_LOG.split(), *details, "--", lines=hashes).decode(errors="replace")
        fields = iter(log.split("\0")[1:])
        return [self._commit(name, fields) for name in fields if name]

    def _commit(self, name: str, fields: Iterator[str]) -> LoggedCommit:
        """Takes one commit's fields, up to the empty one that begins the next."""
        written, committed, author, raw = next(fields), next(fields), next(fields), next(fields)
        paths = dict(_changes(fields))
        if name in self.boundary:  # git shows it as if it had added every file
            paths = {}
        if self.within:
            paths = {path: was for path, was in paths.items() if path.startswith(f"{self.within}/")}
        kept = list(paths.items())
        if len(kept) > limits.COMMIT_PATHS:  # renames go first, since a file's story hangs on them
            kept = sorted(kept, key=lambda change: not change[1])[: limits.COMMIT_PATHS]
        message = without_boilerplate(raw)
        return LoggedCommit(
            hash=name,
            time=_time(written) or _time(committed),
            committed_at=_time(committed),
            message=message,
            reason=0.0 if _BOT.search(author) and not _AGENT.search(author) else reason_in(message),
            changed=len(paths),
            files=[self._prefix + path for path, _ in kept],
            earlier_paths={self._prefix + path: self._prefix + was for path, was in kept if was},
        )


def _changes(fields: Iterator[str]) -> Iterator[tuple[str, str | None]]:
    """Yields each path that a commit changed, with its earlier path if it was renamed."""
    while status := next(fields, "").strip():
        earlier = next(fields) if status.startswith("R") else None
        yield next(fields), earlier


def _time(seconds: str) -> float:
    """A broken commit can have no date, or one that no calendar shows."""
    return float(seconds) if seconds.isdecimal() and float(seconds) <= LAST_SECOND else 0.0
