"""The looks that `breaks` has taken, so that a stopped job does not take them again."""

from pathlib import Path

import numpy as np

from courtside.files import read_json, write_json
from courtside.perception.court_views import Look

SAVE_EVERY = 100


class SavedLooks:
    def __init__(self, path: Path) -> None:
        self._path, self.by_sample = path, dict[int, Look]()
        for sample, confidence, is_close_up, floor, is_workout in (
            read_json(path) if path.exists() else ()
        ):
            colours = np.array(floor, float).reshape(-1, 3)
            self.by_sample[sample] = Look(confidence, is_close_up, colours, is_workout)

    def add(self, sample: int, look: Look) -> None:
        is_new, self.by_sample[sample] = sample not in self.by_sample, look
        if is_new and len(self.by_sample) % SAVE_EVERY == 0:
            looks = self.by_sample.items()
            write_json(self._path, [[n, *s._replace(floor=s.floor.tolist())] for n, s in looks])
