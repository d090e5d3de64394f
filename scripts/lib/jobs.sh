# Runs checks in the background, so that no core idles while one of them compiles, sleeps or waits.
# shellcheck shell=bash
job_names=()
declare -A job_pids=()
mkdir -p "$BUILD/logs"

# start_job NICENESS SCRIPT: its output goes to $BUILD/logs. It gets a process group of its own, so
# that all of it can be stopped. It cannot ask for a password, so install what it needs first.
start_job() {
    local name=${2##*/} TIMEFORMAT='That took %0R s, and %0U s of CPU.'
    set -m
    { time nice -n "$1" "$2"; } </dev/null >"$BUILD/logs/$name.log" 2>&1 &
    set +m
    job_names+=("$name")
    job_pids[$name]=$!
}

# Waits for the jobs and prints their output, in the order started, up to the first that failed.
finish_jobs() {
    local name status=0
    for name in "${job_names[@]}"; do
        step "$name"
        wait "${job_pids[$name]}" || status=$?
        cat "$BUILD/logs/$name.log"
        [ $status = 0 ] || { echo "$name failed" >&2 && exit $status; }
        unset "job_pids[$name]"
    done
}

stop_jobs() {
    local pid
    for pid in "${job_pids[@]}"; do kill -- "-$pid" 2>/dev/null || true; done
}
trap stop_jobs EXIT
