"""The processes of the stack, each a thin shell around rules in `shared`."""

import sys

# structlog loads rich if it can, for a console that no worker writes to. That is 4 MB in each process.
if "rich" not in sys.modules:
    sys.modules["rich"] = None  # type: ignore[assignment]
    import structlog  # noqa: F401

    del sys.modules["rich"]
