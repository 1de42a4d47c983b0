from hypothesis import given, settings
from hypothesis import strategies as st

from afterword.shared.embedding.chunks import (
    CHUNK_CHARS,
    MAX_CHUNKS,
    chunks_of,
    sentence_chunks,
    split_evenly,
)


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
    assert plan.type == "other" and chunks_of(plan)[-1].endswith("Keep jose.")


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
