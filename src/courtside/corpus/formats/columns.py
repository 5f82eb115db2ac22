"""Which column of a table means what."""

import re
from collections.abc import Sequence

from courtside.errors import CourtsideError

NAMES = {
    "video": "video|video id|video name|video file|clip|clip id|clip name|file|file name|filename",
    "start": "start|start time|begin|from|in|time|timestamp",
    "end": "end|end time|stop|to|out",
    "duration": "duration|length",
    "sentence": "sentence|caption|text|description|commentary|narration|play",
    "game": "game|game id|match",
    "split": "split|subset",
}
_SECONDS = re.compile(r" (s|secs?|seconds?|in seconds|(h+ )?m+ ss)$")
_ABOUT = {
    "video": r"video|clip|file",
    "start": r"start|begin|time|frame|\b(from|in|at)\b",
    "end": r"\b(end|stop|finish|until|to|out)",
}


def read_heading(cells: Sequence[object], place: str) -> dict[str, int] | None:
    """Each meaning's column, or None if this row is no heading."""
    names = [_SECONDS.sub("", _words(cell)) for cell in cells]
    found = {
        meaning: [n for n, name in enumerate(names) if re.fullmatch(pattern, name)]
        for meaning, pattern in NAMES.items()
    }
    if not (found["sentence"] and (found["video"] or found["start"])):
        return None
    columns: dict[str, int] = {}
    for meaning, candidates in found.items():
        candidates = [n for n in candidates if names[n] == meaning] or candidates
        if len(candidates) > 1:
            both = " and ".join(f"`{cells[n]}`" for n in candidates)
            raise CourtsideError(
                f"{place}: {both} could each be the {meaning}. Name one `{meaning}`."
            )
        columns |= {meaning: candidates[0]} if candidates else {}
    # A column that is passed over would turn timed events into whole clips or instants.
    others = [n for n in range(len(names)) if n not in columns.values()]
    for meaning in _ABOUT.keys() - columns.keys():
        if near := [cells[n] for n in others if re.search(_ABOUT[meaning], names[n])]:
            raise CourtsideError(
                f"{place}: is `{near[0]}` the {meaning}? If so, name it `{meaning}`"
                f"{'' if meaning == 'video' else ' and give it in seconds'}. If not, remove it."
            )
    return columns


def _words(cell: object) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(cell))
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))
