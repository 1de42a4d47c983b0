"""Which function serves each request, and the checks that come before any of them.

There is a table for reads and one for writes, so that neither worker loads the other's code.
"""

from collections.abc import Callable
from typing import Any

from ...shared.memory.context import RequestContext
from ...shared.memory.permissions import check_permissions
from ...shared.memory.repeats import only_once
from ...shared.protocol.messages import Read, Request, Write
from ...shared.protocol.replies import WireReply, success

Handler = Callable[[Any, Any], Any]  # takes a context and a request, and returns the reply


class Handlers(dict[type[Request[Any]], Handler]):
    """A table that files each handler under the class that its `request` is annotated with."""

    def __init__(self, *handlers: Handler) -> None:
        super().__init__({handler.__annotations__["request"]: handler for handler in handlers})

    def handle(self, context: RequestContext, request: Request[Any]) -> WireReply | None:
        """Serves a request, and returns its reply, or None for a write that a later stage replies to."""
        check_permissions(context, request)
        handler = self[type(request)]
        if isinstance(request, Write) and not request.is_idempotent:
            result = only_once(context, request, handler)
        else:
            result = handler(context, request)
        return success(request, result) if result is not None or isinstance(request, Read) else None
