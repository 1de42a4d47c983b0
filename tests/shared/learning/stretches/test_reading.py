"""Reading a session: its exchanges, their sentences, and the options that were picked."""

from datetime import UTC, datetime

import pytest

from afterword.shared.learning.stretches.exchanges import exchanges_in, first_sentences
from afterword.shared.learning.stretches.moves import options_picked
from afterword.shared.learning.stretches.outcomes import quotations_from
from afterword.shared.model.records import Kind, Record
from afterword.shared.model.stretches import Part, StretchTurn, WeighedSpan

LISTS = [
    "There are three ways:\n\n1. Poll the feed\n2. Use a webhook\n3. Read the nightly dump\n\nWhich one?",
    "**Option A:** Poll the feed\n\n**Option B:** Use a webhook\n\n**Option C:** Read the nightly dump",
    "### 1) Poll the feed\r\n### 2) Use a webhook\r\n### 3) Read the nightly dump\r\n\r\nWhich one?",
    "Done:\n1. Tests\n2. Docs\n\nNext:\n1. Poll the feed\n2. Use a webhook\n3. Read the nightly dump",
    "We could: (a) Poll the feed, (b) Use a webhook or (c) Read the nightly dump. Which one?",
]


def record(type_, text, **more):
    return Record(
        id="",
        kind=Kind.OBSERVATION,
        type=type_,
        title="",
        text=text,
        project="",
        time=datetime.now(UTC),
        **more,
    )


def picked(options, answer):
    turns = [record("prompt", "How?"), record("reply", options), record("prompt", answer)]
    return [options[start:end] for start, end in options_picked(*exchanges_in(turns)) or ()]


def turn(part, *weighed):
    text, spans = "", []
    for sentence, weight in weighed:
        spans.append(WeighedSpan(len(text), len(text + sentence), weight))
        text += f"{sentence} "
    return StretchTurn(id="", part=part, text=text, passages=spans)


@pytest.mark.parametrize("options", LISTS)
@pytest.mark.parametrize(
    "answer",
    ["ok 3", "3", "C", "Option 3, please", "let's go with the third one", "Yes. #3, but keep it small"],
)
def test_an_answer_picks_its_option(options, answer):
    [option] = picked(options, answer)
    assert option.rstrip(".") == "Read the nightly dump"


def test_an_answer_may_decline_one_and_pick_another():
    assert picked(LISTS[0], "not 2, go with the first one") == ["Poll the feed"]
    assert picked("1. Poll\n2. Subscribe\nI recommend the first.", "no, 2") == ["Subscribe"]


def test_an_answer_may_pick_several():
    assert picked(LISTS[0], "do 1 and 3") == ["Poll the feed", "Read the nightly dump"]


@pytest.mark.parametrize(
    "answer",
    [
        "add 3 tests",
        "not 3",
        "why 3?",
        "is it 2?",
        "ok 7",
        "ok",
        "give me a second",
        "take a look",
        "one more",
        "1. yes 2. no",
    ],
)
def test_a_number_that_picks_nothing(answer):
    assert picked(LISTS[0], answer) == []


def test_code_tables_and_pastes_are_not_sentences():
    reply = (
        "## Result\nThe cap is 40 now.\n```py\nCAP = 40  # was ninety\n```\n| a | b |\n- It holds per order."
    )
    assert first_sentences(record("reply", reply), 9) == ["The cap is 40 now.", "It holds per order."]
    prompt = "Look at this.\n<pasted_content>\nAlways ship for free.\n</pasted_content>"
    assert first_sentences(record("prompt", prompt), 9) == ["Look at this."]


def test_only_a_dialog_counts_as_a_choice():
    asked = record("other", "Which queue?\n→ RabbitMQ", tool="AskUserQuestion")
    printed = record("other", "Which queue?\n→ Kafka", tool="mcp__notes__read")
    [exchange] = exchanges_in([record("prompt", "Add a queue"), asked, printed])
    assert exchange.turns == [asked]


def test_nothing_is_quoted_from_a_refused_reply_however_well_it_matches():
    turns = [
        turn(Part.REFUSED, ("The limit is 10 kg.", 0.9)),
        turn(Part.REFUSAL, ("Make it 14 euros.", 0.2)),
    ]
    assert [each.text for each in quotations_from(turns, 500, ["limit"])] == ["Make it 14 euros."]


def test_a_changed_value_is_no_repeat():
    said = "The export job waits {} seconds between its retries against the partner feed."
    turns = [
        turn(Part.REPLY, (said.format(60), 0.9)),
        turn(Part.REPLY, (said.format(30), 0.6), (said.format(30), 0.5)),
    ]
    [quotation] = quotations_from(turns, 500)
    assert quotation.text == f"{said.format(60)} … {said.format(30)}"
