"""One run: a stack under load, one fault after another, and then the reckoning."""

import os
import random
import shutil
import sys
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from afterword.client import AfterwordError, Client
from afterword.config.settings import Settings, load_settings
from afterword.ops.health.status import read_status
from afterword.ops.health.verdicts import StageState
from tests.support.harness import MODEL_SECONDS, Stack, wait_for

from .checker import Checker, Failures
from .disk import SmallDisk
from .ledger import Ledger
from .load import PROJECT, Load, Pace, made_up_secrets
from .plan import Damage, Fault, Fill, Freeze, Kill, KillAtStart, Lull
from .saboteur import Saboteur
from .watch import watching

GIVE_UP_SECONDS = 120
DISK_BYTES, DISK_BYTES_PER_EVENT = 64 * 2**20, 12_000
IDLE_SECONDS = 5  # so that pools also fall asleep in the middle of other faults
POOLS = 5
_POLL_SECONDS, _PROBE_SECONDS = 0.2, 5


@dataclass
class Report:
    small_disk: bool
    failures: Failures
    sent: dict[str, int]
    done: dict[str, int]
    excused: dict[str, int]
    restored: dict[str, int]
    redis_lifetimes: int
    set_aside: int
    counted_as_lost: int  # by `status`
    # By fault, the seconds until a new event was searchable, and until `status` was healthy too.
    recoveries: dict[str, list[tuple[float, float]]]
    seconds: dict[str, float]


def run_trial(faults: list[Fault], pace: Pace, folder: Path, *, seed: int, keep: Path | None) -> Report:
    """The load goes on until both the faults and the events are done."""
    began = time.monotonic()
    with ExitStack() as cleanup:
        disk = SmallDisk(folder / "user", DISK_BYTES + DISK_BYTES_PER_EVENT * pace.events)
        cleanup.callback(disk.close)
        deadline = Settings.model_fields["inject_deadline_ms"].default
        stack = Stack(
            folder / "user", AFTERWORD_INJECT_DEADLINE_MS=deadline, AFTERWORD_IDLE_SECONDS=IDLE_SECONDS
        )
        os.environ.clear()
        os.environ.update(stack.env)  # a client starts the stack if need be, from any thread
        if keep:
            cleanup.callback(shutil.copytree, stack.home.root, keep, ignore=shutil.ignore_patterns("*.sock"))
        cleanup.callback(stack.down)
        trial = Trial(stack.up(), cleanup.enter_context(Client(PROJECT)), disk, folder, seed)
        cleanup.callback(trial.close)
        trial.prepare()
        prepared = time.monotonic()
        trial.inflict([each for each in faults if disk.mounted or not isinstance(each, Fill)], pace)
        inflicted = time.monotonic()
        trial.reckon()
        return Report(
            small_disk=disk.mounted,
            failures=trial.checker.failures,
            sent=dict(Counter(route for route, _ in trial.ledger.sent.values())),
            done=dict(sorted(trial.saboteur.done.items())),
            excused=dict(trial.checker.excused),
            restored=dict(+trial.checker.restored),
            redis_lifetimes=len(trial.ledger.redis_down) + 1,
            set_aside=stack.status().set_aside,
            counted_as_lost=stack.status().lost_events,
            recoveries=dict(sorted(trial.recoveries.items())),
            seconds={
                "starting": prepared - began,
                "under load": inflicted - prepared,
                "draining and checking": time.monotonic() - inflicted,
            },
        )


class Trial:
    def __init__(self, stack: Stack, memory: Client, disk: SmallDisk, folder: Path, seed: int) -> None:
        self._stack, self._memory, self._settings = stack, memory, load_settings(stack.home)
        self._rng = rng = random.Random(seed)
        secrets = made_up_secrets(rng)
        (work := folder / "work").mkdir()
        self.ledger = Ledger()
        self.checker = Checker(stack, memory, self.ledger, [each.secret for each in secrets])
        self.saboteur = Saboteur(stack, self.ledger, disk, rng)
        self.recoveries: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
        self._load = Load(stack, self.ledger, work, secrets, seed)
        self._impatient = Client(PROJECT, timeout=2)  # a request dies with the worker that took it

    def close(self) -> None:
        self._impatient.close()

    def prepare(self) -> None:
        self._impatient.search("")  # a client's first call would replace a dead supervisor, as hooks must
        self._load.begin_with_history()
        self._memory.drain(MODEL_SECONDS)

    def inflict(self, faults: list[Fault], pace: Pace) -> None:
        home, searched_to, history = self._stack.home, 0, len(self.ledger.sent)

        def await_share(share: float) -> None:
            wait_for(
                lambda: len(self.ledger.sent) - history >= share * pace.events,
                GIVE_UP_SECONDS + 10 * pace.events / pace.rate,
            )

        with watching(home, self.ledger, self.checker), self._load.running(pace):
            for number, fault in enumerate(faults):
                await_share(number / len(faults))
                harm = fault.fault if isinstance(fault, Lull) else fault
                if isinstance(harm, Damage) and harm.index == "keywords":
                    # The rebuild would hide what earlier faults have done to the index.
                    searched_to = self.checker.search_by_keyword(searched_to)
                try:
                    self._do_in_lull(fault) if isinstance(fault, Lull) else self.saboteur.do(fault)
                except AssertionError:  # `wait_for` has given up
                    outcome = self._give_up(fault, "its victim was never there, or the pools never slept")
                else:
                    outcome = self._await_recovery(fault)
                print(
                    f"{number + 1}/{len(faults)}, {len(self.ledger.sent):,} sent: {fault}: {outcome}",
                    file=sys.stderr,
                )
                self.checker.failures.orphans_during_the_run += self.checker.orphans()
            await_share(1)

    def reckon(self) -> None:
        self._memory.drain(3 * MODEL_SECONDS)
        self.checker.compare()
        self.checker.search_for_secrets(self._stack.home.root.rglob("*"))  # while SQLite's log is there
        self._stack.down()
        self.checker.failures.orphans_after_down += [" ".join(p.cmdline()) for p in self._stack.processes()]
        self.checker.search_for_secrets(self._stack.home.root.rglob("*"))

    def _do_in_lull(self, lull: Lull) -> None:
        def all_sleep() -> bool:
            time.sleep(_POLL_SECONDS)
            stages = read_status(self._stack.home, self._settings, counts=False).stages.values()
            return sum(each.state is StageState.ASLEEP for each in stages) == POOLS

        with self._load.held():
            wait_for(all_sleep, GIVE_UP_SECONDS)
            self.saboteur.done["lull"] += 1
            if not lull.waking:
                return self.saboteur.do(lull.fault)
        time.sleep(self._rng.uniform(0.2, 1.5))
        return self.saboteur.do(lull.fault)

    def _await_recovery(self, fault: Fault) -> str:
        """A new event is sent every few seconds, since the first may be one of those that are lost."""
        began, words = time.monotonic(), []
        searchable, problems = None, ["the new event is not found"]
        while (passed := time.monotonic() - began) < GIVE_UP_SECONDS:
            if searchable is None and passed >= len(words) * _PROBE_SECONDS:
                words.append(self._load.probe())
            if searchable is None and self._finds_any(words):
                searchable = time.monotonic() - began
            if searchable and not (
                problems := read_status(self._stack.home, self._settings, counts=False).problems
            ):
                self.recoveries[_label(fault)].append((searchable, max(passed, searchable)))
                return f"searchable after {searchable:.1f} s, healthy after {max(passed, searchable):.1f} s"
            time.sleep(_POLL_SECONDS)
        return self._give_up(fault, " ".join(problems))

    def _give_up(self, fault: Fault, why: str) -> str:
        self.checker.failures.never_recovered_from.append(f"{fault}: {why}")
        self._stack.cli("up", check=False)
        return f"NO RECOVERY: {why}"

    def _finds_any(self, words: list[str]) -> bool:
        with suppress(AfterwordError):
            hits = self._impatient.search(" ".join(words), len(words), mode="keyword")
            return any(word in hit.text for hit in hits for word in words)
        return False


def _label(fault: Fault) -> str:
    match fault:
        case Kill((victim,)):
            return f"kill {victim}"
        case Kill():
            return "kills in a burst"
        case KillAtStart():
            return "kill at the stack's start"
        case Lull(waking=waking):
            return "while the pools wake" if waking else "while the pools sleep"
        case Freeze():
            return "freeze"
        case Damage(index):
            return f"damage {index}"
    return "full disk"
