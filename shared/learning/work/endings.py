"""Reading a turn's last reply: its result, what it says is left, and what it asks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile, zip_longest

from ...text.sentences import sentences_in

READ_CHARS = 6_000  # from the end
RESULT_CHARS = 110  # sentences are added to a result until it has so many
_STANDS_ALONE_WORDS = 7
_REMARK_CHARS = 400
_RESULT_FROM_CHARS = 1_500
_TELLING_WORDS = 3
_TITLE_WORDS = 5
_CLOSING_LINES = 2

_CODE = re.compile(
    r"^[ \t]*```.*?(?:^[ \t]*```|\Z)|^<([a-z]+[-_][\w-]+)>.*?(?:</\1>|\Z)", re.DOTALL | re.MULTILINE
)
_MARKUP = re.compile(r"\*\*|__(?=\w+ )|^#+ +|^> ?|(?<=\])\([^()\s]*\)")
_BOLD_LINE = re.compile(r"\*\*[^*]+\*\*:?")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,2}[.)]) +(?:\[ \] +)?")
_DONE = re.compile(r"\[[xX]\]|✅|✓|~~")
_LEFT = (
    r"(?:still (?:to (?:do|be done|come)|open|left|pending|outstanding|needed|missing|failing)|left to do"
    r"|to[- ]?dos?(?= ?[:(]|$)|what(?:['’]s| is) (?:still )?(?:left|next|remaining|open)|what remains|up next"
    r"|not (?:yet )?(?:done|implemented|finished)|open (?:items?|work|tasks|points|threads)|left(?=:|$)"
    r"|remaining|outstanding|unfinished|pending(?= (?:work|items|tasks)|:|$)|next(?![,.]| time| I | we ))"
)
_LEFT_HEADING = re.compile(
    rf"(?:^\W{{0,4}}|(?<=[.!] )){_LEFT}(?![\w-])(?:[^:.?`]{{0,70}}?(?::\s+(?P<rest>.+)|:$)|[^:.?!]{{0,50}}$)",
    re.IGNORECASE,
)
_SAYS_LEFT = re.compile(
    r"\bstill (?:needs? (?:to|an?|\w+ing|tests?|work)|ha(?:s|ve) to|fail(?:s|ing)?|broken|missing"
    r"|to (?:do|be))\b"
    r"|\b(?:is|are) still (?:open|pending|outstanding|left|running)\b|\bremains? to be\b"
    r"|\b(?:I|we) (?:have not|haven['’]t|did not|didn['’]t|could not|couldn['’]t|was(?: not|n['’]t) able to) "
    r"(?:yet )?(?:get to|finish|implement|commit|push|verif|test|run|writ|wire)"
    r"|(?:\w not|n['’]t) (?:been )?(?:yet \w+ed|\w+ed yet)\b"
    r"|\b(?:only|last|one) [\w -]{0,40}\b(?:left|remaining) (?:is|are|to)\b"
    r"|(?:^|\bthe |— )(?:remaining|next) (?:[\w#-]+ ){0,3}(?:is|would be|will be)\b"
    r"|^what(?:['’]s| is) left is\b|^what remains is\b"
    r"|^I['’](?:ll (?!confirm|report|let|keep|leave)|m (?:watching|waiting))[^.]{0,80}"
    r"\b(?:once|when|as soon as|the moment)\b",
    re.IGNORECASE,
)
_CUES = (
    *("still", "left", "to do", "to-do", "todo", "remain", "next", "open", "outstanding", "unfinished"),
    *("pending", "not ", "n't", "n’t", "i'", "i’"),
)
_NOTHING = re.compile(r"\W*(?:none|nothing|n/a|no |0\b)", re.IGNORECASE)
_COURTESY = re.compile(
    r"anything else|any (?:other|further|more) |what(?:'s|’s| is) next|how can I help|makes? sense\?"
    r"|what (?:would you like|do you want|shall we)(?: me)?(?: to)? (?:do|work on|tackle)(?: \w+)?\?",
    re.IGNORECASE,
)
_LEADS_IN = re.compile(
    r"(?:Here(?:['’]s| is| are)|Let me|To summari[sz]e|Summary)\b.{0,70}:$|Changes(?: [mM]ade)?:$"
)
_ANNOUNCES = re.compile(
    r"(?:(?:Now|First|Next),? )?(?:[lL]et me (?!know)|[lL]et['’]s |I['’]ll (?:start|explore|look|check|read))"
    r"|.*:$"
)
_OFFERS = re.compile(r"\b(?:want|like|shall|should) (?:me|I|we|to)\b|^(?:which|do you)\b", re.IGNORECASE)
_WOULD_YOU = re.compile(r"(?:would|do) you|want me|sh(?:all|ould) (?:I|we)", re.IGNORECASE)
_ASKS = re.compile(r"[?？][)\"'*]*$")


@dataclass(frozen=True)
class ReplyLine:
    words: str
    is_item: bool  # of a list
    is_nested: bool
    is_heading: bool


def announces_more(reply: str) -> bool:
    """Tells whether the reply only leads to the next call, as "Let me run the tests:" does."""
    return len(reply) < _REMARK_CHARS and bool(_ANNOUNCES.match("".join(sentences_in(reply)[-1:])))


def result_of(reply: str) -> str:
    """Returns the reply's first sentences that say something, up to where it turns to what is open."""
    said: list[str] = []
    telling: list[str] = []  # "Done." tells nothing, unless there is no more
    for sentence, is_item in _sentences_of(_lines(reply[:_RESULT_FROM_CHARS])):
        is_enough = sum(map(len, said)) >= RESULT_CHARS and not said[-1].endswith(":")
        if is_enough or _LEFT_HEADING.match(sentence) or _ASKS.search(sentence):
            break
        if not _LEADS_IN.match(sentence):
            said.append(sentence)
            if is_item or len(sentence.split()) >= _TELLING_WORDS:
                telling.append(sentence)
    if all(each.endswith(":") for each in telling):
        telling = said
    while len(telling) > 1 and telling[-1].endswith(":"):
        telling.pop()
    return " ".join(each if each.endswith((".", "!", ":")) else f"{each};" for each in telling).rstrip(";")


def _sentences_of(lines: list[ReplyLine]) -> Iterator[tuple[str, bool]]:
    """Yields each sentence, and whether it is part of a list. A title counts only as a list's label."""
    for line, following in zip_longest(lines, lines[1:]):
        is_title = len(line.words.split()) < _TITLE_WORDS and not _LEFT_HEADING.match(line.words)
        is_label = is_title and not line.is_item and (line.is_heading or line.words.endswith(":"))
        if is_label and following and following.is_item:
            yield f"{line.words.rstrip(':')}:", True  # without "Removed:", its items would say the opposite
        elif not (is_title and line.is_heading):
            yield from ((each, line.is_item) for each in sentences_in(line.words))


def left_in(reply: str) -> list[str]:
    """Returns what the reply lists as left to do and its sentences that say so."""
    lines = _lines(reply[-READ_CHARS:])
    listed: list[str] = []
    for at, line in enumerate(lines):
        if _may_tell_of_rest(line) and (heading := _LEFT_HEADING.search(line.words)):
            listed += sentences_in(heading["rest"])[:1] if heading["rest"] else _list_after(lines, at)
    # Beside such a list, only the closing lines are read for more.
    prose = (line for line in lines[-1 if listed else 0 :] if not line.is_nested and line.words not in listed)
    sentences = (each for line in filter(_may_tell_of_rest, prose) for each in sentences_in(line.words))
    said = [each for each in sentences if _SAYS_LEFT.search(each) and not each.endswith(":")]
    listed += [each for each in said if not any(item in each for item in listed)]
    return [
        each
        for each in dict.fromkeys(listed)
        if not (_NOTHING.match(each) or _DONE.match(each) or each.endswith("?"))
    ]


def _may_tell_of_rest(line: ReplyLine) -> bool:
    """Rules out at little cost the lines that neither pattern for what is left can match."""
    lowered = line.words.lower()
    return any(cue in lowered for cue in _CUES)


def question_in(reply: str) -> str:
    """Returns the question near the reply's end, with its options or what else it needs to be understood."""
    lines = _lines(reply[-READ_CHARS:])
    options = list(takewhile(lambda line: line.is_item, reversed(lines)))[::-1]
    before = lines[: len(lines) - len(options)]
    if options and before and _offers_choice(before[-1].words):
        listed = " / ".join(each.words for each in options if not each.is_nested)
        asked = sentences_in(before[-1].words)[-1]
        return "" if _COURTESY.search(asked) else f"{asked} {listed}"
    for line in reversed(lines[-_CLOSING_LINES:]):
        sentences = sentences_in(line.words)
        at = [at for at, each in enumerate(sentences) if _ASKS.search(each) and not _COURTESY.search(each)]
        # A question that a heading or a paragraph begins with is answered there.
        if at and not line.is_heading and (at[0] or line is lines[-1] or _OFFERS.match(line.words)):
            is_short = len(sentences[at[0]].split()) < _STANDS_ALONE_WORDS
            is_answered = not _OFFERS.search(sentences[at[-1]]) and len(sentences) - at[-1] > _CLOSING_LINES
            return "" if is_answered else " ".join(sentences[max(0, at[0] - is_short) : at[-1] + 1])
    return ""


def _offers_choice(lead: str) -> bool:
    return bool(_ASKS.search(lead) or (lead.endswith(":") and _WOULD_YOU.match(sentences_in(lead)[-1])))


def _lines(text: str) -> list[ReplyLine]:
    """Returns the lines of prose, without code, tables, rules, markup and a client's directives."""
    lines = []
    for raw in _CODE.sub("", text).splitlines():
        words = _MARKUP.sub("", raw.strip()).strip()
        if words.strip("-=*_ ") and not words.startswith(("|", "::")):
            bullet = _BULLET.match(words)
            is_heading = raw.startswith("#") or bool(_BOLD_LINE.fullmatch(raw.strip()))
            words = words[bullet.end() :] if bullet else words
            lines.append(ReplyLine(words, bool(bullet) and not is_heading, raw[:2].isspace(), is_heading))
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
        elif not line.is_nested and (items or not (line.is_heading or line.words.endswith(":"))):
            return items or [line.words]
    return items
