"""Setting a new statement against a project's memories: it restates, supersedes or leaves them."""

import math
from collections import Counter
from collections.abc import Mapping

from ..learning.limits import expiry_of
from ..learning.novelty import Relation, may_mean_others, permission_in, relate, takes_back, topic_words
from ..model.records import Origin, Record, State
from ..store.audit import audit
from ..store.columns import StoredRecord
from ..store.database import Database
from ..store.memories import index_again, rivals_of
from ..store.records import find_stored, get_record, get_stored, update_record
from ..store.sources import copy_sources, sources_of
from .lifecycle import BY_USER, change_state, flag_pair, has_faded, put_away_at, reinforce
from .succession import qualify, retire, supersede

RIVALS = 8  # by shared words, and as many again by meaning
COMPARED_CHARS = 1_000  # a longer note makes many claims, and no one of them replaces it
RESTATES, RESTATED_BY_USER = "it restates an earlier memory", "restated by the user"  # in the audit trail
ONLY_TAKES_BACK = "it only takes back another"
_TOPIC_WORDS = 24  # by which rivals are sought


def reconcile(
    db: Database,
    record_id: str,
    similarities: Mapping[str, float],
    restatement: float,
    now: float,
    *,
    is_told: bool = False,
) -> Counter[str]:
    """Sets a new statement against its rivals, and returns counts of what that did.

    `similarities` holds the cosine to other memories, by id; without it wording alone decides.
    `is_told` says that the user is saving the statement and will be told what it replaces.
    """
    done: Counter[str] = Counter()
    new = find_stored(db, record_id)
    if not new or new.state not in (State.CURRENT, State.CANDIDATE):
        return done
    relations = [
        (old, relation)
        for old in _rivals(db, new, similarities)
        if not old.has_expired(new.stated_at)
        and (relation := _relation(new, old, similarities.get(old.id), restatement)) is not Relation.UNRELATED
    ]
    survivor, newly_current = new, True
    if same := next((old for old, relation in relations if relation is Relation.RESTATES), None):
        _merge(db, new, same, now)
        survivor = get_stored(db, same.id)
        newly_current = same.state is not State.CURRENT
        done["reinforced"] += 1
    if survivor.state is not State.CURRENT:
        return done
    outdated = [
        old.text
        for old, relation in relations
        if relation is Relation.SUPERSEDES and old.state is State.CURRENT
    ]
    in_doubt, is_spent = may_mean_others(new.text, outdated), False
    for old, relation in relations:
        if relation is Relation.RESTATES or old.has_expired(now):
            continue
        earlier, later = sorted((old, survivor), key=_order)
        # A reversal that has faded still outdates what was said before it.
        has_a_say = old.state is State.CANDIDATE if old is earlier else has_faded(db, old.id)
        if old.state is not State.CURRENT and not has_a_say:
            continue
        last_said = new if later is survivor else later
        may_replace = _may_replace(later, earlier, last_said, is_told and later is survivor)
        replaces = relation is Relation.SUPERSEDES and may_replace and old.text not in in_doubt
        if replaces and old is earlier and (turn := _turn_that_only_lifts(db, later)):
            retire(db, earlier, turn, now)
            done["retired"] += earlier.state is State.CURRENT
            is_spent = True
        elif replaces:
            if supersede(db, earlier.id, later.id, now):
                done["inherited"] += 1
            done["superseded"] += earlier.state is State.CURRENT
            if earlier is survivor:
                break
        elif (
            relation is Relation.QUALIFIES
            and may_replace
            and later.origin == Origin.STATED
            and later.state is State.CURRENT
        ):
            qualify(db, earlier, later.id, now)
            done["superseded"] += earlier.state is State.CURRENT
            break
        elif newly_current and old.state is State.CURRENT:
            done["flagged"] += flag_pair(db, later.id, earlier.id)
    if is_spent and not done["flagged"] and all(relation is Relation.SUPERSEDES for _, relation in relations):
        change_state(db, survivor.id, State.ARCHIVED, ONLY_TAKES_BACK, now)
    return done


def _turn_that_only_lifts(db: Database, memory: StoredRecord) -> Record | None:
    """Returns the turn in which "you can X now" was typed, if the memory says no more than that."""
    permission = permission_in(memory.text)
    is_plain = memory.origin == Origin.STATED and not (memory.pinned or memory.triggers or memory.expires_at)
    turns = sources_of(db, memory.id, only_founding=True)
    return get_record(db, turns[0]) if permission and permission.says_no_more and is_plain and turns else None


def _rivals(db: Database, new: StoredRecord, similarities: Mapping[str, float]) -> list[StoredRecord]:
    words = topic_words(new.text)[:_TOPIC_WORDS] if len(new.text) <= COMPARED_CHARS else []
    nearest = sorted(similarities, key=similarities.__getitem__, reverse=True)[: RIVALS + 1]
    rivals = rivals_of(db, new, words, RIVALS, nearest)
    # Each pair is weighed by the later of the two to be stored.
    earlier = [old for old in rivals if old.seq < new.seq]
    return sorted(earlier, key=lambda old: (old.state is not State.CURRENT, -similarities.get(old.id, 0)))


def _relation(new: StoredRecord, old: StoredRecord, similarity: float | None, restatement: float) -> Relation:
    ours, theirs = new.metadata, old.metadata
    if any(theirs[key] != value for key, value in ours.items() if key in theirs):
        return Relation.UNRELATED  # the caller says that they are about different things
    if max(len(new.text), len(old.text)) > COMPARED_CHARS:
        relation = Relation.RESTATES if new.text == old.text else Relation.UNRELATED
    else:
        # History may be imported after the present.
        earlier, later = sorted((old, new), key=_order)
        relation = relate(later.text, earlier.text, similarity, restatement=restatement)
    if relation is Relation.RESTATES and new.text != old.text and _outlasts_its_words(new, old):
        return Relation.SUPERSEDES
    loses_something = (
        new.pinned or not ours.keys() <= theirs.keys() or (new.expires_at and not old.expires_at)
    )
    return Relation.UNRELATED if relation is Relation.RESTATES and loses_something else relation


def _outlasts_its_words(new: StoredRecord, old: StoredRecord) -> bool:
    """Tells whether the new one holds beyond a limit that the old one's words name."""
    return _end(new) > _end(old) and expiry_of(old.text, old.time) is not None


def _end(memory: StoredRecord) -> float:
    return memory.expires_at or math.inf


def _order(memory: StoredRecord) -> tuple[float, int]:
    return memory.stated_at, memory.seq


def _may_replace(later: StoredRecord, earlier: StoredRecord, last_said: StoredRecord, is_told: bool) -> bool:
    """Tells whether the later memory may supersede the earlier, or must go to the review with it.

    The agent's word never overrules the user's, nor does one that expires overrule one that outlasts it.
    `last_said` is the statement that makes `later` count now, which may be a restatement of it.
    A pin passes only to a new value that the user saves: its opposite may be a mistake, and is flagged.
    """
    by_agent = Origin.AGENT in (later.origin, last_said.origin)
    outranked = by_agent and (earlier.origin != Origin.AGENT or earlier.guard)
    held = earlier.pinned and (by_agent or not is_told or takes_back(later.text, earlier.text))
    # A guard that passed to "you can deploy now" would go on stopping deploys.
    held = held or bool(earlier.guard and not is_told and permission_in(later.text))
    return not (held or outranked or _end(later) < _end(earlier))


def _merge(db: Database, new: StoredRecord, old: StoredRecord, now: float) -> None:
    """Folds a restatement into the memory that it restates."""
    by_user, is_the_users = new.origin != Origin.AGENT, old.origin != Origin.AGENT
    copy_sources(db, new.id, old.id)
    cause = RESTATED_BY_USER if by_user else "restated by the agent"
    state = _state_after(db, new, old, now)
    vouched = new.lasting or (by_user and new.state is State.CURRENT)
    reinforce(db, old.id, cause, new.id, now, lasting=vouched and state is State.CURRENT)
    if is_the_users and not by_user:  # or the agent would decide which word of the user's is last
        update_record(db, old.id, stated_at=old.stated_at)
    change_state(db, old.id, state, cause, now)
    if old.state is not State.CURRENT:  # a candidate's importance is its score
        update_record(db, old.id, importance=max(old.importance, new.importance))
    if new.origin == Origin.SAVED:
        update_record(db, old.id, origin=Origin.SAVED, expires_at=new.expires_at)
    elif by_user and new.expires_at and old.expires_at:  # "for now", said again, counts from then
        update_record(db, old.id, expires_at=max(new.expires_at, old.expires_at))
    if new.guard and not old.guard:
        update_record(db, old.id, guard=True)
        audit(db, old.id, "made a guard", BY_USER)
    # Only the user decides what a guard stops, and that a standing rule of theirs waits for a trigger.
    if by_user or not (old.guard or (is_the_users and not old.triggers)):
        update_record(db, old.id, triggers=list(dict.fromkeys(old.triggers + new.triggers)))
    change_state(db, new.id, State.SUPERSEDED, RESTATES, now, old.id)
    if new.origin == Origin.SAVED:
        index_again(db, old.id)


def _state_after(db: Database, new: StoredRecord, old: StoredRecord, now: float) -> State:
    """Returns the state of a memory once it has been restated.

    Two candidates stay one, since routine requests are repeated daily.
    """
    if new.origin == Origin.SAVED:  # or what was acknowledged would vanish
        return State.CURRENT
    if old.state is State.CURRENT or old.has_expired(now):
        return old.state
    if old.state is State.ARCHIVED and not has_faded(db, old.id):
        # Only the user's own later word undoes the user's archiving.
        said_since = new.stated_at > put_away_at(db, old)
        undoes = said_since and new.origin != Origin.AGENT and new.state is State.CURRENT
        return State.CURRENT if undoes else State.ARCHIVED
    return new.state
