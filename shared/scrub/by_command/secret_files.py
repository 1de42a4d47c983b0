"""Files that hold nothing but secrets: which they are, and how their contents are redacted."""

from collections.abc import Iterator
from functools import lru_cache

from ..spans import MASK, Span, Text, holds_any, past, regex
from ..words.identifiers import reads_as_words

SECRET_FILE = "secret-file"

_LISTED = (
    r"(?:\.env(?:[._-][\w.*-]+|\*)?|[\w.*-]+\.env|\.envrc|\.flaskenv|\.dev\.vars|\.secrets?"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*|ssh_host_\w+_key"
    r"|[\w.*-]+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate|secret)"
    r"|[._]netrc|\.npmrc|\.pypirc|\.pgpass|pgpass\.conf|\.my\.cnf|\.htpasswd|\.git-credentials|\.vault-token"
    r"|\.s3cfg|\.boto|\.dockercfg|kubeconfig|\.?(?:credentials|secrets?)\.(?:json|ya?ml|toml|ini|txt)"
    r"|application_default_credentials\.json|(?:service[_-]?account|client_secret)[\w.-]*\.json"
    r"|\.aws/credentials|\.(?:gem|cargo)/credentials|\.kube/config|\.docker/config\.json|gh/hosts\.yml"
    r"|\.codex/auth\.json|oauth_creds\.json|etc/shadow|run/secrets/[\w.-]+)"
)
# A file of plain data whose name, or whose folder's, says what it holds.
_SAYS_SO = (
    r"/(?:(?:[\w .-]*[ ._-])?(?:pass(?:w(?:or)?ds?|phrase|file)?|pwd?|secrets?|token|cred(?:ential)?s?|"
    r"(?:api|access|auth|licen[cs]e|master|private|secret|signing|encryption)[_-]?keys?|(?:recovery|backup)[_-]codes)"
    r"(?:[._-](?:prod\w*|dev|staging|local|live|old|new|file|db|admin|root|\d+))?(?:\.(?:txt|text|dat|b64|bak))?"
    r"|[\w.-]*\.(?:pass|pw|token|password)|\.[a-z]+(?:pass|token)|keys?\.txt|keys/[\w-]+\.txt|[\w.-]+[_-]key(?:\.txt)?"
    r"|\.?(?:secrets?|credentials|creds|passwords)/(?:[\w.-]+/)?(?!readme|license|makefile|dockerfile)[\w*-]+(?:\.txt)?)\Z"
)
_NAMED_AFTER_SECRETS = (
    r"(?i)(?:(?:^|/)\.?(?:secrets?|credentials|creds)/.*|(?:secret|passw|cred(?!it)|vault|token(?!s|i[sz])|keys?\b)[^/]*)"
    r"(?<!lock)\.(?:json|ya?ml|toml|ini|[ct]sv|txt|conf|cfg|xml|properties)\Z|(?:passwords|credentials)\.md\Z"
)
_NOT_A_SECRET = (
    r"etc/passwd$|/test_\w+$|/bin/|(?:public|pub)[_-]key|/(?:src|pkg|cmd|lib|internal|node_modules)/"
)
_HARMLESS_FILE = (
    r"[._-](?:example|sample|template|tmpl|tpl|dist|defaults?|schema)(?:\.|$)|^(?:example|sample|template)\."
    r"|\.(?:pub|md|[cm]?[jt]sx?|py|go|rs|rb)$|^(?:process|import\.meta|deno|bun|os|self|this)\.env"
    r"|(?:^|[._-])(?:cert|certs|cacert|ca|chain|fullchain|pub|public|bundle)\.(?:pem|key)$"
)
_VIEWER_PREFIX = r"(?:[ \t]*+\d++(?:→|\t|[:-]|\| ?))?[+<>-]?[ \t]*+"
_SETTING = (
    r"(?:[#;]++[ \t]*+)?(?:export |set |- )?"
    r"""(?P<name>["']?[A-Za-z_][\w.-]{0,79}+["']?|//[\w./-]{1,120}:\w++|@[\w-]++:registry)"""
    r"""(?P<separator>[ \t]*+=(?!=)|:(?=[ \t]|\r?$)|(?<=["']):)[ \t]*+"""
)
_STRUCTURE = r"[\s\0{}\[\],]*+$|\[[\w .-]{1,60}\]\s*$|@@ -\d|--$|-- a/|\+\+ b/|\\ No newline|\*\*\* [A-Z]"
# What tools say about a file, as opposed to what is in it.
_TOOL_MESSAGE = (
    r"(?i)(?:<\w+>)?(?:error: )?(?:exit code:? \d+$|\(?no (?:matches|files|content|output)\b|found \d+ |"
    r"(?:the )?file (?:does not exist|not found|created|has (?:not )?been|\S+ has been updated|is empty)|"
    r"string to replace not found|success\. updated|"
    r"[^=]{0,200}(?:no such file or directory|permission denied|is a directory)[^=]{0,200}$)"
)
# In output that other commands share, the lines that only such a file would have.
_SECRET_SHAPED = r"\S++\s*$|\s*(?:machine|login|password) \S"
_GREP_LINE = r"\n((?:[^\s:=-]++|-(?!\d++-))++)(?::\d++:|-\d++-|:)(?=\S)([^\n]*+)"
_SECTION = r"^(?:\+\+\+ |--- |\*\*\* (?:Add|Update) File: |==> )(\S++)[^\n]*+\n"
_SECTION_BODY = r"(?:(?:[ +\\@]|-(?!-- ))[^\n]*+\n?|\r?\n(?=[ +-]))*+"


@lru_cache(maxsize=1024)
def is_secret_file(path: str) -> bool:
    path = path[-300:].replace("\\", "/").lower()
    listed = regex(rf"/{_LISTED}\Z").search(f"/{_last_parts(path)}")
    return listed is not None and not regex(_HARMLESS_FILE).search(path.rpartition("/")[2])


@lru_cache(maxsize=1024)
def says_it_is_secret(path: str, *, may_be_folder: bool = False) -> bool:
    """Tells whether the file is a secret file, or its name or its folder's says that it holds one secret."""
    path = "/" + path[-300:].replace("\\", "/").lower()
    if may_be_folder and "." not in path.rpartition("/")[2]:
        return is_secret_file(path)  # `token` and `secrets/db` may be packages
    if regex(_SAYS_SO).search(path) and not regex(_NOT_A_SECRET).search(f"/{_last_parts(path)}"):
        return not regex(_HARMLESS_FILE).search(path.rpartition("/")[2])
    return is_secret_file(path)


@lru_cache(maxsize=1024)
def may_hold_secrets(path: str) -> bool:
    """Tells whether a file of settings or records is named after secrets, which it may only refer to."""
    return regex(_NAMED_AFTER_SECRETS).search(_last_parts(path[-300:].replace("\\", "/"))) is not None


def _last_parts(path: str) -> str:
    return "/".join(path.split("/")[-3:])


def find_contents(text: Text, *, mixed: bool = False) -> Iterator[Span]:
    """Finds the secrets in a text that is from a secret file, or that has its lines `mixed` with others."""
    return contents_between(text.raw, 0, len(text.raw), mixed=mixed)


def contents_between(text: str, start: int, end: int, *, mixed: bool = False) -> Iterator[Span]:
    """Yields the value of each setting between two offsets, and the whole of every other line."""
    note = text.rfind("\n<system-reminder>\n", start, end)  # Claude Code appends these to what it read
    if note >= 0 and text[note:end].rstrip().endswith("</system-reminder>"):
        end = note
    for line in regex(r"[^\r\n]++").finditer(text, start, end):
        prefix = regex(_VIEWER_PREFIX).match(text, *line.span())
        position, line_end = prefix.end() if prefix else line.start(), line.start() + len(line[0].rstrip())
        content = text[position:line_end]
        if regex(_STRUCTURE).match(content) or regex(_TOOL_MESSAGE).match(line[0]):
            continue
        setting = regex(_SETTING).match(content)
        if setting and _is_name(setting["name"]):
            value = content[setting.end() :]
            is_message = mixed and setting["separator"] == ":" and " " in value and content[0] != '"'
            is_indented = text.endswith("  ", 0, position)
            is_code = mixed and is_indented and "=" in setting["separator"] and " " in content
            if value.strip(MASK + "\"'{[, ") and not (is_message or is_code):
                yield _unquoted(text, position + setting.end(), line_end)
        elif not mixed or (regex(_SECRET_SHAPED).match(content) and not _is_plain_word(content)):
            yield Span(position, line_end, SECRET_FILE)


def _is_name(name: str) -> bool:
    """Tells a setting's name from the last line of a base64 block, which also ends in `=`."""
    return len(name) < 12 or "_" in name or reads_as_words(name, 0.5)


def _is_plain_word(line: str) -> bool:
    return " " not in line and line.count(":") < 2 and reads_as_words(line)


def _unquoted(text: str, start: int, end: int) -> Span:
    quoted = regex(r"""(["'])((?:(?!\1).)*+)\1,?\Z""").match(text, start, end)
    return Span(*quoted.span(2), SECRET_FILE) if quoted else Span(start, end, SECRET_FILE)


def find_quoted_lines(text: Text) -> Iterator[Span]:
    """Lines that grep, diff or head attribute to a secret file."""
    raw = text.raw
    if "\n" in raw and holds_any(raw, ("--- ", "+++ ", "*** ", "==> ")):
        yield from _sections(raw)
    # Searching for a line break is much faster than `^`, and shifts the offsets by one.
    for line in regex(_GREP_LINE).finditer("\n" + raw):
        if _is_attributed(line[1][-300:]) and not line[2].strip().isdigit():  # `grep -c` prints a count
            numbered = line.start(2) - line.end(1) > 1
            mixed = not numbered and is_secret_file(line[1])
            yield from contents_between(raw, line.start(2) - 1, line.end() - 1, mixed=mixed)


@lru_cache(maxsize=4096)
def _is_attributed(prefix: str) -> bool:
    """Tells whether a line's prefix is a secret file. With no folder or ending it is more often a setting."""
    return says_it_is_secret(prefix) if "/" in prefix or prefix.endswith(".txt") else is_secret_file(prefix)


def _sections(text: str) -> Iterator[Span]:
    position = 0
    while header := regex(_SECTION).search(text, position):
        position = header.end()
        if not says_it_is_secret(header[1]):
            continue
        if text.startswith("+++ ", position):
            position = text.find("\n", position) + 1 or len(text)
        banner = header[0].startswith("==>")
        end = past(r"(?:(?!==> )[^\n]*+\n?)*+" if banner else _SECTION_BODY, text, position)
        yield from contents_between(text, position, end)
        position = end
