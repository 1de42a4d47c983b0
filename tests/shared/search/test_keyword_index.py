"""The keyword index under faults that come while it is open."""

import random
import time

import pytest

from afterword.config.home import Home
from afterword.shared.search import indexes
from afterword.shared.search.keywords.reader import KeywordReader
from afterword.shared.search.keywords.writer import KeywordWriter
from afterword.shared.store.database import open_database, scalar, transaction
from afterword.shared.store.queues import finish_indexing, next_for_index
from afterword.shared.store.records import delete_record, insert_record
from benchmarks.faults.plan import DAMAGES
from benchmarks.faults.saboteur import damage_file

from ...support.harness import wait_for


class Index:
    """A store and its keyword index, with the writer driven as the index worker drives it."""

    def __init__(self, folder):
        self.home = Home(folder)
        self.db = open_database(self.home.database)
        self.writer = KeywordWriter(self.home.keyword_index, self.db)
        self.writer.open_or_rebuild()

    @property
    def folder(self):
        [generation] = self.home.keyword_index.iterdir()
        return generation

    def add(self, *words):
        common = {
            "project": 0,
            "kind": "observation",
            "type": "note",
            "time": 0,
            "importance": 1,
            "title": "",
        }
        with transaction(self.db):
            for word in words:
                insert_record(self.db, urgent=True, id=word, text=word, **common)
        self.catch_up()

    def catch_up(self):
        rows = next_for_index(self.db, 1_000)
        self.writer.update({row.seq for row in rows})
        finish_indexing(self.db, rows)

    def finds(self, word):
        seqs = KeywordReader(self.folder).holding([word], [0], 10).tolist()
        return seqs == [scalar(self.db, "SELECT seq FROM records WHERE id = ?", word)]


@pytest.fixture
def index(tmp_path):
    return Index(tmp_path)


def test_a_commit_that_was_cut_short_can_be_made_again(index):
    index.add("zebra", "okapi")
    index.writer.open_or_rebuild()
    before = (index.folder / "meta.json").read_bytes()
    delete_record(index.db, "okapi")
    index.writer.update({2})
    (index.folder / "meta.json").write_bytes(before)  # as if killed before the commit's last step
    assert index.writer.open_or_rebuild() is None
    index.catch_up()
    assert index.finds("zebra")
    assert not KeywordReader(index.folder).holding(["okapi"], [0], 10).size


def test_damage_stops_the_next_commit_and_is_then_mended(index):
    index.add("zebra")
    [file] = index.folder.glob("*.fieldnorm")
    damage_file(file, "flip", random.Random(0))
    with pytest.raises(ValueError, match="checksum"):
        index.add("okapi")
    assert index.writer.open_or_rebuild()
    index.catch_up()
    assert index.finds("zebra") and index.finds("okapi")


def test_damage_that_a_merge_has_copied_is_still_noticed(index):
    index.add("zebra")
    [file] = index.folder.glob("*.fast")
    index.add("okapi")
    with file.open("r+b") as opened:  # the merge may have read it before this, or after
        for number in range(6):  # the eighth segment sets off a merge
            index.add(f"word{number}")
        wait_for(lambda: not file.exists())
        opened.write(b"\xff\xff")
    assert "checksum" in index.writer.open_or_rebuild()


def test_merges_leave_no_files_behind_and_are_not_taken_for_damage(index):
    for number in range(40):
        index.add(f"word{number}")
    assert index.writer.open_or_rebuild() is None
    assert {path.name for path in index.folder.glob("kept/*")} <= {
        path.name for path in index.folder.iterdir()
    }


@pytest.mark.parametrize(
    ("old", "new"), [('"terms"', '"terns"'), ('"segments"', '"segmemts"'), ('"max_doc": 1', '"max_doc": 3')]
)
def test_a_description_that_is_still_json_but_wrong_is_damage(index, old, new):
    index.add("zebra")
    meta = index.folder / "meta.json"
    meta.write_text(meta.read_text().replace(old, new))
    assert index.writer.open_or_rebuild()


@pytest.fixture
def reader(index, monkeypatch):
    """A reader that has seen one record, and what it has reported."""
    monkeypatch.setattr(indexes, "LOOK_SECONDS", 0)
    index.add("zebra")
    reports = []
    opened = indexes.Indexes(index.home, open_database(index.home.database), reports.append)
    opened.refresh()
    return opened, reports


@pytest.mark.parametrize("how", DAMAGES)
def test_a_reader_reports_damage_though_nothing_is_written(index, reader, how):
    opened, reports = reader
    opened.refresh()
    assert reports == []
    time.sleep(0.02)  # a file's times are coarse
    damage_file(next(index.folder.glob("*.idx")), how, random.Random(0))
    opened.refresh()
    assert len(reports) == 1


def test_a_reader_takes_a_sound_index_up_again_though_nothing_is_written(reader):
    opened, _ = reader
    opened.lose_keywords(OSError("too many open files"))
    opened.refresh()
    assert opened.keywords.frequency("zebra", [0]) == 1
