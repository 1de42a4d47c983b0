"""The detector: how likely it is that a person means a sentence to last. It is fitted on real prompts.

A glance at the wording and the setting is quick enough for a hook. The closer look adds the sentence's
meaning, the judge's score and how often other sessions have said the like.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from ...model.errors import InvalidInput
from ...model.events import ObservationType
from ...model.memory_types import JUDGED_TYPES
from ..limits import expiry_of
from ..odds import BIAS, Features, weighed
from .claims import TypedClaim, claims_in, clause_spans
from .cues import cues_of, strength_of
from .declarations import declares_it_lasts
from .standalone import subject_words, without_lead_in
from .trained import wording_judge

SHIPPED_WEIGHTS = Path(__file__).with_name("detector_weights.json")
REPLY_CHARS = 600  # from the end of the agent's last reply
OPENS = "opens the session"
SENTENCES = "sentences"  # the logarithm of how many its turn has
# Log-odds from the wording cues: that it lasts as real people put it, that it is a plain and tidy
# statement, and that it is a routine request.
WORDINGS = WORDING, PLAINNESS, ROUTINE = "wording", "plainness", "routine"
MEANING, JUDGED = "meaning", "judged"  # log-odds from the vector, and the judge's

_ERRANDS = ("task", "question", "chat")  # among the judge's labels
_CLEAR = 0.6  # a probability


@dataclass(frozen=True)
class Setting:
    """What came just before a turn in its session."""

    reply: str = ""  # the agent's last
    prompts: Sequence[str] = ()  # the person's last few


@dataclass(frozen=True)
class ClaimReading:
    """A claim, with what its wording and its setting tell."""

    claim: TypedClaim
    features: Features


@dataclass(frozen=True, kw_only=True)
class Detector:
    """The weights that `benchmarks.fit_detector` writes."""

    cues: dict[str, list[float]]  # for each, a weight in `WORDINGS`' order
    glance_weights: dict[str, float]
    look_weights: dict[str, float]
    promising: float  # the chance at a glance from which a claim is a candidate, and the agent is asked
    model: str  # the identity of the embedding model that the next two are for
    meaning: list[float]  # a weight for each dimension, and then the bias
    centre: list[float]  # the mean vector of real sentences

    def read(self, turn: str, setting: Setting) -> list[ClaimReading]:
        return [
            ClaimReading(each.claim, each.features | self.wording(each.claim.lead_in + each.claim.text))
            for each in readings_of(turn, setting)
        ]

    def is_promising(self, reading: ClaimReading) -> bool:
        """Tells whether a claim is worth keeping as a candidate, and worth asking the agent about."""
        return reading.claim.is_declared or self.glance(reading.features) >= self.promising

    def glance(self, features: Features) -> float:
        return weighed(self.glance_weights, features)

    def look(self, features: Features) -> float:
        return weighed(self.look_weights, features)

    def wording(self, text: str) -> Features:
        cues = cues_of(text)
        rows = [self.cues[cue] for cue in cues & self.cues.keys()]
        return {
            name: self.cues[BIAS][at] + strength_of(cues) * math.fsum(row[at] for row in rows)
            for at, name in enumerate(WORDINGS)
        }


@cache
def load_detector(path: Path | None = None) -> Detector:
    try:
        return Detector(**json.loads((path or SHIPPED_WEIGHTS).read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise InvalidInput(f"{path or SHIPPED_WEIGHTS} holds no weights for the detector: {error}") from None


def setting_after(turns: Sequence[tuple[str, str]]) -> Setting:
    """Takes the type and the text of the last `EARLIER_TURNS` prompts and replies, oldest first."""
    reply = turns[-1][1] if turns and turns[-1][0] == ObservationType.REPLY else ""
    return Setting(reply, [text for type_, text in turns if type_ == ObservationType.PROMPT][-3:])


def readings_of(turn: str, setting: Setting) -> list[ClaimReading]:
    """Returns each claim of a turn, with the features that need no weights."""
    claims = claims_in(turn)
    reply = setting.reply[-REPLY_CHARS:]
    in_reply, in_prompts = _words(reply), {word for each in setting.prompts for word in _words(each)}
    of_turn = {
        SENTENCES: math.log(max(1, len(claims))),
        "turn length": math.log1p(min(len(turn), 5_000)),
        OPENS: not (reply or setting.prompts),
        "answers a question": "?" in reply[-150:],
    }
    readings = []
    for claim in map(_without_errands, claims):
        words = _words(claim.text)
        own = {
            "words": math.log1p(len(words)),
            "declared": claim.is_declared,
            "asks": claim.asks,
            "stands alone": claim.stands_alone,
            "echoes the reply": len(words & in_reply) / (1 + len(words)),
            "echoes earlier prompts": len(words & in_prompts) / (1 + len(words)),
        }
        readings.append(ClaimReading(claim, of_turn | own))
    return readings


def _words(text: str) -> set[str]:
    return set(subject_words(text))


def _without_errands(claim: TypedClaim) -> TypedClaim:
    """Cuts off the requests before and after a rule that is tucked in among them."""
    if len(spans := clause_spans(claim.text)) < 2:
        return claim
    clauses = [without_lead_in(claim.text[start:end]) for start, end in spans]
    rules, errands = (wording_judge().share_of(labels, clauses) for labels in (JUDGED_TYPES, _ERRANDS))
    is_rule = [share > _CLEAR or declares_it_lasts(each) for each, share in zip(clauses, rules, strict=True)]
    if not any(is_rule):
        return claim
    kept = [
        span for span, rule, errand in zip(spans, is_rule, errands, strict=True) if rule or errand < _CLEAR
    ]
    trimmed = replace(claim, text=without_lead_in(claim.text[kept[0][0] : kept[-1][1]]))
    loses_its_limit = expiry_of(claim.text, 0) != expiry_of(trimmed.text, 0)
    return trimmed if trimmed.stands_alone and not loses_its_limit else claim
