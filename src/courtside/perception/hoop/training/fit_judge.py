"""Fitting the hoop judge: to simulated clips frame by frame, and to real ones as wholes."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.perception.detector.training.augment import picture_probabilities
from courtside.perception.detector.training.run import Run, training_run
from courtside.perception.hoop.crops import SIDE, with_motion
from courtside.perception.hoop.judge_network import CELL, HoopJudge
from courtside.perception.hoop.training.real_hoops import RealHoop, varied
from courtside.perception.hoop.training.simulated_hoops import FRAMES, HoopClip, simulate_hoop
from courtside.weights.catalog import SHIPPED_HOOP_JUDGE

SIMULATED_PER_STEP, REAL_PER_STEP = 5, 3
SIMULATED_CLIPS_PER_STEP = 2
"""Drawing a clip costs as much as learning from it, so each is used several times."""
MAX_SIMULATED_CLIPS = 8000
EVENT_FRAMES = 3
"""A frame this near an event shows it. One up to twice as far counts neither way."""


def train_judge(
    pictures: Sequence[LabelledPicture],
    real: Sequence[RealHoop],
    output: Path,
    steps: int,
    device: str,
    seed: int,
    *,
    further: bool = False,
) -> None:
    """Afresh, or `further` from the shipped judge."""
    crops = hashlib.sha256(b"".join(clip.crops.tobytes() for clip in real)).hexdigest()
    data = {"pictures": len(pictures), "crops": crops, "groups": sorted({c.group for c in real})}
    start = SHIPPED_HOOP_JUDGE if further else None
    with training_run("judge", output, data, steps, device, seed, start, further=further) as run:
        run.weights.put({"judge": _fit(pictures, real, run)})


def _fit(pictures: Sequence[LabelledPicture], real: Sequence[RealHoop], run: Run) -> HoopJudge:
    steps, seed = run.steps, run.seed
    judge = run.start("judge", HoopJudge())
    clips = min(steps * SIMULATED_CLIPS_PER_STEP, MAX_SIMULATED_CLIPS)
    # Quiet stretches are many and alike, so a large kind counts for less than its size.
    kinds = [f"{clip.group} {clip.arrives}" for clip in real]
    chances = picture_probabilities(kinds) if real else None

    @lru_cache(clips)
    def simulated(number: int) -> HoopClip:
        return simulate_hoop(pictures, np.random.default_rng([seed, 0, number]))

    def losses(start: int) -> Iterator[Tensor]:
        for step in count(start):
            rng = np.random.default_rng([seed, 1, step])
            drawn = rng.integers(clips, size=SIMULATED_PER_STEP).tolist()
            chosen = rng.choice(len(real), REAL_PER_STEP, p=chances).tolist() if real else []
            filmed = [varied(real[number], rng) for number in chosen]
            yield _loss(judge, [_varied(simulated(n), rng) for n in drawn], filmed, run.device)

    run.fit("judge", judge, losses, steps, 3e-3)
    return judge


def _varied(clip: HoopClip, rng: np.random.Generator) -> HoopClip:
    if rng.random() < 0.5:
        return clip
    mirrored = clip.ball * [-1, 1] + [SIDE - 1, 0]
    return clip._replace(crops=np.ascontiguousarray(clip.crops[:, :, ::-1]), ball=mirrored)


def _loss(
    judge: HoopJudge, simulated: list[HoopClip], real: list[RealHoop], device: torch.device
) -> Tensor:
    crops = [clip.crops for clips in (simulated, real) for clip in clips]
    frames = torch.from_numpy(np.concatenate(list(map(with_motion, crops)))).to(device)
    events, ball = judge(frames, list(map(len, crops)))

    times = np.array([(clip.arrives, clip.scores) for clip in simulated], float)
    apart = ball.new_tensor(np.nan_to_num(abs(np.arange(FRAMES)[:, None] - times[:, None]), nan=99))
    counts, logits = (
        (apart <= EVENT_FRAMES) | (apart > 2 * EVENT_FRAMES),
        torch.stack(events[: len(times)]),
    )
    wanted = (apart <= EVENT_FRAMES).float()
    loss = 4 * binary_cross_entropy_with_logits(
        logits, wanted, counts * ball.new_tensor([0.7, 1.3])
    )
    places = ball.new_tensor(_ball_cells(np.concatenate([clip.ball for clip in simulated])))
    loss += -0.4 * (ball[: len(places)].log_softmax(1) * places).sum(1).mean()

    # All that is known of a real clip is whether some frame shows the event.
    happened = [(clip.arrives, clip.scores) for clip in real]
    signs = 1 - 2 * ball.new_tensor([*np.isfinite(times).tolist(), *happened])
    peaks = torch.stack([clip.topk(min(3, len(clip)), 0).values.mean(0) for clip in events])
    return loss + 0.6 * softplus(signs * peaks).mean()


def _ball_cells(ball: np.ndarray) -> np.ndarray:
    """(frames, 2) pixels -> (frames, cells + 1) shares. The last is for a ball out of the crop."""
    centres = np.arange(SIDE // CELL) * CELL + 0.5
    across, down = ((1 - np.abs(axis[:, None] - centres) / CELL).clip(0) for axis in ball.T)
    cells = (down[:, :, None] * across[:, None]).reshape(len(ball), -1)
    return np.column_stack([cells, 1 - cells.sum(1)])
