import pytest

from afterword.config.home import Home

from .old_store import OldStore


@pytest.fixture
def old(tmp_path, session):
    """A store from before the rules got stricter, and no stack."""
    made = OldStore(Home(tmp_path / "home"), session)
    yield made
    made.db.close()
