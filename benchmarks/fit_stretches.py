"""Fits the weights by which sessions are divided and their outcomes are picked.

    python -m benchmarks.fit_stretches DATA [--write] [--without PROJECT]

It prints how each model does on each real project when that is left out of the fit.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, takewhile
from pathlib import Path

from afterword.config.settings import Settings
from afterword.shared.learning.stretches.dividing import GOING_ON_FROM, ReadExchange, Subject, going_on
from afterword.shared.learning.stretches.weighing import reactions_in, read_turns
from afterword.shared.learning.stretches.weights import SHIPPED

from .harness import DEFAULT_WORK
from .logistic import ALL, Example, fit, report, without_features
from .stretch_labels import (
    Label,
    digest,
    key_of,
    labelled_moves,
    like_stretches,
    pair_labels,
    projects_in,
    read_labels,
    sessions_of,
    written_sessions,
)

BARS = {"going_on": GOING_ON_FROM, "going_on_by_words": GOING_ON_FROM, "belonging": 0.3}
MODEL_WRITTEN = ("written", "decisions")

Labelled = list[tuple[ReadExchange, Label]]


def runs_in(session: Labelled) -> list[tuple[int, Labelled]]:
    """Returns the stretches as they are labelled, each with its subject's number."""
    return [(subject, list(run)) for subject, run in groupby(session, lambda each: each[1].subject)]


def division_examples(project: str, session: Labelled, examples: dict[str, list[Example]]) -> None:
    subjects: list[Subject] = []
    steps = [step for step, _ in session]
    for at, (step, label) in enumerate(session):
        goes_on = bool(at) and label.subject == session[at - 1][1].subject
        if at:
            examples["going_on"].append(Example(project, going_on(subjects, step, steps[at + 1 :]), goes_on))
        if goes_on and step.exchange.is_typed:
            examples["refusing"].append(Example(project, step.move, label.move == "R"))
            examples["accepting"].append(Example(project, step.move, label.move == "A"))
        if not goes_on:
            subjects.append(Subject())
        subjects[-1].steps.append(step)


def sentence_examples(project: str, session: Labelled, refusing: dict, accepting: dict) -> list[Example]:
    examples = []
    for _, run in runs_in(session):
        steps = [step for step, _ in run]
        labels = {
            turn.id: label.sentences
            for step, label in run
            for turn in (step.exchange.opener, *step.exchange.turns)
        }
        for turn in read_turns(steps, reactions_in(steps, refusing, accepting)):
            for (start, end), features in turn.sentences:
                if (
                    belongs := labels[turn.record.id].get(digest(turn.record.text[start:end])[:4])
                ) is not None:
                    examples.append(Example(project, features, belongs))
    return examples


def amendment_examples(project: str, root: Path) -> Iterator[Example]:
    """Yields the labelled pairs of like stretches, as the shipped weights divide the sessions."""
    labels = pair_labels()
    for key, features, *_ in like_stretches(root) if labels else ():
        if key in labels:
            yield Example(project, features, labels[key])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--without", default=ALL, help="leave this project out of what is written")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    written = options.work / "written.jsonl"
    labels, sessions = read_labels() | written_sessions(written), []
    examples: dict[str, list[Example]] = defaultdict(list)
    for project, sources in (projects_in(options.data) | {"written": [("written", written)]}).items():
        for steps in sessions_of(project, sources, options.work):
            known = takewhile(lambda step: key_of(step) in labels, steps)
            # In two halves, since a cue must be in two projects, and some languages are only here.
            name = f"written-{len(sessions) % 2}" if project == "written" else project
            sessions.append((name, [(step, labels[key_of(step)]) for step in known]))
            division_examples(*sessions[-1], examples)
        examples["amending"] += amendment_examples(project, options.work / "stores" / project)
    for features, move in labelled_moves(options.data):
        if move != "N":
            examples["refusing"].append(Example("prompts", features, move == "R"))
            examples["accepting"].append(Example("prompts", features, move == "A"))
    examples["going_on"] = without_features(examples["going_on"], "then: ", "taken: ", "after: ")
    for name in ("going_on", "amending"):
        examples[f"{name}_by_words"] = without_features(
            examples[name], "(meaning", "(an earlier one is nearer (meaning"
        )
    fitted = {
        name: fit(each, cue_ridge=15 if "going_on" in name else 6) for name, each in examples.items() if each
    }
    for project, session in sessions:
        moves = fitted["refusing"][project], fitted["accepting"][project]
        examples["belonging"] += sentence_examples(project, session, *moves)
    fitted["belonging"] = fit(examples["belonging"], cue_ridge=10)
    for name in fitted:
        real = [each for each in examples[name] if not each.project.startswith(MODEL_WRITTEN)]
        report(name, real, fitted[name], BARS.get(name, 0.5))
    if options.write:
        chosen = json.loads(SHIPPED.read_text()) | {
            name: each.get(options.without, each[ALL]) for name, each in fitted.items()
        }
        chosen["model"] = Path(Settings.model_fields["model"].default).name
        SHIPPED.write_text(json.dumps(chosen, ensure_ascii=False, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
