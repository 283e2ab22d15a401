import json
import os
import signal
import sys
from pathlib import Path

import pytest
import scripted
from harness import BIN, tandem, wait_until

RANK = "tandem load --as-rank"
SRUN = Path(__file__).with_name("srun.py")


@pytest.fixture
def url(lab):
    server = lab.start(BIN / "tandem-server", "--model", "reactive", "--port", "0", "--host",
                       lab.addresses["here"])
    return server.stdout.readline().split()[-1]


def served(lab, url):
    ask = "import sys, http.client as h; c = h.HTTPConnection(sys.argv[1]); " \
          "c.request('GET', '/stats'); print(c.getresponse().read().decode())"
    out, _ = lab.finish(lab.start(sys.executable, "-S", "-c", ask, url.removeprefix("http://")))
    return json.loads(out)["requests"]


def result_of(process):
    out, err = process.communicate(timeout=120)
    assert out, err
    return scripted.checked(out, process.returncode)


def under_way(lab, url, *options):
    process = lab.tandem("load", url + "/delay/5", "-d", "60s", "--json", "-", *options,
                         "--launcher", lab.mpirun("one,two"))
    wait_until(lambda: served(lab, url) > 20)
    return process


def test_ranks_on_two_hosts_share_the_rate_and_merge_exactly(lab, url):
    result = result_of(lab.tandem("load", url + "/plaintext", "-R", "401", "-d", "1s", "--json",
                                  "-", "--launcher", lab.mpirun("one:2,two")))
    assert result["requests"]["scheduled"] == result["requests"]["ok"] == served(lab, url) == 401
    assert [(rank["host"], rank["scheduled"]) for rank in result["ranks"]] == [
        ("one", 134), ("one", 134), ("two", 133)]
    assert sum(step["ok"] for step in result["series"]) == round(result["goodput_rps"])
    assert result["clock_skew_us"] <= result["clock_skew_error_us"]  # They share one clock.


def test_ranks_are_unbound_and_keep_their_figures_at_ctrl_c(lab, url):
    process = under_way(lab, url, "--route", "/delay/6", "-c", "5")
    ranks = lab.find("one", RANK) + lab.find("two", RANK)
    assert [os.sched_getaffinity(pid) for pid in ranks] == [os.sched_getaffinity(0)] * 2
    os.killpg(process.pid, signal.SIGINT)
    result = result_of(process)
    assert result["exit"] == 130 and result["interrupted"]
    assert result["requests"]["ok"] > 10 and result["connections"]["opened"] == 5


def test_a_killed_rank_makes_the_result_invalid(lab, url):
    process = under_way(lab, url)
    os.kill(*lab.find("two", RANK), signal.SIGKILL)
    result = result_of(process)
    assert (result["exit"], result["valid"]) == (1, False)
    assert result["generator"]["limit"] == "lost_rank" and result["requests"]["scheduled"] == 0


def test_no_rank_outlives_a_killed_tandem(lab, url):
    process = under_way(lab, url)
    assert lab.find("one", RANK)
    process.kill()
    wait_until(lambda: not lab.find("one", RANK) + lab.find("two", RANK))


def test_the_loopback_is_refused_for_ranks_on_other_hosts(lab):
    _, err = lab.finish(lab.tandem("load", "localhost:1", "--launcher", lab.mpirun("one")), 2)
    assert "a rank on one would take localhost for its own host" in err


def test_a_scenario_leaves_out_a_trial_that_lost_a_rank(lab, tmp_path):
    launcher = lab.mpirun("one,two")
    process = lab.run(tmp_path, f"""
        arms = ["reactive"]
        rounds = 2
        route = [{{ path = "/delay/5", headers = {{ X-Token = "${{TOKEN}}" }} }}]
        load = {{ warmup = "0s", duration = "2s", connections = 16, launcher = "{launcher}" }}
        [hosts]
        local_address = "{lab.addresses['here']}" """, TOKEN="open-sesame")
    pid, = wait_until(lambda: lab.find("two", RANK))
    established = " 01 "
    wait_until(lambda: Path(f"/proc/{pid}/net/tcp").read_text().count(established) >= 8)
    assert not any("open-sesame" in line for host in lab.addresses
                   for line in lab.processes(host).values())
    os.kill(pid, signal.SIGKILL)
    process.communicate(timeout=120)
    lost, kept = (json.loads(line)["outcome"] for line in open(tmp_path / "out/trials.jsonl"))
    assert lost["status"] == "spoiled" and "a rank was lost" in lost["reason"]
    assert kept["measurement"]["traffic"]["goodput_rps"] > 0


# The rest needs neither root nor MPI: srun.py stands in for Slurm.

def srun(ranks, seconds_ahead=0):
    return f"{sys.executable} -S '{SRUN}' {ranks} {seconds_ahead}"


def test_ranks_share_connections_requests_and_sequences_and_pool_their_latencies():
    def handle(request):
        return scripted.after(0.2 if int(request.target[1:]) % 3 == 0 else 0)(request)

    with scripted.Server(handle) as server:
        result = scripted.load(server.url + "{seq}", "-c", "7", "-n", "30", "--body-size", "9KiB",
                               "--launcher", srun(3))
    assert server.connections == result["connections"]["opened"] == 7
    assert sorted(int(request.target[1:]) for request in server.requests) == list(range(1, 31))
    assert {len(request.body) for request in server.requests} == {9216}
    # One rank of the three had all the slow replies, so an average of theirs would be a third.
    assert result["latency_us"]["p90"] >= 200_000 > result["latency_us"]["p50"]


def test_ranks_start_together_although_a_clock_is_an_hour_ahead():
    with scripted.Server() as server:
        result = scripted.load(server.url, "-R", "20", "-d", "300ms", "--launcher", srun(2, 3600))
    assert abs(result["clock_skew_us"] - 3600e6) <= result["clock_skew_error_us"]
    assert len(server.requests) == 6
    assert server.requests[-1].arrived - server.requests[0].arrived < 5


@pytest.mark.parametrize("options, variables, words", [
    (["--launcher", "ssh one"], {}, "mpirun or Slurm's srun"),
    (["--launcher", "/no/such/mpirun"], {}, "cannot start /no/such/mpirun"),
    (["--launcher", "false srun"], {}, "the ranks did not start"),
    (["--launcher", srun(3), "-c", "2"], {}, "3 ranks need at least 3 connections"),
    (["--launcher", srun(2), "--engine", "wrk"], {}, "wrk cannot do ranks"),
    ([], {"OMPI_COMM_WORLD_RANK": "1", "OMPI_COMM_WORLD_SIZE": "2"}, "--launcher 'mpirun")])
def test_what_cannot_be_shared_out_is_refused_before_any_load(options, variables, words):
    with scripted.Server() as server:
        done = tandem("load", server.url, *options, env=os.environ | variables)
    assert done.returncode == 2 and words in done.stderr
    assert server.connections == 0
