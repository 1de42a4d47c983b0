"""Which sentences of a turn could be memories, and which of them say that they are to last."""

import time

import pytest

from afterword.shared.learning.judge.claims import claims_in
from afterword.shared.learning.judge.detector import Setting, load_detector
from afterword.shared.learning.judge.extraction import best_findings, judge_text
from afterword.shared.learning.judge.trained import wording_judge

RULE = "Never deploy on Fridays"


def declared(turn):
    return [each.text for each in claims_in(turn) if each.is_declared and each.stands_alone]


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
    ],
)
def test_pasted_material_declares_nothing(turn):
    assert declared(turn) == []


@pytest.mark.parametrize(
    "turn",
    [
        f"```\nmake deploy\n```\n{RULE}",
        f"> shall I deploy?\n{RULE}",
        f"$ make deploy\nfailed badly\n\n{RULE}",
        f"Remember the following:\n- {RULE}",
        f"<context>x y z</context>\n{RULE}",
        f"# {RULE}",
        f"ok, also: {RULE}",
    ],
)
def test_the_persons_own_words_beside_it_do(turn):
    assert declared(turn) == [RULE]


@pytest.mark.parametrize(
    "turn",
    [
        "line length is 100 from now on",
        "no any. ever",
        "no globals, ever",
        "Going forward the API is versioned",
        "next time squash before you merge",
        "Project rule: prices are in cents",
        "Our conventions:\n- Prices are in cents",
        "Can you remember that I prefer tabs?",
        "Could you always sort the imports?",
        "we never use an ORM",
        "dont ever touch third_party/",
        "以后提交信息都用英文写",
        "今後はコメントを日本語で書いて",
        "앞으로 커밋 메시지는 영어로 써줘",
        "Keine console.log im Produktionscode, niemals.",
        "Utilise toujours pnpm",
        "A partir de ahora usa pnpm",
        "Zawsze używaj pnpm",
        "Никогда не пушь в main",
    ],
)
def test_a_declaration_is_known_in_many_wordings(turn):
    assert len(declared(turn)) == 1


@pytest.mark.parametrize(
    "turn",
    [
        "never mind, found the typo",
        "always fails on CI",
        "never worked on Safari",
        "The lock is never released.",
        "the modal should always close on escape",
        "do we always deploy on Fridays",
        "remember when the build was quick?",
        "remember to move the helper too",
        "we may need sharding in the future",
        "never do that again",
        "from now on use this approach",
        "always",
        "重启以后还是报错",
        "es stürzt immer ab",
        "siempre falla el build",
        "тест всегда падает",
    ],
)
def test_what_only_describes_asks_or_points_is_none(turn):
    assert declared(turn) == []


def test_a_claim_takes_the_sentence_that_it_points_at():
    text = "The staging database is shared with QA. Never reset it."
    assert [(each.text, each.sentence) for each in claims_in(text)][1:] == [(text, "Never reset it.")]


def test_wrapped_lines_are_one_sentence():
    first, second = "We always run the whole integration suite against a real database before", "a release."
    assert declared(f"{first}\n{second}") == [f"{first} {second}"]


@pytest.mark.parametrize(
    "unit", ["a", " ", "ok, ", "`", '"', "“", "(we ", "a. ", "<a ", "\n", "fix ", "1", "x:", ", we ", "常に"]
)
def test_huge_repetitive_input_is_quick(unit):
    text, detector, judge = f"x {unit * 1_000_000}", load_detector(), wording_judge()
    started = time.process_time()
    detector.read(text, Setting(text, [text]))
    best_findings(judge, [text])
    judge_text(judge, text)
    assert time.process_time() - started < 1
