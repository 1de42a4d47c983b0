"""The hook: `python -I -S hook.py AGENT HOME`. It passes a payload on, prints the reply, and exits 0.

The agent waits for this on every tool call, and a script is compiled on every run. So it is short
and imports only what is built in; all else is in hook_fallback.py.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import posix
import sys
import time

DEADLINE_SECONDS = 2.0
REDIS_SECONDS = 0.3
START_AGAIN_SECONDS = 10
EVENT_BYTES = 16 * 2**20
WAITING_EVENTS, WAITING_BYTES = 50_000, 256 * 2**20
# Redis knows its own size at once. The stream's takes a walk, so it is asked only when the first is too much.
SIZE = (
    b"local all = tonumber(redis.call('INFO', 'memory'):match('used_memory:(%d+)')) "
    b"return all < tonumber(ARGV[1]) and all or redis.call('MEMORY', 'USAGE', KEYS[1], 'SAMPLES', 0) or 0"
)
STATE = (
    b"EXISTS afterword:alive\r\nBITFIELD afterword:serving GET u32 0\r\n"
    b'XLEN afterword:events\r\nEVAL "%b" 1 afterword:events %d\r\n' % (SIZE, WAITING_BYTES)
)


def read_payload() -> bytes:
    """Reads to the end, so that the agent's write never fails, but keeps little past the limit."""
    chunks, size = [], 0
    while chunk := posix.read(0, 2**20):
        if size <= EVENT_BYTES:
            chunks.append(chunk)
        size += len(chunk)
    return b"".join(chunks)


def append(stream: bytes, fields: "dict[bytes, bytes]", *options: bytes) -> bytes:
    words = [b"XADD", stream, *options, b"*", *(word for pair in fields.items() for word in pair)]
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%b\r\n" % (len(word), word) for word in words)


def call(connection: _socket.socket, commands: bytes, lines: int) -> "list[bytes]":
    """Sends the commands. Returns the first lines of Redis's answer, or fewer if it reports an error."""
    connection.sendall(commands)
    answer = b""
    while answer.count(b"\r\n") < lines and b"\n-" not in b"\n" + answer:
        if not (more := connection.recv(65536)):
            raise OSError
        answer += more
    return answer.split(b"\r\n")


def connect(name: str) -> _socket.socket:
    connection = _socket.socket(_socket.AF_UNIX)
    connection.settimeout(REDIS_SECONDS)
    connection.connect(name)
    return connection


def transcript_in(payload: bytes) -> bytes:
    """Returns the path of the transcript or, if the payload names none, the id of its session."""
    for key in (b'"transcript_path"', b'"conversation_id"', b'"parent_agent_id"', b'"session_id"'):
        if (value := payload.partition(key)[2][:4096].lstrip(b": "))[:1] == b'"':
            return value.split(b'"')[1]
    return b""


def leave_mark(fields: "dict[bytes, bytes]") -> bool:
    """Leaves the file by which this event is counted if it is lost. marks.py describes it."""
    transcript = transcript_in(fields[b"payload"])
    try:
        mark = posix.open(b"unstored/" + fields[b"delivery"], posix.O_WRONLY | posix.O_CREAT, 0o600)
        posix.write(mark, b"%d" % (int.from_bytes(transcript[-40:]) % (2**61 - 1)))
    except OSError:
        return False
    return True


def hand_to_keeper(fields: "dict[bytes, bytes]") -> bool:
    """Gives the intake a second copy, which it spools if Redis dies."""
    try:
        connect("keeper.sock").sendall(marshal.dumps(fields))
    except OSError:
        return False
    return True


def exchange(home: bytes, fields: "dict[bytes, bytes]") -> "tuple[bool, bool, bool]":
    """Sends the event. Tells whether it was taken, whether it would outlive Redis, and whether all runs."""
    sent = safe = alive = False
    try:
        posix.chdir(home + b"/run")  # a socket's path must be short
        if posix.access("relay.sock", posix.F_OK):
            connection = connect("relay.sock")
            connection.sendall(marshal.dumps(fields))
            connection.settimeout(REDIS_SECONDS + len(fields[b"payload"]) / 1e6)  # it scrubs first
            state = connection.recv(5)
            alive, sent, safe = bool(state[0]), True, True
            print_relayed(connection, float(fields[b"time"]) + int.from_bytes(state[1:]) / 1000)
            return sent, safe, alive
        connection = connect("redis.sock")
        # BITFIELD reads a number in two lines, whether or not its key exists.
        running, _, patience, waiting, size = (int(line[1:]) for line in call(connection, STATE, 5)[:5])
        if waiting < WAITING_EVENTS and size < WAITING_BYTES:
            # A call that has not run yet only asks a question, so nothing is lost with it.
            only_asks = b'reToolUse"' in fields[b"payload"] or b'"before_tool"' in fields[b"payload"]
            marked = not only_asks and leave_mark(fields)
            added = call(connection, append(b"afterword:events", fields), 2)[0][:1] == b"$"
            # Checked after sending: either `down` finds this event in Redis, or we see its marker.
            sent = added and not posix.access("stopped", posix.F_OK)
            safe = sent and (only_asks or (marked and hand_to_keeper(fields)))
        alive = bool(running)
        if sent and fields[b"payload"]:
            print_reply(connection, fields, patience / 1000)
    except (OSError, LookupError, ValueError):
        pass
    return sent, safe, alive


def print_relayed(connection: _socket.socket, until: float) -> None:
    line = b""
    while line[-1:] != b"\n":
        connection.settimeout(max(0, until - time.time()))
        if not (more := connection.recv(65536)):
            return
        line += more
    posix.write(1, line)
    connection.send(b"+")


def print_reply(connection: _socket.socket, fields: "dict[bytes, bytes]", patience: float) -> None:
    """Asks for a reply and prints it. It asks even a stack that is starting, so that no start is missed."""
    delivery, bounded = fields[b"delivery"], (b"MAXLEN", b"~", b"5000")
    request = append(b"afterword:requests", fields, *bounded)
    if (left := float(fields[b"time"]) + patience - time.time()) <= 0:
        call(connection, request, 2)
        return
    connection.settimeout(left)
    wait = b"XREAD BLOCK 0 STREAMS afterword:reply:%b 0\r\n" % delivery
    if reply := call(connection, request + wait, 15)[14]:
        posix.write(1, reply + b"\n")
        connection.settimeout(REDIS_SECONDS)
        call(connection, append(b"afterword:requests", {b"form": b"printed", b"delivery": delivery}), 2)


def is_starting() -> bool:
    """Tells whether another hook has just started the stack, which the slow path would be slow to learn."""
    try:
        return 0 <= time.time() - posix.stat("starting").st_mtime < START_AGAIN_SECONDS
    except OSError:
        return False


def is_under_a_script() -> bool:
    """Tells whether Claude Code runs headless, and its transcript cannot show a person behind that.

    An editor on the SDK has a script's entry point too. It marks a person's turns, which takes JSON input.
    """
    setting = posix.environ.get
    if not setting(b"CLAUDE_CODE_ENTRYPOINT", b"").startswith(b"sdk-"):
        return False
    if setting(b"CLAUDE_CODE_STARTER_SAVES_NOTHING") == b"1":
        return True
    try:
        words = posix.read(posix.open(b"/proc/%b/cmdline" % setting(b"CLAUDE_PID", b"0"), 0), 2**21)
    except OSError:
        return False
    prints = b"\0-p\0" in words or b"\0--print\0" in words
    return prints and b"\0--input-format" not in words and b"\0--sdk-url" not in words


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
        b"folder": setting(b"CLAUDE_PROJECT_DIR", b""),  # named here, since this cannot load the registry
        b"payload": read_payload(),
    }
    if setting(b"AFTERWORD_OWN_SESSION"):  # see own_sessions.py
        return
    if is_under_a_script():
        fields[b"scripted"] = b"1"
    if len(fields[b"payload"]) > EVENT_BYTES:
        fields |= {b"payload": b"", b"oversized": b"1"}
    elif not fields[b"payload"].strip():
        return
    sent, safe, alive = exchange(home, fields)
    if not (safe and (alive or is_starting())):
        # Without `site` the installed package is not on the path, but it is the folder above.
        package = sys.modules["afterword"] = type(sys)("afterword")
        package.__path__ = [__file__.rsplit("/", 2)[0]]
        from afterword.producers.hook_fallback import fall_back

        fall_back(home, fields, sent=sent, safe=safe, alive=alive)


if __name__ == "__main__":
    try:
        main()
    finally:
        posix._exit(0)
