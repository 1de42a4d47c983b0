"""The two ways to deploy the stack: whole on this machine, or spread over the machines of a team.

Every command loads this module, so what only a start needs is imported there.
"""

import re
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from urllib.parse import urlsplit

import redis

from ...config.home import Home
from ...config.membership import STORE_STAGES, Role, StackPart, read_membership, role_of, update_membership
from ...config.settings import Settings
from ...shared import bus
from ...shared.bus.claims import rival_claim, store_claim
from ...shared.bus.health import SILENT_SECONDS
from ...shared.model.errors import InvalidInput, Unavailable
from ...shared.protocol import keys
from ...shared.store.database import open_database, transaction
from . import processes
from .launch import Launch, last_launch
from .programs import OLDEST_REDIS, find_redis

Parts = tuple[StackPart, ...]

_THIS_MACHINE = (None, "localhost", "127.0.0.1", "::1")
_ANSWER_SECONDS = 5


class Deployment:
    """The stack of a machine that works alone: all of it runs here, on a private Redis."""

    _name_of_redis = "Redis"

    def __init__(self, home: Home, settings: Settings) -> None:
        self.home, self.settings = home, settings

    @property
    def role(self) -> Role:
        return role_of(self.home, self.settings)

    def join(self, only: Parts | None) -> None:
        """Decides, at `up`, which parts run here from now on."""
        if only:
            raise InvalidInput("`--only` is for a shared Redis. Set AFTERWORD_REDIS_URL first.")

    def parts_to_start(self) -> Parts:
        return self.role.parts

    def refuse_switch_from(self, last: Launch) -> None:
        """Refuses to start unasked, where the last start was on another Redis.

        An agent may not pass the variable on, and what it captures must not go to a second store unnoticed.
        """
        raise Unavailable(
            f"{_lacks_url(last)} Put it in {self.home.settings_file}, "
            "or run `afterword up` to use a private Redis from now on."
        )

    def prepare_start(self, parts: Parts, last: Launch | None) -> None:
        """Migrates the store, and does whatever else must be done while no worker runs."""
        from ...shared.memory.scopes import adopt

        with closing(open_database(self.home.database)) as db, transaction(db):
            if author := self.role.author:
                adopt(db, author)

    @contextmanager
    def replacing_store(self) -> Iterator[bool]:
        """Encloses the restoring of a backup, and yields whether that moves a team's store here."""
        yield False

    def is_up(self) -> bool:
        """Tells whether all that this machine has to start before requests can be sent is running."""
        with suppress(redis.RedisError), closing(bus.connect(self.home, 2)) as connection:
            return bool(processes.supervisor(self.home) and connection.ping())
        return False

    def check_redis(self) -> tuple[str, str]:
        """Checks that Redis can be had, and returns that check's name and detail for `doctor`."""
        return "redis-server", find_redis(self.settings)

    @contextmanager
    def reaching(self) -> Iterator[bus.Redis]:
        """Yields a connection to Redis, and turns its errors into ones that name a remedy."""
        try:
            with closing(bus.connect(self.home, _ANSWER_SECONDS, self.settings.redis_url)) as connection:
                yield connection
        except redis.RedisError as error:
            raise Unavailable(self.why_unreachable(error)) from error

    def why_unreachable(self, error: redis.RedisError) -> str:
        where, cause = self._name_of_redis, str(error).rstrip(".")
        if isinstance(error, redis.AuthenticationError):
            return f"{where} refuses the password. Correct it in `redis_url`."
        if isinstance(error, redis.ResponseError):
            return f"{where} refuses a command ({cause}). Check the user and the database in `redis_url`."
        return f"{where} cannot be reached ({cause}). {self._remedy_for(cause)}"

    def why_not_running(self, error: redis.RedisError) -> str:
        """Returns what `status` says when Redis does not answer."""
        home = self.home
        if (last := last_launch(home)) and last.server:
            return _lacks_url(last)
        if processes.supervisor(home):
            return f"redis does not answer. See {home.logs}."
        if home.start_error.exists():
            return f"The stack is not running. Its last start failed: {home.start_error.read_text()}"
        if home.is_down():
            return "The stack is not running, and hooks only spool until `afterword up`."
        return "The stack is not running. It starts on demand, or with `afterword up`."

    def _remedy_for(self, cause: str) -> str:
        return "Try again, or see `afterword status`."


class TeamDeployment(Deployment):
    """This machine's share of a team's stack. The Redis is shared, and not this machine's to start."""

    def __init__(self, home: Home, settings: Settings) -> None:
        super().__init__(home, settings)
        self._server = str(self.role.server)
        self._name_of_redis = f"The Redis at {self._server}"

    def join(self, only: Parts | None) -> None:
        """Records the parts that run here. Naming the store takes it from a machine that has stopped it."""
        with self.reaching() as connection:
            self._refuse_old_server(connection)
            claim = store_claim(connection)
        if only and StackPart.STORE in only and claim and claim.machine != self.role.machine:
            self._refuse_while_store_runs()
            update_membership(self.home, moved_at=time.time())
        self._record(only or self.parts_to_start(may_claim=True))

    def parts_to_start(self, *, may_claim: bool = False) -> Parts:
        """Returns the recorded parts, or else decides on them.

        Unasked, a machine keeps the store only for a Redis on itself: a team's must not land on a laptop.
        """
        known = read_membership(self.home)
        if known.server == self._server and known.parts:
            if StackPart.STORE in known.parts:
                with suppress(Unavailable), self.reaching() as connection:
                    rival_claim(connection, self.home)  # it may have been moved since
            return self.role.parts
        with self.reaching() as connection:
            claim = store_claim(connection)
        if claim and claim.machine != known.machine:
            self._record((StackPart.RELAY,))
        elif claim or may_claim or urlsplit(self._server).hostname in _THIS_MACHINE:
            return tuple(StackPart)
        return (StackPart.RELAY,)

    def refuse_switch_from(self, last: Launch) -> None:
        if processes.supervisor(self.home):
            raise Unavailable(
                f"The running stack does not use {self._server}. `afterword up` moves it there."
            )

    def prepare_start(self, parts: Parts, last: Launch | None) -> None:
        from ...producers.delivery.carried_pauses import queue_pauses
        from ...producers.delivery.team_projects import TeamProjects
        from ...shared.store.transcripts import leave_to_relay

        if StackPart.STORE in parts:
            self._record(parts)
            super().prepare_start(parts, last)
            with closing(open_database(self.home.database)) as db, transaction(db):
                leave_to_relay(db)
        elif StackPart.RELAY in parts and last and not last.server and self.home.database.exists():
            queue_pauses(self.home)  # the relay must not bring the team what the earlier store kept out
            with suppress(Unavailable), self.reaching() as connection:  # or else the relay does it later
                team = TeamProjects(self.home, self.role)
                team.refresh(connection)
                team.note_own_projects()

    def is_up(self) -> bool:
        return bool(processes.supervisor(self.home))

    def check_redis(self) -> tuple[str, str]:
        with self.reaching() as connection:
            connection.ping()
        return "redis", f"{self._server} answers"

    def why_not_running(self, error: redis.RedisError) -> str:
        return f"{self.why_unreachable(error)} Hooks spool meanwhile."

    @contextmanager
    def replacing_store(self) -> Iterator[bool]:
        if moves := not self.role.keeps_store:
            self._refuse_while_store_runs()
        yield moves
        if moves:
            self._record((StackPart.STORE, *self.role.parts), moved_at=time.time())

    def _refuse_while_store_runs(self) -> None:
        """Fails if another machine runs the store. One that has just stopped looks alive for some seconds."""
        until = time.monotonic() + SILENT_SECONDS + 1
        with self.reaching() as connection:
            while (left := connection.pttl(keys.ALIVE)) > 0 and (claim := store_claim(connection)):
                if time.monotonic() + left / 1000 > until:
                    raise InvalidInput(
                        f"The store of {self._server} is kept on {claim.host}, and runs. Join it with "
                        "`afterword up --only relay`. To move it here, run `afterword down` there first."
                    )
                time.sleep(0.2)

    def _record(self, parts: Parts, **more: float) -> None:
        update_membership(self.home, server=self._server, parts=parts, **more)

    def _remedy_for(self, cause: str) -> str:
        if "CERTIFICATE" in cause:
            return "Name the authority that signed its certificate in `redis_url`, with ?ssl_ca_certs=FILE."
        return "Check the network and `redis_url`; a server with TLS needs rediss://."

    def _refuse_old_server(self, connection: bus.Redis) -> None:
        with suppress(redis.exceptions.NoPermissionError):
            version = str(connection.info("server")["redis_version"])
            if tuple(map(int, version.split(".")[:2])) < OLDEST_REDIS:
                raise Unavailable(f"{self._server} runs Redis {version}. Afterword needs 7.0 or later.")


def deployment_of(home: Home, settings: Settings) -> Deployment:
    return (TeamDeployment if role_of(home, settings).in_team else Deployment)(home, settings)


def parts_named(names: list[str]) -> Parts:
    """Returns the parts that `--only` names. The store may also be given as all of its stages."""
    words = {word for name in names for word in re.split(r"[\s,]+", name.lower()) if word}
    if words >= set(STORE_STAGES):
        words = words - set(STORE_STAGES) | {StackPart.STORE}
    if not words or not words <= set(StackPart):
        raise InvalidInput(
            f"`--only` takes any of: {', '.join(StackPart)}. The stages {', '.join(STORE_STAGES)} share the "
            "store's files, so they run together, as `store`."
        )
    return tuple(part for part in StackPart if part in words)


def _lacks_url(last: Launch) -> str:
    return f"This home uses the Redis at {last.server}, but this process has no `redis_url`."
