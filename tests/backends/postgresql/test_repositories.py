"""Every way of reaching the database gives the same answers, and lets go when the client does."""

import contextlib
import html
import http.client
import json
import re
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import harness

WAYS = {
    "blocking": ["blocking"],
    "threads": ["threads", "--database-pipeline"],
    "offload": ["offload"],
    "fibers": ["fibers"],
    "nonblocking": ["reactive"],
    "pipelined": ["reactive", "--database-pipeline"],
    "uring": ["reactive-uring"],
    "bridged": ["reactive", "--repository", "bridged", "--offload-pool", "1"],
    "on-the-loop": ["reactive", "--repository", "blocking"],
}
STEPS = """
[[route]]
path = "/nap"
steps = [{ parallel = [[{ query = "50ms" }], [{ query = "50ms" }]] }, { reply = 3 }]
[[route]]
path = "/long"
steps = [{ query = "10m" }]
[[route]]
path = "/note"
steps = [{ query = "INSERT INTO notes VALUES ($1, $2)", params = ["{random:5..7}", "a');--"] }]
[[route]]
path = "/divide"
steps = [{ query = "SELECT 1 / (id - 9000) FROM world" }]
[[route]]
path = "/begin"
steps = [{ query = "BEGIN" }]
[[route]]
path = "/copy"
steps = [{ query = "COPY world TO STDOUT" }]
"""


@pytest.fixture(scope="module")
def steps(database, tmp_path_factory):
    database.sql(f"CREATE TABLE {database.schema}.notes (number int, note text)")
    file = tmp_path_factory.mktemp("steps") / "steps.toml"
    file.write_text(STEPS)
    return file


@contextlib.contextmanager
def serving(database, way, *options):
    with contextlib.ExitStack() as running:
        try:
            server = running.enter_context(harness.server(
                *WAYS[way], "--database", "--database-pool", 2, "--loops", 2, *options,
                env=database.environment))
        except harness.CannotStart:
            if way == "uring":
                pytest.skip("io_uring is not available")
            raise
        yield server


def get(server, path):
    client = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    with contextlib.closing(client):
        client.request("GET", path)
        reply = client.getresponse()
        return reply.status, reply.headers, reply.read().decode()


def get_json(server, path):
    status, headers, body = get(server, path)
    assert (status, headers["Content-Type"]) == (200, "application/json")
    assert headers["Server"] and headers["Date"]
    return json.loads(body)


def asking(server, path):
    client = socket.create_connection(("127.0.0.1", server.port), 30)
    client.sendall(f"GET {path} HTTP/1.1\r\nHost: test\r\n\r\n".encode())
    return client


def stored_worlds(database):
    rows = database.sql(f"SELECT id, randomNumber FROM {database.schema}.world").split()
    return dict(map(int, row.split("|")) for row in rows)


@pytest.fixture(scope="class", params=WAYS)
def server(request, database, steps):
    with serving(database, request.param, "--scenario", steps) as running:
        yield running


class TestEveryWay:
    def test_worlds_are_read_from_and_written_to_the_table(self, server, database):
        before = stored_worlds(database)
        assert sorted(before) == list(range(1, 10001))
        for world in [get_json(server, "/db"), *get_json(server, "/queries?queries=30")]:
            assert world == {"id": world["id"], "randomNumber": before[world["id"]]}
        updated = {w["id"]: w["randomNumber"] for w in get_json(server, "/updates?queries=30")}
        assert len(updated) > 20 and all(1 <= number <= 10000 for number in updated.values())
        assert stored_worlds(database) == {**before, **updated}

    def test_the_count_is_clamped(self, server):
        counts = {"": 1, "0": 1, "-3": 1, "foo": 1, "2x": 1, "2": 2, "501": 500, "9" * 30: 500}
        for text, count in counts.items():
            assert len(get_json(server, f"/queries?queries={text}")) == count, text
        assert len(get_json(server, "/updates")) == 1

    def test_fortunes_are_sorted_and_escaped(self, server):
        status, headers, page = get(server, "/fortunes")
        assert (status, headers["Content-Type"]) == (200, "text/html; charset=utf-8")
        assert page.startswith("<!DOCTYPE html>") and "<script>" not in page
        rows = re.findall(r"<tr><td>(\d+)</td><td>([^<>\"']*)</td></tr>", page)
        messages = [html.unescape(message) for _, message in rows]
        assert sorted(int(number) for number, _ in rows) == list(range(13))
        assert messages == sorted(messages) and messages[-1] == "待つ間にも、できる仕事はある。"
        assert any(message.startswith("<script>") for message in messages)

    def test_rows_stream_in_order(self, server):
        lines = get(server, "/rows?count=3000")[2].splitlines()
        assert [json.loads(line)["id"] for line in lines] == list(range(1, 3001))
        assert get(server, "/rows?count=0")[::2] == (200, "")
        assert get(server, "/rows?count=many")[0] == 400

    def test_a_step_spends_its_time_in_the_database(self, server):
        held = server.stats()["resources"]["postgresql"]["held_us"]
        assert get(server, "/nap")[::2] == (200, "abc")
        harness.wait_until(
            lambda: server.stats()["resources"]["postgresql"]["held_us"] >= held + 99_000)

    def test_own_sql_runs_and_no_mishap_spoils_the_pool(self, server, database):
        statuses = {"/divide": 500, "/begin": 200, "/copy": 503, "/note": 200}
        for path in list(statuses) * 3:
            assert get(server, path)[0] == statuses[path], path
        notes = database.sql(f"DELETE FROM {database.schema}.notes RETURNING *").split()
        assert len(notes) == 3 and all(re.fullmatch(r"[567]\|a'\);--", note) for note in notes)

    def test_many_clients_share_two_connections(self, server, database):
        with ThreadPoolExecutor(12) as clients:
            sizes = clients.map(lambda n: len(get_json(server, f"/updates?queries={n}")),
                                range(1, 37))
            assert list(sizes) == list(range(1, 37))
        harness.wait_until(lambda: database.sessions() <= 2)

    def test_connections_that_were_ended_while_idle_cost_no_request(self, server, database):
        database.sql("SELECT pg_terminate_backend(pid, 20000) FROM pg_stat_activity "
                     f"WHERE application_name = '{database.schema}'")
        time.sleep(0.1)  # Until then a connection is trusted without a check.
        assert get(server, "/nap")[0] == 200


@pytest.mark.parametrize("way", ["blocking", "pipelined", "bridged"])
def test_the_database_counts_one_statement_for_each_row(database, way):
    def counted():
        harness.wait_until(lambda: database.sessions() == 0)
        return [int(number) for number in database.sql(
            "SELECT idx_scan, n_tup_upd FROM pg_stat_user_tables "
            f"WHERE relid = '{database.schema}.world'::regclass").split("|")]

    scans, updates = counted()
    with serving(database, way) as server:
        for path in ("/db", "/queries?queries=20", "/updates?queries=7"):
            get_json(server, path)
    harness.wait_until(lambda: counted() == [scans + 1 + 20 + 7 + 7, updates + 7])


@pytest.mark.parametrize("way", ["blocking", "fibers", "nonblocking", "uring", "bridged"])
def test_a_stalled_reader_stops_the_rows_and_leaving_frees_the_connection(database, way):
    with serving(database, way, "--database-pool", 1) as server:
        with asking(server, "/rows?count=1000000000"):
            counts = [-1]

            def has_stalled():
                time.sleep(0.1)
                counts.append(server.stats()["items_produced"])
                return counts[-1] == counts[-2] > 0

            harness.wait_until(has_stalled)
            harness.wait_until(lambda: database.sessions("wait_event = 'ClientWrite'") == 1)
            assert counts[-1] < 500_000
        session = database.sql(
            f"SELECT pid FROM pg_stat_activity WHERE application_name = '{database.schema}' "
            "ORDER BY backend_start DESC LIMIT 1")
        get_json(server, "/db")
        assert database.sessions(f"pid = {session} AND state = 'idle'") == 1


@pytest.mark.parametrize("way", ["nonblocking", "uring"])
def test_a_client_that_leaves_cancels_its_statement(database, steps, way):
    with serving(database, way, "--scenario", steps) as server:
        with asking(server, "/long"), asking(server, "/long"), asking(server, "/long"):
            harness.wait_until(lambda: database.sessions("wait_event = 'PgSleep'") == 2)
            assert get(server, "/plaintext")[0] == 200
        harness.wait_until(lambda: database.sessions("wait_event = 'PgSleep'") == 0)
        get_json(server, "/db")


@pytest.mark.parametrize("step, cause", [
    ("{ query = 'SELECT * FROM nowhere' }", '"nowhere" does not exist'),
    ("{ query = 'SELECT $1::int' }", "takes 1 params, not 0"),
])
def test_bad_sql_is_refused_at_the_start(database, tmp_path, step, cause):
    (tmp_path / "bad.toml").write_text(f"[[route]]\npath = '/a'\nsteps = [{step}]")
    done = subprocess.run(
        [harness.BIN / "tandem-server", "--model", "reactive", "--port", "0", "--scenario",
         tmp_path / "bad.toml"], env=database.environment, capture_output=True, text=True,
        timeout=60)
    assert done.returncode == 2 and cause in done.stderr
