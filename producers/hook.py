"""The hook: `python -I -S hook.py AGENT HOME`. It pipes one payload into Redis and always exits 0.

The agent waits for this on every tool call, and a script is compiled on every run. So it is short
and imports only what is built in; all else is in hook_fallback.py.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import posix
import sys
import time

DEADLINE_SECONDS = 2.0
REDIS_SECONDS = 0.3
EVENT_BYTES = 16 * 2**20


def read_payload() -> bytes:
    """Reads to the end, so that the agent's write never fails, but keeps little past the limit."""
    chunks, size = [], 0
    while chunk := posix.read(0, 2**20):
        if size <= EVENT_BYTES:
            chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)


def publish(home: bytes, fields: "dict[bytes, bytes]") -> "tuple[bool, bool]":
    """Whether Redis took the event, and whether the workers are alive."""
    words = [b"XADD", b"afterword:events", b"*", *(word for pair in fields.items() for word in pair)]
    command = b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%b\r\n" % (len(word), word) for word in words)
    try:
        posix.chdir(home + b"/run")  # a socket's path must be short
        connection = _socket.socket(_socket.AF_UNIX)
        connection.settimeout(REDIS_SECONDS)
        connection.connect("redis.sock")
        connection.sendall(command + b"EXISTS afterword:alive\r\n")
        reply = connection.recv(256)
        while reply[:1] == b"$" and reply.count(b"\n") < 3 and (more := connection.recv(256)):
            reply += more
    except OSError:
        return False, False
    # Checked after sending: either `down` finds this event in Redis, or we see its marker.
    return reply[:1] == b"$" and not posix.access("stopped", posix.F_OK), reply.endswith(b":1\r\n")


def main() -> None:
    _signal.signal(_signal.SIGALRM, lambda *_: posix._exit(0))
    _signal.setitimer(_signal.ITIMER_REAL, DEADLINE_SECONDS)
    setting = posix.environ.get
    home = setting(b"AFTERWORD_HOME", b"")
    if home[:1] != b"/":
        home = sys.argv[2].encode(errors="surrogateescape")
    fields = {
        b"form": b"hook",
        b"agent": sys.argv[1].encode(),
        b"delivery": posix.urandom(12).hex().encode(),
        b"time": b"%.4f" % time.time(),
        b"project": setting(b"AFTERWORD_PROJECT", b""),
        b"folder": setting(b"CLAUDE_PROJECT_DIR", b""),
        b"payload": read_payload(),
    }
    if len(fields[b"payload"]) > EVENT_BYTES:
        fields |= {b"payload": b"", b"oversized": b"1"}
    elif not fields[b"payload"].strip():
        return
    sent, alive = publish(home, fields)
    if not (sent and alive):
        # Without `site` the installed package is not on the path, but it is the folder above.
        package = sys.modules["afterword"] = type(sys)("afterword")
        package.__path__ = [__file__.rsplit("/", 2)[0]]
        from afterword.producers.hook_fallback import fall_back

        fall_back(home, fields, sent=sent)


if __name__ == "__main__":
    try:
        main()
    finally:
        posix._exit(0)
