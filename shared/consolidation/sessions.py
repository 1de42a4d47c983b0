"""Learning from one session: only what is new in it is judged, and its episode is brought up to date."""

import json
import sqlite3
from collections.abc import Sequence

from ..learning.episodes import episode_of
from ..memory.forgetting.quotations import cut_arrivals
from ..model import identity
from ..model.records import Kind, Record
from ..store import memories
from ..store.database import scalar, transaction
from ..store.records import get_record, insert_record, observations_of, reword_record
from . import procedures
from .context import Run
from .feedback import rate_served
from .statements import StatementLearner

EPISODE = "session"  # an episode's type
EPISODE_IMPORTANCE = 0.7


def learn_from(run: Run, learner: StatementLearner, session_id: int) -> None:
    db = run.db
    with transaction(db, write=False):
        session = db.execute("SELECT * FROM sessions WHERE id = ?", (session_id,)).fetchone()
        by_seq = observations_of(db, session_id)
    records = list(by_seq.values())
    new = {record.id for seq, record in by_seq.items() if seq > session["learned_to"]}

    learner.learn(session["project"], records, new)
    procedures.learn_fixes(run, session["project"], records, new)
    with transaction(db):
        unchanged = "SELECT count(*) FROM records WHERE seq IN (SELECT value FROM json_each(?))"
        if scalar(db, unchanged, json.dumps(list(by_seq))) < len(by_seq):
            return  # something was forgotten meanwhile; the next run sees the session without it
        if cut := cut_arrivals(db, list(new)):
            records = [get_record(db, each.id) if each.id in cut else each for each in records]
        procedures.count_habits(run, session["project"], session_id, records)
        _write_episode(run, session, records)
        rate_served(run, session_id, records)
        db.execute(
            "UPDATE sessions SET unlearned = unlearned - ?, learned_to = ? WHERE id = ?",
            (session["unlearned"], max(by_seq, default=0), session_id),
        )
    run.done["sessions"] += 1


def _write_episode(run: Run, session: sqlite3.Row, records: Sequence[Record]) -> None:
    db = run.db
    if not (episode := episode_of(records)):
        return
    content = {
        "title": episode.title,
        "text": episode.text,
        "files": episode.files,
        "outcome": episode.outcome,
    }
    if not (record_id := session["episode"]):
        record_id = identity.record_id("episode", records[0].project, session["agent"], session["name"])
        place = {
            "project": session["project"],
            "session": session["id"],
            "time": records[-1].time.timestamp(),
        }
        nature = {"kind": Kind.EPISODE, "type": EPISODE, "importance": EPISODE_IMPORTANCE}
        insert_record(db, urgent=True, id=record_id, **place | nature | content)
        db.execute("UPDATE sessions SET episode = ? WHERE id = ?", (record_id, session["id"]))
    # One that the user forgot or edited stays so.
    elif scalar(
        db, "SELECT count(*) FROM records WHERE id = ? AND NOT lasting AND text != ?", record_id, episode.text
    ):
        reword_record(db, record_id, urgent=True, time=records[-1].time.timestamp(), **content)
        db.execute("DELETE FROM sources WHERE record = ?", (record_id,))
    else:
        return
    memories.add_sources(db, record_id, episode.sources, founding=True)
    run.done["episodes"] += 1
