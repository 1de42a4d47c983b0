import pytest

from afterword.shared.projects.locating import locate
from afterword.shared.store.projects import ensure_project

from ..rules.conftest import store  # noqa: F401


@pytest.fixture
def name_of(store):  # noqa: F811
    """Gives a folder's project, as a first event from there would."""
    return lambda folder: ensure_project(store.db, locate(str(folder))).name
