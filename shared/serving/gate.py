"""The chance that a record is worth its tokens on an occasion. `benchmarks.fit_gate` fits the weights."""

import json
import math
import re
from enum import StrEnum
from functools import cache
from pathlib import Path
from statistics import fmean

from ..learning.odds import Features, Weights, weighed
from ..model.events import ObservationType
from ..model.records import Kind, Origin
from ..model.stance import is_setup_fact, is_standing_rule
from ..search.evidence import Evidence, Findings
from ..text.analysis import is_code_name, query_words
from .tasks import Task

SHIPPED = Path(__file__).with_name("gate_weights.json")
BY_WORDS = " by words"  # after a gate's name: its weights for when there is no vector
MEANING = "(meaning"  # how the names of the features that need one begin

BAR, FILE_BAR = 0.5, 0.6
QUESTION_BAR = 0.3  # who asks about the past wants to be told, and can judge a near miss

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


def bar_for(prompt: str) -> float:
    return QUESTION_BAR if _ABOUT_THE_PAST.search(prompt) else BAR


def prompt_features(findings: Findings, task: Task) -> Features:
    """Returns what tells how much a prompt says, and how far it leans on the conversation."""
    words = query_words(findings.text)
    return {
        "(prompt's words)": math.log1p(min(len(words), 60)) / 2,
        "(prompt is slight)": 1 / max(1, len(words) - 1),
        "(prompt's uncommon words)": math.log1p(min(len(findings.rarities), 30)) / 2,
        "(prompt asks)": "?" in findings.text[-300:],
        "(opens the session)": not task.prompts,
    }


def match_features(found: list[Evidence], findings: Findings) -> Features:
    """Returns how well a record matches a prompt or, given several, the turns of one stretch."""
    best, words = found[0], {word for each in found for word in each.words}
    rarity = sum(findings.rarities.get(word, 0) for word in words)
    features: Features = {
        "(coverage)": best.coverage,
        "(coverage together)": rarity / max(sum(findings.rarities.values()), 1),
        "(rarity)": math.log1p(rarity / 5),
        "(shares a word)": bool(words),
        "(shares two words)": len(words) > 1,
        "(shared names)": math.log1p(sum(map(is_code_name, words))),
        "(turns found)": math.log(len(found)),
        "(is a prompt)": best.record.type == ObservationType.PROMPT,
        "(is observed)": best.record.origin == Origin.OBSERVED,
        "(stands)": best.record.kind is Kind.MEMORY
        and (is_standing_rule(best.record) or is_setup_fact(best.record)),
    }
    if best.similarity is not None:
        others = sorted((each.similarity or 0 for each in findings.evidence), reverse=True)[:12]
        features["(meaning)"] = best.similarity
        features["(meaning, beyond the others)"] = best.similarity - fmean(
            [*others, *[0] * (12 - len(others))]
        )
        features["(meaning, behind the best)"] = max([best.similarity, *others]) - best.similarity
    return features
