"""Finding the graphic once, and rereading a field only when its pixels change."""

from dataclasses import replace

import cv2
import numpy as np

from courtside.cache.labels import NONE
from courtside.cache.records import Scoreboard
from courtside.perception.scoreboard.layout import Layout, find_layout
from courtside.perception.scoreboard.tokens import Kind, Token, find_tokens, ink_height
from courtside.perception.text import TextReader

SIZE = 1280
"""The longer side of the pictures."""
BANDS = (0.68, 1.0), (0.0, 0.22)
"""Where graphics lie, in shares of the picture's height."""
LINE_PIXELS, MAX_LINES = (14, 90), 30
LONE_DIGIT_MARGINS = -0.15, -0.22, 0.15, 0.22
CHANGE_LEVELS, MIN_PROBABILITY = 36, 0.6
DOUBT_LEVELS = 12
"""In thin type, a 6 that becomes an 8 changes a thumbnail by less than CHANGE_LEVELS."""
MAX_DOUBTS = 10
"""After so many pictures unlike the one last read, a field is reread even if they are familiar.
A clock cannot wait."""
MIN_CORRELATION = 0.35
"""With the graphic as it was found. Below this it is not on screen, and no field is read."""
RETRY_SECONDS, FIRST_WAIT_SECONDS = 0.3, 0.6
MAX_WAIT_SECONDS, MAX_BLIND_WAIT_SECONDS = 4.0, 20.0
"""Between searches, once a graphic has been seen and before."""
LAYOUTS_KEPT = 3
SURE_COST = 0.6
"""A layout that costs more is used, while a better one is sought."""
MAX_EXTRA_COST = 0.5
"""The same layout's cost varies by so much from picture to picture."""
UNREAD = Scoreboard(np.array([NONE, NONE]), np.array(NONE), np.array(NONE))


class _Field:
    def __init__(self, token: Token, picture: np.ndarray) -> None:
        self._kind, self._box, self._value = token.kind, token.box, float(token.value)
        self._last_read = self._darkest = self._lightest = _thumbnail(_crop(picture, token.box))
        self._doubts = 0

    def read(self, picture: np.ndarray, reader: TextReader) -> float:
        thumbnail = _thumbnail(crop := _crop(picture, self._box))
        is_clock = self._kind is Kind.CLOCK
        self._doubts += _differ(
            thumbnail, self._last_read, CHANGE_LEVELS if is_clock else DOUBT_LEVELS
        )
        # What passes behind a translucent graphic stays within the levels that have read the same.
        is_familiar = not _differ(thumbnail, thumbnail.clip(self._darkest, self._lightest))
        if is_familiar and self._doubts < (1 if is_clock else MAX_DOUBTS):
            return self._value
        tokens = [t for t in find_tokens(reader.read(crop), self._box) if t.kind is self._kind]
        is_clear = len(tokens) == 1 and tokens[0].probability >= MIN_PROBABILITY
        value = tokens[0].value if is_clear else NONE
        alike = [self._darkest, self._lightest] if value == self._value != NONE else []
        self._darkest, self._lightest = (f([thumbnail, *alike], 0) for f in (np.min, np.max))
        self._last_read, self._value, self._doubts = thumbnail, value, 0
        return value


class _Graphic:
    def __init__(self, layout: Layout, picture: np.ndarray) -> None:
        self.layout, self.score = layout, layout.score
        self._fields = [token and _Field(token, picture) for token in layout.fields]
        boxes = np.array([token.box for token in layout.fields if token])
        margin = (boxes[:, 3] - boxes[:, 1]).max()
        rows = np.array([boxes[:, 1].min() - margin, boxes[:, 3].max() + margin])
        self.band = tuple((rows / len(picture)).clip(0, 1))
        self._pixels = np.r_[boxes[:, :2].min(0), boxes[:, 2:].max(0)]
        self.box = self._pixels / np.tile(picture.shape[1::-1], 2)
        self._thumbnail = _thumbnail(_crop(picture, self._pixels))

    def read(self, picture: np.ndarray, reader: TextReader) -> Scoreboard | None:
        """None where it is not on screen."""
        thumbnail = _thumbnail(_crop(picture, self._pixels))
        if cv2.matchTemplate(thumbnail, self._thumbnail, cv2.TM_CCOEFF_NORMED) < MIN_CORRELATION:
            return None
        values = (field.read(picture, reader) if field else NONE for field in self._fields)
        if (score := [next(values), next(values)]) == [NONE, NONE]:
            return None
        clock, period = values
        if clock == period == NONE and score != self.score:
            return None
        if sorted(np.subtract(score, self.score)) in ([0, 1], [0, 2], [0, 3]):
            self.score = score
        return Scoreboard(np.array(score), np.array(period), np.array(clock))


class ScoreboardFollower:
    """Takes a video's pictures in order. Time rejects its wrong readings later."""

    def __init__(self, reader: TextReader) -> None:
        self._reader, self._graphics = reader, list[_Graphic]()
        self._retry_at = self._search_at = -np.inf
        self._wait, self._checked = FIRST_WAIT_SECONDS, list[float]()

    @property
    def box(self) -> np.ndarray:
        """Round the fields of the graphic that was last seen, in fractions of the picture."""
        return self._graphics[0].box if self._graphics else np.zeros(4)

    def ignores(self, time: float) -> bool:
        """Whether it is sure already not to look at the picture of this later time."""
        return not self._graphics and time < self._search_at

    def __call__(self, picture: np.ndarray, time: float) -> Scoreboard:
        if time < self._retry_at:
            return UNREAD
        reading = self._reread(picture)
        score = [NONE] if reading is None else reading.score.tolist()
        # A score that no basket explains may have a digit more than its field holds.
        is_new = NONE not in score and score not in (self._graphics[0].score, self._checked)
        is_whole = reading is not None and NONE not in (*score, reading.clock)
        if is_whole and not is_new and self._graphics[0].layout.cost <= SURE_COST:
            self._wait, self._search_at = FIRST_WAIT_SECONDS, time + RETRY_SECONDS
        elif is_new or time >= self._search_at:
            self._checked = score
            if (layout := self._search(picture, score)) and self._is_better(layout, score):
                self._graphics = [_Graphic(layout, picture), *self._graphics][:LAYOUTS_KEPT]
                reading = self._reread(picture)
            longest = MAX_WAIT_SECONDS if self._graphics else MAX_BLIND_WAIT_SECONDS
            self._search_at, self._wait = time + self._wait, min(2.5 * self._wait, longest)
        if reading is None:
            self._retry_at = time + RETRY_SECONDS - 1e-6
        return UNREAD if reading is None else reading

    def _reread(self, picture: np.ndarray) -> Scoreboard | None:
        for graphic in self._graphics:
            if (reading := graphic.read(picture, self._reader)) is not None:
                self._graphics.sort(key=lambda other: other is not graphic)
                return reading
        return None

    def _search(self, picture: np.ndarray, score: list[float]) -> Layout | None:
        is_near = self._graphics and (NONE not in score or self._wait < MAX_WAIT_SECONDS)
        bands = [self._graphics[0].band] if is_near else BANDS
        return next(
            filter(None, (find_layout(self._tokens(picture, *band)) for band in bands)), None
        )

    def _is_better(self, layout: Layout, score: list[float]) -> bool:
        """Than the latest graphic, whose fields now read `score`."""
        if not self._graphics:
            return True
        latest, known = self._graphics[0].layout, self._graphics[0].score
        has_risen = np.greater_equal(layout.score, known).all()
        if score != known and (layout.score == score or has_risen):
            return layout.score == score or layout.rank < latest.rank + 2 * MAX_EXTRA_COST
        margin = MAX_EXTRA_COST if layout.score == known else -MAX_EXTRA_COST
        return layout.rank < latest.rank + margin

    def _tokens(self, picture: np.ndarray, top: float, bottom: float) -> list[Token]:
        first = int(top * len(picture))
        boxes = self._reader.find(picture[first : round(bottom * len(picture))]) + [0, first] * 2
        widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
        # The detector's box of a lone digit often cuts it.
        boxes += np.outer((widths < 1.1 * heights) * heights, LONE_DIGIT_MARGINS)
        fitting = (
            (heights >= LINE_PIXELS[0]) & (heights <= LINE_PIXELS[1]) & (widths < 12 * heights)
        )
        boxes = boxes[fitting][np.argsort(widths[fitting])][:MAX_LINES].clip(0)
        tokens = (
            t for box in boxes for t in find_tokens(self._reader.read(_crop(picture, box)), box)
        )
        return [replace(t, height=ink_height(_crop(picture, t.box))) for t in tokens]


def _crop(picture: np.ndarray, box: np.ndarray) -> np.ndarray:
    left, top, right, bottom = np.rint(box).astype(int).clip(0)
    return picture[top:bottom, left:right]


def _differ(thumbnail: np.ndarray, other: np.ndarray, levels: int = CHANGE_LEVELS) -> bool:
    return cv2.norm(thumbnail, other, cv2.NORM_INF) > levels


def _thumbnail(crop: np.ndarray) -> np.ndarray:
    size = max(round(10 * crop.shape[1] / len(crop)), 1), 10
    return cv2.resize(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)
