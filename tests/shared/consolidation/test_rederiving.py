"""What becomes of the fixes that an earlier release learned."""

import time

import pytest

from afterword.shared.memory.lifecycle import add_memory
from afterword.shared.model.usefulness import Rating
from afterword.shared.protocol.changes import Confirm, Update
from afterword.shared.store.database import get_meta, set_meta, transaction
from afterword.shared.store.fixes import add_signatures
from afterword.shared.store.ratings import StoredRating, add_rating
from afterword.shared.store.records import delete_record, get_record
from afterword.shared.store.schedule import FIXES_DERIVED_KEY

from ...support.workbench import Workbench

MOVED = "error[E0382]: borrow of moved value: `rows`\n --> src/table.rs:9:20"
TRAILER = 'error: could not compile `tally` (bin "tally") due to 1 previous error'
OLD_ID, OLD_SIGNATURE = "earlierfixid", "could not compile tally bin tally due to <n> previous error"
OLD_TEXT = f"`cargo build` failed with:\n> {TRAILER}\nFixed by:\n- running `git fetch`\nIt then passed."


def learned_earlier(shop, *, with_edit):
    """Leaves a fix that took a trailer for the error, and an aside for the remedy."""
    session = shop.session()
    session.bash("cargo build", error=f"Exit code 101\n{MOVED}\n{TRAILER}")
    session.bash("git fetch")
    if with_edit:
        session.edit("src/table.rs", "store(rows)", "store(rows.clone())")
    session.bash("cargo build")
    shop.watches(session)
    with transaction(shop.db):
        for fix in fixes(shop):
            delete_record(shop.db, fix.id)
            shop.db.execute("DELETE FROM identities WHERE record = ?", (fix.id,))
        sources = [each for each in shop.records() if each.type == "command"]
        what = {"type": "fix", "origin": "observed", "title": "Fix for: could not compile", "text": OLD_TEXT}
        project = shop.stored(sources[0]).project
        add_memory(
            shop.db, OLD_ID, "a failing command passed after a change", sources, project=project, **what
        )
        add_signatures(shop.db, OLD_ID, [OLD_SIGNATURE])
        set_meta(shop.db, FIXES_DERIVED_KEY, "")


def fixes(shop):
    return [each for each in shop.records() if each.type == "fix"]


def signatures(shop):
    return {
        each for (each,) in shop.db.execute("SELECT signature FROM signatures WHERE record = ?", (OLD_ID,))
    }


def test_a_fix_is_derived_again_under_its_id(shop):
    learned_earlier(shop, with_edit=True)
    shop.watches()
    (fix,) = fixes(shop)
    assert (fix.id, fix.state, fix.count) == (OLD_ID, "current", 1)
    assert "rows.clone()" in fix.text and "git fetch" not in fix.text and TRAILER not in fix.text
    assert OLD_SIGNATURE not in signatures(shop) and "borrow of moved value rows" in signatures(shop)
    shop.watches()
    assert fixes(shop) == [fix]


def test_one_whose_remedy_cannot_be_told_is_archived_whole(shop):
    learned_earlier(shop, with_edit=False)
    shop.watches()
    assert [(each.text, each.state) for each in fixes(shop)] == [(OLD_TEXT, "archived")]
    assert signatures(shop) == set()


def rate(shop):
    with transaction(shop.db):
        given = {"session": None, "rating": Rating.SHAPED, "inferred": False, "evidence": ""}
        add_rating(shop.db, StoredRating(id="rating", time=time.time(), record=OLD_ID, **given))


@pytest.mark.parametrize(
    "touch",
    [
        lambda shop: shop.write(Confirm(id=OLD_ID)),
        lambda shop: shop.write(Update(id=OLD_ID, text="Fetch before a build")),
        rate,
    ],
    ids=["confirmed", "edited", "rated"],
)
def test_one_that_the_user_touched_stays_and_is_still_found(shop, touch):
    learned_earlier(shop, with_edit=True)
    touch(shop)
    before = get_record(shop.db, OLD_ID)
    shop.watches()
    assert fixes(shop) == [before]
    assert "borrow of moved value rows" in signatures(shop)


def test_one_that_the_user_forgot_does_not_come_back(shop):
    learned_earlier(shop, with_edit=True)
    shop.forget(OLD_ID)
    shop.watches()
    assert fixes(shop) == []


@pytest.mark.parametrize("is_derived_again", [False, True])
def test_an_import_has_every_session_read_again_only_for_a_fix_of_the_earlier_method(
    shop, tmp_path, is_derived_again
):
    learned_earlier(shop, with_edit=True)
    if is_derived_again:
        shop.watches()
    (tmp_path / "other").mkdir()
    other = Workbench(tmp_path / "other")
    other.watches()
    other.merge(shop.exported())
    assert bool(get_meta(other.db, FIXES_DERIVED_KEY)) == is_derived_again
    other.db.close()
