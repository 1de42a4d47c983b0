"""Logs as JSON lines on standard error, which supervisor writes to files and rotates."""

import logging
import sys
import traceback
from collections.abc import Callable
from pathlib import Path

import structlog
from structlog.stdlib import LoggerFactory, ProcessorFormatter
from structlog.typing import EventDict, Processor, WrappedLogger


def configure_logs(level: str, scrub: Callable[[str], str]) -> None:
    """Sets up logging so that all passes `scrub`: our lines, the libraries' and uncaught errors."""

    def scrubbed(logger: WrappedLogger, method: str, event: EventDict) -> EventDict:
        return {key: scrub(value) if isinstance(value, str) else value for key, value in event.items()}

    common: list[Processor] = [structlog.stdlib.add_log_level, structlog.processors.TimeStamper("iso")]
    structlog.configure(
        processors=[*common, ProcessorFormatter.wrap_for_formatter], logger_factory=LoggerFactory()
    )
    rendering: list[Processor] = [
        ProcessorFormatter.remove_processors_meta,
        structlog.processors.format_exc_info,
        scrubbed,
        structlog.processors.JSONRenderer(),
    ]
    handler = logging.StreamHandler()
    handler.setFormatter(ProcessorFormatter(foreign_pre_chain=common, processors=rendering))
    logging.basicConfig(handlers=[handler], level=level.upper(), force=True)
    for name in list(logging.root.manager.loggerDict):  # RQ has given itself a handler, which would not scrub
        logging.getLogger(name).handlers.clear()
        logging.getLogger(name).propagate = True
    sys.excepthook = lambda *error: logging.critical("crashed", exc_info=error)


def without_text(error: BaseException) -> str:
    """Returns an error's type and place, but not its message, which may quote part of a secret."""
    frames = traceback.extract_tb(error.__traceback__)
    place = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return type(error).__name__ + place
