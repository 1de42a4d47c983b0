"""Taking back what was learned from a prompt that the transcript has since shown to be a machine's.

That happens if a scheduled run falls between a prompt's hook and the end of its turn.
"""

from dataclasses import replace

from ..memory.forgetting.cascade import Cascade
from ..model.records import Origin
from ..store.database import Database
from ..store.forgetting.finding import memories_derived_from
from ..store.records import get_stored
from ..store.sessions import Session, set_episode
from ..store.sources import sources_of


def withdraw_misattributed(db: Database, session: Session, automated: list[str]) -> Session:
    """Removes what quotes these turns as a person's, unless one has backed it. Returns the session after."""
    derived = (memories_derived_from(db, turn).items() for turn in automated)
    memories = [get_stored(db, memory) for each in derived for memory, founding in each if founding]
    wrong = [
        each.id for each in memories if each.origin == Origin.STATED and not (each.lasting or each.pinned)
    ]
    # Wholesale, since a person may yet say the same.
    Cascade(db=db, purge=False, wholesale=True).run(wrong)
    if not session.episode or set(automated).isdisjoint(sources_of(db, session.episode)):
        return session
    Cascade(db=db, purge=False, wholesale=True).run([session.episode])
    set_episode(db, session.id, None)
    return replace(session, episode=None)
