"""A process that does one job after another, and so imports and loads everything once."""

import _thread
import json
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

from courtside.jobs.calls import Call, run_call
from courtside.loaded import keeping_models


def serve() -> None:
    """Each line of standard input is a job, and is answered by one. Its end stops even a job."""
    # Libraries and their child processes must not read or write on these two.
    requests, replies = os.fdopen(os.dup(0), "rb", 0), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    # A thread that comes back from a network would otherwise wait 5 ms for its turn.
    sys.setswitchinterval(0.0005)
    jobs, busy = SimpleQueue[bytes](), threading.Event()

    def listen() -> None:
        for line in requests:
            jobs.put(line)
        jobs.put(b"")
        if busy.is_set():
            _thread.interrupt_main()

    threading.Thread(target=listen, daemon=True).start()
    with suppress(KeyboardInterrupt, BrokenPipeError), keeping_models():
        while line := jobs.get():
            busy.set()
            log, calls = json.loads(line)
            call, *companions = (Call(*own) for own in calls)
            succeeded = run_call(call, Path(log), companions)
            busy.clear()
            print(json.dumps(succeeded), file=replies, flush=True)
