"""Deciding which parts of a shared stack run on this machine."""

import re
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import redis

from ..config.home import Home
from ..config.membership import STORE_STAGES, Part, membership, parts_of, record
from ..config.settings import Settings
from ..shared import bus, keys
from ..shared.errors import InvalidInput, Unavailable
from ..shared.health import StoreClaim, store_claim
from .programs import OLDEST_REDIS

_THIS_MACHINE = (None, "localhost", "127.0.0.1", "::1")
_ANSWER_SECONDS = 5


def parts_named(names: list[str]) -> list[str]:
    """From `--only`, where the store may also be given as all of its stages."""
    words = {word for name in names for word in re.split(r"[\s,]+", name.lower()) if word}
    if words >= set(STORE_STAGES):
        words = words - set(STORE_STAGES) | {Part.STORE}
    if not words or not words <= set(Part):
        raise InvalidInput(
            f"`--only` takes any of: {', '.join(Part)}. The stages {', '.join(STORE_STAGES)} share the "
            "store's files, so they run together, as `store`."
        )
    return [part.value for part in Part if part in words]


def join(home: Home, settings: Settings, only: list[str] | None) -> None:
    """At `up`. Naming the store takes it over from a machine that no longer runs it."""
    if not settings.server:
        if only:
            raise InvalidInput(
                "`--only` runs a part of a stack on a shared Redis. Set AFTERWORD_REDIS_URL first."
            )
        return
    parts, machine = only or usual_parts(home, settings, may_claim=True), membership(home, settings).machine
    with reaching(home, settings) as connection:
        _refuse_old_server(connection, settings)
        if Part.STORE in parts and (claim := store_claim(connection)) and claim.machine != machine:
            if connection.exists(keys.ALIVE) or not only:
                raise InvalidInput(
                    f"The store of {settings.server} is kept on {claim.host}. "
                    "Join it with `afterword up --only relay`. "
                    "To move the store here, stop it there, and name `store` in `--only`."
                )
            connection.set(keys.STORE, StoreClaim(machine=machine, host=socket.gethostname()).to_wire())
    record(home, settings, server=settings.server, parts=parts)


def usual_parts(home: Home, settings: Settings, *, may_claim: bool = False) -> list[str]:
    """Unasked, it keeps the store only for a Redis on this machine: a team's must not land on a laptop."""
    known = membership(home, settings)
    if not settings.server or (known.server == settings.server and known.parts):
        return parts_of(home, settings)
    with reaching(home, settings) as connection:
        claim = store_claim(connection)
    if claim and claim.machine != known.machine:
        record(home, settings, server=settings.server, parts=[Part.RELAY])
    elif claim or may_claim or urlsplit(settings.server).hostname in _THIS_MACHINE:
        return list(Part)
    return [Part.RELAY]


@contextmanager
def reaching(home: Home, settings: Settings) -> Iterator[bus.Redis]:
    try:
        with closing(bus.connect(home, _ANSWER_SECONDS, settings.redis_url)) as connection:
            yield connection
    except redis.RedisError as error:
        raise Unavailable(why_unreachable(settings, error)) from error


def why_unreachable(settings: Settings, error: redis.RedisError) -> str:
    if isinstance(error, redis.AuthenticationError):
        return f"The Redis at {settings.server} refuses the password. Correct it in `redis_url`."
    remedy = "Check the network and `redis_url`; a server with TLS needs rediss://."
    if "CERTIFICATE" in str(error):
        remedy = "Name the authority that signed its certificate in `redis_url`, with ?ssl_ca_certs=FILE."
    return f"The Redis at {settings.server} cannot be reached ({str(error).rstrip('.')}). {remedy}"


def _refuse_old_server(connection: bus.Redis, settings: Settings) -> None:
    version = str(connection.info("server")["redis_version"])
    if tuple(map(int, version.split(".")[:2])) < OLDEST_REDIS:
        raise Unavailable(f"{settings.server} runs Redis {version}. Afterword needs 7.0 or later, or Valkey.")
