"""A repository of the commits that a benchmark's sessions made, since the data holds no history."""

import re
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from afterword.client.importing import Importer
from afterword.shared.model.events import Event, ObservationType, Outcome

_MESSAGE = re.compile(
    r"""git\ commit\b[^\n]*?(?:<<-?\ ?['"]?(\w+)['"]?[^\n]*\n(?P<document>.*?)\n\s*\1\b
    |-[a-z]*m\ (["'])(?!\$\()(?P<quoted>.+?)\3)""",
    re.DOTALL | re.VERBOSE,
)


@dataclass(frozen=True)
class MadeCommit:
    message: str
    time: float
    files: list[str]


def commits_in(events: list[Event]) -> Iterator[MadeCommit]:
    """Yields each commit whose message a call gave, with the files that were edited since the last."""
    root, edited = f"{events[0].folder}/", []
    for event in events:
        if not (call := event.tool) or call.outcome is not Outcome.SUCCESS:
            continue
        if call.type is ObservationType.FILE_EDIT:
            edited += [path for file in call.files if not (path := file.removeprefix(root)).startswith("/")]
        elif call.type is ObservationType.COMMAND and edited and (match := _MESSAGE.search(call.subject)):
            yield MadeCommit(match["document"] or match["quoted"], event.time, sorted(set(edited)))
            edited = []


def add_commits(repository: Path, commits: Iterable[MadeCommit]) -> None:
    """Commits each on top of what the repository holds. It is made if it is not there."""
    repository.mkdir(exist_ok=True)
    git = ["git", "-C", str(repository), "-c", "user.name=Dev", "-c", "user.email=dev@example.test"]
    subprocess.run([*git, "init", "--quiet", "--initial-branch=main"], check=True, capture_output=True)
    for commit in commits:
        for file in commit.files:
            (repository / file).parent.mkdir(parents=True, exist_ok=True)
            with (repository / file).open("a") as opened:
                opened.write(f"# {commit.time} {file}\n")
        subprocess.run([*git, "add", "--force", "--", *commit.files], check=True)
        options = ["--quiet", "--file=-", f"--date=@{int(commit.time)} +0000"]
        subprocess.run([*git, "commit", *options], input=commit.message.encode(), check=True)


def import_repository(repository: Path, project: str) -> None:
    Importer([repository], project, dry_run=False).read_repositories(lambda *_: None)
