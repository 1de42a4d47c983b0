"""Secrets that people hand over in their own words."""

from collections.abc import Iterator
from re import Match

from ..spans import Span, Text, line_before, past, regex
from ..syntax.phrases import NEAR, ends_clause, word_at, words_between
from ..syntax.values import Value
from ..words.explanations import ID_WORDS
from ..words.identifiers import split_words
from ..words.passwords import (
    could_be_password,
    is_passphrase,
    looks_chosen,
    looks_like_password,
    looks_made_up,
)
from ..words.randomness import COMMIT, HEX, UUID, is_random
from ..words.vocabulary import is_unusual
from .nouns import KEYS, LOCKING, PASSWORDS, SHORT_PASSWORDS

_IS = r"is|was|ist|lautet|war|est|es|era|é|è|er|är|je|jest|adalah|là|это|είναι|هي|היא|है"
_OTHER_LINKS = r"are|be|to|-|–|—|=|->|=>|→"
_LINKS = f"{_IS}|{_OTHER_LINKS}"
_ADVERBS = r"now|still|just|simply|always|currently|actually|literally|probably|jetzt|ahora|agora|maintenant"
_ENDING = r"[a-zа-яά-ώא-ת]{0,3}+\**+"  # of a noun that is declined
_OWNER = r"(?P<owner>,?(?: [\w@.'’/(),-]{1,60}+){0,6}?)"
# In "the password to the shop is X", the first link is not the one.
_STATEMENTS = [
    rf"(?u){_ENDING}(?:{_OWNER}(?:(?: (?P<verb>(?i:{links}))|['’]s)(?: (?:{_ADVERBS}))?:? "
    r"| ?(?P<colon>[:：])\**+ ?)"
    r"| ?(?:是|为|為|は|คือ)[:：]? ?|(?<=[는은]) )"
    for links in (_IS, _OTHER_LINKS)
]
# After any other word, as in "the password field is empty", the sentence is not about the password.
_WHOSE = (
    r"(?u)$|,| (?:for|of|at|in|on|to|here|there|I|we|you|will|should|must|has|für|pour|du|de|del"
    r"|para|do|da|voor|от|для|к)\b"
)
_SETTING_IT = r"\b(?:set|reset|changed?|updated?)\b|(?:will|should|must) be $"
_OFFERING = r"(?i)\b(?:try|use|with|using|type|enter) (?:the )?\Z"
_CALLED = r"""(?<![\w-])([A-Za-z]++)["']?(?: as| is|[.,] [Tt]hat(?:'s| is)) (?:the|my|our) (?:\w++ )?\Z"""
_NEXT_LINES = r"[^\n]{0,100}+\n(?:[ \t\r]*+(?:```\w*+\r?)?\n){0,3}[ \t]*+(?:[>→-] )?"
_ANNOUNCEMENT = r"(?i)\bhere\b|\bbelow\b|\bis:?\s*$|^\W*(?:the |my )?:\s*$|\b(?:voici|hier|aqu[ií]|ecco)"
_SHORT_MESSAGE = 400  # characters
_CLOSE_GAP = (
    rf"(?u)\w*+\W*+(?:(?:for|of) (?:\w++ ){{1,3}})?(?:(?:{_LINKS}|as|it's|here|the|my|our|api|new|是"
    rf"|は)\W*+){{0,3}}"
)


def find_stated(text: Text) -> Iterator[Span]:
    """Finds the forms that are so plain that they hold in any text, such as "das Passwort ist X"."""
    raw = text.raw
    for noun in PASSWORDS.found_in(text):
        words = _stated(raw, noun) or _in_setting(raw, noun) or _below(raw, noun, if_announced=True)
        yield from _spans(words, "password")
    if any(raw.startswith("\n", start - 1) and start for start, _ in text.odd_words):
        for noun in KEYS.found_in(text):
            words = _below(raw, noun, if_announced=True)
            yield from _spans([word for word in words if is_random(word.text)], "secret")


def find_near_password(text: Text) -> Iterator[Span]:
    """Finds, in what a tool printed, the words that look like a password where a sentence speaks of one."""
    for noun in PASSWORDS.found_in(text):
        words = _near(text.raw, noun, is_password=True)
        yield from _spans([word for word in words if _ends_message(text.raw, word)], "password")


def find_handed_over(text: Text) -> Iterator[Span]:
    """Finds, in a message, each word that looks like a password among words that speak of one."""
    raw = text.raw
    passwords, keys = PASSWORDS.found_in(text), KEYS.found_in(text)
    passwords += [noun for noun in SHORT_PASSWORDS.found_in(text) if _is_noun(raw, noun)]
    if passwords or keys:
        yield from _spans(_on_their_own_lines(raw), "secret")
    for noun in passwords:
        words = _stated(raw, noun) or _next_word(raw, noun) or _word_before(raw, noun) or _below(raw, noun)
        yield from _spans(words or _near(raw, noun, is_password=True), "password")
    for noun in keys:
        words = _stated_key(raw, noun) or _below(raw, noun)
        yield from _spans(words or _near(raw, noun, is_password=False), "secret")
    for noun in LOCKING.found_in(text):
        means = regex(r"(?: [\w.-]{1,40}+){0,4}? (?:with|using) ").match(raw, noun.end())
        word = word_at(raw, means.end()) if means else None
        yield from _spans([word] if word and looks_chosen(word.text) else [], "password")


def _spans(words: list[Value], kind: str) -> list[Span]:
    return [Span(word.start, word.end, kind) for word in words]


def _is_noun(text: str, word: Match[str]) -> bool:
    """Tells whether a short word means a password: tests pass, versions are pinned, `pwd` is a command."""
    if word[0] not in ("pass", "pin", "pwd"):
        return True
    is_verdict = text.startswith("PASS: ", word.start())
    if is_verdict and not regex(r"(?i)user").search(line_before(text, word.start())):
        return False
    return bool(regex(r" ?[:=]| (?:is|for|code) | [^\s`]++\s*$").match(text, word.end(), word.end() + 80))


def _stated(text: str, noun: Match[str]) -> list[Value]:
    """Returns the value in "the password for staging is X"."""
    links = (regex(statement).match(text, noun.end()) for statement in _STATEMENTS)
    return next(filter(None, (_linked(text, noun, link) for link in links if link)), [])


def _linked(text: str, noun: Match[str], link: Match[str]) -> list[Value]:
    word = word_at(text, link.end())
    if not word or regex(r"[,;]\w+[:=]").search(word.text):
        return []
    is_about_it = regex(_WHOSE).match(link["owner"] or "") is not None
    if looks_like_password(word.text, 4) if is_about_it else looks_chosen(word.text) and not link["colon"]:
        return [word]
    if not is_about_it or not word.text.isascii() or not _admits_plain_word(text, noun, link):
        return []
    phrase = regex(r"(?:[a-z0-9]++ ){2,23}[a-z0-9]++(?=[ \t]*+(?:\r?$|[.,;!]))").match(text, word.start)
    if phrase and is_passphrase(phrase[0]):
        return [Value.of(phrase)]
    if word.quoted and text[word.start - 1] != "`":
        return [word] if could_be_password(word.text) or is_passphrase(word.text) else []
    is_odd = word.text.isdigit() or (_is_english(noun) and is_unusual(word.text))
    return [word] if (is_odd or ends_clause(text, word)) and could_be_password(word.text) else []


def _admits_plain_word(text: str, noun: Match[str], link: Match[str]) -> bool:
    before, verb = line_before(text, noun.start(), 60).lower(), (link["verb"] or "").lower()
    if regex(r"[\w.]\Z").search(before) and noun[0].isascii():
        return False  # the noun ends a variable's name
    if verb in ("to", "be"):
        return regex(_SETTING_IT).search(before + link[0]) is not None
    if noun[0] in ("pass", "pin") and not link["colon"]:
        return regex(r"(?:^|\b(?:the|my|our|and|admin|root|db|wifi) )\Z").search(before) is not None
    if link["colon"] and noun[0] in ("password", "passwd", "passphrase"):
        # After such a colon in code stands a type or a variable.
        return regex(r"\b(?:the|my|our|use|with|wifi) (?:\w+ )?\Z").search(before) is not None
    return not verb or regex(f"(?u){_IS}|=").fullmatch(verb) is not None


def _is_english(noun: Match[str]) -> bool:
    """Tells whether the noun is English, since only then does a word that is not common English stand out."""
    return regex(r"pass(?:word|wd|phrase|code)?|pwd?").fullmatch(noun[0]) is not None


def _next_word(text: str, noun: Match[str]) -> list[Value]:
    """Returns the value in "user ann, password X" or "password -> X"."""
    gap = regex(rf"(?u){_ENDING}(?: ?(?:[-=]>|[:=–—→-]) ?| )").match(text, noun.end())
    word = word_at(text, gap.end()) if gap else None
    stands_out = _is_english(noun) or regex(r"[^\0-\u024f]").match(noun[0])
    if not word or not stands_out or regex(r"[\w.-]").match(text[noun.start() - 1 : noun.start()]):
        return []
    is_plain = looks_made_up(word.text) and text[word.start - 1] != "-"
    is_offered = regex(_OFFERING).search(line_before(text, noun.start(), 12))
    return [word] if is_plain and (is_offered or ends_clause(text, word)) else []


def _word_before(text: str, noun: Match[str]) -> list[Value]:
    """Returns the value in "use X as the password" or "X is the password"."""
    before = line_before(text, noun.start(), NEAR)
    found = regex(_CALLED).search(before)
    ends = regex(r"(?i) *(?:[.,;!]|\r?$)| (?:for|and|when|if|to)\b").match(text, noun.end())
    if not found or not ends or not _is_english(noun) or not looks_made_up(found[1]):
        return []
    return [Value.at(noun.start() - len(before) + found.start(1), found[1])]


def _on_their_own_lines(text: str) -> list[Value]:
    """Returns the password-like words that have a line to themselves, unless the message speaks of an id."""
    if len(text) > _SHORT_MESSAGE or ID_WORDS.intersection(split_words(regex(r"\S{20,}").sub("", text))):
        return []
    lines = regex(r"""^[ \t>]*+["'`]?([!#-&(-_a-~]{6,}+)["'`]?[ \t]*+\r?$""").finditer(text)
    return [Value.of(line) for line in lines if _is_apart(line[1])]


def _is_apart(word: str) -> bool:
    """Tells a password from a branch or a test that is named after one."""
    return looks_chosen(word) and not regex(r"(?i)pass|token|secret|key|cred").search(word[:120])


def _in_setting(text: str, noun: Match[str]) -> list[Value]:
    """Returns the value of a line that is `password X` and nothing else, as some programs' settings are."""
    line = regex(r"[ \t]++([a-z]++)\r?$").match(text, noun.end())
    starts_line = line and regex(r"(?:\s*\d+[→\t])?\s*").fullmatch(line_before(text, noun.start()))
    is_setting = starts_line and text.startswith("password", noun.start())
    return [Value.of(line)] if line and is_setting and is_unusual(line[1]) else []


def _stated_key(text: str, noun: Match[str]) -> list[Value]:
    """Returns the value in "the secret is X", if it is a plain word."""
    link = regex(r" is:? ").match(text, noun.end())
    word = word_at(text, link.end()) if link else None
    is_plain = word and looks_made_up(word.text) and ends_clause(text, word)
    if word and word.text.isdigit() and noun[0].endswith(("code", "otp")):
        return [word]
    is_secret = noun[0] != "key" or text.endswith(("API ", "api ", "secret "), 0, noun.start())
    return [word] if word and is_plain and is_secret and text[word.start - 1] != "`" else []


def _below(text: str, noun: Match[str], *, if_announced: bool = False) -> list[Value]:
    """Returns a word that stands alone on the line below the noun, or below a user's name there."""
    gap = regex(_NEXT_LINES).match(text, noun.end())
    if not gap or not ID_WORDS.isdisjoint(split_words(gap[0])[:2]):
        return []
    line = line_before(text, noun.start(), NEAR) + gap[0].partition("\n")[0]
    announces = regex(_ANNOUNCEMENT).search(line) is not None
    if regex(r"[={};]|\w\(|\t").search(line) or (if_announced and not announces):
        return []
    position = gap.end()
    for _ in range(2):
        word = word_at(text, position)
        rest = regex(r"""["'`*]*+[ \t]*+\r?(?:\n|\Z)""").match(text, word.end) if word else None
        if not word or not rest or not word.text.isascii():
            break
        is_plain = position == gap.end() and could_be_password(word.text) and word.text.isalnum()
        is_announced = announces and is_plain and (is_unusual(word.text) or noun[0].startswith("pass"))
        if is_announced or looks_chosen(word.text):
            return [word]
        position = rest.end()
    return []


def _near(text: str, noun: Match[str], *, is_password: bool) -> list[Value]:
    """Returns the words of the noun's sentence that look like a password."""
    in_name = regex(r"(?i)(?:[a-z_./]|(?<!api)-)\Z").search(text[max(0, noun.start() - 4) : noun.start()])
    if in_name or regex(r"s?(?:[_/(-]|\.\w|[a-rt-z])").match(text, noun.end()):
        return []
    before = regex(r"[.?] |。").split(line_before(text, noun.start(), NEAR))[-1]
    end = past(rf"(?:[^\n.?]|[.?](?!\s++[A-Z])){{0,{NEAR}}}+\S{{0,300}}+", text, noun.end())
    start = noun.start() - len(before)
    found = []
    for word in words_between(text, start, end):
        if (word.start < noun.end() and noun.start() < word.end) or not looks_like_password(word.text):
            continue
        gap = text[noun.end() : word.start] if word.start >= noun.end() else text[word.end : noun.start()]
        label = split_words(text[max(start, word.start - 24) : word.start])[-1:]
        is_place = label in (["under"], ["in"], ["at"], ["called"], ["named"]) and "type" not in gap
        is_named = is_place or not ID_WORDS.isdisjoint(label)
        if not is_named and _refers_to(word.text, gap, is_password=is_password):
            found.append(word)
    return found


def _refers_to(word: str, gap: str, *, is_password: bool) -> bool:
    """Tells whether the noun means the word. "Key" and "token" are common, so they must be close."""
    is_close = len(gap) < 60 and regex(_CLOSE_GAP).fullmatch(gap.lower()) is not None
    if regex(f"{UUID}|{COMMIT}").fullmatch(word):
        return is_close and (len(word) >= 12 or is_password)
    if is_random(word):
        return is_close or not regex(r"[a-z]+[-_/:]").match(word) or regex(HEX).fullmatch(word) is not None
    is_stated = is_close or (gap.endswith(" is ") and regex(r" (?:for|of|to|between|we|I) ").match(gap))
    return looks_chosen(word) and (is_password or (bool(is_stated) and len(word) >= 7))


def _ends_message(text: str, word: Value) -> bool:
    """Tells whether the word ends an announcement such as "password for root: X", unlike a name in code."""
    is_announced = regex(r"(?:[a-z\]']:|\bis|\bto) +['\"`]?\Z").search(line_before(text, word.start, 12))
    return bool(is_announced and regex(r"""['"`.]*+[ \t]*+\r?$""").match(text, word.end))
