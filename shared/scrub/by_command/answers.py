"""Finds the secret in the output of a call that asked for one, and leaves names, errors and metadata."""

from collections.abc import Iterator

from ..by_name.fields import describes, holds_value
from ..spans import MASK, Span, Text, regex
from ..syntax.tables import cells_of, is_rule, layout_of, line_end, table_at
from ..syntax.values import Value, is_literal
from ..words.passwords import (
    could_be_password,
    is_common_word,
    is_passphrase,
    looks_chosen,
    looks_like_password,
    looks_made_up,
)
from ..words.randomness import UUID, is_random
from ..words.vocabulary import is_coined
from .demand_words import Demand
from .demands import demand_of_command

KIND = "secret"

_JSON_FIELD = (
    r"""(["'])([^"'\n]{1,80})\1\s{0,9}(?::|=>)\s{0,9}b?(?:"((?:[^"\\\n]|\\.)*+)"|'([^'\n]*+)'|(\d{4,}))"""
)
_FIELD = (
    r"""[\s>*-]*+(?:export |set |Environment=)?(?P<name>[^\W\d][\w./-]*+(?::\w++)*?(?: [\w()./-]++){0,5}?)"""
    r"""(?:[ \t]*+=>?[ \t]*+(?=[^\s=])|[ \t]*+:[ \t]++)(?P<value>\S.*)"""
)
_LONE_WORD = r"""\s*+(?:(?:\d+\)|-|=>|#) )?(?:b(?='))?(?:\[?(["'])(?P<quoted>.+)\1\]?,?|(?P<bare>\S++))\s*+"""
_COMPLAINT = (
    r"(?i)\b(?:error|fatal|fail\w*|\w+error|warn\w*|denied|forbidden|unauthori[sz]ed|not|no|cannot|can't|could|unable|"
    r"invalid|usage|exit code|exception|traceback|isn't|doesn't|expired|aborted|killed|terminated)\b"
)
_PREFIXED_NAME = r"[a-z]{3,}+(?::|-[a-z]{2,}+-)"
_SIZE_OR_DATE = r"\d{1,3}$|\d+ bytes$|\d{4}-\d\d-"
_SHORT_OUTPUT = 6  # lines
_LONG_OUTPUT = 60  # lines, most of which must come from something else than the secret
_PROMPT = r"^(?:[\w@.:~/()\[\] -]{0,60}?[$%] |❯ |PS [^\n>]{0,80}> )(?=\S)"


def find_answers(text: str, start: int, end: int, demand: Demand, request: str) -> Iterator[Span]:
    """Reads the output between two offsets. What it repeats of the `request` is a name, and stays."""
    asked = set(regex(r"""[^\s"'=:/,]++""").findall(request))
    for value in _Output(text[start:end], demand).secrets():
        if value.text not in asked and is_literal(value.text):
            yield Span(start + value.start, start + value.end, KIND)


def find_answers_in_session(text: Text) -> Iterator[Span]:
    """Commands with their output, as a terminal shows them and as a stored record holds them."""
    raw = text.raw
    prompts = list(regex(_PROMPT + r"((?:[^\n\\]++|\\\r?\n?)++)\n(?:# [^\n]*+\n)?").finditer(raw))
    ends = [prompt.start() for prompt in prompts[1:]] + [len(raw)]
    for prompt, end in zip(prompts, ends, strict=False):
        if "<<" not in prompt[1] and (demand := demand_of_command(prompt[1])):
            prose = regex(r"\n[ \t]*+```|\n\n(?=[A-Z]?[a-z]++ [a-z]++ )").search(raw, prompt.end(), end)
            yield from find_answers(raw, prompt.end(), prose.start() if prose else end, demand, prompt[1])


class _Output:
    """The output of a call that asked for a secret. The more surely it asked, the plainer a word counts."""

    def __init__(self, text: str, demand: Demand) -> None:
        self._text, self._demand = text, demand
        lines = text.strip().count("\n") + 1
        self._is_one_line = lines == 1
        self._is_short, self._is_long = lines <= _SHORT_OUTPUT, lines > _LONG_OUTPUT

    def secrets(self) -> Iterator[Value]:
        text, start = self._text, 0
        while start < len(text):
            end = line_end(text, start)
            line = text[start:end]
            # Under "Key  Value", each row is a setting, which the rules for lines read better.
            rows = [] if regex(r"\s*+(?:$|Key +Value)").match(line) else list(table_at(text, start))
            for row in rows:
                yield from self._in_row(row)
            if rows:
                end = line_end(text, rows[-1][-1][1].end)
            elif not is_rule(line):
                yield from self._in_line(start, end)
            start = end + 1

    def _in_row(self, row: list[tuple[str, Value]]) -> Iterator[Value]:
        label = row[0][1].text
        for position, (heading, cell) in enumerate(row):
            if position and heading.lower() == "value" and describes(label) and not label.isupper():
                continue
            is_label = not position and len(row) > 1
            if self._is_secret(heading, cell.text) and not (is_label and not is_random(cell.text)):
                yield cell

    def _in_line(self, start: int, end: int) -> Iterator[Value]:
        text = self._text
        line = text[start:end]
        if fields := list(regex(_JSON_FIELD).finditer(text, start, end)):
            values = ((field[2], Value.of(field)) for field in fields)
            yield from (value for name, value in values if self._is_secret(name, value.text))
        elif (field := regex(_FIELD).fullmatch(text, start, end)) and not self._is_lone_password(line):
            if not regex(_COMPLAINT).search(field["name"]):
                yield from self._named(field["name"], _unquoted(Value.of(field, "value")))
        elif lone := regex(_LONE_WORD).fullmatch(text, start, end):
            value = Value.of(lone, "quoted" if lone["quoted"] else "bare")
            yield from [value] if self._is_secret_alone(value.text) else self._among_words(value)
        elif regex(r"  |[\t|│]").search(line.strip()) and (layout := layout_of(line)):
            cells = cells_of(text, start, end, layout)
            if len(cells) == 2:
                yield from self._named(cells[0].text, cells[1])
            for position, cell in enumerate(cells):
                if is_random(cell.text) or (position and len(cells) > 2):
                    yield from self._among_words(cell)
        elif self._demand is Demand.VALUE and self._is_one_line and is_passphrase(line) and line.islower():
            yield Value(start, start + len(line.rstrip()), line, quoted=False)
        elif not regex(_COMPLAINT).search(line):
            yield from self._among_words(Value(start, end, line, quoted=False))

    def _is_lone_password(self, line: str) -> bool:
        """Tells whether the output is one word that is no setting, though it may hold an equals sign."""
        return self._is_one_line and not regex(r"\s|^[A-Za-z_.-]+=").search(line.strip())

    def _named(self, name: str, value: Value) -> Iterator[Value]:
        if self._is_secret(name, value.text):
            yield value
        elif name.count(" ") > 2 or (" " in value.text and not describes(name)):
            yield from self._among_words(value)

    def _among_words(self, phrase: Value) -> Iterator[Value]:
        is_short = self._demand >= Demand.LIKELY and self._is_short
        previous = ""
        for found in regex(r"""[^\s"'`,|()\[\]]++""").finditer(self._text, phrase.start, phrase.end):
            word = found[0].rstrip(".:;")
            is_secret = (looks_chosen(word) and (is_short or _is_random_word(word))) or (
                is_short and found.end() == phrase.end and word.islower() and is_coined(word)
            )
            if is_secret and not describes(previous) and not regex(UUID).fullmatch(word):
                yield Value.at(found.start(), word, quoted=False)
            previous = word

    def _is_secret(self, name: str, value: str) -> bool:
        if describes(name) or not value.strip(MASK + "{}[]|>-, "):
            return False
        if self._demand is Demand.DOUBTFUL:
            return _is_random_word(value) and not regex(UUID).fullmatch(value)
        if regex(r"https?://[\w.-]++/?").fullmatch(value):
            return False
        if holds_value(name):
            return not (is_common_word(value.lower()) or regex(_SIZE_OR_DATE).match(value))
        if self._demand is Demand.VALUE:
            is_long_word = len(value) >= 8 and value.isalpha()
            return looks_like_password(value) or (is_long_word and could_be_password(value))
        if regex(UUID).search(value):
            return False
        if name.lower() in ("key", "keys", "secrets") or self._is_long:
            return _is_random_word(value)
        is_made_up = self._demand is Demand.LIKELY and self._is_short and looks_made_up(value)
        return is_made_up or looks_chosen(value)

    def _is_secret_alone(self, word: str) -> bool:
        if self._demand <= Demand.LISTING:
            return _is_random_word(word) and not regex(UUID).fullmatch(word)
        if looks_like_password(word) or (self._is_short and looks_made_up(word)):
            return True
        if self._demand < Demand.VALUE or not self._is_short or regex(_COMPLAINT).match(word):
            return False
        is_all = self._is_one_line and len(word) >= 8 and not regex(r"\w+://|[a-z]+/|\d+\.\d").match(word)
        return could_be_password(word) or is_passphrase(word) or (is_all and not word.isalpha())


def _is_random_word(word: str) -> bool:
    return looks_like_password(word) and is_random(word) and not regex(_PREFIXED_NAME).match(word)


def _unquoted(value: Value) -> Value:
    content = value.text.rstrip().removesuffix(",")
    is_quoted = len(content) > 1 and content[0] == content[-1] and content[0] in "\"'"
    return Value.at(value.start + 1, content[1:-1]) if is_quoted else Value.at(value.start, content)
