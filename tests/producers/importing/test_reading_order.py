"""An import takes the newest sessions first, and what it stores and learns does not depend on that."""

import copy
import subprocess
import time

import pytest

from afterword.producers.importing.importer import ImportReport, find_sources, read_sources
from afterword.shared.store import imports, schedule
from afterword.shared.store.hearsay import learned_prompts
from afterword.shared.store.queues import next_for_embedding
from afterword.shared.store.records import records_by_seq

from ...support.claude_session import ClaudeSession
from ...support.codex_session import CodexSession
from ...support.harness import write_jsonl
from ...support.recorded_sessions import OpenCode2

DAY = 86_400


def claude(folder, days_ago, *prompts):
    session = ClaudeSession(folder)
    session.follow_the_clock(behind=days_ago * DAY)
    for prompt in prompts:
        session.prompt(prompt)
    session.write()
    return session


def fork_of(parent, first_row=0):
    fork = ClaudeSession(parent.folder)
    fork.rows = [row | {"sessionId": fork.id} for row in copy.deepcopy(parent.rows[first_row:])]
    return fork


def texts_read(*paths):
    report = ImportReport()
    events = read_sources(find_sources(paths, report), None, report, lambda _: None)
    return [event.text for event in events if event.text]


def test_the_newest_sessions_come_first_across_agents_and_projects(tmp_path):
    for days_ago, project in ((1, "blog"), (4, "shop"), (6, "blog")):
        claude(tmp_path / "all" / project, days_ago, f"{days_ago} days")
    codex = CodexSession(tmp_path / "all", int(time.time()) - 3 * DAY)
    codex.prompt("3 days")
    write_jsonl(codex.path, codex.rows)
    for days_ago in (5, 2):
        (in_database := OpenCode2("/work/shop", tmp_path, time.time() - days_ago * DAY)).prompt(
            f"{days_ago} days"
        )
    assert texts_read(tmp_path / "all", in_database.source) == [f"{days} days" for days in range(1, 7)]


def test_a_subagent_follows_its_caller(tmp_path):
    claude(tmp_path, 2, "Older")
    caller = claude(tmp_path, 1, "Look into the totals")
    caller.subagent("Find the cause", "ls", "It is the rounding")
    caller.write()
    assert texts_read(tmp_path) == ["Look into the totals", "It is the rounding", "Older"]


def test_a_named_transcript_is_read_though_its_repository_lists_it_as_left_out(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    for name in ("a.py", "b.py"):
        (tmp_path / name).touch()
    assert texts_read(tmp_path, claude(tmp_path, 1, "Mine").transcript) == ["Mine"]


def test_files_without_times_keep_their_order(tmp_path):
    for name in "abc":
        write_jsonl(tmp_path / f"{name}.jsonl", [{"session": "s", "role": "user", "text": name}])
    assert texts_read(tmp_path) == ["a", "b", "c"]


@pytest.mark.parametrize("first_row", [0, 1], ids=["whole", "from a compaction on"])
def test_the_rows_that_a_newer_fork_repeats_stay_with_its_parent(store, tmp_path, first_row):
    parent = claude(tmp_path / "all", 3, "Plan the launch")
    parent.row("user", "The launch was planned.", isCompactSummary=True)
    parent.prompt("Now the press release")
    parent.write()
    fork = fork_of(parent, first_row)
    fork.prompt("Try a shorter one")
    fork.write()
    claude(tmp_path / "all", 2, "Something else")
    imports.note_importing(store.db)
    store.import_file(tmp_path / "all")
    sessions = [record.session for record in store.records()]
    assert (sessions[:3], sessions[4:]) == ([parent.id] * 3, [fork.id])


@pytest.mark.parametrize("during_the_import", [False, True])
def test_a_forgotten_opening_does_not_return_through_a_fork_in_an_import(store, tmp_path, during_the_import):
    parent = claude(tmp_path, 9, "The launch is on Monday")
    parent.follow_the_clock(behind=600)
    parent.prompt("Back again")
    if during_the_import:
        imports.note_importing(store.db)
    store.import_file(parent.write())
    store.forget(store.records()[0])
    imports.note_importing(store.db)
    store.import_file(fork_of(parent).write())
    assert store.texts() == ["Back again"]


def test_a_later_word_overrules_an_earlier_one(shop, tmp_path):
    said = [
        "From now on, always run mypy before committing",
        "Remember that the staging db is on port 5433",
        "Remember that the staging db moved to port 6543",
        "forget the thing about running mypy before commits, ci does it",
    ]
    for at, prompt in enumerate(said):
        claude(tmp_path / "all", len(said) - at, prompt)
    shop.import_file(tmp_path / "all", "shop")
    shop.consolidate()
    [rule] = shop.rules()
    assert "6543" in rule
    assert [each.state for each in shop.records() if each.kind == "memory"] == [
        "archived",
        "superseded",
        "current",
    ]


def test_the_latest_prompts_are_the_latest_in_time(shop, tmp_path):
    for days_ago in (1, 2):
        claude(tmp_path / "all", days_ago, f"{days_ago} days")
    shop.import_file(tmp_path / "all", "shop")
    shop.consolidate()
    project = shop.stored(shop.records()[0]).project
    assert [text for _, text in learned_prompts(shop.db, project, None, None, 1)] == ["1 days"]


def test_the_timer_learns_nothing_until_an_import_has_ended(store):
    imports.note_importing(store.db)
    schedule.request_run(store.db, schedule.SCHEDULED, {}, None)
    assert (schedule.next_run(store.db), schedule.backlog(store.db)[0]) == (None, 0)
    imports.note_import_ended(store.db)
    assert schedule.next_run(store.db).delivery == schedule.SCHEDULED


def test_the_newest_records_are_embedded_first(store, tmp_path):
    for days_ago in (2, 1, 3):
        store.import_file(claude(tmp_path, days_ago, f"{days_ago} days").transcript)
    seqs = next_for_embedding(store.db, 10, urgent=True, besides=set())
    assert [records_by_seq(store.db, seqs)[seq].text for seq in seqs] == ["1 days", "2 days", "3 days"]
