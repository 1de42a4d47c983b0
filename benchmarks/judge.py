"""Measures the judges, and refits the shipped weights.

python -m benchmarks.judge [--write]

It uses the configured model, so AFTERWORD_MODEL measures another. All labels are model-labelled.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from afterword.config.settings import Settings
from afterword.shared.embedding.compiling import run_compiler
from afterword.shared.embedding.embedder import Embedder
from afterword.shared.embedding.encoders import OnnxEncoder
from afterword.shared.embedding.model import compiled_model
from afterword.shared.learning.judge import THRESHOLDS, Judge
from afterword.shared.learning.judge.detector import Setting, load_detector
from afterword.shared.learning.judge.examples import read_examples
from afterword.shared.learning.judge.extraction import judge_text
from afterword.shared.learning.judge.grading import Grader
from afterword.shared.learning.judge.prototypes import prototype_judge
from afterword.shared.learning.judge.recurrence import Hearsay
from afterword.shared.learning.judge.trained import (
    DEFAULT_WEIGHTS,
    WORDING_WEIGHTS,
    trained_judge,
    wording_judge,
)
from afterword.shared.learning.judge.weights import fit_weights, no_vectors, save_weights
from afterword.shared.model.memory_types import JUDGED_TYPES

DATA = Path(__file__).with_name("data")
TEST_PART = DATA / "judge_test.tsv"
TURNS = DATA / "judge_turns.tsv"  # each line is "lasting" or "none", and a whole turn


def load_embedder(settings: Settings) -> Embedder:
    if compiled_model(settings) is None:
        run_compiler(settings, "embedding", settings.model)
    model = compiled_model(settings)
    assert model
    return Embedder.of_model(model, OnnxEncoder(model, 1))


def write_weights(embedder: Embedder) -> None:
    examples = read_examples()
    texts = [example.text for example in examples]
    save_weights(fit_weights(examples, embedder.documents(texts), embedder.identity), DEFAULT_WEIGHTS)
    save_weights(fit_weights(examples, no_vectors(texts), ""), WORDING_WEIGHTS)


def report_sentences(judges: dict[str, Judge]) -> None:
    examples = read_examples(TEST_PART)
    memorable = np.array([example.label in JUDGED_TYPES for example in examples])
    print(f"Test part: {len(examples)} sentences, {memorable.sum()} memorable")
    print(f"{'':<20}accuracy precision recall   kind")
    for name, judge in judges.items():
        for strictness in THRESHOLDS if name == "trained" else ["balanced"]:
            verdicts = [judge_text(judge, example.text, strictness) for example in examples]
            kept = np.array([verdict.remember for verdict in verdicts])
            named = np.array([v.kind == each.label for v, each in zip(verdicts, examples, strict=True)])
            shares = [kept == memorable, memorable[kept], kept[memorable], named[kept & memorable]]
            figures = "".join(f"{share.mean():<9.1%}" for share in shares)
            print(f"{name:<10}{strictness:<10}{figures}")


def grades(grader: Grader, turn: str) -> str:
    """Returns what a turn gives when it is typed once, alone in a session."""
    [found] = grader.grade([(turn, Setting())], 0, Hearsay())
    return "current" if any(each.ground for each in found) else "candidate" if found else "nothing"


def report_turns(embedder: Embedder, judge: Judge) -> None:
    print("\nWhole turns, typed once")
    for strictness in THRESHOLDS:
        grader = Grader(load_detector(), judge, embedder.documents, embedder.identity, strictness=strictness)
        found = Counter(
            (label, grades(grader, text.replace(r"\n", "\n"))) for label, text in read_examples(TURNS)
        )
        print(f"{strictness:<10}", ", ".join(f"{' as '.join(pair)} {found[pair]}" for pair in sorted(found)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--write", action="store_true", help="refit the shipped weights first")
    arguments = parser.parse_args()
    settings = Settings()
    if arguments.write and settings.model != Settings.model_fields["model"].default:
        parser.error("the shipped weights are the default model's; unset AFTERWORD_MODEL")
    embedder = load_embedder(settings)
    if arguments.write:
        write_weights(embedder)
    with tempfile.TemporaryDirectory() as cache:
        judges = {
            "trained": trained_judge(embedder.documents, embedder.identity, Path(cache)),
            "wording": wording_judge(),
            "prototype": prototype_judge(embedder.documents),
        }
    print(f"Model: {embedder.identity}")
    report_sentences(judges)
    report_turns(embedder, judges["trained"])


if __name__ == "__main__":
    main()
