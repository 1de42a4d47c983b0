"""Finding the sentences that a person typed, among what they pasted."""

import re

from ...text.sentences import sentences_in

READ_CHARS = 20_000  # of one turn
LONGEST_SENTENCE = 400

_FENCE = re.compile(r"\s*(?:```|~~~)")
_BULLET = re.compile(r"(?:[-*•]|\d{1,2}[.)]) +")
_SLASH_COMMAND = re.compile(r"/[a-z][\w:-]*(?:\s|$)")
_HEADING = re.compile(r"#{1,6} \S")
_OPENING_TAG = re.compile(r"<([a-zA-Z][\w-]{0,40})(?: [^<>]{0,200})?>")
_MACHINE_LINE = re.compile(
    r"""[>$❯%|│⎿⏺✓✗⨯+{}\[<]|//|/\*|\#|---|===|@@|@\S+$|\d+[ \t]+[-+|]|\d{4}-\d\d-\d\d[T\ ]\d
    |(?:error|warning|warn|fatal|panic|info|debug|remote|hint|usage|traceback|author|date)\b\ ?[:(\[]
    |(?-i:FAIL|PASS|ERROR|WARN|INFO|DEBUG|E\ \ )|\w{1,40}(?:error|exception):|at\ \S+\ \(|file\ "
    |\S{1,200}:\d+:""",
    re.IGNORECASE | re.VERBOSE,
)
_CODE_LINE = re.compile(r"[{};]$|^\"\w+\": | := | => |\S {4}")
# What follows these words was written by someone else.
_HANDOVER = re.compile(
    r"""\b(?:feedback|comments?|review|reviewer|plan|spec|following|below|output|logs?|errors?|message
    |says?|said|wrote|writes|reads|suggest(?:s|ed|ions?)|e-?mail|ticket|issue|text|contents?|template|prompt
    |fix|translate|summari[sz]e|rewrite|proofread|thoughts|ideas|got|getting|address|eval\w*)\b
    [^.:\n]{0,40}:(?:\s|$)""",
    re.IGNORECASE | re.VERBOSE,
)
_OWN_WORDS = re.compile(
    r"""\b(?:remember|rules?|conventions?|preferences?|always|never|from\ now\ on|in\ (?:the\ )?future
      |the\ fix|known\ issue|(?:message|error|log)\ (?:format|style))\b""",
    re.IGNORECASE | re.VERBOSE,
)


def typed_paragraphs(text: str) -> list[list[str]]:
    """The sentences of each paragraph or list item that reads as the writer's own words."""
    text = text[:READ_CHARS].strip()
    if _SLASH_COMMAND.match(text):
        return []
    if "\n" not in text:
        text = text.removeprefix("#").strip()  # some agents' shortcut for "remember this"
    paragraphs: list[list[str]] = []
    for paragraph in prose_paragraphs(_before_document(text)):
        handover = _HANDOVER.search(paragraph)
        if handover and not _OWN_WORDS.search(paragraph, 0, handover.end()):
            return [*paragraphs, sentences_in(paragraph[: handover.end()])[:-1]]
        paragraphs.append(sentences_in(paragraph))
    return paragraphs


def prose_paragraphs(text: str) -> list[str]:
    """Without code, logs, quotations and markup. Wrapped lines are joined."""
    paragraphs: list[str] = []
    closer = ""  # what ends the block that is being left out
    in_output = wrapped = False
    after_question = False
    # No tokenizer takes a lone surrogate.
    for raw in text[:READ_CHARS].encode(errors="replace").decode().splitlines():
        line = raw.strip()
        continues, wrapped = wrapped, False
        if closer:
            closer = "" if closer in line else closer
        elif _FENCE.match(line):
            closer = "" if line[:3] in line[3:] else line[:3]
        elif tag := _OPENING_TAG.match(line):
            closer = "" if f"</{tag[1]}>" in line else f"</{tag[1]}>"
        elif not line:
            in_output = False
        elif in_output or _is_machine_line(raw, line):
            in_output = not line.startswith((">", "#", "@"))  # output runs on to the next blank line
        elif (bullet := _BULLET.match(line)) and after_question:
            continue  # one of the options that the question offers
        else:
            after_question = not bullet and line.endswith("?")
            if bullet:
                paragraphs.append(line[bullet.end() :])
            elif continues and line[0].islower():
                paragraphs[-1] += f" {line}"
            else:
                paragraphs.append(line)
            wrapped = len(line) > 60 and line[-1] not in ".!?:"
    return paragraphs


def _before_document(text: str) -> str:
    """Nobody types several Markdown headings into a prompt: that is a plan or a template."""
    lines = text.splitlines()
    headings = [at for at, line in enumerate(lines) if _HEADING.match(line)]
    return "\n".join(lines[: headings[0]]) if len(headings) > 1 else text


def _is_machine_line(raw: str, line: str) -> bool:
    if _BULLET.match(line) or line.startswith("[REDACTED"):
        return False
    return bool(raw.startswith(("  ", "\t")) or _MACHINE_LINE.match(line) or _CODE_LINE.search(line))
