"""Doing each fault to a running stack. It touches only that stack's own processes and files."""

import random
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import psutil
import redis

from afterword.ops.stack.processes import is_alive
from afterword.shared import bus
from afterword.shared.protocol import keys
from tests.support.harness import Stack, wait_for

from ..agents import WORD
from .disk import SmallDisk
from .ledger import Ledger, Span
from .plan import Damage, Fault, Fill, Freeze, Kill, KillAtStart

BURST_SECONDS = 2  # the longest pause between two kills of a burst: about what a worker takes to start
_FILES = {"keywords": "*/*", "vectors": "*"}


class Saboteur:
    def __init__(self, stack: Stack, ledger: Ledger, disk: SmallDisk, rng: random.Random) -> None:
        self._stack, self._ledger, self._disk, self._rng = stack, ledger, disk, rng
        self.done: Counter[str] = Counter()

    def do(self, fault: Fault) -> None:
        """Returns when the fault is over."""
        match fault:
            case Kill(victims):
                for number, victim in enumerate(victims):
                    time.sleep(self._rng.uniform(0, BURST_SECONDS) if number else 0)
                    self._kill(victim)
            case KillAtStart(victim):
                old = set(self._stack.processes())
                self._kill("supervisor")
                wait_for(lambda: set(self._stack.processes(victim)) - old)
                time.sleep(self._rng.uniform(0, BURST_SECONDS / 2))
                self._kill(victim)
            case Freeze(victim, seconds):
                self._freeze(victim, seconds)
            case Damage(index, how):
                self._damage(self._stack.home.root / "index" / index, how)
            case Fill(seconds, victim):
                self._fill(seconds, victim)

    def _find(self, victim: str) -> psutil.Process:
        return wait_for(lambda: self._stack.processes(victim))[0]

    def _kill(self, victim: str) -> None:
        process, began = self._find(victim), time.monotonic()
        if victim == "redis":
            self._ledger.in_killed_redis |= self._words_in_redis()
        with suppress(psutil.NoSuchProcess):  # it was ending anyway
            process.kill()
            self.done[f"kill {victim}"] += 1
        wait_for(lambda: not is_alive(process.pid))
        if victim == "redis":
            self._ledger.redis_kills.append(Span(began, time.monotonic()))

    def _words_in_redis(self) -> set[str]:
        """Only those straight from a hook: what came from the spool is still in the spool."""
        with suppress(redis.ConnectionError), closing(bus.connect(self._stack.home, 30)) as connection:
            entries = [entry for _, entry in bus.entries(connection.xrange(keys.EVENTS))]
            payloads = [entry["payload"] for entry in entries if entry["form"] == keys.Form.HOOK.encode()]
            return set(WORD.findall(b"\n".join(payloads).decode()))
        return set()

    def _freeze(self, victim: str, seconds: float) -> None:
        process = self._find(victim)
        with suppress(psutil.NoSuchProcess):  # the stack may replace it
            process.suspend()
            self.done["freeze"] += 1
            try:
                time.sleep(seconds)
            finally:
                process.resume()

    def _damage(self, folder: Path, how: str) -> None:
        def once() -> bool:
            with suppress(FileNotFoundError):  # merged away just now
                if files := sorted(
                    each
                    for each in folder.glob(_FILES[folder.name])
                    if each.is_file() and each.stat().st_size
                ):
                    damage_file(self._rng.choice(files), how, self._rng)
                    return True
            return False

        wait_for(once)
        self.done[f"damage {folder.name}"] += 1

    def _fill(self, seconds: float, victim: str) -> None:
        """The last bytes go bit by bit, so that writes fail half done, and what is freed is taken again."""
        self._ledger.disk_full.append(span := Span(time.monotonic()))
        killed = False
        try:
            while (passed := (time.monotonic() - span.began) / seconds) < 1:
                self._disk.fill(self._rng.randrange(200_000) if passed < 0.15 else 0)
                if passed > 0.25 and not killed:
                    self._kill(victim)
                    killed = True
                time.sleep(0.02)
        finally:
            self._disk.free()
            span.ended = time.monotonic()
        self.done["full disk"] += 1


def damage_file(path: Path, how: str, rng: random.Random) -> None:
    """In place, so that a process which has the file mapped sees it too."""
    if how == "delete":
        path.unlink()
        return
    with path.open("r+b") as file:
        content = bytearray(file.read())
        file.seek(0)
        if how == "truncate":
            file.truncate(rng.randrange(len(content)))
        elif how == "zero":
            file.write(bytes(len(content)))
        else:
            for at in rng.sample(range(len(content)), min(8, len(content))):
                content[at] ^= 1 << rng.randrange(8)
            file.write(content)
