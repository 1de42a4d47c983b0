"""Who may see and who may change a record."""

from collections.abc import Iterable

from ..model.errors import InvalidInput, NotFound
from ..model.records import Kind, unknown_id
from ..protocol.fields import NamedRecords
from ..protocol.messages import Request, validated
from ..store.columns import StoredRecord
from ..store.database import Database
from ..store.records import find_stored, get_record
from .context import RequestContext


def check_permissions(context: RequestContext, request: Request[object]) -> None:
    """Refuses a request that names a record which its caller may not see or, to change it, may not change."""
    named = NamedRecords()
    validated(type(request), request, named)
    refuse_if_anothers(context.db, named.seen, context.caller.author)
    for record_id in named.changed:
        if record := find_stored(context.db, record_id):  # what is gone can still be purged
            check_may_change(context, record)


def refuse_if_anothers(db: Database, ids: Iterable[str], author: str | None) -> None:
    """Refuses an id of someone else's personal memory, just as if no record had it."""
    for record_id in ids:
        if (record := find_stored(db, record_id)) and record.owner not in (None, author):
            raise NotFound(unknown_id(record_id))


def check_may_change(context: RequestContext, record: StoredRecord) -> None:
    """Raises the reason why the caller may not change the record, if there is one.

    A document follows its file. An agent changes only what its project sees, and never a guard or a pin.
    """
    if record.kind is Kind.DOCUMENT:
        file = get_record(context.db, record.id).ref
        raise InvalidInput(
            f"{record.id} is a section of {file}, in Afterword's home folder (`afterword status` "
            "names it). Change or delete that file; the store follows it."
        )
    if not context.caller.is_agent:
        return
    if record.project not in context.scopes:
        raise InvalidInput(
            f"{record.id} belongs to another project, so only the user can change it from here, "
            "with `afterword edit` or `forget`."
        )
    if record.guard or record.pinned:
        raise InvalidInput(
            f"The user has {'made a guard of' if record.guard else 'pinned'} {record.id}, so only they can "
            "change it or what it came from, with `afterword edit`, `trigger` or `forget`."
        )
