"""Grading each person's prompts against what that person has said before in the project."""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from itertools import groupby

from ..embedding.encoders import Vectors
from ..learning.judge.detector import Setting, load_detector
from ..learning.judge.grading import Graded, Grader
from ..learning.judge.recurrence import Hearsay
from ..memory.scopes import visible_from
from ..model.records import Record
from ..store.hearsay import kept_statements, learned_prompts
from ..store.projects import Project
from ..store.vectors import statement_vectors
from .context import Consolidation

PROMPTS_RECALLED = 1_000  # of earlier runs. What was kept of older ones is still compared.


class Listener:
    """It lasts for one run."""

    def __init__(self, run: Consolidation) -> None:
        self._run, settings, embedder = run, run.settings, run.embedder
        self.grader = Grader(
            load_detector(settings.judge_weights),
            run.judge,
            embedder.documents if embedder else None,
            embedder.identity if embedder else None,
            strictness=settings.judge_strictness,
            judge_decides=settings.judge == "prototypes",
        )
        self._heard: dict[tuple[int, str | None, str | None], Hearsay] = {}

    def hear(
        self, project: int, session: int, prompts: Sequence[tuple[Record, Setting]]
    ) -> Iterator[tuple[Record, list[Graded]]]:
        """Yields each of a session's prompts with its statements."""
        for _, group in groupby(prompts, lambda prompt: (prompt[0].author, prompt[0].speaker)):
            turns, settings = zip(*group, strict=True)
            hearsay = self._hearsay(project, turns[0])
            said = [(turn.text, setting) for turn, setting in zip(turns, settings, strict=True)]
            for turn, found in zip(turns, self.grader.grade(said, session, hearsay), strict=True):
                yield turn, found
                hearsay.hear(session, turn.text)

    def keep(
        self, project: int, session: int, turn: Record, record_id: str, text: str, vector: Vectors | None
    ) -> None:
        self._hearsay(project, turn).keep(record_id, text, vector, [session])

    def _hearsay(self, project: int, turn: Record) -> Hearsay:
        db, embedder, person = self._run.db, self._run.embedder, (turn.author, turn.speaker)
        if (project, *person) not in self._heard:
            hearsay = self._heard[project, *person] = Hearsay()
            for session, text in learned_prompts(db, project, *person, PROMPTS_RECALLED):
                hearsay.hear(session, text)
            scopes = visible_from(db, Project(project, ""), turn.author)
            stored = [statement_vectors(db, scope, embedder.identity) for scope in scopes] if embedder else []
            vectors = ChainMap(*stored)
            for each in kept_statements(db, scopes, *person):
                hearsay.keep(each.id, each.text, vectors.get(each.id), each.sessions)
        return self._heard[project, *person]
