"""Each author's pauses, posted in a shared Redis, so that a relay need not send what the store would drop."""

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from ...shared.bus import Redis
from ...shared.model.errors import Unavailable
from ...shared.protocol import keys
from ...shared.store.database import Database
from ...shared.store.pauses import all_pauses

_POSTED = ""  # a field that is always there, unless Redis was restarted since


@dataclass(frozen=True)
class Pauses:
    """One author's pauses, as the store last posted them."""

    posted: list[dict[str, Any]]

    def at(self, time: float, project: str | None) -> set[str]:
        """Returns what is switched off then, in that project. The store, which knows more, decides again."""
        return {
            pause["what"]
            for pause in self.posted
            if pause["since"] <= time < (pause["until"] or float("inf"))
            and (not pause["location"] or pause["location"]["name"] == project)
        }


def post_pauses(connection: Redis, db: Database) -> None:
    by_author: defaultdict[str, list[dict[str, Any]]] = defaultdict(list, {_POSTED: []})
    for pause in all_pauses(db):
        by_author[pause["author"] or _POSTED].append(pause)
    connection.hset(keys.PAUSES, mapping={author: json.dumps(own) for author, own in by_author.items()})


def pauses_of(connection: Redis, author: str) -> Pauses:
    posted, own = connection.hmget(keys.PAUSES, _POSTED, author)
    if not posted:
        raise Unavailable("The store has not said yet what is paused.")
    return Pauses(json.loads(own or "[]"))
