"""Texts that make a careless rule quadratic: a lead, then one unit repeated."""

HOSTILE = {
    "letters": ("", "a"),
    "digits": ("", "1"),
    "spaces": ("password", " "),
    "line breaks": ("password: |", "\n"),
    "names": ("", "token"),
    "assignments": ("", "token=a.b("),
    "chained assignments": ("", "password="),
    "uncertain names": ("", "key=key "),
    "open quotes": ("", 'password="'),
    "open triple quotes": ("", 'key="""\n'),
    "block scalars": ("", "  token: |\n   $X\n"),
    "lists": ("", 'token: ["'),
    "elements": ("", "<token>"),
    "prefixes": ("", "sk-"),
    "prefixed words": ("", "sk-proj-name-"),
    "token prefixes": ("", "tskey-xoxb-dp.st.SG.-"),
    "jwt heads": (".ey ", "eyJ-"),
    "urls": ("@", "a://b:"),
    "at signs": ("a://b:", "@"),
    "headers": ("", "authorization:"),
    "cookies": ("", "cookie: a="),
    "bearers": ("", "bearer "),
    "programs": ("", "curl mysql "),
    "program names": ("", "mysql"),
    "flags": ("", "--token "),
    "key headers": ("", "-----BEGIN " + "PRIVATE KEY-----\n"),
    "key footers": ("", "-----END " + "PRIVATE KEY-----\n"),
    "private tags": ("", "<private"),
    "nested private tags": ("", "<private>"),
    "backslashes": ("", "\\"),
    "escapes": ("", "\\n%25"),
    "terminal codes": ("", "\x1b]"),
    "markers": ("", "token=[REDACTED:token] "),
    "grep lines": ("", ".env:1:a\n"),
    "diff headers": ("", "--- a/.env\n"),
    "heredocs": ("", "cat >.env <<A\n"),
    "pipelines": ("", "cat .env | "),
    "env lines": ("cat >.env <<A\n", "A=b "),
}


def hostile_text(name, length):
    lead, unit = HOSTILE[name]
    return lead + unit * (length // len(unit))
