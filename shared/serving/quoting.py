"""Quoting a session's work, in as many characters as there is room for."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..learning.work import FailingCheck
from ..text.excerpt import FORGOTTEN_MARK, one_line
from ..text.frame import inert
from ..text.items import Item

_LINK = re.compile(r"\[([^\]\n]{1,300})\]\([^()\s]{1,300}\)")


@dataclass(frozen=True)
class DetailedItem(Item):
    """An item with further lines under its own."""

    details: tuple[str, ...] = ()

    @cached_property
    def line(self) -> str:
        return "\n  ".join([f"- [{self.label}] {inert(self.words)}", *map(inert, self.details)])


@dataclass(frozen=True)
class Quoter:
    """Quotes texts and lists, at some share of their full length."""

    hidden: Callable[[str], str]
    scale: float

    def text(self, text: str, chars: int) -> str:
        """Returns the quotation, or nothing if no word of it is left."""
        kept = one_line(_LINK.sub(r"\1", self.hidden(text)), max(40, int(chars * self.scale)))
        return json.dumps(kept, ensure_ascii=False) if kept.replace(FORGOTTEN_MARK, "").strip(" .!") else ""

    def list(self, texts: Sequence[str], most: int, chars: int) -> str:
        shown = max(2, round(most * self.scale))
        quoted = filter(None, (self.text(each, chars) for each in texts[:shown]))
        return ", ".join(quoted) + (f" and {len(texts) - shown} more" if len(texts) > shown else "")

    def checks(self, failing: Sequence[FailingCheck]) -> str:
        return "; ".join(
            " with ".join(filter(None, (self.text(each.command, 100), self.text(each.error, 140))))
            + (", not run since later changes" if each.is_edited_since else "")
            for each in failing[: max(1, round(len(failing) * self.scale))]
        )


def labelled(parts: dict[str, str]) -> list[str]:
    """Returns a line for each part that has words."""
    return [f"{label}: {words}" for label, words in parts.items() if words]
