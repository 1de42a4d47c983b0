"""The baseline judge: a sentence is kept if it is more like a memorable prototype than a throwaway one."""

from collections.abc import Sequence

import numpy as np

from ...model.verdict import Verdict
from .softmax import Matrix
from .trained import Embed, wording_judge
from .verdict import Judge, threshold_of, verdict_of

DEFAULT_GAP = 0.03  # the least lead in similarity that is remembered, when balanced
_STEEPNESS = 10  # log-odds for each unit of the gap

MEMORABLE = (
    "I prefer tabs over spaces and short answers",
    "The user likes a dark theme and dislikes pop-ups",
    "My favourite food is sushi",
    "My name is Sam and I live in Berlin",
    "I have an allergy and a medical condition",
    "The user works as an engineer and has two children",
    "My birthday is in March",
    "Always run the tests before committing",
    "Never push directly to the main branch",
    "Our convention is that all code must be reviewed",
    "We decided to use Postgres instead of MongoDB",
    "The team switched to a different framework",
    "Lesson learned: the bug was caused by a stale cache",
    "The workaround is to set an environment variable first",
    "The production server runs on port 8080",
    "The project's configuration and credentials are stored in the vault",
)
THROWAWAY = (
    "Hello, how are you?",
    "Thanks, that looks good",
    "ok, go ahead",
    "Can you help me with this?",
    "What does this function do?",
    "Fix this error and run the tests again",
    "Commit and push the changes",
    "Add a button to this page",
    "The build is running right now",
    "I'm tired and going to lunch",
    "The weather is nice today",
    "Python is a popular programming language",
    "The Earth orbits the Sun",
    "I think that movie was overrated",
    "Error: command failed with exit code 1",
    "This function does not handle the error, consider adding a check",
)


class _PrototypeJudge:
    def __init__(self, embed: Embed, memorable: Sequence[str], throwaway: Sequence[str], gap: float) -> None:
        self._embed, self._gap = embed, gap
        self._prototypes, self._memorable_count = [*memorable, *throwaway], len(memorable)
        self._vectors: Matrix | None = None

    def judge(self, sentences: Sequence[str], strictness: str = "balanced") -> list[Verdict]:
        threshold = threshold_of(strictness)
        if not sentences:
            return []
        if self._vectors is None:
            vectors, self._vectors = np.split(self._embed([*sentences, *self._prototypes]), [len(sentences)])
        else:
            vectors = self._embed(sentences)
        memorable, throwaway = np.split(vectors @ self._vectors.T, [self._memorable_count], axis=1)
        gaps = memorable.max(axis=1) - np.sort(throwaway, axis=1)[:, -2:].mean(axis=1)
        scores = 0.5 + 0.5 * np.tanh(_STEEPNESS * (gaps - self._gap) / 2)
        # Prototypes have no kinds, so the wording names one.
        kinds = wording_judge().kinds(sentences)
        return [
            verdict_of(round(float(score), 4), kind, threshold)
            for score, kind in zip(scores, kinds, strict=True)
        ]


def prototype_judge(
    embed: Embed, memorable: Sequence[str] = (), throwaway: Sequence[str] = (), threshold: float | None = None
) -> Judge:
    """The gap is the best similarity to `memorable`, less the mean of the two best to `throwaway`.

    A gap of `threshold` scores 0.5.
    """
    gap = DEFAULT_GAP if threshold is None else threshold
    return _PrototypeJudge(embed, memorable or MEMORABLE, throwaway or THROWAWAY, gap)
