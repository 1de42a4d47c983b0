import pytest

from afterword.shared.projects.locating import locate
from afterword.shared.store.projects import ensure_project


@pytest.fixture
def name_of(store):
    """Gives a folder's project, as a first event from there would."""
    return lambda folder: ensure_project(store.db, locate(str(folder))).name
