"""Setting up, and what the database lets each login do."""

import json
import shutil
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from handrail.domain.errors import HandrailError
from handrail.team.database import TeamDatabase, parameters
from handrail.team.journal import TeamJournal
from tests.support.bundles import handrail
from tests.support.postgres import cluster
from tests.support.record import Script

ORDER = "INSERT INTO orders (id, kind, session, body) VALUES (md5(random()::text), '{}', '0123456789ab', '')"
EVENT = "INSERT INTO events VALUES ('{}', 99, '', '', '')"


def changes(url, statement):
    with psycopg.connect(url) as connection, connection.transaction(force_rollback=True):
        try:
            return connection.execute(statement).rowcount > 0
        except psycopg.errors.InsufficientPrivilege:
            return False


def test_each_role_can_do_its_own_part_and_no_more(urls, home):
    logins = {role: urls.url(role, role) for role in ("viewer", "reviewer", "worker")}
    with closing(TeamJournal(home, logins["worker"])) as journal:
        running, closed = Script(journal).step().id, Script(journal).step().end()
    with psycopg.connect(urls.url("colleague")) as connection:
        assert connection.execute(ORDER.format("command") + " RETURNING author").fetchone() == ("colleague",)
    allowed = {
        "SELECT * FROM events": "viewer reviewer worker",
        "SELECT * FROM checkpoints UNION ALL SELECT '', '', ''": "worker",
        "SELECT * FROM orders": "worker",
        ORDER.format("command"): "reviewer",
        ORDER.format("word"): "worker",
        ORDER.format("command").replace("body)", "body, author)").replace("'')", "'', 'colleague')"): "",
        "UPDATE orders SET author = 'reviewer'": "",
        "UPDATE orders SET refusal = ''": "worker",
        "DELETE FROM orders": "worker",
        "SELECT attend('seat', '', 1)": "reviewer",
        "INSERT INTO seats VALUES ('seat', 'colleague', '', now())": "",
        "INSERT INTO signers (key) VALUES ('key')": "worker",
        EVENT.format(running): "worker",
        EVENT.format(closed): "",
        f"UPDATE events SET texts = '' WHERE session = '{running}'": "worker",
        f"UPDATE events SET texts = '' WHERE session = '{closed}'": "",
        f"UPDATE sessions SET closed_at = NULL WHERE id = '{closed}'": "",
        "UPDATE events SET body = ''": "",
        "UPDATE frames SET content = ''": "",
        **{f"DELETE FROM {table}": "" for table in ("events", "ledger", "sessions", "decisions", "frames")},
    }
    found = {each: " ".join(role for role in logins if changes(logins[role], each)) for each in allowed}
    assert found == allowed


def test_the_commands_set_a_team_up_and_read_its_record(monkeypatch, tmp_path):
    def sign_in(url, home):
        monkeypatch.setenv("HANDRAIL_DATABASE_URL", url)
        monkeypatch.setenv("HANDRAIL_HOME", str(tmp_path / home))

    def added(name, role):
        password = handrail("team", "add-user", name, "--role", role)[1].split()[-1]
        return psycopg.conninfo.make_conninfo(owner, user=name, password=password)

    assert "Set HANDRAIL_DATABASE_URL" in handrail("team", "init")[1]
    sign_in(owner := cluster().empty_database(), "owner")
    assert "handrail team init" in handrail("sessions")[1]
    assert "handrail team init" in handrail("team", "add-user", "early")[1]
    assert [handrail("team", "init")[0] for _ in range(2)] == [0, 0]
    assert "63 bytes" in handrail("team", "add-user", "x" * 64)[1]
    worker, auditor = added("build-1", "worker"), added('audit "desk" 100%', "viewer")
    with closing(TeamJournal(tmp_path / "worker", worker)) as journal:
        journal.publish_key()
        session, other = Script(journal, at=1).step().end(), Script(journal, at=2).step().end()

    sign_in(auditor, "auditor")
    assert [row["id"] for row in json.loads(handrail("sessions", "--json")[1])] == [session, other]
    assert handrail("export", session, "--out", tmp_path / "out.zip")[0] == 0
    assert handrail("verify", tmp_path / "out.zip")[0] == handrail("verify")[0] == 0
    assert "is not a worker" in handrail("worker")[1]
    assert "owner" in handrail("erase", session, "--yes")[1] and "owner" in handrail("team", "tidy")[1]
    assert "may not do that" in handrail("team", "add-user", "friend")[1]

    with closing(TeamJournal(tmp_path / "auditor", auditor)) as still_open:
        sign_in(owner, "owner")
        assert handrail("erase", session, "--yes")[0] == handrail("team", "tidy")[0] == 0
        assert handrail("verify")[0] == 0
        assert handrail("team", "remove-user", 'audit "desk" 100%')[0] == 0
        with pytest.raises(HandrailError):
            still_open.records(other)
    with psycopg.connect(owner) as connection:
        connection.execute("UPDATE events SET body = replace(body, 'reviewer', 'nobody')")
    assert handrail("verify")[0] == 1


@pytest.mark.parametrize(
    "address",
    ["db.example/h?", "127.0.0.1,db.example/h?", "localhost/h?hostaddr=192.0.2.1&", "/h?service=team&"],
)
def test_another_machine_needs_verified_tls(address):
    assert parameters(f"postgresql://{address}port=5432")["sslmode"] == "verify-full"
    with pytest.raises(HandrailError, match="verified TLS"):
        parameters(f"postgresql://{address}sslmode=require")


def test_a_certificate_is_checked_and_no_error_quotes_the_password(urls, tmp_path):
    server, key, now = urls.server, ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, pem = x509.Name.from_rfc4514_string("CN=localhost"), serialization.Encoding.PEM
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    (tmp_path / "root.crt").write_bytes(certificate := builder.sign(key, hashes.SHA256()).public_bytes(pem))
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    for path, content in ((server.data / "server.crt", certificate), (server.data / "server.key", private)):
        path.write_bytes(content)
        path.chmod(0o600)
        if sys.platform != "win32":
            shutil.chown(path, server.data.stat().st_uid)
    server.configure("ssl=on")
    server.stop(), server.start()

    def encrypted(url):
        with closing(TeamDatabase(url)) as database:
            return database.run("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()")[0].ssl

    verified = f"{urls.owner}?sslmode=verify-full&sslrootcert={tmp_path / 'root.crt'}"
    assert encrypted(verified.replace("127.0.0.1", "localhost"))
    for url in (
        verified,
        urls.owner.replace("password", "password2"),
        urls.owner.replace("password", "password%"),
    ):
        with pytest.raises(HandrailError) as refused:
            encrypted(url)
        assert "owner-password" not in str(refused.value)


def test_without_a_team_none_of_its_libraries_is_loaded():
    modules = "handrail.cli.commands.main, handrail.cli.commands.sessions, handrail.cli.wiring.engine"
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"psycopg", "procrastinate", "handrail.team"} & set(loaded)
