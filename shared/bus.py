"""Connecting to the private Redis, and request and reply over its streams."""

import hashlib
import json
import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any

import redis

from ..config.home import Home
from . import keys
from .errors import AfterwordError, InvalidInput, NotFound, Unavailable

# redis-py types each reply as a union over its protocols and its async client.
Redis = Any
Entry = tuple[str, dict[str, bytes]]

REPLY_SECONDS = 120
_SOCKET_PATH_BYTES = 100
_ERRORS = {error.__name__: error for error in (InvalidInput, NotFound, Unavailable)}


def connect(home: Home, timeout: float) -> Redis:
    """`timeout` must exceed the longest blocking read. Nothing is retried, so nothing is sent twice."""
    pool = redis.ConnectionPool(
        connection_class=redis.UnixDomainSocketConnection,
        path=str(_short_path(home.socket)),
        socket_timeout=timeout,
        protocol=2,
    )
    return redis.Redis.from_pool(pool)


def ensure_group(connection: Redis, stream: str) -> None:
    try:
        connection.xgroup_create(stream, keys.GROUP, id="0", mkstream=True)
    except redis.ResponseError as error:
        if "BUSYGROUP" not in str(error):
            raise


def entries(raw: list[Any]) -> list[Entry]:
    return [(key.decode(), {name.decode(): value for name, value in fields.items()}) for key, fields in raw]


def entry_time(entry_id: str | bytes) -> float:
    return int(os.fsdecode(entry_id).partition("-")[0]) / 1000


def answer(connection: Redis, reply_key: str, reply: str) -> None:
    pipeline = connection.pipeline(transaction=False)
    pipeline.xadd(reply_key, {"json": reply})
    pipeline.expire(reply_key, REPLY_SECONDS)
    pipeline.execute()


def failure(error: AfterwordError) -> dict[str, Any]:
    return {"error": type(error).__name__, "message": str(error)}


def await_reply(connection: Redis, reply_key: str, seconds: float) -> dict[str, Any] | None:
    """None if none came in time. Raises the error that the reply reports."""
    if not (streams := connection.xread({reply_key: 0}, count=1, block=max(1, int(seconds * 1000)))):
        return None
    connection.unlink(reply_key)
    reply: dict[str, Any] = json.loads(streams[0][1][0][1][b"json"])
    if "error" in reply:
        raise _ERRORS.get(reply["error"], AfterwordError)(reply["message"])
    return reply


def _short_path(socket: Path) -> Path:
    """A socket's path is limited to about 100 bytes, so a long one is reached through a link."""
    if len(os.fsencode(socket)) <= _SOCKET_PATH_BYTES:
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
