"""Stands in for Slurm: srun.py RANKS SECONDS OPTIONS PROGRAM...

The last rank's clock seems so many seconds ahead, in all that it says and is told.
"""

import os
import subprocess
import sys
import threading

COUNT = int(sys.argv[1])
AHEAD = int(sys.argv[2]) * 10**9
assert sys.argv[3:6] == ["--cpu-bind=none", "--input=all", "--kill-on-bad-exit=1"]
ranks = [subprocess.Popen(
    sys.argv[6:], stdin=subprocess.PIPE, stdout=subprocess.PIPE if rank == COUNT - 1 else None,
    env=os.environ | {"SLURM_PROCID": str(rank), "SLURM_STEP_NUM_TASKS": str(COUNT)})
    for rank in range(COUNT)]


def shifted(line, by):
    head, moment = line.rsplit(maxsplit=1)
    return b"%s %d\n" % (head, int(moment) + by)


def broadcast():
    for line in sys.stdin.buffer:
        line = shifted(line, -AHEAD) if line.startswith(b"start ") else line
        for rank in ranks:
            os.write(rank.stdin.fileno(), line)


def relay():
    for line in ranks[-1].stdout:
        os.write(1, shifted(line, AHEAD) if b" time " in line else line)


for work in (broadcast, relay):
    threading.Thread(target=work, daemon=True).start()
os._exit(int(any(os.wait()[1] for _ in ranks)))
