"""Every tunable, with its unit. `AFTERWORD_*` variables override config.toml."""

import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import platformdirs
from pydantic import (
    AfterValidator,
    AnyHttpUrl,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    StringConstraints,
    ValidationError,
)
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from ..shared.model.errors import InvalidInput
from .home import Home
from .settings_file import read_settings_file, scrub_patterns

ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

PoolSize = Annotated[int, Field(ge=1, le=64)]
LogLevel = Annotated[
    Literal["debug", "info", "warning", "error"], BeforeValidator(lambda name: str(name).lower())
]
Share = Annotated[float, Field(ge=0, le=1)]
Budget = Annotated[int, Field(ge=300, le=9_000)]  # agents cut a hook's text at about 10,000
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Author = Annotated[
    str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=100, pattern=r"^[^\p{C}]+$")
]


def _usable_url(url: SecretStr) -> SecretStr:
    """Checks a Redis URL, with a message of our own, since the library's may quote the password."""
    import redis  # here, since it is slow to import, and only a team has a URL

    with suppress(ValueError, TypeError, redis.RedisError):
        address = url.get_secret_value().strip()
        redis.ConnectionPool.from_url(address).make_connection()
        parts = urlsplit(address)
        if (parts.scheme == "unix" or parts.hostname) and "@" not in parts.path + parts.fragment:
            return SecretStr(address)
    raise ValueError(
        "it must be like rediss://:PASSWORD@HOST:PORT/0?ssl_ca_certs=FILE, "
        "with any of / ? # @ in the password percent-encoded"
    )


RedisUrl = Annotated[SecretStr, AfterValidator(_usable_url)]
CommandWords = Annotated[
    list[Annotated[str, StringConstraints(pattern=r"^[^\x00]*$")]],
    BeforeValidator(lambda given: shlex.split(given) if isinstance(given, str) else given),
]

# An agent passes on the variables that a project's files set, so no variable may choose these.
ONLY_IN_FILE = ("refine_command", "refine_on_schedule")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="AFTERWORD_", env_ignore_empty=True, extra="forbid", frozen=True
    )

    model: str = Field(ENGLISH_MODEL, description="A sentence-transformers model's name or folder.")
    query_prompt: str | None = Field(None, description="Text put before a query. Default: the model's own.")
    document_prompt: str | None = Field(
        None, description="Text put before each stored chunk. Default: the model's own."
    )
    device: str = Field(
        "auto", description="Where the embed pool runs: `auto` (CUDA if present), `cpu`, `cuda` or `mps`."
    )
    embedding_url: AnyHttpUrl | None = Field(
        None, description="An OpenAI-compatible base URL. If set, `model` is run there and not locally."
    )
    embedding_api_key: SecretStr | None = Field(None, description="That endpoint's key.")
    embedding_batch: PositiveInt = Field(64, description="Texts in one request to that endpoint.")
    embedding_timeout: PositiveFloat = Field(30, description="Seconds that one such request may take.")
    rerank_model: str | None = Field(
        None, description="A cross-encoder that reads the best hits of each search."
    )
    cache_dir: Folder = Field(
        default_factory=lambda: platformdirs.user_cache_path("afterword"),
        description="Where compiled models are kept. Default: the user's cache folder.",
    )

    scrub_workers: PoolSize = Field(1, description="Processes in the scrub pool.")
    dedup_workers: PoolSize = Field(1, description="Processes in the dedup pool.")
    embed_workers: PoolSize = Field(1, description="Processes in the embed pool.")
    embed_threads: PositiveInt = Field(
        default_factory=lambda: min(4, os.cpu_count() or 1),
        description="Threads in each embed process. Default: one for each core, at most 4.",
    )
    idle_seconds: int = Field(
        120, ge=1, description="Seconds without work until a pool sleeps. It wakes with its next job."
    )
    redis_server: str | None = Field(None, description="The `redis-server` program. Default: found.")
    redis_url: RedisUrl | None = Field(
        None, description="A Redis to share with other machines, as `rediss://:PASSWORD@HOST:PORT`."
    )
    author: Author | None = Field(
        None, description="Your name in a team's store. Default: git's `user.email` when you first joined."
    )

    scrub_patterns: list[str] = Field([], description="Regular expressions for the user's own secrets.")

    capture_commits: bool = Field(True, description="Whether a session brings in its checkout's commits.")
    commit_limit: PositiveInt = Field(
        25_000, description="The most commits that are read of a history, newest first."
    )

    judge: Literal["trained", "prototypes"] = Field(
        "trained", description="`trained`, or the baseline `prototypes`."
    )
    judge_strictness: Literal["strict", "balanced", "loose"] = Field(
        "balanced", description="`strict`, `balanced` or `loose`."
    )
    judge_weights: Path | None = Field(None, description="A file with your own fit of the detector.")
    judge_memorable: list[str] = Field([], description="Your own prototypes of what is worth keeping.")
    judge_throwaway: list[str] = Field([], description="Your own prototypes of what is not.")
    judge_prototype_threshold: float | None = Field(None, description="The prototype judge's threshold.")
    judge_url: AnyHttpUrl | None = Field(
        None, description="An OpenAI-compatible base URL for borderline sentences, and for `refine`."
    )
    judge_model: str = Field("", description="The chat model to ask there.")
    judge_api_key: SecretStr | None = Field(None, description="That endpoint's key.")
    judge_timeout: PositiveFloat = Field(10, description="Seconds that it may take on borderline sentences.")
    restatement_similarity: Share = Field(
        0.85, description="The cosine from which a rewording is a restatement."
    )

    refine_command: CommandWords = Field(
        [], description="A program that `refine` asks in place of `judge_url`. Only from config.toml."
    )
    refine_on_schedule: bool = Field(
        False, description="Whether `refine` follows each scheduled run, unasked. Only from config.toml."
    )
    refine_timeout: float = Field(
        300, gt=0, le=86_400, description="Seconds that the model may take on one request of `refine`."
    )
    refine_request_chars: int = Field(
        12_000, ge=8_000, le=100_000, description="The most characters in one such request."
    )

    consolidate_minutes: PositiveFloat = Field(60, description="Minutes between scheduled runs.")
    consolidate_hang_seconds: PositiveFloat = Field(
        120, description="Seconds without progress after which learning from a session is cut off."
    )
    decay_factor: Share = Field(0.9, description="What strength is multiplied by, each `decay_days` unused.")
    decay_days: PositiveFloat = Field(30, description="Days.")
    strength_floor: Share = Field(0.1, description="The least strength.")
    retention_rate: NonNegativeFloat = Field(0.01, description="Retention's decay for each day unused.")
    reinforcement_weight: NonNegativeFloat = Field(0.3, description="What recent recalls add to retention.")
    salience_architecture: Share = Field(0.9, description="The salience of decisions.")
    salience_preference: Share = Field(0.85, description="The salience of preferences.")
    salience_pattern: Share = Field(0.8, description="The salience of rules.")
    salience_bug: Share = Field(0.7, description="The salience of lessons and fixes.")
    salience_workflow: Share = Field(0.6, description="The salience of workflows.")
    salience_fact: Share = Field(0.5, description="The salience of facts and configuration.")
    hot_from: Share = Field(0.7, description="The least retention of a hot memory.")
    warm_from: Share = Field(0.4, description="The least of a warm one.")
    cold_from: Share = Field(0.15, description="The least of a cold one. Below it, a memory is archived.")
    archive_after_days: PositiveFloat = Field(
        90, description="Days until an unimportant observation is archived."
    )
    size_budget_mb: PositiveFloat | None = Field(
        None, description="Millions of characters of observations kept searchable."
    )
    prune_archived: bool = Field(False, description="Whether archived records are deleted in the end.")
    prune_after_days: PositiveFloat = Field(365, description="Days in the archive until then.")

    inject_deadline_ms: int = Field(
        300, ge=1, le=1500, description="Milliseconds that a hook waits for what to inject."
    )
    inject_start: bool = Field(True, description="Whether a session or a subagent begins with the rules.")
    inject_prompt: bool = Field(True, description="Whether a prompt brings what bears on it.")
    inject_tool: bool = Field(True, description="Whether a tool call brings the memories that it triggers.")
    inject_failure: bool = Field(True, description="Whether an error brings its fix.")
    inject_guard: bool = Field(True, description="Whether guards stop calls.")
    inject_digest: bool = Field(False, description="Whether a session begins with all memories that fit.")
    inject_start_chars: Budget = Field(2_000, description="Characters at a start; a digest has 9,000.")
    inject_firing_chars: Budget = Field(1_500, description="Characters for one prompt, call or failure.")
    inject_session_chars: PositiveInt = Field(8_000, description="Characters for all those in one session.")
    inject_again_after_turns: PositiveInt | None = Field(
        None, description="Prompts until an item may be served again. Default: once in a context."
    )
    notices: bool = Field(
        True, description="Whether your agent's client shows you what was learned, replaced or expired."
    )
    ask_agent: bool = Field(True, description="Whether the agent is asked to save what may be meant to last.")
    rating_sweep: bool = Field(False, description="Whether the agent is asked to rate what it was served.")
    lesson_reminders: bool = Field(
        False, description="Whether the agent is reminded to record lessons at a commit or a compaction."
    )
    repair_on_start: bool = Field(True, description="Whether a session's start repairs what `setup` wrote.")

    rrf_k: NonNegativeFloat = Field(60, description="The rank constant of `--mode rrf`.")
    rrf_keyword_weight: NonNegativeFloat = Field(0.4, description="The keyword list's weight in it.")
    rrf_vector_weight: NonNegativeFloat = Field(0.6, description="The vector list's weight in it.")
    rrf_graph_weight: NonNegativeFloat = Field(0.3, description="The graph list's weight in it.")

    ui_port: int = Field(
        7424, ge=0, le=65_535, description="The web UI's port. If it is taken, any free one."
    )
    ui_idle_minutes: PositiveFloat = Field(30, description="Minutes without use until the web UI stops.")

    request_timeout: PositiveFloat = Field(30, description="Seconds that a client waits for an answer.")
    start_timeout: PositiveFloat = Field(60, description="Seconds allowed for the stack to start.")

    log_level: LogLevel = Field("info", description="`debug`, `info`, `warning` or `error`.")
    log_max_bytes: PositiveInt = Field(2_000_000, description="Bytes in a log file before it is rotated.")
    log_backups: PositiveInt = Field(3, description="Rotated files kept for each log.")

    @property
    def server(self) -> str | None:
        """Returns the shared Redis's address, without credentials and options. Only `membership` reads it."""
        if not self.redis_url:
            return None
        url = urlsplit(self.redis_url.get_secret_value())
        return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.removesuffix('/0').rstrip('/')}"

    def in_the_clear(self) -> dict[str, Any]:
        """Returns every setting's value, passwords and keys too."""
        return {
            name: value.get_secret_value() if isinstance(value, SecretStr) else value for name, value in self
        }

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> tuple[PydanticBaseSettingsSource, ...]:
        variables = sources["env_settings"]
        for name in ONLY_IN_FILE:
            variables.env_vars.pop(f"afterword_{name}", None)
        return variables, sources["init_settings"]  # the file's values come in as arguments


def current_home() -> Home:
    root = os.environ.get("AFTERWORD_HOME") or platformdirs.user_data_path("afterword")
    return Home(Path(root).expanduser().resolve())


def load_settings(home: Home) -> Settings:
    scrub_patterns(home)  # its message is clearer than pydantic's
    try:
        return Settings(**read_settings_file(home))
    except ValidationError as error:
        faults = "; ".join(
            f"{fault['loc'][0]}: {'no such setting' if fault['type'] == 'extra_forbidden' else fault['msg']}"
            for fault in error.errors()
        )
        raise InvalidInput(
            f"Bad setting ({faults}). Correct it in {home.settings_file} or its AFTERWORD_ variable."
        ) from None
