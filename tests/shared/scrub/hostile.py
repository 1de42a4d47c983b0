"""Texts that make a careless rule quadratic: a lead, then one unit repeated."""

from .forms import Form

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
    "password sentences": ("", "the password for a b is "),
    "password labels": ("", "here is the password\n"),
    "key nouns": ("", "key ab1cd2e "),
    "login pairs": ("", "log in as admin / "),
    "dividers": ("user ", "a/"),
    "random strings": ("", "q8Zk3Xw9Lm2Vb7Rt5Yp1Nc6D "),
    "one random string": ("", "q8Zk3Xw9Lm2Vb7Rt5Yp1Nc6D"),
    "dotted random strings": ("", "q8Zk3Xw9Lm2Vb7Rt5Yp1Nc6D."),
    "hashes": ("", "3f2a9c0d1e4b5a6978c3d2e1f0a9b8c7 "),
    "base64": ("", "cGFzc3dvcmQ9"),
    "wrapped base64": ("", "cGFzc3dvcmQg" * 5 + "\n"),
    "table headings": ("", "user,password\n"),
    "wide tables": ("", "password,"),
    "rules": ("NAME  PASSWORD\n", "----\n"),
    "manifests": ("kind: Secret\n", "data: {"),
    "manifest keys": ("kind: Secret\n", "- data:\n"),
    "blocks": ("", "secrets:\n  "),
    "inserts": ("", "password) values ("),
    "terminal prompts": ("", "$ pass show a\n"),
    "substitutions": ("echo ", "$(op read "),
    "stored secrets": ("", "x secret set a | "),
    "json fields": ("", '"a": "'),
    "spaced words": ("", "a  "),
    "colons": ("", "a:"),
    "symbols in words": ("", "aB3#"),
    "logins with hosts": ("", "a:b1@"),
    "directives": ("", "auth-key 1 walrus1987 zuvakopi\n"),
    "hinted words": ("sudo ", "zuvakopi walrus12 "),
    "spaced hex": ("", "70 61 73 73 "),
    "dump rows": ("", "0000000 7061 7373 776f 7264\n"),
    "dumped characters": ("a", "   a"),
    "broken dumps": ("", "70 61 73 73 77 6f 7 "),
    "base32": ("", "OBQXG43X"),
    "compressed": ("", "H4sIAAAAAAAAAytILC4uzy9KsQUA "),
    "env lines": ("cat >.env <<A\n", "A=b "),
}


def hostile_text(name, length):
    lead, unit = HOSTILE[name]
    return lead + unit * (length // len(unit))


def hostile_events(name, length):
    """The text as a command, as the output of one that asks for a secret, and as a prompt."""
    text = hostile_text(name, length)
    return [form.event() for form in (Form(f"$ {text}", ""), Form("$ pass show db", text), Form("say", text))]
