"""Scoring the hoop judge on close views."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from courtside.perception.detector.weights import CourtWeights
from courtside.perception.hoop.judge import Judge
from courtside.perception.hoop.training.real_hoops import read_hoop_clips


def check_judge(folders: Sequence[Path], weights: Path) -> dict[str, Any]:
    judge, clips = Judge(weights), read_hoop_clips(folders)
    wrong = [clip for clip in clips if (judge(clip.crops)[:, 1].max() > 0) != clip.scores]
    trained = CourtWeights.read(weights).training["judge"]["groups"]
    return {
        "clips": len(clips),
        "right": len(clips) - len(wrong),
        "false_baskets": sum(not clip.scores for clip in wrong),
        "groups_trained_on": sorted({clip.group for clip in clips}.intersection(trained)),
    }
