import pytest

from afterword.shared.text.commit_messages import Revert, reason_in, revert_in, without_boilerplate

WHY = "Two workers took the same job, because a read lock cannot be upgraded. It must be taken at the start."


def test_boilerplate_goes_and_what_a_person_wrote_stays():
    message = (
        "\ufeffLock early\r\nIt deadlocked.\r\n\r\n\r\n\r\nFixes: #7\r\nBREAKING CHANGE: jobs wait\r\n\r\n"
        "🤖 Generated with [Some Agent](https://example.test/agent)\r\n\r\n"
        "Co-Authored-By: A <a@example.test>\r\nChange-Id: I1234\r\n(cherry picked from commit 1234abc)\r\n"
    )
    assert (
        without_boilerplate(message)
        == "Lock early\n\nIt deadlocked.\n\nFixes: #7\nBREAKING CHANGE: jobs wait"
    )


@pytest.mark.parametrize(
    "message",
    ["", "wip", "fix typo", "chore(deps): bump left-pad from 1.2 to 1.3", "v2.0.1", "Merge branch 'side'"],
)
def test_routine_gives_no_reason(message):
    assert reason_in(message) == 0


def test_the_more_a_message_explains_the_higher_its_reason():
    messages = [
        "Lock the jobs early",
        "Lock the jobs early\n\nThe lock is taken when the transaction begins.",
        f"Lock the jobs early\n\n{WHY}",
    ]
    bare, described, explained = map(reason_in, messages)
    assert 0 < bare < described < 0.5 < explained <= 1


def test_a_list_of_squashed_subjects_is_no_reason():
    squashed = "".join(f"* Add the {number}th part of the queue\n\n" for number in range(30))
    assert reason_in(f"Add the queue (#12)\n\n{squashed}") == reason_in("Add the queue")


@pytest.mark.parametrize("subject", ["Bump sqlite to 3.40", "wip"])
def test_a_routine_subject_does_not_hide_a_reason(subject):
    assert reason_in(f"{subject}\n\n{WHY}") > 0.5


@pytest.mark.parametrize(
    "body",
    [
        "Zwei Arbeiter nahmen denselben Auftrag, weil sich eine Lesesperre nicht aufwerten lässt. " * 3,
        "読み取りロックは昇格できないため、二つのワーカーが同じジョブを取得していました。" * 3,
    ],
)
def test_prose_counts_in_any_language(body):
    assert reason_in(f"Lock the jobs early\n\n{body}") >= 0.4


@pytest.mark.parametrize(
    ("message", "revert"),
    [
        ('Revert "Lock early"\n\nThis reverts commit 1234abcd.', Revert(["1234abcd"], "Lock early")),
        ('Revert "Lock early (#3)" (#4)', Revert([], "Lock early (#3)")),
        ('Reapply "Lock early"', Revert([], 'Revert "Lock early"')),
        ("revert: feat: lock early", Revert([], "feat: lock early")),
        ("Lock late\n\nThis reverts commit\n1234abcd.", Revert(["1234abcd"], None)),
        ("Revert to the default on a bad setting", None),
        ("Lock late\n\nThis partly reverts commit 1234abcd.", None),
    ],
)
def test_a_revert_names_what_it_takes_back(message, revert):
    assert revert_in(message) == revert


def test_a_hostile_message_is_read_to_its_end():
    for line in ("a-" * 30_000, " " * 60_000 + "x", "\n " * 30_000 + "x", 'Revert "' * 7_000):
        assert 0 <= reason_in(without_boilerplate(f"{line}\n{line}")) <= 1


@pytest.mark.parametrize("line_end", ["\r", "\r\n", " \n", "\t\r\n"])
def test_line_ends_make_no_difference(line_end):
    lines = ["Lock early", "", "It deadlocked.", "Twice.", "", "Signed-off-by: A <a@example.test>", ""]
    assert without_boilerplate(line_end.join(lines)) == "Lock early\n\nIt deadlocked.\nTwice."
