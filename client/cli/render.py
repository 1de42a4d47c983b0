"""Records as people read them."""

import json
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from rich.cells import cell_len
from rich.text import Text

from ...shared.model.records import GENERAL, NOTE, Hit, Kind, Record, State
from ...shared.text.excerpt import one_line
from ..passages import snippet, stems
from .output import console, printable, say, table

SNIPPET_CHARS = 200
_FADING = "{retention:.2f} ({tier}), strength {strength:.2f}"
_SOURCE = "\n  {id}  {type}: {title}"


def print_hits(hits: Sequence[Hit], query: str = "", *, marked: str | None = None) -> None:
    """Without a query it is a listing, which shows times of day and no passages."""
    words = stems(query)
    several_projects = len({hit.project for hit in hits} - {GENERAL}) > 1
    rows = table("id", "when", "type", "project" if several_projects else "session", "text")
    cells = [
        (
            hit.id,
            _local(hit.time)[: 10 if query else None],
            printable(_label(hit)),
            printable(hit.project if several_projects else _short_session(hit.session or "")),
        )
        for hit in hits
    ]
    screen = console()
    taken = sum(max(7, *map(cell_len, column)) + 2 for column in zip(*cells, strict=True))
    width = rows.columns[-1].max_width = max(20, screen.width - taken)
    rows.columns[-1].no_wrap = False
    for hit, (record_id, *facts) in zip(hits, cells, strict=True):
        text = Text(printable(one_line(hit.title, max(20, width - len(_remarks(hit))))))
        text.append(_remarks(hit), "dim")
        shows_passage = query or hit.kind is Kind.MEMORY
        if shows_passage and (passage := snippet(hit, words, min(SNIPPET_CHARS, 2 * width - 12))):
            text.append("\n" + printable(passage), "dim")
        if words:
            text.highlight_regex(f"(?i)(?:{'|'.join(words)})\\w*", "bold not dim")
        if hit.explanation:
            text.append("\n" + _explained(hit, hit.explanation), "yellow")
        if hit.id == marked:
            text = Text.assemble(("▶ ", "bold"), text)
        rows.add_row(Text(record_id, "cyan"), *facts, text)
    screen.print(rows)


def print_record(record: Record, story: dict[str, Any]) -> None:
    facts = {
        "id": record.id,
        "kind": f"{record.kind} ({record.type.replace('_', ' ')})",
        "project": record.project,
        "time": _local(record.time),
        "session": record.session and f"{record.session} ({record.agent})",
        "author": record.author,
        "speaker": record.speaker,
        "ref": record.ref,
        "outcome": record.outcome,
        "seen": record.count > 1 and f"{record.count} times",
        "state": record.state != State.CURRENT
        and " by ".join(filter(None, (record.state, record.replaced_by))),
        "marks": ", ".join(
            mark for mark in ("pinned", "guard", "stale", "personal") if getattr(record, mark)
        ),
        "expires": record.expires and _local(record.expires),
        "retention": "tier" in story and (_FADING.format(**story) if story["fades"] else "never fades"),
        "triggers": ", ".join(record.triggers),
        "served": ", ".join(f"{count} by {channel}" for channel, count in story["serves"].items()),
        "files": ", ".join(record.files),
        "metadata": record.metadata and json.dumps(record.metadata, ensure_ascii=False),
    }
    say("".join(f"{name:<9} {value}\n" for name, value in facts.items() if value) + "\n" + record.text)
    if story["learned_from"]:
        say("\nLearned from:" + "".join(_SOURCE.format(**source) for source in story["learned_from"]))
    if story["ratings"]:
        say(f"\nRatings (useful at least {story['usefulness']:.0%} of the time):")
    for each in story["ratings"]:
        evidence = f"inferred from {each['evidence']}" if each["inferred"] else each["evidence"]
        say(f"  {_local(datetime.fromisoformat(each['time']))}  {each['rating']}  {evidence}")
    if story["history"]:
        say("\nHistory:")
    for change in story["history"]:
        other = f" ({change['other']})" if change["other"] else ""
        when = _local(datetime.fromisoformat(change["time"]))
        say(f"  {when}  {change['action']}: {change['cause']}{other}")
    for version in reversed(story["versions"]):
        say(f"\nUntil {_local(datetime.fromisoformat(version['replaced_at']))}:\n{version['text']}")


def _explained(hit: Hit, shares: dict[str, float]) -> str:
    parts = ", ".join(
        f"{name} {share:+.3g}" for name, share in sorted(shares.items(), key=lambda each: -each[1])
    )
    return f"score {hit.score:.3g} = {parts}" + (
        "" if hit.relevance is None else f"; relevance {hit.relevance:.2f}"
    )


def _short_session(name: str) -> str:
    return name[:8] if re.fullmatch(r"[0-9a-f-]{36}", name) else one_line(name, 24)


def _local(time: datetime) -> str:
    return time.astimezone().strftime("%Y-%m-%d %H:%M")


def _label(hit: Hit) -> str:
    if hit.kind is Kind.EPISODE or hit.type == NOTE:
        return hit.kind
    return (
        one_line(hit.speaker, 13)
        if hit.speaker and hit.kind is Kind.OBSERVATION
        else hit.type.replace("_", " ")
    )


def _remarks(hit: Hit) -> str:
    remarks = (
        hit.outcome not in (None, "success") and hit.outcome,
        hit.count > 1 and f"{hit.count} times",
        hit.pinned and "pinned",
        hit.guard and "guard",
        hit.stale and "stale",
        hit.project == GENERAL and GENERAL,
        "personal" if hit.personal else hit.author,
    )
    return "".join(f" ({remark})" for remark in remarks if remark)
