"""Over TLS and on a real database, each Spring model does what a C++ one does with that seed."""

import contextlib
import http.server
import threading
from pathlib import Path

import pytest

import harness
from servers.frames import certificate
from servers.test_tls import curl
from servers.wire import fetch
from spring.support import MODELS, QUICK

REQUESTS = [*["/coin"] * 60, *["/calls"] * 10, *["POST /notes/x"] * 5, "/bytes/7", "/bytes/8",
            "/db", "/queries?queries=3", "/queries?queries=x", "/updates?queries=4", "/fortunes",
            "/rows?count=2500", "/backend?us=5&status=203"]


@contextlib.contextmanager
def recording_upstream():
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(500 if "status=500" in self.path else 200)
            self.send_header("Content-Length", "0")
            self.send_header("Connection", "close")
            self.end_headers()

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as upstream:
        threading.Thread(target=upstream.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{upstream.server_port}", asked
        finally:
            upstream.shutdown()


def transcript(model, database):
    notes, world = f"{database.schema}.notes", f"{database.schema}.world"
    database.sql(f"DROP TABLE IF EXISTS {notes}; CREATE TABLE {notes} (a text, b int, c text); "
                 f"UPDATE {world} SET randomNumber = id")
    options = ["--scenario", Path(__file__).with_name("same.toml"), "--seed", 2**63 + 7, QUICK,
               "--database-pool", 3, *certificate().options]
    with recording_upstream() as (url, calls):
        with harness.server(model, *options, "--backend", url, env=database.environment) as server:
            replies = []
            for each in REQUESTS:
                reply = fetch(server, *reversed(each.split()), body=b"",
                              tls=certificate().client("http/1.1"))
                replies.append((each, reply.status, reply.body))
            return {"replies": replies, "calls": calls,
                    "notes": database.sql(f"SELECT * FROM {notes} ORDER BY a").splitlines(),
                    "updates": database.sql(
                        f"SELECT * FROM {world} WHERE randomNumber <> id ORDER BY id"),
                    "pool": server.stats()["resources"]["postgresql"]["size"],
                    "sessions": database.sessions(),
                    "http2": curl("-w", "%{http_version}", f"{server.url}/bytes/2")}


@pytest.fixture(scope="module")
def expected(database):
    found = transcript("blocking", database)
    assert {status for _, status, _ in found["replies"]} == {200, 203, 500}
    assert len(set(found["calls"])) > 25 and len(found["notes"]) == 5 and found["updates"]
    assert found["http2"] == b"ab2"
    return found | {"sessions": 3}


@pytest.mark.parametrize("model", MODELS)
def test_it_does_what_a_cpp_model_does(model, database, expected):
    harness.wait_until(lambda: database.sessions() == 0)
    found = transcript(model, database)
    for key in expected:
        assert found[key] == expected[key], key
