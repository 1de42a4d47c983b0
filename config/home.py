"""Where things lie inside AFTERWORD_HOME. Standard library only: the hook's slow path uses it."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Home:
    root: Path

    @property
    def settings_file(self) -> Path:
        return self.root / "config.toml"

    @property
    def database(self) -> Path:
        return self.root / "afterword.db"

    @property
    def keyword_index(self) -> Path:
        return self.root / "index" / "keywords"

    @property
    def vector_index(self) -> Path:
        return self.root / "index" / "vectors"

    @property
    def spool(self) -> Path:
        return self.root / "spool"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def backups(self) -> Path:
        return self.root / "backups"

    @property
    def run(self) -> Path:
        return self.root / "run"

    # producers/hook.py spells out the next two itself, since it imports nothing.
    @property
    def socket(self) -> Path:
        return self.run / "redis.sock"

    @property
    def stopped_marker(self) -> Path:
        """Present from `down` until the next start."""
        return self.run / "stopped"

    @property
    def starting_marker(self) -> Path:
        """Touched by a hook that starts the stack, so that the next ones do not."""
        return self.run / "starting"

    @property
    def unanswered(self) -> Path:
        """A file for each context that is still owed its opening."""
        return self.run / "unanswered"

    @property
    def start_error(self) -> Path:
        return self.run / "start-error"

    @property
    def hook_failures(self) -> Path:
        """One line for each event that a hook could neither send nor spool."""
        return self.logs / "hook-failures.log"

    def create(self) -> None:
        for folder in (self.root, self.run, self.unanswered, self.spool, self.logs):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
