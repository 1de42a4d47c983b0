"""Making a write once, however often it is delivered or repeated."""

from collections.abc import Callable
from typing import Any

from ..model import identity
from ..model.errors import AfterwordError
from ..model.records import Record
from ..protocol.messages import Done, Write
from ..store.identities import claim, sightings_of
from ..store.projects import GENERAL_ID
from ..store.records import get_record
from .context import RequestContext


def only_once(context: RequestContext, request: Write[Any], handler: Callable[[Any, Any], object]) -> object:
    """Runs the handler, unless a write with this envelope's key was made before.

    The first reply is not kept, since it may quote what is purged later. A repeat gets the record anew.
    """
    key = identity.digest("write", context.key)
    if not (made := sightings_of(context.db, key)):
        result = handler(context, request)
        claim(context.db, key, GENERAL_ID, result.id if isinstance(result, Record) else context.new_id)
        return result
    if request.reply_type() is Record:
        return get_record(context.db, made[0].record)
    if request.reply_type() is Done:
        return Done()
    raise AfterwordError(
        "The first attempt at this write was made after all, so there is nothing left to do."
    )
