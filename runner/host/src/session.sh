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
signal_all() { kill -s "$1" $(members); } 2>/dev/null

clear_up() {
  signal_all TERM
  signal_all CONT
  while [ $grace -gt 0 ] && [ -n "$(members)" ]; do sleep 0.1; grace=$((grace - 1)); done
  while signal_all KILL; do sleep 0.01; done
  rm -rf "$dir"
} 2>/dev/null

# These two read /proc for a process::RemoteMeter. Reading each thread of very many would take too
# long.
# shellcheck disable=SC2046
read_clocks() {
  set --
  for pid in $tree; do set -- "$@" "/proc/$pid/stat" $(threads_of "$pid"); done
  grep -Hs '' /dev/null "$@" | awk -v mark="$mark" '
    /\/stat:/ { sub(/.*\) /, ""); count++; user += $12 + $14; kernel += $13 + $15 }
    /\/schedstat:/ { sub(/.*:/, ""); run += $1; switches += $3 }
    END { printf "%s clocks %d %.0f %.0f %.0f %.0f\n", mark, count, user, kernel, run, switches }'
}

# Each line is a write of its own, so the program's output cannot split it.
read_memory() {
  precision=$1
  set --
  for pid in $tree; do
    set -- "$@" "/proc/$pid/status"
    [ "$precision" != exact ] || set -- "$@" "/proc/$pid/smaps_rollup" "/proc/$pid/status"
  done
  grep -HsE '^(VmRSS|VmHWM|Threads|RssShmem|Rss|Anonymous|Pss_Anon|Pss_Shmem):' /dev/null "$@" |
    while read -r line; do say field "$line"; done
  say memory "$precision"
}

threads_of() {
  set -- "/proc/$1/task/"*
  [ $# -gt 256 ] || printf '%s/schedstat\n' "$@"
}

is_one() { [ $# = 1 ]; }

# shellcheck disable=SC2086
open_window() {
  tree=$(members)
  reset=
  is_one $tree && { echo 5 >"/proc/$tree/clear_refs"; } 2>/dev/null && reset=/proc/$tree
  say opening "$reset"
  read_clocks
  say opened
}

# shellcheck disable=SC2086
look() {
  is_one $tree || tree=$(members)
  read_memory counters
}

# The load has just ended, so the clocks are read before anything slower.
close_window() {
  read_clocks
  known=$tree
  tree=$(members)
  [ "$tree" = "$known" ] || read_clocks
  read_memory exact
  say closed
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
