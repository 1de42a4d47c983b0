"""What a prompt would bring, and why the rest would not come."""

from typing import Any

from ..model.injections import Channel
from ..serving.context import Context
from ..serving.items import grouped
from ..serving.server import Server, open_channels
from ..text.frame import framed


def explain(server: Server, context: Context, typed: str) -> dict[str, Any]:
    """`typed` is what a person wrote of the prompt."""
    weighed = server.weigh(context, typed) if typed else []
    is_open = Channel.PROMPT in open_channels(context)
    items = [each.item for each in weighed if each.item and is_open]
    obstacles = {
        "no person typed this prompt": not typed,
        "the prompt channel is paused or switched off": not is_open,
        "no memory or past session comes near it": not weighed,
        "no candidate passes": not items,
    }
    candidates = [
        {name: each.row[name] for name in ("id", "kind", "type", "title")}
        | {name: getattr(each.evidence, name) for name in ("words", "coverage", "similarity")}
        | {"matched": each.evidence.row["id"], "served": each.item in items, "reason": each.reason}
        for each in weighed
    ]
    return {
        "text": framed(grouped(items)) if items else "",
        "reason": next((reason for reason, holds in obstacles.items() if holds), None),
        "candidates": sorted(candidates, key=lambda each: not each["served"]),
    }
