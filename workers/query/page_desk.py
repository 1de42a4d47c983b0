"""The query worker's side of the web UI."""

from collections.abc import Callable
from typing import Any

from ...shared.model.location import Location
from ...shared.search.indexes import Indexes
from ...shared.store import projects
from ...shared.views import browsing
from ...shared.views.neighbourhood import neighbourhood
from ..base.runtime import Runtime
from .client_desk import visible_to

Fields = dict[str, Any]


def page_operations(runtime: Runtime, indexes: Indexes) -> dict[str, Callable[[Fields], Fields]]:
    db, settings = runtime.db, runtime.settings

    def project_names(fields: Fields) -> Fields:
        here = projects.find_project(db, Location.from_wire(fields["location"]))
        return {"names": browsing.project_names(db), "here": here and here.name}

    def graph(fields: Fields) -> Fields:
        indexes.refresh()
        if not indexes.keywords:
            return {"records": []}
        return neighbourhood(db, indexes.keywords, seen(fields), runtime.scrubber.text(fields["focus"]))

    def seen(fields: Fields) -> list[int]:
        return visible_to(db, fields)

    return {
        "project_names": project_names,
        "graph": graph,
        "overview": lambda fields: browsing.overview(db, seen(fields)),
        "memories": lambda fields: browsing.memories(db, seen(fields), fields, settings),
        "life": lambda fields: browsing.life_of(db, fields["id"], settings),
        "sessions": lambda fields: browsing.sessions(db, seen(fields)[-1], fields["page"]),
        "session": lambda fields: browsing.session(
            db, seen(fields), fields["name"], fields["at"], fields["page"]
        ),
        "sections": lambda fields: {"sections": browsing.sections(db, fields["path"])},
        "redactions": lambda fields: {"redactions": browsing.redactions(db, seen(fields))},
        "changes": lambda fields: browsing.changes(db, seen(fields), fields["page"]),
    }
