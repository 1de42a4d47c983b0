"""What becomes of a test on a machine that lacks a browser, a client or a namespace."""

import os

import pytest


def missing(reason):
    """Skips the test on a developer's machine. In CI it fails, so that a green run has tested everything."""
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
