import typing
from contextlib import closing

import pytest
from pydantic import BaseModel

from afterword.shared.protocol import entries
from afterword.shared.store.database import open_database

# Each table's model, and the columns that are no field of it: links to the entry that holds the row,
# local row numbers, and what is derived.
MODELS = {
    "projects": (entries.ProjectEntry, {"id", "within", "owner", "markers_before"}),
    "checkouts": (entries.CheckoutEntry, {"id", "project"}),
    "sessions": (
        entries.SessionEntry,
        {"id", "active_at", "machine", "learned_to"},
    ),  # the last as each observation's `learned`
    "records": (entries.RecordEntry, {"seq", "chars", "asks"}),
    "habits": (entries.Habit, {"project", "session"}),
    "versions": (entries.Version, {"record"}),
    "sources": (entries.Source, {"record"}),
    "anchors": (entries.Anchor, {"record"}),
    "repeats": (entries.Repeat, {"record", "session"}),
    "ratings": (entries.RatingEntry, {"record"}),
    "goals": (entries.Goal, {"record"}),
    "audit": (entries.Change, {"id", "record"}),
    "identities": (entries.Identity, {"record"}),
    "injections": (entries.InjectionEntry, set()),
    "serves": (entries.Serve, {"injection"}),
    "commits": (entries.CommitEntry, {"record", "made_in"}),
    "commit_hashes": (entries.CommitHash, {"record"}),
    "commit_files": (entries.CommitFile, {"record"}),
    "pauses": (entries.PauseEntry, set()),
}
# Tables that are one field of their owner's entry.
FIELDS = {
    "signatures": {"record", "signature"},
    "recalls": {"record", "day"},
    "conflicts": {"record", "other"},
    "syntheses": {"episode", "covers"},
}
DERIVED = {"activity", "embeddings", "pieces", "segments", "removals", "documents", "sections"}
DERIVED |= {"stretches", "stretch_turns", "stretch_files"}
THIS_HOMES_WORK = {"meta", "transcripts", "occurrences", "runs", "index_queue", "embed_queue", "set_aside"}
THIS_HOMES_WORK |= {"histories", "undivided"}


def test_every_table_and_column_is_exported_or_listed_as_derived(tmp_path):
    with closing(open_database(tmp_path / "store.db")) as db:
        tables = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
        columns = {
            table: {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}
            for (table,) in tables.fetchall()
        }
    assert columns.keys() == MODELS.keys() | FIELDS.keys() | DERIVED | THIS_HOMES_WORK
    assert {table: columns[table] for table in FIELDS} == FIELDS
    unexported = {table: columns[table] - model.model_fields.keys() for table, (model, _) in MODELS.items()}
    assert unexported == {table: others for table, (_, others) in MODELS.items()}


def bare_strings(annotation):
    if typing.get_origin(annotation) in (typing.Annotated, typing.Literal):
        return False
    return annotation in (str, typing.Any) or any(map(bare_strings, typing.get_args(annotation)))


@pytest.mark.parametrize(
    "model",
    [each for each in vars(entries).values() if isinstance(each, type) and issubclass(each, BaseModel)],
)
def test_no_field_is_a_string_that_passes_the_scrubber_by(model):
    hints = typing.get_type_hints(model, include_extras=True)
    assert [name for name in model.model_fields if bare_strings(hints[name])] == []
