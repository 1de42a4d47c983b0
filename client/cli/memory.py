"""The commands that ask and change the memory."""

import json
from contextlib import closing
from typing import Annotated, Any

import typer

from ...shared.errors import InvalidInput
from ...shared.records import Hit, Record
from ..client import Client, clean_id, current_location
from ..connection import Connection
from .output import AsJson, ProjectOption, complain, console, print_json, say, table
from .render import print_hits, print_record

Id = Annotated[str, typer.Argument(metavar="ID", show_default=False)]
Words = Annotated[str, typer.Argument(metavar="TEXT", show_default=False)]
Metadata = Annotated[
    list[str] | None,
    typer.Option(
        "--metadata", "--meta", help="KEY=VALUE, or a JSON object. May be repeated.", metavar="DATA"
    ),
]


def search(
    query: Annotated[str, typer.Argument(metavar="QUERY", show_default=False)],
    project: ProjectOption = None,
    limit: Annotated[int, typer.Option(help="How many hits at most.")] = 10,
    by: Annotated[str, typer.Option(help="record, or session for one hit from each.")] = "record",
    mode: Annotated[str, typer.Option(help="hybrid, keyword or vector.")] = "hybrid",
    as_json: AsJson = False,
) -> None:
    """Search a project's memories and past sessions."""
    with Client(project) as memory:
        hits = memory.search(query, limit, by=by, mode=mode)
    _report(hits, query, project, as_json, "Nothing found")


def list_records(
    project: ProjectOption = None,
    limit: Annotated[int | None, typer.Option(help="How many at most.")] = None,
    kind: Annotated[str, typer.Option(help="memory, or observation for what was captured.")] = "memory",
    as_json: AsJson = False,
) -> None:
    """List a project's current memories, newest first."""
    with Client(project) as memory:
        hits = memory.list(limit, kind=kind)
    _report(hits, "", project, as_json, f"No {kind} yet")


def remember(
    text: Words,
    project: ProjectOption = None,
    scope: Annotated[
        str, typer.Option(help="project, or general to be seen from every project.")
    ] = "project",
    metadata: Metadata = None,
    as_json: AsJson = False,
) -> None:
    """Save a memory."""
    with Client(project) as memory:
        record = memory.remember(text, scope=scope, metadata=_parsed(metadata))
    print_json(record.to_dict()) if as_json else say(f"Remembered in {record.project} as {record.id}.")


def show(id: Id, as_json: AsJson = False) -> None:
    """Show a record in full, with its earlier versions."""
    with closing(Connection()) as connection:
        reply = connection.ask("show", id=clean_id(id))
    if as_json:
        print_json(reply["record"] | {"versions": reply["versions"]})
    else:
        print_record(Record.from_dict(reply["record"]), reply["versions"])


def edit(id: Id, text: Words, metadata: Metadata = None, as_json: AsJson = False) -> None:
    """Replace a record's text. The old text is kept as a version."""
    with Client() as memory:
        record = memory.edit(id, text, metadata=_parsed(metadata))
    print_json(record.to_dict()) if as_json else say(f"Edited {record.id}.")


def forget(id: Id, as_json: AsJson = False) -> None:
    """Remove a record for good. Importing its source again does not bring it back."""
    with Client() as memory:
        memory.forget(id)
    print_json({"forgotten": clean_id(id)}) if as_json else say(f"Forgot {clean_id(id)}.")


def projects(as_json: AsJson = False) -> None:
    """List the projects that hold records."""
    with closing(Connection()) as connection:
        found = connection.ask("projects")["projects"]
    if as_json:
        return print_json(found)
    rows = table("project", "sessions", "records", numeric=("sessions", "records"))
    for each in found:
        rows.add_row(each["name"], f"{each['sessions']:,}", f"{each['records']:,}")
    return console().print(rows)


def _report(hits: list[Hit], query: str, project: str | None, as_json: bool, nothing: str) -> None:
    if as_json:
        print_json([hit.to_dict() for hit in hits])
    elif hits:
        print_hits(hits, query)
    else:
        complain(f"{nothing} in {current_location(project).name}. `afterword projects` lists the projects.")


def _parsed(options: list[str] | None) -> dict[str, Any] | None:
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
