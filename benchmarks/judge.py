"""Measures the judges, and refits the shipped weights.

python -m benchmarks.judge [TRANSCRIPTS] [--write] [--show]

It uses the configured model, so AFTERWORD_MODEL measures another. All labels are model-labelled.
"""

import argparse
import hashlib
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from afterword.config.settings import Settings
from afterword.producers.importing.importer import ImportReport, find_sources, read_sources
from afterword.shared.embedding.compiling import run_compiler
from afterword.shared.embedding.embedder import Embedder
from afterword.shared.embedding.encoders import OnnxEncoder
from afterword.shared.embedding.model import compiled_model
from afterword.shared.learning.judge import THRESHOLDS, Judge, Statement
from afterword.shared.learning.judge.examples import read_examples
from afterword.shared.learning.judge.extraction import judge_text, statements
from afterword.shared.learning.judge.prototypes import prototype_judge
from afterword.shared.learning.judge.trained import (
    DEFAULT_WEIGHTS,
    WORDING_WEIGHTS,
    trained_judge,
    wording_judge,
)
from afterword.shared.learning.judge.weights import fit_weights, no_vectors, save_weights
from afterword.shared.model.events import Event, EventKind
from afterword.shared.model.memory_types import JUDGED_TYPES
from afterword.shared.text.turns import is_automated

DATA = Path(__file__).with_name("data")
TEST_PART = DATA / "judge_test.tsv"
TURNS = DATA / "judge_turns.tsv"  # each line is "lasting" or "none", and a whole turn
# Each line is a prompt's key and "lasting", "arguable" or "none".
PROMPT_LABELS = {
    "tuned on": DATA / "judge_prompts_tuned.tsv",
    "held out": DATA / "judge_prompts_held_out.tsv",
}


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
    print(f"{'':<20}accuracy precision recall   kind   recall as a turn")
    for name, judge in judges.items():
        for strictness in THRESHOLDS if name == "trained" else ["balanced"]:
            verdicts = [judge_text(judge, example.text, strictness) for example in examples]
            kept = np.array([verdict.remember for verdict in verdicts])
            named = np.array([v.kind == each.label for v, each in zip(verdicts, examples, strict=True)])
            turns = remembered(judge, [(example.text, False) for example in examples], strictness)
            as_turn = np.array(list(map(bool, turns)))
            shares = [kept == memorable, memorable[kept], kept[memorable], named[kept & memorable]]
            figures = "".join(f"{share.mean():<9.1%}" for share in [*shares, as_turn[memorable]])
            print(f"{name:<10}{strictness:<10}{figures}")


def report_turns(judges: dict[str, Judge]) -> None:
    examples = read_examples(TURNS)
    turns = [(example.text.replace(r"\n", "\n"), False) for example in examples]
    total = Counter(example.label for example in examples)
    print("\nWhole turns that yield a memory")
    for name, judge in judges.items():
        for strictness in THRESHOLDS if name == "trained" else ["balanced"]:
            found = remembered(judge, turns, strictness)
            hit = Counter(example.label for example, kept in zip(examples, found, strict=True) if kept)
            counts = ", ".join(f"{label} {hit[label]}/{total[label]}" for label in total)
            print(f"{name:<10}{strictness:<10}{counts}")


def prompt_key(prompt: Event) -> str:
    """A hash, so that the labels hold none of the text. Not every agent gives its prompts an id."""
    return hashlib.sha256(prompt.text.encode(errors="replace")).hexdigest()[:16]


def remembered(judge: Judge, turns: list[tuple[str, bool]], strictness: str) -> list[list[Statement]]:
    return [[each for each in turn if each.verdict.remember] for turn in statements(judge, turns, strictness)]


def read_turns(folder: Path) -> tuple[list[Event], list[Event]]:
    """The prompts, and the replies that ended a turn."""
    report = ImportReport()
    events = read_sources(find_sources([folder], report), None, report, lambda _: None)
    main = [event for event in events if not event.subagent]
    final_replies = [
        event
        for event, after in zip(main, [*main[1:], None], strict=True)
        if event.kind is EventKind.REPLY
        and (after is None or after.session != event.session or after.kind is EventKind.PROMPT)
    ]
    return [
        event for event in main if event.kind is EventKind.PROMPT and not is_automated(event)
    ], final_replies


def report_corpus(judges: dict[str, Judge], folder: Path, show: bool) -> None:
    prompts, replies = read_turns(folder)
    keys = [prompt_key(prompt) for prompt in prompts]
    parts = {
        part: dict(line.split("\t") for line in path.read_text().splitlines())
        for part, path in PROMPT_LABELS.items()
    }
    for name, judge in judges.items():
        found = remembered(judge, [(event.text, False) for event in prompts], "balanced")
        from_replies = remembered(judge, [(event.text, True) for event in replies], "balanced")
        print(
            f"\n{name}: {sum(map(bool, found))} of {len(prompts)} prompts and"
            f" {sum(map(bool, from_replies))} of {len(replies)} final replies yield a memory"
        )
        for part, labels in parts.items():
            total = Counter(labels.get(key) for key in keys)
            hit = Counter(labels.get(key) for key, kept in zip(keys, found, strict=True) if kept)
            counts = (f"{label} {hit[label]}/{total[label]}" for label in ("lasting", "arguable", "none"))
            if total.keys() - {None}:
                print(f"  {part}: {', '.join(counts)}")
        if show and name == "trained":
            for event, kept in zip([*prompts, *replies], [*found, *from_replies], strict=True):
                for each in kept:
                    print(f"  {event.kind:<7}{each.verdict.score:.2f} {each.verdict.kind}: {each.text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("transcripts", nargs="?", type=Path, help="a folder that `afterword import` reads")
    parser.add_argument("--write", action="store_true", help="refit the shipped weights first")
    parser.add_argument("--show", action="store_true", help="print what the transcripts yield")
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
    report_turns(judges)
    if arguments.transcripts:
        report_corpus(judges, arguments.transcripts, arguments.show)


if __name__ == "__main__":
    main()
