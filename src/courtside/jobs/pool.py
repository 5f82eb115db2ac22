"""The workers of one run of the workflow. They are its children, and end with it.

A job's command is `client.py`, which hands the real command to this pool over a private socket.
"""

import atexit
import json
import os
import secrets
import shutil
import subprocess
import threading
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, Listener

from courtside.jobs import client
from courtside.jobs.calls import Call

HAND_OVER = ["-I", "-S", client.__file__]
"""Python's arguments, before a stage's command."""

GRACE = 10
"""Seconds for a stopped worker to clean up."""

KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}
"""glibc would hand each picture's memory back to the kernel, and fault it in again."""


class Worker:
    def __init__(
        self, courtside: Sequence[str], environment: dict[str, str], gpu: str | None
    ) -> None:
        self.software, self.gpu, self.stages = _software(courtside, environment), gpu, set[str]()
        environment = KEEP_FREED_MEMORY | environment
        if gpu is not None:
            environment["CUDA_VISIBLE_DEVICES"] = gpu
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            [*self.software, "worker"], stdin=pipe, stdout=pipe, env=environment
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def run(self, calls: Sequence[Call], log: str) -> int | str:
        """An exit status, or why the worker ended."""
        assert self._process.stdin and self._process.stdout
        self.stages.add(calls[0].stage)
        with suppress(OSError, ValueError):
            self._process.stdin.write(f"{json.dumps([log, calls])}\n".encode())
            self._process.stdin.flush()
            return 0 if json.loads(self._process.stdout.readline()) else 1
        status = self._process.wait()
        hint = " It may have run out of memory." if status == -9 else ""
        return f"The process of the {calls[0].stage} stage ended early, with status {status}.{hint}"

    def stop(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        try:
            self._process.wait(GRACE)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


class Pool:
    def __init__(
        self,
        warm: Collection[str],
        on_gpu: Collection[str] = (),
        gpus: Sequence[str] = (),
        companions: Callable[[Call], Sequence[Call]] = lambda _: (),
    ) -> None:
        """Stages that are not `warm` get a worker to themselves. Those `on_gpu` see one of `gpus`.

        `companions` gives the calls that have not started, and could share a call's decoding.
        """
        self._warm, self._on_gpu, self._gpus, self._companions = warm, on_gpu, gpus, companions
        self._idle: list[Worker] = []
        self._busy: list[Worker] = []
        self._claimed: set[str] = set()
        self._jobs_on = Counter[str | None]()
        self._changed = threading.Condition()

    def open(self) -> None:
        """Take the jobs of every process that this one starts from now on."""
        key = secrets.token_hex()
        listener = Listener(backlog=128, authkey=key.encode())
        os.environ[client.ADDRESS] = json.dumps([listener.address, key])

        def accept() -> None:
            while True:
                with suppress(AuthenticationError, EOFError, ConnectionError):
                    job = listener.accept()
                    threading.Thread(target=self._serve, args=[job], daemon=True).start()

        threading.Thread(target=accept, daemon=True).start()
        atexit.register(self.close)

    def close(self) -> None:
        for worker in [*self._busy, *self._idle]:
            worker.stop()

    def _serve(self, job: Connection) -> None:
        with job, suppress(EOFError, ConnectionError):
            command, environment = json.loads(job.recv_bytes())
            *courtside, _, stage, arguments, _, log = command
            call = Call(stage, json.loads(arguments))
            with self._changed:
                self._changed.wait_for(lambda: _output(call) not in self._claimed)
                others = self._companions(call) if stage in self._warm else ()
                calls = [call, *(own for own in others if _output(own) not in self._claimed)]
                gpu = self._least_busy_gpu() if {c.stage for c in calls} & {*self._on_gpu} else None
                worker = self._take(courtside, environment, stage, gpu)
                self._claimed |= set(map(_output, calls))
                self._jobs_on[gpu] += 1
            status = _run_while_wanted(job, worker, calls, log)
            # A failure may have left a library or a GPU in any state.
            if not (kept := status == 0 and stage in self._warm):
                worker.stop()
            with self._changed:
                self._busy.remove(worker)
                self._idle += [worker] * kept
                self._claimed -= set(map(_output, calls))
                self._jobs_on[gpu] -= 1
                self._changed.notify_all()
            job.send_bytes(json.dumps(status).encode())

    def _least_busy_gpu(self) -> str | None:
        return min(self._gpus, key=self._jobs_on.__getitem__, default=None)

    def _take(
        self, courtside: Sequence[str], environment: dict[str, str], stage: str, gpu: str | None
    ) -> Worker:
        self._idle = [worker for worker in self._idle if worker.alive]
        software = _software(courtside, environment)
        fitting = [w for w in self._idle if w.software == software and gpu in (None, w.gpu)]
        if fitting and stage in self._warm:
            self._idle.remove(worker := max(fitting, key=lambda own: stage in own.stages))
        else:
            worker = Worker(courtside, environment, gpu or self._least_busy_gpu())
        self._busy.append(worker)
        return worker


def _run_while_wanted(
    job: Connection, worker: Worker, calls: Sequence[Call], log: str
) -> int | str:
    """A client sends nothing more, so its socket becomes readable only when it is killed."""
    finished = threading.Event()

    def watch() -> None:
        with suppress(OSError):
            while not finished.wait(0.2):
                if job.poll() and not finished.is_set():
                    return worker.stop()

    threading.Thread(target=watch, daemon=True).start()
    try:
        return worker.run(calls, log)
    finally:
        finished.set()


def _output(call: Call) -> str:
    return call.arguments.get("output") or json.dumps(call)


def _software(courtside: Sequence[str], environment: dict[str, str]) -> list[str]:
    """Under conda, `python` is another program in each environment."""
    program, *arguments = courtside
    return [shutil.which(program, path=environment.get("PATH")) or program, *arguments]


def visible_gpus() -> list[str]:
    """Their names for CUDA_VISIBLE_DEVICES. Asking torch would take seconds."""
    if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name for name in listed.split(",") if name]
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    found = subprocess.run(query, capture_output=True, text=True)
    return [] if found.returncode else found.stdout.split()
