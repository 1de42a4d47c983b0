"""Stores of format 2, which knew a project by its paths and remotes alone, and recorded no markers."""

import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from afterword.shared.memory.projects.mix_ups import find_mix_ups, read_upgraded_checkouts
from afterword.shared.memory.projects.recognising import ensure_project
from afterword.shared.projects.locating import locate
from afterword.shared.protocol.projects import SplitProject
from afterword.shared.store.database import open_database, transaction

from ...support.harness import CHECKOUT
from ...support.repositories import clone, remote, repository
from ...support.store import Store

FORMAT_2 = CHECKOUT / "tests/upgrades/fixtures/store2-export1-spool1-shared1/store.sql"


class OldStore:
    def __init__(self, path):
        self._path, self.db = path, sqlite3.connect(path, isolation_level=None)
        self.db.executescript(FORMAT_2.read_text())

    def project(self, name, *folders, remotes=()):
        self.db.execute("INSERT INTO projects (name) VALUES (?)", (name,))
        keys = [f"path:{each}" for each in folders] + [f"origin:example.test/acme/{each}" for each in remotes]
        for key in keys:
            self.db.execute("INSERT INTO project_keys SELECT ?, id FROM projects WHERE name = ?", (key, name))

    def session(self, project, root, name):
        """Stores a session with one prompt, whose text is the session's name."""
        session = self.db.execute(
            """INSERT INTO sessions (project, agent, name, root)
            SELECT id, 'claude-code', ?, ? FROM projects WHERE name = ?""",
            (name, str(root), project),
        ).lastrowid
        self.db.execute(
            """INSERT INTO records (id, project, session, kind, type, time, stored_at, stated_at, used_at,
            importance, chars, asks, count, metadata, files, title, text, left_out)
            SELECT :name, project, id, 'observation', 'prompt', :now, :now, :now, :now, 0.5, 1, 0, 1,
            '{}', '[]', :name, :name, '' FROM sessions WHERE id = :session""",
            {"name": name, "now": time.time(), "session": session},
        )
        time.sleep(0.02)  # a file's time is as coarse as the kernel's tick

    def upgrade(self):
        self.db.close()
        self.db = open_database(self._path)
        with transaction(self.db):
            read_upgraded_checkouts(self.db)

    def name_of(self, folder):
        return ensure_project(self.db, locate(str(folder))).name

    def project_of(self, *sessions):
        query = "SELECT name FROM records r JOIN projects p ON p.id = r.project WHERE r.id = ?"
        return [self.db.execute(query, (each,)).fetchone()[0] for each in sessions]

    def split(self, folder):
        return vars(Store(self._path).write(SplitProject(), location=locate(str(folder))))


@pytest.fixture
def old(tmp_path):
    store = OldStore(tmp_path / "afterword.db")
    yield store
    with closing(store.db):
        assert store.db.execute("PRAGMA foreign_key_check").fetchall() == []


@pytest.mark.parametrize("claim", ["payroll", "general", "joined"])
def test_markers_in_use_keep_working_and_a_strangers_does_not_begin_to(old, tmp_path, claim):
    old.project("payroll", repository(tmp_path / "payroll"))
    old.project("joined")
    used = [repository(tmp_path / name, remote(name), marker=claim) for name in ("api", "web")]
    stranger = repository(tmp_path / "stranger", marker=claim)
    for folder in used:
        old.session(claim, folder, folder.name)
    old.upgrade()
    assert old.name_of(stranger) == "stranger"
    assert [old.name_of(folder) for folder in used] == [claim, claim]
    assert old.name_of(clone(used[0], tmp_path / "api-again", remote("api"))) == claim


@pytest.mark.parametrize("one_had_a_session", [False, True])
def test_markers_that_only_saved_memories_have_used_keep_working(old, tmp_path, one_had_a_session):
    old.project("joined")
    used = [repository(tmp_path / name, marker="joined") for name in ("api", "web")]
    old.db.execute(
        """UPDATE records SET project = (SELECT id FROM projects WHERE name = 'joined')
        WHERE seq = (SELECT min(seq) FROM records WHERE kind = 'memory' AND session IS NULL)"""
    )
    if one_had_a_session:
        old.session("joined", used[0], "api")
    time.sleep(0.02)
    old.upgrade()
    time.sleep(0.02)
    assert [old.name_of(folder) for folder in used] == ["joined", "joined"]
    assert old.name_of(repository(tmp_path / "stranger", marker="joined")) == "stranger"


def test_a_new_marker_may_name_what_the_project_option_had_filled(old, tmp_path):
    old.project("imported")
    old.session("imported", repository(tmp_path / "elsewhere"), "one")
    old.upgrade()
    assert old.name_of(repository(tmp_path / "new", marker="imported")) == "imported"


def test_folders_are_recognised_by_their_repository_from_the_upgrade_on(old, tmp_path):
    for name in ("draft", "review"):
        old.project(name, repository(tmp_path / name))
        old.session(name, tmp_path / name, name)
    old.upgrade()
    assert old.name_of((tmp_path / "draft").rename(tmp_path / "final")) == "draft"
    shutil.rmtree(tmp_path / "review")
    assert old.name_of(repository(tmp_path / "review")) != "review"


def test_repositories_that_a_reused_folder_joined_are_pointed_out_and_split(old, tmp_path):
    a, b = repository(tmp_path / "a", remote("a")), repository(tmp_path / "b", remote("b"))
    old.project("review", tmp_path / "review", a, b, remotes=("a", "b"))
    for source in (a, b):
        shutil.rmtree(tmp_path / "review", ignore_errors=True)
        old.session("review", clone(source, tmp_path / "review", remote(source.name)), f"{source.name}1")
        old.session("review", source, f"{source.name}2")
    old.upgrade()
    here = locate(str(tmp_path))
    assert find_mix_ups(old.db, here)["remotes"] == [
        {"project": "review", "remotes": ["example.test/acme/a", "example.test/acme/b"]}
    ]
    assert old.split(b)["sessions"] == 2
    assert old.project_of("a1", "a2", "b1", "b2") == ["review", "review", "b", "b"]
    assert [old.name_of(folder) for folder in (a, b, tmp_path / "review")] == ["review", "b", "b"]
    assert find_mix_ups(old.db, here) == {"remotes": [], "strays": [], "markers": []}


def test_sessions_that_a_reused_folder_took_from_a_known_repository_are_fetched(old, tmp_path):
    b = repository(tmp_path / "b", remote("b"))
    old.project("b", b, remotes=["b"])
    old.project("review", tmp_path / "review", remotes=["a"])
    old.session("review", tmp_path / "review", "a1")
    old.session("review", clone(b, tmp_path / "review", remote("b")), "b1")
    old.upgrade()
    assert find_mix_ups(old.db, locate(str(b)))["strays"] == [
        {"folder": str(tmp_path / "review"), "project": "review", "sessions": 1}
    ]
    old.split(tmp_path / "review")
    assert old.project_of("a1", "b1") == ["review", "b"]


def test_repositories_without_remotes_that_shared_a_folder_can_be_split(old, tmp_path):
    old.project("review", tmp_path / "review")
    old.session("review", tmp_path / "review", "a1")
    old.session("review", repository(tmp_path / "review"), "b1")
    old.upgrade()
    new = old.split(tmp_path / "review")["project"]
    assert old.project_of("a1", "b1") == ["review", new] and old.name_of(tmp_path / "review") == new
