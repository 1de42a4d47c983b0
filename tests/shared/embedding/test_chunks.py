from hypothesis import given, settings
from hypothesis import strategies as st

from afterword.shared.embedding.chunks import (
    CHUNK_CHARS,
    MAX_CHUNKS,
    chunks_of,
    sentence_chunks,
    split_evenly,
)
from afterword.shared.embedding.content_words import content_words


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["word ", "a sentence. ", "\n", "\n\n", "x" * 90, "。"]), max_size=60))
def test_chunks_are_bounded_and_lose_nothing(parts):
    text = "".join(parts)
    chunks = split_evenly(text)
    assert all(0 < len(chunk) <= CHUNK_CHARS for chunk in chunks)
    assert "".join("".join(chunks).split()) == "".join(text.split())


def test_a_plan_that_the_client_hands_over_is_embedded_whole(store, session):
    store.hook(session.prompt("Implement the following plan:\n" + "Change a step. " * 100 + "Keep jose."))
    [plan] = store.records()
    assert plan.type == "other" and chunks_of(plan)[-1].endswith("keep jose")


def test_of_a_very_long_text_the_start_and_the_end_are_embedded():
    chunks = split_evenly("First. " + "Middle of the text. " * 3000 + "Last.")
    assert len(chunks) == MAX_CHUNKS
    assert chunks[0].startswith("First.") and chunks[-1].endswith("Last.")


def test_what_a_prompt_says_in_passing_gets_a_vector_of_its_own():
    aside = "By the way, our staging database moved to Frankfurt last spring."
    assert aside in sentence_chunks(
        "Could you tidy up the imports across the whole billing module for me? " * 3 + aside
    )
    assert sentence_chunks(aside) == []


def test_a_command_is_embedded_by_its_purpose_and_its_words(store, session):
    call = {"command": "go test ./cart/... -run TestCartTotal 2>&1", "description": "Check the totals"}
    store.hook(session.tool("Bash", call, {"stdout": "ok 0.3s"}))
    assert chunks_of(store.records()[0]) == ["check totals go test cart run total"]


def test_a_failure_is_embedded_as_it_stands(store, session):
    store.hook(session.tool("Bash", {"command": "make"}, error="Exit code 2\nNo rule to make 'all'"))
    [failure] = store.records()
    assert chunks_of(failure) == [failure.text]


def test_an_edit_is_embedded_by_its_file_and_the_lines_that_changed(store, session):
    change = {"old_string": "import os\nrate = 7", "new_string": "import os\nvat_rate = lookUp(land)"}
    store.hook(session.tool("Edit", {"file_path": "src/billing/tax.py", **change}, {}))
    assert chunks_of(store.records()[0]) == ["tax py vat rate look land"]


def test_an_action_with_no_word_of_content_still_has_a_chunk(store, session):
    store.hook(session.bash("w", "1"))
    assert chunks_of(store.records()[0]) == ["$ w\n1"]


def test_a_long_prompt_and_a_long_reply_are_embedded_in_their_own_words(store, session):
    store.hook(session.prompt("It is not the cache. " * 100), session.reply("Then it is the clock. " * 100))
    prompt, reply = store.records()
    assert (chunks_of(prompt), chunks_of(reply)) == (split_evenly(prompt.text), split_evenly(reply.text))


def test_words_of_other_scripts_stay_whole():
    assert content_words("│ Größe → 12 | Миграции, हिन्दी。连接失败 ✅") == "größe миграции हिन्दी 连接失败"
