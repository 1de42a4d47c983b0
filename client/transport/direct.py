"""The short way for a command's questions: straight to the socket of a private stack that is running.

Importing redis-py and what starts a stack takes many times as long as a search. So this speaks the few
commands of one question itself, as the hook does, and leaves everything else to the usual transport.
"""

import json
import os
import socket
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, BinaryIO

from ...config.release import Release, installed
from ...config.settings import current_home, load_settings
from ...shared.model import limits
from ...shared.model.errors import WRONG_SHAPE
from ...shared.protocol import keys
from ...shared.protocol.envelope import Envelope
from ...shared.protocol.messages import Read, Result
from ...shared.protocol.replies import WireReply, result_in
from .. import transport as transports
from .base import Transport

if TYPE_CHECKING:
    from ...producers.delivery.payloads import Item

PATIENCE_SECONDS = 2  # then the usual transport asks again, since it can tell why no reply comes


class DirectTransport(Transport):
    """The transport of a process that asks a few questions and ends. It is for one thread."""

    def __init__(self) -> None:
        settings = load_settings(home := current_home())
        super().__init__(home, settings, settings.request_timeout)

    def send(self, envelope: Envelope[Result]) -> Result:
        is_question = isinstance(envelope.request, Read)
        if is_question and not self._has_opened_usual() and self._may_be_running():
            with suppress(OSError):
                if reply := self._ask(envelope):
                    return result_in(reply, envelope.request)
        return self._usual.send(envelope)

    def post(self, envelope: Envelope[object]) -> None:
        self._usual.post(envelope)

    def publish(self, items: Iterable["Item"], patience: float) -> Counter[str]:
        return self._usual.publish(items, patience)

    def await_vectors(self, record_id: str, seconds: float) -> None:
        self._usual.await_vectors(record_id, seconds)

    def await_spool(self) -> None:
        self._usual.await_spool()

    def drain(self, timeout: float | None) -> None:
        self._usual.drain(timeout)

    def close(self) -> None:
        if self._has_opened_usual():
            self._usual.close()

    @cached_property
    def _usual(self) -> Transport:
        return transports.open_transport()

    def _has_opened_usual(self) -> bool:
        return "_usual" in vars(self)

    def _may_be_running(self) -> bool:
        """Tells whether a private stack was started on this release, and has not been stopped."""
        if self.settings.redis_url or self.home.stopped_marker.exists():
            return False
        with suppress(OSError, *WRONG_SHAPE):
            launch = json.loads(self.home.launch_record.read_bytes())
            return not (launch["server"] or installed().replaces(Release(**launch["release"])))
        return False

    def _ask(self, envelope: Envelope[object]) -> WireReply | None:
        """Returns the reply, or None if the stack is not well or takes long."""
        patience, delivery = min(PATIENCE_SECONDS, self.timeout), os.urandom(16).hex()
        entry = envelope.to_entry() | keys.awaited(delivery, time.time() + patience)
        fields, reply_key = [word for pair in entry.items() for word in pair], keys.reply(delivery)
        with socket.socket(socket.AF_UNIX) as line, line.makefile("rb") as answers:

            def call(*words: object) -> Any:
                line.sendall(_as_command(words))
                return _read_answer(answers)

            line.settimeout(patience)
            line.connect(str(self.home.socket))
            if call("EXISTS", keys.ALIVE, keys.SERVING) < 2:
                return None
            call("XADD", envelope.stream, "MAXLEN", "~", limits.WAITING_REQUESTS, "*", *fields)
            [[_, [[_, [_, text]]]]] = call("XREAD", "COUNT", 1, "BLOCK", 0, "STREAMS", reply_key, 0)
            call("UNLINK", reply_key)
        reply: WireReply = json.loads(text)
        return reply


def _as_command(words: tuple[object, ...]) -> bytes:
    encoded = [str(word).encode() for word in words]
    return b"*%d\r\n" % len(encoded) + b"".join(b"$%d\r\n%b\r\n" % (len(word), word) for word in encoded)


def _read_answer(answers: BinaryIO) -> Any:
    """Reads one value of Redis's protocol: a number, a string, or a list of those."""
    head = answers.readline()
    kind, number = head[:1], head[1:]
    if kind not in (b":", b"$", b"*") or not head.endswith(b"\r\n"):
        raise ConnectionError("Redis refused the command, or has ended.")
    if kind == b"*":
        return [_read_answer(answers) for _ in range(int(number))]
    if kind == b":":
        return int(number)
    if len(string := answers.read(int(number) + 2)) < int(number) + 2:
        raise ConnectionError("Redis has ended.")
    return string[:-2]
