"""Fitting a logistic model of named features, and scoring each project by a fit that has not seen it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer

from afterword.shared.learning.odds import BIAS, Features, weighed

LEAST_EXAMPLES, LEAST_PROJECTS = 6, 2  # with a wording cue, so that none is one project's jargon
LEAST_WEIGHT = 0.04
ALL = ""  # in place of the project that a fit leaves out


@dataclass(frozen=True)
class Example:
    project: str
    features: Features  # a measure's name is in brackets, and any other is a wording cue
    is_so: bool


def fit(
    examples: Sequence[Example], *, ridge: float = 0.3, cue_ridge: float = 6, signs: Mapping[str, int] = {}
) -> dict[str, dict[str, float]]:
    """Returns the weights without each project, and under `ALL` those with every one.

    A small project counts for more than its size. A feature in `signs` gets no weight of the other sign.
    """
    vectoriser = DictVectorizer()
    matrix = vectoriser.fit_transform({BIAS: 1.0} | each.features for each in examples)
    names, projects = vectoriser.get_feature_names_out(), np.array([each.project for each in examples])
    truth, sizes = np.array([each.is_so for each in examples], float), Counter(projects.tolist())
    is_cue = np.array([not name.startswith("(") for name in names])
    seen = {name: np.ravel((matrix[projects == name] != 0).sum(axis=0)) for name in sizes}
    fitted = {}
    for left_out in (ALL, *sorted(sizes)):
        counts = np.array([count for name, count in seen.items() if name != left_out])
        is_common = (counts.sum(axis=0) >= LEAST_EXAMPLES) & ((counts > 0).sum(axis=0) >= LEAST_PROJECTS)
        rows, columns = projects != left_out, is_common | ~is_cue
        shares = np.array([sizes[name] ** -0.5 for name in projects[rows]])
        ridges = np.where(is_cue, cue_ridge, ridge * (names != BIAS))[columns]
        bounds = [{1: (0, None), -1: (None, 0)}.get(signs.get(name), (None, None)) for name in names[columns]]
        weights = _minimised(matrix[rows][:, columns], truth[rows], shares / shares.mean(), ridges, bounds)
        pairs = zip(names[columns].tolist(), weights.round(2).tolist(), strict=True)
        fitted[left_out] = {
            name: value for name, value in pairs if name == BIAS or abs(value) >= LEAST_WEIGHT
        }
    return fitted


def without_features(examples: Sequence[Example], *beginnings: str) -> list[Example]:
    return [
        replace(
            each, features={name: v for name, v in each.features.items() if not name.startswith(beginnings)}
        )
        for each in examples
    ]


def report(name: str, examples: Sequence[Example], fitted: dict[str, dict], bar: float = 0.5) -> None:
    """Prints, for each project left out, how many of those that reach the bar are so, and the reverse."""
    counts = defaultdict(Counter)
    for each in examples:
        says_so = weighed(fitted[each.project], each.features) >= bar
        for project in (each.project, "all"):
            counts[project].update(said=+says_so, so=+each.is_so, both=+(says_so and each.is_so), all=1)
    print(name)
    for project, count in sorted(counts.items(), key=lambda item: item[0] == "all"):
        right, found = count["both"] / max(count["said"], 1), count["both"] / max(count["so"], 1)
        print(f"  {project:12} {count['so']:5} of {count['all']:5}; right {right:4.0%}, found {found:4.0%}")


def _minimised(matrix, truth: np.ndarray, shares: np.ndarray, ridges: np.ndarray, bounds: list) -> np.ndarray:
    def objective(weights):
        logits = matrix @ weights
        loss = shares @ (np.logaddexp(0, logits) - truth * logits) + ridges @ weights**2 / 2
        return loss, matrix.T @ (shares * (expit(logits) - truth)) + ridges * weights

    return minimize(objective, np.zeros(len(ridges)), jac=True, bounds=bounds, tol=1e-7).x
