"""Whether this home is in a team, and which parts of the stack it runs. `role_of` decides that."""

import getpass
import secrets
import socket
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from ..shared.model.errors import InvalidInput
from ..shared.model.stages import Stage
from .home import Home, write_private
from .settings import Settings


class StackPart(StrEnum):
    """A part of the stack that a machine can run by itself."""

    STORE = "store"
    SCRUB = "scrub"
    EMBED = "embed"
    RELAY = "relay"


STORE_STAGES = (Stage.INTAKE, Stage.DEDUP, Stage.INDEX, Stage.CONSOLIDATE, Stage.QUERY)


@dataclass(frozen=True, kw_only=True)
class Role:
    """What this machine is and does. With the defaults it works alone, on a private Redis."""

    server: str | None = None  # the address of the team's Redis
    parts: tuple[StackPart, ...] = (StackPart.STORE, StackPart.SCRUB, StackPart.EMBED)  # those that run here
    machine: str = ""
    author: str | None = None  # None for a store that has never been shared

    @property
    def in_team(self) -> bool:
        """Tells whether Redis is shared, so that nothing may be sent to it unscrubbed."""
        return self.server is not None

    @property
    def keeps_store(self) -> bool:
        return StackPart.STORE in self.parts

    @property
    def runs_relay(self) -> bool:
        return StackPart.RELAY in self.parts


class Membership(BaseModel):
    """What a home remembers of its place in a team. It holds no credentials."""

    machine: str = ""  # random, since host names change and repeat
    author: str | None = None  # kept, so that every process of this home agrees
    server: str | None = None  # the one that `parts` is for
    parts: tuple[StackPart, ...] = ()  # empty until it is decided
    store_since: float = 0
    moved_at: float = 0  # when the store was moved here


def role_of(home: Home, settings: Settings) -> Role:
    """Returns this machine's role now. In a team it changes when the store moves."""
    known = read_membership(home)
    if not (server := settings.server):
        was_shared = StackPart.STORE in known.parts
        return Role(machine=known.machine, author=settings.author or (known.author if was_shared else None))
    if not known.machine:
        known = _begin_membership(home)
    parts = known.parts if known.server == server and known.parts else (StackPart.RELAY,)
    return Role(server=server, parts=parts, machine=known.machine, author=settings.author or known.author)


def leaves_a_store_behind(home: Home, role: Role) -> bool:
    """Tells whether the home still has a store from before it joined a team whose store is elsewhere."""
    return not role.keeps_store and home.database.exists()


def read_membership(home: Home) -> Membership:
    try:
        return Membership.model_validate_json(home.membership.read_bytes())
    except FileNotFoundError:
        return Membership()
    except ValidationError:
        raise InvalidInput(f"{home.membership} is damaged. Delete it, and run `afterword up`.") from None


def update_membership(home: Home, **changes: object) -> None:
    with _lock(home):
        changed = Membership.model_validate(dict(read_membership(home)) | changes)
        if StackPart.STORE in changed.parts and not changed.store_since:
            changed.store_since = time.time()
        write_private(home.membership, changed.model_dump_json(indent=2))


def _begin_membership(home: Home) -> Membership:
    """Names this machine and its author, unless another process has just done so."""
    home.create()
    with _lock(home):
        if not home.membership.exists():
            first = Membership(machine=secrets.token_hex(6), author=_usual_author())
            write_private(home.membership, first.model_dump_json(indent=2))
    return read_membership(home)


def _usual_author() -> str:
    with suppress(OSError):
        asked = subprocess.run(["git", "config", "--global", "user.email"], capture_output=True, text=True)
        if email := asked.stdout.strip().lower():
            return email
    user = "user"
    with suppress(KeyError, OSError):  # a container's user may have no name
        user = getpass.getuser()
    return f"{user}@{socket.gethostname()}".lower()


def _lock(home: Home) -> FileLock:
    return FileLock(home.run / "membership.lock", mode=0o600)
