"""`--replay` sends what was recorded, once, and when it was."""

import json

import pytest

import harness
from hosts.test_ranks import srun
from scripted import Server, load, outcomes, reply, run_load


def log_of(folder, *lines):
    """Each line is a second, a request and a status."""
    file = folder / "access.log"
    file.write_text("".join(
        f'192.0.2.1 - - [10/Oct/2024:13:55:{second:02} +0000] "{request} HTTP/1.1" {status} 5\n'
        for second, request, status in lines))
    return file


def sent(server):
    return [f"{request.method} {request.target}" for request in server.requests]


def test_a_log_is_sent_at_its_own_times_and_judged_by_its_own_statuses(tmp_path):
    file = log_of(tmp_path, (0, "GET /items/1", 200), (8, "GET /gone", 404), (4, "HEAD /h", 200),
                  (5, "POST /buy", 200), (12, "GET /items/2?{seq}", 200))
    answers = {"/gone": reply(status=404), "/h": reply()[:-2], "/items/1": reply(status=404)}
    with Server(lambda request: answers.get(request.target, reply())) as server:
        result = load(server.url, "--replay", file, "--speed", 20)
    assert sent(server) == ["GET /items/1", "HEAD /h", "GET /gone", "GET /items/2?{seq}"]
    assert outcomes(result) == {"ok": 3, "bad_status": 1}
    assert 0.55 <= result["duration_s"] < 5
    assert [tally["count"] for tally in result["replay"]["skipped"]] == [1]
    assert result["routes"][0]["name"] == "GET /items/{id}"


@pytest.mark.parametrize("speed", ["max", "100"])
def test_each_request_goes_out_once_across_threads_and_a_warm_up_uses_none_up(tmp_path, speed):
    lines = [(n // 10, f"{'POST' if n % 2 else 'GET'} /{n}", 200) for n in range(100)]
    with Server() as server:
        result = load(server.url + "app/", "--replay", log_of(tmp_path, *lines), "--speed", speed,
                      "--replay-writes", "-t2", "-c4", "--warmup", "100ms")
    assert outcomes(result) == {"ok": 100} and len(server.requests) > 100
    assert sorted(each for each in sent(server) if each.startswith("POST")) == sorted(
        f"POST /app/{n}" for n in range(1, 100, 2))


def test_what_falls_behind_is_counted(tmp_path):
    file = log_of(tmp_path, *[(0, f"GET /{n}", 200) for n in range(50)])
    with Server(lambda _: None) as server:
        result = load(server.url, "--replay", file, "--speed", 100, "-c1", "-T200ms")
    assert result["requests"]["scheduled"] == 50 and result["requests"]["unsent"] >= 48


def test_a_list_of_paths_is_closed_load_in_its_order(tmp_path):
    (tmp_path / "paths").write_text("/c\n/a\n/b\n")
    with Server() as server:
        load(server.url, "--replay", tmp_path / "paths", "-c1", "--think", "1ms")
        load(server.url, "--replay", tmp_path / "paths", "-c1", "-n1")
        done = run_load(server.url, "--replay", tmp_path / "paths", "-R5")
    assert sent(server) == ["GET /c", "GET /a", "GET /b", "GET /c"]
    assert done.returncode == 2 and "--speed" in done.stderr


def test_a_har_goes_to_the_url_given_with_its_headers_and_bodies(tmp_path):
    request = {"method": "POST", "url": "https://shop.invalid/buy", "postData": {"text": "n={n}"},
               "headers": [{"name": "A", "value": "old"}, {"name": "Key", "value": "Zk81hQx72L"}]}
    entry = {"startedDateTime": "2024-01-01T00:00:00Z", "request": request,
             "response": {"status": 200}}
    (tmp_path / "a.har").write_text(json.dumps({"log": {"entries": [entry]}}))
    with Server(lambda _: reply(b"bad Zk81hQx72L", 403)) as server:
        result = load(server.url, "--replay", tmp_path / "a.har", "--replay-writes", "-H", "a: new")
    [got] = server.requests
    assert (got.body, got.header("a"), got.header("key")) == (b"n={n}", ["new"], ["Zk81hQx72L"])
    assert got.header("host") == [f"127.0.0.1:{server.port}"]
    assert result["failures"][0]["body"] == "bad [redacted]"


def test_compare_replays_the_whole_file_to_each_arm(tmp_path):
    file = log_of(tmp_path, (0, "GET /a", 200), (1, "POST /b", 200))
    with Server() as one, Server() as other:
        done = harness.tandem("compare", "--arm", f"a={one.url}", "--arm", f"b={other.url}",
                              "--replay", file, "--replay-writes", "--speed", 10, "--rounds", 2,
                              "--warmup", "200ms", "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    assert sent(one).count("POST /b") == sent(other).count("POST /b") == 2


@pytest.mark.parametrize("speed", ["max", "20"])
def test_ranks_take_turns_at_the_file(tmp_path, speed):
    file = log_of(tmp_path, *[(n // 10, f"GET /{n}", 200) for n in range(20)])
    with Server() as server:
        result = load(server.url, "--replay", file, "--speed", speed, "--launcher", srun(3))
    assert outcomes(result) == {"ok": 20} and result["replay"]["requests"] == 20
    assert sorted(sent(server)) == sorted(f"GET /{n}" for n in range(20))
