"""The prose of a text, without its code, logs, quotations and markup."""

import re
from dataclasses import dataclass, replace

from ...text.turns import PASTE

READ_CHARS = 20_000  # of one turn
LONGEST_SENTENCE = 400

_FENCE = re.compile(r"\s*(?:```|~~~)")
_BULLET = re.compile(r"(?:[-*•]|\d{1,2}[.)]) +")
_OPENING_TAG = re.compile(r"<([a-zA-Z][\w-]{0,40})(?: [^<>]{0,200})?>")
# A link, a skill's name, or a tag that the sentence is about.
_MENTION = re.compile(r"\[[^\[\]]{1,200}\]\(|\$[a-z][\w-]* |<[\w-]{1,40} ?/?> (?=[a-z]+ )")
_MACHINE_LINE = re.compile(
    r"""[>$❯➜%|│⎿⏺●✓✗⨯+{}\[<]|//|/\*|\#|---|===|@@|@\S+$|\d+[ \t]+[-+|]|\d{4}-\d\d-\d\d[T\ ]\d
    |(?:error|warning|warn|fatal|panic|info|debug|remote|hint|usage|traceback|author|date)\b\ ?[:(\[]
    |(?-i:FAIL|PASS|ERROR|WARN|INFO|DEBUG|E\ \ )|\w{1,40}(?:error|exception):|at\ \S+\ \(|file\ "
    |\S{1,200}:\d+:""",
    re.IGNORECASE | re.VERBOSE,
)
_CODE_LINE = re.compile(r"[{};]$|^\"\w+\": | := | => |\S {4}")
_PLAIN_WORDS = re.compile(r"[A-Za-z][a-z'’]*(?:,? [a-z'’]+){4}")  # with which no line of code begins
_CHOICE = re.compile(r"\b(?:which|better|best|prefer|pick|choose|options?|either|or|should)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Paragraph:
    """A line of prose with the lines that it wraps onto, or a list item."""

    text: str
    is_item: bool = False
    follows_blank: bool = False
    follows_block: bool = False  # a paste whose end is marked stands just before it
    follows_output: bool = False


def prose_paragraphs(text: str) -> list[str]:
    return [paragraph.text for paragraph in paragraphs_in(text)]


def paragraphs_in(text: str) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    upcoming = Paragraph("")  # gathers what stands before the next one
    closer = ""  # what ends the block that is being left out
    in_output = wrapped = offers_choice = False
    # No tokenizer takes a lone surrogate.
    for raw in text[:READ_CHARS].encode(errors="replace").decode().splitlines():
        line = raw.strip()
        continues, wrapped = wrapped, False
        if closer:
            closer = "" if closer in line or line == "``" else closer
        elif (ending := _block_ending(line)) is not None:
            closer, in_output = ending, in_output and line != PASTE
            upcoming = replace(upcoming, follows_block=True)
        elif not line:
            in_output, upcoming = False, replace(upcoming, follows_blank=True)
        elif in_output or _is_machine_line(raw, line):
            in_output = not line.startswith((">", "#", "@"))  # output runs on to the next blank line
            if line.startswith(">"):
                upcoming = replace(upcoming, follows_block=True)
            elif in_output:
                upcoming = replace(upcoming, follows_output=True)
        elif (bullet := _BULLET.match(line)) and offers_choice:
            continue
        else:
            offers_choice = not bullet and line.endswith("?") and bool(_CHOICE.search(line))
            if bullet:
                paragraphs.append(replace(upcoming, text=line[bullet.end() :], is_item=True))
            elif continues and line[0].islower():
                paragraphs[-1] = replace(paragraphs[-1], text=f"{paragraphs[-1].text} {line}")
            else:
                paragraphs.append(replace(upcoming, text=line))
            wrapped, upcoming = len(line) > 60 and line[-1] not in ".!?:", Paragraph("")
    return paragraphs


def _block_ending(line: str) -> str | None:
    """Returns what will end the block that this line opens, "" if it ends here, or None if it opens none."""
    if line == PASTE:
        return ""
    if _FENCE.match(line):
        return "" if line[:3] in line[3:] else line[:3]
    if (tag := _OPENING_TAG.match(line)) and not _MENTION.match(line):
        return "" if f"</{tag[1]}>" in line else f"</{tag[1]}>"
    return None


def _is_machine_line(raw: str, line: str) -> bool:
    if _BULLET.match(line) or line.startswith("[REDACTED"):
        return False
    opens_as_output = _MACHINE_LINE.match(line) and not _MENTION.match(line)
    is_code = _CODE_LINE.search(line) and not _PLAIN_WORDS.match(line)
    return bool(raw.startswith(("  ", "\t")) or opens_as_output or is_code)
