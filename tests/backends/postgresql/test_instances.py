"""The runner with a private PostgreSQL, with the user's own, and with none."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

import harness

pytestmark = pytest.mark.skipif(harness.SANITIZED, reason="a sanitizer build has no runner")

PASSWORD = "s3cret-Sesame"
BRIEF = ["--rounds", "1", "--no-report", "--set", "load.warmup=0s"]
OWN_SQL = """
arms = ["reactive", "chatty"]
[database]
setup = "setup.sql"
[arm.chatty]
command = '''echo "$TANDEM_DATABASE" $TANDEM_DATABASE | tr ':@' '\\n\\n'
exec SERVER --model blocking --port {port} --scenario mine.toml'''
[server]
database_pool = 1
[[route]]
path = "/orders"
steps = [{ query = "INSERT INTO orders SELECT count(*) FROM world" }]
[load]
requests = 5
"""


@pytest.fixture
def temporary():
    """Unlike pytest's own folders, it can be entered by the account that root hands over to."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def owner(database):
    """A user with a database of their own, whose tables have the same names as Tandem's."""
    database.sql(f"CREATE ROLE owner LOGIN PASSWORD '{PASSWORD}'")
    database.sql("CREATE DATABASE shop OWNER owner")
    own = type(database)({**database.environment, "PGDATABASE": "shop", "PGUSER": "owner",
                          "PGPASSWORD": PASSWORD})
    own.sql("CREATE TABLE world AS SELECT 7 AS id; CREATE TABLE orders AS SELECT 8 AS id")
    return own


def schemas(owner):
    return int(owner.sql("SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'tandem%'"))


def arms_of(folder):
    return harness.first_point(folder)["arms"]


def test_random_rows_are_not_taken_for_different_answers(database, tmp_path):
    done = harness.tandem("compare", "--arm", "a=blocking", "--arm", "b=reactive", "--path", "/db",
                          "--rounds", 1, "--warmup", "0s", "-d", "200ms", "--no-report",
                          "--out", tmp_path, env=database.environment)
    assert [arm["error_rate"]["mean"] for arm in arms_of(tmp_path).values()] == [0, 0], done.stderr
    assert "differently" not in done.stdout


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two CPUs")
def test_the_floor_reads_rows_one_by_one_and_pipelined(database):
    done = subprocess.run(
        [harness.ROOT / "scripts/bench-peers", "database", "--bin", harness.BIN, "--rounds", "1",
         "--seconds", "0.1", "--cases", "queries-one", "--only", "floor,floor-pipelined"],
        capture_output=True, text=True, timeout=120)
    assert re.findall(r"^\| (floor\S*) +\| +[1-9]", done.stdout, re.MULTILINE) == [
        "floor", "floor-pipelined"], done.stdout


def test_a_restart_costs_errors_and_service_resumes(database, temporary, tmp_path):
    done = harness.tandem(
        "run", "postgres-restart", *BRIEF, "--arms", "blocking,nonblocking", "--out", tmp_path,
        "--set", "server.database_pool=2", "--set", "database.restart_at=200ms",
        "--set", "load.duration=2s", "--set", "load.rate=200",
        env={**os.environ, "TMPDIR": str(temporary)})
    assert done.returncode in (0, 1), done.stderr
    for arm in arms_of(tmp_path).values():
        assert not arm["failures"] and 0 < arm["error_rate"]["mean"] < 1
        assert arm["timeline"][-1]["goodput_rps"] > 0
    log = (tmp_path / "logs/postgres-restart/tandem.postgresql.log").read_text()
    assert log.count("database system is shut down") >= 2
    assert not list(temporary.iterdir())


def test_a_private_instance_is_closed_to_others_and_goes_after_a_kill(database, temporary):
    with subprocess.Popen([harness.BIN / "tandem", "database"], stdout=subprocess.PIPE, text=True,
                          env={**os.environ, "TMPDIR": str(temporary)}) as process:
        try:
            port = re.search(r"PGPORT=(\d+)", process.stdout.readline())[1]
            pid, _, _, _, sockets, address, *_ = next(
                temporary.glob("*/data/postmaster.pid")).read_text().splitlines()
            assert (sockets, address) == ("", "127.0.0.1")
            assert Path("/proc", pid).stat().st_uid != 0
            stranger = subprocess.run(
                ["psql", "-w", f"postgresql://tandem:guess@127.0.0.1:{port}/postgres", "-c", ""],
                capture_output=True, text=True)
            assert "password authentication failed" in stranger.stderr
        finally:
            process.kill()
    harness.wait_until(lambda: not list(temporary.iterdir()) and not Path("/proc", pid).exists())


def test_the_users_pg_variables_do_not_reach_a_private_database(database, tmp_path):
    environment = {
        **os.environ, "PGHOST": str(tmp_path), "PGSERVICE": "absent", "PGOPTIONS": "-c absent=1",
        "PGSSLMODE": "require", "PGPASSWORD": "wrong", "PGDATA": str(tmp_path), "PGPORT": "none",
        "PGTARGETSESSIONATTRS": "standby", "PGCHANNELBINDING": "require", "PGTZ": "Nowhere",
        "PGDATESTYLE": "wrong", "PGCLIENTENCODING": "wrong", "PGCONNECT_TIMEOUT": "long"}
    (tmp_path / "mine.toml").write_text(OWN_SQL.replace(
        "exec SERVER", f"psql -Xc '' && exec {harness.BIN / 'tandem-server'}"))
    (tmp_path / "setup.sql").write_text("CREATE TABLE orders (n int)")
    done = harness.tandem("run", tmp_path / "mine.toml", *BRIEF, "--out", tmp_path / "out",
                          env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [arm["error_rate"]["mean"] for arm in arms_of(tmp_path / "out").values()] == [0, 0]
    with subprocess.Popen([harness.BIN / "tandem", "database"], stdout=subprocess.PIPE, text=True,
                          env=environment) as process:
        try:
            pasted = process.stdout.readline() + "psql -XAtc 'SELECT user'"
            assert subprocess.check_output(["sh", "-c", pasted], env=environment) == b"tandem\n"
        finally:
            process.terminate()


def test_a_users_database_keeps_its_tables_and_its_password(owner, tmp_path):
    (tmp_path / "mine.toml").write_text(
        OWN_SQL.replace("SERVER", str(harness.BIN / "tandem-server")))
    (tmp_path / "setup.sql").write_text(
        "\ufeffDROP TABLE IF EXISTS orders;\r\nCREATE TABLE orders (n int CHECK (n = 10000));")
    out = tmp_path / "out"
    done = harness.tandem(
        "run", tmp_path / "mine.toml", *BRIEF, "--out", out,
        env=owner.as_users_own(f"postgresql://owner:{PASSWORD}@127.0.0.1:{{port}}/shop"))
    assert [arm["error_rate"]["mean"] for arm in arms_of(out).values()] == [0, 0], done.stderr
    assert owner.sql("TABLE world UNION ALL TABLE orders") == "7\n8" and schemas(owner) == 0
    saved = "".join(file.read_text() for file in out.rglob("*") if file.is_file())
    assert "[redacted]" in saved and PASSWORD not in saved + done.stdout + done.stderr


def test_a_killed_server_leaves_no_tables(owner):
    environment = owner.as_users_own(
        f"host=127.0.0.1 port={{port}} user=owner dbname=shop password={PASSWORD}")
    command = [harness.BIN / "tandem-server", "--model", "reactive", "--port", "0", "--database",
               "--database-pool", "1"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout.readline().startswith(b"listening") and schemas(owner) == 1
        finally:
            server.kill()
    harness.wait_until(lambda: schemas(owner) == 0)


@pytest.mark.parametrize("connection, cause", [
    ("postgresql://owner:not-Sesame@127.0.0.1:{port}/shop", "password authentication failed"),
    ("postgresql://owner:Sesame%zz@127.0.0.1:{port}/shop", "percent-encode"),
    ("postgresql://owner:a@Sesame@127.0.0.1:{port}/shop", "percent-encode"),
    ("host=127.0.0.1 port={port} password=open Sesame", "is not of the form"),
    ("", "set TANDEM_DATABASE"),
])
def test_a_failure_to_connect_names_the_cause_but_no_password(owner, connection, cause):
    done = subprocess.run(
        [harness.BIN / "tandem-server", "--model", "blocking", "--port", "0", "--database"],
        env=owner.as_users_own(connection), capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and cause in done.stderr and "Sesame" not in done.stderr


def test_a_users_database_is_never_restarted(owner, tmp_path):
    environment = owner.as_users_own(f"postgresql://owner:{PASSWORD}@127.0.0.1:{{port}}/shop")
    harness.tandem("run", "postgres-restart", *BRIEF, "--out", tmp_path, env=environment)
    assert all("only a private" in arm["skipped"] for arm in arms_of(tmp_path).values())


def test_without_postgresql_a_scenario_is_skipped_with_the_command(tmp_path):
    done = harness.tandem("run", "postgres-three-ways", *BRIEF, "--out", tmp_path / "out",
                          env={**os.environ, "TANDEM_POSTGRESQL_BIN": str(tmp_path)})
    assert re.search(r"skipped.*sudo apt-get install .*postgresql", done.stdout)
    assert all(arm["skipped"] for arm in arms_of(tmp_path / "out").values())


def test_without_libpq_a_scenario_is_skipped_with_the_command(tmp_path):
    for program in ("tandem", "tandem-server"):
        shutil.copy(harness.BIN / program, tmp_path)
    done = subprocess.run(
        [tmp_path / "tandem", "run", harness.ROOT / "scenarios/postgres-three-ways.toml", *BRIEF,
         "--out", tmp_path / "out"], capture_output=True, text=True, timeout=60)
    assert re.search(r"skipped.*sudo apt-get install libpq-dev", done.stdout)
