"""What an agent already has in front of it, and so what may still be served."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from ...config.settings import Settings
from ..learning.novelty import Relation
from ..memory.forgetting.forgotten_words import ForgottenWords
from ..model.hook_calls import CheckoutState
from ..model.injections import BUDGETED, COMPACTION, Channel, Injection
from ..model.location import Location
from ..model.memory_types import FIX
from ..model.records import GENERAL, Kind, Record, State
from ..model.usefulness import Tally, fill_slots
from ..store.database import Database
from ..store.ratings import tallies
from ..store.reading import servable
from ..store.reading.tracked import TrackedRecord
from ..store.serves import injections_of
from ..text.items import Item, item_of
from .rulebook import Rulebook, rulebook_of


@dataclass(frozen=True, kw_only=True)
class AgentContext:
    """The context of one agent or subagent at one hook call. Nothing is read until it is needed."""

    db: Database
    settings: Settings
    scopes: list[int]  # those that it sees, its project last
    session: int | None
    now: float
    author: str | None = None
    agent: str = ""
    subagent: str = ""
    reads_agents_md: bool = False
    branch: str | None = None  # the one that is checked out now
    checkout: CheckoutState = field(default_factory=CheckoutState)  # whole only for an opening
    place: Location | None = None  # of the hook's folder, for an opening
    unstored: Sequence[Injection] = ()  # on their way to the store

    @cached_property
    def injections(self) -> list[Injection]:
        """Returns all of the session's injections, oldest first."""
        by_id = {each.id: each for each in (*injections_of(self.db, self.session), *self.unstored)}
        return sorted(by_id.values(), key=lambda each: each.time)

    @cached_property
    def began(self) -> float:
        return max((each.time for each in self._own if each.channel == COMPACTION), default=0)

    @cached_property
    def held(self) -> list[Injection]:
        """Returns the injections that are still in this context."""
        return [each for each in self._own if each.time >= self.began]

    @cached_property
    def served(self) -> set[str]:
        """Returns the ids that the context holds. Each channel adds its own, so that none is given twice."""
        turns = self.settings.inject_again_after_turns
        return {
            record
            for each in self.held
            if not turns or self.turns_since(each.time) < turns
            for record in each.records
        }

    @cached_property
    def rulebook(self) -> Rulebook:
        return rulebook_of(self.db, self.scopes)

    @property
    def spent(self) -> int:
        return sum(each.chars for each in self.injections if each.channel in BUDGETED)

    @property
    def room(self) -> int:
        """Returns how many characters this hook call may use."""
        return min(self.settings.inject_firing_chars, self.settings.inject_session_chars - self.spent)

    def has_guarded(self, record_id: str) -> bool:
        return any(each.channel == Channel.GUARD and record_id in each.records for each in self.injections)

    def turns_since(self, moment: float) -> int:
        # The prompt in hand may or may not be stored yet, so it never counts.
        return servable.count_prompts_between(self.db, self.session, moment, self.now)

    def objection(self, record: TrackedRecord, tally: Tally | None = None) -> str | None:
        """Returns why this record is not served here, however relevant it is, if there is a reason."""
        if record.has_expired(self.now):
            return "it has expired"
        if record.stale and record.type != FIX:  # a fix comes for its error, which shows that it applies
            return "it is stale: its files and symbols have left the checkout"
        if record.id in self.served:
            return "it was already served in this context"
        if self._loads_itself(record.metadata):
            return "the agent loads it from its own files"
        if self._came_from_here(record):
            return "it came from this context"
        if not record.pinned and (tally or tallies(self.db, [record.id])[record.id]).withheld:
            return "it has misled repeatedly; `afterword confirm` or `edit` restores it"
        return self._gives_way(record)

    def best(self, relevant: Iterable[tuple[TrackedRecord, float]], slots: int) -> list[Item]:
        """Returns the lines of the records that `picks` gives."""
        picks = self.picks(relevant, slots)
        return [item_of(self.quotable(record), self.now, exploring=kept) for record, kept in picks]

    def picks(
        self, relevant: Iterable[tuple[TrackedRecord, float]], slots: int
    ) -> list[tuple[TrackedRecord, bool]]:
        """Picks those that their ratings and the slots allow, each with whether it has the exploring slot."""
        allowed = [(record, relevance) for record, relevance in relevant if not self.objection(record)]
        known = tallies(self.db, (record.id for record, _ in allowed))
        picks = fill_slots([(relevance, known[record.id]) for record, relevance in allowed], slots)
        return [(allowed[at][0], kept) for at, kept in picks]

    def quotable(self, record: Record) -> Record:
        """Returns the record without forgotten words, which an episode from another home may still hold."""
        if record.kind is not Kind.EPISODE:
            return record
        hidden = self.forgotten.hidden
        return replace(record, title=hidden(record.title), text=hidden(record.text))

    @cached_property
    def forgotten(self) -> ForgottenWords:
        return ForgottenWords(self.db, self.scopes)

    @cached_property
    def _own(self) -> list[Injection]:
        return [each for each in self.injections if each.subagent == self.subagent]

    def _gives_way(self, record: TrackedRecord) -> str | None:
        """Returns why a general memory gives way to the project's, or a candidate to a current memory."""
        if record.project != GENERAL and record.state != State.CANDIDATE:
            return None
        for other, relation in self.rulebook.prevailing(record, self.now):
            if relation is Relation.SUPERSEDES:
                return f"{other.id} says otherwise, and prevails here"
            comes_alike = other.triggers == record.triggers and other.pinned >= record.pinned
            if comes_alike or other.id in self.served:
                return f"{other.id} says the same"
        return None

    def _loads_itself(self, metadata: dict[str, Any]) -> bool:
        agents, holders = metadata.get("loaded_by"), metadata.get("in_files")
        if isinstance(agents, list) and self.agent in agents:
            return True
        if not (self.reads_agents_md and isinstance(holders, list)):
            return False
        # A repository's files have relative names. Codex's user-level AGENTS.md is read by Codex alone.
        files = (PurePosixPath(str(each.get("file"))) for each in holders if isinstance(each, dict))
        return any(file.name == "AGENTS.md" and not file.is_absolute() for file in files)

    def _came_from_here(self, record: TrackedRecord) -> bool:
        if not self.session or self.subagent:
            return False
        if record.session_id == self.session and (
            record.kind is Kind.EPISODE or record.seconds >= self.began
        ):
            return True
        return servable.has_source_in(self.db, record.id, self.session, self.began)
