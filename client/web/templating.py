"""Rendering pages. Every value is escaped, and no template marks one as safe."""

import re
import time
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse

from ...shared.protocol.curating import revision_of
from ...shared.text.counts import counted
from ...shared.text.excerpt import one_line
from ...shared.text.items import age
from .labels import KIND_NOUNS, grouped_pauses, in_words, label, what_is_paused

Time = float | datetime

_HEADING = re.compile(r"\A(?: {0,3}#{1,6}(?:[ \t].*)?|(?:.+\n)+? {0,3}(?:=+|-+)[ \t]*)(?:\n|\Z)(?:[ \t]*\n)*")


def link(path: str, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{given}" if given else path


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    def to(path: str, **query: object) -> str:
        return link(path, **{"project": values["project"]} | query)

    def here(**changes: object) -> str:
        """Returns a link to this page, with other parameters."""
        dropped = dict.fromkeys(("token", "ticket", "page", "at", "first"))
        return to(request.url.path, **dict(request.query_params) | dropped | changes)

    page = _environment.get_template(f"{template}.html").render(
        values, to=to, here=here, path=request.url.path, status=status, browser_key=request.state.browser_key
    )
    return HTMLResponse(page.encode(errors="replace"), status)


def entrance() -> str:
    """Returns the page for a browser's request that has no key. Its script asks again with the key."""
    return _environment.get_template("entrance.html").render()


def _seconds(moment: Time) -> float:
    return moment.timestamp() if isinstance(moment, datetime) else moment


def _local(moment: Time, form: str = "%Y-%m-%d %H:%M") -> str:
    return time.strftime(form, time.localtime(_seconds(moment)))


def _without_heading(section: str) -> str:
    """Returns a section's text without the heading that it begins with, but with its first line's indent."""
    return _HEADING.sub("", section, count=1)


def _split_at_matches(text: str, words: list[str]) -> list[str]:
    """Returns the text in parts, of which every second one is a match."""
    return re.split(f"(?i)((?:{'|'.join(map(re.escape, words))})\\w*)", text) if words else [text]


_environment = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals["KIND_NOUNS"] = KIND_NOUNS
_environment.filters |= {
    "ago": lambda moment: age(time.time() - _seconds(moment)),
    "counted": counted,
    "grouped_pauses": grouped_pauses,
    "has_passed": lambda moment: bool(moment) and _seconds(moment) <= time.time(),
    "in_words": in_words,
    "label": label,
    "local": _local,
    "number": "{:,}".format,
    "one_line": one_line,
    "seen": lambda record: f"{record.id}:{revision_of(record)}",
    "split_at_matches": _split_at_matches,
    "what_is_paused": what_is_paused,
    "without_heading": _without_heading,
}
