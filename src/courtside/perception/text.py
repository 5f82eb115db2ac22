"""Finding and reading lines of text with PP-OCRv6, whose weights the package rapidocr holds."""

from dataclasses import dataclass
from functools import cache, cached_property, partial
from importlib.metadata import distribution
from typing import Any

import cv2
import numpy as np

from courtside.perception.inference.graphs import core
from courtside.perception.inference.precision import choose_precision
from courtside.perception.inference.runtime import halves
from courtside.settings.section import Compute

LINE_HEIGHT, STEP_PIXELS, STRIDE = 48, 8, 32
STRETCH = 1.2
"""A narrow 11 needs a step between its digits, or is read as 1."""
MIN_TEXT_PROBABILITY, MIN_CORE_PIXELS = 0.2, 3
UNCLIP_RATIO = 1.6
"""The detector marks only a line's core. This grows it by its area over its perimeter."""


@dataclass(frozen=True)
class Text:
    characters: str
    centres: np.ndarray
    """Of each character, in pixels from the crop's left."""
    probabilities: np.ndarray


class TextReader:
    """It runs on the CPU, since its pictures are small and come one at a time."""

    def __init__(self, compute: Compute) -> None:
        recogniser = self._read_model("rec")
        listed = recogniser.get_rt_info(["framework", "character"]).astype(str)
        self.alphabet = ["", *listed.split("\n"), " "]
        """The first is the blank of connectionist temporal classification."""
        compiled = cache(partial(self._compiled, recogniser))
        # In eight bits, it misreads a quarter of all fields.
        self._precision = choose_precision(
            halves(compute), lambda trial: [self._run(compiled(trial), _printed_line())]
        )
        self._recogniser = compiled(self._precision)

    def __str__(self) -> str:
        return f"PP-OCRv6 openvino cpu {self._precision}"

    def find(self, picture: np.ndarray) -> np.ndarray:
        """(N, 4) boxes of lines, in pixels."""
        height, width = picture.shape[:2]
        padded = np.pad(picture, ((0, -height % STRIDE), (0, -width % STRIDE), (0, 0)))
        is_text = self._run(self._detector, padded)[0] > MIN_TEXT_PROBABILITY
        cores = cv2.connectedComponentsWithStats(is_text.astype(np.uint8))[2][1:, :4]
        cores = cores[cores[:, 2:].min(1) >= MIN_CORE_PIXELS]
        corners, sizes = cores[:, :2], cores[:, 2:]
        margins = (UNCLIP_RATIO * sizes.prod(1) / (2 * sizes.sum(1)))[:, None]
        return np.hstack([corners - margins, corners + sizes + margins]).clip(
            0, [width, height] * 2
        )

    def steps(self, crop: np.ndarray) -> np.ndarray:
        """(steps, alphabet) probabilities, from the left to the right of one line."""
        steps = max(round(STRETCH * crop.shape[1] / len(crop) * LINE_HEIGHT / STEP_PIXELS), 3)
        line = cv2.resize(crop, (steps * STEP_PIXELS, LINE_HEIGHT), interpolation=cv2.INTER_CUBIC)
        return self._run(self._recogniser, line)

    def read(self, crop: np.ndarray) -> Text:
        steps = self.steps(crop)
        best = steps.argmax(1)
        kept = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        characters = "".join(self.alphabet[number] for number in best[kept])
        return Text(characters, (kept + 0.5) / len(steps) * crop.shape[1], steps.max(1)[kept])

    @cached_property
    def _detector(self) -> Any:
        return self._compiled(self._read_model("det"), self._precision)

    @staticmethod
    def _read_model(kind: str) -> Any:
        file = f"rapidocr/models/PP-OCRv6_{kind}_small.onnx"
        return core().read_model(str(distribution("rapidocr").locate_file(file)))

    @staticmethod
    def _compiled(model: Any, precision: str) -> Any:
        options = {"INFERENCE_PRECISION_HINT": precision, "ENABLE_CPU_PINNING": False}
        return core().compile_model(model, "CPU", options | {"INFERENCE_NUM_THREADS": 1})

    @staticmethod
    def _run(model: Any, picture: np.ndarray) -> np.ndarray:
        bgr = picture[None, ..., ::-1].transpose(0, 3, 1, 2)
        return np.asarray(model(bgr.astype(np.float32, order="C") / 127.5 - 1)[0][0])


def _printed_line() -> np.ndarray:
    line = np.zeros((LINE_HEIGHT, 16 * STEP_PIXELS, 3), np.uint8)
    return cv2.putText(line, "10:47", (12, 36), 0, 1.2, (255, 255, 255), 3, cv2.LINE_AA)
