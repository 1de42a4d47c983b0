"""Which machine keeps the store of a shared Redis. Two would each get a part of the events."""

import socket

from pydantic import BaseModel

from ...config.home import Home
from ...config.membership import StackPart, read_membership, update_membership
from ..protocol import keys
from . import Redis


class Claim(BaseModel):
    """A machine's claim to keep the store.

    Redis forgets it at a restart, and another machine may then be first. The better claim wins it back.
    """

    machine: str
    host: str
    moved_at: float
    store_since: float

    @property
    def rank(self) -> tuple[float, float]:
        """Returns what claims are compared by: the last deliberate move wins, and else the oldest store."""
        return self.moved_at, -self.store_since


def store_claim(connection: Redis) -> Claim | None:
    claim = connection.get(keys.STORE)
    return Claim.model_validate_json(claim) if claim else None


def rival_claim(connection: Redis, home: Home) -> Claim | None:
    """Claims the store for a home that keeps it, or gives it up and returns the better claim of another."""
    known, held = read_membership(home), store_claim(connection)
    if held and held.machine == known.machine:
        return None
    ours = Claim(
        machine=known.machine,
        host=socket.gethostname(),
        moved_at=known.moved_at,
        store_since=known.store_since,
    )
    if held and held.rank >= ours.rank:
        others = [part for part in known.parts if part not in (StackPart.STORE, StackPart.RELAY)]
        update_membership(home, parts=[*others, StackPart.RELAY], store_since=0, moved_at=0)
        return held
    connection.set(keys.STORE, ours.model_dump_json())
    return None
