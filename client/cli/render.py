"""Records as people read them."""

import json
import re
from collections.abc import Sequence
from datetime import datetime

from rich.text import Text

from ...shared.excerpt import one_line
from ...shared.records import GENERAL, Hit, Kind, Record
from ...shared.stop_words import STOP_WORDS
from .output import console, printable, say, table

SNIPPET_CHARS = 200
_FIXED_COLUMNS_WIDTH = 50
_WORD = re.compile(r"\w{3,}")


def print_hits(hits: Sequence[Hit], query: str = "") -> None:
    screen = console()
    width = max(30, screen.width - _FIXED_COLUMNS_WIDTH)
    words = _stems(query)
    rows = table("id", "when", "type", "session", "text")
    rows.columns[-1].no_wrap, rows.columns[-1].max_width = False, width
    for hit in hits:
        text = Text(printable(one_line(hit.title, width - len(_remarks(hit)))))
        text.append(_remarks(hit), "dim")
        if snippet := _snippet(hit, words, min(SNIPPET_CHARS, 2 * width - 12)):
            text.append("\n" + printable(snippet), "dim")
        if words:
            text.highlight_regex(f"(?i)(?:{'|'.join(words)})\\w*", "bold not dim")
        session = printable(hit.session or "")
        session = session[:8] if re.fullmatch(r"[0-9a-f-]{36}", session) else session[-12:]
        rows.add_row(Text(hit.id, "cyan"), _local(hit.time)[:10], printable(_label(hit)), session, text)
    screen.print(rows)


def print_record(record: Record, versions: Sequence[dict[str, str]]) -> None:
    facts = {
        "id": record.id,
        "kind": f"{record.kind} ({record.type.replace('_', ' ')})",
        "project": record.project,
        "time": _local(record.time),
        "session": record.session and f"{record.session} ({record.agent})",
        "speaker": record.speaker,
        "ref": record.ref,
        "outcome": record.outcome,
        "seen": record.count > 1 and f"{record.count} times",
        "files": ", ".join(record.files),
        "metadata": record.metadata and json.dumps(record.metadata, ensure_ascii=False),
    }
    say("".join(f"{name:<9} {value}\n" for name, value in facts.items() if value) + "\n" + record.text)
    for version in reversed(versions):
        say(f"\nUntil {_local(datetime.fromisoformat(version['replaced_at']))}:\n{version['text']}")


def _local(time: datetime) -> str:
    return time.astimezone().strftime("%Y-%m-%d %H:%M")


def _label(hit: Hit) -> str:
    return (
        hit.kind.value
        if hit.kind is not Kind.OBSERVATION
        else (hit.speaker or hit.type.replace("_", " "))[:10]
    )


def _remarks(hit: Hit) -> str:
    remarks = (
        hit.outcome not in (None, "success") and hit.outcome,
        hit.count > 1 and f"{hit.count} times",
        hit.project == GENERAL and GENERAL,
    )
    return "".join(f" ({remark})" for remark in remarks if remark)


def _stems(query: str) -> list[str]:
    """Rough beginnings of the query's words: enough to show where a hit matched."""
    words = [word for word in _WORD.findall(query.lower())[:40] if word not in STOP_WORDS]
    return list(dict.fromkeys(word[: max(4, len(word) - 3)] for word in words))


def _snippet(hit: Hit, words: list[str], length: int) -> str:
    """The passage past the title that holds most of the query's words."""
    text = " ".join(hit.text.split())
    shown = hit.title.removesuffix("…")[-20:]
    rest = text.partition(shown)[2].strip() if shown and shown in text else text
    lowered = rest.lower()
    starts = {max(0, match.start() - 30) for word in words for match in re.finditer(word, lowered[:20_000])}
    start = max(sorted(starts | {0}), key=lambda at: sum(word in lowered[at : at + length] for word in words))
    if start and " " in rest[start : start + 30]:
        start = rest.index(" ", start) + 1
    return rest and ("… " if start else "") + one_line(rest[start:], length)
