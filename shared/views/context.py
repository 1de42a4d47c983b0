"""What the handler of a question works with, besides the store."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from ..memory.context import RequestContext
from ..protocol.envelope import Caller
from ..protocol.messages import Write

if TYPE_CHECKING:  # the dedup pool imports the table of handlers too, and needs no index library
    from ..search.engine import SearchEngine


class Neighbours(Protocol):
    """What a question may need of the rest of the stack."""

    def post(self, request: Write[object], caller: Caller) -> None:
        """Sends a write down the pipeline, since a question only reads the store."""

    def take_announcement(self, call: str) -> Caller | None:
        """Returns who a hook said is making that call of an MCP tool, and uses the announcement up."""

    def will_embed(self) -> bool:
        """Tells whether the embed pool has its model, or is loading one that is compiled."""

    def warm_up_prompts(self, scopes: list[int]) -> None:
        """Loads what the next prompt in these scopes would have to wait for."""


@dataclass(frozen=True, kw_only=True)
class ReadContext(RequestContext):
    engine: "SearchEngine"
    neighbours: Neighbours
