"""Learning from one session: only what is new in it is judged, and its episode is brought up to date."""

from collections.abc import Sequence

from ..learning.episodes import episode_of, is_outdated
from ..memory.forgetting.quotations import cut_arrivals
from ..model import identity
from ..model.events import AUTOMATED
from ..model.records import Kind, Record
from ..store.database import transaction
from ..store.records import (
    count_stored,
    find_stored,
    get_record,
    insert_record,
    observations_of,
    reword_record,
)
from ..store.sessions import Session, mark_learned, session_with_id, set_episode
from ..store.sources import add_sources, clear_sources
from ..store.stretches import mark_undivided
from . import procedures
from .changes_of_mind import follow_changes
from .context import Consolidation
from .feedback import rate_served
from .fixing import learn_fixes
from .generalising import generalise
from .misattributed import withdraw_misattributed
from .statements import StatementLearner

EPISODE = "session"  # an episode's type
EPISODE_IMPORTANCE = 0.7


def learn_from(run: Consolidation, learner: StatementLearner, session_id: int) -> None:
    db = run.db
    with transaction(db, write=False):
        session, by_seq = session_with_id(db, session_id), observations_of(db, session_id)
    if not session:
        return  # a merge of projects has joined it to its twin since the run began
    records = list(by_seq.values())
    new = {record.id for seq, record in by_seq.items() if seq > session.learned_to}

    if automated := [each.id for each in records if each.id in new and AUTOMATED in each.metadata]:
        with transaction(db):
            session = withdraw_misattributed(db, session, automated)
    learner.learn(session.project.id, session_id, records, new)
    follow_changes(run, session.project.id, records, new)
    generalise(run, session.project.id, records, new)
    while learner.weigh_saved():  # what those made current, or moved
        pass
    fixes = learn_fixes(run, session.project.id, records, new)
    with transaction(db):
        if count_stored(db, by_seq) < len(by_seq):
            return  # something was forgotten meanwhile; the next run sees the session without it
        if cut := cut_arrivals(db, list(new)):
            records = [get_record(db, each.id) if each.id in cut else each for each in records]
        procedures.count_habits(run, session.project.id, session_id, records, fixes)
        _write_episode(run, session, records)
        rate_served(run, session_id, records, fixes)
        mark_undivided(db, session_id)
        mark_learned(db, session_id, changes=session.unlearned, up_to=max(by_seq, default=0))
    run.done["sessions"] += 1


def _write_episode(run: Consolidation, session: Session, records: Sequence[Record]) -> None:
    db = run.db
    if not (episode := episode_of(records)):
        return
    content = {
        "title": episode.title,
        "text": episode.text,
        "files": episode.files,
        "outcome": episode.outcome,
    }
    ended = records[-1].time.timestamp()
    if not (record_id := session.episode):
        record_id = identity.record_id("episode", records[0].project, session.agent, session.name)
        place = {"project": session.project.id, "session": session.id, "time": ended}
        nature = {"kind": Kind.EPISODE, "type": EPISODE, "importance": EPISODE_IMPORTANCE}
        insert_record(db, urgent=True, id=record_id, **place | nature | content)
        set_episode(db, session.id, record_id)
    # One that the user forgot or edited stays so.
    elif (
        (stored := find_stored(db, record_id))
        and not stored.lasting
        and is_outdated(stored.text, episode, later_by=ended - stored.time)
    ):
        reword_record(db, record_id, urgent=True, time=ended, **content)
        clear_sources(db, record_id)
    else:
        return
    add_sources(db, record_id, episode.sources, founding=True)
    run.done["episodes"] += 1
