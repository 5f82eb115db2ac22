"""Simulated crops of a hoop, among pieces of real pictures, as poor cameras would film them."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from courtside.cache.labels import Kind
from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.perception.hoop.crops import CENTRE, FPS, RING_PIXELS, SIDE
from courtside.simulation.hoop.physics import RATE, Net, shoot
from courtside.simulation.hoop.view import FAR_AWAY, Camera, HoopView

FRAMES, OVERSAMPLING = 48, 2
LARGE = SIDE * OVERSAMPLING


class HoopClip(NamedTuple):
    crops: np.ndarray
    """(FRAMES, SIDE, SIDE, 3)"""
    ball: np.ndarray
    """(FRAMES, 2) pixels."""
    arrives: float | None
    scores: float | None
    """In frames."""


def simulate_hoop(pictures: Sequence[LabelledPicture], rng: np.random.Generator) -> HoopClip:
    speed = rng.uniform(0.25, 0.6) if rng.random() < 0.07 else rng.uniform(0.85, 1.15)
    source_fps = rng.choice([10, 15, 24, 25, 30], p=[0.04, 0.05, 0.08, 0.13, 0.7])
    shown = np.floor(np.arange(FRAMES) * source_fps / FPS + 1e-6) / source_fps
    steps, net = (shown * speed * RATE).astype(int), Net.random(rng)
    attempt = shoot(rng, net, FRAMES / FPS * speed + 0.1, rng.uniform(0.3, 0.9) * speed)
    # The rim finder's error moves and scales the view.
    centre = (CENTRE + rng.normal(0, [1.1, 1.6])) * OVERSAMPLING
    camera = Camera.random(
        rng, RING_PIXELS * OVERSAMPLING * np.exp(rng.normal(-0.05, 0.14)), centre
    )
    view, is_shot = HoopView(camera, net, rng), rng.random() < 0.8
    balls = attempt.ball[steps] if is_shot else np.tile(FAR_AWAY, (FRAMES, 1))
    ways = attempt.ball[steps + round(speed * RATE / FPS)] - attempt.ball[steps]
    sways = attempt.sway[steps] * is_shot + np.sin(5 * shown)[:, None] * rng.normal(0, 0.006, 3)

    scene = pictures[int(rng.integers(len(pictures)))]
    background = _background(scene.read(), rng)
    view.draw_board(background)
    behind, before = (
        [_Passer(pictures, shown, rng) for _ in range(rng.poisson(mean))] for mean in (0.9, 0.35)
    )
    stray = _stray_ball(camera, shown, rng) if rng.random() < (0.05 if is_shot else 0.5) else None
    frames = []
    for frame in range(FRAMES):
        if not frame or steps[frame] != steps[frame - 1]:
            picture = background.copy()
            for passer in behind:
                passer.draw(picture, frame)
            if stray is not None:
                view.draw_ball(picture, stray[frame], stray[1] - stray[0], frame)
            view.draw(picture, balls[frame], ways[frame], sways[frame], frame)
            for passer in before:
                passer.draw(picture, frame)
        frames.append(picture)
    arrives, scores = (
        time / speed * FPS if is_shot and time is not None else None
        for time in (attempt.arrives, attempt.scores)
    )
    return HoopClip(_filmed(frames, rng), camera.project(balls)[0] / OVERSAMPLING, arrives, scores)


def _background(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    side = int(rng.uniform(0.06, 0.45) * min(pixels.shape[:2])) + 2
    top, left = rng.integers(np.array(pixels.shape[:2]) - side)
    patch = cv2.resize(pixels[top : top + side, left : left + side], (LARGE, LARGE))
    plain = np.full_like(patch, rng.uniform(30, 240) * rng.uniform(0.85, 1.05, 3))
    share = rng.uniform(0.5, 0.95) if rng.random() < 0.35 else 0
    return cv2.addWeighted(patch, 1 - share, plain, share, 0)


def _stray_ball(camera: Camera, shown: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A pass or a dribble far beyond the hoop, which only seems to be near it."""
    start, velocity = rng.normal([0, 0.5, 0], [0.6, 0.4, 0]), rng.normal(0, [2.5, 0.5, 0])
    seen = (
        start + (shown[:, None] - rng.uniform(0, shown[-1])) * velocity + [0, 0, rng.uniform(2, 6)]
    )
    seen[:, 1] += rng.uniform(0, 0.8) * np.abs(np.sin(shown * rng.uniform(3, 8)))
    return seen @ camera.axes


class _Passer:
    """A player, or just an arm, that moves or jumps through the view."""

    def __init__(
        self, pictures: Sequence[LabelledPicture], shown: np.ndarray, rng: np.random.Generator
    ) -> None:
        picture = pictures[int(rng.integers(len(pictures)))]
        pixels = picture.read()
        boxes = picture.boxes_xyxy[picture.kinds == Kind.PLAYER]
        box = rng.choice(boxes).clip(0, 1) if len(boxes) else np.array([0.4, 0.3, 0.5, 0.6])
        x0, y0, x1, y1 = (box * np.tile(np.array(pixels.shape[1::-1]) - 1, 2)).astype(int)
        width, height = rng.integers([22, 70], [50, 130]).tolist()
        self.sprite = cv2.resize(pixels[y0 : y1 + 1, x0 : x1 + 1], (width, height))
        if rng.random() < 0.4:
            width = int(rng.integers(6, 14))
            skin = rng.uniform(60, 230) * np.array([1, 0.68, 0.55])
            self.sprite = np.full((height, width, 3), skin, np.uint8)
        y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
        self.mask = (x**2 + y**2 < 1).astype(np.uint8)
        since = shown - rng.uniform(0, shown[-1])
        jumps = rng.random() < 0.5
        x = rng.uniform(0, LARGE) + since * rng.normal(0, 90)
        y = rng.uniform(0.35 if jumps else 0, 0.9) * LARGE + since * rng.normal(0, 15)
        self.path = np.column_stack([x, y + 300 * jumps * since**2]).astype(int)

    def draw(self, picture: np.ndarray, frame: int) -> None:
        x, y = self.path[frame]
        patch = picture[
            max(y, 0) : max(y + len(self.mask), 0), max(x, 0) : max(x + self.mask.shape[1], 0)
        ]
        if patch.size:
            top, left = max(-y, 0), max(-x, 0)
            part = np.s_[top : top + len(patch), left : left + patch.shape[1]]
            patch[:] = cv2.copyTo(self.sprite[part], self.mask[part], patch.copy())


def _filmed(frames: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """With the shake that steadying leaves, few pixels, compression, and the picture's edges."""
    time = np.linspace(-1, 1, FRAMES)[:, None]
    shake = rng.normal(0, rng.uniform(0, 0.7) ** 2, (FRAMES, 2))
    shake += rng.uniform(0, 1.25) ** 7 * (time * rng.normal(size=2) + time**2 * rng.normal(size=2))
    side = int(rng.choice([32, 40, 48, 64, 80, 96]))
    middle, zoom = (CENTRE * OVERSAMPLING).tolist(), rng.normal(0, 0.15) * (rng.random() < 0.2)
    moved = []
    for frame, shift, scale in zip(frames, shake, np.exp(zoom * time[:, 0]), strict=True):
        matrix = cv2.getRotationMatrix2D(middle, 0, scale) + np.column_stack(
            [np.zeros((2, 2)), shift]
        )
        moved.append(cv2.warpAffine(frame, matrix, (LARGE, LARGE), borderMode=cv2.BORDER_REPLICATE))
    strip = np.vstack(moved)
    strip = cv2.resize(cv2.blur(strip, (3, 3)), (side, side * FRAMES))
    _, jpeg = cv2.imencode(".jpg", strip, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 98))])
    strip = cv2.resize(np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)), (SIDE, SIDE * FRAMES))
    crops = strip.reshape(FRAMES, SIDE, SIDE, 3)
    if rng.random() < 0.25:
        top, left, right, bottom = rng.integers(0, [25, 20, 20, 24]) * (rng.random(4) < 0.5)
        inside = crops[:, top : SIDE - bottom, left : SIDE - right]
        crops = np.pad(inside, ((0, 0), (top, bottom), (left, right), (0, 0)), "edge")
    return crops
