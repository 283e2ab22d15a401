"""Behind a real PgBouncer, the user's tables and pooled sessions stay as they were."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import harness

pytestmark = pytest.mark.skipif(harness.SANITIZED, reason="a sanitizer build has no runner")

MODES = ["session", "transaction", "statement"]
# With one server connection in each pool, whatever is left in it is found.
SETTINGS = """
[databases]
{databases}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
default_pool_size = 1
server_reset_query =
"""
SESSION = """SELECT current_setting('search_path'), current_setting('statement_timeout'),
  current_setting('application_name'),
  current_setting('client_connection_check_interval'), pg_my_temp_schema(),
  (SELECT count(*) FROM pg_prepared_statements), (SELECT count(*) FROM pg_listening_channels()),
  (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()),
  (SELECT string_agg(id::text, ',') FROM orders),
  (SELECT string_agg(tablename, ',') FROM pg_tables WHERE schemaname ~ '^(public|tandem)')"""
UNTOUCHED = '"$user", public|0||0|0|0|0|0|8|orders'
SETUP = r"""
DROP TABLE IF EXISTS orders; COMMIT; DROP TABLE IF EXISTS orders;
BEGIN; ROLLBACK; RESET ALL; DROP TABLE IF EXISTS orders;
SET search_path = public; COMMIT; DROP TABLE IF EXISTS orders;
SET statement_timeout = '1h'; PREPARE mine AS SELECT 1; SELECT pg_advisory_lock(1);
CREATE TEMP TABLE scratch (); LISTEN news; COMMIT;
BEGIN; /* a ; /* nested ; */ ' */ CREATE TABLE orders (id int, "a;""b" text); -- it's ;
CREATE FUNCTION one() RETURNS int LANGUAGE sql
  BEGIN ATOMIC SELECT 0; SELECT CASE WHEN true THEN 1 END; END;
CREATE RULE twice AS ON DELETE TO orders DO ALSO (SELECT 1; NOTIFY gone);;
DO $x$ BEGIN PERFORM $$;$$; END $x$;
INSERT INTO orders AS a$b$ VALUES (one(), E'''\';' || '\' || ';')
"""
ROUTES = """
[database]
setup = "setup.sql"
[[route]]
path = "/orders"
steps = [{ query = "UPDATE orders SET id = id + $1", params = ["1"] }]
[[route]]
path = "/divide"
steps = [{ query = "SELECT 1 / (id - id) FROM orders" }]
[[route]]
path = "/long"
steps = [{ query = "SELECT pg_sleep(600) FROM orders" }]
"""


@pytest.fixture(scope="module")
def pooler(database):
    """Gives the user's view of their database: direct, and through a pool of each mode."""
    program = shutil.which("pgbouncer", path=os.environ["PATH"] + ":/usr/sbin")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs: apt-get install pgbouncer")
    database.sql("CREATE ROLE pooled LOGIN PASSWORD 'made-up'")
    database.sql("CREATE DATABASE pooled OWNER pooled")

    def view(port, name):
        return type(database)({
            **database.environment, "PGPORT": str(port), "PGDATABASE": name, "PGUSER": "pooled",
            "PGPASSWORD": "made-up", "PGAPPNAME": "", "TANDEM_DATABASE_SCHEMA": "",
            "TANDEM_DATABASE": f"postgresql://pooled@127.0.0.1:{port}/{name}"})

    direct = view(database.environment["PGPORT"], "pooled")
    direct.sql("CREATE TABLE orders AS SELECT 8 AS id")
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
    target = f"host=127.0.0.1 port={direct.environment['PGPORT']} dbname=pooled user=pooled"
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as file:
        Path(file.name).write_text(SETTINGS.format(port=port, databases="\n".join(
            f"{mode} = {target} password=made-up pool_mode={mode}" for mode in MODES)))
        os.chmod(file.name, 0o644)
        as_user = ["--user", "nobody"] * (os.getuid() == 0)
        with subprocess.Popen([program, "--quiet", *as_user, file.name]) as process:
            try:
                harness.wait_until(lambda: is_listening(port))
                yield {"direct": direct, **{mode: view(port, mode) for mode in MODES}}
            finally:
                process.terminate()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def tables(user, folder, setup):
    (folder / "setup.sql").write_text(setup)
    return subprocess.Popen([harness.BIN / "tandem-tables", folder / "setup.sql"], text=True,
                            env=user.environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def serving(user, folder, *options):
    (folder / "setup.sql").write_text("CREATE TABLE orders AS SELECT 0 AS id")
    (folder / "mine.toml").write_text(ROUTES)
    return harness.server(*options, "--scenario", folder / "mine.toml", env=user.environment)


def get(server, path):
    with urllib.request.urlopen(f"http://127.0.0.1:{server.port}{path}", timeout=30) as reply:
        return reply.read().decode()


def sleepers(pooler):
    return int(pooler["direct"].sql("SELECT count(*) FROM pg_stat_activity "
                                    "WHERE usename = 'pooled' AND wait_event = 'PgSleep'"))


def schema(pooler):
    return pooler["direct"].sql("SELECT nspname FROM pg_namespace WHERE nspname ~ '^tandem'")


@pytest.mark.parametrize("mode", ["direct", *MODES])
def test_a_setup_stays_in_its_schema_and_its_session(pooler, mode, tmp_path):
    with tables(pooler[mode], tmp_path, SETUP) as process:
        try:
            line = process.stdout.readline()
            assert line, process.stderr.read()
            assert pooler[mode].sql(f"TABLE {line.split()[1]}.orders") == r"1|'';\;"
        finally:
            process.terminate()
    assert pooler[mode].sql(SESSION) == UNTOUCHED


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("last, cause", [("SELECT 1 / 0", "division by zero"),
                                         ("COPY orders FROM STDIN; SELECT 1", "COPY to or from"),
                                         ("SELECT 'open; SELECT 1", "unterminated")])
def test_a_setup_that_fails_leaves_nothing(pooler, mode, last, cause, tmp_path):
    with tables(pooler[mode], tmp_path, f"{SETUP}; COMMIT; {last}") as process:
        assert cause in process.communicate(timeout=60)[1]
    assert pooler[mode].sql(SESSION) == UNTOUCHED


@pytest.mark.parametrize("mode", ["direct", "statement"])
def test_a_setup_may_be_larger_than_any_buffer(pooler, mode, tmp_path):
    rows = f"INSERT INTO notes VALUES ('{'x' * 1000}') RETURNING *;" * 10_000
    with tables(pooler[mode], tmp_path, "CREATE TABLE notes (note text);" + rows) as process:
        try:
            notes = process.stdout.readline().split()[1] + ".notes"
            assert pooler[mode].sql(f"SELECT count(*) FROM {notes}") == "10000"
        finally:
            process.terminate()


@pytest.mark.parametrize("mode", ["direct", *MODES])
def test_a_long_setup_is_interrupted(pooler, mode, tmp_path):
    with tables(pooler[mode], tmp_path, "SELECT pg_sleep(600) FROM world") as process:
        try:
            harness.wait_until(lambda: sleepers(pooler))
        finally:
            process.terminate()
    assert sleepers(pooler) == 0 and pooler[mode].sql(SESSION) == UNTOUCHED


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("way", ["blocking", "fibers --database-pipeline", "reactive",
                                 "reactive --database-pipeline", "reactive --repository bridged"])
def test_every_way_serves_and_leaves_nothing(pooler, mode, way, tmp_path):
    size = 1 if mode == "session" else 4
    with serving(pooler[mode], tmp_path, *way.split(), "--database-pool", size) as server:
        with pytest.raises(urllib.error.HTTPError, match="500"):
            get(server, "/divide")
        with ThreadPoolExecutor(4) as clients:
            replies = list(clients.map(lambda path: get(server, path),
                                       ["/updates?queries=200", "/orders", "/rows?count=900"] * 3))
        assert [len(json.loads(reply)) for reply in replies[::3]] == [200] * 3
        assert [len(reply.splitlines()) for reply in replies[2::3]] == [900] * 3
        assert pooler["direct"].sql(f"TABLE {schema(pooler)}.orders") == "3"
        session = None if mode == "session" else pooler[mode].sql("SELECT pg_backend_pid()")
    assert pooler[mode].sql(SESSION) == UNTOUCHED
    assert session in (None, pooler[mode].sql("SELECT pg_backend_pid()"))


def test_a_step_ends_when_its_client_or_its_server_has_gone(pooler, tmp_path):
    def asking(server):
        client = socket.create_connection(("127.0.0.1", server.port), 30)
        client.sendall(b"GET /long HTTP/1.1\r\nHost: test\r\n\r\n")
        harness.wait_until(lambda: sleepers(pooler))
        return client

    user = pooler["transaction"]
    with serving(user, tmp_path, "reactive") as server:
        asking(server).close()
        assert json.loads(get(server, "/db")) and sleepers(pooler) == 0
    command = [harness.BIN / "tandem-server", "--model", "blocking", "--port", "0", "--scenario",
               tmp_path / "mine.toml"]
    with subprocess.Popen(command, env=user.environment, stdout=subprocess.PIPE, text=True) as lost:
        try:
            asking(harness.Server(lost, lost.stdout.readline().split()[-1])).close()
        finally:
            lost.kill()
    harness.wait_until(lambda: not schema(pooler))
    assert sleepers(pooler) == 0 and user.sql(SESSION) == UNTOUCHED


@pytest.mark.parametrize("step, word", [
    ("/* SELECT */ set search_path = elsewhere", "SET"), ("CALL tidy()", "CALL"),
    ("SELECT pg_advisory_lock(1)", "PG_ADVISORY_LOCK"), ("SELECT 1 INTO TEMP notes", "TEMP")])
def test_a_step_that_would_change_a_shared_session_is_refused(pooler, step, word, tmp_path):
    (tmp_path / "bad.toml").write_text(f"[[route]]\npath = '/a'\nsteps = [{{ query = '{step}' }}]")
    done = subprocess.run(
        [harness.BIN / "tandem-server", "--model", "reactive", "--port", "0", "--scenario",
         tmp_path / "bad.toml"], env=pooler["transaction"].environment, capture_output=True,
        text=True, timeout=60)
    assert done.returncode == 2 and f"PgBouncer, where {word} could" in done.stderr
    assert pooler["transaction"].sql(SESSION) == UNTOUCHED


def test_a_whole_run_works_and_leaves_nothing(pooler, tmp_path):
    (tmp_path / "setup.sql").write_text(SETUP)
    orders = ROUTES.partition('[[route]]\npath = "/divide"')[0]
    (tmp_path / "mine.toml").write_text(
        f'arms = ["blocking", "reactive"]\n{orders}[load]\nrequests = 20\n')
    done = harness.tandem("run", tmp_path / "mine.toml", "--rounds", 1, "--no-report", "--set",
                          "load.warmup=0s", "--out", tmp_path / "out",
                          env=pooler["transaction"].environment)
    assert done.returncode == 0, done.stdout + done.stderr
    arms = harness.first_point(tmp_path / "out")["arms"].values()
    assert [arm["error_rate"]["mean"] for arm in arms] == [0, 0]
    assert pooler["transaction"].sql(SESSION) == UNTOUCHED
