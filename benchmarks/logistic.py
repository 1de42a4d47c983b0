"""Fitting a logistic model of named features, and scoring each project by a fit that has not seen it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from afterword.shared.learning.odds import BIAS, Features, weighed

LEAST_EXAMPLES, LEAST_PROJECTS = 5, 2  # with a wording cue, so that none is one project's jargon
LEAST_WEIGHT = 0.02


@dataclass(frozen=True)
class Example:
    project: str
    features: Features  # a measure's name is in brackets, and any other is a wording cue
    is_so: bool


def fit(
    examples: Sequence[Example], *, ridge: float = 0.3, cue_ridge: float = 6, rising: Sequence[str] = ()
) -> dict[str, float]:
    """A small project counts for more than its size. No feature named in `rising` gets a negative weight."""
    seen, projects = Counter(), defaultdict(set)
    for example in examples:
        for name in example.features:
            seen[name] += 1
            projects[name].add(example.project)
    is_cue = {name: not name.startswith("(") for name in seen}
    common = {name for name in seen if seen[name] >= LEAST_EXAMPLES and len(projects[name]) >= LEAST_PROJECTS}
    names = [BIAS, *sorted(name for name in seen if name in common or not is_cue[name])]
    column = {name: at for at, name in enumerate(names)}
    cells = [
        (row, column[name], float(value))
        for row, example in enumerate(examples)
        for name, value in ({BIAS: 1} | example.features).items()
        if name in column
    ]
    rows, columns, values = zip(*cells, strict=True)
    matrix = csr_array((values, (rows, columns)), shape=(len(examples), len(names)))
    sizes = Counter(each.project for each in examples)
    shares = np.array([sizes[each.project] ** -0.5 for each in examples])
    shares /= shares.mean()
    truth = np.array([each.is_so for each in examples], float)
    ridges = np.array([0, *(cue_ridge if is_cue[name] else ridge for name in names[1:])])

    def objective(weights):
        logits = matrix @ weights
        loss = shares @ (np.logaddexp(0, logits) - truth * logits) + ridges @ weights**2 / 2
        return loss, matrix.T @ (shares * (expit(logits) - truth)) + ridges * weights

    bounds = [(0 if name in rising else None, None) for name in names]
    fitted = minimize(objective, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x
    kept = zip(names, fitted.round(2).tolist(), strict=True)
    return {name: weight for name, weight in kept if name == BIAS or abs(weight) >= LEAST_WEIGHT}


def fit_without_each(examples: Sequence[Example], **options) -> dict[str, dict[str, float]]:
    """Returns, for each project, the weights that the other projects give."""
    projects = sorted({each.project for each in examples})
    return {name: fit([each for each in examples if each.project != name], **options) for name in projects}


def report(name: str, examples: Sequence[Example], without: dict[str, dict], bar: float = 0.5) -> None:
    """Prints, for each project left out, how many of those that reach the bar are so, and the reverse."""
    counts = defaultdict(Counter)
    for each in examples:
        says_so = weighed(without[each.project], each.features) >= bar
        for project in (each.project, "all"):
            counts[project].update(
                said=int(says_so), so=int(each.is_so), both=int(says_so and each.is_so), all=1
            )
    print(name)
    for project, count in sorted(counts.items(), key=lambda item: item[0] == "all"):
        right, found = count["both"] / max(count["said"], 1), count["both"] / max(count["so"], 1)
        print(f"  {project:12} {count['so']:5} of {count['all']:5}; right {right:4.0%}, found {found:4.0%}")
