"""The arguments and options that several commands take."""

import json
from collections.abc import Callable, Iterable
from typing import Annotated, Any

from typer import Option

from ...shared.model.errors import InvalidInput

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
ProjectOption = Annotated[
    str | None, Option("--project", help="The project's name. Default: the current folder's project.")
]
AllProjects = Annotated[bool, Option("--all-projects", help="Look in every project.")]
Limit = Annotated[int, Option(help="How many hits at most.")]
Since = Annotated[str | None, Option(help="A date or time, 7d, yesterday, 'last week'.")]
Until = Annotated[str | None, Option(help="The same; a day or period is included.")]
DryRun = Annotated[bool, Option("--dry-run", help="Report, but change nothing.")]
OnlyProject = Annotated[str | None, Option(help="Only this project. Default: all.")]


def offering(choices: Iterable[str]) -> Callable[[], list[str]]:
    """Returns the `autocompletion` of an option whose value is one of these words."""
    return lambda: list(map(str, choices))


def parsed_metadata(options: list[str] | None) -> dict[str, Any] | None:
    """Returns the mapping that options of the form KEY=VALUE, or JSON objects, spell."""
    if not options:
        return None
    metadata: dict[str, Any] = {}
    for option in options:
        key, equals, value = option.partition("=")
        try:
            if option.lstrip().startswith("{"):
                metadata |= json.loads(option)
            elif equals and key.strip():
                metadata[key.strip()] = value
            else:
                raise ValueError("there is no KEY=")
        except ValueError as error:
            raise InvalidInput(f"Metadata is KEY=VALUE or a JSON object: {error}.") from None
    return metadata
