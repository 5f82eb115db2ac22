from functools import partial
from pathlib import Path

import pytest

from courtside import progress
from courtside.progress import Progress
from courtside.runner.bar import RunBar, due_costs
from courtside.stages.table import STAGES


def cost(*names):
    return pytest.approx(sum(STAGES[name].cost.cpu_seconds for name in names))


def test_what_reads_a_due_cache_is_due_and_a_follower_counts_in_its_leader():
    planned = dict.fromkeys(
        ["decode", "segment", "flow", "track", "numbers", "pose", "regions"], False
    )
    assert due_costs(planned) == {}
    assert due_costs(planned | {"track": True}) == {
        "track": cost("track"),
        "numbers": cost("numbers", "pose", "regions"),
    }


def test_a_video_that_is_not_yet_indexed_has_the_work_of_the_targets_ahead(monkeypatch):
    shown = []
    monkeypatch.setattr(RunBar, "_show", lambda _, share: shown.append(share))
    bar = RunBar({"game": 100}.get, ["rims"])
    bar.plan("decode", "game", is_due=True)
    bar.reach(Path("logs/decode/game.log"), 1)
    assert STAGES["decode"].cost.cpu_seconds / shown[0] == cost("decode", "breaks", "rims")


def test_videos_count_by_their_length_and_the_bar_never_goes_back(monkeypatch):
    shown = []
    monkeypatch.setattr(RunBar, "_show", lambda _, share: shown.append(share))
    bar = RunBar({"short": 10, "long.v2": 30}.get)
    for video in ("short", "long.v2"):
        bar.plan("preview", video, is_due=True)
    bar.reach(Path("logs/preview/long.v2.log"), 0)
    for job, share in ("preview/long.v2", 0.5), ("train/x", 1), ("preview/long.v2", 0.1):
        bar.reach(Path(f"logs/{job}.log"), share)
    bar.reach(Path("logs/preview/short.log"), 1)
    assert shown == pytest.approx([0, 0.375, 0.375, 0.625])


def test_what_a_stopped_run_did_is_no_part_of_the_pace(monkeypatch):
    shown, bar = [], RunBar({"resumed": 100, "new": 20}.get)
    monkeypatch.setattr(RunBar, "_show", lambda _, share: shown.append(share))
    monkeypatch.setattr(Progress, "listener", partial(bar.reach, Path("logs/hoop/resumed.log")))
    monkeypatch.setattr(progress, "LISTENER_INTERVAL", 0)
    for video in ("resumed", "new"):
        bar.plan("hoop", video, is_due=True)
    Progress("hoop", 100, done=80).reach(90)
    assert shown == pytest.approx([0, 0.25])
