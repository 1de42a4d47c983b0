"""Chooses the rules for each field of a tool call from what the call asks for and which files it names."""

from functools import partial

from ..events import ObservationType, ToolCall
from .answers import find_answers, find_under_heading
from .demand_words import Demand, demand_of_words
from .demands import demand_of_command, demand_of_tool
from .encodings import clean
from .explanations import explains_hex, explains_ids
from .logins import find_pairs_in_message
from .secret_files import (
    find_contents,
    find_mixed_contents,
    may_hold_secrets,
    says_it_is_secret,
)
from .shell import Exposure, exposure, find_written_contents
from .spans import Rule, Span, Text, regex
from .speech import find_handed_over, find_near_password
from .storing import find_given, find_given_to_tool
from .unexplained import find_lone_string, find_unexplained

_FILE_RULES: dict[Exposure, list[Rule]] = {
    Exposure.NONE: [],
    Exposure.MIXED: [find_mixed_contents],
    Exposure.WHOLE: [find_contents],
}
_PLAIN_FILE = r"(?:\A|/)[\w -]+(?:\.(?:txt|text|csv|conf|cfg|ini))?\Z"


def rules_for(call: ToolCall) -> dict[str, list[Rule]]:
    """The rules that each field needs beyond those for any text."""
    fields = ("subject", "purpose", "arguments", "before", "after", "output")
    rules: dict[str, list[Rule]] = {field: [] for field in fields}
    subject, paths = clean(call.subject), [clean(path) for path in call.files]
    if call.type is ObservationType.COMMAND:
        request, demand = subject, demand_of_command(subject)
        rules["subject"] += [find_written_contents, find_given]
        rules["output"] += [*_FILE_RULES[exposure(subject)], find_near_password]
    elif call.type is ObservationType.OTHER:
        request = " ".join([call.name, subject, *paths])
        demand = demand_of_tool(call.name, clean(call.arguments))
        rules["arguments"].append(partial(find_given_to_tool, tool=call.name))
        rules["output"].append(find_near_password)
    elif call.type is ObservationType.WEB:
        request = subject
        is_api = regex(r"https?://[^/]++/(?:api/)?v\d").match(subject)
        demand = min(demand_of_words(["get", subject[:600]]), Demand.LIKELY) if is_api else Demand.NONE
    else:
        request = " ".join(path.rpartition("/")[2] for path in paths)
        demand = Demand.LIKELY if any(map(may_hold_secrets, paths)) else Demand.NONE

    if paths and call.type is not ObservationType.COMMAND:
        carries_contents = call.type in (ObservationType.FILE_EDIT, ObservationType.OTHER)
        for field in ("before", "after", "output", *(["arguments"] if carries_contents else [])):
            rules[field] += _FILE_RULES[_exposure_of(call.type, paths)]
    shown_file = subject.removeprefix("cat ") if subject.startswith("cat ") else "".join(paths[:1])
    if call.type is not ObservationType.SEARCH and regex(_PLAIN_FILE).search(shown_file[-200:]):
        for field in ("after", "output"):
            rules[field].append(find_under_heading)
    if demand:
        for field in ("before", "after", "output"):
            rules[field].append(partial(find_answers, demand=demand, request=request))
    if call.type is ObservationType.SUBAGENT or call.common == "AskUserQuestion":
        for field in ("arguments", "output"):
            rules[field] += [find_handed_over, find_pairs_in_message]

    for field in ("subject", "purpose", "arguments"):
        rules[field].append(find_unexplained)
    for field in ("before", "after", "output"):
        rules[field].append(partial(_find_unexplained_by, request))
    return rules


def _find_unexplained_by(request: str, text: Text) -> list[Span]:
    """Finds the random strings that neither their place nor the request explains."""
    strings, lone = list(find_unexplained(text)), list(find_lone_string(text))
    if not (strings or lone) or explains_ids(request):
        return []
    return strings if explains_hex(request) else strings + lone


def _exposure_of(kind: ObservationType, paths: list[str]) -> Exposure:
    secret = [says_it_is_secret(path, may_be_folder=kind is ObservationType.SEARCH) for path in paths]
    return Exposure.WHOLE if all(secret) else Exposure.MIXED if any(secret) else Exposure.NONE
