"""A statement's words, with the many ways of saying a few things made one."""

import re

MAX_CHARS = 2_000

# Marks that stand for a phrase.
CHANGED, INSTEAD_OF, BECAUSE = "<changed>", "<instead-of>", "<because>"

# The words with which people begin to speak.
OPENER = (
    r"\W{0,3}(?:(?:actually|ok|okay|oh|no|nah|and|also|so|btw|fyi|please|pls|wait|hmm|now|yes|yeah)"
    r"\W{1,3}){0,3}"
)

_NOT_A_CHOICE = (
    r"am|is|are|was|were|be|do|does|did|has|have|had|must|should|shall|will|would|can|could|may|might|need"
    r"|to|why|if|or|please|better|rather|try|i|we|you|it|they|still|also|just|but|and|\w+ly"
)
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (rf"(?<![\w'])(?!(?:{_NOT_A_CHOICE}) )(\w+) not\b", r"\1, not"),  # "use uv not pip"
        (r"\bcan(?:'t|not)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"^(?:note|decision|rule|reminder|fyi|important|convention|preference|heads up|btw)\s*[:,]", ""),
        (r"\b(?:swapped|traded|ditched|abandoned|left)(?: out)? (.{1,40}?) for\b", r"replaced \1 with"),
        (r"(?:(?<=\bno )|(?<=\buse )|(?<=\busing ))any(?=\W*$|[,.;!]| (?:in|for|on|is)\b)", "any_type"),
        (r"^nah\b,?", ""),
        (r"\blet'?s (?:do|go)(?! (?:with|back)\b)\b", "use"),
        (r"n't\b|(?<=\bdo)nt\b", " not"),
        (r"\b(?:don't|do not) forget to\b|\blet's\b|\bmake sure(?: to| that)?\b|\bbe sure to\b", ""),
        (r"'m\b", " am"),
        (r"'re\b", " are"),
        (r"\b(it|that|he|she|there)'s\b", r"\1 is"),
        (r"'(?:s|ve|ll|d)\b", ""),
        (r"\b(?:no|not|never) (?:exceed|(?:be )?(?:more|longer|larger) than)\b", "be maximum"),
        (r"\b(?:like|love)(s?) (.{1,60}) (?:more|better) than\b", r"prefer\1 \2 over"),
        (r"\bas well\b|\bin addition\b", "also"),
        (r"\b(we|i) (?:are|am) (?:done|through) with\b", rf"\1 {CHANGED} not use"),
        (
            r"(?:^|(?<=actually )|(?<=[,.;] ))(?:scrap|ditch|forget(?= \S+,)) (?!that\b)",
            f"{CHANGED} do not use ",
        ),
        (r"\b(?:(?:are|am|go|going|went) |^|(?<=[,.;] ))back (?:on|to)(?: using)?\b", f"{CHANGED} use"),
        (r"\bno (?:longer|more)\b", f"{CHANGED} not"),
        (r"\b(?:gave|given|giving) up(?: on)?\b|\b(?:got|get) rid of\b|\bphased out\b", f"{CHANGED} not"),
        (r"\b(?:mov|migrat|switch)\w+ (?:away from|off(?: of)?)\b", "switched from"),
        (r"(?<!is )(?<!are )(?<!be )\bused to\b|\b(?:previously|formerly)\b", f"{CHANGED} not"),
        (r"\b(?:instead of|rather than|in place of|as opposed to)\b|(?:,|\band|\bbut) not\b", INSTEAD_OF),
        (r"\b(?:up|down) from\b|\(was\b", f"{CHANGED} {INSTEAD_OF}"),
        (r"\b(?=rewr(?:ote|itten)\b)", f"{CHANGED} "),
        (r"\b(?:go|goes|going|gone|went) with\b", "use"),
        (r"\bin favou?r of\b", "; use"),
        (r"\b(?:took|taken|takes) over(?: as)?\b", f"{CHANGED} owns"),
        (
            r"\b(?:from now on|(?:going|moving) forward|these days|nowadays|any ?more|now|instead(?!-)"
            r"|actually"
            r"|(?:as of|starting|since|effective) (?:today|now|immediately|(?:this|next|last) \w+)|after all"
            r"|(?:this|last) (?:week|month|year|spring|summer|autumn|winter)|recently|yesterday)\b"
            r"|^(?:(?:\w+ )?(?:update|bump|change)|correction|change of plans?|i changed my mind"
            r"|scratch that|new (?:rule|policy|decision))\s*[:,.]",
            CHANGED,
        ),
        (r"\b(?:because|since|so that|due to|given that)\b|, (?:so|as|which)\b", BECAUSE),
        (r"\bpull requests?\b|\bPRs\b", "PR"),
        (r"\b(github|gitlab) (actions|ci)\b", r"\1-\2"),
        (r"\bvs code\b|\bvisual studio code\b", "VSCode"),
        (r"(?<=\w )(?-i:Go)\b", "Golang"),
        (r"\btime zone\b", "timezone"),
        (r"\b(?:every|each|once a) day\b", "daily"),
        (r"\b(?:every|each|once a) (hour|night|week|month|year)\b", r"\1ly"),
        (r"\bfrom home\b", "remote"),
        (r"\bby hand\b", "manually"),
        (r"\bby default\b|\bat (?:all times|all|least|most)\b|\bat the moment\b|\bup to\b", ""),
        (r"\b(?:is|are) (?:called|named)\b", "name is"),
        (r"(?<=\d),(?=\d{3}\b)|(?<=\d):00\b", ""),
        (r"\b(\d+(?:[.:]\d+)?)-?(ms|s|h|[kmgt]b|[ap]m|seconds?|minutes?|hours?|days?|spaces?)\b", r"\1 \2"),
    )
]
_QUOTED_WORDS = re.compile(r'(?<=\w )"\w+ [^"\n]{1,80}"')
_TOKEN = re.compile(
    r"<[a-z-]+>|[/~$#@.-]{0,2}\w+(?:(?:[-./@:]|://)\w+)*[+#/]{0,2}|[<>!]=|[,;:=()—<>]|[.!?](?=\s|$)| - "
)


def tokens_of(text: str) -> list[str]:
    text = text[:MAX_CHARS].replace("’", "'")
    text = _QUOTED_WORDS.sub(lambda match: "_".join(re.findall(r"\w+", match[0])), text)  # they are a name
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return _TOKEN.findall(text)
