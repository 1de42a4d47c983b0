"""What reaches a judge. This one keeps everything, so that only the filters are tested."""

import time

import pytest

from afterword.shared.learning.judge.extraction import judge_text, statements
from afterword.shared.model.verdict import Verdict

RULE = "Never deploy on Fridays"


class KeepsEverything:
    def __init__(self, score=1.0):
        self.score = score
        self.calls = []

    def judge(self, sentences, strictness="balanced"):
        self.calls.append(list(sentences))
        return [Verdict(True, "rule", self.score, False) for _ in sentences]


def texts(turn):
    return [each.text for each in statements(KeepsEverything(), [(turn, False)])[0]]


@pytest.mark.parametrize(
    "turn",
    [
        f"```\n{RULE}\n```",
        f"```text\n{RULE}",
        f"> {RULE}",
        f'"{RULE}"',
        f"$ cat NOTES\n{RULE}",
        f"ERROR the hook said\n{RULE}",
        f"<system-reminder>\n{RULE}\n</system-reminder>",
        f"/review {RULE}",
        f"Implement the following plan:\n\n{RULE}",
        f"I got this feedback: {RULE}. Always tag first.",
        f"# Release\n\n{RULE}\n\n## Steps\n\nAlways tag first.",
        f"Which is better?\n1. {RULE}\n2. Always deploy at night",
        "The lock is never released. Consider adding a deferred call.",
        "do we always deploy on Fridays",
    ],
)
def test_pasted_material_and_questions_are_left_out(turn):
    assert texts(turn) == []


@pytest.mark.parametrize(
    "turn",
    [
        f"```\nmake deploy\n```\n{RULE}",
        f"> shall I deploy?\n{RULE}",
        f"$ make deploy\nfailed badly\n\n{RULE}",
        f"Remember the following:\n- {RULE}",
        f"<context>x y z</context>\n{RULE}",
    ],
)
def test_the_persons_own_words_beside_it_are_not(turn):
    assert texts(turn) == [RULE]


PLAIN = "Prices are stored in cents."
TASK = "Move the export into a job and show its progress on the page. " * 6


def remembered(turn, score):
    return [
        each.text for each in statements(KeepsEverything(score), [(turn, False)])[0] if each.verdict.remember
    ]


@pytest.mark.parametrize(
    "setting",
    [TASK, "I wonder about the rounding.", "Build a shop."],
    ids=["long", "discussion", "commission"],
)
def test_a_sentence_needs_a_better_score_in_a_turn_about_a_task(setting):
    assert remembered(PLAIN, 0.8) == [PLAIN]
    assert PLAIN not in remembered(f"{setting} {PLAIN}", 0.8)
    assert PLAIN in remembered(f"{setting} {PLAIN}", 1.0)


@pytest.mark.parametrize("declaration", ["From now on, ", "Project rule: ", "Our conventions:\n- "])
def test_a_declaration_outweighs_a_long_turn(declaration):
    (text,) = remembered(f"{TASK}\n{declaration}{PLAIN}", 0.6)
    assert text.endswith(PLAIN)


def test_a_marked_sentence_that_its_turn_holds_back_is_left_for_review():
    ((statement,),) = statements(KeepsEverything(0.6), [(f"{TASK}{RULE}", False)])
    assert (statement.text, statement.verdict.remember, statement.verdict.borderline) == (RULE, False, True)


def test_wrapped_lines_are_one_sentence():
    first, second = "We always run the whole integration suite against a real database before", "a release."
    assert texts(f"{first}\n{second}") == [f"{first} {second}"]


def test_a_clause_keeps_its_condition():
    assert texts("If the build is red, we never merge") == ["If the build is red, we never merge"]


def test_a_batch_is_one_call_without_repeats_and_chat_is_none():
    judge = KeepsEverything()
    found = statements(judge, [(RULE, False), ("ok", False), (RULE, False), ("Done.", True)])
    assert [len(turn) for turn in found] == [1, 0, 1, 0]
    statements(judge, [("push", False), ("why is it red?", False)])
    assert judge.calls == [[RULE]]


@pytest.mark.parametrize(
    "unit", ["a", " ", "ok, ", "`", '"', "“", "(we ", "a. ", "<a ", "\n", "fix ", "1", "x:"]
)
def test_huge_repetitive_input_is_quick(unit):
    text = f"x {unit * 1_000_000}"
    started = time.process_time()
    statements(KeepsEverything(), [(text, False), (text, True)])
    judge_text(KeepsEverything(), text)
    assert time.process_time() - started < 1
