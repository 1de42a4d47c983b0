"""Setting a new statement against a project's memories: it restates, supersedes or leaves them."""

import json
import sqlite3
from collections import Counter
from collections.abc import Mapping

from ..learning.novelty import Relation, relate, takes_back, topic_words
from ..model.records import STATEMENT_TYPES, Origin, State
from ..store.database import Database
from ..store.memories import BY_USER, audit, change_state, flag_pair, has_faded, reinforce, set_triggers
from ..store.restatements import index_again
from .succession import supersede

RIVALS = 8  # by shared words, and as many again by meaning
COMPARED_CHARS = 1_000  # a longer note makes many claims, and no one of them replaces it
RESTATES, RESTATED_BY_USER = (
    "it restates an earlier memory",
    "restated by the user",
)  # causes in the audit trail

_OPEN = """kind = 'memory' AND project = :project AND state != 'superseded' AND id != :id
    AND speaker IS :speaker AND type IN (SELECT value FROM json_each(:types))"""


def reconcile(
    db: Database,
    record_id: str,
    similarities: Mapping[str, float],
    restatement: float,
    now: float,
    *,
    is_told: bool = False,
) -> Counter[str]:
    """`similarities` holds the cosine to other memories, by id; without it wording alone decides.

    `is_told` says that the user is saving the statement and will be told what it replaces.
    """
    done: Counter[str] = Counter()
    new = db.execute("SELECT * FROM records WHERE id = ?", (record_id,)).fetchone()
    if not new or new["state"] not in (State.CURRENT, State.CANDIDATE):
        return done
    relations = [
        (old, relation)
        for old in _rivals(db, new, similarities)
        if not _expired(old, new["stated_at"])
        and (relation := _relation(new, old, similarities.get(old["id"]), restatement))
        is not Relation.UNRELATED
    ]
    survivor, newly_current = new, True
    if same := next((old for old, relation in relations if relation is Relation.RESTATES), None):
        _merge(db, new, same, now)
        survivor = db.execute("SELECT * FROM records WHERE id = ?", (same["id"],)).fetchone()
        newly_current = same["state"] != State.CURRENT
        done["reinforced"] += 1
    if survivor["state"] != State.CURRENT:
        return done
    for old, relation in relations:
        if relation is Relation.RESTATES or _expired(old, now):
            continue
        earlier, later = sorted((old, survivor), key=_order)
        # A reversal that has faded still outdates what was said before it.
        if old["state"] != State.CURRENT and not (old is later and has_faded(db, old["id"])):
            continue
        if relation is Relation.SUPERSEDES and _may_replace(
            later, earlier, new if later is survivor else later, is_told and later is survivor
        ):
            if supersede(db, earlier["id"], later["id"], now):
                done["inherited"] += 1
            done["superseded"] += 1
            if earlier is survivor:
                break
        elif newly_current and old["state"] == State.CURRENT:
            done["flagged"] += flag_pair(db, later["id"], earlier["id"])
    return done


def _rivals(db: Database, new: sqlite3.Row, similarities: Mapping[str, float]) -> list[sqlite3.Row]:
    common = {name: new[name] for name in ("project", "id", "speaker")} | {
        "types": json.dumps(STATEMENT_TYPES)
    }
    words = topic_words(new["text"])[:24] if new["chars"] <= COMPARED_CHARS else []
    by_words = db.execute(
        f"""SELECT id FROM (SELECT id, seq, text = :text AS same,
        (SELECT count(*) FROM json_each(:words) WHERE instr(lower(text), value)) AS shared
        FROM records WHERE {_OPEN})
        WHERE same OR shared ORDER BY same DESC, shared DESC, seq DESC LIMIT {RIVALS}""",
        common | {"text": new["text"], "words": json.dumps(words)},
    )
    nearest = sorted(similarities, key=similarities.__getitem__, reverse=True)[: RIVALS + 1]
    ids = json.dumps([row[0] for row in by_words] + nearest)
    rivals = db.execute(
        f"SELECT * FROM records WHERE id IN (SELECT value FROM json_each(:ids)) AND +{_OPEN}",
        common | {"ids": ids},
    ).fetchall()
    # Each pair is weighed by the later of the two to be stored.
    earlier = [old for old in rivals if old["seq"] < new["seq"]]
    return sorted(earlier, key=lambda old: (old["state"] != State.CURRENT, -similarities.get(old["id"], 0)))


def _relation(new: sqlite3.Row, old: sqlite3.Row, similarity: float | None, restatement: float) -> Relation:
    ours, theirs = json.loads(new["metadata"]), json.loads(old["metadata"])
    if any(theirs[key] != value for key, value in ours.items() if key in theirs):
        return Relation.UNRELATED  # the caller says that they are about different things
    if max(new["chars"], old["chars"]) > COMPARED_CHARS:
        relation = Relation.RESTATES if new["text"] == old["text"] else Relation.UNRELATED
    else:
        # History may be imported after the present.
        earlier, later = sorted((old, new), key=_order)
        relation = relate(later["text"], earlier["text"], similarity, restatement=restatement)
    loses_something = (
        new["pinned"] or not ours.keys() <= theirs.keys() or (new["expires_at"] and not old["expires_at"])
    )
    return Relation.UNRELATED if relation is Relation.RESTATES and loses_something else relation


def _order(row: sqlite3.Row) -> tuple[float, int]:
    return row["stated_at"], row["seq"]


def _expired(row: sqlite3.Row, when: float) -> bool:
    return bool(row["expires_at"] and row["expires_at"] <= when)


def _may_replace(later: sqlite3.Row, earlier: sqlite3.Row, last_said: sqlite3.Row, is_told: bool) -> bool:
    """The agent's word never overrules the user's, nor a passing arrangement a standing one.

    `last_said` is the statement that makes `later` count now, which may be a restatement of it.
    A pin passes only to a new value that the user saves: its opposite may be a mistake, and is flagged.
    """
    by_agent = Origin.AGENT in (later["origin"], last_said["origin"])
    outranked = by_agent and (earlier["origin"] != Origin.AGENT or earlier["guard"])
    held = earlier["pinned"] and (by_agent or not is_told or takes_back(later["text"], earlier["text"]))
    return not (held or outranked or (later["expires_at"] and not earlier["expires_at"]))


def _merge(db: Database, new: sqlite3.Row, old: sqlite3.Row, now: float) -> None:
    by_user = new["origin"] != Origin.AGENT
    db.execute(
        "INSERT OR IGNORE INTO sources SELECT ?, source, 0, time FROM sources WHERE record = ?",
        (old["id"], new["id"]),
    )
    cause = RESTATED_BY_USER if by_user else "restated by the agent"
    reinforce(
        db,
        old["id"],
        cause,
        new["id"],
        now,
        lasting=new["lasting"] or (by_user and new["state"] == State.CURRENT),
    )
    if (
        not by_user and old["origin"] != Origin.AGENT
    ):  # or the agent would decide which word of the user's is last
        db.execute("UPDATE records SET stated_at = ? WHERE id = ?", (old["stated_at"], old["id"]))
    if _makes_current(db, new, old, now):
        change_state(db, old["id"], State.CURRENT, cause, now)
    if new["origin"] == Origin.SAVED:
        db.execute(
            "UPDATE records SET origin = ?, expires_at = ? WHERE id = ?",
            (Origin.SAVED, new["expires_at"], old["id"]),
        )
    if new["guard"] > old["guard"]:
        db.execute("UPDATE records SET guard = 1 WHERE id = ?", (old["id"],))
        audit(db, old["id"], "made a guard", BY_USER)
    # Only the user decides what a guard stops, and that a standing rule of theirs waits for a trigger.
    if by_user or not (old["guard"] or (old["origin"] != Origin.AGENT and old["triggers"] == "[]")):
        set_triggers(db, old["id"], dict.fromkeys(json.loads(old["triggers"]) + json.loads(new["triggers"])))
    change_state(db, new["id"], State.SUPERSEDED, RESTATES, now, old["id"])
    if new["origin"] == Origin.SAVED:
        index_again(db, old["id"])


def _makes_current(db: Database, new: sqlite3.Row, old: sqlite3.Row, now: float) -> bool:
    if new["origin"] == Origin.SAVED:  # or what was acknowledged would vanish
        return True
    if _expired(old, now):
        return False
    if old["state"] == State.ARCHIVED and not has_faded(db, old["id"]):
        # Only the user's own later word undoes the user's archiving.
        said_since = new["stated_at"] > old["state_at"]
        return bool(said_since and new["origin"] != Origin.AGENT and new["state"] == State.CURRENT)
    # What was too doubtful to keep on one hearing is believed once another session says it too.
    return bool(new["state"] == State.CURRENT or new["session"] != old["session"])
