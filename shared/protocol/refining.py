"""Requests by which a client puts turns and episodes to the user's own model, and stores its answers."""

from dataclasses import field
from typing import Annotated

from pydantic import Field

from .fields import Count, Id, Words
from .messages import Message, Read, Write

READ_AT_ONCE = 25

Some = Annotated[list[Id], Field(max_length=READ_AT_ONCE)]


class Unrefined(Message):
    """The ids of what waits in one project, oldest first."""

    project: str
    turns: list[str]
    episodes: list[str]
    unlearned: int  # sessions that consolidation has yet to read, and which may add to both


class ListUnrefined(Read[list[Unrefined]]):
    """Lists what of the caller's own waits for the model: in its project, or with none in each."""


class Excerpt(Message):
    """What the model is shown of a turn, an episode or a rule."""

    id: str
    content: dict[str, str | list[str]]
    basis: list[int]  # the `seq` of each record that it quotes


class Excerpts(Message):
    subjects: list[Excerpt]
    rules: list[Excerpt]


class ShowUnrefined(Read[Excerpts]):
    """Gives those of these turns or episodes that still wait, and are of the caller's project."""

    ids: Some
    with_rules: bool  # whether the rules nearest to the turns come too


class GivenWording(Message):
    text: Words
    updates: Id | None = None


class Refinement(Message):
    """The model's answer on one subject: a turn's lasting statements, if any, or an episode's one summary."""

    id: Id
    wordings: list[GivenWording] = field(default_factory=list)
    basis: list[Count]  # if one of these was edited or forgotten meanwhile, the answer is dropped


class Refine(Write[dict[str, int]]):
    """Stores the model's answers on what still waits. The reply counts what became of them."""

    answers: list[Refinement]

    is_idempotent = True
