"""When requests go out, and what is counted for the window."""

import statistics
import threading
import time

from scripted import Server, after, load, outcomes, reply, says


def test_starved_connections_are_counted():
    with Server(after(0.01), workers=4) as server:
        result = load(server.url, "-c32", "-d2s", "--timeout", "2500ms")
    assert result["connections"] == {"opened": 32, "starved": 28}
    assert 150 < result["goodput_rps"] <= 400
    assert result["requests"]["timeout"] == 28
    assert says(result, "no reply")


def test_a_warm_up_does_not_hide_a_connection_that_hangs():
    with Server(after(0.01), workers=1) as server:
        result = load(server.url, "-c3", "--warmup", "400ms", "-d200ms", "--timeout", "1s")
    assert result["requests"]["timeout"] == result["connections"]["starved"] == 2


def test_requests_under_way_are_seen_through():
    with Server(after(0.7)) as server:
        result = load(server.url, "-c10", "-d1s")
    assert outcomes(result) == {"ok": 20}
    assert (len(server.requests), result["goodput_rps"]) == (20, 10)
    assert says(result, "too short")


def test_a_window_is_judged_by_the_quickest_reply_of_the_whole_run():
    with Server(lambda r: reply() if r.number < 20 else after(0.1)(r)) as server:
        result = load(server.url, "-c1", "--warmup", "500ms", "-d500ms")
    assert result["latency_us"]["p50"] >= 100_000
    assert not says(result, "too short")


def test_a_stall_shows_in_every_request_that_fell_due():
    gate = threading.Lock()

    def stall_once(request):
        with gate:
            return after(1)(request) if request.number == 1000 else reply()

    with Server(stall_once) as server:
        result = load(server.url, "-c10", "-R1000", "-d4s")
    assert outcomes(result) == {"ok": 4000}
    assert 550_000 < result["latency_us"]["p90"] < 1_100_000
    assert 940_000 < result["latency_us"]["p99"] < 1_500_000
    assert result["generator"]["waited_for_connection"] > 900
    assert result["generator"]["lateness_us"]["p90"] < 200_000
    assert min(step["ok"] for step in result["series"]) == 0


def test_threads_take_turns_rather_than_sending_together():
    with Server() as server:
        result = load(server.url, "-t2", "-c200", "-R200", "-d3s")
    times = sorted(request.arrived for request in server.requests)
    assert outcomes(result) == {"ok": 600}
    gaps = [b - a for a, b in zip(times, times[1:])]
    assert sum(0.002 < gap < 0.008 for gap in gaps) > 200
    assert result["generator"]["cpu_share"] < 0.3


def test_a_rate_below_the_threads_loses_nothing():
    with Server() as server:
        result = load(server.url, "-t4", "-c8", "-R2", "-d5s", "--timeout", "1s")
    assert outcomes(result) == {"ok": 10}


def test_a_request_takes_a_free_connection_of_another_thread():
    with Server(lambda r: after(1.2)(r) if r.number == 1 else reply()) as server:
        result = load(server.url, "-t2", "-c2", "-R50", "-d1s")
    assert outcomes(result) == {"ok": 50}
    assert result["latency_us"]["p90"] < 400_000


def test_overload_gives_requests_up_and_blames_the_server():
    with Server(after(0.05)) as server:
        result = load(server.url, "-c1", "-R200", "-d1s", "--timeout", "600ms")
    assert result["requests"]["scheduled"] == 200
    assert result["requests"]["unsent"] == 200 - len(server.requests) > 150
    assert result["latency_us"]["p50"] == 600_000
    assert (result["valid"], result["generator"]["limit"]) == (True, "none")
    assert says(result, "connections were busy")


def test_the_warm_up_is_sent_and_not_counted():
    with Server() as server:
        result = load(server.url, "-R100", "--warmup", "300ms", "-n20")
    assert (result["requests"]["scheduled"], len(server.requests)) == (20, 50)


def test_the_warm_up_staggers_the_connections():
    with Server(after(0.2)) as server:
        load(server.url, "-c10", "--warmup", "1s", "-d100ms")
    firsts = {r.connection: r.arrived for r in reversed(server.requests)}
    assert max(firsts.values()) - min(firsts.values()) > 0.2


def test_stages_shape_the_time_series():
    with Server() as server:
        result = load(server.url, "--stages", "500ms:40,500ms:400,500ms:0..80",
                      "--interval", "500ms")
    assert result["requests"]["scheduled"] == 20 + 200 + 20
    before, spike, ramp = (step["ok"] for step in result["series"])
    assert spike > max(before, ramp)
    assert abs(before + spike + ramp - result["goodput_rps"] * 1.5) < 0.01


def test_think_time_is_not_latency():
    with Server() as server:
        result = load(server.url, "-c1", "-n4", "--think", "200ms")
    assert 0.6 <= result["duration_s"]
    assert result["latency_us"]["p50"] < 200_000


def test_slow_readers_are_reported_apart():
    with Server(lambda r: reply(b"x" * 4_000_000 if r.target == "/big" else b"ok")) as server:
        result = load(server.url, "-c1", "-d1s", "--slow-clients", "3", "--read-rate", "20KiB",
                      "--slow-route", "/big")
    slow = result["slow_clients"]
    assert 20_000 < slow["read_bytes"] <= 3 * 20 * 1024 * 1.1
    assert (slow["unfinished"], slow["requests"]["scheduled"]) == (3, 0)
    assert result["body_bytes"] == 2 * result["requests"]["ok"] > 0


def test_slow_senders_take_their_time():
    waits = []

    def note_wait(request):
        if request.body:
            waits.append(time.monotonic() - request.arrived)
        return reply()

    with Server(note_wait) as server:
        result = load(server.url, "-c1", "-d1s", "--think", "50ms", "--slow-clients", "2",
                      "--send-rate", "2000", "--slow-route", "/up " + "x" * 600)
    assert 2 <= result["slow_clients"]["requests"]["ok"] <= 6
    assert statistics.median(waits) > 0.1


def test_idle_connections_are_held():
    with Server() as server:
        result = load(server.url, "-c1", "-d700ms", "--think", "50ms", "--idle-connections", "20")
    assert result["idle_connections"] == {"asked": 20, "held": 20}
    assert len(server.requests) == 20 + result["requests"]["ok"]
