"""An error message reduced to the words that stay the same from one occurrence to the next."""

import re
import unicodedata
from itertools import groupby

from ...text.stop_words import STOP_WORDS

MAX_WORDS, LONG_WORDS = 24, 7
PATH, NUMBER, NAME = "<path>", "<n>", "<name>"

_TOKEN = re.compile(r"""[^\s'"`‘’“”()\[\]{},;=|]+""")
_NOISE = re.compile(
    r"\[(?:Errno|WinError) \d+\]|\(os error \d+\)|\[recovered[^\]]{0,20}\]|\[\*\]|(?i:\bDid you mean\b.*)"
    r"|\((?:most likely|from versions|see |first use )[^)]{0,200}\)?"
)
_FILE = re.compile(
    r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|[cho]|cc|[ch]pp|sh|sql|md|txt|jsonl?|ya?ml|toml|ini|cfg"
    r"|conf|lock|xml|html|s?css|vue|log|csv|db|sock|pem|tmp)$"
)
_ROOTED = re.compile(r"/(?!/)|~|\.\.?/|[A-Za-z]:/|\w+://")
_IMPORT_PATH = re.compile(r"@|[\w-]+\.[a-z]{2,}/")
_POSITION = re.compile(r"(?::\d+)+$")
_VARIABLE = re.compile(r"[-+#~:v]*\d.*|(?=.*\d)[0-9a-f-]{6,}|[0-9a-f]{12,}|localhost|.*REDACTED.*|\w+@[\w.]+")
_NUMBERED_PART = re.compile(r"0x[0-9a-f]+|(?<=[-_:#@])(?=[a-zA-Z]{0,30}\d)[a-zA-Z0-9]+|(?<=[a-z])\d{3,}")
_NAME = re.compile(r"[a-z][A-Z]|[\w>][_./@-]\w|^--?[a-zA-Z]|^E[A-Z]{4,}$")
_SIGN = re.compile(r"""(?<!\S)['"`‘]([^\w\s'"`])['"`’]""")
_QUOTED = re.compile(r"""(?<!\w)['"`‘“]([^'"`’”\n]{1,120})['"`’”]""")
# A language's own types say what kind of error it is, where the project's names only say where.
_TYPE = re.compile(
    r"(?:[iuf]\d+|[iu]size|int|long|float|double|char|bool(?:ean)?|str(?:ing)?|bytes|number|void|any|unknown"
    r"|never|object|none(?:type)?|null|nil|undefined|list|dict|tuple|vec|option(?:al)?|result|const)(?:<.*)?"
)
_NULLS = frozenset(("none", "null", "nil", "undefined"))
_NAMES_ITS_SUBJECT = re.compile(
    r"(?:undefined|command not found|no module named|missing script|no rule to make target"
    r"|cannot find (?:module|name|package|symbol \w+)) (\S+)"
)
_ABOUT_A_FILE = re.compile(
    r"no such file|permission denied|(?:find|open|load|module) <path>|<path>.* not found|found <path>"
)
# Words that any failure might use, and so tell none from another.
_COMMONPLACE = STOP_WORDS | frozenset(
    """abort aborted aborting above actual argument arguments assert assertion assertionerror bad build cannot
    check checks code command compilation compile complete completed connect connection context deadline
    denied details directory due e elifecycle enoent equal err errno error errors exceeded exception
    execute execution exist exists exit exited expect expected fail failed failing failure failures false
    fatal file filenotfounderror files find finished found got happened http info internal invalid issue
    issues job left lifecycle line lint log make missing module nil non-zero none null occurred ok one open
    operation output panic path permission permissionerror permitted please previous problem problems process
    read received refused request result returned right run running runtime runtimeerror script see server
    something stat status step subprocess successfully syntax syntaxerror t task test tests timed timeout
    tobe toequal true try unable undefined unexpected unknown value want warning warnings went
    wrong""".split()  # noqa: SIM905
)


class ErrorMessage:
    """The words of a message, without its numbers, ids and addresses."""

    def __init__(self, text: str) -> None:
        text = _SIGN.sub(lambda sign: unicodedata.name(sign[1], ""), _NOISE.sub(" ", text)).replace("\\", "/")
        quoted = {word for part in _QUOTED.findall(text) for word in _TOKEN.findall(part)}
        self.words: list[str] = []
        self.names: dict[str, str] = {}  # as written, by word
        self._files: dict[int, str] = {}
        for written in _TOKEN.findall(text):
            token = _POSITION.sub("", written.rstrip(".:!?…").lstrip("*&")) or written
            if len(self.words) == MAX_WORDS or not any(map(str.isalnum, token)):
                continue
            word = _stable(token)
            if word == PATH:
                self._files[len(self.words)] = _stable_parts(token.rstrip("/").rpartition("/")[2])
            elif (_NAME.search(token) or written in quoted) and word != NUMBER and not _TYPE.fullmatch(word):
                self.names.setdefault(word, token)
            if word != NUMBER or self.words[-1:] != [NUMBER]:
                self.words.append(word)
        subject = _NAMES_ITS_SUBJECT.match(" ".join(self.words))
        self._subject = (
            subject[1] if subject else self.words[0] if len(quoted) == len(self.words) == 1 else ""
        )

    def signature(self, length: int = MAX_WORDS, *, label: str = "") -> str | None:
        """Returns the first `length` words, or None if they could describe almost any failure."""
        words = self.words[:length]
        telling = [word for word in words if word not in _COMMONPLACE and word not in (PATH, NUMBER)]
        labelled = bool(label) and label not in _COMMONPLACE
        named = any(word in self.names for word in telling) or self._subject in set(words) - {PATH, NUMBER}
        if len(words) + labelled < 2:
            return None
        enough = len(telling) + labelled >= 2 or (telling and len(words) >= 5)
        if not (enough or named) or _ABOUT_A_FILE.search(" ".join(words)):
            # In "no such file: x.yaml" the file's name is all that there is to go by.
            if len(words) >= 3 and any(at < length and name for at, name in self._files.items()):
                words = [self._files.get(at, word) for at, word in enumerate(words)]
            elif not (enough or named):
                return None
        return " ".join([label, *words] if label else words)

    def gapped(self) -> list[str]:
        """Returns a long message once without each inner word that may be a name, though nothing marks it."""
        words = self.words if len(self.words) >= LONG_WORDS else []
        gaps = (
            at
            for at in range(1, len(words) - 1)
            if not (words[at] in _COMMONPLACE or _TYPE.fullmatch(words[at]))
        )
        return [" ".join([*words[:at], NAME, *words[at + 1 :]]) for at in gaps]

    def pattern(self, kept: str = "") -> str:
        """Returns the words with a blank for each name, but for the one that is `kept`."""
        blanks = {PATH, *self.names} - {kept}
        if not _NULLS.isdisjoint(self.words):  # whatever the other type, the trouble is the null
            blanks |= set(filter(_TYPE.fullmatch, self.words)) - _NULLS
        words = (NAME + "-" * word.startswith("-") if word in blanks else word for word in self.words)
        return " ".join(word for word, _ in groupby(words))


def _stable(token: str) -> str:
    is_file = not _IMPORT_PATH.match(token) and (_FILE.search(token) or token.count("/") > 1)
    if is_file or _ROOTED.match(token):
        return PATH
    return NUMBER if _VARIABLE.fullmatch(token) else _stable_parts(token)


def _stable_parts(token: str) -> str:
    return _NUMBERED_PART.sub("#", token).lower()
