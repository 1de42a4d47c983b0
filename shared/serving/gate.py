"""The chance that a record is worth its tokens on an occasion. `benchmarks.fit_gate` fits the weights."""

import json
import math
import re
from enum import StrEnum
from functools import cache
from pathlib import Path

from ..learning.odds import Features, Weights, weighed
from ..model.records import Kind, Origin
from ..search.evidence import Evidence
from ..text.analysis import is_code_name

SHIPPED = Path(__file__).with_name("gate_weights.json")
BY_WORDS = " by words"  # after a gate's name: its weights for when there is no vector
MEANING = "(meaning"  # how the names of the features that need one begin

# Who asks about the past wants to be told, and can judge a near miss. And a rule for a call that the
# prompt asks for would otherwise come only once that has run.
LOW_BAR = 0.3
SUBJECT_BAR = 0.2  # for a rule whose subject is named, which may have no call to come with

_ABOUT_THE_PAST = re.compile(
    r"""\bwhy(?:['’]s|\ (?:did|do|does|is|are|was|were|have|has))(?!\ you\b)
    |\b(?:what|when|how|where|which|who)\b[^.?!\n]{0,40}\b(?:did|have|had)\ (?:we|i)\b
    |\b(?:did|have|had)(?:n['’]?t)?\ (?:we|i)\b|\b(?:reason|rationale)\ (?:for|behind|we)\b
    |\b(?:we|i)\ (?:decided|agreed|discussed|settled|chose|went\ with)\b|\bwhat\ was\ (?:the|our)\b
    |\b(?:last\ time|remind\ me|do\ you\ remember|previous\ session)\b""",
    re.IGNORECASE | re.VERBOSE,
)


class Gate(StrEnum):
    """The fitted models, each for one kind of record on one occasion."""

    STATEMENT = "statement"  # what somebody said or saved, at a prompt
    PAST = "past"  # a stretch, a commit, a fix or a routine, at a prompt
    FILE = "file"  # any of them, when a file is opened


# The chance from which a record passes. A statement is one short line, so a miss costs little.
BARS = {Gate.STATEMENT: 0.4, Gate.PAST: 0.5, Gate.FILE: 0.65}


@cache
def gate_weights() -> dict[str, Weights]:
    weights: dict[str, Weights] = json.loads(SHIPPED.read_bytes())
    return weights


def chance_at(gate: Gate, features: Features) -> float:
    has_vector = any(name.startswith(MEANING) for name in features)
    return weighed(gate_weights()[gate if has_vector else gate + BY_WORDS], features)


def gate_for(evidence: Evidence) -> Gate:
    record = evidence.record
    return Gate.STATEMENT if record.kind is Kind.MEMORY and record.origin != Origin.OBSERVED else Gate.PAST


def bar_for(gate: Gate, prompt: str) -> float:
    return LOW_BAR if _ABOUT_THE_PAST.search(prompt) else BARS[gate]


def match_features(found: list[Evidence]) -> Features:
    """Returns how well a record matches a prompt or, given several, the turns of one stretch."""
    words = {word for each in found for word in each.words}
    features: Features = {
        "(shares a word)": bool(words),
        "(shares two words)": len(words) > 1,
        "(shared names)": math.log1p(sum(map(is_code_name, words))),
    }
    return features if found[0].similarity is None else features | {"(meaning)": found[0].similarity}
