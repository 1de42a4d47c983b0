"""Running a command on several records. If one of the ids is wrong, it is run on none."""

import re
from collections.abc import Callable
from typing import Annotated, TypeVar

from typer import Argument

from ...shared.model.errors import NotFound
from ...shared.model.records import Record, unknown_id
from ...shared.protocol.fields import clean_id
from ..client import Client
from .output import print_json, say

Result = TypeVar("Result")

Ids = Annotated[list[str], Argument(metavar="ID")]
JoinedIds = Annotated[str, Argument(metavar="ID[,ID...]")]  # where other words follow them


def ids_in(*arguments: str) -> list[str]:
    """Returns each id once. Commas and white space part them, also within one argument."""
    words = re.findall(r"[^\s,]+", " ".join(arguments)) or arguments  # an empty one must not pass for none
    return list(dict.fromkeys(map(clean_id, words)))


def for_each(
    memory: Client,
    arguments: list[str],
    act: Callable[[str], Result],
    tell: Callable[[str, Result], None],
    *,
    as_json: bool,
    spaced: bool = False,
    plain: Callable[[Result], object] = lambda result: result,
) -> None:
    """Acts on each id and tells the result. As JSON, one id gives that result, and several a list.

    `spaced` parts the results by an empty line, and `plain` gives what stands for one in JSON.
    """
    ids = ids_in(*arguments)
    if len(ids) > 1 and (unknown := unknown_among(memory, ids)):
        raise NotFound(f"Nothing was done. {unknown_id(*unknown)}")
    if not as_json:
        for record_id in ids:
            if spaced and record_id != ids[0]:
                say("")
            tell(record_id, act(record_id))
        return
    results = [plain(act(record_id)) for record_id in ids]
    print_json(results if len(arguments) > 1 or len(ids) > 1 else results[0])


def change_each(
    memory: Client,
    arguments: list[str],
    change: Callable[[str], Record],
    words: Callable[[Record], str],
    *,
    as_json: bool,
) -> None:
    """Changes each record, and says so in these words."""
    for_each(memory, arguments, change, lambda _, record: say(words(record)), as_json=as_json)


def unknown_among(memory: Client, ids: list[str]) -> list[str]:
    """Returns the ids that name no record."""
    unknown = []
    for record_id in ids:
        try:
            memory.show(record_id)
        except NotFound:
            unknown.append(record_id)
    return unknown
