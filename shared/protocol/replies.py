"""A reply on its way: the result of a request, or the error that it met."""

from typing import Any

from ..model.errors import AfterwordError, InvalidInput, NotFound, StoreDamaged, Unavailable
from .messages import Request, Result, as_json, validated

WireReply = dict[str, Any]

_ERRORS = {error.__name__: error for error in (InvalidInput, NotFound, StoreDamaged, Unavailable)}


def success(request: Request[object], result: object) -> WireReply:
    return {"reply": as_json(result, request.reply_type())}


def failure(error: AfterwordError) -> WireReply:
    return {"error": type(error).__name__, "message": str(error)}


def raise_if_failure(reply: WireReply) -> None:
    if "error" in reply:
        raise _ERRORS.get(reply["error"], AfterwordError)(reply["message"])


def result_in(reply: WireReply, request: Request[Result]) -> Result:
    raise_if_failure(reply)
    result: Result = validated(request.reply_type(), reply["reply"])
    return result
