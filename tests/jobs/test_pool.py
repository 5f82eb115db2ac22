"""The pool and its clients as real processes, with a stage that tells where it ran."""

import json
import os
import subprocess
import sys
import time

import psutil
import pytest

from courtside.jobs import client
from courtside.jobs.calls import Call
from courtside.jobs.pool import HAND_OVER, Pool

WITH_A_STAGE = """
import json, os, signal, sys, time, types
from pathlib import Path
from courtside.cli import main
from courtside.errors import CourtsideError

def tell(output: Path, then: str = "") -> None:
    print("A stage may print.")
    place = [os.getpid(), os.getenv("CUDA_VISIBLE_DEVICES")]
    output.with_suffix(".new").write_text(json.dumps(place))
    output.with_suffix(".new").rename(output)
    if then == "fail":
        raise CourtsideError("a.mp4: no good.")
    if then == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    while then == "wait" and not output.with_name("go").exists():
        time.sleep(0.02)

sys.modules["courtside.stages.tell"] = types.SimpleNamespace(tell=tell)
main()
"""


@pytest.fixture
def open_pool(monkeypatch, tmp_path):
    monkeypatch.setenv(client.ADDRESS, "")
    monkeypatch.chdir(tmp_path)
    pools = []

    def opened(warm=("tell",), **options):
        pools.append(Pool(warm, **options))
        pools[-1].open()
        return pools[-1]

    yield opened
    for pool in pools:
        pool.close()


def start(name, then=""):
    command = [sys.executable, *HAND_OVER, sys.executable, "-c", WITH_A_STAGE, "stage", "tell"]
    command += [json.dumps({"output": name, "then": then}), "--log", f"{name}.log"]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


def told(path):
    for _ in range(3000):
        if path.exists():
            return json.loads(path.read_text())
        time.sleep(0.02)
    raise TimeoutError(path)


@pytest.mark.parametrize(("warm", "processes"), [(["tell"], 1), ([], 3)])
def test_warm_jobs_share_a_process_which_ends_with_the_pool(open_pool, tmp_path, warm, processes):
    pool = open_pool(warm)
    assert [start(name).wait() for name in "abc"] == [0] * 3
    workers = {told(tmp_path / name)[0] for name in "abc"}
    assert len(workers) == processes
    assert [(tmp_path / f"{name}.log").read_text().count("CPU-s") for name in "abc"] == [1] * 3
    pool.close()
    assert not any(map(psutil.pid_exists, workers))


def test_a_failure_or_a_crash_fails_that_job_alone(open_pool, tmp_path):
    open_pool()
    assert start("a", "fail").wait() == 1
    assert (tmp_path / "a.log").read_text() == "a.mp4: no good.\n"
    crashed = start("b", "die")
    assert "run out of memory" in crashed.communicate()[1]
    assert (crashed.returncode, start("c").wait()) == (1, 0)


def test_killing_a_job_stops_its_work(open_pool, tmp_path):
    open_pool()
    job = start("a", "wait")
    worker = psutil.Process(told(tmp_path / "a")[0])
    job.kill()
    assert not psutil.wait_procs([worker], 60)[1]


def test_jobs_that_run_together_each_see_another_gpu(open_pool, tmp_path):
    open_pool(on_gpu=["tell"], gpus=["3", "5"])
    jobs = [start(name, "wait") for name in "ab"]
    assert {told(tmp_path / name)[1] for name in "ab"} == {"3", "5"}
    (tmp_path / "go").touch()
    assert [job.wait() for job in jobs] == [0, 0]


def test_a_job_waits_for_the_one_that_took_it_along(open_pool, tmp_path):
    taken = Call("tell", {"output": "b"})
    open_pool(companions=lambda call: [taken] * (call.arguments["output"] == "a"))
    first = start("a", "wait")
    told(tmp_path / "a")
    second = start("b")
    # A job that nobody took along overtakes it.
    assert start("c").wait() == 0
    assert not (tmp_path / "b").exists()
    (tmp_path / "go").touch()
    assert (first.wait(), second.wait()) == (0, 0)


def test_a_client_without_the_key_is_turned_away(open_pool, tmp_path, monkeypatch):
    open_pool()
    address, key = json.loads(os.environ[client.ADDRESS])
    monkeypatch.setenv(client.ADDRESS, json.dumps([address, "wrong"]))
    assert start("a").wait() == 1
    assert not (tmp_path / "a").exists()
    monkeypatch.setenv(client.ADDRESS, json.dumps([address, key]))
    assert start("a").wait() == 0


def test_a_command_copied_from_a_log_runs_without_the_workflow(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (start("a").wait(), start("b", "fail").wait()) == (0, 1)
