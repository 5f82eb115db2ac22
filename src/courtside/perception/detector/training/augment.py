"""New looks for a training crop. Few arenas are labelled, so they are varied hard."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase, digits

import cv2
import numpy as np

from courtside.cache.labels import Kind
from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.perception.detector.boxes import corners
from courtside.perception.geometry import sizes

CROP_WIDTH, CROP_HEIGHT = 384, 320
NOMINAL_WIDTH = 960
"""The width at which the detector sees whole pictures."""


@dataclass
class Crop:
    pixels: np.ndarray
    boxes_xyxy: np.ndarray
    """(N, 4), in pixels."""
    kinds: np.ndarray

    def label_ball(self, centre: np.ndarray, diameter: float) -> None:
        box = corners(centre, np.full(2, diameter))
        self.boxes_xyxy = np.vstack([self.boxes_xyxy, box])
        self.kinds = np.append(self.kinds, Kind.BALL)


def picture_probabilities(groups: Sequence[str], evenness: float = 0.4) -> np.ndarray:
    """One game's frames are much alike, so a large group counts for less than its size."""
    _, group, size = np.unique(groups, False, True, True)
    return size[group] ** -evenness / (size[group] ** -evenness).sum()


def cut_out_balls(picture: LabelledPicture) -> list[np.ndarray]:
    """Patches of the round balls that no hand hides: mostly orange, or with nobody in view."""
    pixels = picture.read()
    size = np.tile(pixels.shape[1::-1], 2)
    balls = []
    for x0, y0, x1, y1 in (picture.boxes_xyxy[picture.kinds == Kind.BALL] * size).astype(int):
        patch = pixels[max(y0, 0) : y1, max(x0, 0) : x1]
        if min(patch.shape[:2]) >= 12 and 0.8 < patch.shape[0] / patch.shape[1] < 1.25:
            is_alone = len(patch) > 64 and Kind.PLAYER not in picture.kinds
            patch = cv2.resize(patch, (32, 32), interpolation=cv2.INTER_AREA)
            middle = patch[6:26, 6:26].astype(float)
            if is_alone or (middle[..., 0] > 1.3 * middle[..., 2]).mean() > 0.85:
                balls.append(patch)
    return balls


def recolour(crop: Crop, rng: np.random.Generator) -> None:
    """New paint and kits. Skin, wood, the ball and the rim are all orange and keep their hue."""
    hue, saturation, value = cv2.split(cv2.cvtColor(crop.pixels, cv2.COLOR_RGB2HSV))
    hues = np.arange(256)
    turned = np.where((hues > 20) & (hues < 170), (hues + rng.integers(180)) % 180, hues)
    hsv = cv2.merge([cv2.LUT(hue, turned.astype(np.uint8)), saturation, value])
    pixels = cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)
    if rng.random() < 0.5:
        # White kits take a colour, or the head would never meet a bright one on a dark one.
        dye = rng.uniform(0.1, 1, 3)
        white = (saturation < 45) & (value > 130)
        for x0, y0, x1, y1 in crop.boxes_xyxy[crop.kinds == Kind.PLAYER].astype(int):
            kit = np.s_[y0 + (y1 - y0) // 7 : y1 - (y1 - y0) // 3, x0:x1]
            pixels[kit][white[kit]] = value[kit][white[kit]][:, None] * dye
    crop.pixels = pixels


def letter(crop: Crop, rng: np.random.Generator) -> None:
    """Lettering and round logos, which an untaught head takes for balls."""
    layer = crop.pixels.copy()
    place = rng.integers(layer.shape[1::-1]).tolist()
    orange = [rng.integers(190, 256), rng.integers(50, 140), rng.integers(60)]
    colour = np.array(orange if rng.random() < 0.5 else rng.integers(256, size=3)).tolist()
    text = "".join(rng.choice(list(ascii_uppercase + digits + "OO00oe@"), rng.integers(1, 9)))
    font, scale, thickness = int(rng.integers(5)), rng.uniform(0.4, 1.4), int(rng.integers(1, 5))
    cv2.putText(layer, text, place, font, scale, colour, thickness, cv2.LINE_AA)
    for x0, y0, x1, y1 in crop.boxes_xyxy.astype(int):
        layer[y0:y1, x0:x1] = crop.pixels[y0:y1, x0:x1]
    crop.pixels = layer


def add_scoreboard(crop: Crop, rng: np.random.Generator) -> None:
    """A bar of panels, digits and round badges. What it mostly hides is no longer labelled."""
    height, panel = rng.integers([18, 40], [50, 90]).tolist()
    x0, y0 = rng.integers([-100, 0], [CROP_WIDTH - 100, CROP_HEIGHT - height]).tolist()
    lefts = range(x0, x0 + panel * rng.integers(3, 8), panel)
    for left in lefts:
        paint, ink = rng.integers([[rng.choice([60, 256])], [256]], size=(2, 3)).tolist()
        cv2.rectangle(crop.pixels, (left, y0, panel, height), paint, cv2.FILLED)
        if rng.random() < 0.3:
            badge = rng.integers([170, 40, 0], [256, 140, 70]).tolist()
            middle = left + panel // 2, y0 + height // 2
            cv2.circle(crop.pixels, middle, height // 3, badge, cv2.FILLED, cv2.LINE_AA)
        place, score = (left + panel // 3, y0 + 3 * height // 4), str(rng.integers(120))
        cv2.putText(crop.pixels, score, place, 0, height / 60, ink, 2, cv2.LINE_AA)
    hidden = crop.boxes_xyxy.clip([x0, y0] * 2, [lefts.stop, y0 + height] * 2)
    seen = sizes(hidden).prod(1) < 0.6 * sizes(crop.boxes_xyxy).prod(1)
    crop.boxes_xyxy, crop.kinds = crop.boxes_xyxy[seen], crop.kinds[seen]


def paste_ball(crop: Crop, ball: np.ndarray, rng: np.random.Generator) -> None:
    players = crop.boxes_xyxy[crop.kinds == Kind.PLAYER]
    window = np.array([CROP_WIDTH, CROP_HEIGHT])
    centre, diameter = rng.uniform(0, 1, 2) * window, rng.uniform(11, 24)
    if len(players):
        x0, y0, x1, y1 = rng.choice(players)
        diameter = np.clip(np.median(sizes(players)[:, 1]) * rng.uniform(0.11, 0.16), 9, 50)
        if rng.random() < 0.5:
            centre = np.array([rng.uniform(x0, x1), rng.uniform(y0 - diameter, y1)])
    if (centre >= diameter / 2).all() and (centre + diameter / 2 <= window).all():
        paste_disc(crop, ball, centre, diameter, rng)
        crop.label_ball(centre, diameter)


def paste_disc(
    crop: Crop, patch: np.ndarray, centre: np.ndarray, diameter: float, rng: np.random.Generator
) -> None:
    """Blend in the round middle of a 32 x 32 patch: turned, lit anew and perhaps streaked."""
    disc = cv2.circle(np.zeros((32, 32), np.uint8), (16, 16), 14, 255, -1, cv2.LINE_AA)
    sprite = np.dstack([patch * rng.uniform(0.8, 1.35) * disc[..., None] / 255, disc / 255])
    turn = cv2.getRotationMatrix2D((16, 16), rng.uniform(-40, 40), diameter / 29)
    turn[:, 2] = turn[:, 2] + centre - 16
    layer = cv2.warpAffine(sprite.astype(np.float32), turn, crop.pixels.shape[1::-1])
    streak = rng.integers(1, max(2, int(diameter // 2)), size=2) if rng.random() < 0.5 else [2, 2]
    layer = cv2.blur(layer, (int(streak[0]), int(streak[1])))
    covered = layer[..., 3] > 0
    blend = crop.pixels[covered] * (1 - layer[covered][:, 3:]) + layer[covered][:, :3]
    crop.pixels[covered] = blend.clip(0, 255)


def degrade(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Another camera's exposure, and the blur and blocks of a small, compressed stream."""
    levels = (np.arange(256)[:, None] / 255) ** rng.uniform(0.65, 1.3)
    curve = 255 * levels * rng.uniform(0.8, 1.2) * rng.uniform(0.93, 1.07, 3)
    pixels = cv2.LUT(pixels, curve.clip(0, 255).astype(np.uint8)[None])
    grey = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    vivid = rng.uniform(0.6, 1.35)
    pixels = cv2.addWeighted(pixels, vivid, grey, 1 - vivid, 0)
    if rng.random() < 0.2:
        pixels = cv2.blur(pixels, (int(rng.choice([3, 5])), 1))
    if rng.random() < 0.65:
        shrink = rng.uniform(0.5, 1)
        small = cv2.resize(pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        _, jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 90))])
        decoded = cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
        assert decoded is not None
        pixels = cv2.resize(decoded, pixels.shape[1::-1])
    return pixels
