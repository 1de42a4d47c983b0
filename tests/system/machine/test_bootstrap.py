"""ops/bootstrap.sh in a scratch checkout, whose package managers and Python are stand-ins."""

import shutil
import subprocess

import pytest

from ...support.harness import CHECKOUT

TOOLS = ("bash", "cat", "cksum", "cp", "dirname", "env", "head", "mkdir", "uname")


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
        self.put("bin/sudo", 'exec "$@"')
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

    def bootstrap(self, **env):
        """Runs it twice, and returns what the installers were asked."""
        for _ in range(2):
            subprocess.run([self.folder / "ops/bootstrap.sh"], env={"PATH": str(self.bin)} | env, check=True)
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
