"""A throwaway PostgreSQL on loopback, and teams' databases in it."""

import atexit
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest

OWNER_PASSWORD = "owner-password"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _programs():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        pytest.skip("PostgreSQL is not installed.")
    pytest.importorskip("procrastinate", reason="The team extra is not installed.")
    return Path(found).resolve().parent


class Cluster:
    def __init__(self, *, durable=False):
        self._programs = _programs()
        self.folder = Path(tempfile.mkdtemp(prefix="handrail-postgres-"))
        self.data = self.folder / "data"
        self.port = free_port()
        self.passwords = {}
        self._numbers = itertools.count(1)
        # PostgreSQL refuses to run as root.
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0
        self._user = {"user": "nobody"} if as_root else {}
        (self.folder / "password").write_text("admin-password")
        if as_root:
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, "nobody")
        self._run(
            "initdb", "-N", "-U", "admin", "-A", "scram-sha-256", "--pwfile=password", "-EUTF8", "--no-locale"
        )
        self.configure(
            f"port={self.port}", "listen_addresses='127.0.0.1'", "unix_socket_directories=''",
            "max_connections=300", f"fsync={durable}",
        )  # fmt: skip
        self.start()
        self.admin(f"CREATE ROLE owner LOGIN CREATEROLE PASSWORD '{OWNER_PASSWORD}'")

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self.data, *arguments]
        subprocess.run(command, check=True, cwd=self.folder, stdout=subprocess.DEVNULL, **self._user)

    def configure(self, *lines):
        with (self.data / "postgresql.conf").open("a") as file:
            file.write("\n".join(("", *lines, "")))

    def start(self):
        self._run("pg_ctl", "start", "-w", "-l", self.folder / "log")

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "-w", "-m", mode)

    def close(self):
        if (self.data / "postmaster.pid").exists():
            self.stop("immediate")
        shutil.rmtree(self.folder)

    def url(self, login, password, database):
        return f"postgresql://{login}:{password}@127.0.0.1:{self.port}/{database}"

    def admin(self, statement):
        import psycopg

        with psycopg.connect(self.url("admin", "admin-password", "postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def empty_database(self):
        """Its owner's URL. The owner is no superuser, as on a hosted server."""
        name = f"team{next(self._numbers)}"
        self.admin(f"CREATE DATABASE {name} OWNER owner")
        return self.url("owner", OWNER_PASSWORD, name)


@cache
def cluster():
    """One for the whole test process."""
    made = Cluster()
    atexit.register(made.close)
    return made


class TeamDatabaseUrls:
    """A database that has been set up. `url(login, role)` adds the login if need be."""

    def __init__(self, server):
        from handrail.team.database import TeamDatabase
        from handrail.team.logins import set_up

        self.server, self.owner = server, server.empty_database()
        self.name = self.owner.rpartition("/")[2]
        with closing(TeamDatabase(self.owner)) as database:
            set_up(database)

    def url(self, login, role="reviewer"):
        from handrail.team.database import TeamDatabase
        from handrail.team.logins import add_user

        passwords = self.server.passwords
        with closing(TeamDatabase(self.owner)) as database:
            passwords[login] = add_user(database, login, role) or passwords[login]
        return self.server.url(login, passwords[login], self.name)


@cache
def _reused():
    urls = TeamDatabaseUrls(cluster())
    return urls.owner, urls.url("worker", "worker")


def emptied():
    """The owner's and a worker's URL of one database, with no session in it. Quicker than a new one."""
    import psycopg

    tables = "events, ledger, sessions, words, decisions, tidied, checkpoints, uploads, frames, signers"
    with psycopg.connect(_reused()[0]) as connection:
        connection.execute("; ".join(f"DELETE FROM {table}" for table in tables.split(", ")))
    return _reused()


def on_both_databases(metafunc, *, sqlite_only):
    """For `pytest_generate_tests`. `sqlite_only` holds parts of the ids of tests about files."""
    if "database" in metafunc.fixturenames:
        about_files = any(name in metafunc.definition.nodeid for name in sqlite_only)
        metafunc.parametrize("database", ["sqlite"] if about_files else ["sqlite", "postgresql"])
