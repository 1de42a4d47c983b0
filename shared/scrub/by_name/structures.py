"""Values that stand near a secret-looking name without being assigned to it: in calls, blocks and tables."""

from collections.abc import Iterator

from ..spans import LINE_PREFIX, Span, line_before, regex
from ..syntax.tables import line_end, table_at
from ..syntax.values import Value, read_value
from ..words.identifiers import split_words
from ..words.passwords import could_be_password, looks_chosen, looks_like_password, looks_made_up
from ..words.randomness import is_random
from .fields import describes, holds_value
from .literals import is_secret_string, secrets_among
from .names import Mention, classify

_STRING = r"""(?=(?:[@LuNb]|u8)?["'`]|<<")[@LuNb8<]{0,2}"""
# Each of these leads from a name to its value in some language.
_PAIR = "|".join(
    (
        rf"""["']\s{{0,20}}(?:,|to|->|\]\s?<-|\)\s?(?:=|\?\?|\?:|or|\|\|)|\]\s?(?:\?\?|\|\|)=?)\s{{0,40}}{_STRING}""",
        rf"""["']\)?\)\.(?:fill|type|send_?[kK]eys|setValue|val|unwrap_or|orElse|getOrElse)\({_STRING}""",
        rf"""["']\)\s?\{{\s?{_STRING}|\(\s{{0,20}}{_STRING}|,\s{{1,9}}{_STRING}|\s{{1,20}}{_STRING}|\{{{_STRING}""",
        rf"""(?:\[\w{{0,20}}\]| As String|:? ?[\w&*.<>\[\]?' ]{{1,30}}?)? {{0,20}}(?:=|<-|\|\|="""
        rf"""|\?\?=) {{0,20}}(?:(?:new )?[A-Z][\w.:]{{1,40}}[( ])?{_STRING}""",
        rf"""["']?(?: [\w:]++="[^"\n]{{0,60}}")*? (?:\w+:)?(?:[vV]alue|content|default\w*)={_STRING}""",
    )
)
_DEFINING = (
    r"""(?i)(?:define|const|set\w*|put\w*|add\w*|insert|fill|type)\s?(?:\(\s?["':][#.]?|(?<=set)\((?=\Z))\Z"""
)
_CELL_START = rf"(?:^{LINE_PREFIX}[\s\"]*+|[|│┃║][\s`*]*+(?:[A-Z]\w* )?)$"
_VALUE_ELEMENT = (
    r"""(?:["'][^<>\n]{0,80}>|</[\w:-]{1,30}>)\s{0,80}<(?:[\w:-]{0,20}[vV]alue|string)>([^<]{1,400})</"""
)
_CELL_AFTER = (
    r"""[`*"]{0,2}(?:[ \t]*+[|│┃][ \t]*+|\t++| {2,}+)`?([^\s|│`]++)`?(?=[ \t]*+(?:[|│┃║\t]|  |\r?$))"""
)
_HEADING_END = r"""[*"]*+(?:[,;\t]| *+[|│┃]|  | *+\r?\n)"""
_BLOCK_OPENING = r"""["']?(?:\]|:|:? ?=? ?[{(\[]| do)[ \t]*+(?:\r?\n|(?<=\{))"""
_BLOCK_FIELD = (
    r"""["']?(?P<name>[A-Za-z_][\w.-]{0,60}+)["']?[ \t]*+(?:=>?|:)[ \t]*+"""
    r"""(?:"(?P<double>[^"\n]*+)"|'(?P<single>[^'\n]*+)'|(?P<bare>\S++)(?=\r?$))"""
)
_LONGEST_BLOCK = 1200  # characters


def in_element(text: str, mention: Mention) -> list[Value]:
    """Returns the value in `<name>password</name><value>X</value>` and its kin."""
    element = regex(_VALUE_ELEMENT).match(text, mention.end)
    return secrets_among(mention, Value.of(element)) if element else []


def in_pair(text: str, mention: Mention) -> list[Value]:
    """Returns the value in `define('TOKEN', 'X')`, `.password("X")`, `char token[] = "X"` and their kin."""
    lead = regex(_PAIR).match(text, mention.end, mention.end + 200)
    value = read_value(text, lead.end()) if lead else None
    if not lead or not value or not value.quoted:
        return []
    is_defined = lead[0][:1] in "\"', " and regex(_DEFINING).search(line_before(text, mention.start, 40))
    if is_defined or lead[0].lower().endswith("value="):
        may_be_salt = mention.name.isupper() and len(value.text) >= 32
        is_salt = may_be_salt and looks_like_password(value.text.replace(" ", ""))
        return [value] if is_salt else secrets_among(mention, value)
    if _is_password(mention) and regex("=|<-").search(lead[0]):
        is_secret = could_be_password(value.text)
    else:
        is_secret = _fits(mention, value.text) or (_is_password(mention) and looks_made_up(value.text))
    return secrets_among(mention, value) if is_secret else []


def before_name(text: str, mention: Mention) -> list[Value]:
    """Returns the value in Swift's `set("X", forKey: "password")`."""
    before = line_before(text, mention.start) if text.endswith('forKey: "', 0, mention.start) else ""
    found = before and regex(r'"([^"]++)", forKey: "\Z').search(before)
    return secrets_among(mention, Value.at(mention.start - len(found[0]) + 1, found[1])) if found else []


def in_next_cell(text: str, mention: Mention) -> list[Value]:
    """Returns the value in `| DB_PASSWORD | X |`, or in the same as aligned columns."""
    cell = regex(_CELL_AFTER).match(text, mention.end)
    if not cell or not regex(_CELL_START).search(line_before(text, mention.start)):
        return []
    is_made_up = mention.certain and mention.name.isupper() and looks_made_up(cell[1])
    return secrets_among(mention, Value.of(cell)) if is_made_up or _fits(mention, cell[1]) else []


def in_inserted_row(text: str, mention: Mention) -> list[Value]:
    """Returns the values that SQL's INSERT gives a secret's column."""
    rest = regex(r"""(?i)["`]?([\w\s,"`]{0,400}+)\)\s{0,20}values\s{0,20}(?=\()""").match(text, mention.end)
    if not rest:
        return []
    from_end, values = rest[1].count(",") + 1, []
    position = rest.end()
    while row := regex(r"[\s,]*+\(((?:[^'()]|'[^']*+'|\(\))*+)\)").match(text, position, position + 2000):
        position = row.end()
        for cell in list(regex(r"'([^']*+)'|[^\s,']++").finditer(text, *row.span(1)))[-from_end:][:1]:
            if cell[1] and is_secret_string(mention, cell[1]):
                values.append(Value.of(cell))
    return values


def in_block(text: str, mention: Mention) -> list[Value]:
    """Returns the values under `secrets:` or `[passwords]`, or the default of `variable "password" {`."""
    is_plural = split_words(mention.name)[-1] in ("creds", "keys", "secrets", "tokens")
    opening = regex(_BLOCK_OPENING).match(text, mention.end) if mention.certain or is_plural else None
    if not opening:
        return []
    values = []
    for field in regex(_BLOCK_FIELD).finditer(text, opening.end(), _block_end(text, mention, opening.end())):
        value, is_bare = Value.of(field), field.lastgroup == "bare"
        is_its_value = field["name"].lower() in ("default", "defaultvalue", "value") and mention.certain
        if is_its_value and (not is_bare or ("." not in value.text and could_be_password(value.text))):
            values += secrets_among(mention, value)
        elif not describes(field["name"]) and _fits_block(field["name"], value.text):
            values.append(value)
    return values


def _fits_block(name: str, value: str) -> bool:
    """Tells a secret in a block from a name that only refers to one, as deployment files have them."""
    is_name = regex(r"[a-z0-9]+(?:[-_/.:][a-z0-9]+)+|[A-Z0-9_]+|\w+\.\w.*").fullmatch(value)
    return looks_like_password(value, 8) and (is_random(value) or not is_name or holds_value(name))


def _block_end(text: str, mention: Mention, start: int) -> int:
    limit = min(len(text), start + _LONGEST_BLOCK)
    if text.startswith("]", mention.end):
        closing = regex(rf"\n{LINE_PREFIX}\[").search(text, start, limit)
    elif text.endswith("{", 0, start):
        closing = regex(r"[}\n]").search(text, start, limit)
    else:
        indent = regex(LINE_PREFIX + r"([ \t]*+)").match(line_before(text, mention.start))
        depth = len(indent[1]) if indent else 0
        closing = regex(rf"\n{LINE_PREFIX}[ \t]{{0,{depth}}}+\S").search(text, start - 1, limit)
    return closing.start() if closing else limit


def _is_password(mention: Mention) -> bool:
    return mention.kind == "password" and mention.certain and mention.name.lower() not in ("pass", "pwd")


def _fits(mention: Mention, value: str) -> bool:
    if not mention.certain:
        return mention.name.isupper() and is_random(value)
    if mention.kind == "password":
        return looks_like_password(value)
    return len(value) >= 8 and looks_chosen(value)


def find_columns(text: str, mentions: list[Mention]) -> Iterator[Span]:
    """Finds the cells under a heading that names a secret."""
    read_to = -1
    for mention in mentions:
        if mention.start <= read_to or not regex(_HEADING_END).match(text, mention.end):
            continue
        start, read_to = text.rfind("\n", 0, mention.start) + 1, line_end(text, mention.end)
        for row in table_at(text, start):
            read_to = max(read_to, row[-1][1].end)
            for heading, cell in row:
                secret = classify(heading)
                if secret and _fits_column(Mention(heading, 0, 0, *secret), cell.text):
                    yield Span(cell.start, cell.end, secret.kind)


def _fits_column(heading: Mention, value: str) -> bool:
    if heading.name.count(" ") > 1 or regex(r"[A-Z]++_\w++").fullmatch(value):
        return False  # the heading is a phrase, or the first row was taken for the head
    if _is_password(heading):
        return could_be_password(value)
    return not heading.name.endswith(" pass") and _fits(heading, value) and is_secret_string(heading, value)


SYNTAXES = (in_element, in_pair, before_name, in_inserted_row, in_next_cell, in_block)
