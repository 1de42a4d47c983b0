"""Passwords that particular programs take by position or by a short flag."""

import re
from collections.abc import Iterator

from ..cues import cues
from ..spans import LINE_PREFIX, Span, Text, line_before, regex
from ..syntax.values import full_end, is_literal, read_value, trim
from ..words.passwords import looks_like_password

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
    ("redis-cli", rf"redis-cli\b{_ARGUMENTS}\s(?:-a|AUTH|auth) "),
    ("valkey-cli", rf"valkey-cli\b{_ARGUMENTS}\s(?:-a|AUTH|auth) "),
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
    ("securestring", r"""(?i)ConvertTo-SecureString +(?:-String +)?(?=["'])"""),
    ("wpa_passphrase", r"""wpa_passphrase (?:"[^"\n]{1,40}"|\S{1,40}) """),
    ("openssl", rf"openssl (?:enc|aes)\b{_ARGUMENTS}\s-[kK] "),
    ("mysqladmin", rf"mysqladmin\b{_ARGUMENTS}\spassword "),
    (" secret ", r"(?:enable|username \S{1,40}(?: privilege \d+)?) secret (?:\d )?(?=\S+\r?$)"),
    ("snmp-server", r"snmp-server community "),
    ("basicauth(", r"""[bB]asicAuth\(["'][^"'\n]{0,80}["'], ?(?=["'])"""),
    ("auth=(", r"""auth=\(["'][^"'\n]{0,80}["'], ?(?=["'])"""),
    ("auth = (", r"""(?:auth|AUTH) = \(["'][^"'\n]{0,80}["'], ?(?=["'])"""),
)
_CUED_LEADS = [(max(re.findall("[a-z]+", literal), key=len), literal, lead) for literal, lead in _LEADS]
_LEAD_CUES = cues(" ".join(cue for cue, _, _ in _CUED_LEADS))
_LOGIN_CUES = cues("login signin auth cred connect bind pass admin root postgres")
_FLAG_OR_REDIRECTION = r"[<>|]|--|-[A-Za-z][a-z-]*$"
# A password piped to a program that reads it from standard input.
_PIPED = (
    r"""echo (?:-n )?["']?(?:[\w.-]{1,40}:)?([^\s"'|]{1,400})["']? ?\| ?"""
    r"(?:sudo -S|(?:sudo )?(?:chpasswd|passwd)|[^\n|]{0,120}--(?:password-stdin|with-token))"
)
# The last of two strings in a call such as `smtp.login("ann", "X")`.
_LOGIN_CALL = r""", (["'])(?<=["'], .)([^\s"']{6,100}+)\1(?=\s?\)|, ["'])"""
_LOGIN_FUNCTION = (
    r"""(?i)(?:log_?in|sign_?in|auth|credential|connect|bind"""
    r"""|password)\w{0,30}\((?:[^()]*, )?["'][\w.@=,\\-]+["']$|["'](?:admin|root|postgres|sa)["']$"""
)


def find_command_passwords(text: Text) -> Iterator[Span]:
    for cue, literal, lead in _CUED_LEADS if _LEAD_CUES & text.cues else ():
        if cue in text.cues and literal in text.folded:
            yield from _passwords_after(lead, text.raw)
    for call in regex(_LOGIN_CALL).finditer(text.raw) if _LOGIN_CUES & text.cues else ():
        logs_in = regex(_LOGIN_FUNCTION).search(line_before(text.raw, call.start()))
        if logs_in and looks_like_password(call[2]):
            yield Span(*call.span(2), "password")
    if "|" in text.raw and "echo " in text.raw:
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
