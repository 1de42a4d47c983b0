"""Secrets that people hand over in their own words, in many languages."""

from collections.abc import Iterator
from re import Match

from .cues import cues
from .passwords import could_be_password, is_passphrase, looks_like_password
from .randomness import HEX, UUID, is_random
from .spans import Span, Text, line_before, regex
from .unexplained import ID_WORDS
from .values import Value, is_literal, trim
from .words import split_words

# Each pattern matches text in small letters, and each of its nouns holds one of the cues beside it.
_OTHER_PASSWORDS = (
    "pasword kennwort senha contrasena wachtwoord haslo heslo salasana adgangskode parola lozinka mnemonic "
    "contraseña hasło lösenord jelszó şifre парол κωδικ 密码 密碼 口令 パスワード 暗証番号 비밀번호 비번 암호 "
    "पासवर्ड รหัสผ่าน المرور סיסמ"
)
_PASSWORD_CUES = cues(f"{_OTHER_PASSWORDS} pass phrase sandi khẩu")
_PASSWORDS = (
    r"pass(?:word|wd|wort|wrod|ord| ?phrase|code)|mot de passe|palavra-passe|kata sandi|mật khẩu|"
    r"(?:seed|recovery|secret) phrase|" + _OTHER_PASSWORDS.replace(" ", "|")
)
_SHORT_PASSWORD_CUES = cues("pw pass pswd mdp clave pin")
_SHORT_PASSWORDS = r"\b(?:pw|pwd|pass|pswd|mdp|clave|pin)\b"
_OTHER_KEYS = (
    "token secret credential schlüssel zugangsdaten jeton clé chave llave chiave sleutel klucz токен ключ секрет "
    "令牌 密钥 金鑰 秘钥 トークン キー 토큰"
)
_KEY_CUES = cues(f"{_OTHER_KEYS} key cred bearer otp code")
_KEYS = (
    _OTHER_KEYS.replace(" ", "|") + r"|\b(?:(?:api-?)?keys?|creds?|bearer|otp)\b|"
    r"(?:access|recovery|backup|door|auth|unlock|2fa|mfa) codes?"
)
_OTHER_LOGINS = (
    "anmeld einlogg zugang benutzer identifiant usuario usuário sesión credenciales логин войти войди "
    "ログイン 登录 登入 账号 帳號 로그인"
)
_LOGIN_CUES = cues(f"{_OTHER_LOGINS} log sign authenticat cred account user ssh connect")
_LOGINS = (
    r"\b(?:log(?:ged|ging|s)?[ -]?(?:in|on)(?:to)?|sign(?:ed|ing|s)?[ -]?in(?:to)?|authenticat\w+|"
    r"cred(?:ential)?s?|accounts?|user(?:name)?|ssh|connect\w*)\b|" + _OTHER_LOGINS.replace(" ", "|")
)
_BEFORE_STEM, _AFTER_STEM = 10, 18  # the most characters of a noun before and after the start of its cue
_USER_THEN_PASSWORD = r"(?i)\b(?:as|u|user(?:name)?|login):? \S{1,80}+ (?:with|using|and|/|p:) "
_USER_CUES = cues("admin root")
_USUAL_USER = r"admin\w*|root|postgres|sa|guest|test\w*|demo|dev|[\w.+-]{1,64}@[\w.-]{1,64}"
_COPULA = r"is|was|are|be|to|ist|lautet|war|est|es|era|é|è|er|är|je|jest|on|adalah|là|это|είναι|هي|היא|है|-|–|—|=|->|=>|→"
_FILLER = r"now|still|just|simply|always|currently|actually|literally|jetzt|ahora|agora|maintenant"
_OWNER = r"(?: [\w@.'’/()-]{1,60}+){0,6}?"
_STATEMENT = (
    rf"(?iu)[a-zа-яά-ώא-ת]{{0,3}}+\**+(?:(?:{_OWNER} (?P<verb>{_COPULA})|['’]s)(?: (?:{_FILLER}))?:? |{_OWNER} ?[:：]\**+ ?"
    r"| ?(?:是|为|為|は|คือ)[:：]? ?|(?<=[는은]) )"
)
_WORD = r"""(?:(?P<quote>["'`])(?P<quoted>[^\n]{3,200}?)(?P=quote)|[“„«「‘] ?(?P<typeset>[^\n”“»」’]{3,200}?) ?[”“»」’]|\**+(?P<bare>(?:[^\s\0\\　-鿿가-힯！-～]|\\(?![nrt"\\])){3,400}+))"""
_CLAUSE_END = (
    r"(?iu)[ \t]*+(?:\r?$|[.,;!?)。，、]|[-–—(]|(?:and|but|btw|for|on|if|so|now|please|thanks|und|et|y|e)\b)"
)
_LINE_BELOW = r"[^\n]{0,100}+\n(?:[ \t\r]*+(?:```\w*+\r?)?\n){0,3}[ \t]*+(?:[>→-] )?"
_NEAR = 100  # characters between a noun and the word that it may refer to


def find_stated(text: Text) -> Iterator[Span]:
    """Forms so plain that they hold in any text: "das Passwort ist X", "log in as admin / X"."""
    raw = text.raw
    for noun in _nouns(text, _PASSWORD_CUES, _PASSWORDS):
        yield from _stated(raw, noun.end()) or _below(raw, *noun.span(), "password", if_announced=True)
    if " / " in raw:
        yield from _login_pairs(raw, r" / ")
    if _USER_CUES & text.cues:
        yield from _login_pairs(raw, r"[/:](?:(?<=admin.)|(?<=root.))")


def find_handed_over(text: Text) -> Iterator[Span]:
    """In a message, any word that looks like a password is one if the words around it speak of one."""
    raw = text.raw
    for noun in _nouns(text, _PASSWORD_CUES, _PASSWORDS) + _nouns(
        text, _SHORT_PASSWORD_CUES, _SHORT_PASSWORDS
    ):
        is_pass = noun[0].lower() == "pass"
        is_verb = is_pass and not regex(r" ?[:=]| is | [^\s`]+\s*$").match(raw, noun.end(), noun.end() + 80)
        if not is_verb and not raw.startswith("-", noun.end()):
            stated = _stated(raw, noun.end(), plain_words=not is_pass)
            yield from stated or _below(raw, *noun.span(), "password") or _near(raw, *noun.span(), "password")
    for noun in _nouns(text, _KEY_CUES, _KEYS):
        yield from _below(raw, *noun.span(), "secret") or _near(raw, *noun.span(), "secret")
    for line in _lines_with(raw, _nouns(text, _LOGIN_CUES, _LOGINS)):
        yield from _login_pairs(raw, r"[/:|]", *line)
        for lead in regex(_USER_THEN_PASSWORD).finditer(raw, *line):
            yield from (span for span, word in _word_at(raw, lead.end()) if _is_chosen(word))


def _nouns(text: Text, stems: frozenset[str], pattern: str) -> list[Match[str]]:
    """Where the text has such nouns. Their pattern is slow, so it is only tried where a stem stands."""
    present = stems & text.cues
    if not present:
        return []
    lowered = text.folded if all(map(str.isascii, present)) else text.raw.replace("İ", "I").lower()
    hits = sorted(found.start() for stem in present for found in regex(stem).finditer(lowered))
    nouns: list[Match[str]] = []
    for hit in hits:
        start = max(hit - _BEFORE_STEM, nouns[-1].end() if nouns else 0)
        nouns += regex(pattern).finditer(lowered, start, hit + _AFTER_STEM)
        if nouns and nouns[-1].end() == hit + _AFTER_STEM < len(lowered):
            nouns.pop()  # the window's edge is no word's end
    return nouns


def _lines_with(text: str, nouns: list[Match[str]]) -> Iterator[tuple[int, int]]:
    """The stretch that follows each noun on its line."""
    for noun in nouns:
        line_end = text.find("\n", noun.end(), noun.end() + _NEAR)
        yield noun.start(), line_end if line_end >= 0 else noun.end() + _NEAR


def find_below_label(text: Text) -> Iterator[Span]:
    """A random string on the line below "here is the token"."""
    for start, end in text.odd_words if _KEY_CUES & text.cues else ():
        above = text.raw[max(0, start - _NEAR) : start]
        if above.endswith("\n") and text.raw[end : end + 1] in "\r\n" and is_random(text.raw[start:end]):
            noun = regex(r"(?i)\b(?:token|secret|api key)\b[a-z ]{0,40}:?\s++\Z").search(above)
            yield from (
                _below(text.raw, start - len(above) + noun.start(), start - len(noun[0]), "secret")
                if noun
                else ()
            )


def _word_at(text: str, position: int, kind: str = "password") -> list[tuple[Span, str]]:
    """The quoted string or the word at `position`, without the sentence's punctuation."""
    found = regex("(?u)" + _WORD).match(text, position)
    if not found:
        return []
    group = found.lastgroup or ""
    word = found[group]
    if group == "bare":
        word = trim(Value(0, 0, word, quoted=False), ".,;:?*\"'`").text
    return (
        [(Span(found.start(group), found.start(group) + len(word), kind), word)] if is_literal(word) else []
    )


def _stated(text: str, position: int, *, plain_words: bool = True) -> list[Span]:
    """The value in "the password for staging is X"."""
    link = regex(_STATEMENT).match(text, position)
    for span, word in _word_at(text, link.end()) if link else ():
        verb = (link["verb"] or "").lower() if link else ""
        if looks_like_password(word, 4 if verb in ("is", "") else 6) and not regex(r"[,;]\w+[:=]").search(
            word
        ):
            return [span]
        if not link or not plain_words or not _admits_plain_word(text, position, link[0], verb):
            continue
        if text[span.start - 1] in "\"'“„«「‘" and (could_be_password(word) or is_passphrase(word)):
            return [span]
        phrase = regex(r"(?:[a-z0-9]++ ){2,23}[a-z0-9]++(?=[ \t]*+(?:\r?$|[.,;!]))").match(text, span.start)
        if phrase and is_passphrase(phrase[0]):
            return [Span(*phrase.span(), span.kind)]
        ends = regex(_CLAUSE_END).match(text, span.end + text.startswith("`", span.end))
        if could_be_password(word) and (ends or word.isdigit()) and (word.isascii() or not verb.isascii()):
            return [span] if word.isascii() else []
    return []


def _admits_plain_word(text: str, noun_end: int, link: str, verb: str) -> bool:
    """A plain word needs a sentence that can hardly mean anything else."""
    before = line_before(text, noun_end, 60).lower()
    if verb in ("to", "be"):
        return (
            regex(r"\b(?:set|reset|changed?|updated?)\b|\b(?:will|should) be").search(before + link)
            is not None
        )
    if verb in ("-", "–", "—", "=", "->", "=>", "→", "on", "are"):
        return False
    # In "the password field is empty", the subject is not the password.
    has_other_subject = not regex(
        rf"(?iu)(?:(?<=[^ -~])\w*|s?)\**(?:['’]s | ?[:：是为為は]| ?$| (?:{_COPULA}|for|of|at|in|here|there|für|pour|du|de|del|para|do|da|voor|от|для|к)\b)"
    ).match(link)
    # After a colon in code stands a type or a variable.
    is_label = not verb and regex(r"[:：]").search(link) and regex(r"pass(?:word|wd|phrase)$").search(before)
    return not has_other_subject and not (
        is_label and not regex(r"\b(?:the|my|our|use|with|wifi) ").search(before)
    )


def _below(text: str, noun_start: int, noun_end: int, kind: str, *, if_announced: bool = False) -> list[Span]:
    """A word that stands alone on the line below the noun."""
    gap = regex(_LINE_BELOW).match(text, noun_end)
    line = line_before(text, noun_start, _NEAR) + (gap[0].partition("\n")[0] if gap else "")
    if not gap or regex(r"[={};]|\w\(|\t").search(line):  # this is code
        return []
    for span, word in _word_at(text, gap.end(), kind):
        if not regex(r"""["'`*]*+[ \t]*+\r?$""").match(text, span.end):
            continue
        announces = regex(r"(?i)\bhere\b|\bbelow\b|\bis:?\s*$|^\W*(?:the |my )?:\s*$").search(line)
        if not word.isascii() or (if_announced and not announces):
            return []
        if kind == "password" and announces and could_be_password(word):
            return [span]
        names_an_id = not ID_WORDS.isdisjoint(split_words(gap[0])[:2])
        if _is_chosen(word) and not names_an_id:
            return [span]
    return []


def _near(text: str, noun_start: int, noun_end: int, kind: str) -> list[Span]:
    """The words of the noun's sentence that look like a password."""
    if regex(r"[A-Za-z_./-]").match(text[noun_start - 1 : noun_start]) or regex(
        r"s?(?:[_/-]|\.\w|[a-rt-z])"
    ).match(text, noun_end):
        return []  # the noun is part of a name
    before = regex(r"[.?] |。").split(line_before(text, noun_start, _NEAR))[-1]
    after = regex(r"(?:[^\n.?]|[.?](?!\s++[A-Z])){0,100}+\S{0,300}+").match(text, noun_end)
    start, end = noun_start - len(before), after.end() if after else noun_end
    spans, previous = [], ""
    for found in regex(r"""(?<![!#-&*-9;-_a-~])[!#-&*-_a-~]{4,}+""").finditer(text, start, end):
        for span, word in _word_at(text, found.start(), kind):
            word = word.partition("`")[0].partition('"')[0].partition("'")[0]
            previous = text[max(start, span.start - 24) : span.start]
            overlaps = span.start < noun_end and noun_start < span.end
            gap = text[noun_end : span.start] if span.start >= noun_end else text[span.end : noun_start]
            if (
                not overlaps
                and _refers_to(word, kind, gap)
                and ID_WORDS.isdisjoint(split_words(previous)[-1:])
            ):
                spans.append(Span(span.start, span.start + len(word), kind))
    return spans


def _refers_to(word: str, kind: str, gap: str) -> bool:
    """Programmers speak of keys and tokens all day, so those nouns must be close or the word random."""
    is_close = regex(
        rf"(?iu)\w*\W*(?:(?:for|of) (?:\w+ ){{1,3}})?(?:(?:{_COPULA}|as|it's|here|the|my|our|api|new|是|は)\W*){{0,3}}"
    ).fullmatch(gap[:60])
    if regex(UUID).fullmatch(word) or regex(r"[0-9a-f]{7,12}|[0-9a-f]{40}").fullmatch(word):
        return bool(is_close) and (len(word) > 12 or kind == "password")
    if is_random(word) and looks_like_password(word):
        return bool(is_close) or not regex(r"[a-z]+[-_/]").match(word) or bool(regex(HEX).fullmatch(word))
    return _is_chosen(word) and (kind == "password" or (bool(is_close) and len(word) >= 8))


def _is_chosen(word: str) -> bool:
    """Whether a word looks like a password, and not like the name of a branch, a host or a variable."""
    is_name = regex(
        r"[a-z]+\d?(?:[-_.:][a-z]+\d?)*(?:[-_.:]\d)?|[a-z]+:[0-9a-f]+|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[0-9a-f]{7,12}"
    ).fullmatch(word)
    return looks_like_password(word) and not (is_name and not word.isalnum())


def _login_pairs(text: str, dividers: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    """The second half of "admin / X", "ann:X" and the like."""
    for divider in regex(dividers).finditer(text, start, end or len(text)):
        before = line_before(text, divider.start(), _NEAR).rstrip()
        user = regex(r"""[\w.@+-]*+""").match(before.rstrip("`\"'*")[::-1])
        name = user[0][::-1] if user else ""
        lead = before.rstrip("`\"'*").removesuffix(name)
        position = divider.end() + text.startswith(" ", divider.end())
        is_spaced = text.endswith(" ", 0, position)
        if not name or regex(r"[^\s`\"'(*：　-鿿]\Z").search(lead) or (is_spaced and divider[0] == ":"):
            continue
        is_usual = regex(f"(?i){_USUAL_USER}").fullmatch(name) is not None
        is_login = regex(_LOGINS).search(lead.lower()) is not None
        if not (is_login or (is_usual and is_spaced)):
            continue
        introduced = regex(
            r"(?i)(?:\b(?:as|with|using|is|are|use|als|mit|avec|con|como|login|cred\w*)|:)\W*\Z"
        ).search(lead)
        for span, word in _word_at(text, position):
            ends = regex(_CLAUSE_END + r"| (?:to|at|in|when|then)\b").match(
                text, span.end + text.startswith("`", span.end)
            )
            is_plain = (
                is_login and introduced and ends and (is_spaced or is_usual) and could_be_password(word)
            )
            if (_is_chosen(word) and (is_usual or is_spaced or introduced)) or (
                is_plain
                and not regex(
                    r"(?i)users?|members?|viewer|editor|owner|guest|logout|sign\w+|register"
                ).fullmatch(word)
            ):
                yield span
