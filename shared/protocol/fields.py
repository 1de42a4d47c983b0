"""The types of the fields of requests and of an export's entries.

A field's type decides three things, each when it is validated with one kind of context:

- with `AS_GIVEN`, how a user's input is checked and tidied before it is sent;
- with a `Scrubber`, how its value is scrubbed;
- with `NamedRecords`, which records the caller must be allowed to see or to change.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
)

from ..model import limits
from ..model.errors import InvalidInput
from ..model.location import Location, named
from ..model.triggers import checked_triggers
from ..scrub import Scrubber

AS_GIVEN = object()
LAST_SECOND = 253_370_000_000  # the year 9999 is the last that Python can show


@dataclass(frozen=True)
class NamedRecords:
    """The ids that a request names."""

    seen: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)


class Model(BaseModel):
    """The base of an export's entries, and of the shared file's lines."""

    model_config = ConfigDict(defer_build=True, allow_inf_nan=False, coerce_numbers_to_str=True)


def fault_in(error: ValidationError) -> str:
    """Returns what is wrong and where, but not the value, which is not scrubbed."""
    first = error.errors(include_input=False)[0]
    place, message = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
    return f"`{place}`: {message}" if place else message


def checked_by(check: Callable[[Any], Any]) -> BeforeValidator:
    """Checks a user's input. That is done only before it is sent, since scrubbing changes its length."""
    return BeforeValidator(lambda value, info: check(value) if info.context is AS_GIVEN else value)


def one_of(choices: Iterable[str], name: str | None = None) -> BeforeValidator:
    """Allows only these words, which therefore need no scrubbing."""
    allowed = tuple(choices)

    def check(value: Any, info: ValidationInfo) -> Any:
        if value not in allowed:
            raise InvalidInput(f"`{name or info.field_name}` is one of: {', '.join(allowed)}.")
        return value

    return BeforeValidator(check)


def identifiers(build: Callable[[dict[str, Any]], object]) -> AfterValidator:
    """Scrubs a dataclass of the model, all of whose fields are identifiers or paths."""
    return _scrubbed_by(lambda scrubber, value: build(scrubber.identifier(vars(value))))


def clean_id(id: str) -> str:
    """Returns an id as it is stored, however it was typed."""
    if not isinstance(id, str) or not id.isprintable() or len(id) > limits.NAME_CHARS:
        raise InvalidInput("An id is a short word such as the `id` of a hit.")
    return id.strip().lower()


def _scrubbed_by(rule: Callable[[Scrubber, Any], Any]) -> AfterValidator:
    def scrub(value: Any, info: ValidationInfo) -> Any:
        return rule(info.context, value) if isinstance(info.context, Scrubber) and value else value

    return AfterValidator(scrub)


def _noted_in(chosen: Callable[[NamedRecords], list[str]]) -> AfterValidator:
    def note(record_id: str, info: ValidationInfo) -> str:
        if isinstance(info.context, NamedRecords):
            chosen(info.context).append(record_id.lower())
        return record_id

    return AfterValidator(note)


def _checked_text(text: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InvalidInput("The text is empty.")
    if len(text) > limits.TEXT_CHARS:
        raise InvalidInput(f"The text has {len(text):,} characters; the limit is {limits.TEXT_CHARS:,}.")
    return text


def _checked_query(query: str) -> str:
    if not isinstance(query, str) or len(query) > limits.TEXT_CHARS:
        raise InvalidInput(f"A query is text of at most {limits.TEXT_CHARS:,} characters.")
    return query


def _checked_line(value: Any, info: ValidationInfo) -> Any:
    if info.context is AS_GIVEN and not (isinstance(value, str) and value.isprintable() and value.strip()):
        raise InvalidInput(f"`{info.field_name}` is a line of text.")
    return value


def _checked_limit(limit: int) -> int:
    if not isinstance(limit, int) or not 1 <= limit <= limits.RESULTS:
        raise InvalidInput(f"`limit` is a whole number from 1 to {limits.RESULTS:,}.")
    return limit


def _checked_metadata(metadata: Mapping[str, Any]) -> Any:
    try:
        encoded = json.dumps({**metadata}, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInput(f"Metadata must be a mapping of JSON values: {error}.") from None
    if len(encoded) > limits.METADATA_BYTES or limits.is_deeper(metadata, limits.METADATA_DEPTH):
        raise InvalidInput(
            f"Metadata is limited to {limits.METADATA_BYTES:,} bytes and {limits.METADATA_DEPTH} levels."
        )
    return json.loads(encoded)


def _storable(value: dict[str, Any]) -> dict[str, Any]:
    # Scrubbing can lengthen what was within the limit when it was saved.
    if len(json.dumps(value, allow_nan=False)) > 4 * limits.METADATA_BYTES:
        raise ValueError("it is too large")
    return value


Text = Annotated[str, _scrubbed_by(Scrubber.text)]
Query = Annotated[Text, checked_by(_checked_query)]
# What a person or an agent wrote, in which a random string is a secret unless the words explain it.
Words = Annotated[str, _scrubbed_by(Scrubber.message), checked_by(_checked_text)]
WordsOrEmpty = Annotated[
    str,
    _scrubbed_by(Scrubber.message),
    checked_by(lambda text: "" if isinstance(text, str) and not text.strip() else _checked_text(text)),
]
# An identifier or a path, which loses only what is certainly a token, so that it stays usable.
Name = Annotated[str, _scrubbed_by(Scrubber.identifier)]
GivenName = Annotated[Name, BeforeValidator(_checked_line)]
GivenPath = Annotated[Text, BeforeValidator(_checked_line)]
FilePath = Annotated[str, _scrubbed_by(Scrubber.path)]
ProjectName = Annotated[Name, AfterValidator(lambda name: named(name[: limits.NAME_CHARS]).name)]
GivenProject = Annotated[ProjectName, checked_by(lambda name: named(name).name)]
Place = Annotated[Location, identifiers(Location.from_wire)]

NameOrId = Annotated[Name, _noted_in(lambda named: named.seen)]
TextOrId = Annotated[Query, _noted_in(lambda named: named.seen)]
RecordId = Annotated[NameOrId, checked_by(clean_id)]  # of a record that the caller must be able to see
ChangedId = Annotated[RecordId, _noted_in(lambda named: named.changed)]  # and also to change

Triggers = Annotated[list[Text], checked_by(checked_triggers)]
Object = Annotated[dict[str, Any], AfterValidator(_storable), _scrubbed_by(Scrubber.value)]
Values = Annotated[Mapping[str, Any], _scrubbed_by(Scrubber.value)]
Metadata = Annotated[Values, checked_by(_checked_metadata)]

# These are too narrow to hold a secret, and a user's own pattern must not break them.
Id = Annotated[str, Field(pattern=r"^[a-z0-9]{1,16}$")]
Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{40}([0-9a-f]{24})?$")]  # of a commit
Share = Annotated[float, Field(ge=0, le=1)]
Time = Annotated[float, Field(ge=0, le=LAST_SECOND)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Limit = Annotated[int, checked_by(_checked_limit)]
