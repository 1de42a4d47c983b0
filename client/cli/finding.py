"""The commands that list and show records."""

from typing import Annotated, Any

from typer import Option

from ...shared.model.errors import InvalidInput
from ...shared.model.events import ObservationType
from ...shared.model.records import Hit, Kind, State
from ...shared.protocol.search import TYPES, Show, normalised_kinds
from ...shared.protocol.story import ShownRecord
from ..client import client_on
from ..connection import connect_directly, current_location, project_in_words
from .options import AsJson, Limit, ProjectOption, offering
from .output import print_json
from .render import PROJECTS_HINT, note_if_all_general, print_found, print_record
from .several import Ids, for_each


def timeline(
    id: Ids, limit: Annotated[int, Option(help="How many on each side.")] = 5, as_json: AsJson = False
) -> None:
    """Show what happened just before and after each of these records."""

    def tell(record_id: str, hits: list[Hit]) -> None:
        print_found(hits, f"Nothing happened around {record_id}.", marked=record_id)

    with client_on(connect_directly()) as memory:
        for_each(memory, id, lambda each: memory.timeline(each, limit), tell, as_json=as_json, spaced=True)


def related(id: Ids, limit: Limit = 10, as_json: AsJson = False) -> None:
    """Show records about the same files, symbols, commands or errors, and a failure's fix."""

    def tell(record_id: str, hits: list[Hit]) -> None:
        print_found(hits, f"Nothing is linked to {record_id}.")

    with client_on(connect_directly()) as memory:
        for_each(memory, id, lambda each: memory.related(each, limit), tell, as_json=as_json, spaced=True)


def list_records(
    project: ProjectOption = None,
    limit: Annotated[int | None, Option(help="How many at most.")] = None,
    types: Annotated[
        list[str] | None,
        Option(
            "--type",
            metavar="TYPE",
            help="rule, decision, fix, prompt... May be repeated.",
            autocompletion=offering(TYPES),
        ),
    ] = None,
    kind: Annotated[
        str | None,
        Option(
            help="memory, episode, observation or document. Default: memory, or that of `--type`.",
            autocompletion=offering(Kind),
        ),
    ] = None,
    state: Annotated[
        str, Option(help="current, archived, superseded or candidate.", autocompletion=offering(State))
    ] = "current",
    as_json: AsJson = False,
) -> None:
    """List a project's current memories, newest first."""
    types = normalised_kinds(types)
    with client_on(connect_directly(current_location(project))) as memory:
        hits = memory.list(limit, kind=(kind := kind or _kind_of(types)), state=state, type=types)
    if as_json:
        return print_json(hits)
    wanted = " or ".join(types).replace("_", " ") or kind
    print_found(hits, f"No {state} {wanted} in {project_in_words(project)}. {PROJECTS_HINT}")
    return note_if_all_general(hits, project)


def show(id: Ids, as_json: AsJson = False) -> None:
    """Show records in full: where each came from and what happened to it."""
    with connect_directly() as connection:
        for_each(
            client_on(connection),
            id,
            lambda each: connection.send(Show(id=each)),
            lambda _, shown: print_record(shown),
            as_json=as_json,
            spaced=True,
            plain=_with_its_story,
        )


def _kind_of(types: list[str]) -> Kind:
    are_observed = {each in tuple(ObservationType) for each in types if each in TYPES}
    if len(are_observed) > 1:
        raise InvalidInput("Types of memories and of observations cannot be listed together. Name one sort.")
    return Kind.OBSERVATION if any(are_observed) else Kind.MEMORY


def _with_its_story(shown: ShownRecord) -> dict[str, Any]:
    vitality = vars(shown.vitality) if shown.vitality else {}
    derived = {"derived_triggers": shown.derived_triggers}
    return (
        shown.record.to_dict() | shown.background.background_dict() | vars(shown.story) | vitality | derived
    )
