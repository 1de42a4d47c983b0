import pytest

from afterword.config.settings import Settings
from afterword.ops import programs
from afterword.shared.errors import Unavailable

REMEDY = "`apt install redis-server`, `brew install redis`"


@pytest.fixture
def only_folder(tmp_path, monkeypatch):
    """The one folder in which programs are sought."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("AFTERWORD_REDIS_SERVER", raising=False)
    monkeypatch.setattr(programs, "_USUAL_FOLDERS", ())
    return tmp_path


def put_server(file, version):
    file.write_text(f"#!/bin/sh\necho 'Server v={version} sha=00000000:0'\n")
    file.chmod(0o700)


def test_a_missing_or_old_server_is_refused_with_the_remedy_and_valkey_will_do(only_folder):
    settings = Settings(redis_server=None)
    with pytest.raises(Unavailable, match=f"redis-server was not found.*{REMEDY}"):
        programs.find_redis(settings)
    put_server(only_folder / "valkey-server", "9.1.0")
    assert programs.find_redis(settings) == str(only_folder / "valkey-server")
    put_server(only_folder / "redis-server", "6.2.14")
    with pytest.raises(Unavailable, match=f"not Redis 7.0 or later.*{REMEDY}"):
        programs.find_redis(settings)


@pytest.mark.parametrize(("command", "status"), [("demo", 1), ("up", 1), ("setup", 0), ("doctor", 1)])
def test_a_command_says_how_to_get_it(own_stack, command, status):
    stack = own_stack(AFTERWORD_REDIS_SERVER="")
    stack.home.create()
    stack.home.settings_file.write_text('redis_server = "no-such-server"')
    done = stack.cli(command, check=False)
    assert done.returncode == status
    assert REMEDY in done.stdout + done.stderr
    assert not stack.processes()
