"""The stages of the pipeline, each of which is a process or a pool of them."""

from enum import StrEnum


class Stage(StrEnum):
    INTAKE = "intake"
    SCRUB = "scrub"
    DEDUP = "dedup"
    EMBED = "embed"
    INDEX = "index"
    CONSOLIDATE = "consolidate"
    QUERY = "query"
