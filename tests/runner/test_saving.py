"""What a run saves is whole and is about the servers as they were measured."""

import json
import os
import resource
import signal
import subprocess

import pytest
from harness import BIN

BRIEF = ["--warmup", "0s", "-d", "100ms", "-c", "1", "--no-report", "--out", "out"]


def cut_after_first_trial(trials, *arguments):
    trials.compare(*arguments)
    journal = trials.out / "trials.jsonl"
    journal.write_text(journal.read_text().splitlines(keepends=True)[0])


@pytest.mark.parametrize("closing", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_closed_streams_write_into_no_file(trials, closing):
    done = subprocess.run(
        ["sh", "-c", f'"$@" {closing}', "sh", BIN / "tandem", "compare", "--arm", "reactive",
         "--arm", "threads", "--path", "/delay/5", "--rounds", "1", *BRIEF],
        cwd=trials.folder, capture_output=True)
    assert done.returncode == 0
    lines = trials.read("trials.jsonl").splitlines()
    assert sorted(json.loads(line)["arm"] for line in lines) == ["reactive", "threads"]


def test_resume_refuses_a_program_that_a_script_starts_once_it_has_changed(trials):
    (trials.folder / "app").mkdir()
    program = trials.folder / "app" / "serve-1.sh"
    program.write_text("exec " + trials.stub().replace("{port}", "$PORT"))
    (trials.folder / "start").write_text("echo started >>starts.log; cd app && sh serve-1.sh")
    arguments = ["--arm", "a=sh start {port}", "--arm", "b=sh start {port}", "--rounds", "2"]
    cut_after_first_trial(trials, *arguments)
    assert trials.compare(*arguments, "--resume").returncode == 0

    program.write_text(program.read_text() + " errs")
    refused = trials.compare(*arguments, "--resume")
    assert refused.returncode == 2 and "serve-1.sh has changed" in refused.stderr


@pytest.mark.parametrize("token, body", [("second", "one"), ("first", "two")])
def test_resume_refuses_another_variable_or_body(trials, token, body):
    arguments = ["--arm", "reactive", "--arm", "threads", "--path", "/echo", "--body-file", "body",
                 "--rounds", "1", "-R", "100", "-H", "X-Token: ${TOKEN}", "--resume"]
    (trials.folder / "body").write_text("one")
    assert trials.compare(*arguments, env=os.environ | {"TOKEN": "first"}).returncode == 0
    (trials.folder / "body").write_text(body)
    refused = trials.compare(*arguments, env=os.environ | {"TOKEN": token})
    assert refused.returncode == 2 and "cannot resume" in refused.stderr


def files_of_at_most(size):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    return limit


def test_results_that_cannot_be_written_keep_the_verdict_and_its_status(trials):
    arguments = ["--arm", f"old={trials.stub()}", "--arm", f"new={trials.stub('errs')}",
                 "--rounds", "3", "--fail-if-worse", "10%"]
    (trials.out / "results.json" / "in-the-way").mkdir(parents=True)
    done = trials.compare(*arguments)
    assert done.returncode == 1 and "Gate: failed" in done.stdout
    assert "cannot write" in done.stderr and not list(trials.out.glob("*.part"))


def test_trials_that_cannot_be_saved_are_judged_all_the_same(trials):
    done = trials.compare("--arm", f"a={trials.stub()}", "--arm", f"b={trials.stub()}",
                          "--rounds", "3", preexec_fn=files_of_at_most(4096))
    assert "goodput ratio" in done.stdout and "[6/6]" in done.stderr
    assert done.returncode == 1 and "could not be saved" in done.stderr
