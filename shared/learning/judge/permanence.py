"""What a sentence's wording says about how long it holds."""

import re

from .lexicon import CLASS_OF_WORD

_PASSING = re.compile(
    r"""\b(?:for\ now|right\ now|just\ (?:now|yet|this\ once)|this\ time|for\ the\ (?:moment|time\ being)
        |today(?!,?\ (?:we|i)\ (?:decided|agreed|learn))|tonight
        |temporarily|(?:this|that|the\ current)\ (?:pr|branch|task|commit|session|change|ticket)
        |(?:i|we)(?:['’]ve)?\ just(?!\ (?:decided|agreed|switched\ to|migrated|use\b))|lines?\ \d+
        |(?:change|edit|modify|touch)\ (?:anything|any\ \w+|files)(?=\ yet|[.,!]|$)
        |any\ (?:code\ )?changes\ *(?:yet|[.,!]|$))(?!\w)
      |\b(?:is|are|keeps?)\ (?:still\ )?(?:failing|crashing|hanging|throwing|breaking|blowing|timing)\b
      |\ /tmp/\w|^then\b|^i\ meant?\b|\byet[.!]?$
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
        |stop\ \w+ing|only\ ever|(?:all|any)\ new|for\ (?:all|any|everything)
        |before\ (?:you\ )?(?:commit|push|merg|deploy|releas)\w*
        |(?:in|for|on|^)\ ?(?:this|our)\ (?:repo\w*|project|code\ ?base|team|app)|the\ team|^our
        |we\ (?:use|keep|deploy|follow|support|store|write|(?:don['’]?t|do\ not)\ (?!need|have|see|know)\w+)
        # The person.
        |prefer(?:s|red|ence)?|favou?rite|hates?|dislikes?|can['’]?t\ stand
        |i\ (?:live|work|use|speak|like|love)|call\ me|my\ name
        # Decisions.
        |decided|decision|chosen?|picked|settled|agreed|switched|migrated|adopted|standardi[sz]\w+
        |went\ with|going\ with|stick(?:ing)?\ (?:with|to)|moved\ (?:from|off)
        |deliberately|explicitly|intentionally|on\ purpose|by\ design
        # Lessons, and requests to remember.
        |turn(?:s|ed)\ out|learn(?:ed|t)|lesson|root\ cause|caused\ by|gotcha|workaround|watch\ out
        |remember|in\ mind|don['’]?t\ forget
        |btw|by\ the\ way|fyi|heads\ up|so\ you\ know|note\ that|^(?:note|important|reminder)
      )\b|^(?:keep|use|avoid)\b.{0,30}\b(?:our|all|any)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_DECLARED = re.compile(
    r"""\b(?:from\ (?:now|here)\ on|going\ forward|in\ (?:the\ )?future,|in\ future|next\ time|as\ a\ rule
        |for\ (?:good|future\ reference|the\ (?:record|future))|note\ to\ self
        |(?:remember|(?:keep|bear)\ in\ mind)(?:\ that\b|\ this:|\ ?[,:])
        |(?:our|team|house|project|repo)\ (?:rule|convention|policy|standard)s?)(?!\w)
      |^[\w ]{0,30}\b(?:rule|convention|policy|decision|preference|lesson(?:s?\ learned)?|gotcha)s?:""",
    re.IGNORECASE | re.VERBOSE,
)
_REQUEST = re.compile(
    r"""let['’]?s\ |(?:i|we)(?:['’]?d\ (?:also\ )?like|\ (?:(?:do|don['’]?t|also|just|always)\ )*
        (?:want|need|would\ like))\ to\ """,
    re.IGNORECASE | re.VERBOSE,
)


def declares_it_lasts(sentence: str) -> bool:
    """Whether it says outright that it outlives the task."""
    return bool(_DECLARED.search(sentence))


def is_passing(sentence: str) -> bool:
    """Whether it limits itself to the moment, or is about a commit or a line that will soon mean nothing."""
    return bool(_PASSING.search(sentence))


def says_it_lasts(sentence: str) -> bool:
    return bool(_LASTING.search(sentence)) or declares_it_lasts(sentence)


def is_request(sentence: str) -> bool:
    """Whether it asks for work, as "let's ..." and "we need to ..." mostly do."""
    return bool(_REQUEST.match(sentence))


def is_order(sentence: str) -> bool:
    """Whether it opens with a verb such as "fix" or "add"."""
    return CLASS_OF_WORD.get(sentence.partition(" ")[0].lower()) == "DO"
