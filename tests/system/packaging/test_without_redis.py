from pathlib import Path

import pytest

from afterword.config.settings import Settings
from afterword.ops.stack import programs
from afterword.shared.model.errors import Unavailable

REMEDY = "`apt install redis-tools`, `brew install redis`"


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
    put_server(only_folder / "redis-server", "6.0.16")
    with pytest.raises(Unavailable, match=r"not Redis 7.0 or later.*afterword.ops.conda_valkey"):
        programs.find_redis(settings)
    put_server(only_folder / "valkey-server", "9.1.0")
    assert programs.find_redis(settings) == str(only_folder / "valkey-server")


def test_an_old_or_broken_server_does_not_hide_a_good_one_later_on_the_path(only_folder, monkeypatch):
    folders = [only_folder / name for name in ("old", "broken", "good")]
    for folder, version in zip(folders, ("6.2.14", "8.0.0", "7.2.4"), strict=True):
        folder.mkdir()
        put_server(folder / "redis-server", version)
    (only_folder / "broken" / "redis-server").write_bytes(b"built for another processor")
    monkeypatch.setenv("PATH", ":".join(map(str, folders)))
    assert programs.find_redis(Settings(redis_server=None)) == str(only_folder / "good" / "redis-server")


@pytest.mark.full
def test_the_stack_runs_on_the_checker_that_debian_ships_without_a_service(own_stack, tmp_path):
    server = Path(programs.find_redis(Settings())).resolve()
    (checker := tmp_path / "redis-check-rdb").symlink_to(server)
    stack = own_stack(AFTERWORD_REDIS_SERVER=checker, AFTERWORD_CACHE_DIR=tmp_path, HF_HUB_OFFLINE=1)
    stack.cli("remember", "It answers")
    assert [each.exe() for each in stack.processes("redis")] == [str(server)]


@pytest.mark.parametrize(("command", "status"), [("demo", 1), ("up", 1), ("setup", 0), ("doctor", 1)])
def test_a_command_says_how_to_get_it(own_stack, command, status):
    stack = own_stack(AFTERWORD_REDIS_SERVER="")
    stack.home.create()
    stack.home.settings_file.write_text('redis_server = "no-such-server"')
    done = stack.cli(command, check=False)
    assert done.returncode == status
    assert REMEDY in done.stdout + done.stderr
    assert not stack.processes()
