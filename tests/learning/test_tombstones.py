"""A tombstone tells a purge from a plain forget."""

import uuid

import pytest

from afterword.config.settings import Settings
from afterword.shared.project import named
from afterword.shared.store.database import transaction
from afterword.shared.store.forgetting import is_purged
from afterword.shared.store.writes import apply_write

from ..rules.conftest import Store


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "afterword.db")


def write(store, op, **fields):
    with transaction(store.db):
        return apply_write(store.db, uuid.uuid4().hex, {"op": op} | fields, Settings())


def remember(store, text):
    given = {"metadata": {}, "triggers": [], "expires_at": None, "guard": False}
    return write(store, "remember", text=text, location=vars(named("shop")), **given)["record"]["id"]


@pytest.mark.parametrize("whole", ["id", "session", "project"])
def test_a_later_purge_marks_all_that_was_forgotten(store, session, whole):
    session.prompt("Never deploy on Fridays.")
    store.import_file(session.write(), "shop")
    [prompt] = store.records()
    what = {whole: {"id": prompt.id, "session": session.id, "project": "shop"}[whole]}
    write(store, "forget", purge=False, **what)
    assert not is_purged(store.db, prompt.id)
    write(store, "forget", purge=True, **what)
    assert is_purged(store.db, prompt.id)


def test_what_went_with_a_record_is_purged_with_it(store):
    rule, other = remember(store, "Never deploy on Fridays."), remember(store, "The office is in Lyon")
    remember(store, "Do not deploy on Fridays.")
    gone = write(store, "forget", id=rule, purge=False)["forgotten"]
    write(store, "forget", id=other, purge=False)
    write(store, "forget", id=rule, purge=True)
    assert [is_purged(store.db, each) for each in (*gone, other, "unknown")] == [True, True, False, False]
