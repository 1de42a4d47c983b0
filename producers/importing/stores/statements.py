"""Splitting a Markdown file of instructions into statements that each stand alone."""

import re
from collections.abc import Iterator
from itertools import islice, zip_longest
from textwrap import dedent

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_PARSER = MarkdownIt().enable("table").disable("inline")
# It also matches one that is never closed, or each of many would be searched to the end of the file.
_COMMENT = re.compile(r"^ {0,3}<!--.*?(?:(-->)|\Z)", re.DOTALL | re.MULTILINE)
_BULLET = re.compile(r"^\s*[-*+]\s+(?:\[[ xX]\] )?")
_LISTS = ("bullet_list", "table")


def statements_in(body: str) -> Iterator[tuple[str, str]]:
    """Yields each statement after what leads to it: its headings, and the line that introduces its list.

    Numbered steps stay together, and a code block stays with the paragraph before it. A heading with
    nothing under it is a statement itself, unless it is only a label: that leads to an empty one.
    """
    body = _COMMENT.sub(lambda comment: "" if comment[1] else comment[0], body)
    lines = body.split("\n")
    blocks = SyntaxTreeNode(_PARSER.parse(body)).children
    titles = [each for each in blocks if each.tag == "h1"]
    trail: dict[int, str] = {}
    held = ""
    for at, (block, following) in enumerate(zip_longest(blocks, blocks[1:])):
        if block.type == "heading":
            depth = int(block.tag[1])
            trail = {level: name for level, name in trail.items() if level < depth}
            heading = block.children[0].content.strip(" :*")
            is_title = titles == [block] and at == 0  # the file's own, which says nothing
            under = next((each for each in islice(blocks, at + 1, None) if each.type != "hr"), None)
            if not under or (under.type == "heading" and int(under.tag[1]) <= depth):
                is_label = is_title or (heading.isascii() and " " not in heading)
                yield (heading, "") if is_label else (_headings(trail), heading)
            elif not is_title:
                trail[depth] = heading
        elif block.type in _LISTS:
            lead = [_headings(trail), held.rstrip("*_: ").lstrip("*_")]
            held = ""
            yield from ((": ".join(filter(None, lead)), item) for item in _items(block, lines))
        elif block.type != "hr":
            held = f"{held}\n{_source(block, lines)}".strip()
            if not (following and _continues_into(block, held, following)):
                yield _headings(trail), held
                held = ""


def _headings(trail: dict[int, str]) -> str:
    return " > ".join(list(trail.values())[-2:])


def _continues_into(block: SyntaxTreeNode, text: str, following: SyntaxTreeNode) -> bool:
    introduces = block.type == "paragraph" and text.rstrip("*_ ").endswith(":")
    if following.type in ("heading", "hr"):
        return False
    return introduces or (block.type == "paragraph" and following.type in ("fence", "code_block"))


def _items(block: SyntaxTreeNode, lines: list[str]) -> Iterator[str]:
    if block.type == "bullet_list":
        yield from (_BULLET.sub("", _source(item, lines) + "\n").strip() for item in block.children)
        return
    header, *rows = (
        [cell.children[0].content for cell in row.children] for row in block.walk() if row.type == "tr"
    )
    for row in rows:
        yield "; ".join(
            f"{name}: {cell}".lstrip(": ") for name, cell in zip(header, row, strict=True) if cell
        )


def _source(block: SyntaxTreeNode, lines: list[str]) -> str:
    return dedent("\n".join(lines[slice(*block.map or (0, 0))])).strip()
