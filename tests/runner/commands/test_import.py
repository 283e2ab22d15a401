"""`tandem import` on traces that are made here. Times are in milliseconds."""

import gzip
import json
import random
import re
import tomllib

import pytest

import harness
from servers.wire import fetch

EPOCH_US = 1_700_000_000_000_000
KINDS = {"internal": 1, "server": 2, "client": 3, "producer": 4, "consumer": 5}


def span(kind, name, start, time, *children, service="shop", error=False, **tags):
    return dict(kind=kind, name=name, start=start, time=time, children=children, service=service,
                error=error, tags={key.replace("__", "."): value for key, value in tags.items()})


def served(time, *children, route="/orders/{id}", **more):
    return span("server", "GET", 0, time, *children, http__route=route, **more)


def call(host, start, time, *children, **more):
    return span("client", "GET", start, time, *children, url__full=f"http://{host}/", **more)


def query(start, time, sql="SELECT a FROM b"):
    return span("client", sql, start, time, db__system="postgresql", db__statement=sql)


def flattened(roots):
    """One root every 100 ms."""
    spans = []

    def add(node, trace, parent):
        own = node | dict(trace=f"{trace:032x}", id=f"{len(spans) + 1:016x}", parent=parent,
                          us=EPOCH_US + round((trace * 100 + node["start"]) * 1000),
                          time_us=round(node["time"] * 1000))
        spans.append(own)
        for child in node["children"]:
            add(child, trace, own["id"])

    for number, root in enumerate(roots):
        add(root, number + 1, "")
    return spans


def otlp_batch(each):
    def attributes(tags):
        return [{"key": key, "value": {"intValue" if type(value) is int else "stringValue":
                                       str(value)}} for key, value in tags.items()]

    return {"scopeSpans": [{"spans": [{
        "traceId": each["trace"], "spanId": each["id"], "parentSpanId": each["parent"],
        "name": each["name"], "kind": KINDS[each["kind"]], "attributes": attributes(each["tags"]),
        "startTimeUnixNano": str(each["us"] * 1000), "status": {"code": 2 * each["error"]},
        "endTimeUnixNano": str((each["us"] + each["time_us"]) * 1000)}]}],
        "resource": {"attributes": attributes({"service.name": each["service"]})}}


def otlp(spans):
    return json.dumps({"resourceSpans": list(map(otlp_batch, spans))}, indent=1)


def otlp_lines(spans):
    return "".join('{"resourceLogs":[{}]}\r\n' + json.dumps({"resourceSpans": [otlp_batch(each)]})
                   + '\r\n{"resourceMetrics":[]}\r\n' for each in reversed(spans))


def agent_log(spans):
    return "".join('[main] INFO started\n[otel.javaagent] INFO Exporter - '
                   + json.dumps(otlp_batch(each), sort_keys=True) + "\n" for each in spans)


def jaeger(spans):
    return "\ufeff" + json.dumps({"data": [{"spans": [{
        "traceID": each["trace"], "spanID": each["id"], "operationName": each["name"],
        "references": [{"refType": "CHILD_OF", "spanID": each["parent"].lstrip("0")}],
        "startTime": each["us"], "duration": each["time_us"], "processID": "p1",
        "tags": [{"key": key, "value": value} for key, value in
                 (each["tags"] | {"span.kind": each["kind"], "error": each["error"]}).items()]}],
        "processes": {"p1": {"serviceName": each["service"]}}} for each in spans], "errors": None})


def zipkin(spans):
    return json.dumps([[{
        "traceId": each["trace"], "id": each["id"], "parentId": each["parent"],
        "name": each["name"], "kind": each["kind"].upper(), "timestamp": each["us"],
        "duration": each["time_us"], "localEndpoint": {"serviceName": each["service"]},
        "tags": {key: str(value) for key, value in each["tags"].items()}
        | ({"error": ""} if each["error"] else {})} for each in spans]])


@pytest.fixture
def imported(tmp_path):
    def run(traces, *options):
        text = traces if isinstance(traces, str) else otlp(flattened(traces))
        (tmp_path / "traces.json").write_text(text)
        done = harness.tandem("import", tmp_path / "traces.json", *options)
        assert done.returncode == 0, done.stderr
        (tmp_path / "out.toml").write_text(done.stdout)
        listed = harness.tandem("list", tmp_path / "out.toml")
        assert listed.returncode == 0, listed.stderr
        done.scenario = tomllib.loads(done.stdout)
        done.steps = done.scenario["route"][0]["steps"][1:]
        return done

    return run


ORDER = served(
    100.2, call("auth", 0, 10, http__response__body__size=300),
    span("internal", "gather", 10, 60, call("stock", 10, 20), call("price", 30, 30),
         call("offers", 10, 60, error=True)),
    *(query(70 + 5 * n, 5, f"SELECT a FROM b WHERE c = {n}") for n in range(4)),
    http__response_content_length=900)


@pytest.mark.parametrize("write", [otlp, otlp_lines, agent_log, jaeger, zipkin])
def test_every_format_gives_the_steps(imported, write):
    done = imported(write(flattened([ORDER] * 200)))
    assert (done.scenario["title"], done.scenario["load"]["rate"]) == ("shop", 10)
    own, auth, both, queries, reply = done.steps
    assert (own, reply) == ({"wait": "10ms"}, {"reply": 900})
    assert auth == {"name": "GET auth", "call": "10ms", "size": 300}
    assert sorted(both["parallel"], key=len) == [
        [{"name": "GET offers", "call": "60ms", "fail": "100%", "fallback": True}],
        [{"name": "GET stock", "call": "20ms"}, {"name": "GET price", "call": "30ms"}]]
    assert queries == {"repeat": 4,
                       "steps": [{"name": "SELECT", "use": "postgresql", "time": "5ms"}]}
    assert "Warning" not in done.stderr


def test_guesses_are_marked_until_options_set_them(imported):
    assert imported([ORDER] * 3).stdout.count("# a guess") == 4
    done = imported([ORDER] * 3, "--cpu=3ms", "--pool=50", "--db-pool=postgresql=2",
                    "--sampled=10%")
    assert "guess" not in done.stdout
    assert done.scenario["route"][0]["steps"][:2] == [{"name": "work", "cpu": "3ms"},
                                                      {"wait": "7.2ms"}]
    assert (done.scenario["server"]["pool"], done.scenario["load"]["rate"]) == (50, 100)
    assert done.scenario["resource"] == {"postgresql": {"size": 2}}
    assert "keeps 2 of 2 connections to postgresql busy" in done.stderr


def test_a_model_that_parts_from_the_traces_gets_a_warning(imported):
    assert "p99 of GET /orders/{id} is 140 ms in the model, and 100 ms" in imported(
        [ORDER], "--cpu=50ms").stderr


@pytest.mark.parametrize("together", [False, True])
def test_the_model_has_the_tail_of_the_traces(imported, together):
    chance = random.Random(1)
    roots = []
    for _ in range(2000):
        times = [10 * chance.lognormvariate(0, 0.8) for _ in range(4)]
        times = times[:1] * 4 if together else times
        roots.append(served(sum(times) + 0.2, *(call(f"host-{n}", sum(times[:n]), time)
                                                for n, time in enumerate(times))))
    done = imported(roots)
    figures = list(map(float, re.findall(r"([\d.]+) ms", done.stderr)))
    totals = sorted(root["time"] for root in roots)
    assert figures == pytest.approx([totals[at] for at in (1000, 1000, 1800, 1800, 1980, 1980)],
                                    rel=0.1)
    assert (len(done.scenario["route"]) > 1) == together
    assert {"p50", "p90", "p99"} <= done.steps[-1]["call"].keys()


def test_rare_shapes_and_failures_are_routes_that_a_server_tells_apart(imported, tmp_path):
    roots = [served(1.2, query(0, 1))] * 90 + [served(9.2, query(0, 1), call("a", 1, 8))] * 3
    roots += [served(50, http__status_code=503)] * 7 + [served(1, route="/{page}")]
    roots += [served(1, route="/orders/mine", http__response__body__size=2)]
    routes = imported(roots).scenario["route"]
    assert [(route["path"], route["weight"]) for route in routes] == [
        ("/orders/mine", 1), ("/orders/{id}", 90), ("/~2/orders/{id}", 3), ("/~3/orders/{id}", 7),
        ("/~1/{page}", 1)]
    assert [route["path"] for route in routes if route.get("background")] == ["/~3/orders/{id}"]
    with harness.server("reactive") as backend, harness.server(
            "blocking", "--scenario", tmp_path / "out.toml", "--backend", backend.url) as server:
        assert [fetch(server, f"{at}/orders/1").status for at in ("", "/~2", "/~3")] == [
            200, 200, 500]
        assert fetch(server, "/orders/mine").body == b"ab"
        assert server.stats()["requests"] >= 4


def test_a_share_of_requests_fails_at_the_step_where_they_did(imported):
    good = served(30.2, call("a", 0, 10), call("b", 10, 20), http__status_code=404, error=True)
    done = imported([good] * 95 + [served(10.2, call("a", 0, 10, error=True), error=True)] * 5)
    assert [route["weight"] for route in done.scenario["route"]] == [100]
    assert done.steps == [{"name": "GET a", "call": "10ms", "fail": "5%"},
                          {"name": "GET b", "call": "20ms"}]


def test_loops_of_varying_length_keep_their_lengths(imported):
    def loop(turns):
        return served(3 * turns + 0.2, *(wait for n in range(turns)
                                         for wait in (query(3 * n, 1), call("a", 3 * n + 1, 2))))

    routes = imported([loop(3)] * 30 + [loop(40)] * 10).scenario["route"]
    assert [(route["weight"], route["steps"][1]["repeat"], len(route["steps"][1]["steps"]))
            for route in routes] == [(30, 3, 2), (10, 40, 2)]


def test_unlike_calls_to_one_host_are_no_loop(imported):
    steps = imported([served(55.2, call("a", 0, 5), call("a", 5, 50))] * 50).steps
    assert [step["call"] for step in steps] == ["5ms", "50ms"]


def test_shapes_beyond_the_commonest_are_summed(imported):
    roots = [served(12.2, query(0, 2), call("abcdefghij"[n], 2, 10)) for n in range(10)]
    routes = imported(roots).scenario["route"]
    assert [route["weight"] for route in routes] == [1] * 6 + [4]
    assert routes[-1]["steps"][1:] == [{"call": "10ms"}, {"use": "postgresql", "time": "2ms"}]


def test_untidy_traces(imported):
    skewed = span("server", "b", -500, 8, service="stock")
    unannounced = span("server", "c", 900, 10, service="price")
    spans = flattened([served(30.2, call("stock", 0, 10, call("stock", 0, 10, skewed)), unannounced,
                              span("internal", "lost", 10, 10, query(10, 10)),
                              call("audit", 25, 400))] * 5)
    spans[0]["parent"] = "ff"
    done = imported(otlp([each for each in spans if each["name"] != "lost"] * 2))
    assert [step.get("call", step.get("time")) for step in done.steps] == ["10ms"] * 3
    assert done.scenario["route"][0]["weight"] == 5
    assert "another: price, stock." in done.stderr and "outlive their request: 5" in done.stderr


def test_zipkins_shared_ids(imported):
    spans = flattened([served(20.2, call("b", 0, 20, span("server", "b", 1, 9.2, query(1, 9) | {
        "service": "b"}, service="b")))])
    spans[2] |= {"id": spans[1]["id"], "parent": spans[0]["id"]}
    spans[3]["parent"] = spans[1]["id"]
    assert imported(zipkin(spans)).steps == [{"name": "GET b", "call": "20ms"}]
    assert imported(zipkin(spans), "--service=b").steps[-1]["time"] == "9ms"


def test_values_in_paths_become_parameters(imported):
    roots = [span("server", "HTTP GET", 0, 1, http__method="PUT", http__target=f"/users/{a}{b}/7")
             for a in "abcdef" for b in "ghijk"]
    [route] = imported(roots).scenario["route"]
    assert (route["method"], route["path"], route["weight"]) == ("PUT", "/users/{id}/{id}", 30)


def test_no_literal_gets_out_and_names_stay_text(imported):
    name = 'a"}]\n[server]\\ ${HOME}\x1b[2J'
    done = imported([span(
        "server", "GET /a?key=hunter", 0, 9, query(0, 1, "UPDATE a SET b = 'hunter'"),
        span("client", "select hunter from a", 1, 1), call("me:hunter@b/c?d=hunter#hunter", 2, 1),
        span("client", "GET user:hunter", 3, 1, db__system="redis"), span("client", name, 4, 1),
        service=name, http__url="http://me:hunter@a/a;s=hunter?key=hunter",
        http__request__header__cookie="hunter")])
    assert not re.search("hunter|\x1b", done.stdout + done.stderr, re.IGNORECASE)
    assert done.scenario["title"] == done.steps[-1]["name"] == re.sub("[\n\x1b]", " ", name)


def test_an_export_that_is_cut_off_gives_what_it_has(imported):
    done = imported(otlp_lines(flattened([served(1)] * 5))[:-200])
    assert "cut off" in done.stderr and done.scenario["route"][0]["weight"] == 4


@pytest.mark.parametrize("content, seems", [
    (b"", "empty"), (gzip.compress(b"{}"), "gzip"), (b"<html>", "HTML"), (b"a,b,c\n1,2,3", "CSV"),
    (b"\n\x03\x01\x00", "protobuf"), ("[]".encode("utf-16"), "UTF-16"),
    (b'{"log": {"entries": []}}', "HAR"), (b'{"resourceLogs": []}', "OpenTelemetry logs"),
    (b'{"data": []}', "JSON without spans"), (b'{"a" 1}', "damaged JSON (line 1"),
    (b'{"data":' * 100_000, "nested too deeply"),
    (b'::1 - - [1/Jan/2020:00:00:00 +0000] "GET / HTTP/1.1" 200 1', "access log"),
    (zipkin(flattened([ORDER])).encode() + b"\n\n{]", "line 3"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_another_file_is_named_for_what_it_is(tmp_path, content, seems):
    (tmp_path / "file").write_bytes(content)
    done = harness.tandem("import", tmp_path / "file")
    assert (done.returncode, done.stdout) == (2, "") and seems in done.stderr


def test_a_folder_and_mistaken_options(tmp_path):
    (tmp_path / "deep").mkdir()
    file = tmp_path / "deep/a.json"
    file.write_text(jaeger(flattened([ORDER])))
    (tmp_path / "README").write_text("Monday's traces")
    done = harness.tandem("import", tmp_path, "--out", tmp_path / "a.toml")
    assert done.stdout == "" and "README seems to be text" in done.stderr
    assert "[[route]]" in (tmp_path / "a.toml").read_text()
    for option, cause in [("--service=x", "they have shop"), ("--db-pool=x=1", "have postgresql"),
                          (f"--out={file}", "would overwrite"), (tmp_path / "no", "cannot read"),
                          (f"--out={tmp_path}/no/a", "cannot write")]:
        done = harness.tandem("import", file, option)
        assert done.returncode == 2 and cause in done.stderr
