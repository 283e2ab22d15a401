"""The memory that the shell on another host reports, from made-up files of a kernel before 6.2."""

import re
import subprocess
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "runner/src/hosts/session.sh"


def process(root, pid, threads, counted, resident=None, files=0, sharers=1):
    folder = root / str(pid)
    folder.mkdir()
    (folder / "status").write_text(
        f"Name:\tx\nVmHWM:\t{counted} kB\nVmRSS:\t{counted} kB\nRssShmem:\t0 kB\n"
        f"Threads:\t{threads}\n")
    if resident:
        (folder / "smaps_rollup").write_text(
            f"0-f ---p 0 00:00 0 [rollup]\nRss:  {resident} kB\n"
            f"Pss_Anon:  {(resident - files) // sharers} kB\nPss_Shmem:  0 kB\n"
            f"Anonymous:  {resident - files} kB\n")


def readings(root, calls):
    """Each is the threads, and the KiB by the counters, by the page tables, and unshared."""
    functions = re.search(r"^measure\(\).*(?=^# A network)", SCRIPT.read_text(), re.M | re.S)[0]
    script = (f"say() {{ :; }}\nmembers() {{ ls; }}\n{functions.replace('/proc/', './')}\n"
              f"mark=m\n{calls}")
    done = subprocess.run(["sh", "-c", script], cwd=root, capture_output=True, text=True)
    assert done.stderr == ""
    rows = [list(map(int, line.split()[7:])) for line in done.stdout.splitlines()]
    return [(threads, counted // 1024, exact // 1024, unshared // 1024)
            for threads, counted, _, exact, unshared in rows]


def test_many_threads_are_weighed_by_the_page_tables_while_they_live(tmp_path):
    process(tmp_path, 7, threads=1000, counted=10_000, resident=30_000)
    glance, walk = (1000, 10_000, 0, 0), (1000, 10_000, 30_000, 30_000)
    assert readings(tmp_path, "open_window; look; look") == [glance, walk, glance, walk, glance]


def test_few_threads_are_weighed_only_after_the_window(tmp_path):
    process(tmp_path, 7, threads=2, counted=10_000, resident=10_300)
    assert readings(tmp_path, "open_window; look; close_window") == [
        *[(2, 10_000, 0, 0)] * 3, (2, 10_000, 10_300, 10_300)]


def test_shared_pages_count_once_and_hidden_page_tables_by_the_counters(tmp_path):
    for pid in (7, 8):
        process(tmp_path, pid, threads=1, counted=9_000, resident=12_000, files=2_000, sharers=2)
    process(tmp_path, 9, threads=1, counted=5_000)
    assert readings(tmp_path, "open_window; close_window")[-1] == (3, 23_000, 29_000, 17_000)
