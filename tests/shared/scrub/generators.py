"""Makes up secrets of every format, and the kinds of text that they turn up in."""

import base64
import json
import string
import textwrap
from typing import NamedTuple
from urllib.parse import quote

from afterword.shared.scrub import MARKER

DIGITS = string.digits
LETTERS = string.ascii_letters
ALNUM = LETTERS + DIGITS
HEX = DIGITS + "abcdef"
ANY_HEX = HEX + "ABCDEF"
URLSAFE = ALNUM + "_-"
BASE64 = ALNUM + "+/"
UPPER = string.ascii_uppercase


class Sample(NamedTuple):
    text: str
    secret: str


def draw(rng, alphabet, shortest, longest=None):
    return "".join(rng.choices(alphabet, k=rng.randint(shortest, longest or shortest)))


def shaped(*parts):
    """Each part is a literal, a list of choices, or an alphabet with a length or a range of lengths."""

    def piece(rng, part):
        if isinstance(part, tuple):
            return draw(rng, *part)
        return rng.choice(part) if isinstance(part, list) else part

    def generate(rng):
        token = "".join(piece(rng, part) for part in parts)
        return Sample(token, token)

    return generate


def named(names, *parts):
    """A token that only the name before it gives away."""

    def generate(rng):
        token = shaped(*parts)(rng).secret
        layout = rng.choice(["{}={}", '{} = "{}"', "{}: {}", '"{}": "{}"'])
        return Sample(layout.format(rng.choice(names), token), token)

    return generate


def either(*generators):
    return lambda rng: rng.choice(generators)(rng)


def pem_lines(rng, label="RSA PRIVATE KEY", size=600):
    body = textwrap.wrap(base64.b64encode(rng.randbytes(size)).decode(), 64)
    return [f"-----BEGIN {label}-----", *body, f"-----END {label}-----"]


def private_key(rng):
    label = rng.choice(["", "RSA ", "EC ", "OPENSSH ", "ENCRYPTED ", "PGP "]) + "PRIVATE KEY"
    lines = pem_lines(rng, label + " BLOCK" * label.startswith("PGP"), rng.randint(48, 900))
    return Sample("\n".join(lines), "".join(lines[1:-1]))


def url_password(rng):
    password = draw(rng, ALNUM, 3) + draw(rng, ALNUM + "@!#%^*_-+=~.", 5, 20) + draw(rng, ALNUM, 2)
    scheme = rng.choice(["postgres", "mysql", "redis", "mongodb+srv", "amqps", "https"])
    return Sample(f"{scheme}://{rng.choice(['app', ''])}:{password}@db.example.com:5432/shop", password)


_NUMBER = (DIGITS, 10, 13)
_PADDING = ("=", 0, 2)
_UUID = ((HEX, 8), "-", (HEX, 4), "-", (HEX, 4), "-", (HEX, 4), "-", (HEX, 12))

# Keyed by the rule's id in gitleaks, where it has one.
FORMATS = {
    "anthropic-api-key": shaped("sk-ant-api03-", (URLSAFE, 93), "AA"),
    "anthropic-admin-api-key": shaped("sk-ant-admin01-", (URLSAFE, 93), "AA"),
    "openai-api-key": either(
        shaped(["sk-proj-", "sk-svcacct-", "sk-admin-", "sk-"], (URLSAFE, 58), "T3BlbkFJ", (URLSAFE, 58)),
        shaped(["sk-proj-", "sk-svcacct-", "sk-admin-", "sk-"], (URLSAFE, 74), "T3BlbkFJ", (URLSAFE, 74)),
        shaped("sk-", (ALNUM, 20), "T3BlbkFJ", (ALNUM, 20)),
    ),
    "huggingface-access-token": shaped("hf_", (LETTERS, 34)),
    "perplexity-api-key": shaped("pplx-", (ALNUM, 48)),
    "cohere-api-token": named(["cohere", "CO_API_KEY", "cohere_key"], (ALNUM, 40)),
    "aws-access-token": shaped(["AKIA", "ASIA", "ABIA", "ACCA", "A3TX", "A3T9"], (UPPER + "234567", 16)),
    "aws-amazon-bedrock-api-key-long-lived": shaped("ABSK", (BASE64, 109, 269), _PADDING),
    "gcp-api-key": shaped("AIza", (URLSAFE, 35)),
    "azure-ad-client-secret": shaped((ALNUM + "_~.", 3), (DIGITS, 1), "Q~", (URLSAFE + "~.", 31, 34)),
    "digitalocean-pat": shaped("dop_v1_", (HEX, 64)),
    "digitalocean-access-token": shaped("doo_v1_", (HEX, 64)),
    "cloudflare-api-key": named(["cloudflare", "CLOUDFLARE_API_TOKEN"], (URLSAFE, 40)),
    "cloudflare-global-api-key": named(["cloudflare", "cloudflare_global"], (HEX, 37)),
    "heroku-api-key": named(["heroku", "HEROKU_API_KEY", "herokuKey"], *_UUID),
    "heroku-api-key-v2": shaped("HRKU-AA", (URLSAFE, 58)),
    "flyio-access-token": either(
        shaped("fo1_", (URLSAFE, 43)), shaped(["fm1a_", "fm1r_", "fm2_"], (BASE64, 100, 400), ("=", 0, 3))
    ),
    "netlify-access-token": named(["netlify", "NETLIFY_AUTH_TOKEN"], (URLSAFE + "=", 40, 46)),
    "github-pat": shaped("ghp_", (ALNUM, 36)),
    "github-fine-grained-pat": shaped("github_pat_", (ALNUM + "_", 82)),
    "github-oauth": shaped("gho_", (ALNUM, 36)),
    "github-app-token": shaped(["ghu_", "ghs_"], (ALNUM, 36)),
    "github-refresh-token": shaped("ghr_", (ALNUM, 36)),
    "gitlab-pat": shaped("glpat-", (URLSAFE, 20)),
    "gitlab-pat-routable": shaped("glpat-", (URLSAFE, 27, 300), ".", (string.ascii_lowercase + DIGITS, 9)),
    "gitlab-deploy-token": shaped("gldt-", (URLSAFE, 20)),
    "gitlab-runner-authentication-token": shaped("glrt-", (URLSAFE, 20)),
    "atlassian-api-token": either(
        shaped("ATATT3", (URLSAFE + "=", 186)), named(["atlassian", "jira", "CONFLUENCE_TOKEN"], (ALNUM, 24))
    ),
    "npm-access-token": shaped("npm_", (ALNUM, 36)),
    "pypi-upload-token": shaped("pypi-AgEIcHlwaS5vcmc", (URLSAFE, 50, 1000)),
    "rubygems-api-token": shaped("rubygems_", (HEX, 48)),
    "slack-bot-token": shaped("xoxb-", _NUMBER, "-", _NUMBER, "-", (ALNUM, 0, 24)),
    "slack-user-token": shaped(["xoxp-", "xoxe-"], _NUMBER, "-", _NUMBER, "-", _NUMBER, "-", (ALNUM, 28, 34)),
    "slack-app-token": shaped("xapp-", (DIGITS, 1), "-", (ALNUM, 11), "-", _NUMBER, "-", (ALNUM, 64)),
    "slack-webhook-url": shaped(
        "hooks.slack.com/", ["services/", "workflows/", "triggers/"], (BASE64, 43, 56)
    ),
    "discord-api-token": named(["discord", "DISCORD_TOKEN"], (HEX, 64)),
    "telegram-bot-api-token": shaped((DIGITS, 5, 16), ":A", (URLSAFE, 34)),
    "stripe-access-token": shaped(["sk_", "rk_"], ["live_", "test_", "prod_"], (ALNUM, 10, 99)),
    "shopify-access-token": shaped("shpat_", (ANY_HEX, 32)),
    "sendgrid-api-token": shaped("SG.", (URLSAFE + "=.", 66)),
    "twilio-api-key": shaped("SK", (ANY_HEX, 32)),
    "mailgun-private-api-token": shaped("key-", (HEX, 32)),
    "sentry-user-token": shaped("sntryu_", (HEX, 64)),
    "sentry-org-token": shaped("sntrys_eyJpYXQiO", (BASE64, 60, 200), _PADDING, "_", (BASE64, 43)),
    "datadog-access-token": named(["datadog", "DATADOG_APP_KEY", "DD_API_KEY"], (ALNUM, 40)),
    "grafana-service-account-token": shaped("glsa_", (ALNUM, 32), "_", (HEX, 8)),
    "new-relic-user-api-key": shaped("NRAK-", (ALNUM, 27)),
    "databricks-api-token": shaped("dapi", (HEX, 32), ["", "-2"]),
    "hashicorp-tf-api-token": shaped((ALNUM, 14), ".atlasv1.", (URLSAFE + "=", 60, 70)),
    "vault-service-token": either(shaped("hvs.", (URLSAFE, 90, 120)), shaped("s.", (ALNUM, 24))),
    "doppler-api-token": shaped("dp.pt.", (ALNUM, 43)),
    "pulumi-api-token": shaped("pul-", (HEX, 40)),
    "postman-api-token": shaped("PMAK-", (ANY_HEX, 24), "-", (ANY_HEX, 34)),
    "linear-api-key": shaped("lin_api_", (ALNUM, 40)),
    "notion-api-token": shaped("ntn_", (DIGITS, 11), (ALNUM, 35)),
    "planetscale-password": shaped("pscale_pw_", (URLSAFE + "=.", 32, 64)),
    "1password-service-account-token": shaped("ops_eyJ", (BASE64, 250, 600), ("=", 0, 3)),
    "age-secret-key": shaped("AGE-SECRET-KEY-1", ("QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L", 58)),
    "jwt": either(
        shaped(["ey", "eyJ"], (URLSAFE, 17, 80), ".ey", (URLSAFE, 17, 400), ".", (URLSAFE, 10, 342)),
        shaped("eyJ", (URLSAFE, 17, 80), ".eyJ", (URLSAFE, 17, 400), "."),
    ),
    "private-key": private_key,
    "vercel": either(
        shaped(["vcp_", "vci_", "vca_", "vcr_", "vck_"], (ALNUM, 24, 56)),
        named(["VERCEL_TOKEN"], (ALNUM, 24)),
    ),
    "supabase": either(shaped("sbp_", (HEX, 40)), shaped("sb_secret_", (URLSAFE, 31))),
    "groq": shaped("gsk_", (ALNUM, 52)),
    "openrouter": shaped("sk-or-v1-", (HEX, 64)),
    "xai": shaped("xai-", (ALNUM, 80)),
    "replicate": shaped("r8_", (ALNUM, 37)),
    "docker": shaped(["dckr_pat_", "dckr_oat_"], (URLSAFE, 27, 32)),
    "tailscale": shaped("tskey-", ["auth", "api", "client"], "-", (ALNUM, 12, 17), "-", (ALNUM, 32)),
    "webhook-signing-secret": either(shaped("whsec_", (ALNUM, 32, 64)), shaped("whsec_", (BASE64, 43), "=")),
    "google-client-secret": shaped("GOCSPX-", (URLSAFE, 28)),
    "google-access-token": shaped(["ya29.", "ya29.c."], (URLSAFE, 60, 200)),
    "anthropic-newer": shaped("sk-ant-", ["oat01-", "ort01-", "sid01-", "api04-"], (URLSAFE, 95)),
    "url-password": url_password,
}

SURROUNDINGS = {
    "alone": lambda text: text,
    "sentence": lambda text: f"I tried {text} and it failed",
    "brackets": lambda text: f"see ({text}), then retry",
    "code span": lambda text: f"Use `{text}` here.",
    "json": lambda text: json.dumps({"stdout": f"first\n{text}\nlast"}),
    "nested json": lambda text: json.dumps({"body": json.dumps({"stdout": f"first\t{text}\r\nlast"})}),
    "diff": lambda text: "@@ -1 +1 @@\n" + textwrap.indent(text, "+") + "\n last",
    "numbered": lambda text: textwrap.indent(text, "    12→") + "\n    13→last",
    "grep": lambda text: textwrap.indent(text, "src/app.cfg:12:") + "\n",
    "crlf": lambda text: f"first\n{text}\nlast".replace("\n", "\r\n"),
    "coloured": lambda text: f"\x1b[1;32m{text}\x1b[0m",
    "percent-encoded": lambda text: "https://example.com/?next=" + quote(f"to {text} now", safe=""),
    "other script": lambda text: f"これは{text} です",
}


def leaks(secret, scrubbed, window=8):
    """Whether any `window` characters of the secret survive in a row."""
    scrubbed = MARKER.sub("", scrubbed)
    starts = range(max(1, len(secret) - window + 1))
    return any(secret[start : start + window] in scrubbed for start in starts)
