"""Single requests, for a caller that keeps no connection."""

from ..producers.agents.common.messages import typed_text
from ..shared.model.location import Location
from ..shared.protocol.messages import Request, Result
from ..shared.protocol.serving import PromptPreview, Why
from .connection import connect


def ask(request: Request[Result], location: Location | None = None) -> Result:
    """Sends one request in a project or, with None, in every project, and returns its reply."""
    with connect(location) as connection:
        return connection.send(request)


def preview_prompt(prompt: str, location: Location, session: str | None) -> PromptPreview:
    """Returns what a prompt would bring. As in a hook, only what a person typed of it counts."""
    with connect(location) as connection:
        return connection.in_session(session).send(Why(typed=typed_text(prompt)))
