"""What a fix is found by. An entry with none of these beginnings is the signature of its very error."""

from dataclasses import dataclass

KIND = "kind: "  # an error's code and message, with blanks for the names
RULE = "lint rule "
PLACE = "in: "  # a program or a file; a fix that has places is offered only in one of them
ANYWHERE = "anywhere:"  # the fix is about the machine or a tool, so it holds in other projects


@dataclass(frozen=True)
class Symptoms:
    """What a failure is looked up by."""

    signatures: list[str]  # the most specific first
    places: list[str] | None = None  # its programs and files, if they are known


def is_exact(signature: str) -> bool:
    return not signature.startswith((KIND, RULE, PLACE, ANYWHERE))
