import io
import json
import tarfile
from pathlib import Path

import pytest
import typer

from afterword.client.cli import wiring as cli
from afterword.config.settings import Settings
from afterword.ops import conda_valkey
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
    with pytest.raises(Unavailable, match=r"not Redis 7.0 or later.*afterword doctor --fix"):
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


@pytest.fixture
def channel(tmp_path, monkeypatch):
    """A channel on disk in place of conda-forge. Its server only says its version."""
    (folder := tmp_path / "channel" / "noarch").mkdir(parents=True)
    record = {
        "name": "valkey-server",
        "version": "9.1.0",
        "build": "0",
        "build_number": 0,
        "subdir": "noarch",
    }
    files = {
        "info/index.json": json.dumps(record),
        "info/files": "bin/valkey-server\n",
        "bin/valkey-server": "#!/bin/sh\necho Valkey server v=9.1.0\n",
    }
    with tarfile.open(package := folder / "valkey-server-9.1.0-0.tar.bz2", "w:bz2") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(text), 0o755
            archive.addfile(member, io.BytesIO(text.encode()))
    (folder / "repodata.json").write_text(json.dumps({"packages": {package.name: record}}))
    monkeypatch.setattr(conda_valkey, "_CHANNEL", folder.parent.as_uri())
    return package


def test_setup_downloads_a_server_once_and_says_what_and_where(only_folder, channel, user_home, capsys):
    put_server(only_folder / "redis-server", "6.0.16")
    folder = user_home / ".local/lib/afterword/valkey"
    (folder / "bin").mkdir(parents=True)
    (folder / "bin" / "valkey-server").write_text("cut short by an earlier try")
    cli.setup()
    assert f"into {folder}: valkey-server 9.1.0." in capsys.readouterr().out
    assert programs.find_redis(Settings()) == str(folder / "bin" / "valkey-server")
    cli.setup()
    assert "Valkey" not in "".join(capsys.readouterr())


def test_a_server_of_any_name_from_the_system_comes_before_the_downloaded_one(only_folder):
    (downloaded := programs.users_valkey() / "bin").mkdir(parents=True)
    put_server(downloaded / "redis-server", "9.1.0")
    put_server(only_folder / "valkey-server", "8.0.0")
    assert programs.find_redis(Settings()) == str(only_folder / "valkey-server")


@pytest.mark.parametrize("chosen", ["", "no-such-server"])
def test_nothing_is_downloaded_beside_a_good_server_or_in_place_of_a_chosen_one(
    only_folder, channel, monkeypatch, chosen
):
    put_server(only_folder / "redis-server", "7.0.15")
    monkeypatch.setenv("AFTERWORD_REDIS_SERVER", chosen)
    cli.setup()
    assert not programs.users_valkey().exists()


def test_after_a_failed_download_setup_and_doctor_name_the_remedy(only_folder, channel, capsys):
    channel.unlink()
    cli.setup()
    said = capsys.readouterr().err
    assert "hooks only spool: Valkey could not be fetched" in said and REMEDY in said
    with pytest.raises(typer.Exit):
        cli.doctor(fix=True, as_json=True)
    report, said = capsys.readouterr()
    assert "Valkey could not be fetched" in said and not json.loads(report)["healthy"]


@pytest.mark.full
def test_the_stack_runs_on_the_valkey_that_setup_gets_from_conda_forge(own_stack, only_folder):
    stack = own_stack(AFTERWORD_REDIS_SERVER="")
    cli.setup()
    stack.up().cli("remember", "It answers")
    assert [Path(each.exe()).parent for each in stack.processes("redis")] == [programs.users_valkey() / "bin"]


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
