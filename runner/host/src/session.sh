#!/bin/sh
# What a shell on another host is told first. It then reads calls of these functions from the same
# input, and clears up when that ends. $mark starts each answer, to tell it from a server's output.
: "${mark:?}"
exec 2>&1
dir=$(mktemp -d "${TMPDIR:-/tmp}/tandem-XXXXXX") || exit
: >"$dir/tree"
exec 8<"$dir/tree"
grace=0
starter=

say() { printf '%s %s\n' "$mark" "$*"; }

# The program and all that it started. A daemon may leave the session, close the descriptor or
# overwrite its environment, so any one of the three is enough.
members() {
  {
    for each in /proc/[0-9]*; do
      # shellcheck disable=SC3013 # Every shell for Linux has -ef.
      [ "$each/fd/9" -ef "$dir/tree" ] && echo "$each"
    done
    grep -lF "TANDEM_TREE=$dir" /proc/[0-9]*/environ
    grep -H '' /proc/[0-9]*/stat
  } 2>/dev/null | awk -v session="$(cat "$dir/pid" 2>/dev/null)" '
    { split($0, path, "/"); pid = path[3] }
    path[4] !~ /^stat:/ { marked[pid] = 1; next }
    sub(/.*\) /, "") && NF > 20 {
      if ($1 != "Z") parent[pid] = $2
      if (session + 0 > 0 && $4 == session) marked[pid] = 1
    }
    END {
      for (pid in parent) {
        for (up = pid; up in parent && !(up in marked);) up = parent[up]
        if (up in marked) print pid
      }
    }' | sort -n
}

# Runs the function `program`, which ends in an exec.
start() {
  (
    (export TANDEM_TREE="$dir" && program) 8<&- 9<"$dir/tree" &
    echo $! >"$dir/pid"
    wait $!
    status=$?
    while [ $status = 0 ] && [ -n "$(members)" ]; do sleep 0.5; done
    say ended $status
  ) </dev/null &
  starter=$!
}

signal() { read -r pid <"$dir/pid" && kill -s "$1" "$pid"; }

# shellcheck disable=SC2046 # One word for each process.
clear_up() {
  kill -s TERM $(members)
  while [ $grace -gt 0 ] && [ -n "$(members)" ]; do sleep 0.1; grace=$((grace - 1)); done
  while kill -s KILL $(members); do sleep 0.01; done
  rm -rf "$dir"
} 2>/dev/null

# Sums these files of /proc/PID over $tree. Reading each thread of very many would take too long.
# The memory is that of process::read_memory, and the status that of MemoryReading::may_lag.
# shellcheck disable=SC2046
measure() {
  names=$*
  set --
  for pid in $tree; do
    for name in $names; do set -- "$@" "/proc/$pid/$name"; done
    case $names in stat*) set -- "$@" $(threads_of "$pid") ;; esac
  done
  grep -Hs '' /dev/null "$@" | awk -v mark="$mark" '
    /\/stat:/ { sub(/.*\) /, ""); user += $12 + $14; kernel += $13 + $15 }
    /\/schedstat:/ { sub(/.*:/, ""); run += $1; switches += $3 }
    { pid = $1; sub(/\/[a-z_]*:.*/, "", pid) }
    /:VmRSS:/ && $2 > counted[pid] + 0 { counted[pid] = $2 }
    /:(VmHWM|Threads|RssShmem|Rss|Anonymous|Pss_Anon|Pss_Shmem):/ {
      split($1, key, ":"); field[pid, key[2]] = $2
    }
    /:Rss:/ { walked = 1 }
    END {
      for (pid in counted) {
        if (!counted[pid]) continue
        count++; resident += counted[pid]
        threads += field[pid, "Threads"]; peak += field[pid, "VmHWM"]
        size = field[pid, "Rss"] ? field[pid, "Rss"] : counted[pid]
        exact += size
        if (!field[pid, "Pss_Anon"]) { own += size; continue }
        own += field[pid, "Pss_Anon"] + field[pid, "Pss_Shmem"]
        size -= field[pid, "Anonymous"] + field[pid, "RssShmem"]
        if (size > files) files = size
      }
      printf "%s reading %.0f %.0f %.0f %.0f %.0f %.0f %.0f %.0f %.0f %.0f\n", mark, user, kernel,
        run, switches, count, threads, resident * 1024, peak * 1024, walked * exact * 1024,
        walked * (own + files) * 1024
      exit !(threads >= count + 16 && threads * 256 >= resident / 10)
    }'
}

measure_exactly() { measure status smaps_rollup status; }

threads_of() {
  set -- "/proc/$1/task/"*
  [ $# -gt 256 ] || printf '%s/schedstat\n' "$@"
}

is_one() { [ $# = 1 ]; }

# shellcheck disable=SC2086
open_window() {
  tree=$(members)
  peak=unknown
  is_one $tree && { echo 5 >"/proc/$tree/clear_refs"; } 2>/dev/null && peak=reset
  looks=0
  measure stat status
  may_lag=$?
  say opened $peak
  [ $may_lag != 0 ] || measure_exactly
}

# Walking the page tables costs the server, so most looks do without.
# shellcheck disable=SC2086
look() {
  is_one $tree || tree=$(members)
  measure status || return 0
  [ $((looks % 4)) != 0 ] || measure_exactly
  looks=$((looks + 1))
}

# The load has just ended, so the clocks are read before anything slower.
close_window() {
  measure stat status
  known=$tree
  tree=$(members)
  [ "$tree" = "$known" ] || measure stat status
  say closed
  measure_exactly
  say weighed
}

# A network that fails silently never ends the input, so the runner also has to keep calling `beat`.
beat() { : >"$dir/beat"; }
beat
(
  trap 'kill $!; exit' TERM
  while rm "$dir/beat"; do sleep 15 & wait $!; done
  # shellcheck disable=SC3013
  [ "/proc/$$/fd/8" -ef "$dir/tree" ] && kill -s KILL $$
  clear_up
) </dev/null >/dev/null 2>&1 &
watchdog=$!

trap : PIPE
trap 'clear_up; kill $watchdog; wait $watchdog $starter' EXIT
# shellcheck disable=SC3045 # Every shell for Linux has these.
ulimit -n "$(ulimit -Hn)"

# Below the range that the kernel hands out to clients.
port=$((20000 + $$ % 10000))
while grep -qs ":$(printf %04X $port) " /proc/net/tcp /proc/net/tcp6; do port=$((port + 1)); done
reached=${SSH_CONNECTION% *}
say hello "${reached##* }" $port "$(nproc)" "$(getconf CLK_TCK)" "$dir"
