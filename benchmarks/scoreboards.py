"""The part of `make accuracy` that scores scoreboards, and shots that are told twice."""

from collections import Counter
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

from courtside import open_features
from courtside.corpus.formats.times import as_seconds
from courtside.files import read_json

NEAR_SAMPLES = 1
"""A label's frame may fall between two samples."""


def score_readings(labels: Mapping[str, Any], results: Path) -> dict[str, dict[str, int]]:
    counts = {field: Counter[str]() for field in ("score", "clock", "period")}
    for video, label in labels.items():
        features = open_features(results / "features" / video)
        for reading in label["scoreboard"]:
            sample = min(round(reading["time"] * features.header.fps), len(features.time) - 1)
            near = features.scoreboard[max(sample - NEAR_SAMPLES, 0) : sample + NEAR_SAMPLES + 1]
            truths = {
                "score": reading["score"] if None not in (reading["score"] or [None]) else None,
                "clock": reading["clock"] and as_seconds(reading["clock"]),
                "period": reading["period"],
            }
            for field, truth in truths.items():
                read = [
                    v
                    for v in getattr(near, field).astype(float).round(1).tolist()
                    if v not in (-1, [-1, -1])
                ]
                if truth is not None:
                    counts[field].update(labelled=1, said=bool(read), right=truth in read)
    return {field: dict(count) for field, count in counts.items()}


def score_stretch(official: list[dict[str, Any]], game: Mapping[str, Any]) -> dict[str, Any]:
    """The league's scores against those that were read, from the first on."""
    true = [tuple(score) for score, _ in groupby(entry["score"] for entry in official)]
    read = [tuple(reading["score"]) for reading in game["scores"]]
    return {
        "changes": len(true) - 1,
        "found": len(set(true[1:]) & set(read)),
        "invented": len(set(read) - set(true)),
        "points": [rows["points"] for rows in game["teams"].values()],
        "true_points": [last - first for first, last in zip(true[0], true[-1], strict=True)],
    }


def shots_not_live(labels: Mapping[str, Any], results: Path) -> dict[str, int]:
    """The stretches labelled as replays or close-ups, and the shots told in them with no label."""
    stretches = shots = 0
    for video, label in labels.items():
        stretches += len(label["not_live"])
        for event in read_json(results / f"captions/{video}.json")["events"]:
            middle = sum(event["timestamp"]) / 2
            is_labelled = any(start <= middle <= end for start, end in label["timestamps"])
            is_dead = any(start <= middle <= end for start, end, _ in label["not_live"])
            is_shot = event["action"] in ("shot", "jump_shot", "layup", "dunk", "free_throw")
            shots += is_shot and is_dead and not is_labelled
    return {"stretches": stretches, "shots": shots}
