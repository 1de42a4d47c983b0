"""Passwords that particular programs take by position or by a short flag."""

from collections.abc import Iterator

from .spans import LINE_PREFIX, Span, Text, regex
from .values import full_end, is_literal, read_value, trim

# Bounded, so that a line which repeats a program's name stays linear.
_ARGUMENTS = r"(?:[^\n|;&]|\\\r?\n|[|;&](?=\w)){0,400}?"
_GAP = rf"[ \t\r]*+(?:\n{LINE_PREFIX}[ \t]*+)?"
_SQL_USER = r"(?:create|alter) (?:user|role)\b"
_USER = r"""["']?[^\s:"']{0,100}:"""

# A literal to look for first, and what leads up to the password, in lower case unless a flag's case matters.
_LEADS = (
    ("curl", rf"curl\b{_ARGUMENTS}\s(?:-[a-zA-Z]{{0,4}}[uU] ?|--(?:proxy-)?user[ =]){_USER}"),
    ("http", rf"https? (?:[A-Z]+ \S+ )?(?:-a |--auth[ =]){_USER}"),
    ("mysql", rf"mysql[a-z]{{0,12}}\b{_ARGUMENTS}\s-p(?=\S)"),
    ("mariadb", rf"mariadb[a-z-]{{0,12}}\b{_ARGUMENTS}\s-p(?=\S)"),
    ("mongo", rf"mongo(?:sh|dump|restore|import|export)? (?=-|\w+[+:]){_ARGUMENTS}(?<=\s)-p ?(?!\d+:\d)"),
    ("sshpass", r"sshpass +(?:-[ve] +)?-p ?"),
    (" login", rf"(?:docker|podman|buildah|skopeo|registry|oras|oc|az|cf) login\b{_ARGUMENTS}\s-p[ =]?"),
    ("-cli", rf"(?:redis|valkey)-cli\b{_ARGUMENTS}\s(?:-a|AUTH|auth) "),
    ("smbclient", rf"smbclient\b{_ARGUMENTS}\s-U [^\s%]{{1,80}}%"),
    ("sqlcmd", rf"sqlcmd\b{_ARGUMENTS}\s-P ?"),
    ("ldap", rf"ldap(?:search|add|modify|delete|whoami|passwd)\b{_ARGUMENTS}\s-w ?"),
    ("mosquitto_", rf"mosquitto_[ps]ub\b{_ARGUMENTS}\s-P "),
    ("zip ", rf"zip(?= ){_ARGUMENTS}\s-P "),
    ("htpasswd", r"htpasswd +-[a-zA-Z]{0,4}b[a-zA-Z]{0,4} +(?:-\w +)*(?:\S*[./]\S* +)?[\w@-]+ +"),
    ("ssh-keygen", rf"ssh-keygen\b{_ARGUMENTS}\s-[NP] "),
    (" pass:", r"-pass(?:in|out|word)? pass:"),
    ("secret set", rf"gh secret set\b{_ARGUMENTS}\s(?:-b ?|--body[ =])"),
    ("machine ", rf"machine (?:\S++{_GAP}login \S++|[\w-]++\.\S++){_GAP}password[ \t]+"),
    ("default login", rf"default login \S++{_GAP}password[ \t]+"),
    ("identified ", r"""IDENTIFIED (?:WITH \w+ )?BY (?:PASSWORD )?(?=['"]|\w+;)"""),
    ("identified ", rf"""(?:{_SQL_USER}|grant ){_ARGUMENTS} identified (?:with \w+ )?by (?=['"]|\w+;)"""),
    ("password '", rf"(?i)(?:{_SQL_USER}{_ARGUMENTS}|with(?: login| encrypted)?) password (?=')"),
    ("basicauth(", r"""[bB]asicAuth\(["'][^"'\n]{0,80}["'], ?(?=["'])"""),
    ("auth=(", r"""auth=\(["'][^"'\n]{0,80}["'], ?(?=["'])"""),
)
_FLAG_OR_REDIRECTION = r"[<>|]|--|-[A-Za-z][a-z-]*$"
# A password piped to a program that reads it from standard input.
_PIPED = (
    r"""echo (?:-n )?["']?(?:[\w.-]{1,40}:)?([^\s"'|]{1,400})["']? ?\| ?"""
    r"(?:sudo -S|(?:sudo )?chpasswd|[^\n|]{0,120}--(?:password-stdin|with-token))"
)


def find_command_passwords(text: Text) -> Iterator[Span]:
    for literal, lead in _LEADS:
        if literal in text.folded:
            yield from _passwords_after(lead, text.raw)
    if "echo " in text.raw:
        piped = regex(_PIPED).finditer(text.raw)
        yield from (Span(*found.span(1), "password") for found in piped if is_literal(found[1]))


def _passwords_after(lead: str, text: str) -> Iterator[Span]:
    position = 0
    while found := regex(lead).search(text, position):
        position = found.end()
        opened = regex(r"""(["'])[^\s:"']*:$""").search(found[0][-104:])
        if opened and (rest := regex(rf"[^\n{opened[1]}]++").match(text, position, position + 400)):
            if is_literal(rest[0]):
                yield Span(*rest.span(), "password")
        elif value := read_value(text, position):
            value = value if value.quoted else trim(value, ";")
            if is_literal(value.text) and (value.quoted or not regex(_FLAG_OR_REDIRECTION).match(value.text)):
                position = full_end(text, value)
                yield Span(value.start, position, "password")
