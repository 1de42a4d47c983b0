"""Scrubbing what a client sends. A field is free text unless it is known to be an identifier."""

from typing import Any

from ...shared.protocol.entries import Batch
from ...shared.scrub import Scrubber

Fields = dict[str, Any]

_IDENTIFIERS = {
    "op",
    "id",
    "session",
    "project",
    "location",
    "author",
    "caller",
    "call",
    "named",
    "otherwise",
}


def scrub_request(request: Fields, scrubber: Scrubber) -> Fields:
    """A write or a question."""
    if request.get("op") == "merge":  # each field's type says how it is scrubbed
        return Batch.model_validate(request, context=scrubber).model_dump()
    return {name: _scrubbed(name, value, scrubber) for name, value in request.items()}


def _scrubbed(name: str, value: Any, scrubber: Scrubber) -> Any:
    if name == "filters":
        return scrub_request(value, scrubber)
    if name == "text" and isinstance(value, str):
        return scrubber.message(value)
    return scrubber.identifier(value) if name in _IDENTIFIERS else scrubber.value(value)
