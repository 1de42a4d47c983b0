"""The kept fixtures: what each released set of formats wrote, as text."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from afterword.producers.delivery import spool
from afterword.producers.importing.stores import shared_file
from afterword.shared.protocol import entries
from afterword.shared.store import migrations

FOLDER = Path(__file__).parents[1] / "upgrades" / "fixtures"
TODAY = f"store{migrations.VERSION}-export{entries.VERSION}-spool{spool.FORMAT}-shared{shared_file.VERSION}"
USER = "/home/ada"  # stands for the user's folder in every file
AS_ADA = {"AFTERWORD_AUTHOR": "ada@example.com"}


@dataclass(frozen=True)
class Fixture:
    """Unpacked into a user's folder, so that no path in it leads anywhere else."""

    name: str
    user: Path

    def unpack(self):
        for file in filter(Path.is_file, (FOLDER / self.name).rglob("*")):
            target = self.user / file.relative_to(FOLDER / self.name)
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            target.write_text(file.read_text("utf-8").replace(USER, str(self.user)), "utf-8")
        self._load(self.store, "store.sql")
        self._load(self.backup, "store.sql", "backup.sql")
        return self

    @property
    def expected(self):
        return json.loads((self.user / "expected.json").read_bytes())

    @property
    def store(self):
        return self.user / "afterword" / "afterword.db"

    @property
    def backup(self):
        return self.user / "backup.db"

    def _load(self, file, *dumps):
        file.touch(0o600)
        with closing(sqlite3.connect(file)) as db:
            for dump in dumps:
                db.executescript((self.user / dump).read_text("utf-8"))


def kept_names():
    return sorted(each.name for each in FOLDER.iterdir() if each.is_dir())
