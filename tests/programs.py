"""Real programs that some tests need. Where one is missing, those tests are skipped."""

import os
import shutil
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg
import pytest

from tests.served import free_port


def find(*names):
    folders = [
        os.environ["PATH"],
        "/usr/sbin",
        *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
    ]
    for name in names:
        if path := shutil.which(name, path=os.pathsep.join(reversed(folders))):
            return path
    return pytest.skip(f"{names[0]} is not installed")


class Postgres:
    """A throwaway server on loopback."""

    def __init__(self):
        self._control, self._numbers = find("pg_ctl"), count()
        self._folder, self._port = tempfile.mkdtemp(), free_port()
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "-o", "--auth=trust --username=test --encoding=UTF8 --no-sync")

    def start(self):
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -c fsync=off -k {self._folder}"
        self._run("start", "-o", options, "-l", f"{self._folder}/log")

    def stop(self):
        self._run("stop", "-m", "immediate")

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)

    def new_database(self):
        server, name = f"postgresql://test@127.0.0.1:{self._port}", f"test{next(self._numbers)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, *arguments):
        command = [self._control, "-D", f"{self._folder}/data", *arguments]
        subprocess.run(command, user=self._user, cwd="/", check=True, stdout=subprocess.DEVNULL)
