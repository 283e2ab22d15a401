"""What the shell on another host reports of memory, from made-up files."""

import re
import subprocess
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "runner/host/src/session.sh"


def test_the_page_tables_are_read_between_two_statuses_and_only_when_asked_for(tmp_path):
    (tmp_path / "7").mkdir()
    status = ["VmHWM:\t2 kB", "VmRSS:\t1 kB", "RssShmem:\t0 kB", "Threads:\t9"]
    rollup = ["Rss:  3 kB", "Pss_Anon:  2 kB", "Pss_Shmem:  0 kB", "Anonymous:  2 kB"]
    (tmp_path / "7/status").write_text("\n".join(["Name:\tx", *status, ""]))
    (tmp_path / "7/smaps_rollup").write_text("\n".join(["0-f ---p 0 [rollup]", *rollup, ""]))
    functions = re.search(r"^read_clocks\(\).*(?=^# A network)", SCRIPT.read_text(), re.M | re.S)[0]
    script = (f"say() {{ echo \"$*\"; }}\nmembers() {{ ls; }}\n{functions.replace('/proc/', './')}"
              "look; read_memory exact")
    done = subprocess.run(["sh", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stderr == ""
    counters = [f"field ./7/status:{line}" for line in status]
    walk = [f"field ./7/smaps_rollup:{line}" for line in rollup]
    assert done.stdout.splitlines() == [
        *counters, "memory counters", *counters, *walk, *counters, "memory exact"]
