"""Reading config.toml. Standard library only: a spooling hook needs the user's scrub patterns."""

import json
import os
import tomllib
from typing import Any

from ..shared.model.errors import InvalidInput
from .home import Home


def read_settings_file(home: Home) -> dict[str, Any]:
    try:
        values = tomllib.loads(home.settings_file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise InvalidInput(f"{home.settings_file} cannot be read as UTF-8 TOML: {error}") from None
    return {key.lower().replace("-", "_"): value for key, value in values.items()}


def scrub_patterns(home: Home) -> list[str]:
    """Returns the user's patterns from the file and the environment. Neither hides the other's."""
    in_file = read_settings_file(home).get("scrub_patterns", [])
    try:
        in_environment = json.loads(os.environ.get("AFTERWORD_SCRUB_PATTERNS") or "[]")
    except ValueError:
        in_environment = None
    for patterns in (in_file, in_environment):
        if not isinstance(patterns, list) or not all(isinstance(pattern, str) for pattern in patterns):
            raise InvalidInput('scrub_patterns must be a list of regular expressions, as ["ACME-[0-9]+"].')
    return [*in_file, *in_environment]
