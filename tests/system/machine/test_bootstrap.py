"""ops/bootstrap.sh in a scratch checkout, whose package managers and Python are stand-ins."""

import shutil
import subprocess

import pytest

from ...support.harness import CHECKOUT

TOOLS = ("bash", "cat", "cksum", "cp", "dirname", "env", "grep", "head", "mkdir", "rm", "uname")


class Machine:
    """Its PATH holds only the shell's tools and the stand-ins, which note how they were called."""

    def __init__(self, folder):
        self.folder, self.bin, self.log = folder, folder / "bin", folder / "calls"
        for name in ("bin", "ops", ".venv/bin"):
            (folder / name).mkdir(parents=True)
        for name in ("ops/bootstrap.sh", "ops/constraints.txt", "pyproject.toml"):
            shutil.copy(CHECKOUT / name, folder / name)
        for name in TOOLS:
            (self.bin / name).symlink_to(shutil.which(name))
        self.log.touch()
        self.put("bin/sudo", f'echo sudo >>{self.log}; exec "$@"')
        self.put("bin/python3.11", "")
        self.put("bin/nvidia-smi", "")
        self.put("new-server", "echo Server v=8.1.0")
        install = "mkdir -p .venv/valkey/bin; cp new-server .venv/valkey/bin/valkey-server"
        self.put(".venv/bin/python", f'case "$*" in *conda_valkey) echo conda >>{self.log}; {install};; esac')

    def put(self, name, script):
        (self.folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / name).chmod(0o700)

    def add_manager(self, name, package, program):
        note = f'case "$*" in *update) exit;; esac; echo {name} "$@" >>{self.log}'
        self.put(
            f"bin/{name}",
            f'{note}; case "$*" in *" {package}") cp new-server bin/{program};; *) exit 1;; esac',
        )

    def add_apt(self, redis_version):
        self.add_manager("apt-get", "redis-tools", "redis-check-rdb")
        self.put("bin/apt-cache", f'[ "$2" != redis-tools ] || echo "  Candidate: {redis_version}"')

    def bootstrap(self, *arguments, **env):
        """Runs it twice, as root unless EUID says otherwise, and returns what the installers were asked."""
        env = {"PATH": str(self.bin), "EUID": "0"} | env
        for _ in range(2):
            subprocess.run([self.folder / "ops/bootstrap.sh", *arguments], env=env, check=True)
        return self.log.read_text().splitlines()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_apt_installs_the_package_that_has_no_service(machine):
    machine.add_apt("5:7.0.15-1")
    assert machine.bootstrap() == ["apt-get -qq install --no-install-recommends --no-upgrade redis-tools"]


@pytest.mark.parametrize(
    ("manager", "package"), [("dnf", "valkey"), ("pacman", "valkey"), ("apk", "redis"), ("brew", "redis")]
)
def test_other_managers_install_one_package(machine, manager, package):
    machine.add_manager(manager, package, f"{package}-server")
    [call] = machine.bootstrap()
    assert call.startswith(manager) and call.endswith(package)


@pytest.mark.parametrize("has_old_server", [False, True])
def test_where_the_systems_redis_is_too_old_valkey_comes_from_conda_forge(machine, has_old_server):
    machine.add_apt("5:6.0.16-1ubuntu1")
    if has_old_server:
        machine.put("bin/redis-server", "echo Redis server v=6.0.16")
    assert machine.bootstrap() == ["conda"]


def test_a_user_is_not_asked_for_root(machine):
    machine.add_apt("5:7.0.15-1")
    assert machine.bootstrap(EUID="1000") == ["conda"]


def test_a_user_is_asked_for_root_only_once_conda_forge_has_failed(machine):
    machine.add_apt("5:7.0.15-1")
    machine.put(".venv/bin/python", f'case "$*" in *conda_valkey) echo conda >>{machine.log}; exit 1;; esac')
    assert [call.split()[0] for call in machine.bootstrap(EUID="1000")] == [
        "conda",
        "sudo",
        "sudo",
        "apt-get",
    ]


def test_homebrew_needs_no_root_and_so_comes_first(machine):
    machine.add_manager("brew", "redis", "redis-server")
    assert machine.bootstrap(EUID="1000") == ["brew install redis"]


@pytest.mark.parametrize("has_torch", [False, True])
def test_a_chosen_python_gets_an_environment_of_its_own_and_lends_any_torch(machine, has_torch):
    for name in ("bin/redis-server", "bin/chromium", "bin/zsh", "bin/fish"):
        machine.put(name, "echo Redis server v=7.0.15")
    machine.put("new-python", f'case "$*" in *--editable*) echo "$@" >>{machine.log};; esac')
    make = f'echo "$@" >>{machine.log}; mkdir other/bin; cp new-python other/bin/python'
    machine.put("bin/newest", f'case "$*" in *torch*) exit {int(not has_torch)};; *"-m venv"*) {make};; esac')
    made, installed = machine.bootstrap("dev", "newest", "other")
    pins = (machine.folder / installed.partition("--constraint ")[2].split()[0]).read_text()
    assert made.endswith(" other") and "\nredis==" in pins
    assert ("--system-site-packages" in made, "\ntorch==" not in pins) == (has_torch, has_torch)
    assert not (machine.folder / ".venv" / ".installed").exists()


def test_nothing_is_installed_beside_a_good_server(machine):
    machine.add_apt("5:7.0.15-1")
    machine.put("bin/redis-server", "echo Redis server v=6.0.16")
    machine.put("bin/valkey-server", "echo Valkey server v=10.0.0")
    assert machine.bootstrap() == []


def test_behind_a_socks_proxy_pip_is_given_what_it_needs_for_that(machine):
    machine.put("bin/redis-server", "echo Redis server v=7.0.15")
    machine.put("bin/curl", f"echo curl >>{machine.log}")
    cases = "*socks) exit 1;; *--no-index*) echo wheel;; *--editable*) echo all;;"
    machine.put(".venv/bin/python", f'case "$*" in {cases} esac >>{machine.log}')
    assert machine.bootstrap(ALL_PROXY="socks5://proxy.test") == ["curl", "wheel", "all"]
