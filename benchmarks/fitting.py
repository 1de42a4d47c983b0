"""The two fits: a listwise loss for the order, and logistic regression for the relevance."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from afterword.shared.search.ranking.ranker import POOLING, relevance_evidence, total

from .retrieval import DEPTH
from .samples import Sample

ORDER_RIDGE = 1e-3
# The sets have few short texts, and left to them a short record would count for less than its neighbours.
LEAST_WEIGHT = {"keywords": 1.0, "meaning": 0.7}
RELEVANCE_RIDGE = 1e-4
_MODEL_EVIDENCE = ("similarity", "nearby_similarity", "best_similarity")


def fit_order(groups: Sequence[tuple[float, Sequence[Sample]]], signals: Sequence[str]) -> dict[str, float]:
    """No weight may be negative: each signal is evidence for a record, or it is left out."""
    lists = [(weight, _Lists(samples, signals)) for weight, samples in groups]

    def objective(weights):
        parts = [(share, *each.loss(weights)) for share, each in lists]
        loss = sum(share * loss for share, loss, _ in parts) + ORDER_RIDGE * weights @ weights
        return loss, sum(share * gradient for share, _, gradient in parts) + 2 * ORDER_RIDGE * weights

    bounds = [(LEAST_WEIGHT.get(name, 0), None) for name in signals]
    fitted = minimize(objective, np.ones(len(signals)), jac=True, bounds=bounds, tol=1e-7)
    return dict(zip(signals, fitted.x.round(2).tolist(), strict=True))


class _Lists:
    """Each gold session or record against all that are not gold, by softmax."""

    def __init__(self, samples: Sequence[Sample], signals: Sequence[str]) -> None:
        features, units, self._query, gold = [], [], [], []
        for number, sample in enumerate(s for s in samples if len(s.names)):
            names, unit = np.unique(sample.names, return_inverse=True)
            order = np.argsort(unit)
            features.append(np.stack([sample.candidates.signals[name] for name in signals], axis=1)[order])
            units.append(unit[order] + len(gold))
            self._query += [number] * len(names)
            gold += [name in sample.question.gold for name in names]
        self._features, self._unit = np.concatenate(features, dtype=float), np.concatenate(units)
        self._query, self._gold = np.array(self._query), np.array(gold)
        self._share = (
            self._gold / np.maximum(np.bincount(self._query, self._gold), 1)[self._query] / len(samples)
        )

    def loss(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = self._features @ weights
        heat = np.exp((scores - scores.max()) / POOLING)
        pooled = np.bincount(self._unit, heat) + 1e-300
        odds = pooled**POOLING
        against = odds + np.bincount(self._query, odds * ~self._gold)[self._query]
        pull = ~self._gold * odds * np.bincount(self._query, self._share / against)[self._query]
        slope = pull - self._share * (1 - odds / against)
        gradient = (slope[self._unit] * heat / pooled[self._unit]) @ self._features
        return -self._share @ np.log(odds / against), gradient


def fit_relevance(
    related: Sequence[Sequence[Sample]],
    unrelated: Sequence[Sequence[Sample]],
    order: dict[str, float],
    *,
    with_model: bool,
) -> dict[str, float]:
    """Gold hits against the best hits of unrelated questions, and against related questions' far ones."""
    gold = [_evidence(samples, order, with_model, "gold") for samples in related]
    far = [_evidence(samples, order, with_model, "far") for samples in related]
    strays = [_evidence(samples, order, with_model, "top") for samples in unrelated]
    names = [name for name in gold[0][0] if with_model or name not in _MODEL_EVIDENCE]
    features, labels, shares = [], [], []
    for label, share, groups in ((1, 1, gold), (0, 0.8, strays), (0, 0.2, far)):
        for rows in filter(None, groups):
            features += [[row[name] for name in names] for row in rows]
            labels += [label] * len(rows)
            shares += [share / len(groups) / len(rows)] * len(rows)
    features, labels, shares = np.array(features, float), np.array(labels), np.array(shares)

    def objective(weights):
        logits = features @ weights
        loss = shares @ (np.logaddexp(0, logits) - labels * logits) + RELEVANCE_RIDGE * weights @ weights
        return loss, (shares * (expit(logits) - labels)) @ features + 2 * RELEVANCE_RIDGE * weights

    bounds = [
        (None, None if name == "bias" else 0) if name in ("bias", "behind_best") else (0, None)
        for name in names
    ]
    fitted = minimize(objective, np.zeros(len(names)), jac=True, bounds=bounds, tol=1e-9)
    return dict(zip(names, fitted.x.round(2).tolist(), strict=True))


def _evidence(
    samples: Sequence[Sample], order: dict[str, float], with_model: bool, wanted: str
) -> list[dict]:
    rows = []
    for sample in samples:
        variant = sample if with_model else sample.keywords_only
        candidates, names = variant.candidates, variant.names
        if not len(names):
            continue
        scores = total({name: weight * candidates.signals[name] for name, weight in order.items()})
        evidence = relevance_evidence(candidates, scores)
        ranked = np.argsort(-scores)
        leaders = ranked[np.sort(np.unique(names[ranked], return_index=True)[1])]
        chosen = {
            "gold": [at for at in leaders[: DEPTH[sample.question.by]] if names[at] in sample.question.gold],
            "top": ranked[:2],
            "far": [at for at in ranked[50::20] if names[at] not in sample.question.gold],
        }[wanted]
        rows += [{name: values[at] for name, values in evidence.items()} for at in chosen]
    return rows
