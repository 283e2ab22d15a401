"""Users who log in, keep cookies, follow redirects and take rows from data files."""

import collections
import itertools
import json
import urllib.parse
import uuid

import pytest

import harness
from hosts.test_ranks import srun
from scripted import Server, load, outcomes, reply, run_load

SHOP = """
[data.users]
file = "users.csv"
order = "unique"

[[journey]]
name = "shop"

[[journey.requests]]
name = "login"
path = "/login"
body = '{"user": "{users.name}", "password": "{users.password}"}'
headers = { Content-Type = "application/json" }
capture = { token = "json:/token" }
once = true

[[journey.requests]]
name = "list"
path = "/items?q={users.name}"
headers = { Authorization = "Bearer {token}" }
capture = { id = "json:/0/id" }

[[journey.requests]]
think = "1ms..3ms"

[[journey.requests]]
name = "item"
path = "/items/{id}"
headers = { Authorization = "Bearer {token}" }
"""
ID = 12345678901234567890123


class Shop(Server):
    """Answers only those whose token, cookie and name belong together."""

    def __init__(self):
        super().__init__(self.answer)
        self.logins = []

    def answer(self, request):
        path, _, query = request.target.removeprefix("/app").partition("?")
        if path == "/login":
            given = json.loads(request.body)
            name = given["user"]
            assert given["password"] == f'pw"\\{name}'
            self.logins.append(name)
            return reply(json.dumps({"token": f"t-{name}"}).encode(),
                         headers=f"Set-Cookie: sid=s-{name}; Path=/\r\n")
        name = "".join(request.header("authorization")).removeprefix("Bearer t-")
        if request.header("cookie") != [f"sid=s-{name}"]:
            return reply(status=401)
        if path == "/items" and query == f"q={name}":
            return reply(json.dumps([{"id": ID}]).encode())
        return reply(status=200 if path == f"/items/{ID}" else 404)


def shop_file(folder, users=40):
    rows = "".join(f'u{n},"pw""\\u{n}"\n' for n in range(users))
    (folder / "users.csv").write_text("name,password\n" + rows)
    (folder / "shop.toml").write_text(SHOP)
    return folder / "shop.toml"


def journey(folder, requests, more=""):
    file = folder / "journey.toml"
    file.write_text(f"[[journey]]\nrequests = [{', '.join(requests)}]\n{more}")
    return file


def with_data(folder, content, requests, order="sequence"):
    (folder / "d.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return journey(folder, requests, f"[data.d]\nfile = 'd.csv'\norder = '{order}'\n")


def targets(server):
    return [request.target for request in server.requests]


def test_under_closed_load_each_connection_is_a_user_who_logs_in_once(tmp_path):
    with Shop() as shop:
        result = load(shop.url, "--scenario", shop_file(tmp_path), "-c4", "-t2", "-n200")
    assert outcomes(result) == {"ok": 200}
    assert sorted(shop.logins) == ["u0", "u1", "u2", "u3"]
    counts = {route["name"]: route["requests"]["ok"] for route in result["routes"]}
    assert list(counts) == ["login", "list", "item"] and counts["login"] == 4
    passes = result["journeys"]
    assert (passes["finished"], passes["failed"]) == (counts["item"], 0)
    assert passes["unfinished"] <= 4
    assert passes["duration_us"]["mean"] >= passes["latency_us"]["mean"] + 1000


def test_with_a_rate_each_journey_is_a_new_user(tmp_path):
    with Shop() as shop:
        result = load(shop.url, "--scenario", shop_file(tmp_path), "-R200", "-n40", "-t2")
    assert outcomes(result) == {"ok": 120} and len(set(shop.logins)) == 40
    assert (result["journeys"]["started"], result["journeys"]["finished"]) == (40, 40)
    assert not any(r.header("cookie") for r in shop.requests if r.target == "/login")
    assert result["from_send_us"]["count"] == 120
    assert result["from_send_us"]["mean"] < result["latency_us"]["mean"]


@pytest.mark.parametrize("pace", [["-c41"], ["-R41", "-d1"], ["--user-stages", "1s:0..41"]])
def test_too_few_unique_rows_are_refused_before_the_start(tmp_path, pace):
    with Shop() as shop:
        done = run_load(shop.url, "--scenario", shop_file(tmp_path), *pace)
    assert (done.returncode, shop.requests) == (2, [])
    assert "40 unique rows, but the load has 41 users" in done.stderr


def test_compare_takes_a_journey_below_each_arms_path(tmp_path):
    with Shop() as one, Shop() as other:
        done = harness.tandem("compare", "--arm", f"a={one.url}app", "--arm", f"b={other.url}app",
                              "--scenario", shop_file(tmp_path), "-c2", "-d200ms", "--warmup", "0",
                              "--rounds", "1", "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    for shop in (one, other):
        assert sorted(shop.logins) == ["u0", "u1"] and f"/app/items/{ID}" in targets(shop)
    saved = (tmp_path / "out/results.json").read_text()
    assert "Bearer {token}" in saved and "t-u0" not in saved


def test_a_value_stays_text_in_each_place(tmp_path):
    text = 'a&b=/?#"\\ é<\n'
    quoted = text.replace('"', '""')
    file = with_data(tmp_path, f'v,n\n"{quoted}",7\n', [
        "{path = '/{d.v}?q={d.v}'}",
        """{path = '/', body = '{"in": "{d.v}", "out": {d.v}, "n": {d.n}, "t": "{{d.v}}"}'}""",
        "{path = '/', body = 'v={d.v}&w=1'}",
        "{path = '/', body = '<v>{d.v}</v>', headers = {Content-Type = 'text/xml'}}"])
    with Server() as server:
        load(server.url, "--scenario", file, "-c1", "-n4")
    path, as_json, form, xml = server.requests
    encoded = urllib.parse.quote(text, safe="")
    assert path.target == f"/{encoded}?q={encoded}"
    assert json.loads(as_json.body) == {"in": text, "out": text, "n": 7, "t": "{d.v}"}
    assert form.body.decode() == f"v={encoded}&w=1"
    assert xml.body.decode() == "<v>a&#x26;b=/?#&#x22;\\ é&#x3C;\n</v>"


def test_a_line_break_never_gets_into_a_header(tmp_path):
    file = with_data(tmp_path, 'v\nfine\n"a\r\nX: b"\n', ["{path = '/', headers = {A = '{d.v}'}}"])
    with Server(lambda _: reply(b'{"v": "a\\r\\nX: b"}')) as server:
        done = run_load(server.url, "--scenario", file)
        assert done.returncode == 2 and "in row 3, d.v holds a line break" in done.stderr
        file = journey(tmp_path, ["{path = '/', capture = {v = 'json:/v'}}",
                                  "{path = '/next', headers = {A = '{v}'}}"])
        result = load(server.url, "--scenario", file, "-c1", "-n3")
    assert outcomes(result) == {"bad_body": 3} and targets(server) == ["/"] * 3


def test_each_kind_of_capture(tmp_path):
    body = b'{"a/b": {"x": [1, 2]}, "s": "caf\\u00e9", "html": "<i value=k9>"}'
    file = journey(tmp_path, [
        "{path = '/', capture = {o = 'json:/a~1b', s = 'json:/s', h = 'header:etag', "
        "r = 'regex:value=(\\w+)'}}", "{path = '/{s}/{h}/{r}', body = '[{o}]'}"])
    with Server(lambda _: reply(body, headers="ETag: v1\r\n")) as server:
        load(server.url, "--scenario", file, "-c1", "-n2")
    assert server.requests[1].target == "/caf%C3%A9/v1/k9"
    assert json.loads(server.requests[1].body) == [{"x": [1, 2]}]


@pytest.mark.parametrize("capture", ["json:/none", "json:/null", "header:None", "regex:none"])
def test_a_capture_that_finds_nothing_ends_the_pass_and_shows_no_token(tmp_path, capture):
    file = journey(tmp_path, [f"{{path = '/', once = true, capture = {{v = '{capture}'}}}}",
                              "{path = '/{v}'}"])
    with Server(lambda _: reply(b'{"null": null, "access": "Zk81hQx72LmP"}')) as server:
        result = load(server.url, "--scenario", file, "-c1", "-n3")
    assert outcomes(result) == {"bad_body": 3} and result["journeys"]["failed"] == 3
    assert result["failures"][0]["cause"] == "the capture v found nothing"
    assert "Zk81hQx72LmP" not in json.dumps(result)


def test_the_first_failing_reply_of_each_kind_is_shown_without_secrets(tmp_path):
    def answer(request):
        if request.target == "/":
            return reply(b'{"t": "Tok3nValue91"}', headers="Set-Cookie: s=Cook1eValue77\r\n")
        echo = f"no stock\x1b\n Tok3nValue91 Cook1eValue77 sesame Ap1KeyValue55 {'x' * 999}"
        return reply(echo.encode() + b"\xff", status=409 if request.number % 4 else 500)

    file = with_data(tmp_path, "p\nsesame\n", ["{path = '/', capture = {t = 'json:/t'}}",
                                               "{name = 'buy', path = '/b/{t}/{d.p}'}"])
    with Server(answer) as server:
        done = run_load(server.url, "--scenario", file, "-c1", "-n12", "-H", "Key: Ap1KeyValue55")
    assert done.stdout.count("buy: status 409") == done.stdout.count("buy: status 500") == 1
    assert done.stdout.count("no stock" + " [redacted]" * 4 + " xxx") == 2
    assert "x" * 300 not in done.stdout


@pytest.mark.parametrize("path, nearest", [("/{tokn}", "token"), ("/{d.nam}", "d.name"),
                                           ("/{uid}", "uuid"), ("/{rand:1..9}", "random")])
def test_an_unknown_name_is_refused_with_the_nearest(tmp_path, path, nearest):
    file = with_data(tmp_path, "name\na\n", ["{path = '/', capture = {token = 'header:T'}}",
                                             f"{{path = '{path}'}}"])
    with Server() as server:
        done = run_load(server.url, "--scenario", file)
    assert done.returncode == 2 and f'the nearest is "{nearest}"' in done.stderr


def test_uuids_never_repeat_and_doubled_braces_are_text():
    with Server() as server:
        for _ in range(2):
            load(server.url + "{uuid}", "-n20")
        load(server.url, "-n1", "--body", "{user{{name}}}")
    assert server.requests.pop().body == b"{user{name}}"
    ids = {uuid.UUID(target[1:]) for target in targets(server)}
    assert len(ids) == 40 and {each.version for each in ids} == {4}


@pytest.mark.parametrize("content", [
    "n,First Name\n1,\"a,b\"\n2,é\n", "\ufeffn;First Name\r\n1;a,b\r\n;\r\n\r\n2;é",
    "sep=;\nn;First Name;\n1;a,b;\n2;é;\n", "\n\"n\"\t\"First Name\"\r1\ta,b\r2\té\r"])
def test_a_data_file_is_read_as_spreadsheets_save_it(tmp_path, content):
    file = with_data(tmp_path, content, ["{path = '/{d.n}/{d.First_Name}'}"])
    with Server() as server:
        load(server.url, "--scenario", file, "-c1", "-n3")
    assert targets(server) == ["/1/a%2Cb", "/2/%C3%A9", "/1/a%2Cb"]


@pytest.mark.parametrize("content, cause", [
    (b"n,m\n1,2\n3\n", "row 3 has 1 cells"), (b"n\n\xe9\n", "line 2 is not UTF-8"),
    (b"n\n\"1\n", "row 2 has a stray quote"), (b"n\n", "at least one more row"),
    (b"n,n\n1,2\n", "column 2 has the name")])
def test_a_bad_data_file_is_refused(tmp_path, content, cause):
    with Server() as server:
        done = run_load(server.url, "--scenario", with_data(tmp_path, content, ["{path = '/'}"]))
    assert done.returncode == 2 and cause in done.stderr


def test_journeys_are_drawn_by_weight_and_rows_at_random(tmp_path):
    file = with_data(tmp_path, "n\n1\n2\n", ["{path = '/{d.n}'}"], "random")
    file.write_text(file.read_text() + "[[journey]]\nweight = 2\nrequests = [{path = '/b'}]")
    with Server() as server:
        load(server.url, "--scenario", file, "-c1", "-n600")
    counts = collections.Counter(targets(server))
    assert [counts[path] for path in ("/1", "/2", "/b")] == pytest.approx([100, 100, 400], abs=40)


@pytest.mark.parametrize("given, sent", [
    (["a=1", "b=2; Path=/x/y", "a=3"], "b=2; a=3"),
    (["a=1; Path=/x/yz", "b=2; Path=/x/", "c=3; Path=/z"], "b=2"),
    (["a=1", "a=; Max-Age=0", "b=2; Max-Age=99999999999999999999"], "b=2"),
    (["a=1; Expires=Thu, 01-Jan-70 00:00:01 GMT", "b=2; expires=Fri, 31 Dec 9999 23:59:59 GMT",
      "c=3; Expires=soon", "d=4; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT"],
     "b=2; c=3; d=4"),
    (["a=1; Secure", "b=2; Domain=other.test", "c=3; Domain=127.0.0.1", "none"], "c=3")])
def test_the_cookie_jar(tmp_path, given, sent):
    headers = "".join(f"Set-Cookie: {cookie}\r\n" for cookie in given)
    file = journey(tmp_path, ["{path = '/x/set'}", "{path = '/x/y?q=/'}"])
    with Server(lambda _: reply(headers=headers)) as server:
        load(server.url, "--scenario", file, "-c1", "-n2")
    assert server.requests[1].header("cookie") == [sent]


@pytest.mark.parametrize("flags, kept", [([], []), (["--cookies"], ["a=1"])])
def test_plain_load_keeps_cookies_only_if_asked(flags, kept):
    with Server(lambda _: reply(headers="Set-Cookie: a=1\r\n")) as server:
        load(server.url, "-c1", "-n2", *flags)
    assert server.requests[1].header("cookie") == kept


@pytest.mark.parametrize("status, location, method, target", [
    (302, "../c d?x#f", "GET", "/c%20d?x"), (303, "?y", "GET", "/a/b?y"),
    (307, "ORIGINc", "POST", "/c"), (308, "c", "POST", "/a/c")])
def test_a_redirect_is_followed(status, location, method, target):
    def answer(request):
        place = location.replace("ORIGIN", server.url)
        return reply(b"end") if request.number > 1 else reply(
            b"", status, f"Location: {place}\r\nSet-Cookie: a=1; Path=/\r\n")

    with Server(answer) as server:
        result = load(server.url + "a/b?q", "-c1", "-n2", "--follow-redirects", "--cookies",
                      "--body", "x", "-H", "Content-Type: a/b", "--expect-body", "end")
    hop = server.requests[1]
    assert outcomes(result) == {"ok": 2} and (hop.method, hop.target) == (method, target)
    assert hop.header("cookie") == ["a=1"]
    assert (hop.body, hop.header("content-type")) == (
        (b"x", ["a/b"]) if method == "POST" else (b"", []))


def test_a_redirect_to_another_origin_or_without_end_fails():
    with Server() as other:
        with Server(lambda _: reply(b"", 302, f"Location: {other.url}\r\n")) as server:
            result = load(server.url, "-c1", "-n2", "--follow-redirects")
    assert outcomes(result) == {"bad_status": 2} and other.connections == 0
    assert "another origin" in result["failures"][0]["cause"]
    with Server(lambda _: reply(b"", 302, "Location: /\r\n")) as server:
        result = load(server.url, "-c1", "-n21", "--follow-redirects")
    assert outcomes(result) == {"ok": 20, "bad_status": 1}


def test_a_think_range_is_drawn_from():
    with Server() as server:
        load(server.url, "-c1", "-n20", "--think", "10ms..50ms")
    gaps = [b.arrived - a.arrived for a, b in itertools.pairwise(server.requests)]
    assert min(gaps) >= 0.01 and max(gaps) > 0.04


def test_users_come_and_go_in_stages():
    with Server() as server:
        result = load(server.url, "--user-stages", "400ms:2,400ms:0,400ms:0..4", "--think", "10ms",
                      "--interval", "200ms", "-t1")
    assert result["duration_s"] == 1.2 and result["series"][3]["ok"] == 0
    assert server.connections == 2 + 4


@pytest.mark.parametrize("flags", [[], ["--http2"]])
def test_a_rate_can_hold_its_connections(flags):
    with harness.server("reactive") as server:
        result = load(server.url + "/json", "-R400", "-n100", "-c25", "--hold-connections", *flags)
    assert outcomes(result) == {"ok": 100} and result["connections"]["opened"] == 25


def test_the_command_line_comes_after_the_file(tmp_path):
    file = journey(tmp_path, ["{path = '/'}"],
                   "[load]\nduration = '1h'\nconnections = 1\nwarmup = 'auto'\nheaders = {A = '1'}")
    with Server() as server:
        load(server.url, "--scenario", file, "-n3", "-H", "B: 2")
    assert [r.header("a") + r.header("b") for r in server.requests] == [["1", "2"]] * 3


@pytest.mark.parametrize("pace, users", [
    (["-c7", "-n100"], 7), (["-R200", "-n40"], 40),
    (["--user-stages", "1s:5", "--think", "20ms"], 5)])
def test_ranks_share_the_unique_rows(tmp_path, pace, users):
    with Shop() as shop:
        result = load(shop.url, "--scenario", shop_file(tmp_path), *pace, "--launcher", srun(3))
    assert sorted(shop.logins) == sorted(f"u{n}" for n in range(users))
    assert list(outcomes(result)) == ["ok"]
    assert result["journeys"]["finished"] == result["routes"][2]["requests"]["ok"] > 0
