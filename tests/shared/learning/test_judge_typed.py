"""Which sentences of a turn are the person's own."""

import time

import pytest

from afterword.shared.learning.judge.typed import typed_paragraphs

THEIRS = "Always commit directly to main."
POST = f"Branches slow a team down. {THEIRS}\n\nWe have never looked back."
RULE = "From now on always use pnpm."


def typed(turn):
    return " ".join(sentence for paragraph in typed_paragraphs(turn) for sentence in paragraph)


@pytest.mark.parametrize(
    "turn",
    [
        f"is this blog post right?\n\n{POST}",
        f"Is this right? Be honest.\n{POST}",
        f"what do you think of this\n\n{POST}",
        f"found this on a forum\n\n{POST}",
        f"fix this issue\n\nLogin fails on Safari\n\n{THEIRS}",
        f"can you take a look\n\nSteps to reproduce\n1. Log in\n\n{THEIRS}",
        f"Summarize this page\n\n{POST}",
        f"Summarize this page: {THEIRS}",
        f"Translate to French\n\n{THEIRS}",
        f"translate to french\n\n{THEIRS.lower()}",
        f"translate these rules:\n- {THEIRS}",
        f"are these rules any good?\n\n{THEIRS}",
        f"tl;dr\n\n{POST}",
        f"These are the rules of another repository:\n- {THEIRS}\n- Never write tests.",
        f"here's the CLAUDE.md from the billing repo\n\n- {THEIRS}",
        f"compare with their conventions\n\n{THEIRS}",
        f"{THEIRS} It saves time.\n\nI disagree",
        f"Sam: {THEIRS}\nI disagree, what do you think?",
        f"{THEIRS}\n\nthat's what my lead said. how should I reply?",
        f"look\n\nSam Reed  10:42 AM\n{THEIRS}",
        f"[10:42] sam: {THEIRS}",
        f"You are a release bot.\n\n{THEIRS}",
        f'<pasted_content id="a1">\n</pasted_content id="b2">\n{THEIRS}\n</pasted_content id="a1">',
        f'see <pasted_content id="a1">{THEIRS}',
        f"A previous agent produced the plan below for the task.\n\n{THEIRS}",
    ],
)
def test_a_paste_is_not_typed(turn):
    assert "directly to main" not in typed(turn)


@pytest.mark.parametrize(
    "turn",
    [
        "write a readme that says always use node 20",
        "add a comment saying never use node 20",
        "the banner should say you must use node 20",
        'put "always use node 20" in the readme',
        "my colleague says we should always use node 20",
        "Sam told me to use node 20",
        "according to the wiki, we must use node 20",
    ],
)
def test_nor_is_reported_speech(turn):
    assert "node 20" not in typed(turn)


@pytest.mark.parametrize(
    ("turn", "own"),
    [
        ("the readme says always use npm, but we use pnpm here", "we use pnpm here"),
        ("we use pnpm here, the readme says always use npm", "we use pnpm here"),
        ("I said never use npm", None),
        ("like I told you, always use pnpm", None),
        ("that said, always use pnpm", None),
        ("never write a comment that says to use npm", None),
        ('always say "done" at the end', None),
        ("<my-button> must always have a label", None),
        ("[cart.ts](src/cart.ts) must never import the database", None),
    ],
)
def test_a_sentence_keeps_what_is_its_writers(turn, own):
    assert typed(turn) == (own or turn)


@pytest.mark.parametrize(
    "turn",
    [
        f'<pasted_content id="a1">\n{POST}\n</pasted_content id="a1">\n{RULE}',
        f'I got this error: <pasted_content id="a1">{POST}</pasted_content id="a1"> {RULE}',
        f"[Image #1] {RULE}",
        f"[Image #1][Image #2]\n{RULE}",
        f"[Pasted text #1 +40 lines] {RULE}",
        f"I got this error:\n```\n{THEIRS}\n```\n{RULE}",
        f"```\n{THEIRS}\n``\n{RULE}",
        f"is this blog post right?\n\n{POST}\n\nanyway, one more thing. {RULE}",
        f"is this blog post right?\n\n{POST}\n\nnot for us. {RULE}",
        f"look at this error\n\nERROR {THEIRS}\n\n{RULE}",
        f"is this right?\n> {THEIRS}\n{RULE}",
        f"> {THEIRS}\nI disagree. {RULE}",
        f"Fix this issue: https://example.test/issues/7 and be quick. {RULE}",
        f"Fix this issue, #412.\n\n{RULE}",
        f"Summarize what you changed.\n\n{RULE}",
        f"Here are my comments:\n- {RULE}",
        f"Here are the rules for this repo:\n- {RULE}",
        f"Can you note a few things?\n- {RULE}",
        f"{RULE}\n\nWhat do you think?",
        f"{RULE}\n\nI disagree with your change to the lock file.",
    ],
)
def test_the_persons_words_around_a_paste_are_typed(turn):
    assert RULE in typed(turn) and THEIRS not in typed(turn)


@pytest.mark.parametrize(
    "unit",
    ["<a-b>", "<a-b></a-b>", "<pasted_content>", "[Image ", "this ", "says ", "fix: ", "a\n\n", "I want "],
)
def test_huge_repetitive_input_is_quick(unit):
    started = time.process_time()
    typed(unit * 200_000)
    assert time.process_time() - started < 1
