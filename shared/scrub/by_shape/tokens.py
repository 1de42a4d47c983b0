"""Tokens that their own shape gives away, wherever they stand.

Most shapes are facts from the rules of gitleaks (MIT). Lengths are looser than the issuers' where the
prefix is distinctive, so that a token cut short is still found.
"""

from collections.abc import Iterator
from functools import cache
from itertools import groupby
from re import Pattern, escape
from typing import NamedTuple

from ..cues import Remembered
from ..spans import Span, Text, regex
from ..words.identifiers import is_identifier, word_set


class _Format(NamedTuple):
    kind: str
    prefixes: str  # separated by spaces
    body: str
    # The prefix also occurs in identifiers, so it must begin a word and what follows must not be words.
    ambiguous: bool = False


_ALNUM = "[A-Za-z0-9]"
_HEX = "[0-9a-fA-F]"
_BASE64 = "[A-Za-z0-9+/]"
_END = f"(?!{_ALNUM})"
_GITLAB = "glpat- gldt- glrt- glptt- glcbt- glft- gloas- glsoat- glimt- glagent- glffct-"
_SLACK = "xoxb- xoxp- xoxe- xoxa- xoxr- xoxs- xoxc- xapp-"

_FORMATS = (
    _Format("anthropic-key", "sk-ant-", r"[a-z]{2,12}\d\d-[\w-]{8,}|[\w-]{32,}"),
    _Format("openai-key", "sk-proj- sk-svcacct- sk-admin- sk-None-", r"[\w-]{16,}", ambiguous=True),
    _Format("openrouter-key", "sk-or-v1-", _ALNUM + "{16,}"),
    _Format("openai-key", "sk-", _ALNUM + r"{20}[\w-]*|(?=[\w-]{0,80}T3BlbkFJ)[\w-]+", ambiguous=True),
    _Format("langfuse-key", "sk-lf-", "[0-9a-f-]{36}"),
    _Format("langsmith-key", "lsv2_pt_ lsv2_sk_", r"\w{32,}"),
    _Format("huggingface-token", "hf_ api_org_", _ALNUM + "{30,}"),
    _Format("perplexity-key", "pplx-", _ALNUM + "{24,}"),
    _Format("groq-key", "gsk_", _ALNUM + "{24,}"),
    _Format("xai-key", "xai-", _ALNUM + r"{24}[\w-]*"),
    _Format("replicate-token", "r8_", _ALNUM + r"{24}[\w-]*|[\w-]{37,40}(?![\w-])", ambiguous=True),
    _Format("nvidia-key", "nvapi-", r"[\w-]{48,}"),
    _Format("pinecone-key", "pcsk_", r"\w{40,}"),
    _Format("tavily-key", "tvly-", "(?:dev-|prod-)?" + _ALNUM + "{24,}"),
    _Format("aws-key", "AKIA ASIA ABIA ACCA", "[A-Z0-9]{16}(?![A-Z0-9])"),
    _Format("aws-key", "A3T", "[A-Z0-9]{17}(?![A-Z0-9])"),
    _Format("aws-key", "ABSK", _BASE64 + "{100,}={0,2}"),
    _Format("aws-key", "bedrock-api-key-", _BASE64 + "{24,}={0,2}"),
    _Format("google-key", "AIza", r"[\w-]{30,}"),
    _Format("google-secret", "GOCSPX-", r"[\w-]{12,}"),
    _Format("google-token", "ya29.", r"(?:\w\.)?[\w-]{16,}+(?:\.[\w-]{8,}+)*"),
    _Format("google-token", "1//0", r"[\w-]{40,}"),
    _Format("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", _HEX + "{16,}"),
    _Format("heroku-key", "HRKU-", r"[\w-]{24,}"),
    _Format("fly-token", "fo1_", r"[\w-]{40,}"),
    _Format("fly-token", "fm1a_ fm1r_ fm2_", _BASE64 + "{40,}={0,3}"),
    _Format("netlify-token", "nfp_ nfc_ nfo_ nfu_", _ALNUM + "{32,}", ambiguous=True),
    _Format("vercel-token", "vcp_ vci_ vca_ vcr_ vck_", _ALNUM + r"{20}[\w-]*|[\w-]{48,}"),
    _Format("vercel-token", "vercel_blob_rw_", r"\w{24,}"),
    _Format("supabase-key", "sbp_", "(?:oauth_|v0_)?" + _ALNUM + "{20,}"),
    _Format("supabase-key", "sb_secret_", r"[\w-]{16,}"),
    _Format("docker-token", "dckr_pat_ dckr_oat_", r"[\w-]{12,}"),
    _Format("tailscale-key", "tskey-", r"(?:api|auth|client)-[\w-]{12,}|(?:[a-z]+-)?\w{12}[\w-]*"),
    _Format("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", _ALNUM + "{16,}"),
    _Format("github-token", "github_pat_", r"\w{30,}|\d\w{12,}"),
    _Format("gitlab-token", _GITLAB, r"[\w-]{16,}+(?:(?:\.[0-9a-z]{2})?\.[0-9a-z]{9}\b)?"),
    _Format("atlassian-token", "ATATT3 ATCTT3", r"[\w=-]{24,}"),
    _Format("npm-token", "npm_", _ALNUM + "{32,}"),
    _Format("pypi-token", "pypi-AgE", r"[\w-]{24,}"),
    _Format("rubygems-token", "rubygems_", _HEX + "{24,}"),
    _Format("slack-token", _SLACK, r"\d[A-Za-z0-9-]{9,}|\w{16}[\w-]*"),
    _Format("slack-webhook", "hooks.slack.com/", r"(?:services|workflows|triggers)/[A-Za-z0-9+/]{24,}"),
    _Format("discord-webhook", "discord.com/api/webhooks/ discordapp.com/api/webhooks/", r"\d+/[\w-]{24,}"),
    _Format("stripe-key", "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_", _ALNUM + "{10,}"),
    _Format("webhook-secret", "whsec_", _BASE64 + "{16,}={0,2}"),
    _Format("shopify-token", "shpat_ shpca_ shppa_ shpss_", _HEX + "{16,}"),
    _Format("square-token", "sq0atp- sq0csp-", r"[\w-]{22,}"),
    _Format("sendgrid-key", "SG.", r"[\w=.-]{66}[\w-]*|[\w-]{20,24}\.[\w-]{16,}"),
    _Format("twilio-key", "SK", _HEX + "{32}" + _END),
    _Format("mailgun-key", "key-", "[0-9a-f]{32}" + _END),
    _Format("brevo-key", "xkeysib-", r"[\w-]{40,}"),
    _Format("resend-key", "re_", f"{_ALNUM}{{8}}_{_ALNUM}{{24}}{_END}", ambiguous=True),
    _Format("sentry-token", "sntryu_ sntrya_", _HEX + "{24,}"),
    _Format("sentry-token", "sntrys_", r"[\w+/=]{24,}"),
    _Format("grafana-token", "glsa_", r"\w{24,}"),
    _Format("grafana-token", "glc_", _BASE64 + "{32,}={0,2}"),
    _Format("new-relic-key", "NRAK- NRII-", r"[\w-]{20,}"),
    _Format("databricks-token", "dapi", r"[0-9a-f]{32,}(?:-\d)?"),
    _Format("vault-token", "hvs. hvb. hvr.", r"[\w-]{24,}"),
    _Format("vault-token", "s.", _ALNUM + r"{24}(?![\w(])", ambiguous=True),
    _Format("doppler-token", "dp.pt. dp.st. dp.sa. dp.ct.", r"(?:[\w-]{2,35}\.)?" + _ALNUM + "{24,}"),
    _Format("pulumi-token", "pul-", _HEX + "{32,}"),
    _Format("postman-key", "PMAK-", "[0-9a-fA-F-]{24,}"),
    _Format("linear-key", "lin_api_ lin_oauth_", _ALNUM + "{16,}"),
    _Format("notion-token", "ntn_", _ALNUM + "{24,}"),
    _Format("figma-token", "figd_", r"[\w-]{32,}"),
    _Format("planetscale-password", "pscale_pw_ pscale_tkn_ pscale_oauth_", r"[\w=.-]{24,}"),
    _Format("onepassword-token", "ops_eyJ", r"[\w+/-]{24,}={0,3}"),
    _Format("age-key", "AGE-SECRET-KEY-1", "[A-Z0-9]{16,}"),
)
_BY_PREFIX = {prefix: form for form in _FORMATS for prefix in form.prefixes.split()}
# These begin or end ordinary words, and occur by chance inside base64.
_BEGIN_A_WORD = word_set(
    "AKIA ASIA ABIA ACCA A3T ABSK AIza SK SG. key- dapi pul- hf_ xai- sk_live_ sk_test_ sk_prod_ rk_live_ "
    "rk_test_ rk_prod_"
)

_BEFORE_JWT = r"(?<![\w-])(?>[\w-]*?(?=eyJ|(?<![A-Za-z0-9])ey))"
# Formats without a prefix: the kind, a literal that each token holds, and the token as group 1.
_INFIXED = (
    ("jwt", ".ey", _BEFORE_JWT + r"(ey[\w-]{10,}+={0,2}\.ey[\w-]{8,}+(?:={0,2}\.[\w-]*+)?)"),
    ("jwt", "eyJ", r"(?<![\w-])(eyJ[\w-]{12,}+\.[\w-]*+(?:\.[\w-]{8,}+){1,3})"),
    ("azure-secret", "Q~", r"([\w~.-]{3}\dQ~[\w~.-]{31,})"),
    ("terraform-token", ".atlasv1.", r"([A-Za-z0-9]{14}\.atlasv1\.[\w=-]{24,})"),
    ("telegram-token", ":A", r"(?<!\d)(\d{5,16}:A[\w-]{34})(?![\w-])"),
)
_ANY_INFIX = "|".join(escape(literal) for _, literal, _ in _INFIXED)


def find_tokens(text: Text) -> Iterator[Span]:
    raw = text.raw
    if any(map(_MAY_HOLD_TOKEN.__getitem__, text.long_words)):
        yield from _prefixed_tokens(raw)
        for kind, literal, pattern in _INFIXED:
            if literal in raw:
                yield from (Span(*found.span(1), kind) for found in regex(pattern).finditer(raw))


def may_hold_token(word: str) -> bool:
    has_prefix = _any_prefix().search(word) and any(_prefixed_tokens(word))
    return bool(has_prefix or regex(_ANY_INFIX).search(word))


_MAY_HOLD_TOKEN = Remembered(may_hold_token)


def _prefixed_tokens(text: str) -> Iterator[Span]:
    position = 0
    while prefix := _any_prefix().search(text, position):
        form, start = _BY_PREFIX[prefix[0]], prefix.start()
        position = start + 1
        if (form.ambiguous or prefix[0] in _BEGIN_A_WORD) and _inside_word(text, start):
            continue
        body = regex(form.body).match(text, prefix.end())
        if body and not (form.ambiguous and is_identifier(body[0])):
            yield Span(start, body.end(), form.kind)
            position = body.end()


def _inside_word(text: str, position: int) -> bool:
    before = text[position - 1 : position]
    return before.isascii() and before.isalnum()


@cache
def _any_prefix() -> Pattern[str]:
    """Branches on the first character, and prefers the longest prefix."""
    groups = groupby(sorted(_BY_PREFIX, reverse=True), key=lambda prefix: prefix[0])
    return regex("|".join(f"{first}(?:{'|'.join(escape(p[1:]) for p in group)})" for first, group in groups))
