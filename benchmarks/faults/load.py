"""The steady load: agents that work through the real hook, and explicit writes. All of it is noted."""

import random
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from afterword.client import Client, Unavailable
from afterword.shared.search.vectors.writer import SEAL_FROM
from tests.shared.scrub.generators import FORMATS, Sample, private_key, url_password
from tests.support.claude_session import ClaudeSession
from tests.support.harness import Stack

from ..agents import Agent, new_word, paced
from .ledger import Ledger, Route, Span

PROJECT = "faults"
AGENTS = 12  # every third keeps no transcript, which could hide a loss
EVENTS_FOR_A_WRITE = 40
_TOKENS = ("github-pat", "anthropic-api-key", "aws-access-token", "npm-access-token", "gcp-api-key")


def made_up_secrets(rng: random.Random) -> list[Sample]:
    password = rng.randbytes(7).hex() + "Q7"
    key = private_key(rng)
    return [
        *(FORMATS[name](rng) for name in _TOKENS),
        url_password(rng),
        Sample(f"export DB_PASSWORD={password}", password),
        Sample(key.text, key.secret[:40]),  # within one of its lines
    ]


@dataclass(frozen=True)
class Pace:
    events: int  # the least that are sent
    rate: float  # events a second
    hooked: float  # the share of tool calls that fire the hook, where a transcript has them too


class Load:
    def __init__(self, stack: Stack, ledger: Ledger, folder: Path, secrets: list[Sample], seed: int) -> None:
        """`folder` takes the transcripts, which hold the secrets, so it is outside the home."""
        self._stack, self._ledger, self._folder, self._seed = stack, ledger, folder, seed
        self._secrets = [each.text for each in secrets]
        self._going = False
        self._released = threading.Event()
        self._released.set()

    def begin_with_history(self) -> None:
        """Enough for a vector segment, so that there is one to damage from the start."""
        session = ClaudeSession(self._folder)
        for _ in range(SEAL_FROM):
            session.remark(word := new_word())
            self._ledger.sent[word] = (Route.TRANSCRIPT, Span(time.monotonic(), time.monotonic()))
        session.write()
        self._stack.hook(session.hook("SessionEnd"), PROJECT)

    @contextmanager
    def running(self, pace: Pace) -> Iterator[None]:
        self._going = True
        with ThreadPoolExecutor(AGENTS + 1) as pool:
            work = [pool.submit(self._work, number, pace) for number in range(AGENTS)]
            work.append(pool.submit(self._write, pace.rate / EVENTS_FOR_A_WRITE))
            try:
                yield
            finally:
                self._going = False
        for each in work:
            each.result()

    @contextmanager
    def held(self) -> Iterator[None]:
        self._released.clear()
        try:
            yield
        finally:
            self._released.set()

    def probe(self) -> str:
        """Sends one more event through the hook, and returns its word."""
        word, began = new_word(), time.monotonic()
        self._stack.hook(ClaudeSession(self._folder).bash(f"make {word}"), PROJECT)
        self._ledger.sent[word] = (Route.HOOK, Span(began, time.monotonic()))
        return word

    def _agent(self, number: int) -> tuple[Agent, random.Random]:
        rng = random.Random(f"{self._seed}:{number}")
        return Agent(rng, self._folder, self._folder if number % 3 else None, self._secrets), rng

    def _work(self, number: int, pace: Pace) -> None:
        agent, rng = self._agent(number)
        for step in paced(agent.steps(lambda: self._going), pace.rate / AGENTS, rng):
            self._released.wait()
            began, route = time.monotonic(), Route.TRANSCRIPT
            may_skip = agent.transcripts and step.payload and "tool_name" in step.payload
            if step.payload and not (may_skip and rng.random() >= pace.hooked):
                self._stack.hook(step.payload, PROJECT)
                route = Route.BOTH if agent.transcripts else Route.HOOK
            if step.word:
                self._ledger.sent[step.word] = (route, Span(began, time.monotonic()))

    def _write(self, rate: float) -> None:
        agent, _ = self._agent(AGENTS)
        with Client(PROJECT) as memory:
            while self._going:
                self._released.wait()
                word, began = new_word(), time.monotonic()
                try:
                    # Its own metadata keeps it from being merged with one that reads alike.
                    memory.remember(agent.prose(word), metadata={"word": word})
                    route = Route.WRITE
                except Unavailable:
                    route = Route.UNCONFIRMED
                self._ledger.sent[word] = (route, Span(began, time.monotonic()))
                time.sleep(max(0.1, began + 1 / rate - time.monotonic()))
