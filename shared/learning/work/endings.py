"""Reading a turn's last reply: its result, what it says is left, and what it asks."""

import re
from dataclasses import dataclass

from ...text.sentences import sentences_in

READ_CHARS = 6_000  # from the end
RESULT_CHARS = 110  # sentences are added to a result until it has so many
_STANDS_ALONE_WORDS = 8
_REMARK_CHARS = 400

_CODE = re.compile(r"^[ \t]*```.*?(?:^[ \t]*```|\Z)", re.DOTALL | re.MULTILINE)
_MARKUP = re.compile(r"\*\*|__(?=\w+ )|^#+ +|^> ?|(?<=\])\([^()\s]*\)")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,2}[.)]) +(?:\[ \] +)?")
_DONE = re.compile(r"\[[xX]\]|✅|✓|~~")
_LEFT = (
    r"(?:still (?:to (?:do|be done|come)|open|left|pending|outstanding|needed|missing|failing)|left to do"
    r"|to[- ]?dos?|what(?:'s|’s| is) (?:still )?(?:left|next|remaining|open)|what remains|next steps?|next up"
    r"|up next|not (?:yet )?(?:done|implemented|finished)(?: yet)?|open (?:items|work|tasks|points)"
    r"|(?:remaining|outstanding|pending|unfinished)(?: (?:work|items?|tasks?|steps?|issues?|to[- ]?dos?))?"
    r"|left|next)"
)
_LEFT_HEADING = re.compile(
    rf"(?:^\W{{0,4}}|(?<=[.!] )){_LEFT}(?: (?:for|in|on|before|after|when|from|\()[^:.]{{0,60}})?"
    r"(?:\s*(?::|—| - )\s*(?P<rest>.*)|$)",
    re.IGNORECASE,
)
_SAYS_LEFT = re.compile(
    r"\bstill (?:needs?|ha(?:s|ve) to|fail(?:s|ing)?|broken|missing|to (?:do|be))\b"
    r"|\b(?:is|are) still (?:open|pending|outstanding|left|running)\b|\bremains? to be\b"
    r"|\b(?:I|we) (?:have not|haven['’]t|did not|didn['’]t|could not|couldn['’]t|was(?: not|n['’]t) able to) "
    r"(?:yet )?(?:get to|finish|fix|implement|commit|push|verif|test|run|writ|add|updat|wire)"
    r"|\b(?:not|n['’]t) (?:been )?(?:yet \w+ed|\w+ed yet)\b"
    r"|\b(?:the )?(?:only|last|one) [\w -]{0,40}\b(?:left|remaining) (?:is|are|to)\b"
    r"|\b(?:the )?next (?:step|task|item|thing|piece|up)s? (?:is|are|would be|will be)\b"
    r"|^what(?:['’]s| is) left is\b|^what remains is\b",
    re.IGNORECASE,
)
_NOTHING = re.compile(r"\W*(?:none|nothing|n/a|no |0\b)", re.IGNORECASE)
_COURTESY = re.compile(
    r"anything else|any (?:other|further|more) |what(?:'s|’s| is) next|how can I help|makes? sense\?"
    r"|what (?:would you like|do you want|shall we)(?: me)?(?: to)? (?:do|work on|tackle)(?: \w+)?\?",
    re.IGNORECASE,
)
_ANNOUNCES = re.compile(
    r"(?:(?:Now|First|Next),? )?(?:[lL]et me (?!know)|[lL]et['’]s |I['’]ll (?:start|explore|look|check|read))"
    r"|.*:$"
)
_ASKS = re.compile(r"[?？][)\"'*]*$")


@dataclass(frozen=True)
class ReplyLine:
    words: str
    is_item: bool  # of a list
    is_nested: bool


def announces_more(reply: str) -> bool:
    """Tells whether the reply only leads to the next call, as "Let me run the tests:" does."""
    return len(reply) < _REMARK_CHARS and bool(_ANNOUNCES.match("".join(sentences_in(reply)[-1:])))


def result_of(reply: str) -> str:
    """Returns the reply's first sentences, as many as it takes to say something."""
    said = ""
    for line in _lines(reply[:READ_CHARS]):
        for sentence in sentences_in(line.words):
            if len(said) >= RESULT_CHARS or _LEFT_HEADING.match(sentence) or _ASKS.search(sentence):
                return said
            said = f"{said}{' ' if said.endswith(('.', '!', ':')) else '; ' if said else ''}{sentence}"
    return said


def left_in(reply: str) -> list[str]:
    """Returns what the reply lists as left to do or, without such a list, its sentences that say so."""
    lines = _lines(reply[-READ_CHARS:])
    listed: list[str] = []
    for at, line in enumerate(lines):
        if heading := _LEFT_HEADING.search(line.words):
            listed += [heading["rest"]] if heading["rest"] else _list_after(lines, at)
    if not listed:
        sentences = (each for line in lines if not line.is_nested for each in sentences_in(line.words))
        listed = [each for each in sentences if _SAYS_LEFT.search(each) and not each.endswith((":", "?"))]
    return [each for each in dict.fromkeys(listed) if not (_NOTHING.match(each) or _DONE.match(each))]


def question_in(reply: str) -> str:
    """Returns the question that the reply ends with, and what it needs to be understood."""
    lines = _lines(reply[-READ_CHARS:])
    options: list[ReplyLine] = []
    while lines and lines[-1].is_item:
        options.insert(0, lines.pop())
    if not lines:
        return ""
    listed = " / ".join(each.words for each in options if not each.is_nested)
    sentences = sentences_in(lines[-1].words)
    asked = [at for at, each in enumerate(sentences) if _ASKS.search(each) and not _COURTESY.search(each)]
    if options:
        is_choice = _ASKS.search(lines[-1].words) or _ASKS.search(options[-1].words)
        return f"{sentences[-1]} {listed}" if is_choice and not _COURTESY.search(sentences[-1]) else ""
    if not asked or asked[-1] < len(sentences) - 3:
        return ""
    question = " ".join(sentences[asked[0] : asked[-1] + 1])
    before = [*(each for line in lines[-2:-1] for each in sentences_in(line.words)), *sentences[: asked[0]]]
    return f"{before[-1]} {question}" if before and len(question.split()) < _STANDS_ALONE_WORDS else question


def _lines(text: str) -> list[ReplyLine]:
    """Returns the lines of prose, without code, tables, rules and markup."""
    lines = []
    for raw in _CODE.sub("", text).splitlines():
        words = _MARKUP.sub("", raw.strip()).strip()
        if words.strip("-=*_ ") and not words.startswith("|"):
            bullet = _BULLET.match(words)
            lines.append(ReplyLine(words[bullet.end() if bullet else 0 :], bool(bullet), raw[:2].isspace()))
    return lines


def _list_after(lines: list[ReplyLine], heading: int) -> list[str]:
    """Returns the items under a heading, or the one paragraph that stands there."""
    if lines[heading].is_item:
        following = lines[heading + 1 :]
        end = next((at for at, each in enumerate(following) if not each.is_nested), len(following))
        return [each.words for each in following[:end]]
    items: list[str] = []
    for line in lines[heading + 1 :]:
        if line.is_item and not (line.is_nested and items and not lines[heading + 1].is_nested):
            items.append(line.words)
        elif not line.is_nested and (items or not line.words.endswith(":")):
            return items or [line.words]
    return items
