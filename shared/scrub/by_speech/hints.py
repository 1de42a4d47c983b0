"""Weighs each password-like word of a message against what the words around it say."""

from collections.abc import Iterator

from ..cues import cues_in
from ..spans import Span, Text, line_before, regex
from ..syntax.phrases import NEAR, ends_clause
from ..syntax.values import Value
from ..words.explanations import ID_WORDS
from ..words.identifiers import split_words
from ..words.likeness import Likeness, is_named, is_opaque, likeness, needs_no_hint, words_in
from .nouns import KEYS, PASSWORDS, PIN_CUES, SHORT_MESSAGE, SHORT_PASSWORDS, hints_for

_SENTENCE_END = r"[.?!] (?=[A-Z])|。"
_LOG_LINE = r"\[[^]]*+\] ?\["
_ENGLISH = r"(?i)\b(?:the|my|our|is|it['’]s|and|with|of|when|if|you|are|for|this|that|policy)\b"
_LOCKS = (
    r"(?i)sudo|unlock|locked|log ?in|sign ?in|\bpass(?:w|ph|c)|keystore|keychain|gpg|\bpw\b|\bpsk\b"
    r"|protected|secret answer|entsperr|déverrou|desbloque|sblocc|\bl/p"
)
_PIN = (
    r"\b(?:(?-i:PIN)|(?:the|my|il|el|le|de|sim) pin|passcode|combination|bitlocker"
    r"|recovery (?:key|code)|(?:door|gate|alarm|access|unlock|lock) code)"
)
_IS = (
    r"\b(?:is|was|are|it['’]s|now|been|be|both|still|ist|lautet|c['’]est|est|es|ser"
    r"|é|è|er|är|jest|je|adalah|là)|[—–→]"
)
# These lead up to a word that is given as a password or a token.
_LINK = rf"(?iu)(?:{_IS}) \W?\Z"
_TOLD = (
    r"(?i)(?:\b(?:it['’]s|it is|one is|try|same|(?:re)?set \w+ to|changed? \w+ to"
    r"|wants|takes)(?: still| just| now)?"
    r"|(?:\bopens?|\bsudo|\bas \S++|@\S++|\buser \S++) (?:with|and)) \W?\Z"
)
_WORKS = r"\W?,? (?:works|should (?:do|work)|opens|same as|when (?:it|the|asked|prompted))\b"
_OFFERED = r"(?i)\b(?:type|enter|paste|answer|give it|feed it|key in)(?: in| with)?:? \W?\Z"
_OPENS_WITH = (
    r"(?i)\b(?:(?:backup|recovery) codes?(?: is|:)|(?:wi-?fi|wlan|network|wpa)\b.*\bkey(?: is|:)?"
    r"|(?:unlock|unzip|unseal|decrypt|get in|gets? you in)\w*+(?: [\w.-]++){0,5} (?:with|using)"
    r"|(?:magic|secret|code|safe) ?word(?: [\w.-]++){0,4}(?: is|:)|u[:=] ?\S++\W++p[:=]|p/w:?"
    r"|(?:cred\w*|login)\b.*(?:\b(?:are|is)|:) \S++ (?:and|with)) ?\W?\Z"
)
_HANDED = (
    r"(?i)(?:\b(?:to|use|try|put|add|set|paste|sent|me|us|needs|wants|takes|key"
    r"|token|secret)|:|[^ -~]) ?\W?\Z"
)
# What follows one of these is a tool that handles passwords.
_MEANS = r"(?i)\b(?:with|using|uses?|via|through|by|for|of|the|a|and|or|like) \W?\Z"
# These follow such a word.
_OPENS = (
    r"(?i)\W? (?:is what |will |should |to )?(?:unlocks?|decrypts?|unseals?|(?:gets?|lets?) (?:you|us) in)"
)
_CALLED = r"\W?,? (?:is|as|that['’]s) (?:the|my|our|your) "
_CALLED_PIN = rf"(?i)(?:{_CALLED}| for the )(?:\w++ ){{0,2}}(?:{_PIN}|pin\b|password\W*$)"
_VERB_LAST = r"\W? (?:hai|hain|tha|aahe|hobe|ya|olarak)\b"
# Words of other languages are not in the vocabulary, so their endings must show that they are words.
_INFLECTED = (
    r".*(?:[ai]d[oa]s?|[ai]r|er|[ae]n|[ei]rt|ung|lich|ig|isch|ment[eo]?|ion[ei]?|[aei]nt[ei]?|[aiu]t[oa]"
    r"|ee?s|bile|[oa]ri[oa]|[ao]n[aey]|[ao]w[aey]|[cn]ie|[ae]j|ego|yor|[dt]ir|m[ae][kl]i?|[ae]t|[ae]d|eerd"
    r"|ijk|kan|ika|ern|eln|[^aeiou]n[aeoy]|cj[aei]|ni[aeu]|ych|ymi?)"
)


def find_hinted(text: Text) -> Iterator[Span]:
    raw = text.raw
    is_about_access = bool(hints_for(raw) & text.cues)
    if PIN_CUES & text.cues:
        yield from _pins(raw)
    for word in words_in(raw, 0, len(raw), with_plain=is_about_access and len(raw) <= 2 * SHORT_MESSAGE):
        if grade := likeness(word.text):
            if (is_about_access or grade >= Likeness.LIKELY) and _is_given_away(text, word, grade):
                yield Span(word.start, word.end, "password")
        elif is_opaque(word.text) and _is_called_token(raw, word):
            yield Span(word.start, word.end, "secret")


def _is_given_away(message: Text, word: Value, grade: Likeness) -> bool:
    text = message.raw
    if is_named(text, word):
        return False
    is_short, hints = len(text) <= SHORT_MESSAGE, hints_for(text)
    if grade >= Likeness.LIKELY and not regex(_LOG_LINE).match(line_before(text, word.start)):
        around = text[max(0, word.start - NEAR) : word.start] + " " + text[word.end : word.end + NEAR]
        if (is_short and needs_no_hint(word.text)) or hints & cues_in(around):
            return True
    before, after = _sentence_around(text, word)
    if word.text.istitle() and word.text.isalpha():
        return False  # it is a product or a person
    if grade is Likeness.COINED and is_short and (_is_offered(before, after) or _is_left_over(text, word)):
        return True
    nouns = (PASSWORDS.cues | SHORT_PASSWORDS.cues) & message.cues
    return _opens_something(before, after) or bool(nouns and _follows_noun(text, word, grade))


def _sentence_around(text: str, word: Value) -> tuple[str, str]:
    after = text[word.end : word.end + NEAR].partition("\n")[0]
    before = line_before(text, word.start, NEAR)
    return regex(_SENTENCE_END).split(before)[-1], regex(_SENTENCE_END).split(after)[0]


def _is_offered(before: str, after: str) -> bool:
    """Tells whether a message about access gives a coined word as something to try, not as a tool's name."""
    is_given = regex(_TOLD).search(before) or regex(_OFFERED).search(before) or regex(_WORKS).match(after)
    return bool(is_given and not regex(r" (?:for|instead of|to|as) ").match(after))


def _is_left_over(text: str, word: Value) -> bool:
    """Tells whether a sentence about a lock begins or ends with a coined word that has no other role."""
    before, after = _sentence_around(text, word)
    if regex(_MEANS).search(before) or not regex(_LOCKS).search(f"{before} {after}"):
        return False
    is_apart = ends_clause(text, word) or regex(r"(?:^|, )\W?\Z").search(before)
    return bool(is_apart and (regex(_ENGLISH).search(text) or not regex(_INFLECTED).fullmatch(word.text)))


def _opens_something(before: str, after: str) -> bool:
    """Tells whether the sentence has the word do what a password does."""
    is_offered = regex(_OFFERED).search(before) and regex(_LOCKS).search(f"{before} {after}")
    return bool(is_offered or regex(_OPENS_WITH).search(before) or regex(_OPENS).match(after))


def _follows_noun(text: str, word: Value, grade: Likeness) -> bool:
    """Tells whether the word stands where a sentence about a password, in any language, would give it."""
    before, after = _sentence_around(text, word)
    lead = Text(before)
    nouns = PASSWORDS.found_in(lead)
    nouns += [noun for noun in SHORT_PASSWORDS.found_in(lead) if noun[0] not in ("pass", "pin", "pwd")]
    if not nouns or regex(r"[_.(/-]\w").match(before, nouns[-1].end()):
        return False
    gap = before[nouns[-1].end() :]
    is_linked = regex(_LINK).search(gap) is not None
    if regex(_ENGLISH).search(f"{before} {after}"):
        is_free = grade is Likeness.COINED and not regex(_MEANS).search(gap)
        return (is_linked or is_free) and ends_clause(text, word)
    if regex(r"[\u0370-\u1fff\u3040-\ud7af]").search(before):
        return is_linked or grade is Likeness.COINED
    if regex(_INFLECTED).fullmatch(word.text) and word.text.isalpha():
        return False
    is_next = regex(r"(?u)\w{0,4} \W?").fullmatch(gap) and not nouns[-1][0].startswith("pass")
    ends = ends_clause(text, word) or regex(_VERB_LAST).match(after)
    return bool(is_linked or is_next or (grade is Likeness.COINED and ends))


def _is_called_token(text: str, word: Value) -> bool:
    """Tells whether a sentence that names no id says that a UUID or a hex string is a key or a password."""
    before, after = _sentence_around(text, word)
    if is_named(text, word) or not ID_WORDS.isdisjoint(split_words(before)[-4:] + split_words(after)[:1]):
        return False
    sentence = Text(f"{before} {after}")
    nouns = KEYS.found_in(sentence) + PASSWORDS.found_in(sentence)
    is_called = any(not regex(r"[_.(/-]\w").match(sentence.raw, noun.end()) for noun in nouns)
    is_stated = regex(_LINK).search(before) or regex(_HANDED).search(before) or regex(_CALLED).match(after)
    return bool(is_stated and (is_called or regex(r"(?i)\b(?:auth|api)\b").search(before[-24:])))


def _pins(text: str) -> Iterator[Span]:
    for number in regex(r"(?<![\w.:/#=-])\d{4,10}+(?:-\d{4,10}+){0,8}+(?![\w/-]|[.:]\d)").finditer(text):
        before, after = _sentence_around(text, Value.of(number))
        is_given = regex(rf"(?iu){_PIN}(?:['’]s|\b.{{0,40}}(?:{_IS}|:)|) \W?\Z").search(before)
        if is_given or regex(_CALLED_PIN).match(after):
            yield Span(*number.span(), "password")
