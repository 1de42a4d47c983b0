"""The lanes of the hooks. A hook is answered in time or not at all."""

import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import redis

from ...producers.agents.registry import hook_call_in
from ...shared.bus import entry_time
from ...shared.bus.health import SILENT_SECONDS
from ...shared.model.hook_calls import HookCall, HookPoint, HookReply
from ...shared.model.stages import Stage
from ...shared.protocol import keys
from ...shared.protocol.keys import Form
from ...shared.serving import asking
from ...shared.serving.due_openings import mark_opening_due
from ...shared.serving.responding import Responder, whereabouts
from ...shared.store.damage import naming_damage
from ..base.process import log
from ..base.repairs import Repairs
from ..base.runtime import Runtime
from .lane import IDLE_SECONDS, Lane

_REPLY_SECONDS = 5


@dataclass(frozen=True)
class _WaitingHook:
    hook_call: HookCall
    delivery: str
    arrived: float  # by Redis's clock
    until: float  # by this machine's
    render: Callable[[HookReply], str]


class HookLanes:
    """The lane that reads every hook and answers most, and the lane that it hands prompts to."""

    def __init__(self, runtime: Runtime, responder: Responder, new_lane: Callable[[], Lane]) -> None:
        self._runtime, self._responder, self._new_lane = runtime, responder, new_lane
        self._repairs = Repairs(runtime.home, runtime.settings)
        self._prompts = ThreadPoolExecutor(1)
        self._prompt_lane = self._prompts.submit(new_lane).result()
        self._prompts.submit(asking.warm_up, runtime.settings)

    def run(self) -> None:
        runtime, lane = self._runtime, self._new_lane()
        announced_at = warmed_at = time.monotonic()
        for entry in lane.entries_of(keys.HOOKS, lambda: runtime.beat_seconds):
            if entry:
                with self._outlasting_faults():
                    self._take(lane, *entry)
            elif time.monotonic() - warmed_at >= runtime.paced(IDLE_SECONDS):
                warmed_at = time.monotonic()
                self._prompts.submit(self._prompt_lane.warm_up)
            if time.monotonic() - announced_at >= IDLE_SECONDS:
                announced_at = time.monotonic()
                self.announce()
                self._responder.tidy()

    def announce(self) -> None:
        """Tells hooks how long to wait. The loop itself does that, so they stop waiting if it is stuck."""
        patience = self._runtime.settings.inject_deadline_ms.to_bytes(4)
        self._runtime.redis.set(keys.SERVING, patience, ex=SILENT_SECONDS)

    def warm_up_prompts(self, scopes: list[int]) -> None:
        self._prompts.submit(self._prompt_lane.warm_up, scopes).result()

    def _take(self, lane: Lane, entry_id: str, entry: dict[str, bytes]) -> None:
        form = Form(entry["form"].decode())
        if form is Form.REQUEST:
            lane.answer(entry_id, entry)
        elif form is Form.PRINTED:
            self._responder.note_printed(entry["delivery"].decode())
        elif hook := self._relayed(entry_id, entry) if form is Form.RELAYED else self._local(entry_id, entry):
            if hook.hook_call.point is HookPoint.PROMPT:
                self._prompts.submit(self._answer, self._prompt_lane, hook)
            else:
                self._answer(lane, hook)
            if hook.hook_call.point in (HookPoint.START, HookPoint.RESUMED):  # while the user types
                self._prompts.submit(self._prompt_lane.warm_up, whereabouts(lane.db, hook.hook_call).scopes)

    def _local(self, entry_id: str, entry: dict[str, bytes]) -> _WaitingHook | None:
        """Reads a hook of this machine, which is sent the exact bytes to print."""
        delivery = entry["delivery"].decode()
        until = float(entry["time"]) + self._runtime.settings.inject_deadline_ms / 1000
        agent, hook_call = hook_call_in(entry)
        if not (agent and hook_call):
            self._send(delivery, "", until)
            return None
        hook_call = replace(hook_call, author=self._runtime.role.author)
        self._repairs.check(hook_call)
        return _WaitingHook(
            hook_call, delivery, entry_time(entry_id), until, partial(agent.render, hook_call)
        )

    def _relayed(self, entry_id: str, entry: dict[str, bytes]) -> _WaitingHook:
        """Reads a hook from a relay, which has read the payload and renders the reply itself."""
        asked, until = json.loads(entry["payload"]), float(entry["deadline"]) - self._runtime.clock_offset
        hook_call = HookCall.from_wire(asked["hook_call"])
        if asked["opening_due"] is not None:
            mark_opening_due(self._runtime.home, hook_call, asked["opening_due"])
        delivery = entry["delivery"].decode()
        return _WaitingHook(
            hook_call, delivery, entry_time(entry_id), until, lambda reply: json.dumps(reply.to_wire())
        )

    def _answer(self, lane: Lane, hook: _WaitingHook) -> None:
        runtime, printed = self._runtime, ""
        with self._outlasting_faults():
            if reply := self._responder.reply(
                lane.db, lane.selector, hook.hook_call, hook.delivery, hook.until
            ):
                printed = hook.render(reply)
        self._send(hook.delivery, printed, hook.until)
        runtime.measures.time("latency", "hook", runtime.redis_time() - hook.arrived)
        runtime.succeeded()

    def _send(self, delivery: str, printed: str, until: float) -> None:
        """Replies even with nothing to say, so that the hook need not wait."""
        if time.time() < until:
            key, pipeline = keys.reply(delivery), self._runtime.redis.pipeline(transaction=False)
            pipeline.xadd(key, {"print": printed}).expire(key, _REPLY_SECONDS).execute()
        else:
            self._runtime.measures.count("late", "hook")
            self._responder.note_missed(delivery)

    @contextmanager
    def _outlasting_faults(self) -> Iterator[None]:
        try:
            with naming_damage(self._runtime.home.database):
                yield
        except redis.RedisError:
            raise
        except Exception:
            log.exception("a hook could not be answered")
            self._runtime.measures.count("failures", Stage.QUERY)
