"""A home whose store is written, damaged and restored without a stack."""

import sqlite3
import uuid
from contextlib import closing, contextmanager

from afterword.config.home import Home
from afterword.ops.backups import copies
from afterword.shared.memory.forgetting.purged_copies import purge_backups

from .workbench import Workbench

PAGE = 4096


class QuietHome:
    def __init__(self, root):
        self.home = Home(root)
        self.home.create()

    @contextmanager
    def store(self):
        opened = Workbench(self.home.root)
        with closing(opened.db):
            yield opened

    def write(self, request, **caller):
        with self.store() as store:
            return store.write(request, **caller)

    def remember(self, text, project="shop", **more):
        with self.store() as store:
            return store.remember(text, project=project, **more).id

    def forget(self, purge=False, **what):
        """A purge goes on to the automatic backups, as the index worker would."""
        with self.store() as store:
            reply = store.forget(purge=purge, **what)
            if purge:
                purge_backups(self.home, store.db, lambda: None)
        return reply

    def watch(self, session, project="shop"):
        with self.store() as store:
            store.import_file(session.write(), project)

    def texts(self):
        with self.store() as store:
            return sorted(store.texts())

    def back_up(self):
        file = self.home.root.parent / f"{uuid.uuid4().hex}.db"
        copies.back_up(self.home, file)
        return file

    def restore(self, file):
        copies.check(file)
        return copies.restore(self.home, file)

    def bring_back(self, file, missing=False, project=None, dry_run=False):
        options = {"forgotten": not missing, "missing": missing, "project": project, "dry_run": dry_run}
        return copies.bring_back(self.home, file, **options)

    def files_holding(self, text):
        files = filter(lambda file: file.is_file(), self.home.root.rglob("*"))
        return [file.name for file in files if text.encode() in file.read_bytes().lower()]


def rows(file, query, *parameters):
    with closing(sqlite3.connect(file)) as db:
        return db.execute(query, parameters).fetchall()


def tables_of(file):
    names = rows(file, "SELECT name FROM sqlite_schema WHERE type = 'table'")
    return {name: set(rows(file, f"SELECT * FROM {name}")) for (name,) in names}


def root_page(file, name):
    return rows(file, "SELECT rootpage FROM sqlite_schema WHERE name = ?", name)[0][0]


def page_holding(file, text):
    return file.read_bytes().index(text.encode()) // PAGE + 1


def overwrite_page(file, number, content=bytes(PAGE)):
    with file.open("r+b") as opened:
        opened.seek((number - 1) * PAGE)
        opened.write(content)
