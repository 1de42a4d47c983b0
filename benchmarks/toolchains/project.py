"""A throwaway project in a throwaway home, where steps are run and recorded."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SHOWN_HOME = "/home/dev"
FIRST_COMMIT = (
    "git config --global user.name Dev && git config --global user.email dev@example.com"
    " && git init -q -b main && git add -A && git commit -q -m 'Start the project'"
)


class UnexpectedResult(Exception):
    """A step did not do what its scenario says."""


class Project:
    """A git repository whose commands' output reads as if it were under /home/dev."""

    def __init__(self, home: Path, name: str) -> None:
        self.home = home
        self.folder = home / name
        self.shown_folder = f"{SHOWN_HOME}/{name}"
        # An inherited GIT_DIR or XDG_CONFIG_HOME would send writes outside the temporary home.
        inherited = {
            key: value
            for key, value in os.environ.items()
            if not key.startswith(("GIT_", "XDG_", "VIRTUAL_ENV", "PYTHON"))
        }
        self.environment = {
            "RUSTUP_HOME": str(Path.home() / ".rustup"),
            **inherited,
            "HOME": str(home),
            "LC_ALL": "C.UTF-8",
            "PYTHONDONTWRITEBYTECODE": "1",
        }

    def create(self, files: dict[str, str]) -> None:
        self.write(files)
        self.run(FIRST_COMMIT)

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    def read(self, names: list[str]) -> dict[str, str]:
        return {name: (self.folder / name).read_text() for name in names if (self.folder / name).exists()}

    def run(self, command: str, fails: bool = False) -> tuple[str, int]:
        """Return a command's output and status. A pipeline fails if any of its parts does."""
        report = self.home / ".statuses"
        report.unlink(missing_ok=True)
        output = subprocess.run(
            ["bash", "-c", f"{command}\necho ${{PIPESTATUS[@]}} > {report}"],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=300,
        ).stdout
        statuses = [int(word) for word in report.read_text().split()] if report.exists() else []
        if not statuses or any(statuses) != fails:
            raise UnexpectedResult(f"`{command}` should {'fail' if fails else 'pass'}: {statuses}\n{output}")
        return output.replace(str(self.home), SHOWN_HOME).rstrip(), statuses[-1]

    def edit(self, name: str, old: str, new: str) -> None:
        """Replace text that a file has exactly once. With no old text, make a new file."""
        text = self.read([name]).get(name, "")
        if text.count(old) != 1:
            raise UnexpectedResult(f"{name} has {old!r} {text.count(old)} times, and should have it once.")
        self.write({name: text.replace(old, new)})

    def follow(self, steps: list[str | list[str]]) -> list[list[str | int]]:
        """Take each step, and return their records."""
        records: list[list[str | int]] = []
        for step in steps:
            if isinstance(step, str):
                command = step.removeprefix("! ")
                records.append(["bash", command, *self.run(command, fails=command != step)])
            else:
                self.edit(*step)
                records.append(["edit", *step])
        return records

    @contextmanager
    def restored_afterwards(self) -> Iterator[None]:
        """Put the project back at the same path, which build tools remember."""
        saved = shutil.copytree(self.folder, self.home / ".saved", symlinks=True)
        yield
        shutil.rmtree(self.folder)
        saved.rename(self.folder)
