"""Fitting the ball's spotter and judge, each on the mistakes that were made before it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, pad
from tqdm import tqdm

from courtside.cache.labels import Kind
from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.perception.detector.ball_networks import BallJudge, BallSpotter, load_ball_network
from courtside.perception.detector.ball_places import (
    PATCH,
    SPOTTER_STRIDE,
    TYPICAL_DIAMETER_PIXELS,
    padded,
    read_places,
)
from courtside.perception.detector.change import with_change
from courtside.perception.detector.grid import STRIDE
from courtside.perception.detector.training.augment import Crop, cut_out_balls, degrade
from courtside.perception.detector.training.ball_tiles import Place, TileSampler, redden
from courtside.perception.detector.training.loss import focal_loss
from courtside.perception.detector.training.run import Run
from courtside.perception.detector.training.stills import (
    Still,
    load_ball_still,
    simulated_moment,
    simulated_still,
)
from courtside.perception.features.backbone import Backbone
from courtside.perception.geometry import centres, sizes
from courtside.weights.catalog import RESNET18

REAL, PASTED, PASTED_DECOYS, DECOYS = 11, 4, 1, 16
"""The tiles of a batch."""

SPOTTER_TILE_PIXELS, MIN_STILL_PIXELS = 96, 48
DECOYS_PER_PICTURE, PIXELS_PER_DECOY = 16, 5000
SIMULATED_SHARE = 0.02
MAX_DECOY_BELIEF = 0.5
"""The decoys that are believed most are balls that nobody labelled."""


def fit_ball(
    pictures: Sequence[LabelledPicture], run: Run, frames: Iterable[Still] = ()
) -> dict[str, nn.Module]:
    """`frames` are from videos, and show what a ball's motion really looks like."""
    rng = np.random.default_rng([run.seed, 2])
    simulated = range(round(SIMULATED_SHARE * len(pictures)))
    # Where no ball is labelled it has often been overlooked, and must not be taught as none.
    stills = [load_ball_still(picture, rng) for picture in pictures if Kind.BALL in picture.kinds]
    stills = [s for s in stills if min(s.pixels.shape[:2]) >= MIN_STILL_PIXELS] or stills
    stills += frames
    stills += [simulated_still(*simulated_moment(number)) for number in simulated]
    cut_outs = [ball for picture in pictures for ball in cut_out_balls(picture)]
    torch.manual_seed(run.seed)
    spotter, judge = BallSpotter(), BallJudge()
    if run.further:
        load_ball_network(run.weights, "spotter", spotter)
        load_ball_network(run.weights, "judge", judge)
    else:
        state = Backbone(RESNET18.fetch(), layers=(2,)).resnet.state_dict()
        state["conv1.weight"] = pad(state["conv1.weight"], (0, 0, 0, 0, 0, 1))
        judge.resnet.load_state_dict(state)
    run.place(spotter)

    tiles = TileSampler(stills, cut_outs, SPOTTER_TILE_PIXELS, jitter=24)
    easy = [tiles.anywhere(rng) for _ in range(DECOYS_PER_PICTURE * len(stills))]
    if not run.further:
        _fit_spotter("spotter-first", spotter, tiles, easy, run, -(-run.steps // 2))
    decoys = _find_decoys(spotter, stills, run)
    _fit_spotter("spotter", spotter, tiles, easy[::8] + decoys, run, 3 * run.steps // 2)

    patches = TileSampler(stills, cut_outs, PATCH, jitter=3, evens_sizes=True)
    _fit_judge(judge, patches, easy[::8] + _find_decoys(spotter, stills, run), run)
    return {"spotter": spotter, "judge": judge}


def _batch(
    tiles: TileSampler, decoys: Sequence[Place], rng: np.random.Generator, run: Run
) -> tuple[list[Crop], Tensor]:
    """Balls first and `decoys` last."""
    crops = [tiles.real_ball(rng) for _ in range(REAL)]
    crops += [tiles.pasted_ball(rng) for _ in range(PASTED)]
    crops += [tiles.pasted_decoy(looks, rng) for looks in decoys[:PASTED_DECOYS]]
    crops += [tiles.decoy(place, rng) for place in decoys]
    return crops, torch.from_numpy(np.stack([crop.pixels for crop in crops])).to(run.device)


def _find_decoys(spotter: BallSpotter, stills: Sequence[Still], run: Run) -> list[Place]:
    """The places that the spotter likes best, away from the ball."""
    decoys = []
    spotter.eval()
    for number, still in enumerate(tqdm(stills, "decoys", mininterval=5)):
        rng, reddened = np.random.default_rng([run.seed, 3, number]), number % 3 == 0
        view = Crop(still.pixels, still.boxes_xyxy, still.kinds)
        if reddened:
            redden(view, rng)
        pixels = with_change(degrade(view.pixels, rng), still.change)
        # Every new shape is slow once, so there are few of them.
        pixels = padded(pixels, 4 * SPOTTER_STRIDE)
        with torch.inference_mode(), run.autocast():
            logits, boxes = spotter(torch.from_numpy(pixels)[None].to(run.device))
        heat, offsets = (output[0].float().cpu().numpy() for output in (logits.sigmoid(), boxes))
        wanted = min(pixels[..., 0].size // PIXELS_PER_DECOY + 1, DECOYS_PER_PICTURE)
        places, diameters, _ = read_places(heat, offsets, wanted)
        balls = still.boxes_xyxy[still.kinds == Kind.BALL]
        away = np.linalg.norm(places[:, None] - centres(balls), axis=-1) / sizes(balls).max(1)
        for index in np.flatnonzero(away.min(1) > 1):
            decoys.append(Place(number, places[index], diameters[index], reddened))
    return decoys


def spotter_targets(tile: Crop) -> np.ndarray:
    """(4, rows, columns): a bump that is 1 in each ball's cell, then that ball's dx, dy, size."""
    rows, columns = np.array(tile.pixels.shape[:2]) // STRIDE
    targets = np.zeros((4, rows, columns), np.float32)
    y, x = np.mgrid[:rows, :columns]
    for ball in tile.boxes_xyxy[tile.kinds == Kind.BALL]:
        across, down = centres(ball) / STRIDE
        diameter = sizes(ball).max()
        sigma = max(0.35 * diameter / STRIDE, 0.7)
        bump = np.exp(-((x - across // 1) ** 2 + (y - down // 1) ** 2) / (2 * sigma**2))
        size = np.full(x.shape, np.log(diameter / TYPICAL_DIAMETER_PIXELS))
        nearest = bump > targets[0]
        targets[:, nearest] = np.stack([bump, across - x - 0.5, down - y - 0.5, size])[:, nearest]
    return targets


def _fit_spotter(
    name: str, spotter: BallSpotter, tiles: TileSampler, decoys: list[Place], run: Run, steps: int
) -> None:
    cumulative = np.cumsum(tiles.probabilities[[place.still for place in decoys]])

    def losses(start: int) -> Iterator[Tensor]:
        for step in count(start):
            rng = np.random.default_rng([run.seed, 4, steps, step])
            drawn = [
                decoys[n] for n in cumulative.searchsorted(rng.random(DECOYS) * cumulative[-1])
            ]
            crops, pixels = _batch(tiles, drawn, rng, run)
            targets = torch.from_numpy(np.stack(list(map(spotter_targets, crops)))).to(run.device)
            with run.autocast():
                logits, offsets = (output.float() for output in spotter(pixels))
            heat = targets[:, 0]
            misplaced = (offsets - targets[:, 1:]).abs().sum(1) * heat * (heat > 0.3)
            yield (focal_loss(logits, heat).sum() + 0.3 * misplaced.sum()) / (REAL + PASTED)

    run.fit(name, spotter, losses, steps, rate=6e-3)


def _fit_judge(judge: BallJudge, tiles: TileSampler, decoys: list[Place], run: Run) -> None:
    # As a buffer, the judge's last belief in each decoy is saved with every checkpoint.
    trained = nn.ModuleList([judge])
    trained.register_buffer("belief", torch.full((len(decoys),), 0.15))
    usual = tiles.probabilities[[place.still for place in decoys]]

    def losses(start: int) -> Iterator[Tensor]:
        belief = trained.get_buffer("belief")
        for step in count(start):
            rng = np.random.default_rng([run.seed, 5, step])
            weight = usual * (belief.cpu().numpy().clip(max=MAX_DECOY_BELIEF) + 0.01)
            drawn = rng.choice(len(decoys), DECOYS, p=weight / weight.sum())
            _, pixels = _batch(tiles, [decoys[n] for n in drawn], rng, run)
            with run.autocast():
                logits = judge(pixels)[:, 0].float()
            belief[drawn] = logits[-DECOYS:].detach().sigmoid()
            is_ball = torch.arange(len(logits), device=run.device) < REAL + PASTED
            yield binary_cross_entropy_with_logits(logits, is_ball.float())

    run.fit("judge", trained, losses, run.steps, rate=2e-3)
