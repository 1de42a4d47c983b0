"""Whether each stage keeps up, and what to tell the user if it does not."""

import time
from dataclasses import dataclass, field
from typing import Any

from ...config.home import Home
from ...config.membership import STORE_STAGES, Part
from ...shared.bus.health import Heartbeat, ModelReport, ModelState
from ...shared.model.stages import Stage
from ..stack import processes
from ..stack.launch import Launch

STALLED_SECONDS = 30
STARTING_SECONDS = 30
RESTART_SECONDS = 15  # a worker that has died is given this long to come back
_CATCHING_UP_SECONDS = 10  # in which one that has come back need not have finished anything


@dataclass(kw_only=True)
class StageStatus:
    backlog: int = 0
    age: float = 0  # seconds that the oldest item has waited
    workers: int = 0
    state: str = "stopped"
    hosts: list[str] = field(default_factory=list)


@dataclass(kw_only=True)
class Status:
    running: bool = False
    healthy: bool = False
    problems: list[str] = field(default_factory=list)
    home: str
    stages: dict[str, StageStatus] = field(default_factory=lambda: {s.value: StageStatus() for s in Stage})
    model: ModelReport
    records: dict[str, int] = field(default_factory=lambda: {"total": 0})
    indexes: dict[str, int] = field(default_factory=lambda: {"keyword": 0, "vector": 0})
    spool: int = 0
    transcripts_due: int = 0
    set_aside: int = 0
    last_set_aside: str | None = None
    hook_failures: int = 0
    lost_events: int = 0  # those that died with Redis, and that no transcript brings back
    store_damaged: bool = False
    rescrub: dict[str, Any] | None = None  # the running one, or the last
    pauses: list[dict[str, Any]] = field(default_factory=list)
    author: str | None = None
    # The rest only with a shared Redis.
    server: str | None = None
    store_host: str | None = None
    relay: str | None = None

    @property
    def is_starting(self) -> bool:
        return "starting" in (self.relay, *(stage.state for stage in self.stages.values()))


@dataclass(kw_only=True)
class Signs:
    """What a verdict rests on, beside the backlogs."""

    machine: str
    supervised: bool
    launch: Launch | None = None
    beats: list[Heartbeat] = field(default_factory=list)
    progress: dict[str, float] = field(default_factory=dict)  # by Redis's clock
    clock_offset: float = 0
    spool_stands_for: float = 0

    @property
    def pools(self) -> dict[str, int]:
        return self.launch.pools if self.launch else {}

    def alive(self, stage: str, *, here: bool) -> list[Heartbeat]:
        return [
            beat
            for beat in self.beats
            if beat.stage == stage
            and (processes.is_alive(beat.pid) if beat.machine == self.machine else not here)
        ]


def judge(home: Home, parts: list[str], status: Status, signs: Signs, *, here: bool) -> None:
    explained: set[str] = set()  # stages whose absence has one cause, which is said once
    if not signs.supervised and (own := signs.pools.keys() - {Part.RELAY}):
        if home.is_down():
            status.problems.append("This machine's workers were stopped. Run `afterword up`.")
            explained |= own
        else:
            status.problems.append("supervisor has died, so nothing is restarted. Run `afterword up`.")
    if not (here or Part.STORE in parts or any(beat.stage in STORE_STAGES for beat in signs.beats)):
        status.problems.append(no_store(status.server, status.store_host))
        explained |= set(STORE_STAGES if status.store_host else Stage)
    if Part.STORE not in parts and signs.supervised and Stage.INTAKE in signs.pools:
        status.problems.append(f"The store has moved to {status.store_host}. Run `afterword up`.")
    for name, stage in status.stages.items():
        alive = signs.alive(name, here=here)
        stage.workers, stage.hosts = len(alive), sorted({beat.host for beat in alive})
        if here and not alive and name not in signs.pools:
            stage.state = "elsewhere"
        elif name in explained and not alive:
            stage.state = "down"
        elif verdict := _verdict(name, stage, alive, status, signs):
            stage.state, why = verdict
            is_own = name in signs.pools or any(beat.machine == signs.machine for beat in alive)
            where = f" See {home.logs / name}-0.log." if is_own and signs.launch else ""
            status.problems.append(f"{name} is {stage.state}: {why}.{where}")
        else:
            stage.state = "ok"
    if here and not (signs.pools or any(stage.workers for stage in status.stages.values())):
        status.problems.append("No worker runs on this machine.")
    if status.model.state == ModelState.FAILED and (Part.STORE in parts or not here):
        status.problems.append(
            f"embed cannot get the model {status.model.name}: {status.model.reason} "
            "Search runs on keywords. Check the `model` setting and the network, then `afterword up`."
        )
    if status.server:
        status.problems += _relay_problems(home, parts, status, signs) + _version_problems(signs.beats)


def no_store(server: str | None, last_host: str | None) -> str:
    if last_host:
        return f"The store on {last_host} is not running. Run `afterword up` there."
    return f"No machine keeps the store of {server}. Run `afterword up` on the one that is to."


def age_of(since: float) -> float:
    return round(max(0, time.time() - since), 1)


def _verdict(
    name: str, stage: StageStatus, alive: list[Heartbeat], status: Status, signs: Signs
) -> tuple[str, str] | None:
    own, wanted = [beat for beat in alive if beat.machine == signs.machine], signs.pools.get(name, 0)
    launched_at = signs.launch.at if signs.launch else 0
    if any(processes.is_suspended(beat.pid) for beat in own):
        return "suspended", "its process is stopped"
    if len(own) < wanted:
        state = "starting" if signs.supervised and age_of(launched_at) < STARTING_SECONDS else "down"
        return state, f"{len(own)} of {wanted} workers answer"
    if not alive:
        return "down", "no worker answers on any machine; run `afterword up` on its own"
    faulty = next((beat for beat in alive if beat.error and (stage.backlog or beat.preparing)), None)
    # One lane of the query worker may be stuck while another makes progress.
    progress = 0 if name == Stage.QUERY else signs.progress.get(name, 0)
    quiet = age_of(max(launched_at, progress - signs.clock_offset))
    waits_for_model = (
        (name == Stage.EMBED and status.model.state != ModelState.READY)
        or (name == Stage.CONSOLIDATE and status.model.state == ModelState.PREPARING)
        or (name in (Stage.EMBED, Stage.CONSOLIDATE) and _embed_pools_are_preparing(signs))
    )
    if min(stage.age, quiet) > STALLED_SECONDS and not waits_for_model:
        running_for = age_of(min(beat.started for beat in alive) - signs.clock_offset)
        state = "stalled" if running_for > _CATCHING_UP_SECONDS else "recovering"
        return state, f"{stage.backlog} wait, and nothing has finished for {min(stage.age, quiet):.0f} s"
    if faulty:
        return "failing", f"{faulty.error}" + (
            "" if faulty.machine == signs.machine else f" (on {faulty.host})"
        )
    return None


def _embed_pools_are_preparing(signs: Signs) -> bool:
    pool = [beat.preparing for beat in signs.beats if beat.stage == Stage.EMBED]
    return bool(pool) and all(pool)


def _relay_problems(home: Home, parts: list[str], status: Status, signs: Signs) -> list[str]:
    """One that no hook has needed yet is no fault."""
    if status.relay == "ok":
        if signs.spool_stands_for <= STALLED_SECONDS:
            return []
        status.relay = "stalled"
        return [f"relay is stalled: {status.spool} wait in the spool. See {home.logs / 'relay'}-0.log."]
    if Part.RELAY not in parts:
        return ["Hooks spool here, and no relay runs. Add it: `afterword up --only ...,relay`."] * bool(
            status.spool
        )
    if home.is_down():
        return ["The relay was stopped, and hooks only spool until `afterword up`."]
    if home.start_error.exists():
        return [f"The relay's last start failed: {home.start_error.read_text()}"]
    if signs.supervised:
        status.relay = "starting" if signs.launch and age_of(signs.launch.at) < STARTING_SECONDS else "down"
        return [f"relay is {status.relay}: it does not answer. See {home.logs / 'relay'}-0.log."]
    return ["Spooled events wait for the relay. Run `afterword up`."] * bool(status.spool)


def _version_problems(beats: list[Heartbeat]) -> list[str]:
    stores = next((beat.version for beat in beats if beat.stage == Stage.INTAKE), None)
    others = {(beat.stage, beat.host, beat.version) for beat in beats if stores and beat.version != stores}
    return [
        f"{stage} on {host} runs Afterword {version}, and the store {stores}. "
        "Upgrade the older one, and run `afterword up` there."
        for stage, host, version in sorted(others)
    ]
