"""Writes the fixture of today's formats, through a real stack: `python -m tests.upgrades.make_fixture`."""

import json
import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from afterword.ops.setup import wiring
from afterword.shared.model.records import GENERAL, Kind, State
from afterword.shared.store.migrations import version_of

from ..support.harness import Stack
from ..support.kept import AS_ADA, FOLDER, TODAY, USER
from . import story

# A segment needs hundreds of vectors, and is derived like the index files, which no fixture holds.
# A session is `undivided` only for a moment, which each older fixture passes through as it is upgraded.
MAY_BE_EMPTY = {"segments", "undivided"}
NOT_KEPT = ("run", "logs", "index", "afterword.db", "copies.lock")


def dump_of(file):
    with closing(sqlite3.connect(file)) as db:
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")}
        empty = {name for name in tables if not db.execute(f"SELECT 1 FROM {name}").fetchone()}
        if empty - MAY_BE_EMPTY:
            print(f"story.py leaves no row in: {', '.join(empty - MAY_BE_EMPTY)}", file=sys.stderr)
        return [*db.iterdump(), f"PRAGMA user_version = {version_of(db)};"]


def records_of(stack):
    found = {}
    for project in sorted({GENERAL, *(each["name"] for each in stack.json("projects"))}):
        with stack.client(project) as memory:
            listed = (hit for kind in Kind for state in State for hit in memory.list(kind=kind, state=state))
            found |= {hit.id: memory.show(hit.id).to_dict() for hit in listed}
    return list(found.values())


def files_of(stack):
    """The text of each file, by its name in the fixture."""
    user = stack.user
    expected = story.live(stack)
    with story.interrupted(stack):
        expected["records"] = records_of(stack)
        stack.cli("backup", user / "backup.db")
        files = {"export.jsonl": stack.cli("export").stdout}
        store, backup = dump_of(stack.home.database), dump_of(user / "backup.db")
    assert set(store) <= set(backup), "a backup is kept as what it adds to the store"
    expected["spooled"] = story.go_on_while_stopped(stack)
    files |= {
        "store.sql": "\n".join([*store, "PRAGMA journal_mode = WAL;\n"]),
        "backup.sql": "".join(f"{line}\n" for line in backup if line not in store),
        "expected.json": json.dumps(expected, indent=1, ensure_ascii=False) + "\n",
        "claude-settings.json": (user / ".claude" / "settings.json").read_text(),
        "afterword-shared.jsonl": (user / "afterword-shared.jsonl").read_text(),
    }
    folders = (stack.home.root, user / "transcripts", user / story.PROJECT)
    for file in (each for folder in folders for each in folder.rglob("*") if each.is_file()):
        if not (name := file.relative_to(user)).parts[1].startswith(NOT_KEPT):
            files[str(name)] = file.read_text()
    return files


def main():
    if (target := FOLDER / TODAY).exists():
        sys.exit(f"{target} exists. If these formats were never released, delete it first.")
    with tempfile.TemporaryDirectory() as scratch:
        stack = Stack(Path(scratch).resolve(), **AS_ADA)
        os.environ.clear()
        os.environ.update(stack.env)
        try:
            files = files_of(stack)
        finally:
            stack.down()
    places = {
        stack.user: USER,
        sys.executable: f"{USER}/venv/bin/python",
        wiring.HOOK_SCRIPT.parent.parent: f"{USER}/venv/afterword",
    }
    for name, text in files.items():
        for place, stand_in in places.items():
            text = text.replace(str(place), stand_in)
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_text(text, "utf-8")
    print(f"Wrote {target}. Read it, and commit it.")


if __name__ == "__main__":
    main()
