"""A request on its way: with who makes it, and the key that keeps a write from being made twice."""

import json
import os
import pkgutil
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any, Generic

from ..model.errors import InvalidInput
from ..model.location import Location, named
from ..model.records import GENERAL
from ..scrub import Scrubber
from . import keys
from .fields import GivenName, Name, Place
from .messages import Message, Read, Request, Result, as_json, validated


class Caller(Message):
    """Who makes a request, and where."""

    author: Name | None = None  # in a team
    location: Place | None = None  # None stands for every project, or for none in particular
    agent: Name | None = None  # the coding agent whose session it is, if that is known
    session: GivenName | None = None  # the agent's own id for it
    subagent: Name | None = None  # if hooks follow the session: a subagent's id, or "" for the main agent
    is_agent: bool = False  # whether the agent asks, and not the user

    @property
    def place(self) -> Location:
        """Returns the caller's location, or else the general scope."""
        return self.location or named(GENERAL)


@dataclass(frozen=True)
class Envelope(Generic[Result]):
    request: Request[Result]
    caller: Caller = field(default_factory=Caller)
    key: str = field(default_factory=lambda: os.urandom(16).hex())  # the same when a write is repeated

    def to_wire(self) -> dict[str, Any]:
        return {
            "operation": type(self.request).__name__,
            "request": as_json(self.request),
            "caller": as_json(self.caller),
            "key": self.key,
        }

    def to_entry(self) -> dict[str, object]:
        """Returns the fields that carry it on a stream."""
        return {"form": keys.Form.REQUEST.value, "payload": json.dumps(self.to_wire())}

    @property
    def stream(self) -> str:
        if isinstance(self.request, Read):
            return keys.HOOKS if self.request.follows_hooks else keys.READS
        return keys.EVENTS

    @staticmethod
    def from_wire(wire: dict[str, Any], scrubber: Scrubber | None = None) -> "Envelope[Any]":
        """Reads an envelope, and with a scrubber also scrubs each field as its type says."""
        if not (kind := request_types().get(wire.get("operation", ""))):
            raise InvalidInput(
                "The running stack does not know this request, so one of the two is older. "
                "Upgrade that, and run `afterword up`."
            )
        request, caller = (
            validated(kind, wire["request"], scrubber),
            validated(Caller, wire["caller"], scrubber),
        )
        return Envelope(request, caller, str(wire["key"]))

    def scrubbed(self, scrubber: Scrubber) -> "Envelope[Result]":
        request = validated(type(self.request), as_json(self.request), scrubber)
        return Envelope(request, validated(Caller, self.caller, scrubber), self.key)


@cache
def request_types() -> dict[str, type[Request[Any]]]:
    """Returns every operation of this package, by name. A class that others extend is none."""
    for module in pkgutil.iter_modules(import_module(__package__).__path__):
        import_module(f"{__package__}.{module.name}")
    found = {}
    waiting: list[type[Request[Any]]] = [Request]
    while waiting:
        kind = waiting.pop()
        waiting += kind.__subclasses__()
        if not kind.__subclasses__():
            found[kind.__name__] = kind
    return found
