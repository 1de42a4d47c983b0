"""The two grades: whether a person's sentence becomes a current memory, or only a candidate."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...model.memory_types import LESSON, RULE
from ...model.verdict import Verdict
from ..limits import expiry_of
from ..odds import chance, log_odds
from .detector import (
    JUDGED,
    MEANING,
    OPENS,
    PLAINNESS,
    ROUTINE,
    SENTENCES,
    WORDING,
    ClaimReading,
    Detector,
    Setting,
)
from .examples import read_examples
from .recurrence import Hearsay, Telling, cosines, recurrence, sessions_telling, word_overlaps
from .softmax import Matrix
from .trained import Embed, wording_judge
from .verdict import BORDER, Ground, Judge, Statement, threshold_of

SURE = 0.7  # the detector's chance from which one telling is enough
LIKELY = 0.45  # the same, for what another session has said too
PLAIN, CLEAR = 0.7, 0.9  # the chances, by its wording and by the judge, from which it is a plain statement
ERRAND, REPORT = 0.5, 0.75  # the chances from which it is taken for a routine request or a passing report
_CENTRE_STEP = 32  # one in so many of the judge's sentences gives another model its centre
NEAR, SAME, VERBATIM = 0.45, 0.62, 0.8  # similarities to what another session has said
_KEPT_NEAREST = 4

# Typed once, this is as often for the task in hand as for good.
_FORBIDS = re.compile(r"(?:don['’]?t|do not)\b", re.IGNORECASE)
# A commit's id, or the words of one who tells how things were.
_RECURS = re.compile(r"^(?!.*(?:\bnever|\bnot|n['’]t)\b).*\b(?:is|are)\b.*\bagain\W*$", re.IGNORECASE)
_LOOKS_BACK = re.compile(
    r"\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,40}\b|`\d{7}`|\bI (?:remember|recall)\b"
    r"|\bback (?:when|then|in the)\b|\b(?:I|we) used to\b|^(?:before|previously),",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Graded:
    statement: Statement
    ground: Ground | None  # None for a candidate
    retells: list[str]  # the ids of kept statements that say the same
    told_elsewhere: int  # in how many other sessions the same was said

    def as_candidate(self) -> "Graded":
        verdict = replace(self.statement.verdict, remember=False, borderline=True)
        return replace(self, statement=replace(self.statement, verdict=verdict), ground=None)


class Grader:
    """Grades a person's turns. `embed` is asked for a text several times, so it should remember."""

    def __init__(
        self,
        detector: Detector,
        judge: Judge,
        embed: Embed | None,
        model: str | None,
        *,
        strictness: str = "balanced",
        judge_decides: bool = False,
    ) -> None:
        """Takes `judge_decides` for a judge that the user has chosen, whose verdict is then the grade."""
        self._detector, self._judge, self._embed = detector, judge, embed
        self._has_its_model = model == detector.model
        self._strictness, self._judge_decides = strictness, judge_decides
        self._leniency = -log_odds(threshold_of(strictness)) / 2

    def grade(
        self, turns: Sequence[tuple[str, Setting]], session: int, hearsay: Hearsay
    ) -> Iterator[list[Graded]]:
        """Yields the statements of each of a session's turns. None of a turn's holds another's words."""
        readings = [list(filter(self._is_worth_a_look, self._detector.read(*turn))) for turn in turns]
        texts = list(dict.fromkeys(each.claim.text for turn in readings for each in turn))
        alike = {text: hearsay.sharing_words(text, session) for text in texts}
        if self._embed and texts:  # in one batch
            self._embed([*texts, *(other for others in alike.values() for other in others)])
        verdicts = dict(zip(texts, self._judge.judge(texts, self._strictness), strict=True))
        for turn in readings:
            found = []
            for reading in turn:
                text = reading.claim.text
                similarities = self._similarities(text, alike[text], hearsay)
                tellings = hearsay.tellings(text, session, similarities)
                same = [each for each in similarities if similarities[each] >= SAME and each in hearsay.kept]
                found.append(
                    self._graded(reading, verdicts[text], tellings, [hearsay.kept[each] for each in same])
                )
            yield _without_overlaps(list(filter(None, found)))

    def kind_of(self, text: str, verdict: Verdict | None = None) -> str:
        """Returns its type. A start has no lessons, so one that the judge is unsure of counts as a rule."""
        verdict = verdict or self._judge.judge([text], self._strictness)[0]
        kind = verdict.kind or wording_judge().kinds([text])[0]
        is_sure = verdict.score >= CLEAR and text.isascii()  # the judge reads English
        return RULE if kind == LESSON and not is_sure else kind

    def _is_worth_a_look(self, reading: ClaimReading) -> bool:
        is_near = self._detector.glance(reading.features) >= self._detector.promising / 3
        return is_near or reading.claim.is_declared or (self._judge_decides and _is_the_turn(reading))

    def _graded(
        self, reading: ClaimReading, verdict: Verdict, tellings: list[Telling], retells: list[str]
    ) -> Graded | None:
        detector, claim = self._detector, reading.claim
        meaning = reading.features[WORDING]  # which estimates the same, for a model that has no weights
        if self._embed and self._has_its_model:
            meaning = float(self._embed([claim.text])[0] @ detector.meaning[:-1]) + detector.meaning[-1]
        features = reading.features | {MEANING: meaning, JUDGED: log_odds(self._judged(verdict))}
        score = detector.look(features | recurrence(tellings, lambda text: detector.wording(text)[WORDING]))
        ground = self._ground(reading, verdict, tellings, chance(log_odds(score) + self._leniency))
        if not (ground or detector.is_promising(reading)):
            return None
        graded = Verdict(
            bool(ground), self.kind_of(claim.text, verdict), round(score, 4), borderline=not ground
        )
        statement = Statement(claim.text, claim.sentence, graded, is_inferred=ground is Ground.REPEATED)
        return Graded(statement, ground, retells, sessions_telling(tellings, SAME))

    def _ground(
        self, reading: ClaimReading, verdict: Verdict, tellings: list[Telling], score: float
    ) -> Ground | None:
        claim = reading.claim
        if not claim.stands_alone or claim.asks or (self._judge_decides and not verdict.remember):
            return None
        if claim.is_declared:
            return Ground.DECLARED
        if expiry_of(claim.sentence, 0) is not None:
            return Ground.DECLARED if _FORBIDS.match(claim.text) and _names_a_date(claim.sentence) else None
        if self._judge_decides:
            return Ground.SURE
        if _is_passing(reading):
            return None
        plainness = chance(reading.features[PLAINNESS] + self._leniency)
        is_plain = plainness >= PLAIN and self._detector.is_promising(reading)
        forbids = bool(_FORBIDS.match(claim.text))
        # A session that opens with the very words of another is mostly a second try at the task.
        may_be_a_retry = reading.features[OPENS] and not forbids
        anew = [each for each in tellings if each.text != claim.text or not may_be_a_retry]
        # Whoever runs the tests talks of them, which is no sign that "don't run the tests" was said before.
        near = SAME if forbids else NEAR
        if (
            (score >= LIKELY and sessions_telling(anew, near))
            or (is_plain and sessions_telling(tellings, SAME))
            or (chance(reading.features[ROUTINE]) < ERRAND / 2 and sessions_telling(tellings, VERBATIM) > 1)
        ):
            return Ground.REPEATED
        is_clear = is_plain and self._judged(verdict) >= CLEAR and _is_the_turn(reading)
        return Ground.SURE if (score >= SURE or is_clear) and not forbids else None

    def _judged(self, verdict: Verdict) -> float:
        """Returns the judge's score, or near certainty where a second opinion has settled it."""
        is_settled = abs(verdict.score - threshold_of(self._strictness)) < BORDER and not verdict.borderline
        return (0.95 if verdict.remember else 0.05) if is_settled else verdict.score

    def _similarities(self, text: str, alike: list[str], hearsay: Hearsay) -> dict[str, float]:
        """Compares it with the sentences that share its words, and with the nearest kept statements."""
        if not self._embed:
            return dict(zip(alike, word_overlaps(text, alike), strict=True))
        vectors = self._embed([text, *alike])
        kept = hearsay.vectors.nearest(vectors[0], self._centre, _KEPT_NEAREST)
        found = cosines(vectors[0], np.vstack([vectors[1:], *kept.values()]), self._centre)
        return dict(zip([*alike, *kept], found, strict=True))

    @cached_property
    def _centre(self) -> Matrix:
        if self._has_its_model or not self._embed:
            return np.array(self._detector.centre, np.float32)
        # They must be of every sort, or unrelated requests would look like one that is repeated.
        sample = [example.text for example in read_examples()[::_CENTRE_STEP]]
        return np.asarray(self._embed(sample).mean(axis=0))


def _is_the_turn(reading: ClaimReading) -> bool:
    return reading.features[SENTENCES] == 0


def _is_passing(reading: ClaimReading) -> bool:
    """Tells a routine request, a report such as "CI is red again" or a recollection, which teach nothing."""
    [report] = wording_judge().share_of(("status", "chat"), [reading.claim.text])
    is_errand = chance(reading.features[ROUTINE]) >= ERRAND
    return (
        is_errand
        or report >= REPORT
        or any(each.search(reading.claim.text) for each in (_LOOKS_BACK, _RECURS))
    )


def _names_a_date(sentence: str) -> bool:
    """Tells "until Friday" from "for now", whose end is the same number of days away whenever it is said."""
    ends = [(expiry_of(sentence, said_at) or 0) - said_at for said_at in (0, 3_600)]
    return ends[0] != ends[1]


def _without_overlaps(found: Sequence[Graded]) -> list[Graded]:
    def merit(each: Graded) -> tuple[bool, bool, float]:
        return each.ground is Ground.DECLARED, bool(each.ground), each.statement.verdict.score

    chosen: list[Graded] = []
    for each in sorted(found, key=merit, reverse=True):
        text = each.statement.text
        if not any(text in other.statement.text or other.statement.text in text for other in chosen):
            chosen.append(each)
    return [each for each in found if each in chosen]
