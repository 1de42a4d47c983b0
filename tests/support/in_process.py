"""A stack without processes, for tests of the fronts and of use cases. It is driven as a real one is."""

import json
import logging
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest.mock import patch

import structlog

from afterword.client import transport
from afterword.client.transport import Transport
from afterword.shared.protocol.replies import result_in

from .harness import Stack
from .pipeline import Pipeline

_RUNNING = {}  # by the home's folder


class InProcessTransport(Transport):
    """Hands each request to a pipeline as JSON, so that it is read and scrubbed as on a real stack."""

    def __init__(self, stack, settings, timeout):
        super().__init__(stack.home, settings, timeout)
        self._call = stack.call

    def send(self, envelope):
        reply = self._call(Pipeline.request, json.dumps(envelope.to_wire()))
        return result_in(json.loads(reply), envelope.request)

    def post(self, envelope):
        self.send(envelope)

    def publish(self, items, patience):
        return self._call(Pipeline.publish, list(items))

    def drain(self, timeout):
        self._call(Pipeline.settle)

    def await_spool(self):
        self._call(Pipeline.settle)

    def await_vectors(self, record_id, seconds):
        raise AssertionError("a write returns only once it has its vectors")

    def close(self):
        pass


class InProcessStack(Stack):
    """The store, the indexes, the model and every handler are real. Redis and the processes are not there."""

    def __init__(self, user, **env):
        # So a test that starts processes here fails at once, and says what it should have asked for.
        super().__init__(user, AFTERWORD_REDIS_SERVER="/this/test/needs/real_stack", **env)

    def up(self):
        if self.home.root not in _RUNNING:
            self._thread = ThreadPoolExecutor(1)  # SQLite's connections stay with the thread that made them
            with self._as_user():
                self._pipeline = self._thread.submit(Pipeline, self.home).result()
            _RUNNING[self.home.root] = self
        return self

    def down(self):
        if _RUNNING.pop(self.home.root, None):
            self.call(Pipeline.close)
            self._thread.shutdown()

    def call(self, method, *arguments):
        return self._thread.submit(method, self._pipeline, *arguments).result()

    def settle(self):
        self.call(Pipeline.settle)

    def hook(self, payload, project=None, *, agent="claude-code"):
        entry = {"agent": agent, "delivery": uuid.uuid4().hex, "time": f"{time.time():.4f}"}
        entry |= {"project": project or "", "folder": "", "payload": json.dumps(payload)}
        printed = self.call(Pipeline.hook, {name: value.encode() for name, value in entry.items()})
        return json.loads(printed) if printed else None


@contextmanager
def in_process_transports():
    """Makes every front reach a home that has an in-process stack through that."""
    open_real = transport.open_transport

    def open_transport(timeout=None):
        real = open_real(timeout)
        stack = _RUNNING.get(real.home.root)
        return InProcessTransport(stack, real.settings, real.timeout) if stack else real

    structlog.configure(logger_factory=logging.getLogger)  # or a stage's log would be a command's output
    with patch.object(transport, "open_transport", open_transport):
        yield
