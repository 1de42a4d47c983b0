"""A file past a stated limit is refused, whatever its format and however it comes."""

import gzip
import json
import os
import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest

from afterword.client.importing import Importer
from afterword.producers.importing.importer import Abandoned
from afterword.producers.reading.unpacking import open_bytes, zstd
from afterword.shared.model import limits
from afterword.shared.model.errors import InvalidInput

from ...support.commands import AFTERWORD

TURN = b'{"session": "s", "role": "user", "text": "Hello"}\n'
FIRST_LINES = {
    "conversation": TURN,
    "claude": b'{"type": "summary"}\n',
    "codex": b'{"type": "session_meta", "payload": {"id": "t"}}\n',
    "gemini": b'{"sessionId": "s", "projectHash": "0"}\n',
    "export": b'{"format": "afterword-export", "version": 1}\n',
    "agentmemory": b'{"version": "1", "exportedAt": "", "sessions": []}\n',
}
PACKINGS = {"gzip": gzip.compress, "zstd": zstd.compress}


def read_store(path):
    importer = Importer([path], None, dry_run=True)
    importer.merge_stores(lambda *_: None)
    return importer.stores[0]


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize(
    ("filler", "limit"),
    [(b"x" * 2**20, "64 MiB"), (b"\n" * 2**20, "500,000 lines"), (b"{}\n" * 2**18, "500,000 lines")],
    ids=["one document", "blank lines", "empty rows"],
)
def test_a_bomb_is_refused_before_anything_is_stored(store, tmp_path, packing, filler, limit):
    pack = PACKINGS[packing]
    (file := tmp_path / "chat.jsonl").write_bytes(pack(TURN) + pack(filler) * 240)
    with pytest.raises(InvalidInput, match=f"chat.jsonl: it unpacks to more than {limit}"):
        store.import_file(file)
    assert store.texts() == []


def test_a_bomb_on_standard_input_is_refused():
    bomb = gzip.compress(b'{"text": "') + gzip.compress(b"x" * 2**20) * 240
    done = subprocess.run([AFTERWORD, "import", "-", "--dry-run"], input=bomb, capture_output=True)
    assert done.returncode and b"unpacks to more than 64 MiB" in done.stderr


def test_in_a_folder_a_bomb_costs_only_itself(store, tmp_path):
    (folder := tmp_path / "all").mkdir()
    (folder / "a.jsonl.gz").write_bytes(gzip.compress(b"\n" * 2**20))
    (folder / "b.jsonl").write_bytes(TURN)
    assert "500,000 lines" in store.import_file(folder).skipped[0].reason
    assert store.texts() == ["Hello"]


def test_a_large_file_that_packs_as_text_does_is_read(tmp_path):
    piece = gzip.compress(os.urandom(200).hex().encode() * 20 + b"\n")
    (file := tmp_path / "large.jsonl.gz").write_bytes(piece * 10_000)
    with open_bytes(file) as lines:
        assert sum(map(len, lines)) > limits.UNPACKED_BYTES_OF_ANY_FILE


@pytest.mark.parametrize("name", FIRST_LINES)
@pytest.mark.parametrize(
    ("line", "count", "limit"),
    [(b"{oops\n", 10_001, "10,000 damaged lines"), (b" \r\n", 100_001, "100,000 blank lines")],
    ids=["damaged", "blank"],
)
def test_reading_ends_at_too_many_useless_lines(store, tmp_path, name, line, count, limit):
    (file := tmp_path / "file.jsonl").write_bytes(FIRST_LINES[name] + line * count)
    if name in ("export", "agentmemory"):
        with pytest.raises(InvalidInput, match=limit):
            read_store(file)
    else:
        [problem] = store.import_file(file).skipped
        assert isinstance(problem, Abandoned) and limit in problem.reason


def test_rows_of_the_wrong_shape_count_as_damaged_and_the_command_fails(tmp_path):
    (file := tmp_path / "chat.jsonl").write_bytes(TURN + b"{}\n" * 10_001)
    done = subprocess.run([AFTERWORD, "import", file, "--dry-run"], capture_output=True, text=True)
    assert done.returncode and "10,000 damaged lines" in " ".join(done.stderr.split())


def test_blank_lines_between_rows_are_not_limited(store, tmp_path):
    (file := tmp_path / "chat.jsonl").write_bytes((TURN + b"\n" * 60_000) * 3)
    assert not store.import_file(file).skipped
    assert store.texts() == ["Hello"] * 3


@pytest.mark.parametrize("opening", [b'{"a": [', b'{\n"a": ['], ids=["one line", "indented"])
@pytest.mark.parametrize(("filler", "limit"), [(b" ", "2 MiB for one"), (b"{},", "1,000 values in one")])
def test_a_document_is_limited_in_size_and_in_values(store, tmp_path, monkeypatch, opening, filler, limit):
    for name, value in (("EVENT_BYTES", 2**10), ("DOCUMENT_BYTES", 2 * 2**20), ("DOCUMENT_VALUES", 1_000)):
        monkeypatch.setattr(limits, name, value)
    count = 3 * 2**20 if filler == b" " else 1_000
    (file := tmp_path / "one.json").write_bytes(opening + filler * count + b"1]}")
    with pytest.raises(InvalidInput, match=f"{limit} JSON document"):
        store.import_file(file)


def test_a_document_cannot_carry_a_message_that_a_line_could_not(store, tmp_path):
    (file := tmp_path / "one.json").write_bytes(TURN.replace(b"Hello", b"x" * (limits.EVENT_BYTES + 1)))
    assert "longer than 16 MiB" in store.import_file(file).damaged[0].reason


def test_a_pipe_is_limited(store, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PIPED_BYTES", 1_000)
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[TURN * 100]).start()
    with pytest.raises(InvalidInput, match="for a pipe"):
        store.import_file(pipe)


def test_damaged_entries_within_a_document_are_limited(tmp_path):
    export = {"version": "1", "exportedAt": "", "memories": [{}] * 10_001}
    (file := tmp_path / "export.json").write_text(json.dumps(export))
    with pytest.raises(InvalidInput, match="10,000 damaged entries"):
        read_store(file)


def test_a_file_of_instructions_is_limited(tmp_path):
    (file := tmp_path / "CLAUDE.md").write_text("- Use tabs\n" * 100_000)
    with pytest.raises(InvalidInput, match="1 MiB for a file of instructions"):
        read_store(file)


def test_a_view_without_end_is_not_read(tmp_path):
    with closing(sqlite3.connect(tmp_path / "memory.db")) as db:
        db.execute(
            """CREATE VIEW memories AS WITH RECURSIVE n(id) AS (VALUES (1) UNION SELECT id + 1 FROM n)
            SELECT id, 'text' AS content, NULL AS metadata, NULL AS created_at FROM n"""
        )
    assert read_store(tmp_path / "memory.db").read == {}


def test_line_ends_of_a_carriage_return_alone_are_named_as_the_cause(store, tmp_path):
    (file := tmp_path / "chat.jsonl").write_bytes(TURN.replace(b"\n", b"\r") * 2)
    with pytest.raises(InvalidInput, match="carriage return alone"):
        store.import_file(file)
