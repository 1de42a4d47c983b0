import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from afterword.shared.text.excerpt import excerpt, one_line

LOG = [f"step {number} went well" for number in range(5_000)]
PIECES = st.lists(st.sampled_from(["error: no", "\n", " ", "İ", "word", "x" * 300, "连接"]), max_size=200)


def test_short_text_is_unchanged():
    assert excerpt("one\ntwo", 100) == "one\ntwo"


def test_an_excerpt_keeps_the_start_the_end_and_the_errors_between():
    kept = excerpt("\n".join([*LOG[:2_500], "ERROR disk quota", *LOG[2_500:]]), 1_000).splitlines()
    assert (kept[0], kept[-1]) == (LOG[0], LOG[-1])
    assert "ERROR disk quota" in kept


def test_of_many_errors_the_first_and_the_last_stay():
    kept = excerpt("\n".join([*LOG, *(f"error {number}" for number in range(999)), *LOG]), 1_000)
    assert {"error 0", "error 998"} <= set(kept.splitlines())


@settings(derandomize=True, deadline=None)
@given(PIECES, st.integers(40, 2_000))
def test_an_excerpt_and_a_title_keep_to_their_limit(pieces, limit):
    assert len(excerpt("".join(pieces), limit)) <= limit
    assert len(one_line("".join(pieces), limit)) <= limit


@pytest.mark.parametrize("place", ["output", "command", "file", "prompt"])
def test_a_word_in_the_part_cut_out_is_kept_for_searching(store, session, place):
    text = "\n".join([*LOG, "quokka", *LOG])
    steps = {
        "output": lambda: session.bash("make", text),
        "command": lambda: session.bash(f"python - <<EOF\n{text}\nEOF"),
        "file": lambda: session.tool("Write", {"file_path": "a.txt", "content": text}, {}),
        "prompt": lambda: session.prompt(text),
    }
    store.hook(steps[place]())
    [(kept, left_out)] = store.db.execute("SELECT text, left_out FROM records")
    assert "quokka" not in kept
    assert "quokka" in left_out.split()
