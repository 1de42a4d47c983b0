"""Replying to a hook, and counting the reply as served once the hook has printed it."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from ...config.home import Home
from ...config.settings import Settings
from ..memory.projects.recognising import find_project
from ..memory.scopes import visible_from
from ..memory.sessions import location_of
from ..model import identity
from ..model.hook_calls import PROBE, CheckoutState, HookCall, HookPoint, HookReply
from ..model.injections import COMPACTION, SWITCHES, Injection
from ..model.location import named
from ..projects.checkout_state import state_of
from ..protocol.envelope import Caller
from ..protocol.feedback import NoteServed, NoteTold
from ..store import notices
from ..store.audit import last_entry
from ..store.database import Database, transaction
from ..store.pauses import paused
from ..store.sessions import session_from, sessions_called
from ..text.frame import framed
from .context import AgentContext
from .due_openings import note_if_opening, opening_marker
from .notices import notice
from .selection import Selector

PRINTING_SECONDS = 0.1  # from the deadline, until a reply that was not confirmed counts as missed
STORING_SECONDS = 600  # after which an injection is surely in the store


@dataclass(frozen=True)
class Whereabouts:
    """Where a hook's session is."""

    caller: Caller
    scopes: list[int]  # those that it sees
    session: int | None  # if it is stored yet


@dataclass
class _SentReply:
    hook_call: HookCall
    caller: Caller
    injections: list[Injection]
    counts_until: float
    opens: bool = False
    told: NoteTold | None = None  # if it holds a notice
    is_printed: bool = False


class Responder:
    """Replies to hooks, and remembers each reply until the store has it. Several threads may share it."""

    def __init__(
        self,
        home: Home,
        settings: Settings,
        post: Callable[[NoteServed | NoteTold, Caller], None],
        announce: Callable[[str, Caller], None],
    ) -> None:
        """Takes `announce`, which is told who is about to call an MCP tool, under the call's id."""
        self._home, self._settings, self._post, self._announce = home, settings, post, announce
        self._sent: dict[str, _SentReply] = {}  # by the hook's delivery id
        # By author and project, the last entry of the audit trail up to which there was nothing to tell.
        self._quiet_to: dict[tuple[str | None, int], int] = {}
        self._telling = threading.Lock()

    def reply(
        self, db: Database, selector: Selector, hook_call: HookCall, delivery: str, until: float
    ) -> HookReply | None:
        """Returns what the hook is to print, unless there is nothing or the time `until` has passed."""
        if hook_call.session.startswith(PROBE):
            return HookReply(framed([hook_call.session]))
        if hook_call.own_call and hook_call.ref and hook_call.point is HookPoint.BEFORE_TOOL:
            caller = replace(whereabouts(db, hook_call).caller, subagent=hook_call.subagent)
            self._announce(hook_call.ref, caller)
        note_if_opening(self._home, hook_call)
        if time.time() >= until or (hook_call.own_call and hook_call.point is HookPoint.BEFORE_TOOL):
            return None
        marker = opening_marker(self._home, hook_call)
        with transaction(db, write=False):
            here = whereabouts(db, hook_call)
            if (is_due := marker.exists()) and (compacted_at := marker.read_text()):
                self._note_compaction(replace(hook_call, time=float(compacted_at)), here.caller)
                marker.write_text("")
            checkout = _checkout_of(hook_call, for_opening=is_due)
            context = AgentContext(
                db=db,
                settings=self._settings,
                scopes=here.scopes,
                session=here.session,
                author=hook_call.author,
                agent=hook_call.agent,
                subagent=hook_call.subagent,
                now=hook_call.time,
                branch=checkout.branch,
                checkout=checkout,
                place=location_of(hook_call.location, hook_call.folder) if is_due else None,
                unstored=self._unstored(here.caller),
            )
            is_due = is_due and not hook_call.own_call
            offer = None if hook_call.own_call else selector.answer(hook_call, context, opening_is_due=is_due)
            reply = offer.reply if offer else HookReply("")
            opens = (
                is_due
                and hook_call.takes_context
                and hook_call.point not in (HookPoint.STOP, HookPoint.BEFORE_COMPACTION)
                and not reply.blocks
            )
            injections = offer.injections if offer else []
            sent = _SentReply(hook_call, here.caller, injections, until + PRINTING_SECONDS, opens)
            with self._telling:
                if hook_call.shows_notices and not (reply.blocks or hook_call.subagent):
                    line, sent.told = self._notice(context)
                    reply = replace(reply, notice=line)
                if offer or reply.notice:
                    self._sent[delivery] = sent
                    return reply
        if opens:
            marker.unlink(missing_ok=True)
        return None

    def note_missed(self, delivery: str) -> None:
        """Notes that the reply was ready too late to be sent."""
        self._sent.pop(delivery, None)

    def note_printed(self, delivery: str) -> None:
        if (sent := self._sent.get(delivery)) and not sent.is_printed:
            sent.is_printed, sent.counts_until = True, time.time() + STORING_SECONDS
            if sent.opens:
                opening_marker(self._home, sent.hook_call).unlink(missing_ok=True)
            if sent.injections:
                self._post(NoteServed(injections=sent.injections), sent.caller)
            if sent.told:
                self._post(sent.told, sent.caller)

    def tidy(self) -> None:
        for delivery, sent in list(self._sent.items()):
            if sent.counts_until < time.time() - STORING_SECONDS:
                self._sent.pop(delivery, None)

    def _notice(self, context: AgentContext) -> tuple[str, NoteTold | None]:
        """Returns what the person has yet to be told, and the write that says that they were."""
        if not self._settings.notices:
            return "", None
        db, author, now = context.db, context.author, time.time()
        last, projects = last_entry(db), notices.projects_of(db, context.scopes)
        if all(self._quiet_to.get((author, each), 0) >= last for each in projects):
            return "", None
        if paused(db, context.scopes[-1], context.now, author) >= set(SWITCHES):
            return "", None
        after = {
            each: max(notices.told_to(db, each, author), self._quiet_to.get((author, each), 0))
            for each in projects
        }
        is_sure = True  # unless a hook may yet fail to print what it was sent
        for sent in list(self._sent.values()):
            if sent.told and sent.caller.author == author and sent.counts_until > now:
                is_sure = is_sure and sent.is_printed
                after |= {
                    each: max(after[each], sent.told.entry) for each in after if each in sent.told.projects
                }
        if line := notice(db, after, author):
            return line, NoteTold(projects=projects, entry=last)
        if is_sure:
            self._quiet_to |= {(author, each): last for each in projects}
        return "", None

    def _unstored(self, caller: Caller) -> list[Injection]:
        now, session = time.time(), (caller.session, caller.agent)
        return [
            injection
            for sent in list(self._sent.values())
            if (sent.caller.session, sent.caller.agent) == session and sent.counts_until > now
            for injection in sent.injections
        ]

    def _note_compaction(self, hook_call: HookCall, caller: Caller) -> None:
        name = identity.record_id(hook_call.agent, hook_call.session, hook_call.time, COMPACTION)
        mark = Injection(id=name, time=hook_call.time, channel=COMPACTION, subagent=hook_call.subagent)
        self._sent[name] = _SentReply(hook_call, caller, [mark], counts_until=0)
        self.note_printed(name)


def _checkout_of(hook_call: HookCall, *, for_opening: bool) -> CheckoutState:
    """Returns what a relay has read of the hook's folder, or else reads it, if it is on this machine."""
    is_elsewhere = hook_call.location and hook_call.location.get("machine")
    return hook_call.checkout or state_of(None if is_elsewhere else hook_call.folder, for_opening=for_opening)


def whereabouts(db: Database, hook_call: HookCall) -> Whereabouts:
    """Places a hook's session: it stays in the project where it began, unless the user names or moves it."""
    known = sessions_called(db, hook_call.agent, hook_call.session)
    if hook_call.project:
        location = named(hook_call.project)
    elif known and hook_call.folder == known[0].root:
        location = named(known[0].project.name)
    else:
        location = location_of(hook_call.location, hook_call.folder)
        if known:
            location = replace(named(known[0].project.name), submodule=location.submodule)
    project = find_project(db, location)
    session = session_from(db, hook_call.agent, hook_call.session, project) if project else None
    if session and session.project != project:  # the user has moved it
        location, project = named(session.project.name), session.project
    caller = Caller(
        author=hook_call.author, location=location, agent=hook_call.agent, session=hook_call.session
    )
    scopes = visible_from(db, project, hook_call.author, location.submodule)
    return Whereabouts(caller, scopes, session.id if session else None)
