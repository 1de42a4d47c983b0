"""JSON with comments and trailing commas. It is edited in place, so that every comment stays."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

_STRING = r'"(?:[^"\\]|\\.)*"'
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[\]}}])")
_TOKEN = re.compile(rf'{_STRING}|[\[\]{{}},]|[^\s\[\]{{}},:"]+')

Splice = tuple[int, int, str]  # from, to, and what goes there


@dataclass
class _Node:
    """The position of a value in the text. As a member of an object it begins with its key."""

    begin: int
    start: int
    end: int
    comma: int | None = None
    children: dict[Any, "_Node"] = field(default_factory=dict)  # by key or position


def as_plain_json(text: str) -> str:
    """Blanks out comments and trailing commas, so that an error still names the right line and column."""
    return _STRING_OR_LAST_COMMA.sub(_blank, _STRING_OR_COMMENT.sub(_blank, text))


def comments(text: str) -> list[str]:
    return [comment for comment in _STRING_OR_COMMENT.findall(text) if comment]


def edited(text: str, data: dict[str, Any], indent: str) -> str:
    """Returns the text, changed only where it differs from `data`."""
    if not (plain := as_plain_json(text)).strip():
        return edited(f"{text.rstrip()}\n{{}}\n", data, indent)
    tokens = _TOKEN.finditer(_STRING_OR_COMMENT.sub(_blank, text))
    splices = list(_Editor(text, indent).changes(_node(next(tokens), tokens), json.loads(plain), data, 0))
    # From the end, so that positions hold; those at one position keep their order.
    for start, end, new in sorted(splices, key=lambda splice: splice[:2])[::-1]:
        text = text[:start] + new + text[end:]
    return text


@dataclass(frozen=True)
class _Editor:
    text: str
    indent: str

    def changes(self, node: _Node, old: Any, new: Any, depth: int) -> Iterator[Splice]:
        if old == new:
            return
        if isinstance(old, dict) and isinstance(new, dict):
            kept = [key for key in node.children if key in new]
            added = [f"{json.dumps(key)}: {self._dump(new[key], depth + 1)}" for key in new if key not in old]
            for key in kept:
                yield from self.changes(node.children[key], old[key], new[key], depth + 1)
        elif isinstance(old, list) and isinstance(new, list):
            kept = _kept_in_front(old, new)
            added = [self._dump(item, depth + 1) for item in new[len(kept) :]]
        else:
            yield node.start, node.end, self._comments(node.start, node.end) + self._dump(new, depth)
            return
        for key, child in node.children.items():
            if key not in kept:
                yield from self._removal(child)
        yield from self._ending(node, node.children[kept[-1]] if kept else None, added, depth)

    def _ending(self, node: _Node, last: _Node | None, added: list[str], depth: int) -> Iterator[Splice]:
        trailing = bool(node.children) and [*node.children.values()][-1].comma is not None
        if last and added and last.comma is None:
            yield last.end, last.end, ","
        elif last and last.comma is not None and not (added or trailing):
            yield last.comma, last.comma + 1, ""
        if added:
            at = len(self.text[: node.end - 1].rstrip())
            lines = ",".join(self._line(depth + 1) + each for each in added) + ("," if trailing else "")
            yield at, at, lines + ("" if "\n" in self.text[at : node.end] else self._line(depth))

    def _removal(self, node: _Node) -> Iterator[Splice]:
        inside = self._comments(node.begin, node.end)
        shares_line = self.text[node.end :].partition("\n")[0].strip(", \t\r")
        begin = node.begin if inside or shares_line else len(self.text[: node.begin].rstrip())
        yield begin, node.end, inside
        if node.comma is not None:
            yield node.comma, node.comma + 1, ""

    def _comments(self, start: int, end: int) -> str:
        return "".join(comment + self._line(0) for comment in comments(self.text[start:end]))

    def _dump(self, value: Any, depth: int) -> str:
        return json.dumps(value, ensure_ascii=False, indent=self.indent).replace("\n", self._line(depth))

    def _line(self, depth: int) -> str:
        return ("\r\n" if "\r\n" in self.text else "\n") + self.indent * depth


def _kept_in_front(old: list[Any], new: list[Any]) -> list[int]:
    """Returns the positions of the old items with which the new list begins."""
    kept: list[int] = []
    for position, item in enumerate(old):
        if new[len(kept) : len(kept) + 1] == [item]:
            kept.append(position)
    return kept


def _node(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Node:
    node = _Node(first.start(), first.start(), first.end())
    if first[0] in ("{", "["):
        child = node
        while (token := next(tokens))[0] not in ("}", "]"):
            if token[0] == ",":
                child.comma = token.start()
            elif first[0] == "[":
                child = node.children[len(node.children)] = _node(token, tokens)
            else:
                child = node.children[json.loads(token[0])] = _node(next(tokens), tokens)
                child.begin = token.start()
        node.end = token.end()
    return node


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\r\n]", " ", match[0]) if match[1] else match[0]
