"""A tombstone tells a purge from a plain forget."""

import pytest

from afterword.shared.store.tombstones import is_purged

from ....support.scenes import RULE


@pytest.mark.parametrize("whole", ["id", "session", "project"])
def test_a_later_purge_marks_all_that_was_forgotten(shop, whole):
    session = shop.hears(RULE)
    what = {whole: {"id": shop.one("prompt").id, "session": session.id, "project": "shop"}[whole]}
    gone = shop.forget(**what).ids
    assert [is_purged(shop.db, each) for each in gone] == [False] * 3
    shop.forget(purge=True, **what)
    assert [is_purged(shop.db, each) for each in gone] == [True] * 3


def test_what_went_with_a_record_is_purged_with_it(shop):
    rule, other = shop.remember(RULE), shop.remember("The office is in Lyon")
    shop.remember("Do not deploy on Fridays.")
    gone = shop.forget(rule.id).ids
    shop.forget(other.id)
    shop.forget(rule.id, purge=True)
    assert [is_purged(shop.db, each) for each in (*gone, other.id, "unknown")] == [True, True, False, False]


def test_a_tombstone_without_marks_is_read_by_the_audit_trail(shop):
    shop.hears("Can you make the tests pass?")
    prompt, saved = shop.one("prompt"), [shop.remember(f"Office {n} is closed") for n in range(3)]
    for record, purge, writes in zip(
        [prompt, *saved], [False, False, True, False], [1, 1, 1, 2], strict=True
    ):
        shop.forget_as_format_2(record, purge=purge, writes=writes)
    assert [is_purged(shop.db, each.id) for each in (prompt, *saved)] == [True, False, True, True]
