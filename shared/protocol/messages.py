"""What every request and reply is made of, and how each is checked, scrubbed and written as JSON."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from typing import Any, ClassVar, Generic, TypeVar, dataclass_transform, get_args

from pydantic import ConfigDict, TypeAdapter, ValidationError

from ..model.errors import InvalidInput
from .fields import fault_in

Result = TypeVar("Result", covariant=True)
Value = TypeVar("Value")


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
class Message:
    """A request, a reply or a part of one. Every subclass is a frozen, keyword-only dataclass."""

    __pydantic_config__ = ConfigDict(revalidate_instances="always")

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclass(frozen=True, kw_only=True)(cls)


class IfPrivate(Enum):
    """What a team's member does with a request that is made in a project which the team does not have."""

    REFUSE = auto()
    HIDE = auto()  # it is sent as if it were made in no project
    SHARE = auto()  # it is the user's way to give the team that project


class Request(Message, Generic[Result]):
    """One operation. The type argument is what it is answered with."""

    if_private: ClassVar[IfPrivate] = IfPrivate.REFUSE

    @classmethod
    def reply_type(cls) -> Any:
        return get_args(cls.__orig_bases__[0])[0]  # type: ignore[attr-defined]


class Read(Request[Result]):
    """A question, which the query worker answers."""

    follows_hooks: ClassVar[bool] = False  # whether it must be answered after the hooks that preceded it


class Write(Request[Result]):
    """A change. It passes the scrub pool, is made by the dedup pool, and is confirmed once it is indexed."""

    @property
    def is_idempotent(self) -> bool:
        """Tells whether making it twice does no harm. If not, its envelope's key keeps it from that."""
        return False

    @property
    def is_long(self) -> bool:
        """Tells whether it is waited for as long as the stack is at work, whatever the timeout."""
        return False


class Done(Message):
    """The reply to a request that has nothing to report."""


def validated(kind: type[Value], value: object, context: object = None) -> Value:
    """Returns a message from its JSON values, or a copy of one. `fields.py` says what a context does."""
    try:
        result: Value = _adapter(kind).validate_python(value, context=context)  # type: ignore[arg-type]
    except ValidationError as error:
        cause = error.errors(include_input=False)[0].get("ctx", {}).get("error")
        raise InvalidInput(str(cause) if isinstance(cause, InvalidInput) else fault_in(error)) from None
    return result


def as_json(value: object, kind: Any = None) -> Any:
    """Returns a message as JSON values."""
    kind = kind or type(value)
    return _adapter(kind).dump_python(value, mode="json")


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
