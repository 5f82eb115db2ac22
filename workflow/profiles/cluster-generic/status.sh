#!/bin/sh
# Prints running, success or failed for the job with this id.
id=${1%%;*}
state=$(squeue --noheader --states=all --format=%T --jobs="$id" 2>/dev/null)
# Slurm forgets a finished job after a few minutes, but its accounting does not.
[ -n "$state" ] || state=$(sacct --noheader --allocations --parsable2 --format=State --jobs="$id" 2>/dev/null)
case $state in
    COMPLETED) echo success ;;
    BOOT_FAIL | CANCELLED* | DEADLINE | FAILED | NODE_FAIL | OUT_OF_MEMORY | PREEMPTED | TIMEOUT) echo failed ;;
    # No answer may only mean that the controller is busy.
    *) echo running ;;
esac
