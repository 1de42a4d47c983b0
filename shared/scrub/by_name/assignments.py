"""Values given to secret-looking names, in the syntaxes of configuration files, programs and prose."""

from collections.abc import Iterator

from ..spans import LINE_PREFIX, Span, Text, line_before, past, regex
from ..syntax.values import Value, full_end, read_value, trim
from ..words.identifiers import looks_generated, word_set
from . import structures
from .literals import bare_secret, secrets_among
from .names import Mention, mentions
from .prose import stated_in_prose

_SEPARATOR = (
    r"""(?:["'`]\]?|\]|\*\*)?"""
    r"(?:(?:\??: ?| )(?:&'static |&)?(?:[sS]tr(?:ing)?|bytes|Final|SecretStr)(?: \| None)?(?= ?=))?"
    r"(?P<separator>[ \t]{0,40}(?::=|\?=|=>|=(?![=~](?![^\s=]{8}|[\w=-]{32}))|:(?!:|//)|：)"
    r"(?:\*\*(?= ))?[ \t]{0,80})"
)
_PAIRED_VALUE = (
    rf"""["']?(?:, ?"\w{{1,30}}+": ?(?:\w++"""
    rf"""|"[^"\n]{{0,40}}+")){{0,3}}?(?:,?[ \t]*\r?\n{LINE_PREFIX}[ \t]*|,[ \t]*|[ \t]+)"""
    r"""["']?(?:Parameter)?[vV]alue["']?[ \t]?[:=][ \t]*"""
)
# In a connection string, braces or the next field delimit the value.
_CONNECTION_FIELD = r"(?<==)(?:\{[^};\n]{0,80};[^}\n]{0,80}\}|\w++(?: \w++){1,8}(?=;[A-Z][\w ]{1,40}=))"
# What may stand between the separator and a string: a line break, a wrapper, a lookup that it backs up.
_DETOUR = (
    r"""\r?\n[ \t]+(?=["'][^\s"']{1,400}["'][,;]?\r?$)|\{\s{0,40}"value": ?(?=")"""
    r"""|(?:SecretStr|String::from|Some|\[\]byte)\((?=["'])|process\.env\.\w++ (?:\|\||\?\?) (?=["'])"""
)
_SPACE = r"[ \t]++(?:\\\r?\n[ \t]*+)?(?![=<>|(\[]|[#&]+\s|--|-\w\b|-[a-z-]+\b)"
_SETTER = (
    r"(?:\b(?:ENV|ARG|[sS]et[eE]nv|fastcgi_param|setx|SET|set(?: -[a-zA-Z]+)?|config(?: --[a-z]+)?"
    r"|add)[ \t]+(?:\S*[:/])?)$"
)
_WORDS_AFTER_FLAGS = word_set(
    "and argument as cannot flag flags for from if in instead is must needs option or parameter required "
    "requires string to value was when with"
)
_LOOKAHEAD = 240  # characters between a name and its value


def find_assignments(text: Text, stems: list[str]) -> Iterator[Span]:
    redacted_to = 0
    names = list(mentions(text, stems))
    for mention in names:
        if mention.start < redacted_to:
            continue
        for syntax in _SYNTAXES:
            if values := syntax(text.raw, mention):
                for value in values:
                    redacted_to = full_end(text.raw, value)
                    yield Span(value.start, redacted_to, mention.kind)
                break
    yield from structures.find_columns(text.raw, names)


def _after(pattern: str, text: str, mention: Mention) -> int | None:
    found = regex(pattern).match(text, mention.end, mention.end + _LOOKAHEAD)
    return found.end() if found else None


def _data_at(text: str, position: int | None, mention: Mention) -> list[Value]:
    value = read_value(text, position) if position else None
    return secrets_among(mention, value if value.quoted else trim(value)) if value else []


def _assigned(text: str, mention: Mention) -> list[Value]:
    """Returns the value in `NAME=value`, `name: value`, `"name": "value"` and their kin."""
    found = regex(_SEPARATOR).match(text, mention.end)
    if not found:
        return []
    separator, position = found["separator"], found.end()
    before = line_before(text, mention.start, 12)
    if before.endswith("${"):
        default = regex(r"(?::[-=]?|=)([^}\s?+][^}\n]{0,200})\}").match(text, mention.end)
        return secrets_among(mention, Value.of(default)) if default and default[1] != "-" else []
    in_arn = before.endswith(":") and regex(r"arn:\S*$").search(line_before(text, mention.start, 80))
    if in_arn or _is_not_assignment(mention, before, separator):
        return []
    if block := regex(r"[|>][+-]?\d?[ \t\r]*\n").match(text, position):
        return _block_scalar(text, block.end(), mention)
    if items := _listed(text, position, mention):
        return items
    if before.endswith((";", "; ")) and (field := regex(_CONNECTION_FIELD).match(text, position)):
        return secrets_among(mention, Value.of(field))
    position = past(_DETOUR, text, position)
    whole_line = separator == "=" and mention.name.isupper() and before in ("", "export ")
    value = read_value(text, position, whole_word=whole_line and not _holds_escaped_lines(text, position))
    if value and value.quoted:
        if text[value.start - 1] == "`" and regex(r"\w\(|^[a-z]+ -*[a-z]").search(value.text):
            return []  # Markdown quotes code this way
        return secrets_among(mention, value)
    secret = value and bare_secret(text, mention, separator, value)
    return [secret] if secret else []


def _is_not_assignment(mention: Mention, before: str, separator: str) -> bool:
    in_sentence = mention.name == "pass" and regex(r"[a-z] $").search(before) is not None
    verdict = (mention.name in ("PASS", "Pass") or in_sentence) and ":" in separator
    # `auth/token:12:`, `image/secret:latest` and `https://token:x@host` are locations.
    location = separator == ":" and before.endswith(("/", "$"))
    # `PASSWORD= command` sets an empty value.
    empty = separator.startswith("= ") and mention.name.isupper() and before.endswith(" ")
    branch = before.endswith("case ") and ":" in separator
    choice = separator.startswith(" :") and before.endswith(("? '", '? "'))  # `a ? b : c`
    return choice or verdict or location or empty or branch


def _holds_escaped_lines(text: str, position: int) -> bool:
    return regex(r"""\S*?(?:\\n\w+=|\\n\s|["'`][,;)]*\s)""").match(text, position, position + 256) is not None


def _block_scalar(text: str, start: int, mention: Mention) -> list[Value]:
    """Returns the lines under YAML's `name: |` that are indented further than the name."""
    prefix = regex(LINE_PREFIX + r"([ \t]*(?:- )?)")
    owner = prefix.match(line_before(text, mention.start))
    depth = len(owner[1]) if owner else 0
    lines = regex(rf"(?:{LINE_PREFIX}[ \t]{{{depth + 1},}}+[^\n]*+\n?|\r?\n(?=[ \t]))++")
    block = lines.match(text, start) if mention.certain else None
    first = prefix.match(text, start)
    if not block or not first:
        return []
    return secrets_among(mention, Value.at(first.end(), text[first.end() : block.end()].rstrip()))


def _listed(text: str, position: int, mention: Mention) -> list[Value]:
    """Returns the strings of `name: ["a", "b"]`, or the items of a YAML list."""
    if items := regex(r"""\[(?:\s*+(?:"[^"\n]*+"|'[^'\n]*+')\s*+,?)++""").match(text, position):
        item = r"""(?:"([^"\n]*)"|'([^'\n]*)')"""
    elif items := regex(r"""(?:\r?\n[ \t]*+- [^\s:]++(?=\r?$))++""").match(text, position):
        item = r"""- ["']?([^\s"']+)"""
    else:
        return []
    return secrets_among(mention, *map(Value.of, regex(item).finditer(text, *items.span())))


def _spaced(text: str, mention: Mention) -> list[Value]:
    """Returns the value in `--token X`, `ENV TOKEN X`, `aws configure set name X` or `requirepass X`."""
    if not (position := _after(_SPACE, text, mention)):
        return []
    before = line_before(text, mention.start, 40)
    flag = regex(r"(?:^|[\s\"'`\[(])(?:--|(?<=\S )-)$").search(before)
    directive = mention.name in ("requirepass", "masterauth") or before.endswith("#define ")
    setter = regex(_SETTER).search(before) and not mention.name.isalpha()
    if not (flag or directive or setter) or mention.name.startswith(("no-", "ask-", "show-")):
        return []
    values = _data_at(text, position, mention)
    return [value for value in values if value.quoted or _is_argument(text, value, before)]


def _is_argument(text: str, value: Value, before: str) -> bool:
    """Tells a flag's argument from a word of help text or prose: `--token TOKEN`, `the --token flag`."""
    if not regex(r"[A-Za-z_]+[.:]?").fullmatch(value.text) or looks_generated(value.text, 12):
        return True
    follows_article = regex(r"(?i)\b(?:the|a|an|use|with|or|and) --?$").search(before)
    in_sentence = regex(r" {2,}\w| [a-z]+ [a-z]+\b").match(text, value.end, value.end + 60)
    described = value.text.lower().rstrip(".:") in _WORDS_AFTER_FLAGS
    return not (value.text.isupper() or follows_article or in_sentence or described)


def _paired(text: str, mention: Mention) -> list[Value]:
    """Returns the value in Kubernetes' `name: X` with `value: Y`, or in XML's `key="X" value="Y"`."""
    position = _after(_PAIRED_VALUE, text, mention)
    label = (
        r"(?i)(?:name|key|attr\w*|field|label|option|param\w*|property|setting|type|var\w*)"
        r"""["']? ?[:=] ?["']?(?:[\w/]*[:/])?$"""
    )
    labelled = position and regex(label).search(line_before(text, mention.start, 60))
    return _data_at(text, position, mention) if labelled else []


def _element(text: str, mention: Mention) -> list[Value]:
    """Returns the value in `<password>X</password>`, `<entry key="password">X</entry>` or a property list."""
    pattern = r"""(?:["']?(?: [^<>\n]{0,80})?>|</key>\s{0,80}<string>)\s{0,80}(?:<!\[CDATA\[)?"""
    position = _after(pattern, text, mention)
    opening = r"""(?:<(?:\w+:)?|<key>|(?i:name|key)=["'])$"""
    if not position or not regex(opening).search(line_before(text, mention.start, 20)):
        return []
    content = regex(r"[^<]++(?=</)").match(text, position)
    inner = content[0].rstrip().removesuffix("]]>") if content else ""
    return secrets_among(mention, Value.at(position, inner))


def _argument(text: str, mention: Mention) -> list[Value]:
    """Returns the value in `setenv("TOKEN", "X")`, `["--token", "X"]` or `setPassword("X")`."""
    if position := _after(r"""["'], ?(?=["'])""", text, mention):
        caller = r"""(?i)(?:(?:env|environ\.get|\bset|\bput|property|define|header|default)\(["']|["']--)$"""
        if regex(caller).search(line_before(text, mention.start, 24)):
            return _data_at(text, position, mention)
    elif regex(r"(?:^|\.)(?:[sS]et|[wW]ith)[A-Z_]").search(mention.name):
        return _data_at(text, _after(r"""\((?=["'])""", text, mention), mention)
    return []


_SYNTAXES = (_assigned, _spaced, _paired, _element, _argument, stated_in_prose, *structures.SYNTAXES)
