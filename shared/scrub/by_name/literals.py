"""Decides whether what is assigned to a secret-looking name is a secret, or code, a type or prose."""

from ..spans import LINE_PREFIX, line_before, regex
from ..syntax.values import Value, is_literal, trim
from ..words.identifiers import (
    PROSE_WORDS,
    STATE_WORDS,
    TYPE_WORDS,
    is_identifier,
    is_scrambled,
    looks_generated,
    reads_as_words,
    split_words,
)
from ..words.passwords import looks_chosen
from ..words.vocabulary import is_unusual
from .names import Mention

_IDENTIFIER = r"[&*!@:]?[A-Za-z_$][\w$]*+(?:(?:\??\.|->|::)[A-Za-z_$][\w$]*+)*+"
_EXPRESSION = _IDENTIFIER + r"[(\[{<]|[(\[{]|/\^|/[\[(\\]|<-"
_KEYWORDS = TYPE_WORDS | PROSE_WORDS
_NUMBERED_NAME = r"[uif](?:nt|loat)?(?:8|16|32|64|128)|(?:token|secret|key|pass|pwd?|tok)\d"


def is_secret_string(mention: Mention, value: str) -> bool:
    """Tells whether a value is a secret, given that it is data: it is quoted, or stands where code cannot."""
    if not mention.certain:
        return _fits_uncertain_name(mention, value) and is_literal(value)
    if not is_literal(value) or value.lower() in STATE_WORDS or value.lower() in ("string", "str"):
        return False
    if mention.name.lower() == "pass" and _is_verdict(value):
        return False
    if len(value) > 200:
        return True
    words, name_words = split_words(value), split_words(mention.name)
    if words == name_words or regex(r"https?://[^@?]*$").match(value):
        return False
    if " " in value:
        if TYPE_WORDS.issuperset(set(words) - {"none", "null", "undefined"}) and "|" in value:
            return False
        return not _is_label(value, words, name_words[-1], mention.kind)
    # `apiKey = "OPENAI_API_KEY"` names a variable.
    return not (regex(r"[A-Z]+(?:_[A-Z]+)*_(?:KEY|TOKEN|SECRET|PASSWORD)").fullmatch(value))


def secrets_among(mention: Mention, *values: Value) -> list[Value]:
    return [value for value in values if is_secret_string(mention, value.text)]


def _is_verdict(value: str) -> bool:
    """Tells whether the value is a colour or a label, which `pass` maps to beside `fail`."""
    return regex(r"#[0-9a-fA-F]{3,8}|success|warning|green|[Pp]assed|PASS").fullmatch(value) is not None


def _fits_uncertain_name(mention: Mention, value: str) -> bool:
    if mention.name.lower() in ("key", "keys") and regex(r"(?:[0-9a-z]++[-/:])++[0-9a-f]+").fullmatch(value):
        return False  # a UUID, or a path to a hash, that something is filed under
    if len(value) >= 24 and value.isalnum() and value.isascii():
        return not is_identifier(value)
    if mention.name.isupper() and mention.name.endswith("_KEY") and looks_chosen(value):
        return True
    return looks_generated(value, 12 if mention.name.isupper() else 20)


def _is_label(value: str, words: list[str], name_word: str, kind: str) -> bool:
    """Tells whether a phrase speaks about the secret, as a form label or a message does."""
    if not reads_as_words(value, 0.8) or any(word.isdigit() for word in words):
        return False
    is_prose = kind == "token" and not PROSE_WORDS.isdisjoint(words)
    return is_prose or (name_word in words and value[0].isupper())


def bare_secret(text: str, mention: Mention, separator: str, value: Value) -> Value | None:
    """Returns the secret part of an unquoted value, if it has one."""
    before = line_before(text, mention.start)
    shell = separator == "=" and (mention.name.isupper() or before.endswith(("export ", "-")))
    starts_line = regex(LINE_PREFIX + r"""[ \t]*(?:- |# ?|export )?["']?""").fullmatch(before) is not None
    value = _cut_at_next_field(value, before, starts_line=starts_line, alone=starts_line and separator == "=")
    rest = text[value.end : value.end + 200].partition("\n")[0].rstrip()
    ends_line = not rest or rest.startswith((" #", "  ", "\\n"))

    if starts_line and not ends_line and (phrase := _phrase(mention, separator, value, rest)):
        return phrase
    if not is_secret_string(mention, value.text):
        return None
    if _is_expression(value.text, rest, shell=shell) or value.text.startswith(("&'", "/^")):
        return None
    if not mention.certain:
        return value  # it has already been found to look generated
    passes_constant = rest.startswith((",", ")")) and _is_variable(mention, value.text)
    if looks_generated(value.text) or is_scrambled(value.text) or (shell and not passes_constant):
        return value
    if regex(r"-?[\d.,_]+[kKmMs%]?").fullmatch(value.text):
        return value if len(value.text) >= (4 if mention.kind == "password" else 6) else None
    if not regex(rf"{_IDENTIFIER}|[A-Za-z/*'-]+[.:?]?").fullmatch(value.text):
        return value
    if _is_variable(mention, value.text):
        return None
    if regex(r"\d").search(value.text) and not (rest.startswith((",", ")")) and len(value.text) < 6):
        return value
    return value if _word_is_data(text, mention, separator, value, before, rest, starts_line) else None


def _cut_at_next_field(value: Value, before: str, *, starts_line: bool, alone: bool) -> Value:
    """Returns the value up to the next parameter of a query, a connection string or a list."""
    if before.endswith(("?", "&")):
        boundary = r"&(?:amp;)?[\w.\[\]-]+=|[&#][a-z_]*$|[<>]"
    elif before.endswith(";"):
        boundary = r";"
    elif starts_line:
        boundary = r"&&[a-z]*$|[;&][A-Za-z_]{4,}="
    else:
        boundary = r"&&[a-z]*$|[;&,][A-Za-z_][a-z_.-]+=|[;&,][A-Z_]+=|,(?:[a-z]+:|\x22\w)|;[A-Z][a-z]+$|</"
    # `token)` in `Client(token=token).run()` ends the argument.
    argument = regex(r"[A-Za-z_.]++(?=[)\]]++(?:[:,\[]|\.[a-z_]{2}))").match(value.text)
    if argument and not alone:
        return Value.at(value.start, argument[0], quoted=False)
    if found := regex(boundary).search(value.text):
        value = Value.at(value.start, value.text[: found.start()], quoted=False)
    trimmed = trim(value)
    keeps_brackets = alone and not regex(_IDENTIFIER).fullmatch(trimmed.text) and value.text[-1:] not in ",;"
    return value if keeps_brackets else trimmed


def _phrase(mention: Mention, separator: str, value: Value, rest: str) -> Value | None:
    """Returns a passphrase of several unquoted words, as YAML, INI and .env files allow."""
    phrase = value.text + rest.partition(" #")[0].rstrip()
    words = phrase.lower().split()
    if (
        mention.kind == "password"
        and mention.certain
        and (separator != "=" or (mention.name.isupper() and phrase.replace(" ", "").isalpha()))
        and split_words(mention.name) != ["pass"]
        and regex(r"[a-z]++(?: [A-Za-z0-9!]++){2,7}").fullmatch(phrase)
        and not (PROSE_WORDS | STATE_WORDS | TYPE_WORDS).intersection(words)
    ):
        return Value.at(value.start, phrase, quoted=False)
    return None


def _is_expression(value: str, rest: str, *, shell: bool) -> bool:
    if opening := regex(_EXPRESSION).match(value):
        # Generated passwords hold brackets too, but after gibberish or among other symbols.
        gibberish = not reads_as_words(value, 0.5)
        symbols = regex(r"""[!@#%^~]\w|[)\]}]\w""").search(value) and not regex(r"""["'`]""").search(value)
        unclosed = not rest and opening.end() < len(value) and not regex(r"[)\]}>(\[{]").match(value[-1])
        return not (len(value) > 7 and (symbols or (unclosed and (gibberish or shell))))
    if regex(_IDENTIFIER).fullmatch(value) and regex(r"\.|->|::").search(value):
        owner = regex(r"(?:self|this|os|env|config|settings|args|secrets|var|process)\.").match(value)
        return owner is not None or (not shell and reads_as_words(value, 0.5) and not value[-1].isdigit())
    return False


def _is_variable(mention: Mention, value: str) -> bool:
    """Tells whether an identifier is evidently a name or a type from the program."""
    words = split_words(value)
    return (
        not words
        or (value[0] in "&*" and not regex(r"\d").search(value))
        or value.lower().rstrip(".:?") in _KEYWORDS
        or regex(_NUMBERED_NAME).fullmatch(value) is not None
        or (len(words) > 1 and words[-1] in TYPE_WORDS and value.isalnum())
        or (value.isupper() and words[-1] == split_words(mention.name)[-1])
    )


def _word_is_data(
    text: str, mention: Mention, separator: str, value: Value, before: str, rest: str, starts_line: bool
) -> bool:
    """Tells by its surroundings whether a plain word is in a configuration file, and not in a program."""
    if mention.name.lower() in ("pass", "pwd", "pw") and separator != "=":
        return mention.name == "pass" and starts_line and not rest
    if separator == "=":
        argument = rest.startswith((",", ")")) or before.endswith(("(", ", "))
        return not argument and not _closes_block(text, value.end)
    if before.endswith(("'", '"')) and rest[:1] == before[-1] and "-" in mention.name:
        return True  # a quoted HTTP header
    if not rest and regex(r"(?i)\*\*$|\b(?:user(?:name)?|login|email): \S+,? $").search(before):
        return mention.kind == "password"  # a label in Markdown, or the second half of a login
    if not starts_line or (rest and not rest.startswith((" #", "  #"))) or _closes_block(text, value.end):
        return False
    if mention.name.isupper() and is_unusual(value.text):
        return True
    if separator.strip() == ":":
        return mention.kind == "password" or mention.name.isupper() or not value.text[0].isupper()
    # Programs indent their assignments and name variables in snake or camel case; INI files do not.
    unindented = not before.endswith((" ", "\t")) and not mention.name.startswith(("self.", "this."))
    plain_word = regex(r"[A-Za-z][a-z]++(?:-[A-Za-z]++)*+").fullmatch(value.text) is not None
    return separator.strip() == "=" and plain_word and (unindented or "-" in value.text)


def _closes_block(text: str, position: int) -> bool:
    return regex(r"\r?\n" + LINE_PREFIX + r"[ \t]*[)}]").match(text, position, position + 200) is not None
