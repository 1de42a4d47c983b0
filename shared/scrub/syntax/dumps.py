"""Reads bytes that od, xxd, hexdump or a program wrote out as groups of hex digits or as characters."""

from collections.abc import Iterator

from ..spans import LINE_PREFIX, past, regex

_GROUP = r"(?:0x|\\x)?(?:[0-9a-fA-F]{2}){1,2}+(?![0-9A-Za-z])"
_GROUPS = rf"{_GROUP}(?:(?:, ?|[:-]|  ?(?=[0-9a-fA-F]{{2}}\b)| |(?=\\x)){_GROUP})*+"
_CHARACTERS = r"(?:   [ -~]|  \\[nrt0])++"
# The text at the side repeats the bytes, and the last line may hold only their count.
_REST = r"[,:]?(?:  [^\n]{1,100}+(?=\r?$))?(?:\r?\n[0-9a-f]{7,8}+(?=\r?$))?"
_FIRST_ROW = rf"(?<![0-9A-Za-z])(?={_GROUP}(?:[ ,:-]{{0,2}}+{_GROUP}){{3}})|(?=(?:   [!-~]){{6}})"
_ROW = rf"(?:(?P<characters>{_CHARACTERS})(?=\r?$)|[ \t]*+(?P<groups>{_GROUPS})){_REST}"
_NEXT_ROW = (
    rf"\r?\n(?:{LINE_PREFIX}(?<![\d:])|)[ \t]{{0,8}}?(?:[0-9a-fA-F]{{6,16}}+:?|[0-9a-f]{{4}}(?::| -))?{_ROW}"
)


def dumps_in(text: str) -> Iterator[tuple[int, int, list[bytes]]]:
    """Yields where each dump starts and ends, and its bytes in each order that the dump may have used."""
    position = 0
    while first := regex(_FIRST_ROW).search(text, position):
        row, position, rows = regex(_ROW).match(text, first.start()), first.start() + 1, []
        while row:
            rows.append(row)
            position = row.end()
            row = regex(_NEXT_ROW).match(text, position)
        if not rows:
            position = max(position, past(_CHARACTERS, text, first.start()))
            continue
        data = b"".join(_bytes_of(row["groups"], row["characters"]) for row in rows)
        # By default, hexdump and od -x show each pair of bytes in reverse.
        swapped = bytes(byte for pair in zip(data[1::2], data[::2], strict=False) for byte in pair)
        yield first.start(), position, [data, swapped.rstrip(b"\0")]


def _bytes_of(groups: str | None, characters: str) -> bytes:
    if groups:
        return bytes.fromhex(regex(r"0x|\\x|[ ,:-]").sub("", groups))
    return bytes(10 if cell[2] == "\\" else ord(cell[3]) for cell in regex("....").findall(characters))
