"""The relay's side of the shared Redis. An event leaves the spool only when the store has committed it."""

import json
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress

import redis

from ...producers.delivery.left_out import AGENT, LeftOut
from ...producers.delivery.pause_board import Pauses, pauses_of
from ...producers.delivery.payloads import Item, event_in
from ...producers.delivery.publisher import Publisher
from ...producers.delivery.relay_ledger import RelayLedger
from ...producers.delivery.team_projects import TeamProjects
from ...shared import bus
from ...shared.bus.health import BEAT_SECONDS
from ...shared.model import limits
from ...shared.model.errors import Unavailable
from ...shared.model.events import LIFECYCLE
from ...shared.model.hook_calls import PROBE, HookCall, HookPoint, HookReply
from ...shared.model.injections import CAPTURE, SWITCHES
from ...shared.protocol import keys
from ...shared.protocol.keys import Form
from ...shared.text.frame import framed, inert
from ..base.backfill import PATIENCE_SECONDS, POLL_SECONDS, Backfill
from ..base.process import Process, log
from .histories import RelayedHistories

_SILENT_SECONDS = 3  # after which the link counts as cut
_SENDING_SECONDS = 20  # a batch may be large, and the link slow


class Uplink:
    """Sends the spool and the hooks' questions to the team, and watches whether its store answers."""

    def __init__(self, process: Process) -> None:
        self._process, home, url = process, process.home, process.settings.redis_url
        self._quick = bus.connect(home, _SILENT_SECONDS, url)
        self._bulk = bus.connect(home, _SENDING_SECONDS, url)
        self._team = TeamProjects(home, process.role)
        self._ledger = RelayLedger(home)
        self._histories = RelayedHistories(process, self._team)
        self._woken = threading.Event()
        self._clock_offset = 0.0
        self._fault: str | None = None
        self._storing = self.serving = False  # whether the intake and the query worker run, as last seen

    def start(self) -> None:
        self._process.in_background(self._watch)
        self._process.in_background(self._forward)
        self._process.in_background(self._histories.run)

    def wake(self) -> None:
        self._woken.set()

    def ask(self, hook_call: HookCall, delivery: str, opening_due: str | None, until: float) -> bytes | None:
        """Returns the query worker's reply, which may be empty, or None if none came in time."""
        scrubbed = self._team.outbound.hook_call(hook_call)
        if not hook_call.session.startswith(PROBE):
            self._team.refresh(self._quick)
            if not (place := self._team.place_of(scrubbed)):
                return None
            if left_out := self._team.left_out(place):
                return self._notice_of(left_out, hook_call)
            if self._pauses(self._quick).at(hook_call.time, self._team.name_of(place)) >= set(SWITCHES):
                return None
        request = {
            "form": Form.RELAYED.value,
            "delivery": delivery,
            "deadline": until + self._clock_offset,
            "payload": json.dumps({"hook_call": scrubbed, "opening_due": opening_due}),
        }
        pipeline = self._quick.pipeline(transaction=False)
        pipeline.xadd(keys.HOOKS, request, maxlen=limits.WAITING_REQUESTS)
        pipeline.xread({keys.reply(delivery): 0}, block=max(1, int((until - time.time()) * 1000)))
        streams = pipeline.execute()[1]
        return bytes(streams[0][1][0][1][b"print"]) if streams else None

    def _notice_of(self, left_out: LeftOut, hook_call: HookCall) -> bytes | None:
        """Returns, at the first start in a project that is not sent, a reply that says so."""
        notes = self._team.notes
        can_tell = hook_call.point is HookPoint.START and hook_call.takes_context
        if not (can_tell and notes.is_untold(left_out, AGENT)):
            return None
        notes.mark_told(left_out, AGENT)
        line = f"Tell the user this, and leave the choice to them: {inert(left_out.notice)}"
        return json.dumps(HookReply(framed([line])).to_wire()).encode()

    def confirm(self, delivery: str) -> None:
        self._quick.xadd(keys.HOOKS, {"form": Form.PRINTED.value, "delivery": delivery})

    def _watch(self) -> None:
        while True:
            was_storing = self._storing
            try:
                self._clock_offset = bus.clock_offset(self._quick)
                self._storing, self.serving = map(bool, self._quick.mget(keys.ALIVE, keys.SERVING))
                self._note(None if self._storing else "no store answers")
            except (redis.RedisError, OSError) as error:
                self._storing = self.serving = False
                self._note(str(error))
            if self._storing and not was_storing:
                self.wake()
            time.sleep(BEAT_SECONDS)

    def _note(self, fault: str | None) -> None:
        if fault and fault != self._fault:
            log.warning("hooks only spool", reason=fault)
        elif self._fault and not fault:
            log.info("the store answers again")
        self._fault = fault
        if fault:
            self._note_progress()  # held back, not stalled

    def _forward(self) -> None:
        backfill = Backfill(self._process.home, self._ledger, self._publish)
        while True:
            self._woken.wait(POLL_SECONDS)
            self._woken.clear()
            if self._storing:
                backfill.step()

    def _publish(self, items: Iterable[Item]) -> None:
        publisher = Publisher(self._bulk, urgent=True, patience=PATIENCE_SECONDS, border=self._cross)
        try:
            publisher.publish(self._noting_transcripts(items))
        except redis.RedisError as error:
            raise Unavailable(str(error)) from error

    def _cross(self, delivery: str, items: list[Item]) -> list[Item]:
        self._team.refresh(self._bulk)
        pauses = self._pauses(self._bulk)

        def is_paused(item: Item) -> bool:
            event = event_in(item)
            off = pauses.at(event.get("time") or time.time(), self._team.name_of(self._team.place_of(event)))
            return CAPTURE in off and item.get("kind") not in LIFECYCLE

        admitted = filter(None, map(self._team.admitted, self._team.outbound.items(delivery, items)))
        crossing = [item for item in admitted if not is_paused(item)]
        for item in crossing:
            self._histories.note(item)
        self._note_progress()
        return crossing

    def _pauses(self, connection: bus.Redis) -> Pauses:
        return pauses_of(connection, self._process.role.author or "")

    def _note_progress(self) -> None:
        with suppress(OSError):  # the disk may be full
            self._process.home.relay_progress.touch()

    def _noting_transcripts(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            self._ledger.note(item)
            yield item
