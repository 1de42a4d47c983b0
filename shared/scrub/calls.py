"""Chooses the rules for each field of a tool call from what the call asks for and which files it names."""

from collections.abc import Iterator
from functools import lru_cache, partial

from ..model.events import ObservationType, ToolCall
from .by_command.demand_words import Demand, demand_of_words, may_demand
from .by_command.exposure import Exposure, exposure, find_written_contents
from .by_command.secret_files import find_contents, may_hold_secrets, says_it_is_secret
from .context import find_in_command, find_in_output, find_in_words, find_random_in_call
from .encodings import clean
from .spans import Rule, Span, Text, regex

_FILE_RULES: dict[Exposure, list[Rule]] = {
    Exposure.NONE: [],
    Exposure.MIXED: [partial(find_contents, mixed=True)],
    Exposure.WHOLE: [find_contents],
}
_PLAIN_FILE = r"(?:\A|/)[\w -]++(?:\.(?:txt|text|csv|conf|cfg|ini))?\Z"
# A plain file may call itself a list of credentials in its first line.
_HEADING = (
    r"(?i)[^a-z]{0,20}+(?:\w++ ){0,3}(?:credentials|passwords|secrets|logins|(?:recovery"
    r"|backup) codes)\b.{0,40}\n"
)
_ACCOUNTS_FILE = (
    r"(?i)(?:user|auth(?!ors?\b)|account|login|passw|secrets|realm|\.keys|\bacl)[\w-]*+"
    r"(?:\.(?:txt|conf|cfg|cnf|ini|[ct]sv|list|db|acl|dat|client|xml|properties|ya?ml|json|toml))?\Z"
)
_SETTINGS_FILE = r"(?:\.(?:conf|cfg|cnf|cf|ini|properties|exp)|/etc/[\w/-]++|/\.?[a-z]{3,}rc)\Z"
_DUMPER = r"(?i)\b(?:od|xxd|hd|hexdump|format-hex)\b"
_API_URL = r"https?://[^/]++/(?:api/)?v\d.{0,600}"


def rules_for(call: ToolCall) -> dict[str, list[Rule]]:
    """Returns the rules that each field of the call needs, beyond those for any text."""
    subject, paths = clean(call.subject), [clean(path) for path in call.files]
    is_command, is_other = call.type is ObservationType.COMMAND, call.type is ObservationType.OTHER
    request = _request_of(call, subject, paths)
    of_files = _FILE_RULES[exposure(subject) if is_command else _exposure_of(call.type, paths)]

    contents: list[Rule] = [*of_files, partial(find_random_in_call, request=request)]
    if demand := _demand_of(call, subject, paths):
        contents.append(partial(_find_answers, demand=demand, request=request))
    shown_file = subject[4:] if subject.startswith("cat ") else "".join(paths[:1])
    if call.type is not ObservationType.SEARCH and regex(_PLAIN_FILE).search(shown_file[-80:]):
        contents.append(_find_under_heading)

    printed = regex(r"(?:sudo )?(?:cat|head|tail)\b[^|;&\n]*+").match(subject) if is_command else None
    contents += _rules_for_settings((printed[0].rstrip() if printed else shown_file)[-80:])

    in_subject: list[Rule] = [find_written_contents, find_in_command] if is_command else []
    in_arguments = list(of_files) if is_other or call.type is ObservationType.FILE_EDIT else []
    in_output: list[Rule] = [find_in_output] if is_command or is_other else []
    if is_other:
        from .by_command.storing import find_given_to_tool

        in_arguments.append(partial(find_given_to_tool, tool=call.name))
    if call.type is ObservationType.SUBAGENT or call.common == "AskUserQuestion":
        in_arguments.append(find_in_words)
        in_output.append(find_in_words)
    return {
        "subject": [*in_subject, find_random_in_call],
        "purpose": [find_random_in_call],
        "arguments": [*in_arguments, find_random_in_call],
        "before": contents,
        "after": contents,
        "output": [*contents, *in_output],
    }


@lru_cache(maxsize=1024)
def _rules_for_settings(path: str) -> tuple[Rule, ...]:
    of_accounts = regex(_ACCOUNTS_FILE).search(path) is not None
    if not (of_accounts or regex(_SETTINGS_FILE).search(path)):
        return ()
    from .by_name.directives import find_in_settings

    return (partial(find_in_settings, of_accounts=of_accounts),)


def _request_of(call: ToolCall, subject: str, paths: list[str]) -> str:
    """Returns the words that say what the call asked for."""
    if call.type in (ObservationType.COMMAND, ObservationType.WEB):
        return subject
    if call.type is ObservationType.OTHER:
        return " ".join([call.name, subject, *paths])
    return " ".join(path.rpartition("/")[2] for path in paths)


def _demand_of(call: ToolCall, subject: str, paths: list[str]) -> Demand:
    if call.type is ObservationType.WEB:
        url = regex(_API_URL).match(subject)
        return min(demand_of_words(["get", url[0]]), Demand.LIKELY) if url else Demand.NONE
    if call.type not in (ObservationType.COMMAND, ObservationType.OTHER):
        return Demand.LIKELY if any(map(may_hold_secrets, paths)) else Demand.NONE
    arguments = clean(call.arguments)
    if not may_demand(f"{call.name} {subject} {arguments[:4000]}"):
        return Demand.NONE
    from .by_command.demands import (  # on first use, like the rules in context.py
        demand_of_command,
        demand_of_tool,
    )

    if call.type is ObservationType.COMMAND:
        return demand_of_command(subject)
    return demand_of_tool(call.name, arguments)


def _exposure_of(kind: ObservationType, paths: list[str]) -> Exposure:
    secret = [says_it_is_secret(path, may_be_folder=kind is ObservationType.SEARCH) for path in paths]
    if not any(secret):
        return Exposure.NONE
    return Exposure.WHOLE if all(secret) else Exposure.MIXED


def _find_answers(text: Text, demand: Demand, request: str, start: int = 0) -> Iterator[Span]:
    from .by_command.answers import find_answers
    from .syntax.dumps import dumps_in

    yield from find_answers(text.raw, start, len(text.raw), demand, request)
    if demand >= Demand.LIKELY and regex(_DUMPER).search(request):
        yield from (Span(first, last, "secret") for first, last, _ in dumps_in(text.raw))


def _find_under_heading(text: Text) -> Iterator[Span]:
    if heading := regex(_HEADING).match(text.raw):
        yield from _find_answers(text, Demand.LIKELY, heading[0], heading.end())
