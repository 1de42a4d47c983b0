"""The types of an entry's fields. Validated with a Scrubber as the context, each also scrubs its value."""

import json
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, ValidationInfo

from ..model import limits
from ..model.location import named
from ..scrub import Scrubber

_LAST_SECOND = 253_370_000_000  # the year 9999 is the last that Python can show


class Model(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False, coerce_numbers_to_str=True)


def fault_in(error: ValidationError) -> str:
    """Without the value, which is not scrubbed."""
    first = error.errors(include_input=False)[0]
    place, message = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
    return f"`{place}`: {message}" if place else message


def _scrubbed_by(rule: Callable[[Scrubber, Any], Any]) -> AfterValidator:
    def scrub(value: Any, info: ValidationInfo) -> Any:
        return rule(info.context, value) if info.context and value else value

    return AfterValidator(scrub)


def _storable(value: dict[str, Any]) -> dict[str, Any]:
    # Scrubbing can lengthen what was within the limit when it was saved.
    if len(json.dumps(value, allow_nan=False)) > 4 * limits.METADATA_BYTES:
        raise ValueError("it is too large")
    return value


def _trigger(value: str) -> str:
    if not value.partition(":")[2].strip():
        raise ValueError("a trigger is written as bash:deploy or path:migrations/")
    return value


Text = Annotated[str, _scrubbed_by(Scrubber.text)]
Name = Annotated[str, _scrubbed_by(Scrubber.identifier)]
ProjectName = Annotated[Name, AfterValidator(lambda name: named(name[: limits.NAME_CHARS]).name)]
Trigger = Annotated[Text, AfterValidator(_trigger)]
Object = Annotated[dict[str, Any], AfterValidator(_storable), _scrubbed_by(Scrubber.value)]
Place = Annotated[dict[str, Any], _scrubbed_by(Scrubber.identifier)]  # a Location
# These two are too narrow to hold a secret, and a user's own pattern must not break them.
Id = Annotated[str, Field(pattern=r"^[a-z0-9]{1,16}$")]
Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
Time = Annotated[float, Field(ge=0, le=_LAST_SECOND)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
