from types import SimpleNamespace

import pytest

from ...support.harness import Stack
from .server import Developer, Server, clone


@pytest.fixture(scope="session")
def team(tmp_path_factory):
    """A store, a machine of pools and two developers' machines, each with a home of its own."""
    server = Server(tmp_path_factory.mktemp("redis")).start()

    def machine(name, **env):
        return Stack(tmp_path_factory.mktemp(name), AFTERWORD_REDIS_URL=server.url, **env)

    made = SimpleNamespace(
        server=server,
        store=machine("store", AFTERWORD_AUTHOR="host"),
        pools=machine("pools"),
        ann=machine("ann", AFTERWORD_AUTHOR="Ann@example.test"),
        bob=machine("bob", AFTERWORD_AUTHOR="bob@example.test"),
    )
    try:
        made.store.cli("up", "--only", "store")
        made.pools.cli("up", "--only", "scrub,embed")
        for developer in (made.ann, made.bob):
            developer.cli("up")
        made.ann.drain()
        yield made
    finally:
        for each in (made.ann, made.bob, made.pools, made.store):
            each.down()
        server.kill()


@pytest.fixture
def ann(team, project):
    """Ann, who has given the team her clone's project."""
    made = Developer(team.ann, clone(team.ann.user / project, f"git@example.test:acme/{project}.git"))
    made.send_project()
    return made


@pytest.fixture
def bob(team, ann, project):
    return Developer(
        team.bob, clone(team.bob.user / project / "checkout", f"https://example.test/acme/{project}")
    )
