"""When a statement stops holding, by its own words."""

import re
from collections.abc import Iterator
from datetime import datetime

from ..text.deadlines import end_of_time_at
from ..text.periods import MONTH
from ..text.sentences import sentences_in

OPEN_ENDED_DAYS = 14  # for a limit with no date, such as "for now" or "until the migration is done"
ONE_TASK_DAYS = 1  # for what is said of the work in hand, such as "in this PR"
_READ_CHARS = 600
_DAY_SECONDS = 86_400


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})(?!\w)", re.IGNORECASE)


_MONTH_STOP = re.compile(rf"\b{MONTH}\.(?= \d)", re.IGNORECASE)  # it ends no sentence
_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^”]*”")
_CLAUSE_END = re.compile(r",(?! ?\d| \w+\.? \d)|[;()—]|: | - | (?:so|but|because) ", re.IGNORECASE)

# What brings in a time as a limit.
_UNTIL = _any(r"until|untill|till?|(?<!day )(?:through|thru)")
_BEFORE = _any(r"(?:no|not|don'?t)\b.* before")
_SPAN = _any(r"(?:for|over|during|in)(?= (?:the )?(?:next|coming|rest of|another|\w+ more) )")
_PAUSE = _any(
    r"(?:^(?:just |only )?|(?:no|not|don'?t|down|away|out|off|frozen|freeze|paused?|skip)\b.* )"
    r"for(?! the \w+s\b)"
)
_EVENT = _any(r"due(?: on| by)?|(?:demo|deadline|launch|presentation|audit|cutover) (?:is|will be)(?: on)?")
_NEAR = _any(
    r"today|tonight|tomorrow|this (?:morning|afternoon|evening)"
    r"|(?<!the )(?:this|next) (?:week(?:end)?|sprint|month|quarter|[a-z]{3,6}day)"
)
_OPEN_ENDED = _any(
    r"for (?:now|the (?:moment|time being))|right now|at the moment|temporarily"
    r"|in the meantime|^temporary|(?:is|as a) temporary|(?:don'?t|do not|no)\b.* (?:yet|for a while)(?=\W*$)"
    r"|(?:while|as long as) .*(?:is|are) (?:still )?(?:down|broken|away|offline|frozen|on \w+|in progress)"
    r"|during (?:this|the current) \w+|(?:for|in) this (?:release|milestone|phase|iteration)"
)
_ONE_TASK = _any(
    r"this (?:time|once)(?! zone)|(?:in|for|on|during|of) (?:just )?this "
    r"(?:pr|mr|pull request|branch|task|ticket|commit|session|conversation|chat|run|change|fix|one)"
    r"|this (?:pr|branch|task|session) only"
)

# What shows that a time is the subject, a beginning or a habit.
_FOR_GOOD = _any(
    r"from (?:now|here|today) on|(?:going|moving) forward|in (?:the )?future|as (?:a rule|always)|for good"
    r"|permanently|ever again|next time|not (?:just|only) (?:\w+ )?(?:today|now|this)"
)
_BEGINS = re.compile(r"\b(?:from|since|as of|starting|beginning|effective|after|like|than) $", re.IGNORECASE)
_WAS = _any(r"was|were|had|did|didn'?t|(?<!be )(?<!is )(?<!are )used")
_HAPPENED = _any(
    r"(?:i|we|you|it|they)(?:'ve| have)? (?:\w+ )?\w+[^e]ed|we (?:use|support)|decided|agreed|switched|moved"
    r"|changed|migrated|crashed|failed|happened|turn(?:s|ed) out|chose|found|forgot|went|broke|lost|learnt"
    r"|made|took|told|said|got"
)
_IS_DATA = _any(
    r"(?:show|list|display|return|fetch|default|filter|retain|cache|store|mean|label|expire)s?"
    r"|valid|cached|kept|keep \w+s|wait(?= for)|sleep|block(?= \w+ for)"
)
_HABIT = _any(r"every|each|daily|nightly|weekly|usually|whenever|(?:week|mon|tues|wednes|thurs|fri)days")
_RULE = _any("always|never")
_ROUTINE = _any(
    r"i|you|user|it|they|asked|told|tests?|ci|checks?|builds?|lint\w*|review\w*|approv\w+|pr|green|pass\w*"
    r"|all|everything|task|plan|work"
)
_IS_DONE = _any(r"the [\w -]+ (?:(?:is|are) (?:done|finished|completed?)|finishes|completes|ends)")
_COMES_ABOUT = _any(r"is|are|has|have|we|\w+ \w+[^s]s")
_ONE_OFF = _any(
    r"further notice|otherwise|fix(?:ed|es)?|back|restored|resolved|migrat\w+|upgrad\w+|rewrite|refactor\w*"
    r"|ships|lands|launch\w*|freeze|is (?:out|over|released)|v\d\S*|(?:pr|issue) #?\d+"
)
_CLOCK = re.compile(r"\d\d?(?::\d\d| ?[ap]m)|noon|midnight|(?:the )?(?:morning|evening)", re.IGNORECASE)


def expiry_of(sentence: str, said_at: float) -> float | None:
    """Returns when the sentence stops holding, or None if it sets no limit. Days end in local time.

    Of a note with more than two sentences only the first is read, since the others limit only themselves.
    """
    plain = _QUOTED.sub("_", sentence[:_READ_CHARS].replace("’", "'"))
    sentences = sentences_in(_MONTH_STOP.sub(r"\g<month>", plain))
    text = "; ".join(sentences if len(sentences) <= 2 else sentences[:1])
    clauses = [clause for part in _CLAUSE_END.split(text) if (clause := part.strip())]
    now, for_good = datetime.fromtimestamp(said_at), bool(_FOR_GOOD.search(text))  # noqa: DTZ006
    ends = [
        end.timestamp() for each in clauses for end in _named_ends(each, now, for_good) if end and end > now
    ]
    if ends or for_good:
        return max(ends, default=None)
    days = max((_undated_days(each, text, now) for each in clauses), default=0)
    return said_at + days * _DAY_SECONDS if days else None


def _named_ends(clause: str, now: datetime, for_good: bool) -> Iterator[datetime | None]:
    """Yields the end of each time that the clause names as its limit."""
    if _WAS.search(clause):
        return
    is_habit = bool(_HABIT.search(clause) or _RULE.search(clause))
    for match in (*_UNTIL.finditer(clause), *_BEFORE.finditer(clause)):
        rest = clause[match.end() :].lstrip()
        if not (is_habit and _CLOCK.match(rest)):
            yield end_of_time_at(rest, now)
    is_data = _IS_DATA.search(clause)
    for match in _SPAN.finditer(clause):
        if not is_data or is_data.start() > match.start():
            yield end_of_time_at(_after(match), now)
    if for_good or _HAPPENED.search(clause):
        return
    if not (is_habit or is_data):
        yield from (end_of_time_at(_after(match), now) for match in _PAUSE.finditer(clause))
        yield from (end_of_time_at(_after(match), now) for match in _EVENT.finditer(clause))
    for match in _NEAR.finditer(clause):
        is_its_data = is_data and is_data.start() < match.start() and "only" not in clause
        if not (_BEGINS.search(clause[: match.start()]) or is_its_data):
            yield end_of_time_at(clause[match.start() :], now)


def _undated_days(clause: str, text: str, now: datetime) -> int:
    """Returns for how many days a clause holds that limits itself without a date, or else 0."""
    if _WAS.search(clause):
        return 0
    if _OPEN_ENDED.search(clause) or _waits_for_one_event(clause, text, now):
        return OPEN_ENDED_DAYS
    if not (task := _ONE_TASK.search(clause)) or _HAPPENED.search(clause):
        return 0
    # In "never use mocks, the tests in this PR prove nothing" the task is only the occasion.
    is_a_remark = len(clause.replace(task[0], "").split()) > 2 and not _RULE.search(clause)
    return 0 if is_a_remark and _RULE.search(text) else ONE_TASK_DAYS


def _waits_for_one_event(clause: str, text: str, now: datetime) -> bool:
    """Tells "until the migration is done" from "until the tests pass", which comes round with every task."""
    until = _UNTIL.search(clause)
    if not until or until[0].lower().startswith("thr") or end_of_time_at(event := _after(until), now):
        return False
    if _HABIT.search(clause):
        return False
    comes_about = _IS_DONE if _RULE.search(text) else _COMES_ABOUT
    return bool(_ONE_OFF.search(event) or (comes_about.search(event) and not _ROUTINE.search(event)))


def _after(match: re.Match[str]) -> str:
    return match.string[match.end() :].lstrip()
