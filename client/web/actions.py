"""What the pages' forms do. Each answers with a notice, and perhaps where to go or how to undo it."""

from collections.abc import Callable
from typing import Annotated, Literal

from fastapi import APIRouter, Form

from ...shared.protocol.changes import Unarchive
from ...shared.text.excerpt import one_line
from .backend import Backend
from .templating import link

Text = Annotated[str, Form()]
Flag = Annotated[bool, Form()]
Answer = dict[str, str]

NAMED_CHARS = 80  # of a memory that a notice names
RELOAD = "."  # as a place to go: the frame, with its list of projects, is out of date too


def action_routes(backend: Backend, stop: Callable[[], None]) -> APIRouter:
    routes = APIRouter(prefix="/actions")

    @routes.post("/remember")
    def remember(
        project: Text, text: Text = "", scope: Text = "project", triggers: Text = "", guard: Flag = False
    ) -> Answer:
        saved = backend.client(project).remember(
            _typed(text), scope=scope, triggers=_lines(triggers), guard=guard
        )
        replaced = "".join(f" It replaces “{one_line(each.text, NAMED_CHARS)}”." for each in saved.replaced)
        passed = (
            " It has the old one's triggers, guard or pin."
            if any(each.triggers or each.pinned for each in saved.replaced)
            else ""
        )
        return {
            "notice": f"Remembered.{replaced}{passed}",
            "go": link(f"/records/{saved.id}", project=project),
        }

    @routes.post("/edit/{id}")
    def edit(id: str, text: Text = "") -> Answer:
        backend.client(None).edit(id, _typed(text))
        return {"notice": "Saved. The earlier wording is kept as a version."}

    @routes.post("/triggers/{id}")
    def set_triggers(id: str, triggers: Text = "", guard: Flag = False) -> Answer:
        backend.client(None).set_triggers(id, _lines(triggers), guard=guard)
        return {"notice": "Triggers saved."}

    @routes.post("/pin/{id}")
    def pin(id: str, pinned: Flag) -> Answer:
        backend.client(None).pin(id, pinned=pinned)
        return {
            "notice": "Pinned. It never fades, and every session begins with it." if pinned else "Unpinned."
        }

    @routes.post("/archive/{id}")
    def archive(id: str) -> Answer:
        memory = backend.client(None)
        before = memory.show(id)
        memory.archive(id)
        return {"notice": "Archived.", "undo": f"/actions/unarchive/{before.id}/{before.state}"}

    @routes.post("/unarchive/{id}/{state}")
    def unarchive(id: str, state: Literal["current", "candidate"]) -> Answer:
        backend.connection(None).at(None).send(Unarchive(id=id, state=state))
        return {"notice": "It is back as it was."}

    @routes.post("/confirm/{id}")
    def confirm(id: str) -> Answer:
        backend.client(None).confirm(id)
        return {"notice": "It is current, and will not fade."}

    @routes.post("/settle/{id}/{other}")
    def settle(id: str, other: str, keep: Annotated[Literal["first", "second", "both"], Form()]) -> Answer:
        kept, rival = (other, id) if keep == "second" else (id, other)
        confirm(kept)
        if keep == "both":
            return confirm(rival) | {"notice": "Both are kept."}
        return archive(rival) | {"notice": f"The {keep} is kept, and the other is archived."}

    @routes.post("/forget/{id}")
    def forget(id: str, project: Text, purge: Flag = False) -> Answer:
        gone = backend.client(None).forget(id, purge=purge)
        beyond = f" Out of reach: {'; '.join(gone.out_of_reach)}." if gone.out_of_reach else ""
        derived = f", with {len(gone.ids) - 1} more that came from it" if len(gone.ids) > 1 else ""
        cut = f" Its words are cut out of {len(gone.cut)} more." if gone.cut else ""
        back = "".join(f" “{one_line(each.text, NAMED_CHARS)}” is current again." for each in gone.restored)
        others = (
            f" {gone.others_personal} of other authors' personal memories went too."
            if gone.others_personal
            else ""
        )
        return {
            "notice": f"It is forgotten{derived}.{cut}{back}{others}{beyond}",
            "go": link("/memories", project=project),
        }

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


def _typed(text: str) -> str:
    """Returns a form's text with plain line ends, since a browser sends each as CRLF."""
    return text.replace("\r\n", "\n").strip()


def _lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip()]
