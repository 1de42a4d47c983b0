"""Reads tables as programs print and store them: CSV, Markdown, boxes and aligned columns."""

from collections.abc import Iterator

from ..spans import past, regex
from .values import Value

_NUMBERING = r"(?:[ \t]*+\d++(?:→|\t(?=[^\n]*?[\t,;|]))|\+(?=[\w\"|]))?"
_RULE = r"[\s|+:=─━│┃┌┐└┘├┤┬┴┼═╔╗╚╝╠╣╦╩╬╭╮╰╯╞╡╪┏┓┡┩┳╇-]*+"
_HEADING = r"[A-Za-z#][\w ./()#-]{0,39}"
_QUOTED = r'"(?:[^"\n]|"")*+"'
_TABBED = r"(?:^|(?<=\t))[^\t\n]*+"
_ALIGNED = r"\S++(?: \S++)*+"
# How a line shows its kind of table, and what a cell of that kind is.
_LAYOUTS = (
    (r"[|│┃║]", r"(?:^|(?<=[|│┃║]))[^|│┃║\n]++"),
    (r"\S\t", _TABBED),
    (r"\S  +\S", _ALIGNED),
    (r"[\w\"],[\w\"]|^\w++(?:, \w++)++\r?$", rf"(?:^|(?<=,))(?: ?{_QUOTED}|[^,\n]*+)"),
    (r"[\w\"];[\w\"]", rf"(?:^|(?<=;))(?:{_QUOTED}|[^;\n]*+)"),
)
_LONGEST_ROW = 4000  # characters


def line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return end if end >= 0 else len(text)


def is_rule(line: str) -> bool:
    return regex(_RULE).fullmatch(line) is not None and len(line.strip()) > 2


def layout_of(line: str) -> str | None:
    """Returns the pattern of the line's cells, if it has several."""
    line = line[past(_NUMBERING, line) :]
    return next((cell for sign, cell in _LAYOUTS if regex(sign).search(line)), None)


def cells_of(text: str, start: int, end: int, layout: str) -> list[Value]:
    start += past(_NUMBERING, text[start:end])
    row = text[start:end].rstrip("\r")
    if row.lstrip().startswith(("|", "│", "┃", "║")):
        start, row = start + len(row) - len(row.lstrip()), row.strip()
    cells = []
    for found in regex(layout).finditer(row):
        content = found[0].strip().strip("\"'`")
        cells.append(Value.at(start + found.start() + found[0].find(content), content))
    return cells


def table_at(text: str, start: int) -> Iterator[list[tuple[str, Value]]]:
    """Yields each row under the line at `start`, as headings with their cells, if that is a table's head."""
    end = line_end(text, start)
    head = text[start:end]
    following = text[end + 1 : line_end(text, end + 1)]
    is_ruled = is_rule(following)
    layout = (layout_of(head) or (_ALIGNED if is_ruled else None)) if len(head) < _LONGEST_ROW else None
    headings = [cell.text.strip("*") for cell in cells_of(text, start, end, layout)] if layout else []
    if not layout or not headings or not all(regex(_HEADING).fullmatch(each) for each in headings):
        return
    # Programs align their fields and constants too, but indent them or mix the letter cases.
    is_titled = head.isupper() or (head[:1].isalpha() and all(each[0].isupper() for each in headings))
    if layout in (_TABBED, _ALIGNED) and not (is_ruled or is_titled or _is_tabbed(head)):
        return
    while end < len(text):
        start, end = end + 1, line_end(text, end + 1)
        if is_rule(text[start:end]):
            continue
        cells = cells_of(text, start, end, layout)
        if len(cells) != len(headings):
            return
        yield list(zip(headings, cells, strict=True))


def _is_tabbed(line: str) -> bool:
    return regex(r"\w[\w ]*+(?:\t\w[\w ]*+)++\r?").fullmatch(line, past(_NUMBERING, line)) is not None
