"""Deciding which parts of a shared stack run on this machine."""

import re
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from urllib.parse import urlsplit

import redis

from ...config.home import Home
from ...config.membership import STORE_STAGES, Part, keeps_store, membership, parts_of, record
from ...config.settings import Settings
from ...producers.delivery.carried_pauses import queue_pauses
from ...producers.delivery.team_projects import TeamProjects
from ...shared import bus
from ...shared.bus.claims import rival_claim, store_claim
from ...shared.bus.health import SILENT_SECONDS
from ...shared.model.errors import InvalidInput, Unavailable
from ...shared.protocol import keys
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
            raise InvalidInput("`--only` is for a shared Redis. Set AFTERWORD_REDIS_URL first.")
        return
    with reaching(home, settings) as connection:
        _refuse_old_server(connection, settings)
        claim = store_claim(connection)
    if only and Part.STORE in only and claim and claim.machine != membership(home, settings).machine:
        refuse_while_store_runs(home, settings)
        record(home, settings, moved_at=time.time())
    record(home, settings, server=settings.server, parts=only or usual_parts(home, settings, may_claim=True))


def take_over_store(home: Home, settings: Settings) -> None:
    """Once a backup of it has been restored here."""
    parts = [Part.STORE, *parts_of(home, settings)]
    record(home, settings, server=settings.server, parts=parts, moved_at=time.time())


def refuse_while_store_runs(home: Home, settings: Settings) -> None:
    """One that has just been stopped looks alive for a few seconds more."""
    until = time.monotonic() + SILENT_SECONDS + 1
    with reaching(home, settings) as connection:
        while (left := connection.pttl(keys.ALIVE)) > 0 and (claim := store_claim(connection)):
            if time.monotonic() + left / 1000 > until:
                raise InvalidInput(
                    f"The store of {settings.server} is kept on {claim.host}, and runs. Join it with "
                    "`afterword up --only relay`. To move it here, run `afterword down` there first."
                )
            time.sleep(0.2)


def usual_parts(home: Home, settings: Settings, *, may_claim: bool = False) -> list[str]:
    """Unasked, it keeps the store only for a Redis on this machine: a team's must not land on a laptop."""
    known = membership(home, settings)
    if not settings.server:
        return parts_of(home, settings)
    if known.server == settings.server and known.parts:
        if Part.STORE in known.parts:
            with suppress(Unavailable), reaching(home, settings) as connection:
                rival_claim(connection, home, settings)  # it may have been moved since
        return parts_of(home, settings)
    with reaching(home, settings) as connection:
        claim = store_claim(connection)
    if claim and claim.machine != known.machine:
        record(home, settings, server=settings.server, parts=[Part.RELAY])
    elif claim or may_claim or urlsplit(settings.server).hostname in _THIS_MACHINE:
        return list(Part)
    return [Part.RELAY]


def leaves_a_store_behind(home: Home, settings: Settings) -> bool:
    return not keeps_store(home, settings) and home.database.exists()


def carry_pauses(home: Home, settings: Settings) -> None:
    """Prepares to join: the relay must not bring the team what the store that is left behind kept out."""
    queue_pauses(home)
    with suppress(Unavailable), reaching(home, settings) as connection:  # or else the relay does it later
        team = TeamProjects(home, settings)
        team.refresh(connection)
        team.note_own_projects()


@contextmanager
def reaching(home: Home, settings: Settings) -> Iterator[bus.Redis]:
    try:
        with closing(bus.connect(home, _ANSWER_SECONDS, settings.redis_url)) as connection:
            yield connection
    except redis.RedisError as error:
        raise Unavailable(why_unreachable(settings, error)) from error


def why_unreachable(settings: Settings, error: redis.RedisError) -> str:
    where, cause = f"The Redis at {settings.server}" if settings.server else "Redis", str(error).rstrip(".")
    if isinstance(error, redis.AuthenticationError):
        return f"{where} refuses the password. Correct it in `redis_url`."
    if isinstance(error, redis.ResponseError):
        return f"{where} refuses a command ({cause}). Check the user and the database in `redis_url`."
    remedy = "Check the network and `redis_url`; a server with TLS needs rediss://."
    if not settings.server:
        remedy = "Try again, or see `afterword status`."
    elif "CERTIFICATE" in cause:
        remedy = "Name the authority that signed its certificate in `redis_url`, with ?ssl_ca_certs=FILE."
    return f"{where} cannot be reached ({cause}). {remedy}"


def _refuse_old_server(connection: bus.Redis, settings: Settings) -> None:
    with suppress(redis.exceptions.NoPermissionError):
        version = str(connection.info("server")["redis_version"])
        if tuple(map(int, version.split(".")[:2])) < OLDEST_REDIS:
            raise Unavailable(f"{settings.server} runs Redis {version}. Afterword needs 7.0 or later.")
