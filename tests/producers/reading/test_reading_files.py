import codecs
import gzip
import json
from datetime import UTC, datetime

import pytest

from afterword.shared.model import limits
from afterword.shared.model.errors import InvalidInput

from ...support.harness import write_conversation

TEXTS = ["Où est la caisse ?", "连接池\u2028second line"]
PLAIN = "".join(
    json.dumps({"session": "s1", "role": "user", "text": text}, ensure_ascii=False) + "\n" for text in TEXTS
).encode()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.jsonl", PLAIN),
        ("no-suffix", PLAIN),
        ("packed.JSONL.GZ", gzip.compress(PLAIN, mtime=0)),
        ("windows.jsonl", codecs.BOM_UTF8 + PLAIN.replace(b"\n", b"\r\n")),
        ("spaced.jsonl", b"\n" + PLAIN.replace(b"\n", b" \n\n")),
        ("unended.jsonl", PLAIN.rstrip()),
        ("capitals.jsonl", PLAIN.replace(b'"role": "user"', b'"Role": "User"')),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_way_of_saving_a_file_reads_the_same(store, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    report = store.import_file(tmp_path / name)
    assert (store.texts(), report.damaged) == (TEXTS, [])


def test_a_turn_keeps_its_session_speaker_time_and_ref(store, tmp_path):
    turn = {"session": 7, "role": "Ada", "text": "Hello", "time": "2026-03-14T14:30:00Z", "ref": "D1:3"}
    store.import_file(write_conversation(tmp_path / "chat.jsonl", [turn]))
    [record] = store.records()
    assert (record.session, record.speaker, record.ref) == ("7", "Ada", "D1:3")
    assert record.time == datetime(2026, 3, 14, 14, 30, tzinfo=UTC)


def test_a_conversation_that_has_grown_adds_only_its_new_turns(store, tmp_path):
    for turns in (["yes", "yes"], ["yes", "yes", "no", "yes"]):
        store.import_file(write_conversation(tmp_path / "chat.jsonl", turns))
    assert store.texts() == ["yes", "yes", "no", "yes"]


def test_a_forgotten_turn_does_not_return(store, tmp_path):
    file = write_conversation(tmp_path / "chat.jsonl", ["yes", "yes"])
    store.import_file(file)
    store.forget(store.records()[0])
    store.import_file(file)
    assert store.texts() == ["yes"]


def test_the_same_session_name_in_two_projects_is_two_sessions(store, tmp_path):
    for project in ("one", "two"):
        store.import_file(write_conversation(tmp_path / "chat.jsonl", ["hello"]), project)
    assert [record.project for record in store.records()] == ["one", "two"]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"session": "s1", "role": "us', "not valid JSON"),
        (b"[1]", "not a JSON object"),
        (b'{"session": "s1", "role": "user", "text": "caf\xe9"}', "not UTF-8"),
        (b'{"session": "s1", "role": "user"}', "no `text`"),
        (b'{"session": "s1", "role": "user", "text": {}}', "`text` is not text"),
        (b'{"session": "s1", "role": "user", "text": "x", "time": "01/02/2026"}', "day-month or month-day"),
        (b"[" * 100_000, "nested too deeply"),
        (b"x" * (limits.EVENT_BYTES + 5), "longer than 16 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_line_is_reported_and_the_rest_is_kept(store, tmp_path, line, reason):
    file = tmp_path / "chat.jsonl"
    file.write_bytes(PLAIN.replace(b"\n", b"\n" + line + b"\n", 1))
    [problem] = store.import_file(file).damaged
    assert (problem.file, problem.line, store.texts()) == (str(file), 2, TEXTS)
    assert reason in problem.reason


def test_a_gzip_file_cut_short_gives_what_it_holds(store, tmp_path):
    (tmp_path / "chat.jsonl.gz").write_bytes(gzip.compress(PLAIN)[:-4])
    [problem] = store.import_file(tmp_path / "chat.jsonl.gz").damaged
    assert store.texts() == TEXTS
    assert "compressed file is damaged" in problem.reason


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b'{"colour": "red"}\n', "no known format"),
        (b"Some notes\n", "not JSON lines"),
        (PLAIN.decode().encode("utf-16"), "save the file as UTF-8"),
    ],
    ids=["other JSON", "prose", "UTF-16"],
)
def test_a_file_of_no_known_format_is_refused_with_the_cause(store, tmp_path, content, reason):
    (tmp_path / "odd.jsonl").write_bytes(content)
    with pytest.raises(InvalidInput, match=f"odd.jsonl.*{reason}"):
        store.import_file(tmp_path / "odd.jsonl")


def test_in_a_folder_an_unknown_file_is_reported_and_the_others_are_read(store, tmp_path):
    write_conversation(tmp_path / "all" / "deep" / "chat.jsonl", ["hello"])
    (tmp_path / "all" / "odd.json").write_text('{"colour": "red"}')
    [problem] = store.import_file(tmp_path / "all").skipped
    assert (problem.file, store.texts()) == (str(tmp_path / "all" / "odd.json"), ["hello"])
