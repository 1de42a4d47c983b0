"""Following a person who takes back, qualifies or replaces what they said earlier.

The detector is fitted on standing rules, and makes little of "forget that rule" or "it moved to port 6543".
"""

from collections.abc import Sequence

from ..learning import novelty
from ..learning.judge.typed import typed_paragraphs
from ..learning.limits import expiry_of
from ..learning.novelty import Relation, TypedRetraction
from ..learning.reach import says_only_here
from ..memory.lifecycle import BY_AGENT, change_state, flag_pair
from ..memory.reconciling import COMPARED_CHARS, ONLY_TAKES_BACK
from ..memory.retracted import Exchange, named_by, pointed_at
from ..memory.scopes import is_general, make_personal, scopes_seen
from ..memory.stating import make_current, statement_of
from ..memory.succession import qualify, retire, supersede
from ..memory.worded import join_wordings
from ..model.events import ObservationType
from ..model.memory_types import RULE
from ..model.records import Record, State
from ..model.stance import is_standing_rule
from ..store.audit import any_entry
from ..store.columns import StoredRecord
from ..store.database import transaction
from ..store.memories import live_statements
from ..store.records import get_record, is_stored
from ..store.sources import sources_of
from ..text.excerpt import FORGOTTEN_MARK
from .context import Consolidation

CHANGED_MIND = "it changes what the user said earlier"  # a cause in the audit trail
_ANSWER_SECONDS = 120  # within which an agent does what a turn asks of its memory


def follow_changes(run: Consolidation, project: int, session: Sequence[Record], new: set[str]) -> None:
    """Acts on each change of mind in the session's `new` turns, in the order in which they were typed."""
    for at, turn in enumerate(session):
        if turn.id not in new or turn.type != ObservationType.PROMPT:
            continue
        sentences = [each for paragraph in typed_paragraphs(turn.text) for each in paragraph]
        for number, sentence in enumerate(sentences):
            if len(sentence) > COMPARED_CHARS or FORGOTTEN_MARK in sentence:
                continue
            retraction, announces = novelty.retraction_in(sentence), novelty.announces_change(sentence)
            # "Forget the mypy rule for now" is an exception for once.
            if not (retraction or announces) or expiry_of(sentence, turn.time.timestamp()):
                continue
            with transaction(run.db):
                change = _ChangeOfMind(run, project, session, at, sentence)
                if not is_stored(run.db, turn.id):
                    break
                if retraction:
                    change.retract(retraction, opens_the_turn=number == 0)
                if announces:
                    change.announce()
            run.progress()


class _ChangeOfMind:
    """One sentence of a typed turn, and what it does to the memories that were there before."""

    def __init__(
        self, run: Consolidation, project: int, session: Sequence[Record], at: int, sentence: str
    ) -> None:
        self._run, self._db, self._project, self._sentence = run, run.db, project, sentence
        self._before, self._turn = session[:at], session[at]
        self._not_before = {each.id for each in session[at:]}

    def retract(self, retraction: TypedRetraction, *, opens_the_turn: bool) -> None:
        db, memories, said_at = self._db, self._earlier(), self._turn.time.timestamp()
        if any_entry(db, "forgotten", BY_AGENT, said_at, said_at + _ANSWER_SECONDS):
            return  # the agent has seen to it, and what is left would only seem to be meant
        if says_only_here(self._sentence):
            memories = [each for each in memories if not is_general(db, each)]
        if retraction.about:
            meant = named_by(db, retraction, memories, self._before)
        else:  # later in a turn, "that" is what the turn itself has just said
            last = Exchange.ending(self._before)
            meant = pointed_at(db, retraction, memories, self._turn, last) if opens_the_turn else []
        for memory in meant:
            self._retire(memory)

    def announce(self) -> None:
        sentence = self._sentence
        changed = [(old, how) for old in self._earlier() if (how := novelty.change_to(sentence, old.text))]
        in_doubt = novelty.may_mean_others(
            sentence, [old.text for old, _ in changed if old.state is State.CURRENT]
        )
        for old, relation in changed:
            ends_it = relation is Relation.SUPERSEDES and (
                novelty.permission_in(sentence)
                or (old.state is State.CANDIDATE and not novelty.names_a_value(sentence))
            )
            if ends_it and not is_general(self._db, old):
                self._retire(old)
            elif old.guard or old.pinned or old.text in in_doubt:
                self._put_up_for_review(old)
            else:
                self._replace(old, relation)

    def _earlier(self) -> list[StoredRecord]:
        """Returns the statements, current or candidates, that the speaker last made before this turn."""
        db, turn = self._db, self._turn
        said_at = turn.time.timestamp()
        return [
            each
            for each in live_statements(db, scopes_seen(db, self._project, turn.author), said_at)
            if each.speaker == turn.speaker
            and len(each.text) <= COMPARED_CHARS
            and (each.stated_at < said_at or self._not_before.isdisjoint(sources_of(db, each.id)))
        ]

    def _retire(self, old: StoredRecord) -> None:
        if old.guard or old.pinned:
            self._put_up_for_review(old)
            return
        retire(self._db, old, self._turn, self._run.now)
        self._run.done["retired"] += old.state is State.CURRENT
        said = statement_of(self._db, self._project, self._turn, self._sentence, None, CHANGED_MIND)
        if said and said.state is State.CANDIDATE and novelty.permission_in(said.text):
            change_state(self._db, said.id, State.ARCHIVED, ONLY_TAKES_BACK, self._run.now)

    def _put_up_for_review(self, old: StoredRecord) -> None:
        if said := statement_of(self._db, self._project, self._turn, self._sentence, old.type, CHANGED_MIND):
            self._run.done["flagged"] += flag_pair(self._db, said.id, old.id)

    def _replace(self, old: StoredRecord, relation: Relation) -> None:
        db, now = self._db, self._run.now
        said = statement_of(db, self._project, self._turn, self._sentence, old.type, CHANGED_MIND)
        if not said or said.expires_at:
            return
        make_current(
            db, said, RULE if is_standing_rule(get_record(db, old.id)) else old.type, CHANGED_MIND, now
        )
        # A rule for all projects, or for the whole team, stands. The narrower word wins where it is seen.
        if said.project != old.project and (is_general(db, old) or said.owner):
            return
        if old.owner and not make_personal(db, said.id, old.owner):
            return  # or the team would read the preference in it
        if relation is Relation.QUALIFIES:
            qualify(db, old, said.id, now)
        else:
            supersede(db, old.id, said.id, now)
            join_wordings(db, self._turn)
        self._run.done["superseded"] += old.state is State.CURRENT
