"""What a sentence's wording says about how long it holds.

In a working session nearly every sentence is about the task at hand, so one that does not say that it
lasts needs a far better score than it would need alone.
"""

import re

_PASSING = re.compile(
    r"""\b(?:for\ now|right\ now|just\ (?:now|yet|this\ once)|this\ time|for\ the\ (?:moment|time\ being)
        |today|tonight|temporarily|(?:this|that|the\ current)\ (?:pr|branch|task|commit|session|change|ticket)
        |(?:i|we)(?:['’]ve)?\ just|lines?\ \d+|(?:change|edit|modify|touch)\ (?:anything|any\ \w+|files)(?=\ yet|[.,!]|$)
        |any\ (?:code\ )?changes\ *(?:yet|[.,!]|$))(?!\w)
      |^then\b|\byet[.!]?$
      |\w\.(?:go|py|[jt]sx?|rs|rb|java|kt|cs?|cpp|sh|ya?ml|md):\d
      |\b(?=[a-f]{0,9}\d)(?=\d{0,9}[a-f])[0-9a-f]{7,40}\b  # a commit
      |\bpr\ ?\#?\d|(?:\.\.\.|…)$""",
    re.IGNORECASE | re.VERBOSE,
)
_LASTING = re.compile(
    r"""\b(?:always|never|ever|whenever|wherever|everywhere|usually|normally|generally|from\ now\ on
        |going\ forward|in\ (?:the\ )?future|next\ time|in\ general|as\ a\ rule|no\ longer|every|convention
        |policy|(?:this|our)\ (?:repo\w*|project|code\ ?base|team)|prefer\w*|favou?rite|hates?|dislikes?
        |decided|decision|chose\w*|settled|agreed|switched|migrated|went\ with|going\ with|deliberately
        |explicitly|intentionally|on\ purpose|by\ design|turn(?:s|ed)\ out|learn(?:ed|t)|lesson|root\ cause
        |caused\ by|gotcha|workaround|remember|in\ mind|don['’]?t\ forget|future\ reference
        |must|adopted|standardi[sz]\w+|moved\ (?:from|off)|note\ to\ self|watch\ out|can['’]?t\ stand
        |before\ (?:you\ )?(?:commit|push|merg|deploy|releas)\w*
        |we\ (?:use|keep|deploy|follow|support|store|write|(?:don['’]?t|do\ not)\ (?!need|have|see|know)\w+)
        |i\ (?:live|work|use|speak|like|love)|call\ me|my\ name)\b
      |^(?:keep|use|avoid)\b.{0,30}\b(?:our|all|any)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_GENERAL_WHEN_ALONE = re.compile(
    r"(?:(?:don['’]?t |do not )?use (?!the |a |an )|avoid |no |all |my |our |i['’]?m |i am |i have |(?:the )?user)",
    re.IGNORECASE,
)


def is_passing(sentence: str) -> bool:
    """Whether it limits itself to the moment, or is about a commit or a line that will soon mean nothing."""
    return bool(_PASSING.search(sentence))


def says_it_lasts(sentence: str) -> bool:
    return bool(_LASTING.search(sentence))


def is_general_when_alone(sentence: str) -> bool:
    """Beside a task, "use npm" may be about that task. As a whole turn it has nothing else to be about."""
    return bool(_GENERAL_WHEN_ALONE.match(sentence))
