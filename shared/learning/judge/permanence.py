"""What a sentence's wording says about how long it holds.

In a working session nearly every sentence is about the task at hand, so one that does not say that it
lasts needs a far better score than it would need alone.
"""

import re

_PASSING = re.compile(
    r"""\b(?:for\ now|right\ now|just\ (?:now|yet|this\ once)|this\ time|for\ the\ (?:moment|time\ being)
        |today|tonight|temporarily|(?:this|that|the\ current)\ (?:pr|branch|task|commit|session|change|ticket)
        |(?:i|we)(?:['’]ve)?\ just|lines?\ \d+
        |(?:change|edit|modify|touch)\ (?:anything|any\ \w+|files)(?=\ yet|[.,!]|$)
        |any\ (?:code\ )?changes\ *(?:yet|[.,!]|$))(?!\w)
      |^then\b|\byet[.!]?$
      |\w\.(?:go|py|[jt]sx?|rs|rb|java|kt|cs?|cpp|sh|ya?ml|md):\d
      |\b(?=[a-f]{0,9}\d)(?=\d{0,9}[a-f])[0-9a-f]{7,40}\b  # a commit
      |\bpr\ ?\#?\d|(?:\.\.\.|…)$""",
    re.IGNORECASE | re.VERBOSE,
)
_LASTING = re.compile(
    r"""\b(?:
        # Habits and rules. "Never worked" and "is never called" only describe.
        (?<!\bit\ )(?:always|never)(?!\ (?:\w+ly\ )?\w+[^e]ed\b)|ever|whenever|wherever|everywhere|every|must
        |usually|normally|generally|in\ general|as\ a\ rule|no\ longer|convention|policy
        |from\ now\ on|going\ forward|in\ (?:the\ )?future|next\ time
        |before\ (?:you\ )?(?:commit|push|merg|deploy|releas)\w*
        |(?:this|our)\ (?:repo\w*|project|code\ ?base|team)
        |we\ (?:use|keep|deploy|follow|support|store|write|(?:don['’]?t|do\ not)\ (?!need|have|see|know)\w+)
        # The person.
        |prefer(?:s|red|ence)?|favou?rite|hates?|dislikes?|can['’]?t\ stand
        |i\ (?:live|work|use|speak|like|love)|call\ me|my\ name
        # Decisions.
        |decided|decision|chosen?|settled|agreed|switched|migrated|adopted|standardi[sz]\w+
        |went\ with|going\ with|moved\ (?:from|off)
        |deliberately|explicitly|intentionally|on\ purpose|by\ design
        # Lessons, and requests to remember.
        |turn(?:s|ed)\ out|learn(?:ed|t)|lesson|root\ cause|caused\ by|gotcha|workaround|watch\ out
        |remember|in\ mind|don['’]?t\ forget|future\ reference|note\ to\ self
      )\b|^(?:keep|use|avoid)\b.{0,30}\b(?:our|all|any)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_GENERAL_WHEN_ALONE = re.compile(
    r"""(?:don['’]?t\ |do\ not\ )?use\ (?!the\ |an?\ )
      |(?:avoid|no|all|my|our|i['’]?m|i\ am|i\ have|(?:the\ )?user(?:['’]s)?)\ """,
    re.IGNORECASE | re.VERBOSE,
)
_REQUEST = re.compile(
    r"let['’]?s |(?:i|we)(?: (?:do |also |just )*(?:want|need|would like)|['’]?d (?:also )?like) to ",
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


def is_request(sentence: str) -> bool:
    """Whether it asks for work. That is a task unless it also says that it lasts."""
    return bool(_REQUEST.match(sentence))
