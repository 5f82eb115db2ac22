import json
import os
import socket

import psutil
import pytest

from courtside.runner.locks import release_dead_lock

HERE, PARENT = socket.gethostname(), psutil.Process(os.getppid())
UNUSED_PID = 2**30


@pytest.mark.parametrize(
    ("owner", "command", "stays"),
    [
        pytest.param(f"{PARENT.pid}@{HERE}", PARENT.cmdline(), True, id="alive"),
        pytest.param(f"{UNUSED_PID}@elsewhere", ["snakemake"], True, id="on another machine"),
        pytest.param(f"{UNUSED_PID}@{HERE}", ["snakemake"], False, id="dead"),
        pytest.param(f"{PARENT.pid}@{HERE}", ["snakemake"], False, id="its number is reused"),
    ],
)
def test_a_lock_is_released_only_if_its_owner_is_surely_dead(tmp_path, owner, command, stays):
    for folder in ("locks", "courtside-runs"):
        (tmp_path / folder).mkdir()
    (lock := tmp_path / "locks/0.output.lock").write_text("results/videos.tsv\n")
    (tmp_path / "courtside-runs" / owner).write_text(json.dumps(command))
    release_dead_lock(tmp_path)
    assert lock.exists() == stays
