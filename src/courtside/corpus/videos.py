"""Finding videos and giving each an id that is safe as a file name."""

import hashlib
import logging
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from pathlib import Path

from slugify import slugify

from courtside.corpus.keys import name_some
from courtside.errors import CourtsideError
from courtside.video.writer import made_by_courtside

log = logging.getLogger(__name__)

ENDINGS = frozenset(
    """.264 .265 .3g2 .3gp .asf .avi .dif .divx .dv .dvr-ms .evo .f4v .flv .h264 .h265 .hevc .m1v
    .m2p .m2t .m2ts .m2v .m4v .mjpeg .mkv .mod .mov .mp2v .mp4 .mpe .mpeg .mpg .mpv .mts .mxf .ogm
    .ogv .qt .rm .rmvb .tod .tp .trp .ts .vob .vro .webm .wmv .wtv .y4m""".split()  # noqa: SIM905
)
LARGE_BYTES = 10**7
"""A file of this size may be a video with an ending that we do not know."""
ID_PATTERN = r"[A-Za-z0-9_][A-Za-z0-9_-]{0,99}"
RESERVED_ON_WINDOWS = r"(?i)con|prn|aux|nul|com\d|lpt\d"
INVENTORY = ".videos.json"
OUTPUT_SIGNS = ((INVENTORY,), ("videos.tsv", "features"), ("plays.json", "index.html", "media"))
"""A folder with all of one of these is our results, or a copy of our report."""


def find_videos(root: Path, known: Container[str] = ()) -> dict[str, Path]:
    """As `list_videos`, with a warning of what is passed over, and an error if there are none."""
    videos, passed_over = list_videos(root, known)
    if passed_over:
        log.warning("Passed over, with no video's ending: %s.", name_some(passed_over, 20))
    if not videos:
        raise CourtsideError(f"{root} holds no videos. Endings: {' '.join(sorted(ENDINGS))}.")
    return videos


def list_videos(root: Path, known: Container[str] = ()) -> tuple[dict[str, Path], list[str]]:
    """One file, or the videos under a folder, by their paths below it. Then other large files.

    Videos that we wrote are left out. Those `known` to be the user's are not opened to see.
    """
    if root.is_file():
        return {root.name: root}, []
    videos, passed_over, visited = {}, [], set[Path]()
    for parent, folders, files in os.walk(root, followlinks=True):
        is_output = any({*signs} <= {*folders, *files} for signs in OUTPUT_SIGNS)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        if (real := Path(parent).resolve()) in visited or (is_output and visited):
            folders.clear()
            continue
        visited.add(real)
        for path in (Path(parent, name) for name in sorted(files) if not name.startswith(".")):
            name, ending = path.relative_to(root).as_posix(), path.suffix.lower()
            if ending not in ENDINGS:
                if path.is_file() and path.stat().st_size >= LARGE_BYTES:
                    passed_over.append(name)
            elif name in known or ending != ".mp4" or not made_by_courtside(path):
                videos[name] = path
    return videos, passed_over


def possible_ids(name: str) -> list[str]:
    """For a path below the videos' folder: by its stem, by its file name, and by all of it."""
    path = Path(name)
    safe = re.fullmatch(ID_PATTERN, path.stem) and not re.fullmatch(RESERVED_ON_WINDOWS, path.stem)
    by_name = _hashed(path.stem, path.name)
    return [path.stem if safe else by_name, by_name, _hashed(path.stem, name)]


def assign_ids(names: Iterable[str], kept: Mapping[str, str]) -> dict[str, str]:
    """Id -> path below the videos' folder. The paths in `kept` keep the ids that they have."""
    paths = {name: Path(name) for name in names}
    # Compared without case, because results may be kept on a disk that ignores it.
    stems = Counter(path.stem.casefold() for path in paths.values())
    file_names = Counter(path.name.casefold() for path in paths.values())
    ids, taken = dict(kept), {video.casefold() for video in kept}
    for name in sorted(paths.keys() - kept.values()):
        # The folder enters the hash only where it must, so that moving a file keeps its id.
        by_stem, by_name, video = possible_ids(name)
        if file_names[paths[name].name.casefold()] == 1:
            video = by_stem if stems[paths[name].stem.casefold()] == 1 else by_name
        while video.casefold() in taken:
            video = _hashed(paths[name].stem, video)
        ids[video] = name
        taken.add(video.casefold())
    return dict(sorted(ids.items()))


def _hashed(stem: str, key: str) -> str:
    digest = hashlib.sha256(os.fsencode(unicodedata.normalize("NFC", key))).hexdigest()
    return f"{slugify(stem, max_length=60) or 'video'}-{digest[:8]}"
