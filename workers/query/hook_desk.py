"""The query worker's side of a hook: it answers in time or not at all, and records what was printed."""

import json
import time
from collections import defaultdict
from dataclasses import dataclass, replace

from ...producers.agents.registry import occasion_in
from ...shared.model import identity
from ...shared.model.injections import COMPACTION, Injection
from ...shared.model.location import Location, named
from ...shared.model.occasion import PROBE, Cue, Occasion, Reply
from ...shared.protocol import keys
from ...shared.serving.context import Context
from ...shared.serving.server import Server
from ...shared.serving.unanswered import note_owed, opening_owed, owe_opening
from ...shared.store import projects
from ...shared.store.authors import visible_from
from ...shared.store.database import transaction
from ...shared.text.frame import framed
from ..base.repairs import Repairs
from ..base.runtime import Runtime

PRINTING_SECONDS = 0.1  # from the deadline, until a reply that was not confirmed counts as missed
STORING_SECONDS = 600  # after which an injection is surely in the store
CALLER_SECONDS = 3_600  # a call may wait long for the user's permission
_REPLY_SECONDS = 5


@dataclass
class Delivery:
    occasion: Occasion
    location: Location
    injections: list[Injection]
    opens: bool
    counts_until: float


class HookDesk:
    def __init__(self, runtime: Runtime, server: Server) -> None:
        self._runtime, self._server = runtime, server
        self._patience = runtime.settings.inject_deadline_ms / 1000
        self._deliveries: defaultdict[tuple[str, str], dict[str, Delivery]] = defaultdict(dict)
        self._unconfirmed: dict[str, Delivery] = {}
        self._repairs = Repairs(runtime.home, runtime.settings)

    def answer(self, entry: dict[str, bytes]) -> Occasion | None:
        """For a hook of this machine, with the exact bytes to print."""
        delivery, until, printed = entry["delivery"].decode(), float(entry["time"]) + self._patience, ""
        adapter, occasion = occasion_in(entry)
        try:
            if adapter and occasion:
                occasion = replace(occasion, author=self._runtime.author)
                if reply := self._reply(occasion, delivery, until):
                    printed = adapter.render(occasion, reply)
        finally:
            self._send(delivery, printed, until)
        if occasion:
            self._repairs.check(occasion)
        return occasion

    def answer_relayed(self, entry: dict[str, bytes]) -> Occasion:
        """For a relay, which has run the adapter and renders the reply itself."""
        delivery, until = entry["delivery"].decode(), float(entry["deadline"]) - self._runtime.clock_offset
        asked, reply = json.loads(entry["payload"]), None
        occasion = Occasion.from_wire(asked["occasion"])
        if asked["owed"] is not None:
            note_owed(self._runtime.home, occasion, asked["owed"])
        try:
            reply = self._reply(occasion, delivery, until)
        finally:
            self._send(delivery, json.dumps(vars(reply)) if reply else "", until)
        return occasion

    def _send(self, delivery: str, printed: str, until: float) -> None:
        """Even with nothing to say it replies, so that the hook need not wait."""
        if time.time() < until:
            key, pipeline = keys.reply(delivery), self._runtime.redis.pipeline(transaction=False)
            pipeline.xadd(key, {"print": printed}).expire(key, _REPLY_SECONDS).execute()
            return
        self._runtime.measures.count("late", "hook")
        if missed := self._unconfirmed.get(delivery):
            missed.counts_until = 0

    def confirm(self, delivery: str) -> None:
        if printed := self._unconfirmed.pop(delivery, None):
            printed.counts_until = time.time() + STORING_SECONDS
            if printed.opens:
                opening_owed(self._runtime.home, printed.occasion).unlink(missing_ok=True)
            self._store(delivery, printed)

    def tidy(self) -> None:
        long_ago = time.time() - STORING_SECONDS
        for session, deliveries in list(self._deliveries.items()):
            for old in [name for name, each in deliveries.items() if each.counts_until < long_ago]:
                del deliveries[old]
                self._unconfirmed.pop(old, None)
            if not deliveries:
                del self._deliveries[session]

    def place(self, occasion: Occasion) -> tuple[Location, list[int], int | None]:
        """Where it is, the projects that it sees, and its session if that is stored yet."""
        db = self._runtime.db
        known = projects.sessions_called(db, occasion.agent, occasion.session)
        if occasion.project:
            location = named(occasion.project)
        elif known and occasion.folder == known[0].root:
            location = named(known[0].project.name)
        else:
            location = projects.location_of(occasion.location, occasion.folder)
            if known:
                location = replace(named(known[0].project.name), submodule=location.submodule)
        project = projects.find_project(db, location)
        session = projects.session_from(db, occasion.agent, occasion.session, project) if project else None
        if session and session.project != project:  # the user has moved it
            location, project = named(session.project.name), session.project
        visible = visible_from(db, project, occasion.author, location.submodule)
        return location, visible, session.id if session else None

    def _reply(self, occasion: Occasion, delivery: str, until: float) -> Reply | None:
        runtime = self._runtime
        if occasion.session.startswith(PROBE):
            return Reply(framed([occasion.session]))
        if occasion.own_call and occasion.ref and occasion.cue is Cue.BEFORE_TOOL:
            where = vars(self.place(occasion)[0])  # the session may not be stored yet
            caller = {"agent": occasion.agent, "session": occasion.session, "location": where}
            runtime.redis.set(keys.caller(occasion.ref), json.dumps(caller), ex=CALLER_SECONDS)
        owe_opening(runtime.home, occasion)
        if occasion.own_call or time.time() >= until:
            return None
        marker = opening_owed(runtime.home, occasion)
        with transaction(runtime.db, write=False):
            location, visible, session = self.place(occasion)
            deliveries = self._deliveries[occasion.agent, occasion.session]
            if (owed := marker.exists()) and (compacted_at := marker.read_text()):
                self._note_compaction(replace(occasion, time=float(compacted_at)), location)
                marker.write_text("")
            counting = [each for each in deliveries.values() if each.counts_until > time.time()]
            context = Context(
                db=runtime.db,
                settings=runtime.settings,
                projects=visible,
                session=session,
                author=occasion.author,
                agent=occasion.agent,
                subagent=occasion.subagent,
                now=occasion.time,
                unstored=[injection for each in counting for injection in each.injections],
            )
            offer = self._server.answer(occasion, context, owed=owed)
        opens = owed and occasion.takes_context and occasion.cue not in (Cue.STOP, Cue.BEFORE_COMPACTION)
        if not offer:
            if opens:
                marker.unlink()
            return None
        sent = Delivery(
            occasion, location, offer.injections, opens and not offer.reply.blocks, until + PRINTING_SECONDS
        )
        deliveries[delivery] = self._unconfirmed[delivery] = sent
        return offer.reply

    def _note_compaction(self, occasion: Occasion, location: Location) -> None:
        name = identity.record_id(occasion.agent, occasion.session, occasion.time, COMPACTION)
        mark = Injection(id=name, time=occasion.time, channel=COMPACTION, subagent=occasion.subagent)
        noted = Delivery(occasion, location, [mark], False, time.time() + STORING_SECONDS)
        self._deliveries[occasion.agent, occasion.session][name] = noted
        self._store(name, noted)

    def _store(self, name: str, delivery: Delivery) -> None:
        """Through the pipeline, since this worker only reads the store."""
        write = {
            "op": "served",
            "author": delivery.occasion.author,
            "location": vars(delivery.location),
            "caller": {"agent": delivery.occasion.agent, "session": delivery.occasion.session},
            "injections": [vars(each) for each in delivery.injections],
        }
        entry = {"form": keys.Form.WRITE.value, "delivery": f"served-{name}", "deadline": "inf"}
        self._runtime.redis.xadd(keys.EVENTS, entry | {"payload": json.dumps(write)})
