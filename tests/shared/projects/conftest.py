import pytest

from afterword.shared.memory.projects.recognising import ensure_project
from afterword.shared.projects.locating import locate


@pytest.fixture
def name_of(store):
    """Gives a folder's project, as a first event from there would."""
    return lambda folder: ensure_project(store.db, locate(str(folder))).name
