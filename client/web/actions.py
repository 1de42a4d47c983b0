"""What the pages' forms do. Each answers with a notice, and perhaps where to go and how to undo it."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel

from ...shared.model import identity
from ...shared.model.errors import InvalidInput
from ...shared.model.memory_types import NOTE
from ...shared.model.records import GENERAL, Forgotten, Kind
from ...shared.protocol.curating import Act, Curate, Seen, Undo
from .backend import Backend
from .journal import Answer, Journal, UndoStep
from .notices import forgetting_notice, notice_of
from .templating import link, render

RELOAD = "."  # as a place to go: the frame is out of date too


class PostedForm(BaseModel):
    once: str  # names one sending of a form, however often it arrives


class AboutRecords(PostedForm):
    project: str
    seen: list[str] = []  # each record as ID:REVISION

    @property
    def records(self) -> list[Seen]:
        return [
            Seen(id=id, revision=revision) for id, _, revision in (each.partition(":") for each in self.seen)
        ]


class Curation(AboutRecords):
    act: Act
    text: str = ""
    type: str = NOTE
    triggers: str = ""
    guard: bool = False
    everywhere: bool = False
    to: str = ""


class Forgetting(AboutRecords):
    session: str = ""
    purge: bool = False
    foreseen: str = ""  # a digest of what the person was shown would go


class Undoing(PostedForm):
    step: str


def action_routes(backend: Backend, stop: Callable[[], None]) -> APIRouter:
    routes, journal = APIRouter(prefix="/actions"), Journal()

    @routes.post("/curate")
    def curate(form: Annotated[Curation, Form()]) -> Answer:
        return journal.once(form.once, lambda: _curate(backend, journal, form))

    @routes.post("/undo")
    def undo(form: Annotated[Undoing, Form()]) -> Answer:
        return journal.once(form.once, lambda: _undo(backend, journal, form.step))

    @routes.post("/foresee")
    def foresee(request: Request, form: Annotated[Forgetting, Form()]) -> Response:
        """Shows what a forget would take, which cannot be undone."""
        going = _forget(backend, form, dry_run=True)
        named = [backend.client(None).show(each.id) for each in form.records]
        summaries = [each for each in named if each.kind is Kind.EPISODE and each.session]
        values = {"going": going, "named": named, "summaries": summaries, "foreseen": _digest_of(going)}
        return render(request, "forgetting", project=form.project, form=form, **values)

    @routes.post("/forget")
    def forget(form: Annotated[Forgetting, Form()]) -> Answer:
        return journal.once(form.once, lambda: _forget_as_foreseen(backend, journal, form))

    @routes.post("/start")
    def start() -> Answer:
        backend.start()
        return {"notice": "Afterword is running.", "go": RELOAD}

    @routes.post("/quit")
    def quit_server() -> Answer:
        stop()
        return {
            "farewell": "The web UI has stopped. Afterword goes on capturing; `afterword ui` opens it again."
        }

    return routes


def _curate(backend: Backend, journal: Journal, form: Curation) -> Answer:
    request = Curate(
        act=form.act,
        records=form.records,
        text=form.text.replace("\r\n", "\n").strip(),  # a browser sends each line end as CRLF
        type=form.type,
        triggers=[line for line in form.triggers.splitlines() if line.strip()],
        guard=form.guard,
        project=form.to or None,
    )
    done = backend.connection(GENERAL if form.everywhere else form.project).send(request)
    answer: Answer = {"notice": (notice := notice_of(form.act, done))}
    if done.changes:
        answer["step"] = journal.add(UndoStep(done, notice))
    if form.act is Act.ADD:
        answer["go"] = link(f"/records/{done.subjects[0]}", project=form.project)
    return answer


def _undo(backend: Backend, journal: Journal, name: str) -> Answer:
    step = journal.step(name)
    backend.connection(None).at(None).send(Undo(done=step.done))
    journal.drop(name)
    made = [each.id for each in step.done.changes if not each.before]
    return {"notice": f"This is undone: {step.notice}", "gone": made}


def _forget_as_foreseen(backend: Backend, journal: Journal, form: Forgetting) -> Answer:
    if _digest_of(_forget(backend, form, dry_run=True)) != form.foreseen:
        raise InvalidInput("Nothing was forgotten, since more or less would go now than you were shown.")
    gone = _forget(backend, form, purge=form.purge)
    journal.drop_all_about([*gone.ids, *gone.cut])
    return {"notice": forgetting_notice(gone, purged=form.purge), "gone": [*gone.ids, form.session]}


def _forget(backend: Backend, form: Forgetting, **options: Any) -> Forgotten:
    if form.session:
        return backend.client(None).forget(session=form.session, project=form.project, **options)
    if not form.seen:
        raise InvalidInput("Select what is to be forgotten.")
    return backend.client(None).forget([each.id for each in form.records], **options)


def _digest_of(going: Forgotten) -> str:
    return identity.record_id(
        sorted(going.ids), sorted(going.cut), sorted(each.text for each in going.memories)
    )
