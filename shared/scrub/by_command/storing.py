"""Secrets that a command or a tool's call is given to store or to log in with."""

from collections.abc import Iterator
from itertools import pairwise

from ..by_name.fields import describes
from ..by_name.names import is_surely_secret
from ..spans import Span, Text, regex
from ..syntax.shell import MAX_NESTING, SHELLS, Word, pipelines_of
from ..syntax.values import is_literal
from ..words.identifiers import split_words, word_set
from ..words.passwords import (
    could_be_password,
    looks_chosen,
    looks_like_password,
    looks_made_up,
    looks_strengthened,
)

KIND = "secret"

_STRENGTHENED = r"""(?<=[\s=:/"'])(?=[\w-]*+[!@#%*])([A-Za-z0-9][\w!@#%*-]{7,63}?)(?=["']?(?:\s|$)|@[a-z])"""
# Archivers attach a password to its flag, and Oracle's tools to the user.
_ATTACHED = (
    r"""\b(?:7za?|rar|unrar) [^\n|;&]{0,200}?-h?p([^\s"']++)|(?<= )\w{1,30}+/([^\s/@"']++)@[A-Za-z/]"""
)
_LONGEST_COMMAND = 2000  # characters; what is longer holds a program or a document
_NOUN = (
    r"\w*(?:secrets?|passw(?:or)?d|passphrase|vault|credentials?|token)|creds?|keyring|(?:go)?pass|secure|psk"
)
_STORING = word_set("add change convert create encrypt insert modify new put reset set store update write")
_VALUE_FLAG = r"--?(?:[a-z]+-)?(?:value|string|data|body|text|plaintext|literal|content)|-[vwb]"
_NOT_STORING = word_set("cat cp find git grep ls mkdir mv rg rm sed touch")
_ACCOUNTS = r"log ?in|sign ?in|auth\b|user|connect|passw"


def find_typed_passwords(text: Text) -> Iterator[Span]:
    """Finds the arguments that can only be passwords, whatever the program."""
    for found in regex(_STRENGTHENED).finditer(text.raw, 0, _LONGEST_COMMAND):
        if looks_strengthened(found[1]):
            yield Span(*found.span(1), "password")
    for found in regex(_ATTACHED).finditer(text.raw, 0, _LONGEST_COMMAND):
        if looks_chosen(found[found.lastindex or 0]):
            yield Span(*found.span(found.lastindex or 0), "password")


def find_given(text: Text, nesting: int = MAX_NESTING) -> Iterator[Span]:
    """Reads a command such as `tool secret set NAME X` or `echo X | tool secret put NAME`."""
    for pipeline in pipelines_of(text.raw):
        stages = pipeline.stages()
        for previous, stage in zip([[], *stages], stages, strict=False):
            given = _given(stage, previous)
            yield from (Span(word.start, word.end, KIND) for word in given if is_literal(word.text))
            if nesting and SHELLS.intersection(word.text for word in stage):
                for script in (word for word in stage if " " in word.text):
                    yield from (s.moved(script.start) for s in find_given(Text(script.text), nesting - 1))


def find_given_to_tool(text: Text, tool: str) -> Iterator[Span]:
    """Reads arguments of which one is a value, and another or the tool's name says that it is secret."""
    fields = list(regex(r'"?([\w-]{1,40}+)"?: ?"((?:[^"\\\n]|\\.)*+)"').finditer(text.raw[:20_000]))
    is_secret = _stores(split_words(tool))
    labelled = False
    for position, field in enumerate(fields):
        name = field[1].lower()
        if name in ("value", "text", "data", "content", "plaintext", "input", "keys"):
            following = fields[position + 1 : position + 3] if len(fields) < 5 else []
            labelled = labelled or any(_is_label(each[1], each[2]) for each in following)
            if (is_secret or labelled) and is_literal(field[2]):
                yield Span(*field.span(2), KIND)
            labelled = False
        else:
            labelled = labelled or _is_label(name, field[2])


def _is_label(name: str, value: str) -> bool:
    if name.lower() not in ("element", "selector", "locator", "label", "name", "key", "field", "placeholder"):
        return False
    return is_surely_secret(regex(r"(?i)\W*(?:input|field|text ?box|box|\W)*$").sub("", value[:80]))


def _stores(parts: list[str]) -> bool:
    return not _STORING.isdisjoint(parts) and any(regex(_NOUN).fullmatch(part) for part in parts)


def _given(stage: list[Word], previous: list[Word]) -> list[Word]:
    program = stage[0].text.rpartition("/")[2]
    if program in _NOT_STORING or program in ("echo", "printf"):
        return []
    pairs = list(pairwise(stage))
    # A flag's value, such as a branch's name, does not say what the command does.
    unflagged = [word for flag, word in pairs if not flag.text.startswith("--") or flag.text == "--type"]
    plain = [word for word in [stage[0], *unflagged] if regex(r"[\w:./-]{1,80}").fullmatch(word.text)]
    parts = [part for word in plain for part in split_words(word.text)]
    echoed = previous[1:] if previous and previous[0].text in ("echo", "printf") else []
    echoed = [word for word in echoed if not regex(r"-|%s").match(word.text)]
    if program == "base64":
        return [_after(word, ":") for word in echoed if looks_like_password(word.text.partition(":")[2])]
    if _stores(parts):
        return [word for word in echoed if len(word.text) > 3] + _stored(pairs)
    if not regex(_ACCOUNTS).search(" ".join(parts)):
        return []
    named = [word for flag, word in pairs if flag.text == "password" and looks_made_up(word.text)]
    flagged = [word for flag, word in pairs if flag.text in ("-p", "-P", "-w", "-W", "password", "pass")]
    commands = " ".join(part for word in plain[:4] if word.text[0] != "-" for part in split_words(word.text))
    if regex(r"(?:add|create|net) ?user|user (?:add|create)|log ?in|authenticate").search(commands):
        flagged += [word for flag, word in pairs[1:] if flag.text[0] != "-" and looks_chosen(word.text)]
        flagged += echoed
    return named + [w for w in flagged if looks_like_password(w.text) and not regex(r"\d+:\d").match(w.text)]


def _stored(pairs: list[tuple[Word, Word]]) -> list[Word]:
    given = []
    for before, word in pairs:
        flag, _, value = word.text.partition("=")
        if before.text == "<<<" or regex(f"(?i){_VALUE_FLAG}").fullmatch(before.text):
            is_setting = before.text.endswith("literal") and value
            given += [_after(word, "=")] if is_setting else [word] if word.text[:1] not in "-@" else []
        elif value and regex(_VALUE_FLAG).fullmatch(flag):
            setting = _after(word, "=")
            given.append(_after(setting, "=") if flag.endswith("literal") else setting)
        elif value and regex(r"\w[\w.-]*+").fullmatch(flag):
            setting = _after(word, "=")
            is_plain = len(value) > 7 and could_be_password(setting.text)
            is_data = is_plain or looks_like_password(setting.text)
            given += [setting] if is_data and not describes(flag) else []
        elif not before.text.startswith(("-", ">", "<")):
            is_named = is_surely_secret(before.text) and not before.text.islower()
            given += [word] if (is_named and could_be_password(word.text)) or looks_chosen(word.text) else []
    return given


def _after(word: Word, separator: str) -> Word:
    rest = word.text.partition(separator)[2]
    content = rest.strip("\"'")
    start = word.end - len(rest) + rest.find(content)
    return Word(content, start, start + len(content))
