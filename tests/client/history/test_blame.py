import asyncio
import time
from contextlib import chdir

import pytest

from afterword.client import AsyncClient, InvalidInput

from ...support.repositories import commit, git
from ...support.scenes import fix_billing

LOCKING = 'db.execute("BEGIN IMMEDIATE")'


def subjects(story):
    return [each["title"] for each in story["commits"]]


def write(checkout, path, *lines, end="\n"):
    (checkout.folder / path).parent.mkdir(parents=True, exist_ok=True)
    (checkout.folder / path).write_bytes("".join(line + end for line in lines).encode())


def edited(checkout, goal, path, seconds_ago=600, **change):
    session = checkout.session(seconds_ago)
    session.prompt(goal)
    session.edit(path, **change)
    session.reply("That is done.")
    return session


def test_a_file_has_its_commits_sessions_decisions_and_fixes_but_not_its_readers(checkout, memory):
    made = commit(checkout.folder, "Sum prices\n\nFloats drift, so use decimals.", "billing.py", at=1e9)
    fixing, reading = fix_billing(checkout.session()), checkout.session()
    reading.prompt("Explain the invoice totals to me")
    reading.tool("Read", {"file_path": f"{checkout.folder}/billing.py"}, {"file": {"content": "total = 0"}})
    checkout.take_in(fixing, reading)
    rule = memory.remember("billing.py never rounds before the last step")

    story = checkout.json("blame", "billing.py")
    assert [each["commit"]["hash"] for each in story["commits"]] == [made]
    assert [each["session"] for each in story["tasks"]] == [fixing.id]
    assert rule.id in [each["id"] for each in story["decisions"]]
    assert "TypeError" in story["fixes"][0]["text"]
    text = checkout.text("blame", "billing.py")
    assert f"2001-09-09, commit {made[:8]}] “Sum prices”: “Floats drift, so use decimals.”" in text
    assert "billing tests are red" in text and "Explain" not in text


def test_a_namesake_in_another_folder_is_another_file(checkout, memory):
    for path in ("jobs.py", "api/jobs.py", "old/api/jobs.py", "worker/jobs.py"):
        commit(checkout.folder, f"Add {path}", path)
    api = edited(checkout, "Validate the submitted payloads", "api/jobs.py")
    checkout.take_in(api, edited(checkout, "Retry crashed deliveries twice", "worker/jobs.py"))
    own = memory.remember("worker/jobs.py holds the lease for a minute").id
    in_its_session = memory.remember("In jobs.py an unknown field is an error", session=api.id).id

    def story_of(path):
        story = checkout.json("blame", path)
        memories = [each["id"] for each in story["decisions"] if each["kind"] == "memory"]
        return subjects(story), [each["goal"] for each in story["tasks"]], memories

    (checkout.folder / "old/api/jobs.py").unlink()
    assert checkout.json("blame", "jobs.py", cwd=checkout.folder / "old/api")["path"] == "old/api/jobs.py"
    assert story_of("jobs.py") == (["Add jobs.py"], [], [])
    assert story_of("api/jobs.py") == (
        ["Add api/jobs.py"],
        ["Validate the submitted payloads"],
        [in_its_session],
    )
    assert story_of("old/api/jobs.py") == (["Add old/api/jobs.py"], [], [])
    assert story_of("worker/jobs.py") == (["Add worker/jobs.py"], ["Retry crashed deliveries twice"], [own])


def test_a_name_alone_means_the_only_file_that_has_it(checkout, memory):
    commit(checkout.folder, "Add the build", "tools/Makefile", "src/queue.py")
    checkout.take_in()
    saved = [
        memory.remember(text).id for text in ("queue.py polls every second", "The Makefile needs GNU make")
    ]
    found = [checkout.json("blame", path)["decisions"] for path in ("src/queue.py", "tools/Makefile")]
    assert [each["id"] for [each] in found] == saved


def test_every_spelling_of_a_path_gives_the_same_story(checkout, stack, project, tmp_path):
    commit(checkout.folder, "Add the queue", "src/queue.py")
    commit(checkout.folder, "Add odd names", "my notes/plan b.md", "log:12")
    checkout.take_in()
    (tmp_path / "link").symlink_to(checkout.folder)
    whole, inner = checkout.folder / "src/queue.py", checkout.folder / "src"
    for path, folder in [
        ("./src/queue.py", checkout.folder),
        ("src\\queue.py", checkout.folder),
        ("queue.py", inner),
        ("src/queue.py", inner),
        ("../src/queue.py", checkout.folder / "my notes"),
        (whole, stack.user),
        (tmp_path / "link/src/queue.py", checkout.folder),
    ]:
        story = checkout.json("blame", path, cwd=folder)
        assert (story["path"], subjects(story)) == ("src/queue.py", ["Add the queue"])
    assert subjects(stack.json("blame", "src/queue.py", "--project", project)) == ["Add the queue"]
    for given, path, line in [
        ("log:12", "log:12", None),
        ("log:12:1", "log:12", 1),
        ("my notes/plan b.md:1", "my notes/plan b.md", 1),
        ("src/queue.py:1:7:", "src/queue.py", 1),
    ]:
        story = checkout.json("blame", given)
        assert (story["path"], story["line"] and story["line"]["number"]) == (path, line) and story["commits"]


def test_edits_that_windows_spelled_belong_to_the_file(checkout, stack, project):
    session = checkout.session()
    session.folder = "C:\\work\\shop"
    session.prompt("Retry crashed deliveries twice")
    session.tool("Edit", {"file_path": "c:\\work\\shop\\src\\queue.py", "old_string": "1", "new_string": "2"})
    stack.cli("import", session.write(), "--project", project)
    assert len(checkout.json("blame", "src/queue.py", "--project", project)["tasks"]) == 1
    assert not checkout.json("blame", "queue.py", "--project", project)["tasks"]


def test_a_story_follows_renames_marks_reverts_and_outlasts_the_file(checkout):
    now = time.time()
    commit(checkout.folder, "Add the queue", "jobs.py", at=now - 900)
    before = edited(checkout, "Retry crashed deliveries twice", "jobs.py", 800)
    git(checkout.folder, "mv", "jobs.py", "queue.py")
    commit(checkout.folder, "Name it for what it is", at=now - 700)
    commit(checkout.folder, "List vacancies", "jobs.py", at=now - 600)
    after = edited(checkout, "Sort the vacancies by salary", "jobs.py", 500)
    commit(checkout.folder, "Poll faster", "queue.py", at=now - 400)
    git(checkout.folder, "revert", "--no-edit", "HEAD")
    git(checkout.folder, "rm", "queue.py")
    commit(checkout.folder, "Drop the queue", at=now + 5)
    checkout.take_in(before, after)

    story = checkout.json("blame", "queue.py")
    expected = [
        "Drop the queue",
        'Revert "Poll faster"',
        "Poll faster",
        "Name it for what it is",
        "Add the queue",
    ]
    assert (subjects(story), story["earlier_paths"]) == (expected, ["jobs.py"])
    assert [each["session"] for each in story["tasks"]] == [before.id]
    assert "reverted] “Poll faster”" in checkout.text("blame", "queue.py")
    assert "Not listed: 3 commits" in checkout.text("blame", "queue.py", "--limit", 2)
    successor = checkout.json("blame", "jobs.py")
    assert [each["session"] for each in successor["tasks"]] == [after.id]
    assert "Add the queue" not in subjects(successor)


def test_a_line_has_its_commits_and_the_session_that_wrote_it_first(checkout, memory):
    now = time.time()
    write(checkout, "jobs.py", "import sqlite3", 'db.execute("BEGIN")', "run()")
    first = commit(checkout.folder, "Add the queue", at=now - 900)
    session = edited(
        checkout, "Two workers claim one job", "jobs.py", 800, old='db.execute("BEGIN")', new=LOCKING
    )
    session.prompt("From now on, always take the write lock before reading a job.")
    session.reply("Understood.")
    write(checkout, "jobs.py", "import sqlite3", LOCKING, "run()")
    locking = commit(checkout.folder, "Lock before claiming\n\nOr two workers read one row.", at=now - 700)
    commit(checkout.folder, "Add a remark", "jobs.py", at=now - 300)
    checkout.take_in(session, edited(checkout, "Describe the module better", "jobs.py", 400))
    # As an editor on Windows saves it, with a new line above.
    write(checkout, "jobs.py", "\ufeffimport sqlite3", "import os", LOCKING, "run()", end="\r\n")

    line = checkout.json("blame", "jobs.py:3")["line"]
    assert [each["hash"] for each in line["changes"]] == [locking, first]
    assert (line["state"], line["task"]["goal"]) == ("committed", "Two workers claim one job")
    assert any("write lock" in each["text"] for each in line["decisions"])
    text = checkout.text("blame", "jobs.py:3")
    assert text.index("Or two workers") < text.index("claim one job") < text.index("Add a remark")
    assert text.count("Lock before claiming") == 1
    assert checkout.json("blame", "jobs.py:1")["line"]["changes"][0]["hash"] == first

    memory.forget(line["changes"][0]["commit"]["id"])
    text = checkout.text("blame", "jobs.py:3")
    assert f"commit {locking[:8]} of" in text and "Lock before" not in text


def test_an_uncommitted_line_says_so_and_names_the_session_that_wrote_it(checkout):
    commit(checkout.folder, "Add the queue", "jobs.py")
    checkout.take_in(edited(checkout, "Two workers claim one job", "jobs.py", new=LOCKING))
    for path in ("jobs.py", "untracked.py"):
        write(checkout, path, LOCKING)
        assert "Line 1 is not committed yet." in checkout.text("blame", f"{path}:1")
    assert checkout.json("blame", "jobs.py:1")["line"]["task"]["goal"] == "Two workers claim one job"


def test_where_git_cannot_tell_a_line_the_answer_says_why(checkout, tmp_path):
    commit(checkout.folder, "Add the queue", "jobs.py")
    commit(checkout.folder, "Add a remark", "jobs.py")
    git(tmp_path, "clone", "--depth=1", f"file://{checkout.folder}", "shallow")
    assert "shallow clone ends" in checkout.text("blame", "jobs.py:1", cwd=tmp_path / "shallow")
    (tmp_path / "loose.py").write_text("pass\n")
    assert "in no repository" in checkout.text("blame", "loose.py:1", cwd=tmp_path)


@pytest.mark.parametrize(
    ("given", "remedy"),
    [
        ("src/jobs.py:2", "has 1 line, so it has no line 2"),
        ("src/jobs.py:0", "from 1"),
        ("gone.py:1", "Leave out the line"),
        ("src", "is a folder"),
        (" ", "Give a file's path"),
        ("x" * 5_000, "Give a file's path"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_gets_its_remedy(checkout, memory, given, remedy):
    commit(checkout.folder, "Add the queue", "src/jobs.py")
    with chdir(checkout.folder), pytest.raises(InvalidInput, match=remedy):
        memory.blame(given)


def test_nothing_runs_that_the_repository_names(checkout, project, tmp_path):
    write(checkout, ".gitattributes", "* filter=own diff=own")
    made = commit(checkout.folder, "Add the queue", "jobs.py")
    commit(checkout.folder, "Add a remark", "jobs.py")
    programs = "filter.own.clean filter.own.smudge diff.own.textconv diff.own.command diff.external"
    for setting in (*programs.split(), "core.fsmonitor", "core.pager", "gpg.program"):
        git(checkout.folder, "config", setting, f"touch {tmp_path}/ran; cat")
    (checkout.folder / "jobs.py").touch()
    story = asyncio.run(AsyncClient(project).blame(checkout.folder / "jobs.py", 1))
    assert story.line.changes[0].hash == made and not (tmp_path / "ran").exists()


def test_an_outcome_belongs_to_the_file_that_its_stretch_was_about(checkout):
    commit(checkout.folder, "Add the uploaders", "photos/upload.py", "videos/upload.py")
    session = checkout.session()
    session.prompt("Uploads fail whenever the network blinks. Can you look at upload.py?")
    session.reply("It gives up at once. I'll make it retry forever, with no pause between attempts.")
    session.prompt("No, that would hammer the server. Retry three times with a growing pause instead.")
    session.edit("photos/upload.py", new="for attempt in range(3):")
    session.reply("Understood: it now tries three times, and waits longer each time.")
    checkout.take_in(session)
    write(checkout, "photos/upload.py", "for attempt in range(3):")
    for given, heading in (("photos/upload.py", "Decisions:"), ("photos/upload.py:1", "Decided there:")):
        text = checkout.text("blame", given)
        assert "growing pause" in text.partition(heading)[2] and "forever" not in text
    assert not checkout.json("blame", "videos/upload.py")["decisions"]
