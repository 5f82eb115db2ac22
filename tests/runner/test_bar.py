from pathlib import Path

import pytest

from courtside.runner.bar import RunBar, due_costs
from courtside.stages.table import STAGES, WRITER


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


def test_a_video_that_is_not_yet_indexed_has_all_its_work_ahead():
    assert sum(due_costs({"decode": True}).values()) == cost(*(s.name for s in WRITER.values()))


def test_videos_count_by_their_length_and_the_bar_never_goes_back(monkeypatch):
    shown = []
    monkeypatch.setattr(RunBar, "_show", lambda _, share: shown.append(share))
    bar = RunBar({"short": 10, "long.v2": 30}.get)
    for video in ("short", "long.v2"):
        bar.plan("preview", video, is_due=True)
    for job, share in ("preview/long.v2", 0.5), ("train/x", 1), ("preview/long.v2", 0.1):
        bar.reach(Path(f"logs/{job}.log"), share)
    bar.reach(Path("logs/preview/short.log"), 1)
    assert shown == pytest.approx([0.375, 0.375, 0.625])
