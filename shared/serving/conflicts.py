"""Which of the user's rules a fix's remedy goes against."""

from collections.abc import Iterable
from functools import partial

from ..learning.fixes.sameness import commands_in, words_brought_in
from ..learning.occasions import forbids, objected_to
from ..model.events import ObservationType, ToolCall
from ..model.memory_types import FIX
from ..model.records import OF_A_PERSON, Record
from ..model.stance import Stance, stance_of
from ..model.triggers import matches
from ..store.database import Database
from ..store.reading import servable
from ..store.reading.tracked import TrackedRecord
from ..text.items import conflict_words
from .rulebook import rulebook_of, words_in


def rule_against(db: Database, scopes: list[int], fix_text: str, now: float) -> TrackedRecord | None:
    """Returns a person's rule or guard that objects to a command which the fix runs, or to a word it adds."""
    rulebook, entries, warning = rulebook_of(db, scopes), [], []
    for command in commands_in(fix_text):
        call = ToolCall(name="Bash", type=ObservationType.COMMAND, subject=command)
        fired = rulebook.fired_by(call, None)
        entries += [each for each in fired if not objected_to(each.record.text).isdisjoint(fired[each])]
        warning += servable.triggered_memories(db, scopes, partial(matches, call=call))
    added = words_brought_in(fix_text)
    near = rulebook.near(set(words_in(" ".join(added))), set())
    entries += [each for each in near if forbids(each.record.text, added)]
    rules = [*rulebook.records_of(each for each in entries if not each.is_candidate).values()]
    rules += [each for each in warning if each.guard or stance_of(each) is Stance.AVOID]
    binding = (each for each in rules if each.origin in OF_A_PERSON or each.lasting)
    return next((each for each in binding if not each.has_expired(now)), None)


def cautions_about(db: Database, scopes: list[int], records: Iterable[Record], now: float) -> list[str]:
    """Returns a sentence for each of these records that is a fix and goes against a rule."""
    rules = {each.id: rule_against(db, scopes, each.text, now) for each in records if each.type == FIX}
    return [f"The fix {fix} {conflict_words(rule)}" for fix, rule in rules.items() if rule]
