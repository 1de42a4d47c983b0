"""Which machine keeps the store of a shared Redis. Two would each get a part of the events."""

import json
import socket
from dataclasses import dataclass

from ...config.home import Home
from ...config.membership import Part, membership, parts_of, record
from ...config.settings import Settings
from ..protocol import keys
from . import Redis


@dataclass(frozen=True, kw_only=True)
class Claim:
    """Redis forgets it at a restart, and another machine may then be first. The better one wins it back."""

    machine: str
    host: str
    moved_at: float
    store_since: float

    @property
    def rank(self) -> tuple[float, float]:
        """The store that was last moved on purpose, and else the oldest."""
        return self.moved_at, -self.store_since


def store_claim(connection: Redis) -> Claim | None:
    claim = connection.get(keys.STORE)
    return Claim(**json.loads(claim)) if claim else None


def rival_claim(connection: Redis, home: Home, settings: Settings) -> Claim | None:
    """For a home that keeps the store. It claims it or, if another has the better right, gives it up."""
    known, held = membership(home, settings), store_claim(connection)
    if held and held.machine == known.machine:
        return None
    ours = Claim(
        machine=known.machine,
        host=socket.gethostname(),
        moved_at=known.moved_at,
        store_since=known.store_since,
    )
    if held and held.rank >= ours.rank:
        others = [part for part in parts_of(home, settings) if part not in (Part.STORE, Part.RELAY)]
        record(home, settings, parts=[*others, Part.RELAY], store_since=0, moved_at=0)
        return held
    connection.set(keys.STORE, json.dumps(vars(ours)))
    return None
