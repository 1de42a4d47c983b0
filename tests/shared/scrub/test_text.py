import base64
import json
import random

import pytest

from afterword.shared.model.errors import InvalidInput
from afterword.shared.scrub import MARKER, Scrubber

from .generators import ALNUM, DIGITS, HEX, SURROUNDINGS, draw

scrub = Scrubber().text

# `§` stands for the secret. Any password is found in these places, even a short word.
PLACES_FOR_ANY_VALUE = [
    "DB_PASSWORD=§",
    "export TOKEN=§ && make deploy",
    "PGPASSWORD=§ psql -h db",
    "I set DB_PASSWORD=§, then ran it",
    "db.password:§",
    '{"secret":{"value":"§"}}',
    'apiKey: process.env.API_KEY || "§",',
    "Username: ann Password: §",
    "smbclient -U ann%§ //files/share",
    "docker run -e MYSQL_ROOT_PASSWORD=§ -d mysql",
    "      - POSTGRES_PASSWORD=§",
    "export SECRET_KEY_BASE='§'",
    '$env:API_KEY = "§"',
    "ENV API_TOKEN §",
    "ENV API_TOKEN=§",
    "DB_PASS=${DB_PASS:-§}",
    '{"user": "ann", "password": "§", "port": 1}',
    '{"a":{"clientSecret":"§"}}',
    "{'api_key': '§'}",
    '"passwords": ["§"]',
    "db:\n  password: §\n  host: db",
    "client_secret: § # rotate me",
    "password: |\n  §\nhost: db",
    "- name: DB_PASSWORD\n  value: §\n- name: PORT",
    '{"name": "API_TOKEN", "value": "§"}',
    "[default]\naws_secret_access_key = §\nregion = eu-west-1",
    'token = "§"',
    "spring.datasource.password=§",
    "//registry.npmjs.org/:_authToken=§",
    "<password>§</password>",
    '<add key="ApiKey" value="§"/>',
    'password: str = "§"',
    'const apiKey: string = "§";',
    'secret := "§"',
    "'password' => '§',",
    'connect(host="db", password="§")',
    'os.environ["API_KEY"] = "§"',
    'os.getenv("DB_PASSWORD", "§")',
    'dataSource.setPassword("§");',
    'requests.get(url, auth=("ann", "§"))',
    "machine example.com login ann password §",
    "machine example.com\n  login ann\n  password §\n",
    "CREATE USER ann IDENTIFIED BY '§';",
    "ALTER ROLE ann WITH LOGIN PASSWORD '§';",
    "requirepass §",
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "host=db user=ann password=§ sslmode=require",
    "jdbc:mysql://db/shop?user=ann&password=§&ssl=true",
    "https://example.com/cb?access_token=§&state=1",
    "postgres://ann:§@db:5432/shop",
    "redis://:§@cache/0",
    "ann:§@tcp(db:3306)/shop",
    "curl -s -u ann:§ https://example.com",
    "curl --user 'ann:§' https://example.com",
    "curl -H 'Authorization: Bearer §' https://example.com",
    'curl -H "X-Api-Key: §" https://example.com',
    '{"Authorization": "Token §"}',
    "Proxy-Authorization: Basic §",
    "Cookie: session=§",
    "Set-Cookie: sid=§; Path=/; HttpOnly",
    "mysql -u root -p§ shop",
    "mariadb-dump -p§ shop",
    "sshpass -p § ssh host",
    "docker login -u ann -p § registry.example.com",
    "echo § | docker login --password-stdin",
    "redis-cli -h cache -a § ping",
    "deploy --token § --force",
    "deploy --password=§",
    'run(["deploy", "--api-key", "§"])',
    "aws configure set aws_secret_access_key §",
    "openssl rsa -passin pass:§ -in a",
    "kubectl create secret generic db --from-literal=password=§",
]
# Here a plain word could be code or prose, so the value must look like a password.
PLACES_FOR_A_PASSWORD = [
    "the password is §",
    "My password for the staging database is §, keep it.",
    "log in with password § please",
    "Use this (password: §) to log in",
    "**Password:** §",
    "    password = §",
    "{user: ann, password: §}",
]
PLACES_FOR_A_GENERATED_VALUE = [
    "STRIPE_KEY=§",
    '"auth": "§"',
    "https://maps.example.com/api?key=§&z=1",
    "https://§@example.com/shop.git",
    "Authorization: §",
    "send Bearer § with it",
    "my API key is §.",
    "the token is §",
    "SECRET_FOR_BILLING=§",
]

UNCHANGED = [
    "task-runner-configuration-loader.ts",
    "sk-learn-compatible-estimator-wrapper",
    "npm_config_registry hf_hub_download re_compile_pattern",
    "s.calculateTotalTokenUsage + 1",
    "func TestFormatInfo_DoesNotShowMessageWhenHasInteractions(t *testing.T)",
    "func (h *v3RouteHandler) Serve(client &s3Client) {",
    "for n in 52 47 40 39 36 35 34 32 31 30; do gh issue view $n; done",
    "password: str",
    "password: Optional[str] = None",
    "    password: SecretStr",
    "def login(user, password: str, token: str | None = None):",
    "  token?: string;",
    "    secret: &'a str,",
    "token = get_token()",
    "token = await fetchToken();",
    "token=self.token",
    "Client(token=token, password=pw)",
    "Client(\n    api_key=key\n)",
    "self.password = password",
    "    token = next_token",
    "token, err := lexer.Next()",
    "\t\tToken:    token,",
    "{\n  apiKey: apiKey\n}",
    "if token == other or password != expected:",
    "tokens.map(token => token.text)",
    'password = input("Password: ") + "!"',
    'password = os.environ["DB_PASSWORD"]',
    "const apiKey = process.env.API_KEY",
    "SECRET_KEY = settings.SECRET_KEY",
    'ACCESS_TOKEN = "access_token"',
    '"password": "Enter your password"',
    "password: The password to log in with.",
    "max_tokens=4096",
    '"input_tokens": 123456789',
    'eos_token = "</s>"',
    "token_type: bearer",
    "PASSWORD_FILE=/run/db",
    "PASSWORD_MIN_LENGTH=12",
    "TOKEN=$GITHUB_TOKEN",
    'TOKEN="${GITHUB_TOKEN}"',
    "TOKEN=$(gh auth token)",
    "TOKEN=${TOKEN:-}",
    "token: ${{ secrets.DEPLOY_TOKEN }}",
    "password: {{ vault_password }}",
    "API_KEY=<your-key>",
    "API_KEY=your_api_key_here",
    "API_KEY=\nPORT=80",
    "API_KEY=REDACTED",
    "password: ********",
    "id-token: write",
    "persist-credentials: false",
    "credentials: 'include'",
    "PWD=/srv/shop OLDPWD=/srv",
    "token, value = parse(value)",
    "Api(token=token).run(job)",
    "def load(token: str):",
    'fmt.Errorf("read token: %w", err)',
    'image_token = "<|image|>"',
    'print(f"password={password!r}")',
    "{file:!0,password:!0,image:!0}",
    "the series identified by 'name'",
    "a `Username:` or `Password:` prompt, or `git`",
    "CityPASS: $109 per adult",
    "--- PASS: TestX (0.00s)",
    "All tests pass: `make test`",
    "mkdir -p build && git push -u origin main",
    "docker run -p 8080:80 -u 1000:1000 nginx",
    "mysql -u root -p shop",
    "docker login --password-stdin registry.example.com",
    "pass the --token flag to log in",
    "  --password PASSWORD  the password",
    "Authorization: Bearer $TOKEN",
    "Authorization: Bearer <token>",
    "It uses Basic authentication or a Bearer token.",
    "postgres://ann:${DB_PASSWORD}@db/shop",
    "http://localhost:3000/@ann and git@example.com:shop.git",
    "src/auth/token.go:12:func Parse() {",
    "The password is required, and the token is stored in the keychain.",
    "My password is incorrect. My password is stored in a vault.",
    "The secret: practise every day.",
    "cp .env.example .env",
    ".env.example:3:PORT=80",
    "Wrap it in `<private>` tags to hide it.",
    "Das Passwort ist geheim. パスワードを忘れました。İstanbul",
]


def assert_only_the_secret_goes(place, secret):
    scrubbed = scrub(place.replace("§", secret))
    assert MARKER.sub("§", scrubbed) == place
    assert scrub(scrubbed) == scrubbed


def passwords(seed):
    rng = random.Random(seed)
    word = "hunter" + draw(rng, DIGITS, 1)
    return [
        word,
        word + "x!",
        f"P@{draw(rng, ALNUM, 6)}#9*z",
        draw(rng, ALNUM, 24) + "a1",
        draw(rng, HEX, 32),
    ]


@pytest.mark.parametrize("place", PLACES_FOR_ANY_VALUE)
def test_any_value_is_redacted(place):
    for secret in ["abc", *passwords(place)]:
        if "#" not in secret or "?" not in place:  # in a URL, `#` ends the query
            assert_only_the_secret_goes(place, secret)


@pytest.mark.parametrize("place", PLACES_FOR_A_PASSWORD)
def test_a_password_is_redacted(place):
    for secret in passwords(place):
        assert_only_the_secret_goes(place, secret)


@pytest.mark.parametrize("place", PLACES_FOR_A_GENERATED_VALUE)
def test_a_generated_value_is_redacted(place):
    for secret in passwords(place)[-2:]:
        assert_only_the_secret_goes(place, secret)


@pytest.mark.parametrize("surrounding", ["json", "nested json", "diff", "numbered", "grep", "crlf"])
def test_values_are_found_in_text_as_it_arrives(surrounding):
    for place in PLACES_FOR_ANY_VALUE:
        text = SURROUNDINGS[surrounding](place.replace("§", "plum7"))
        assert_only_the_secret_goes(text.replace("plum7", "§"), "plum7")


@pytest.mark.parametrize(
    "place",
    ['PASSWORD="§" make', "password: '§'", '{"passphrase": "§"}', "password: §", "deploy --password '§' now"],
)
def test_a_value_with_spaces_goes_whole(place):
    assert_only_the_secret_goes(place, " ".join(["plum", "horse", "river"]))


@pytest.mark.parametrize("place", ["DB_PASSWORD=§", 'password = "§"', "mysql://ann:§@db/shop", "password: §"])
def test_punctuation_inside_a_password_does_not_end_it(place):
    for symbol in "!#$%&()*+,-./:;<=>?@[]^_{|}~":
        assert_only_the_secret_goes(place, f"k9X{symbol}q7Zw{symbol}4v")


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("my wifi password is §. Thanks", "swordfish"),
        ("Server=db;Password=§;Encrypt=true", "plum horse"),
        ("Server=db;Pwd=§;Encrypt=true", "{plum;7}"),
        ('{"password":§,"port":1}', "123456"),
    ],
)
def test_values_that_only_their_place_delimits(place, secret):
    assert_only_the_secret_goes(place, secret)


def test_a_very_long_value_goes_whole():
    assert_only_the_secret_goes("TOKEN=§ make", draw(random.Random(1), ALNUM, 5000))


def test_an_escaped_quote_does_not_end_a_value():
    assert json.loads(scrub(json.dumps({"password": 'a"b\\'}))) == {"password": "[REDACTED:password]"}


def test_a_value_cut_before_its_closing_quote():
    assert_only_the_secret_goes('{"password": "§', "plum tr")


def test_basic_credentials_without_their_header():
    assert_only_the_secret_goes("send Basic § too", base64.b64encode(b"ann:plum").decode())


@pytest.mark.parametrize("text", UNCHANGED)
def test_text_without_a_secret_is_unchanged(text):
    for form in (text, json.dumps({"output": f"{text}\nnext"}), SURROUNDINGS["numbered"](text)):
        assert scrub(form) == form


def test_hashes_and_ids_are_unchanged():
    rng = random.Random(2)
    for _ in range(200):
        uuid = "-".join(draw(rng, HEX, length) for length in (8, 4, 4, 4, 12))
        checksum = base64.b64encode(rng.randbytes(64)).decode()
        text = (
            f'commit {draw(rng, HEX, 40)}\nsession_id={uuid}\n"integrity": "sha512-{checksum}"\n'
            f'example.com/oauth2/token v1.2.0 h1:{checksum[:43]}=\nchecksum = "{draw(rng, HEX, 64)}"\n'
            f'"key": "{uuid}"\ncache_key: {draw(rng, HEX, 40)}\nHEROKU_APP_ID={uuid}'
        )
        assert scrub(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <private>b\nc</private> d <private>e</private>", "a § d §"),
        ("a <PRIVATE>b</Private> c", "a § c"),
        ("a <private>b <private>c</private> d</private> e", "a § e"),
        ("a <private>b\nc", "a §"),
        ("a <private>b\\n\n</private> c\nd\\n", "a § c\nd\\n"),
        ('"a \\u003cprivate\\u003eb\\u003c/private\\u003e c"', '"a § c"'),
    ],
)
def test_private_spans(text, expected):
    assert scrub(text) == expected.replace("§", "[REDACTED:private]")


def test_control_characters_and_lone_surrogates_are_cleaned():
    assert scrub("\x1b[31ma\0b\x1b]0;title\x07 \ud83d") == "ab \ufffd"


def test_a_pattern_replaces_its_whole_match():
    assert Scrubber([r"\bACME-\d+"]).text(r"ACME-1, a\nACME-22") == r"[REDACTED:custom], a\n[REDACTED:custom]"


def test_a_pattern_with_a_secret_group_replaces_only_that():
    assert Scrubber([r"pin (?P<secret>\d+)?"]).text("pin 1234, pin x") == "pin [REDACTED:custom], pin x"


def test_empty_matches_are_ignored():
    assert Scrubber(["z*"]).text("abc") == "abc"


def test_a_pattern_does_not_match_inside_markers():
    assert Scrubber(["[A-Z]{4,}"]).text("a ABCD [REDACTED:token]") == "a [REDACTED:custom] [REDACTED:token]"


def test_a_bad_pattern_is_named():
    with pytest.raises(InvalidInput, match=r"acme-\["):
        Scrubber(["acme-["])
