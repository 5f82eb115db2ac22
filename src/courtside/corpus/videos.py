"""Finding videos and giving each an id that is safe as a file name."""

import hashlib
import os
import re
import unicodedata
from collections import Counter
from pathlib import Path

from slugify import slugify

from courtside.errors import CourtsideError

ENDINGS = frozenset(
    ".3gp .avi .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .webm .wmv".split()  # noqa: SIM905
)
ID_PATTERN = r"[A-Za-z0-9_][A-Za-z0-9_-]{0,99}"
RESERVED_ON_WINDOWS = r"(?i)con|prn|aux|nul|com\d|lpt\d"


def find_videos(root: Path, skip: Path | None = None) -> dict[str, Path]:
    """Id -> path, for one file or for all videos under a folder, except those under `skip`."""
    if root.is_file():
        return _name(root.parent, [root])
    paths = []
    visited = (
        {skip.resolve()} if skip and not root.resolve().is_relative_to(skip.resolve()) else set()
    )
    for parent, folders, files in os.walk(root, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        if (real := Path(parent).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        found = [Path(parent, name) for name in sorted(files) if not name.startswith(".")]
        paths += [path for path in found if path.suffix.lower() in ENDINGS]
    if not paths:
        raise CourtsideError(f"{root} holds no videos. Endings: {' '.join(sorted(ENDINGS))}.")
    return _name(root, paths)


def relative_names(videos: dict[str, Path], root: Path) -> dict[str, str]:
    """Id -> path below `root`, which stays the same when the whole folder moves."""
    folder = root.parent if root.is_file() else root
    return {video: path.relative_to(folder).as_posix() for video, path in videos.items()}


def _name(root: Path, paths: list[Path]) -> dict[str, Path]:
    # Compared without case, because results may be kept on a disk that ignores it.
    stems = Counter(path.stem.casefold() for path in paths)
    names = Counter(path.name.casefold() for path in paths)
    ids = {}
    for path in paths:
        safe = re.fullmatch(ID_PATTERN, path.stem) and not re.fullmatch(
            RESERVED_ON_WINDOWS, path.stem
        )
        if safe and stems[path.stem.casefold()] == 1:
            ids[path.stem] = path
            continue
        # The folder enters the hash only where it must, so that moving a file keeps its id.
        key = path.name if names[path.name.casefold()] == 1 else path.relative_to(root).as_posix()
        digest = hashlib.sha256(os.fsencode(unicodedata.normalize("NFC", key))).hexdigest()
        ids[f"{slugify(path.stem, max_length=60) or 'video'}-{digest[:8]}"] = path
    return dict(sorted(ids.items()))
