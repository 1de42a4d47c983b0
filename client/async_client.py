"""The client, for asyncio."""

import asyncio
import functools
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from .client import Client

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _mirrored(
    method: Callable[Concatenate[Client, Arguments], Result],
) -> Callable[Concatenate["AsyncClient", Arguments], Coroutine[Any, Any, Result]]:
    async def in_thread(self: "AsyncClient", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return await asyncio.to_thread(method, self._client, *args, **kwargs)

    functools.update_wrapper(in_thread, method)
    return in_thread


class AsyncClient:
    """`Client` with coroutines. Each call waits in a thread, so the event loop never does."""

    def __init__(self, project: str | None = None, *, timeout: float | None = None) -> None:
        self._client = Client(project, timeout=timeout)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    close = _mirrored(Client.close)
    search = _mirrored(Client.search)
    timeline = _mirrored(Client.timeline)
    related = _mirrored(Client.related)
    list = _mirrored(Client.list)
    show = _mirrored(Client.show)
    recap = _mirrored(Client.recap)
    blame = _mirrored(Client.blame)
    remember = _mirrored(Client.remember)
    observe = _mirrored(Client.observe)
    edit = _mirrored(Client.edit)
    forget = _mirrored(Client.forget)
    confirm = _mirrored(Client.confirm)
    archive = _mirrored(Client.archive)
    pin = _mirrored(Client.pin)
    set_triggers = _mirrored(Client.set_triggers)
    rate = _mirrored(Client.rate)
    judge = _mirrored(Client.judge)
    consolidate = _mirrored(Client.consolidate)
    drain = _mirrored(Client.drain)
