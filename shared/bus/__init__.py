"""Connecting to Redis, and request and reply over its streams."""

import hashlib
import json
import math
import os
import stat
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import redis
from pydantic import SecretStr

from ...config.home import Home
from ..model import limits
from ..model.errors import AfterwordError, Unavailable
from ..protocol import keys
from ..protocol.envelope import Envelope
from ..protocol.messages import Read, Result
from ..protocol.replies import raise_if_failure, result_in

# redis-py types each reply as a union over its protocols and its async client.
Redis = Any
Entry = tuple[str, dict[str, bytes]]

REPLY_SECONDS = 120
SIGNAL_SECONDS = 5
CONNECT_SECONDS = 3
_SOCKET_PATH_BYTES = 100


def connect(home: Home, timeout: float, url: SecretStr | None = None) -> Redis:
    """Returns a connection to the Redis at `url`, or else to the home's private one.

    `timeout` must exceed the longest blocking read. Nothing is retried, so nothing is sent twice.
    """
    return redis.Redis.from_url(url_of(home, url), socket_timeout=timeout, protocol=2)


def url_of(home: Home, shared: SecretStr | None) -> str:
    if not shared:
        return f"unix://{quote(str(short_path(home.socket)))}"
    url = shared.get_secret_value()
    return f"{url}{'&' if '?' in url else '?'}socket_connect_timeout={CONNECT_SECONDS}"


def clock_offset(connection: Redis) -> float:
    """Returns the seconds that Redis's clock is ahead of this machine's."""
    if connection.connection_pool.connection_class is redis.UnixDomainSocketConnection:
        return 0
    seconds, microseconds = connection.time()
    return float(seconds + microseconds / 1e6 - time.time())


def send(connection: Redis, envelope: Envelope[object], seconds: float) -> str:
    """Sends a request, which is dropped unless it is taken up in time. Returns the key of its reply."""
    delivery, deadline = uuid.uuid4().hex, time.time() + clock_offset(connection) + seconds
    _append(connection, envelope, keys.awaited(delivery, deadline))
    return keys.reply(delivery)


def post(connection: Redis, envelope: Envelope[object]) -> None:
    """Sends a write that is made however late, and that nobody waits for."""
    _append(connection, envelope, {"delivery": envelope.key, "deadline": math.inf})


def _append(connection: Redis, envelope: Envelope[object], fields: dict[str, object]) -> None:
    # A question may be dropped when too many wait, and a write never.
    most = limits.WAITING_REQUESTS if isinstance(envelope.request, Read) else None
    connection.xadd(envelope.stream, fields | envelope.to_entry(), maxlen=most)


def ask(connection: Redis, envelope: Envelope[Result], seconds: float) -> Result:
    """Sends a request, and returns its reply."""
    if not (reply := await_reply(connection, send(connection, envelope, seconds), seconds)):
        raise Unavailable(f"No reply came within {seconds:g} s. See `afterword status`.")
    return result_in(reply, envelope.request)


def refuse_if_full(connection: Redis) -> None:
    """Raises Unavailable if the events stream holds too many entries or bytes to take another."""
    pipeline = connection.pipeline(transaction=False).xlen(keys.EVENTS).info("memory")
    waiting, memory = pipeline.execute(raise_on_error=False)  # a hosted Redis may refuse to tell its memory
    if isinstance(waiting, Exception):
        raise waiting
    size = 0
    # Redis knows its own size at once. The stream's takes a walk, since a sample can be far off.
    if isinstance(memory, Exception) or memory.get("used_memory", math.inf) >= limits.WAITING_BYTES:
        with suppress(redis.ResponseError):
            size = connection.memory_usage(keys.EVENTS, samples=0) or 0
    if waiting >= limits.WAITING_EVENTS or size >= limits.WAITING_BYTES:
        raise Unavailable(
            f"The pipeline is full: it takes {limits.WAITING_EVENTS:,} waiting events, or "
            f"{limits.WAITING_BYTES // 2**20} MiB. `afterword status` names the stage that is behind."
        )


def ensure_group(connection: Redis, stream: str) -> None:
    try:
        connection.xgroup_create(stream, keys.GROUP, id="0", mkstream=True)
    except redis.ResponseError as error:
        if "BUSYGROUP" not in str(error):
            raise


def entries(raw: list[Any]) -> list[Entry]:
    return [(key.decode(), {name.decode(): value for name, value in fields.items()}) for key, fields in raw]


def waiting_events(connection: Redis) -> Iterator[list[Entry]]:
    """Yields all that is on the events stream, a hundred entries at a time."""
    after = "-"
    while page := entries(connection.xrange(keys.EVENTS, after, count=100)):
        after = f"({page[-1][0]}"
        yield page


def of_form(form: keys.Form, found: list[Entry]) -> list[dict[str, bytes]]:
    """Returns the fields of the entries that have this form."""
    return [fields for _, fields in found if fields.get("form") == form.encode()]


def entry_time(entry_id: str | bytes) -> float:
    return int(os.fsdecode(entry_id).partition("-")[0]) / 1000


def answer(connection: Redis, reply_key: str, reply: str) -> None:
    pipeline = connection.pipeline(transaction=False)
    pipeline.xadd(reply_key, {"json": reply})
    pipeline.expire(reply_key, REPLY_SECONDS)
    pipeline.execute()


def signal(connection: Redis, streams: Iterable[str]) -> None:
    """Wakes whoever waits on one of these streams, now or within a few seconds."""
    pipeline = connection.pipeline(transaction=False)
    for stream in streams:
        pipeline.xadd(stream, {"": ""}).expire(stream, SIGNAL_SECONDS)
    pipeline.execute()


def await_reply(connection: Redis, reply_key: str, seconds: float) -> dict[str, Any] | None:
    """Returns the reply, or None if none came in time. Raises the error that it reports."""
    if not (streams := connection.xread({reply_key: 0}, count=1, block=max(1, int(seconds * 1000)))):
        return None
    connection.unlink(reply_key)
    reply: dict[str, Any] = json.loads(streams[0][1][0][1][b"json"])
    raise_if_failure(reply)
    return reply


def short_path(socket: Path) -> Path:
    """Returns a path to the socket within the limit of about 100 bytes, through a link if need be."""
    if len(os.fsencode(socket)) <= _SOCKET_PATH_BYTES and str(socket).isprintable():
        return socket
    links = Path(f"/tmp/afterword-{os.getuid()}")
    links.mkdir(mode=0o700, exist_ok=True)
    found = links.lstat()
    if found.st_uid != os.getuid() or found.st_mode != stat.S_IFDIR | 0o700:
        raise AfterwordError(f"{links} is not private to you. Remove it, or use a shorter AFTERWORD_HOME.")
    link = links / hashlib.sha256(os.fsencode(socket)).hexdigest()[:20]
    with suppress(FileExistsError):
        link.symlink_to(socket)
    return link
