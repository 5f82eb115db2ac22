"""The sentences of the simulated plays, as ActivityNet's JSON."""

from pathlib import Path

from courtside.corpus.annotations import Annotation, write_annotations
from courtside.simulation.plays import simulate_play


def simulate_annotations(numbers: dict[str, int], seed: int, output: Path) -> None:
    """`numbers` maps each video's id to its play."""
    plays = {video: simulate_play([seed, number]) for video, number in numbers.items()}
    write_annotations(
        output, {video: Annotation(p.events, p.duration) for video, p in plays.items()}
    )
