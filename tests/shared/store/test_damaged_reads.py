"""Whichever page is bad, work on the store succeeds or names the remedy."""

import shutil
from contextlib import suppress

import pytest

from afterword.client.store_file import snapshot
from afterword.config.settings import load_settings
from afterword.ops.health.status import read_status
from afterword.shared.model.errors import StoreDamaged
from afterword.shared.portable.exporting import Selection, export_lines
from afterword.shared.scrub import Scrubber
from afterword.shared.store.backups.drafts import remove_side_files

from ...support.homes import PAGE, QuietHome, overwrite_page
from ...support.kept import Fixture, kept_names


@pytest.mark.full
def test_no_bad_page_surfaces_as_another_error(user_home, tmp_path, session):
    quiet = QuietHome(Fixture(kept_names()[-1], user_home).unpack().store.parent)
    store, note = quiet.home.database, quiet.remember("Otters ship on Monday")
    session.prompt("Rename the walrus module")
    whole = shutil.copy(store, tmp_path / "whole.db")

    def export():
        with snapshot(quiet.home) as db:
            list(export_lines(db, Selection(), Scrubber()))

    works = (
        export,
        lambda: quiet.watch(session),
        lambda: quiet.remember("Lynx"),
        lambda: quiet.forget(id=note),
    )
    failed = 0
    for number in range(1, store.stat().st_size // PAGE + 1):
        remove_side_files(store)
        shutil.copy(whole, store)
        overwrite_page(store, number)
        finished = []
        for work in works:
            with suppress(StoreDamaged):
                finished.append(work())
        problems = read_status(quiet.home, load_settings(quiet.home)).problems
        if len(finished) < len(works):
            failed += 1
            assert any("afterword salvage" in problem for problem in problems), number
    assert failed > 30
