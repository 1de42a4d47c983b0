"""A saved wording that was folded into a memory still finds it.

The words are joined only in the keyword index, so the store holds no second copy to forget.
"""

from ..model.records import Origin, State
from .database import Database
from .queues import queue_for_index


def saved_wordings(db: Database, record_id: str) -> list[str]:
    """Not those that the memory reversed, nor those that restated it before an edit."""
    rows = db.execute(
        """WITH RECURSIVE folded (id, origin, text) AS (
            SELECT :id, NULL, NULL
            UNION SELECT r.id, r.origin, r.text FROM folded f JOIN records r ON r.replaced_by = f.id
            WHERE r.id NOT IN (SELECT other FROM audit WHERE record = f.id AND action = 'replaced')
            AND NOT EXISTS (SELECT 1 FROM versions WHERE record = f.id AND replaced_at > r.state_at)
        ) SELECT text FROM folded WHERE origin = :saved""",
        {"id": record_id, "saved": Origin.SAVED},
    )
    return [text for (text,) in rows]


def index_again(db: Database, record_id: str | None) -> None:
    """After its restatements changed. It may itself have been folded into another since."""
    query = "SELECT seq, state, replaced_by FROM records WHERE id = ?"
    while record_id and (row := db.execute(query, (record_id,)).fetchone()):
        if row["state"] == State.CURRENT:
            queue_for_index(db, row["seq"], urgent=True)
        record_id = row["replaced_by"]
