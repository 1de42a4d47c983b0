"""Whether each stage keeps up, and what to tell the user if it does not."""

import time
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Any

from ...config.home import Home
from ...config.membership import STORE_STAGES, Role, StackPart
from ...shared.bus.health import AS_STRING, Heartbeat, ModelReport, ModelState
from ...shared.model.stages import Stage
from ..stack import processes
from ..stack.launch import Launch

STALLED_SECONDS = 30
STARTING_SECONDS = 30
RESTART_SECONDS = 15  # a worker that has died is given this long to come back
_CATCHING_UP_SECONDS = 10  # in which one that has come back need not have finished anything


class StageState(StrEnum):
    """How a stage of the pipeline, or the relay, is doing."""

    OK = "ok"
    ASLEEP = "asleep"  # it has had no work for a while, and wakes with its next job
    STOPPED = "stopped"  # the stack is not running
    ELSEWHERE = "elsewhere"  # another machine runs it, and only this one is judged
    STARTING = "starting"
    DOWN = "down"
    SUSPENDED = "suspended"
    RECOVERING = "recovering"  # work has waited long, but its worker has only just come back
    STALLED = "stalled"
    FAILING = "failing"


@dataclass(kw_only=True)
class StageStatus:
    backlog: int = 0
    age: float = 0  # seconds that the oldest item has waited
    workers: int = 0
    state: Annotated[StageState, AS_STRING] = StageState.STOPPED
    hosts: list[str] = field(default_factory=list)


@dataclass(kw_only=True)
class Status:
    """The state of the stack and the store, as `status --json` prints it."""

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
    repositories_due: int = 0  # those of this machine whose commits are being read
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
    relay: Annotated[StageState, AS_STRING] | None = None

    @property
    def is_starting(self) -> bool:
        return StageState.STARTING in (self.relay, *(stage.state for stage in self.stages.values()))


@dataclass(kw_only=True)
class Signs:
    """What a verdict rests on, beside the backlogs."""

    role: Role
    supervised: bool
    launch: Launch | None = None
    beats: list[Heartbeat] = field(default_factory=list)
    progress: dict[str, float] = field(default_factory=dict)  # by Redis's clock
    clock_offset: float = 0
    spool_age: float = 0  # seconds that the oldest spooled event has waited for a working relay

    @property
    def pools(self) -> dict[str, int]:
        return self.launch.pools if self.launch else {}

    @property
    def launched_at(self) -> float:
        return self.launch.at if self.launch else 0

    @property
    def state_of_missing(self) -> StageState:
        """Returns the state of one of this machine's programs that does not answer."""
        is_young = self.supervised and age_of(self.launched_at) < STARTING_SECONDS
        return StageState.STARTING if is_young else StageState.DOWN

    def alive(self, stage: str, *, here: bool) -> list[Heartbeat]:
        return [
            beat
            for beat in self.beats
            if beat.stage == stage
            and (processes.is_alive(beat.pid) if beat.machine == self.role.machine else not here)
        ]


def judge(home: Home, status: Status, signs: Signs, *, here: bool) -> None:
    """Fills in each stage's state and the problems. With `here`, only this machine's workers count."""
    role = signs.role
    explained: set[str] = set()  # stages whose absence has one cause, which is said once
    if not signs.supervised and (own := signs.pools.keys() - {StackPart.RELAY}):
        if home.is_down():
            status.problems.append("This machine's workers were stopped. Run `afterword up`.")
            explained |= own
        else:
            status.problems.append("supervisor has died, so nothing is restarted. Run `afterword up`.")
    if not (here or role.keeps_store or any(beat.stage in STORE_STAGES for beat in signs.beats)):
        status.problems.append(no_store(status.server, status.store_host))
        explained |= set(STORE_STAGES if status.store_host else Stage)
    if not role.keeps_store and signs.supervised and Stage.INTAKE in signs.pools:
        status.problems.append(f"The store has moved to {status.store_host}. Run `afterword up`.")
    for name, stage in status.stages.items():
        alive = signs.alive(name, here=here)
        stage.workers, stage.hosts = len(alive), sorted({beat.host for beat in alive})
        if here and not alive and name not in signs.pools:
            stage.state = StageState.ELSEWHERE
        elif name in explained and not alive:
            stage.state = StageState.DOWN
        elif verdict := _verdict(home, name, stage, alive, status, signs):
            stage.state, why = verdict
            is_own = name in signs.pools or any(beat.machine == signs.role.machine for beat in alive)
            where = f" See {home.logs / name}-0.log." if is_own and signs.launch else ""
            status.problems.append(f"{name} is {stage.state}: {why}.{where}")
        else:
            stage.state = StageState.ASLEEP if all(beat.asleep for beat in alive) else StageState.OK
    if here and not (signs.pools or any(stage.workers for stage in status.stages.values())):
        status.problems.append("No worker runs on this machine.")
    if status.model.has_failed and (role.keeps_store or not here):
        status.problems.append(
            f"embed cannot get the model {status.model.name}: {status.model.reason} "
            "Search runs on keywords. Check the `model` setting and the network, then `afterword up`."
        )
    if role.in_team:
        status.problems += filter(
            None, [_relay_problem(home, status, signs), *_version_problems(signs.beats)]
        )


def no_store(server: str | None, last_host: str | None) -> str:
    if last_host:
        return f"The store on {last_host} is not running. Run `afterword up` there."
    return f"No machine keeps the store of {server}. Run `afterword up` on the one that is to."


def age_of(since: float) -> float:
    return round(max(0, time.time() - since), 1)


def _verdict(
    home: Home, name: str, stage: StageStatus, alive: list[Heartbeat], status: Status, signs: Signs
) -> tuple[StageState, str] | None:
    """Returns the state of a stage that is not well, and the reason."""
    own, wanted = [beat for beat in alive if beat.machine == signs.role.machine], signs.pools.get(name, 0)
    # One that has been stopped for long has no heartbeat to be found by.
    pids = processes.pids_of_stage(home, name) if len(own) < wanted else [beat.pid for beat in own]
    if any(map(processes.is_suspended, pids)):
        return StageState.SUSPENDED, "its process is stopped"
    if len(own) < wanted:
        return signs.state_of_missing, f"{len(own)} of {wanted} workers answer"
    if not alive:
        return StageState.DOWN, "no worker answers on any machine; run `afterword up` on its own"
    faulty = next((beat for beat in alive if beat.error and (stage.backlog or beat.preparing)), None)
    # One lane of the query worker may be stuck while another makes progress.
    progress = 0 if name == Stage.QUERY else signs.progress.get(name, 0)
    quiet = age_of(max(signs.launched_at, progress - signs.clock_offset))
    waits_for_model = (
        (name == Stage.EMBED and status.model.state != ModelState.READY)
        or (name == Stage.CONSOLIDATE and status.model.state == ModelState.PREPARING)
        or (name in (Stage.EMBED, Stage.CONSOLIDATE) and _embed_pools_are_preparing(signs))
    )
    if min(stage.age, quiet) > STALLED_SECONDS and not waits_for_model:
        running_for = age_of(min(beat.started for beat in alive) - signs.clock_offset)
        state = StageState.STALLED if running_for > _CATCHING_UP_SECONDS else StageState.RECOVERING
        return state, f"{stage.backlog} wait, and nothing has finished for {min(stage.age, quiet):.0f} s"
    if faulty:
        where = "" if faulty.machine == signs.role.machine else f" (on {faulty.host})"
        return StageState.FAILING, f"{faulty.error}{where}"
    return None


def _embed_pools_are_preparing(signs: Signs) -> bool:
    pool = [beat.preparing for beat in signs.beats if beat.stage == Stage.EMBED]
    return bool(pool) and all(pool)


def _relay_problem(home: Home, status: Status, signs: Signs) -> str | None:
    """Returns what is wrong with the relay. One that no hook has needed yet is no fault."""
    see_log = f"See {home.logs / 'relay'}-0.log."
    if status.relay is StageState.OK:
        if signs.spool_age <= STALLED_SECONDS:
            return None
        status.relay = StageState.STALLED
        return f"relay is stalled: {status.spool} wait in the spool. {see_log}"
    if not signs.role.runs_relay:
        no_relay = "Hooks spool here, and no relay runs. Add it: `afterword up --only ...,relay`."
        return no_relay if status.spool else None
    if home.is_down():
        return "The relay was stopped, and hooks only spool until `afterword up`."
    if home.start_error.exists():
        return f"The relay's last start failed: {home.start_error.read_text()}"
    if signs.supervised:
        status.relay = signs.state_of_missing
        return f"relay is {status.relay}: it does not answer. {see_log}"
    return "Spooled events wait for the relay. Run `afterword up`." if status.spool else None


def _version_problems(beats: list[Heartbeat]) -> list[str]:
    stores = next((beat.version for beat in beats if beat.stage == Stage.INTAKE), None)
    others = {(beat.stage, beat.host, beat.version) for beat in beats if stores and beat.version != stores}
    return [
        f"{stage} on {host} runs Afterword {version}, and the store {stores}. "
        "Upgrade the older one, and run `afterword up` there."
        for stage, host, version in sorted(others)
    ]
