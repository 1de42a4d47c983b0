"""Summing up a session from its observations."""

import pytest

from afterword.shared.learning.work import Effort, constraints_in, work_in
from afterword.shared.learning.work.endings import left_in, question_in, result_of

FAILED = "Exit code 1\nFAILED tests/test_totals.py::test_cents - assert 1 == 2\n1 failed"
EXPORT, THEME = "Add a CSV export to the ledger report", "Give the settings page a dark colour scheme"


@pytest.fixture
def work(store, session):
    """Sums up what the session has done so far."""

    def sum_up():
        store.import_file(session.write())
        return work_in(sorted(store.records(), key=lambda each: each.time))

    return sum_up


def turn(session, prompt, file=None, reply="Done."):
    session.prompt(prompt)
    if file:
        session.edit(file)
    session.reply(reply)


class TestTheGoal:
    def test_is_the_last_subject_that_was_worked_on(self, session, work):
        turn(session, EXPORT, "export.py")
        turn(session, THEME, "theme.css", "The page is dark now.")
        turn(session, "what time zone is CET", reply="One hour ahead of UTC.")
        assert (work().goal, work().result) == (THEME, "The page is dark now.")

    @pytest.mark.parametrize(
        ("prompt", "file"),
        [
            ("also put the currency in a column of its own", "currency.py"),
            ("the linter complains about unused imports", "other.py"),
            ("print amounts with two decimal places everywhere", "tests/test_export.py"),
            ("fields must be semicolon separated", "dialect.py"),
        ],
    )
    def test_outlasts_a_follow_up(self, session, work, prompt, file):
        turn(session, EXPORT, "export.py")
        turn(session, prompt, file)
        assert (work().goal, work().follow_up) == (EXPORT, prompt)

    def test_is_the_request_whose_proposal_was_corrected(self, session, work):
        turn(session, EXPORT, "export.py")
        turn(session, THEME, reply="I'll make it pure black.")
        turn(session, "No, make the dark scheme charcoal grey instead", "theme.css")
        assert work().goal == THEME

    def test_is_no_greeting_and_no_go_ahead(self, session, work):
        turn(session, "hi")
        turn(session, EXPORT, reply="I would stream the rows.")
        turn(session, "yes, go ahead", "export.py")
        assert (work().goal, work().follow_up) == (EXPORT, "")

    def test_is_the_offer_that_was_accepted_after_a_commit(self, session, work):
        session.prompt(EXPORT)
        session.edit("export.py")
        session.bash("git commit -am 'Export the ledger'")
        session.reply("Committed. Shall I start on the dark theme for the settings page?")
        turn(session, "yes", "theme.css")
        assert work().goal == "Go ahead with: Shall I start on the dark theme for the settings page?"

    def test_is_the_request_that_the_commit_answers(self, session, work):
        turn(session, EXPORT, "export.py")
        turn(session, "Wrap every help text at seventy columns, as terminals expect", "help.py")
        session.bash('jj commit -m \\\n"Export the ledger\'s report" -m "One row for each entry."')
        assert (work().goal, work().committed) == (EXPORT, "Export the ledger's report")

    def test_is_quoted_from_where_it_speaks_of_the_commit(self, session, work):
        turn(session, "hi")
        turn(session, f"My mistake, I deleted the folder. {EXPORT}", "export.py")
        session.bash("git commit -am 'feat: export the ledger (#12)'")
        assert (work().goal, work().is_goal_doubtful) == (f"…{EXPORT}", False)

    def test_is_doubtful_if_nothing_ties_it_to_the_commit(self, session, work):
        turn(session, EXPORT, "export.py")
        turn(session, THEME, "theme.css")
        session.bash("git commit -am 'Prepare the spring release of the shop page'")
        assert work().is_goal_doubtful

    def test_is_the_title_of_an_accepted_plan(self, session, work):
        turn(session, "Implement the following plan:\n\n# Plan: Stream the export\n\n1. Rows", "export.py")
        assert (work().goal, work().effort) == ("Implement the plan: Stream the export", Effort.CHANGE)


def test_a_client_that_reports_no_replies_is_not_taken_for_cut_off(session, work):
    for prompt in (EXPORT, THEME):
        session.prompt(prompt)
        session.edit("page.py")
    assert not work().is_cut_off


@pytest.mark.parametrize(
    ("prompt", "command", "is_cut_off"),
    [
        ("exit", None, False),
        ("Si", "jj squash && jj git push", False),
        ("publish the export branch", "git push", False),
        ("quote the memo column", None, True),
        ("quote the memo column", "grep -rn memo .", True),
    ],
)
def test_a_last_turn_with_no_reply_is_cut_off_only_if_it_left_something_undone(
    session, work, prompt, command, is_cut_off
):
    turn(session, EXPORT, "export.py")
    session.prompt(prompt)
    if command:
        session.bash(command)
    assert work().is_cut_off is is_cut_off


class TestAFailingCheck:
    @pytest.mark.parametrize(
        ("later", "is_failing"),
        [
            ("pytest", False),
            ("uv run pytest -q tests/test_totals.py", False),
            ("pytest -k test_cents", False),
            ("make test", False),
            ("pytest tests/test_theme.py", True),
            ("npm test", True),
            ("ruff check", True),
        ],
    )
    def test_is_settled_only_by_a_run_that_covers_it(self, session, work, later, is_failing):
        session.prompt(EXPORT)
        session.bash("pytest -x", error=FAILED)
        session.bash(later, "3 passed")
        assert [each.command for each in work().failing] == ["pytest -x"] * is_failing

    def test_shows_through_a_pipe_and_notes_later_edits(self, session, work):
        session.bash("cd api && pytest 2>&1 | tail -3", FAILED.partition("\n")[2])
        session.edit("totals.py")
        [check] = work().failing
        assert (check.command, check.is_edited_since) == ("pytest", True) and "test_cents" in check.error

    @pytest.mark.parametrize(
        ("command", "error"),
        [
            ("pytest", "Exit code 127\nbash: pytest: command not found"),
            ("pytest && git push", "Exit code 1\n3 passed\n! [rejected] main -> main (fetch first)"),
            ("cargo test a b", f"Exit code 1\n{'note ' * 90}\nUsage: cargo test [OPTIONS] [TESTNAME]"),
            ("git stash && pytest; git stash pop", FAILED),
            ("ls tests", "Exit code 2\nls: cannot access 'tests'"),
        ],
    )
    def test_is_not_any_failure(self, session, work, command, error):
        session.bash(command, error=error)
        assert work().failing == ()

    def test_that_was_edited_for_and_committed_is_mended(self, session, work):
        session.bash("pytest", error=FAILED)
        session.edit("totals.py")
        session.bash("git commit -am 'Count in cents'")
        assert (work().failing, work().uncommitted) == ((), ())


class TestToDos:
    def test_tasks_are_followed_through_their_changes(self, session, work):
        for n, subject in enumerate(("Write the rows", "Quote the memos", "Drop the header"), 1):
            session.tool(
                "TaskCreate", {"subject": subject, "description": "- [ ] no task"}, {"task": {"id": n}}
            )
        session.tool("TaskUpdate", {"taskId": "1", "status": "completed"})
        session.tool("TaskUpdate", {"taskId": "2", "subject": "Quote every memo"})
        session.tool("TaskUpdate", {"taskId": "3", "status": "deleted"})
        assert work().todos == ("Quote every memo",)

    def test_a_subagents_list_is_its_own(self, session, work):
        session.tool("TodoWrite", {"todos": [{"content": "Quote the memos", "status": "pending"}]})
        session.tool("TodoWrite", {"todos": [{"content": "Read it all", "status": "pending"}]}, agent="a1")
        assert work().todos == ("Quote the memos",)

    def test_a_commit_ticks_off_the_step_of_committing(self, session, work):
        session.tool(
            "TodoWrite", {"todos": [{"content": "Amend the commit"}, {"content": "Quote the memos"}]}
        )
        session.bash("git commit --amend --no-edit")
        assert work().todos == ("Quote the memos",)

    def test_a_list_that_the_agent_stopped_keeping_tells_nothing(self, session, work):
        session.tool("TodoWrite", {"todos": [{"content": "Quote the memos", "status": "in_progress"}]})
        session.edit("export.py")
        session.bash("git commit -am 'Export the ledger'")
        assert work().todos == ()


@pytest.mark.parametrize(
    ("reply", "left"),
    [
        (
            "It works.\r\n\r\n## Next steps\r\n\r\n1. Tag it\r\n   - as v2\r\n2. ~~Test it~~\r\n\r\nBye.",
            ["Tag it"],
        ),
        ("It works. Still to do: wire up the flag. Thanks.", ["wire up the flag."]),
        ("**Remaining for the release:**\n- [x] notes\n- [ ] the upload", ["the upload"]),
        ("The parser is in, but `test_eof` still fails.", ["The parser is in, but `test_eof` still fails."]),
        ("I'll merge it once the checks are green.", ["I'll merge it once the checks are green."]),
        ("Remaining issues: none.", []),
        ("The remaining two commits applied cleanly.", []),
        ("Next, I renamed the module:\n- a.py", []),
        ("It prints:\n```\nTODO: nothing real\n```", []),
    ],
)
def test_what_a_reply_says_is_left(reply, left):
    assert left_in(reply) == left


@pytest.mark.parametrize(
    ("reply", "question"),
    [
        ("It is in. Want me to open a pull request?", "Want me to open a pull request?"),
        ("Would you like me to:\n1. Revert it\n2. Go on", "Would you like me to: Revert it / Go on"),
        (
            "Redis is faster, and SQLite simpler. Which one?",
            "Redis is faster, and SQLite simpler. Which one?",
        ),
        ("It is in. Anything else?", ""),
        ("## Why was it slow?\nThe index was missing.", ""),
    ],
)
def test_the_question_that_a_reply_ends_with(reply, question):
    assert question_in(reply) == question


def test_a_result_leaves_out_filler_and_what_is_open():
    reply = (
        "Done.\n\n## Summary\nHere is what changed:\n- The export streams its rows\n\nStill to do: the manual"
    )
    assert result_of(reply) == "The export streams its rows"


@pytest.mark.parametrize("label", ["**Removed:**", "**Removed**:", "### Removed", "Removed:"])
def test_a_result_keeps_the_label_of_a_list_with_its_items(label):
    reply = f"The export is simpler now.\n\n{label}\n- `to_xml`\n- the retry loop\n\nAll the tests pass."
    expected = "The export is simpler now. Removed: `to_xml`; the retry loop; All the tests pass."
    assert result_of(reply) == expected


def test_a_label_alone_is_no_result():
    assert result_of("Done.\n\n**Questions:**\n1. Shall I push it?") == "Done."


@pytest.mark.parametrize("label", ["## Summary", "Changes made:", "**Changes**"])
def test_a_label_that_tells_nothing_is_left_out(label):
    assert result_of(f"{label}\n- The export streams its rows") == "The export streams its rows"


@pytest.mark.parametrize(
    ("prompt", "constraints"),
    [
        ("Add the export. Keep the header row.", ["Keep the header row."]),
        ("csv must be semicolon separated", ["csv must be semicolon separated"]),
        ("Should it be faster?", []),
        ("I don't see the button", []),
    ],
)
def test_the_conditions_in_a_prompt(prompt, constraints):
    assert constraints_in(prompt) == constraints


@pytest.mark.parametrize(
    "command",
    [
        "jj describe -r abc -m 'Create the first binary'",
        "git commit --dry-run -m 'Create the first binary'",
        "cd $(mktemp -d) && git init && git commit --allow-empty -m 'Create the first binary'",
    ],
)
def test_what_only_looks_like_a_commit_is_none(session, work, command):
    turn(session, EXPORT, "export.py")
    session.bash(command)
    assert work().committed == ""


def test_a_commit_may_speak_of_a_dry_run(session, work):
    session.bash("git commit -am 'Add --dry-run to the export'")
    assert work().committed == "Add --dry-run to the export"
