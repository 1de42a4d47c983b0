"""Fits the weights by which sessions are divided and their outcomes are picked.

    python -m benchmarks.fit_stretches DATA [--write] [--without PROJECT]

It prints how each model does on each project when that is left out of the fit.
"""

import argparse
import json
from collections import defaultdict
from dataclasses import replace
from itertools import groupby, takewhile
from pathlib import Path

from afterword.config.settings import Settings
from afterword.shared.learning.stretches.dividing import ReadExchange, Subject, going_on
from afterword.shared.learning.stretches.topics import likeness
from afterword.shared.learning.stretches.weighing import REFUSING_FROM, reactions_in, read_turns
from afterword.shared.learning.stretches.weights import SHIPPED

from .harness import DEFAULT_WORK
from .logistic import Example, fit, fit_without_each, report
from .stretch_labels import Label, digest, key_of, projects_in, read_labels, sessions_of

BARS = {"refusing": REFUSING_FROM, "belonging": 0.3}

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
    numbers = [number for number, _ in runs_in(session)]
    examples["same_subject"] += [
        Example(project, likeness(subjects[later].topic, subjects[earlier].topic, "stretches"), same)
        for later in range(len(numbers))
        for earlier in range(later - 1)
        for same in [numbers[later] == numbers[earlier]]
    ]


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


def by_words(examples: list[Example]) -> list[Example]:
    return [
        replace(
            each, features={name: value for name, value in each.features.items() if "(meaning," not in name}
        )
        for each in examples
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--without", default="", help="leave this project out of what is written")
    options = parser.parse_args()
    labels, sessions = read_labels(), []
    for project, sources in projects_in(options.data).items():
        for steps in sessions_of(project, sources, options.work):
            known = takewhile(lambda step: key_of(step) in labels, steps)
            sessions.append((project, [(step, labels[key_of(step)]) for step in known]))

    examples: dict[str, list[Example]] = defaultdict(list)
    for project, session in sessions:
        division_examples(project, session, examples)
    for name in ("going_on", "same_subject"):
        examples[f"{name}_by_words"] = by_words(examples[name])
    without = {name: fit_without_each(each) for name, each in examples.items()}
    for project, session in sessions:
        moves = without["refusing"][project], without["accepting"][project]
        examples["belonging"] += sentence_examples(project, session, *moves)
    without["belonging"] = fit_without_each(examples["belonging"])
    for name, each in examples.items():
        report(name, each, without[name], BARS.get(name, 0.5))
    if options.write:
        fitted = {name: without[name].get(options.without) or fit(each) for name, each in examples.items()}
        model = Path(Settings.model_fields["model"].default).name
        SHIPPED.write_text(
            json.dumps({"model": model, **fitted}, ensure_ascii=False, separators=(",", ":")) + "\n"
        )


if __name__ == "__main__":
    main()
