"""The query worker's process. It starts the hooks' lanes, and answers clients' questions itself."""

import json
import sys

from ...shared import bus
from ...shared.bus.health import ModelState, model_report
from ...shared.embedding.model import compiled_model
from ...shared.model.stages import Stage
from ...shared.protocol import keys
from ...shared.protocol.envelope import Caller, Envelope
from ...shared.protocol.messages import Write, as_json, validated
from ...shared.search.query_model import QueryModel
from ...shared.serving.due_openings import remove_old_markers
from ...shared.serving.responding import Responder
from ..base.model_keeper import ModelKeeper
from ..base.process import log, pausing_on_failure
from ..base.runtime import Runtime
from .hooks import HookLanes
from .lane import IDLE_SECONDS, Lane

ANNOUNCED_SECONDS = 3_600  # a call of an MCP tool may wait long for the user's permission
# A hook gives up the interpreter's lock at each SQL statement, and would wait 5 ms each time for a busy lane.
SWITCH_SECONDS = 0.0002


class QueryWorker:
    """Runs the lanes, and is the `Neighbours` of every question."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._redis = runtime, runtime.redis
        model = QueryModel(
            runtime.settings, lambda reason: log.warning("searching without the model", reason=reason)
        )
        self._reads = Lane(runtime, model, self)
        responder = Responder(runtime.home, runtime.settings, self.post, self._announce)
        self._hooks = HookLanes(runtime, responder, lambda: Lane(runtime, model, self))

    def run(self) -> None:
        runtime = self._runtime
        sys.setswitchinterval(SWITCH_SECONDS)
        remove_old_markers(runtime.home)
        if runtime.role.in_team:
            keeper = ModelKeeper(runtime, decides=True)
            runtime.in_background(lambda: keeper.keep_trying(lambda _: "in the embed pools"))
        self._hooks.announce()
        runtime.in_background(self._hooks.run)
        self._reads.warm_up()
        runtime.start_heartbeat()
        for entry in self._reads.entries_of(keys.READS, lambda: runtime.paced(IDLE_SECONDS)):
            if entry:
                self._reads.answer(*entry)
            else:
                self._reads.warm_up()
                if runtime.is_resting:
                    self._reads.forget_projects()  # no hook needs this lane's

    def post(self, request: Write[object], caller: Caller) -> None:
        bus.post(self._redis, Envelope(request, caller))

    def take_announcement(self, call: str) -> Caller | None:
        announced = self._redis.getdel(keys.caller(call))
        return validated(Caller, json.loads(announced)) if announced else None

    def will_embed(self) -> bool:
        report = model_report(self._redis)
        if not report or report.state == ModelState.PREPARING:
            return bool(compiled_model(self._runtime.settings))
        return report.state == ModelState.READY

    def warm_up_prompts(self, scopes: list[int]) -> None:
        self._hooks.warm_up_prompts(scopes)

    def _announce(self, call: str, caller: Caller) -> None:
        self._redis.set(keys.caller(call), json.dumps(as_json(caller)), ex=ANNOUNCED_SECONDS)


if __name__ == "__main__":
    with pausing_on_failure():
        worker = QueryWorker(Runtime(Stage.QUERY))
    worker.run()
