"""The judges, with the real default model."""

import hashlib
import subprocess
import sys

import numpy as np
import pytest

from afterword.shared.learning.judge.examples import LABELS, read_examples
from afterword.shared.learning.judge.extraction import best_findings, judge_text
from afterword.shared.learning.judge.prototypes import prototype_judge
from afterword.shared.learning.judge.softmax import fit_softmax, softmax
from afterword.shared.learning.judge.trained import WORDING_WEIGHTS, is_fitted, trained_judge, wording_judge
from afterword.shared.learning.judge.weights import fit_weights, load_weights, no_vectors
from afterword.shared.model.errors import InvalidInput
from afterword.shared.model.memory_types import JUDGED_TYPES

from ...support.harness import CHECKOUT

TEST_PART = read_examples(CHECKOUT / "benchmarks" / "data" / "judge_test.tsv")


@pytest.fixture(params=["trained", "wording"])
def either_judge(request, judge):
    return judge if request.param == "trained" else wording_judge()


def accuracy(judge):
    verdicts = judge.judge([example.text for example in TEST_PART])
    return np.mean(
        [v.remember == (each.label in JUDGED_TYPES) for v, each in zip(verdicts, TEST_PART, strict=True)]
    )


def hashed_words(texts):
    """Another model, of another dimension."""
    vectors = np.full((len(texts), 48), 0.01, np.float32)
    for row, text in zip(vectors, texts, strict=True):
        for word in text.lower().split():
            row[hashlib.sha256(word.encode()).digest()[0] % 48] += 1
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Never deploy on Fridays", "rule"),
        ("Use npm", "rule"),
        ("We switched to pnpm, never use npm", "decision"),
        ("I'm allergic to peanuts", "fact"),
        ("User prefers dark mode", "preference"),
        ("Staging runs on port 8443", "configuration"),
        ("Turns out the 502s were caused by the proxy's idle timeout", "lesson"),
    ],
)
def test_a_lasting_statement_is_kept_with_its_kind(either_judge, text, kind):
    verdict = judge_text(either_judge, text)
    assert (verdict.remember, verdict.kind) == (True, kind)


@pytest.mark.parametrize(
    "text",
    [
        "ok",
        "push",
        "what time is it?",
        "Paris is the capital of France",
        "I'm tired today",
        "fix the failing test",
        "Should we never deploy on Fridays?",
        "",
        " \n ",
        "?!",
        "🎉 \ud83d x",
    ],
)
def test_anything_else_is_not(either_judge, text):
    verdict = judge_text(either_judge, text)
    assert (verdict.remember, verdict.kind) == (False, None)


def test_a_text_gets_the_verdict_of_its_best_sentence(judge):
    assert judge_text(judge, "Thanks! I'm allergic to peanuts. What is for lunch?").kind == "fact"


def test_it_is_accurate_on_the_test_part_and_beats_the_baseline(judge, embedder):
    assert accuracy(judge) >= 0.9
    assert accuracy(judge) > accuracy(wording_judge()) > accuracy(prototype_judge(embedder.documents)) > 0.6


def test_the_test_part_is_not_in_the_training_set():
    training = read_examples()
    assert {example.label for example in training} == set(LABELS)
    assert not {each.text.lower() for each in training} & {each.text.lower() for each in TEST_PART}


def test_the_shipped_weights_are_those_of_the_shipped_examples_and_cues():
    examples = read_examples()
    texts = [example.text for example in examples]
    fresh, shipped = fit_weights(examples, no_vectors(texts), ""), load_weights(WORDING_WEIGHTS)
    assert fresh.cues.keys() == shipped.cues.keys(), "run: python -m benchmarks.judge --write"
    shares = [each.shares(texts, no_vectors(texts)) for each in (fresh, shipped)]
    assert np.abs(shares[0] - shares[1]).max() < 0.05


def test_the_fit_reaches_the_known_optimum():
    # With only a bias and no penalty, the best shares are the classes' frequencies.
    targets = np.eye(3, dtype=np.float32)[[0] * 6 + [1] * 3 + [2]]
    weights = fit_softmax(np.zeros((10, 0), np.float32), [{0: 1}] * 10, targets, penalty=0)
    assert softmax(weights)[0] == pytest.approx([0.6, 0.3, 0.1], abs=0.01)


def test_dense_features_come_before_sparse_ones_in_the_weights():
    # The dense feature marks class 0, and the sparse columns 0 and 1 mark classes 1 and 2.
    dense, targets = np.array([[1], [0], [0]], np.float32), np.eye(3, dtype=np.float32)
    weights = fit_softmax(dense, [{}, {0: 1}, {1: 1}], targets, penalty=0.1)
    assert weights.argmax(axis=1).tolist() == [0, 1, 2]


def test_a_stricter_judge_keeps_a_subset():
    texts = [example.text for example in TEST_PART]
    strict, balanced, loose = (
        {text for text, v in zip(texts, wording_judge().judge(texts, level), strict=True) if v.remember}
        for level in ("strict", "balanced", "loose")
    )
    assert strict < balanced < loose


def test_only_a_remembered_or_borderline_sentence_has_a_kind():
    verdicts = wording_judge().judge([example.text for example in TEST_PART])
    assert any(v.borderline and not v.remember for v in verdicts)
    assert all(
        (v.kind in JUDGED_TYPES) == (v.remember or v.borderline) and 0 <= v.score <= 1 for v in verdicts
    )


def test_an_unknown_strictness_is_refused():
    with pytest.raises(InvalidInput, match="strict, balanced, loose"):
        judge_text(wording_judge(), "", "harsh")


def test_the_default_model_needs_no_fitting(embedder, tmp_path):
    assert is_fitted(embedder.identity, tmp_path)


def test_another_model_is_fitted_once_and_again_if_its_cache_is_damaged(tmp_path):
    assert not is_fitted("other@1", tmp_path)
    first = trained_judge(hashed_words, "other@1", tmp_path)
    assert accuracy(first) > 0.8
    assert is_fitted("other@1", tmp_path)
    assert not is_fitted("other@2", tmp_path)

    calls = []
    second = trained_judge(lambda texts: calls.append(texts) or hashed_words(texts), "other@1", tmp_path)
    assert second.judge(["Use npm"]) == first.judge(["Use npm"])
    assert calls == [["Use npm"]]

    (cached,) = (tmp_path / "judges").iterdir()
    cached.write_bytes(cached.read_bytes()[:1000])
    assert not is_fitted("other@1", tmp_path)


def test_the_baseline_follows_the_users_prototypes(embedder):
    food, weather = ["A recipe for tomato soup"], ["It is raining today"]
    texts = ["How to cook lentil soup", "Heavy rain this afternoon"]
    assert [v.remember for v in prototype_judge(embedder.documents, food, weather).judge(texts)] == [
        True,
        False,
    ]
    assert [v.remember for v in prototype_judge(embedder.documents, weather, food).judge(texts)] == [
        False,
        True,
    ]
    assert not prototype_judge(embedder.documents, food, weather, threshold=0.95).judge(texts)[0].remember


def test_the_package_loads_without_numpy():
    code = "import sys, afterword.shared.learning.judge; print('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def test_a_reply_gives_at_most_its_clearest_cause(judge):
    cause = "The root cause was that `Pool.acquire` leaked a connection whenever the TLS handshake timed out."
    other = "The export failed because `write_rows` opened the CSV file without an explicit encoding."
    [statement] = best_findings(judge, [f"Fixed.\n\n{cause} {other}\n\nAll tests pass."])
    assert statement.text in (cause, other)
    assert statement.verdict.kind == "lesson"


@pytest.mark.parametrize(
    "text",
    [
        "Never deploy on Fridays. I prefer tabs. Staging runs on port 8443.",
        "I found the root cause and fixed it.",
        "Root cause: the `Invoice` struct used for the nightly export was missing the `DueDate` field.",
        "The root cause is probably that `Pool.acquire` leaks a connection when the TLS handshake times out.",
    ],
)
def test_a_reply_sets_no_rules_and_its_guesses_are_not_kept(judge, text):
    assert best_findings(judge, [text]) == [None]
