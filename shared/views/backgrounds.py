"""What a reader needs beside a record to take it rightly: a commit's fate, or how a stretch ended."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from functools import cache, partial

from ..memory.forgetting.forgotten_words import ForgottenWords
from ..model.records import Background, CommitFacts, Hit, Kind, Record, Standing
from ..model.stretches import Part, Settlement
from ..serving.outcomes import OUTCOME_CHARS, SETTLED_FROM, settlement_of
from ..store.reading import history
from ..store.reading.commits import Commit, commits_by_id
from ..store.reading.stretches import Stretch, amendment_of, stretches_between, stretches_of_turns
from ..store.records import get_record
from ..text.analysis import query_words
from ..text.excerpt import excerpt
from .context import ReadContext

BRIEF_OUTCOME_CHARS = 380
OPENER_CHARS = 2_000  # of the turn that stands for a stretch, whose settlement is what counts


class Annotator:
    """Finds the background of records, for one request. Outcomes lean to the query.

    Only the first `in_full` outcomes get their full length.
    """

    def __init__(self, context: ReadContext, query: str = "", in_full: float = math.inf) -> None:
        self._db, self._forgotten = context.db, ForgottenWords(context.db, context.scopes)
        self._about, self._in_full = list(query_words(query).values()), in_full
        self._amendment = cache(partial(amendment_of, context.db))
        self._settlements: dict[Stretch, Settlement] = {}

    def hits(self, records: Sequence[Record]) -> list[Hit]:
        """Returns the records as hits with their background. Those that are hits keep their scores."""
        backgrounds = self.backgrounds(records)
        return [as_hit(each, backgrounds[each.id]) for each in records]

    def backgrounds(self, records: Sequence[Record]) -> dict[str, Background]:
        ids = [each.id for each in records]
        commits, turns = commits_by_id(self._db, ids), stretches_of_turns(self._db, ids)
        found = dict.fromkeys(ids, Background())
        found |= {each: Background(commit=self._facts_of(commit)) for each, commit in commits.items()}
        found |= {each: self._of_turn(each, *turns[each]) for each in ids if each in turns}
        return found | {
            each.id: self.of_report(each.sources) for each in records if each.kind is Kind.EPISODE
        }

    def of_report(self, sources: Iterable[str]) -> Background:
        """Returns the background of a reply among these records that no longer holds, if there is one."""
        for turn, (stretch, part) in stretches_of_turns(self._db, sources).items():
            if part is Part.REFUSED or (part is Part.REPLY and self._amendment(stretch)):
                return self._of_turn(turn, stretch, part)
        return Background()

    def decisions(self, stretches: Mapping[Stretch, float], memories: Iterable[Record]) -> list[Hit]:
        """Returns the stretches that settled something, and the memories, newest first.

        A stretch is given as its first turn. Its score is the weight that it is given here.
        """
        settled = [each for each in stretches if each.settled >= SETTLED_FROM]
        openers = [get_record(self._db, each.id) for each in settled]
        found = [
            replace(hit, text=excerpt(hit.text, OPENER_CHARS), score=round(stretches[stretch], 3))
            for stretch, hit in zip(settled, self.hits(openers), strict=True)
            if hit.settlement
        ]
        found += [replace(as_hit(each, Background()), score=each.importance) for each in memories]
        return sorted(found, key=lambda hit: (hit.settlement or hit).time, reverse=True)

    def decisions_between(self, scopes: list[int], since: float, until: float) -> list[Hit]:
        """Returns what was settled in this time, and the memories of it that still hold, newest first."""
        stretches = {each: each.settled for each in stretches_between(self._db, scopes, since, until)}
        return self.decisions(stretches, history.statements_between(self._db, scopes, since, until))

    def _of_turn(self, turn: str, stretch: Stretch, part: Part) -> Background:
        later = self._amendment(stretch)
        standing = Standing.REFUSED if part is Part.REFUSED else Standing.AMENDED if later else None
        if not standing and stretch.settled < SETTLED_FROM:
            return Background()
        settlement = self._settlement(stretch, turn)
        return Background(
            settlement=settlement if standing or settlement.quotations else None,
            amendment=self._settlement(later, "") if later else None,
            standing=standing,
        )

    def _settlement(self, stretch: Stretch, turn: str) -> Settlement:
        if stretch not in self._settlements:
            chars = OUTCOME_CHARS if len(self._settlements) < self._in_full else BRIEF_OUTCOME_CHARS
            self._settlements[stretch] = settlement_of(
                self._db, stretch, self._forgotten, chars=chars, about=self._about, turn=turn
            )
        return self._settlements[stretch]

    def _facts_of(self, commit: Commit) -> CommitFacts:
        maker = history.facts_of_session(self._db, commit.session) if commit.session else None
        return CommitFacts(
            hash=commit.hash,
            session=maker.name if maker else None,
            agent=maker.agent if maker else None,
            reverted_by=commit.reverted_by,
            is_revert=commit.is_revert,
            is_routine=not commit.reason,
        )


def as_hit(record: Record, background: Background) -> Hit:
    own = {each.name: getattr(record, each.name) for each in fields(Hit) if hasattr(record, each.name)}
    return Hit(**own | vars(background))
