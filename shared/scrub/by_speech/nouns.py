"""The words with which people speak of passwords, keys and logging in, in many languages."""

from re import Match

from ..cues import cues
from ..spans import Text, regex

# The most characters of a noun before, and after, the start of its cue.
_BEFORE_CUE, _AFTER_CUE = 10, 18


class Nouns:
    """The nouns for one thing: `words` anywhere, and what `pattern` matches, which holds one of `stems`."""

    def __init__(self, *, words: str = "", pattern: str, stems: str) -> None:
        self.cues = cues(f"{words} {stems}")
        self.pattern = "|".join([pattern, *words.split()])

    def found_in(self, text: Text) -> list[Match[str]]:
        """Returns the nouns in the text. The pattern is slow, so it is only tried where a cue stands."""
        if not (present := self.cues & text.cues):
            return []
        # The dotted capital is the one letter whose small form is longer.
        lowered = text.folded if all(map(str.isascii, present)) else text.raw.replace("İ", "I").lower()
        nouns: list[Match[str]] = []
        for hit in sorted(found.start() for cue in present for found in regex(cue).finditer(lowered)):
            start, end = max(hit - _BEFORE_CUE, nouns[-1].end() if nouns else 0), hit + _AFTER_CUE
            nouns += (noun for noun in regex(self.pattern).finditer(lowered, start, end) if noun.end() < end)
        return nouns


PASSWORDS = Nouns(
    words="pasword kennwort senha contrasena wachtwoord haslo heslo salasana adgangskode parola lozinka "
    "mnemonic contraseña hasł lösenord jelszó şifre sifre парол κωδικ 密码 密碼 口令 パスワード 暗証番号 "
    "비밀번호 비번 암호 पासवर्ड รหัสผ่าน المرور סיסמ",
    pattern=r"pass(?:word|wd|wort|wrod|ord| ?phrase|code)|mot de passe|palavra-passe|kata sandi|mật khẩu|"
    r"(?:seed|recovery|secret) phrase",
    stems="pass phrase sandi khẩu",
)
# These mean other things too, and count only in a message.
SHORT_PASSWORDS = Nouns(pattern=r"\b(?:pw|pwd|pass|pswd|mdp|clave|pin)\b", stems="pw pass pswd mdp clave pin")
LOCKING = Nouns(
    pattern=r"\b(?:unlock|(?:en|de)crypt|unzip|protect|unseal)(?:s|ed|ing)?\b|\bsudo\b",
    stems="unlock crypt unzip protect unseal sudo",
)
KEYS = Nouns(
    words="token secret credential schlüssel zugangsdaten jeton clé chave llave chiave sleutel klucz "
    "токен ключ секрет 令牌 密钥 金鑰 秘钥 トークン キー 토큰",
    pattern=r"\b(?:(?:api-?)?keys?|creds?|bearer|otp|psk|pat|cookie)\b|"
    r"(?:access|recovery|backup|door|auth|unlock|2fa|mfa) codes?",
    stems="key cred bearer otp psk pat cookie code",
)
LOGINS = Nouns(
    words="anmeld melde einlogg zugang benutzer identifiant usuario usuário sesión credenciales логин войти "
    "войди ログイン 登录 登入 账号 帳號 로그인",
    pattern=r"\b(?:(?:log(?:ged|ging|s)?|sign(?:ed|ing|s)?)[ -]?(?:in|on)(?:to)?|authenticat\w{1,4}|"
    r"cred(?:ential)?s?|accounts?|user(?:name)?|ssh|connect\w{0,4})\b",
    stems="log sign authenticat cred account user ssh connect",
)
PIN_CUES = cues("pin passw combination bitlocker recovery door gate alarm access lock passcode")
# Any word that holds one of these has to do with getting in somewhere.
_ACCESS = (
    PASSWORDS.cues
    | LOGINS.cues - {"log"}
    | LOCKING.cues
    | KEYS.cues - {"code", "pat"}
    | cues(
        "login logon logged auth admin root lock opens access ask prompt enter wifi wlan vpn vault "
        "combination door alarm accès keystore gpg déverrou reset router ftp rdp vnc smtp imap zip pw pswd "
        "mdp clave magic phrase rotat acces acced acess entrar ingres connex connett ouvr öffn entsperr "
        "inlog logow zalog giriş kullanıcı utente utilisateur gebruiker kata tunnus přihl kodeord вход "
        "доступ учёт учет 解锁 解压 用户 アカウント 認証 合言葉 계정 접속"
    )
)
_LOGGING_IN = PASSWORDS.cues - {"pass", "phrase"} | cues("passw passph login credential account")
SHORT_MESSAGE = 240  # characters
_LONGEST_TALK = 1500  # characters


def hints_for(message: str) -> frozenset[str]:
    """Returns the cues that count in a message: fewer in a long one, which holds pasted logs and code."""
    return _ACCESS if len(message) <= _LONGEST_TALK else _LOGGING_IN
