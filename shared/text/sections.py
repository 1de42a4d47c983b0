"""Dividing a Markdown document into sections."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt

SECTION_CHARS = 4_000  # a longer one is divided between its blocks

# Without a key, what lies between two rules is prose.
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=(?:#[^\n]*\n|\n){0,20}[\w\"'-]+ ?[:=])(.*?\n)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)",
    re.DOTALL,
)
_PARSER = MarkdownIt().disable("inline")


@dataclass(frozen=True)
class Section:
    headings: tuple[str, ...]  # its own is last
    text: str


def without_front_matter(document: str) -> tuple[str, str]:
    """Returns a document's body and its front matter, both with plain line ends."""
    document = re.sub(r"\r\n?", "\n", document)
    found = _FRONT_MATTER.match(document)
    return (document[found.end() :], found[2]) if found else (document, "")


def sections_of(body: str) -> list[Section]:
    """Returns the sections in order. A heading that has only subsections appears only in their `headings`."""
    lines, tokens = body.split("\n"), _PARSER.parse(body)
    sections: list[Section] = []
    trail: dict[int, str] = {}
    starts, bare = [0], False

    def finish(end: int) -> None:
        sections.extend(Section(tuple(trail.values()), part) for part in _parts(lines, [*starts, end]))

    for at, token in enumerate(tokens):
        if not token.map or token.level > (token.type == "list_item_open"):
            continue
        if token.type == "heading_open":
            depth = int(token.tag[1])
            if not (bare and depth > max(trail)):
                finish(token.map[0])
            trail = {level: name for level, name in trail.items() if level < depth}
            trail[depth] = " ".join(tokens[at + 1].content.split())
            starts, bare = [token.map[0]], True
        elif bare:
            bare = False  # a heading stays with its first block
        else:
            starts.append(token.map[0])
    finish(len(lines))
    return sections


def _parts(lines: list[str], bounds: list[int]) -> Iterator[str]:
    part = ""
    for start, end in pairwise(bounds):
        block = "".join(f"{line}\n" for line in lines[start:end])
        if part.strip() and len(part) + len(block) > SECTION_CHARS:
            yield part.rstrip().lstrip("\n")
            part = ""
        part += block
    if part.strip():
        yield part.rstrip().lstrip("\n")
