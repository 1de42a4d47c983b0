"""This home's place among the machines that share a Redis. It holds no credentials."""

import getpass
import json
import secrets
import socket
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from filelock import FileLock

from ..shared.model.errors import InvalidInput
from ..shared.model.stages import Stage
from .home import Home, write_private
from .settings import Settings


class Part(StrEnum):
    STORE = "store"
    SCRUB = "scrub"
    EMBED = "embed"
    RELAY = "relay"


STORE_STAGES = (Stage.INTAKE, Stage.DEDUP, Stage.INDEX, Stage.CONSOLIDATE, Stage.QUERY)


@dataclass(frozen=True, kw_only=True)
class Membership:
    machine: str = ""  # random, since host names change and repeat
    author: str | None = None  # kept, so that every process of this home agrees
    server: str | None = None  # that `parts` is for
    parts: list[str] = field(default_factory=list)  # empty until it is decided
    store_since: float = 0
    moved_at: float = 0  # when the store was moved here


def membership(home: Home, settings: Settings) -> Membership:
    """Begins at the first use of a shared Redis."""
    if settings.redis_url and not home.membership.exists():
        home.create()
        with _lock(home):
            if not home.membership.exists():
                _write(home, Membership(machine=secrets.token_hex(6), author=_usual_author()))
    return _read(home)


def record(home: Home, settings: Settings, **changes: Any) -> None:
    changed = replace(membership(home, settings), **changes)
    if Part.STORE in changed.parts and not changed.store_since:
        changed = replace(changed, store_since=time.time())
    with _lock(home):
        _write(home, changed)


def parts_of(home: Home, settings: Settings) -> list[str]:
    """What runs on this machine."""
    if not settings.server:
        return [Part.STORE, Part.SCRUB, Part.EMBED]
    known = membership(home, settings)
    return known.parts if known.server == settings.server and known.parts else [Part.RELAY]


def keeps_store(home: Home, settings: Settings) -> bool:
    return Part.STORE in parts_of(home, settings)


def author_of(home: Home, settings: Settings) -> str | None:
    """None for a store that has never been shared."""
    known = membership(home, settings)
    return settings.author or (known.author if settings.server or Part.STORE in known.parts else None)


def _usual_author() -> str:
    with suppress(OSError):
        asked = subprocess.run(["git", "config", "--global", "user.email"], capture_output=True, text=True)
        if email := asked.stdout.strip().lower():
            return email
    user = "user"
    with suppress(KeyError, OSError):  # a container's user may have no name
        user = getpass.getuser()
    return f"{user}@{socket.gethostname()}".lower()


def _read(home: Home) -> Membership:
    try:
        return Membership(**json.loads(home.membership.read_bytes()))
    except FileNotFoundError:
        return Membership()
    except (ValueError, TypeError):
        raise InvalidInput(f"{home.membership} is damaged. Delete it, and run `afterword up`.") from None


def _write(home: Home, known: Membership) -> None:
    write_private(home.membership, json.dumps(vars(known), indent=2))


def _lock(home: Home) -> FileLock:
    return FileLock(home.run / "membership.lock", mode=0o600)
