import pytest

from afterword.config.home import Home
from afterword.config.membership import Role, StackPart, role_of, update_membership
from afterword.config.settings import Settings
from afterword.shared.model.errors import InvalidInput

SERVER = "redis://team.invalid:6379"
ALONE, IN_TEAM = Settings(redis_url=None, author=None), Settings(redis_url=SERVER, author=None)


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


def test_a_home_without_a_shared_redis_works_alone_and_writes_nothing(home):
    assert role_of(home, ALONE) == Role() and not home.root.exists()


def test_a_new_member_only_relays_and_keeps_its_names(home):
    role = role_of(home, IN_TEAM)
    assert role.in_team and role.parts == (StackPart.RELAY,)
    assert role.machine and role.author and role_of(home, IN_TEAM) == role


def test_recorded_parts_count_only_for_their_own_server(home):
    role_of(home, IN_TEAM)
    update_membership(home, server=SERVER, parts=[StackPart.STORE])
    assert role_of(home, IN_TEAM).keeps_store
    assert not role_of(home, Settings(redis_url="redis://other.invalid:6379")).keeps_store


def test_a_store_that_was_shared_keeps_its_author_when_alone_again(home):
    author = role_of(home, IN_TEAM).author
    assert role_of(home, ALONE).author is None
    update_membership(home, server=SERVER, parts=[StackPart.STORE])
    assert role_of(home, ALONE).author == author


def test_a_damaged_record_is_named(home):
    home.create()
    home.membership.write_text("{")
    with pytest.raises(InvalidInput, match=r"team\.json is damaged"):
        role_of(home, IN_TEAM)
