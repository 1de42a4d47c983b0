"""Taking back a forget, from a backup."""

import json
import secrets
from pathlib import Path

import pytest

from afterword.shared.model.errors import NotFound
from afterword.shared.portable.exporting import Selection, export_lines
from afterword.shared.protocol.projects import RenameProject
from afterword.shared.scrub import Scrubber
from afterword.shared.store.tombstones import kept_fingerprints

from ...support.homes import QuietHome, rows
from ...support.kept import Fixture, kept_names
from ...support.scenes import RULE, fix_billing, sibling


@pytest.fixture
def worked(quiet, session):
    quiet.watch(fix_billing(session))
    quiet.remember("Never deploy on Fridays", triggers=["bash:deploy"], guard=True)
    quiet.remember("Posts are written in Markdown", project="blog")
    return quiet


def exported_records(quiet):
    """Leaves out what a forget and its taking back add to."""
    with quiet.store() as store:
        entries = [json.loads(line) for line in export_lines(store.db, Selection(), Scrubber())]
    grown = dict.fromkeys(("audit", "identities", "unweighed", "learned"))
    return {entry["id"]: entry | grown for entry in entries if entry.get("entry") == "record"}


def test_a_forgotten_project_comes_back_whole_beside_what_was_stored_since(worked, session):
    before, backup = exported_records(worked), worked.back_up()
    gone = worked.forget(project="shop").ids
    later = worked.remember("The lynx arrived late")
    assert sorted(worked.bring_back(backup, dry_run=True).records) == sorted(gone)
    assert len(worked.texts()) == 2

    done = worked.bring_back(backup)
    assert sorted(done.records) == sorted(gone) and list(done.memories.values()) == [
        "Never deploy on Fridays"
    ]
    after = exported_records(worked)
    assert after.pop(later) and after == before
    assert worked.bring_back(backup).records == []


@pytest.mark.parametrize("name", kept_names())
def test_all_that_an_older_backup_holds_comes_back(name, user_home):
    kept = Fixture(name, user_home).unpack()
    quiet = QuietHome(kept.store.parent)
    before = exported_records(quiet)
    for project in {record["project"] for record in before.values()}:
        quiet.forget(project=project, author="ada@example.com")
    assert not exported_records(quiet)
    quiet.bring_back(kept.backup)
    assert exported_records(quiet) == before


def test_a_plain_restore_leaves_it_out_and_counts_both_ways_back(worked):
    before, backup = worked.texts(), worked.back_up()
    gone = worked.forget(project="shop").ids
    worked.remember("The lynx arrived late")
    done = worked.restore(backup)
    assert (sorted(done.still_forgotten), done.can_come_back, done.left_behind) == (
        sorted(gone),
        len(gone),
        1,
    )
    worked.bring_back(backup)
    worked.bring_back(Path(done.replaced_store), missing=True)
    assert worked.texts() == sorted([*before, "The lynx arrived late"])


def test_what_came_back_stays_back_until_it_is_forgotten_again(worked, session):
    before, first = worked.texts(), worked.back_up()
    worked.forget(project="shop")
    while_forgotten = worked.back_up()
    worked.bring_back(first)
    for backup in (first, while_forgotten, while_forgotten):
        assert worked.restore(backup).still_forgotten == []
        worked.watch(session)
        assert worked.texts() == before
        assert rows(worked.home.database, "SELECT forgotten_at FROM sessions") == [(None,)]
    worked.forget(project="shop")
    worked.restore(first)
    assert worked.texts() == ["Posts are written in Markdown"]


@pytest.mark.parametrize("forgotten_first", [False, True])
@pytest.mark.parametrize("restored_between", [False, True])
def test_what_was_purged_never_returns(worked, session, forgotten_first, restored_between):
    other = sibling(session)
    other.prompt("The ibex lives in room nine")
    worked.watch(other)
    note, backup = worked.remember("Otters ship on Monday"), worked.back_up()
    if forgotten_first:
        worked.forget(project="shop")
    worked.forget(id=note, purge=True)
    worked.forget(session=other.id, purge=True)
    worked.forget(project="shop")
    if restored_between:
        worked.restore(backup)
    assert worked.bring_back(backup).purged == 2
    worked.bring_back(backup, missing=True)
    worked.watch(other)
    assert "Never deploy on Fridays" in worked.texts()
    assert worked.files_holding("ibex") == worked.files_holding("otters") == []


def test_the_part_of_a_purged_session_that_the_store_never_held_is_not_missing(worked, session):
    early = worked.back_up()
    session.prompt("The ibex lives in room nine")
    worked.watch(session)
    late = worked.back_up()
    worked.restore(early)
    worked.forget(session=session.id, purge=True)
    assert worked.bring_back(late, missing=True).records == []


def test_one_project_can_come_back_alone(worked):
    backup = worked.back_up()
    for project in ("shop", "blog"):
        worked.forget(project=project)
    with pytest.raises(NotFound):
        worked.bring_back(backup, project="shoe")
    worked.bring_back(backup, project="Blog")
    assert worked.texts() == ["Posts are written in Markdown"]


@pytest.mark.parametrize("learned_before_the_backup", [True, False])
@pytest.mark.parametrize("purge", [False, True])
def test_no_copy_quotes_a_learned_rule_again_unless_it_is_brought_back(
    quiet, session, purge, learned_before_the_backup
):
    session.prompt(asked := f"Fix the rounding in billing.py. {RULE}")
    quiet.watch(session)
    early = quiet.back_up()
    with quiet.store() as store:
        store.consolidate()
        rule = store.one("rule")
    late = quiet.back_up()
    quiet.restore(late)  # which leaves an automatic backup
    quiet.forget(id=rule.id, purge=purge)
    quiet.restore(late if learned_before_the_backup else early)
    with quiet.store() as store:
        store.consolidate()
        assert store.quoting("Friday") == [] and "prompt" in store.quoting("rounding")
    quiet.bring_back(late)
    if purge:
        assert quiet.files_holding("friday") == []
        assert all(b"rounding" in each.read_bytes() for each in quiet.home.backups.iterdir())
    else:
        with quiet.store() as store:
            store.consolidate()
            assert store.rules() == [rule.text] and asked in store.texts()
            assert kept_fingerprints(store.db) == []


def test_a_project_that_was_renamed_since_the_backup_is_still_known(worked):
    before, backup = worked.texts(), worked.back_up()
    worked.write(RenameProject(project="shop", into="store"))
    worked.forget(project="store")
    worked.bring_back(backup, project="store")
    assert worked.texts() == before
    assert rows(worked.home.database, "SELECT count(DISTINCT project) FROM records") == [(2,)]


def test_what_returns_from_an_older_backup_passes_todays_scrubber(worked):
    token = f"ghp_{secrets.token_hex(18)}"
    worked.remember(f"Deploy with {token}")  # the store itself does not scrub
    backup = worked.back_up()
    worked.forget(project="shop")
    assert any(text.startswith("Deploy with") for text in worked.bring_back(backup).memories.values())
    assert worked.files_holding(token) == []
