"""`entities.h5` -> the tracks that a page draws over its video."""

import base64
import gzip
import json
from pathlib import Path

import numpy as np

from courtside.cache.labels import NONE
from courtside.cache.records import Entities
from courtside.cache.store import Cache
from courtside.files import write_text

STEPS = 1000
"""Across the picture."""


def page_tracks(entities: Path, output: Path) -> None:
    """A script, since a page that is opened from disk may load nothing else.

    Each sample is rows of six 16-bit numbers: kind, track and box. The kinds are those of
    `overlay.js`, and 0 is an empty row.
    """
    people = (cache := Cache(entities)).read(Entities)
    kinds = np.where(people.track == NONE, 0, np.where(people.team == NONE, 3, people.team + 1))
    rows = [np.dstack([kinds, people.track % 2**15, STEPS * people.boxes])]
    for kind, place in (
        (4 * people.ball_seen + 5 * people.ball_filled, people.ball),
        (6 * people.rim_seen, people.rim),
    ):
        rows.append(np.column_stack([kind, kind * 0, STEPS * place, STEPS * place])[:, None])
    table = np.concatenate(rows, 1).round().astype("<i2")
    packed = base64.b64encode(gzip.compress(table.tobytes(), 4, mtime=0)).decode()
    content = {"fps": cache.header.fps, "rows": table.shape[1], "steps": STEPS, "packed": packed}
    write_text(output, f"document.currentScript.tracks = {json.dumps(content)};\n")
