"""The peak memory that scripts/bench-peers reads, from made-up files of a kernel before 6.2."""

import os

from peers import processes


def made_up(folder, high_water, resident):
    (folder / "status").write_text(f"Name:\tx\nVmHWM:\t{high_water} kB\n")
    (folder / "smaps_rollup").write_text(f"[rollup]\nRss:  {resident} kB\n")


def test_a_peak_that_only_the_kernel_saw_counts(tmp_path):
    made_up(tmp_path, high_water=50, resident=30)
    assert processes.peak_during(tmp_path, lambda: "done") == ("done", 50 * 1024)


def test_threads_that_end_with_the_work_count(tmp_path):
    made_up(tmp_path, high_water=10, resident=9)
    rollup = tmp_path / "smaps_rollup"
    rollup.rename(tmp_path / "after")
    os.mkfifo(rollup)

    def work():
        with rollup.open("w") as pipe:  # Waits for a reader.
            (tmp_path / "after").replace(rollup)
            pipe.write("[rollup]\nRss:  30 kB\n")

    assert processes.peak_during(tmp_path, work) == (None, 30 * 1024)
